package helper

import (
	"math"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A writer makes one module.
type writer struct {
	*spirv.Builder
	u      *unit.Unit
	vertex *reflection.Vertex
	stage  reflection.HelperStage
	main   spirv.Func

	boolean, word, float, vector spirv.Type
	// channels has the position first.
	channels []channel
	// destination has the outputs for the layer and the viewport.
	destination [2]spirv.Value
}

// A channel is a float or a vector that each vertex has.
type channel struct {
	t       spirv.Type
	in, out spirv.Value
	// path leads to it within the variables.
	path []spirv.Value
	reflection.Varying
	// carrier marks the channel that has the layer and the viewport.
	carrier bool
}

func newWriter(u *unit.Unit, v *reflection.Vertex, entry string, stage reflection.HelperStage) *writer {
	w := &writer{Builder: spirv.NewBuilder(spirv.Version16), u: u, vertex: v, stage: stage}
	w.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)
	w.boolean, w.word, w.float = w.TypeBool(), w.TypeInt(32, 0), w.TypeFloat(32)
	w.vector = w.TypeVector(w.float, 4)
	w.main = w.Function(w.TypeVoid(), spirv.FunctionControlNone, w.TypeFunction(w.TypeVoid()))
	w.EntryPoint(stages[stage].model, w.main, entry)
	w.Label()
	return w
}

func (w *writer) modes(all ...spirv.ExecutionMode) {
	for _, m := range all {
		w.ExecutionMode(w.main, m)
	}
}

func (w *writer) number(x float32) spirv.Value {
	return w.Constant(w.float, uint64(math.Float32bits(x)))
}

func (w *writer) variable(class spirv.StorageClass, t spirv.Type, decorations ...spirv.Decoration) spirv.Value {
	v := w.Variable(w.TypePointer(class, t), class)
	for _, d := range decorations {
		w.Decorate(v, d)
	}
	return v
}

// pair declares an input, with an element for each vertex, and an output, which has those only in a control shader.
func (w *writer) pair(t spirv.Type, decorations ...spirv.Decoration) (in, out spirv.Value) {
	const maxPatchPoints = 32 // as compilers declare a patch, whatever its size
	inputs := uint32(maxPatchPoints)
	if w.stage == reflection.HelperGeometry {
		inputs = w.u.ListCorners
	}
	in = w.variable(spirv.StorageClassInput, w.TypeArray(t, w.ConstU32(inputs)), decorations...)
	if w.stage == reflection.HelperControl {
		t = w.TypeArray(t, w.ConstU32(w.u.ListCorners))
	}
	return in, w.variable(spirv.StorageClassOutput, t, decorations...)
}

// declareBuiltIns declares the block that the vertex shader has. The point size is not used.
func (w *writer) declareBuiltIns() {
	types, builtIns := []spirv.Type{w.vector}, []spirv.BuiltIn{spirv.BuiltInPosition}
	w.channels = []channel{{t: w.vector, path: []spirv.Value{w.ConstU32(0)}}}
	if w.vertex.PointSize {
		types, builtIns = append(types, w.float), append(builtIns, spirv.BuiltInPointSize)
	}
	for i, count := range []uint32{w.vertex.ClipDistances, w.vertex.CullDistances} {
		for n := range count {
			w.channels = append(w.channels, channel{t: w.float, path: []spirv.Value{w.ConstU32(uint32(len(types))), w.ConstU32(n)}})
		}
		if count != 0 {
			types = append(types, w.TypeArray(w.float, w.ConstU32(count)))
			builtIns = append(builtIns, []spirv.BuiltIn{spirv.BuiltInClipDistance, spirv.BuiltInCullDistance}[i])
		}
	}
	block := w.TypeStruct(types...)
	w.Decorate(block, spirv.DecorationBlock())
	for i, which := range builtIns {
		w.MemberDecorate(block, uint32(i), spirv.DecorationBuiltIn(which))
	}
	w.MemberDecorate(block, 0, spirv.DecorationInvariant())
	in, out := w.pair(block)
	for i := range w.channels {
		w.channels[i].in, w.channels[i].out = in, out
	}
}

