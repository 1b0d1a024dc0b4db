package source

import (
	"slices"
	"strings"

	"github.com/wavelift/wavelift/spirv"
)

// findPairs follows images and samplers from their variables to where they are used. When they are bound
// apart, their own types do not say that they compare depths, nor a sampler's that it meets integers.
func (r *reader) findPairs(module *spirv.Module) {
	// sources lists what each value or parameter can come from.
	sources, parameters := map[uint32][]uint32{}, map[uint32][]uint32{}
	var function uint32
	for _, in := range module.Instructions {
		switch id := uint32(in.Result); in.Op {
		case spirv.OpFunction:
			function = id
		case spirv.OpFunctionParameter:
			parameters[function] = append(parameters[function], id)
		case spirv.OpLoad, spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpCopyObject:
			sources[id] = []uint32{operand(in, 0)}
		case spirv.OpSampledImage:
			sources[id] = []uint32{operand(in, 0), operand(in, 1)}
		}
	}
	for _, in := range module.Instructions {
		if in.Op == spirv.OpFunctionCall {
			for i, parameter := range parameters[operand(in, 0)] {
				sources[parameter] = append(sources[parameter], operand(in, i+1))
			}
		}
	}
	for _, in := range module.Instructions {
		compares := strings.Contains(in.Op.String(), "Dref")
		integers := strings.HasPrefix(in.Op.String(), "OpImageSample") && r.typeOf(uint32(in.Type)).Scalar().Number.Integer()
		if !compares && !integers {
			continue
		}
		for work := []uint32{operand(in, 0)}; len(work) > 0; {
			id := work[0]
			if v := r.variables[id]; v != nil {
				v.Compares, v.Integers = v.Compares || compares, v.Integers || integers
			}
			work = slices.Concat(work[1:], sources[id])
		}
	}
}
