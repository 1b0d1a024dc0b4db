package lift

import (
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A program that keeps to the idioms in idioms.go is lifted straight to the form that a lane
// takes when it runs alone. The meanings are the same. What differs is that the lane decides
// the branches of those idioms by its own bit, and that masks which are known to hold then fall away.
//
// A mask in a register still has the right bit for every lane of the wave. Only its uses are simplified.

// aloneState is what lifting for a lane alone adds.
type aloneState struct {
	alone bool
	// gaveUp says that the program has done something that needs the other lanes.
	gaveUp bool
	idioms idioms

	// assumed is what is known of the lane here. Each list continues in facts, whose first is the end of all.
	assumed assumptions
	facts   []fact
	// launched is the list that holds at the entry, and for the whole of the lane's quad.
	launched assumptions
	// kept holds unless the pixel has been discarded.
	kept ir.Value
}

// assumptions is a list of facts. Two lists share their ends, and the longer has the greater number.
type assumptions int32

type fact struct {
	holds ir.Value
	rest  assumptions
}

func (l *lifter) giveUp() { l.gaveUp = l.alone }

func (l *lifter) foreign(t ir.Type) ir.Value { return l.Make(ir.Foreign, t, 0) }

// needQuad says that the instruction needs the other lanes of the quad, with their own values.
func (l *lifter) needQuad() {
	if l.alone && (!l.u.Stage.Quads || l.assumed != l.launched) {
		l.giveUp()
	}
}

func (l *lifter) startAlone() {
	l.gaveUp, l.kept, l.assumed, l.facts = false, ir.True, 0, append(l.facts[:0], fact{holds: ir.True})
	if l.Divergent = l.alone; l.alone && l.u.HasAbsentLanes() {
		l.assume(l.Make(ir.Present, ir.Bool, 0))
	}
	l.launched = l.assumed
}

func (l *lifter) assume(holds ir.Value) {
	l.flush()
	l.facts, l.assumed, l.active = append(l.facts, fact{holds, l.assumed}), assumptions(len(l.facts)), ir.None
}

// forgetHelpers takes the lane for a covered pixel once no instruction is left that needs a helper.
func (l *lifter) forgetHelpers() {
	here := position{l.Current(), l.Site}
	if !l.u.Stage.Quads || l.assumed != l.launched || !l.idioms.lastInQuads.before(here) {
		return
	}
	if here.block <= l.idioms.lastRisky {
		l.Make(ir.EndHelper, ir.Void, 0) // with values that were not meant for it, a helper could loop for ever, or fault
	}
	if l.assume(l.Make(ir.Covered, ir.Bool, 0)); l.kept != ir.True && here.block < l.idioms.firstEnd {
		l.Make(ir.EndHelper, ir.Void, 0, l.Not(l.kept))
		l.assume(l.kept)
	}
}

// enterAlone keeps what all the edges into a block have in common, and adds what a single one tells.
func (l *lifter) enterAlone(b ir.BlockID, preds []ir.BlockID) {
	l.assumed = l.left[preds[0]].assumed
	for _, p := range preds[1:] {
		for other := l.left[p].assumed; other != l.assumed; {
			l.assumed, other = min(l.assumed, other), l.facts[max(l.assumed, other)].rest
		}
	}
	switch idiom := &l.idioms.blocks[preds[0]]; {
	case len(preds) > 1 || idiom.bit == ir.None:
	case idiom.takenIfEmpty == (l.graph.Blocks[preds[0]].Succs[0] == b):
		l.assume(l.Not(l.known(idiom.bit)))
	default:
		l.assume(idiom.bit)
	}
	for word, rest := range l.idioms.blocks[b].foreign {
		for ; rest != 0; rest &= rest - 1 {
			i := 64*word + bits.TrailingZeros64(rest)
			if l.regs[i] = l.foreign(ir.I32); i == int(isa.SCC) {
				l.regs[i] = l.foreign(ir.Bool)
			}
		}
	}
	for _, r := range l.idioms.blocks[b].overwritten {
		l.setWholeVGPR(r, l.foreign(ir.I32))
	}
	l.forgetHelpers()
}

// branchAlone lifts a branch that the lane may decide by its own bit, and reports whether this is one.
func (l *lifter) branchAlone() bool {
	idiom := &l.idioms.blocks[l.Current()]
	if !idiom.ownBit {
		return false
	}
	bit, exec := l.plainBit(idiom.tested), l.plainBit(isa.ExecLo)
	switch {
	case bit == ir.None:
		return false
	case idiom.ifInactive && (exec == ir.None || !l.isWithin(l.And(l.Make(ir.Covered, ir.Bool, 0), exec), bit, maxMaskDepth)):
		return false
	case !idiom.discards:
		l.forgetHelpers()
		idiom.bit, l.taken = bit, l.notIf(idiom.takenIfEmpty, l.known(bit))
	case l.mayAllAgree(bit, false, maxMaskDepth):
		return false // the code that follows may never have been meant to run, and could load from anywhere
	default:
		l.Make(ir.Discard, ir.Void, 0, l.Not(bit))
		l.kept, l.taken = l.And(l.kept, bit), ir.Truth(!idiom.takenIfEmpty)
	}
	return true
}

// mayAllAgree reports whether what all lanes share can give a bit some value in every one of them.
func (l *lifter) mayAllAgree(bit ir.Value, value bool, depth int) bool {
	agrees := func(v ir.Value) bool { return l.mayAllAgree(v, value, depth-1) }
	switch in := l.At(bit); {
	case in.Op == ir.Const:
		return bit == ir.Truth(value)
	case in.Op == ir.Present || in.Op == ir.Covered:
		return value
	case depth == 0 || !in.Varying:
		return true
	case in.Op == ir.Not:
		return l.mayAllAgree(in.Args[0], !value, depth-1)
	case in.Op == ir.And && value, in.Op == ir.Or && !value:
		return agrees(in.Args[0]) && agrees(in.Args[1])
	case in.Op == ir.And, in.Op == ir.Or, in.Op == ir.Phi:
		return slices.ContainsFunc(l.Args(bit), agrees)
	}
	return false
}

// keptQuads simplifies the whole-quad form of a mask. A quad none of whose pixels is kept has no effect, so it may count as any other.
func (l *lifter) keptQuads(v ir.Value) ir.Value {
	if l.kept != ir.True && l.Op(v) == ir.QuadAny && l.isWithin(l.kept, l.Arg(v, 0), maxMaskDepth) {
		return l.facts[l.launched].holds
	}
	return v
}

// checkedExec returns a new EXEC in its plainest form. It must not wake the lanes that hold no thread.
func (l *lifter) checkedExec(bit ir.Value) ir.Value {
	if l.launched != 0 && !l.isWithin(bit, l.facts[l.launched].holds, maxMaskDepth) {
		l.giveUp()
	}
	// The end of an if restores EXEC from its two parts.
	if last := l.facts[l.assumed]; bit != last.holds && l.given(bit, l.assumed, last.rest, maxMaskDepth) == ir.True && l.isWithin(bit, last.holds, maxMaskDepth) {
		bit = last.holds
	}
	l.forgetHelpers()
	return bit
}

// maxMaskDepth is how far into a mask's expression is looked.
const maxMaskDepth = 6

// isWithin reports whether a bit is plainly set only in lanes where another is.
func (l *lifter) isWithin(bit, other ir.Value, depth int) bool {
	switch in := l.At(bit); {
	case bit == other || bit == ir.False || other == ir.True || in.Op == ir.Covered && l.Op(other) == ir.Present:
		return true
	case depth == 0:
	case l.Op(other) == ir.And && in.Op == ir.And:
		return l.isWithin(bit, l.Arg(other, 0), depth-1) && l.isWithin(bit, l.Arg(other, 1), depth-1)
	case in.Op == ir.And:
		return l.isWithin(in.Args[0], other, depth-1) || l.isWithin(in.Args[1], other, depth-1)
	case in.Op == ir.Or, in.Op == ir.Xor, in.Op == ir.Phi && !l.IsHeader(in.Block), in.Op == ir.QuadAny && l.Op(other) == ir.Present:
		for _, a := range l.Args(bit) {
			if !l.isWithin(a, other, depth-1) {
				return false
			}
		}
		return true
	}
	return false
}

// known simplifies a boolean by what is known of the lane here.
func (l *lifter) known(v ir.Value) ir.Value {
	if l.assumed == 0 {
		return v
	}
	return l.given(v, l.assumed, 0, maxMaskDepth)
}

// coversActive reports whether a mask is known to hold wherever the present instruction acts.
func (l *lifter) coversActive(mask ir.Value) bool {
	mask = l.known(mask)
	return l.isWithin(l.execBit(), mask, maxMaskDepth)
}

// given simplifies a boolean by the facts from first up to end.
func (l *lifter) given(v ir.Value, first, end assumptions, depth int) ir.Value {
	for i := first; i != end; i = l.facts[i].rest {
		switch holds := l.facts[i].holds; {
		case l.isWithin(holds, v, 2):
			return ir.True
		case l.Op(holds) == ir.Not && l.Arg(holds, 0) == v:
			return ir.False
		}
	}
	in := l.At(v)
	op, x, y := in.Op, in.Args[0], in.Args[1]
	switch {
	case depth == 0:
	case op == ir.Not:
		return l.Not(l.given(x, first, end, depth-1))
	case op == ir.Any && l.given(x, first, end, depth-1) == ir.True:
		return ir.True
	case op >= ir.And && op <= ir.Xor:
		if p, q := l.given(x, first, end, depth-1), l.given(y, first, end, depth-1); p != x || q != y {
			return l.Binary(op, p, q)
		}
	}
	return v
}
