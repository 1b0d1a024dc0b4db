// Package descriptor reads the fields of the guest's descriptors in IR, for the passes that take one apart.
package descriptor

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Field returns a field of a descriptor, given the word that holds all of it.
func Field(f *ir.Func, word ir.Value, field guest.Field) ir.Value {
	if field.Shift()+field.Width() == 32 {
		return f.ShrK(word, field.Shift())
	}
	return f.FieldU(word, field.Shift(), field.Width())
}

// AddsLane returns whether a buffer descriptor with this last word adds the lane's number to the index.
func AddsLane(f *ir.Func, chip *guest.Chip, word3 ir.Value) ir.Value {
	return f.NonZero(f.AndK(word3, uint64(chip.Buffer.AddTIDEnable.Mask())))
}

// IsScratch returns whether a descriptor can be that of scratch memory, which interleaves the words of the lanes.
// One that adds the lane's number to the index of plain records cannot. Compilers make the last word a constant, whose
// INDEX_STRIDE then settles the matter.
func IsScratch(f *ir.Func, chip *guest.Chip, word1, word3 ir.Value) ir.Value {
	b := &chip.Buffer
	interleaves := f.Or(f.NonZero(f.AndK(word3, uint64(b.IndexStride.Mask()))), f.NonZero(f.AndK(word1, uint64(b.SwizzleEnable.Mask()))))
	return f.And(AddsLane(f, chip, word3), f.Or(interleaves, f.EqK(f.AndK(word1, uint64(b.Stride.Mask())), 0)))
}

// Base returns the address in the first two words of a buffer descriptor.
func Base(f *ir.Func, chip *guest.Chip, word0, word1 ir.Value) ir.Value {
	_, high := chip.Buffer.BaseAddress.Split()
	return f.Pack(word0, f.AndK(word1, uint64(high.Mask())))
}

// ValidMask has the bits of a buffer descriptor's last word that are all clear if its format is invalid.
func ValidMask(chip *guest.Chip) uint32 {
	valid := chip.Buffer.DataFormat.Mask() | chip.Buffer.Format.Mask()
	if chip.WideStride {
		valid |= chip.Buffer.AddTIDEnable.Mask() // the data format is then the top of the stride
	}
	return valid
}

// IsBound returns false for the last word of a descriptor that stands for no buffer: one whose format is invalid.
func IsBound(f *ir.Func, chip *guest.Chip, word3 ir.Value) ir.Value {
	return f.NonZero(f.AndK(word3, uint64(ValidMask(chip))))
}

// ElementBytes returns the size of an element, given a word that is laid out as a descriptor's last. It is 0 for an invalid format.
func ElementBytes(chip *guest.Chip, format uint32) uint32 {
	data := guest.Data(chip.Buffer.DataFormat.In(format))
	if chip.Formats != nil {
		data = chip.Formats.At(chip.Buffer.Format.In(format)).Data
	}
	w := data.Widths()
	return (uint32(w[0]) + uint32(w[1]) + uint32(w[2]) + uint32(w[3])) / 8
}

// TypedFormat returns the format word that the format field of an MTBUF instruction stands for.
func TypedFormat(chip *guest.Chip, field uint8) uint32 {
	b, format := &chip.Buffer, uint32(field)
	return b.EveryChannel() | b.Format.Place(format) |
		b.DataFormat.Place(guest.TypedFormatData.In(format)) | b.NumFormat.Place(guest.TypedFormatNum.In(format))
}
