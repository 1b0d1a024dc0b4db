package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// float writes a float operation.
func (e *emitter) float(in *ir.Inst) spirv.Value {
	t, from := e.typeOf(in.Type), in.FloatOperand()
	if in.Op == ir.FConvert && from == ir.F16 && in.Type == ir.F32 && e.defs[in.Args[0]].typ != ir.F16 {
		// This needs no 16-bit type.
		e.noteUnguarded(ir.F32, in)
		return e.CompositeExtract(t, e.GLSL().UnpackHalf2x16(e.TypeVector(t, 2), e.bits(in.Args[0])), 0)
	}
	if !keepsSpecials(in.Op) {
		e.noteUnguarded(from, in)
	}
	x := e.as(in.Args[0], from)
	if in.Args[1] == ir.None {
		return e.floatUnary(in, t, x)
	}
	y := e.as(in.Args[1], from)
	switch in.Op {
	case ir.FAdd:
		return e.asWritten(e.FAdd(t, x, y))
	case ir.FSub:
		return e.asWritten(e.FSub(t, x, y))
	case ir.FMul:
		return e.asWritten(e.FMul(t, x, y))
	case ir.FDiv:
		return e.asWritten(e.FDiv(t, x, y))
	case ir.FMA:
		z := e.as(in.Args[2], from)
		if e.f.Floats.Of(from).Fuses {
			e.need(unit.FloatFeaturesOf(from).FMA)
			return e.asWritten(e.FmaKHR(t, x, y, z))
		}
		return e.asWritten(e.GLSL().Fma(t, x, y, z))
	case ir.FMin:
		return e.GLSL().NMin(t, x, y)
	case ir.FMax:
		return e.GLSL().NMax(t, x, y)
	case ir.FEq:
		return e.FOrdEqual(t, x, y)
	case ir.FNe:
		return e.FOrdNotEqual(t, x, y)
	case ir.FLt:
		return e.FOrdLessThan(t, x, y)
	default:
		return e.FOrdLessThanEqual(t, x, y)
	}
}

func (e *emitter) asWritten(result spirv.Value) spirv.Value {
	e.precise = append(e.precise, result)
	return result
}

func (e *emitter) floatUnary(in *ir.Inst, t spirv.Type, x spirv.Value) spirv.Value {
	switch in.Op {
	case ir.FSaturate:
		return e.GLSL().NClamp(t, x, e.constant(in.Type, 0), e.constant(in.Type, in.Type.Power(0)))
	case ir.FFloor:
		return e.GLSL().Floor(t, x)
	case ir.FCeil:
		return e.GLSL().Ceil(t, x)
	case ir.FTrunc:
		return e.GLSL().Trunc(t, x)
	case ir.FRoundEven:
		return e.GLSL().RoundEven(t, x)
	case ir.FSqrt:
		return e.GLSL().Sqrt(t, x)
	case ir.FRsq:
		return e.GLSL().InverseSqrt(t, x)
	case ir.FExp2:
		return e.GLSL().Exp2(t, x)
	case ir.FLog2:
		return e.GLSL().Log2(t, x)
	case ir.FSin:
		return e.GLSL().Sin(t, x)
	case ir.FCos:
		return e.GLSL().Cos(t, x)
	case ir.FConvert:
		return e.asWritten(e.FConvert(t, x))
	case ir.SToF:
		return e.ConvertSToF(t, x)
	case ir.UToF:
		if in.Type == ir.F32 && e.u.Device.Quirks.Has(quirk.UnsignedToFloat) && e.isSignExtended(in.Args[0]) {
			// The signed conversion is exact, so the sum rounds once.
			wraps := e.SLessThan(e.typeOf(ir.Bool), x, e.ConstU32(0))
			return e.asWritten(e.FAdd(t, e.ConvertSToF(t, x), e.Select(t, wraps, e.constant(ir.F32, ir.F32.Power(32)), e.constant(ir.F32, 0))))
		}
		return e.ConvertUToF(t, x)
	case ir.FToS:
		return e.ConvertFToS(t, x)
	case ir.FToU:
		return e.ConvertFToU(t, x)
	case ir.FNeg:
		return e.FNegate(t, x)
	case ir.FAbs:
		return e.GLSL().FAbs(t, x)
	default:
		return e.IsNan(t, x)
	}
}

// isSignExtended reports whether a word is made by extending the sign of at most 16 bits.
func (e *emitter) isSignExtended(v ir.Value) bool {
	switch in := e.f.At(v); in.Op {
	case ir.FieldS:
		_, width := in.Field()
		return width <= 16
	case ir.Sar:
		count, known := e.f.Constant(in.Args[1])
		return known && count >= 16 && count < 32
	}
	return false
}
