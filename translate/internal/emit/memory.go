package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/memory"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/reflection"
)

// memoryState is what the emitter has declared for memory.
type memoryState struct {
	lds, locks, ticks, epochs spirv.Value
	scratch                   ownArray
	physical                  bool
	privateLDS                uint32
}

// startMemory runs at the top of the main function. Each variable is declared when it is first used.
func (e *emitter) startMemory() {
	e.lds, e.locks, e.scratch, e.ticks, e.epochs, e.physical = 0, 0, ownArray{}, 0, 0, false
}

// memory writes a memory operation whose predicate holds.
func (e *emitter) memory(v ir.Value, in *ir.Inst) spirv.Value {
	e.buffer = in.Buffer()
	switch a := in.Access(); in.Op {
	case ir.Load:
		return e.load(a, in.Args[1])
	case ir.Store:
		e.store(a, in.Args[1], in.Args[2])
	case ir.Atomic:
		if r, emulated := memory.Emulation(a); emulated {
			return e.call(r, in.Args[1:])
		}
		return e.parted(e.atomic(a, in), in.Type)
	case ir.Fence:
		scope := spirv.ScopeWorkgroup
		if a.Has(ir.Coherent) {
			scope = spirv.ScopeQueueFamily
		}
		e.MemoryBarrier(e.ConstScope(scope), e.ConstSemantics(acquire|release|spirv.MemorySemanticsAcquireRelease|spirv.MemorySemanticsUniformMemory|e.imageSemantics()))
	case ir.Clock:
		return e.clock()
	case ir.CallLoad, ir.CallStore:
		return e.call(in.Routine(), e.f.Args(v)[1:])
	case ir.Argument, ir.Carried, ir.Outcome:
		return e.defs[v].id
	default:
		panic(in.Op.String() + " reached the emitter")
	}
	return 0
}

// What an acquire and a release need beside their order.
const (
	acquire = spirv.MemorySemanticsMakeVisible
	release = spirv.MemorySemanticsMakeAvailable
)

// sharedWords declares an array in workgroup memory.
func (e *emitter) sharedWords(words uint32, zeroed bool) spirv.Value {
	const class = spirv.StorageClassWorkgroup
	array := e.TypeArray(e.typeOf(ir.I32), e.ConstU32(words))
	e.out.WorkgroupBytes += 4 * words
	if zeroed {
		e.need(reflection.ShaderZeroInitializeWorkgroupMemory)
		return e.Variable(e.TypePointer(class, array), class, e.ConstantNull(array))
	}
	return e.Variable(e.TypePointer(class, array), class)
}

// pointer returns a pointer to data of a type, which outside global memory is a word.
func (e *emitter) pointer(a ir.Access, t spirv.Type, address ir.Value) spirv.Value {
	array, words := &e.lds, (e.u.LDSBytes+3)/4
	switch {
	case e.buffer != 0:
		return e.bufferElement(e.buffer, a.Type(), address)
	case a.Space() == ir.Global:
		return e.devicePointer(t, e.bits(address))
	case a.Space() == ir.Scratch:
		return e.ownElement(&e.scratch, ir.I32, (e.u.ScratchBytes+e.privateLDS+3)/4*e.layout.Lanes, e.bits(address))
	case a.Has(ir.Lock):
		array, words = &e.locks, memory.Locks
	case e.ldsInBuffer:
		return e.ldsWordInBuffer(e.bits(address))
	}
	if *array == 0 {
		*array = e.sharedWords(words, a.Has(ir.Lock))
	}
	return e.AccessChain(e.TypePointer(spirv.StorageClassWorkgroup, t), *array, e.bits(address))
}

// scopeOf returns the invocations that can see an access.
func (e *emitter) scopeOf(a ir.Access) spirv.Value {
	if a.Space() == ir.LDS {
		return e.ConstScope(spirv.ScopeWorkgroup)
	}
	return e.ConstScope(spirv.ScopeQueueFamily)
}

// semantics returns those of an atomic access, which has the given order only if it is also a fence.
func (e *emitter) semantics(a ir.Access, order spirv.MemorySemantics) spirv.Value {
	var s spirv.MemorySemantics
	if a.Has(ir.Watched) {
		s = spirv.MemorySemanticsVolatile
	}
	if a.Has(ir.Acquires) && order != 0 {
		s |= order | spirv.MemorySemanticsWorkgroupMemory | spirv.MemorySemanticsUniformMemory
	}
	return e.ConstSemantics(s)
}

func (e *emitter) operandsOf(a ir.Access) (o spirv.MemoryAccess) {
	if a.Space() == ir.Global && e.buffer == 0 {
		o = o.Aligned(1 << a.Align())
	} else if a.Space() != ir.Global && e.ldsInBuffer {
		o = o.Aligned(4)
	}
	if a.Has(ir.Shared | ir.Watched) {
		o = o.NonPrivatePointer()
	}
	if a.Has(ir.Watched) {
		o = o.Volatile()
	}
	return o
}

