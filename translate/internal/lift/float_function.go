package lift

import (
	"math"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
)

// The functions that the hardware only approximates. They are the host's
// approximations here, taken in 32 bits for a 16-bit operand.

// inSingle applies a function of F32 or F64 to x.
func (l *lifter) inSingle(x ir.Value, function func(t ir.Type, x ir.Value) ir.Value) ir.Value {
	if l.ft != ir.F16 {
		return function(l.ft, x)
	}
	v := function(ir.F32, l.convert(ir.F32, ir.F16, x))
	if l.guestRounding(ir.F16) == ir.Nearest {
		return l.convert(ir.F16, ir.F32, v)
	}
	// The manuals promise 0.51 ULP in any mode, which directed rounding would not keep.
	v = l.Call(ir.FloatRoutine{Kind: ir.SoftConvert, From: ir.F32, To: ir.F16, Rounding: ir.Nearest}, v)
	l.traits |= bitwise
	return v
}

// mindsSubnormals reports whether a function of type t must handle subnormals itself.
// Vulkan lets the host's functions flush them, whatever its mode.
func (l *lifter) mindsSubnormals(t ir.Type) bool {
	return t == l.ft && !l.is(flushes) && l.treatment(t) != native
}

func (l *lifter) scaled(t ir.Type, x, power ir.Value) ir.Value {
	return l.Call(ir.FloatRoutine{Kind: ir.Ldexp, From: t, To: t, Quick: true}, x, power)
}

// rescue is an even power of two that takes any subnormal well into the normal range.
const rescue = 64

func vRcp(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.inSingle(x, func(t ir.Type, x ir.Value) ir.Value {
		one := l.Const(t, t.Power(0))
		// The reciprocal of a scaled denominator is normal.
		if !l.Calls(x, ir.DivScale) && l.mindsSubnormals(t) {
			return l.quotient(t, one, x)
		}
		return l.Float(ir.FDiv, t, one, x)
	})
}

// vFunction applies FSqrt, FRsq, FExp2 or FLog2. Only the roots exist in 64 bits.
func vFunction(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.inSingle(x, func(t ir.Type, x ir.Value) ir.Value {
		if t == ir.F64 && l.op == ir.FRsq && l.u.Device.Quirks.Has(quirk.LowWordNaN) {
			x = l.Select(l.isNaN(t, x), l.OrK(x, t.QuietBit()), x)
		}
		if !l.mindsSubnormals(t) {
			return l.function(l.op, t, x)
		}
		small, undo := l.IsSubnormal(t, x), t.Power(rescue/2)
		if l.op == ir.FSqrt {
			undo = t.Power(-rescue / 2)
		}
		v := l.Float(l.op, t, l.scaled(t, x, l.Select(small, l.U32(rescue), ir.Zero)))
		return l.Select(small, l.Float(ir.FMul, t, v, l.Const(t, undo)), v)
	})
}

// function gives a code object the logarithm that its math library counts on: logf is little more than v_log_f32.
func (l *lifter) function(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	if op == ir.FLog2 && l.ft == ir.F32 && l.u.Program.Kernel != nil {
		return l.CallPlain(ir.Logarithm, t, x)
	}
	return l.Float(op, t, x)
}

// The clamp forms give the largest finite number in place of infinity, and the legacy forms zero.

func (l *lifter) finite(v ir.Value) ir.Value {
	return l.Select(l.IsInf(l.ft, v), l.AddK(v, -1), v)
}

func (l *lifter) zeroForInf(v ir.Value) ir.Value {
	return l.Select(l.IsInf(l.ft, v), l.SignOf(l.ft, v), v)
}

func vRcpClamp(l *lifter, x, y, z ir.Value) ir.Value  { return l.finite(vRcp(l, x, y, z)) }
func vRsqClamp(l *lifter, x, y, z ir.Value) ir.Value  { return l.finite(vFunction(l, x, y, z)) }
func vRcpLegacy(l *lifter, x, y, z ir.Value) ir.Value { return l.zeroForInf(vRcp(l, x, y, z)) }
func vRsqLegacy(l *lifter, x, y, z ir.Value) ir.Value { return l.zeroForInf(vFunction(l, x, y, z)) }

func vLogClamp(l *lifter, x, y, z ir.Value) ir.Value {
	v := vFunction(l, x, y, z)
	return l.Select(l.EqK(v, l.ft.SignBit()|l.ft.Inf()), l.AddK(v, -1), v)
}

// inDomain gives sine and cosine their range where it is limited: past 256 turns, an angle counts as zero.
// A compiler therefore takes the fraction first, which the routines do themselves. Only its +0 for -0 is left of it.
func (l *lifter) inDomain(x ir.Value) ir.Value {
	if l.IsFraction(x) && !l.mindsSubnormals(ir.F32) {
		return l.withoutNegativeZero(ir.F32, l.Arg(l.Arg(x, 2), 0))
	}
	if l.chip.FullRangeTrig || l.IsFraction(x) {
		return x
	}
	return l.Select(l.Within(l.Magnitude(ir.F32, x), ir.F32.Power(8)+1, ir.F32.Inf()), ir.Zero, x)
}

func vSin(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.inSingle(x, func(t ir.Type, x ir.Value) ir.Value {
		v := l.CallPlain(ir.Sine, t, l.inDomain(x))
		if l.mindsSubnormals(t) {
			v = l.Select(l.IsSubnormal(t, x), l.fmul(t, x, l.FloatConst(t, 2*math.Pi)), v)
		}
		return v
	})
}

func vCos(l *lifter, x, _, _ ir.Value) ir.Value {
	return l.inSingle(x, func(t ir.Type, x ir.Value) ir.Value { return l.CallPlain(ir.Cosine, t, l.inDomain(x)) })
}

func vTrigPreop(l *lifter, x, segment, _ ir.Value) ir.Value {
	return l.CallPlain(ir.TrigPreop, ir.F64, x, segment)
}
