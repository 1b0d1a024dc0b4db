package memory

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Polls returns the sites of the accesses by which a wave may wait for a write of another: those whose
// results a loop asks for again and again, in a space that the program writes. A compare-and-swap
// that retries with the value it saw is not among them, since it succeeds when no other wave runs.
func (l *Lowerer) Polls(f *ir.Func) (sites []uint32) {
	all := func(ir.Value) bool { return true }
	l.blocks, l.polled = ir.Cleared(l.blocks, len(f.Blocks)), nil
	l.surveyLoops(f, all)
	var written [ir.Flat + 1]bool
	var repeated []ir.Value
	for v := ir.False; v < f.Next(); v++ {
		in := f.At(v)
		if !isAccess(in.Op) || in.Access().Space() == ir.Scratch {
			continue
		}
		if space := in.Access().Space(); !isLoad(in.Op) {
			written[space] = true
		}
		if l.polls(f, v) && !moves(f, v, f.Blocks[in.Block].Loop) {
			repeated = append(repeated, v)
		}
	}
	if len(repeated) == 0 {
		return nil
	}
	l.used = markUsed(l.used, f, all)
	for _, v := range repeated {
		space := f.At(v).Access().Space()
		if l.used[v] && (written[space] || written[ir.Flat] || space == ir.Flat && slices.Contains(written[:], true)) {
			sites = append(sites, f.At(v).Site)
		}
	}
	return sites
}
