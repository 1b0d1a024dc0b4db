package source

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
)

// The places of words in a module's header.
const versionWord, boundWord, headerWords = 1, 3, 5

// editor makes a module that differs from another in the bodies of its functions.
type editor struct {
	words  []uint32
	module *spirv.Module
	// definitions gives the instruction of each id, and declared the id of each type and constant, by its operands.
	definitions map[uint32]spirv.Instruction
	declared    map[string]uint32
	bound       uint32
	main        uint32
	// These are added to their sections.
	capabilities, interfaces, annotations, globals []uint32
	// body is the new code, and prologue what the entry point does first.
	body, prologue []uint32
	// inMain says that the instruction in hand belongs to the entry point.
	inMain bool
}

func instruction(op spirv.Op, operands ...uint32) []uint32 {
	return append([]uint32{uint32(len(operands)+1)<<16 | uint32(op)}, operands...)
}

// rewrite calls edit for each instruction in a function. Edit either emits what replaces it, or reports
// false and emits nothing. The result is nil if nothing was changed. The module has been parsed before.
func rewrite(words []uint32, edit func(*editor, spirv.Instruction) bool) []uint32 {
	module, err := spirv.Parse(words)
	if err != nil {
		return nil
	}
	e := &editor{words: words, module: module, definitions: map[uint32]spirv.Instruction{}, declared: map[string]uint32{}, bound: words[boundWord]}
	code := slices.IndexFunc(module.Instructions, func(in spirv.Instruction) bool { return in.Op == spirv.OpFunction })
	for i, in := range module.Instructions {
		e.definitions[uint32(in.Result)] = in
		if in.Op == spirv.OpEntryPoint {
			e.main = operand(in, 1)
		}
		if i < code && in.Result != 0 && in.Type == 0 {
			e.declared[fmt.Sprint(in.Op, e.raw(in)[2:])] = uint32(in.Result)
		}
	}
	changed, start := false, 0
	for _, in := range module.Instructions[max(code, 0):] {
		if in.Op == spirv.OpFunction {
			e.inMain = uint32(in.Result) == e.main
		}
		if edit(e, in) {
			changed = true
		} else {
			e.keep(in)
		}
		if e.inMain && (in.Op == spirv.OpVariable || in.Op == spirv.OpLabel && start == 0) {
			start = len(e.body)
		}
	}
	if !changed && e.prologue == nil {
		return nil
	}
	return slices.Concat(e.declarations(module.Instructions[:code]), e.body[:start], e.prologue, e.body[start:])
}

// declarations gives all that comes before the first function.
func (e *editor) declarations(old []spirv.Instruction) []uint32 {
	out := slices.Concat(e.words[:headerWords], e.capabilities)
	// Subgroup operations and storage buffers need version 1.3.
	out[versionWord], out[boundWord] = max(out[versionWord], 0x10300), e.bound
	for _, in := range old {
		switch in.Op {
		case spirv.OpEntryPoint:
			out = append(out, instruction(in.Op, slices.Concat(e.raw(in)[1:], e.interfaces)...)...)
			continue
		case spirv.OpTypeVoid, spirv.OpDecorate, spirv.OpMemberDecorate:
			out, e.annotations = append(out, e.annotations...), nil
		}
		out = append(out, e.raw(in)...)
	}
	return append(out, e.globals...)
}

func (e *editor) raw(in spirv.Instruction) []uint32 {
	return e.words[in.Offset:][:e.words[in.Offset]>>16]
}

func (e *editor) keep(in spirv.Instruction) { e.body = append(e.body, e.raw(in)...) }

func (e *editor) fresh() uint32 {
	e.bound++
	return e.bound - 1
}

func (e *editor) need(c spirv.Capability) {
	if declaration := instruction(spirv.OpCapability, uint32(c)); e.declared[fmt.Sprint(declaration)] == 0 {
		e.declared[fmt.Sprint(declaration)] = 1
		e.capabilities = append(e.capabilities, declaration...)
	}
}

// value emits an instruction with a new result.
func (e *editor) value(op spirv.Op, t uint32, operands ...uint32) uint32 {
	id := e.fresh()
	e.body = append(e.body, instruction(op, append([]uint32{t, id}, operands...)...)...)
	return id
}

