package softfloat

import "github.com/wavelift/wavelift/translate/internal/ir"

// A ByteFloat is a format of 8-bit floats.
type ByteFloat struct {
	// Fraction is the number of bits below the exponent: 3 in fp8, and 2 in bf8.
	Fraction uint32
	// UnsignedZero marks the FNUZ formats, in which the bits of -0 are the only NaN and there is no infinity.
	// The others are OCP's, of which bf8 is laid out as IEEE would, and fp8 keeps only its last magnitude for NaN.
	UnsignedZero bool
}

const byteSign, byteMagnitude = 0x80, 0x7f

func (b ByteFloat) bias() int64 {
	if b.UnsignedZero {
		return 1 << (6 - b.Fraction)
	}
	return 1<<(6-b.Fraction) - 1
}

func (b ByteFloat) hasInfinity() bool { return !b.UnsignedZero && b.Fraction == 2 }

// largest is the magnitude of the greatest finite number.
func (b ByteFloat) largest() uint64 {
	switch {
	case b.UnsignedZero:
		return byteMagnitude
	case b.hasInfinity():
		return byteMagnitude - 1<<b.Fraction
	}
	return byteMagnitude - 1
}

// Widen returns the 32-bit float that a byte stands for, which is never subnormal.
func (b ByteFloat) Widen(f *ir.Func, x ir.Value) ir.Value {
	const t = ir.F32
	magnitude := f.AndK(x, byteMagnitude)
	normal := f.AddK(f.ShlK(magnitude, t.Fraction()-b.Fraction), (int64(t.Bias())-b.bias())<<t.Fraction())
	small := f.Float(ir.FMul, t, f.Float(ir.UToF, t, magnitude), f.Const(t, t.Power(int32(1-b.bias())-int32(b.Fraction))))
	v := f.Select(f.ULt(magnitude, f.U32(1<<b.Fraction)), small, normal)
	nan := f.Const(t, t.Inf()|t.QuietBit())
	switch special := f.ULt(f.U32(uint32(b.largest())), magnitude); {
	case b.UnsignedZero:
		v = f.Select(f.EqK(x, byteSign), nan, v)
	case b.hasInfinity():
		v = f.Select(special, f.Select(f.EqK(magnitude, b.largest()+1), f.Const(t, t.Inf()), nan), v)
	default:
		v = f.Select(special, nan, v)
	}
	return f.Or(v, f.ShlK(f.AndK(x, byteSign), 24))
}

// Narrow returns the byte for a 32-bit float. It rounds to nearest even if random is None. Otherwise it adds the top
// bits of that just below the fraction which a normal number keeps, and truncates.
// With saturate, what is too large becomes the largest number.
func (b ByteFloat) Narrow(f *ir.Func, x, random ir.Value, saturate bool) ir.Value {
	const t = ir.F32
	magnitude, spare := f.Magnitude(t, x), t.Fraction()-b.Fraction
	isNaN := f.ULt(f.Const(t, t.Inf()), magnitude)
	if random != ir.None {
		magnitude = f.Add(magnitude, f.ShrK(random, 32-spare))
	}
	// The leading bit adds one to the exponent field, as does a carry out of the rounding.
	field, leastNormal := f.ShrK(magnitude, t.Fraction()), f.U32(uint32(int64(t.Bias())+1-b.bias()))
	normal := f.Binary(ir.UMax, field, leastNormal)
	drop := f.Binary(ir.UMin, f.AddK(f.Sub(normal, field), int64(spare)), f.U32(31))
	significand := f.OrK(f.AndK(magnitude, t.MinNormal()-1), t.MinNormal())
	if random == ir.None {
		belowHalf := f.ShrK(f.AddK(f.Shl(f.U32(1), drop), -1), 1)
		significand = f.Add(significand, f.Add(belowHalf, f.AndK(f.Shr(significand, drop), 1)))
	}
	v := f.Add(f.ShlK(f.Sub(normal, leastNormal), b.Fraction), f.Shr(significand, drop))

	// One past the largest is bf8's infinity, or a NaN.
	limit, nan := b.largest()+1, uint32(byteMagnitude)
	if saturate {
		limit--
	}
	v, sign := f.Binary(ir.UMin, v, f.U32(uint32(limit))), f.AndK(f.ShrK(x, 24), byteSign)
	if b.UnsignedZero {
		nan, sign = byteSign, f.Select(f.EqK(v, 0), ir.Zero, sign)
	}
	return f.Or(f.Select(isNaN, f.U32(nan), v), sign)
}
