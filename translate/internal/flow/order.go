package flow

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// orderer sorts the blocks by taking the graph apart into strongly connected
// components, and each of those again without its header.
type orderer struct {
	marks []mark
	// region numbers each set of blocks that is taken apart.
	region int32
	visits int32
	// pending holds the components that wait to be placed, each as its blocks
	// and then their number.
	pending []ir.BlockID
	stack   []ir.BlockID
	calls   []visit
	sorted  []ir.BlockID
	inbound []edge
}

type mark struct {
	region, index, low int32
	stacked            bool
	// firstIn starts the list, in inbound, of the edges that were ever led to the block.
	firstIn int32
	place   ir.BlockID
}

type edge struct {
	from ir.BlockID
	side uint8
	next int32
}

type visit struct {
	block ir.BlockID
	side  int
}

func (g *Graph) order() bool {
	g.marks, g.inbound = ir.Cleared(g.marks, len(g.nodes)), append(g.inbound[:0], edge{})
	g.region, g.visits, g.pending, g.sorted = 0, 0, g.pending[:0], g.sorted[:0]
	g.marks[exitNode].region = -1
	g.components(entryNode, true)
	if !g.place(0, ir.NoBlock, 0) {
		return false
	}
	g.append(exitNode, ir.NoBlock)

	g.Blocks = g.Blocks[:0]
	for _, n := range g.sorted {
		g.Blocks = append(g.Blocks, g.nodes[n])
		block := &g.Blocks[len(g.Blocks)-1]
		for i, s := range block.Targets() {
			block.Succs[i] = g.marks[s].place
		}
	}
	for b := range slices.Backward(g.Blocks) {
		block := &g.Blocks[b]
		if block.Loop == ir.NoBlock {
			continue
		}
		if g.addWrites(&g.Blocks[block.Loop].Writes, block); block.Loop == ir.BlockID(b) && block.Outer != ir.NoBlock {
			g.Blocks[block.Outer].Writes.AddAll(&block.Writes)
		}
	}
	return true
}

func (g *Graph) append(n, loop ir.BlockID) ir.BlockID {
	at := ir.BlockID(len(g.sorted))
	g.marks[n].place, g.nodes[n].Loop = at, loop
	g.sorted = append(g.sorted, n)
	return at
}

// components pushes the components that root reaches within its region, the
// last in order first. With record set it also lists the edges into each block.
func (g *Graph) components(root ir.BlockID, record bool) {
	region := g.marks[root].region
	enter := func(b ir.BlockID) {
		g.visits++
		m := &g.marks[b]
		m.index, m.low, m.stacked = g.visits, g.visits, true
		g.stack, g.calls = append(g.stack, b), append(g.calls, visit{b, 0})
	}
	for enter(root); len(g.calls) > 0; {
		top := &g.calls[len(g.calls)-1]
		b, m := top.block, &g.marks[top.block]
		if targets := g.nodes[b].Targets(); top.side < len(targets) {
			side := top.side
			top.side++
			if record {
				g.lead(b, side, targets[side])
			}
			switch s := &g.marks[targets[side]]; {
			case s.region != region:
			case s.index == 0:
				enter(targets[side])
			case s.stacked:
				m.low = min(m.low, s.index)
			}
			continue
		}
		if g.calls = g.calls[:len(g.calls)-1]; len(g.calls) > 0 {
			caller := &g.marks[g.calls[len(g.calls)-1].block]
			caller.low = min(caller.low, m.low)
		}
		if m.low == m.index {
			first := len(g.stack) - 1
			for g.stack[first] != b {
				first--
			}
			for _, member := range g.stack[first:] {
				g.marks[member].stacked = false
			}
			g.pending = append(append(g.pending, g.stack[first:]...), ir.BlockID(len(g.stack)-first))
			g.stack = g.stack[:first]
		}
	}
}

// lead points one side of a block at another block.
func (g *Graph) lead(from ir.BlockID, side int, to ir.BlockID) {
	g.nodes[from].Succs[side] = to
	g.inbound = append(g.inbound, edge{from, uint8(side), g.marks[to].firstIn})
	g.marks[to].firstIn = int32(len(g.inbound) - 1)
}

