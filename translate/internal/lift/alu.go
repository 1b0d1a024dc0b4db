package lift

import "github.com/wavelift/wavelift/isa"

// floatState is what the lifter has seen of float instructions.
type floatState struct{}

func (l *lifter) startFloats()  {}
func (l *lifter) finishFloats() {}

// aluMeaning returns the meaning of a scalar, vector, compare or packed operation, or nil.
func aluMeaning(isa.Op) meaning { return nil }
