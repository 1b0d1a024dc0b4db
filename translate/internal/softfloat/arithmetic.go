package softfloat

import "github.com/wavelift/wavelift/translate/internal/ir"

// IEEE arithmetic in integers, for subnormals and for rounding modes that the host lacks.

// A number is a finite float taken apart: ±significand × 2^exponent, with a
// significand of 64 bits and an exponent of 32.
type number struct{ negative, significand, exponent ir.Value }

// zeroExponent is so low that a zero never decides the alignment of a sum.
const zeroExponent = -1 << 14

// unpack puts the leading bit of x, even of a subnormal, just above the fraction.
func (f builder) unpack(t ir.Type, x ir.Value) number {
	field, magnitude := f.exponent(t, x), f.Magnitude(t, x)
	normal := f.OrK(f.AndK(x, t.MinNormal()-1), t.MinNormal())
	significand := f.Select(f.EqK(field, 0), magnitude, normal)
	shift := f.Sub(f.U32(t.Fraction()), f.HighestBit(significand))
	exponent := f.AddK(f.Sub(f.Binary(ir.UMax, field, f.U32(1)), shift), -int64(t.Bias())-int64(t.Fraction()))
	return number{
		f.isNegative(t, x), f.wide(f.Shl(significand, shift)),
		f.Select(f.EqK(magnitude, 0), f.i32(zeroExponent), exponent),
	}
}

// pack rounds n, whose significand is below 2^63, to type t.
func (f builder) pack(t ir.Type, n number, rounding ir.Rounding) ir.Value {
	const top, lastDrop = 62, 63
	leading := f.HighestBit(n.significand)
	significand := f.Shl(n.significand, f.Sub(f.U32(top), leading))
	field := f.AddK(f.Add(n.exponent, leading), int64(t.Bias()))
	normal := f.Binary(ir.SMax, field, f.U32(1))
	drop := f.AddK(f.Sub(normal, field), top-int64(t.Fraction()))
	significand = f.Select(f.ULt(f.U32(lastDrop), drop), f.U64(1), significand)
	drop = f.Binary(ir.UMin, drop, f.U32(lastDrop))

	dropped := f.AddK(f.Shl(f.U64(1), drop), -1)
	away := f.away(rounding, n.negative)
	increment := f.Select(away, dropped, f.U64(0))
	if rounding == ir.Nearest {
		increment = f.Add(f.ShrK(dropped, 1), f.AndK(f.Shr(significand, drop), 1))
	}
	// The leading bit adds one to the exponent field, as does a carry out of the rounding.
	below := f.AddK(f.Binary(ir.UMin, normal, f.i32(2*t.Bias()+1)), -1)
	if t == ir.F64 {
		below = f.ZExt(below)
	}
	bits := f.Add(f.ShlK(below, t.Fraction()), f.stored(t, f.Shr(f.Add(significand, increment), drop)))
	bits = f.Binary(ir.UMin, bits, f.overflow(t, rounding, n.negative))
	bits = f.Select(f.EqK(n.significand, 0), f.Const(t, 0), bits)
	return f.Or(bits, f.Select(n.negative, f.Const(t, t.SignBit()), f.Const(t, 0)))
}

// away returns whether a directed mode rounds a number of the given sign away from zero.
func (f builder) away(rounding ir.Rounding, negative ir.Value) ir.Value {
	switch rounding {
	case ir.Up:
		return f.Not(negative)
	case ir.Down:
		return negative
	}
	return ir.False
}

// overflow returns the magnitude of a result that is too large.
func (f builder) overflow(t ir.Type, rounding ir.Rounding, negative ir.Value) ir.Value {
	return f.Select(f.Or(ir.Truth(rounding == ir.Nearest), f.away(rounding, negative)), f.Const(t, t.Inf()), f.Const(t, t.Inf()-1))
}

// A long is an integer of 128 bits, or of 64 if lo is None.
type long struct{ hi, lo ir.Value }

func (f builder) selectLong(c ir.Value, x, y long) long {
	if x.lo == ir.None {
		return long{hi: f.Select(c, x.hi, y.hi)}
	}
	return long{f.Select(c, x.hi, y.hi), f.Select(c, x.lo, y.lo)}
}

func (f builder) addLong(x, y long) long {
	if x.lo == ir.None {
		return long{hi: f.Add(x.hi, y.hi)}
	}
	return long{f.Add(f.Add(x.hi, y.hi), f.ZExt(f.Bit(f.Carry(x.lo, y.lo)))), f.Add(x.lo, y.lo)}
}

