// Package races finds the memory accesses that rely on the lockstep of a wave:
// those that may touch what another of its lanes touched since the last barrier.
package races

import (
	"math"
	"slices"
	"unsafe"

	"github.com/wavelift/wavelift/translate/internal/arguments"
	"github.com/wavelift/wavelift/translate/internal/budget"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Finder finds races. It keeps its storage between uses.
type Finder struct {
	// marked says of each access whether it must wait for the other lanes.
	marked []bool

	u *unit.Unit
	f *ir.Func
	// oneWave says that the group fits in a wave, or the lanes that share data do, and known that the compiler knew it.
	oneWave, known bool
	// invalidates says that the program can make scalar loads see its stores.
	invalidates bool

	liveness ir.Liveness
	used     []bool
	linears  []linear
	origins  []origin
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

// maxDepth is the deepest nest of loops that is followed one iteration at a time.
const maxDepth = 8

// Races is what was found in one function. Its zero value has none.
type Races struct {
	// Site is that of the first instruction that depends on another lane through memory.
	Site   uint32
	marked []bool
}

// Clone returns races that outlast the next Find.
func (r Races) Clone() Races { return Races{r.Site, slices.Clone(r.marked)} }

// Found reports whether there is any race.
func (r Races) Found() bool { return r.marked != nil }

// Waits reports whether an access must wait for those that the other lanes made before it.
func (r Races) Waits(v ir.Value) bool { return r.marked != nil && r.marked[v] }

// Find returns the races of a function that holds the guest's accesses. They are good until the next Find.
// The last argument says whether the lifter saw the program read the apertures.
func (r *Finder) Find(u *unit.Unit, f *ir.Func, readsApertures bool) Races {
	r.u, r.f = u, f
	defer func() { r.u, r.f = nil, nil }()
	r.oneWave = u.Threads() <= u.Wave
	r.known, r.oneWave = r.oneWave, r.oneWave || u.ReadsBackRings()
	if k := u.Program.Kernel; k != nil {
		r.known = r.oneWave && (k.RequiredGroupSize != [3]uint32{} || k.MaxGroupSize != 0 && k.MaxGroupSize <= u.Wave)
	}
	if u.Threads() == 1 || !r.collect(readsApertures) {
		return Races{}
	}
	budget.Check(len(f.Blocks)*int(unsafe.Sizeof(outstanding{})), f.Site)
	r.marked, r.after = ir.Cleared(r.marked, len(f.Insts)), ir.Cleared(r.after, len(f.Blocks))
	// A path takes no more back edges than there are loops around its start.
	depth := loopDepth(f)
	for range min(depth, maxDepth) + 1 {
		r.sweep(depth > maxDepth)
	}
	if v := slices.Index(r.marked, true); v >= 0 {
		return Races{f.Insts[v].Site, r.marked}
	}
	return Races{}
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
func (r *Finder) collect(readsApertures bool) bool {
	f := r.f
	var lds, global, images bool
	r.invalidates = false
	for _, v := range f.Pinned {
		switch in := f.At(v); {
		case in.Op == ir.Fence:
			r.invalidates = r.invalidates || in.Access().Has(ir.Scalar)
		case in.Op == ir.ImageStore || in.Op == ir.ImageAtomic:
			images = r.oneWave
		case in.Op.IsAccess() && !in.Op.IsLoad():
			a := in.Access()
			lds = lds || r.u.LDSBytes > 0 && (a.Space() == ir.LDS || a.Space() == ir.Flat)
			global = global || r.reachesGlobal(a) && (r.oneWave || a.Has(ir.Scalar) || a.Has(ir.Supplied) && !a.IsRing())
		}
	}
	if !lds && !global && !images {
		return false
	}
	r.liveness.Find(f)
	live := r.liveness.Live
	apertures := arguments.KnowsApertures(r.u, f, &r.liveness, readsApertures)
	r.used, r.linears = r.liveness.MarkUsed(f, r.used), findLinears(r.linears, f)
	r.touches, r.starts = r.touches[:0], r.starts[:0]
	r.findOrigins()
	for b := range f.Blocks {
		r.starts = append(r.starts, int32(len(r.touches)))
		for v := f.Blocks[b].First; v < f.Blocks[b].Last; v++ {
			in := f.At(v)
			if in.Op == ir.Barrier {
				r.touches = append(r.touches, touch{value: v})
			}
			if images && in.Op.IsTexelAccess() && live(v) {
				r.touches = append(r.touches, touch{v, r.reachOfTexel(v)})
			}
			if !in.Op.IsAccess() || !live(v) || r.vouchedFor(v) {
				continue
			}
			a := in.Access()
			if lds && (a.Space() == ir.LDS || a.Space() == ir.Flat && apertures) {
				r.touches = append(r.touches, touch{v, r.reachOf(v, true)})
			}
			if global && r.reachesGlobal(a) {
				r.touches = append(r.touches, touch{v, r.reachOf(v, false)})
			}
		}
	}
	r.starts = append(r.starts, int32(len(r.touches)))
	return true
}

// reachesGlobal leaves out the rings between passes, where a stage only reads or only writes.
func (r *Finder) reachesGlobal(a ir.Access) bool {
	return a.ReachesGlobal() && (!a.IsRing() || r.u.ReadsBackRings())
}

// sweep carries the outstanding accesses through the blocks once, and so over one more back edge.
func (r *Finder) sweep(tooDeep bool) {
	f := r.f
	for b := range ir.BlockID(len(f.Blocks)) {
		var now outstanding
		if tooDeep && f.IsHeader(b) {
			now.add(reach{reads: true, writes: true, high: math.MaxUint32, lds: true})
			now.add(reach{reads: true, writes: true, high: math.MaxUint32, scalarWrite: true})
			now.add(reach{reads: true, writes: true, high: math.MaxUint32, supplied: true})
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

func (r *Finder) step(now *outstanding, v ir.Value, touches []touch) {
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
func (r *Finder) nextTurn(t *reach, header ir.BlockID) {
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
func (r *Finder) conflict(first, second *reach) bool {
	switch {
	case first.lds != second.lds, first.supplied != second.supplied, !first.writes && !second.writes,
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
func (r *Finder) counts(first, second *reach) bool {
	switch {
	case first.supplied && second.supplied, first.scalarWrite || second.scalarWrite:
		return true
	case second.cached:
		return false
	}
	return r.known || r.oneWave && first.writes && second.reads
}
