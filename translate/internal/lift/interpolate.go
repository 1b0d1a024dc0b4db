package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/reflection"
)

// stageMeaning returns the meaning of an export, or of an instruction that serves interpolation, or nil.
func stageMeaning(op isa.Op) meaning {
	switch {
	case op == isa.Exp:
		return (*lifter).export
	case op == isa.SWqmB32 || op == isa.SWqmB64:
		return (*lifter).wholeQuadMode
	case op == isa.LdsParamLoad:
		return (*lifter).loadParameters
	case op == isa.LdsDirectLoad:
		return (*lifter).loadDirect
	case op == isa.VInterpP10F32, op == isa.VInterpP2F32Inreg, op == isa.VInterpP10F16F32, op == isa.VInterpP2F16F32,
		op == isa.VInterpP10RtzF16F32, op == isa.VInterpP2RtzF16F32:
		return (*lifter).interpolateInQuad
	case op.Family() == isa.FamilyInterpolation:
		return (*lifter).interpolate
	}
	return nil
}

// An attribute is one component of a pixel shader's input.
type attribute struct {
	ir.Attribute
	// level is its value if all three vertices have the same, and otherwise None.
	level ir.Value
}

// inputOfAttribute returns the input that the instruction names, or refuses it and returns nil.
func (l *lifter) inputOfAttribute() *program.PixelInput {
	switch p := l.u.Context.Pixel; {
	case l.u.Stage.Entry != stage.PixelInputs:
		l.refuse("only a pixel shader has attributes to interpolate")
	case int(l.inst.Interp.Attr) >= len(p.Inputs):
		l.refuse("the context's inputs do not list its attribute")
	default:
		return &p.Inputs[l.inst.Interp.Attr]
	}
	return nil
}

func (l *lifter) interpolate() {
	input, op := l.inputOfAttribute(), l.inst.Op
	if input == nil {
		return
	}
	a, second := l.attribute(input), op == isa.VInterpP2F32 || op == isa.VInterpP2F16 || op == isa.VInterpP2LegacyF16
	halves := op != isa.VInterpP1F32 && op != isa.VInterpP2F32 && op != isa.VInterpMovF32
	if input.PerVertex && halves {
		l.refuse("a per-vertex input is not interpolated in 16 bits")
	} else if a.level == ir.None && op != isa.VInterpMovF32 && halves != input.FP16 {
		// The hardware has taken the differences between vertices in the other format.
		l.refuse("its width does not suit the fp16 bit of the context's input")
	}

	// Only the last step's result is flushed: the host takes both steps as one.
	traits := mixed | keepsSources
	switch {
	case !second:
		traits |= selects
	case op == isa.VInterpP2F16:
		traits |= keepsHalf
	case op == isa.VInterpP2LegacyF16:
		traits |= clearsHalf
	}
	l.startVector(0, traits)
	if l.result = isa.F32; second && halves {
		l.result = isa.F16
	}
	var v ir.Value
	switch {
	case op == isa.VInterpMovF32:
		v = l.corner(a, input, l.inst.Interp.Param)
	case second:
		v = l.addSecondWeight(l.attributeHalf(a, halves, l.inst.Interp.High), l.floatOperand(isa.Src0), l.floatOperand(isa.Src2))
	default:
		v = l.firstStep(a, halves)
	}
	l.write(isa.Dst, l.placed(l.floatResult(v, [3]ir.Value{ir.None, ir.None, v})))
}

func (l *lifter) attribute(input *program.PixelInput) attribute {
	component := uint32(l.inst.Interp.Chan)
	switch {
	case input.Default != nil && input.FP16:
		half := l.FloatConst(ir.F16, float64(input.Default[component]))
		return attribute{level: l.Or(half, l.ShlK(half, 16))}
	case input.Default != nil:
		return attribute{level: l.FloatConst(ir.F32, float64(input.Default[component]))}
	case input.PointCoord && input.FP16:
		l.refuse("a point coordinate in 16 bits is not translated")
		return attribute{level: ir.Zero}
	case input.PointCoord && component >= 2:
		return attribute{level: l.FloatConst(ir.F32, float64(component-2))}
	case input.PointCoord:
		return attribute{Attribute: ir.AttributeOf(ir.PointCoord, component)}
	}
	a := attribute{Attribute: ir.AttributeOf(*input.Param, component)}
	if input.PerVertex {
		a.Attribute |= ir.NoDifference
	}
	if input.Flat {
		a.level = l.Make(ir.Corner, ir.F32, uint32(a.Attribute))
	}
	return a
}

