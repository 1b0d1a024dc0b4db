package flow

import "github.com/wavelift/wavelift/isa"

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
	case isa.SAddU32, isa.SAddI32, isa.SAddkI32, isa.SAddNcU64:
		return m.add(x, y), nil
	case isa.SSubU32, isa.SSubI32, isa.SSubNcU64:
		if k, known := y.number(); known {
			return m.add(x, exactly(word(-k))), nil
		}
		return pairwise(x, y, m.g.difference), nil
	case isa.SLshl1AddU32, isa.SLshl2AddU32, isa.SLshl3AddU32, isa.SLshl4AddU32:
		return m.add(scaled(x, addendFactors[inst.Op]), y), nil
	case isa.SAddcU32:
		if !x.concernsCode() && !y.concernsCode() {
			return m.add(m.add(x, y), between(0, 1)), nil
		}
	case isa.SLshlB64:
		if k, known := y.number(); known && k%64 < 32 {
			return scaled(x, 1<<(k%64)), nil
		}
	case isa.SBcnt0I32B32, isa.SBcnt1I32B32, isa.SBcnt0I32B64, isa.SBcnt1I32B64:
		return between(0, 32*int64(first.Width)), nil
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
	case isa.SAndn2B32:
		if constant {
			return masked(x, exactly(word(^k)), few)
		}
	case isa.SAndB32:
		return masked(x, y, few)
	case isa.SLshrB32, isa.SAshrI32:
		signed := op == isa.SAshrI32
		if low, high := x.bounds(signed); constant && !few {
			return between(low>>(k%32), high>>(k%32))
		}
		return ofNumbers(x, y, func(a, b uint32) uint32 { return uint32(extended(a, signed) >> (b % 32)) })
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

// masked returns x & y. A narrow mask makes a number even of what may be an address.
func masked(x, y *value, few bool) *value {
	k, constant := y.number()
	if constant && !few && k != 0 && (!x.concernsCode() || k/(k&-k) < maxWords) {
		_, high := x.bounds(false)
		return &value{words: []word{0}, stride: k & -k, more: min(k, uint32(high)) / (k & -k)}
	}
	listed := ofNumbers(x, y, func(a, b uint32) uint32 { return a & b })
	_, highX := x.bounds(false)
	_, highY := y.bounds(false)
	if high := min(highX, highY); listed.doubt != 0 && high < maxWords {
		return between(0, high)
	}
	return listed
}

// scalarTwins has the vector instructions that can bound or scale an index, by the scalar one that does the same.
var scalarTwins = map[isa.Op]struct {
	op       isa.Op
	reversed bool
}{
	isa.VMinU32: {op: isa.SMinU32}, isa.VMinI32: {op: isa.SMinI32}, isa.VMaxI32: {op: isa.SMaxI32}, isa.VAndB32: {op: isa.SAndB32},
	isa.VLshlrevB32: {isa.SLshlB32, true}, isa.VLshrrevB32: {isa.SLshrB32, true}, isa.VMulU32U24: {op: isa.SMulI32},
}

// computeLanes returns the numbers that a vector instruction gives its active lanes.
func (m *machine) computeLanes(inst *isa.Inst) *value {
	source := func(role isa.Role) *value {
		if o := &inst.Args[role]; o.Kind == isa.Vector {
			return m.get(lanesOf(o.Reg) + activeLanes)
		}
		return m.read(&inst.Args[role])
	}
	v := unknown
	switch twin, has := scalarTwins[inst.Op]; {
	case has && twin.reversed:
		v = computeNumber(twin.op, source(isa.Src1), source(isa.Src0))
	case has:
		v = computeNumber(twin.op, source(isa.Src0), source(isa.Src1))
	case inst.Op == isa.VBfeU32:
		if width, known := source(isa.Src2).number(); known {
			v = between(0, 1<<(width%32)-1)
		}
	case inst.Op == isa.VMed3I32 || inst.Op == isa.VMed3U32:
		var lows, highs [3]int64
		for i := range lows {
			lows[i], highs[i] = source(isa.Src0 + isa.Role(i)).bounds(inst.Op == isa.VMed3I32)
		}
		v = between(median(lows), median(highs))
	}
	if v.doubt != 0 {
		return unknown
	}
	return v
}

func median(n [3]int64) int64 { return max(min(n[0], n[1]), min(max(n[0], n[1]), n[2])) }
