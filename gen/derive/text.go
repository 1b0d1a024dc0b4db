package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A statement is a line of assembly text, taken apart.
type statement struct {
	mnemonic, suffix string
	prefix           string // an export's target
	operands         []string
	modifiers        []string
}

var (
	suffixPattern   = regexp.MustCompile(`_(e32|e64|sdwa|dpp|e64_dpp)$`)
	registerPattern = regexp.MustCompile(`^([sva])(?:\d+(?:\.l)?|\[(\d+):(\d+)\])$`)
	// A word may hold spaces only between parentheses, or in a list of registers.
	wordPattern     = regexp.MustCompile(`(?:\[v(?:[^][]|\[[^]]*\])*\]|[^ (]|\([^)]*\))+`)
	modifierPattern = regexp.MustCompile(`^(gds|sc[01]|scope:.*|th:.*|quad_perm:.*|dpp8:.*|\w+_sel:.*)$`)
)

func parseStatement(text string) statement {
	words := wordPattern.FindAllString(text, -1)
	s := statement{suffix: suffixPattern.FindString(words[0])}
	s.mnemonic, words = strings.TrimSuffix(words[0], s.suffix), words[1:]
	if s.mnemonic == "exp" || s.mnemonic == "export" {
		s.prefix, words = words[0], words[1:]
	}
	for more := true; more && len(words) > 0 && !modifierPattern.MatchString(words[0]); words = words[1:] {
		var operand string
		operand, more = strings.CutSuffix(words[0], ",")
		s.operands = append(s.operands, operand)
	}
	s.modifiers = words
	return s
}

func (s statement) String() string {
	return strings.Join(append([]string{s.mnemonic + s.suffix, s.prefix, strings.Join(s.operands, ", ")}, s.modifiers...), " ")
}

// with returns the statement with operand i replaced, or removed if text is empty.
func (s statement) with(i int, text string) statement {
	s.operands = slices.Replace(slices.Clone(s.operands), i, i+1, wordPattern.FindAllString(text, -1)...)
	return s
}

// without returns the statement less any modifier of the same name as the given one.
func (s statement) without(modifier string) statement {
	name, _, _ := strings.Cut(modifier, ":")
	s.modifiers = slices.DeleteFunc(slices.Clone(s.modifiers), func(m string) bool {
		return m == name || strings.HasPrefix(m, name+":")
	})
	return s
}

// adding returns the statement with a modifier in each place that it could go,
// since the assembler wants modifiers in order.
func (s statement) adding(modifier string) []statement {
	s = s.without(modifier)
	all := make([]statement, len(s.modifiers)+1)
	for i := range all {
		all[i] = s
		all[i].modifiers = slices.Insert(slices.Clone(s.modifiers), i, modifier)
	}
	return all
}

// parseRegister returns the file ("s", "v" or "a") and width of a register operand,
// or a width of 0.
func parseRegister(text string) (file string, width int) {
	m := registerPattern.FindStringSubmatch(text)
	if m == nil {
		return "", 0
	}
	first, _ := strconv.Atoi(m[2])
	last, _ := strconv.Atoi(m[3])
	return m[1], last - first + 1
}

// countRegisters returns the width of a register operand, or of a list of them.
func countRegisters(text string) (count int) {
	if list, ok := strings.CutPrefix(text, "["); ok {
		text = strings.TrimSuffix(list, "]")
	}
	for item := range strings.SplitSeq(text, ", ") {
		_, width := parseRegister(item)
		count += width
	}
	return count
}

func register(file string, first, width int) string {
	if width == 1 {
		return file + strconv.Itoa(first)
	}
	return fmt.Sprintf("%s[%d:%d]", file, first, first+width-1)
}
