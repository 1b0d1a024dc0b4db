package lift

import (
	"math"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
)

// convert changes the type of a float.
func (l *lifter) convert(to, from ir.Type, x ir.Value) ir.Value {
	// Only the subnormals of the narrower type can matter, unless the rounding is directed.
	rounding, byHost := ir.Nearest, true
	if to < from {
		rounding, byHost = l.rounding(to)
	}
	l.host(max(to, from))
	if byHost && l.treatment(min(to, from)) != emulated {
		return l.FloatTo(ir.FConvert, to, from, x)
	}
	return l.Call(ir.FloatRoutine{Kind: ir.SoftConvert, From: from, To: to, Rounding: rounding}, x)
}

func vConvert(l *lifter, x, _, _ ir.Value) ir.Value { return l.convert(floatType(l.result), l.ft, x) }

func vHalfTowardZero(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.Call(ir.FloatRoutine{Kind: ir.HalfTowardZero, From: ir.F32, To: ir.F16}, x)
}

func vFromInteger(l *lifter, x, _, _ ir.Value) ir.Value {
	op, kind := ir.UToF, ir.FromUnsigned
	if isSigned(l.source) {
		op, kind = ir.SToF, ir.FromSigned
	}
	if t := l.ft; t != ir.F64 {
		if rounding, byHost := l.rounding(t); !byHost {
			return l.Call(ir.FloatRoutine{Kind: kind, From: ir.I32, To: t, Rounding: rounding}, x)
		}
	}
	if l.ft == ir.F16 {
		// Only a conversion between floats is sure to overflow to infinity.
		return l.FloatTo(ir.FConvert, ir.F16, ir.F32, l.Float(op, ir.F32, x))
	}
	if l.ft == ir.F64 && op == ir.UToF && l.At(x).Max > math.MaxInt32 && l.u.Device.Quirks.Has(quirk.UnsignedToFloat) {
		return l.Float(ir.FAdd, ir.F64, l.Float(ir.SToF, ir.F64, l.XorK(x, 1<<31)), l.FloatConst(ir.F64, 1<<31))
	}
	return l.Float(op, l.ft, x)
}

func vFromByte0(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.Float(ir.UToF, ir.F32, l.FieldU(x, 0, 8))
}
func vFromByte1(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.Float(ir.UToF, ir.F32, l.FieldU(x, 8, 8))
}
func vFromByte2(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.Float(ir.UToF, ir.F32, l.FieldU(x, 16, 8))
}
func vFromByte3(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.Float(ir.UToF, ir.F32, l.FieldU(x, 24, 8))
}

func vFromSixteenths(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.Float(ir.FMul, ir.F32, l.Float(ir.SToF, ir.F32, l.FieldS(x, 0, 4)), l.FloatConst(ir.F32, 1.0/16))
}

// toInteger truncates, saturates, and gives 0 for NaN.
func (l *lifter) toInteger(t ir.Type, x ir.Value, signed bool) ir.Value {
	kind := ir.ToUnsigned
	if signed {
		kind = ir.ToSigned
	}
	if l.host(t); t == ir.F32 && l.isPosition(x) {
		return l.FloatTo(ir.FToU, ir.I32, t, x)
	}
	return l.Call(ir.FloatRoutine{Kind: kind, From: t, To: ir.I32}, x)
}

// isPosition reports whether x is a pixel's place in its target, which any integer type holds.
func (l *lifter) isPosition(x ir.Value) bool {
	in := l.At(x)
	if in.Op == ir.FFloor || in.Op == ir.FTrunc {
		in = l.At(in.Args[0])
	}
	return in.Op == ir.Input && ir.StageInput(in.Imm) <= ir.FragY
}

func vToInteger(l *lifter, x, _, _ ir.Value) ir.Value {
	signed := isSigned(l.result)
	if l.ft == ir.F16 {
		return l.saturate(l.toInteger(ir.F32, l.FloatTo(ir.FConvert, ir.F32, ir.F16, x), signed), 16, signed)
	}
	return l.toInteger(l.ft, x, signed)
}

func vToHalfInteger(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.saturate(l.toInteger(l.ft, x, isSigned(l.result)), 16, isSigned(l.result))
}

func vToFloor(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.toInteger(ir.F32, l.integral(ir.FFloor, ir.F32, x), true)
}

// vToNearest rounds halves upward. Adding a half first would round the sum.
func vToNearest(l *lifter, x, _, _ ir.Value) ir.Value {
	floor := l.Float(ir.FFloor, ir.F32, x)
	up := l.FloatTest(ir.FLe, ir.F32, l.FloatConst(ir.F32, 0.5), l.Float(ir.FSub, ir.F32, x, floor))
	return l.Add(l.toInteger(ir.F32, floor, true), l.Bit(up))
}

// vToNorm rounds to nearest even, once: adding 1.5×2^23 leaves the integer in the low bits.
func vToNorm(l *lifter, x, _, _ ir.Value) ir.Value {
	const t = ir.F32
	if l.ft == ir.F16 {
		x = l.convert(t, ir.F16, x)
	}
	scale, bias := l.FloatConst(t, 1<<16-1), l.FloatConst(t, 3<<22)
	if isSigned(l.result) {
		limited := l.Float(ir.FMin, t, l.Float(ir.FMax, t, x, l.FloatConst(t, -1)), l.FloatConst(t, 1))
		x, scale = l.Select(l.isNaN(t, x), ir.Zero, limited), l.FloatConst(t, 1<<15-1)
	} else {
		x = l.Float(ir.FSaturate, t, x)
	}
	if l.host(t).Rounding != ir.Nearest {
		return l.CallPlain(ir.SoftFMA, t, x, scale, bias)
	}
	return l.Float(ir.FMA, t, x, scale, bias)
}

// vToByte rounds by the mode, and puts the result in one byte of z.
func vToByte(l *lifter, x, which, z ir.Value) ir.Value {
	op := [...]ir.Op{ir.Nearest: ir.FRoundEven, ir.Up: ir.FCeil, ir.Down: ir.FFloor, ir.TowardZero: ir.FTrunc}[l.guestRounding(ir.F32)]
	v, at := l.saturate(l.toInteger(ir.F32, l.integral(op, ir.F32, x), false), 8, false), l.ShlK(which, 3)
	return l.Or(l.And(z, l.Not(l.Shl(l.U32(0xff), at))), l.Shl(v, at))
}
