package oracle

import (
	"math"
	"math/big"
	"sync"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// divisionScale is the power of two by which a division is scaled to keep its steps in range.
func divisionScale(f *format) int { return 2 * f.bits }

// scaleForDivision follows the manuals but in one case: they scale a huge
// denominator up when the quotient is subnormal, which would overflow, and
// which v_div_fmas could not undo. It is scaled down.
func scaleForDivision(l *lane) value {
	f := l.dst.format
	x, denominator, numerator := l.f(0), l.f(1), l.f(2)
	switch {
	case !finite(denominator) || !finite(numerator) || x != denominator && x != numerator:
		// v_div_fixup settles the first; the manuals forbid the last.
		l.open = true
		return value{}
	case l.subnormal && l.denormalMode(f) != program.KeepDenormals:
		// The manuals test for subnormal inputs, and do not say whether the mode flushes them first.
		l.open = true
		return value{}
	case denominator == 0 || numerator == 0:
		// The hardware sets the flag here, which the manuals leave out.
		l.maskOut = true
		return number(math.NaN())
	}

	// The hardware can only estimate the quotient and the reciprocal, and the
	// manuals do not say whether one that vanishes counts as subnormal.
	quotient := math.Log2(math.Abs(numerator)) - math.Log2(math.Abs(denominator))
	reciprocal, least := -math.Log2(math.Abs(denominator)), float64(1-f.bias)
	l.open = math.Abs(quotient-least) <= 1 || quotient < least-float64(f.fraction) || math.Abs(denominator) == 1/f.tiny
	tinyQuotient, tinyReciprocal := quotient < least, reciprocal < least

	hugeDifference, tinyExponent := 96, 23
	if f == double {
		hugeDifference, tinyExponent = 768, 53
	}
	direction := 0
	switch {
	case f.exponent(l.u(2))-f.exponent(l.u(1)) >= hugeDifference:
		l.maskOut, direction = true, int(bit(x == denominator))
	case f.isSubnormal(denominator):
		direction = 1
	case tinyReciprocal && tinyQuotient:
		l.maskOut, direction = true, -int(bit(x == denominator))
	case tinyReciprocal:
		direction = -1
	case tinyQuotient:
		l.maskOut, direction = true, int(bit(x == numerator))
	case f.exponent(l.u(2)) <= tinyExponent:
		direction = 1
	}
	return number(l.scaledIn(f, x, 1, direction*divisionScale(f)))
}

// unscaleQuotient follows CLRX: the manuals' factor does not match that of
// v_div_scale, and they leave out that a small quotient is scaled down.
func unscaleQuotient(l *lane) value {
	f, quotient, scale := l.dst.format, l.unflushed(2), 0
	if l.maskIn(isa.Src3) {
		if scale = divisionScale(f); math.Abs(quotient) < 2 {
			scale = -scale
		}
	}
	return number(l.fusedIn(f, l.unflushed(0), l.unflushed(1), quotient, scale))
}

func fixQuotient(l *lane) value {
	f := l.dst.format
	quotient, denominator, numerator := l.f(0), l.f(1), l.f(2)
	sign := math.Copysign(1, denominator) * math.Copysign(1, numerator)
	switch {
	case denominator == 0 || numerator == 0 || !finite(denominator) || !finite(numerator):
		return number(numerator / denominator)
	case f != half && f.exponent(l.u(2))-f.exponent(l.u(1)) < -f.bias-f.fraction:
		return number(l.scaledIn(f, sign, f.tiny, -2*f.fraction))
	case !finite(quotient) && (f != half || l.either()):
		// The manuals test the denominator's exponent here, which cannot be all
		// ones by now; CLRX has the quotient's. For 16 bits they have no such
		// test, and do not say whether FP16_OVFL takes the quotient for an overflow.
		return number(l.scaledIn(f, sign, f.huge, 1))
	}
	return l.round(math.Copysign(quotient, sign))
}

const tableBits = 1201

// twoOverPi returns the first tableBits bits of 2/π, by Machin's formula.
var twoOverPi = sync.OnceValue(func() *big.Int {
	const precision = tableBits + 64
	arccot := func(n int64) *big.Int {
		total, power := new(big.Int), new(big.Int).Lsh(big.NewInt(1), precision)
		power.Quo(power, big.NewInt(n))
		for k := int64(1); power.Sign() != 0; k += 2 {
			total.Add(total, new(big.Int).Quo(power, big.NewInt(k)))
			power.Quo(power, big.NewInt(-n*n))
		}
		return total
	}
	pi := new(big.Int).Sub(new(big.Int).Lsh(arccot(5), 4), new(big.Int).Lsh(arccot(239), 2))
	return pi.Quo(new(big.Int).Lsh(big.NewInt(2), precision+tableBits), pi)
})

func segmentOfTwoOverPi(l *lane) value {
	exponent := double.exponent(l.u(0))
	shift := 53*int(l.u(1)&31) + max(exponent-1077, 0)
	segment := new(big.Int).Lsh(twoOverPi(), uint(shift+53))
	segment.Rsh(segment, tableBits).And(segment, big.NewInt(1<<53-1))
	scale := -53 - shift
	if exponent >= 1968 {
		scale += 128
	}
	x := double.fused(float64(segment.Int64()), 1, 0, scale, program.RoundTowardZero)
	return number(l.roundTo(double, x, program.RoundTowardZero))
}

func init() {
	alike("v_div_scale_f32 v_div_scale_f64", 3, scaleForDivision)
	alike("v_div_fmas_f32 v_div_fmas_f64", 3, unscaleQuotient)
	alike("v_div_fixup_f16 v_div_fixup_legacy_f16 v_div_fixup_f32 v_div_fixup_f64", 3, fixQuotient)
	vector("v_trig_preop_f64", segmentOfTwoOverPi, f64, f64, u32)
}
