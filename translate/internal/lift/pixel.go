package lift

import (
	"cmp"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

func (l *lifter) enterPixel() {
	p := l.u.Context.Pixel
	// The primitive mask. The host finds the attributes, and the centroid weights are always there.
	l.setScalar(isa.Reg(l.u.Context.UserSGPRs), ir.Zero)
	l.loadScratchOffset(isa.Reg(l.u.Context.UserSGPRs + 1))

	next := isa.Reg(0)
	for input := program.PerspectiveSample; input != 0; input <<= 1 {
		if p.InputAddr&input == 0 {
			continue
		}
		for _, v := range l.pixelInput(input) {
			if v == ir.None {
				break
			}
			if p.InputEna&input != 0 {
				l.setWholeVGPR(next, v)
			}
			next++
		}
	}
	covered := l.Make(ir.Covered, ir.Bool, 0)
	l.setExported(exportSurvives, covered)
	l.setEntryExec(covered)
}

// pixelInput returns the one to three VGPRs of an input.
func (l *lifter) pixelInput(input program.PixelVGPRs) [3]ir.Value {
	one := l.FloatConst(ir.F32, 1)
	var v ir.Value
	switch input {
	case program.PerspectiveSample:
		return l.weights(ir.AtSample, 0)
	case program.PerspectiveCenter:
		return l.weights(ir.AtCenter, 0)
	case program.PerspectiveCentroid:
		return l.weights(ir.AtCentroid, 0)
	case program.LinearSample:
		return l.weights(ir.AtSample, ir.Linear)
	case program.LinearCenter:
		return l.weights(ir.AtCenter, ir.Linear)
	case program.LinearCentroid:
		return l.weights(ir.AtCentroid, ir.Linear)
	case program.PerspectivePullModel:
		return l.pullModel()
	case program.LineStipple:
		v = l.Input(ir.Stipple)
	case program.PositionX:
		v = l.Input(ir.FragX)
	case program.PositionY:
		v = l.Input(ir.FragY)
	case program.PositionZ:
		v = l.Input(ir.FragZ)
	case program.PositionW:
		v = l.Float(ir.FDiv, ir.F32, one, l.Input(ir.FragInverseW))
	case program.FrontFace:
		if v = l.Input(ir.FrontFacing); !l.u.Context.Pixel.FrontFaceAllBits {
			v = l.Select(l.NonZero(v), one, l.FloatConst(ir.F32, -1))
		}
	case program.Ancillary:
		v = l.Input(ir.Ancillary)
	case program.SampleCoverage:
		v = l.Input(ir.Coverage)
	case program.PositionFixed:
		x, y := l.FloatTo(ir.FToU, ir.I32, ir.F32, l.Input(ir.FragX)), l.FloatTo(ir.FToU, ir.I32, ir.F32, l.Input(ir.FragY))
		v = l.Or(l.AndK(x, 0xffff), l.ShlK(y, 16))
	}
	return [3]ir.Value{v}
}

// weights returns I and J. A pixel of one sample has it at the centre, and a
// shader that runs once for all its samples has no other to call its own.
func (l *lifter) weights(at ir.Place, flags ir.Barycentric) [3]ir.Value {
	if p := l.u.Context.Pixel; p.Samples == 1 || at == ir.AtSample && !p.PerSample {
		at = ir.AtCenter
	}
	which := ir.Barycentric(at) | flags
	return [3]ir.Value{l.Make(ir.Weight, ir.F32, uint32(which)), l.Make(ir.Weight, ir.F32, uint32(which|ir.SecondWeight))}
}

// pullModel returns I/W, J/W and 1/W at the centre.
func (l *lifter) pullModel() [3]ir.Value {
	w, inverse := l.weights(ir.AtCenter, 0), l.Input(ir.FragInverseW)
	if p := l.u.Context.Pixel; p.PerSample && p.Samples > 1 && p.InputEna&program.PerspectivePullModel != 0 {
		l.report.Warn(l.Site, reflection.WarnMachineState, "the pull-model weights are scaled by 1/W at the sample, not at the centre")
	}
	return [3]ir.Value{l.Float(ir.FMul, ir.F32, w[0], inverse), l.Float(ir.FMul, ir.F32, w[1], inverse), inverse}
}

func (l *lifter) leavePixel() {
	p := l.u.Context.Pixel
	covered, survives := l.known(l.Make(ir.Covered, ir.Bool, 0)), l.known(l.exported(exportSurvives))
	kept := l.And(covered, survives)
	for mrt, format := range p.ColorFormats {
		if color := &l.u.Colors[mrt]; color.Number != "" && l.wasExported(1+mrt) {
			c := l.swapped(color.Target, l.color(format, color.Number, l.exportedVector(1+mrt)))
			l.output(ir.OutColor+ir.Outlet(mrt), kept, ir.Zero, c[:]...)
		}
	}
	if l.wasExported(0) {
		l.outputDepth(kept)
	}
	l.Make(ir.Discard, ir.Void, 0, l.And(covered, l.Not(survives)))
}

// color returns the components of an export. Those that its format lacks are 0, 0, 0 and 1.
func (l *lifter) color(format program.ExportFormat, number reflection.ColorNumber, words [4]ir.Value) (c [4]ir.Value) {
	one := l.U32(1)
	if number == reflection.ColorFloat {
		one = l.FloatConst(ir.F32, 1)
	}
	switch format {
	case program.Export32R:
		return [4]ir.Value{words[0], ir.Zero, ir.Zero, one}
	case program.Export32GR:
		return [4]ir.Value{words[0], words[1], ir.Zero, one}
	case program.Export32AR:
		return [4]ir.Value{words[0], ir.Zero, ir.Zero, l.alphaOfPair(words)}
	}
	return words
}

// component returns the low or the high half of a word of a compressed export, as a whole one.
func (l *lifter) component(format program.ExportFormat, word ir.Value, half uint32) ir.Value {
	switch format {
	case program.ExportFP16ABGR:
		if in := *l.At(word); in.Op == ir.Masked {
			// The mask will most likely go, and the rounding that it hides then folds with the widening.
			return l.Make(ir.Masked, ir.I32, 0, in.Args[0], l.floatComponent(in.Args[1], half), l.floatComponent(in.Args[2], half))
		}
		return l.floatComponent(word, half)
	case program.ExportUnorm16ABGR:
		return l.Make(ir.Unpack, ir.F32, half*ir.UnpackHigh, word)
	case program.ExportSnorm16ABGR:
		return l.Make(ir.Unpack, ir.F32, half*ir.UnpackHigh|ir.UnpackSigned, word)
	case program.ExportUint16ABGR:
		return l.FieldU(word, 16*half, 16)
	}
	return l.FieldS(word, 16*half, 16)
}

func (l *lifter) floatComponent(word ir.Value, half uint32) ir.Value {
	if l.u.Relaxed {
		return l.Call(ir.FloatRoutine{Kind: ir.WidenColor, From: ir.F16, To: ir.F32}, l.FieldU(word, 16*half, 16))
	}
	return l.widenHalf(word, half == 1)
}

// alphaOfPair returns the alpha of a 32_ar export.
func (l *lifter) alphaOfPair(words [4]ir.Value) ir.Value {
	if l.chip.AlphaAfterRed {
		return words[1]
	}
	return words[3]
}

func (l *lifter) outputDepth(kept ir.Value) {
	p, words := l.u.Context.Pixel, l.exportedVector(0)
	var depth, stencil, mask ir.Value
	switch p.ZFormat {
	case program.ExportUint16ABGR:
		stencil, mask = l.FieldU(words[0], 16, 8), l.AndK(words[1], 0xffff)
	case program.Export32ABGR:
		mask = words[2]
		fallthrough
	case program.Export32GR:
		stencil = l.AndK(words[1], 0xff)
		fallthrough
	default:
		depth = words[0]
	}
	if !p.MaskExport {
		mask = ir.None
	}
	if p.MRTZCoverage {
		covered := l.coverageOf(l.color(p.ZFormat, reflection.ColorFloat, words)[3])
		mask = l.And(covered, cmp.Or(mask, covered))
	}
	for _, out := range [...]struct {
		enabled bool
		to      ir.Outlet
		value   ir.Value
	}{{p.ZExport, ir.OutDepth, depth}, {p.StencilExport, ir.OutStencil, stencil}, {true, ir.OutSampleMask, mask}} {
		if out.enabled && out.value != ir.None {
			l.output(out.to, kept, ir.Zero, out.value)
		}
	}
}
