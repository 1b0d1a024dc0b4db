// Package descriptor reads and writes the guest's image, sampler and buffer
// descriptors, for generations 7 to 10.
package descriptor

import "github.com/wavelift/wavelift/validate/internal/texel"

// field is a run of bits, numbered across the words as in the manuals.
type field struct{ first, bits uint }

func (f field) get(words []uint32) (value uint64) {
	for i := range f.bits {
		if at := f.first + i; at/32 < uint(len(words)) {
			value |= uint64(words[at/32]>>(at%32)&1) << i
		}
	}
	return value
}

func (f field) word(words []uint32) uint32 { return uint32(f.get(words)) }

func (f field) put(words []uint32, value uint32) { f.putWide(words, uint64(value)) }

func (f field) putWide(words []uint32, value uint64) {
	for i := range f.bits {
		words[(f.first+i)/32] |= uint32(value>>i&1) << ((f.first + i) % 32)
	}
}

// Select is a DST_SEL field: what a shader finds in one component.
type Select uint32

// The selections. Green, blue and alpha follow red.
const (
	SelectZero Select = 0
	SelectOne  Select = 1
	SelectRed  Select = 4
)

func selectField(component int) field { return field{96 + 3*uint(component), 3} }

// Natural gives each of a format's channels in its place, and 0, 0, 0, 1 for those that it lacks.
func Natural(f texel.Format) [4]Select {
	selects := [4]Select{3: SelectOne}
	for i := range f.Channels() {
		selects[i] = SelectRed + Select(i)
	}
	return selects
}

// Buffer is a buffer descriptor without swizzling.
type Buffer struct {
	Address uint64
	// Stride is zero in a buffer of bytes.
	Stride, Bytes uint32
	Format        texel.Format
	Selects       [4]Select
}

// Words encodes the descriptor.
func (b Buffer) Words(generation int) []uint32 {
	words := make([]uint32, 4)
	field{0, 48}.putWide(words, b.Address)
	field{48, 14}.put(words, b.Stride)
	if words[2] = b.Bytes; b.Stride != 0 && generation != 8 {
		words[2] /= b.Stride
	}
	for i, s := range b.Selects {
		selectField(i).put(words, uint32(s))
	}
	if generation < 10 {
		field{108, 3}.put(words, uint32(b.Format.Number))
		field{111, 4}.put(words, b.Format.Data)
		return words
	}
	const checkIndex, checkBytes = 1, 3
	check := uint32(checkIndex)
	if b.Stride == 0 {
		check = checkBytes
	}
	field{108, 7}.put(words, b.Format.Unified)
	field{120, 1}.put(words, 1) // RESOURCE_LEVEL
	field{124, 2}.put(words, check)
	return words
}
