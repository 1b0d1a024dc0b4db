package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

func (l *lifter) branch() {
	if l.alone && l.branchAlone() {
		return
	}
	switch op := l.inst.Op; op {
	case isa.SCbranchScc0, isa.SCbranchScc1:
		l.taken = l.notIf(op == isa.SCbranchScc0, l.scc())
	case isa.SCbranchVccz, isa.SCbranchVccnz:
		l.taken = l.notIf(op == isa.SCbranchVccz, l.anyOf(isa.VCCLo))
	default:
		l.taken = l.notIf(op == isa.SCbranchExecz, l.anyOf(isa.ExecLo))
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

// codeAddress returns the guest address of an offset in the code.
func (l *lifter) codeAddress(offset uint32) ir.Value {
	if l.u.InSecondPart(offset) {
		return l.AddK(l.suppliedAddress(ir.SecondPartAddress, 2), int64(offset-l.u.SecondOffset))
	}
	return l.AddK(l.suppliedAddress(ir.ProgramAddress, 2), int64(offset))
}

// testTarget returns whether the last computed jump was to an offset, or else to a lower one in the same part.
func (l *lifter) testTarget(kind flow.Kind, offset uint32) ir.Value {
	var start uint32
	if l.u.InSecondPart(offset) {
		start = l.u.SecondOffset
	}
	base, target := l.codeAddress(start), l.scalar(regTarget)
	distance := l.Sub(target, l.Lo(base))
	if l.Op(target) == ir.Lo {
		if root, k := l.SplitOffset(l.Arg(target, 0)); root == base {
			distance = l.U32(uint32(k))
		}
	}
	if kind == flow.TestTargetBelow {
		return l.ULt(distance, l.U32(offset-start))
	}
	return l.EqK(distance, uint64(offset-start))
}

// leavesProgram reports whether a pointer's low word comes from the program's address, and its high word plainly does not fit that.
func (l *lifter) leavesProgram(low, high ir.Value) bool {
	base := l.codeAddress(0)
	high, added := l.SplitOffset(high)
	if root, distance := l.SplitOffset(l.Pack(low, high)); root == base {
		return (distance+added<<32)>>32 != 0
	}
	if low, _ = l.SplitOffset(low); l.Op(low) != ir.Lo {
		return false
	}
	root, _ := l.SplitOffset(l.Arg(low, 0))
	return root == base && (l.Op(high) == ir.Const || l.Op(high) == ir.Param)
}

// link writes the address of the next instruction.
func (l *lifter) link() {
	if part := l.u.PartOf(l.Site); l.inst.Op == isa.SGetpcB64 && part != 0 && part == l.u.FetchOffset {
		l.report.Warn(l.Site, reflection.WarnMachineState, "a fetch shader's own address is not known, so constants that it reads through this one are wrong")
	}
	l.write(isa.Dst, l.codeAddress(l.Site+uint32(l.inst.Size)))
}

func (l *lifter) jump() {
	low := l.word(isa.Src0, 0)
	l.setScalar(regTarget, low)
	if source := l.arg(isa.Src0); source.Kind == isa.Scalar && l.leavesProgram(low, l.storedScalar(source.Reg+1)) {
		l.report.Warn(l.Site, reflection.WarnCodeAddress, "the low word of its target is that of an address in the program, but the high word is not; it is followed as if both were")
	}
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
