package isa

import "math"

// Bits returns the value that a constant operand feeds the operation, before
// Neg, Abs and any selection of a part: 64 bits for an operand two dwords wide,
// and otherwise 32, of which a 16-bit operation reads the low half unless OpSel
// or SDWA picks another part. It is 0 for an operand that is not constant.
//
// An inline integer is sign-extended, whatever the type. An inline float is an
// f64 in a 64-bit operand, an f16 with zeros above it in an F16 or F16x2 one,
// likewise a bf16 in a BF16 or BF16x2 one, and an f32 in all others, 16-bit integers included.
// A literal is the high half of an F64, is sign-extended to an I64, and is zero-extended to other
// 64-bit types. For F32x2, and for a matrix, the value is that of one element.
func (o Operand) Bits() uint64 {
	wide := o.isWide()
	switch {
	case !o.IsConstant():
		return 0
	case o.Kind == InlineFloat:
		return o.inlineFloat().bits(o)
	case o.Kind == Literal && o.Type == F64:
		return uint64(o.Value) << 32
	case wide && (o.Kind == InlineInt || o.Type == I64):
		return uint64(int32(o.Value))
	}
	return uint64(o.Value)
}

// isWide reports whether a constant has 64 bits in the operand.
func (o Operand) isWide() bool {
	return o.Width >= 2 && (1<<F32x2|1<<F32|1<<I32|1<<F16|1<<BF16)>>o.Type&uint32(1) == 0
}

// inlineFloat returns the table's entry for an InlineFloat operand, or nil.
func (o Operand) inlineFloat() *inlineFloat {
	for i := range inlineFloats {
		if inlineFloats[i].f32 == o.Value {
			return &inlineFloats[i]
		}
	}
	return nil
}

// bits returns the constant at the type of o. Without an entry, which only an
// operand that was not decoded can lack, it converts the operand's Value.
func (f *inlineFloat) bits(o Operand) uint64 {
	switch {
	case f == nil && o.isWide():
		return math.Float64bits(float64(math.Float32frombits(o.Value)))
	case f == nil:
		return uint64(o.Value)
	case o.isWide():
		return f.f64
	case o.Type == F16 || o.Type == F16x2:
		return uint64(f.f16)
	case o.Type == BF16 || o.Type == BF16x2:
		return uint64(f.f32 >> 16)
	}
	return uint64(f.f32)
}

// looksInline reports whether an assembler would make an inline constant of a
// literal that is written as a plain number.
func (o Operand) looksInline(arch Arch) bool {
	value := o.Value
	if (o.Type == F16 || o.Type == BF16) && value <= math.MaxUint16 {
		value = uint32(int16(value))
	}
	codes := archCodes[arch]
	if _, ok := codes.find(Operand{Kind: InlineInt, Value: value}); ok && (!o.isWide() || int32(value) >= 0) {
		return true
	}
	for i := range inlineFloats {
		f := &inlineFloats[i]
		if _, ok := codes.find(Operand{Kind: InlineFloat, Value: f.f32}); ok && f.bits(o) == o.Bits() {
			return true
		}
	}
	return false
}
