package solo

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// acrossLanes evaluates an operation that knows of lanes. It returns None for any other.
func (s *Unroller) acrossLanes(in *ir.Inst, lane uint32) ir.Value {
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.LaneID:
		return s.number(lane)
	case ir.Present:
		return ir.Truth(lane == 0)
	case ir.LaneBit:
		mask := s.at(x, lane)
		bit := s.apply(ir.And, s.Type(mask).Bits(), 0, mask, s.Like(mask, 1<<lane))
		return s.Not(s.apply(ir.Eq, ir.Bool, 0, bit, s.Like(mask, 0)))
	case ir.Any:
		some := ir.False
		for other := uint32(0); other < s.u.Wave && some != ir.True; other++ {
			some = s.Or(some, s.at(x, other))
		}
		return some
	case ir.Ballot:
		mask := s.ZeroOf(in.Type)
		for other := range s.u.Wave {
			mask = s.apply(ir.Or, in.Type, 0, mask, s.Select(s.at(x, other), s.Const(in.Type, 1<<other), s.ZeroOf(in.Type)))
		}
		return mask
	case ir.ReadFirst:
		return s.firstFrom(in, 0)
	case ir.ReadLane, ir.Shuffle:
		return s.read(in, s.at(y, lane))
	case ir.WriteLane:
		written := s.apply(ir.Eq, ir.Bool, 0, s.at(in.Args[2], lane), s.number(lane))
		return s.choose(written, func() ir.Value { return s.at(y, lane) }, func() ir.Value { return s.at(x, lane) })
	}
	return ir.None
}

func (s *Unroller) number(lane uint32) ir.Value {
	if lane >= s.u.Wave {
		return s.picks[lane-s.u.Wave]
	}
	return s.U32(lane)
}

// firstFrom is ReadFirst where no lane below the given one is active.
func (s *Unroller) firstFrom(in *ir.Inst, lane uint32) ir.Value {
	if lane == s.u.Wave {
		return s.at(in.Args[0], 0)
	}
	return s.choose(s.at(in.Args[1], lane), func() ir.Value { return s.at(in.Args[0], lane) }, func() ir.Value { return s.firstFrom(in, lane+1) })
}

// read returns the first operand as it is in a lane that may be chosen at run time.
func (s *Unroller) read(in *ir.Inst, lane ir.Value) ir.Value {
	if s.isTable(lane, maxTableDepth) {
		return s.mapTable(lane, func(n uint64) ir.Value { return s.at(in.Args[0], uint32(n)%s.u.Wave) })
	}
	if s.At(lane).Max >= maxPicked {
		return s.giveUp(in, "which lane it reads is not known until run time")
	}
	// The work of that lane is done once, not once for each lane that it could be.
	i := slices.Index(s.picks, lane)
	if i < 0 {
		i, s.picks = len(s.picks), append(s.picks, lane)
	}
	return s.at(in.Args[0], s.u.Wave+uint32(i))
}

// among chooses a value from those of the lanes that a pick can be.
func (s *Unroller) among(v, pick ir.Value) ir.Value {
	in := s.from.At(v)
	var words [4]ir.Value
	for lane := range uint32(s.At(pick).Max) + 1 {
		for i := range in.Type.Len() {
			if word := s.Word(s.at(v, lane), i); lane == 0 {
				words[i] = word
			} else {
				words[i] = s.Select(s.EqK(pick, uint64(lane)), word, words[i])
			}
		}
	}
	return s.Vector(words[:in.Type.Len()]...)
}

// A table is a constant, or a select between tables. Arithmetic on tables gives tables, so counts and addresses stay known.
const maxTableDepth = 4

func (s *Unroller) isTable(v ir.Value, depth int) bool {
	in := s.At(v)
	return in.Op == ir.Const || depth > 0 && in.Op == ir.Select && s.isTable(in.Args[1], depth-1) && s.isTable(in.Args[2], depth-1)
}

// mapTable replaces each entry of a table.
func (s *Unroller) mapTable(v ir.Value, with func(uint64) ir.Value) ir.Value {
	in := *s.At(v)
	if in.Op == ir.Const {
		return with(in.Max)
	}
	return s.Select(in.Args[0], s.mapTable(in.Args[1], with), s.mapTable(in.Args[2], with))
}

// given returns what is left of a table once a condition is known.
func (s *Unroller) given(v, c ir.Value, holds bool) ir.Value {
	switch in := *s.At(v); {
	case in.Op != ir.Select:
		return v
	case in.Args[0] != c:
		return s.Select(in.Args[0], s.given(in.Args[1], c, holds), s.given(in.Args[2], c, holds))
	case holds:
		return s.given(in.Args[1], c, holds)
	default:
		return s.given(in.Args[2], c, holds)
	}
}

// apply is Make, but works entry by entry if all operands are tables.
func (s *Unroller) apply(op ir.Op, t ir.Type, imm uint32, args ...ir.Value) ir.Value {
	c := ir.None
	for _, a := range args {
		if op < ir.And || op > ir.Hi || !s.isTable(a, maxTableDepth) {
			return s.Make(op, t, imm, args...)
		}
		if s.Op(a) == ir.Select {
			c = max(c, s.Arg(a, 0))
		}
	}
	if c == ir.None {
		return s.Make(op, t, imm, args...)
	}
	side := func(holds bool) ir.Value {
		var known [4]ir.Value
		for i, a := range args {
			known[i] = s.given(a, c, holds)
		}
		return s.apply(op, t, imm, known[:len(args)]...)
	}
	return s.Select(c, side(true), side(false))
}
