package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// memoryState is what the emitter has declared for memory.
type memoryState struct{}

// startMemory runs at the top of the main function. The addressing model is
// Logical until MemoryModel is called again. An invocation holds the scratch
// memory of layout.Lanes lanes, and out.WorkgroupBytes is set here.
func (e *emitter) startMemory() {}

// memory writes a memory operation whose predicate holds. Code that makes
// blocks in the main function starts them with begin.
func (e *emitter) memory(_ ir.Value, in *ir.Inst) spirv.Value {
	panic(in.Op.String() + " reached the emitter")
}
