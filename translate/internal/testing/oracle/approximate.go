package oracle

import (
	"math"
	"strings"

	"github.com/wavelift/wavelift/isa/program"
)

// A tolerance is the greatest error of a 32-bit result y for the input x. The
// manuals promise 1 ULP; these are Vulkan's, which is all that a host promises.
type tolerance func(x, y float64) float64

func reciprocalTolerance(_, y float64) float64  { return 2.5 * single.ulp(y) }
func inverseRootTolerance(_, y float64) float64 { return 2 * single.ulp(y) }
func powerTolerance(x, y float64) float64       { return (3 + 2*math.Abs(x)) * single.ulp(y) }
func circularTolerance(_, _ float64) float64    { return 0x1p-11 }

// Vulkan's square root inherits the error of the reciprocal of the inverse square root.
func rootTolerance(x, y float64) float64 {
	return reciprocalTolerance(x, y) + inverseRootTolerance(x, y)
}

func logarithmTolerance(x, y float64) float64 {
	if 0.5 <= x && x <= 2 {
		return 0x1p-21
	}
	return 3 * single.ulp(y)
}

// The manuals' accuracy of the other widths, in their own ULPs. A 16-bit result
// also carries the error of the 32-bit function that a host computes it with.
const (
	halfTolerance   = 0.51
	doubleTolerance = 1 << 29
)

// approximate returns the numbers within a tolerance of a function of the
// source. The results for zeros and infinities are exact.
func (l *lane) approximate(function func(float64) float64, within tolerance) value {
	f, x := l.dst.format, l.f(0)
	y := function(x)
	if !finite(y) && finite(x) && x != 0 && !math.IsNaN(y) {
		// The result is too large even for a float64.
		return number(l.roundTo(f, unrounded{y, int(math.Copysign(1, -y))}, program.RoundNearestEven))
	}
	if x == 0 || !finite(x) || !finite(y) {
		return number(y)
	}
	margin := within(x, y)
	switch f {
	case half:
		margin += halfTolerance * half.ulp(y)
	case double:
		margin = doubleTolerance * double.ulp(y)
	}
	nearest := l.roundTo(f, exactly(y), program.RoundNearestEven)
	if math.Abs(y) > 2*f.huge || l.flushes && math.Abs(y)+margin < f.tiny {
		return number(nearest)
	}
	end := func(x float64, inward program.Rounding) float64 {
		if math.Abs(x) > f.huge {
			inward = program.RoundNearestEven
		}
		return l.roundTo(f, exactly(x), inward)
	}
	return value{lo: min(nearest, end(y-margin, program.RoundUp)), hi: max(nearest, end(y+margin, program.RoundDown))}
}

// turns makes a function of radians one of whole turns.
func turns(function func(float64) float64) func(*lane) value {
	return func(l *lane) value {
		// Before Vega the input must be reduced first; the manuals differ on what happens otherwise.
		if x := l.f(0); l.inst.Arch.Generation() < 9 && finite(x) && math.Abs(x) > 256 {
			l.open = true
		}
		return l.approximate(func(x float64) float64 { return function(2 * math.Pi * math.Mod(x, 1)) }, circularTolerance)
	}
}

func init() {
	// The 32-bit forms flush subnormals whatever the mode.
	approximation := func(names string, compute func(*lane) value) {
		for name := range strings.FieldsSeq(names) {
			if kindOf(name) == f32 {
				flushing(name, 1, compute)
			} else {
				alike(name, 1, compute)
			}
		}
	}
	of := func(function func(float64) float64, within tolerance) func(*lane) value {
		return func(l *lane) value { return l.approximate(function, within) }
	}
	reciprocal := of(func(x float64) float64 { return 1 / x }, reciprocalTolerance)
	inverseRoot := of(func(x float64) float64 { return 1 / math.Sqrt(x) }, inverseRootTolerance)
	logarithm := of(math.Log2, logarithmTolerance)
	approximation("v_rcp_f16 v_rcp_f32 v_rcp_f64 v_rcp_iflag_f32", reciprocal)
	approximation("v_rsq_f16 v_rsq_f32 v_rsq_f64", inverseRoot)
	approximation("v_sqrt_f16 v_sqrt_f32 v_sqrt_f64", of(math.Sqrt, rootTolerance))
	approximation("v_log_f16 v_log_f32 v_log_legacy_f32", logarithm)
	approximation("v_exp_f16 v_exp_f32 v_exp_legacy_f32", func(l *lane) value {
		if x := l.f(0); x < -2*float64(l.dst.format.bias) {
			return number(0)
		}
		return l.approximate(math.Exp2, powerTolerance)
	})
	alike("v_sin_f16 v_sin_f32", 1, turns(math.Sin))
	alike("v_cos_f16 v_cos_f32", 1, turns(math.Cos))

	clamped := func(compute func(*lane) value) func(*lane) value {
		return func(l *lane) value {
			return compute(l).each(func(x float64) float64 { return min(max(x, -l.dst.format.huge), l.dst.format.huge) })
		}
	}
	approximation("v_rcp_clamp_f32 v_rcp_clamp_f64", clamped(reciprocal))
	approximation("v_rsq_clamp_f32 v_rsq_clamp_f64", clamped(inverseRoot))
	approximation("v_log_clamp_f32", func(l *lane) value {
		// CLRX says that infinities are clamped, but shows it only for the negative one.
		if math.IsInf(l.f(0), 1) && l.either() {
			return logarithm(l)
		}
		return clamped(logarithm)(l)
	})
	zeroed := func(compute func(*lane) value) func(*lane) value {
		return func(l *lane) value {
			if x := l.f(0); x == 0 {
				return number(x)
			}
			return compute(l)
		}
	}
	approximation("v_rcp_legacy_f32", zeroed(reciprocal))
	approximation("v_rsq_legacy_f32", zeroed(inverseRoot))
}
