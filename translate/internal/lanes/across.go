package lanes

import "github.com/wavelift/wavelift/translate/internal/ir"

// vote adds one element's part to a ballot or an any.
func (m *Mapper) vote(v, votes, element ir.Value) ir.Value {
	f, in := m.to, m.from.At(v)
	c := m.get(in.Args[0], element)
	if in.Op == ir.Any {
		return f.Or(votes, c)
	}
	var part ir.Value
	switch {
	case m.layout.Sharers == 1 || m.layout.Quad:
		part = f.Shl(f.Bit(c), m.invocation())
	case m.layout.Sharers == 64:
		return f.Make(ir.SubgroupBallot, ir.I64, 0, c)
	default:
		part = f.Make(ir.SubgroupBallot, ir.I32, 0, c)
	}
	if in.Type == ir.I64 {
		part = f.ZExt(part)
	}
	return f.Or(votes, f.Shl(part, f.MulK(element, m.layout.Sharers)))
}

// tally completes a vote to which every element has added.
func (m *Mapper) tally(v, votes ir.Value) ir.Value {
	if m.layout.Quad {
		return m.quadOr(votes)
	}
	if m.from.Op(v) == ir.Ballot || m.layout.Sharers == 1 {
		return votes
	}
	return m.to.Make(ir.SubgroupAny, ir.Bool, 0, m.to.And(votes, m.busy()))
}

// exchange returns x as it is in the invocation that holds a lane.
func (m *Mapper) exchange(x, lane ir.Value) ir.Value {
	switch {
	case m.layout.Quad:
		return m.quadRead(x, m.to.AndK(lane, 3))
	case m.layout.Sharers == 1:
		return x
	}
	return m.to.Make(ir.SubgroupShuffle, m.to.Type(x).Bits(), 0, x, m.to.AndK(lane, uint64(m.layout.Sharers-1)))
}

func (m *Mapper) elementOf(lane ir.Value) ir.Value {
	if m.layout.Lanes == 1 {
		return ir.Zero
	}
	return m.to.Binary(ir.UDiv, lane, m.to.U32(m.layout.Sharers))
}

// readLane returns the old value x in a lane on which the sharers agree.
func (m *Mapper) readLane(x, lane ir.Value) ir.Value {
	return m.exchange(m.get(x, m.elementOf(lane)), lane)
}

// shuffle serves a lane that each invocation picks for itself. The holder cannot
// know which element is wanted, so it offers each that the span allows, unless all sharers want the same.
func (m *Mapper) shuffle(in *ir.Inst, element ir.Value) ir.Value {
	f, x, lane := m.to, in.Args[0], m.get(in.Args[1], element)
	if m.layout.Sharers == 1 || m.layout.Lanes == 1 || !m.from.At(in.Args[1]).Varying {
		return m.readLane(x, lane)
	}
	offers := max(in.Imm/m.layout.Sharers, 1)
	if offers > 1 && m.differingBits(in.Args[1], maxPatternDepth) < uint64(m.layout.Sharers) {
		return m.exchange(m.get(x, m.elementOf(m.asInvocation(lane, 0, maxPatternDepth))), lane)
	}
	first := f.AndK(element, ^uint64(offers-1))
	result := m.exchange(m.get(x, first), lane)
	for i := uint32(1); i < offers; i++ {
		offered := f.AddK(first, int64(i))
		result = f.Select(f.Eq(m.elementOf(lane), offered), m.exchange(m.get(x, offered), lane), result)
	}
	return result
}

// differingBits returns the bits in which the sharers' copies of one element of an old word may differ.
func (m *Mapper) differingBits(v ir.Value, depth int) uint64 {
	in := m.from.At(v)
	switch {
	case !in.Varying:
		return 0
	case in.Op == ir.LaneID:
		return uint64(m.layout.Sharers - 1)
	case depth == 0 || in.Type != ir.I32 || in.Op < ir.And || in.Op > ir.FieldU:
		return ir.I32.Ones()
	}
	differs := m.differingBits(in.Args[0], depth-1)
	switch k, constant := m.from.Constant(in.Args[1]); {
	case in.Op == ir.And && constant:
		return differs & k
	case in.Op == ir.And, in.Op == ir.Or, in.Op == ir.Xor:
		return differs | m.differingBits(in.Args[1], depth-1)
	case in.Op == ir.Shl && constant:
		return differs << (k % 32)
	case in.Op == ir.Shr && constant:
		return differs >> (k % 32)
	case in.Op == ir.Add && constant && differs>>m.from.At(in.Args[1]).Align == 0: // so nothing carries out of them
		return differs
	case in.Op == ir.FieldU:
		offset, width := in.Field()
		return differs >> offset & (1<<width - 1)
	}
	return ir.I32.Ones()
}
