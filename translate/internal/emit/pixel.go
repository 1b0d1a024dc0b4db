package emit

import (
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

func (e *emitter) declarePixel() {
	p, out := e.u.Context.Pixel, e.out.Pixel
	e.ExecutionMode(e.main, spirv.ExecutionModeOriginUpperLeft())
	if p.EarlyTests {
		e.ExecutionMode(e.main, spirv.ExecutionModeEarlyFragmentTests())
	}
	if p.PerSample {
		e.need(reflection.SampleRateShading)
	}
	out.Colors, out.EarlyTests, out.Samples, out.PerSample = []reflection.Color{}, p.EarlyTests, p.Samples, p.PerSample
}

func (e *emitter) inputVariable(t spirv.Type, decoration spirv.Decoration) spirv.Value {
	variable := e.Variable(e.TypePointer(spirv.StorageClassInput, t), spirv.StorageClassInput)
	e.Decorate(variable, decoration)
	return variable
}

// readVaryings declares the inputs, and reads each at the places that have their bits set.
func (e *emitter) readVaryings(places *[ir.NumVaryings]uint8) {
	for _, input := range e.out.Pixel.Inputs {
		location, t := input.Location, e.floats(4)
		if input.Interpolation == reflection.PerVertex {
			e.readVertices(location, places[location])
			continue
		}
		variable := e.inputVariable(t, spirv.DecorationLocation(location))
		switch input.Interpolation {
		case reflection.Flat:
			e.Decorate(variable, spirv.DecorationFlat())
			e.varyings[location][ir.AtCenter] = e.Load(t, variable)
		case reflection.Linear:
			e.Decorate(variable, spirv.DecorationNoPerspective())
			fallthrough
		default:
			e.readAt(location, variable, t, places[location])
		}
	}
	if places[ir.PointCoord] != 0 {
		e.varyings[ir.PointCoord][ir.AtCenter] = e.builtin(spirv.BuiltInPointCoord, e.floats(2))
	}
	for i, which := range [...]spirv.BuiltIn{spirv.BuiltInBaryCoordKHR, spirv.BuiltInBaryCoordNoPerspKHR} {
		if location := uint32(ir.PerspectiveWeights + i); places[location] != 0 {
			e.needBarycentrics()
			e.readAt(location, e.inputVariable(e.floats(3), spirv.DecorationBuiltIn(which)), e.floats(3), places[location])
		}
	}
}

// needBarycentrics picks the Khronos extension, which shares its capability with NVIDIA's.
func (e *emitter) needBarycentrics() {
	if !slices.Contains(e.out.Features, reflection.FragmentShaderBarycentric) {
		e.Extension("SPV_KHR_fragment_shader_barycentric")
		e.need(reflection.FragmentShaderBarycentric)
	}
}

func (e *emitter) readVertices(location uint32, places uint8) {
	e.needBarycentrics()
	t := e.floats(4)
	variable := e.inputVariable(e.TypeArray(t, e.ConstU32(3)), spirv.DecorationLocation(location))
	e.Decorate(variable, spirv.DecorationPerVertexKHR())
	for at := ir.AtVertex; at < ir.NumPlaces; at++ {
		if places>>at&1 != 0 {
			pointer := e.AccessChain(e.TypePointer(spirv.StorageClassInput, t), variable, e.ConstU32(uint32(at-ir.AtVertex)))
			e.varyings[location][at] = e.Load(t, pointer)
		}
	}
}

// readAt reads an interpolated input. A qualifier serves one that is read at a
// single place, but under sample shading the host may move any to the sample.
func (e *emitter) readAt(location uint32, variable spirv.Value, t spirv.Type, places uint8) {
	perSample := e.u.Context.Pixel.PerSample && e.u.Context.Pixel.Samples > 1
	alone := bits.OnesCount8(places) == 1
	for at := range ir.AtVertex {
		switch read := &e.varyings[location][at]; {
		case places>>at&1 == 0:
		case at == ir.AtCenter && perSample:
			*read = e.GLSL().InterpolateAtOffset(t, variable, e.ConstantNull(e.floats(2)))
		case at == ir.AtCentroid && (perSample || !alone):
			*read = e.GLSL().InterpolateAtCentroid(t, variable)
		case at == ir.AtSample && !alone:
			*read = e.GLSL().InterpolateAtSample(t, variable, e.stageInput(ir.SampleID))
		default:
			switch at {
			case ir.AtCentroid:
				e.Decorate(variable, spirv.DecorationCentroid())
			case ir.AtSample:
				e.Decorate(variable, spirv.DecorationSample())
			}
			*read = e.Load(t, variable)
		}
	}
}

// isHelper returns whether the invocation started as a helper.
func (e *emitter) isHelper() spirv.Value {
	if e.helper != 0 {
		return e.helper
	}
	return e.builtin(spirv.BuiltInHelperInvocation, e.typeOf(ir.Bool))
}

// discard drops the pixel, but keeps it for its quad. Unlike OpTerminateInvocation, that needs no block of its own.
func (e *emitter) discard() {
	e.DemoteToHelperInvocation()
	e.need(reflection.ShaderDemoteToHelperInvocation)
	e.out.Pixel.Discards = true
}

// endHelper returns from the invocations in which a condition holds, or without one from the helpers.
func (e *emitter) endHelper(when ir.Value) {
	var ends spirv.Value
	if when == ir.None {
		ends = e.isHelper()
	} else {
		ends = e.bits(when)
	}
	end, merge := e.NewLabel(), e.NewLabel()
	e.SelectionMerge(merge, spirv.SelectionControlNone)
	e.BranchConditional(ends, end, merge)
	e.begin(end)
	e.Return()
	e.begin(merge)
}
