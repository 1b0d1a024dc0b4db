package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// floatState is what the emitter has declared for floats.
type floatState struct{}

func (e *emitter) startFloats()  {}
func (e *emitter) finishFloats() {}

// float writes a float operation.
func (e *emitter) float(_ ir.Value, in *ir.Inst) spirv.Value {
	panic(in.Op.String() + " reached the emitter")
}
