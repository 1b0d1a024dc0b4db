package analyse

import "github.com/wavelift/wavelift/translate/internal/ir"

// actsWhereAbsent reports whether an effect can be seen from a lane that holds no thread.
func (a *Analysis) actsWhereAbsent(v ir.Value) bool {
	in := a.f.At(v)
	if !in.Op.Is(ir.Effect) || !in.Op.Is(ir.Predicated) || in.Op.IsMemory() && in.Access().Space() == ir.Scratch {
		return false
	}
	return !a.implies(a.and(a.path[in.Block], a.value[a.f.Args(v)[0]]), a.present)
}

// checkAbsentLanes makes sure that the lanes without a thread, which get no invocation, do nothing.
func (a *Analysis) checkAbsentLanes() {
	for _, v := range a.f.Pinned {
		switch in := a.f.At(v); {
		case a.present == always:
			return
		case in.Op == ir.Barrier && a.u.Partial:
			a.depend(in.Site, "a barrier in a workgroup that may be partial")
		case a.actsWhereAbsent(v):
			a.depend(in.Site, "it can act in lanes that hold no thread")
		}
	}
}

// AbsentLanes returns an instruction whose result rests on what a wave
// computes beyond its first lanes, which alone hold threads.
func (n Needs) AbsentLanes(first uint32) (site uint32, found bool) {
	a := n.a
	if a.workOn(n.alone); a.hopeless {
		return a.u.Program.Entry, true
	}
	for v := range a.f.Next() {
		in := a.f.At(v)
		if a.demand[v] == never || a.instead[v] != ir.None && !in.Op.Is(ir.Predicated) {
			continue
		}
		switch in.Op {
		case ir.Ballot, ir.Any:
			found = !a.implies(a.value[in.Args[0]], a.present)
		case ir.ReadFirst:
			found = !a.implies(a.value[in.Args[1]], a.present)
		case ir.ReadLane:
			found = a.f.At(in.Args[1]).Max >= uint64(first)
		case ir.Shuffle:
			found = in.Imm > first
		default:
			found = a.actsWhereAbsent(v)
		}
		if found || a.spent() {
			return in.Site, true
		}
	}
	return 0, false
}
