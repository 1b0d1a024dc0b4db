package memory

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Races finds the accesses that rely on the lockstep of a wave: those that may
// touch what another of its lanes touched since the last barrier. It keeps its
// storage between uses.
type Races struct {
	found bool
	// marked says of each access whether it must wait for the other lanes.
	marked []bool

	u *unit.Unit
	f *ir.Func
	// oneWave says that the group fits in a wave, and known that the compiler knew it.
	oneWave, known bool
	// invalidates says that the program can make scalar loads see its stores.
	invalidates bool

	liveness ir.Rewriter
	spare    ir.Func
	used     []bool
	linears  []linear
	touches  []touch
	// starts has the index of each block's first touch.
	starts []int32
	// after has what is outstanding at the end of each block.
	after []outstanding
}

// A touch is an access in one space, or a barrier.
type touch struct {
	value ir.Value
	reach
}

// reach is what an access may do. Its zero value is a barrier's.
type reach struct {
	reads, writes, lds bool
	// scalarWrite marks a write that the wave makes as a whole, and cached a read through the scalar cache.
	scalarWrite, cached bool
	// texel marks an access to an image. Its root and via are then coordinates, and image tells it from other images, or is None.
	texel bool
	image ir.Value
	// commutes is shared by the atomics whose order cannot show. It is zero for all else.
	commutes ir.Access
	// The bytes of LDS lie from low up to high.
	low, high uint32

	// The address is root + offset, or the root is None. For a buffer, via has the other parts of the address.
	root          ir.Value
	via           [3]ir.Value
	offset, bytes int32
	// solo is a condition that holds in one lane at most, and wherever the access happens; or None.
	solo ir.Value
}

// outstanding covers the accesses since the last barrier. If there are too many, some are blurred together.
type outstanding struct {
	n       int
	reaches [12]reach
}

// maxDepth is the deepest nest of loops that is followed turn by turn.
const maxDepth = 8

func (r *Races) waits(v ir.Value) bool { return r.found && r.marked[v] }

// Find returns the first instruction that depends on another lane through
// memory. The function holds the guest's accesses.
func (r *Races) Find(u *unit.Unit, f *ir.Func) (site uint32, found bool) {
	r.u, r.f, r.found = u, f, false
	defer func() { r.u, r.f = nil, nil }()
	r.oneWave = u.Threads() <= u.Wave
	r.known = r.oneWave
	if k := u.Program.Kernel; k != nil {
		r.known = r.oneWave && (k.RequiredGroupSize != [3]uint32{} || k.MaxGroupSize != 0 && k.MaxGroupSize <= u.Wave)
	}
	if u.Threads() == 1 || !r.collect() {
		return 0, false
	}
	r.marked, r.after = ir.Cleared(r.marked, len(f.Insts)), ir.Cleared(r.after, len(f.Blocks))
	// A path takes no more back edges than there are loops around its start.
	depth := loopDepth(f)
	for range min(depth, maxDepth) + 1 {
		r.sweep(depth > maxDepth)
	}
	if v := slices.Index(r.marked, true); v >= 0 {
		site, r.found = f.Insts[v].Site, true
	}
	return site, r.found
}

