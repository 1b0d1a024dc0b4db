package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The guest's float arithmetic under the current mode, on sources that are already flushed.

// withSignBit applies abs and neg to the sign bit alone.
func (l *lifter) withSignBit(t ir.Type, v ir.Value, abs, neg bool) ir.Value {
	if abs {
		v = l.Magnitude(t, v)
	}
	if neg {
		v = l.XorK(v, t.SignBit())
	}
	return v
}

// withSign applies abs and neg. The host's operations are free in most drivers,
// and serve unless it matters that they may flush a subnormal or quiet a NaN.
func (l *lifter) withSign(t ir.Type, v ir.Value, abs, neg bool) ir.Value {
	switch {
	case !abs && !neg:
		return v
	case l.is(bitwise), l.u.ExactDenormals, l.Op(v) == ir.Call && !l.Calls(v, ir.Sine) && !l.Calls(v, ir.Cosine), l.is(selects) && l.maySignal(t, v):
		return l.withSignBit(t, v, abs, neg)
	}
	if abs {
		v = l.Float(ir.FAbs, t, v)
	}
	if neg {
		v = l.Float(ir.FNeg, t, v)
	}
	return v
}

// floatResult finishes a result: its conversion, its flush, omod, overflow and clamp. Packed results ignore omod.
func (l *lifter) floatResult(v ir.Value, in [3]ir.Value) ir.Value {
	t := floatType(l.result)
	if l.is(mixed) && t != l.ft {
		v = l.convert(t, l.ft, l.flushedResult(l.ft, v))
	}
	if !l.is(selects) {
		v = l.flushedResult(t, v)
	}
	v = l.limited(t, v, in)
	if l.inst.OMod != isa.OModNone && !l.is(paired) && !hasHalves(l.arg(isa.Dst).Type) && l.scalesOutput(t) {
		l.traits &^= coarse
		power := [...]int32{isa.OModMul2: 1, isa.OModMul4: 2, isa.OModDiv2: -1}[l.inst.OMod]
		scaled := l.flushedResult(t, l.fmul(t, l.flushedResult(t, v), l.Const(t, t.Power(power))))
		if l.limits(t) {
			scaled = l.Select(l.And(l.IsInf(t, scaled), l.Not(l.IsInf(t, v))), l.AddK(scaled, -1), scaled)
		}
		v = scaled
		if l.denormals(t)&program.KeepOutputDenormals != 0 {
			v = l.CallPlain(ir.Flush, t, v)
		}
		v = l.withoutNegativeZero(t, v)
	}
	if l.inst.Clamp {
		v = l.clamp(t, v)
	}
	return v
}

// withoutNegativeZero makes +0 of a -0. A sum with +0 does that, on a host that can be told to keep the sign of zero.
func (l *lifter) withoutNegativeZero(t ir.Type, v ir.Value) ir.Value {
	if t == ir.F32 && l.isServed() && l.u.Device.Has(reflection.ShaderSignedZeroInfNanPreserveFloat32) {
		return l.Float(ir.FAdd, t, v, ir.Zero)
	}
	return l.Select(l.compareFloats(equal, t, v, l.Const(t, 0)), l.Const(t, 0), v)
}

// limits reports whether FP16_OVFL acts on a result.
func (l *lifter) limits(t ir.Type) bool { return t == ir.F16 && l.mode.has(l.chip.Mode.FP16Overflow) }

// limited applies FP16_OVFL: an infinity becomes the largest number, unless
// it comes from an infinite source or from a division by zero.
func (l *lifter) limited(t ir.Type, v ir.Value, in [3]ir.Value) ir.Value {
	if !l.limits(t) {
		return v
	}
	overflowed := l.IsInf(t, v)
	for i, x := range in {
		source := l.arg(isa.Src0 + isa.Role(i)).Type
		if x != ir.None && source.IsFloat() {
			overflowed = l.And(overflowed, l.Not(l.IsInf(l.ft, x)))
		}
		// A dot product reads both halves for one result.
		if l.is(mixed) && hasHalves(source) {
			overflowed = l.And(overflowed, l.Not(l.IsInf(l.ft, l.high[i])))
		}
	}
	if l.is(pole) {
		divisor := in[0]
		if in[1] != ir.None {
			divisor = in[1]
		}
		overflowed = l.And(overflowed, l.Not(l.IsZero(l.ft, divisor)))
	}
	return l.Select(overflowed, l.AddK(v, -1), v)
}

func (l *lifter) clamp(t ir.Type, v ir.Value) ir.Value {
	var clamped ir.Value
	if l.treatment(t) == emulated {
		clamped = l.CallPlain(ir.SoftMin, t, l.CallPlain(ir.SoftMax, t, v, l.Const(t, 0)), l.Const(t, t.Power(0)))
	} else if clamped = l.Float(ir.FSaturate, t, v); l.u.Device.Quirks.Has(quirk.NegativeZero) && l.mayClampToNegativeZero(t, v) {
		clamped = l.AndK(clamped, t.SignBit()-1)
	}
	if !l.mode.has(guest.ModeDX10Clamp) {
		return l.Select(l.isNaN(t, v), v, clamped)
	}
	return clamped
}

