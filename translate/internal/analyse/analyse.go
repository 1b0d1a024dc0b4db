// Package analyse reasons about the conditions under which a lane does things.
//
// Going forward, it expresses each boolean and each block's path as a function
// of atoms: comparisons, loop phis, and for each Any "some other lane says yes".
// Going backward, it finds each value's demand, the condition under which a lane
// needs it. A masked write whose old value is never in demand loses its mask.
//
// The same facts prove lanes independent. A lane that runs alone leaves the
// wave's path only at a branch that other lanes decide. If from there both
// paths meet again with no effect in this lane, and with the same values in
// demand, nobody can tell.
package analyse

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Dependence is a reason why one lane cannot run without the others.
type Dependence struct {
	Site   uint32
	Reason string
}

// Analysis holds what is known of a function. It keeps its storage between uses.
type Analysis struct {
	diagrams
	u   *unit.Unit
	dom ir.Dominators

	logic
	demands
	walker
	votes
	rewriter ir.Rewriter
}

// Run finds the conditions of f. Follow it with Alone or Together, and then Apply.
func (a *Analysis) Run(u *unit.Unit, f *ir.Func) {
	a.u, a.bools = u, a.bools[:0]
	for v := range f.Insts {
		if f.Insts[v].Type == ir.Bool {
			a.bools = append(a.bools, ir.Value(v))
		}
	}
	a.reset(f, len(a.bools)+len(f.Blocks))
	a.dom.Build(f)
	a.findHelpers()
	a.findLogic()
	a.hopeless = a.spent()
}

// Alone prepares to run each lane by itself. If that would be inexact, it returns why, and false.
func (a *Analysis) Alone() (Dependence, bool) {
	a.dependence = Dependence{}
	if !a.hopeless {
		a.findDemands(true)
	}
	if !a.spent() && a.dependence.Reason == "" {
		a.checkAbsentLanes()
		a.checkBranches()
	}
	if a.spent() {
		a.dependence = Dependence{a.u.Program.Entry, "the program's masks are too intricate to prove its lanes independent"}
	}
	return a.dependence, a.dependence.Reason == ""
}

// Together prepares to run the wave's lanes in step.
func (a *Analysis) Together() {
	if a.hopeless {
		a.alone = false
		return
	}
	if a.spent() {
		// What was remembered past the limit is wrong.
		clear(a.memos)
	}
	a.steps = 0
	a.findDemands(false)
	a.hopeless = a.spent()
}

// depend records a dependence, unless one at an earlier instruction is known.
func (a *Analysis) depend(site uint32, reason string) {
	if a.dependence.Reason == "" || site < a.dependence.Site {
		a.dependence = Dependence{site, reason}
	}
}
