package source

import (
	"slices"
	"strings"

	"github.com/wavelift/wavelift/spirv"
)

var fineDerivatives = map[spirv.Op]spirv.Op{
	spirv.OpDPdx: spirv.OpDPdxFine, spirv.OpDPdy: spirv.OpDPdyFine, spirv.OpFwidth: spirv.OpFwidthFine,
	spirv.OpDPdxCoarse: spirv.OpDPdxFine, spirv.OpDPdyCoarse: spirv.OpDPdyFine, spirv.OpFwidthCoarse: spirv.OpFwidthFine,
}

func instruction(op spirv.Op, operands ...uint32) []uint32 {
	return append([]uint32{uint32(len(operands)+1)<<16 | uint32(op)}, operands...)
}

// pinDerivatives makes a choice that Vulkan leaves to the driver as the
// captures' compiler does: a derivative that need not be fine is that of the quad's first pixel.
func pinDerivatives(words []uint32, module *spirv.Module) []uint32 {
	if !slices.ContainsFunc(module.Instructions, func(in spirv.Instruction) bool { return fineDerivatives[in.Op] != 0 }) {
		return words
	}
	const headerWords, versionWord, boundWord, version13 = 5, 1, 3, 0x10300
	out := slices.Concat(words[:headerWords],
		instruction(spirv.OpCapability, uint32(spirv.CapabilityGroupNonUniformQuad)), instruction(spirv.OpCapability, uint32(spirv.CapabilityDerivativeControl)))
	out[versionWord] = max(out[versionWord], version13)
	fresh := func() uint32 { out[boundWord]++; return out[boundWord] - 1 }
	var u32, scope, first uint32
	for _, in := range module.Instructions {
		if in.Op == spirv.OpTypeInt && operand(in, 0) == 32 && operand(in, 1) == 0 {
			u32 = uint32(in.Result)
		}
		if in.Op == spirv.OpFunction && scope == 0 {
			if u32 == 0 {
				u32 = fresh()
				out = append(out, instruction(spirv.OpTypeInt, u32, 32, 0)...)
			}
			scope, first = fresh(), fresh()
			out = slices.Concat(out, instruction(spirv.OpConstant, u32, scope, uint32(spirv.ScopeSubgroup)), instruction(spirv.OpConstant, u32, first, 0))
		}
		if op := fineDerivatives[in.Op]; op != 0 {
			fine := fresh()
			out = append(out, instruction(op, uint32(in.Type), fine, operand(in, 0))...)
			out = append(out, instruction(spirv.OpGroupNonUniformQuadBroadcast, uint32(in.Type), uint32(in.Result), scope, fine, first)...)
		} else {
			out = append(out, words[in.Offset:][:words[in.Offset]>>16]...)
		}
	}
	return out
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
		switch name := in.Op.String(); {
		case in.Op == spirv.OpTypeVoid:
			void = spirv.Type(in.Result)
		case in.Op == spirv.OpFunction:
			returns = in.Type
		case (in.Op == spirv.OpKill || in.Op == spirv.OpTerminateInvocation) && returns == void:
			out[in.Offset], discarded = instruction(spirv.OpReturn)[0], true
		case strings.HasSuffix(name, "ImplicitLod") || strings.HasPrefix(name, "OpDPd") || strings.HasPrefix(name, "OpFwidth"):
			undefined = undefined || discarded
		}
	}
	if !undefined {
		return nil, nil
	}
	return out, nil
}
