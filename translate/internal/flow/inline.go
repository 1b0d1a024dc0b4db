package flow

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// copyBudget is how many instructions calls may copy. Past it, and where a
// function calls itself, callers share one copy, which picks its way back by
// the return address.
const copyBudget = 40_000

// A frame is one copy of a function. Frame 0 is the program's own code.
type frame struct {
	start   uint32
	parent  int32
	returns []destination
}

type destination struct {
	offset uint32
	block  ir.BlockID
}

type location struct {
	frame  int32
	offset uint32
}

type inliner struct {
	// nodes holds the blocks in the order in which they were found: the exit, the entry, the rest.
	nodes  []Block
	frames []frame
	own    []ir.BlockID // by step, for frame 0
	copied map[location]ir.BlockID
	todo   []pendingBlock
	// computedJumps wait until every way back from their frame is known.
	computedJumps []pendingBlock
	size          int
	// end is where a wave goes when it ends. With one barrier, meet is that, and
	// resumes lists where it can lead, by selector.
	end, meet ir.BlockID
	resumes   []ir.BlockID
}

type pendingBlock struct {
	location
	block ir.BlockID
}

const (
	exitNode  ir.BlockID = 0
	entryNode ir.BlockID = 1
)

func (g *Graph) add(b Block) ir.BlockID {
	g.nodes = append(g.nodes, b)
	return ir.BlockID(len(g.nodes) - 1)
}

// synthetic adds an empty block that reports its faults at site.
func (g *Graph) synthetic(site uint32, kind Kind, key uint32, taken, otherwise ir.BlockID) ir.BlockID {
	return g.add(Block{Start: site, End: site, Kind: kind, Key: key, Succs: [2]ir.BlockID{taken, otherwise}})
}

// blockAt returns the block at a leader in a frame, and queues it if it is new.
func (g *Graph) blockAt(at location) ir.BlockID {
	if at.offset == nowhere {
		return g.end
	}
	own := &g.own[g.index[at.offset/4]-1]
	b := *own
	if at.frame != 0 {
		b = g.copied[at]
	}
	if b != exitNode {
		return b
	}
	b = g.add(Block{})
	if at.frame == 0 {
		*own = b
	} else {
		g.copied[at] = b
	}
	g.todo = append(g.todo, pendingBlock{at, b})
	return b
}

// inline links the blocks, with a copy of the callee for each call.
func (g *Graph) inline() bool {
	entry := g.u.Program.Entry
	g.nodes, g.todo, g.computedJumps, g.size = g.nodes[:0], g.todo[:0], g.computedJumps[:0], 0
	g.frames = append(g.frames[:0], frame{start: entry, parent: -1})
	g.own = ir.Cleared(g.own, len(g.steps))
	if g.copied == nil {
		g.copied = map[location]ir.BlockID{}
	}
	clear(g.copied)
	g.synthetic(entry, Exit, 0, ir.NoBlock, ir.NoBlock)
	g.synthetic(entry, Jump, 0, ir.NoBlock, ir.NoBlock)
	first := g.blockAt(location{0, entry})
	g.nodes[entryNode].Succs[0], g.end = first, exitNode
	if g.Shared.Wanted {
		g.meet = g.synthetic(entry, Meet, 0, ir.NoBlock, exitNode)
		g.end = g.synthetic(entry, SetSelector, Ended, g.meet, ir.NoBlock)
		g.nodes[entryNode].Kind, g.nodes[entryNode].Succs[0] = Launch, g.meet
		g.resumes = append(g.resumes[:0], g.end, first)
	}
	for len(g.todo) > 0 {
		next := g.todo[len(g.todo)-1]
		g.todo = g.todo[:len(g.todo)-1]
		if g.link(next); g.size > MaxInstructions {
			g.report.Refuse(next.offset, fmt.Sprintf("with its callees the program has more than %d instructions, the limit", MaxInstructions))
			return false
		}
	}
	for _, jump := range g.computedJumps {
		to := g.dispatch(jump.offset, g.jumpDestinations(jump.location))
		g.nodes[jump.block].Succs[0] = to
	}
	if g.Shared.Wanted {
		resume := search(g.resumes, 0, func(key uint32, below, above ir.BlockID) ir.BlockID {
			return g.synthetic(entry, TestSelector, key, below, above)
		})
		if len(g.Shared.Polls) > 0 {
			resume = g.synthetic(entry, Hold, 0, g.meet, resume)
		}
		g.nodes[g.meet].Succs[0] = resume
	}
	return true
}

