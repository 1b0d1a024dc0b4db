package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A texel is the target of a load, a store or an atomic.
type texel struct {
	*resource
	pointer, image spirv.Value
	indexed        bool
	// level is a level or a sample's number.
	at, level spirv.Value
	// inside says whether the texel exists. It is zero if the device sees to that.
	inside spirv.Value
}

// require narrows where a texel exists.
func (e *emitter) require(t *texel, condition spirv.Value) {
	if t.inside != 0 {
		condition = e.LogicalAnd(e.typeOf(ir.Bool), t.inside, condition)
	}
	t.inside = condition
}

// keepLevelBelow requires a level or a sample to exist, and otherwise takes the first.
func (e *emitter) keepLevelBelow(t *texel, end spirv.Value) {
	exists := e.ULessThan(e.typeOf(ir.Bool), t.level, end)
	t.level = e.Select(e.typeOf(ir.I32), exists, t.level, e.ConstU32(0))
	e.require(t, exists)
}

// placeOf returns the element, the coordinates and the level of a load, a store or an atomic.
func (e *emitter) placeOf(v ir.Value, in *ir.Inst) (element ir.Value, at []ir.Value, level ir.Value) {
	if in.Op == ir.ImageFetch {
		return ir.Zero, in.Args[:3], in.Args[3]
	}
	args := e.f.Args(v)
	return args[ir.ImageImage], args[ir.ImageCoordinates:], args[ir.ImageLevel]
}

func (e *emitter) imageSize(r *resource, image, level spirv.Value) spirv.Value {
	t := e.vectorOf(e.typeOf(ir.I32), r.coordinates())
	if r.isStorage() || r.shape.Multisampled() {
		return e.ImageQuerySize(t, image)
	}
	return e.ImageQuerySizeLod(t, image, level)
}

func (e *emitter) layersOf(r *resource, image spirv.Value) spirv.Value {
	if r.layers != 0 {
		return r.layers
	}
	return e.CompositeExtract(e.typeOf(ir.I32), e.imageSize(r, image, e.ConstU32(0)), uint32(r.coordinates()-1))
}

// countLayers asks once for what each iteration of a loop would. A query costs as much as a fetch.
func (e *emitter) countLayers(in *ir.Inst) {
	i, _ := in.ImageAccess().Bindings()
	if r := e.resourceAt(i); r.layers == 0 && r.shape.Layered() && r.Traced() && !r.View.PerLevel && e.u.Device.Has(reflection.RobustImageAccess2) {
		r.layers = e.layersOf(r, e.Load(r.object, r.variable))
	}
}

// findTexel checks coordinates as the hardware does. A device with robustImageAccess2
// does the same, so there only the layer is left, which some drivers clamp.
func (e *emitter) findTexel(v ir.Value, in *ir.Inst) texel {
	word, truth := e.typeOf(ir.I32), e.typeOf(ir.Bool)
	element, at, level := e.placeOf(v, in)
	i, _ := in.ImageAccess().Bindings()
	t := texel{resource: e.resourceAt(i), level: e.bits(level)}
	if t.View.PerLevel {
		e.keepLevelBelow(&t, e.ConstU32(reflection.MaxLevels))
	}
	t.pointer, t.indexed = e.elementOf(t.resource, element, t.level)
	t.image = e.nonUniform(e.Load(t.object, t.pointer), t.indexed)
	n := t.coordinates()
	t.at = e.gatherAs(ir.I32, at[:n])

	if e.u.Device.Has(reflection.RobustImageAccess2) {
		if e.need(reflection.RobustImageAccess2); t.shape.Layered() {
			e.require(&t, e.ULessThan(truth, e.bits(at[n-1]), e.layersOf(t.resource, t.image)))
		}
		return t
	}
	switch {
	case level == ir.Zero:
	case t.shape.Multisampled():
		e.keepLevelBelow(&t, e.ImageQuerySamples(word, t.image))
	case !t.isStorage():
		e.keepLevelBelow(&t, e.ImageQueryLevels(word, t.image))
	}
	if size := e.imageSize(t.resource, t.image, t.level); n == 1 {
		e.require(&t, e.ULessThan(truth, t.at, size))
	} else {
		e.require(&t, e.All(truth, e.ULessThan(e.vectorOf(truth, n), t.at, size)))
	}
	return t
}

// texelOperands returns the image operands of a load or a store.
func (e *emitter) texelOperands(t *texel) (o spirv.ImageOperands) {
	switch {
	case t.shape.Multisampled():
		o = o.Sample(t.level)
	case !t.isStorage():
		o = o.Lod(t.level)
	}
	if t.isStorage() && e.readsImages {
		o = o.NonPrivateTexel()
	}
	return o
}

// orZero returns a vector of n components if a condition holds, else zeros. The condition is spread across them.
func (e *emitter) orZero(condition, vector spirv.Value, component spirv.Type, n int) spirv.Value {
	if n > 1 {
		spread := [...]spirv.Value{condition, condition, condition, condition}
		condition = e.CompositeConstruct(e.vectorOf(e.typeOf(ir.Bool), n), spread[:n]...)
	}
	t := e.vectorOf(component, n)
	return e.Select(t, condition, vector, e.ConstantNull(t))
}

