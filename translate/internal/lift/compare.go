package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/softfloat"
)

// A relation is the set of outcomes for which a comparison holds.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	unordered
	// never is the empty set, in a table where zero means no comparison.
	never
	// inClass tests the class of a float against a mask.
	inClass

	atMost  = less | equal
	atLeast = greater | equal
	unequal = less | greater
	ordered = less | equal | greater
)

func (l *lifter) comparison() {
	r, t := relations[l.inst.Op], l.arg(isa.Src0).Type
	scalar := l.inst.Op.Family() == isa.FamilyScalarALU
	if scalar && !t.IsFloat() {
		l.setSCC(l.compareIntegers(r, isSigned(t), l.read(isa.Src0), l.read(isa.Src1)))
		return
	}
	l.startVector(0, 0)
	if r == inClass {
		l.traits = bitwise | keepsSources
	}
	var holds ir.Value
	switch in := l.sources(); {
	case r == inClass:
		holds = l.isOfClass(l.ft, in[0], in[1])
	case t.IsFloat():
		holds = l.compareFloats(r, l.ft, in[0], in[1])
	default:
		holds = l.compareIntegers(r, isSigned(t), in[0], in[1])
	}
	if l.traits = 0; scalar {
		l.setSCC(holds)
		return
	}
	// v_cmpx has EXEC as SDst. Where Dst is EXEC too, writing it again changes nothing.
	l.writeBit(isa.Dst, holds)
	l.writeBit(isa.SDst, holds)
}

func (l *lifter) compareIntegers(r relation, signed bool, x, y ir.Value) ir.Value {
	switch r &= ordered; r {
	case 0:
		return ir.False
	case equal:
		return l.Eq(x, y)
	case greater:
		x, y = y, x
	case less:
	default:
		return l.Not(l.compareIntegers(r^ordered, signed, x, y))
	}
	if signed {
		return l.SLt(x, y)
	}
	return l.ULt(x, y)
}

func (l *lifter) compareFloats(r relation, t ir.Type, x, y ir.Value) ir.Value {
	switch {
	case r&unordered != 0:
		return l.Not(l.compareFloats(^r&ordered, t, x, y))
	case r&ordered == 0:
		return ir.False
	case r == ordered:
		return l.Not(l.Or(l.isNaN(t, x), l.isNaN(t, y)))
	case l.treatment(t) == emulated:
		zeros := l.IsZero(t, l.Or(x, y))
		holds := l.compareIntegers(r, true, l.rank(t, x), l.rank(t, y))
		return l.And(l.compareFloats(ordered, t, x, y), l.Select(zeros, ir.Truth(r&equal != 0), holds))
	case r&unequal == greater:
		x, y = y, x
	}
	tests := [...]ir.Op{less: ir.FLt, greater: ir.FLt, atMost: ir.FLe, atLeast: ir.FLe, equal: ir.FEq, unequal: ir.FNe}
	return l.FloatTest(tests[r], t, x, y)
}

func (l *lifter) isNaN(t ir.Type, x ir.Value) ir.Value { return l.FloatTest(ir.FIsNaN, t, x) }

func (l *lifter) rank(t ir.Type, x ir.Value) ir.Value {
	return l.Call(ir.FloatRoutine{Kind: ir.Order, From: t, To: t.Bits()}, x)
}

// isOfClass turns a constant mask into tests for ranges of bit patterns.
func (l *lifter) isOfClass(t ir.Type, x, mask ir.Value) ir.Value {
	known, constant := l.Constant(mask)
	if !constant {
		return l.NonZero(l.And(l.Call(ir.FloatRoutine{Kind: ir.Class, From: t, To: ir.I32}, x), mask))
	}
	var wanted [2][len(softfloat.ClassBits[0]) + 1]bool
	for sign, classes := range softfloat.ClassBits {
		for i, bit := range classes {
			wanted[sign][i] = known&uint64(bit) != 0
		}
	}
	signs := wanted[:]
	if wanted[0] == wanted[1] {
		x, signs = l.Magnitude(t, x), signs[:1]
	}
	holds, starts := ir.False, softfloat.ClassStarts(t)
	for sign, classes := range signs {
		first, base := 0, uint64(sign)*t.SignBit()
		for i, want := range classes {
			if want {
				continue
			}
			if first < i {
				holds = l.Or(holds, l.Within(x, base+starts[first], base+starts[i]))
			}
			first = i + 1
		}
	}
	return holds
}