// edgesInto lists the edges that lead to b now.
func (g *Graph) edgesInto(b ir.BlockID, yield func(from ir.BlockID, side int)) {
	for i := g.marks[b].firstIn; i != 0; i = g.inbound[i].next {
		if e := g.inbound[i]; g.nodes[e.from].Succs[e.side] == b {
			yield(e.from, int(e.side))
		}
	}
}

// insert adds an empty block in a region.
func (g *Graph) insert(region int32, site uint32, kind Kind, key uint32, succs ...ir.BlockID) ir.BlockID {
	b := g.synthetic(site, kind, key, ir.NoBlock, ir.NoBlock)
	g.marks = append(g.marks, mark{region: region})
	for side, s := range succs {
		g.lead(b, side, s)
	}
	return b
}

// place appends the pending components above base, all of which lie in the given loop.
func (g *Graph) place(base int, loop ir.BlockID, depth int) bool {
	for len(g.pending) > base {
		end := len(g.pending) - 1
		start := end - int(g.pending[end])
		members := g.pending[start:end]
		g.pending = g.pending[:start]
		if first := members[0]; len(members) == 1 && !slices.Contains(g.nodes[first].Targets(), first) {
			g.append(first, loop)
		} else if !g.placeLoop(members, loop, depth+1) {
			return false
		}
	}
	return true
}

func (g *Graph) placeLoop(members []ir.BlockID, outer ir.BlockID, depth int) bool {
	if depth > MaxLoopDepth {
		g.report.Refuse(g.nodes[members[0]].Start, fmt.Sprintf("loops nest more than %d deep, the limit", MaxLoopDepth))
		return false
	}
	g.region++
	region := g.region
	for _, b := range members {
		g.marks[b].region, g.marks[b].index = region, 0
	}
	entries := members[:0]
	for _, b := range members {
		entered := false
		g.edgesInto(b, func(from ir.BlockID, _ int) { entered = entered || g.marks[from].region != region })
		if entered {
			entries = append(entries, b)
		}
	}
	header := entries[0]
	if len(entries) > 1 {
		header = g.funnel(entries, region, outer)
	}
	// One block outside the loop leads to its header.
	preheader := g.insert(-1, g.nodes[header].Start, Jump, 0)
	g.edgesInto(header, func(from ir.BlockID, side int) {
		if g.marks[from].region != region {
			g.lead(from, side, preheader)
		}
	})
	g.lead(preheader, 0, header)
	g.append(preheader, outer)

	at := g.append(header, ir.BlockID(len(g.sorted)))
	g.marks[header].region = -1
	base := len(g.pending)
	for side := range g.nodes[header].Targets() {
		if s := g.nodes[header].Succs[side]; g.marks[s].region == region && g.marks[s].index == 0 {
			g.components(s, false)
		}
	}
	ok := g.place(base, at, depth)
	g.nodes[header].Outer, g.nodes[header].Last = outer, ir.BlockID(len(g.sorted)-1)
	return ok
}

// funnel gives a loop with several entries a single header, which goes to the
// entry that the selector names. Every edge to an entry sets that and goes there.
func (g *Graph) funnel(entries []ir.BlockID, region int32, outer ir.BlockID) ir.BlockID {
	site := g.nodes[entries[0]].Start
	header := g.insert(region, site, Jump, 0)
	for key, entry := range entries {
		inside := g.insert(region, site, SetSelector, uint32(key), header)
		outside := g.insert(-1, site, SetSelector, uint32(key), header)
		g.edgesInto(entry, func(from ir.BlockID, side int) {
			if g.marks[from].region == region {
				g.lead(from, side, inside)
			} else {
				g.lead(from, side, outside)
			}
		})
		g.append(outside, outer)
	}
	g.lead(header, 0, search(entries, 0, func(key uint32, below, above ir.BlockID) ir.BlockID {
		return g.insert(region, site, TestSelector, key, below, above)
	}))
	return header
}

// search returns a binary search for the selector among targets, the first of which has the given key.
func search(targets []ir.BlockID, key uint32, test func(key uint32, below, above ir.BlockID) ir.BlockID) ir.BlockID {
	if len(targets) == 1 {
		return targets[0]
	}
	half := uint32(len(targets) / 2)
	return test(key+half, search(targets[:half], key, test), search(targets[half:], key+half, test))
}
