package emit

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A resource is the variable of one of the reflection's bindings.
type resource struct {
	*reflection.Binding
	variable spirv.Value
	// object is the type of the image or the sampler, and number that of a texel's component.
	object, number spirv.Type
	shape          ir.Shape
}

var imageDims = [...]spirv.Dim{
	ir.Shape1D: spirv.Dim1D, ir.Shape2D: spirv.Dim2D, ir.Shape3D: spirv.Dim3D, ir.ShapeCube: spirv.DimCube,
	ir.Shape1DArray: spirv.Dim1D, ir.Shape2DArray: spirv.Dim2D, ir.ShapeMSAA: spirv.Dim2D, ir.ShapeMSAAArray: spirv.Dim2D,
}

func flag(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func (r *resource) isStorage() bool { return r.Kind == reflection.StorageImage }

// coordinates is the number of the host's, with any layer.
func (r *resource) coordinates() int { return r.axes() + int(flag(r.shape.Layered())) }

func (r *resource) axes() int { return r.shape.Axes() + int(flag(r.shape == ir.ShapeCube)) }

// resourceAt declares a binding when it is first used.
func (e *emitter) resourceAt(i int) *resource {
	r := &e.resources[i]
	if r.variable != 0 {
		return r
	}
	if r.Binding = &e.out.Bindings[i]; r.Kind == reflection.Sampler {
		r.object = e.TypeSampler()
	} else {
		e.declareImageType(r)
	}
	t := r.object
	switch {
	case !r.Traced():
		t = e.TypeRuntimeArray(t)
		e.Capability(spirv.CapabilityRuntimeDescriptorArray)
	case r.View.PerLevel:
		t = e.TypeArray(t, e.ConstU32(reflection.MaxLevels))
	}
	switch {
	case t == r.object:
	case r.isStorage():
		e.Capability(spirv.CapabilityStorageImageArrayNonUniformIndexing)
	default:
		e.Capability(spirv.CapabilitySampledImageArrayNonUniformIndexing)
	}
	r.variable = e.bindingVariable(r.Binding, spirv.StorageClassUniformConstant, t)
	if r.isStorage() && e.storageImages > 1 {
		e.Decorate(r.variable, spirv.DecorationAliased())
	}
	return r
}

func (e *emitter) bindingVariable(b *reflection.Binding, class spirv.StorageClass, t spirv.Type) spirv.Value {
	variable := e.Variable(e.TypePointer(class, t), class)
	e.Decorate(variable, spirv.DecorationDescriptorSet(b.Set))
	e.Decorate(variable, spirv.DecorationBinding(b.Binding))
	return variable
}

func (e *emitter) declareImageType(r *resource) {
	format := spirv.ImageFormatUnknown
	switch view := &r.View; {
	case view.AtomicBits == 64:
		r.number, format = e.atomicType(ir.I64), spirv.ImageFormatR64ui
	case view.AtomicBits == 32:
		r.number, format = e.typeOf(ir.I32), spirv.ImageFormatR32ui
	case view.Number == reflection.Float:
		r.number = e.typeOf(ir.F32)
	default:
		r.number = e.TypeInt(32, flag(view.Number == reflection.Sint))
	}
	r.shape = ir.Shape(slices.Index(unit.Dims[:], r.View.Dim))
	r.object = e.TypeImage(r.number, imageDims[r.shape], 0, flag(r.shape.Layered()), flag(r.shape.Multisampled()), 1+flag(r.isStorage()), format)
}

// nonUniform marks a value that comes from an array of descriptors. Once lanes
// run alone, invocations can disagree even on what the guest holds in scalar registers.
func (e *emitter) nonUniform(v spirv.Value, indexed bool) spirv.Value {
	if indexed {
		e.Decorate(v, spirv.DecorationNonUniform())
	}
	return v
}

// elementOf returns a pointer to a descriptor. The level counts only if each has its own.
func (e *emitter) elementOf(r *resource, element ir.Value, level spirv.Value) (pointer spirv.Value, indexed bool) {
	var index spirv.Value
	switch {
	case r.Traced() && !r.View.PerLevel:
		return r.variable, false
	case r.Traced():
		index = level
	case r.View.PerLevel:
		index = e.IAdd(e.typeOf(ir.I32), e.bits(element), level)
	default:
		index = e.bits(element)
	}
	return e.nonUniform(e.AccessChain(e.TypePointer(spirv.StorageClassUniformConstant, r.object), r.variable, index), true), true
}

func (e *emitter) loadResource(r *resource, element ir.Value, level spirv.Value) (object spirv.Value, indexed bool) {
	pointer, indexed := e.elementOf(r, element, level)
	return e.nonUniform(e.Load(r.object, pointer), indexed), indexed
}

// lookUp finds a descriptor in the host's table.
func (e *emitter) lookUp(in *ir.Inst) spirv.Value {
	binding := &e.out.Bindings[in.Imm]
	if e.lookup == 0 {
		e.lookup = e.NewFunc()
	}
	// A sampler's last four words are zero, so any mask will do for them.
	const imageMask, samplerMask = 1, 3
	mask := uint32(imageMask)
	if binding.Kind == reflection.Sampler {
		mask = samplerMask
	}
	return e.FunctionCall(e.typeOf(ir.I32), e.lookup,
		e.ConstU32(binding.Binding), e.ConstU32(in.Site), e.ConstU32(mask), e.bits(in.Args[0]), e.bits(in.Args[1]))
}

// tableRows reaches the table as rows of four words.
type tableRows struct {
	*emitter
	variable spirv.Value
}

const (
	headerRows = reflection.TableHeaderWords / 4
	slotRows   = reflection.TableSlotWords / 4
)

func (t tableRows) pointer(to ir.Type, indexes ...spirv.Value) spirv.Value {
	all := [3]spirv.Value{t.ConstU32(0)}
	n := copy(all[1:], indexes)
	return t.AccessChain(t.TypePointer(spirv.StorageClassStorageBuffer, t.typeOf(to)), t.variable, all[:1+n]...)
}

func (t tableRows) row(i spirv.Value) spirv.Value {
	return t.Load(t.typeOf(ir.Vec4), t.pointer(ir.Vec4, i))
}

func (t tableRows) plus(x spirv.Value, k uint32) spirv.Value {
	return t.IAdd(t.typeOf(ir.I32), x, t.ConstU32(k))
}

// slot returns the first row of a slot.
func (t tableRows) slot(i spirv.Value) spirv.Value {
	return t.plus(t.IMul(t.typeOf(ir.I32), i, t.ConstU32(slotRows)), headerRows)
}

func (e *emitter) declareTable() tableRows {
	rows := e.TypeRuntimeArray(e.typeOf(ir.Vec4))
	e.Decorate(rows, spirv.DecorationArrayStride(16))
	block := e.TypeStruct(rows)
	e.Decorate(block, spirv.DecorationBlock())
	e.MemberDecorate(block, 0, spirv.DecorationOffset(0))
	variable := e.bindingVariable(&e.out.Bindings[len(e.out.Bindings)-1], spirv.StorageClassStorageBuffer, block)
	if !e.u.ReportMisses {
		e.Decorate(variable, spirv.DecorationNonWritable())
	}
	return tableRows{e, variable}
}

// finishImages writes the search that [reflection.Table] describes. It ends even in a table that is full.
func (e *emitter) finishImages() {
	if e.lookup == 0 {
		return
	}
	word, vector, truth, table := e.typeOf(ir.I32), e.typeOf(ir.Vec4), e.typeOf(ir.Bool), e.declareTable()
	e.Into(e.lookup).Function(word, spirv.FunctionControlNone, e.TypeFunction(word, word, word, word, vector, vector))
	binding, site, mask := e.FunctionParameter(word), e.FunctionParameter(word), e.FunctionParameter(word)
	key := [2]spirv.Value{e.FunctionParameter(vector), e.FunctionParameter(vector)}
	entry, zero := e.Label(), e.ConstU32(0)
	key[0], key[1] = e.BitwiseAnd(vector, key[0], table.row(mask)), e.BitwiseAnd(vector, key[1], table.row(e.ConstU32(2)))
	hash := binding
	for i := range uint32(8) {
		hash = e.IMul(word, e.BitwiseXor(word, hash, e.CompositeExtract(word, key[i/4], i%4)), e.ConstU32(reflection.TableHashFactor))
	}
	hash = e.BitwiseXor(word, hash, e.ShiftRightLogical(word, hash, e.ConstU32(16)))
	header := table.row(zero)
	last := e.CompositeExtract(word, header, 0)

	loop, latch, done, next := e.NewLabel(), e.NewLabel(), e.NewLabel(), e.NewValue()
	e.Branch(loop)
	e.begin(loop)
	probes := e.Phi(word, spirv.Incoming{Value: zero, Parent: entry}, spirv.Incoming{Value: next, Parent: latch})
	at := table.slot(e.BitwiseAnd(word, e.IAdd(word, hash, probes), last))
	head := table.row(at)
	owner := e.CompositeExtract(word, head, 0)
	found := e.IEqual(truth, owner, binding)
	for i, half := range key {
		found = e.LogicalAnd(truth, found, e.All(truth, e.IEqual(e.TypeVector(truth, 4), half, table.row(table.plus(at, uint32(1+i))))))
	}
	stop := e.LogicalOr(truth, found, e.LogicalOr(truth, e.IEqual(truth, owner, zero), e.IEqual(truth, probes, last)))
	e.LoopMerge(done, latch, spirv.LoopControl{}.DontUnroll())
	e.BranchConditional(stop, done, latch)
	e.begin(latch)
	e.Into(next).IAdd(word, probes, e.ConstU32(1))
	e.Branch(loop)
	e.begin(done)

	if e.u.ReportMisses {
		e.onlyIf(e.LogicalNot(truth, found), func() {
			at := table.slot(e.IAdd(word, table.plus(last, 1), e.BitwiseAnd(word, hash, e.CompositeExtract(word, header, 1))))
			owner := e.AtomicCompareExchange(word, table.pointer(ir.I32, at, zero), e.ConstScope(spirv.ScopeQueueFamily), zero, zero, binding, zero)
			e.onlyIf(e.IEqual(truth, owner, zero), func() {
				e.Store(table.pointer(ir.I32, at, e.ConstU32(1)), site)
				e.Store(table.pointer(ir.Vec4, table.plus(at, 1)), key[0])
				e.Store(table.pointer(ir.Vec4, table.plus(at, 2)), key[1])
			})
		})
		e.needStores()
	}
	e.ReturnValue(e.Select(word, found, e.CompositeExtract(word, head, 1), zero))
	e.FunctionEnd()
}

// onlyIf puts code under a branch, and returns the last block of that code and the block that skips it.
func (e *emitter) onlyIf(condition spirv.Value, write func()) (taken, skipped spirv.Label) {
	skipped = e.label
	body, merge := e.NewLabel(), e.NewLabel()
	e.SelectionMerge(merge, spirv.SelectionControlNone)
	e.BranchConditional(condition, body, merge)
	e.enter()
	e.begin(body)
	write()
	e.leave()
	e.Branch(merge)
	taken = e.label
	e.begin(merge)
	return taken, skipped
}