func (e *emitter) loadTexel(v ir.Value, in *ir.Inst) spirv.Value {
	t := e.findTexel(v, in)
	list, vector := [...]spirv.ImageOperands{e.texelOperands(&t)}, e.vectorOf(t.number, 4)
	if t.inside != 0 && !e.u.Device.Has(reflection.RobustImageAccess2) {
		t.at = e.orZero(t.inside, t.at, e.typeOf(ir.I32), t.coordinates())
	}
	var loaded spirv.Value
	if t.isStorage() {
		if in.ImageAccess().Has(ir.ImageCoherent) {
			list[0] = list[0].MakeTexelVisible(e.ConstScope(spirv.ScopeQueueFamily)).VolatileTexel()
		}
		e.Capability(spirv.CapabilityStorageImageReadWithoutFormat)
		loaded = e.ImageRead(vector, t.image, t.at, list[0])
	} else {
		loaded = e.ImageFetch(vector, t.image, t.at, list[0])
	}
	if t.inside != 0 {
		loaded = e.orZero(t.inside, loaded, t.number, 4)
	}
	return e.texelWords(v, loaded, t.number)
}

func (e *emitter) storeTexel(v ir.Value, in *ir.Inst) {
	t, from := e.findTexel(v, in), ir.I32
	if t.View.Number == reflection.Float {
		from = ir.F32
	}
	data := e.gatherAs(from, e.f.Args(v)[ir.ImageData:][:4])
	if t.View.Number == reflection.Sint {
		data = e.Bitcast(e.vectorOf(t.number, 4), data)
	}
	list := [...]spirv.ImageOperands{e.texelOperands(&t)}
	if e.watchesImages {
		// The guest's stores all go through to memory.
		list[0] = list[0].MakeTexelAvailable(e.ConstScope(spirv.ScopeQueueFamily))
	}
	e.Capability(spirv.CapabilityStorageImageWriteWithoutFormat)
	write := func() { e.ImageWrite(t.image, t.at, data, list[:flag(list[0] != spirv.ImageOperands{})]...) }
	if t.inside == 0 {
		write()
	} else {
		e.onlyIf(t.inside, write)
	}
}

func (e *emitter) updateTexel(v ir.Value, in *ir.Inst) spirv.Value {
	t, args := e.findTexel(v, in), e.f.Args(v)
	data, second := e.bits(args[ir.ImageData]), e.bits(args[ir.ImageData+1])
	var old spirv.Value
	update := func() {
		pointer := e.ImageTexelPointer(e.TypePointer(spirv.StorageClassImage, t.number), t.pointer, t.at, t.level)
		old = e.parted(e.imageAtomic(in, e.nonUniform(pointer, t.indexed), data, second), in.Type)
	}
	if t.inside == 0 {
		update()
		return old
	}
	taken, skipped := e.onlyIf(t.inside, update)
	return e.Phi(e.typeOf(in.Type), spirv.Incoming{Value: old, Parent: taken}, spirv.Incoming{Value: e.constant(in.Type, 0), Parent: skipped})
}

// imageAtomic makes an atomic that SPIR-V lacks by swapping until the guess at the old value is right.
func (e *emitter) imageAtomic(in *ir.Inst, pointer, data, second spirv.Value) spirv.Value {
	t, op := e.atomicType(in.Type), in.ImageAccess().Atomic()
	scope, relaxed := e.ConstScope(spirv.ScopeQueueFamily), e.ConstSemantics(0)
	switch {
	case op < ir.AtomicCompareSwap:
		return atomics[op](*e.Builder, t, pointer, scope, relaxed, e.joined(data, in.Type))
	case op == ir.AtomicCompareSwap:
		return e.AtomicCompareExchange(t, pointer, scope, relaxed, relaxed, e.joined(data, in.Type), e.joined(second, in.Type))
	}
	access := ir.Global.Sized(in.Type.Width() / 8).Doing(op)
	if in.ImageAccess().Has(ir.ImageFlushes) {
		access |= ir.FlushInputs | ir.FlushResult
	}
	entry, loop, done, old := e.label, e.NewLabel(), e.NewLabel(), e.NewValue()
	e.Branch(loop)
	e.begin(loop)
	guess := e.Phi(t, spirv.Incoming{Value: e.Constant(t, 0), Parent: entry}, spirv.Incoming{Value: old, Parent: loop})
	updated := e.FunctionCall(e.typeOf(in.Type), e.routine(ir.UpdatedValue.For(access)).id, e.parted(guess, in.Type), data, second)
	e.Into(old).AtomicCompareExchange(t, pointer, scope, relaxed, relaxed, e.joined(updated, in.Type), guess)
	right := e.IEqual(e.typeOf(ir.Bool), old, guess)
	e.LoopMerge(done, loop, spirv.LoopControl{}.DontUnroll())
	e.BranchConditional(right, done, loop)
	e.begin(done)
	return old
}
