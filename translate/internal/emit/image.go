package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// imageState is what the emitter has declared of images and samplers.
type imageState struct{}

func (e *emitter) startImages() {}

// image writes an operation on a descriptor or an image.
func (e *emitter) image(_ ir.Value, in *ir.Inst) spirv.Value {
	panic(in.Op.String() + " reached the emitter")
}
