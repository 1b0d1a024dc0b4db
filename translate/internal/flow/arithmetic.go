package flow

import (
	"math"

	"github.com/wavelift/wavelift/isa"
)

// compute returns the two words of a scalar instruction's result. Either may be nil, for unknown.
func (m *machine) compute(inst *isa.Inst, s *step) (low, high *value) {
	dst, first, second := &inst.Args[isa.Dst], &inst.Args[isa.Src0], &inst.Args[isa.Src1]
	if dst.Kind != isa.Scalar {
		return nil, nil
	}
	x, y := m.read(first), m.read(second)
	switch inst.Op {
	case isa.SGetpcB64:
		return exactly(address(s.next())), nil
	case isa.SCallB64, isa.SSwappcB64:
		return exactly(linked | address(s.next())), nil
	case isa.SMovB32, isa.SMovkI32, isa.SMovB64:
		return x, m.readWord(first, 1)
	case isa.SCmovB32, isa.SCmovkI32, isa.SCmovB64:
		return either(m.given(first, true), m.given(dst, false)), nil
	case isa.SCselectB32, isa.SCselectB64:
		return either(m.given(first, true), m.given(second, false)), nil
	case isa.SAddU32, isa.SAddI32, isa.SAddkI32:
		return m.add(x, y), nil
	case isa.SSubU32, isa.SSubI32:
		if k, known := y.number(); known {
			return m.add(x, exactly(word(-k))), nil
		}
		return pairwise(x, y, m.g.difference), nil
	case isa.SLshl1AddU32, isa.SLshl2AddU32, isa.SLshl3AddU32, isa.SLshl4AddU32:
		return m.add(scaled(x, addendFactors[inst.Op]), y), nil
	}
	if first.Width > 1 || dst.Width > 1 {
		return unfollowed(x, y), nil
	}
	return computeNumber(inst.Op, x, y), nil
}

var addendFactors = map[isa.Op]uint32{isa.SLshl1AddU32: 2, isa.SLshl2AddU32: 4, isa.SLshl3AddU32: 8, isa.SLshl4AddU32: 16}

func (m *machine) add(x, y *value) *value {
	if y.more != 0 {
		x, y = y, x
	}
	if k, known := y.number(); known && x.more != 0 && !x.concernsCode() {
		return &value{[]word{word(x.words[0].bits() + k)}, x.stride, x.more, x.doubt}
	}
	return pairwise(x, y, m.g.sum)
}

// sum adds two words, of which one may be an address. The result must stay within its part of the program.
func (g *Graph) sum(a, b word) (word, bool) {
	if b.isAddress() {
		a, b = b, a
	}
	bits := a.bits() + b.bits()
	if !a.isAddress() {
		return word(bits), true
	}
	if g.isFunction(bits) {
		g.addGuess(made, bits)
	}
	return address(bits), !b.isAddress() && g.u.PartOf(bits) == g.u.PartOf(a.bits())
}

func (g *Graph) difference(a, b word) (word, bool) {
	if !b.isAddress() {
		return g.sum(a, word(-b.bits()))
	}
	return word(a.bits() - b.bits()), a.isAddress() && g.u.PartOf(a.bits()) == g.u.PartOf(b.bits())
}

