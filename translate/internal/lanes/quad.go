package lanes

import "github.com/wavelift/wavelift/translate/internal/ir"

// Helper invocations are sure to take part in quad operations only, so a
// fragment shader uses no other subgroup operation.

// quadOr returns the Or of x over the quad.
func (m *Mapper) quadOr(x ir.Value) ir.Value {
	f := m.to
	if f.Type(x) == ir.I64 {
		return f.Pack(m.quadOr(f.Lo(x)), m.quadOr(f.Hi(x)))
	}
	for _, bit := range [2]uint32{1, 2} {
		x = f.Or(x, f.Make(ir.QuadSwap, f.Type(x), bit, x))
	}
	return x
}

// quadRead returns x as it is in the source, an invocation of the quad.
func (m *Mapper) quadRead(x, source ir.Value) ir.Value {
	f := m.to
	var read uint8 // has a bit for each invocation that may be a source
	// differs has the bits in which the number of each invocation differs from that of its source.
	var differs [4]uint32
	for invocation := range uint32(4) {
		if k, known := f.Constant(m.asInvocation(source, invocation, maxPatternDepth)); known {
			read, differs[invocation] = read|1<<k, uint32(k)^invocation
		} else {
			read, differs[invocation] = 0xf, 4+invocation
		}
	}
	switch bits := max(differs[0], differs[3]); differs {
	case [4]uint32{}:
		return x
	case [4]uint32{bits, bits, bits, bits}:
		return m.quadOp(ir.QuadSwap, bits, x)
	case [4]uint32{0, 1, 0, 1}, [4]uint32{0, 0, 2, 2}: // the two ends of a fine derivative, which share one swap
		return f.Select(f.EqK(f.AndK(m.invocation(), uint64(bits)), 0), x, m.quadOp(ir.QuadSwap, bits, x))
	case [4]uint32{1, 0, 1, 0}, [4]uint32{2, 2, 0, 0}:
		return f.Select(f.EqK(f.AndK(m.invocation(), uint64(bits)), 0), m.quadOp(ir.QuadSwap, bits, x), x)
	}
	result := ir.None
	for invocation := range uint32(4) {
		if read>>invocation&1 == 0 {
			continue
		}
		if offered := m.quadOp(ir.QuadBroadcast, invocation, x); result == ir.None {
			result = offered
		} else {
			result = f.Select(f.EqK(source, uint64(invocation)), offered, result)
		}
	}
	return result
}

// quadOp makes a QuadSwap or a QuadBroadcast, unless the same was made a little earlier in the block.
func (m *Mapper) quadOp(op ir.Op, imm uint32, x ir.Value) ir.Value {
	const recent = 32
	f := m.to
	for _, v := range f.Pinned[max(len(f.Pinned)-recent, 0):] {
		if in := f.At(v); in.Op == op && in.Imm == imm && in.Args[0] == x && in.Block == f.Current() {
			return v
		}
	}
	return f.Make(op, f.Type(x).Bits(), imm, x)
}

// maxPatternDepth is as deep as the expression for a swizzle's source goes.
const maxPatternDepth = 8

// asInvocation returns v as one invocation of the quad would compute it.
func (m *Mapper) asInvocation(v ir.Value, invocation uint32, depth int) ir.Value {
	f := m.to
	in := *f.At(v)
	switch {
	case in.Op == ir.And && v == m.invocation():
		return f.U32(invocation)
	case depth == 0 || in.Op < ir.And || in.Op > ir.FieldS:
		return v
	}
	n := len(f.Args(v))
	for i := range n {
		in.Args[i] = m.asInvocation(in.Args[i], invocation, depth-1)
	}
	return f.Make(in.Op, in.Type, in.Imm, in.Args[:n]...)
}
