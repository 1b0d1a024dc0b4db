// Package textfile reads the text files that people write by hand or save
// from a debugger: with a byte-order mark, in UTF-16, or with hex numbers.
package textfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

// UTF8 returns text as UTF-8 without a byte-order mark. UTF-16 is known by its
// mark, or by a first character that is ASCII.
func UTF8(text []byte) []byte {
	if len(text) < 2 || len(text)%2 != 0 {
		return bytes.TrimPrefix(text, []byte("\ufeff"))
	}
	var order binary.ByteOrder
	switch a, b := text[0], text[1]; {
	case a == 0xff && b == 0xfe, a != 0 && a < utf8.RuneSelf && b == 0:
		order = binary.LittleEndian
	case a == 0xfe && b == 0xff, a == 0 && b != 0 && b < utf8.RuneSelf:
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(text, []byte("\ufeff"))
	}
	units := make([]uint16, len(text)/2)
	for i := range units {
		units[i] = order.Uint16(text[2*i:])
	}
	return bytes.TrimPrefix([]byte(string(utf16.Decode(units))), []byte("\ufeff"))
}