// computeNumber has the operations that make the index of a jump table. Several bound it whatever their operand is.
func computeNumber(op isa.Op, x, y *value) *value {
	if _, known := x.number(); known && (op == isa.SAndB32 || op == isa.SMulI32) {
		x, y = y, x
	}
	k, constant := y.number()
	// A short list is followed word by word, which is more exact than its bounds.
	few := x.doubt == 0 && !x.concernsCode() && x.size() <= maxPairs
	switch op {
	case isa.SMinU32, isa.SMinI32, isa.SMaxU32, isa.SMaxI32:
		signed := op == isa.SMinI32 || op == isa.SMaxI32
		lowX, highX := x.bounds(signed)
		lowY, highY := y.bounds(signed)
		if op == isa.SMinU32 || op == isa.SMinI32 {
			return between(min(lowX, lowY), min(highX, highY))
		}
		return between(max(lowX, lowY), max(highX, highY))
	case isa.SAndB32:
		if constant && !few && k != 0 && !x.concernsCode() {
			return &value{words: []word{0}, stride: k & -k, more: k / (k & -k)}
		}
		return ofNumbers(x, y, func(a, b uint32) uint32 { return a & b })
	case isa.SLshrB32:
		if low, high := x.bounds(false); constant && !few {
			return between(low>>(k%32), high>>(k%32))
		}
		return ofNumbers(x, y, func(a, b uint32) uint32 { return a >> (b % 32) })
	case isa.SBfeU32:
		if ones := uint32(1)<<(k>>16&0x7f) - 1; constant && few {
			return ofNumbers(x, y, func(a, b uint32) uint32 { return a >> (b % 32) & ones })
		} else if constant {
			return between(0, int64(ones))
		}
	case isa.SLshlB32:
		if constant {
			return scaled(x, 1<<(k%32))
		}
	case isa.SMulI32, isa.SMulkI32:
		if constant {
			return scaled(x, k)
		}
	case isa.SOrB32:
		return ofNumbers(x, y, func(a, b uint32) uint32 { return a | b })
	case isa.SXorB32:
		return ofNumbers(x, y, func(a, b uint32) uint32 { return a ^ b })
	}
	return unfollowed(x, y)
}

// A bound says that SCC tells whether a register is below a limit. Its zero value says nothing.
type bound struct {
	known, signed bool
	// below is the value of SCC in that case.
	below bool
	reg   isa.Reg
	limit int64
}

// An ordering is a compare, as "the first operand is below the second, plus slack", or the opposite.
type ordering struct {
	signed, below bool
	slack         int64
}

var orderings = map[isa.Op]ordering{
	isa.SCmpLtU32: {false, true, 0}, isa.SCmpLeU32: {false, true, 1}, isa.SCmpGeU32: {false, false, 0}, isa.SCmpGtU32: {false, false, 1},
	isa.SCmpLtI32: {true, true, 0}, isa.SCmpLeI32: {true, true, 1}, isa.SCmpGeI32: {true, false, 0}, isa.SCmpGtI32: {true, false, 1},
	isa.SCmpkLtU32: {false, true, 0}, isa.SCmpkLeU32: {false, true, 1}, isa.SCmpkGeU32: {false, false, 0}, isa.SCmpkGtU32: {false, false, 1},
	isa.SCmpkLtI32: {true, true, 0}, isa.SCmpkLeI32: {true, true, 1}, isa.SCmpkGeI32: {true, false, 0}, isa.SCmpkGtI32: {true, false, 1},
}

// testAfter returns what SCC says after a scalar instruction.
func (m *machine) testAfter(inst *isa.Inst) bound {
	switch inst.Op {
	case isa.SMovB32, isa.SMovB64, isa.SMovkI32, isa.SGetpcB64, isa.SCselectB32, isa.SCselectB64:
		return m.test
	}
	o, orders := orderings[inst.Op]
	if !orders {
		return bound{}
	}
	x, y := &inst.Args[isa.Src0], &inst.Args[isa.Src1]
	if _, known := m.read(x).number(); known {
		// k < y + slack is the opposite of y < k + 1 - slack.
		x, y, o.below, o.slack = y, x, !o.below, 1-o.slack
	}
	k, known := m.read(y).number()
	return bound{known && x.Kind == isa.Scalar, o.signed, o.below, x.Reg, extended(k, o.signed) + o.slack}
}

// given returns what a source can be if SCC has some value.
func (m *machine) given(o *isa.Operand, scc bool) *value {
	v, t := m.read(o), m.test
	if !t.known || o.Kind != isa.Scalar || o.Reg != t.reg || v.concernsCode() {
		return v
	}
	low, high := v.bounds(t.signed)
	if scc == t.below {
		high = min(high, t.limit-1)
	} else {
		low = max(low, t.limit)
	}
	if low > high || high-low >= math.MaxUint32 || v.doubt == 0 && v.size() <= uint64(high-low+1) {
		return v
	}
	return between(low, high)
}

// after returns the holdings on one side of a branch on SCC.
func (m *machine) after(scc bool) holdings {
	if !m.test.known || m.test.reg > isa.M0 {
		return m.holdings
	}
	h := append(holdings(nil), m.holdings...)
	h.set(place(m.test.reg), m.given(&isa.Operand{Kind: isa.Scalar, Reg: m.test.reg}, scc))
	return h
}
