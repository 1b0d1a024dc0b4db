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
	s.indexWrites()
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

// isSpill reports whether v writes a lane that is known.
func isSpill(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.WriteLane && f.Op(f.Arg(v, 2)) == ir.Const
}

// A summary has, for each lane, the last write to it in a chain of spills, or else the value that the chain starts from.
type summary [summaryInterval]ir.Value

// summaryInterval is the distance between the summaries of a chain, and so bounds each search in it.
const summaryInterval = 64

// spillIndex holds the summaries.
type spillIndex struct {
	summaries []summary
	// summaryOf has one more than the number of a spill's summary, or else minus its distance from the last.
	summaryOf []int32
}

func (s *Simplifier) indexWrites() {
	f := s.From
	s.summaries, s.summaryOf = s.summaries[:0], ir.Cleared(s.summaryOf, len(f.Insts))
	for v := range f.Next() {
		if !isSpill(f, v) {
			continue
		}
		if s.summaryOf[v] = min(s.summaryOf[s.resolve(f.Arg(v, 0))], 0) - 1; s.summaryOf[v] == -summaryInterval {
			s.summaries = append(s.summaries, s.summarise(v))
			s.summaryOf[v] = int32(len(s.summaries))
		}
	}
}

func (s *Simplifier) summarise(v ir.Value) (last summary) {
	f := s.From
	for ; s.summaryOf[v] < 0; v = s.resolve(f.Arg(v, 0)) {
		if lane := f.At(f.Arg(v, 2)).Max; last[lane] == ir.None {
			last[lane] = v
		}
	}
	for lane := range last {
		switch at := s.summaryOf[v]; {
		case last[lane] != ir.None:
		case at > 0:
			last[lane] = s.summaries[at-1][lane]
		default:
			last[lane] = v
		}
	}
	return last
}

func (s *Simplifier) laneRecipe(k key) recipe {
	f, v := s.From, k.a
	for isSpill(f, v) {
		if at := s.summaryOf[v]; at > 0 {
			v = s.summaries[at-1][k.b]
			if !isSpill(f, v) {
				break
			}
		}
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