// replace emits an instruction that takes another's result.
func (e *editor) replace(in spirv.Instruction, op spirv.Op, operands ...uint32) {
	e.body = append(e.body, instruction(op, append([]uint32{uint32(in.Type), uint32(in.Result)}, operands...)...)...)
}

// renamed emits an instruction with a new result, so that another can take its own.
func (e *editor) renamed(in spirv.Instruction) uint32 {
	return e.value(in.Op, uint32(in.Type), e.raw(in)[3:]...)
}

// withOperand emits an instruction with one operand changed. All before it take a word each.
func (e *editor) withOperand(in spirv.Instruction, i int, id uint32) {
	operands := slices.Clone(e.raw(in)[3:])
	operands[i] = id
	e.replace(in, in.Op, operands...)
}

// declare finds or adds a type.
func (e *editor) declare(op spirv.Op, operands ...uint32) uint32 {
	key := fmt.Sprint(op, operands)
	if e.declared[key] == 0 {
		e.declared[key] = e.newType(op, operands...)
	}
	return e.declared[key]
}

func (e *editor) newType(op spirv.Op, operands ...uint32) uint32 {
	id, in := e.fresh(), spirv.Instruction{Op: op}
	for _, word := range operands {
		in.Operands = append(in.Operands, spirv.Operand{Words: []uint32{word}})
	}
	e.definitions[id], e.globals = in, append(e.globals, instruction(op, append([]uint32{id}, operands...)...)...)
	return id
}

// global finds or adds a constant.
func (e *editor) global(op spirv.Op, t uint32, operands ...uint32) uint32 {
	key := fmt.Sprint(op, t, operands)
	if e.declared[key] == 0 {
		e.declared[key] = e.fresh()
		e.globals = append(e.globals, instruction(op, append([]uint32{t, e.declared[key]}, operands...)...)...)
	}
	return e.declared[key]
}

// variable adds a global variable.
func (e *editor) variable(class spirv.StorageClass, t uint32) uint32 {
	pointer, id := e.declare(spirv.OpTypePointer, uint32(class), t), e.fresh()
	e.definitions[id] = spirv.Instruction{Op: spirv.OpVariable, Type: spirv.Type(pointer)}
	e.globals = append(e.globals, instruction(spirv.OpVariable, pointer, id, uint32(class))...)
	// From version 1.4 an entry point lists all that it uses.
	if class == spirv.StorageClassInput || e.words[versionWord] >= 0x10400 {
		e.interfaces = append(e.interfaces, id)
	}
	return id
}

func (e *editor) u32() uint32 { return e.declare(spirv.OpTypeInt, 32, 0) }

func (e *editor) word(n uint32) uint32 { return e.global(spirv.OpConstant, e.u32(), n) }

func (e *editor) subgroupScope() uint32 { return e.word(uint32(spirv.ScopeSubgroup)) }

func (e *editor) typeOf(id uint32) uint32 { return uint32(e.definitions[id].Type) }

// pointee gives the type that a pointer points to.
func (e *editor) pointee(pointer uint32) uint32 { return operand(e.definitions[e.typeOf(pointer)], 1) }

// scalar gives the definition of a vector's components, or of any other type itself.
func (e *editor) scalar(t uint32) spirv.Instruction {
	if d := e.definitions[t]; d.Op == spirv.OpTypeVector {
		return e.definitions[operand(d, 0)]
	}
	return e.definitions[t]
}

// shaped gives the type that has as many of a scalar type as another has components.
func (e *editor) shaped(t, scalar uint32) uint32 {
	if d := e.definitions[t]; d.Op == spirv.OpTypeVector {
		return e.declare(spirv.OpTypeVector, scalar, operand(d, 1))
	}
	return scalar
}

// booleans gives the type of a comparison of values of a type.
func (e *editor) booleans(t uint32) uint32 { return e.shaped(t, e.declare(spirv.OpTypeBool)) }

// compare emits a comparison of a value with a number.
func (e *editor) compare(op spirv.Op, id uint32, number float64) uint32 {
	return e.value(op, e.booleans(e.typeOf(id)), id, e.constant(e.typeOf(id), number))
}

// length gives that of an array, or zero if no plain constant gives it.
func (e *editor) length(array spirv.Instruction) uint32 {
	if d := e.definitions[operand(array, 1)]; d.Op == spirv.OpConstant || d.Op == spirv.OpSpecConstant {
		return operand(d, 0)
	}
	return 0
}

