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
	f, t := m.to, m.to.Type(x).Bits()
	var read uint8 // has a bit for each invocation that may be a source
	swaps := uint8(0xf)
	for invocation := range uint32(4) {
		if k, known := f.Constant(m.asInvocation(source, invocation, maxPatternDepth)); known {
			read, swaps = read|1<<k, swaps&(1<<(uint32(k)^invocation))
		} else {
			read, swaps = 0xf, 0
		}
	}
	for bits := range uint32(4) {
		switch {
		case swaps>>bits&1 == 0:
		case bits == 0:
			return x
		default:
			return f.Make(ir.QuadSwap, t, bits, x)
		}
	}
	result := ir.None
	for invocation := range uint32(4) {
		if read>>invocation&1 == 0 {
			continue
		}
		if offered := f.Make(ir.QuadBroadcast, t, invocation, x); result == ir.None {
			result = offered
		} else {
			result = f.Select(f.EqK(source, uint64(invocation)), offered, result)
		}
	}
	return result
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
