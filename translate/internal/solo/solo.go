// Package solo makes one invocation do the work of a primitive shader's wave that has a single primitive.
//
// A culling shader moves its vertices between lanes through LDS, by counts that it takes from ballots. With one
// primitive, nearly all of that is constant, or one of a few constants as the primitive is kept or dropped. So the
// pass works out each value for the lanes that need it, and hands each load from LDS the stores that it can
// see. What is left is one block without lanes: the primitive's test, and one vertex. It is exact, and assumes no idiom.
package solo

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Unroller unrolls waves. It keeps its storage between uses.
type Unroller struct {
	*ir.Func
	u      *unit.Unit
	report *report.Report
	from   *ir.Func
	dom    ir.Dominators
	live   ir.Liveness

	values map[inLane]ir.Value
	paths  map[[2]ir.BlockID]ir.Value
	// picks has the number of each lane that is chosen at run time. Pick i is known as lane Wave + i.
	picks  []ir.Value
	stores []ir.Value
}

type inLane struct {
	value ir.Value
	lane  uint32
}

// The work grows with the lanes, so it has limits of its own.
const (
	maxValues = 20_000
	maxWork   = 400_000
	// maxPicked is the most lanes that a choice at run time may be among.
	maxPicked = 8
)

// Unroll makes to of from, which must have its booleans recovered, or reports why it cannot.
func (s *Unroller) Unroll(u *unit.Unit, from, to *ir.Func, findings *report.Report) {
	s.Func, s.u, s.report, s.from = to, u, findings, from
	s.values, s.paths, s.picks, s.stores = map[inLane]ir.Value{}, map[[2]ir.BlockID]ir.Value{}, s.picks[:0], s.stores[:0]
	defer func() { s.values, s.paths = nil, nil }()
	to.Reset(len(from.Insts))
	to.Floats, to.Expand = from.Floats, from.Expand
	to.Blocks = append(to.Blocks,
		ir.Block{Kind: ir.Jump, Succs: [2]ir.BlockID{1}, Loop: ir.NoBlock, Outer: ir.NoBlock},
		ir.Block{Kind: ir.Exit, Preds: append(to.NewPreds(1), 0), Loop: ir.NoBlock, Outer: ir.NoBlock})
	to.Open(0)
	to.Open(1)
	defer to.Close()
	if !s.survey() {
		return
	}
	s.dom.Build(from)
	present := to.Make(ir.Present, ir.Bool, 0)
	for _, v := range from.Pinned {
		switch in := from.At(v); in.Op {
		case ir.Unproved:
			for lane := range u.Corners {
				to.Make(in.Op, in.Type, in.Imm, s.at(in.Args[0], lane))
			}
		case ir.Output:
			to.MakeListed(in.Op, in.Type, in.Imm, append([]ir.Value{present}, s.operands(v, 0)[1:]...))
		}
	}
}

// survey lists the stores to LDS, and reports whether the function has nothing that stands in the way.
func (s *Unroller) survey() bool {
	f, before := s.from, len(s.report.Blockers)
	if len(f.Insts) > maxValues {
		s.report.Refuse(report.NoSite, "it is too long to work out lane by lane")
	}
	for b := range ir.BlockID(len(f.Blocks)) {
		if f.IsHeader(b) && f.Blocks[b].Kind != ir.Dead {
			s.report.Refuse(f.Blocks[b].Site, "it has a loop")
		}
	}
	s.live.Find(f)
	for _, v := range f.Pinned {
		switch in := f.At(v); {
		case !s.live.Live(v), in.Op == ir.Output, in.Op == ir.Unproved, in.Op == ir.Fence:
		case in.Op == ir.Store && in.Access().Space() == ir.LDS:
			s.stores = append(s.stores, v)
		case in.Op.Is(ir.Effect), in.Op.IsLoad() && in.Access().Space() != ir.LDS && in.VariesAlone(), in.Op == ir.Clock:
			s.report.Refuse(in.Site, "it would happen once for each corner, and could then differ between them")
		}
	}
	return len(s.report.Blockers) == before
}

// at returns a value as it is in one lane.
func (s *Unroller) at(v ir.Value, lane uint32) ir.Value {
	in := s.from.At(v)
	switch {
	case v <= ir.Zero:
		return v
	case in.Op == ir.Const:
		return s.Const(in.Type, in.Max)
	case !in.Varying || in.Op == ir.Input:
		lane = 0
	}
	made, known := s.values[inLane{v, lane}]
	switch {
	case known:
	case len(s.values) > maxWork:
		made = s.giveUp(in, "it takes too long to work out lane by lane")
	default:
		made = s.evaluate(v, lane)
		s.values[inLane{v, lane}] = made
	}
	return made
}

