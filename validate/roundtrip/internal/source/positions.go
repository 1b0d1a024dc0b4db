package source

import "github.com/wavelift/wavelift/spirv"

// Recording gives a vertex shader that also stores each position, at its vertex
// index, in the storage buffer at a binding of set 0. It is nil if there is no position.
func (s *Shader) Recording(binding uint32) []uint32 {
	var buffer, index uint32
	return rewrite(s.Words, func(e *editor, in spirv.Instruction) bool {
		if !e.inMain || in.Op != spirv.OpReturn {
			return false
		}
		vec4 := e.declare(spirv.OpTypeVector, e.declare(spirv.OpTypeFloat, 32), 4)
		position := e.position(vec4)
		if position == 0 {
			return false
		}
		if buffer == 0 {
			buffer, index = e.addBuffer(binding, vec4), e.vertexIndex()
		}
		place := e.value(spirv.OpAccessChain, e.declare(spirv.OpTypePointer, uint32(spirv.StorageClassStorageBuffer), vec4),
			buffer, e.word(0), e.value(spirv.OpLoad, e.pointee(index), index))
		value := e.value(spirv.OpLoad, vec4, position)
		e.body = append(e.body, instruction(spirv.OpStore, place, value)...)
		e.keep(in)
		return true
	})
}

func (e *editor) builtInVariable(which spirv.BuiltIn) uint32 {
	for _, in := range e.module.Instructions {
		if in.Op == spirv.OpDecorate && spirv.DecorationKind(operand(in, 1)) == spirv.DecorationKindBuiltIn && spirv.BuiltIn(operand(in, 2)) == which {
			return operand(in, 0)
		}
	}
	return 0
}

// position gives a pointer to the position, which is a member of a block or a variable of its own.
func (e *editor) position(vec4 uint32) uint32 {
	var block, member uint32
	for _, in := range e.module.Instructions {
		switch {
		case in.Op == spirv.OpMemberDecorate && spirv.DecorationKind(operand(in, 2)) == spirv.DecorationKindBuiltIn && spirv.BuiltIn(operand(in, 3)) == spirv.BuiltInPosition:
			block, member = operand(in, 0), operand(in, 1)
		case in.Op == spirv.OpVariable && block != 0 && e.pointee(uint32(in.Result)) == block:
			return e.value(spirv.OpAccessChain, e.declare(spirv.OpTypePointer, uint32(spirv.StorageClassOutput), vec4), uint32(in.Result), e.word(member))
		}
	}
	return e.builtInVariable(spirv.BuiltInPosition)
}

func (e *editor) decorate(id uint32, kind spirv.DecorationKind, values ...uint32) {
	e.annotations = append(e.annotations, instruction(spirv.OpDecorate, append([]uint32{id, uint32(kind)}, values...)...)...)
}

func (e *editor) vertexIndex() uint32 {
	id := e.builtInVariable(spirv.BuiltInVertexIndex)
	if id == 0 {
		id = e.variable(spirv.StorageClassInput, e.u32())
		e.decorate(id, spirv.DecorationKindBuiltIn, uint32(spirv.BuiltInVertexIndex))
	}
	return id
}

func (e *editor) addBuffer(binding, vec4 uint32) uint32 {
	array := e.newType(spirv.OpTypeRuntimeArray, vec4)
	block := e.newType(spirv.OpTypeStruct, array)
	id := e.variable(spirv.StorageClassStorageBuffer, block)
	e.decorate(array, spirv.DecorationKindArrayStride, 16)
	e.decorate(block, spirv.DecorationKindBlock)
	e.annotations = append(e.annotations, instruction(spirv.OpMemberDecorate, block, 0, uint32(spirv.DecorationKindOffset), 0)...)
	e.decorate(id, spirv.DecorationKindDescriptorSet, 0)
	e.decorate(id, spirv.DecorationKindBinding, binding)
	return id
}
