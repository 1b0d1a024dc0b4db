package softfloat

import "github.com/wavelift/wavelift/translate/internal/ir"

// The guest divides by scaling both operands away from the ends of the range
// (DivScale), refining a reciprocal, undoing the scaling in the last step
// (DivFMAS) and putting in the special cases (DivFixup).

// divShift is the power of two by which a division's operands are scaled.
func divShift(t ir.Type) int32 {
	if t == ir.F64 {
		return 128
	}
	return 64
}

// A scaling holds the powers of two for a division's operands, and whether they differ.
type scaling struct{ denominator, numerator, flag ir.Value }

func (f builder) scalingOf(t ir.Type, d, n ir.Value) scaling {
	up, down := f.i32(divShift(t)), f.i32(-divShift(t))
	large := f.SLe(f.i32((t.Bias()+1)/4*3), f.Sub(f.exponent(t, n), f.exponent(t, d)))
	reciprocalTiny := f.Within(f.Magnitude(t, d), t.Power(t.Bias()-1)+1, t.Inf())
	a, b := f.unpack(t, n), f.unpack(t, d)
	// The hardware judges the quotient by the exponents alone.
	quotientTiny := f.And(f.And(f.isFinite(t, n), f.isFinite(t, d)), f.SLe(f.Sub(a.exponent, b.exponent), f.i32(1-t.Bias())))
	tinyExponent := t.Fraction()
	if t == ir.F64 {
		tinyExponent++
	}
	numeratorTiny := f.ULe(f.exponent(t, n), f.U32(tinyExponent))

	// The last case that holds decides.
	s := scaling{ir.Zero, ir.Zero, ir.False}
	for _, c := range [...]struct {
		holds ir.Value
		scaling
	}{
		{numeratorTiny, scaling{up, up, ir.False}},
		{quotientTiny, scaling{ir.Zero, up, ir.True}},
		{reciprocalTiny, scaling{down, down, ir.False}},
		{f.And(reciprocalTiny, quotientTiny), scaling{down, ir.Zero, ir.True}},
		{f.IsSubnormal(t, d), scaling{up, up, ir.False}},
		{large, scaling{up, ir.Zero, ir.True}},
		{f.Or(f.IsZero(t, d), f.IsZero(t, n)), scaling{ir.Zero, ir.Zero, ir.True}},
	} {
		s = scaling{
			f.Select(c.holds, c.denominator, s.denominator), f.Select(c.holds, c.numerator, s.numerator),
			f.Select(c.holds, c.flag, s.flag),
		}
	}
	return s
}

func (f builder) divScale(t ir.Type, x, d, n ir.Value) ir.Value {
	s := f.scalingOf(t, d, n)
	by := f.Select(f.Eq(x, d), s.denominator, s.numerator)
	scaled := f.Call(ir.FloatRoutine{Kind: ir.Ldexp, From: t, To: t, Quick: true}, x, by)
	return f.Select(f.Or(f.IsZero(t, d), f.IsZero(t, n)), f.invalid(t), scaled)
}

// divUnscaling returns the power of two that restores a scaled quotient. A
// large one was scaled down and is still above 2; a tiny one is still far below.
func (f builder) divUnscaling(t ir.Type, quotient ir.Value) ir.Value {
	return f.Select(f.ULt(f.i32(t.Bias()), f.exponent(t, quotient)), f.i32(divShift(t)), f.i32(-divShift(t)))
}

func (f builder) divFixup(r ir.FloatRoutine, q, d, n ir.Value) ir.Value {
	t := r.From
	negative, v := f.isNegative(t, f.Xor(d, n)), f.Magnitude(t, q)
	if t != ir.F16 {
		// The refinement of a quotient that overflows ends in NaN.
		v = f.Select(f.isFinite(t, q), v, f.overflow(t, r.Rounding, negative))
		underflows := f.SLt(f.Sub(f.exponent(t, n), f.exponent(t, d)), f.i32(-t.Bias()-int32(t.Fraction())))
		v = f.Select(underflows, f.Select(f.away(r.Rounding, negative), f.Const(t, 1), f.Const(t, 0)), v)
	}
	zero, infinite := f.Or(f.IsInf(t, d), f.IsZero(t, n)), f.Or(f.IsZero(t, d), f.IsInf(t, n))
	v = f.Select(infinite, f.Const(t, t.Inf()), f.Select(zero, f.Const(t, 0), v))
	v = f.Select(f.And(zero, infinite), f.invalid(t), f.Or(v, f.SignOf(t, f.Xor(d, n))))
	v = f.Select(f.isNaN(t, d), f.OrK(d, t.QuietBit()), v)
	return f.Select(f.isNaN(t, n), f.OrK(n, t.QuietBit()), v)
}

// divide is long division with signed digits. The host only guesses each digit,
// and the remainder is exact, so the accuracy of its division does not matter.
func (f builder) divide(t ir.Type, n, d ir.Value) ir.Value {
	const digitBits = 14
	a, b := f.unpack(t, n), f.unpack(t, d)
	divisor := f.OrK(b.significand, t.MinNormal())
	estimate := func(x ir.Value) ir.Value {
		return f.Float(ir.SToF, ir.F32, f.Lo(f.SarK(x, t.Fraction()-ir.F32.Fraction())))
	}
	reciprocal := f.Float(ir.FDiv, ir.F32, f.Const(ir.F32, ir.F32.Power(digitBits)), estimate(divisor))
	quotient, remainder, places := f.U64(0), a.significand, uint32(0)
	for ; places < t.Fraction()+4; places += digitBits {
		digit := f.SExt(f.FloatTo(ir.FToS, ir.I32, ir.F32, f.Float(ir.FRoundEven, ir.F32, f.Float(ir.FMul, ir.F32, estimate(remainder), reciprocal))))
		quotient = f.Add(f.ShlK(quotient, digitBits), digit)
		remainder = f.Sub(f.ShlK(remainder, digitBits), f.Mul(digit, divisor))
	}
	quotient = f.sticky(f.ShlK(f.Add(quotient, f.SarK(remainder, 63)), 1), remainder)
	exponent := f.AddK(f.Sub(a.exponent, b.exponent), -int64(places)-1)
	return f.divFixup(ir.FloatRoutine{From: t}, f.pack(t, number{ir.False, quotient, exponent}, ir.Nearest), d, n)
}

// quickDivide refines the host's quotient once. That is correctly rounded if
// its remainder is less than the denominator times half its last place. The
// test fails for zeros, NaNs, infinities and whatever the host has flushed.
func (f builder) quickDivide(t ir.Type, n, d ir.Value) (result, exact ir.Value) {
	reciprocal, minus := f.Float(ir.FDiv, t, f.Const(t, t.Power(0)), d), f.Float(ir.FNeg, t, d)
	q := f.Float(ir.FMul, t, n, reciprocal)
	q = f.Float(ir.FMA, t, f.Float(ir.FMA, t, minus, q, n), reciprocal, q)
	// At a power of two, the place below is the smaller.
	power := f.AndK(f.Float(ir.FMul, t, q, f.Const(t, t.Power(0)-1)), t.Inf())
	bound := f.Float(ir.FMul, t, f.Float(ir.FMul, t, f.Float(ir.FAbs, t, d), power), f.Const(t, t.Power(-int32(t.Fraction())-1)))
	return q, f.FloatTest(ir.FLt, t, f.Float(ir.FAbs, t, f.Float(ir.FMA, t, minus, q, n)), bound)
}
