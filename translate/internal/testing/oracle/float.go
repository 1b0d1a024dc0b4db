package oracle

import (
	"math"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

func number(x float64) value { return value{lo: x, hi: x} }

func (v value) each(change func(float64) float64) value {
	if v.isExact() {
		return number(change(v.lo))
	}
	return value{lo: change(v.lo), hi: change(v.hi)}
}

func (l *lane) rounding(f *format) program.Rounding {
	if f == single || f == half && l.inst.Arch.Generation() == 7 {
		return l.Mode.Floats.Rounding32()
	}
	return l.Mode.Floats.Rounding16And64()
}

func (l *lane) denormalMode(f *format) program.Denormals {
	switch {
	case f == single:
		return l.Mode.Floats.Denormals32()
	case f == half && l.inst.Arch.Generation() == 7:
		return program.KeepDenormals
	}
	return l.Mode.Floats.Denormals16And64()
}

// flush returns zero for a subnormal, unless the mode has the bit that keeps it.
func (l *lane) flush(f *format, x float64, keep program.Denormals) float64 {
	if !f.isSubnormal(x) {
		return x
	}
	if l.subnormal = true; l.flushes || l.denormalMode(f)&keep == 0 {
		return math.Copysign(0, x)
	}
	return x
}

// unflushed returns source n as a number, whatever the mode.
func (l *lane) unflushed(n int) float64 {
	x := l.src[n].format.decode(l.u(n))
	l.subnormal = l.subnormal || l.src[n].format.isSubnormal(x)
	return x
}

// f returns source n as a number.
func (l *lane) f(n int) float64 {
	return l.flush(l.src[n].format, l.unflushed(n), program.KeepInputDenormals)
}

// roundTo rounds x to a format, and flushes it as a result.
func (l *lane) roundTo(f *format, x unrounded, mode program.Rounding) float64 {
	result := f.round(x, mode)
	if f == half && l.Mode.FP16Overflow && x.isFinite() && math.IsInf(result, 0) {
		result = math.Copysign(f.huge, result)
	}
	size, inward := math.Abs(x.near), x.side != 0 && x.side < 0 == (x.near > 0)
	if f.isSubnormal(x.near) || size == f.tiny && inward {
		l.subnormal = true
		// No manual says whether a result is found to be subnormal before it is rounded or after.
		if zero := l.flush(f, result/2, program.KeepOutputDenormals); math.Abs(result) == f.tiny && zero == 0 && l.either() {
			return zero
		}
	}
	return l.flush(f, result, program.KeepOutputDenormals)
}

// round makes a result of x.
func (l *lane) round(x float64) value {
	f := l.dst.format
	return number(l.roundTo(f, exactly(x), l.rounding(f)))
}

// fusedIn returns (a × b + c) × 2^scale, rounded once.
func (l *lane) fusedIn(f *format, a, b, c float64, scale int) float64 {
	return l.roundTo(f, f.fused(a, b, c, scale, l.rounding(f)), l.rounding(f))
}

// scaledIn returns a × b × 2^scale. The zero that it adds leaves the sign of a zero product alone.
func (l *lane) scaledIn(f *format, a, b float64, scale int) float64 {
	return l.fusedIn(f, a, b, math.Copysign(0, a)*math.Copysign(1, b), scale)
}

func (l *lane) fma(a, b, c float64) value { return number(l.fusedIn(l.dst.format, a, b, c, 0)) }
func (l *lane) add(a, b float64) value    { return l.fma(a, 1, b) }
func (l *lane) multiply(a, b float64) value {
	return number(l.scaledIn(l.dst.format, a, b, 0))
}

// finish applies the output modifier and the clamp to a float result.
func (l *lane) finish(v value) value {
	f := l.dst.format
	if f == nil {
		return v
	}
	if l.appliesOMod() {
		scale := map[isa.OMod]int{isa.OModMul2: 1, isa.OModMul4: 2, isa.OModDiv2: -1}[l.inst.OMod]
		v = v.each(func(x float64) float64 {
			// A minimum or a maximum can still be subnormal here.
			x = l.flush(f, x, program.KeepOutputDenormals)
			if x = l.scaledIn(f, x, 1, scale); math.Abs(x) < f.tiny {
				return 0
			}
			return x
		})
	}
	if l.inst.Clamp {
		v = v.each(func(x float64) float64 {
			if math.IsNaN(x) && l.Mode.DX10Clamp {
				return 0
			}
			return min(max(x, 0), 1)
		})
	}
	return v
}

func (l *lane) appliesOMod() bool {
	if l.inst.Arch.Generation() >= 12 {
		return l.inst.OMod != isa.OModNone && l.shape == once
	}
	if l.inst.OMod == isa.OModNone || l.Mode.IEEE || l.shape != once {
		return false
	}
	switch {
	case l.denormalMode(l.dst.format)&program.KeepOutputDenormals == 0, l.flushes && len(l.src) == 3:
		return true
	case l.flushes, l.inst.Op == isa.VDot2cF32F16, l.dst == f16 && l.inst.Arch.Generation() == 7:
		// The modifier works where subnormal results are off. Beyond the
		// multiply-adds, no manual says whether the mode decides that for an
		// operation that has its own rule.
		return l.either()
	}
	return false
}

// flushing is like alike for operations that flush subnormals whatever the mode.
func flushing(names string, n int, compute func(*lane) value) {
	for name := range strings.FieldsSeq(names) {
		k := kindOf(name)
		define(name, (&meaning{dst: k, src: []kind{k, k, k}[:n], flushes: true, compute: compute}).run)
	}
}

// legacy gives a multiply-add the rule that zero times anything is zero.
func legacy(compute func(*lane) value) func(*lane) value {
	return func(l *lane) value {
		if l.f(0) != 0 && l.f(1) != 0 {
			return compute(l)
		}
		// The older manuals add the zero, which makes -0 positive; RDNA3's passes the addend on.
		if c := l.f(2); (c == 0 || single.isSubnormal(c)) && l.either() {
			return number(c)
		}
		return l.add(0, l.f(2))
	}
}

func legacyProduct(l *lane) value {
	if l.f(0) == 0 || l.f(1) == 0 {
		return number(0)
	}
	return l.multiply(l.f(0), l.f(1))
}

func init() {
	defineFloatArithmetic()
	defineFloatParts()
	defineFloatChoices()
	defineCubes()
}

func defineFloatArithmetic() {
	alike("v_add_f16 v_add_f32 v_add_f64 v_pk_add_f16", 2, func(l *lane) value { return l.add(l.f(0), l.f(1)) })
	alike("v_sub_f16 v_sub_f32", 2, func(l *lane) value { return l.add(l.f(0), -l.f(1)) })
	alike("v_subrev_f16 v_subrev_f32", 2, func(l *lane) value { return l.add(l.f(1), -l.f(0)) })
	alike("v_mul_f16 v_mul_f32 v_mul_f64 v_pk_mul_f16", 2, func(l *lane) value { return l.multiply(l.f(0), l.f(1)) })

	// The legacy 16-bit forms differ only in clearing the high half.
	fused := func(l *lane) value { return l.fma(l.f(0), l.f(1), l.f(2)) }
	unfused := func(l *lane) value {
		product := l.multiply(l.f(0), l.f(1))
		// No manual says whether FP16_OVFL limits the product, or only the sum that it makes overflow.
		if l.dst == f16 && l.Mode.FP16Overflow && math.Abs(product.lo) == half.huge && finite(l.f(2)) && l.either() {
			return product
		}
		return l.add(product.lo, l.f(2))
	}
	alike("v_fma_f16 v_fma_f32 v_fma_f64 v_fma_legacy_f16 v_fmac_f16 v_fmac_f32 v_fmaak_f16 v_fmaak_f32 "+
		"v_fmamk_f16 v_fmamk_f32 v_pk_fma_f16 v_pk_fmac_f16", 3, fused)
	flushing("v_mad_f16 v_mad_f32 v_mad_legacy_f16 v_mac_f16 v_mac_f32 v_madak_f16 v_madak_f32 v_madmk_f16 v_madmk_f32", 3, unfused)

	alike("v_mul_legacy_f32", 2, legacyProduct)
	alike("v_fma_legacy_f32 v_fmac_legacy_f32", 3, legacy(fused))
	flushing("v_mad_legacy_f32 v_mac_legacy_f32", 3, legacy(unfused))
	alike("v_mullit_f32", 3, func(l *lane) value {
		if l.f(1) > -single.huge && l.f(2) > 0 {
			return legacyProduct(l)
		}
		return number(-single.huge)
	})
}

func defineFloatParts() {
	for stem, whole := range map[string]func(float64) float64{
		"v_floor": math.Floor, "v_ceil": math.Ceil, "v_trunc": math.Trunc, "v_rndne": math.RoundToEven,
	} {
		alike(stem+"_f16 "+stem+"_f32 "+stem+"_f64", 1, func(l *lane) value { return number(whole(l.f(0))) })
	}
	alike("v_fract_f16 v_fract_f32 v_fract_f64", 1, func(l *lane) value {
		x := l.f(0)
		return number(min(l.add(x, -math.Floor(x)).lo, 1-l.dst.format.ulp(0.5)))
	})
	alike("v_frexp_mant_f16 v_frexp_mant_f32 v_frexp_mant_f64", 1, func(l *lane) value {
		fraction, _ := math.Frexp(l.f(0))
		return number(fraction)
	})
	exponent := func(l *lane) value {
		_, exponent := math.Frexp(l.f(0))
		return wrapped(exponent)
	}
	vector("v_frexp_exp_i16_f16", exponent, i16, f16)
	vector("v_frexp_exp_i32_f32", exponent, i32, f32)
	vector("v_frexp_exp_i32_f64", exponent, i32, f64)

	scale := func(l *lane) value {
		// Past this, every number of the format overflows or vanishes.
		far := int64(3 * l.dst.format.bias)
		return number(l.scaledIn(l.dst.format, l.f(0), 1, int(min(max(extend(l.u(1), l.src[1].bits), -far), far))))
	}
	// An inline float in the exponent of the 16-bit form is an f16.
	vector("v_ldexp_f16", scale, f16, f16, f16)
	vector("v_ldexp_f32", scale, f32, f32, i32)
	vector("v_ldexp_f64", scale, f64, f64, i32)
}

// A candidate is an input of a minimum or a maximum.
type candidate struct {
	x          float64
	signalling bool
}

// candidates returns the sources. Only the mode for inputs applies to them.
func (l *lane) candidates() (c [3]candidate) {
	for n := range l.src {
		c[n] = candidate{l.f(n), l.dst.format.isSignalling(l.u(n))}
		// LLVM holds that these do not flush before Vega; the manuals make no exception.
		if x := l.unflushed(n); l.inst.Arch.Generation() < 9 && c[n].x == 0 && x != 0 && l.either() {
			c[n].x = x
		}
	}
	return c
}

func (l *lane) choose(greatest bool, a, b candidate) candidate {
	switch {
	case l.Mode.IEEE && (a.signalling || b.signalling):
		return candidate{x: math.NaN()}
	case math.IsNaN(a.x):
		return b
	case math.IsNaN(b.x), before(b.x, a.x) == greatest:
		return a
	}
	return b
}

func defineFloatChoices() {
	for stem, greatest := range map[string]bool{"min": false, "max": true} {
		named := strings.NewReplacer("*", stem).Replace
		alike(named("v_*_f16 v_*_f32 v_*_f64 v_pk_*_f16"), 2, func(l *lane) value {
			c := l.candidates()
			return number(l.choose(greatest, c[0], c[1]).x)
		})
		alike(named("v_*3_f16 v_*3_f32"), 3, func(l *lane) value {
			c := l.candidates()
			return number(l.choose(greatest, l.choose(greatest, c[0], c[1]), c[2]).x)
		})
		other := map[string]string{"min": "max", "max": "min"}[stem]
		alike(named("v_*"+other+"_f16 v_*"+other+"_f32"), 3, func(l *lane) value {
			c := l.candidates()
			return number(l.choose(!greatest, l.choose(greatest, c[0], c[1]), c[2]).x)
		})
		// Go's own are IEEE's minimum and maximum: a NaN wins, and -0 is below +0.
		strict := map[bool]func(a, b float64) float64{
			false: func(a, b float64) float64 { return min(a, b) }, true: func(a, b float64) float64 { return max(a, b) },
		}
		alike(named("v_*imum_f16 v_*imum_f32 v_*imum_f64 v_pk_*imum_f16"), 2, func(l *lane) value { return number(strict[greatest](l.f(0), l.f(1))) })
		for names, last := range map[string]bool{"v_*imum3_f16 v_*imum3_f32": greatest, "v_*imum" + other + "imum_f16 v_*imum" + other + "imum_f32": !greatest} {
			alike(named(names), 3, func(l *lane) value { return number(strict[last](strict[greatest](l.f(0), l.f(1)), l.f(2))) })
		}
		// These are a compare and a select, so a NaN on either side gives Src1.
		alike(named("v_*_legacy_f32"), 2, func(l *lane) value {
			c := l.candidates()
			a, b := c[0].x, c[1].x
			// No manual says which of two zeros wins.
			if a < b && !greatest || a > b && greatest || a == 0 && b == 0 && l.either() {
				return number(a)
			}
			return number(b)
		})
	}
	alike("v_med3_f16 v_med3_f32", 3, func(l *lane) value {
		c := l.candidates()
		switch top := l.choose(true, l.choose(true, c[0], c[1]), c[2]).x; {
		case math.IsNaN(c[0].x) || math.IsNaN(c[1].x) || math.IsNaN(c[2].x):
			return number(l.choose(false, l.choose(false, c[0], c[1]), c[2]).x)
		case top == c[0].x:
			return number(l.choose(true, c[1], c[2]).x)
		case top == c[1].x:
			return number(l.choose(true, c[0], c[2]).x)
		}
		return number(l.choose(true, c[0], c[1]).x)
	})
}

// A face is the side of a cube that a direction points at.
type face struct{ id, s, t, major float64 }

func (l *lane) face() face {
	x, y, z := l.f(0), l.f(1), l.f(2)
	switch onZ, onY := math.Abs(z) >= math.Abs(x) && math.Abs(z) >= math.Abs(y), math.Abs(y) >= math.Abs(x); {
	case onZ && z < 0:
		return face{5, -x, -y, z}
	case onZ:
		return face{4, x, -y, z}
	case onY && y < 0:
		return face{3, x, -z, y}
	case onY:
		return face{2, x, z, y}
	case x < 0:
		return face{1, z, -y, x}
	}
	return face{0, -z, -y, x}
}

func defineCubes() {
	alike("v_cubeid_f32", 3, func(l *lane) value { return number(l.face().id) })
	alike("v_cubesc_f32", 3, func(l *lane) value { return l.round(l.face().s) })
	alike("v_cubetc_f32", 3, func(l *lane) value { return l.round(l.face().t) })
	alike("v_cubema_f32", 3, func(l *lane) value { return l.multiply(l.face().major, 2) })
}