// attributeHalf returns the half of an attribute that a 16-bit instruction reads.
func (l *lifter) attributeHalf(a attribute, halves, high bool) attribute {
	switch {
	case !halves:
	case a.level != ir.None:
		a.level = l.widenHalf(a.level, high)
	case high:
		a.Attribute |= ir.HighHalf
	default:
		a.Attribute |= ir.LowHalf
	}
	return a
}

// corner returns the bits of P0, P10 or P20.
func (l *lifter) corner(a attribute, input *program.PixelInput, which isa.InterpParam) ir.Value {
	to := ir.ToSecond
	switch {
	case which == isa.P0 && a.level != ir.None:
		return a.level
	case which == isa.P0:
		return l.Make(ir.Corner, ir.F32, uint32(a.Attribute))
	case a.level != ir.None:
		if input.Flat {
			l.report.Warn(l.Site, reflection.WarnMachineState, "it reads P10 or P20 of a flat input, which are zero; "+
				"if the register has bit 5 of OFFSET set too, the input is per_vertex")
		}
		return ir.Zero
	case which == isa.P20:
		to = ir.ToThird
	}
	difference := func(part ir.Attribute) ir.Value { return l.Make(ir.Corner, ir.F32, uint32(a.Attribute|part|to)) }
	if input.FP16 && !input.PerVertex {
		return l.joinHalves(l.convert(ir.F16, ir.F32, difference(ir.LowHalf)), l.convert(ir.F16, ir.F32, difference(ir.HighHalf)))
	}
	return difference(0)
}

// floatOperand returns a 32-bit float source with its modifiers.
func (l *lifter) floatOperand(role isa.Role) ir.Value {
	o := l.arg(role)
	return l.withSign(ir.F32, l.read(role), o.Abs, o.Neg)
}

func (l *lifter) firstStep(whole attribute, halves bool) ir.Value {
	a, weight := l.attributeHalf(whole, halves, l.inst.Interp.High), l.floatOperand(isa.Src0)
	if l.inst.Op == isa.VInterpP1lvF16 {
		// P0 comes from a register, into which the code has nearly always just moved it.
		o, given := l.arg(isa.Src2), l.read(isa.Src2)
		if in := l.At(given); o.Abs || o.Neg || in.Op != ir.Corner || in.Imm != uint32(whole.Attribute) {
			start := l.withSign(ir.F32, l.widenHalf(given, l.inst.Interp.High), o.Abs, o.Neg)
			if a.level != ir.None {
				return start
			}
			return l.fma(ir.F32, l.Make(ir.Corner, ir.F32, uint32(a.Attribute|ir.ToSecond)), weight, start)
		}
	}
	return l.addFirstWeight(a, weight)
}

func (l *lifter) addFirstWeight(a attribute, weight ir.Value) ir.Value {
	if a.level != ir.None {
		return a.level
	}
	if a.Attribute&ir.NoDifference != 0 {
		return l.fma(ir.F32, l.Make(ir.Corner, ir.F32, uint32(a.Attribute|ir.ToSecond)), weight, l.Make(ir.Corner, ir.F32, uint32(a.Attribute)))
	}
	return l.Make(ir.Interp1, ir.F32, uint32(a.Attribute), weight)
}

func (l *lifter) addSecondWeight(a attribute, weight, sum ir.Value) ir.Value {
	if a.level != ir.None {
		return sum
	}
	if a.Attribute&ir.NoDifference != 0 {
		return l.fma(ir.F32, l.Make(ir.Corner, ir.F32, uint32(a.Attribute|ir.ToThird)), weight, sum)
	}
	return l.Make(ir.Interp2, ir.F32, uint32(a.Attribute), weight, sum)
}
