package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// The remainders within a division can be subnormal when its operands and its
// result are not. So arithmetic on what v_div_scale gave keeps subnormals on any
// host, and the usual sequence as a whole becomes one cheaper routine.

// bare returns v without the flushes around it.
func (l *lifter) bare(v ir.Value) ir.Value {
	for l.Calls(v, ir.Flush) {
		v = l.Arg(v, 0)
	}
	return v
}

// negationOf returns x if v is x with its sign bit flipped, and otherwise None.
func (l *lifter) negationOf(t ir.Type, v ir.Value) ir.Value {
	if l.Op(v) == ir.Xor && l.IsConst(l.Arg(v, 1), t.SignBit()) {
		return l.Arg(v, 0)
	}
	return ir.None
}

// dividing reports whether arithmetic on these operands is part of a division, in a mode that keeps subnormals.
func (l *lifter) dividing(t ir.Type, args []ir.Value) bool {
	for _, v := range args {
		if x := l.negationOf(t, v); x != ir.None {
			v = x
		}
		if in := l.At(v); in.Op == ir.Call && (in.Routine().Float().Dividing || in.Routine().Float().Kind == ir.DivScale) {
			return l.denormals(t) == program.KeepDenormals
		}
	}
	return false
}

func vDivScale(l *lifter, x, d, n ir.Value) ir.Value {
	l.scalesDivisions = true
	if l.arg(isa.SDst).Kind == isa.Scalar {
		l.flag = l.scalesQuotient(d, n)
	}
	return l.CallPlain(ir.DivScale, l.ft, x, d, n)
}

func (l *lifter) scalesQuotient(d, n ir.Value) ir.Value {
	return l.Call(ir.FloatRoutine{Kind: ir.DivFlag, From: l.ft, To: ir.Bool}, d, n)
}

func vDivFmas(l *lifter, x, y, z ir.Value) ir.Value {
	rounding := l.guestRounding(l.ft)
	r := ir.FloatRoutine{Kind: ir.DivFMAS, From: l.ft, To: l.ft, Rounding: rounding, Quick: rounding == l.host(l.ft).Rounding}
	return l.Call(r, x, y, z, l.readBit(isa.Src3))
}

func vDivFixup(l *lifter, q, d, n ir.Value) ir.Value {
	t := l.ft
	if l.guestRounding(t) != ir.Nearest || !l.isQuotient(l.bare(q), d, n) {
		return l.Call(ir.FloatRoutine{Kind: ir.DivFixup, From: t, To: t, Rounding: l.guestRounding(t)}, q, d, n)
	}
	v := l.quotient(t, n, d)
	if l.bare(q) != q {
		v = l.CallPlain(ir.Flush, t, v)
	}
	return v
}

// quotient returns n/d, rounded to nearest even.
func (l *lifter) quotient(t ir.Type, n, d ir.Value) ir.Value {
	l.host(ir.F32) // for the estimates
	return l.Call(ir.FloatRoutine{Kind: ir.Divide, From: t, To: t, Quick: l.host(t).Rounding == ir.Nearest}, n, d)
}

// A division is the scaled operands that a sequence works on.
type division struct {
	*lifter
	numerator, minusDenominator ir.Value
}

// isQuotient reports whether q ends a sequence that gives n/d correctly rounded:
// a reciprocal and a quotient that are refined twice between them, the
// reciprocal at least once, and a last step in v_div_fmas.
func (l *lifter) isQuotient(q, d, n ir.Value) bool {
	last := *l.At(q)
	if !l.Calls(q, ir.DivFMAS) || last.Routine().Float().Rounding != ir.Nearest || last.Args[3] != l.scalesQuotient(d, n) {
		return false
	}
	s := division{l, l.CallPlain(ir.DivScale, l.ft, n, d, n), l.XorK(l.CallPlain(ir.DivScale, l.ft, d, d, n), l.ft.SignBit())}
	remainder, reciprocal, estimate := last.Args[0], last.Args[1], last.Args[2]
	if !s.isResidual(remainder, estimate, s.numerator) {
		return false
	}
	steps := s.reciprocalSteps(reciprocal)
	if first, r, ok := s.refinement(estimate, reciprocal); ok && s.isResidual(r, first, s.numerator) {
		estimate = first
	} else {
		steps--
	}
	return steps >= 1 && s.factor(estimate, ir.SoftMul, s.numerator) == reciprocal
}

