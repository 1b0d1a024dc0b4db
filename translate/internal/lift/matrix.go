package lift

import (
	"math/bits"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/softfloat"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A matrix product acts in all lanes, whatever EXEC says. Each lane first widens the factors that it holds to the type of
// the sums. It then fetches those that its own sums need, four terms at a time where it can, and adds the products to C in
// the order of their terms.

// The most items of a factor and of the sums that a lane holds, and the most terms.
const maxItems, maxSums, maxTerms = 32, 32, 64

// A product is the state of one matrix instruction.
type product struct {
	*lifter
	*matrixOp
	matrixLayouts
	// t is the type of the arithmetic, and step the number of terms that are fetched at once.
	t    ir.Type
	step int
	// held has A and B as this lane holds them, with one value for each step.
	held [2][maxItems]ir.Value
}

func (l *lifter) multiplyMatrices(m *matrixOp) {
	p := product{lifter: l, matrixOp: m, matrixLayouts: m.layouts(l.inst), t: ir.F32, step: 1}
	switch sums := l.arg(isa.Dst).Type; {
	case !p.isLegal():
		return
	case sums == isa.F64:
		p.t = ir.F64
	case !sums.IsFloat():
		p.t = ir.I32
	}
	if p.b.item.count >= 2 {
		p.step = 4
	}
	own := l.mode
	l.aluState, l.mode = aluState{}, p.modeOf(true)
	p.hold(0)
	p.hold(1)
	l.mode = p.modeOf(false)

	var columns [maxTerms]ir.Value
	var rules [maxTerms]laneRule
	var results [maxSums]ir.Value
	count := 1 << p.sums.item.count
	for item := range count {
		c := p.addend(item)
		sum := c
		if p.t == ir.I32 && p.limits() {
			sum = ir.Zero // the products alone cannot overflow
		}
		for term := 0; term < m.depth; term += p.step {
			if rule := p.b.source(&p.sums, item, term); item == 0 || rule != rules[term] {
				columns[term], rules[term] = p.fetchColumn(rule, term), rule
			}
			sum = p.addTerms(p.fetchRow(item, term), columns[term], sum)
		}
		results[item] = p.finish(sum, c)
	}
	p.store(results[:count])
	l.mode = own
}

// broadcasts reports whether CBSZ, ABID and BLGP choose the lanes of the factors.
func (p *product) broadcasts() bool { return p.inBlocks && !p.sparse && p.factors[0] != f64 }

// isLegal refuses what the manuals leave undefined.
func (p *product) isLegal() bool {
	blockBits := 0
	for _, b := range p.a.lane.bits {
		if b.axis == blockAxis {
			blockBits++
		}
	}
	switch fields := p.inst.Matrix; {
	case p.half != 0:
		p.refuse("its result is in shared VGPRs, which cannot hold the sums of both halves of the wave")
	case p.broadcasts() && int(fields.CBSZ) > blockBits:
		p.refuse("CBSZ broadcasts to more blocks than the instruction has")
	case p.broadcasts() && fields.CBSZ != 0 && fields.ABID>>fields.CBSZ != 0:
		p.refuse("ABID names a block that CBSZ does not give")
	case p.factors[0] == f64 && fields.BLGP != 0 && !p.chip.NegatesDoubleMatrices:
		p.refuse("the manual does not say what BLGP does to 64-bit matrices on this architecture")
	case p.sparse && p.indexOffset() >= 32:
		p.refuse("it names a set of indices that its register does not hold")
	default:
		return true
	}
	return false
}

// modeOf returns the mode in which the factors are read, or else the sums are made. It always rounds to nearest even.
func (p *product) modeOf(factors bool) mode {
	m, denormals := p.mode&^mode(guest.ModeRound.Mask()), mode(guest.ModeDenorm.Mask())
	switch format, rule := p.factors[0], p.chip.MatrixSubnormals; {
	case format == f32 && (factors || rule != guest.MatrixSubnormalsKept):
		return m
	case format.bits() == 16 && rule == guest.MatrixSubnormalsNarrowFlushed:
		return m &^ denormals
	}
	return m | denormals
}

// negations returns whether the low and the high halves of a source's registers are negated.
// For integers the first says that they are signed, and for C the second asks for its absolute value.
func (p *product) negations(n int) (low, high bool) {
	if p.factors[0] == f64 {
		return p.chip.NegatesDoubleMatrices && p.inst.Matrix.BLGP>>n&1 != 0, false
	}
	return p.arg(isa.Src0 + isa.Role(n)).Neg, p.inst.NegHi>>n&1 != 0
}

// factor returns an item of A or B in the type of the arithmetic.
func (p *product) factor(n, item int) ir.Value {
	role, format := isa.Src0+isa.Role(n), p.factors[n]
	negate, negateHigh := p.negations(n)
	if format == f64 {
		return p.withSignBit(ir.F64, p.Pack(p.wholeWord(role, 0), p.wholeWord(role, 1)), false, negate)
	}
	at := item * format.bits()
	v := p.field(p.wholeWord(role, at/32), uint32(at%32), uint32(format.bits()), format == i8 || format >= iu8 && negate)
	if at%32 != 0 {
		negate = negateHigh
	}
	switch format {
	case f32:
		return p.floatSource(ir.F32, v)
	case xf32:
		const dropped = 1<<13 - 1
		isNaN := p.ULt(p.Const(ir.F32, ir.F32.Inf()), p.Magnitude(ir.F32, v))
		return p.Select(isNaN, v, p.AndK(v, ^uint64(dropped)))
	case f16:
		return p.widenHalf(isa.F16, p.withSignBit(ir.F16, v, false, negate))
	case bf16:
		return p.widenHalf(isa.BF16, p.withSignBit(ir.F16, v, false, negate))
	case fp8, bf8:
		return p.byteFloat(format).Widen(p.Func, v)
	}
	return v
}

func (p *product) widenHalf(t isa.Type, v ir.Value) ir.Value {
	if t == isa.BF16 {
		return p.floatSource(ir.F32, p.ShlK(v, 16))
	}
	if p.flushesSources(ir.F16) {
		v = p.CallPlain(ir.Flush, ir.F16, v)
	}
	return p.convert(ir.F32, ir.F16, v)
}

// indexOffset returns the first bit of the chosen set of a sparse matrix's indices. A set has a bit for each term in the lane.
func (p *product) indexOffset() uint32 {
	width, set := uint32(1)<<p.a.item.count, uint32(p.inst.OpSel)
	if fields := p.inst.Matrix; p.inBlocks && fields.CBSZ&3 == 0 {
		set = uint32(fields.ABID) % (32 / width)
	}
	return set * width
}

// hold prepares what this lane has of a factor. A step of a sparse one is its two elements and their indices.
func (p *product) hold(n int) {
	items := 1 << [...]int{p.a.item.count, p.b.item.count}[n]
	for first := 0; first < items; first += p.step {
		var words [4]ir.Value
		if n == 0 && p.sparse {
			words[0], words[1] = p.factor(n, first/2), p.factor(n, first/2+1)
			words[2], words[3] = p.ShrK(p.wholeWord(isa.Src2, 0), p.indexOffset()+uint32(first)), ir.Zero
		} else {
			for i := range p.step {
				words[i] = p.factor(n, first+i)
			}
		}
		p.held[n][first] = p.Vector(words[:p.step]...)
	}
}

// sourceLane returns the lane that a rule gives this one, and the aligned group of lanes that both are in.
func (p *product) sourceLane(rule laneRule) (source ir.Value, span uint32) {
	// moved has the reader's bits that go to the same distance, from five places down to five up.
	var moved [11]uint8
	for i, from := range rule.copied[:p.a.lane.count] {
		if from != 0 {
			moved[i+5-bits.TrailingZeros8(from)] |= from
		}
		if from != 1<<i {
			span = 2 << i
		}
	}
	if span == 0 {
		return p.laneID(), 1
	}
	source = ir.Zero
	for i, mask := range moved {
		switch part := p.AndK(p.laneID(), uint64(mask)); {
		case mask == 0:
		case i < 5:
			source = p.Or(source, p.ShrK(part, uint32(5-i)))
		default:
			source = p.Or(source, p.ShlK(part, uint32(i-5)))
		}
	}
	return p.OrK(source, uint64(rule.fixed)), span
}

func (p *product) fetchRow(item, term int) ir.Value {
	rule := p.a.source(&p.sums, item, term)
	if fields := p.inst.Matrix; p.broadcasts() && fields.CBSZ != 0 {
		rule.broadcast(fields.CBSZ, fields.ABID)
	}
	source, span := p.sourceLane(rule)
	return p.shuffle(p.held[0][p.a.item.itemOf(term)], source, span)
}

// The patterns of BLGP. Those after the rotation broadcast each quarter of the wave.
const lowHalf, highHalf, rotated, firstQuarter = 1, 2, 3, 4

func (p *product) fetchColumn(rule laneRule, term int) ir.Value {
	pattern := p.inst.Matrix.BLGP
	switch {
	case !p.broadcasts():
		pattern = 0
	case pattern == lowHalf, pattern == highHalf:
		rule.broadcast(1, pattern-lowHalf)
	case pattern >= firstQuarter:
		rule.broadcast(2, pattern-firstQuarter)
	}
	source, span := p.sourceLane(rule)
	if pattern == rotated {
		source, span = p.AndK(p.AddK(source, 16), 63), 64
	}
	return p.shuffle(p.held[1][p.b.item.itemOf(term)], source, span)
}

// addTerms adds the products of one step to a sum.
func (p *product) addTerms(row, column, sum ir.Value) ir.Value {
	byHost := p.t == ir.I32
	if !byHost {
		_, rounds := p.rounding(p.t)
		byHost = rounds && p.treatment(p.t) != emulated
	}
	routine, terms := ir.FloatRoutine{Kind: ir.Dot, From: ir.Vec4, To: p.t}, p.step
	if p.sparse {
		routine.Kind, terms = ir.SparseDot, 2
	}
	if byHost && p.step == 4 {
		return p.Call(routine, row, column, sum)
	}
	for i := range terms {
		partner := p.Word(column, i)
		if p.sparse {
			partner = softfloat.SparsePartner(p.Func, row, column, i)
		}
		sum = p.fma(p.t, p.Word(row, i), partner, sum)
	}
	return sum
}

// halfOf returns the register and the first bit of a 16-bit sum.
func (p *product) halfOf(item int) (word int, offset uint32) {
	if p.halvesApart {
		return item, 16 * uint32(p.inst.OpSel>>2&1)
	}
	return item / 2, 16 * uint32(item%2)
}

// addend returns an item of C in the type of the arithmetic.
func (p *product) addend(item int) ir.Value {
	role := isa.Src2
	negate, absolute := p.negations(2)
	if p.sparse {
		role, negate, absolute = isa.Src3, false, false
	}
	o := p.arg(role)
	part := func(word int) ir.Value {
		if o.Kind != isa.Vector {
			word = 0 // one value stands for every element
		}
		return p.wholeWord(role, word)
	}
	switch {
	case p.t == ir.I32:
		return part(item)
	case p.t == ir.F64 && o.Kind != isa.Vector:
		return p.withSignBit(p.t, p.read(role), absolute, negate)
	case p.t == ir.F64:
		return p.withSignBit(p.t, p.Pack(part(2*item), part(2*item+1)), absolute, negate)
	case o.Type == isa.F32:
		return p.floatSource(p.t, p.withSignBit(p.t, part(item), absolute, negate))
	}
	word, offset := p.halfOf(item)
	if o.Kind != isa.Vector {
		offset = 0
	}
	return p.widenHalf(o.Type, p.withSignBit(ir.F16, p.FieldU(part(word), offset, 16), absolute, negate))
}

// limits reports whether a 32-bit sum that overflows becomes the largest number.
func (p *product) limits() bool {
	return p.t == ir.I32 && p.inst.Clamp || p.chip.LimitsMatrices && p.mode.has(p.chip.Mode.FP16Overflow)
}

// finish returns the element of D for a sum. A limited sum of integers still lacks c.
func (p *product) finish(sum, c ir.Value) ir.Value {
	switch t := p.arg(isa.Dst).Type; {
	case p.t == ir.I32 && p.limits():
		return p.Select(p.overflows(ir.Add, c, sum), p.signedLimit(c), p.Add(c, sum))
	case t == isa.F32 && p.limits():
		p.report.Warn(p.Site, reflection.WarnSpecialValues, "under FP16_OVFL an infinite sum becomes the largest number, even if a source was infinite")
		return p.Select(p.IsInf(p.t, sum), p.AddK(sum, -1), sum)
	case t == isa.F32:
		return p.flushedResult(p.t, sum)
	case t == isa.BF16:
		return softfloat.ToBrain(p.Func, sum)
	case t == isa.F16:
		half := p.AndK(p.convert(ir.F16, p.t, sum), 0xffff)
		overflowed := p.And(ir.Truth(p.mode.has(p.chip.Mode.FP16Overflow)), p.And(p.IsInf(ir.F16, half), p.Not(p.IsInf(p.t, sum))))
		return p.Select(overflowed, p.AddK(half, -1), half)
	}
	return sum
}

func (p *product) store(results []ir.Value) {
	for item, v := range results {
		switch word, offset := p.halfOf(item); {
		case p.t == ir.F64:
			p.writeWholeWord(2*item, p.Lo(v))
			p.writeWholeWord(2*item+1, p.Hi(v))
		case p.arg(isa.Dst).Type.Bits() == 32:
			p.writeWholeWord(item, v)
		case p.halvesApart:
			p.writeWholeWord(word, p.insertField(p.wholeWord(isa.Dst, word), v, offset, 16))
		case offset != 0:
			p.writeWholeWord(word, p.joinHalves(results[item-1], v))
		}
	}
}

// writeWholeWord writes a dword of Dst in all lanes.
func (l *lifter) writeWholeWord(i int, v ir.Value) {
	if dst := l.arg(isa.Dst); dst.Acc {
		l.setWholeAccumulator(dst.Reg+isa.Reg(i), v)
	} else if int(dst.Reg)+i < l.vgprs {
		l.setWholeVGPR(dst.Reg+isa.Reg(i), v)
	}
}
