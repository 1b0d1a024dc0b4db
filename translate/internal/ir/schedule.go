package ir

// Schedule places the live values in blocks. A floating value goes as late as
// its uses allow, but into no loop in which it does not change. Within a block
// the phis come first, and the rest keep the order in which they were made.
// It keeps its storage between uses.
type Schedule struct {
	Dominators
	// Home is the block of each value, or NoBlock for a dead one.
	Home []BlockID

	values []Value
	starts []int32
	stack  []Value
	live   []bool
}

// Values returns the values of a block in order.
func (s *Schedule) Values(b BlockID) []Value { return s.values[s.starts[b]:s.starts[b+1]] }

// Build computes the schedule of f.
func (s *Schedule) Build(f *Func) {
	s.Dominators.Build(f)
	s.Home = Cleared(s.Home, len(f.Insts))
	for v := range s.Home {
		s.Home[v] = NoBlock
	}
	s.live = Cleared(s.live, len(f.Insts))
	s.stack = f.markLive(s.live, nil, s.stack)
	s.useOnEdges(f)
	s.starts = Cleared(s.starts, len(f.Blocks)+2)
	total := 0
	for v := f.Next() - 1; v > None; v-- {
		if !s.live[v] {
			continue
		}
		in := &f.Insts[v]
		home := in.Block
		if !in.Op.Is(Pinned) {
			home = s.hoist(f, s.Home[v], in.Block)
		}
		s.Home[v] = home
		s.starts[home+2]++
		total++
		if in.Op != Phi {
			for _, a := range f.Args(v) {
				s.use(f, a, home)
			}
		}
	}
	for b := range f.Blocks {
		s.starts[b+2] += s.starts[b+1]
	}
	s.values = Cleared(s.values, total)
	place := func(v Value) {
		next := &s.starts[s.Home[v]+1]
		s.values[*next] = v
		*next++
	}
	for b := range BlockID(len(f.Blocks)) {
		for v := range f.Phis(b) {
			if s.live[v] {
				place(v)
			}
		}
	}
	for v, live := range s.live {
		if live && f.Insts[v].Op != Phi {
			place(Value(v))
		}
	}
}

// useOnEdges records the uses by branches and phis, which can precede their values.
func (s *Schedule) useOnEdges(f *Func) {
	for b := range BlockID(len(f.Blocks)) {
		block := &f.Blocks[b]
		s.use(f, block.Cond, b)
		for v := range f.Phis(b) {
			if s.live[v] {
				for i, a := range f.Args(v) {
					s.use(f, a, block.Preds[i])
				}
			}
		}
	}
}

func (s *Schedule) use(f *Func, v Value, b BlockID) {
	if s.Home[v] != b {
		s.move(f, v, b)
	}
}

func (s *Schedule) move(f *Func, v Value, b BlockID) {
	switch home := s.Home[v]; {
	case v == None:
	case f.Insts[v].Op == Const:
		s.Home[v] = 0
	case home == NoBlock:
		s.Home[v] = b
	default:
		s.Home[v] = s.Common(home, b)
	}
}

// hoist moves a place out of the loops that do not hold the earliest block.
func (s *Schedule) hoist(f *Func, place, earliest BlockID) BlockID {
	for loop := f.Blocks[place].Loop; loop > earliest; loop = f.Blocks[place].Loop {
		place = f.Blocks[loop].Preds[0]
	}
	return place
}
