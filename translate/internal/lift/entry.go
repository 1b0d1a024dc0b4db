package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
)

// entries has the function that sets each layout of entry registers, but for the user data.
var entries = [stage.NumEntries]func(*lifter){
	stage.ThreadIDs: (*lifter).enterCompute, stage.PixelInputs: (*lifter).enterPixel,
	stage.VertexIDs: (*lifter).enterVertex, stage.PrimitiveAndVertexIDs: (*lifter).enterPrimitive,
	stage.InputPoint: (*lifter).enterLocal, stage.OutputPoint: (*lifter).enterHull, stage.BothPoints: (*lifter).enterMergedHull,
	stage.RingVertex: (*lifter).enterExport, stage.RingPrimitive: (*lifter).enterGeometry, stage.VertexAndPrimitive: (*lifter).enterMergedGeometry,
	stage.EmittedVertex: (*lifter).enterCopy, stage.StoredVertex: (*lifter).enterStored,
}

// enterProgram sets the registers that the hardware loads.
func (l *lifter) enterProgram() {
	l.feedState = feedState{}
	l.enterMode()
	if l.graph.CountsInRounds {
		l.setScalar(regRound, ir.Zero)
	}
	for i := range l.u.Context.UserSGPRs {
		l.setScalar(l.u.Stage.FirstUserSGPR+isa.Reg(i), l.Param(ir.UserData+ir.Parameter(i)))
	}
	if l.u.Program.Kernel != nil {
		l.enterKernel()
	}
	entries[l.u.Stage.Entry](l)
}

func (l *lifter) enterCompute() {
	u, c := l.u, l.u.Context.Compute
	next := isa.Reg(u.Context.UserSGPRs)
	for axis, loaded := range c.GroupIDs {
		if loaded {
			l.setScalar(next, l.GroupInGrid(uint32(axis), u.InParts))
			next++
		}
	}
	if c.GroupInfo {
		fields := &l.chip.GroupInfo
		first := l.Select(l.EqK(l.waveID(), 0), l.U32(fields.FirstWave.Mask()), ir.Zero)
		// Drivers leave the ordered append term as the wave's number.
		info := l.Or(l.Or(l.Bounded(ir.WaveCount, 0, u.Waves()), l.ShlK(l.waveID(), fields.OrderedAppendTerm.Shift())), first)
		if fields.WaveID.Exists() {
			info = l.Or(info, l.ShlK(l.waveID(), fields.WaveID.Shift()))
		}
		if term := fields.OrderedAppendTerm; l.graph.CountsInOrder {
			info = l.insertField(info, l.launchNumber(), term.Shift(), term.Width())
		}
		l.setScalar(next, info)
		next++
	}
	l.loadScratchOffset(next)

	for axis := range c.ThreadIDComponents {
		l.setWholeVGPR(isa.Reg(axis), l.Bounded(ir.ThreadID, axis, u.Group[axis]-1))
	}
	l.setEntryExec(l.holdsThread())
}

// loadScratchOffset gives a program that can have scratch memory the wave's offset in it. That is zero, since the memory is the invocation's own.
func (l *lifter) loadScratchOffset(r isa.Reg) {
	if l.u.HasScratch() || l.u.Program.Kernel != nil {
		l.setScalar(r, ir.Zero)
	}
}

// holdsThread returns whether this lane of a compute shader does.
func (l *lifter) holdsThread() ir.Value {
	if l.u.HasAbsentLanes() {
		return l.Make(ir.Present, ir.Bool, 0)
	}
	return ir.True
}

func (l *lifter) setEntryExec(active ir.Value) {
	l.regs[isa.ExecHi] = ir.Zero
	l.setMask(isa.ExecLo, active)
}

// leaveProgram is the last thing that a wave does.
func (l *lifter) leaveProgram() {
	if len(l.Blocks[l.Current()].Preds) == 0 {
		return // the program never ends
	}
	exporters[l.u.Stage.Exports].leave(l)
}

// outlivesProgram reports whether leaveProgram reads a register.
func (l *lifter) outlivesProgram(i int) bool { return i >= l.firstExport }

// reasonLDS cites the rule of Vulkan that stands in the way.
const reasonLDS = "it reaches LDS, and only compute and mesh stages have workgroup memory (VUID-StandaloneSpirv-None-04645); " +
	"if each lane only spills there, ask for private memory with --pixel-lds private"

// lacksLDS reports whether the instruction reaches LDS in a stage that has no workgroup.
func (l *lifter) lacksLDS() bool {
	if l.u.HasLDS() || l.u.PrivateLDS != 0 || l.inst.GDS {
		return false
	}
	if op := l.inst.Op; op.Family() == isa.FamilyLDS {
		return op != isa.DsSwizzleB32 && op != isa.DsBpermuteB32 && op != isa.DsPermuteB32 && op != isa.DsNop
	}
	source := l.arg(isa.Src0)
	return l.inst.LDS || source.Kind == isa.Special && source.Reg == isa.LDSDirect
}
