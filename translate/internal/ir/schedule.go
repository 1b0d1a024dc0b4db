package ir

import "slices"

// Schedule places the live values in blocks. A floating value goes as late as
// its uses allow, but into no loop in which it does not change. Arithmetic moves
// only to where it runs less often, since it keeps its operands alive until then. Within a block
// the phis come first, and the rest keep the order in which they were made.
// It keeps its storage between uses.
type Schedule struct {
	Dominators
	// Home is the block of each value, or NoBlock for a dead one.
	Home []BlockID

	values []Value
	starts []int32
	// peers has, for each block, the first of those that run exactly when it does.
	peers []BlockID
	open  [][2]BlockID
	Liveness
}

// Values returns the values of a block in order.
func (s *Schedule) Values(b BlockID) []Value { return s.values[s.starts[b]:s.starts[b+1]] }

// Build computes the schedule of f.
func (s *Schedule) Build(f *Func) {
	s.Dominators.Build(f)
	s.live = Cleared(s.live, len(f.Insts))
	s.markLive(f, nil)
	s.Home = slices.Grow(s.Home[:0], len(f.Insts))[:len(f.Insts)]
	s.Home[0] = NoBlock
	for n := 1; n < len(s.Home); n *= 2 {
		copy(s.Home[n:], s.Home[:n])
	}
	s.useOnEdges(f)
	s.starts = Cleared(s.starts, len(f.Blocks)+2)
	s.findPeers(f)
	s.findHomes(f)
	for b := range f.Blocks {
		s.starts[b+2] += s.starts[b+1]
	}
	s.values = slices.Grow(s.values[:0], len(f.Insts))[:len(f.Insts)]
	values, next := s.values, s.starts[1:]
	for b := range BlockID(len(f.Blocks)) {
		for v := range f.Phis(b) {
			if s.live[v] {
				values[next[b]] = v
				next[b]++
			}
		}
	}
	all := f.Insts[:len(s.Home)]
	for v, home := range s.Home {
		if home != NoBlock && all[v].Op != Phi {
			values[next[home]] = Value(v)
			next[home]++
		}
	}
}

// findHomes goes from the last value to the first, so that each finds all its uses placed. It counts each block's values.
func (s *Schedule) findHomes(f *Func) {
	all := f.Insts
	homes, live, counts := s.Home[:len(all)], s.live[:len(all)], s.starts[2:]
	made := BlockID(len(f.Blocks) - 1)
	for v := len(all) - 1; v > 0; v-- {
		if !live[v] {
			continue
		}
		in, home := &all[v], homes[v]
		operands := in.Args[:]
		switch {
		case in.Op == Const:
			home = 0
		case in.Op == Phi:
			home, operands = in.Block, nil
		case in.Op.Is(Listed):
			home, operands = in.Block, f.Args(Value(v))
		case in.Op.Is(Pinned):
			home = in.Block
		case home != in.Block:
			if home = s.hoist(f, home, in.Block); in.Op.IsFloat() || in.Op == Select || in.Op == Masked || in.Op == Call {
				for f.Blocks[made].First > Value(v) {
					made--
				}
				home = s.earliestPeer(home, made)
			}
		}
		homes[v] = home
		counts[home]++
		for _, a := range operands {
			if a == None {
				break
			}
			if homes[a] == NoBlock {
				homes[a] = home
			} else if homes[a] != home && homes[a] != 0 { // nothing comes before the entry
				s.move(f, a, home)
			}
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

// findPeers follows the edges that are open at each block. If none comes from its dominator or later, all ways from there lead to it.
func (s *Schedule) findPeers(f *Func) {
	s.peers, s.open = Cleared(s.peers, len(f.Blocks)), s.open[:0]
	for b := range BlockID(len(f.Blocks)) {
		block, top := &f.Blocks[b], s.Parent(b)
		for len(s.open) > 0 && s.open[len(s.open)-1][1] <= b {
			s.open = s.open[:len(s.open)-1]
		}
		for loop := f.Blocks[top].Loop; !f.Encloses(loop, b); loop = f.Blocks[top].Loop {
			top = f.Blocks[loop].Preds[0]
		}
		if s.peers[b] = b; len(block.Preds) > 0 && !f.IsHeader(b) && (len(s.open) == 0 || s.open[len(s.open)-1][0] < top) {
			s.peers[b] = s.peers[top]
		}
		for _, to := range block.Targets() {
			if to <= b {
				to = f.Blocks[to].End + 1
			}
			s.open = append(s.open, [2]BlockID{b, to})
		}
	}
}

// earliestPeer returns the first block that runs exactly when a place does, and is not before the one in which a value was made.
func (s *Schedule) earliestPeer(place, made BlockID) BlockID {
	switch first := s.peers[place]; {
	case first >= made:
		return first
	case s.peers[made] == first:
		return min(made, place)
	}
	return place
}
