// Package ordering decides how strong each memory access must be on the host, and which fences are kept.
//
// The guest's stores all go through to memory, and each s_waitcnt orders them. Asking the same of
// Vulkan everywhere would be slow, and only a program that also watches memory can tell the difference.
// So a survey first finds what the program could observe. Then, as the accesses are lowered, each gets the
// least of three strengths that will do: plain; [ir.Shared], which barriers and fences order; or
// [ir.Watched], which reaches memory each time.
package ordering

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/arguments"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// Ordering serves one function at a time. It keeps its storage between uses.
type Ordering struct {
	survey
	loops loops
	// polled holds the sites of loads that poll, although their loops have since been given a barrier.
	polled []uint32

	// unfenced says that there may be an access since the last fence that a wait would order.
	// unfencedAfter has the same for the end of each block.
	unfenced      bool
	unfencedAfter []bool
	// afterBarrier says that nothing has reached global memory since a barrier, which ordered all before it.
	afterBarrier bool

	used []bool
	// loaded has, for each value that rests on a global load, the stretch between barriers where that is made.
	loaded []int32
}

// A survey says what a program can observe.
type survey struct {
	// Apertures says that a flat address can lie in LDS or scratch memory.
	Apertures bool
	// LocalBarriers says that barriers need order only the accesses to LDS.
	LocalBarriers bool
	// sharesGlobal says that a barrier or a fence may have to order global accesses.
	sharesGlobal bool
	// watchesGlobal says that a workgroup can observe the order of another's global accesses.
	watchesGlobal bool
	// pollsLDS says that a wave can wait for a value in LDS, and claimsLDS that it can learn of others from an atomic there.
	pollsLDS, claimsLDS bool
}

// Program is a function, and what earlier passes found out about it.
type Program struct {
	Unit *unit.Unit
	Func *ir.Func
	Live *ir.Liveness
	// ReadsApertures comes from the lifter, and Polls from the shared barrier, if there is one.
	ReadsApertures bool
	Polls          []uint32
	// WaveSyncs says that the lanes of a wave will wait for each other's accesses somewhere.
	WaveSyncs bool
}

// A census counts the kinds of access that a program makes.
type census struct {
	writesGlobal, writesLDS, scalarWrites bool
	// synchronises says that there is a barrier, or a fence that invalidates a cache.
	synchronises              bool
	globalAtomics, ldsAtomics int
}

// Survey starts on a program. The other methods then follow its blocks and values in order.
func (o *Ordering) Survey(p Program) {
	f := p.Func
	o.survey = survey{Apertures: arguments.KnowsApertures(p.Unit, f, p.Live, p.ReadsApertures)}
	o.loops, o.polled = surveyLoops(o.loops, f, p.Live.Live), p.Polls
	o.unfencedAfter = ir.Cleared(o.unfencedAfter, len(f.Blocks))
	c := o.count(f, p.Live)
	// One global atomic alone cannot show the order of anything.
	if c.globalAtomics > 1 || c.ldsAtomics > 0 {
		o.surveyAtomics(f, p.Live, c.globalAtomics > 1)
	}

	severalWaves := p.Unit.Waves() > 1
	o.pollsLDS = o.pollsLDS && c.writesLDS && severalWaves
	o.claimsLDS = o.claimsLDS && severalWaves
	// In a group of several waves, only LDS, the global data share or a scalar store calls for a WaveSync, or a hull's ring.
	syncsGlobal := p.WaveSyncs && (!severalWaves || c.scalarWrites || p.Unit.ReadsBackRings())
	onlyBarriers := !o.watchesGlobal && !o.claimsLDS && !o.pollsLDS && c.globalAtomics == 0 && !syncsGlobal
	o.LocalBarriers = c.synchronises && onlyBarriers && (!c.writesGlobal || o.barriersAreLocal(p))
	handsOver := c.synchronises || p.WaveSyncs || o.claimsLDS || o.pollsLDS
	o.sharesGlobal = !o.LocalBarriers && (o.watchesGlobal || c.writesGlobal && handsOver)
}

// count takes the census, and notes the loads and fences by which the program watches memory.
func (o *Ordering) count(f *ir.Func, live *ir.Liveness) (c census) {
	for _, v := range f.Pinned {
		in := f.At(v)
		switch a := in.Access(); {
		case in.Op == ir.Barrier:
			c.synchronises = true
		case !live.Live(v):
		case in.Op.IsTexelAccess():
			c.writesGlobal = c.writesGlobal || in.Op != ir.ImageLoad
			o.watchesGlobal = o.watchesGlobal || in.Op == ir.ImageLoad && in.ImageAccess().Has(ir.ImageCoherent)
			if in.Op == ir.ImageAtomic {
				c.globalAtomics++
			}
		case in.Op == ir.Fence:
			c.synchronises = c.synchronises || a.Has(ir.Acquires)
			o.watchesGlobal = o.watchesGlobal || a.Has(ir.Coherent)
		case in.Op.IsLoad():
			polls := o.polls(f, v)
			o.watchesGlobal = o.watchesGlobal || a.ReachesGlobal() && (polls || a.Has(ir.Coherent))
			o.pollsLDS = o.pollsLDS || o.reachesLDS(a) && polls
		case in.Op.IsAccess():
			c.writesGlobal, c.writesLDS = c.writesGlobal || a.ReachesGlobal(), c.writesLDS || o.reachesLDS(a)
			c.scalarWrites = c.scalarWrites || a.Has(ir.Scalar) || a.Has(ir.Supplied) && a.ReachesGlobal()
			if in.Op.IsAtomic() && a.ReachesGlobal() {
				c.globalAtomics++
			}
			if in.Op.IsAtomic() && o.reachesLDS(a) {
				c.ldsAtomics++
			}
		}
	}
	return c
}

// surveyAtomics notes the atomics whose results are used, since those tell of what others did.
func (o *Ordering) surveyAtomics(f *ir.Func, live *ir.Liveness, severalGlobal bool) {
	o.used = live.MarkUsed(f, o.used)
	for _, v := range f.Pinned {
		switch in := f.At(v); {
		case !o.used[v]:
		case in.Op == ir.ImageAtomic:
			o.watchesGlobal = o.watchesGlobal || severalGlobal
		case in.Op.IsAtomic():
			o.watchesGlobal = o.watchesGlobal || severalGlobal && in.Access().ReachesGlobal()
			o.claimsLDS = o.claimsLDS || o.reachesLDS(in.Access())
		}
	}
}

func (o *Ordering) reachesLDS(a ir.Access) bool {
	return a.Space() == ir.LDS || a.Space() == ir.Flat && o.Apertures
}

// polls reports whether a load may be waiting for another wave's write.
func (o *Ordering) polls(f *ir.Func, v ir.Value) bool {
	_, polled := slices.BinarySearch(o.polled, f.At(v).Site)
	return polled || o.loops.waitsOn(f, v)
}
