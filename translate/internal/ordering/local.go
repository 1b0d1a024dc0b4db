package ordering

import (
	"github.com/wavelift/wavelift/translate/internal/arguments"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Many programs read global memory, work in LDS across barriers, and write only at the end. Their barriers
// need not order global accesses, provided that no load can still be under way at one: the write might overtake it.

// barriersAreLocal reports whether no global write comes before a barrier, and each
// global load has been used up before the next.
func (o *Ordering) barriersAreLocal(p Program) bool {
	f := p.Func
	o.loaded = ir.Cleared(o.loaded, len(f.Insts))
	// stretch numbers the code between barriers, from 1.
	stretch, written := int32(1), false
	// take gives v what an operand has of a load, and reports whether that is of this stretch.
	take := func(v, operand ir.Value) bool {
		o.loaded[v] = max(o.loaded[v], o.loaded[operand])
		return o.loaded[operand] == 0 || o.loaded[operand] == stretch
	}
	for b := range ir.BlockID(len(f.Blocks)) {
		block := &f.Blocks[b]
		for v := block.First; v < block.Last; v++ {
			if !p.Live.Live(v) {
				continue
			}
			in := f.At(v)
			switch global := in.Op.IsAccess() && in.Access().ReachesGlobal() || in.Op.IsTexelAccess(); {
			case in.Op == ir.Barrier && written:
				return false
			case in.Op == ir.Barrier:
				stretch++
			case global && in.Op.Is(ir.Effect):
				if written = true; o.repeatsBarrier(f, b) {
					return false
				}
			case global && (in.Op != ir.Load || !arguments.Hold(p.Unit, f, in.Args[1])),
				in.Op == ir.Phi && f.IsHeader(b) && o.loops[b].loads && !o.loops[b].barrier:
				o.loaded[v] = stretch
			}
			for _, a := range f.Args(v) {
				if !take(v, a) {
					return false
				}
			}
		}
		if c := o.loaded[block.Cond]; c != 0 && c != stretch || o.carriesLoadRound(f, b) {
			return false
		}
	}
	return stretch > 1
}

// repeatsBarrier reports whether a block is in a loop that has a barrier.
func (o *Ordering) repeatsBarrier(f *ir.Func, b ir.BlockID) bool {
	for loop := f.Blocks[b].Loop; loop != ir.NoBlock; loop = f.Blocks[loop].Outer {
		if o.loops[loop].barrier {
			return true
		}
	}
	return false
}

// carriesLoadRound reports whether a block hands what it has loaded to the next iteration of a loop that has a barrier.
func (o *Ordering) carriesLoadRound(f *ir.Func, b ir.BlockID) bool {
	for _, header := range f.Blocks[b].Targets() {
		if header > b || !o.loops[header].barrier {
			continue
		}
		for phi := range f.Phis(header) {
			if o.loaded[f.Args(phi)[f.PredIndex(b, header)]] != 0 {
				return true
			}
		}
	}
	return false
}
