package simplify

import "github.com/wavelift/wavelift/translate/internal/ir"

// A projection is a part of a value: a lane's bit of a mask, or one lane of a
// VGPR. Taking it is pushed back through the operations and phis that made the
// value, so that the whole is no longer needed. The new phis must be made in
// their blocks, so the projections are planned before the function is copied.

// A key names a projection. For a mask, a and b are its low and high words,
// or b is None and a is all of it. For a lane, b is its number.
type key struct{ a, b ir.Value }

// A recipe says how a projection follows from others.
type recipe struct {
	// op is And, Or, Xor or Not of the parts; Select of them by value; Phi in
	// block; Const for value as it is; Word for the first part as it is; or
	// LaneBit or ReadLane if the whole is needed.
	op    ir.Op
	value ir.Value
	block ir.BlockID
	parts [2]key
}

type projection struct {
	key
	recipe
	made ir.Value
	// failed marks a lane that cannot be traced to what was written there.
	failed bool
	// sameValue and sameBlock continue lists of projections, which are numbered from 1.
	sameValue, sameBlock int32
}

type projector struct {
	projections []projection
	// ofValue and ofBlock start the lists for a value and for the phis of a block.
	ofValue, ofBlock []int32
	ofLanes          bool
	work             []key
	args             []ir.Value
	loops            []int32
}

func (s *Simplifier) startProjecting(ofLanes bool) {
	s.projections, s.loops, s.ofLanes = s.projections[:0], s.loops[:0], ofLanes
	s.ofValue, s.ofBlock = ir.Cleared(s.ofValue, len(s.From.Insts)), ir.Cleared(s.ofBlock, len(s.From.Blocks))
}

func (s *Simplifier) listOf(k key) *int32 {
	if s.ofLanes {
		return &s.ofValue[k.a]
	}
	return &s.ofValue[max(k.a, k.b)] // a constant word is shared by many masks
}

func (s *Simplifier) find(k key) *projection {
	for i := *s.listOf(k); i != 0; i = s.projections[i-1].sameValue {
		if p := &s.projections[i-1]; p.key == k {
			return p
		}
	}
	return nil
}

// incoming returns the projection that a phi's takes along edge i of its block.
func (s *Simplifier) incoming(p *projection, i int) key {
	operand := func(v ir.Value) ir.Value {
		if in := s.From.At(v); in.Op == ir.Phi && in.Block == p.block {
			return s.From.Args(v)[i]
		}
		return v
	}
	if s.ofLanes {
		return key{s.resolve(operand(p.a)), p.b}
	}
	return s.maskKey(operand(p.a), operand(p.b))
}

// plan adds a projection and all that it follows from, and reports whether that needs no lane read.
func (s *Simplifier) plan(root key) bool {
	first, traced := len(s.projections), true
	for s.work = append(s.work[:0], root); len(s.work) > 0; {
		k := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		if known := s.find(k); known != nil {
			traced = traced && !known.failed
			continue
		}
		p := projection{key: k, sameValue: *s.listOf(k)}
		if s.ofLanes {
			p.recipe = s.laneRecipe(k)
		} else {
			p.recipe = s.maskRecipe(k)
		}
		number := int32(len(s.projections) + 1)
		if *s.listOf(k) = number; p.op == ir.Phi {
			p.sameBlock, s.ofBlock[p.block] = s.ofBlock[p.block], number
			for i := range s.From.Blocks[p.block].Preds {
				s.work = append(s.work, s.incoming(&p, i))
			}
		}
		for _, part := range p.parts {
			if part.a != ir.None {
				s.work = append(s.work, part)
			}
		}
		traced = traced && p.op != ir.ReadLane
		s.projections = append(s.projections, p)
	}
	for i := first; i < len(s.projections) && !traced; i++ {
		s.projections[i].failed = true
	}
	return traced
}

func (s *Simplifier) projectedType() ir.Type {
	if s.ofLanes {
		return ir.I32
	}
	return ir.Bool
}

// project returns a planned projection in the copy.
func (s *Simplifier) project(k key) ir.Value {
	p, f := s.find(k), s.To
	if p.made != ir.None {
		return p.made
	}
	switch p.op {
	case ir.Const:
		p.made = s.Get(p.value)
	case ir.Word:
		p.made = s.project(p.parts[0])
	case ir.Not:
		p.made = f.Not(s.project(p.parts[0]))
	case ir.And, ir.Or, ir.Xor:
		p.made = f.Binary(p.op, s.project(p.parts[0]), s.project(p.parts[1]))
	case ir.Select:
		p.made = f.Select(s.Get(p.value), s.project(p.parts[0]), s.project(p.parts[1]))
	case ir.LaneBit:
		mask := s.word(p.a)
		if p.b != ir.None {
			mask = f.Pack(mask, s.word(p.b))
		}
		p.made = f.Make(ir.LaneBit, ir.Bool, 0, mask)
	default: // never written, or a phi of a block that is no longer reached
		p.made = f.Undef(s.projectedType())
	}
	return p.made
}

// word is Get, but also serves what a phi's block makes for it and has not been copied yet: a constant, or a word of a ballot.
func (s *Simplifier) word(v ir.Value) ir.Value {
	switch in := s.From.At(v); {
	case in.Op == ir.Const:
		return s.Copy(v)
	case in.Op == ir.Ballot:
		return s.To.Make(in.Op, in.Type, 0, s.Get(in.Args[0]))
	case (in.Op == ir.Lo || in.Op == ir.Hi) && s.From.Op(in.Args[0]) == ir.Ballot:
		return s.To.Make(in.Op, in.Type, 0, s.word(in.Args[0]))
	}
	return s.Get(v)
}

// makePhis makes the planned phis of the open block.
func (s *Simplifier) makePhis(b ir.BlockID) {
	for i := s.ofBlock[b]; i != 0 && s.Reached(); i = s.projections[i-1].sameBlock {
		p := &s.projections[i-1]
		switch {
		case p.failed:
		case s.From.IsHeader(b):
			p.made = s.To.LoopPhi(s.project(s.incoming(p, 0)), !s.ofLanes)
			s.loops = append(s.loops, i)
		default:
			s.args = s.args[:0]
			for _, edge := range s.Kept() {
				s.args = append(s.args, s.project(s.incoming(p, edge)))
			}
			p.made = s.To.Phi(s.args)
		}
	}
}

// finishProjecting completes the loop phis and the copy.
func (s *Simplifier) finishProjecting() {
	for _, i := range s.loops {
		p := &s.projections[i-1]
		for at, pred := range s.To.Blocks[p.block].Preds[1:] {
			arg := s.project(s.incoming(p, s.From.PredIndex(pred, p.block)))
			s.To.Args(p.made)[at+1] = arg
		}
	}
	s.Finish()
}
