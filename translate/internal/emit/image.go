package emit

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// imageState is what the emitter has declared of images and samplers.
type imageState struct {
	resources     []resource
	storageImages int
	lookupState
	bufferState
	// floatTexels has, for an access that gives floats, its result before the cast to words.
	floatTexels []spirv.Value
	// writesImages says that the program has a store or an atomic, and
	// readsImages that it can see one; watchesImages that it can see another workgroup's.
	writesImages, readsImages, watchesImages bool
}

func (e *emitter) startImages() {
	e.imageState = imageState{resources: ir.Cleared(e.resources, len(e.out.Bindings)), floatTexels: e.floatTexels[:0]}
	if len(e.out.Bindings) == 0 {
		return
	}
	e.floatTexels = ir.Cleared(e.floatTexels, len(e.f.Insts))
	e.startLookups()
	e.firstBuffer = slices.IndexFunc(e.out.Bindings, isBuffer)
	for i := range e.out.Bindings {
		e.storageImages += int(flag(e.out.Bindings[i].Kind == reflection.StorageImage))
	}
	for _, v := range e.f.Pinned {
		in := e.f.At(v)
		if e.schedule.Home[v] == ir.NoBlock {
			continue
		}
		if e.noteBufferWrites(in); !in.Op.IsImageAccess() {
			continue
		}
		if in.Op.IsTexelAccess() && e.f.Blocks[in.Block].Loop != ir.NoBlock {
			e.countLayers(in)
		}
		if image, _ := in.ImageAccess().Bindings(); e.out.Bindings[image].Kind == reflection.StorageImage {
			e.writesImages = e.writesImages || in.Op != ir.ImageLoad
			e.readsImages = e.readsImages || in.Op != ir.ImageStore
			e.watchesImages = e.watchesImages || in.Op != ir.ImageStore && in.ImageAccess().Has(ir.ImageCoherent)
		}
	}
}

// imageSemantics is what a barrier or a fence adds to order the program's images.
func (e *emitter) imageSemantics() spirv.MemorySemantics {
	if e.writesImages {
		return spirv.MemorySemanticsImageMemory
	}
	return 0
}

// image writes an operation on a descriptor or an image.
func (e *emitter) image(v ir.Value, in *ir.Inst) spirv.Value {
	switch in.Op {
	case ir.ImageLookup:
		return e.lookUp(in)
	case ir.BufferWords:
		return e.ArrayLength(e.typeOf(ir.I32), e.bufferAt(int(in.Imm), ir.I32), 0)
	case ir.UniformRow:
		return e.uniformRow(in)
	case ir.MarkPage:
		return e.markPage(in)
	case ir.Component:
		return e.component(in)
	case ir.ImageLoad, ir.ImageFetch:
		return e.loadTexel(v, in)
	case ir.ImageStore:
		e.storeTexel(v, in)
		return 0
	case ir.ImageAtomic:
		return e.updateTexel(v, in)
	}
	return e.sampleImage(v, in)
}

func (e *emitter) component(in *ir.Inst) spirv.Value {
	t := e.typeOf(ir.F32)
	if floats := e.floatTexels[in.Args[0]]; floats != 0 {
		return e.CompositeExtract(t, floats, in.Imm)
	}
	return e.Bitcast(t, e.CompositeExtract(e.typeOf(ir.I32), e.bits(in.Args[0]), in.Imm))
}

// texelWords returns the result of an access, whose components are of a type, as words.
func (e *emitter) texelWords(v ir.Value, texel spirv.Value, number spirv.Type) spirv.Value {
	if number == e.typeOf(ir.I32) {
		return texel
	}
	// Under a predicate the floats do not dominate their uses.
	if number == e.typeOf(ir.F32) && (e.f.Op(v) == ir.ImageFetch || e.f.Args(v)[0] == ir.True) {
		e.floatTexels[v] = texel
	}
	return e.Bitcast(e.typeOf(e.f.Type(v)), texel)
}

// vectorOf is a vector of n components, or for one the component itself.
func (e *emitter) vectorOf(component spirv.Type, n int) spirv.Type {
	if n == 1 {
		return component
	}
	return e.TypeVector(component, uint32(n))
}

