// Package descriptor reads and writes the guest's image, sampler and buffer
// descriptors.
package descriptor

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
)

// Natural gives each of a format's channels in its place, and 0, 0, 0, 1 for those that it lacks.
func Natural(f texel.Format) [4]guest.Select {
	selects := [4]guest.Select{3: guest.SelectOne}
	for i := range f.Channels() {
		selects[i] = guest.SelectX + guest.Select(i)
	}
	return selects
}

// Buffer is a buffer descriptor without swizzling.
type Buffer struct {
	Address uint64
	// Stride is zero in a buffer of bytes.
	Stride, Bytes uint32
	Format        texel.Format
	Selects       [4]guest.Select
}

// Words encodes the descriptor.
func (b Buffer) Words(chip *guest.Chip) []uint32 {
	f, words := &chip.Buffer, make([]uint32, guest.BufferWords)
	records, check := b.Bytes, guest.OOBSelectIndex
	if b.Stride == 0 {
		check = guest.OOBSelectRaw
	} else if !chip.RecordsAreBytes {
		records /= b.Stride
	}
	words[3] = chip.BufferWord(b.Format.Guest(), check)
	f.BaseAddress.Put64(words, b.Address)
	f.Stride.Put(words, b.Stride)
	f.NumRecords.Put(words, records)
	for i, field := range f.DstSel() {
		field.Put(words, uint32(b.Selects[i]))
	}
	return words
}
