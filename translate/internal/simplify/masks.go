package simplify

import "github.com/wavelift/wavelift/translate/internal/ir"

// Masks copies from, and recovers per-lane booleans from its masks of the given
// type. A mask stays an integer as well wherever it is used as one.
func (s *Simplifier) Masks(from, to *ir.Func, maskType ir.Type) {
	s.start(from, to)
	s.startProjecting(false)
	s.maskType = maskType
	s.findDerived()
	for v := range from.Next() {
		for _, mask := range s.masksOf(v) {
			s.plan(s.maskKey(mask, ir.None))
		}
	}
	for b := range s.Blocks() {
		s.makePhis(b)
		for v := range s.Values(b) {
			switch masks := s.masksOf(v); len(masks) {
			case 0:
				s.Set(v, s.copy(v))
			case 1:
				s.Set(v, s.project(s.maskKey(masks[0], ir.None)))
			default:
				differ := to.Xor(s.project(s.maskKey(masks[0], ir.None)), s.project(s.maskKey(masks[1], ir.None)))
				s.Set(v, to.Not(to.Make(ir.Any, ir.Bool, 0, differ)))
			}
		}
	}
	s.finishProjecting()
}

// masksOf returns the mask that v takes a lane's bit of, or the two that it compares.
func (s *Simplifier) masksOf(v ir.Value) []ir.Value {
	switch in := s.From.At(v); {
	case !s.Live(v):
	case in.Op == ir.LaneBit && !s.From.At(in.Args[0]).Varying:
		return in.Args[:1]
	case in.Op == ir.Eq && !in.Varying && s.From.Type(in.Args[0]) == s.maskType && (s.derived[in.Args[0]] || s.derived[in.Args[1]]):
		return in.Args[:2]
	}
	return nil
}

// derivedRounds bounds the search around loops. A mask that it misses is compared as an integer.
const derivedRounds = 8

func (s *Simplifier) findDerived() {
	f := s.From
	s.derived = ir.Cleared(s.derived, len(f.Insts))
	for round, first := 0, ir.None; round < derivedRounds; round++ {
		for v := first; v < f.Next(); v++ {
			switch in := &f.Insts[v]; in.Op {
			case ir.Ballot:
				s.derived[v] = true
			case ir.And, ir.Or, ir.Xor, ir.Not, ir.Select, ir.Pack, ir.Lo, ir.Hi, ir.Phi:
				s.derived[v] = s.Live(v) && !in.Varying && s.anyDerived(v)
			}
		}
		first = ir.None
		for _, phi := range s.phis {
			if !s.derived[phi] && s.Live(phi) && !f.At(phi).Varying && s.anyDerived(phi) {
				first = phi
				break
			}
		}
		if first == ir.None {
			return
		}
	}
}

func (s *Simplifier) anyDerived(v ir.Value) bool {
	for _, a := range s.From.Args(v) {
		if s.derived[a] {
			return true
		}
	}
	return false
}

// maskKey names a mask by one value where it can, and by its words where it must.
func (s *Simplifier) maskKey(a, b ir.Value) key {
	f := s.From
	for {
		a, b = s.resolve(a), s.resolve(b)
		switch {
		case b == ir.None && f.Op(a) == ir.Pack:
			a, b = f.Arg(a, 0), f.Arg(a, 1)
		case f.Op(a) == ir.Lo && f.Op(b) == ir.Hi && f.Arg(a, 0) == f.Arg(b, 0):
			a, b = f.Arg(a, 0), ir.None
		default:
			return key{a, b}
		}
	}
}

func (s *Simplifier) maskRecipe(k key) recipe {
	f := s.From
	lo, hi := f.At(k.a), f.At(k.b)
	if block, ok := s.phiBlock(k); ok {
		return recipe{op: ir.Phi, block: block}
	}
	if k.b != ir.None && lo.Op != hi.Op {
		return recipe{op: ir.LaneBit}
	}
	part := func(i int) key { return s.maskKey(lo.Args[i], hi.Args[i]) }
	switch lo.Op {
	case ir.Ballot:
		return recipe{op: ir.Const, value: lo.Args[0]}
	case ir.Undef:
		return recipe{op: ir.Undef}
	case ir.Not:
		return recipe{op: ir.Not, parts: [2]key{part(0)}}
	case ir.And, ir.Or, ir.Xor:
		return recipe{op: lo.Op, parts: [2]key{part(0), part(1)}}
	case ir.Select:
		if k.b == ir.None || lo.Args[0] == hi.Args[0] {
			return recipe{op: ir.Select, value: lo.Args[0], parts: [2]key{part(1), part(2)}}
		}
	}
	return recipe{op: ir.LaneBit}
}

// phiBlock returns the block at whose top a mask is chosen, if each of its words is a phi there or older.
func (s *Simplifier) phiBlock(k key) (ir.BlockID, bool) {
	f := s.From
	block := f.At(max(k.a, k.b)).Block
	if f.Op(max(k.a, k.b)) == ir.Const {
		block = f.At(min(k.a, k.b)).Block
	}
	found := false
	for _, word := range [2]ir.Value{k.a, k.b} {
		switch in := f.At(word); {
		case in.Op == ir.Phi && in.Block == block:
			found = true
		case word >= f.Blocks[block].First && in.Op != ir.Const:
			return block, false
		}
	}
	return block, found
}
