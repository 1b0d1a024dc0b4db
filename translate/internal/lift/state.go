package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Registers that no operand names. They are numbered between the scalar registers and v0.
const (
	regSelector isa.Reg = isa.LDSDirect + 1 + iota // picks an entry of an irreducible loop
	regTarget                                      // the low word of the last computed jump's address
	regMode
	regSkip  // MODE.VSKIP, as 0 or 1
	regRound // how often the wave has released the unit of ordered counts

	_ = uint(flow.FirstVector - iota - isa.LDSDirect - 1) // they must fit
)

// state is the machine's state at the instruction being lifted.
type state struct {
	// regs is indexed as flow.Registers is. None means never written. SCC is a Bool, and so is a mask that is kept as bits.
	regs []ir.Value
	// vgprs is the number of VGPRs. It trusts the code over the context where that writes more than this allows.
	vgprs int
	// firstExport is where the VGPRs and any accumulation registers end in regs, and the export registers
	// start. vectorsWritten has a bit for each four of those that an export names.
	firstExport    int
	vectorsWritten uint64
	// mode is the MODE register, as far as it is known at translation time.
	mode mode

	// readsUnloaded says that some instruction has read a register that nothing had loaded.
	readsUnloaded bool

	// active is this lane's bit of EXEC, as far as it is not known, or None until it is asked for.
	active ir.Value
	// lanes narrows active for the rest of this instruction, unless it is None.
	lanes ir.Value
	// half is 1 or 2 while an instruction is lifted for the low or the high 32 lanes alone.
	half uint8

	// fresh has what each VGPR in dirty holds in the active lanes. Most such
	// values are read and overwritten before EXEC changes, and never need their mask.
	fresh [256]ir.Value
	dirty []isa.Reg
}

func (l *lifter) register(i int) ir.Value {
	if i >= len(l.regs) {
		return l.Undef(ir.I32)
	}
	return l.orInitial(i, l.regs[i])
}

// orInitial returns v, the content of register i, unless that was never written.
func (l *lifter) orInitial(i int, v ir.Value) ir.Value {
	switch {
	case v != ir.None:
		return v
	case i == int(isa.SCC):
		return ir.False
	}
	return l.Undef(ir.I32)
}

// storedScalar returns a scalar register that the instruction may not really use.
func (l *lifter) storedScalar(r isa.Reg) ir.Value {
	if l.Op(l.regs[r]) == ir.Foreign {
		l.giveUp()
	}
	return l.asWord(int(r), l.register(int(r)))
}

// scalar reads a scalar register.
func (l *lifter) scalar(r isa.Reg) ir.Value {
	switch v := l.regs[r]; {
	case l.Type(v) > ir.Bool && l.Op(v) != ir.Foreign:
		return v
	case v != ir.None, r > isa.LDSDirect: // the lifter's own are never unloaded
		return l.storedScalar(r)
	case r == isa.SCC:
		return l.NonZero(l.unloaded(ir.Register(r)))
	}
	return l.unloaded(ir.Register(r))
}

func (l *lifter) setScalar(r isa.Reg, v ir.Value) {
	if (r == isa.ExecLo || r == isa.ExecHi && l.u.Wave == 64) && l.regs[r] != v {
		if l.flush(); l.alone && l.Type(v) != ir.Bool {
			l.giveUp()
		}
		l.active = ir.None
	}
	l.regs[r] = v
}

// scalarPair returns two scalar registers as 64 bits.
func (l *lifter) scalarPair(r isa.Reg) ir.Value { return l.Pack(l.scalar(r), l.scalar(r+1)) }

// setScalars writes 32 or 64 bits.
func (l *lifter) setScalars(r isa.Reg, v ir.Value) {
	if l.Type(v).Bits() == ir.I32 {
		l.setScalar(r, v)
		return
	}
	l.setScalar(r, l.Lo(v))
	l.setScalar(r+1, l.Hi(v))
}

// scc returns SCC as a Bool.
func (l *lifter) scc() ir.Value { return l.scalar(isa.SCC) }

func (l *lifter) setSCC(c ir.Value) { l.regs[isa.SCC] = c }

