package memory

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// The guest's stores all go through to memory, and its waits all order them,
// but only a program that also watches memory can tell. So how strong an access
// must be on the host follows from what else the program does.

// ordering decides how strong each access is, and which fences are kept.
type ordering struct {
	// used says of each value whether a live one has it as an operand.
	used   []bool
	blocks []blockOrder
	// loaded has, for each value that rests on a global load, the stretch between barriers where that is made.
	loaded []int32
	// polled holds the sites of loads that poll, although their loops have since been given a barrier.
	polled []uint32

	apertures bool
	// shares says that a barrier or a fence may have to order global accesses.
	shares bool
	// watches says that a workgroup can observe the order of another's global accesses.
	watches bool
	// pollsLDS says that a wave can wait for a value in LDS, and claimsLDS that it can learn of others from an atomic.
	pollsLDS, claimsLDS bool

	// pending says that there may be an access since the last fence that a wait would order.
	pending bool
	// settled says that nothing has reached global memory since a barrier.
	settled bool
}

type blockOrder struct {
	// Of a loop's header: whether the loop has an access that a wait would order,
	// and whether it does work: a store, a barrier, or a load whose address moves.
	signals, works bool
	// Also whether it has a barrier, and whether it reads global memory or an image.
	barrier, loads bool
	// pending is as at the end of the block.
	pending bool
}

// markUsed fills used from the live values.
func markUsed(used []bool, f *ir.Func, live func(ir.Value) bool) []bool {
	used = ir.Cleared(used, len(f.Insts))
	for v := ir.False; v < f.Next(); v++ {
		if live(v) {
			for _, a := range f.Args(v) {
				used[a] = true
			}
		}
	}
	return used
}

func isLoad(op ir.Op) bool   { return op == ir.Load || op == ir.BufferLoad }
func isStore(op ir.Op) bool  { return op == ir.Store || op == ir.BufferStore }
func isAtomic(op ir.Op) bool { return op == ir.Atomic || op == ir.BufferAtomic }
func isAccess(op ir.Op) bool { return op >= ir.Load && op <= ir.BufferAtomic }

func reachesGlobal(a ir.Access) bool { return a.Space() == ir.Global || a.Space() == ir.Flat }

func (o *ordering) reachesLDS(a ir.Access) bool {
	return a.Space() == ir.LDS || a.Space() == ir.Flat && o.apertures
}

// signals reports whether others may rely on the place of an access among the rest.
func signals(op ir.Op, a ir.Access) bool {
	return reachesGlobal(a) && (!isLoad(op) || a.Has(ir.Coherent|ir.Watched))
}

func (o *ordering) survey(u *unit.Unit, r *ir.Rewriter, arguments *Arguments, waveSyncs bool) {
	f := r.From
	*o = ordering{used: o.used, loaded: o.loaded, blocks: ir.Cleared(o.blocks, len(f.Blocks)), polled: u.Polls, apertures: knowsApertures(u, f, r.Live)}
	o.surveyLoops(f, r.Live)
	var writes, scalarWrites, writesLDS, orders bool
	atomics, ldsAtomics := 0, 0
	for _, v := range f.Pinned {
		in := f.At(v)
		switch a := in.Access(); {
		case in.Op == ir.Barrier:
			orders = true
		case isTexelAccess(in.Op) && r.Live(v):
			writes = writes || in.Op != ir.ImageLoad
			o.watches = o.watches || in.Op == ir.ImageLoad && in.ImageAccess().Has(ir.ImageCoherent)
			if in.Op == ir.ImageAtomic {
				atomics++
			}
		case !in.Op.IsMemory() || !r.Live(v):
		case in.Op == ir.Fence:
			orders = orders || a.Has(ir.Acquires)
			o.watches = o.watches || a.Has(ir.Coherent)
		case isLoad(in.Op):
			polls := o.polls(f, v)
			o.watches = o.watches || reachesGlobal(a) && (polls || a.Has(ir.Coherent))
			o.pollsLDS = o.pollsLDS || o.reachesLDS(a) && polls
		case isAccess(in.Op):
			writes, writesLDS = writes || reachesGlobal(a), writesLDS || o.reachesLDS(a)
			scalarWrites = scalarWrites || a.Has(ir.Scalar)
			if isAtomic(in.Op) && reachesGlobal(a) {
				atomics++
			}
			if isAtomic(in.Op) && o.reachesLDS(a) {
				ldsAtomics++
			}
		}
	}
	if atomics > 1 || ldsAtomics > 0 {
		o.surveyAtomics(r, atomics > 1)
	}
	several := u.Waves() > 1
	o.pollsLDS, o.claimsLDS = o.pollsLDS && writesLDS && several, o.claimsLDS && several
	o.shares = o.watches || writes && (orders || waveSyncs || o.claimsLDS || o.pollsLDS)
	// In a group of several waves, only LDS or a scalar store calls for a WaveSync.
	plain := !o.watches && !o.claimsLDS && !o.pollsLDS && atomics == 0 && (!waveSyncs || several && !scalarWrites)
	if u.LocalBarriers = orders && plain && (!writes || o.barriersAreLocal(f, r.Live, arguments)); u.LocalBarriers {
		o.shares = false
	}
}

// surveyAtomics looks for results that are used. One global atomic alone cannot show the order of anything.
func (o *ordering) surveyAtomics(r *ir.Rewriter, several bool) {
	f := r.From
	o.used = markUsed(o.used, f, r.Live)
	for v, used := range o.used {
		o.watches = o.watches || used && several && f.Insts[v].Op == ir.ImageAtomic
		if in := &f.Insts[v]; used && isAtomic(in.Op) {
			o.watches = o.watches || several && reachesGlobal(in.Access())
			o.claimsLDS = o.claimsLDS || o.reachesLDS(in.Access())
		}
	}
}

