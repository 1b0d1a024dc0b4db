package executor

import "math/bits"

// A width is a scalar's, in bits. A boolean has one.
type width uint

func (n width) ones() uint64          { return 1<<n - 1 }
func (n width) signed(x uint64) int64 { return int64(x) << (64 - n) >> (64 - n) }

// A rule gives a component of a result from those of the operands, of which the first has n bits, and says whether it is defined.
type rule func(n width, a, b, c, d uint64) (uint64, bool)

func truth(c bool) (uint64, bool) {
	if c {
		return 1, true
	}
	return 0, true
}

var (
	same rule = func(_ width, a, _, _, _ uint64) (uint64, bool) { return a, true }
	not  rule = func(_ width, a, _, _, _ uint64) (uint64, bool) { return ^a, true }
	and  rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return a & b, true }
	or   rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return a | b, true }
	xor  rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return a ^ b, true }
	add  rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return a + b, true }
	sub  rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return a - b, true }
	mul  rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return a * b, true }
	eq   rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return truth(a == b) }
	less rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return truth(a < b) }
	umin rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return min(a, b), true }
	umax rule = func(_ width, a, b, _, _ uint64) (uint64, bool) { return max(a, b), true }
	smin rule = func(n width, a, b, _, _ uint64) (uint64, bool) { return uint64(min(n.signed(a), n.signed(b))), true }
	smax rule = func(n width, a, b, _, _ uint64) (uint64, bool) { return uint64(max(n.signed(a), n.signed(b))), true }
)

var integerRules = map[string]rule{
	"OpUConvert": same, "OpConvertUToPtr": same, "OpNot": not, "OpLogicalNot": not,
	"OpBitwiseAnd": and, "OpLogicalAnd": and, "OpBitwiseOr": or, "OpLogicalOr": or, "OpBitwiseXor": xor, "OpLogicalNotEqual": xor,
	"OpIAdd": add, "OpISub": sub, "OpIMul": mul, "OpIEqual": eq, "OpLogicalEqual": eq, "OpULessThan": less,
	"UMin": umin, "UMax": umax, "SMin": smin, "SMax": smax,

	"OpSConvert":          func(n width, a, _, _, _ uint64) (uint64, bool) { return uint64(n.signed(a)), true },
	"OpINotEqual":         func(_ width, a, b, _, _ uint64) (uint64, bool) { return truth(a != b) },
	"OpUGreaterThanEqual": func(_ width, a, b, _, _ uint64) (uint64, bool) { return truth(a >= b) },
	"OpSLessThan":         func(n width, a, b, _, _ uint64) (uint64, bool) { return truth(n.signed(a) < n.signed(b)) },
	"OpUDiv":              func(_ width, a, b, _, _ uint64) (uint64, bool) { return a / max(b, 1), b != 0 },
	"OpUMod":              func(_ width, a, b, _, _ uint64) (uint64, bool) { return a % max(b, 1), b != 0 },

	"OpShiftLeftLogical":     func(n width, a, b, _, _ uint64) (uint64, bool) { return a << b, b < uint64(n) },
	"OpShiftRightLogical":    func(n width, a, b, _, _ uint64) (uint64, bool) { return a >> b, b < uint64(n) },
	"OpShiftRightArithmetic": func(n width, a, b, _, _ uint64) (uint64, bool) { return uint64(n.signed(a) >> b), b < uint64(n) },

	"OpBitCount":   func(_ width, a, _, _, _ uint64) (uint64, bool) { return uint64(bits.OnesCount64(a)), true },
	"OpBitReverse": func(n width, a, _, _, _ uint64) (uint64, bool) { return bits.Reverse64(a) >> (64 - n), true },
	"FindUMsb":     func(_ width, a, _, _, _ uint64) (uint64, bool) { return uint64(bits.Len64(a) - 1), true },
	"FindILsb":     func(_ width, a, _, _, _ uint64) (uint64, bool) { return uint64(bits.Len64(a&-a) - 1), true },

	"OpBitFieldUExtract": func(n width, base, offset, count, _ uint64) (uint64, bool) {
		return base >> offset & width(count).ones(), offset+count <= uint64(n)
	},
	"OpBitFieldSExtract": func(n width, base, offset, count, _ uint64) (uint64, bool) {
		return uint64(width(count).signed(base >> offset)), offset+count <= uint64(n)
	},
	"OpBitFieldInsert": func(n width, base, insert, offset, count uint64) (uint64, bool) {
		field := width(count).ones() << offset
		return base&^field | insert<<offset&field, offset+count <= uint64(n)
	},
}

// pairRules has the instructions whose result is a structure of two.
var pairRules = map[string][2]rule{
	"OpIAddCarry":  {add, func(n width, a, b, _, _ uint64) (uint64, bool) { return truth((a+b)&n.ones() < a) }},
	"OpISubBorrow": {sub, less},
	"OpUMulExtended": {mul, func(n width, a, b, _, _ uint64) (uint64, bool) {
		high, low := bits.Mul64(a, b)
		return high<<(64-n) | low>>n, true
	}},
	"OpSMulExtended": {mul, func(n width, a, b, _, _ uint64) (uint64, bool) {
		x, y := n.signed(a), n.signed(b)
		high, low := bits.Mul64(uint64(x), uint64(y))
		return (high-uint64(x>>63&y)-uint64(y>>63&x))<<(64-n) | low>>n, true
	}},
}

// atomicRules take what is in memory, the instruction's value and its comparator.
var atomicRules = map[string]rule{
	"OpAtomicAnd": and, "OpAtomicOr": or, "OpAtomicXor": xor, "OpAtomicIAdd": add, "OpAtomicISub": sub,
	"OpAtomicUMin": umin, "OpAtomicUMax": umax, "OpAtomicSMin": smin, "OpAtomicSMax": smax,
	"OpAtomicExchange": func(_ width, _, value, _, _ uint64) (uint64, bool) { return value, true },
	"OpAtomicCompareExchange": func(_ width, old, value, comparator, _ uint64) (uint64, bool) {
		if old == comparator {
			return value, true
		}
		return old, true
	},
}
