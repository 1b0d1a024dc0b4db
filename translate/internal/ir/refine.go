package ir

import "slices"

// Refiner sharpens what is known of loop phis. It keeps its storage between uses.
type Refiner struct {
	phis []Value
	// moved marks the values whose facts have changed since their users were last derived.
	moved []bool
	// changes has what was first known of each value that has changed, and listed marks those values.
	changes []change
	listed  []bool
}

type change struct {
	value Value
	facts
}

type facts struct {
	varying bool
	align   uint8
	max     uint64
}

func (in *Inst) facts() facts { return facts{in.Varying, in.Align, in.Max} }

// refineRounds bounds the work on long chains of phis, whose facts then stay as they were.
const refineRounds = 12

// patientRounds is how long a bound may follow a loop's test, whose other side may grow with it.
const patientRounds = 3

// Refine supposes that each loop phi is as its entry value, and weakens that until it holds.
func (r *Refiner) Refine(f *Func) {
	r.phis, r.changes = r.phis[:0], r.changes[:0]
	for b := range BlockID(len(f.Blocks)) {
		if f.IsHeader(b) {
			for v := range f.Phis(b) {
				r.phis = append(r.phis, v)
			}
		}
	}
	if len(r.phis) == 0 {
		return
	}
	r.moved, r.listed = Cleared(r.moved, len(f.Insts)), Cleared(r.listed, len(f.Insts))
	for _, v := range f.sharpened {
		r.moved[v] = true
	}
	if !r.converge(f) {
		for _, old := range r.changes[:len(r.phis)] {
			in := &f.Insts[old.value]
			in.Varying, in.Align, in.Max, r.moved[old.value] = old.varying, old.align, old.max, true
		}
		r.propagate(f)
	}
	for _, old := range r.changes {
		if f.Insts[old.value].facts() != old.facts {
			f.sharpened = append(f.sharpened, old.value)
		}
	}
}

// move notes that the facts of v are no longer as they were.
func (r *Refiner) move(v Value, were facts) {
	if r.moved[v] = true; !r.listed[v] {
		r.listed[v], r.changes = true, append(r.changes, change{v, were})
	}
}

func (r *Refiner) converge(f *Func) bool {
	for _, v := range r.phis {
		in := &f.Insts[v]
		r.move(v, in.facts())
		in.Varying, in.Max, in.Align = f.Divergent, 0, 64
	}
	for round := range refineRounds {
		r.propagate(f)
		changed := false
		for _, v := range r.phis {
			r.moved[v] = f.widen(v, round < patientRounds)
			changed = changed || r.moved[v]
		}
		if !changed {
			return true
		}
	}
	return false
}

// propagate derives the users of what has moved again, and theirs in turn.
func (r *Refiner) propagate(f *Func) {
	all := f.Insts
	moved := r.moved[:len(all)]
	for v := int(r.phis[0]); v < len(all); v++ {
		in := &all[v]
		args := in.Args[:]
		if in.Op.Is(Listed) {
			if args = f.Args(Value(v)); !moved[v] && !slices.ContainsFunc(args, func(a Value) bool { return moved[a] }) {
				continue
			}
		} else if !moved[args[0]] && !moved[args[1]] && !moved[args[2]] && !moved[args[3]] {
			continue
		}
		were := in.facts()
		switch {
		case in.Op == Phi && f.IsHeader(in.Block):
			entry := &all[args[0]]
			in.Varying, in.Align, in.Max = in.Varying || entry.Varying, min(in.Align, entry.Align), max(in.Max, entry.Max)
			if in.Type == Bool {
				in.Max = 1
			}
		case in.Op.IsFloat():
			in.Varying = f.anyVaries(args)
		default:
			f.derive(in, args, f.anyVaries(args))
		}
		if in.facts() != were {
			r.move(Value(v), were)
		}
	}
	clear(moved)
}

// widen makes a loop phi's facts cover those of its back edges, and reports whether they changed.
// A value that grows goes at once to the most that the loop's test allows, or if not patient, that its type does.
func (f *Func) widen(phi Value, patient bool) bool {
	in := &f.Insts[phi]
	before := in.facts()
	for i, a := range f.Args(phi)[1:] {
		arg := &f.Insts[a]
		if in.Varying, in.Align = in.Varying || arg.Varying, min(in.Align, arg.Align); arg.Max > in.Max {
			switch limit := f.limitOnEdge(phi, a, f.Blocks[in.Block].Preds[i+1]); {
			case limit <= in.Max:
			case patient:
				in.Max = limit
			default:
				in.Max = in.Type.Ones()
			}
		}
	}
	return in.facts() != before
}

// limitOnEdge bounds what a phi takes along a back edge, by the last few branches that lead there alone.
func (f *Func) limitOnEdge(phi, next Value, from BlockID) uint64 {
	const maxBlocks, maxDepth = 4, 3
	limit, header := f.Type(phi).Ones(), f.At(phi).Block
	for to, n := header, 0; n < maxBlocks; n++ {
		block := &f.Blocks[from]
		if block.Kind == Branch {
			limit = min(limit, f.limitGiven(phi, next, block.Cond, block.Succs[0] == to, maxDepth))
		}
		if from == header || len(block.Preds) != 1 {
			break
		}
		from, to = block.Preds[0], from
	}
	return limit
}

// limitGiven bounds a phi's next value where a condition is known to hold, or to fail.
func (f *Func) limitGiven(phi, next, c Value, holds bool, depth int) uint64 {
	test, ones := f.At(c), f.Type(phi).Ones()
	x, y := test.Args[0], test.Args[1]
	switch {
	case depth == 0:
		return ones
	case test.Op == Not:
		return f.limitGiven(phi, next, x, !holds, depth-1)
	case test.Op == And && holds, test.Op == Or && !holds:
		return min(f.limitGiven(phi, next, x, holds, depth-1), f.limitGiven(phi, next, y, holds, depth-1))
	case test.Op == Eq && !holds:
		return f.limitOfCount(phi, next, x, y)
	case test.Op != ULt && test.Op != SLt:
		return ones
	case !holds:
		x, y = y, x
	}
	// Now x < y if the test holds, and otherwise x <= y.
	if test.Op == SLt && max(f.At(x).Max, f.At(y).Max) > ones>>1 {
		return ones
	}
	limit := f.At(y).Max - min(f.At(y).Max, truth(holds))
	if of, step, ok := f.withConstant(next, Add); ok && of == x && limit <= ones-step {
		return limit + step
	} else if x == next {
		return limit
	}
	return ones
}

// limitOfCount bounds a phi that goes in even steps between two constants, and leaves its loop when x is end.
func (f *Func) limitOfCount(phi, next, x, end Value) uint64 {
	ones, args := f.Type(phi).Ones(), f.Args(phi)
	of, step, counts := f.withConstant(next, Add)
	first, knownFirst := f.Constant(args[0])
	last, knownLast := f.Constant(end)
	if x == next {
		last = (last - step) & ones
	}
	switch back := -step & ones; {
	case !counts || of != phi || x != phi && x != next || len(args) != 2 || !knownFirst || !knownLast:
	case first <= last && (last-first)%step == 0:
		return last
	case last <= first && (first-last)%back == 0:
		return first
	}
	return ones
}
