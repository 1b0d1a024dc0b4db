package ordering

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Polls returns the sites of the accesses by which a wave may wait for a write of another: those whose
// results a loop asks for again and again and branches on, in a space that the program writes. A compare-and-swap
// that retries with the value it saw is not among them, since it succeeds when no other wave runs.
func (o *Ordering) Polls(f *ir.Func) (sites []uint32) {
	all := func(ir.Value) bool { return true }
	o.loops = surveyLoops(o.loops, f, all)
	var written [ir.Flat + 1]bool
	var repeated []ir.Value
	for _, v := range f.Pinned {
		in := f.At(v)
		if !in.Op.IsAccess() || in.Access().Space() == ir.Scratch {
			continue
		}
		if space := in.Access().Space(); !in.Op.IsLoad() {
			written[space] = true
		}
		if o.loops.waitsOn(f, v) && !moves(f, v, f.Blocks[in.Block].Loop) && !counts(f, v) {
			repeated = append(repeated, v)
		}
	}
	if len(repeated) == 0 {
		return nil
	}
	o.used = markDeciding(o.used, f)
	for _, v := range repeated {
		space := f.At(v).Access().Space()
		if o.used[v] && (written[space] || written[ir.Flat] || space == ir.Flat && slices.Contains(written[:], true)) {
			sites = append(sites, f.At(v).Site)
		}
	}
	return sites
}

// counts reports whether an access is an atomic that moves a counter on, as
// taking work from a queue does. That needs no other wave to make progress.
func counts(f *ir.Func, v ir.Value) bool {
	switch in := f.At(v); {
	case in.Op != ir.Atomic:
		return false
	case in.Access().Atomic() == ir.AtomicAdd || in.Access().Atomic() == ir.AtomicSub:
		return !f.IsConst(in.Args[2], 0)
	default:
		return in.Access().Atomic() == ir.AtomicInc || in.Access().Atomic() == ir.AtomicDec
	}
}

// markDeciding marks the values that the branches in loops rest on.
func markDeciding(marks []bool, f *ir.Func) []bool {
	marks = ir.Cleared(marks, len(f.Insts))
	var work []ir.Value
	for b := range f.Blocks {
		if f.Blocks[b].Loop != ir.NoBlock {
			work = append(work, f.Blocks[b].Cond)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !marks[v] {
			marks[v], work = true, append(work, f.Args(v)...)
		}
	}
	return marks
}
