package ordering

import "github.com/wavelift/wavelift/translate/internal/ir"

// A loop says what a loop does with memory, its inner loops included.
type loop struct {
	// signals says that it has an access whose place among the others may be relied on.
	signals bool
	// works says that it does more than wait: it stores, meets a barrier, or loads from an address that moves.
	works bool
	// barrier says that it has one, and loads that it reads global memory or an image.
	barrier, loads bool
}

// loops is indexed by the header.
type loops []loop

// surveyLoops describes the loops of f, in the storage of all.
func surveyLoops(all loops, f *ir.Func, live func(ir.Value) bool) loops {
	all = ir.Cleared(all, len(f.Blocks))
	for b := ir.BlockID(len(f.Blocks) - 1); b >= 0; b-- {
		block := &f.Blocks[b]
		if block.Loop == ir.NoBlock {
			continue
		}
		l := &all[block.Loop]
		for v := block.First; v < block.Last; v++ {
			in := f.At(v)
			l.barrier = l.barrier || in.Op == ir.Barrier
			l.loads = l.loads || in.Op == ir.ImageLoad || in.Op.IsLoad() && in.Access().ReachesGlobal()
			l.works = l.works || l.barrier
			l.signals = l.signals || signalsImage(in)
			if in.Op.IsAccess() && live(v) && in.Access().Space() != ir.Scratch {
				l.signals = l.signals || signals(in.Op, in.Access())
				l.works = l.works || in.Op.IsStore() || in.Op.IsLoad() && moves(f, v, block.Loop)
			}
		}
		if f.IsHeader(b) && block.Outer != ir.NoBlock {
			outer := &all[block.Outer]
			outer.signals, outer.works = outer.signals || l.signals, outer.works || l.works
			outer.barrier, outer.loads = outer.barrier || l.barrier, outer.loads || l.loads
		}
	}
	return all
}

// moves reports whether the address of an access changes in a loop.
func moves(f *ir.Func, v ir.Value, header ir.BlockID) bool {
	for _, a := range f.Args(v)[1:] {
		if f.At(a).Block >= header {
			return true
		}
	}
	return false
}

// waitsOn reports whether a vector access is in a loop that does nothing but read the same places.
// Within a workgroup, such a wait needs no GLC on the guest.
func (all loops) waitsOn(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	header := f.Blocks[in.Block].Loop
	return header != ir.NoBlock && !all[header].works && !in.Access().Has(ir.Scalar)
}

// signals reports whether others may rely on the place of an access among the rest: it is a write, or a load past the caches.
func signals(op ir.Op, a ir.Access) bool {
	return a.ReachesGlobal() && (!op.IsLoad() || a.Has(ir.Coherent|ir.Watched))
}

// signalsImage is signals for an access to an image.
func signalsImage(in *ir.Inst) bool {
	return in.Op.IsTexelAccess() && (in.Op != ir.ImageLoad || in.ImageAccess().Has(ir.ImageCoherent))
}
