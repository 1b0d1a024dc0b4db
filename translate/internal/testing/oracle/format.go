package oracle

import (
	"math"
	"math/big"

	"github.com/wavelift/wavelift/isa/program"
)

// A format is a binary floating-point format. A float64 holds a number of any of them.
type format struct {
	bits, fraction, bias int
	// tiny is the least normal number and huge the greatest finite one.
	tiny, huge float64
}

var (
	half   = &format{16, 10, 15, 0x1p-14, 65504}
	brain  = &format{16, 7, 127, 0x1p-126, 0x1.fep127}
	single = &format{32, 23, 127, 0x1p-126, math.MaxFloat32}
	double = &format{64, 52, 1023, 0x1p-1022, math.MaxFloat64}
)

func (f *format) signBit() uint64 { return 1 << (f.bits - 1) }

// exponent returns the biased exponent field.
func (f *format) exponent(bits uint64) int { return int(bits & (f.signBit() - 1) >> f.fraction) }

func (f *format) isSignalling(bits uint64) bool {
	return math.IsNaN(f.decode(bits)) && bits>>(f.fraction-1)&1 == 0
}

func (f *format) isSubnormal(x float64) bool { return x != 0 && math.Abs(x) < f.tiny }

func (f *format) decode(bits uint64) float64 {
	switch f {
	case double:
		return math.Float64frombits(bits)
	case single:
		return float64(math.Float32frombits(uint32(bits)))
	case brain:
		return single.decode(bits << 16)
	}
	var x float64
	switch exponent, fraction := f.exponent(bits), bits&ones(f.fraction); {
	case exponent == 0:
		x = float64(fraction) * 0x1p-24
	case exponent < 31:
		x = float64((fraction+1024)<<exponent) * 0x1p-25
	case fraction == 0:
		x = math.Inf(1)
	default:
		x = math.NaN()
	}
	if bits&f.signBit() != 0 {
		return -x
	}
	return x
}

// encode returns the bits of a number that the format can hold.
func (f *format) encode(x float64) uint64 {
	switch f {
	case double:
		return math.Float64bits(x)
	case brain:
		return single.encode(x) >> 16
	case single:
		return uint64(math.Float32bits(float32(x)))
	}
	sign, size := bit(math.Signbit(x))<<15, math.Abs(x)
	switch {
	case math.IsNaN(x):
		return 0x7e00
	case math.IsInf(x, 0):
		return sign | 0x7c00
	case size < f.tiny:
		return sign | uint64(size*0x1p24)
	}
	fraction, exponent := math.Frexp(size)
	return sign | uint64(exponent+14)<<10 | uint64(fraction*2048-1024)
}

// ulp returns the distance between the format's numbers around x.
func (f *format) ulp(x float64) float64 {
	_, exponent := math.Frexp(max(math.Abs(x), f.tiny))
	return math.Ldexp(1, exponent-1-f.fraction)
}

// An unrounded number is the float64 nearest to it, and the side of that on which it lies.
type unrounded struct {
	near float64
	side int
}

func exactly(x float64) unrounded { return unrounded{near: x} }

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// isFinite tells an overflow from a true infinity.
func (x unrounded) isFinite() bool { return finite(x.near) || x.side != 0 }

func (f *format) round(x unrounded, mode program.Rounding) float64 {
	if !x.isFinite() || x.near == 0 && x.side == 0 {
		return x.near
	}
	size, side, negative := math.Abs(x.near), x.side, math.Signbit(x.near)
	if negative {
		side = -side
	}
	// below and above are the format's numbers on either side of the size.
	below, above, step := size, size, f.ulp(size)
	if f != double {
		below, above = math.Floor(size/step)*step, math.Ceil(size/step)*step
	}
	switch {
	case below != above:
	case side < 0 && f == double:
		below = math.Nextafter(size, 0)
	case side < 0:
		below -= f.ulp(math.Nextafter(size, 0))
	case side > 0:
		above += step
	}

	away := mode == program.RoundUp && !negative || mode == program.RoundDown && negative
	result := below
	switch middle := (below + above) / 2; {
	case mode != program.RoundNearestEven:
		if away {
			result = above
		}
	case f == double:
		result = size
	case size > middle, size == middle && (side > 0 || side == 0 && math.Mod(above/step, 2) == 0):
		result = above
	}
	if result > f.huge {
		if result = f.huge; away || mode == program.RoundNearestEven {
			result = math.Inf(1)
		}
	}
	return math.Copysign(result, x.near)
}

// fused returns (a × b + c) × 2^scale for numbers of the format.
func (f *format) fused(a, b, c float64, scale int, mode program.Rounding) unrounded {
	if !finite(a) || !finite(b) || !finite(c) {
		if finite(a) && finite(b) {
			return exactly(c)
		}
		return exactly(a*b + c)
	}
	var x unrounded
	switch {
	case f != double:
		// The product is exact in a float64, and the error of the sum can be recovered.
		product := float64(a * b)
		sum := product + c
		part := sum - product
		rest := (product - (sum - part)) + (c - part)
		x = unrounded{math.Ldexp(sum, scale), int(bit(rest > 0)) - int(bit(rest < 0))}
	default:
		const enough = 3 * 2200
		exact := new(big.Float).SetPrec(enough).Mul(big.NewFloat(a), big.NewFloat(b))
		near, accuracy := exact.SetMantExp(exact.Add(exact, big.NewFloat(c)), scale).Float64()
		x = unrounded{near, -int(accuracy)}
	}
	if x == exactly(0) && mode == program.RoundDown && (math.Signbit(a) != math.Signbit(b) || math.Signbit(c)) {
		x.near = math.Copysign(0, -1)
	}
	return x
}
