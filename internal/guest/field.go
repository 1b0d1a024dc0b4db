package guest

// A Field is a run of bits within two words of a record, numbered across the
// words as in the manuals. The zero Field has no bits: it reads as zero, and drops what is written.
type Field uint16

// A Field has its width in the low bits, and its first bit above them.
const firstShift = 7

// Exists reports whether the field has any bits.
func (f Field) Exists() bool { return f != 0 }

// Width is the number of bits.
func (f Field) Width() uint32 { return uint32(f) & (1<<firstShift - 1) }

// Word is the index of the word in which the field starts.
func (f Field) Word() int { return int(f>>firstShift) / 32 }

// Shift is the place of the field's lowest bit in its word.
func (f Field) Shift() uint32 { return uint32(f>>firstShift) % 32 }

// Max is the greatest value that fits, or that a word holds if the field is wider.
func (f Field) Max() uint32 { return 1<<f.Width() - 1 }

// Mask has the field's bits in the word where it starts.
func (f Field) Mask() uint32 { return f.Max() << f.Shift() }

// In returns the field's value, given the one word that holds it.
func (f Field) In(word uint32) uint32 { return word >> f.Shift() & f.Max() }

// Place returns a word that holds a value in the field.
func (f Field) Place(value uint32) uint32 { return value & f.Max() << f.Shift() }

// Split cuts the field at the end of its first word. If it ends there or before, high is zero.
func (f Field) Split() (low, high Field) {
	room := Field(32 - f.Shift())
	if over := Field(f.Width()) - room; Field(f.Width()) > room {
		return f - over, (f>>firstShift+room)<<firstShift | over
	}
	return f, 0
}

// Through returns the field from the first bit of f to the last bit of a later one.
func (f Field) Through(last Field) Field {
	first := f >> firstShift
	return first<<firstShift | (last>>firstShift + Field(last.Width()) - first)
}

// Get returns the value of a field of up to 32 bits. Words that are missing count as zeros.
func (f Field) Get(words []uint32) uint32 { return uint32(f.Get64(words)) }

// Get64 is [Field.Get] for a field of any width.
func (f Field) Get64(words []uint32) (value uint64) {
	i := f.Word()
	if i < len(words) {
		value = uint64(words[i])
	}
	if i+1 < len(words) {
		value |= uint64(words[i+1]) << 32
	}
	return value >> f.Shift() & (1<<f.Width() - 1)
}

// IsSet reports whether the field is not zero.
func (f Field) IsSet(words []uint32) bool { return f.Get64(words) != 0 }

// Put ORs a value into the field. Bits that do not fit are dropped.
func (f Field) Put(words []uint32, value uint32) { f.Put64(words, uint64(value)) }

// Put64 is [Field.Put] for a field of any width.
func (f Field) Put64(words []uint32, value uint64) {
	value = value & (1<<f.Width() - 1) << f.Shift()
	words[f.Word()] |= uint32(value)
	if high := uint32(value >> 32); high != 0 {
		words[f.Word()+1] |= high
	}
}

// Part returns part n of a field that is cut into equal ones.
func (f Field) Part(n, parts uint32) Field {
	width := f.Width() / parts
	return (f>>firstShift+Field(n*width))<<firstShift | Field(width)
}