func (s *Unroller) giveUp(in *ir.Inst, reason string) ir.Value {
	if len(s.report.Blockers) == 0 {
		s.report.Refuse(in.Site, reason)
	}
	return s.ZeroOf(in.Type)
}

func (s *Unroller) operands(v ir.Value, lane uint32) []ir.Value {
	args := slices.Clone(s.from.Args(v))
	for i, a := range args {
		args[i] = s.at(a, lane)
	}
	s.Site = s.from.At(v).Site
	return args
}

func (s *Unroller) evaluate(v ir.Value, lane uint32) ir.Value {
	in := s.from.At(v)
	x, y, z := in.Args[0], in.Args[1], in.Args[2]
	fromLDS := in.Op == ir.Load && in.Access().Space() == ir.LDS
	if lane >= s.u.Wave && (fromLDS || in.Op == ir.Shuffle || in.Op == ir.LaneBit || in.Op == ir.Present) {
		return s.among(v, s.picks[lane-s.u.Wave])
	}
	switch {
	case fromLDS:
		return s.load(v, lane)
	case in.Op == ir.Select || in.Op == ir.Masked:
		return s.choose(s.at(x, lane), func() ir.Value { return s.at(y, lane) }, func() ir.Value { return s.at(z, lane) })
	case in.Op == ir.And && s.IsConst(s.at(x, lane), 0):
		return s.at(x, lane)
	case in.Op == ir.Phi:
		return s.phi(v, lane)
	case in.Op.Is(ir.Predicated):
		return s.access(v, lane)
	}
	if made := s.acrossLanes(in, lane); made != ir.None {
		return made
	}
	args := s.operands(v, lane)
	if in.Op.Is(ir.Listed) {
		return s.MakeListed(in.Op, in.Type, in.Imm, args)
	}
	return s.apply(in.Op, in.Type, in.Imm, args...)
}

// choose is a select that makes only the sides that it needs.
func (s *Unroller) choose(c ir.Value, yes, no func() ir.Value) ir.Value {
	switch c {
	case ir.True:
		return yes()
	case ir.False:
		return no()
	}
	return s.Select(c, yes(), no())
}

// access makes a load from memory or an image where the wave would.
func (s *Unroller) access(v ir.Value, lane uint32) ir.Value {
	in := s.from.At(v)
	when := s.at(s.from.Args(v)[0], lane)
	// Through the page table no load can fault, and only one that always happens lets a descriptor be traced.
	if !s.u.Paged || in.Op != ir.Load || !in.Access().Has(ir.Scalar) {
		when = s.And(s.path(in.Block, 0), when)
	}
	if when == ir.False {
		return s.ZeroOf(in.Type)
	}
	args := s.operands(v, lane)
	if args[0] = when; in.Op.Is(ir.Listed) {
		return s.MakeListed(in.Op, in.Type, in.Imm, args)
	}
	return s.Make(in.Op, in.Type, in.Imm, args...)
}

// path returns whether the wave runs a block, given that it runs top, which dominates that.
func (s *Unroller) path(b, top ir.BlockID) ir.Value {
	if b == top {
		return ir.True
	}
	if known, ok := s.paths[[2]ir.BlockID{b, top}]; ok {
		return known
	}
	parent, passes := s.dom.Parent(b), false
	for _, block := range s.from.Blocks[parent:b] {
		passes = passes || slices.ContainsFunc(block.Targets(), func(to ir.BlockID) bool { return to > b })
	}
	result := ir.False
	if !passes {
		result = s.path(parent, top)
	}
	for i := 0; passes && i < len(s.from.Blocks[b].Preds); i++ {
		result = s.Or(result, s.edge(s.from.Blocks[b].Preds[i], b, top))
	}
	s.paths[[2]ir.BlockID{b, top}] = result
	return result
}

func (s *Unroller) edge(from, to, top ir.BlockID) ir.Value {
	block, reached := &s.from.Blocks[from], s.path(from, top)
	if block.Kind != ir.Branch || reached == ir.False {
		return reached
	}
	return s.And(reached, s.Xor(s.at(block.Cond, 0), ir.Truth(block.Succs[0] != to)))
}

func (s *Unroller) phi(v ir.Value, lane uint32) ir.Value {
	b, args := s.from.At(v).Block, s.from.Args(v)
	var from func(i int) ir.Value
	from = func(i int) ir.Value {
		if i == len(args)-1 {
			return s.at(args[i], lane)
		}
		taken := s.edge(s.from.Blocks[b].Preds[i], b, s.dom.Parent(b))
		return s.choose(taken, func() ir.Value { return s.at(args[i], lane) }, func() ir.Value { return from(i + 1) })
	}
	return from(0)
}