func (w *writer) declareChannels(carried bool) {
	w.declareBuiltIns()
	for _, output := range w.vertex.Outputs {
		c := channel{t: w.vector, Varying: output}
		for _, wanted := range w.u.Varyings {
			if wanted.Location == output.Location {
				c.Varying = wanted
			}
		}
		c.in, c.out = w.pair(w.vector, spirv.DecorationLocation(c.Location))
		w.channels = append(w.channels, c)
	}
	if !carried {
		return
	}
	c := channel{t: w.vector, carrier: true, Varying: reflection.Varying{Interpolation: reflection.Flat}}
	c.in, c.out = w.pair(w.vector, spirv.DecorationLocation(w.u.Carrier))
	if w.channels = append(w.channels, c); w.stage == reflection.HelperControl {
		return
	}
	if w.vertex.Layer {
		w.Capability(spirv.CapabilityShaderLayer)
		w.destination[0] = w.variable(spirv.StorageClassOutput, w.word, spirv.DecorationBuiltIn(spirv.BuiltInLayer))
	}
	if w.vertex.ViewportIndex {
		w.Capability(spirv.CapabilityShaderViewportIndex)
		w.destination[1] = w.variable(spirv.StorageClassOutput, w.word, spirv.DecorationBuiltIn(spirv.BuiltInViewportIndex))
	}
}

// pointer leads to a channel in one of its variables, after the number of a vertex if that has several.
func (w *writer) pointer(class spirv.StorageClass, c *channel, variable spirv.Value, vertex ...spirv.Value) spirv.Value {
	if len(vertex)+len(c.path) == 0 {
		return variable
	}
	return w.AccessChain(w.TypePointer(class, c.t), variable, append(vertex, c.path...)...)
}

// atCorners returns a channel at the three corners. A line's third is its first.
func (w *writer) atCorners(c *channel) (at [3]spirv.Value) {
	for k := range uint32(len(at)) {
		from := k
		switch {
		case c.Weights:
			weights := []spirv.Value{w.number(0), w.number(0), w.number(0), w.number(0)}
			weights[k] = w.number(1)
			at[k] = w.ConstantComposite(w.vector, weights...)
			continue
		case c.Interpolation == reflection.Flat && k > 0:
			at[k] = at[0]
			continue
		case c.Interpolation == reflection.Flat:
			from = c.Corner
		}
		at[k] = w.Load(c.t, w.pointer(spirv.StorageClassInput, c, c.in, w.ConstU32(from%w.u.ListCorners)))
	}
	return at
}

// rings returns each channel at each vertex. A rectangle's go round it from the provoking one, with the added corner among them.
func (w *writer) rings() (rings [][]spirv.Value) {
	var square [2]spirv.Value
	for i := range w.channels {
		c := &w.channels[i]
		at := w.atCorners(c)
		if !w.u.DrawsRectangles() || at[1] == at[0] {
			rings = append(rings, append(at[:], at[0]))
			continue
		}
		if i == 0 {
			square = w.rightAngle(at)
		}
		by := func(first, second, third spirv.Value) spirv.Value {
			return w.Select(c.t, square[1], third, w.Select(c.t, square[0], second, first))
		}
		added := w.opposite(c.t, by(at[0], at[1], at[2]), by(at[1], at[2], at[0]), by(at[2], at[0], at[1]))
		rings = append(rings, []spirv.Value{at[0], by(at[1], at[1], added), by(added, at[2], at[1]), by(at[2], added, at[2])})
	}
	return rings
}

// rightAngle finds the corner that faces the longest side: it says whether the second beats the first, and the third both.
func (w *writer) rightAngle(positions [3]spirv.Value) [2]spirv.Value {
	var facing [3]spirv.Value
	for k := range facing {
		span := w.GLSL().FAbs(w.vector, w.FSub(w.vector, positions[(k+1)%3], positions[(k+2)%3]))
		facing[k] = w.FAdd(w.float, w.CompositeExtract(w.float, span, 0), w.CompositeExtract(w.float, span, 1))
	}
	return [2]spirv.Value{
		w.FOrdLessThan(w.boolean, facing[0], facing[1]), w.FOrdLessThan(w.boolean, w.GLSL().FMax(w.float, facing[0], facing[1]), facing[2]),
	}
}

// opposite returns the value across from the right angle. What does not change along a side is copied, and so stays exact.
func (w *writer) opposite(t spirv.Type, square, next, last spirv.Value) spirv.Value {
	bits, truth := w.word, w.boolean
	if t == w.vector {
		bits, truth = w.TypeVector(bits, 4), w.TypeVector(truth, 4)
	}
	level := func(v spirv.Value) spirv.Value { return w.IEqual(truth, w.Bitcast(bits, v), w.Bitcast(bits, square)) }
	return w.Select(t, level(next), last, w.Select(t, level(last), next, w.FAdd(t, w.FSub(t, next, square), last)))
}

func (w *writer) writeVertex(rings [][]spirv.Value, pick func(*channel, []spirv.Value) spirv.Value) {
	for i := range w.channels {
		c := &w.channels[i]
		value := pick(c, rings[i])
		w.Store(w.pointer(spirv.StorageClassOutput, c, c.out), value)
		for n, to := range w.destination {
			if c.carrier && to != 0 {
				w.Store(to, w.ConvertFToU(w.word, w.CompositeExtract(w.float, value, uint32(n))))
			}
		}
	}
}
