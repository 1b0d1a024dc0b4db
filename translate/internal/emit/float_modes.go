package emit

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// floatState is what the emitter has seen of floats.
type floatState struct {
	// precise lists the results that a driver must not fuse, split or reassociate.
	precise []spirv.Value
	// unguarded has, for each float type, the first operation that SignedZeroInfNanPreserve does not cover.
	unguarded [3]struct {
		found bool
		site  uint32
	}
	// program is the main function's IR. Any other is a routine's, and has no sites.
	program *ir.Func
}

var floatWidths = [...]uint32{16, 32, 64}

const inFunctions = " NaNs, infinities and signed zeros in fma, min, max, conversions and functions"

var specialsMayBeLost = [...]string{untold + "keep 16-bit" + inFunctions, untold + "keep 32-bit" + inFunctions, untold + "keep 64-bit" + inFunctions}

func (e *emitter) startFloats() { e.floatState = floatState{precise: e.precise[:0], program: e.f} }

// keepsSpecials reports whether an operation is written as one that Vulkan holds to SignedZeroInfNanPreserve.
func keepsSpecials(op ir.Op) bool {
	switch op {
	case ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FNeg, ir.FConvert, ir.FEq, ir.FNe, ir.FLt, ir.FLe, ir.FIsNaN:
		return true
	}
	return false
}

// noteUnguarded records an operation with an operand of type t, or else with a result of a float type.
func (e *emitter) noteUnguarded(t ir.Type, in *ir.Inst) {
	if !t.IsFloat() {
		t = in.Type
	}
	first := &e.unguarded[t-ir.F16]
	if first.found {
		return
	}
	if first.found, first.site = true, in.Site; e.f != e.program {
		first.site = report.NoSite
	}
}

func (e *emitter) finishFloats() {
	e.declareFloatModes()
	if e.u.Device.Has(reflection.ShaderFloatControls2) {
		e.forbidFastMath()
		return
	}
	e.preserveSpecials()
	e.forbidContraction()
}

func (e *emitter) declareFloatModes() {
	for t := ir.F16; t <= ir.F64; t++ {
		control, features := e.f.Floats.Of(t), unit.FloatFeaturesOf(t)
		width := floatWidths[t-ir.F16]
		switch control.Denormals {
		case ir.Preserved:
			e.ExecutionMode(e.main, spirv.ExecutionModeDenormPreserve(width))
			e.need(features.Preserve)
		case ir.Flushed:
			e.ExecutionMode(e.main, spirv.ExecutionModeDenormFlushToZero(width))
			e.need(features.Flush)
		}
		switch {
		case control.Rounds && control.Rounding == ir.Nearest:
			e.ExecutionMode(e.main, spirv.ExecutionModeRoundingModeRTE(width))
			e.need(features.Nearest)
		case control.Rounds:
			e.ExecutionMode(e.main, spirv.ExecutionModeRoundingModeRTZ(width))
			e.need(features.TowardZero)
		}
	}
}

// forbidFastMath covers every operation. SPIR-V allows neither NoContraction nor SignedZeroInfNanPreserve beside it.
func (e *emitter) forbidFastMath() {
	for t := ir.F16; t <= ir.F64; t++ {
		if e.types[t] == 0 {
			continue
		}
		// A device that cannot keep the special values of a width demands these flags; the lifter has warned of that.
		flags := spirv.FPFastMathModeNotNaN | spirv.FPFastMathModeNotInf | spirv.FPFastMathModeNSZ
		if specials := unit.FloatFeaturesOf(t).Specials; e.u.Device.Has(specials) {
			flags = spirv.FPFastMathModeNone
			e.need(specials)
		}
		e.ExecutionModeId(e.main, spirv.ExecutionModeFPFastMathDefault(e.types[t], e.ConstU32(uint32(flags))))
		e.need(reflection.ShaderFloatControls2)
	}
}

func (e *emitter) preserveSpecials() {
	for t := ir.F16; t <= ir.F64; t++ {
		specials := unit.FloatFeaturesOf(t).Specials
		if !e.f.Floats.Of(t).Used && e.types[t] == 0 || !e.u.Device.Has(specials) {
			continue
		}
		e.ExecutionMode(e.main, spirv.ExecutionModeSignedZeroInfNanPreserve(floatWidths[t-ir.F16]))
		e.need(specials)
		if first := e.unguarded[t-ir.F16]; first.found {
			e.warn(first.site, reflection.WarnSpecialValues, specialsMayBeLost[t-ir.F16])
		}
	}
}

func (e *emitter) forbidContraction() {
	if len(e.precise) == 0 {
		return
	}
	// A group costs one word for each result, where a decoration of its own costs three.
	const targetsPerInstruction = 1 << 15
	group := e.NewValue()
	e.Decorate(group, spirv.DecorationNoContraction())
	e.Into(group).DecorationGroup()
	for targets := range slices.Chunk(e.precise, targetsPerInstruction) {
		e.GroupDecorate(group, targets...)
	}
}
