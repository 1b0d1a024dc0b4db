// Package emit writes host IR as a SPIR-V module.
package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/budget"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lanes"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/structure"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// EntryPoint is the name of every module's entry point.
const EntryPoint = "main"

// Input is a function that is ready to be written.
type Input struct {
	Unit     *unit.Unit
	Func     *ir.Func
	Schedule *ir.Schedule
	Plan     *structure.Plan
	Layout   lanes.Layout
	// LocalBarriers says that barriers need order only the accesses to LDS.
	LocalBarriers bool
	// PrivateLDS is the bytes of LDS that follow each lane's scratch memory.
	PrivateLDS uint32
	// LDSInBuffer puts a workgroup's LDS in memory that the host supplies.
	LDSInBuffer bool
	// CountsInRounds says that a wave may have several turns at ordered counts.
	CountsInRounds bool
	// Listed asks for debug information. It holds the offset of every guest instruction, in order.
	Listed []uint32
}

// Emitter writes modules. It keeps its storage between uses.
type Emitter struct{ e emitter }

type emitter struct {
	*spirv.Builder
	u             *unit.Unit
	f             *ir.Func
	schedule      *ir.Schedule
	plan          *structure.Plan
	layout        lanes.Layout
	localBarriers bool
	// out is the reflection, to which the emitter adds what the module needs.
	out  *reflection.Reflection
	main spirv.Func

	valueState
	pairState
	controlState
	inputState
	memoryState
	groupState
	floatState
	routineState
	stageState
	imageState
	debugState
}

// Emit returns the module, and completes its reflection.
func (x *Emitter) Emit(in Input, out *reflection.Reflection) ([]uint32, error) {
	e := &x.e
	if e.Builder == nil {
		e.Builder = spirv.NewBuilder(spirv.Version16)
	} else {
		e.Reset(spirv.Version16)
	}
	e.u, e.f, e.schedule, e.plan, e.layout, e.out = in.Unit, in.Func, in.Schedule, in.Plan, in.Layout, out
	e.localBarriers, e.ldsInBuffer, e.privateLDS = in.LocalBarriers && !in.LDSInBuffer, in.LDSInBuffer, in.PrivateLDS
	e.inRounds = in.CountsInRounds
	defer func() { e.out = nil }()

	e.startDebug(in.Listed)
	e.types = [ir.NumTypes]spirv.Type{}
	e.startPairs()
	e.startValues()
	e.startRoutines()
	e.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelVulkan)
	e.main = e.Function(e.TypeVoid(), spirv.FunctionControlNone, e.TypeFunction(e.TypeVoid()))
	e.declareStage()
	e.label = e.Label()
	e.startInputs()
	e.startStage()
	e.startMemory()
	e.startFloats()
	e.startImages()
	e.startGroup()
	e.body()
	e.FunctionEnd()
	e.debugState = debugState{}
	e.finishImages()
	if err := e.finishRoutines(); err != nil {
		return nil, err
	}
	e.finishMarks()
	e.finishFloats()

	words, err := e.Finish()
	if err != nil {
		budget.CheckID(uint32(e.NewValue()), report.NoSite)
	}
	e.listFeatures()
	return words, err
}
