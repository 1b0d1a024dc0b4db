package lift

import "github.com/wavelift/wavelift/translate/internal/ir"

// The guest's roots, logarithm and exponential flush subnormals, so compilers
// scale an operand that is, or gives, a subnormal, and then undo that. Where
// subnormals are left to the host, the bare function is as good.

// A scaling is an operand that is neutral unless a value lies below a limit.
type scaling struct {
	of, test ir.Value
	limit    float64
	by       float64
}

// scalingOf matches v as (of < limit ? by : neutral), with a finite and positive by.
func (l *lifter) scalingOf(v ir.Value, neutral float64) (s scaling, ok bool) {
	const t = ir.F32
	choice := l.At(v)
	if choice.Op != ir.Select {
		return s, false
	}
	test, by, other := l.At(choice.Args[0]), l.At(choice.Args[1]), l.At(choice.Args[2])
	if test.Op != ir.FLt || test.FloatOperand() != t || l.Op(test.Args[1]) != ir.Const || by.Op != ir.Const || other.Op != ir.Const {
		return s, false
	}
	s = scaling{test.Args[0], choice.Args[0], t.Number(l.At(test.Args[1]).Max), t.Number(by.Max)}
	return s, by.Max >= t.MinNormal() && by.Max < t.Inf() && other.Max < t.SignBit() && t.Number(other.Max) == neutral
}

// scaledBy returns the scaling if v is its value combined with it by op, under the given test.
func (l *lifter) scaledBy(v ir.Value, op ir.Op, neutral float64, test ir.Value) (s scaling, ok bool) {
	in := l.At(v)
	for i := 0; i < 2 && in.Op == op && in.Type == ir.F32; i++ {
		if s, ok = l.scalingOf(in.Args[i], neutral); ok && s.test == test && s.of == in.Args[1-i] {
			return s, true
		}
	}
	return s, false
}

// unscaled returns the bare function if op of x and y undoes a scaling of its operand, and otherwise None.
func (l *lifter) unscaled(op ir.Op, x, y ir.Value) ir.Value {
	const t = ir.F32
	function := *l.At(x)
	if l.Calls(x, ir.Logarithm) {
		function.Op = ir.FLog2
	}
	if function.Type != t || function.Op < ir.FSqrt || function.Op > ir.FLog2 || l.treatment(t) != native {
		return ir.None
	}
	undoing, neutral := ir.FMul, 1.0
	if function.Op == ir.FLog2 {
		undoing, neutral = ir.FSub, 0
	}
	undo, ok := l.scalingOf(y, neutral)
	if !ok || op != undoing {
		return ir.None
	}
	smallest := t.Number(t.MinNormal())
	if function.Op == ir.FExp2 {
		// Below the limit, the result must still be below the smallest normal number.
		s, scaled := l.scaledBy(function.Args[0], ir.FAdd, 0, undo.test)
		ok = scaled && s.limit <= float64(1-t.Bias()) && s.by == rescue && undo.by == t.Number(t.Power(-rescue))
	} else {
		// Below the limit lie only subnormals, zeros and negative numbers, whose results no scaling changes.
		s, scaled := l.scaledBy(function.Args[0], ir.FMul, 1, undo.test)
		ok = scaled && s.limit <= smallest && s.by >= 1
	}
	if !ok {
		return ir.None
	}
	return l.function(function.Op, t, undo.of)
}