// constant gives a value whose every scalar is a number, or zero for a type that has no such value.
func (e *editor) constant(t uint32, number float64) uint32 {
	const longest = 1024
	var parts []uint32
	switch d := e.definitions[t]; d.Op {
	case spirv.OpTypeBool:
		if number > 0 {
			return e.global(spirv.OpConstantTrue, t)
		}
		return e.global(spirv.OpConstantFalse, t)
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		bits, width := uint64(max(number, 0)), operand(d, 0)
		if d.Op == spirv.OpTypeFloat {
			bits = texel.EncodeChannel(texel.Float, uint(width), number)
		}
		return e.global(spirv.OpConstant, t, []uint32{uint32(bits), uint32(bits >> 32)}[:max(width/32, 1)]...)
	case spirv.OpTypeVector, spirv.OpTypeMatrix:
		parts = slices.Repeat([]uint32{e.constant(operand(d, 0), number)}, int(operand(d, 1)))
	case spirv.OpTypeArray:
		if n := e.length(d); n <= longest {
			parts = slices.Repeat([]uint32{e.constant(operand(d, 0), number)}, int(n))
		}
	case spirv.OpTypeStruct:
		for i := range d.Operands {
			parts = append(parts, e.constant(operand(d, i), number))
		}
	}
	if len(parts) == 0 || slices.Contains(parts, 0) {
		return 0
	}
	return e.global(spirv.OpConstantComposite, t, parts...)
}

// decoration gives the value of an id's decoration of a kind.
func (e *editor) decoration(id uint32, kind spirv.DecorationKind) (value uint32, ok bool) {
	for _, in := range e.module.Instructions {
		if in.Op == spirv.OpFunction {
			break
		}
		if in.Op == spirv.OpDecorate && operand(in, 0) == id && spirv.DecorationKind(operand(in, 1)) == kind {
			return operand(in, 2), true
		}
	}
	return 0, false
}

// loadedInput gives the input variable that an instruction loads, with the last index if it loads a part.
func (e *editor) loadedInput(in spirv.Instruction) (variable, index uint32) {
	if in.Op != spirv.OpLoad {
		return 0, 0
	}
	d := e.definitions[operand(in, 0)]
	if d.Op == spirv.OpAccessChain {
		d, index = e.definitions[operand(d, 0)], operand(d, len(d.Operands)-1)
	}
	if d.Op != spirv.OpVariable || spirv.StorageClass(operand(d, 0)) != spirv.StorageClassInput {
		return 0, 0
	}
	return uint32(d.Result), index
}

// loadedBuiltIn is like loadedInput for a built-in.
func (e *editor) loadedBuiltIn(in spirv.Instruction) (which spirv.BuiltIn, index uint32, ok bool) {
	variable, index := e.loadedInput(in)
	if variable == 0 {
		return 0, 0, false
	}
	value, ok := e.decoration(variable, spirv.DecorationKindBuiltIn)
	return spirv.BuiltIn(value), index, ok
}

// part gives what a load would of another vector: the whole, or its component at an index.
func (e *editor) part(in spirv.Instruction, vector, index uint32) uint32 {
	if index == 0 {
		return vector
	}
	return e.value(spirv.OpVectorExtractDynamic, uint32(in.Type), vector, index)
}

// vector gives a constant of 32-bit unsigned integers.
func (e *editor) vector(numbers ...uint32) uint32 {
	parts := make([]uint32, len(numbers))
	for i, n := range numbers {
		parts[i] = e.word(n)
	}
	return e.global(spirv.OpConstantComposite, e.declare(spirv.OpTypeVector, e.u32(), uint32(len(parts))), parts...)
}

// spread makes of one boolean a condition for each component of a type.
func (e *editor) spread(t, condition uint32) uint32 {
	if d := e.definitions[t]; d.Op == spirv.OpTypeVector {
		return e.value(spirv.OpCompositeConstruct, e.booleans(t), slices.Repeat([]uint32{condition}, int(operand(d, 1)))...)
	}
	return condition
}

// choose selects between scalars or vectors by one boolean.
func (e *editor) choose(t, condition, yes, no uint32) uint32 {
	return e.value(spirv.OpSelect, t, e.spread(t, condition), yes, no)
}
