package lift

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/internal/softfloat"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A module has one set of float modes, taken from those at the program's entry.
// An instruction that wants others is emulated or draws a warning.

// floatState is what the lifter has seen of float instructions.
type floatState struct {
	aluState
	warned [3][numShortfalls]bool
	// hostServes has, with validMode added, a mode under which the host's 32-bit arithmetic has been found to serve, and
	// any warning has been given. The second is for the instructions that flush in every mode.
	hostServes [2]uint64
	// scalesDivisions says that there has been a v_div_scale.
	scalesDivisions bool
}

const validMode = 1 << 32

// served returns the entry of hostServes for the present instruction.
func (l *lifter) served() *uint64 {
	if l.is(flushes) && l.ft == ir.F32 {
		return &l.hostServes[1]
	}
	return &l.hostServes[0]
}

// isServed reports whether the present instruction is known to leave 32-bit floats to the host.
func (l *lifter) isServed() bool { return *l.served() == validMode|uint64(l.mode) }

// A shortfall is something that the device cannot be told to do.
type shortfall uint8

const (
	cannotKeep shortfall = iota
	cannotFlush
	cannotRound
	cannotDirect
	cannotPreserve
	numShortfalls
)

const (
	untold       = "the device cannot be told to "
	askExact     = " here; ask for exact denormals to emulate that"
	keepSpecials = " NaNs, infinities and signed zeros"
)

var shortfalls = [numShortfalls]struct {
	kind     reflection.WarningKind
	messages [3]string
}{
	cannotKeep: {reflection.WarnDenormals, [...]string{
		untold + "keep 16-bit subnormals" + askExact, untold + "keep 32-bit subnormals" + askExact,
		untold + "keep 64-bit subnormals" + askExact,
	}},
	cannotFlush: {reflection.WarnDenormals, [...]string{
		untold + "flush 16-bit subnormals" + askExact, untold + "flush 32-bit subnormals" + askExact,
		untold + "flush 64-bit subnormals" + askExact,
	}},
	cannotRound: {reflection.WarnRounding, [...]string{
		untold + "round 16-bit floats to nearest even", untold + "round 32-bit floats to nearest even",
		untold + "round 64-bit floats to nearest even",
	}},
	cannotDirect: {reflection.WarnRounding, [...]string{
		untold + "round 16-bit floats as the guest does" + askExact, untold + "round 32-bit floats as the guest does" + askExact,
		untold + "round 64-bit floats as the guest does" + askExact,
	}},
	cannotPreserve: {reflection.WarnSpecialValues, [...]string{
		untold + "keep 16-bit" + keepSpecials, untold + "keep 32-bit" + keepSpecials, untold + "keep 64-bit" + keepSpecials,
	}},
}

func (l *lifter) fallShort(t ir.Type, s shortfall) {
	if warned := &l.warned[t-ir.F16][s]; !*warned {
		*warned = true
		l.report.Warn(l.Site, shortfalls[s].kind, shortfalls[s].messages[t-ir.F16])
	}
}

var floatTypes = [...]ir.Type{ir.F16, ir.F32, ir.F64}

// leader returns the type whose mode t must share, given a degree of independence.
func leader(t ir.Type, independence unit.Independence) ir.Type {
	switch {
	case independence == unit.IndependentNone:
		return ir.F32
	case independence == unit.Independent32Only && t != ir.F32:
		return ir.F64
	}
	return t
}

func (l *lifter) startFloats() {
	l.floatState, l.Floats, l.Expand = floatState{}, ir.FloatRules{}, softfloat.Expand
	l.mode = mode(l.u.Context.FloatMode)
	device := &l.u.Device
	// has reports whether all the types that share a mode with t have a control.
	has := func(t ir.Type, independence unit.Independence, control func(*unit.FloatFeatures) reflection.Feature) bool {
		for _, other := range floatTypes {
			if leader(other, independence) == leader(t, independence) && !device.Has(control(unit.FloatFeaturesOf(other))) {
				return false
			}
		}
		return true
	}
	for _, t := range floatTypes {
		control, tied := l.Floats.Of(t), device.IndependentDenormals
		control.Fuses, control.TestsNaNs = device.Has(unit.FloatFeaturesOf(t).FMA), device.Quirks.Has(quirk.MagnitudeTest)
		switch flush := l.denormals(leader(t, tied)) == program.FlushDenormals; {
		case flush && has(t, tied, func(f *unit.FloatFeatures) reflection.Feature { return f.Flush }):
			control.Denormals = ir.Flushed
		case (!flush || l.u.ExactDenormals) && has(t, tied, func(f *unit.FloatFeatures) reflection.Feature { return f.Preserve }):
			control.Denormals = ir.Preserved
		}
		tied = device.IndependentRounding
		if l.guestRounding(leader(t, tied)) == ir.TowardZero &&
			has(t, tied, func(f *unit.FloatFeatures) reflection.Feature { return f.TowardZero }) {
			control.Rounding, control.Rounds = ir.TowardZero, true
		} else {
			control.Rounds = has(t, tied, func(f *unit.FloatFeatures) reflection.Feature { return f.Nearest })
		}
	}
}

