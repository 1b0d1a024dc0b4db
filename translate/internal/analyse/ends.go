package analyse

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A pixel shader ends early when none of its pixels is left. If their quads still need dropped pixels, that takes
// a vote, and so then does every branch and loop around it. But the early end only saves time if such
// a pixel stays dropped on every way. Then it can be discarded there and go on as a helper, and the host saves the time.

// An ending is the search for a proof of that, at one branch.
type ending struct {
	branch ir.BlockID
	// dropped holds in the covered pixels that would take the early end.
	dropped, coverage cond
	// follows marks the blocks that the branch leads to within one iteration of its loops, and reached all that it leads to.
	follows, reached []bool
	// supposed lists what is taken to be false in those pixels, and tries counts all that was looked at.
	supposed []supposition
	tries    int
}

type supposition struct {
	value ir.Value
	when  times
}

// maxTries bounds the search.
const maxTries = 512

// times says which of a boolean's values are meant, since in a loop it has one for each iteration.
type times uint8

const (
	// fromNow is any that is used after the branch, and later any that is made in a later iteration.
	fromNow times = iota
	later
)

// A skippedEnd is an early end that was taken out: the value that was its vote, and each pixel's own say.
type skippedEnd struct {
	block      ir.BlockID
	vote, live ir.Value
}

// skipEnd takes out a block's branch if that is an early end which need not be taken, and reports whether it did.
func (a *Analysis) skipEnd(b ir.BlockID) bool {
	if !a.endsEarly(b) || !a.isInDoubt(b) || !a.isOwnVote(b) || !a.hasOtherExits(b) {
		return false
	}
	// If what all lanes share can drop them all, the code that follows may never have been meant to run, and could load from anywhere.
	if live := a.value[a.f.Arg(a.f.Blocks[b].Cond, 0)]; !a.implies(a.path[b], a.forgetLanes(live)) || !a.staysDropped(b) {
		return false
	}
	in := a.edit(b)
	a.skipped = append(a.skipped, skippedEnd{b, a.f.Blocks[b].Cond, in.Args[0]})
	in.Op, in.Args, in.Max, in.Block = ir.Const, [4]ir.Value{}, 1, 0
	return true
}

func (a *Analysis) endsEarly(b ir.BlockID) bool {
	end := &a.f.Blocks[a.f.Blocks[b].Succs[1]]
	return end.Kind == ir.Jump && a.f.Blocks[end.Succs[0]].Kind == ir.Exit
}

// hasOtherExits reports whether each loop around a block can be left by more than an early end.
func (a *Analysis) hasOtherExits(b ir.BlockID) bool {
	f := a.f
	end := f.Blocks[b].Succs[1]
	for loop := f.Blocks[b].Loop; loop != ir.NoBlock; loop = f.Blocks[loop].Outer {
		leaves := func(to ir.BlockID) bool { return to != end && !f.Encloses(loop, to) }
		body := f.Blocks[loop : f.Blocks[loop].End+1]
		if a.steps += len(body); !slices.ContainsFunc(body, func(from ir.Block) bool { return slices.ContainsFunc(from.Targets(), leaves) }) {
			return false
		}
	}
	return true
}

// staysDropped reports whether a pixel that does not vote to go on has no effect, whichever way it goes.
func (a *Analysis) staysDropped(b ir.BlockID) bool {
	f := a.f
	covered, survives := a.findDiscard()
	if survives == ir.None || f.Op(covered) != ir.Covered {
		return false
	}
	a.steps += (len(f.Blocks) + len(a.acts)) / 8
	e := &a.ending
	e.branch, e.coverage = b, a.value[covered]
	e.dropped = a.andNot(a.and(a.path[b], e.coverage), a.value[f.Arg(f.Blocks[b].Cond, 0)])
	top := b
	for loop := f.Blocks[b].Loop; loop != ir.NoBlock; loop = f.Blocks[loop].Outer {
		top = loop
	}
	e.follows, e.reached, e.supposed, e.tries = a.markOnward(b, e.follows), a.markOnward(top, e.reached), e.supposed[:0], 0
	return a.isFalse(survives, fromNow) && !a.spent()
}

