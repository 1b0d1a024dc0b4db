package ir

// The guest divides by scaling both operands away from the ends of the range
// (DivScale), refining a reciprocal, undoing the scaling in the last step
// (DivFMAS) and putting in the special cases (DivFixup).

// divShift is the power of two by which a division's operands are scaled.
func divShift(t Type) int32 {
	if t == F64 {
		return 128
	}
	return 64
}

// A scaling holds the powers of two for a division's operands, and whether they differ.
type scaling struct{ denominator, numerator, flag Value }

func (f *Func) scalingOf(t Type, d, n Value) scaling {
	up, down := f.i32(divShift(t)), f.i32(-divShift(t))
	large := f.SLe(f.i32((t.Bias()+1)/4*3), f.Sub(f.exponent(t, n), f.exponent(t, d)))
	reciprocalTiny := f.Within(f.Magnitude(t, d), t.Power(t.Bias()-1)+1, t.Inf())
	a, b := f.unpack(t, n), f.unpack(t, d)
	power := f.Sub(f.Sub(a.exponent, b.exponent), f.Bit(f.ULt(a.significand, b.significand)))
	quotientTiny := f.And(f.And(f.isFinite(t, n), f.isFinite(t, d)), f.SLt(power, f.i32(1-t.Bias())))
	numeratorTiny := f.ULe(f.exponent(t, n), f.U32(t.Fraction()+uint32(truth(t == F64))))

	// The last case that holds decides.
	s := scaling{Zero, Zero, False}
	for _, c := range [...]struct {
		holds Value
		scaling
	}{
		{numeratorTiny, scaling{up, up, False}},
		{quotientTiny, scaling{Zero, up, True}},
		{reciprocalTiny, scaling{down, down, False}},
		{f.And(reciprocalTiny, quotientTiny), scaling{down, Zero, True}},
		{f.IsSubnormal(t, d), scaling{up, up, False}},
		{large, scaling{up, Zero, True}},
		{f.Or(f.IsZero(t, d), f.IsZero(t, n)), scaling{Zero, Zero, False}},
	} {
		s = scaling{
			f.Select(c.holds, c.denominator, s.denominator), f.Select(c.holds, c.numerator, s.numerator),
			f.Select(c.holds, c.flag, s.flag),
		}
	}
	return s
}

func (f *Func) divScale(t Type, x, d, n Value) Value {
	s := f.scalingOf(t, d, n)
	by := f.Select(f.Eq(x, d), s.denominator, s.numerator)
	scaled := f.Call(Routine{Kind: Ldexp, From: t, To: t, Quick: true}, x, by)
	return f.Select(f.Or(f.IsZero(t, d), f.IsZero(t, n)), f.invalid(t), scaled)
}

// divUnscaling returns the power of two that restores a scaled quotient. A
// large one was scaled down and is still above 2; a tiny one is still far below.
func (f *Func) divUnscaling(t Type, quotient Value) Value {
	return f.Select(f.ULt(f.i32(t.Bias()), f.exponent(t, quotient)), f.i32(divShift(t)), f.i32(-divShift(t)))
}

func (f *Func) divFixup(r Routine, q, d, n Value) Value {
	t := r.From
	negative, v := f.isNegative(t, f.Xor(d, n)), f.Magnitude(t, q)
	if t != F16 {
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
func (f *Func) divide(t Type, n, d Value) Value {
	const digitBits = 14
	a, b := f.unpack(t, n), f.unpack(t, d)
	divisor := f.OrK(b.significand, t.MinNormal())
	estimate := func(x Value) Value {
		return f.Float(SToF, F32, f.Lo(f.SarK(x, t.Fraction()-F32.Fraction())))
	}
	reciprocal := f.Float(FDiv, F32, f.Const(F32, F32.Power(digitBits)), estimate(divisor))
	quotient, remainder, places := f.U64(0), a.significand, uint32(0)
	for ; places < t.Fraction()+4; places += digitBits {
		digit := f.SExt(f.FloatTo(FToS, I32, F32, f.Float(FRoundEven, F32, f.Float(FMul, F32, estimate(remainder), reciprocal))))
		quotient = f.Add(f.ShlK(quotient, digitBits), digit)
		remainder = f.Sub(f.ShlK(remainder, digitBits), f.Mul(digit, divisor))
	}
	quotient = f.sticky(f.ShlK(f.Add(quotient, f.SarK(remainder, 63)), 1), remainder)
	exponent := f.AddK(f.Sub(a.exponent, b.exponent), -int64(places)-1)
	return f.divFixup(Routine{From: t}, f.pack(t, number{False, quotient, exponent}, Nearest), d, n)
}

// quickDivide refines the host's quotient once. That is correctly rounded if
// its remainder is less than the denominator times half its last place. The
// test fails for zeros, NaNs, infinities and whatever the host has flushed.
func (f *Func) quickDivide(t Type, n, d Value) (result, exact Value) {
	reciprocal, minus := f.Float(FDiv, t, f.Const(t, t.Power(0)), d), f.Float(FNeg, t, d)
	q := f.Float(FMul, t, n, reciprocal)
	q = f.Float(FMA, t, f.Float(FMA, t, minus, q, n), reciprocal, q)
	// At a power of two, the place below is the smaller.
	power := f.AndK(f.Float(FMul, t, q, f.Const(t, t.Power(0)-1)), t.Inf())
	bound := f.Float(FMul, t, f.Float(FMul, t, f.Float(FAbs, t, d), power), f.Const(t, t.Power(-int32(t.Fraction())-1)))
	return q, f.FloatTest(FLt, t, f.Float(FAbs, t, f.Float(FMA, t, minus, q, n)), bound)
}
