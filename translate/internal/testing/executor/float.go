package executor

import (
	"math"
	"math/big"
)

// A format is a float type with its execution modes. A float64 holds any of its numbers.
type format struct {
	width, fraction    width
	flushes, truncates bool
}

func formats(flushes bool) map[width]*format {
	return map[width]*format{16: {16, 10, flushes, false}, 32: {32, 23, flushes, false}, 64: {64, 52, flushes, false}}
}

func (f *format) sign() uint64     { return 1 << (f.width - 1) }
func (f *format) infinity() uint64 { return (f.sign() - 1) &^ f.fraction.ones() }

// least is the exponent of the least subnormal.
func (f *format) least() int { return 2 - 1<<(f.width-f.fraction-2) - int(f.fraction) }

func (f *format) flushed(bits uint64) uint64 {
	if f.flushes && bits&f.infinity() == 0 {
		return bits & f.sign()
	}
	return bits
}

func (f *format) decode(bits uint64) float64 {
	var x float64
	switch size := f.flushed(bits) &^ f.sign(); {
	case size > f.infinity():
		return math.NaN()
	case size == f.infinity():
		x = math.Inf(1)
	case size > f.fraction.ones():
		x = math.Ldexp(float64(size&f.fraction.ones()+1<<f.fraction), f.least()+int(size>>f.fraction)-1)
	default:
		x = math.Ldexp(float64(size), f.least())
	}
	if bits&f.sign() != 0 {
		return -x
	}
	return x
}

func (f *format) encode(x float64) uint64 {
	if math.IsNaN(x) {
		return f.infinity() | 1<<(f.fraction-1)
	}
	return f.round(big.NewFloat(x))
}

func (f *format) round(x *big.Float) uint64 {
	var size uint64
	if x.IsInf() {
		size = f.infinity()
	} else if x.Sign() != 0 {
		// In units of the last place. A carry out of the fraction goes into the exponent.
		place := max(x.MantExp(nil)-1-int(f.fraction), f.least())
		units := new(big.Float).SetMantExp(x, -place)
		size, _ = units.Abs(units).Uint64()
		side := units.Cmp(new(big.Float).SetMantExp(new(big.Float).SetUint64(2*size+1), -1))
		limit := f.infinity()
		if f.truncates {
			limit--
		} else if side > 0 || side == 0 && size%2 == 1 {
			size++
		}
		size = min(size+min(uint64(place-f.least()), f.infinity()>>f.fraction)<<f.fraction, limit)
	}
	if x.Signbit() {
		size |= f.sign()
	}
	return f.flushed(size)
}

func finite(x float64) bool { return x-x == 0 }

// fused returns a × b + c, rounded once.
func (f *format) fused(a, b, c float64) uint64 {
	const exact = 3 * 2100 // the span of a product's exponents and a summand's
	if !finite(a) || !finite(b) || !finite(c) {
		return f.encode(math.FMA(a, b, c))
	}
	x := new(big.Float).SetPrec(exact).Mul(big.NewFloat(a), big.NewFloat(b))
	return f.round(x.Add(x, big.NewFloat(c)))
}

// nearer orders two numbers by a function such as math.Min, for which -0 is less than +0. A NaN gives way to the other.
func nearer(choose func(a, b float64) float64, a, b float64) float64 {
	switch {
	case math.IsNaN(a):
		return b
	case math.IsNaN(b):
		return a
	}
	return choose(a, b)
}

// functions has the instructions whose result is exact as a float64, or need only be near.
var functions = map[string]func(float64) float64{
	"OpFConvert": func(x float64) float64 { return x },
	"Floor":      math.Floor, "Ceil": math.Ceil, "Trunc": math.Trunc, "RoundEven": math.RoundToEven,
	"Sqrt": math.Sqrt, "Exp2": math.Exp2, "Log2": math.Log2, "Sin": math.Sin, "Cos": math.Cos,
	"InverseSqrt": func(x float64) float64 { return 1 / math.Sqrt(x) },
}

