package ir

import "math"

// ClassStarts returns the least magnitude of zero, subnormal and normal
// numbers, infinity, and signalling and quiet NaNs, and then the end of the last.
func (t Type) ClassStarts() [7]uint64 {
	return [...]uint64{0, 1, t.MinNormal(), t.Inf(), t.Inf() + 1, t.Inf() + t.QuietBit(), t.SignBit()}
}

// ClassBits holds the bit of v_cmp_class for each of those classes, positive and then negative.
var ClassBits = [2][6]uint32{{1 << 6, 1 << 7, 1 << 8, 1 << 9, 1, 2}, {1 << 5, 1 << 4, 1 << 3, 1 << 2, 1, 2}}

func (f *Func) class(t Type, x Value) Value {
	negative, magnitude, starts := f.isNegative(t, x), f.Magnitude(t, x), t.ClassStarts()
	v := Zero
	for i, start := range starts[:len(starts)-1] {
		v = f.Select(f.ULt(magnitude, f.Like(x, start)), v, f.Select(negative, f.U32(ClassBits[1][i]), f.U32(ClassBits[0][i])))
	}
	return v
}

// The host's conversions are undefined out of range, so they see only what fits.

func (f *Func) toSigned(t Type, x Value) Value {
	limit := f.Const(t, t.Power(31))
	fits := f.FloatTest(FLt, t, f.Float(FAbs, t, x), limit)
	v := f.FloatTo(FToS, I32, t, f.Select(fits, x, f.Const(t, 0)))
	v = f.Select(f.FloatTest(FLe, t, limit, x), f.U32(math.MaxInt32), v)
	return f.Select(f.FloatTest(FLe, t, x, f.XorK(limit, t.SignBit())), f.i32(math.MinInt32), v)
}

func (f *Func) toUnsigned(t Type, x Value) Value {
	zero, limit := f.Const(t, 0), f.Const(t, t.Power(32))
	v := f.FloatTo(FToU, I32, t, f.Select(f.ULt(x, limit), x, zero))
	return f.Select(f.FloatTest(FLe, t, limit, x), f.U32(math.MaxUint32), v)
}

func (f *Func) halfTowardZero(x Value) Value {
	magnitude, drop := f.Magnitude(F32, x), F32.Fraction()-F16.Fraction()
	minNormal := f.Const(F32, F32.Power(1-F16.Bias()))
	rebiased := f.AddK(f.ShrK(magnitude, drop), -int64(F32.Bias()-F16.Bias())<<F16.Fraction())
	units := f.Const(F32, F32.Power(F16.Bias()-1+int32(F16.Fraction())))
	subnormal := f.FloatTo(FToU, I32, F32, f.Float(FMul, F32, f.Binary(UMin, magnitude, minNormal), units))
	v := f.Select(f.ULt(magnitude, minNormal), subnormal, f.Binary(UMin, rebiased, f.Const(F16, F16.Inf()-1)))
	special := f.FieldU(f.Select(f.isNaN(F32, x), f.OrK(x, F32.QuietBit()), x), drop, 15)
	return f.Or(f.Select(f.isFinite(F32, x), v, special), f.SignOf(F16, f.ShrK(x, 16)))
}

func (f *Func) cutToHalf(x Value) Value {
	const t = F32
	drop, lastPlace := t.Fraction()-F16.Fraction(), 1-F16.Bias()-int32(F16.Fraction())
	largest := F16.Number(F16.Inf() - 1)
	limited := f.Float(FMin, t, f.Float(FMax, t, x, f.FloatConst(t, -largest)), f.FloatConst(t, largest))
	units := f.Float(FTrunc, t, f.Float(FMul, t, x, f.Const(t, t.Power(-lastPlace))))
	below := func(limit uint64) Value { return f.FloatTest(FLt, t, f.Float(FAbs, t, x), f.Const(t, limit)) }
	v := f.Select(below(t.Power(1-F16.Bias())), f.Float(FMul, t, units, f.Const(t, t.Power(lastPlace))), f.AndK(limited, ^uint64(0)<<drop))
	return f.Select(below(t.Inf()), v, f.Float(FAdd, t, x, x))
}