// factor returns the other factor if v is a step of the given kind with x as one, and otherwise None.
func (s division) factor(v ir.Value, kind ir.RoutineKind, x ir.Value) ir.Value {
	switch in := s.At(v); {
	case !s.Calls(v, kind) || in.Routine().Float().Rounding != ir.Nearest:
	case in.Args[0] == x:
		return in.Args[1]
	case in.Args[1] == x:
		return in.Args[0]
	}
	return ir.None
}

// isResidual reports whether v is target - denominator×x.
func (s division) isResidual(v, x, target ir.Value) bool {
	return s.factor(v, ir.SoftFMA, s.minusDenominator) == x && s.Arg(v, 2) == target
}

// refinement splits v into earlier + residual×reciprocal.
func (s division) refinement(v, reciprocal ir.Value) (earlier, residual ir.Value, ok bool) {
	residual = s.factor(v, ir.SoftFMA, reciprocal)
	return s.Arg(v, 2), residual, residual != ir.None
}

// reciprocalSteps counts the Newton steps from v_rcp of the denominator to v. It is -1 if v is something else.
func (s division) reciprocalSteps(v ir.Value) int {
	one := s.Const(s.ft, s.ft.Power(0))
	steps := 0
	for ; s.Calls(v, ir.SoftFMA); steps++ {
		earlier, residual, ok := s.refinement(v, s.Arg(v, 2))
		if !ok || !s.isResidual(residual, earlier, one) {
			return -1
		}
		v = earlier
	}
	if v = s.bare(v); s.Op(v) != ir.FDiv || s.Arg(v, 0) != one || s.bare(s.Arg(v, 1)) != s.negationOf(s.ft, s.minusDenominator) {
		return -1
	}
	return steps
}

// roughQuotient recognises x × 2^power as the compilers' 2.5 ULP division, which
// multiplies one mantissa by the reciprocal of the other. Where subnormals are
// left to the host, the operands themselves give the same quotient, once a
// denominator whose reciprocal would be subnormal is scaled. Otherwise it returns None.
func (l *lifter) roughQuotient(x, power ir.Value) ir.Value {
	const t = ir.F32
	if l.ft != t || l.Op(power) != ir.Sub || l.treatment(t) != native {
		return ir.None
	}
	one, product := l.Const(t, t.Power(0)), *l.At(x)
	factors := [2]ir.Value{x, one}
	if product.Op == ir.FMul && product.Type == t {
		factors = [2]ir.Value{product.Args[0], product.Args[1]}
	}
	for i, reciprocal := range factors {
		if l.Op(reciprocal) != ir.FDiv || l.Arg(reciprocal, 0) != one {
			continue
		}
		n, d := l.rejoined(factors[1-i], l.Arg(power, 0)), l.rejoined(l.Arg(reciprocal, 1), l.Arg(power, 1))
		if n == one && d != ir.None {
			return l.Float(ir.FDiv, t, one, d)
		}
		if n != ir.None && d != ir.None {
			huge := l.FloatTest(ir.FLe, t, l.Const(t, t.Power(t.Bias()-1)), l.Float(ir.FAbs, t, d))
			scale := l.Select(huge, l.Const(t, t.Power(-2)), one)
			return l.Float(ir.FDiv, t, l.fmul(t, n, scale), l.fmul(t, d, scale))
		}
	}
	return ir.None
}

// rejoined returns the F32 that has the given mantissa and exponent, if it is plain, and otherwise None.
func (l *lifter) rejoined(mantissa, exponent ir.Value) ir.Value {
	if l.Op(mantissa) == ir.Const && l.Op(exponent) == ir.Const {
		v := l.scaled(ir.F32, mantissa, exponent)
		if bits, _ := l.Constant(l.Magnitude(ir.F32, v)); bits >= ir.F32.MinNormal() && bits < ir.F32.Inf() {
			return v
		}
	}
	if l.Calls(mantissa, ir.FrexpMantissa) && l.Calls(exponent, ir.FrexpExponent) &&
		l.At(mantissa).Routine().Float().From == ir.F32 && l.At(exponent).Routine().Float().From == ir.F32 && l.Arg(mantissa, 0) == l.Arg(exponent, 0) {
		return l.bare(l.Arg(mantissa, 0))
	}
	return ir.None
}
