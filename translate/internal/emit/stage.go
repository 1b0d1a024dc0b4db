package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// stageState is what the emitter has declared of the stage's interface.
type stageState struct{}

func (e *emitter) declareStage() {
	size := e.layout.Group
	e.EntryPoint(spirv.ExecutionModelGLCompute, e.main, EntryPoint)
	e.ExecutionMode(e.main, spirv.ExecutionModeLocalSize(size[0], size[1], size[2]))
	if e.layout.Subgroup != 0 {
		e.need(reflection.SubgroupSizeControl)
		e.need(reflection.ComputeFullSubgroups)
		if e.u.Device.Has(reflection.ShaderMaximalReconvergence) {
			e.ExecutionMode(e.main, spirv.ExecutionModeMaximallyReconvergesKHR())
			e.need(reflection.ShaderMaximalReconvergence)
		}
	}
}

// stage writes an input or an output of a graphics stage.
func (e *emitter) stage(_ ir.Value, in *ir.Inst) spirv.Value {
	panic(in.Op.String() + " reached the emitter")
}
