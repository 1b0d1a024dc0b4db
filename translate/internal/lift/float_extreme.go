package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
)

// Minima, maxima and medians of floats.

// maySignal reports whether v can be a signalling NaN, in a mode where that matters.
func (l *lifter) maySignal(t ir.Type, v ir.Value) bool {
	const depth = 4
	return l.mode.has(guest.ModeIEEE) && !l.isQuiet(t, v, depth)
}

func (l *lifter) isQuiet(t ir.Type, v ir.Value, depth int) bool {
	switch in := l.At(v); {
	case in.Op == ir.Const:
		magnitude := in.Max & (t.SignBit() - 1)
		return magnitude <= t.Inf() || magnitude&t.QuietBit() != 0
	case depth == 0:
		return false
	case in.Op == ir.Select:
		return l.isQuiet(t, in.Args[1], depth-1) && l.isQuiet(t, in.Args[2], depth-1)
	case in.Type != t:
		return false
	case in.Op == ir.FNeg || in.Op == ir.FAbs || l.Calls(v, ir.Flush):
		return l.isQuiet(t, in.Args[0], depth-1)
	case in.Op == ir.Call:
		return !l.Calls(v, ir.FrexpMantissa) && !l.Calls(v, ir.SoftMin) && !l.Calls(v, ir.SoftMax)
	default:
		return in.Op.IsFloat()
	}
}

// extreme applies FMin or FMax. Under the IEEE bit a signalling NaN wins, and is made quiet.
func (l *lifter) extreme(op ir.Op, t ir.Type, x, y ir.Value) ir.Value {
	var v ir.Value
	switch {
	case x == y:
		// Compilers use this to flush and quiet a value, and a driver might drop it.
		v = x
		if l.flushesSources(t) {
			v = l.CallPlain(ir.Flush, t, x)
		}
	case l.IsConst(x, t.SignBit()) && l.u.Device.Quirks.Has(quirk.NegativeZero):
		v = l.extremeWithNegativeZero(op, t, y)
	case l.IsConst(y, t.SignBit()) && l.u.Device.Quirks.Has(quirk.NegativeZero):
		v = l.extremeWithNegativeZero(op, t, x)
	case l.treatment(t) != emulated:
		v = l.Float(op, t, x, y)
	case op == ir.FMin:
		v = l.CallPlain(ir.SoftMin, t, x, y)
	default:
		v = l.CallPlain(ir.SoftMax, t, x, y)
	}
	if x != y && l.maySignal(t, y) {
		v = l.CallPlain(ir.Signal, t, y, v)
	}
	if l.maySignal(t, x) {
		v = l.CallPlain(ir.Signal, t, x, v)
	}
	return v
}

// extremeWithNegativeZero shows the driver no such constant.
func (l *lifter) extremeWithNegativeZero(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	v := l.extreme(op, t, x, l.Const(t, 0))
	if op == ir.FMin {
		return l.OrK(v, t.SignBit())
	}
	// Above the bits of +Inf lie the NaNs and all that is negative.
	return l.Select(l.ULt(l.Const(t, t.Inf()), x), l.Const(t, t.SignBit()), v)
}

// mayClampToNegativeZero reports whether v is a minimum with a constant, or may be the constant -0.
func (l *lifter) mayClampToNegativeZero(t ir.Type, v ir.Value) bool {
	in := l.At(v)
	return in.Op == ir.FMin && l.Op(in.Args[1]) == ir.Const || in.Op == ir.Select && l.IsConst(in.Args[1], t.SignBit())
}

func vExtreme(l *lifter, x, y, _ ir.Value) ir.Value { return l.extreme(l.op, l.ft, x, y) }

func vExtreme3(l *lifter, x, y, z ir.Value) ir.Value {
	return l.extreme(l.op, l.ft, l.extreme(l.op, l.ft, x, y), z)
}

// opposite returns the maximum for a minimum, and the minimum for a maximum.
func opposite(op ir.Op) ir.Op {
	switch op {
	case ir.FMin:
		return ir.FMax
	case ir.FMax:
		return ir.FMin
	case ir.SMin:
		return ir.SMax
	case ir.SMax:
		return ir.SMin
	case ir.UMin:
		return ir.UMax
	}
	return ir.UMin
}

func vBothExtremes(l *lifter, x, y, z ir.Value) ir.Value {
	return l.extreme(opposite(l.op), l.ft, l.extreme(l.op, l.ft, x, y), z)
}

// strictExtreme is IEEE's minimum or maximum, in which any NaN wins.
func (l *lifter) strictExtreme(op ir.Op, x, y ir.Value) ir.Value {
	v := l.extreme(op, l.ft, x, y)
	for _, source := range [...]ir.Value{y, x} {
		v = l.Select(l.isNaN(l.ft, source), l.OrK(source, l.ft.QuietBit()), v)
	}
	return v
}

func vStrict(l *lifter, x, y, _ ir.Value) ir.Value { return l.strictExtreme(l.op, x, y) }

func vStrict3(l *lifter, x, y, z ir.Value) ir.Value {
	return l.strictExtreme(l.op, l.strictExtreme(l.op, x, y), z)
}

func vBothStrict(l *lifter, x, y, z ir.Value) ir.Value {
	return l.strictExtreme(opposite(l.op), l.strictExtreme(l.op, x, y), z)
}

func vMinLegacy(l *lifter, x, y, _ ir.Value) ir.Value {
	return l.passed(l.ft, l.Select(l.compareFloats(less, l.ft, x, y), x, y))
}

func vMaxLegacy(l *lifter, x, y, _ ir.Value) ir.Value {
	return l.passed(l.ft, l.Select(l.compareFloats(atLeast, l.ft, x, y), x, y))
}

// vMedianF gives the least operand if any is NaN.
func vMedianF(l *lifter, x, y, z ir.Value) ir.Value {
	t := l.ft
	least := func(a, b ir.Value) ir.Value { return l.extreme(ir.FMin, t, a, b) }
	greatest := func(a, b ir.Value) ir.Value { return l.extreme(ir.FMax, t, a, b) }
	for _, order := range [...][3]ir.Value{{x, y, z}, {x, z, y}, {y, x, z}, {y, z, x}, {z, x, y}, {z, y, x}} {
		lo, knownLo := l.Constant(order[1])
		hi, knownHi := l.Constant(order[2])
		if knownLo && knownHi && t.Number(lo) < t.Number(hi) && t.Number(hi) != 0 && !l.maySignal(t, order[0]) {
			if lo == 0 && hi == t.Power(0) && l.treatment(t) != emulated {
				return l.Float(ir.FSaturate, t, order[0])
			}
			return least(greatest(order[0], order[1]), order[2])
		}
	}
	top := greatest(greatest(x, y), z)
	first := l.compareFloats(equal, t, top, x)
	second := l.Or(first, l.compareFloats(equal, t, top, y))
	median := greatest(l.Select(first, y, x), l.Select(second, z, y))
	return l.Select(l.Or(l.Or(l.isNaN(t, x), l.isNaN(t, y)), l.isNaN(t, z)), least(least(x, y), z), median)
}