func (g *Graph) link(p pendingBlock) {
	block, last, count := g.straight(p.offset)
	g.size += count
	switch last.ending {
	case goesOn:
		block.Succs[0] = g.blockAt(location{p.frame, last.onward})
	case jumps:
		block.Succs[0] = g.blockAt(location{p.frame, last.target})
	case branches:
		block.Succs = [2]ir.BlockID{g.blockAt(location{p.frame, last.target}), g.blockAt(location{p.frame, last.onward})}
		if block.Succs[0] != block.Succs[1] {
			block.Kind = Branch
		}
	case stops:
		block.Succs[0] = g.end
	case meets, yields:
		key := uint32(len(g.resumes))
		if last.ending == yields {
			key += Yielded
		}
		block.Succs[0] = g.synthetic(last.offset, SetSelector, key, g.meet, ir.NoBlock)
		g.resumes = append(g.resumes, g.blockAt(location{p.frame, last.onward}))
	case callsDirect:
		block.Succs[0] = g.call(p.frame, last, last.target).block
	case callsIndirect:
		var callees []destination
		for _, to := range g.destinations(last.offset) {
			callees = append(callees, g.call(p.frame, last, to))
		}
		block.Succs[0] = g.dispatch(last.offset, callees)
	case jumpsIndirect:
		for _, to := range g.destinations(last.offset) {
			g.blockAt(location{p.frame, to})
		}
		g.computedJumps = append(g.computedJumps, pendingBlock{location{p.frame, last.offset}, p.block})
	}
	g.nodes[p.block] = block
}

// call returns the entry of the copy of a function that a call goes to.
func (g *Graph) call(caller int32, s *step, start uint32) destination {
	callee := caller
	for callee > 0 && g.frames[callee].start != start {
		callee = g.frames[callee].parent
	}
	if callee <= 0 && g.size > g.Instructions+copyBudget {
		callee = 1 + int32(slices.IndexFunc(g.frames[1:], func(f frame) bool { return f.start == start }))
	}
	if callee <= 0 {
		callee = int32(len(g.frames))
		g.frames = append(g.frames, frame{start: start, parent: caller})
	}
	back := destination{s.next(), g.blockAt(location{caller, s.onward})}
	if f := &g.frames[callee]; slices.ContainsFunc(f.returns, func(d destination) bool { return d.offset == back.offset }) {
		// The return address could not tell two copies of this call apart.
		callee = int32(len(g.frames))
		g.frames = append(g.frames, frame{start: start, parent: caller})
	}
	g.frames[callee].returns = append(g.frames[callee].returns, back)
	return destination{start, g.blockAt(location{callee, start})}
}

func (g *Graph) jumpDestinations(at location) (all []destination) {
	set := g.targets[at.offset]
	for _, a := range set.known {
		if a != link && !g.inCode(int64(a)) {
			return nil
		}
	}
	for _, to := range g.destinations(at.offset) {
		all = append(all, destination{to, g.blockAt(location{at.frame, to})})
	}
	if set.open || slices.Contains(set.known, link) {
		all = append(all, g.frames[at.frame].returns...)
	}
	return all
}

// dispatch returns a block that goes to whichever destination a computed jump named.
func (g *Graph) dispatch(site uint32, all []destination) ir.BlockID {
	if len(all) == 0 {
		g.report.Refuse(site, "it goes to an address that is computed at run time and is not in the program; "+
			"if that is a fetch shader, supply it with the program")
		return exitNode
	}
	next := all[len(all)-1].block
	for _, d := range slices.Backward(all[:len(all)-1]) {
		if d.block != next {
			next = g.synthetic(site, TestTarget, d.offset, d.block, next)
		}
	}
	return next
}
