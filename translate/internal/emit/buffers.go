package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// bufferState is what the emitter has declared of bound buffers.
type bufferState struct {
	// firstBuffer is the place of buffer 1 among the bindings, and buffer that of the memory access being written.
	firstBuffer, buffer int
	// bufferBlocks has the types of storage buffers, by half the words of an element.
	bufferBlocks [3]spirv.Type
	writesGlobal bool
	marker       spirv.Func
	pendingMark  [3]spirv.Value
}

func isBuffer(b reflection.Binding) bool {
	return b.Kind == reflection.StorageBuffer || b.Kind == reflection.OffsetBuffer || b.Kind == reflection.UniformBuffer
}

// noteBufferWrites marks the bound buffers that the program writes, and notes whether it writes global memory at all.
func (e *emitter) noteBufferWrites(in *ir.Inst) {
	if !in.Op.IsMemory() || !in.Op.Is(ir.Effect) || in.Op == ir.Fence || in.Access().Space() != ir.Global {
		return
	}
	if e.writesGlobal = true; in.Op != ir.CallStore && in.Buffer() != 0 {
		e.out.Bindings[e.firstBuffer+in.Buffer()-1].Written = true
	}
}

// blockOf declares a block that is an array and nothing else.
func (e *emitter) blockOf(array spirv.Type, stride uint32) spirv.Type {
	block := e.TypeStruct(array)
	e.Decorate(array, spirv.DecorationArrayStride(stride))
	e.Decorate(block, spirv.DecorationBlock())
	e.MemberDecorate(block, 0, spirv.DecorationOffset(0))
	return block
}

func (e *emitter) wordsBlock() spirv.Type { return e.elementsBlock(ir.I32) }

func (e *emitter) elementsBlock(element ir.Type) spirv.Type {
	block := &e.bufferBlocks[element.Len()/2]
	if *block == 0 {
		*block = e.blockOf(e.TypeRuntimeArray(e.typeOf(element)), uint32(4*element.Len()))
	}
	return *block
}

// bufferAt declares a storage buffer, as an array of words, pairs or rows, when it is first used so.
func (e *emitter) bufferAt(n int, element ir.Type) spirv.Value {
	variable, binding := &e.resources[e.firstBuffer+n-1].arrays[element.Len()/2], &e.out.Bindings[e.firstBuffer+n-1]
	if *variable != 0 {
		return *variable
	}
	if binding.Kind == reflection.StorageBuffer || e.u.Device.MayHave(reflection.RobustBufferAccess2) {
		e.need(reflection.RobustBufferAccess2)
	}
	*variable = e.bindingVariable(binding, spirv.StorageClassStorageBuffer, e.elementsBlock(element))
	if !binding.Written {
		e.Decorate(*variable, spirv.DecorationNonWritable())
	}
	if e.writesGlobal {
		e.Decorate(*variable, spirv.DecorationAliased())
	}
	return *variable
}

func (e *emitter) bufferElement(n int, element ir.Type, index ir.Value) spirv.Value {
	return e.AccessChain(e.TypePointer(spirv.StorageClassStorageBuffer, e.typeOf(element)), e.bufferAt(n, element), e.ConstU32(0), e.bits(index))
}

// uniformRow reads a uniform buffer, which is an array of rows of four words.
func (e *emitter) uniformRow(in *ir.Inst) spirv.Value {
	const class = spirv.StorageClassUniform
	i := e.firstBuffer + int(in.Imm) - 1
	r, binding := &e.resources[i], &e.out.Bindings[i]
	if r.variable == 0 {
		r.variable = e.bindingVariable(binding, class, e.blockOf(e.TypeArray(e.typeOf(ir.Vec4), e.ConstU32(binding.Bytes/16)), 16))
	}
	if e.f.Op(in.Args[0]) != ir.Const && e.u.Device.MayHave(reflection.RobustBufferAccess2) {
		e.need(reflection.RobustBufferAccess2)
	}
	t, indexes := e.typeOf(in.Type), [...]spirv.Value{e.ConstU32(0), e.bits(in.Args[0]), 0}
	if in.Args[1] == ir.None {
		return e.Load(t, e.AccessChain(e.TypePointer(class, t), r.variable, indexes[:2]...))
	}
	indexes[2] = e.bits(in.Args[1])
	return e.Load(t, e.AccessChain(e.TypePointer(class, t), r.variable, indexes[:]...))
}
