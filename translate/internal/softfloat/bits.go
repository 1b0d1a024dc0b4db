package softfloat

import "github.com/wavelift/wavelift/translate/internal/ir"

// The methods here work on the bits of a float, so the host's modes have no say.

func (f builder) isNaN(t ir.Type, x ir.Value) ir.Value {
	return f.ULt(f.Like(x, t.Inf()), f.Magnitude(t, x))
}
func (f builder) isFinite(t ir.Type, x ir.Value) ir.Value {
	return f.ULt(f.Magnitude(t, x), f.Like(x, t.Inf()))
}
func (f builder) isNegative(t ir.Type, x ir.Value) ir.Value {
	return f.NonZero(f.SignOf(t, x))
}

// exponent returns the exponent field, in 32 bits.
func (f builder) exponent(t ir.Type, x ir.Value) ir.Value {
	if t == ir.F64 {
		return f.FieldU(f.Hi(x), 20, 11)
	}
	return f.ShrK(f.Magnitude(t, x), t.Fraction())
}

func (f builder) i32(n int32) ir.Value { return f.U32(uint32(n)) }

// wide returns x in 64 bits.
func (f builder) wide(x ir.Value) ir.Value {
	if f.Type(x).Bits() == ir.I64 {
		return x
	}
	return f.ZExt(x)
}

// stored returns as much of the 64-bit x as stores a t.
func (f builder) stored(t ir.Type, x ir.Value) ir.Value {
	if t.Bits() == ir.I64 {
		return x
	}
	return f.Lo(x)
}

// ToBrain rounds a 32-bit float to the nearest even bf16, in the low half of a word.
func ToBrain(f *ir.Func, x ir.Value) ir.Value {
	rounded := f.Add(f.AddK(x, 0x7fff), f.FieldU(x, 16, 1))
	isNaN := f.ULt(f.U32(uint32(ir.F32.Inf())), f.Magnitude(ir.F32, x))
	return f.ShrK(f.Select(isNaN, f.OrK(x, ir.F32.QuietBit()), rounded), 16)
}
