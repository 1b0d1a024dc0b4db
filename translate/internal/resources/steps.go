package resources

import (
	"math"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The methods here write the steps that a host needs beside the program's own. They fold constants,
// so that one rule serves a descriptor that is compiled in and one that is not.

func (t *tracer) valueOf(s step) (uint32, bool) {
	return t.steps[s].Value, t.steps[s].Op == reflection.StepConstant
}

// op takes any constant as its last operand.
func (t *tracer) op(op reflection.StepOp, a, b step) step {
	x, xKnown := t.valueOf(a)
	y, yKnown := t.valueOf(b)
	switch {
	case xKnown && yKnown:
		return t.constant(op.Apply(x, y))
	case !yKnown:
	case y == 0 && op == reflection.StepAnd:
		return b
	case y == 0 && (op == reflection.StepAdd || op == reflection.StepOr || op == reflection.StepShr), // a + 0 => a
		y == math.MaxUint32 && (op == reflection.StepAnd || op == reflection.StepMin), // min(a, all ones) => a
		y <= 1 && op == reflection.StepSpan:
		return a
	}
	return t.binary(op, a, b)
}

func (t *tracer) opK(op reflection.StepOp, a step, k uint32) step { return t.op(op, a, t.constant(k)) }

func (t *tracer) pick(condition, a, b step) step {
	switch c, known := t.valueOf(condition); {
	case a == b, known && c != 0:
		return a
	case known:
		return b
	}
	return t.choice(condition, a, b)
}

func (t *tracer) field(word step, f guest.Field) step {
	return t.opK(reflection.StepAnd, t.opK(reflection.StepShr, word, f.Shift()), f.Max())
}

// sum adds, and gives all ones for what a word cannot hold.
func (t *tracer) sum(a, b step) step {
	return t.op(reflection.StepAdd, t.op(reflection.StepMin, a, t.opK(reflection.StepXor, b, math.MaxUint32)), b)
}

func (t *tracer) greater(a, b step) step {
	if t.steps[a] == (reflection.Step{Op: reflection.StepConstant}) {
		return b
	}
	return t.pick(t.op(reflection.StepBelow, a, b), b, a)
}

// wholeWords rounds a size up to a multiple of 4, unless it is all ones.
func (t *tracer) wholeWords(size step) step {
	return t.sum(size, t.opK(reflection.StepAnd, t.op(reflection.StepSub, t.constant(0), size), 3))
}

func saturated(n uint64) uint32 { return uint32(min(n, math.MaxUint32)) }
