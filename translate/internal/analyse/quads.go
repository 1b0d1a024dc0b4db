package analyse

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
)

// A pixel shader's wave may be a single quad, in which Any is QuadAny. So a
// branch that a lane cannot take alone, such as the one that ends a quad whose
// pixels are all dropped, can be left to the quad, and the others to each lane.

// voteRounds bounds the search, since each vote can call for more around it.
const voteRounds = 4

type votes struct {
	// voting says that a branch which fails its check is to get a vote, and stuck that one could not.
	voting, stuck bool
	// voted counts the votes, and the early ends that were taken out. Once there is one, the analysis
	// is of edited, in which each has become a QuadAny or true. plainVotes counts those that needed no walk.
	voted, plainVotes int
	edited            ir.Func
	ending            ending
	// skipped lists those early ends, from the last to the first.
	skipped []skippedEnd
	// needsQuad marks the blocks that dominate an operation on the quad.
	needsQuad []bool
	// shared marks each Any that serves more than the branch of its own block.
	shared []bool
	// covered is the Covered value if the helper lanes have nothing to do, and otherwise None.
	covered ir.Value
}

// proveInQuads is prove for a stage that runs in quads, to which it may leave some branches.
func (a *Analysis) proveInQuads() Proof {
	original := a.f
	a.voting, a.stuck, a.voted, a.shared = true, false, 0, a.shared[:0]
	first := a.voteAroundQuads()
	proof := a.prove()
	if first.Reason != "" && (proof.Dependence.Reason == "" || first.Site < proof.Dependence.Site) {
		proof.Dependence = first
	}
	for round, seen := 1, a.plainVotes; !proof.Independent && !a.stuck && a.voted > seen && round < voteRounds; round++ {
		seen = a.voted
		a.findConditions(a.f)
		proof.Independent = a.prove().Independent
	}
	a.voting = false
	if !proof.Independent && a.voted > 0 {
		a.skipped = a.skipped[:0]
		a.findConditions(original)
	}
	return proof
}

// voteAroundQuads gives a vote to each branch that can skip an operation on the quad, and returns the first.
// No proof would pass those, and this spares trying.
func (a *Analysis) voteAroundQuads() (first Dependence) {
	f := a.f
	a.plainVotes, a.needsQuad = 0, ir.Cleared(a.needsQuad, len(f.Blocks))
	last := ir.NoBlock // that an operation on the quad can follow
	for _, v := range a.acts {
		if in := f.At(v); a.inQuad(in) {
			a.needsQuad[in.Block], last = true, max(last, in.Block)
			for loop := f.Blocks[in.Block].Loop; loop != ir.NoBlock; loop = f.Blocks[loop].Outer {
				last = max(last, f.Blocks[loop].End+1)
			}
		}
	}
	for b := ir.BlockID(len(f.Blocks) - 1); b > 0 && !a.hopeless; b-- {
		block := &f.Blocks[b]
		switch inside := block.Succs[0]; {
		case block.Kind != ir.Branch || b >= last || a.skipEnd(b):
		case inside > b && a.needsQuad[inside] && len(f.Blocks[inside].Preds) == 1 && a.isInDoubt(b) && a.leaveToQuad(b):
			first = Dependence{block.Site, actsOnIdleLanes}
		case a.u.Device.Quirks.Has(quirk.HelperLoops) && a.leavesLoop(b) && a.isInDoubt(b) && a.leaveToQuad(b):
			first = Dependence{block.Site, "the driver would not keep its helpers in the loop"}
		}
		a.needsQuad[a.dom.Parent(b)] = a.needsQuad[a.dom.Parent(b)] || a.needsQuad[b]
	}
	if a.plainVotes, a.stuck = a.voted, false; a.voted > 0 {
		a.findConditions(a.f)
	}
	return first
}

// leavesLoop reports whether one side of a block's branch lies outside its loop.
func (a *Analysis) leavesLoop(b ir.BlockID) bool {
	block := &a.f.Blocks[b]
	return !a.f.Encloses(block.Loop, block.Succs[0]) || !a.f.Encloses(block.Loop, block.Succs[1])
}

// leaveToQuad turns the condition of a block's branch into a vote, and reports whether it could.
func (a *Analysis) leaveToQuad(b ir.BlockID) bool {
	if a.stuck = !a.isOwnVote(b); a.stuck {
		return false
	}
	in := a.edit(b)
	in.Op, in.Varying, in.Block = ir.QuadAny, true, b
	return true
}

// isOwnVote reports whether a block's branch is on an Any that serves nothing else, and in which absent lanes have no say.
func (a *Analysis) isOwnVote(b ir.BlockID) bool {
	if len(a.shared) == 0 {
		a.findShared()
	}
	v := a.f.Blocks[b].Cond
	return a.f.Op(v) == ir.Any && !a.shared[v] && a.implies(a.value[a.f.Arg(v, 0)], a.present)
}

// edit returns the condition of a block's branch, for the caller to change.
func (a *Analysis) edit(b ir.BlockID) *ir.Inst {
	if a.voted++; a.voted == 1 {
		a.f.Fork(&a.edited)
		a.f = &a.edited
	}
	v := a.f.Blocks[b].Cond
	if int(v) < len(a.instead) {
		a.instead[v] = ir.None
	}
	return a.f.At(v)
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
		if in := f.At(v); !in.Op.IsFloat() && (in.Op != ir.Not || a.shared[v]) {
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
	if slices.ContainsFunc(a.acts, func(v ir.Value) bool { return a.inQuad(a.f.At(v)) }) {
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
