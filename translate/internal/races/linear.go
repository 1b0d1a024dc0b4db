package races

import (
	"math/bits"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// A linear says how the low word of a value differs between the lanes of a
// wave: by a multiple of each thread id and of the lane's number, modulo 2^32.
type linear struct {
	factors [4]int32
	known   bool
}

const laneAxis = 3

func (x linear) times(k int32) linear {
	for i := range x.factors {
		x.factors[i] *= k
	}
	return x
}

func (x linear) plus(y linear) linear {
	for i := range x.factors {
		x.factors[i] += y.factors[i]
	}
	x.known = x.known && y.known
	return x
}

// findLinears returns the linear of each value, in the storage of out.
func findLinears(out []linear, f *ir.Func) []linear {
	out = ir.Cleared(out, len(f.Insts))
	for v := ir.False; v < f.Next(); v++ {
		if in := f.At(v); !in.Varying {
			out[v].known = true
		} else if !in.Op.Is(ir.Listed) {
			out[v] = linearOf(f, in, out)
		}
	}
	return out
}

func linearOf(f *ir.Func, in *ir.Inst, known []linear) (out linear) {
	x, y := known[in.Args[0]], known[in.Args[1]]
	first, second := f.At(in.Args[0]), f.At(in.Args[1])
	k, constant := f.Constant(in.Args[1])
	switch in.Op {
	case ir.ThreadID:
		out.factors[in.Imm], out.known = 1, true
	case ir.LaneID:
		out.factors[laneAxis], out.known = 1, true
	case ir.Lo, ir.Pack:
		return x
	case ir.Add:
		return x.plus(y)
	case ir.Sub:
		return x.plus(y.times(-1))
	case ir.Or, ir.Xor:
		if bits.Len64(first.Max) <= int(second.Align) || bits.Len64(second.Max) <= int(first.Align) {
			return x.plus(y)
		}
	case ir.Mul:
		if constant {
			return x.times(int32(k))
		}
	case ir.Shl:
		if constant {
			return x.times(int32(uint64(1) << k))
		}
	case ir.Shr, ir.Sar:
		// Compilers scale and extend an index by shifting it down from the high word.
		if constant && k <= 32 && first.Op == ir.Pack && first.Args[0] == ir.Zero {
			return known[first.Args[1]].times(int32(uint64(1) << (32 - k)))
		}
	}
	return out
}

// A spread says that a value differs between any two lanes of a wave, by a
// multiple of step that is at most span. Its step is zero if that is not known.
type spread struct{ step, span int64 }

// maxSpan keeps differences, with the offsets added to them, clear of wrapping around.
const maxSpan = 1 << 29

// extents returns how many values each thread id can take within one wave.
func extents(u *unit.Unit) [3]uint32 {
	out := u.Group
	if u.Partial {
		return out
	}
	// Waves are cut from the threads in order, so that they may be whole rows or parts of one.
	left := u.Wave
	for axis, size := range u.Group {
		switch {
		case size%left == 0:
			out[axis], left = left, 1
		case left%size == 0:
			left /= size
		default:
			return out
		}
	}
	return out
}

func (x linear) spread(u *unit.Unit) (out spread) {
	if !x.known {
		return spread{}
	}
	if lane := int64(x.factors[laneAxis]); lane != 0 {
		if out = (spread{abs(lane), abs(lane) * int64(u.Wave-1)}); x.factors != [4]int32{laneAxis: int32(lane)} || out.span > maxSpan {
			return spread{}
		}
		return out
	}
	// From the smallest factor up, each axis must step over all that the others span.
	sizes := extents(u)
	for range sizes {
		least := -1
		for axis, size := range sizes {
			if size > 1 && (least < 0 || abs(int64(x.factors[axis])) < abs(int64(x.factors[least]))) {
				least = axis
			}
		}
		if least < 0 {
			break
		}
		factor := abs(int64(x.factors[least]))
		if factor <= out.span || factor*int64(sizes[least]) > maxSpan/4 {
			return spread{}
		}
		out = spread{gcd(out.step, factor), out.span + factor*int64(sizes[least]-1)}
		sizes[least] = 1
	}
	return out
}

// meets reports whether two lanes can differ by more than low and less than high.
func (s spread) meets(low, high int64) bool {
	if s.step == 0 || abs(low) > maxSpan || abs(high) > maxSpan {
		return true
	}
	above := func(low, high int64) bool {
		least := (max(low, 0)/s.step + 1) * s.step
		return least < high && least <= s.span
	}
	return above(low, high) || above(-high, -low)
}

func abs(x int64) int64 { return max(x, -x) }

func gcd(x, y int64) int64 {
	for y != 0 {
		x, y = y, x%y
	}
	return x
}