// markOnward returns, in the storage of marks, which blocks b leads to without a back edge.
func (a *Analysis) markOnward(b ir.BlockID, marks []bool) []bool {
	marks = ir.Cleared(marks, len(a.f.Blocks))
	for marks[b] = true; int(b) < len(marks); b++ {
		for _, to := range a.f.Blocks[b].Targets() {
			marks[to] = marks[to] || marks[b] && to > b
		}
	}
	return marks
}

// findDiscard takes the condition of the discard apart. It gives None if dropping a pixel does not undo all its effects.
func (a *Analysis) findDiscard() (covered, survives ir.Value) {
	f := a.f
	for _, v := range a.acts {
		switch op := f.Op(v); {
		case op == ir.Discard:
			covered, survives = f.Survival(v)
		case op.Is(ir.Effect) && op != ir.Output && op != ir.Fence:
			return ir.None, ir.None
		}
	}
	return covered, survives
}

// isFalse reports whether a boolean is false in the dropped pixels. Around a loop it may rest on itself.
func (a *Analysis) isFalse(v ir.Value, when times) bool {
	e, in := &a.ending, a.f.At(v)
	if v == ir.False || slices.Contains(e.supposed, supposition{v, when}) {
		return true
	}
	if e.tries++; e.tries > maxTries {
		return false
	}
	before := len(e.supposed)
	e.supposed = append(e.supposed, supposition{v, when})
	var holds bool
	switch {
	case when == fromNow && in.Block <= e.branch:
		holds = a.excludes(e.dropped, a.value[v]) && (a.sharedLoop(in.Block) == ir.NoBlock || a.isFalse(v, later))
	case in.Op == ir.And:
		holds = a.operandIsFalse(in, 0, when) || a.operandIsFalse(in, 1, when)
	case in.Op == ir.Or:
		holds = a.operandIsFalse(in, 0, when) && a.operandIsFalse(in, 1, when)
	case in.Op == ir.Phi:
		holds = a.phiIsFalse(v, when)
	}
	if !holds {
		e.supposed = e.supposed[:before] // what was proved on the supposition goes with it
	}
	return holds
}

// sharedLoop returns the innermost loop around both a block and the branch.
func (a *Analysis) sharedLoop(b ir.BlockID) ir.BlockID {
	loop := a.f.Blocks[a.ending.branch].Loop
	for !a.f.Encloses(loop, b) {
		loop = a.f.Blocks[loop].Outer
	}
	return loop
}

func (a *Analysis) operandIsFalse(in *ir.Inst, i int, when times) bool {
	return a.isFalse(in.Args[i], a.within(a.sharedLoop(in.Block), in.Args[i], when))
}

// within returns the times of an operand that is used in a loop. One from outside it does not change with its iterations.
func (a *Analysis) within(loop ir.BlockID, operand ir.Value, when times) times {
	if loop == ir.NoBlock || !a.f.Encloses(loop, a.f.At(operand).Block) {
		return fromNow
	}
	return when
}

func (a *Analysis) phiIsFalse(v ir.Value, when times) bool {
	f, e, b := a.f, &a.ending, a.f.At(v).Block
	for i, p := range f.Blocks[b].Preds {
		operand, loop, along := f.Args(v)[i], a.sharedLoop(p), when
		switch {
		case p >= b && loop == b:
			along = fromNow // the iteration before a later one may be the present one
		case p < b && !e.follows[p] && (p < e.branch || f.Encloses(f.Blocks[e.branch].Loop, p)):
			along = later
		}
		if !e.reached[p] || a.excludes(a.and(e.coverage, a.edge(p, b, a.path, a.value)), a.value[operand]) {
			continue // the pixel cannot come that way, or none that does survives
		}
		if !a.isFalse(operand, a.within(loop, operand, along)) {
			return false
		}
	}
	return true
}
