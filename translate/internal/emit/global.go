package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/reflection"
)

// devicePointer returns a pointer to data of a type at a device address.
func (e *emitter) devicePointer(t spirv.Type, address spirv.Value) spirv.Value {
	if !e.physical {
		e.MemoryModel(spirv.AddressingModelPhysicalStorageBuffer64, spirv.MemoryModelVulkan)
		e.physical = true
	}
	pointer := e.TypePointer(spirv.StorageClassPhysicalStorageBuffer, t)
	if e.paired {
		return e.castWide(pointer, address)
	}
	return e.ConvertUToPtr(pointer, address)
}

// loadPointer is [emitter.pointer] for a load. With paged addressing every address can be read, needed or not.
func (e *emitter) loadPointer(a ir.Access, t spirv.Type, address ir.Value) spirv.Value {
	if e.u.Paged || a.Space() != ir.Global || e.buffer != 0 || !e.mayLoadUnasked() {
		return e.pointer(a, t, address)
	}
	if e.paired {
		return e.devicePointer(t, e.pack(e.ofWords(ir.Or, e.half(address, 0), e.varyingZero()), e.half(address, 1)))
	}
	wide := e.typeOf(ir.I64)
	return e.devicePointer(t, e.IAdd(wide, e.bits(address), e.UConvert(wide, e.varyingZero())))
}

// mayLoadUnasked reports whether a branch can lead around what is being written, and the driver would load there all the same.
func (e *emitter) mayLoadUnasked() bool {
	return e.u.Device.Quirks.Has(quirk.UnguardedLoad) && (e.f != e.program || e.guarded || e.skippable[e.current])
}

// varyingZero counts on a square being 0 or 1 modulo 4, which the driver does not know.
func (e *emitter) varyingZero() spirv.Value {
	x := e.varyingWord()
	return e.ofWords(ir.And, e.ofWords(ir.Mul, x, x), e.ConstU32(2))
}

// findSkippableBlocks uses the blocks' topological order: a branch can lead around all before its further target.
func (e *emitter) findSkippableBlocks() {
	e.skippable = ir.Cleared(e.skippable, len(e.f.Blocks))
	furthest := ir.BlockID(0)
	for b := range ir.BlockID(len(e.f.Blocks)) {
		e.skippable[b] = b < furthest
		for _, to := range e.f.Blocks[b].Targets() {
			if to <= b {
				to = e.f.Blocks[to].End + 1 // the rest of this iteration is left out
			}
			furthest = max(furthest, to)
		}
	}
}

// varyingWord returns an input that a driver cannot take to be the same in a whole subgroup.
func (e *emitter) varyingWord() spirv.Value {
	switch host := e.u.Stage.Host; {
	case host == stage.HostFragment:
		return e.Bitcast(e.typeOf(ir.I32), e.stageInput(ir.FragX))
	case host == stage.HostVertex:
		return e.stageInput(ir.VertexIndex)
	case e.layout.Invocations() == 1 && !e.u.Device.LacksSubgroups && e.u.Device.Allows(reflection.SubgroupBasic):
		return e.hostInput(ir.SubgroupInvocation)
	}
	return e.hostInput(ir.LocalIndex)
}

// storesNarrow reports whether a byte or a half is stored as such. Of a device that is not known, that is
// asked only for the program's own narrow stores, and not for the bytes of a rare unaligned one.
func (e *emitter) storesNarrow(bytes uint32) bool {
	storage, integer := reflection.StorageBuffer8BitAccess, reflection.ShaderInt8
	if bytes == 2 {
		storage, integer = reflection.StorageBuffer16BitAccess, reflection.ShaderInt16
	}
	own := e.f == e.program || e.writing.Kind() == ir.WriteBuffer && e.writing.Access().Bytes() == bytes && !e.writing.Access().Has(ir.Formatted)
	return e.u.Device.Has(storage) && e.u.Device.Has(integer) || own && e.u.Device.Features == nil
}

// storeInWord stores a byte or a half by swapping the word around it, so that stores to its other bytes are not lost.
func (e *emitter) storeInWord(a ir.Access, address, data ir.Value) {
	word, truth, at := e.typeOf(ir.I32), e.typeOf(ir.Bool), e.pairOf(address)
	pointer := e.devicePointer(word, e.pack(e.BitwiseAnd(word, at.lo, e.ConstU32(^uint32(3))), at.hi))
	shift := e.ShiftLeftLogical(word, e.BitwiseAnd(word, at.lo, e.ConstU32(3)), e.ConstU32(3))
	value, scope, relaxed := e.bits(data), e.scopeOf(a), e.semantics(a, 0)
	first := e.AtomicLoad(word, pointer, scope, relaxed)

	entry, loop, done, old := e.label, e.NewLabel(), e.NewLabel(), e.NewValue()
	e.Branch(loop)
	e.begin(loop)
	guess := e.Phi(word, spirv.Incoming{Value: first, Parent: entry}, spirv.Incoming{Value: old, Parent: loop})
	updated := e.BitFieldInsert(word, guess, value, shift, e.ConstU32(8*a.Bytes()))
	e.Into(old).AtomicCompareExchange(word, pointer, scope, relaxed, relaxed, updated, guess)
	stored := e.IEqual(truth, old, guess)
	if e.u.Stage.Quads {
		// A helper's atomics do nothing, and may return anything.
		stored = e.LogicalOr(truth, stored, e.builtin(spirv.BuiltInHelperInvocation, truth))
	}
	e.LoopMerge(done, loop, spirv.LoopControl{}.DontUnroll())
	e.BranchConditional(stored, done, loop)
	e.begin(done)
}
