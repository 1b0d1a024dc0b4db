package spirv

import (
	"fmt"
	"iter"
	"strings"
)

const (
	headerWords = 5
	maxWords    = 0xffff   // in one instruction
	maxBound    = 0x3fffff // the specification's universal limit
)

// A section is a part of the logical layout, in the order of the module.
type section uint8

const (
	sectionCapabilities section = iota
	sectionExtensions
	sectionImports
	sectionMemoryModel
	sectionEntryPoints
	sectionExecutionModes
	sectionSources
	sectionNames
	sectionProcesses
	sectionAnnotations
	sectionDeclarations
	sectionPrototypes // functions without a body
	sectionFunctions
	sectionGraphEntryPoints
	sectionGraphs
	sectionCount

	// These places depend on the open function.
	sectionBody     // its end
	sectionEnd      // its end, closing it
	sectionVariable // its first block, or the declarations, by storage class
	sectionAnywhere // its end, or the declarations when none is open
)

// A shape is one opcode's row in the generated table.
type shape struct {
	name     string
	operands []operand
	need     needIndex
	section  section
	flags    shapeFlags
	enumAt   uint8 // the word of the first enumerant, if that is always the same; else 0
}

type shapeFlags uint8

const (
	hasType   shapeFlags = 1 << iota
	hasResult            // after the type, if there is one
	unique               // equal instructions are emitted once
	atomic               // the first operand after the result is a pointer
	hasEnums             // an operand may need a capability
	hasScopes            // an operand is the ID of a scope or of memory semantics
)

// resultAt returns the index of the result ID in the instruction, or 0.
func (s *shape) resultAt() int {
	if s.flags&hasResult == 0 {
		return 0
	}
	return 1 + int(s.flags&hasType)
}

func shapeOf(op Op) *shape {
	if int(op) >= len(shapeIndex) || shapeIndex[op] == 0 {
		return nil
	}
	return &shapes[shapeIndex[op]]
}

type operand struct {
	kind    operandKind
	enum    enumKind
	count   quantifier
	forward bool // its IDs may be defined later
}

type operandKind uint8

const (
	kindResultType operandKind = iota
	kindResult
	kindID
	kindScope
	kindSemantics
	kindLiteral // the last kind that is always one word
	kindString
	kindNumber  // as wide as the result type
	kindExtInst // its set decides what follows
	kindSpecOp  // an opcode, followed by that opcode's operands
	kindLiteralID
	kindIDLiteral
	kindIDID
	kindEnum
	kindOpaque // words that the table does not explain
)

// isUse reports whether the operand names an ID that another instruction defines.
func (k operandKind) isUse() bool { return k <= kindSemantics && k != kindResult }

type quantifier uint8

const (
	once quantifier = iota
	optional
	repeated
)

// A need is what a module must have to use an opcode or an enumerant: one of
// the capabilities, and either the core version or one of the extensions. For a
// capability itself, the capabilities are those that it implies.
type need struct {
	core         Version
	capabilities []Capability // best first
	extensions   []string     // best first
}

// needIndex is a row of needs. Row 0 asks for nothing.
type needIndex uint16

// never is the core version of what only an extension provides.
const never = ^Version(0)

type widthRule[K comparable] struct {
	key        K
	width      uint32
	capability Capability
}

// enumKind is a row of enums.
type enumKind uint8

type enum struct {
	name       string
	mask       bool
	parameters bool        // some enumerant has operands
	values     []enumerant // sorted
}

type enumerant struct {
	name     string
	operands []operand
	value    uint32
	need     needIndex
	slot     uint8 // where a mask's Go type keeps this bit's parameters
}

func (k enumKind) find(value uint32) *enumerant {
	values := enums[k].values
	for len(values) > 0 {
		switch mid := len(values) / 2; {
		case values[mid].value == value:
			return &values[mid]
		case values[mid].value < value:
			values = values[mid+1:]
		default:
			values = values[:mid]
		}
	}
	return nil
}

// parts yields a value, or each bit of a mask from the lowest, with its
// enumerant. That is nil when the grammar has none.
func (k enumKind) parts(word uint32) iter.Seq2[uint32, *enumerant] {
	return func(yield func(uint32, *enumerant) bool) {
		for rest := word; ; {
			part := rest
			if enums[k].mask {
				part &= -rest
			}
			rest &^= part
			if !yield(part, k.find(part)) || rest == 0 {
				return
			}
		}
	}
}

func (k enumKind) format(word uint32) string {
	var names []string
	for part, e := range k.parts(word) {
		if e != nil {
			names = append(names, e.name)
		} else {
			names = append(names, fmt.Sprintf("%s(%d)", enums[k].name, part))
		}
	}
	return strings.Join(names, "|")
}

func opOf(inst []uint32) Op { return Op(inst[0]) }

// instructions yields the instructions of words that a Builder wrote.
func instructions(words []uint32) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		for rest := words; len(rest) > 0; {
			n := rest[0] >> 16
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}
