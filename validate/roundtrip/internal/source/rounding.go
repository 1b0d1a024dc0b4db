package source

import "github.com/wavelift/wavelift/spirv"

// twoUnits is two units in the last place of 1, by a float's width.
var twoUnits = map[uint32]float64{16: 0x1p-9, 32: 0x1p-22}

// Rounded gives a shader whose inexact operations err by a further share, from -1 to 1, of two units in the
// last place. A 32-bit sine or cosine, for which Vulkan allows an error of 2⁻¹¹, moves by up to 2⁻¹³.
func (s *Shader) Rounded(share float64) []uint32 {
	return rewrite(s.Words, func(e *editor, in spirv.Instruction) bool {
		t := uint32(in.Type)
		width := operand(e.scalar(t), 0)
		if e.scalar(t).Op != spirv.OpTypeFloat || twoUnits[width] == 0 {
			return false
		}
		moved := func(value uint32) uint32 {
			return e.value(spirv.OpFMul, t, value, e.constant(t, 1+share*twoUnits[width]))
		}
		switch f := e.function(in); {
		case f == sin || f == cos:
			e.replace(in, spirv.OpFAdd, e.renamed(in), e.constant(t, share*max(0x1p-13, twoUnits[width])))
		case f > cos && f <= inverseSqrt, f >= length && f <= normalize, in.Op == spirv.OpFDiv, s.fragment && e.interpolates(in):
			e.replace(in, spirv.OpCopyObject, moved(e.renamed(in)))
		case e.mayBeFused(in) && width == 16:
			e.replace(in, spirv.OpCopyObject, moved(e.renamed(in)))
		case e.mayBeFused(in):
			// A product that ends in zeros was most likely exact, as those are that pick a texel.
			value, words := e.renamed(in), e.shaped(t, e.u32())
			last := e.value(spirv.OpBitwiseAnd, words, e.value(spirv.OpBitcast, words, value), e.constant(words, 0xff))
			e.replace(in, spirv.OpSelect, e.value(spirv.OpIEqual, e.booleans(t), last, e.constant(words, 0)), value, moved(value))
		default:
			return false
		}
		return true
	})
}

// mayBeFused knows the products that a compiler may join with a sum, or take in another order.
func (e *editor) mayBeFused(in spirv.Instruction) bool {
	switch in.Op {
	case spirv.OpFMul, spirv.OpDot, spirv.OpVectorTimesScalar, spirv.OpMatrixTimesVector, spirv.OpVectorTimesMatrix:
		_, precise := e.decoration(uint32(in.Result), spirv.DecorationKindNoContraction)
		return !precise
	}
	return false
}

func (e *editor) interpolates(in spirv.Instruction) bool {
	variable, _ := e.loadedInput(in)
	if variable == 0 {
		return false
	}
	_, located := e.decoration(variable, spirv.DecorationKindLocation)
	_, flat := e.decoration(variable, spirv.DecorationKindFlat)
	return located && !flat
}
