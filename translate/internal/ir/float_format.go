package ir

import "math"

// Fraction is the number of bits below the exponent of a float type.
func (t Type) Fraction() uint32 { return [...]uint32{10, 23, 52}[t-F16] }

// Bias is the exponent field of 1.
func (t Type) Bias() int32 { return [...]int32{15, 127, 1023}[t-F16] }

// SignBit is the bit pattern of -0.
func (t Type) SignBit() uint64 { return t.Ones()>>1 + 1 }

// MinNormal is the bit pattern of the smallest positive normal number.
func (t Type) MinNormal() uint64 { return 1 << t.Fraction() }

// Inf is the bit pattern of infinity. One less is the largest finite number.
func (t Type) Inf() uint64 { return t.SignBit() - t.MinNormal() }

// QuietBit is the bit that is set in a quiet NaN and clear in a signalling one.
func (t Type) QuietBit() uint64 { return t.MinNormal() >> 1 }

// Power is the bit pattern of 2 to the n, which must be normal.
func (t Type) Power(n int32) uint64 { return uint64(n+t.Bias()) << t.Fraction() }

// Number returns the value of a bit pattern.
func (t Type) Number(bits uint64) float64 {
	switch t {
	case F64:
		return math.Float64frombits(bits)
	case F32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	sign, magnitude := bits&t.SignBit()<<48, bits&(t.SignBit()-1)
	wide := magnitude << (F64.Fraction() - t.Fraction())
	if magnitude >= t.Inf() {
		return math.Float64frombits(sign | wide | F64.Inf())
	}
	return math.Ldexp(math.Float64frombits(sign|wide), int(F64.Bias()-t.Bias()))
}

// encode rounds x to nearest even. It reports false for a NaN, and for a
// result so small that a host might flush it.
func (t Type) encode(x float64) (bits uint64, ok bool) {
	wide := math.Float64bits(math.Abs(x))
	if math.Signbit(x) {
		bits = t.SignBit()
	}
	rebias := F64.Power(0) - uint64(t.Bias())<<F64.Fraction()
	if x == 0 || math.IsNaN(x) || wide <= rebias+F64.MinNormal() {
		return bits, x == 0
	}
	wide -= rebias
	if drop := F64.Fraction() - t.Fraction(); drop > 0 {
		wide = (wide + 1<<(drop-1) - 1 + wide>>drop&1) >> drop
	}
	return bits | min(wide, t.Inf()), true
}

// FloatConst returns the constant nearest to x, which must be zero or well within the normal range.
func (f *Func) FloatConst(t Type, x float64) Value {
	bits, _ := t.encode(x)
	return f.Const(t, bits)
}

// The methods below work on the bits of a float, so the host's modes have no say.

// Magnitude clears the sign of x.
func (f *Func) Magnitude(t Type, x Value) Value { return f.AndK(x, t.SignBit()-1) }

// SignOf returns the zero with the sign of x.
func (f *Func) SignOf(t Type, x Value) Value { return f.AndK(x, t.SignBit()) }

// WithSign returns the given magnitude with the sign of x.
func (f *Func) WithSign(t Type, x Value, magnitude uint64) Value {
	return f.OrK(f.SignOf(t, x), magnitude)
}

// IsZero returns whether x is either zero.
func (f *Func) IsZero(t Type, x Value) Value { return f.EqK(f.Magnitude(t, x), 0) }

// IsInf returns whether x is either infinity.
func (f *Func) IsInf(t Type, x Value) Value { return f.EqK(f.Magnitude(t, x), t.Inf()) }

// IsSubnormal returns whether x is subnormal, which zero is not.
func (f *Func) IsSubnormal(t Type, x Value) Value {
	return f.Within(f.Magnitude(t, x), 1, t.MinNormal())
}

// Within returns whether the unsigned x lies from first up to end.
func (f *Func) Within(x Value, first, end uint64) Value {
	if end-first == 1 {
		return f.EqK(x, first)
	}
	return f.ULt(f.AddK(x, -int64(first)), f.Like(x, end-first))
}

// HighestBit is FindMSB for either width. The result has 32 bits.
func (f *Func) HighestBit(x Value) Value {
	if f.Type(x).Bits() == I32 {
		return f.Unary(FindMSB, x)
	}
	return f.Select(f.EqK(f.Hi(x), 0), f.Unary(FindMSB, f.Lo(x)), f.AddK(f.Unary(FindMSB, f.Hi(x)), 32))
}
