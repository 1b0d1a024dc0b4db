package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Workgroups draw their numbers from the first word of the memory for the launch order, which is the emitter's business.
// A wave may release the unit in each of four rounds, and each further word counts the waves that have done so in one.
const (
	releasedOffset = 4
	rounds         = (reflection.LaunchOrderBytes - releasedOffset) / 4
	// pastDone is added to the round of a wave that is done. It still passes through the later rounds, lest it hold up other waves there.
	pastDone = 1 << 8
)

// launchNumber counts the waves from the first of the dispatch, as if every workgroup were whole.
func (l *lifter) launchNumber() ir.Value {
	return l.Add(l.MulK(l.Make(ir.GroupNumber, ir.I32, 0), l.u.Waves()), l.waveID())
}

// orderedCount is one try. The flow graph repeats it until the wave's turn has come.
func (l *lifter) orderedCount() {
	if !l.u.Stage.Workgroup {
		l.report.Warn(l.Site, reflection.WarnLaunchOrder, "a "+string(l.u.Context.Stage)+" shader's waves have no order on the host, and are served as they come")
		l.write(isa.Dst, l.countInOrder(ir.True))
		return
	}
	l.report.Warn(l.Site, reflection.WarnLaunchOrder, "workgroups take their ids from a counter as they start, and wait for the earlier ones; "+
		"that ends only if the device keeps running those that have started, which Vulkan does not promise")
	round := ir.Zero
	if l.graph.CountsInRounds {
		round = l.scalar(regRound)
	}
	counter := l.Add(l.suppliedAddress(ir.LaunchOrder, 2), l.ZExt(l.ShlK(l.AndK(round, rounds-1), 2)))
	released := target{access: gdsAccess.Sized(4), when: l.EqK(l.laneID(), 0), address: l.AddK(counter, releasedOffset)}
	number := l.launchNumber()
	early := l.ULt(l.Make(ir.ReadLane, ir.I32, 0, l.loadAt(released), ir.Zero), number)
	l.taken = l.And(l.issues(), early)
	served := l.And(l.issues(), l.Not(early))
	l.Make(ir.Fence, ir.Void, uint32(ir.Acquires|ir.Coherent), ir.True)
	counts := l.And(served, l.ULt(round, l.U32(pastDone)))
	old := l.countInOrder(counts)
	if l.arg(isa.Dst).Reg == l.arg(isa.Data).Reg || l.graph.CountsInRounds {
		old = l.Select(counts, old, l.vgpr(l.arg(isa.Dst).Reg))
	}
	l.write(isa.Dst, old)
	if guest.OrderedCountRelease.In(uint32(l.inst.Offset)) == 0 {
		return
	}
	if l.graph.CountsInRounds {
		l.leaveRound(round, served)
	}
	l.Make(ir.Fence, ir.Void, uint32(ir.Acquires|ir.Coherent), ir.True)
	released.access, released.when = l.doing(released.access, ir.AtomicUMax), l.And(released.when, served)
	l.atomicAt(released, l.AddK(number, 1), ir.Zero)
}

// leaveRound takes a wave that is served to the next round. It stays in the last.
func (l *lifter) leaveRound(round, served ir.Value) {
	goesOn := l.And(served, l.Not(l.EqK(l.AndK(round, rounds-1), rounds-1)))
	next := l.Add(round, l.Bit(goesOn))
	if guest.OrderedCountDone.In(uint32(l.inst.Offset)) != 0 {
		l.taken, next = l.Or(l.taken, goesOn), l.Select(served, l.Or(next, l.U32(pastDone)), next)
	}
	l.setScalar(regRound, next)
}

// countInOrder makes the atomic, if the wave is served, and returns the old value.
func (l *lifter) countInOrder(served ir.Value) ir.Value {
	fields, op := uint32(l.inst.Offset), ir.AtomicAdd
	if guest.OrderedCountSwap.In(fields) != 0 {
		op = ir.AtomicSwap
	}
	index, lanes := l.U32(guest.OrderedCountCounter.In(fields)), l.And(l.counted(), served)
	if l.u.Stage.Quads {
		index = l.Add(index, l.m0Field(guest.OrderedWavePacker))
	}
	more := guest.OrderedCountMoreDwords.In(fields)
	if more == 0 {
		return l.onceForLanes(l.counter(l.ShlK(index, 2), op, lanes), l.read(isa.Data))
	}
	l.report.Warn(l.Site, reflection.WarnUnconfirmed, "the manual has no ordered count of several dwords; each of the first lanes gets a counter, as Mesa expects")
	lanes = l.And(lanes, l.ULe(l.laneID(), l.U32(more)))
	return l.atomicAt(l.counter(l.ShlK(l.Add(index, l.laneID()), 2), op, lanes), l.read(isa.Data), ir.Zero)
}
