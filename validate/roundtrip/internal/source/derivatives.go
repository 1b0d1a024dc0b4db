package source

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
)

var fineDerivatives = map[spirv.Op]spirv.Op{
	spirv.OpDPdx: spirv.OpDPdxFine, spirv.OpDPdy: spirv.OpDPdyFine, spirv.OpFwidth: spirv.OpFwidthFine,
	spirv.OpDPdxCoarse: spirv.OpDPdxFine, spirv.OpDPdyCoarse: spirv.OpDPdyFine, spirv.OpFwidthCoarse: spirv.OpFwidthFine,
}

// pin makes two choices that Vulkan leaves to the driver as the captures' compiler does.
func pin(words []uint32) []uint32 {
	if out := rewrite(words, func(e *editor, in spirv.Instruction) bool { return e.pinDerivative(in) || e.pinCubeLevel(in) }); out != nil {
		return out
	}
	return words
}

// pinDerivative makes a derivative that need not be fine that of the quad's first pixel.
func (e *editor) pinDerivative(in spirv.Instruction) bool {
	fine := fineDerivatives[in.Op]
	if fine == 0 {
		return false
	}
	e.need(spirv.CapabilityGroupNonUniformQuad)
	e.need(spirv.CapabilityDerivativeControl)
	e.replace(in, spirv.OpGroupNonUniformQuadBroadcast, e.subgroupScope(), e.value(fine, uint32(in.Type), operand(in, 0)), e.word(0))
	return true
}

// pinCubeLevel divides a direction by its major axis before the driver takes its
// derivatives. That names the same texel, but lavapipe's level depends on the length.
func (e *editor) pinCubeLevel(in spirv.Instruction) bool {
	if in.Op != spirv.OpImageSampleImplicitLod && in.Op != spirv.OpImageSampleDrefImplicitLod && in.Op != spirv.OpImageQueryLod {
		return false
	}
	image := e.definitions[operand(e.definitions[e.typeOf(operand(in, 0))], 0)]
	if spirv.Dim(operand(image, 1)) != spirv.DimCube {
		return false
	}
	direction := operand(in, 1)
	t, boolean := e.typeOf(direction), e.declare(spirv.OpTypeBool)
	float := operand(e.definitions[t], 0)
	larger := func(a, b uint32) uint32 {
		return e.value(spirv.OpSelect, float, e.value(spirv.OpFOrdGreaterThan, boolean, a, b), a, b)
	}
	var axes [3]uint32
	major := e.constant(float, 0)
	for i := range axes {
		axes[i] = e.value(spirv.OpCompositeExtract, float, direction, uint32(i))
		major = larger(major, larger(axes[i], e.value(spirv.OpFNegate, float, axes[i])))
	}
	for i, axis := range axes {
		direction = e.value(spirv.OpCompositeInsert, t, e.value(spirv.OpFDiv, float, axis, major), direction, uint32(i))
	}
	e.withOperand(in, 1, direction)
	return true
}

// withoutDiscards gives a module that returns where this one discards, if a
// derivative comes after a discard. GLSL leaves that undefined for the rest of the quad.
func withoutDiscards(words []uint32) ([]uint32, error) {
	module, err := spirv.Parse(words)
	if err != nil {
		return nil, err
	}
	out := slices.Clone(words)
	var void, returns spirv.Type
	var discarded, undefined bool
	for _, in := range module.Instructions {
		switch {
		case in.Op == spirv.OpTypeVoid:
			void = spirv.Type(in.Result)
		case in.Op == spirv.OpFunction:
			returns = in.Type
		case (in.Op == spirv.OpKill || in.Op == spirv.OpTerminateInvocation) && returns == void:
			out[in.Offset], discarded = instruction(spirv.OpReturn)[0], true
		case takesDerivatives(in.Op):
			undefined = undefined || discarded
		}
	}
	if !undefined {
		return nil, nil
	}
	return out, nil
}
