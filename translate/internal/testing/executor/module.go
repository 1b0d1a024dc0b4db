package executor

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/spirv"
)

// A typ is a type, flattened into scalars. A pointer is one scalar.
type typ struct {
	scalars []scalar
	// members are a structure's. An array or a vector has one, with a length and a stride in bytes. So has a pointer, without them.
	members        []member
	length, stride uint64
	class          spirv.StorageClass
}

type scalar struct {
	width  width
	offset uint64
}

// A member starts at an offset in bytes, if its type has an explicit layout, and at an index in the scalars.
type member struct {
	*typ
	offset, first uint64
}

func (t *typ) width() width { return t.scalars[0].width }

func (t *typ) member(i uint64) member {
	if t.length == 0 {
		return t.members[i]
	}
	element := t.members[0].typ
	return member{element, i * t.stride, i * uint64(len(element.scalars))}
}

// A slot holds one scalar of a value.
type slot int

// An object is what the module says of an ID. A value has a slot for each scalar of its type, in a row.
type object struct {
	*typ
	slot     slot
	function *function
	// These are decorations.
	stride  uint64
	offsets map[uint32]uint64
	builtIn spirv.BuiltIn
}

// A step is an instruction, ready to run on the active invocations.
type step func(*subgroup)

// A module is ready to run.
type module struct {
	*spirv.Module
	Device
	objects                      []object
	slots                        slot
	privateCells, workgroupCells int
	size                         [3]int
	floats                       map[width]*format
	declarations                 []step
	entry                        *function
}

func (m *module) invocations() int { return m.size[0] * m.size[1] * m.size[2] }

// An instruction is one of a module's. An extended one has only its own operands.
type instruction struct {
	*module
	spirv.Instruction
	at position
}

func (in *instruction) word(i int) uint32 { return in.Operands[i].Words[0] }
func (in *instruction) arg(i int) *object { return &in.objects[in.word(i)] }
func (in *instruction) result() *object   { return &in.objects[in.Result] }
func (in *instruction) unsupported()      { fail(ErrUnsupported, "%v", in.Instructions[in.at]) }

func (m *module) instruction(at int) *instruction {
	return &instruction{m, m.Instructions[at], position(at)}
}

func load(parsed *spirv.Module, device Device) *module {
	m := &module{Module: parsed, Device: device, objects: make([]object, parsed.Bound), floats: formats(device.Flushes)}
	// A phi or a call can name what comes later, so all values get their slots first.
	constants := map[spirv.ID]uint64{}
	for at := range m.Instructions {
		m.instruction(at).declare(constants)
	}
	var f *function
	for at := range m.Instructions {
		switch in := m.instruction(at); {
		case in.Op == spirv.OpEntryPoint:
			m.entry = in.arg(1).function
		case in.Op == spirv.OpFunction:
			f = in.result().function
		case f != nil:
			f.add(in)
		case in.Type != 0:
			m.declarations = append(m.declarations, in.compile())
		}
	}
	return m
}

func (in *instruction) declare(constants map[spirv.ID]uint64) {
	o := in.result()
	if in.Type != 0 {
		o.typ, o.slot = in.objects[in.Type].typ, in.slots
		if !in.alias() {
			in.slots += slot(len(o.scalars))
		}
	}
	switch in.Op {
	case spirv.OpFunction:
		o.function = &function{result: o}
	case spirv.OpConstant:
		constants[in.Result] = number(in.Operands[0])
	case spirv.OpExecutionMode:
		in.setMode()
	case spirv.OpDecorate:
		switch spirv.DecorationKind(in.word(1)) {
		case spirv.DecorationKindArrayStride:
			in.arg(0).stride = uint64(in.word(2))
		case spirv.DecorationKindBuiltIn:
			in.arg(0).builtIn = spirv.BuiltIn(in.word(2))
		}
	case spirv.OpMemberDecorate:
		if target := in.arg(0); spirv.DecorationKind(in.word(2)) == spirv.DecorationKindOffset {
			if target.offsets == nil {
				target.offsets = map[uint32]uint64{}
			}
			target.offsets[in.word(1)] = uint64(in.word(3))
		}
	case spirv.OpTypeVoid:
		o.typ = &typ{}
	case spirv.OpTypeBool:
		o.typ = &typ{scalars: []scalar{{width: 1}}}
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		o.typ = &typ{scalars: []scalar{{width: width(in.word(0))}}}
	case spirv.OpTypePointer:
		o.typ = &typ{scalars: []scalar{{width: 64}}, class: spirv.StorageClass(in.word(0)), members: []member{{typ: in.arg(1).typ}}}
	case spirv.OpTypeVector:
		o.typ = repeat(in.arg(0).typ, uint64(in.word(1)), uint64(in.arg(0).width()/8))
	case spirv.OpTypeArray:
		o.typ = repeat(in.arg(0).typ, constants[spirv.ID(in.word(1))], o.stride)
	case spirv.OpTypeStruct:
		o.typ = &typ{}
		for i := range in.Operands {
			o.members = append(o.members, member{in.arg(i).typ, o.offsets[uint32(i)], uint64(len(o.scalars))})
			o.extend(o.members[i])
		}
	case spirv.OpTypeRuntimeArray, spirv.OpTypeMatrix, spirv.OpTypeImage, spirv.OpTypeSampler:
		in.unsupported()
	}
}