func (f builder) negateLongIf(c ir.Value, x long) long {
	if x.lo == ir.None {
		return long{hi: f.Select(c, f.Sub(f.U64(0), x.hi), x.hi)}
	}
	return f.selectLong(c, long{f.Add(f.Not(x.hi), f.ZExt(f.Bit(f.EqK(x.lo, 0)))), f.Sub(f.U64(0), x.lo)}, x)
}

// sticky sets the lowest bit of x if anything was lost below it.
func (f builder) sticky(x, lost ir.Value) ir.Value { return f.Or(x, f.ZExt(f.Bit(f.NonZero(lost)))) }

// shiftedOut returns what a right shift of x by n, up to 63, drops, at the top of 64 bits.
func (f builder) shiftedOut(x, n ir.Value) ir.Value { return f.Shl(f.ShlK(x, 1), f.Sub(f.U32(63), n)) }

// shiftLong shifts x, whose top bit is clear, right by any amount.
func (f builder) shiftLong(x long, n ir.Value) long {
	if x.lo == ir.None {
		n = f.Binary(ir.UMin, n, f.U32(63))
		return long{hi: f.sticky(f.Shr(x.hi, n), f.shiftedOut(x.hi, n))}
	}
	n = f.Binary(ir.UMin, n, f.U32(127))
	x = f.selectLong(f.ULt(n, f.U32(64)), x, long{f.U64(0), f.sticky(x.hi, x.lo)})
	n = f.AndK(n, 63)
	return long{f.Shr(x.hi, n), f.sticky(f.Or(f.Shr(x.lo, n), f.shiftedOut(x.hi, n)), f.shiftedOut(x.lo, n))}
}

// mulLong multiplies two numbers below 2^63.
func (f builder) mulLong(x, y ir.Value) long {
	part := func(a, b ir.Value) ir.Value { return f.Mul(f.ZExt(a), f.ZExt(b)) }
	middle := f.Add(part(f.Lo(x), f.Hi(y)), part(f.Hi(x), f.Lo(y)))
	return f.addLong(long{part(f.Hi(x), f.Hi(y)), part(f.Lo(x), f.Lo(y))}, long{f.ShrK(middle, 32), f.ShlK(middle, 32)})
}

// softFMA returns (x×y + z) × 2^scale, rounded once.
func (f builder) softFMA(r ir.FloatRoutine, x, y, z, scale ir.Value) ir.Value {
	t, fraction := r.From, r.From.Fraction()
	a, b, c := f.unpack(t, x), f.unpack(t, y), f.unpack(t, z)

	// Both terms get their leading bit at 60 or 61 of hi, with exponents to match.
	product, addend := long{}, long{hi: f.ShlK(c.significand, 61-fraction)}
	if t == ir.F64 {
		product = f.mulLong(f.ShlK(a.significand, 62-fraction), f.ShlK(b.significand, 62-fraction))
		addend.lo = f.U64(0)
	} else {
		product.hi = f.ShlK(f.Mul(a.significand, b.significand), 60-2*fraction)
	}
	productExponent := f.AddK(f.Add(a.exponent, b.exponent), 2*int64(fraction)-60)
	addendExponent := f.AddK(c.exponent, int64(fraction)-61)
	productNegative := f.Xor(a.negative, b.negative)

	swap, opposite := f.SLt(productExponent, addendExponent), f.Xor(productNegative, c.negative)
	exponent := f.Binary(ir.SMax, productExponent, addendExponent)
	small := f.shiftLong(f.selectLong(swap, product, addend), f.Sub(exponent, f.Binary(ir.SMin, productExponent, addendExponent)))
	sum := f.addLong(f.selectLong(swap, addend, product), f.negateLongIf(opposite, small))
	flipped := f.SLt(sum.hi, f.U64(0))
	sum = f.negateLongIf(flipped, sum)

	n := number{f.Xor(f.Select(swap, c.negative, productNegative), flipped), sum.hi, f.Add(exponent, scale)}
	if t == ir.F64 {
		shift := f.Sub(f.U32(62), f.HighestBit(sum.hi))
		n.significand = f.Or(f.Shl(sum.hi, shift), f.Shr(f.ShrK(sum.lo, 1), f.Sub(f.U32(63), shift)))
		n.significand, n.exponent = f.sticky(n.significand, f.Shl(sum.lo, shift)), f.Sub(n.exponent, shift)
	}
	n.negative = f.Select(f.And(opposite, f.EqK(n.significand, 0)), ir.Truth(r.Rounding == ir.Down), n.negative)

	finite := f.And(f.And(f.isFinite(t, x), f.isFinite(t, y)), f.isFinite(t, z))
	return f.Select(finite, f.pack(t, n, r.Rounding), f.specialFMA(t, x, y, z))
}

