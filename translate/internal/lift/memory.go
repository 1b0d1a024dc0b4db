package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// memoryMeaning returns the meaning of a memory operation, or nil.
func memoryMeaning(isa.Op) meaning { return nil }

// enterKernel replaces the user SGPRs of a code object's kernel that the host does not supply.
func (l *lifter) enterKernel() {}

// ldsDirect returns the value of the lds_direct source.
func (l *lifter) ldsDirect() ir.Value { return ir.Zero }
