package flow

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// A site is a call or a computed jump in a frame.
type site struct {
	location
	step step
	op   isa.Op
	// source is the register that holds the pointer, and link the one that a call writes.
	source, link isa.Reg
	pointer      *value
	// leaving is what is known after it.
	leaving holdings

	ways []destination
	// unsure says that the pointer may match none of the ways. A wave then goes to
	// otherwise, if that is set, and else ends.
	unsure    bool
	otherwise *location
	// returns says that it looks like a return, and takesReturns that it is offered every one of its frame's.
	returns, takesReturns bool
	// guessesFrom says which of the lists of guesses it is offered, and guessed how much of each it has had.
	guessesFrom [numGuesses]bool
	guessed     [numGuesses]int
}

// A way names a destination of a site.
type way struct {
	site   *site
	offset uint32
}

// A guess is a list of the offsets that a pointer which was not followed may stand for.
type guess uint8

const (
	// made has the functions of a code object whose address is computed, and the addresses that raw code keeps in lanes.
	made guess = iota
	// escaped has those that are relocated, or go where they cannot be followed.
	escaped
	numGuesses
)

type guessList struct {
	offsets []uint32
	has     map[uint32]bool
}

type siteSet struct {
	sites    map[location]*site
	offered  map[way]bool
	guesses  [numGuesses]guessList
	guessing []*site
}

func (g *Graph) startSites() {
	g.siteSet = siteSet{sites: map[location]*site{}, offered: map[way]bool{}}
	for _, r := range g.u.Program.Relocations {
		g.addGuess(escaped, uint32(r.Target))
	}
}

func (g *Graph) isFunction(offset uint32) bool {
	_, found := slices.BinarySearch(g.u.Program.Functions, offset)
	return found
}

func (g *Graph) addGuess(to guess, offset uint32) {
	list := &g.guesses[to]
	if list.has[offset] || !g.inCode(int64(offset)) || g.u.Program.Kernel != nil && !g.isFunction(offset) {
		return
	}
	if list.has == nil {
		list.has = map[uint32]bool{}
	}
	list.has[offset], list.offsets = true, append(list.offsets, offset)
}

// note adds the addresses of a value, other than return addresses, to a list.
func (g *Graph) note(to guess, v *value) {
	if !v.concernsCode() {
		return
	}
	for _, w := range v.words {
		if g.effort++; w&(inImage|linked) == inImage {
			g.addGuess(to, w.bits())
		}
	}
}

// constantAt returns a word of the image. In a code object, only the constants among its pointers are sure to stay as they are.
func (g *Graph) constantAt(offset uint32) (word, doubt) {
	p := g.u.Program
	i, found := slices.BinarySearchFunc(p.Relocations, offset, func(r program.Relocation, offset uint32) int { return cmp.Compare(r.Offset, offset) })
	switch g.effort++; {
	case found && p.Relocations[i].Variable:
		return address(uint32(p.Relocations[i].Target)), foreign
	case found:
		return address(uint32(p.Relocations[i].Target)), 0
	case !g.u.Holds(offset, 4):
		return 0, foreign
	case p.Kernel != nil || i > 0 && offset < p.Relocations[i-1].Offset+8:
		return word(binary.LittleEndian.Uint32(g.u.Code[offset:])), foreign
	}
	return word(binary.LittleEndian.Uint32(g.u.Code[offset:])), 0
}

// arrive takes a wave through a site.
func (g *Graph) arrive(now site, h holdings) {
	s := g.sites[now.location]
	if s == nil {
		s, now.leaving = &now, slices.Clone(h)
		g.sites[s.location] = s
	} else {
		s.pointer = either(s.pointer, now.pointer)
		s.leaving, _ = s.leaving.join(h, 0)
	}
	for _, d := range s.ways {
		g.reach(d.to, s.leaving)
	}
	g.resolve(s)
	if s.otherwise != nil {
		g.reach(*s.otherwise, s.leaving)
	}
}

