package load

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wavelift/wavelift/internal/textfile"
)

// asText tells text from code, which always has bytes that no text has.
func asText(data []byte) (string, bool) {
	text := textfile.UTF8(data)
	control := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }
	if !utf8.Valid(text) || bytes.ContainsFunc(text, control) {
		return "", false
	}
	// Almost any bytes are valid UTF-16, so ask that most characters be ASCII.
	if utf8.RuneCount(text) < len(text)*3/4 {
		return "", false
	}
	return string(text), true
}

var errSqueezed = errors.New("repeated lines were left out; dump again with -v")

// hexUnit is what one number of a dump stands for.
type hexUnit uint8

const (
	hexBytes hexUnit = iota // one byte or a run of them, in memory order
	hexWord                 // a little-endian 32-bit word
)

// parseHex reads a list of words or bytes, as C, llvm-mc or a debugger prints
// it, or the output of xxd, hexdump or od. The widest number decides between words and bytes.
func parseHex(text string) ([]byte, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if isOD(text) {
		return parseOD(text)
	}
	if isXXD(text) {
		return parseXXD(text)
	}
	if open, end := strings.IndexByte(text, '{'), strings.LastIndexByte(text, '}'); open >= 0 && open < end &&
		strings.HasSuffix(strings.TrimSpace(text[:open]), "=") {
		text = strings.Repeat("\n", strings.Count(text[:open], "\n")) + text[open+1:end]
	}
	widest := 0
	if err := eachNumber(text, func(digits string, _ bool) error {
		widest = max(widest, len(digits))
		return nil
	}); err != nil {
		return nil, err
	}
	unit := hexBytes
	if widest > 4 && widest <= 8 {
		unit = hexWord
	}
	var code []byte
	err := eachNumber(text, func(digits string, prefixed bool) (err error) {
		code, err = appendNumber(code, digits, prefixed, unit)
		return err
	})
	if err == nil && len(code) == 0 {
		err = errors.New("it has no numbers")
	}
	return code, err
}

func appendNumber(code []byte, digits string, prefixed bool, unit hexUnit) ([]byte, error) {
	if unit == hexWord && (prefixed || len(digits) == 8) {
		word, err := strconv.ParseUint(digits, 16, 32)
		return binary.LittleEndian.AppendUint32(code, uint32(word)), err
	}
	if len(digits) == 1 {
		digits = "0" + digits
	}
	if unit == hexWord || len(digits)%2 != 0 || prefixed && len(digits) > 2 {
		return nil, fmt.Errorf("%.20q does not fit: a dump has either bytes or 32-bit words", digits)
	}
	return hex.AppendDecode(code, []byte(digits))
}

func eachNumber(text string, visit func(digits string, prefixed bool) error) error {
	number, canonical := 0, false
	var comments comments
	for line := range strings.Lines(text) {
		number++
		indented := strings.HasPrefix(line, " ")
		line = strings.TrimSpace(line)
		if line == "*" {
			return fmt.Errorf("line %d: %w", number, errSqueezed)
		}
		// hexdump -C puts an offset first and characters last, and ends with an offset alone.
		offset, _, _ := strings.Cut(line, " ")
		if data, _, ok := strings.Cut(line, "  |"); isHex(offset) && (ok && strings.HasSuffix(line, "|") || canonical) {
			_, line, _ = strings.Cut(data, " ")
			canonical = true
		}
		groups := 0
		for token := range strings.FieldsFuncSeq(comments.strip(withoutOffset(line)), isSeparator) {
			digits, prefixed := strings.CutPrefix(strings.ToLower(token), "0x")
			if prefixed {
				digits = strings.TrimSuffix(digits, "u")
			}
			if !isHex(digits) {
				return fmt.Errorf("line %d: %.20q is not a hex number", number, token)
			}
			// xxd prints such groups in memory order. od prints numbers, after a blank, in up to 22 digits.
			if n := len(digits); !prefixed && n > 2 && n%2 == 0 && n != 8 && n <= 22 {
				if groups++; groups > 1 || indented {
					return fmt.Errorf("line %d: groups of %d digits have no known byte order; dump bytes or 32-bit words", number, n)
				}
			}
			if err := visit(digits, prefixed); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
		}
	}
	if comments.open {
		return errors.New("a comment has no end")
	}
	return nil
}

// withoutOffset drops a leading "offset:".
func withoutOffset(line string) string {
	if offset, rest, ok := strings.Cut(line, ":"); ok && isHex(strings.TrimPrefix(strings.ToLower(offset), "0x")) {
		return rest
	}
	return line
}

// comments knows whether a block comment goes on from an earlier line.
type comments struct{ open bool }

func (c *comments) strip(line string) string {
	var kept strings.Builder
	for i := 0; i < len(line); i++ {
		switch rest := line[i:]; {
		case c.open && strings.HasPrefix(rest, "*/"), !c.open && strings.HasPrefix(rest, "/*"):
			c.open, i = !c.open, i+1
			kept.WriteByte(' ')
		case c.open:
		case strings.HasPrefix(rest, "//"), rest[0] == '#', rest[0] == ';':
			return kept.String()
		default:
			kept.WriteByte(rest[0])
		}
	}
	return kept.String()
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \t\r,[]{}", r) }

func isHex(s string) bool { return s != "" && strings.Trim(s, "0123456789abcdef") == "" }