func loopDepth(f *ir.Func) (deepest int) {
	for b := range ir.BlockID(len(f.Blocks)) {
		depth := 0
		for loop := b; f.IsHeader(b) && loop != ir.NoBlock && depth <= maxDepth; loop = f.Blocks[loop].Outer {
			depth++
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// collect lists the touches, and reports whether any of them writes.
func (r *Races) collect() bool {
	f := r.f
	var lds, global, images bool
	r.invalidates = false
	for _, v := range f.Pinned {
		switch in := f.At(v); {
		case in.Op == ir.Fence:
			r.invalidates = r.invalidates || in.Access().Has(ir.Scalar)
		case in.Op == ir.ImageStore || in.Op == ir.ImageAtomic:
			images = r.oneWave
		case isAccess(in.Op) && !isLoad(in.Op):
			a := in.Access()
			lds = lds || r.u.LDSBytes > 0 && (a.Space() == ir.LDS || a.Space() == ir.Flat)
			global = global || reachesGlobal(a) && (r.oneWave || a.Has(ir.Scalar))
		}
	}
	if !lds && !global && !images {
		return false
	}
	r.liveness.Start(f, &r.spare)
	r.liveness.MarkLive(nil)
	live := r.liveness.Live
	apertures := knowsApertures(r.u, f, live)
	r.used, r.linears = markUsed(r.used, f, live), findLinears(r.linears, f)
	r.touches, r.starts = r.touches[:0], r.starts[:0]
	for b := range f.Blocks {
		r.starts = append(r.starts, int32(len(r.touches)))
		for v := f.Blocks[b].First; v < f.Blocks[b].Last; v++ {
			in := f.At(v)
			if in.Op == ir.Barrier {
				r.touches = append(r.touches, touch{value: v})
			}
			if images && isTexelAccess(in.Op) && live(v) {
				r.touches = append(r.touches, touch{v, r.reachOfTexel(v)})
			}
			if !isAccess(in.Op) || !live(v) {
				continue
			}
			a := in.Access()
			if lds && (a.Space() == ir.LDS || a.Space() == ir.Flat && apertures) {
				r.touches = append(r.touches, touch{v, r.reachOf(v, true)})
			}
			if global && reachesGlobal(a) {
				r.touches = append(r.touches, touch{v, r.reachOf(v, false)})
			}
		}
	}
	r.starts = append(r.starts, int32(len(r.touches)))
	return true
}

func (r *Races) reachOf(v ir.Value, lds bool) reach {
	f := r.f
	op, a, args := f.Op(v), f.At(v).Access(), f.Args(v)
	t := reach{reads: !isStore(op), writes: !isLoad(op), lds: lds, high: math.MaxUint32, bytes: int32(a.Bytes())}
	t.scalarWrite = t.writes && a.Has(ir.Scalar)
	t.cached = !t.writes && a.Has(ir.Scalar) && !a.Has(ir.Coherent) && !r.invalidates
	t.solo = r.soloOf(args[0], 4)
	if isAtomic(op) && !r.used[v] {
		t.commutes = commuting(a)
	}
	address := args[1]
	if op >= ir.BufferLoad {
		address = r.throughBuffer(&t, a, args)
	}
	root, offset := peel(f, address)
	t.root, t.offset = root, int32(offset)
	if top := f.At(root).Max + offset + uint64(t.bytes); a.Space() == ir.LDS && top < math.MaxUint32 {
		if t.high = uint32(top); f.Op(root) == ir.Const {
			offset = f.At(root).Max
		}
		t.low = uint32(offset)
	}
	if isAtomic(op) && uint64(1)<<min(f.At(address).Align, 3) < uint64(t.bytes) {
		// The address will be rounded down.
		t.root, t.low = ir.None, t.low&^7
	}
	return t
}

// reachOfTexel describes an access to an image. One with GLC may reach any other's texels.
func (r *Races) reachOfTexel(v ir.Value) reach {
	in := r.f.At(v)
	t := reach{reads: in.Op != ir.ImageStore, writes: in.Op != ir.ImageLoad, texel: true, high: math.MaxUint32}
	args := r.f.Args(v)
	t.solo, t.root, t.via = r.soloOf(args[0], 4), args[ir.ImageCoordinates], [3]ir.Value{args[ir.ImageCoordinates+1], args[ir.ImageCoordinates+2], args[ir.ImageLevel]}
	if in.Op != ir.ImageLoad || !in.ImageAccess().Has(ir.ImageCoherent) {
		t.image = r.f.DescriptorSource(args[ir.ImageImage])
	}
	if in.Op == ir.ImageAtomic && !r.used[v] {
		t.commutes = commuting(ir.Global.Sized(in.Type.Width() / 8).Doing(in.ImageAccess().Atomic()))
	}
	return t
}

// throughBuffer returns the part of a buffer address that tells lanes apart.
// The records of a buffer, and those that ADD_TID picks, are taken not to overlap.
func (r *Races) throughBuffer(t *reach, a ir.Access, args []ir.Value) ir.Value {
	t.via = [3]ir.Value{args[ir.BufferDescriptor], args[ir.BufferScalarOffset], args[ir.BufferIndex]}
	along, other := args[ir.BufferOffset], args[ir.BufferIndex]
	if a.Has(ir.Indexed) {
		along, other = other, along
		t.via[2], t.bytes = other, 1
	} else if t.bytes == 0 {
		t.bytes = 16
	}
	if r.f.At(t.via[0]).Varying || a.Has(ir.Indexed) && r.f.At(other).Varying {
		return ir.None
	}
	return along
}

// commuting returns the class of an atomic whose result is not used, or zero if its order matters even so.
func commuting(a ir.Access) ir.Access {
	switch op := a.Atomic(); op {
	case ir.AtomicAdd, ir.AtomicSub:
		return ir.Global.Sized(a.Bytes()).Doing(ir.AtomicAdd)
	case ir.AtomicSMin, ir.AtomicUMin, ir.AtomicSMax, ir.AtomicUMax, ir.AtomicAnd, ir.AtomicOr, ir.AtomicXor, ir.AtomicClampedSub:
		return ir.Global.Sized(a.Bytes()).Doing(op)
	}
	return 0
}

// soloOf looks, among the terms of a predicate, for one that picks a single lane.
func (r *Races) soloOf(predicate ir.Value, depth int) ir.Value {
	switch in := r.f.At(predicate); {
	case in.Op == ir.Eq && r.f.Type(in.Args[0]) != ir.Bool:
		if r.linears[in.Args[0]].plus(r.linears[in.Args[1]].times(-1)).spread(r.u).step != 0 {
			return predicate
		}
	case in.Op == ir.And && depth > 0:
		if solo := r.soloOf(in.Args[1], depth-1); solo != ir.None {
			return solo
		}
		return r.soloOf(in.Args[0], depth-1)
	}
	return ir.None
}

// sweep carries the outstanding accesses through the blocks once, and so over one more back edge.
func (r *Races) sweep(tooDeep bool) {
	f := r.f
	for b := range ir.BlockID(len(f.Blocks)) {
		var now outstanding
		if tooDeep && f.IsHeader(b) {
			now.add(reach{reads: true, writes: true, high: math.MaxUint32, lds: true})
			now.add(reach{reads: true, writes: true, high: math.MaxUint32, scalarWrite: true})
		}
		for _, p := range f.Blocks[b].Preds {
			for _, t := range r.after[p].reaches[:r.after[p].n] {
				if p >= b {
					r.nextTurn(&t, b)
				}
				now.add(t)
			}
		}
		touches := r.touches[r.starts[b]:r.starts[b+1]]
		for len(touches) > 0 {
			// A flat access has two touches.
			n, v := 1, touches[0].value
			if len(touches) > 1 && touches[1].value == v {
				n = 2
			}
			r.step(&now, v, touches[:n])
			touches = touches[n:]
		}
		r.after[b] = now
	}
}

func (r *Races) step(now *outstanding, v ir.Value, touches []touch) {
	if r.f.Op(v) == ir.Barrier {
		now.n = 0
		return
	}
	for i := range touches {
		for j := 0; j < now.n && !r.marked[v]; j++ {
			r.marked[v] = r.conflict(&now.reaches[j], &touches[i].reach)
		}
	}
	if r.marked[v] {
		now.n = 0
	}
	for i := range touches {
		now.add(touches[i].reach)
	}
}

// nextTurn forgets what was known through values that a loop makes anew.
func (r *Races) nextTurn(t *reach, header ir.BlockID) {
	changes := func(v ir.Value) bool { return r.f.At(v).Block >= header }
	if changes(t.root) || changes(t.via[0]) || changes(t.via[1]) || changes(t.via[2]) {
		t.root, t.via, t.offset, t.bytes = ir.None, [3]ir.Value{}, 0, 0
	}
	if changes(t.image) {
		t.image = ir.None
	}
	if changes(t.solo) {
		t.solo = ir.None
	}
}

// conflict reports whether the second access, in one lane, may depend on the first in another.
func (r *Races) conflict(first, second *reach) bool {
	switch {
	case first.lds != second.lds, !first.writes && !second.writes,
		first.commutes != 0 && first.commutes == second.commutes,
		first.solo != ir.None && first.solo == second.solo,
		first.high <= second.low || second.high <= first.low,
		!first.lds && !r.counts(first, second):
		return false
	case first.texel && second.texel:
		// Two stores are taken not to overlap, and a lane to have a texel to itself if it reads and writes it.
		apart := first.image != second.image && first.image != ir.None && second.image != ir.None
		own := first.root != ir.None && first.root == second.root && first.via == second.via && r.f.At(first.root).Varying
		return (first.reads || second.reads) && !apart && !own
	case first.texel || second.texel:
		return false
	case first.root == ir.None || first.root != second.root || first.via != second.via:
		return true
	}
	gap := int64(first.offset) - int64(second.offset)
	low, high := gap-int64(second.bytes), gap+int64(first.bytes)
	if !r.f.At(first.root).Varying && first.via[0] == ir.None {
		return low < 0 && high > 0 || abs(gap) > maxSpan
	}
	return r.linears[first.root].spread(r.u).meets(low, high)
}

// counts reports whether a pair of global accesses is one that a compiler may have left without a barrier.
func (r *Races) counts(first, second *reach) bool {
	switch {
	case first.scalarWrite || second.scalarWrite:
		return true
	case second.cached:
		return false
	}
	return r.known || r.oneWave && first.writes && second.reads
}

func (o *outstanding) add(t reach) {
	for i := range o.n {
		if o.reaches[i].covers(&t) {
			return
		}
	}
	if o.n == len(o.reaches) {
		o.compact()
	}
	o.reaches[o.n] = t
	o.n++
}

// covers reports whether all that conflicts with other conflicts with t.
func (t *reach) covers(other *reach) bool {
	blurred := *t
	blurred.blur(other)
	return *t == *other || *t == blurred
}

// compact leaves one reach for the reads of each space, one for its commuting atomics and one for its other writes.
func (o *outstanding) compact() {
	n := 0
	for _, t := range o.reaches[:o.n] {
		i := slices.IndexFunc(o.reaches[:n], func(kept reach) bool {
			return kept.lds == t.lds && kept.texel == t.texel && kept.writes == t.writes && (kept.commutes != 0) == (t.commutes != 0)
		})
		if i < 0 {
			o.reaches[n] = t
			n++
		} else {
			o.reaches[i].blur(&t)
		}
	}
	o.n = n
}

// blur widens t to cover another access, if that is in the same space.
func (t *reach) blur(other *reach) {
	t.lds, t.texel = other.lds, other.texel
	if t.image != other.image {
		t.image = ir.None
	}
	t.reads, t.writes, t.scalarWrite = t.reads || other.reads, t.writes || other.writes, t.scalarWrite || other.scalarWrite
	t.low, t.high = min(t.low, other.low), max(t.high, other.high)
	if t.commutes != other.commutes {
		t.commutes = 0
	}
	if t.solo != other.solo {
		t.solo = ir.None
	}
	start := min(int64(t.offset), int64(other.offset))
	size := max(int64(t.offset)+int64(t.bytes), int64(other.offset)+int64(other.bytes)) - start
	if t.root == ir.None || t.root != other.root || t.via != other.via || size > maxSpan {
		t.root, t.via, start, size = ir.None, [3]ir.Value{}, 0, 0
	}
	t.offset, t.bytes = int32(start), int32(size)
}
