package unloaded

import (
	"math/bits"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

const allBits = ^uint64(0)

// A search finds the bits of each value that a branch or an effect can depend on.
type search struct {
	f        *ir.Func
	needed   []uint64
	worklist []ir.Value
}

func findNeededBits(f *ir.Func) []uint64 {
	s := search{f: f, needed: make([]uint64, len(f.Insts))}
	for b := range f.Blocks {
		s.need(f.Blocks[b].Cond, allBits)
	}
	for _, v := range f.Pinned {
		if f.Op(v).Is(ir.Effect) {
			s.need(v, allBits)
		}
	}
	for len(s.worklist) > 0 {
		v := s.worklist[len(s.worklist)-1]
		s.worklist = s.worklist[:len(s.worklist)-1]
		for i, a := range f.Args(v) {
			s.need(a, s.ofOperand(f.At(v), i, s.needed[v]))
		}
	}
	return s.needed
}

func (s *search) need(v ir.Value, some uint64) {
	if some &= s.f.Type(v).Ones(); some&^s.needed[v] != 0 {
		s.needed[v] |= some
		s.worklist = append(s.worklist, v)
	}
}

// ofOperand returns the bits of operand i that the given bits of the result can depend on.
func (s *search) ofOperand(in *ir.Inst, i int, result uint64) uint64 {
	// Carries move upward only.
	upTo := uint64(1)<<bits.Len64(result) - 1
	switch {
	case in.Op == ir.Phi, i > 0 && (in.Op == ir.Select || in.Op == ir.Masked), in.Op == ir.Or, in.Op == ir.Xor, in.Op == ir.Not, in.Op == ir.Lo:
		return result
	case in.Op == ir.Hi:
		return result << 32
	case in.Op == ir.Pack:
		return result >> (32 * i)
	case in.Op == ir.Add, in.Op == ir.Sub, in.Op == ir.Mul:
		return upTo
	case in.Op == ir.FieldU || in.Op == ir.FieldS:
		offset, width := in.Field()
		return (1<<width - 1) << offset
	case in.Op == ir.Store && i == 2 && in.Access().Space() == ir.Scratch:
		return 0
	case in.Op == ir.Store && i == 2, in.Op == ir.BufferStore && i == ir.BufferData:
		if bytes := in.Access().Bytes(); bytes == 1 || bytes == 2 {
			return 1<<(8*bytes) - 1
		}
	case in.Op.IsFloat() && in.FloatOperand() == ir.F16:
		return ir.F16.Ones()
	case i == 0 && (in.Op == ir.And || in.Op == ir.Shl || in.Op == ir.Shr):
		return ofFirst(in.Op, s.f.At(in.Args[1]), result, upTo)
	case in.Op == ir.And:
		return result
	}
	return allBits
}

// ofFirst is ofOperand for the first operand of an And or a shift, which a constant second one narrows.
func ofFirst(op ir.Op, second *ir.Inst, result, upTo uint64) uint64 {
	switch constant := second.Op == ir.Const; {
	case op == ir.And && constant:
		return result & second.Max
	case op == ir.And:
		return result
	case op == ir.Shl && constant:
		return result >> second.Max
	case op == ir.Shl:
		return upTo
	case constant:
		return result << second.Max
	}
	return allBits
}
