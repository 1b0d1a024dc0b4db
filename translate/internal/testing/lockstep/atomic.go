package lockstep

import (
	"math"
	"slices"
)

// operands are the inputs of an atomic: what memory held, and one or two values from registers.
type operands struct {
	*wave
	old, a, b uint64
	bits      int
}

type atomic struct {
	name string
	// commutes says that memory ends the same whatever order lanes go in.
	commutes bool
	next     func(operands) uint64
}

func choose(first bool, a, b uint64) uint64 {
	if first {
		return a
	}
	return b
}

// atomics has the operations by their names outside LDS, where there is one.
var atomics = []atomic{
	{"swap", false, func(o operands) uint64 { return o.a }},
	{"add", true, func(o operands) uint64 { return o.old + o.a }},
	{"sub", true, func(o operands) uint64 { return o.old - o.a }},
	{"rsub", false, func(o operands) uint64 { return o.a - o.old }},
	{"csub", true, func(o operands) uint64 { return o.old - min(o.old, o.a) }},
	{"and", true, func(o operands) uint64 { return o.old & o.a }},
	{"or", true, func(o operands) uint64 { return o.old | o.a }},
	{"xor", true, func(o operands) uint64 { return o.old ^ o.a }},
	{"mskor", false, func(o operands) uint64 { return o.old&^o.a | o.b }},
	{"umin", true, func(o operands) uint64 { return min(o.old, o.a) }},
	{"umax", true, func(o operands) uint64 { return max(o.old, o.a) }},
	{"smin", true, func(o operands) uint64 { return uint64(min(signExtend(o.old, o.bits), signExtend(o.a, o.bits))) }},
	{"smax", true, func(o operands) uint64 { return uint64(max(signExtend(o.old, o.bits), signExtend(o.a, o.bits))) }},
	{"inc", false, func(o operands) uint64 { return choose(o.old >= o.a, 0, o.old+1) }},
	{"dec", false, func(o operands) uint64 { return choose(o.old == 0 || o.old > o.a, o.a, o.old-1) }},
	{"wrap", false, func(o operands) uint64 { return choose(o.old >= o.a, o.old-o.a, o.old+o.b) }},
	{"cmpswap", false, func(o operands) uint64 { return choose(o.old == o.b, o.a, o.old) }},
	{"cmpst", false, func(o operands) uint64 { return choose(o.old == o.a, o.b, o.old) }},
	{"condxchg32", false, func(o operands) uint64 {
		// The top bit of each dword says whether the other 31 are written.
		const tops = 1<<63 | 1<<31
		written := o.a & tops >> 31 * (1<<32 - 1)
		return o.old&^written | o.a&written&^tops
	}},
	{"fcmpswap", false, func(o operands) uint64 { return o.swapIfEqual(o.b, o.a) }},
	{"fcmpst", false, func(o operands) uint64 { return o.swapIfEqual(o.a, o.b) }},
	{"fmin", true, func(o operands) uint64 { return o.fromFloat(min(o.float(o.old), o.float(o.a))) }},
	{"fmax", true, func(o operands) uint64 { return o.fromFloat(max(o.float(o.old), o.float(o.a))) }},
	{"fadd", false, func(o operands) uint64 {
		sum := o.fromFloat(o.float(o.old) + o.float(o.a))
		o.float(sum)
		return sum
	}},
	{"cond_sub", false, func(o operands) uint64 { return choose(o.old >= o.a, o.old-o.a, o.old) }},
	{"pk_add_f16", false, func(o operands) uint64 { return o.addHalves(10) }},
	{"pk_add_bf16", false, func(o operands) uint64 { return o.addHalves(7) }},
}

func atomicNamed(name string) *atomic {
	if i := slices.IndexFunc(atomics, func(a atomic) bool { return a.name == name }); i >= 0 {
		return &atomics[i]
	}
	return nil
}

// float returns the number that some bits stand for. Only the manuals of later
// generations say what atomics make of NaNs, subnormals and -0.
func (o operands) float(bits uint64) float64 {
	x, tiny := math.Float64frombits(bits), 0x1p-1022
	if o.bits == 32 {
		x, tiny = float64(math.Float32frombits(uint32(bits))), 0x1p-126
	}
	o.openIf(bits != 0 && (math.IsNaN(x) || math.Abs(x) < tiny), "the atomic meets a NaN, a subnormal or -0")
	return x
}

// addHalves adds two pairs of 16-bit floats that have so many bits of fraction. Only normal numbers have one outcome.
func (o operands) addHalves(fraction int) (sums uint64) {
	most := 1<<(15-fraction) - 1
	number := func(bits uint64) float64 {
		exponent := int(bits) >> fraction & most
		o.openIf(exponent == 0 || exponent == most, "the atomic meets a number that is not normal")
		return math.Ldexp(float64(bits&(1<<fraction-1)|1<<fraction), exponent) * (1 - 2*float64(bits>>15&1))
	}
	for _, at := range [...]int{0, 16} {
		sum := number(o.old>>at) + number(o.a>>at)
		mantissa, exponent := math.Frexp(math.Abs(sum))
		bits := (exponent-fraction-2)<<fraction + int(math.RoundToEven(math.Ldexp(mantissa, fraction+1)))
		o.openIf(sum != 0 && (bits < 1<<fraction || bits >= most<<fraction), "the sum is not a normal number")
		sums |= choose(sum == 0, 0, uint64(bits)&0x7fff|uint64(bit(sum < 0))<<15) << at
	}
	return sums
}

func (o operands) fromFloat(x float64) uint64 {
	return choose(o.bits == 32, uint64(math.Float32bits(float32(x))), math.Float64bits(x))
}

func (o operands) swapIfEqual(compared, next uint64) uint64 {
	if o.float(o.old) != o.float(compared) {
		return o.old
	}
	return o.fromFloat(o.float(next))
}

// modify makes an atomic access, and returns what memory held.
func (w *wave) modify(a *atomic, p place, lane int, first, second uint64, returns bool) uint64 {
	if p.space == nil {
		return 0
	}
	w.openIf((p.space.Address+uint64(p.at))%uint64(p.bytes) != 0, "the atomic is not aligned")
	m := ordered
	if a.commutes && !returns {
		m = manner(1 + 2*slices.IndexFunc(atomics, func(b atomic) bool { return b.name == a.name }) + p.bytes/8)
	}
	w.touch(p, lane, true, true, m)
	old := p.get()
	p.set(a.next(operands{w, old, first, second, 8 * p.bytes}))
	return old
}
