package softfloat

import (
	"math"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// ClassStarts returns the least magnitude of zero, subnormal and normal
// numbers, infinity, and signalling and quiet NaNs, and then the end of the last.
func ClassStarts(t ir.Type) [7]uint64 {
	return [...]uint64{0, 1, t.MinNormal(), t.Inf(), t.Inf() + 1, t.Inf() + t.QuietBit(), t.SignBit()}
}

// ClassBits holds the bit of v_cmp_class for each of those classes, positive and then negative.
var ClassBits = [2][6]uint32{{1 << 6, 1 << 7, 1 << 8, 1 << 9, 1, 2}, {1 << 5, 1 << 4, 1 << 3, 1 << 2, 1, 2}}

func (f builder) class(t ir.Type, x ir.Value) ir.Value {
	negative, magnitude, starts := f.isNegative(t, x), f.Magnitude(t, x), ClassStarts(t)
	v := ir.Zero
	for i, start := range starts[:len(starts)-1] {
		v = f.Select(f.ULt(magnitude, f.Like(x, start)), v, f.Select(negative, f.U32(ClassBits[1][i]), f.U32(ClassBits[0][i])))
	}
	return v
}

// The host's conversions are undefined out of range, so they see only what fits.

func (f builder) toSigned(t ir.Type, x ir.Value) ir.Value {
	limit := f.Const(t, t.Power(31))
	raised := f.Float(ir.FMax, t, x, f.XorK(limit, t.SignBit()))
	v := f.FloatTo(ir.FToS, ir.I32, t, f.Select(f.FloatTest(ir.FLt, t, x, limit), raised, f.Const(t, 0)))
	return f.Select(f.FloatTest(ir.FLe, t, limit, x), f.U32(math.MaxInt32), v)
}

func (f builder) toUnsigned(t ir.Type, x ir.Value) ir.Value {
	zero, limit := f.Const(t, 0), f.Const(t, t.Power(32))
	v := f.FloatTo(ir.FToU, ir.I32, t, f.Select(f.ULt(x, limit), x, zero))
	return f.Select(f.FloatTest(ir.FLe, t, limit, x), f.U32(math.MaxUint32), v)
}

func (f builder) halfTowardZero(x ir.Value) ir.Value {
	magnitude, drop := f.Magnitude(ir.F32, x), ir.F32.Fraction()-ir.F16.Fraction()
	minNormal := f.Const(ir.F32, ir.F32.Power(1-ir.F16.Bias()))
	rebiased := f.AddK(f.ShrK(magnitude, drop), -int64(ir.F32.Bias()-ir.F16.Bias())<<ir.F16.Fraction())
	units := f.Const(ir.F32, ir.F32.Power(ir.F16.Bias()-1+int32(ir.F16.Fraction())))
	subnormal := f.FloatTo(ir.FToU, ir.I32, ir.F32, f.Float(ir.FMul, ir.F32, f.Binary(ir.UMin, magnitude, minNormal), units))
	v := f.Select(f.ULt(magnitude, minNormal), subnormal, f.Binary(ir.UMin, rebiased, f.Const(ir.F16, ir.F16.Inf()-1)))
	special := f.FieldU(f.Select(f.isNaN(ir.F32, x), f.OrK(x, ir.F32.QuietBit()), x), drop, 15)
	return f.Or(f.Select(f.isFinite(ir.F32, x), v, special), f.SignOf(ir.F16, f.ShrK(x, 16)))
}

// cutToHalf drops the bits that a normal half lacks, and then those below the last place of a subnormal one.
func (f builder) cutToHalf(x ir.Value) ir.Value {
	const t = ir.F32
	drop, lastPlace := t.Fraction()-ir.F16.Fraction(), ir.F16.Number(1)
	size := f.Float(ir.FAbs, t, x)
	limited := f.Float(ir.FMin, t, size, f.FloatConst(t, ir.F16.Number(ir.F16.Inf()-1)))
	// This brings an infinity or a NaN back. What it adds to a number lies within the bits that are dropped.
	cut := f.AndK(f.Float(ir.FMA, t, size, f.Const(t, t.MinNormal()), limited), ^uint64(0)<<drop)
	if f.Floats.Of(t).Rounding != ir.Nearest {
		units := f.Float(ir.FTrunc, t, f.Float(ir.FMul, t, cut, f.FloatConst(t, 1/lastPlace)))
		return f.Xor(f.Float(ir.FMul, t, units, f.FloatConst(t, lastPlace)), f.SignOf(t, x))
	}
	// A sum with 0.75 has that last place, and rounds down once almost half a place has come off. Devices
	// make sums faster than Trunc, which some leave to the unit for transcendental functions.
	lowered, grid := f.Float(ir.FSub, t, cut, f.FloatConst(t, lastPlace/2*(1-0x1p-11))), f.FloatConst(t, 0.75)
	return f.Xor(f.Float(ir.FSub, t, f.Float(ir.FAdd, t, lowered, grid), grid), f.SignOf(t, x))
}

// halfFMA works in 32 bits, where the product is exact. It rounds the sum to
// odd, after which rounding again does no harm.
func (f builder) halfFMA(x, y, z ir.Value) ir.Value {
	if f.Floats.Of(ir.F32).Rounding != ir.Nearest {
		return f.softFMA(ir.FloatRoutine{From: ir.F16, Rounding: f.Floats.Of(ir.F16).Rounding}, x, y, z, ir.Zero)
	}
	single := func(v ir.Value) ir.Value { return f.FloatTo(ir.FConvert, ir.F32, ir.F16, v) }
	minus := func(a, b ir.Value) ir.Value { return f.Float(ir.FSub, ir.F32, a, b) }
	product, addend := f.Float(ir.FMul, ir.F32, single(x), single(y)), single(z)
	sum := f.Float(ir.FAdd, ir.F32, product, addend)
	part := minus(sum, product)
	lost := f.Float(ir.FAdd, ir.F32, minus(product, minus(sum, part)), minus(addend, part))
	odd := f.OrK(f.Add(sum, f.SarK(f.Xor(sum, lost), 31)), 1)
	return f.FloatTo(ir.FConvert, ir.F16, ir.F32, f.Select(f.FloatTest(ir.FNe, ir.F32, lost, ir.Zero), odd, sum))
}

// Whole turns come off exactly, and symmetry leaves the host a quarter turn on
// either side of zero. The zeros of both functions are then exact.

// partTurn is the same for both, so that a driver computes it once for an angle.
func (f builder) partTurn(x ir.Value) ir.Value {
	// Adding zero to the whole turns makes a -0 of them +0, and so leaves x its own sign of zero.
	return f.Float(ir.FSub, ir.F32, x, f.Float(ir.FAdd, ir.F32, f.Float(ir.FRoundEven, ir.F32, x), ir.Zero))
}

func (f builder) radians(turns ir.Value) ir.Value {
	return f.Float(ir.FMul, ir.F32, turns, f.FloatConst(ir.F32, 2*math.Pi))
}

// smallTurn is the power of two below which an angle equals its sine in 32 bits.
const smallTurn = -14

// quarterSine keeps the relative accuracy of small results, where hosts bound only the absolute error.
func (f builder) quarterSine(turns ir.Value) ir.Value {
	angle := f.radians(turns)
	small := f.FloatTest(ir.FLt, ir.F32, f.Float(ir.FAbs, ir.F32, turns), f.Const(ir.F32, ir.F32.Power(smallTurn)))
	return f.Select(small, angle, f.Float(ir.FSin, ir.F32, angle))
}

func (f builder) sine(x ir.Value) ir.Value {
	const t = ir.F32
	part := f.partTurn(x)
	mirrored := func(around float64) ir.Value { return f.Float(ir.FSub, t, f.FloatConst(t, 2*around), part) }
	return f.quarterSine(f.Float(ir.FMax, t, f.Float(ir.FMin, t, part, mirrored(0.25)), mirrored(-0.25)))
}

func (f builder) cosine(x ir.Value) ir.Value {
	return f.quarterSine(f.Float(ir.FSub, ir.F32, f.FloatConst(ir.F32, 0.25), f.Float(ir.FAbs, ir.F32, f.partTurn(x))))
}

// logSeries interpolates log2(1+d)/d at Chebyshev's nodes, for 1+d within an octave around 1. The highest power comes first.
var logSeries = [...]float64{0.107852578, -0.197503075, 0.217457607, -0.240284503, 0.287887543, -0.360650808, 0.480910242, -0.721347868, 1.44269502}

// logarithm keeps the relative accuracy of results near zero, where hosts bound only the absolute error.
func (f builder) logarithm(x ir.Value) ir.Value {
	const t, least = ir.F32, 0.71875
	d, sum := f.Float(ir.FSub, t, x, f.FloatConst(t, 1)), f.FloatConst(t, logSeries[0])
	for _, c := range logSeries[1:] {
		sum = f.Float(ir.FMA, t, sum, d, f.FloatConst(t, c))
	}
	near := f.Within(x, uint64(math.Float32bits(least)), uint64(math.Float32bits(2*least)))
	return f.Select(near, f.Float(ir.FMul, t, sum, d), f.Float(ir.FLog2, t, x))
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
func (f builder) trigPreop(x, segment ir.Value) ir.Value {
	const digits, firstSkipping, firstScaled, scale = 53, 1077, 1968, 128
	field := f.exponent(ir.F64, x)
	skip := f.Add(f.MulK(f.AndK(segment, 31), digits), f.AddK(f.Binary(ir.UMax, field, f.U32(firstSkipping)), -firstSkipping))
	word, shift := f.ShrK(skip, 6), f.AndK(skip, 63)
	next := f.Shr(f.ShrK(f.Lookup(twoOverPi[1:], word), 1), f.Sub(f.U32(63), shift))
	window := f.Or(f.Shl(f.Lookup(twoOverPi[:], word), shift), next)
	exponent := f.Sub(f.Select(f.ULt(field, f.U32(firstScaled)), f.i32(-digits), f.i32(scale-digits)), skip)
	return f.pack(ir.F64, number{ir.False, f.ShrK(window, 64-digits), exponent}, ir.TowardZero)
}