func (e *emitter) load(a ir.Access, address ir.Value) spirv.Value {
	t := e.typeOf(a.Type())
	switch p := e.loadPointer(a, t, address); {
	case a.Space() == ir.Scratch:
		return e.Load(t, p)
	case !a.Has(ir.Watched):
		return e.Load(t, p, e.operandsOf(a))
	case a.Bytes() == 4:
		return e.AtomicLoad(t, p, e.scopeOf(a), e.semantics(a, spirv.MemorySemanticsAcquire|acquire))
	default:
		return e.Load(t, p, e.operandsOf(a).MakePointerVisible(e.scopeOf(a)))
	}
}

func (e *emitter) store(a ir.Access, address, data ir.Value) {
	var value spirv.Value
	t := e.typeOf(a.Type())
	switch bytes := a.Bytes(); {
	case bytes < 4 && !e.storesNarrow(bytes):
		e.storeInWord(a, address, data)
		return
	case bytes < 4:
		t = e.TypeInt(8*bytes, 0)
		value = e.UConvert(t, e.bits(data))
	case a.Space() == ir.Global && e.buffer == 0 && !a.Has(ir.Watched) && e.defs[data].typ == ir.F32:
		t, value = e.typeOf(ir.F32), e.as(data, ir.F32)
	default:
		value = e.bits(data)
	}
	switch p := e.pointer(a, t, address); {
	case a.Space() == ir.Scratch:
		e.Store(p, value)
	case !a.Has(ir.Watched):
		e.Store(p, value, e.operandsOf(a))
	case a.Bytes() == 4:
		e.AtomicStore(p, e.scopeOf(a), e.semantics(a, spirv.MemorySemanticsRelease|release), value)
	default:
		e.Store(p, value, e.operandsOf(a).MakePointerAvailable(e.scopeOf(a)))
	}
}

type atomicEmitter func(b spirv.Builder, t spirv.Type, pointer, scope, semantics, value spirv.Value) spirv.Value

var atomics = [ir.AtomicCompareSwap]atomicEmitter{
	ir.AtomicSwap: spirv.Builder.AtomicExchange, ir.AtomicAdd: spirv.Builder.AtomicIAdd, ir.AtomicSub: spirv.Builder.AtomicISub,
	ir.AtomicSMin: spirv.Builder.AtomicSMin, ir.AtomicUMin: spirv.Builder.AtomicUMin,
	ir.AtomicSMax: spirv.Builder.AtomicSMax, ir.AtomicUMax: spirv.Builder.AtomicUMax,
	ir.AtomicAnd: spirv.Builder.AtomicAnd, ir.AtomicOr: spirv.Builder.AtomicOr, ir.AtomicXor: spirv.Builder.AtomicXor,
}

func (e *emitter) atomic(a ir.Access, in *ir.Inst) spirv.Value {
	t := e.atomicType(in.Type)
	p, data := e.pointer(a, t, in.Args[1]), e.joined(e.bits(in.Args[2]), in.Type)
	semantics := e.semantics(a, spirv.MemorySemanticsAcquireRelease|acquire|release)
	if a.Atomic() == ir.AtomicCompareSwap {
		return e.AtomicCompareExchange(t, p, e.scopeOf(a), semantics, e.semantics(a, 0), data, e.joined(e.bits(in.Args[3]), in.Type))
	}
	return atomics[a.Atomic()](*e.Builder, t, p, e.scopeOf(a), semantics, data)
}

// counter gives a variable that starts at zero, which it makes if need be.
func (e *emitter) counter(v *spirv.Value) spirv.Value {
	if *v == 0 {
		*v = e.Variable(e.TypePointer(spirv.StorageClassFunction, e.typeOf(ir.I32)), spirv.StorageClassFunction, e.ConstU32(0))
	}
	return *v
}

// widenedClock takes the clock's low word, and for the high one the number of times that this has wrapped.
func (e *emitter) widenedClock() spirv.Value {
	t := e.typeOf(ir.I32)
	low := e.CompositeExtract(t, e.ReadClockKHR(e.typeOf(ir.Vec2), e.ConstScope(spirv.ScopeSubgroup)), 0)
	wrapped := e.ULessThan(e.typeOf(ir.Bool), low, e.Load(t, e.counter(&e.ticks)))
	high := e.IAdd(t, e.Load(t, e.counter(&e.epochs)), e.Select(t, wrapped, e.ConstU32(1), e.ConstU32(0)))
	e.Store(e.ticks, low)
	e.Store(e.epochs, high)
	return e.pack(low, high)
}

// clock reads the subgroup's clock. Without one it counts the readings, so that a wait for time to pass ends.
func (e *emitter) clock() spirv.Value {
	const tickBits = 6 // each reading is 64 ticks after the last
	if e.u.Device.Has(reflection.ShaderSubgroupClock) {
		if e.u.Device.Quirks.Has(quirk.NarrowClock) {
			return e.widenedClock()
		}
		return e.ReadClockKHR(e.typeOf(ir.I64), e.ConstScope(spirv.ScopeSubgroup))
	}
	t := e.typeOf(ir.I32)
	n := e.IAdd(t, e.Load(t, e.counter(&e.ticks)), e.ConstU32(1))
	e.Store(e.ticks, n)
	return e.pack(e.ShiftLeftLogical(t, n, e.ConstU32(tickBits)), e.ShiftRightLogical(t, n, e.ConstU32(32-tickBits)))
}
