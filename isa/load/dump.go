package load

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// xxd, od and hexdump print rows of an offset, groups of bytes, and perhaps a column of characters.
// Options that leave no other trace decide the order of a group's bytes, so only the column can tell it.

// byteOrder is the order in which a group's bytes are printed.
type byteOrder uint8

const (
	memoryOrder byteOrder = iota
	littleEndian
)

// row is a line of a dump.
type row struct {
	line   int
	offset string
	groups [][]byte
	// column is without the blanks around it, which editors drop.
	column    string
	hasColumn bool
}

func (r *row) appendBytes(code []byte, order byteOrder) []byte {
	for _, group := range r.groups {
		if code = append(code, group...); order == littleEndian {
			slices.Reverse(code[len(code)-len(group):])
		}
	}
	return code
}

func (r *row) fits(order byteOrder) bool {
	return !r.hasColumn || r.column == characters(r.appendBytes(nil, order))
}

func characters(data []byte) string {
	for i, b := range data {
		if b < ' ' || b > '~' {
			data[i] = '.'
		}
	}
	return strings.TrimSpace(string(data))
}

// xxdRow reads a line whose column shows its groups in either order.
func xxdRow(line string) (r row, ok bool) {
	const longest = 2048 // xxd prints at most 256 bytes in a row.
	offset, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
	if !isHex(strings.TrimPrefix(strings.ToLower(offset), "0x")) || len(rest) > longest {
		return r, false
	}
	// Two blanks come before the column, and -e pads a short group with more.
	for r.offset, r.hasColumn = offset, true; rest != ""; {
		var data string
		data, rest, _ = strings.Cut(strings.TrimSpace(rest), "  ")
		for token := range strings.FieldsSeq(data) {
			group, err := hex.DecodeString(token)
			if err != nil {
				return r, false
			}
			r.groups = append(r.groups, group)
		}
		if r.column = strings.TrimSpace(rest); r.fits(memoryOrder) || r.fits(littleEndian) {
			return r, true
		}
	}
	return r, false
}

// isXXD says whether any line is a row of xxd's. Without its column, a dump is a list of numbers.
func isXXD(text string) bool {
	for line := range strings.Lines(text) {
		if r, ok := xxdRow(line); ok && r.column != "" {
			return true
		}
	}
	return false
}

// colouredXXD matches a dump that would otherwise be taken for code, since escapes are no text.
var colouredXXD = regexp.MustCompile(`\A[0-9a-fA-F]{8,}: +\x1b\[`)

func parseXXD(text string) ([]byte, error) {
	var rows []row
	var comments comments
	number := 0
	for line := range strings.Lines(text) {
		number++
		switch r, ok := xxdRow(line); {
		case ok && !comments.open:
			r.line = number
			rows = append(rows, r)
		case strings.TrimSpace(line) == "*":
			return nil, fmt.Errorf("line %d: repeated lines were left out; dump again without -a", number)
		case strings.TrimSpace(comments.strip(line)) != "":
			return nil, fmt.Errorf("line %d is no row of xxd's, or its characters are not those of its numbers", number)
		}
	}
	plain, plainErr := joinRows(rows, memoryOrder)
	swapped, swappedErr := joinRows(rows, littleEndian)
	switch {
	case plainErr != nil && swappedErr == nil:
		return swapped, nil
	case plainErr == nil && swappedErr == nil && !slices.Equal(plain, swapped):
		return nil, errors.New("its characters fit both byte orders, that of xxd and that of xxd -e; dump again with xxd -g1")
	}
	return plain, plainErr
}

// isOD knows the output of od and of plain hexdump by its first offset, which has no colon and is shorter than a word.
func isOD(text string) bool {
	return strings.HasPrefix(text, "000000 ") || strings.HasPrefix(text, "0000000 ")
}

// parseOD reads numbers of one size, which are little-endian unless characters between ">" and "<" show otherwise.
func parseOD(text string) ([]byte, error) {
	var rows []row
	number, digits := 0, 0
	for line := range strings.Lines(text) {
		number++
		data, column, hasColumn := strings.Cut(strings.TrimSpace(line), ">")
		tokens := strings.Fields(data)
		if len(tokens) == 0 {
			continue
		}
		if tokens[0] == "*" {
			return nil, fmt.Errorf("line %d: %w", number, errSqueezed)
		}
		r := row{line: number, offset: tokens[0], column: strings.TrimSpace(strings.TrimSuffix(column, "<")), hasColumn: hasColumn}
		for _, token := range tokens[1:] {
			if digits == 0 {
				digits = len(token)
			}
			group, err := hex.DecodeString(token)
			if err != nil || len(token) != digits || !slices.Contains([]int{1, 2, 4, 8}, len(group)) {
				return nil, fmt.Errorf("line %d: %.20q is not a number as od -t x1, x2, x4 or x8 prints it", number, token)
			}
			r.groups = append(r.groups, group)
		}
		// The last number is padded with zeros, which have no characters.
		if missing := len(r.groups)*digits/2 - (len(column) - len("<")); hasColumn && missing > 0 {
			r.column = strings.TrimSpace(strings.TrimSuffix(column, "<") + strings.Repeat(".", missing))
		}
		rows = append(rows, r)
	}
	code, err := joinRows(rows, littleEndian)
	if err != nil {
		if plain, plainErr := joinRows(rows, memoryOrder); plainErr == nil {
			return plain, nil
		}
	}
	return code, err
}

// joinRows gives a dump's bytes, if its columns and its offsets bear them out.
func joinRows(rows []row, order byteOrder) ([]byte, error) {
	var code []byte
	radixes, previous, group := []int{16, 8, 10}, 0, 1
	for i, r := range rows {
		if !r.fits(order) {
			return nil, fmt.Errorf("line %d: its characters are not those of its numbers", r.line)
		}
		// An offset alone gives the length, without the padding of the last number.
		least, start := len(code), len(code)
		if len(r.groups) == 0 && i == len(rows)-1 {
			least = max(previous, len(code)-group+1)
		}
		radixes = slices.DeleteFunc(radixes, func(radix int) bool {
			distance := offsetValue(r.offset, radix) - offsetValue(rows[0].offset, radix)
			return distance < int64(least) || distance > int64(start)
		})
		if len(radixes) == 0 {
			return nil, fmt.Errorf("line %d: its offset is %.20s, but %d bytes come before it; lines are missing or out of order", r.line, r.offset, len(code))
		}
		if len(r.groups) > 0 {
			group = len(r.groups[0])
		}
		previous, code = start, r.appendBytes(code[:offsetValue(r.offset, radixes[0])-offsetValue(rows[0].offset, radixes[0])], order)
	}
	return code, nil
}

// offsetValue gives -1 for what is no number in a radix.
func offsetValue(offset string, radix int) int64 {
	value, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(offset), "0x"), radix, 62)
	if err != nil {
		return -1
	}
	return int64(value)
}
