package flow

import (
	"cmp"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// dispatch returns a block that goes where a call or a computed jump leads. Unless its
// pointer is sure to match one of its ways, the pointer is compared with each.
func (g *Graph) dispatch(at location) ir.BlockID {
	s := g.sites[at]
	otherwise := ir.NoBlock
	switch {
	case s.otherwise != nil:
		otherwise = g.blockAt(*s.otherwise)
	case len(s.ways) == 0 && s.pointer.concernsCode() && s.pointer.doubt&foreign == 0:
		g.report.Refuse(s.offset, "it goes to an address that is computed from the program's own, but is outside the program or cannot be followed; "+
			"a jump table needs an index with a bound, and must be part of the code that is supplied")
		return exitNode
	case len(s.ways) == 0:
		g.report.Refuse(s.offset, "it goes to an address that is computed at run time and is not in the program; "+
			"if that is a fetch shader or a second part, supply it with the program")
		return exitNode
	case s.unsure:
		otherwise = g.end
	}
	// A compiler's functions return to their callers, whatever way the address takes through the stack.
	if trusted := s.returns && g.u.Program.Kernel != nil; s.unsure && !trusted && s.otherwise == nil {
		g.report.Warn(s.offset, reflection.WarnCodeAddress,
			"its target is not known until run time; it is compared with the addresses that the program makes, and a wave whose target is none of them ends")
	} else if s.otherwise != nil && s.pointer.doubt&lost != 0 {
		g.report.Warn(s.offset, reflection.WarnCodeAddress,
			"its target is not known until run time; one that is none of the addresses that the program makes is taken for the code that was supplied with it")
	}
	ways := slices.SortedFunc(slices.Values(s.ways), func(a, b destination) int { return cmp.Compare(a.offset, b.offset) })
	if otherwise == ir.NoBlock {
		// What matches no other way must be the first.
		otherwise, ways = g.blockAt(ways[0].to), ways[1:]
	}
	// The second part has an address of its own, so its offsets are not in order with the others.
	if second := slices.IndexFunc(ways, func(d destination) bool { return g.u.InSecondPart(d.offset) }); second > 0 {
		ways, otherwise = ways[:second], g.searchTargets(s.offset, ways[second:], otherwise)
	}
	return g.searchTargets(s.offset, ways, otherwise)
}

// searchTargets returns a binary search for the pointer among sorted ways, which package structure makes a switch of.
func (g *Graph) searchTargets(site uint32, ways []destination, otherwise ir.BlockID) ir.BlockID {
	if len(ways) == 0 {
		return otherwise
	}
	var taken ir.BlockID
	kind, key := TestTarget, ways[0].offset
	if half := len(ways) / 2; half > 1 {
		kind, key = TestTargetBelow, ways[half].offset
		taken, otherwise = g.searchTargets(site, ways[:half], otherwise), g.searchTargets(site, ways[half:], otherwise)
	} else {
		taken, otherwise = g.blockAt(ways[0].to), g.searchTargets(site, ways[1:], otherwise)
	}
	if otherwise == taken {
		return taken
	}
	return g.synthetic(site, kind, key, taken, otherwise)
}
