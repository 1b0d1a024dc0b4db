package analyse

import "github.com/wavelift/wavelift/translate/internal/ir"

// A summary says what a loop does to a lane that is inactive at its top.
type summary struct {
	// idle says that the lane has no effects, and stays inactive.
	idle bool
	// The loop's ways out are exits[first:end].
	first, end int32
}

// An exit is an edge out of a loop. From symbols on lies what it gives the
// target's phis, in terms of the header's phis that an idle iteration keeps.
type exit struct {
	from, to ir.BlockID
	symbols  int32
}

// summariseLoops walks one iteration of each loop, the inner ones first.
func (a *Analysis) summariseLoops() {
	f := a.f
	a.summaries, a.exits, a.symbols = ir.Cleared(a.summaries, len(f.Blocks)), a.exits[:0], a.symbols[:0]
	for header := ir.BlockID(len(f.Blocks) - 1); header > 0; header-- {
		if _, known := a.execOnEdge(header, 0); !f.IsHeader(header) || !known {
			continue
		}
		block, first := &f.Blocks[header], int32(len(a.exits))
		a.summarising = header
		a.begin(header, a.not(a.value[block.Exec]), block.Body-1)
		idle := a.cross(header, false)
		for idle && len(a.worklist) > 0 && a.worklist[len(a.worklist)-1].block != header && !a.spent() {
			idle = a.advance()
		}
		idle = idle && (len(a.worklist) == 0 || !a.worklist[0].active)
		a.summaries[header] = summary{idle, first, int32(len(a.exits))}
		for _, e := range a.exits[first:] {
			a.eachSymbol(e, func(phi ir.Value, s *symbol) { *s = a.ifKept(header, phi, *s) })
		}
	}
}

func (a *Analysis) recordExit(from, to ir.BlockID, symbolFor func(phi ir.Value) symbol) {
	e := exit{from, to, int32(len(a.symbols))}
	for v := a.f.Blocks[to].First; v < a.f.Blocks[to].Body; v++ {
		s := various
		if a.f.Op(v) == ir.Phi {
			s = symbolFor(v)
		}
		a.symbols = append(a.symbols, s)
	}
	a.exits = append(a.exits, e)
}

func (a *Analysis) symbolAt(e exit, phi ir.Value) *symbol {
	return &a.symbols[e.symbols+int32(phi-a.f.Blocks[e.to].First)]
}

func (a *Analysis) eachSymbol(e exit, visit func(phi ir.Value, s *symbol)) {
	for v := a.f.Blocks[e.to].First; v < a.f.Blocks[e.to].Body; v++ {
		visit(v, a.symbolAt(e, v))
	}
}

func (a *Analysis) isPhiOf(v ir.Value, header ir.BlockID) bool {
	return a.f.Op(v) == ir.Phi && a.f.At(v).Block == header
}

// ifKept returns a symbol for a phi after the loop, unless it rests on a header phi that an idle iteration changes.
func (a *Analysis) ifKept(header ir.BlockID, phi ir.Value, s symbol) symbol {
	changes := func(v ir.Value) bool { return a.received(v) != unset && a.received(v) != a.symbolOf(v, a.care) }
	switch {
	case s == various:
	case a.f.Type(phi) != ir.Bool:
		if a.isPhiOf(ir.Value(s), header) && changes(ir.Value(s)) {
			return various
		}
	default:
		for v := range a.f.Phis(header) {
			if a.f.Type(v) == ir.Bool && changes(v) && a.dependsOn(cond(s), v) {
				return various
			}
		}
	}
	return s
}

// skipLoop takes the walk from a loop's header to its exits, and reports whether the lane stays idle.
func (a *Analysis) skipLoop(header ir.BlockID) bool {
	s, block := a.summaries[header], &a.f.Blocks[header]
	if !s.idle {
		return false
	}
	again := header <= a.start
	for i := s.first; i < s.end; i++ {
		e := a.exits[i]
		a.follow(e.from, e.to, false, func(phi ir.Value) symbol { return a.afterLoop(header, e, phi, again) })
	}
	if again {
		// The atoms of the loop now stand for its last iteration, which may be an idle one.
		idle := a.andNot(a.forgetAfter(a.care, block.First-1), a.value[block.Exec])
		a.care, a.horizon = a.or(a.care, idle), block.First-1
	}
	return true
}

// afterLoop translates what an exit gives a phi into the terms of the present walk.
// If the walk began inside the loop, again is set.
func (a *Analysis) afterLoop(header ir.BlockID, e exit, phi ir.Value, again bool) symbol {
	f, block := a.f, &a.f.Blocks[header]
	s := *a.symbolAt(e, phi)
	switch isBool := f.Type(phi) == ir.Bool; {
	case isBool && !again:
		return a.symbolOfCond(a.value[f.Args(phi)[f.PredIndex(e.from, e.to)]], a.care)
	case s == various:
		return various
	case !isBool && a.isPhiOf(ir.Value(s), header):
		return a.received(ir.Value(s))
	case !isBool:
		return a.symbolOf(ir.Value(s), a.care)
	}
	a.startSubstitution(block.First, block.Body)
	for v := range f.Phis(header) {
		switch {
		case f.Type(v) != ir.Bool:
		case a.received(v) != various:
			a.replace[v-block.First] = cond(a.received(v))
		case a.dependsOn(cond(s), v):
			return various
		}
	}
	return symbol(a.and(a.substitute(cond(s)), a.assumed))
}
