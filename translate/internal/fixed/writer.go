// Package fixed writes the modules that stand for fixed-function hardware, and so hold no code of the guest's:
// a tessellator in two compute shaders, and the two stages that hand the guest's factors to the device's own.
package fixed

import (
	"fmt"
	"math"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/emit"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Module is a finished module.
type Module struct {
	Words      []uint32
	Reflection reflection.Reflection
}

// A writer lets SPIR-V be written as expressions and nested statements.
type writer struct {
	*spirv.Builder
	main                       spirv.Func
	u32, pair, f32, truthValue spirv.Type
	out                        reflection.Reflection
	parameters                 spirv.Value
}

// The values of a module: an unsigned word, a float, a condition, and a device address.
type (
	word struct {
		w  *writer
		id spirv.Value
	}
	float   word
	cond    word
	address struct{ low, high word }
)

// start begins a module whose parameters are the given words of the batch.
func start(model spirv.ExecutionModel, name string, pushOffset uint32, batchWords ...uint32) *writer {
	w := &writer{Builder: spirv.NewBuilder(spirv.Version16)}
	w.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelVulkan)
	w.main = w.Function(w.TypeVoid(), spirv.FunctionControlNone, w.TypeFunction(w.TypeVoid()))
	w.EntryPoint(model, w.main, emit.EntryPoint)
	w.Label()
	w.out = reflection.Reflection{
		EntryPoint: emit.EntryPoint, Stage: name, Features: []reflection.Feature{reflection.VulkanMemoryModel}, Warnings: []reflection.Warning{},
		Parameters: reflection.Parameters{Words: []reflection.Parameter{}},
	}
	if len(batchWords) == 0 {
		return w
	}
	w.u32, w.pair, w.f32, w.truthValue = w.TypeInt(32, 0), w.TypeVector(w.TypeInt(32, 0), 2), w.TypeFloat(32), w.TypeBool()
	w.MemoryModel(spirv.AddressingModelPhysicalStorageBuffer64, spirv.MemoryModelVulkan)
	w.out.Features = append(w.out.Features, reflection.BufferDeviceAddress)
	w.out.Parameters.PushOffset = pushOffset
	for _, index := range batchWords {
		w.out.Parameters.Words = append(w.out.Parameters.Words, reflection.Parameter{Source: reflection.Batch, Index: index})
	}
	array := w.TypeArray(w.u32, w.ConstU32(uint32(len(batchWords))))
	w.Decorate(array, spirv.DecorationArrayStride(4))
	block := w.TypeStruct(array)
	w.Decorate(block, spirv.DecorationBlock())
	w.MemberDecorate(block, 0, spirv.DecorationOffset(pushOffset))
	w.parameters = w.Load(block, w.Variable(w.TypePointer(spirv.StorageClassPushConstant, block), spirv.StorageClassPushConstant))
	return w
}

// addressWords returns the words of the batch that hold the addresses of some rings.
func addressWords(rings ...ir.Ring) (words []uint32) {
	for _, ring := range rings {
		words = append(words, ring.Word(), ring.Word()+1)
	}
	return words
}

func (w *writer) finish() (Module, error) {
	w.Return()
	w.FunctionEnd()
	slices.Sort(w.out.Features)
	words, err := w.Finish()
	if err == nil {
		err = spirv.Check(words)
	}
	if err != nil {
		return Module{}, fmt.Errorf("the %s: %w", w.out.Stage, err)
	}
	return Module{words, w.out}, nil
}

func (w *writer) workgroup(invocations uint32) {
	w.out.GroupSize = [3]uint32{invocations, 1, 1}
	w.ExecutionMode(w.main, spirv.ExecutionModeLocalSize(invocations, 1, 1))
}

func (w *writer) batch(index uint32) word {
	at := slices.Index(w.out.Parameters.Words, reflection.Parameter{Source: reflection.Batch, Index: index})
	return word{w, w.CompositeExtract(w.u32, w.parameters, 0, uint32(at))}
}

func (w *writer) ring(ring ir.Ring) address {
	return address{w.batch(ring.Word()), w.batch(ring.Word() + 1)}
}

