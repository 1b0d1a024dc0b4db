// Package guest holds what we know of each architecture beside its instructions:
// its features, and the fields and format numbers of its descriptors and
// registers. All of it is generated from grammar/isa, which docs/isa.md describes.
//
// Code asks a [Chip] by name, and never compares architectures. A field that is
// alike on all of them is a constant.
package guest

// Of returns the chip of an isa.Arch, which the caller must not change.
// For a value that is no architecture, it has no name, no feature and no field.
func Of[Arch ~uint8](arch Arch) *Chip {
	if int(arch) >= len(chips) {
		arch = 0
	}
	return &chips[arch]
}

// DstSel returns the DST_SEL fields in the order of the components.
func (b *BufferLayout) DstSel() [4]Field { return [4]Field{b.DstSelX, b.DstSelY, b.DstSelZ, b.DstSelW} }

// DstSel returns the DST_SEL fields in the order of the components.
func (m *ImageLayout) DstSel() [4]Field { return [4]Field{m.DstSelX, m.DstSelY, m.DstSelZ, m.DstSelW} }

// LastLayer returns the field with the last layer of a view. Without LAST_ARRAY, that is DEPTH.
func (m *ImageLayout) LastLayer() Field {
	if m.LastArray.Exists() {
		return m.LastArray
	}
	return m.Depth
}

// WholeFormat returns FORMAT, or NUM_FORMAT and DATA_FORMAT as one field.
func (b *BufferLayout) WholeFormat() Field {
	if b.Format.Exists() {
		return b.Format
	}
	return b.NumFormat.Through(b.DataFormat)
}

// EveryChannel returns the bits of a buffer's last word that select each channel in its place.
func (b *BufferLayout) EveryChannel() (word uint32) {
	for i, f := range b.DstSel() {
		word |= f.Place(uint32(SelectX) + uint32(i))
	}
	return word
}

// StridePowers has, in four bits for each value of STRIDE_SCALE, the power of two by which it multiplies a stride.
const StridePowers = 0x5320

// StridePower returns one of the [StridePowers].
func StridePower(scale uint32) uint32 { return StridePowers >> (4 * scale) & 15 }
