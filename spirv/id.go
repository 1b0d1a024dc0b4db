package spirv

import "fmt"

// ID is a result ID of any kind. Zero is never defined.
type ID uint32

// Type is the ID of a type.
type Type ID

// Value is the ID of a constant, a variable, the result of a computation, or
// anything else that is not a type, a label or a function.
type Value ID

// Label is the ID of a block.
type Label ID

// Func is the ID of a function.
type Func ID

// Ref is an [ID], [Type], [Value], [Label] or [Func], where any of them will do.
type Ref interface{ ref() }

func (ID) ref()    {}
func (Type) ref()  {}
func (Value) ref() {}
func (Label) ref() {}
func (Func) ref()  {}

// refWord switches on the type because a method call would move r to the heap.
func refWord(r Ref) uint32 {
	switch id := r.(type) {
	case Value:
		return uint32(id)
	case Type:
		return uint32(id)
	case Label:
		return uint32(id)
	case Func:
		return uint32(id)
	case ID:
		return uint32(id)
	}
	return 0
}

// Version is a version of SPIR-V, encoded as in a module's header.
type Version uint32

// String returns the version as "1.6".
func (v Version) String() string { return fmt.Sprintf("%d.%d", uint8(v>>16), uint8(v>>8)) }

// Op is an opcode.
type Op uint16

// String returns the opcode's name, such as "OpIAdd".
func (op Op) String() string {
	if s := shapeOf(op); s != nil {
		return s.name
	}
	return fmt.Sprintf("Op(%d)", uint16(op))
}
