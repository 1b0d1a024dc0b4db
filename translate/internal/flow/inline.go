package flow

import (
	"fmt"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

type inliner struct {
	// nodes holds the blocks in the order in which they were found: the exit, the entry, the rest.
	nodes  []Block
	own    []ir.BlockID // by step, for frame 0
	copied map[location]ir.BlockID
	todo   []pendingBlock
	size   int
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
	g.nodes, g.todo, g.size = g.nodes[:0], g.todo[:0], 0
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
			g.refuseSize(next.offset)
			return false
		}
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
		block.Succs[0] = g.throughBarrier(last, g.blockAt(location{p.frame, last.onward}))
	case retries:
		again := g.blockAt(location{p.frame, last.offset})
		if g.Shared.Wanted {
			again = g.throughBarrier(last, again)
		}
		block.Kind, block.Succs = Branch, [2]ir.BlockID{again, g.blockAt(location{p.frame, last.onward})}
	case calls, jumpsIndirect:
		block.Succs[0] = g.dispatch(location{p.frame, last.offset})
	case branchesIndirect:
		block.Succs = [2]ir.BlockID{g.dispatch(location{p.frame, last.offset}), g.blockAt(location{p.frame, last.onward})}
		if block.Succs[0] != block.Succs[1] {
			block.Kind = Branch
		}
	}
	g.nodes[p.block] = block
}

// throughBarrier returns a block that leads to another by way of the shared barrier.
func (g *Graph) throughBarrier(s *step, resume ir.BlockID) ir.BlockID {
	key := uint32(len(g.resumes))
	if g.resumes = append(g.resumes, resume); s.ending != meets {
		key += Yielded
	}
	return g.synthetic(s.offset, SetSelector, key, g.meet, ir.NoBlock)
}

func (g *Graph) refuseSize(site uint32) {
	g.report.Refuse(site, fmt.Sprintf("with its callees the program has more than %d instructions, the limit", MaxInstructions))
}