func (w *writer) builtIn(class spirv.StorageClass, t spirv.Type, which spirv.BuiltIn) spirv.Value {
	v := w.Variable(w.TypePointer(class, t), class)
	w.Decorate(v, spirv.DecorationBuiltIn(which))
	return v
}

func (w *writer) input(which spirv.BuiltIn) word {
	return word{w, w.Load(w.u32, w.builtIn(spirv.StorageClassInput, w.u32, which))}
}

func (w *writer) k(n uint32) word     { return word{w, w.ConstU32(n)} }
func (w *writer) f(x float32) float   { return float{w, w.ConstF32Bits(math.Float32bits(x))} }
func (w *writer) truth(b bool) cond   { return cond{w, w.ConstBool(b)} }
func (x word) add(y word) word        { return word{x.w, x.w.IAdd(x.w.u32, x.id, y.id)} }
func (x word) sub(y word) word        { return word{x.w, x.w.ISub(x.w.u32, x.id, y.id)} }
func (x word) mul(y word) word        { return word{x.w, x.w.IMul(x.w.u32, x.id, y.id)} }
func (x word) div(y word) word        { return word{x.w, x.w.UDiv(x.w.u32, x.id, y.id)} }
func (x word) rem(y word) word        { return word{x.w, x.w.UMod(x.w.u32, x.id, y.id)} }
func (x word) shr(y word) word        { return word{x.w, x.w.ShiftRightLogical(x.w.u32, x.id, y.id)} }
func (x word) shl(y word) word        { return word{x.w, x.w.ShiftLeftLogical(x.w.u32, x.id, y.id)} }
func (x word) plus(n int32) word      { return x.add(x.w.k(uint32(n))) }
func (x word) times(n uint32) word    { return x.mul(x.w.k(n)) }
func (x word) over(n uint32) word     { return x.div(x.w.k(n)) }
func (x word) overUp(n uint32) word   { return x.plus(int32(n - 1)).over(n) }
func (x word) modulo(n uint32) word   { return x.rem(x.w.k(n)) }
func (x word) least(y word) word      { return x.below(y).pick(x, y) }
func (x word) most(y word) word       { return x.below(y).pick(y, x) }
func (x word) highestBit() word       { return word{x.w, x.w.GLSL().FindUMsb(x.w.u32, x.id)} }
func (x word) lowestBit() word        { return word{x.w, x.w.GLSL().FindILsb(x.w.u32, x.id)} }
func (x word) below(y word) cond      { return cond{x.w, x.w.ULessThan(x.w.truthValue, x.id, y.id)} }
func (x word) equals(y word) cond     { return cond{x.w, x.w.IEqual(x.w.truthValue, x.id, y.id)} }
func (x word) is(n uint32) cond       { return x.equals(x.w.k(n)) }
func (x word) isOdd() cond            { return x.modulo(2).is(1) }
func (x word) toFloat() float         { return float{x.w, x.w.ConvertUToF(x.w.f32, x.id)} }
func (x word) asFloat() float         { return float{x.w, x.w.Bitcast(x.w.f32, x.id)} }
func (x float) bits() word            { return word{x.w, x.w.Bitcast(x.w.u32, x.id)} }
func (x float) times(y float32) float { return float{x.w, x.w.FMul(x.w.f32, x.id, x.w.f(y).id)} }
func (c cond) and(d cond) cond        { return cond{c.w, c.w.LogicalAnd(c.w.truthValue, c.id, d.id)} }
func (c cond) or(d cond) cond         { return cond{c.w, c.w.LogicalOr(c.w.truthValue, c.id, d.id)} }
func (c cond) not() cond              { return cond{c.w, c.w.LogicalNot(c.w.truthValue, c.id)} }
func (c cond) pick(yes, no word) word { return word{c.w, c.w.Select(c.w.u32, c.id, yes.id, no.id)} }
func (c cond) bit() word              { return c.pick(c.w.k(1), c.w.k(0)) }

// rounded returns the nearest whole number, or the even one of two.
func (x float) rounded() word {
	return word{x.w, x.w.ConvertFToU(x.w.u32, x.w.GLSL().RoundEven(x.w.f32, x.id))}
}

