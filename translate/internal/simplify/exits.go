package simplify

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// On the guest, a lane that breaks out of a loop idles to the end of the iteration, and leaves there
// with the others. A lane that runs alone can leave at once, which spares each iteration the joins.

const (
	// maxHops is the most blocks that are followed, forward to a loop's exit or back to the branches that led somewhere.
	maxHops = 4
	// maxTerms is how deep conditions are taken apart.
	maxTerms = 6
	// maxJoined keeps the copying of phis in proportion to the program.
	maxJoined = 16
)

// Exits sends edges straight out of their loops. It keeps its storage between uses.
type Exits struct {
	f *ir.Func
	// idle marks the blocks that do nothing but join and branch.
	idle []bool
	// facts holds what is known at the end of path, which lists the blocks of a way through the function.
	facts    []fact
	path     []ir.BlockID
	operands []ir.Value
}

type fact struct {
	condition ir.Value
	holds     bool
}

// Shorten changes f in place, and reports whether it did. A branch that is then always taken gets a constant.
func (x *Exits) Shorten(f *ir.Func) (changed bool) {
	x.f, x.idle = f, ir.Cleared(x.idle, len(f.Blocks))
	for b := ir.BlockID(len(f.Blocks) - 1); b > 0; b-- {
		block := &f.Blocks[b]
		if block.Loop == ir.NoBlock || f.IsHeader(b) {
			continue
		}
		x.idle[b] = !slices.ContainsFunc(f.Insts[block.Body:block.Last], func(in ir.Inst) bool { return in.Op.Is(ir.Pinned) })
		for i := min(len(block.Preds), maxJoined) - 1; i >= 0 && len(block.Preds) > 1; i-- {
			changed = x.leaveFrom(block.Preds[i], b) || changed
		}
	}
	for b := 0; changed && b < len(f.Blocks); b++ {
		if block := &f.Blocks[b]; block.Kind == ir.Branch && x.idle[b] && len(block.Preds) == 1 {
			x.start(block.Preds[0], ir.BlockID(b))
			if holds, known := x.truth(block.Cond, maxTerms); known {
				block.Cond = ir.Truth(holds)
			}
		}
	}
	x.f = nil
	return changed
}

// start begins a path with an edge, and with the edges before it, in the same loop, that cannot be avoided.
func (x *Exits) start(from, to ir.BlockID) {
	x.facts, x.path = x.facts[:0], append(x.path[:0], to)
	for {
		block := &x.f.Blocks[from]
		if x.path = append(x.path, from); block.Kind == ir.Branch {
			x.learn(block.Cond, block.Succs[0] == to, maxTerms)
		}
		if len(block.Preds) != 1 || len(x.path) > maxHops || x.f.Blocks[block.Preds[0]].Loop != block.Loop {
			slices.Reverse(x.path)
			return
		}
		from, to = block.Preds[0], from
	}
}

func (x *Exits) learn(c ir.Value, holds bool, depth int) {
	x.facts = append(x.facts, fact{c, holds})
	switch in := x.f.At(c); {
	case depth == 0:
	case in.Op == ir.Not:
		x.learn(in.Args[0], !holds, depth-1)
	case in.Op == ir.And && holds, in.Op == ir.Or && !holds:
		x.learn(in.Args[0], holds, depth/2)
		x.learn(in.Args[1], holds, depth/2)
	}
}

// leaveFrom redirects an edge if all that follows it is a way out of its loop.
func (x *Exits) leaveFrom(from, join ir.BlockID) bool {
	f, loop, at := x.f, x.f.Blocks[join].Loop, join
	if f.Blocks[from].Loop != loop {
		return false
	}
	x.start(from, join)
	for hops := 0; f.Encloses(loop, at); hops++ {
		block := &f.Blocks[at]
		if hops == maxHops || !x.idle[at] {
			return false
		}
		if at = block.Succs[0]; block.Kind == ir.Branch {
			holds, known := x.truth(block.Cond, maxTerms)
			if !known {
				return false
			}
			if !holds {
				at = block.Succs[1]
			}
		}
		x.path = append(x.path, at)
	}
	if f.IsHeader(at) || len(f.Blocks[at].Preds) > maxJoined || slices.Contains(f.Blocks[from].Targets(), at) {
		return false
	}
	x.operands = x.operands[:0]
	for phi := range f.Phis(at) {
		operand := x.along(phi, maxTerms)
		if holds, known := x.truth(operand, maxTerms); known {
			operand = ir.Truth(holds)
		}
		if f.At(operand).Block >= join {
			return false // it is made on the way
		}
		x.operands = append(x.operands, operand)
	}
	f.Redirect(from, join, at, x.operands)
	return true
}

// along returns the earliest value that v is known to be at the end of the path.
func (x *Exits) along(v ir.Value, depth int) ir.Value {
	for f := x.f; ; {
		in := f.At(v)
		if i := slices.Index(x.path, in.Block); in.Op == ir.Phi && i > 0 {
			v = f.Args(v)[f.PredIndex(x.path[i-1], in.Block)]
			continue
		}
		if in.Op != ir.Select && in.Op != ir.Masked {
			return v
		}
		switch holds, known := x.truth(in.Args[0], depth/2); {
		case !known:
			return v
		case holds:
			v = in.Args[1]
		default:
			v = in.Args[2]
		}
	}
}

// truth returns what a value is at the end of the path, if it is a boolean that is known.
func (x *Exits) truth(v ir.Value, depth int) (holds, known bool) {
	if x.f.Type(v) != ir.Bool || depth == 0 {
		return v == ir.True, v == ir.True || v == ir.False
	}
	earliest := x.along(v, depth)
	for _, f := range x.facts {
		if f.condition == v || f.condition == earliest {
			return f.holds, true
		}
	}
	switch in := x.f.At(earliest); in.Op {
	case ir.Not:
		holds, known = x.truth(in.Args[0], depth-1)
		return !holds, known
	case ir.And, ir.Or:
		decisive := in.Op == ir.Or
		first, knownFirst := x.truth(in.Args[0], depth-1)
		second, knownSecond := x.truth(in.Args[1], depth-1)
		if knownFirst && first == decisive || knownSecond && second == decisive {
			return decisive, true
		}
		return !decisive, knownFirst && knownSecond
	}
	return x.truth(earliest, 0)
}
