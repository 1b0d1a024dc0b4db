package emit

import (
	"cmp"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/reflection"
)

// An outlet is an output variable.
type outlet struct {
	name     ir.Outlet
	variable spirv.Value
}

// output stores to an output, which a mesh shader has for each element.
func (e *emitter) output(to ir.Outlet, element ir.Value, components []ir.Value) {
	if to.Kind() == ir.OutRing {
		e.outputWord(to.Number(), components[0])
		return
	}
	value, t := e.outputValue(to, components)
	var path [3]spirv.Value
	indices := path[:0]
	if e.out.Mesh != nil {
		indices = append(indices, e.element(element))
	}
	name := to
	switch to.Kind() {
	case ir.OutPosition, ir.OutPointSize, ir.OutClipDistance, ir.OutCullDistance:
		members, n := e.vertexMembers()
		name, indices = ir.OutPosition, append(indices, e.ConstU32(uint32(slices.Index(members[:n], to.Kind()))))
		if to.Kind() == ir.OutClipDistance || to.Kind() == ir.OutCullDistance {
			indices = append(indices, e.ConstU32(to.Number()))
		}
	case ir.OutSampleMask:
		indices = append(indices, e.ConstU32(0))
	}
	at := slices.IndexFunc(e.outlets, func(o outlet) bool { return o.name == name })
	if at < 0 {
		at, e.outlets = len(e.outlets), append(e.outlets, outlet{name, e.declareOutlet(name, t)})
	}
	pointer := e.outlets[at].variable
	if len(indices) > 0 {
		pointer = e.AccessChain(e.TypePointer(spirv.StorageClassOutput, t), pointer, indices...)
	}
	e.Store(pointer, value)
}

// element returns the index of a vertex or a primitive.
func (e *emitter) element(v ir.Value) spirv.Value {
	if e.layout.Invocations() > 1 || !e.u.Device.Quirks.Has(quirk.UniformMeshIndex) {
		return e.bits(v)
	}
	const class = spirv.StorageClassFunction
	word := e.typeOf(ir.I32)
	if e.elements == 0 {
		numbers := make([]spirv.Value, e.u.Wave)
		for i := range numbers {
			numbers[i] = e.ConstU32(uint32(i))
		}
		array := e.TypeArray(word, e.ConstU32(e.u.Wave))
		e.elements = e.Variable(e.TypePointer(class, array), class, e.ConstantComposite(array, numbers...))
	}
	return e.Load(word, e.AccessChain(e.TypePointer(class, word), e.elements, e.bits(v)))
}

// outputValue returns the components as the output's type.
func (e *emitter) outputValue(to ir.Outlet, components []ir.Value) (spirv.Value, spirv.Type) {
	scalar, number := ir.F32, reflection.ColorFloat
	switch to.Kind() {
	case ir.OutLayer, ir.OutViewport, ir.OutIndices, ir.OutStencil, ir.OutSampleMask:
		scalar = ir.I32
	case ir.OutColor:
		if number = e.u.Colors[to.Number()].Number; number != reflection.ColorFloat {
			scalar = ir.I32
		}
	}
	var values [4]spirv.Value
	for i, c := range components {
		values[i] = e.as(c, scalar)
	}
	if len(components) == 1 {
		return values[0], e.typeOf(scalar)
	}
	t := e.TypeVector(e.typeOf(scalar), uint32(len(components)))
	vector := e.CompositeConstruct(t, values[:len(components)]...)
	if number == reflection.ColorSint {
		t = e.TypeVector(e.TypeInt(32, 1), 4)
		vector = e.Bitcast(t, vector)
	}
	return vector, t
}

// vertexMembers lists the members of the block of a vertex's built-in outputs.
func (e *emitter) vertexMembers() (members [4]ir.Outlet, n int) {
	clip, cull := e.u.DistanceCounts()
	for i, has := range [...]bool{true, e.u.Vertex().PointSize || e.u.Points, clip != 0, cull != 0} {
		if has {
			members[n] = [...]ir.Outlet{ir.OutPosition, ir.OutPointSize, ir.OutClipDistance, ir.OutCullDistance}[i]
			n++
		}
	}
	return members, n
}

