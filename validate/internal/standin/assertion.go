package standin

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/validate/internal/hostcall"
)

// builtIn is what the compiler has built into __assert_fail, because it is the same in every call.
type builtIn struct {
	// texts are some of the file's name, the function's and the condition, in that order.
	texts []constant
	// line is zero unless it is built in, and was found.
	line uint32
}

// A constant is a string in the image.
type constant struct {
	offset uint32
	text   string
}

func (b builtIn) String() string {
	var texts []string
	for _, c := range b.texts {
		texts = append(texts, c.text)
	}
	if texts == nil {
		return ""
	}
	return fmt.Sprintf("of its text, only %q is known", texts)
}

// signature matches the start of a function's name as the compiler gives it, with the type of the result.
var signature = regexp.MustCompile(`^[^=!()]* [*&]*[\w:]+[(<]`)

// standIn gives a routine that logs the whole assertion, for a __assert_fail that is still passed
// some words. It gives nil if those and the built-in parts do not add up.
func (b builtIn) standIn(passed int) func(*assembler) {
	const texts = 3
	linePassed := passed%2 == 1
	if passed/2+len(b.texts) != texts {
		return nil
	}
	// Assertions that share anything share their file. On different lines they may share a function, and in a template they share the condition.
	var file, function, condition *constant
	switch {
	case len(b.texts) == texts:
		file, function, condition = &b.texts[0], &b.texts[1], &b.texts[2]
	case len(b.texts) == 2 && (linePassed || signature.MatchString(b.texts[1].text)):
		file, function = &b.texts[0], &b.texts[1]
	case len(b.texts) == 2:
		file, condition = &b.texts[0], &b.texts[1]
	case len(b.texts) == 1:
		file = &b.texts[0]
	}
	return func(a *assembler) {
		var words []isa.Operand
		rest, scratch := firstVGPRs(passed), a.word()
		take := func(n int) { words, rest = append(words, rest[:n]...), rest[n:] }
		text := func(c *constant) {
			if c == nil {
				take(2)
				return
			}
			at := a.pair()
			a.indexed(at, imageEntry, a.constant(scratch, c.offset), 1)
			words = append(words, at, high(at))
		}
		text(condition)
		text(file)
		if linePassed {
			take(1)
		} else {
			words = append(words, literal(b.line))
		}
		text(function)
		a.record(hostcall.Assertion, words)
		a.abort()
	}
}

// readAssertion finds the strings whose addresses __assert_fail takes, and the one number that it hands to the
// hostcall after the row that begins the message. The hostcall's arguments are as [routine.arguments] gives them, or nil.
func readAssertion(m *load.Module, r routine, call []isa.Operand) (b builtIn) {
	const firstOfRow = 5
	var found []constant
	held, next, calls := registers{}, m.Symbols[assertRoutine].Offset, 0
	for inst := range r.instructions() {
		next += uint32(inst.Size)
		x, xKnown := held.word(inst.Args[isa.Src0], 0)
		y, yKnown := held.word(inst.Args[isa.Src1], 0)
		held.follow(&inst)
		switch to := nth(inst.Args[isa.Dst], 0); {
		case inst.Op == isa.SGetpcB64:
			held[to] = literal(next)
		case inst.Op == isa.SAddU32 && xKnown && yKnown:
			held[to] = literal(x.Value + y.Value)
			if text := stringAt(m, x.Value+y.Value); text != "" && !strings.Contains(text, hostcall.AssertionMark) {
				found = append(found, constant{x.Value + y.Value, text})
			}
		case (inst.Op == isa.SSubI32 || inst.Op == isa.SSubU32) && xKnown && yKnown && len(found) > 0 && found[len(found)-1].offset == x.Value:
			// That was the end of a string, for its length, and only happens to be the start of the next.
			found = found[:len(found)-1]
		case inst.Op == isa.SSwappcB64:
			if call != nil && xKnown && x.Value == m.Symbols[hostcallRoutine].Offset {
				if calls++; calls > 1 && b.line == 0 {
					b.line = held[call[firstOfRow]].Value
				}
			}
			maps.DeleteFunc(held, func(reg, _ isa.Operand) bool { return reg.Kind == isa.Vector })
		}
	}
	for _, c := range found {
		if !slices.Contains(b.texts, c) {
			b.texts = append(b.texts, c)
		}
	}
	return b
}

// stringAt gives the string constant that starts at an offset, if one does.
func stringAt(m *load.Module, offset uint32) string {
	if offset == 0 || offset >= constants(m).End || m.Image[offset-1] != 0 {
		return ""
	}
	text, _, _ := bytes.Cut(m.Image[offset:], []byte{0})
	if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' }) {
		return ""
	}
	return string(text)
}
