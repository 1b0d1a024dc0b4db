package analyse

import (
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A pixel shader's wave may be a single quad, in which Any is QuadAny. So a
// branch that a lane cannot take alone, such as the one that ends a quad whose
// pixels are all dropped, can be left to the quad, and the others to each lane.

// voteRounds bounds the search, since each vote can call for more around it.
const voteRounds = 4

type votes struct {
	// voting says that a branch which fails its check is to get a vote, and stuck that one could not.
	voting, stuck bool
	voted         []vote
	// shared marks each Any that serves more than the branch of its own block.
	shared []bool
	// covered is the Covered value if the helper lanes have nothing to do, and otherwise None.
	covered ir.Value
}

// A vote is an Any that has been turned into a QuadAny, and its earlier block.
type vote struct {
	value ir.Value
	block ir.BlockID
}

// AloneInQuads is Alone for a pixel shader, some of whose branches it may leave to the quad.
func (a *Analysis) AloneInQuads() (Dependence, bool) {
	a.voting, a.stuck, a.voted, a.shared = true, false, a.voted[:0], a.shared[:0]
	dependence, independent := a.Alone()
	for round, seen := 1, 0; !independent && !a.stuck && len(a.voted) > seen && round < voteRounds; round++ {
		seen = len(a.voted)
		a.Run(a.u, a.f)
		_, independent = a.Alone()
	}
	if a.voting = false; independent || len(a.voted) == 0 {
		return dependence, independent
	}
	for _, v := range a.voted {
		in := a.f.At(v.value)
		in.Op, in.Varying, in.Block = ir.Any, false, v.block
	}
	a.Run(a.u, a.f)
	return dependence, false
}

// leaveToQuad turns the condition of a block's branch into a vote, and reports whether it could.
func (a *Analysis) leaveToQuad(b ir.BlockID) bool {
	if len(a.shared) == 0 {
		a.findShared()
	}
	v := a.f.Blocks[b].Cond
	in := a.f.At(v)
	if a.stuck = in.Op != ir.Any || a.shared[v] || !a.implies(a.value[in.Args[0]], a.present); a.stuck {
		return false
	}
	a.voted = append(a.voted, vote{v, in.Block})
	in.Op, in.Varying, in.Block, a.instead[v] = ir.QuadAny, true, b, ir.None
	return true
}

func (a *Analysis) findShared() {
	f := a.f
	a.shared = ir.Cleared(a.shared, len(f.Insts))
	for b := range f.Blocks {
		block := &f.Blocks[b]
		a.shared[block.Exec] = true
		a.shared[block.Cond] = a.shared[block.Cond] || block.Cond < block.Body || block.Cond >= block.Last
	}
	for v := f.Next() - 1; v > ir.None; v-- {
		// A branch on a Not leaves that behind unused.
		if f.Op(v) != ir.Not || a.shared[v] {
			for _, arg := range f.Args(v) {
				a.shared[arg] = true
			}
		}
	}
}

// findHelpers notes whether a pixel shader has no use for its helper lanes.
func (a *Analysis) findHelpers() {
	if a.covered = ir.None; a.u.Context.Stage != program.StagePixel {
		return
	}
	inQuad := func(v ir.Value) bool { return a.inQuad(a.f.At(v)) }
	// A vote that was left to the quad is only among the booleans.
	if slices.ContainsFunc(a.f.Pinned, inQuad) || slices.ContainsFunc(a.bools, inQuad) {
		return
	}
	for _, v := range a.bools {
		if a.f.Op(v) == ir.Covered {
			a.covered = v
		}
	}
}

// SkipsHelpers reports whether the function that Apply gives holds for covered pixels only.
func (a *Analysis) SkipsHelpers() bool { return a.alone && a.covered != ir.None }
