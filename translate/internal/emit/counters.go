package emit

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
)

// Under [quirk.WrappedCounter] a driver finds a loop's length by dividing the way from a counter's start to its limit by
// its step, and takes an unknown start for zero. Both are wrong if the counter wraps. Only unrolling acts on that length.

// A counter that starts below lowStart and climbs by less than shortStep is too far from wrapping for any unroller.
const lowStart, shortStep = 1 << 30, 1 << 16

// findWrappingLoops marks the loops with a counter that is compared for order, and is not sure to climb without wrapping.
func (e *emitter) findWrappingLoops() {
	e.wraps = ir.Cleared(e.wraps, len(e.f.Blocks))
	if !e.u.Device.Quirks.Has(quirk.WrappedCounter) {
		return
	}
	for b := range ir.BlockID(len(e.f.Blocks)) {
		if e.f.Blocks[b].Loop == ir.NoBlock {
			continue
		}
		for _, v := range e.schedule.Values(b) {
			in := e.f.At(v)
			if in.Op != ir.ULt && in.Op != ir.SLt {
				continue
			}
			counters := [...]ir.Value{e.counterOf(in.Args[0]), e.counterOf(in.Args[1])}
			for _, phi := range counters {
				// A counter beside its own next value is a carry, and has no limit.
				if phi != ir.None && counters[0] != counters[1] && !e.climbs(phi) {
					e.wraps[e.f.At(phi).Block] = true
				}
			}
		}
	}
}

// counterOf returns the phi of a loop that v is, or is one step away from; or None.
func (e *emitter) counterOf(v ir.Value) ir.Value {
	candidates := [...]ir.Value{v, ir.None, ir.None}
	if in := e.f.At(v); in.Op == ir.Add || in.Op == ir.Sub {
		candidates[1], candidates[2] = in.Args[0], in.Args[1]
	}
	// Of two, that of the inner loop counts, and the other is its step.
	innermost := ir.None
	for _, c := range candidates {
		if in := e.f.At(c); in.Op == ir.Phi && e.f.IsHeader(in.Block) {
			innermost = max(innermost, c)
		}
	}
	return innermost
}

func (e *emitter) climbs(phi ir.Value) bool {
	args := e.f.Args(phi)
	for _, next := range args[1:] {
		if root, step := e.f.SplitOffset(next); root != phi || step >= shortStep {
			return false
		}
	}
	return e.f.At(args[0]).Max < lowStart
}
