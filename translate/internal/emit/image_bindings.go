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
	// layers is the number of a layered image's, if that was asked for at the entry.
	layers spirv.Value
	// arrays has the variables of a storage buffer instead, by half the words of an element.
	arrays [3]spirv.Value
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
