package flow

import "github.com/wavelift/wavelift/isa"

// FirstVector is the number of v0 in a set of registers. Scalar registers have their isa.Reg.
const FirstVector = 160

// FirstAccumulator is the number of a0, the first accumulation register.
const FirstAccumulator = FirstVector + 256

// NumRegisters is one more than the number of the last register.
const NumRegisters = FirstAccumulator + 256

// Registers is a set of registers.
type Registers [(NumRegisters + 63) / 64]uint64

// Add adds one register.
func (r *Registers) Add(reg int) { r[reg/64] |= 1 << (reg % 64) }

// Has reports whether reg is in the set.
func (r *Registers) Has(reg int) bool { return r[reg/64]>>(reg%64)&1 != 0 }

// AddAll adds the registers of another set.
func (r *Registers) AddAll(other *Registers) {
	for i := range r {
		r[i] |= other[i]
	}
}

// span is the registers of an operand.
type span struct {
	first uint16
	count uint8
}

func spanOf(o *isa.Operand) span {
	switch o.Kind {
	case isa.Scalar:
		return span{uint16(o.Reg), o.Width}
	case isa.Vector:
		if o.Acc {
			return span{FirstAccumulator + uint16(o.Reg), o.Width}
		}
		return span{FirstVector + uint16(o.Reg), o.Width}
	}
	return span{}
}