// gatherAs returns up to four values as a vector of a type.
func (e *emitter) gatherAs(t ir.Type, values []ir.Value) spirv.Value {
	var parts [4]spirv.Value
	for i, v := range values {
		parts[i] = e.as(v, t)
	}
	if len(values) == 1 {
		return parts[0]
	}
	return e.CompositeConstruct(e.vectorOf(e.typeOf(t), len(values)), parts[:len(values)]...)
}

func (e *emitter) withOffsets(o spirv.ImageOperands, offsets []ir.Value) spirv.ImageOperands {
	t := e.vectorOf(e.TypeInt(32, 1), len(offsets))
	var parts [3]spirv.Value
	for i, v := range offsets {
		if !e.f.IsSmallOffset(v) {
			return o.Offset(e.Bitcast(t, e.gatherAs(ir.I32, offsets)))
		}
		parts[i] = e.ConstI32(int32(e.f.At(v).Max))
	}
	if len(offsets) == 1 {
		return o.ConstOffset(parts[0])
	}
	return o.ConstOffset(e.ConstantComposite(t, parts[:len(offsets)]...))
}

// sampleOperands returns the image operands of a sample or a gather, as a list of none or one.
func (e *emitter) sampleOperands(in *ir.Inst, args []ir.Value, axes int) (list [1]spirv.ImageOperands, n int) {
	a, o := in.ImageAccess(), &list[0]
	switch {
	case a.Has(ir.ImageHasGradients):
		*o = o.Grad(e.gatherAs(ir.F32, args[ir.ImageGradients:][:axes]), e.gatherAs(ir.F32, args[ir.ImageGradients+3:][:axes]))
	case a.Has(ir.ImageHasLevel) && in.Op == ir.ImageSampleQuad:
		*o = o.Bias(e.as(args[ir.ImageLevel], ir.F32))
	case a.Has(ir.ImageHasLevel):
		*o = o.Lod(e.as(args[ir.ImageLevel], ir.F32))
	}
	if a.Has(ir.ImageHasOffsets) {
		*o = e.withOffsets(*o, args[ir.ImageOffsets:][:axes])
	}
	if a.Has(ir.ImageHasLeast) {
		*o = o.MinLod(e.as(args[ir.ImageLeast], ir.F32))
	}
	return list, int(flag(*o != spirv.ImageOperands{}))
}

// sampleImage writes an access that has a sampler.
func (e *emitter) sampleImage(v ir.Value, in *ir.Inst) spirv.Value {
	args, float := e.f.Args(v), e.typeOf(ir.F32)
	i, s := in.ImageAccess().Bindings()
	r := e.resourceAt(i)
	image, imageIndexed := e.loadResource(r, args[ir.ImageImage], 0)
	sampler, samplerIndexed := e.loadResource(e.resourceAt(s), args[ir.ImageSampler], 0)
	both := e.nonUniform(e.SampledImage(e.TypeSampledImage(r.object), image, sampler), imageIndexed || samplerIndexed)
	if in.Op == ir.ImageQueryLevel {
		return e.texelWords(v, e.ImageQueryLod(e.vectorOf(float, 2), both, e.gatherAs(ir.F32, args[ir.ImageCoordinates:][:r.axes()])), float)
	}
	at, t := e.gatherAs(ir.F32, args[ir.ImageCoordinates:][:r.coordinates()]), e.vectorOf(r.number, 4)
	list, n := e.sampleOperands(in, args, r.axes())
	var texel spirv.Value
	switch compares := in.ImageAccess().Has(ir.ImageCompares); {
	case compares && in.Op == ir.ImageSample:
		return e.ImageSampleDrefExplicitLod(float, both, at, e.as(args[ir.ImageData], ir.F32), list[0])
	case compares && in.Op == ir.ImageSampleQuad:
		return e.ImageSampleDrefImplicitLod(float, both, at, e.as(args[ir.ImageData], ir.F32), list[:n]...)
	case compares:
		texel = e.ImageDrefGather(t, both, at, e.as(args[ir.ImageData], ir.F32), list[:n]...)
	case in.Op == ir.ImageSample:
		texel = e.ImageSampleExplicitLod(t, both, at, list[0])
	case in.Op == ir.ImageSampleQuad:
		texel = e.ImageSampleImplicitLod(t, both, at, list[:n]...)
	default:
		texel = e.ImageGather(t, both, at, e.bits(args[ir.ImageLevel]), list[:n]...)
	}
	return e.texelWords(v, texel, r.number)
}
