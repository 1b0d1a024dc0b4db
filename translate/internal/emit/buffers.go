package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// noteBufferWrites marks the bound buffers that the program writes, and notes whether it writes global memory at all.
func (e *emitter) noteBufferWrites(in *ir.Inst) {
	if !in.Op.IsMemory() || !in.Op.Is(ir.Effect) || in.Op == ir.Fence || in.Access().Space() != ir.Global {
		return
	}
	if e.writesGlobal = true; in.Op != ir.CallStore && in.Buffer() != 0 {
		e.out.Bindings[in.Buffer()-1].Written = true
	}
}

// bufferAt declares a bound buffer, which is an array of words, when it is first used.
func (e *emitter) bufferAt(n int) spirv.Value {
	r := &e.resources[n-1]
	if r.variable != 0 {
		return r.variable
	}
	if e.bufferBlock == 0 {
		words := e.TypeRuntimeArray(e.typeOf(ir.I32))
		e.bufferBlock = e.TypeStruct(words)
		e.Decorate(words, spirv.DecorationArrayStride(4))
		e.Decorate(e.bufferBlock, spirv.DecorationBlock())
		e.MemberDecorate(e.bufferBlock, 0, spirv.DecorationOffset(0))
		e.need(reflection.RobustBufferAccess2)
	}
	binding := &e.out.Bindings[n-1]
	r.variable = e.bindingVariable(binding, spirv.StorageClassStorageBuffer, e.bufferBlock)
	if !binding.Written {
		e.Decorate(r.variable, spirv.DecorationNonWritable())
	}
	if e.writesGlobal {
		e.Decorate(r.variable, spirv.DecorationAliased())
	}
	return r.variable
}

func (e *emitter) bufferWord(n int, index ir.Value) spirv.Value {
	return e.AccessChain(e.TypePointer(spirv.StorageClassStorageBuffer, e.typeOf(ir.I32)), e.bufferAt(n), e.ConstU32(0), e.bits(index))
}