// arithmetic applies FAdd, FMul or FMA, or the routine that stands for it.
func (l *lifter) arithmetic(op ir.Op, kind ir.RoutineKind, t ir.Type, args ...ir.Value) ir.Value {
	if t == ir.F32 && !l.scalesDivisions && l.isServed() {
		return l.Float(op, t, args...)
	}
	rounding, byHost := l.rounding(t)
	dividing := l.dividing(t, args)
	if !dividing && byHost && l.treatment(t) != emulated {
		if t == ir.F32 && l.treatment(t) == native {
			*l.served() = validMode | uint64(l.mode)
		}
		return l.Float(op, t, args...)
	}
	return l.Call(ir.FloatRoutine{Kind: kind, From: t, To: t, Rounding: rounding, Quick: byHost, Dividing: dividing}, args...)
}

func (l *lifter) fadd(t ir.Type, x, y ir.Value) ir.Value {
	return l.arithmetic(ir.FAdd, ir.SoftAdd, t, x, y)
}

func (l *lifter) fmul(t ir.Type, x, y ir.Value) ir.Value {
	if t == ir.F32 && (l.Op(x) == ir.Select || l.Op(y) == ir.Select) {
		if v := max(l.unscaled(ir.FMul, x, y), l.unscaled(ir.FMul, y, x)); v != ir.None {
			return v
		}
	}
	return l.arithmetic(ir.FMul, ir.SoftMul, t, x, y)
}

func (l *lifter) fma(t ir.Type, x, y, z ir.Value) ir.Value {
	return l.arithmetic(ir.FMA, ir.SoftFMA, t, x, y, z)
}

func (l *lifter) fsub(t ir.Type, x, y ir.Value) ir.Value {
	if t == ir.F32 && l.Op(y) == ir.Select {
		if v := l.unscaled(ir.FSub, x, y); v != ir.None {
			return v
		}
	}
	if t == ir.F32 && l.isServed() {
		return l.Float(ir.FSub, t, x, y)
	}
	if _, byHost := l.rounding(t); byHost && l.treatment(t) != emulated {
		return l.Float(ir.FSub, t, x, y)
	}
	return l.fadd(t, x, l.XorK(y, t.SignBit()))
}

// eitherZero is the test of the legacy multiplies, in which zero times anything is zero.
func (l *lifter) eitherZero(x, y ir.Value) ir.Value {
	return l.Or(l.compareFloats(equal, ir.F32, x, ir.Zero), l.compareFloats(equal, ir.F32, y, ir.Zero))
}

func vAddF(l *lifter, x, y, _ ir.Value) ir.Value { return l.fadd(l.ft, x, y) }
func vSubF(l *lifter, x, y, _ ir.Value) ir.Value { return l.fsub(l.ft, x, y) }
func vMulF(l *lifter, x, y, _ ir.Value) ir.Value { return l.fmul(l.ft, x, y) }
func vFma(l *lifter, x, y, z ir.Value) ir.Value  { return l.fma(l.ft, x, y, z) }

func vMadF(l *lifter, x, y, z ir.Value) ir.Value {
	product := l.flushedResult(l.ft, l.fmul(l.ft, x, y))
	return l.fadd(l.ft, l.limited(l.ft, product, [3]ir.Value{x, y}), z)
}

func vMulLegacy(l *lifter, x, y, _ ir.Value) ir.Value {
	return l.Select(l.eitherZero(x, y), ir.Zero, l.fmul(l.ft, x, y))
}

func vMadLegacy(l *lifter, x, y, z ir.Value) ir.Value {
	return l.Select(l.eitherZero(x, y), l.passed(l.ft, z), vMadF(l, x, y, z))
}

func vFmaLegacy(l *lifter, x, y, z ir.Value) ir.Value {
	return l.Select(l.eitherZero(x, y), l.passed(l.ft, z), l.fma(l.ft, x, y, z))
}

func vMulLit(l *lifter, x, y, z ir.Value) ir.Value {
	lowest := l.Const(l.ft, l.ft.SignBit()|(l.ft.Inf()-1))
	lit := l.And(l.compareFloats(greater, l.ft, y, lowest), l.compareFloats(greater, l.ft, z, ir.Zero))
	return l.Select(lit, vMulLegacy(l, x, y, ir.None), lowest)
}

// vDot2F relies on a product of two halves being exact in 32 bits.
func vDot2F(l *lifter, x, y, z ir.Value) ir.Value {
	return l.fadd(l.ft, l.fma(l.ft, l.high[0], l.high[1], l.fmul(l.ft, x, y)), z)
}

// integral rounds to a whole number. Vulkan lets these operations flush whatever the mode.
func (l *lifter) integral(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	if !l.is(coarse) && l.treatment(t) != native {
		x = l.Select(l.IsSubnormal(t, x), l.WithSign(t, x, t.MinNormal()), x)
	}
	l.host(t)
	return l.hostIntegral(op, t, x)
}

