package isa

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The reasons for a [DecodeError], for use with [errors.Is].
var (
	ErrTruncated     = errors.New("truncated code")
	ErrUnknownOpcode = errors.New("unknown opcode")
	// ErrInvalid is a known opcode with a reserved value in a field, or with
	// registers that do not exist.
	ErrInvalid = errors.New("invalid instruction")
	// ErrUndefined comes only from [Check]. It is an instruction that the manuals
	// do not allow, but that has an evident meaning: the one that [Decode] gives.
	ErrUndefined = errors.New("undefined instruction")
)

// A DecodeError reports bytes that are no instruction.
type DecodeError struct {
	Err      error // ErrTruncated, ErrUnknownOpcode, ErrInvalid or ErrUndefined
	Arch     Arch
	Encoding Encoding // 0 if it is unknown
	Op       Op       // 0 if it is unknown
	// Size is the number of bytes to the next instruction, or 0 if the encoding
	// is unknown. It exceeds the code only with ErrTruncated.
	Size int

	detail string
}

func (e *DecodeError) Error() string { return fmt.Sprintf("%v for %v: %s", e.Err, e.Arch, e.detail) }

func (e *DecodeError) Unwrap() error { return e.Err }

// dwords formats code as disassemblers show it.
func dwords(code []byte) string {
	var words []string
	for word := range slices.Chunk(code, 4) {
		words = append(words, fmt.Sprintf("%#08x", binary.LittleEndian.Uint32(word)))
	}
	return strings.Join(words, " ")
}