// alias gives a result the slots of its operand, if it has the same bits.
func (in *instruction) alias() bool {
	switch o := in.result(); {
	case in.Op == spirv.OpCompositeExtract:
		t := in.arg(0).typ
		o.slot = in.arg(0).slot
		for i := range in.Operands[1:] {
			part := t.member(uint64(in.word(1 + i)))
			t, o.slot = part.typ, o.slot+slot(part.first)
		}
	case in.Op == spirv.OpCopyObject, in.Op == spirv.OpBitcast && o.width() == in.arg(0).width():
		o.slot = in.arg(0).slot
	default:
		return false
	}
	return true
}

func repeat(element *typ, length, stride uint64) *typ {
	t := &typ{members: []member{{typ: element}}, length: length, stride: stride, scalars: make([]scalar, 0, int(length)*len(element.scalars))}
	for i := range length {
		t.extend(t.member(i))
	}
	return t
}

func (t *typ) extend(m member) {
	for _, s := range m.scalars {
		t.scalars = append(t.scalars, scalar{s.width, m.offset + s.offset})
	}
}

func number(o spirv.Operand) (n uint64) {
	for i, word := range o.Words {
		n |= uint64(word) << (32 * i)
	}
	return n
}

func (in *instruction) setMode() {
	switch kind := spirv.ExecutionModeKind(in.word(1)); kind {
	case spirv.ExecutionModeKindLocalSize:
		in.size = [3]int{int(in.word(2)), int(in.word(3)), int(in.word(4))}
	case spirv.ExecutionModeKindDenormPreserve, spirv.ExecutionModeKindDenormFlushToZero:
		in.floats[width(in.word(2))].flushes = kind == spirv.ExecutionModeKindDenormFlushToZero
	case spirv.ExecutionModeKindRoundingModeRTZ:
		in.floats[width(in.word(2))].truncates = true
	case spirv.ExecutionModeKindRoundingModeRTE, spirv.ExecutionModeKindSignedZeroInfNanPreserve,
		spirv.ExecutionModeKindMaximallyReconvergesKHR, spirv.ExecutionModeKindSubgroupUniformControlFlowKHR:
	default:
		in.unsupported()
	}
}

// name returns the instruction's in its specification, such as OpIAdd or UMin.
func (in *instruction) name() string {
	if in.Op != spirv.OpExtInst {
		return in.Op.String()
	}
	names, err := glslNames()
	if err != nil {
		panic(stop{err})
	}
	return names[in.Instructions[in.at].Operands[1].Words[0]]
}

var glslNames = sync.OnceValues(func() (map[uint32]string, error) {
	var grammar struct {
		Instructions []struct {
			Opname string
			Opcode uint32
		}
	}
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "grammar", "spirv", "extinst.glsl.std.450.grammar.json"))
	err = cmp.Or(err, json.Unmarshal(text, &grammar))
	names := map[uint32]string{}
	for _, in := range grammar.Instructions {
		names[in.Opcode] = in.Opname
	}
	return names, err
})
