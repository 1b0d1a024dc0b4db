package lift

import (
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A mask is an integer, but nearly all come from comparisons and only meet other masks.
// So a scalar register may hold a Bool, which stands for its word of the ballot of that:
// the whole in a wave of 32, and else the low word in an even register and the high one in an odd.
// The integer is made only when an instruction reads it as one.

// isBit reports whether v, as the content of register i, stands for a word of a ballot.
func (l *lifter) isBit(i int, v ir.Value) bool { return i < isa.NumScalars && l.Type(v) == ir.Bool }

// asWord returns v, the content of register i, as what the hardware has there.
func (l *lifter) asWord(i int, v ir.Value) ir.Value {
	if !l.isBit(i, v) {
		return v
	}
	switch mask := l.ballot(v); {
	case l.u.Wave == 32:
		return mask
	case i%2 == 0:
		return l.Lo(mask)
	default:
		return l.Hi(mask)
	}
}

// asBit returns the content of a register as each lane's bit, if that is plain, and otherwise None.
func (l *lifter) asBit(v ir.Value) ir.Value {
	in := l.At(v)
	if in.Op == ir.Lo || in.Op == ir.Hi {
		in = l.At(in.Args[0])
	}
	switch {
	case in.Op == ir.Foreign:
	case in.Type == ir.Bool:
		return v
	case in.Op == ir.Const && (in.Max == 0 || in.Max == in.Type.Ones()):
		return ir.Truth(in.Max != 0)
	case in.Op == ir.Select && l.Op(in.Args[1]) == ir.Const && l.Op(in.Args[2]) == ir.Const:
		if x, y := l.asBit(in.Args[1]), l.asBit(in.Args[2]); x != ir.None && y != ir.None {
			return l.Select(in.Args[0], x, y)
		}
	case in.Op == ir.Phi && in.Type == ir.I32 && !l.IsHeader(in.Block) && !slices.ContainsFunc(l.Args(v), l.isPartial):
		return l.NonZero(v)
	}
	return ir.None
}

// isPartial reports whether a word may have some of its bits set, but not all.
func (l *lifter) isPartial(v ir.Value) bool {
	return l.Op(v) == ir.Phi || l.Type(v) == ir.Bool || l.asBit(v) == ir.None
}

// plainBit returns this lane's bit of the mask that starts at a register, if that is plain, and otherwise None.
func (l *lifter) plainBit(r isa.Reg) ir.Value {
	bit := l.asBit(l.regs[r])
	if bit != ir.None && l.u.Wave == 64 && (r%2 != 0 || l.regs[r+1] != l.regs[r] && l.asBit(l.regs[r+1]) != bit) {
		return ir.None
	}
	return bit
}

// plainOperand is plainBit for an operand as wide as a mask.
func (l *lifter) plainOperand(role isa.Role) ir.Value {
	switch o := l.arg(role); {
	case o.Kind == isa.Scalar:
		return l.plainBit(o.Reg)
	case o.Kind == isa.InlineInt && (o.Value == 0 || int32(o.Value) == -1):
		return ir.Truth(o.Value != 0)
	}
	return ir.None
}

// bitOf returns this lane's bit of the mask that starts at a register.
func (l *lifter) bitOf(r isa.Reg) ir.Value {
	if bit := l.plainBit(r); bit != ir.None {
		return bit
	}
	return l.laneBit(l.mask(r))
}

// anyOf returns whether the mask that starts at a register has a bit set.
func (l *lifter) anyOf(r isa.Reg) ir.Value {
	if bit := l.plainBit(r); bit != ir.None {
		return l.any(bit)
	}
	return l.NonZero(l.mask(r))
}

func (l *lifter) any(bit ir.Value) ir.Value { return l.known(l.Make(ir.Any, ir.Bool, 0, bit)) }

// setMask writes the mask of the lanes in which a bit is set.
func (l *lifter) setMask(r isa.Reg, bit ir.Value) {
	if l.u.Wave == 64 && r%2 != 0 || l.u.Wave == 32 && r == isa.ExecHi {
		l.setScalars(r, l.ballot(bit))
		return
	}
	if r == isa.ExecLo && l.alone {
		bit = l.checkedExec(bit)
	}
	if l.setScalar(r, bit); l.u.Wave == 64 {
		l.setScalar(r+1, bit)
	}
}

// worksOnMasks reports whether a scalar instruction treats each bit of a mask by itself.
func (l *lifter) worksOnMasks(inst *isa.Inst) bool {
	if dst := &inst.Args[isa.Dst]; dst.Kind != isa.Scalar || 32*uint32(dst.Width) != l.u.Wave {
		return false
	}
	switch row := &scalarOps[inst.Op]; inst.Op {
	case isa.SMovB32, isa.SMovB64, isa.SNotB32, isa.SNotB64, isa.SCselectB32, isa.SCselectB64:
		return true
	case isa.SWqmB32, isa.SWqmB64:
		return l.u.Stage.Quads
	default:
		return row.op >= ir.And && row.op <= ir.Xor && row.traits != 0
	}
}

// maskOperands returns the sources of such an instruction as bits, unless they may as well be numbers.
func (l *lifter) maskOperands(row *scalarOp) (x, y ir.Value, ok bool) {
	if !l.worksOnMasks(l.inst) {
		return ir.None, ir.None, false
	}
	isMask := func(role isa.Role, bit ir.Value) bool {
		o := l.arg(role)
		return bit > ir.True || o.Kind == isa.Scalar && l.Type(l.regs[o.Reg]) == ir.Bool
	}
	x = l.plainOperand(isa.Src0)
	ok = isMask(isa.Src0, x) || l.arg(isa.Dst).Reg == isa.ExecLo
	switch {
	case x == ir.None:
		ok = false
	case row.traits&(savesExec|writesExec) != 0:
		y = l.plainBit(isa.ExecLo)
		ok = y != ir.None
	case l.has(isa.Src1):
		y = l.plainOperand(isa.Src1)
		ok = y != ir.None && (ok || isMask(isa.Src1, y))
	}
	return x, y, ok
}

// maskALU is scalarALU on bits.
func (l *lifter) maskALU(row *scalarOp, x, y ir.Value) {
	first, second := l.notIf(row.traits&notFirst != 0, x), l.notIf(row.traits&notSecond != 0, y)
	if l.op = row.op; row.op != 0 && first > second {
		first, second = second, first // the older condition is the guard
	}
	v := l.notIf(row.traits&notResult != 0, row.eval(l, first, second))
	if l.alone {
		v = l.keptQuads(v)
	}
	if row.traits&(savesExec|writesExec|testsResult) != 0 {
		l.setSCC(l.any(v))
	}
	if row.traits&savesExec != 0 {
		l.setMask(l.arg(isa.Dst).Reg, y)
	} else {
		l.setMask(l.arg(isa.Dst).Reg, v)
	}
	if row.traits&(savesExec|writesExec) != 0 {
		l.setMask(isa.ExecLo, v)
	}
}