// mask returns the lane mask that starts at a scalar register.
func (l *lifter) mask(r isa.Reg) ir.Value {
	if l.u.Wave == 64 {
		return l.scalarPair(r)
	}
	return l.scalar(r)
}

// laneBit returns this lane's bit of a mask.
func (l *lifter) laneBit(mask ir.Value) ir.Value { return l.Make(ir.LaneBit, ir.Bool, 0, mask) }

// ballot returns the mask of the lanes in which c holds.
func (l *lifter) ballot(c ir.Value) ir.Value {
	l.giveUp()
	return l.Make(ir.Ballot, l.u.MaskType(), 0, c)
}

// laneID returns this lane's number in the wave.
func (l *lifter) laneID() ir.Value { return l.Bounded(ir.LaneID, 0, l.u.Wave-1) }

// execBit returns this lane's bit of EXEC.
func (l *lifter) execBit() ir.Value {
	if l.active == ir.None {
		l.active = l.known(l.bitOf(isa.ExecLo))
	}
	return l.active
}

// exec returns whether the current instruction acts in this lane: the predicate of its effects.
func (l *lifter) exec() ir.Value {
	if l.lanes != ir.None {
		return l.And(l.execBit(), l.lanes)
	}
	return l.execBit()
}

// narrow disables, for the rest of the instruction, the lanes in which c does not hold.
func (l *lifter) narrow(c ir.Value) {
	switch {
	case c == ir.True:
	case l.lanes == ir.None:
		l.lanes = c
	default:
		l.lanes = l.And(l.lanes, c)
	}
}

// storedVGPR returns a VGPR without what is fresh in it.
func (l *lifter) storedVGPR(r isa.Reg) ir.Value {
	if int(r) >= l.vgprs {
		return l.Undef(ir.I32)
	}
	return l.register(flow.FirstVector + int(r))
}

// vgpr returns a VGPR for use in the active lanes only; in the others it may be anything.
func (l *lifter) vgpr(r isa.Reg) ir.Value {
	if v := l.fresh[r]; v != ir.None {
		return v
	}
	return l.unmasked(l.storedVGPR(r))
}

// unmasked returns what a register's content is in the active lanes.
func (l *lifter) unmasked(v ir.Value) ir.Value {
	active := l.execBit()
	if in := l.At(v); in.Op == ir.Masked && (in.Args[0] == active || l.alone && l.coversActive(in.Args[0])) {
		return l.Arg(v, 1)
	}
	return v
}

// wholeVGPR returns a VGPR in all lanes.
func (l *lifter) wholeVGPR(r isa.Reg) ir.Value {
	l.needQuad()
	return l.withFresh(r)
}

func (l *lifter) withFresh(r isa.Reg) ir.Value {
	switch v := l.fresh[r]; {
	case v == ir.None:
		return l.storedVGPR(r)
	case l.execBit() == ir.True:
		return v
	default:
		return l.Make(ir.Masked, ir.I32, 0, l.active, v, l.storedVGPR(r))
	}
}

// setVGPR writes 32 bits in the lanes where the instruction acts.
func (l *lifter) setVGPR(r isa.Reg, v ir.Value) {
	if l.lanes != ir.None {
		v = l.Select(l.lanes, v, l.vgpr(r))
	}
	if int(r) >= l.vgprs {
		return // past the allocation, where writes are dropped
	}
	if l.fresh[r] == ir.None {
		l.dirty = append(l.dirty, r)
	}
	l.fresh[r] = v
	if l.half != 0 && l.isShared(r) {
		l.share(r)
	}
}

// setWholeVGPR writes a VGPR in all lanes.
func (l *lifter) setWholeVGPR(r isa.Reg, v ir.Value) {
	l.flush()
	l.regs[flow.FirstVector+int(r)] = v
}

// flush gives the fresh values their masks.
func (l *lifter) flush() {
	for _, r := range l.dirty {
		l.regs[flow.FirstVector+int(r)], l.fresh[r] = l.withFresh(r), ir.None
	}
	l.dirty = l.dirty[:0]
}
