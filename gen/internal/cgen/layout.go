package cgen

import (
	"fmt"
	"go/types"
	"strings"
)

// scalars gives each basic type's name in C, its name in the mirror, and its size.
var scalars = map[types.BasicKind]struct {
	c, mirror string
	bytes     int64
}{
	types.Bool:  {"bool", "bool", 1},
	types.Uint8: {"uint8_t", "uint8", 1}, types.Uint16: {"uint16_t", "uint16", 2},
	types.Uint32: {"uint32_t", "uint32", 4}, types.Uint64: {"uint64_t", "uint64", 8}, types.Uint: {"uint64_t", "uint64", 8},
	types.Int8: {"int8_t", "int8", 1}, types.Int16: {"int16_t", "int16", 2},
	types.Int32: {"int32_t", "int32", 4}, types.Int64: {"int64_t", "int64", 8}, types.Int: {"int64_t", "int64", 8},
	types.Float32: {"float", "float32", 4}, types.Float64: {"double", "float64", 8},
}

const pointerBytes = 8

func kindOf(t types.Type) types.BasicKind { return t.Underlying().(*types.Basic).Kind() }

// A slot is one member of a C structure. A field takes one or two.
type slot struct {
	name, declaration, mirror string
	bytes, align              int64
}

// slotOf declares a name, which may be a whole declarator, in a shape that takes one slot.
func slotOf(s *shape, name string) slot {
	switch s.form {
	case scalar:
		b := scalars[kindOf(s.goType)]
		if s.decl != nil {
			b.c = s.decl.cName
		}
		return slot{name, b.c + " " + name, b.mirror, b.bytes, b.bytes}
	case enumerator, spelling:
		return slot{name, s.decl.cName + " " + name, "uint32", 4, 4}
	case array:
		e := slotOf(s.element, fmt.Sprintf("%s[%d]", name, s.length))
		return slot{name, e.declaration, fmt.Sprintf("[%d]%s", s.length, e.mirror), s.length * e.bytes, e.align}
	case text:
		return slot{name, "const char *" + name, "Address", pointerBytes, pointerBytes}
	}
	return slot{name, "const " + s.decl.cName + " *" + name, "Address", pointerBytes, pointerBytes}
}

func (mb *member) slots() []slot {
	switch s, name := mb.shape, mb.cName; s.form {
	case optional:
		return []slot{{"has_" + name, "bool has_" + name, "bool", 1, 1}, slotOf(s.element, name)}
	case list:
		declarator := "*" + name
		if s.element.form == array {
			declarator = "(" + declarator + ")"
		}
		declaration := "const " + slotOf(s.element, declarator).declaration
		if strings.HasPrefix(declaration, "const const ") {
			declaration = strings.Replace(declaration[len("const "):], "*", "*const ", 1)
		}
		count := singular(name) + "_count"
		return []slot{{name, declaration, "Address", pointerBytes, pointerBytes}, {count, "size_t " + count, "uintptr", pointerBytes, pointerBytes}}
	}
	return []slot{slotOf(mb.shape, mb.cName)}
}

// padding is the room after a structure's last member. It is declared, so that an initializer
// zeroes it: a later member may come to lie there, and leave struct_size as it was.
func (d *decl) padding() int64 {
	end := int64(pointerBytes)
	for _, mb := range d.members {
		for _, s := range mb.slots() {
			end += -end&(s.align-1) + s.bytes
		}
	}
	return -end & (pointerBytes - 1)
}