// specialFMA returns x×y + z where one of them is infinite or NaN.
func (f builder) specialFMA(t ir.Type, x, y, z ir.Value) ir.Value {
	sign := f.Xor(x, y)
	finiteProduct := f.And(f.isFinite(t, x), f.isFinite(t, y))
	cancels := f.And(f.IsInf(t, z), f.isNegative(t, f.Xor(sign, z)))
	invalid := f.Or(f.Or(f.IsZero(t, x), f.IsZero(t, y)), cancels)
	v := f.Select(finiteProduct, z, f.Select(invalid, f.invalid(t), f.WithSign(t, sign, t.Inf())))
	for _, operand := range [...]ir.Value{z, y, x} {
		v = f.Select(f.isNaN(t, operand), f.OrK(operand, t.QuietBit()), v)
	}
	return v
}

// invalid returns the NaN that the guest makes.
func (f builder) invalid(t ir.Type) ir.Value { return f.Const(t, t.SignBit()|t.Inf()|t.QuietBit()) }

func (f builder) softConvert(r ir.FloatRoutine, x ir.Value) ir.Value {
	from, to := r.From, r.To
	payload := f.ShrK(f.ShlK(f.wide(x), 64-from.Fraction()), 64-to.Fraction())
	special := f.Select(f.isNaN(from, x), f.OrK(f.stored(to, payload), to.QuietBit()), f.Const(to, 0))
	special = f.Or(special, f.Select(f.isNegative(from, x), f.Const(to, to.SignBit()|to.Inf()), f.Const(to, to.Inf())))
	return f.Select(f.isFinite(from, x), f.pack(to, f.unpack(from, x), r.Rounding), special)
}

func (f builder) fromInteger(r ir.FloatRoutine, x ir.Value) ir.Value {
	negative := f.And(ir.Truth(r.Kind == ir.FromSigned), f.SLt(x, ir.Zero))
	return f.pack(r.To, number{negative, f.ZExt(f.Select(negative, f.Sub(ir.Zero, x), x)), ir.Zero}, r.Rounding)
}

func (f builder) ldexp(r ir.FloatRoutine, x, by ir.Value) ir.Value {
	const limit = 1 << 12 // beyond it, everything overflows or underflows
	t, n := r.From, f.unpack(r.From, x)
	n.exponent = f.Add(n.exponent, f.Binary(ir.SMin, f.Binary(ir.SMax, by, f.i32(-limit)), f.i32(limit)))
	return f.Select(f.isFinite(t, x), f.pack(t, n, r.Rounding), f.Select(f.isNaN(t, x), f.OrK(x, t.QuietBit()), x))
}

func (f builder) quickLdexp(t ir.Type, x, by ir.Value) (result, exact ir.Value) {
	field, end := f.exponent(t, x), uint64(2*t.Bias()+1)
	exact = f.And(f.Within(field, 1, end), f.Within(f.Add(field, by), 1, end))
	if t == ir.F64 {
		by = f.ZExt(by)
	}
	zero := f.IsZero(t, x)
	return f.Select(zero, x, f.Add(x, f.ShlK(by, t.Fraction()))), f.Or(zero, exact)
}

func (f builder) frexp(r ir.FloatRoutine, x ir.Value) ir.Value {
	t, n := r.From, f.unpack(r.From, x)
	ordinary := f.Within(f.Magnitude(t, x), 1, t.Inf())
	if r.Kind == ir.FrexpExponent {
		return f.Select(ordinary, f.AddK(n.exponent, int64(t.Fraction())+1), ir.Zero)
	}
	return f.Select(ordinary, f.Or(f.WithSign(t, x, t.Power(-1)), f.AndK(f.stored(t, n.significand), t.MinNormal()-1)), x)
}

func (f builder) rank(t ir.Type, x ir.Value) ir.Value {
	magnitude := f.Magnitude(t, x)
	return f.Select(f.isNegative(t, x), f.Not(magnitude), magnitude)
}

func (f builder) softExtreme(t ir.Type, x, y ir.Value, greatest bool) ir.Value {
	first := f.Xor(f.SLt(f.rank(t, x), f.rank(t, y)), ir.Truth(greatest))
	return f.Select(f.And(f.Not(f.isNaN(t, x)), f.Or(f.isNaN(t, y), first)), x, y)
}