func (e *emitter) vertexBlock() spirv.Type {
	out, float := e.out.Vertex, e.typeOf(ir.F32)
	out.ClipDistances, out.CullDistances = e.u.DistanceCounts()
	members, n := e.vertexMembers()
	var types [4]spirv.Type
	var builtIns [4]spirv.BuiltIn
	for i, member := range members[:n] {
		switch member {
		case ir.OutPosition:
			types[i], builtIns[i] = e.floats(4), spirv.BuiltInPosition
		case ir.OutPointSize:
			types[i], builtIns[i], out.PointSize = float, spirv.BuiltInPointSize, true
			e.declarePointSize()
		case ir.OutClipDistance:
			types[i], builtIns[i] = e.TypeArray(float, e.ConstU32(out.ClipDistances)), spirv.BuiltInClipDistance
		default:
			types[i], builtIns[i] = e.TypeArray(float, e.ConstU32(out.CullDistances)), spirv.BuiltInCullDistance
		}
	}
	block := e.TypeStruct(types[:n]...)
	e.Decorate(block, spirv.DecorationBlock())
	for i, which := range builtIns[:n] {
		e.MemberDecorate(block, uint32(i), spirv.DecorationBuiltIn(which))
	}
	// The guest's passes over one mesh agree on its depths, since the same instructions give the same bits.
	e.MemberDecorate(block, 0, spirv.DecorationInvariant())
	return block
}

// declareOutlet makes the variable for an output of type t, and adds it to the reflection.
func (e *emitter) declareOutlet(name ir.Outlet, t spirv.Type) spirv.Value {
	kind := name.Kind()
	switch kind {
	case ir.OutPosition:
		t = e.vertexBlock()
	case ir.OutSampleMask:
		t = e.TypeArray(t, e.ConstU32(1))
	}
	perPrimitive := e.out.Mesh != nil && kind != ir.OutPosition && kind != ir.OutVarying
	if perPrimitive {
		t = e.TypeArray(t, e.ConstU32(e.u.OutPrimitives))
	} else if e.out.Mesh != nil {
		t = e.TypeArray(t, e.ConstU32(e.u.OutVertices))
	}
	variable := e.Variable(e.TypePointer(spirv.StorageClassOutput, t), spirv.StorageClassOutput)
	if perPrimitive && kind != ir.OutIndices {
		e.Decorate(variable, spirv.DecorationPerPrimitiveEXT())
	}
	switch kind {
	case ir.OutPosition:
	case ir.OutVarying:
		e.Decorate(variable, spirv.DecorationLocation(name.Number()))
		e.describeVarying(name.Number())
	case ir.OutColor:
		color := e.u.Colors[name.Number()]
		e.out.Pixel.Colors = append(e.out.Pixel.Colors, color)
		if e.Decorate(variable, spirv.DecorationLocation(color.Target)); color.Index != 0 {
			e.Decorate(variable, spirv.DecorationIndex(color.Index))
			e.need(reflection.DualSrcBlend)
		}
	default:
		e.Decorate(variable, spirv.DecorationBuiltIn(e.declareBuiltIn(kind)))
	}
	return variable
}

func (e *emitter) describeVarying(location uint32) {
	out, varying := e.out.Vertex, reflection.Varying{Location: location, Param: location}
	for _, wanted := range e.u.Varyings {
		if wanted.Location == location {
			varying.Param, varying.Part, varying.Corner, varying.Weights = wanted.Param, wanted.Part, wanted.Corner, wanted.Weights
		}
	}
	at, _ := slices.BinarySearchFunc(out.Outputs, location, func(v reflection.Varying, l uint32) int { return cmp.Compare(v.Location, l) })
	out.Outputs = slices.Insert(out.Outputs, at, varying)
}

// declareBuiltIn returns the built-in for an output, and declares what writing it needs.
func (e *emitter) declareBuiltIn(kind ir.Outlet) spirv.BuiltIn {
	switch kind {
	case ir.OutLayer:
		e.out.Vertex.Layer = true
		return spirv.BuiltInLayer
	case ir.OutViewport:
		e.out.Vertex.ViewportIndex = true
		return spirv.BuiltInViewportIndex
	case ir.OutIndices:
		return [...]spirv.BuiltIn{
			spirv.BuiltInPrimitivePointIndicesEXT, spirv.BuiltInPrimitiveLineIndicesEXT, spirv.BuiltInPrimitiveTriangleIndicesEXT,
		}[e.u.Corners-1]
	case ir.OutDepth:
		e.out.Pixel.Depth = true
		e.ExecutionMode(e.main, spirv.ExecutionModeDepthReplacing())
		return spirv.BuiltInFragDepth
	case ir.OutStencil:
		e.out.Pixel.Stencil = true
		e.ExecutionMode(e.main, spirv.ExecutionModeStencilRefReplacingEXT())
		return spirv.BuiltInFragStencilRefEXT
	}
	e.out.Pixel.SampleMask = true
	return spirv.BuiltInSampleMask
}
