// Package lift turns guest instructions into SSA for the exact machine: a value
// is uniform or per-lane, masks are integers, and the whole wave takes every branch.
// A program that uses EXEC only in a few idioms can be lifted for a lane alone instead.
//
// Each operation has one meaning, a method of [lifter] that reads operands by
// role. It knows nothing of the wave model.
package lift

import (
	"slices"
	"sync"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Lifter lifts programs. It keeps its storage between uses.
type Lifter struct{ l lifter }

type lifter struct {
	*ir.Func
	u      *unit.Unit
	graph  *flow.Graph
	report *report.Report
	chip   *guest.Chip
	ops    *opTables

	// inst is the instruction being lifted. Its offset is Site.
	inst  *isa.Inst
	spare isa.Inst
	// second is the second operation of a dual instruction.
	second isa.Inst
	// taken is the condition of a branch instruction.
	taken ir.Value
	// traps lists the sites of those that report to the host.
	traps []uint32

	state
	joiner
	aloneState
	floatState
	memoryState
	feedState
	parameterState
}

// A meaning lifts l.inst.
type meaning func(l *lifter)

// Result is what the lifter saw that its IR does not show.
type Result struct {
	// ReadsApertures says that the program reads where LDS or scratch memory lies among flat addresses.
	ReadsApertures bool
	// PrivateLDS says that accesses to LDS wait for a place in scratch memory.
	PrivateLDS bool
	// Traps lists the offsets of the instructions that report to the host, in order.
	Traps []uint32
	// ReadsUnloaded says that the IR has an [ir.Unloaded] value.
	ReadsUnloaded bool
}

// Lift builds f from the graph, and reports what cannot be lifted.
func (x *Lifter) Lift(u *unit.Unit, graph *flow.Graph, f *ir.Func, to *report.Report) Result {
	x.l.start(u, graph, f, to, false)
	return x.l.lift()
}

// LiftAlone is Lift for a lane that runs alone, and gives what the lane model would leave of the exact machine.
// It reports false if the program does not keep to the idioms that allow that. The result
// must then pass [Lifter.HoldsAlone].
func (x *Lifter) LiftAlone(u *unit.Unit, graph *flow.Graph, f *ir.Func, to *report.Report) (Result, bool) {
	l := &x.l
	if l.start(u, graph, f, to, true); !l.findIdioms() {
		return Result{}, false
	}
	result := l.lift()
	return result, !l.gaveUp && (!l.idioms.readOnly || !slices.ContainsFunc(f.Pinned, l.writesMemory))
}

// HoldsAlone reports whether the live values of what LiftAlone gave are all the lane's own.
// A weight that is left over needs the analysis too, which can tell whether it is used.
func (*Lifter) HoldsAlone(live *ir.Liveness) bool {
	return !live.HasAny(ir.Foreign, ir.Any, ir.Ballot, ir.LaneBit, ir.ReadLane, ir.ReadFirst, ir.WriteLane, ir.Weight)
}

func (l *lifter) writesMemory(v ir.Value) bool {
	in := l.At(v)
	return in.Op.Is(ir.Effect) && (in.Op.IsImage() || in.Op.IsAccess() && in.Access().Space() != ir.Scratch)
}

func (l *lifter) start(u *unit.Unit, graph *flow.Graph, f *ir.Func, to *report.Report, alone bool) {
	l.Func, l.u, l.graph, l.report, l.alone = f, u, graph, to, alone
	l.chip, l.ops = guest.Of(u.Context.Arch), tables()
	l.everywhere, l.loopsExport, l.spreads = flow.Registers{}, false, false
	l.everywhere.Add(int(isa.SCC))
	if slices.ContainsFunc(graph.Blocks, func(b flow.Block) bool { return b.Kind > flow.Branch && b.Kind != flow.Exit }) {
		l.everywhere.Add(int(regSelector))
		l.everywhere.Add(int(regTarget))
	}
}

func (l *lifter) lift() Result {
	for start := l.report.Mark(); !l.attempt() && !l.gaveUp; {
		l.report.Rewind(start)
	}
	slices.Sort(l.traps)
	return Result{ReadsApertures: l.readsApertures || l.arguments.ReadsApertures, ReadsUnloaded: l.readsUnloaded, PrivateLDS: l.privateLDS, Traps: slices.Compact(l.traps)}
}

// attempt reports false if a loop turned out to change a register that has no
// phi at its header. The next attempt gives that register one in every loop.
func (l *lifter) attempt() bool {
	l.spare, l.inst, l.traps = isa.Inst{}, &l.spare, l.traps[:0]
	l.Reset(3*l.graph.Instructions + 64)
	l.startJoins()
	l.startFloats()
	l.startMemory()
	l.loads = l.loads[:0]
	for b := range ir.BlockID(len(l.graph.Blocks)) {
		block := &l.graph.Blocks[b]
		l.Site = block.Start
		l.Open(b)
		if b == 0 {
			l.startAlone()
			l.enterProgram()
		} else {
			l.enterBlock(b)
		}
		l.taken = ir.False
		l.run(block)
		l.finishBlock(b)
		if l.leaveBlock(b); l.gaveUp {
			return false
		}
	}
	l.Close()
	l.finishFloats()
	return l.complete
}

func (l *lifter) run(block *flow.Block) {
	insts, _ := l.graph.Decoded(block)
	for i, offset := 0, block.Start; offset < block.End; i, offset = i+1, offset+uint32(l.inst.Size) {
		var inst *isa.Inst
		if l.Site = offset; i < len(insts) {
			inst = &insts[i]
		} else {
			inst = l.graph.Inst(l.u, offset, &l.spare)
		}
		if inst == nil || inst.Op == 0 {
			return // the graph has reported it
		}
		l.inst = inst
		switch lift := l.ops.meanings[inst.Op]; {
		case lift == nil:
			l.refuse(Refusal(l.inst.Op))
		case !l.checkEncoding():
		case inst.Encoding == isa.VOPD:
			l.dual(lift)
		case (inst.Encoding == isa.DS || inst.LDS || inst.Args[isa.Src0].Kind == isa.Special) && l.lacksLDS():
			l.refuse(reasonLDS)
		case l.u.Context.SharedVGPRs != 0 && l.writesSharedVGPR():
			l.inHalves(lift)
		case l.regs[regSkip] != ir.Zero && isVector(inst.Op):
			l.unlessSkipped(lift)
		default:
			l.lanes = ir.None
			lift(l)
		}
	}
}

func (l *lifter) finishBlock(b ir.BlockID) {
	from, block := &l.graph.Blocks[b], &l.Blocks[b]
	block.Site = l.Site
	switch from.Kind {
	case flow.Branch:
		if block.Cond = l.taken; l.Op(l.taken) == ir.Not {
			block.Cond, block.Succs = l.Arg(l.taken, 0), [2]ir.BlockID{block.Succs[1], block.Succs[0]}
		}
		if l.Op(block.Cond) == ir.Any {
			l.giveUp()
		}
	case flow.TestTarget, flow.TestTargetBelow:
		block.Cond = l.testTarget(from.Kind, from.Key)
	case flow.TestSelector:
		block.Cond = l.ULt(l.scalar(regSelector), l.U32(from.Key))
	case flow.SetSelector:
		l.setScalar(regSelector, l.U32(from.Key))
	case flow.Launch:
		exists := l.ULt(l.waveID(), l.Bounded(ir.WaveCount, 0, l.u.Waves()))
		l.setScalar(regSelector, l.Bit(exists))
		if len(l.graph.Shared.Polls) > 0 {
			// A barrier's first vote must be true in some wave, since that sets the word that holds it.
			l.setScalar(regSelector, l.Select(exists, l.U32(flow.Yielded+1), ir.Zero))
		}
	case flow.Meet:
		block.Cond = l.Make(ir.Barrier, ir.Bool, 0, l.Not(l.EqK(l.scalar(regSelector), flow.Ended)))
	case flow.Hold:
		yielded := l.Not(l.ULt(l.scalar(regSelector), l.U32(flow.Yielded)))
		block.Cond = l.And(l.Make(ir.Barrier, ir.Bool, 0, yielded), l.Not(yielded))
		l.setScalar(regSelector, l.And(l.scalar(regSelector), l.U32(flow.Yielded-1)))
	case flow.Exit:
		l.leaveProgram()
	}
}

// refuse records that the current instruction cannot be translated.
func (l *lifter) refuse(reason string) { l.report.Refuse(l.Site, reason) }

// opTables has what is known of each operation.
type opTables struct {
	meanings [isa.NumOps]meaning
	habits   [isa.NumOps]habit
}

var tables = sync.OnceValue(func() *opTables {
	all := new(opTables)
	for op := range isa.Op(isa.NumOps) {
		if all.meanings[op] = meaningOf(op); all.meanings[op] != nil {
			all.habits[op] = habitOf(op)
		}
	}
	return all
})

// meaningOf returns nil for an operation that is refused.
func meaningOf(op isa.Op) meaning {
	if m := waveMeanings[op]; m != nil {
		return m
	}
	if m := stageMeaning(op); m != nil {
		return m
	}
	if m := aluMeaning(op); m != nil {
		return m
	}
	if m := matrixMeaning(op); m != nil {
		return m
	}
	if m := imageMeaning(op); m != nil {
		return m
	}
	return memoryMeaning(op)
}

// waveMeanings holds the operations on the wave itself: its flow, its modes and its lanes.
var waveMeanings = [isa.NumOps]meaning{
	isa.SNop: nothing, isa.VNop: nothing, isa.VPipeflush: nothing, isa.VClrexcp: nothing,
	isa.SWaitcntDepctr: nothing, isa.SWaitcntExpcnt: nothing, isa.SWaitIdle: nothing,
	isa.SWaitcnt: (*lifter).wait, isa.SWaitcntLgkmcnt: (*lifter).wait,
	isa.SWaitcntVmcnt: (*lifter).wait, isa.SWaitcntVscnt: (*lifter).wait,
	isa.SWaitLoadcnt: (*lifter).wait, isa.SWaitSamplecnt: (*lifter).wait, isa.SWaitBvhcnt: (*lifter).wait, isa.SWaitKmcnt: (*lifter).wait,
	isa.SWaitStorecnt: (*lifter).wait, isa.SWaitLoadcntDscnt: (*lifter).wait, isa.SWaitStorecntDscnt: (*lifter).wait,
	isa.SWaitDscnt: nothing, isa.SWaitExpcnt: nothing, isa.SWaitEvent: nothing, isa.SDelayAlu: nothing, isa.SSleepVar: nothing,
	isa.SClause: nothing, isa.SInstPrefetch: nothing, isa.SIcacheInv: nothing, isa.SVersion: nothing,
	isa.SSetprio: nothing, isa.SSleep: nothing, isa.SWakeup: nothing,
	isa.SIncperflevel: nothing, isa.SDecperflevel: nothing, isa.STtracedata: nothing, isa.STtracedataImm: nothing,
	// No debugger is attached, so these never branch.
	isa.SCbranchCdbgsys: nothing, isa.SCbranchCdbguser: nothing,
	isa.SCbranchCdbgsysOrUser: nothing, isa.SCbranchCdbgsysAndUser: nothing,

	isa.SEndpgm: nothing, isa.SEndpgmSaved: nothing, isa.SEndpgmOrderedPsDone: nothing, isa.SBranch: nothing,
	isa.SCbranchScc0: (*lifter).branch, isa.SCbranchScc1: (*lifter).branch,
	isa.SCbranchVccz: (*lifter).branch, isa.SCbranchVccnz: (*lifter).branch,
	isa.SCbranchExecz: (*lifter).branch, isa.SCbranchExecnz: (*lifter).branch,
	isa.SSubvectorLoopBegin: (*lifter).beginSubvector, isa.SSubvectorLoopEnd: (*lifter).endSubvector,
	isa.SGetpcB64: (*lifter).link, isa.SCallB64: (*lifter).link,
	isa.SSetpcB64: (*lifter).jump, isa.SSwappcB64: (*lifter).jump,
	isa.SCbranchIFork: (*lifter).fork, isa.SCbranchGFork: (*lifter).fork, isa.SCbranchJoin: (*lifter).joinFork,
	isa.STrap: (*lifter).trap, isa.SSethalt: (*lifter).trap, isa.SSetkill: (*lifter).trap, isa.SSendmsghalt: (*lifter).trap,
	isa.SCodeEnd: (*lifter).trap, isa.VIllegal: (*lifter).trap,
	isa.DsAddGsRegRtn: (*lifter).changeGSRegister, isa.DsSubGsRegRtn: (*lifter).changeGSRegister,
	isa.DsOrderedCount: (*lifter).orderedCount,
	isa.SBarrier:       (*lifter).barrier, isa.SSendmsg: (*lifter).sendMessage,
	isa.SBarrierSignal: (*lifter).signalBarrier, isa.SBarrierSignalIsfirst: (*lifter).signalBarrier, isa.SBarrierWait: (*lifter).waitForBarrier,
	isa.SSendmsgRtnB32: (*lifter).askMessage, isa.SSendmsgRtnB64: (*lifter).askMessage, isa.SAllocVgpr: (*lifter).allocateVGPRs,
	isa.SGetWaveidInWorkgroup: (*lifter).getWaveID,

	isa.SGetregB32: (*lifter).getRegister, isa.SSetregB32: (*lifter).setRegister, isa.SSetregImm32B32: (*lifter).setRegister,
	isa.SRoundMode: (*lifter).setFloatMode, isa.SDenormMode: (*lifter).setFloatMode, isa.SSetvskip: (*lifter).setSkip,
	isa.SSetGprIdxOn: (*lifter).setIndexing, isa.SSetGprIdxOff: (*lifter).setIndexing,
	isa.SSetGprIdxIdx: (*lifter).setIndexing, isa.SSetGprIdxMode: (*lifter).setIndexing,

	isa.SMovrelsB32: (*lifter).moveScalarRelative, isa.SMovrelsB64: (*lifter).moveScalarRelative,
	isa.SMovreldB32: (*lifter).moveScalarRelative, isa.SMovreldB64: (*lifter).moveScalarRelative,
	isa.SMovrelsd2B32: (*lifter).moveScalarRelative,
	isa.VSwapB32:      (*lifter).swap, isa.VSwaprelB32: (*lifter).swap, isa.VSwapB16: (*lifter).swapHalves,

	isa.VReadlaneB32: (*lifter).readLane, isa.VReadfirstlaneB32: (*lifter).readFirstLane,
	isa.VWritelaneB32:  (*lifter).writeLane,
	isa.VMbcntLoU32B32: (*lifter).countBelow, isa.VMbcntHiU32B32: (*lifter).countBelow,
	isa.VPermlane16B32: (*lifter).permuteRow, isa.VPermlanex16B32: (*lifter).permuteRow,
	isa.VPermlane16VarB32: (*lifter).permuteRow, isa.VPermlanex16VarB32: (*lifter).permuteRow,
	isa.VPermlane64B32: (*lifter).swapWaveHalves, isa.DsBpermuteFiB32: (*lifter).gather,
	isa.DsSwizzleB32: (*lifter).swizzle, isa.DsBpermuteB32: (*lifter).gather, isa.DsPermuteB32: (*lifter).scatter,
}

// nothing is the meaning of waits and hints, and of what the flow graph has already expressed.
func nothing(*lifter) {}
