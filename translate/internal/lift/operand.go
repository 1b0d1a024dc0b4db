package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// arg returns an operand of the current instruction.
func (l *lifter) arg(role isa.Role) *isa.Operand { return &l.inst.Args[role] }

// has reports whether the current instruction has an operand.
func (l *lifter) has(role isa.Role) bool { return l.inst.Args[role].Kind != isa.None }

// read returns the bits of an operand, before any modifier or selection of a
// part: 64 of them if it is two dwords wide, else 32. Relative addressing and
// DPP are applied; read Src0 once only, since DPP narrows the active lanes.
func (l *lifter) read(role isa.Role) ir.Value {
	o := l.arg(role)
	switch {
	case o.IsConstant() && o.Width >= 2:
		return l.U64(o.Bits())
	case o.Width >= 2 && o.Kind == isa.Special:
		return l.special(o.Reg)
	case role == isa.Src0 && l.inst.Encoding.Extension() != 0:
		return l.readDPP()
	case o.Width >= 2:
		return l.Pack(l.word(role, 0), l.word(role, 1))
	}
	return l.word(role, 0)
}

// word returns dword i of an operand of any width. An absent one reads as zero.
func (l *lifter) word(role isa.Role, i int) ir.Value {
	switch o := l.arg(role); o.Kind {
	case isa.Scalar:
		return l.scalar(o.Reg + isa.Reg(i))
	case isa.Vector:
		if r := o.Reg + isa.Reg(i); o.Acc {
			return l.accumulatorSource(role, r, l.accumulator(r))
		}
		if index := l.vectorIndex(role); index != ir.None {
			return l.vgprAt(int(o.Reg)+i, index, (*lifter).vgpr)
		}
		r := o.Reg + isa.Reg(i)
		if role == isa.Dst {
			return l.vgpr(r) // only to keep a part of it
		}
		return l.asSource(r, l.vgpr(r))
	case isa.Special:
		switch v := l.special(o.Reg); {
		case i > 1:
			return ir.Zero
		case i == 1:
			return l.Hi(v)
		default:
			return l.Lo(v)
		}
	default:
		return l.U32(uint32(o.Bits() >> (32 * i)))
	}
}

// whole returns an operand of one or two dwords in all lanes, for use across them.
func (l *lifter) whole(role isa.Role) ir.Value {
	if l.arg(role).Width == 2 {
		return l.Pack(l.wholeWord(role, 0), l.wholeWord(role, 1))
	}
	return l.wholeWord(role, 0)
}

// wholeWord returns dword i of an operand in all lanes.
func (l *lifter) wholeWord(role isa.Role, i int) ir.Value {
	o := l.arg(role)
	r := o.Reg + isa.Reg(i)
	switch {
	case o.Kind != isa.Vector:
		return l.word(role, i)
	case o.Acc:
		l.needQuad()
		return l.accumulatorSource(role, r, l.storedAccumulator(r))
	}
	if index := l.vectorIndex(role); index != ir.None {
		return l.vgprAt(int(o.Reg)+i, index, (*lifter).wholeVGPR)
	}
	if role == isa.Dst {
		return l.wholeVGPR(r)
	}
	return l.asSource(r, l.wholeVGPR(r))
}

// special returns a special source as 64 bits, of which a 32-bit operand takes the low half.
func (l *lifter) special(r isa.Reg) ir.Value {
	const lastByte = 1<<32 - 1
	l.readsApertures = l.readsApertures || r >= isa.SharedBase && r <= isa.PrivateLimit
	switch r {
	case isa.SCC:
		return l.ZExt(l.Bit(l.scc()))
	case isa.VCCZ:
		return l.ZExt(l.Bit(l.Not(l.anyOf(isa.VCCLo))))
	case isa.EXECZ:
		return l.ZExt(l.Bit(l.Not(l.anyOf(isa.ExecLo))))
	case isa.SharedBase:
		return l.U64(uint64(reflection.SharedAperture) << 32)
	case isa.SharedLimit:
		return l.U64(uint64(reflection.SharedAperture)<<32 | lastByte)
	case isa.PrivateBase:
		return l.U64(uint64(reflection.PrivateAperture) << 32)
	case isa.PrivateLimit:
		return l.U64(uint64(reflection.PrivateAperture)<<32 | lastByte)
	case isa.LDSDirect:
		return l.ZExt(l.ldsDirect())
	case isa.POPSExitingWaveID:
		l.refuse("primitive-ordered pixel shading has no counterpart here")
	}
	return l.U64(0)
}

// readBit returns this lane's bit of a mask operand, for use in the active lanes only.
func (l *lifter) readBit(role isa.Role) ir.Value {
	bit := l.plainOperand(role)
	if bit == ir.None {
		bit = l.laneBit(l.read(role))
	}
	bit, active := l.known(bit), l.execBit()
	if in := l.At(bit); in.Op == ir.And && in.Args[0] == active {
		return in.Args[1]
	}
	return bit
}

// write stores 32 or 64 bits in an operand. A VGPR is written only where the instruction acts.
func (l *lifter) write(role isa.Role, v ir.Value) {
	if l.Type(v).Bits() == ir.I32 {
		l.writeWord(role, 0, v)
		return
	}
	l.writeWord(role, 0, l.Lo(v))
	l.writeWord(role, 1, l.Hi(v))
}

// writeWord stores dword i of an operand of any width. An absent or null operand drops it.
func (l *lifter) writeWord(role isa.Role, i int, v ir.Value) {
	switch o := l.arg(role); o.Kind {
	case isa.Scalar:
		l.setScalar(o.Reg+isa.Reg(i), v)
	case isa.Vector:
		if o.Acc {
			l.setAccumulator(o.Reg+isa.Reg(i), v)
		} else if index := l.vectorIndex(role); index != ir.None {
			l.setVGPRAt(int(o.Reg)+i, index, v)
		} else {
			l.setVGPR(o.Reg+isa.Reg(i), v)
		}
	}
}

// writeBit stores a mask that has c in the lanes where the instruction acts,
// and zero in the others. Write a mask last: it may be EXEC.
func (l *lifter) writeBit(role isa.Role, c ir.Value) {
	if l.arg(role).Kind != isa.Scalar {
		return
	}
	acts := l.bitOf(isa.ExecLo) // a mask has the bits of all lanes, whatever is known of this one
	if l.lanes != ir.None {
		acts = l.And(acts, l.lanes)
	}
	if l.half != 0 {
		l.write(role, l.keepOtherHalf(l.ballot(l.And(acts, c)), l.read(role)))
		return
	}
	l.setMask(l.arg(role).Reg, l.And(acts, c))
}
