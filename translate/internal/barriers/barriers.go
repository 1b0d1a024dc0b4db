// Package barriers decides whether a program's barriers can stay where they are.
//
// The hardware counts the waves that arrive at any s_barrier, and lets a wave run while
// another spins. Vulkan needs every invocation at the same barrier, and promises another
// subgroup progress only there. A program that needs more gets a [flow.SharedBarrier].
package barriers

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/ordering"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Checker keeps its storage between uses.
type Checker struct{ ordering ordering.Ordering }

// Check returns what a program needs, given its graph and its IR, in which only the wave's own branches are left.
func (c *Checker) Check(u *unit.Unit, g *flow.Graph, f *ir.Func) flow.SharedBarrier {
	if u.Waves() == 1 {
		return flow.SharedBarrier{}
	}
	polls := append(c.ordering.Polls(f), g.Waits...)
	slices.Sort(polls)
	polls = withoutHostWaits(u, g, f, polls)
	return flow.SharedBarrier{Wanted: len(polls) > 0 || g.HasBarrier && (u.Partial || wavesCanPart(f)), Polls: polls}
}

// wavesCanPart reports whether the waves of a workgroup may come to a barrier
// by different ways, or some of them not at all.
func wavesCanPart(f *ir.Func) bool {
	// own marks the values that can differ between waves, and parted the blocks that only some may run.
	own, parted := make([]bool, len(f.Insts)), make([]bool, len(f.Blocks))
	for again := true; again; {
		again = false
		until := ir.NoBlock // ways stay apart until no edge passes over a block
		for b := range ir.BlockID(len(f.Blocks)) {
			block := &f.Blocks[b]
			if f.IsHeader(b) && parted[b] {
				until = max(until, block.End+1)
			}
			parted[b] = parted[b] || b < until
			for v := block.First; v < block.Last; v++ {
				in := f.At(v)
				if in.Op == ir.Barrier && parted[b] {
					return true
				}
				differs := in.Op == ir.WaveID || in.Op.Is(ir.CrossLane) || in.Op == ir.Phi && b <= until
				for _, a := range f.Args(v) {
					differs = differs || own[a]
				}
				if differs && !own[v] {
					own[v], again = true, again || block.Loop != ir.NoBlock || int(b) == len(f.Blocks)-1
				}
			}
			if !parted[b] && !own[block.Cond] {
				continue
			}
			for _, s := range block.Targets() {
				until = max(until, s)
				// A loop that a wave can leave, or go round, by itself is parted throughout.
				for loop := block.Loop; loop != ir.NoBlock && (s == loop || !f.Encloses(loop, s)); loop = f.Blocks[loop].Outer {
					again = again || !parted[loop]
					parted[loop], until = true, max(until, f.Blocks[loop].End+1)
					if s == loop {
						break
					}
				}
			}
		}
	}
	return false
}