func (o *ordering) surveyLoops(f *ir.Func, live func(ir.Value) bool) {
	for b := ir.BlockID(len(f.Blocks) - 1); b >= 0; b-- {
		block := &f.Blocks[b]
		if block.Loop == ir.NoBlock {
			continue
		}
		loop := &o.blocks[block.Loop]
		for v := block.First; v < block.Last; v++ {
			in := f.At(v)
			loop.barrier = loop.barrier || in.Op == ir.Barrier
			loop.loads = loop.loads || in.Op == ir.ImageLoad || isLoad(in.Op) && reachesGlobal(in.Access())
			loop.works = loop.works || loop.barrier
			loop.signals = loop.signals || signalsImage(in)
			if isAccess(in.Op) && live(v) && in.Access().Space() != ir.Scratch {
				loop.signals = loop.signals || signals(in.Op, in.Access())
				loop.works = loop.works || isStore(in.Op) || isLoad(in.Op) && moves(f, v, block.Loop)
			}
		}
		if f.IsHeader(b) && block.Outer != ir.NoBlock {
			outer := &o.blocks[block.Outer]
			outer.signals, outer.works = outer.signals || loop.signals, outer.works || loop.works
			outer.barrier, outer.loads = outer.barrier || loop.barrier, outer.loads || loop.loads
		}
	}
}

// moves reports whether the address of a load changes in a loop.
func moves(f *ir.Func, v ir.Value, loop ir.BlockID) bool {
	for _, a := range f.Args(v)[1:] {
		if f.At(a).Block >= loop {
			return true
		}
	}
	return false
}

// polls reports whether a load is in a loop that does nothing but read the same places.
// Within a workgroup, such a wait needs no GLC on the guest.
func (o *ordering) polls(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	loop := f.Blocks[in.Block].Loop
	_, polled := slices.BinarySearch(o.polled, in.Site)
	return polled || loop != ir.NoBlock && !o.blocks[loop].works && !in.Access().Has(ir.Scalar)
}

// order returns an access with the flags that only its place decides, and takes note of it.
func (o *ordering) order(f *ir.Func, v ir.Value) ir.Access {
	op, a := f.Op(v), f.At(v).Access()
	if isLoad(op) && (a.Has(ir.Coherent) || o.polls(f, v)) {
		a |= ir.Watched
	}
	if reachesGlobal(a) {
		o.pending, o.settled = o.pending || signals(op, a), false
	}
	if a.Space() == ir.Global {
		return o.inSpace(op, a, ir.Global)
	}
	return a
}

// inSpace returns an access as the host must make it in one space.
func (o *ordering) inSpace(op ir.Op, a, space ir.Access) ir.Access {
	if space != ir.Global {
		a &^= ir.Watched
	}
	if !isLoad(op) {
		a &^= ir.Coherent
	}
	switch a = a.In(space) &^ ir.Private; {
	case space == ir.Scratch:
	case space == ir.LDS && o.pollsLDS:
		a |= ir.Shared | ir.Watched | ir.Acquires
	case space == ir.LDS && o.claimsLDS && isAtomic(op):
		a |= ir.Shared | ir.Acquires
	case space == ir.LDS:
		a |= ir.Shared
	case o.watches && isStore(op):
		a |= ir.Shared | ir.Watched
	case o.shares:
		a |= ir.Shared
	}
	return a
}

func (o *ordering) noteBarrier(op ir.Op) { o.settled = o.settled || op == ir.Barrier }

// isTexelAccess reports whether op can write an image, or see a write.
func isTexelAccess(op ir.Op) bool { return op >= ir.ImageLoad && op <= ir.ImageAtomic }

// signalsImage is signals for an access to an image.
func signalsImage(in *ir.Inst) bool {
	return isTexelAccess(in.Op) && (in.Op != ir.ImageLoad || in.ImageAccess().Has(ir.ImageCoherent))
}

func (o *ordering) noteImage(in *ir.Inst) {
	o.pending, o.settled = o.pending || signalsImage(in), o.settled && !isTexelAccess(in.Op)
}

// fence keeps a guest's fence if anything can tell that it is there.
func (o *ordering) fence(f *ir.Func, a ir.Access) {
	switch {
	case o.watches && (o.pending || a.Has(ir.Coherent)):
		if last := f.At(f.Next() - 1); last.Op != ir.Fence || last.Block != f.Current() || !last.Access().Has(ir.Coherent) {
			f.Make(ir.Fence, ir.Void, uint32(ir.Coherent), ir.True)
		}
		o.pending = false
	case o.shares && a.Has(ir.Acquires) && !o.settled:
		f.Make(ir.Fence, ir.Void, 0, ir.True)
	}
}

func (o *ordering) enterBlock(f *ir.Func, b ir.BlockID) {
	o.pending, o.settled = f.IsHeader(b) && (o.blocks[b].signals || !o.blocks[b].works), false
	for _, p := range f.Blocks[b].Preds {
		o.pending = o.pending || p < b && o.blocks[p].pending
	}
}

// leaveBlock puts a fence before a loop whose waits would otherwise be fences in every turn.
func (o *ordering) leaveBlock(f *ir.Func, b ir.BlockID) {
	for _, s := range f.Blocks[b].Targets() {
		if s > b && f.IsHeader(s) && !o.blocks[s].signals {
			o.fence(f, 0)
		}
	}
	o.blocks[b].pending = o.pending
}