// floatRules have float operands. The format is the result's, if that is a float.
var floatRules = map[string]func(f *format, a, b, c float64) (uint64, bool){
	"OpFAdd":   func(f *format, a, b, _ float64) (uint64, bool) { return f.fused(a, 1, b), true },
	"OpFSub":   func(f *format, a, b, _ float64) (uint64, bool) { return f.fused(a, 1, -b), true },
	"OpFMul":   func(f *format, a, b, _ float64) (uint64, bool) { return f.fused(a, b, math.Copysign(0, -1)), true },
	"OpFDiv":   func(f *format, a, b, _ float64) (uint64, bool) { return f.encode(a / b), true },
	"OpFmaKHR": func(f *format, a, b, c float64) (uint64, bool) { return f.fused(a, b, c), true },
	"Fma":      func(f *format, a, b, c float64) (uint64, bool) { return f.fused(a, b, c), true },
	"NMin":     func(f *format, a, b, _ float64) (uint64, bool) { return f.encode(nearer(math.Min, a, b)), true },
	"NMax":     func(f *format, a, b, _ float64) (uint64, bool) { return f.encode(nearer(math.Max, a, b)), true },
	"NClamp": func(f *format, x, low, high float64) (uint64, bool) {
		return f.encode(nearer(math.Min, nearer(math.Max, x, low), high)), low <= high
	},

	"OpIsNan":             func(_ *format, a, _, _ float64) (uint64, bool) { return truth(math.IsNaN(a)) },
	"OpFOrdEqual":         func(_ *format, a, b, _ float64) (uint64, bool) { return truth(a == b) },
	"OpFOrdNotEqual":      func(_ *format, a, b, _ float64) (uint64, bool) { return truth(a < b || a > b) },
	"OpFOrdLessThan":      func(_ *format, a, b, _ float64) (uint64, bool) { return truth(a < b) },
	"OpFOrdLessThanEqual": func(_ *format, a, b, _ float64) (uint64, bool) { return truth(a <= b) },
}

// float compiles an instruction on floats.
func (in *instruction) float(name string) step {
	function, floatRule := functions[name], floatRules[name]
	if in.Type == 0 || len(in.Operands) == 0 || in.arg(0).typ == nil {
		in.unsupported()
	}
	o := in.result()
	from, to, limit := in.floats[in.arg(0).width()], in.floats[o.width()], math.Ldexp(1, int(o.width()))
	var r rule
	switch {
	case function != nil:
		r = func(_ width, a, _, _, _ uint64) (uint64, bool) { return to.encode(function(from.decode(a))), true }
	case floatRule != nil:
		r = func(_ width, a, b, c, _ uint64) (uint64, bool) {
			return floatRule(to, from.decode(a), from.decode(b), from.decode(c))
		}
	case name == "OpFNegate":
		r = func(_ width, a, _, _, _ uint64) (uint64, bool) { return to.flushed(a ^ to.sign()), true }
	case name == "FAbs":
		r = func(_ width, a, _, _, _ uint64) (uint64, bool) { return to.flushed(a &^ to.sign()), true }
	case name == "OpConvertUToF":
		r = func(_ width, a, _, _, _ uint64) (uint64, bool) { return to.round(new(big.Float).SetUint64(a)), true }
	case name == "OpConvertSToF":
		r = func(n width, a, _, _, _ uint64) (uint64, bool) {
			return to.round(new(big.Float).SetInt64(n.signed(a))), true
		}
	case name == "OpConvertFToU":
		r = func(_ width, a, _, _, _ uint64) (uint64, bool) {
			x := math.Trunc(from.decode(a))
			return uint64(x), 0 <= x && x < limit
		}
	case name == "OpConvertFToS":
		r = func(_ width, a, _, _, _ uint64) (uint64, bool) {
			x := math.Trunc(from.decode(a))
			return uint64(int64(x)), -limit/2 <= x && x < limit/2
		}
	case name == "UnpackHalf2x16":
		half := func(shift int) rule {
			return func(_ width, a, _, _, _ uint64) (uint64, bool) {
				return to.encode(in.floats[16].decode(a >> shift & math.MaxUint16)), true
			}
		}
		return in.componentwise(half(0), half(16))
	default:
		in.unsupported()
	}
	return in.componentwise(r)
}