// halfFMA works in 32 bits, where the product is exact. It rounds the sum to
// odd, after which rounding again does no harm.
func (f *Func) halfFMA(x, y, z Value) Value {
	if f.Floats.Of(F32).Rounding != Nearest {
		return f.softFMA(Routine{From: F16, Rounding: f.Floats.Of(F16).Rounding}, x, y, z, Zero)
	}
	single := func(v Value) Value { return f.FloatTo(FConvert, F32, F16, v) }
	minus := func(a, b Value) Value { return f.Float(FSub, F32, a, b) }
	product, addend := f.Float(FMul, F32, single(x), single(y)), single(z)
	sum := f.Float(FAdd, F32, product, addend)
	part := minus(sum, product)
	lost := f.Float(FAdd, F32, minus(product, minus(sum, part)), minus(addend, part))
	odd := f.OrK(f.Add(sum, f.SarK(f.Xor(sum, lost), 31)), 1)
	return f.FloatTo(FConvert, F16, F32, f.Select(f.FloatTest(FNe, F32, lost, Zero), odd, sum))
}

// Whole turns come off exactly, and symmetry leaves the host a quarter turn on
// either side of zero. The zeros of both functions are then exact.

func (f *Func) partTurn(x Value) Value { return f.Float(FSub, F32, x, f.Float(FRoundEven, F32, x)) }

func (f *Func) radians(turns Value) Value {
	return f.Float(FMul, F32, turns, f.FloatConst(F32, 2*math.Pi))
}

// smallTurn is the power of two below which an angle equals its sine in 32 bits.
const smallTurn = -14

// quarterSine keeps the relative accuracy of small results, where hosts bound only the absolute error.
func (f *Func) quarterSine(turns Value) Value {
	angle := f.radians(turns)
	small := f.FloatTest(FLt, F32, f.Float(FAbs, F32, turns), f.Const(F32, F32.Power(smallTurn)))
	return f.Select(small, angle, f.Float(FSin, F32, angle))
}

func (f *Func) sine(x Value) Value {
	part := f.partTurn(x)
	near := f.FloatTest(FLe, F32, f.Float(FAbs, F32, part), f.FloatConst(F32, 0.25))
	v := f.quarterSine(f.Select(near, part, f.Float(FSub, F32, f.WithSign(F32, part, F32.Power(-1)), part)))
	return f.Select(f.FloatTest(FEq, F32, x, Zero), f.SignOf(F32, x), v)
}

func (f *Func) cosine(x Value) Value {
	return f.quarterSine(f.Float(FSub, F32, f.FloatConst(F32, 0.25), f.Float(FAbs, F32, f.partTurn(x))))
}

// twoOverPi holds the 1,201 bits of 2/π that the hardware has, from the binary point on.
var twoOverPi = [...]uint64{
	0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
	0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
	0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
}

// trigPreop returns a 53-bit segment of 2/π. It skips the bits whose product
// with x is a whole number of turns, and scales the rest for the largest x.
func (f *Func) trigPreop(x, segment Value) Value {
	const digits, firstSkipping, firstScaled, scale = 53, 1077, 1968, 128
	field := f.exponent(F64, x)
	skip := f.Add(f.MulK(f.AndK(segment, 31), digits), f.AddK(f.Binary(UMax, field, f.U32(firstSkipping)), -firstSkipping))
	word, shift := f.ShrK(skip, 6), f.AndK(skip, 63)
	next := f.Shr(f.ShrK(f.Lookup(twoOverPi[1:], word), 1), f.Sub(f.U32(63), shift))
	window := f.Or(f.Shl(f.Lookup(twoOverPi[:], word), shift), next)
	exponent := f.Sub(f.Select(f.ULt(field, f.U32(firstScaled)), f.i32(-digits), f.i32(scale-digits)), skip)
	return f.pack(F64, number{False, f.ShrK(window, 64-digits), exponent}, TowardZero)
}
