package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

func (l *lifter) branch() {
	switch op := l.inst.Op; op {
	case isa.SCbranchScc0, isa.SCbranchScc1:
		l.taken = l.Xor(l.scc(), ir.Truth(op == isa.SCbranchScc0))
	case isa.SCbranchVccz, isa.SCbranchVccnz:
		l.taken = l.Xor(l.EqK(l.mask(isa.VCCLo), 0), ir.Truth(op == isa.SCbranchVccnz))
	default:
		l.taken = l.Xor(l.EqK(l.mask(isa.ExecLo), 0), ir.Truth(op == isa.SCbranchExecnz))
	}
}

// beginSubvector starts the first of up to two passes, one for each half of the wave.
func (l *lifter) beginSubvector() {
	lo, hi := l.scalar(isa.ExecLo), l.scalar(isa.ExecHi)
	l.taken = l.EqK(l.Or(lo, hi), 0)
	highOnly := l.EqK(lo, 0)
	l.write(isa.Dst, l.Select(l.taken, l.read(isa.Dst), l.Select(highOnly, lo, hi)))
	l.setScalar(isa.ExecHi, l.Select(highOnly, hi, ir.Zero))
}

func (l *lifter) endSubvector() {
	lo, hi, saved := l.scalar(isa.ExecLo), l.scalar(isa.ExecHi), l.read(isa.Dst)
	wasHigh := l.NonZero(hi)
	l.taken = l.And(l.Not(wasHigh), l.NonZero(saved))
	l.setScalar(isa.ExecLo, l.Select(wasHigh, saved, l.Select(l.taken, ir.Zero, lo)))
	l.setScalar(isa.ExecHi, l.Select(l.taken, saved, hi))
	l.write(isa.Dst, l.Select(l.taken, lo, saved))
}

// codeAddress returns the guest address of an offset in the image.
func (l *lifter) codeAddress(offset uint32) ir.Value {
	low := l.Param(ir.ProgramAddress.Aligned(2))
	return l.AddK(l.Pack(low, l.Param(ir.ProgramAddress+1)), int64(offset))
}

// codeOffset returns the offset that a word stands for, if it is plainly the low word of a code address.
func (l *lifter) codeOffset(word ir.Value) (uint32, bool) {
	if l.Op(word) != ir.Lo || l.Op(l.Arg(word, 0)) != ir.Add {
		return 0, false
	}
	sum := l.Arg(word, 0)
	k, constant := l.Constant(l.Arg(sum, 1))
	return uint32(k), constant && l.Arg(sum, 0) == l.codeAddress(0)
}

// link writes the address of the next instruction.
func (l *lifter) link() { l.write(isa.Dst, l.codeAddress(l.Site+uint32(l.inst.Size))) }

func (l *lifter) jump() {
	l.setScalar(regTarget, l.word(isa.Src0, 0))
	if l.inst.Op == isa.SSwappcB64 {
		l.link()
	}
}

// barrier does nothing in a wave that belongs to no workgroup.
func (l *lifter) barrier() {
	if !l.graph.Shared.Wanted && l.u.Stage.Workgroup {
		l.Make(ir.Barrier, ir.Void, 0)
	}
}

func (l *lifter) waveID() ir.Value { return l.Bounded(ir.WaveID, 0, l.u.Waves()-1) }

func (l *lifter) getWaveID() { l.write(isa.Dst, l.waveID()) }
