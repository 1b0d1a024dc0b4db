package simplify

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// HasSpills reports whether f both writes and reads single lanes.
func HasSpills(f *ir.Func) bool {
	return slices.ContainsFunc(f.Pinned, func(v ir.Value) bool { return f.Op(v) == ir.ReadLane }) &&
		slices.ContainsFunc(f.Insts, func(in ir.Inst) bool { return in.Op == ir.WriteLane })
}

// Spills copies from, and turns the scalars that it keeps in the lanes of VGPRs back into scalars.
func (s *Simplifier) Spills(from, to *ir.Func) {
	s.start(from, to)
	s.startProjecting(true)
	for v := range from.Next() {
		if k, ok := s.laneKey(v); ok && s.Live(v) {
			s.plan(k)
		}
	}
	for b := range s.Blocks() {
		s.makePhis(b)
		for v := range s.Values(b) {
			if k, ok := s.laneKey(v); ok && !s.find(k).failed {
				s.Set(v, s.project(k))
			} else {
				s.Set(v, s.copy(v))
			}
		}
	}
	s.finishProjecting()
}

func (s *Simplifier) laneKey(v ir.Value) (key, bool) {
	in := s.From.At(v)
	if in.Op != ir.ReadLane {
		return key{}, false
	}
	lane, constant := s.From.Constant(in.Args[1])
	return key{s.resolve(in.Args[0]), ir.Value(lane)}, constant
}

func (s *Simplifier) laneRecipe(k key) recipe {
	f, v := s.From, k.a
	for f.Op(v) == ir.WriteLane && f.Op(f.Arg(v, 2)) == ir.Const {
		if f.IsConst(f.Arg(v, 2), uint64(k.b)) {
			return recipe{op: ir.Const, value: f.Arg(v, 1)}
		}
		v = s.resolve(f.Arg(v, 0))
	}
	switch in := f.At(v); {
	case v != k.a:
		return recipe{op: ir.Word, parts: [2]key{{v, k.b}}}
	case !in.Varying:
		return recipe{op: ir.Const, value: v}
	case in.Op == ir.Phi:
		return recipe{op: ir.Phi, block: in.Block}
	}
	return recipe{op: ir.ReadLane}
}
