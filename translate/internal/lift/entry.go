package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/reflection"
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
	if l.chip.ArchitectedScratch {
		l.setScalars(isa.FlatScratchLo, l.Select(ir.Truth(l.u.HasScratch()), l.U64(uint64(reflection.PrivateAperture)<<32), l.U64(0)))
	}
	if l.u.Program.Kernel != nil {
		l.enterKernel()
	}
	if entries[l.u.Stage.Entry](l); l.u.Program.Kernel != nil {
		l.preloadArguments()
	}
}

func (l *lifter) enterCompute() {
	u, c := l.u, l.u.Context.Compute
	next := isa.Reg(u.Context.UserSGPRs)
	if l.chip.GroupIDsInTemporaries {
		l.enterTemporaries()
	}
	for axis, loaded := range c.GroupIDs {
		if loaded && !l.chip.GroupIDsInTemporaries {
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

	packed := ir.Zero
	for axis := range c.ThreadIDComponents {
		id := l.Bounded(ir.ThreadID, axis, u.Group[axis]-1)
		if l.chip.PackedThreadIDs {
			packed = l.Or(packed, l.ShlK(id, [...]guest.Field{guest.ThreadIDsX, guest.ThreadIDsY, guest.ThreadIDsZ}[axis].Shift()))
			l.setWholeVGPR(0, packed)
		} else {
			l.setWholeVGPR(isa.Reg(axis), id)
		}
	}
	l.setEntryExec(l.holdsThread())
}

// enterTemporaries loads the workgroup's ids and the wave's number. Either of y and z brings the other's field, but z is zero unless it is asked for.
func (l *lifter) enterTemporaries() {
	const first = isa.TTMP0 + 7
	asked := l.u.Context.Compute.GroupIDs
	place := func(f guest.Field, v ir.Value) ir.Value { return l.ShlK(l.AndK(v, uint64(f.Max())), f.Shift()) }
	id := func(axis uint32) ir.Value { return l.GroupInGrid(axis, l.u.InParts) }
	info := place(guest.TemporariesWaveID, l.waveID())
	if asked[1] || asked[2] {
		yz := place(guest.TemporariesGroupY, id(1))
		if asked[2] {
			yz = l.Or(yz, place(guest.TemporariesGroupZ, id(2)))
		}
		l.setScalar(first+isa.Reg(guest.TemporariesGroupY.Word()), yz)
		info = l.OrK(info, uint64(guest.TemporariesGridYZValid.Mask()))
	}
	l.setScalar(first+isa.Reg(guest.TemporariesWaveID.Word()), info)
	l.setScalar(first+isa.Reg(guest.TemporariesGroupX.Word()), id(0))
}

// loadScratchOffset gives a program that can have scratch memory the wave's offset in it. That is zero, since the memory is the invocation's own.
func (l *lifter) loadScratchOffset(r isa.Reg) {
	if (l.u.HasScratch() || l.u.Program.Kernel != nil) && !l.chip.ArchitectedScratch {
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
		return op != isa.DsSwizzleB32 && op != isa.DsBpermuteB32 && op != isa.DsBpermuteFiB32 && op != isa.DsPermuteB32 && op != isa.DsNop
	}
	source := l.arg(isa.Src0)
	return l.inst.LDS || source.Kind == isa.Special && source.Reg == isa.LDSDirect
}