// finishFloats drops the modes that no type in use needs.
func (l *lifter) finishFloats() {
	needed := func(t ir.Type, independence unit.Independence) bool {
		for _, other := range floatTypes {
			if leader(other, independence) == leader(t, independence) && l.Floats.Of(other).Used {
				return true
			}
		}
		return false
	}
	for _, t := range floatTypes {
		control := l.Floats.Of(t)
		if !needed(t, l.u.Device.IndependentDenormals) {
			control.Denormals = ir.Untold
		}
		control.Rounds = control.Rounds && needed(t, l.u.Device.IndependentRounding)
	}
}

// host returns the control of a type in which the host is about to compute.
func (l *lifter) host(t ir.Type) *ir.FloatControl {
	control := l.Floats.Of(t)
	if !control.Used && !l.u.Device.Has(unit.FloatFeaturesOf(t).Specials) {
		l.fallShort(t, cannotPreserve)
	}
	control.Used = true
	return control
}

// denormals returns what the current instruction does with subnormals of a type.
func (l *lifter) denormals(t ir.Type) program.Denormals {
	switch {
	case t == l.ft && l.is(flushes):
		return program.FlushDenormals
	case t == ir.F32:
		return l.mode.floats().Denormals32()
	case t == ir.F16 && !l.chip.HalfModes:
		return program.KeepDenormals
	}
	return l.mode.floats().Denormals16And64()
}

func (l *lifter) guestRounding(t ir.Type) ir.Rounding {
	if t == ir.F32 || t == ir.F16 && !l.chip.HalfModes {
		return ir.Rounding(l.mode.floats().Rounding32())
	}
	return ir.Rounding(l.mode.floats().Rounding16And64())
}

// A treatment is how the current instruction gets the guest's handling of subnormals.
type treatment uint8

const (
	// native leaves them to the host.
	native treatment = iota
	// guarded flushes them around operations that keep them.
	guarded
	// emulated is guarded, with routines in place of the host's operations.
	emulated
)

func (l *lifter) treatment(t ir.Type) treatment {
	want, host := l.denormals(t), l.host(t).Denormals
	switch {
	case host == ir.Preserved:
		return guarded
	case host == ir.Flushed && want == program.FlushDenormals && !l.emulatesRounding():
		return native
	case l.u.ExactDenormals:
		return emulated
	case want == program.FlushDenormals:
		l.fallShort(t, cannotFlush)
	default:
		l.fallShort(t, cannotKeep)
	}
	return native
}

// emulatesRounding reports whether routines round some type's results. The host's flushing does not reach into those.
func (l *lifter) emulatesRounding() bool {
	return l.u.ExactDenormals && slices.ContainsFunc(floatTypes[:], func(t ir.Type) bool { return l.guestRounding(t) != l.Floats.Of(t).Rounding })
}

// rounding returns the mode in which a result of type t is rounded, and whether the host's own serves.
func (l *lifter) rounding(t ir.Type) (mode ir.Rounding, byHost bool) {
	want, host := l.guestRounding(t), l.host(t)
	switch {
	case want != host.Rounding && l.u.ExactDenormals:
		return want, false
	case want != host.Rounding:
		l.fallShort(t, cannotDirect)
	case !host.Rounds:
		l.fallShort(t, cannotRound)
	}
	return host.Rounding, true
}

// flushed flushes v unless the mode has the given bit, or the host sees to it.
func (l *lifter) flushed(t ir.Type, v ir.Value, keep program.Denormals) ir.Value {
	if l.is(coarse) || !l.is(bitwise) && (t == ir.F32 && l.isServed() || l.treatment(t) == native) || l.denormals(t)&keep != 0 {
		return v
	}
	return l.CallPlain(ir.Flush, t, v)
}

func (l *lifter) floatSource(t ir.Type, v ir.Value) ir.Value {
	if l.is(keepsSources) {
		return v
	}
	return l.flushed(t, v, program.KeepInputDenormals)
}

func (l *lifter) flushedResult(t ir.Type, v ir.Value) ir.Value {
	return l.flushed(t, v, program.KeepOutputDenormals)
}

// passed flushes a source that becomes a result with no arithmetic, where flushing is left to the host's arithmetic.
func (l *lifter) passed(t ir.Type, v ir.Value) ir.Value {
	if l.host(t).Denormals != ir.Flushed || l.denormals(t) != program.FlushDenormals || l.Op(v).IsFloat() && l.At(v).Type == t {
		return v
	}
	return l.Float(ir.FMul, t, v, l.Const(t, t.Power(0)))
}

// scalesOutput reports whether omod takes effect.
func (l *lifter) scalesOutput(t ir.Type) bool {
	return l.chip.UnconditionalOMod || !l.mode.has(guest.ModeIEEE) && l.denormals(t)&program.KeepOutputDenormals == 0
}

func (l *lifter) flushesSources(t ir.Type) bool {
	return l.denormals(t)&program.KeepInputDenormals == 0
}
