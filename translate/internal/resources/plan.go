package resources

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Plan tells lowering how to make the accesses whose descriptor or pointer is traced. It is good until the next Bind.
type Plan struct {
	buffers []Buffer
	// routes is indexed by value, and is empty if no access has one.
	routes []Route
	fields []field
}

// Route returns the way of an access, and its buffer. That is nil for one that is to be made as it stands.
func (p *Plan) Route(v ir.Value) (Route, *Buffer) {
	if len(p.routes) == 0 || p.routes[v].buffer == 0 {
		return Route{}, nil
	}
	return p.routes[v], &p.buffers[p.routes[v].buffer-1]
}

// A Route is how one access reaches its buffer.
type Route struct {
	Way Way
	// OwnFormat says that the access converts by the descriptor's format, which is no longer among its operands.
	OwnFormat bool
	// components has a bit for each that the program takes from a formatted load.
	components uint8
	buffer     uint16
	// Offset is what a load through a pointer adds to its operand, which is an offset into the buffer.
	Offset uint32
}

// A Way says whether an access goes through a binding, and what stands for the hardware's range check.
type Way uint8

// The ways.
const (
	ByAddress Way = iota
	// DeviceChecksBytes and DeviceChecksIndex leave the check to the end of the binding.
	// The hardware checks the offset in bytes, or the index of a record that holds the whole access.
	DeviceChecksBytes
	DeviceChecksIndex
	ModuleChecks
)

// A Buffer is a traced descriptor, or the constants behind a traced pointer.
type Buffer struct {
	// Kind and Number describe its binding, if it has one. The bound buffers are numbered from 1.
	Kind   reflection.BindingKind
	Number int
	// Start is the parameter that says where an OffsetBuffer's range starts.
	Start ir.Parameter

	// Given says that the host gives the descriptor's Words, and its Size for the scalar unit, as parameters.
	// A pointer has two words, to which Origin is added.
	Given  bool
	Words  [4]Operand
	Size   Operand
	Origin int32

	// Fixed says that the half of word 1 above the address, and word 3, are compiled in.
	Fixed        bool
	Word1, Word3 uint32
	// Aligned says that the address is known to be a multiple of 4.
	Aligned bool
	// Wide says that its range starts and ends at multiples of 16 bytes in its binding, whose end is the range check.
	Wide bool
}

// An Operand is a word that is known before the module runs.
type Operand struct {
	source   ir.Parameter
	n        uint32
	constant bool
}

// In returns the word as a value.
func (o Operand) In(f *ir.Func) ir.Value {
	if o.constant {
		return f.U32(o.n)
	}
	return f.Param(o.source + ir.Parameter(o.n))
}

// operand takes a word from the user data if it is there, since the module may have that parameter anyway.
func (t *tracer) operand(s step) Operand {
	switch at := &t.steps[s]; {
	case at.Op == reflection.StepConstant:
		return Operand{n: at.Value, constant: true}
	case at.Op == reflection.StepParameter && at.Source == reflection.UserData:
		return Operand{source: ir.UserData, n: at.Value}
	}
	return Operand{source: ir.TraceValue, n: uint32(s)}
}
