package ordering

import "github.com/wavelift/wavelift/translate/internal/ir"

// Access takes note of an access of the surveyed function, and returns it with the strength
// that its place calls for. Unless it is to global memory alone, pass it to InSpace next.
func (o *Ordering) Access(f *ir.Func, v ir.Value) ir.Access {
	op, a := f.Op(v), f.At(v).Access()
	if op.IsLoad() && (a.Has(ir.Coherent) || o.polls(f, v)) {
		a |= ir.Watched
	}
	if a.ReachesGlobal() {
		o.unfenced, o.afterBarrier = o.unfenced || signals(op, a), false
	}
	if a.Space() == ir.Global {
		return o.InSpace(op, a, ir.Global)
	}
	return a
}

// InSpace returns an access as the host must make it in one space.
func (o *Ordering) InSpace(op ir.Op, a, space ir.Access) ir.Access {
	if space != ir.Global {
		a &^= ir.Watched
	}
	if !op.IsLoad() {
		a &^= ir.Coherent
	}
	a = a.In(space) &^ ir.Private
	switch {
	case space == ir.Scratch:
	case space == ir.LDS && o.pollsLDS:
		a |= ir.Shared | ir.Watched | ir.Acquires
	case space == ir.LDS && o.claimsLDS && op.IsAtomic():
		a |= ir.Shared | ir.Acquires
	case space == ir.LDS:
		a |= ir.Shared
	case o.watchesGlobal && op.IsStore():
		a |= ir.Shared | ir.Watched
	case o.sharesGlobal:
		a |= ir.Shared
	}
	return a
}

// Pass takes note of a pinned value that is no memory operation: a barrier, or an access to an image.
func (o *Ordering) Pass(in *ir.Inst) {
	o.unfenced = o.unfenced || signalsImage(in)
	o.afterBarrier = in.Op == ir.Barrier || o.afterBarrier && !in.Op.IsTexelAccess()
}

// Fence writes a guest's fence into the lowered function, if anything can tell that it is there.
func (o *Ordering) Fence(to *ir.Func, a ir.Access) {
	switch {
	case o.watchesGlobal && (o.unfenced || a.Has(ir.Coherent)):
		last := to.At(to.Next() - 1)
		if repeated := last.Op == ir.Fence && last.Block == to.Current() && last.Access().Has(ir.Coherent); !repeated {
			to.Make(ir.Fence, ir.Void, uint32(ir.Coherent), ir.True)
		}
		o.unfenced = false
	case o.sharesGlobal && a.Has(ir.Acquires) && !o.afterBarrier:
		to.Make(ir.Fence, ir.Void, 0, ir.True)
	}
}

// EnterBlock starts a block of the lowered function. At the top of a loop,
// the last iteration may have left an access unfenced, and a loop that only waits needs its fences.
func (o *Ordering) EnterBlock(to *ir.Func, b ir.BlockID) {
	o.unfenced, o.afterBarrier = to.IsHeader(b) && (o.loops[b].signals || !o.loops[b].works), false
	for _, p := range to.Blocks[b].Preds {
		o.unfenced = o.unfenced || p < b && o.unfencedAfter[p]
	}
}

// LeaveBlock puts a fence before a loop whose waits would otherwise be fences in every iteration.
func (o *Ordering) LeaveBlock(to *ir.Func, b ir.BlockID) {
	for _, s := range to.Blocks[b].Targets() {
		if s > b && to.IsHeader(s) && !o.loops[s].signals {
			o.Fence(to, 0)
		}
	}
	o.unfencedAfter[b] = o.unfenced
}