// hostIntegral is the host's own rounding to a whole number, where that is right.
func (l *lifter) hostIntegral(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	quirks := l.u.Device.Quirks
	switch rough := t != ir.F16 && quirks.Has(quirk.RoughRounding); {
	case t == ir.F64 && quirks.Has(quirk.WideRounding) && (op == ir.FTrunc || op == ir.FRoundEven), rough && op == ir.FRoundEven:
		return l.integralByFloor(op, t, x)
	case rough && op != ir.FTrunc:
		return l.Or(l.Float(op, t, x), l.SignOf(t, x))
	}
	return l.Float(op, t, x)
}

// integralByFloor truncates or rounds a float with exact operations other than those two.
func (l *lifter) integralByFloor(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	size, half := l.Float(ir.FAbs, t, x), l.FloatConst(t, 0.5)
	whole := l.Float(ir.FFloor, t, size)
	if op == ir.FRoundEven {
		rest, halved := l.Float(ir.FSub, t, size, whole), l.Float(ir.FMul, t, whole, half)
		odd := l.FloatTest(ir.FLt, t, l.Float(ir.FFloor, t, halved), halved)
		up := l.Or(l.FloatTest(ir.FLt, t, half, rest), l.And(odd, l.FloatTest(ir.FEq, t, rest, half)))
		whole = l.Select(up, l.Float(ir.FAdd, t, whole, l.FloatConst(t, 1)), whole)
	}
	return l.Or(whole, l.SignOf(t, x))
}

func vIntegral(l *lifter, x, _, _ ir.Value) ir.Value { return l.integral(l.op, l.ft, x) }

// vFract stays below 1, to which the fraction of a small negative number would round.
func vFract(l *lifter, x, _, _ ir.Value) ir.Value {
	t := l.ft
	v := l.fsub(t, x, l.integral(ir.FFloor, t, x))
	return l.Select(l.FloatTest(ir.FEq, t, v, l.Const(t, t.Power(0))), l.Const(t, t.Power(0)-1), v)
}

// vLdexp is a multiplication wherever the power is known to be a float.
func vLdexp(l *lifter, x, n, _ ir.Value) ir.Value {
	t := l.ft
	power := func(n ir.Value) ir.Value {
		k, known := l.Constant(n)
		if e := int32(k); known && e > -t.Bias() && e <= t.Bias() {
			return l.Const(t, t.Power(e))
		}
		return ir.None
	}
	factor := power(n)
	if in := *l.At(n); in.Op == ir.Select && power(in.Args[1]) != ir.None && power(in.Args[2]) != ir.None {
		factor = l.Select(in.Args[0], power(in.Args[1]), power(in.Args[2]))
	}
	if factor != ir.None {
		return l.fmul(t, x, factor)
	}
	if v := l.roughQuotient(x, n); v != ir.None {
		return v
	}
	l.traits |= bitwise
	return l.Call(ir.FloatRoutine{Kind: ir.Ldexp, From: t, To: t, Rounding: l.guestRounding(t), Quick: true}, l.floatSource(t, x), n)
}

func vMantissa(l *lifter, x, _, _ ir.Value) ir.Value { return l.CallPlain(ir.FrexpMantissa, l.ft, x) }

func vExponent(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.Call(ir.FloatRoutine{Kind: ir.FrexpExponent, From: l.ft, To: ir.I32}, x)
}

// byMajorAxis chooses by the largest coordinate; z wins a tie, and then y.
func (l *lifter) byMajorAxis(x, y, z ir.Value, onX, onY, onZ ir.Value) ir.Value {
	dominates := func(a, b ir.Value) ir.Value {
		return l.compareFloats(atLeast, ir.F32, l.withSign(ir.F32, a, true, false), l.withSign(ir.F32, b, true, false))
	}
	return l.Select(l.And(dominates(z, x), dominates(z, y)), onZ, l.Select(dominates(y, x), onY, onX))
}

func (l *lifter) bySign(v, negative, other ir.Value) ir.Value {
	return l.Select(l.compareFloats(less, ir.F32, v, ir.Zero), negative, other)
}

func (l *lifter) negated(v ir.Value) ir.Value { return l.withSign(ir.F32, v, false, true) }

func vCubeID(l *lifter, x, y, z ir.Value) ir.Value {
	face := func(v ir.Value, positive float64) ir.Value {
		return l.bySign(v, l.FloatConst(ir.F32, positive+1), l.FloatConst(ir.F32, positive))
	}
	return l.byMajorAxis(x, y, z, face(x, 0), face(y, 2), face(z, 4))
}

func vCubeS(l *lifter, x, y, z ir.Value) ir.Value {
	return l.passed(ir.F32, l.byMajorAxis(x, y, z, l.bySign(x, z, l.negated(z)), x, l.bySign(z, l.negated(x), x)))
}

func vCubeT(l *lifter, x, y, z ir.Value) ir.Value {
	return l.passed(ir.F32, l.byMajorAxis(x, y, z, l.negated(y), l.bySign(y, l.negated(z), z), l.negated(y)))
}

func vCubeMajor(l *lifter, x, y, z ir.Value) ir.Value {
	return l.fmul(ir.F32, l.byMajorAxis(x, y, z, x, y, z), l.FloatConst(ir.F32, 2))
}