// resolve gives a site the ways that its pointer calls for.
func (g *Graph) resolve(s *site) {
	pointer := s.pointer.listed()
	doubts := pointer.doubt
	s.returns = s.returns || s.op == isa.SSetpcB64 && s.frame != 0 &&
		(s.source == g.frames[s.frame].link || slices.ContainsFunc(pointer.words, func(w word) bool { return w&linked != 0 }))
	for _, w := range pointer.words {
		if g.effort++; !w.isAddress() {
			doubts |= foreign
		} else if !g.inCode(int64(w.bits())) || !g.follow(s, w) {
			doubts |= unchecked
		}
	}
	if s.unsure = s.unsure || doubts != 0; doubts == 0 || s.op == isa.SCbranchJoin {
		return
	}
	if s.op == isa.SSetpcB64 && !s.takesReturns && (s.returns || doubts != unchecked) {
		s.takesReturns, g.frames[s.frame].exits = true, append(g.frames[s.frame].exits, s)
		for _, back := range g.frames[s.frame].returns {
			g.offer(s, back)
		}
	}
	// Code that was supplied beside the program lies at an address that the program is given.
	switch {
	case doubts&foreign == 0 || s.otherwise != nil:
	case s.op == isa.SSwappcB64 && g.u.FetchOffset != 0:
		entry := g.call(s, g.u.FetchOffset)
		s.otherwise = &entry
	case s.op == isa.SSetpcB64 && !s.returns && g.u.SecondOffset != 0 && s.offset < g.u.SecondOffset:
		s.otherwise = &location{0, g.u.SecondOffset}
	}
	g.chooseGuesses(s, doubts, len(pointer.words) > 0)
}

// chooseGuesses is sparing in a code object, where each guess costs a copy of a function and there are many.
func (g *Graph) chooseGuesses(s *site, doubts doubt, knowsSome bool) {
	var wanted [numGuesses]bool
	if g.u.Program.Kernel == nil {
		wanted[escaped] = doubts&lost != 0 || s.otherwise == nil
		wanted[made] = wanted[escaped]
	} else {
		wanted[escaped] = !s.returns && doubts != unchecked
		wanted[made] = wanted[escaped] && !knowsSome
	}
	if wanted[escaped] && !s.guessesFrom[escaped] {
		g.guessing = append(g.guessing, s)
		for f := s.frame; s.step.ending == calls && f > 0 && !g.frames[f].guesses; f = g.frames[f].parent {
			g.frames[f].guesses = true
		}
	}
	for list, more := range wanted {
		s.guessesFrom[list] = s.guessesFrom[list] || more
	}
}

// follow gives a site the way to an address. It declines the return address of another
// function where frames are shared, since that has most likely come from another caller's registers.
func (g *Graph) follow(s *site, w word) bool {
	if g.offered[way{s, w.bits()}] {
		return true
	}
	to := location{s.frame, w.bits()}
	if s.step.ending == calls {
		to = g.call(s, w.bits())
	} else if back, found := g.returnTo(s.frame, w.bits()); found && (w&linked != 0 || back.frame == g.frames[s.frame].parent) {
		to = back
	} else if w&linked != 0 && g.shares && s.frame != 0 {
		return false
	}
	g.offer(s, destination{w.bits(), to})
	return true
}

func (g *Graph) offer(s *site, d destination) {
	if !g.offered[way{s, d.offset}] {
		g.offered[way{s, d.offset}], s.ways = true, append(s.ways, d)
		g.reach(d.to, s.leaving)
	}
}

// offerGuesses gives the sites that must guess what they have not had yet. It stops at a call
// with new callees, so that the next one knows which of those guess in turn.
func (g *Graph) offerGuesses() {
	for _, s := range g.guessing {
		frames := len(g.frames)
		for list := range numGuesses {
			offsets, seen := g.guesses[list].offsets, &s.guessed[list]
			for g.effort++; s.guessesFrom[list] && *seen < len(offsets) && !g.isSpent(); *seen++ {
				g.follow(s, address(offsets[*seen]))
			}
		}
		if len(g.frames) > frames {
			return
		}
	}
}
