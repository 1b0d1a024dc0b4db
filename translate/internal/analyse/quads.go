package analyse

import (
	"slices"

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
	// voted counts the votes. Once there is one, the analysis is of edited, in which each has become a QuadAny.
	voted  int
	edited ir.Func
	// shared marks each Any that serves more than the branch of its own block.
	shared []bool
	// covered is the Covered value if the helper lanes have nothing to do, and otherwise None.
	covered ir.Value
}

// proveInQuads is prove for a stage that runs in quads, to which it may leave some branches.
func (a *Analysis) proveInQuads() Proof {
	original := a.f
	a.voting, a.stuck, a.voted, a.shared = true, false, 0, a.shared[:0]
	proof := a.prove()
	for round, seen := 1, 0; !proof.Independent && !a.stuck && a.voted > seen && round < voteRounds; round++ {
		seen = a.voted
		a.findConditions(a.f)
		proof.Independent = a.prove().Independent
	}
	a.voting = false
	if !proof.Independent && a.voted > 0 {
		a.findConditions(original)
	}
	return proof
}

// leaveToQuad turns the condition of a block's branch into a vote, and reports whether it could.
func (a *Analysis) leaveToQuad(b ir.BlockID) bool {
	if len(a.shared) == 0 {
		a.findShared()
	}
	v := a.f.Blocks[b].Cond
	a.stuck = a.f.Op(v) != ir.Any || a.shared[v] || !a.implies(a.value[a.f.Arg(v, 0)], a.present)
	if a.stuck {
		return false
	}
	if a.voted++; a.voted == 1 {
		a.f.Fork(&a.edited)
		a.f = &a.edited
	}
	in := a.f.At(v)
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
	if a.covered = ir.None; !a.u.Stage.Quads {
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

// SkipsHelpers reports whether the function that Copy gives holds for covered pixels only.
func (n Needs) SkipsHelpers() bool { return n.alone && n.a.covered != ir.None }