// among returns the choice that x numbers.
func (x word) among(choices ...word) word {
	chosen := choices[0]
	for i, c := range choices[1:] {
		chosen = x.is(uint32(i+1)).pick(c, chosen)
	}
	return chosen
}

// at returns the address of the word with an index.
func (a address) at(index word) address {
	low := a.low.add(index.times(4))
	return address{low, a.high.add(low.below(a.low).bit())}
}

// pointer returns one to a word of a record.
func (a address) pointer(i int) spirv.Value {
	w := a.low.w
	a = a.at(w.k(uint32(i)))
	return w.Bitcast(w.TypePointer(spirv.StorageClassPhysicalStorageBuffer, w.u32), w.CompositeConstruct(w.pair, a.low.id, a.high.id))
}

func (a address) load(i int) word {
	w := a.low.w
	return word{w, w.Load(w.u32, a.pointer(i), spirv.MemoryAccess{}.Aligned(4))}
}

func (a address) store(words ...word) {
	for i, x := range words {
		x.w.Store(a.pointer(i), x.id, spirv.MemoryAccess{}.Aligned(4))
	}
}

// A variable is a word that statements can change.
type variable word

func (w *writer) variable(initial word) variable {
	v := variable{w, w.Variable(w.TypePointer(spirv.StorageClassFunction, w.u32), spirv.StorageClassFunction)}
	v.set(initial)
	return v
}

func (v variable) get() word  { return word{v.w, v.w.Load(v.w.u32, v.id)} }
func (v variable) set(x word) { v.w.Store(v.id, x.id) }
func (v variable) add(x word) { v.set(v.get().add(x)) }

// then writes statements that run if c holds.
func (c cond) then(body func()) {
	w := c.w
	inside, after := w.NewLabel(), w.NewLabel()
	w.SelectionMerge(after, spirv.SelectionControlNone)
	w.BranchConditional(c.id, inside, after)
	w.Into(inside).Label()
	body()
	w.Branch(after)
	w.Into(after).Label()
}

// loop writes statements that run for each number from first up to, but not to, end.
func (w *writer) loop(first, end word, step uint32, body func(i word)) {
	counter := w.variable(first)
	header, inside, next, after := w.NewLabel(), w.NewLabel(), w.NewLabel(), w.NewLabel()
	w.Branch(header)
	w.Into(header).Label()
	i := counter.get()
	goesOn := i.below(end)
	w.LoopMerge(after, next, spirv.LoopControl{})
	w.BranchConditional(goesOn.id, inside, after)
	w.Into(inside).Label()
	body(i)
	w.Branch(next)
	w.Into(next).Label()
	counter.set(i.add(w.k(step)))
	w.Branch(header)
	w.Into(after).Label()
}

// shared is an array of words in workgroup memory.
type shared word

func (w *writer) shared(words uint32) shared {
	w.out.WorkgroupBytes += 4 * words
	return shared{w, w.Variable(w.TypePointer(spirv.StorageClassWorkgroup, w.TypeArray(w.u32, w.ConstU32(words))), spirv.StorageClassWorkgroup)}
}

func (s shared) pointer(i word) spirv.Value {
	return s.w.AccessChain(s.w.TypePointer(spirv.StorageClassWorkgroup, s.w.u32), s.id, i.id)
}

func (s shared) get(i word) word {
	return word{s.w, s.w.Load(s.w.u32, s.pointer(i), spirv.MemoryAccess{}.NonPrivatePointer())}
}

func (s shared) set(i, x word) {
	s.w.Store(s.pointer(i), x.id, spirv.MemoryAccess{}.NonPrivatePointer())
}

func (w *writer) barrier() {
	const semantics = spirv.MemorySemanticsAcquireRelease | spirv.MemorySemanticsWorkgroupMemory |
		spirv.MemorySemanticsMakeAvailable | spirv.MemorySemanticsMakeVisible
	w.ControlBarrier(w.ConstScope(spirv.ScopeWorkgroup), w.ConstScope(spirv.ScopeWorkgroup), w.ConstSemantics(semantics))
}
