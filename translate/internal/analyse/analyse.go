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
	// demands is for the way of running lanes that is being worked on, and parked for the other.
	demands
	parked     demands
	dependence Dependence
	walker
	votes
	rewriter  ir.Rewriter
	forwarder ir.Forwarder
}

// Run finds the conditions of f, which it does not change. What the other methods return holds until the next Run.
func (a *Analysis) Run(u *unit.Unit, f *ir.Func) {
	a.u, a.skipped = u, a.skipped[:0]
	a.findConditions(f)
}

func (a *Analysis) findConditions(f *ir.Func) {
	a.bools, a.acts = a.bools[:0], a.acts[:0]
	for v := range f.Insts {
		in := &f.Insts[v]
		if in.Type == ir.Bool {
			a.bools = append(a.bools, ir.Value(v))
		}
		if in.Op.Is(ir.Pinned) && in.Op != ir.Phi {
			a.acts = append(a.acts, ir.Value(v))
		}
	}
	a.reset(f, len(a.bools)+len(f.Blocks))
	a.dom.Build(f)
	a.findHelpers()
	a.findLogic()
	a.hopeless = a.spent()
}

// Needs says when each value is needed, for one way of running the lanes.
type Needs struct {
	a     *Analysis
	alone bool
}

// Proof is the outcome of trying to run each lane by itself.
type Proof struct {
	// Independent says that doing so is exact. Only then is Needs of use.
	Independent bool
	Needs       Needs
	// Dependence is why it is not. Where lanes are independent but for some
	// branches that each quad takes together, it is the first of those.
	Dependence Dependence
}

// Alone tries to prove that each lane can run by itself. Ask for it before [Analysis.Together].
func (a *Analysis) Alone() Proof {
	if a.u.Stage.Quads {
		return a.proveInQuads()
	}
	return a.prove()
}

func (a *Analysis) prove() Proof {
	a.dependence = Dependence{}
	if a.workOn(true); !a.hopeless {
		a.findDemands()
	}
	if !a.spent() && a.dependence.Reason == "" {
		a.checkAbsentLanes()
		a.checkBranches()
	}
	if a.spent() {
		a.dependence = Dependence{a.u.Program.Entry, "the program's masks are too intricate to prove its lanes independent"}
	}
	return Proof{a.dependence.Reason == "", Needs{a, true}, a.dependence}
}

// Together returns the needs of a wave whose lanes run in step, which is always exact.
func (a *Analysis) Together() Needs {
	if a.workOn(false); a.hopeless {
		return Needs{a, false}
	}
	if a.spent() {
		// What was remembered past the limit is wrong.
		clear(a.memos)
	}
	a.steps = 0
	a.findDemands()
	a.hopeless = a.spent()
	return Needs{a, false}
}

// workOn brings the demands of one way of running lanes to the front.
func (a *Analysis) workOn(alone bool) {
	if a.alone != alone {
		a.demands, a.parked = a.parked, a.demands
		a.alone = alone
	}
}

// depend records a dependence, unless one at an earlier instruction is known.
func (a *Analysis) depend(site uint32, reason string) {
	if a.dependence.Reason == "" || site < a.dependence.Site {
		a.dependence = Dependence{site, reason}
	}
}
