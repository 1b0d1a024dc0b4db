package waterfall

import "github.com/wavelift/wavelift/translate/internal/ir"

// This file takes a loop apart, by following the iteration that serves a lane.

// maxTests bounds the work, which is one evaluation of the loop for each test. An image with its sampler has twelve words.
const maxTests = 32

// A loop is what is known of the one at hand.
type loop struct {
	header ir.BlockID
	// Its values lie from first up to last.
	first, last ir.Value
	// latch ends in the branch that goes round again while a lane is pending, and back is the last block on that way.
	latch, back ir.BlockID
	// entered holds in the lanes that are to be served.
	entered ir.Value

	// reads take a key from another lane, and tests compare such keys with the lane's own.
	reads, tests []ir.Value
	// guards skip work if no lane is served. Those in spinning then go round again, and so are never taken by a wave that ends.
	guards, spinning []ir.BlockID
	// fixedKeys says that the loop does not change what the tests take for the lane's own keys.
	fixedKeys bool
}

// A note is what the walk has found of a value of the loop.
type note struct {
	// served is what stands for the value in the iteration that serves a lane.
	served ir.Value
	// keyed marks what depends on a read, and counted what depends on a mask as a whole.
	keyed, counted bool
	// test marks a test, and tested a read that has one.
	test, tested bool
}

// walk follows the way of a wave with a pending lane, and reports whether that is straight and ends in a latch.
func (p *prover) walk() bool {
	f := p.f
	for b := p.header; ; {
		block := &f.Blocks[b]
		if block.Loop != p.header || !p.visit(b) {
			return false
		}
		next := block.Succs[0]
		switch vote := f.At(block.Cond); {
		case block.Kind == ir.Jump:
		case block.Kind != ir.Branch || vote.Op != ir.Any:
			return false
		case p.get(vote.Args[0]) == ir.True:
			p.guards = append(p.guards, b)
		case p.get(vote.Args[0]) == ir.False:
			p.latch = b
			return !f.Encloses(p.header, block.Succs[1]) && p.walkBack() && p.placeGuards()
		default:
			return false
		}
		if next <= b {
			return false
		}
		p.from[next], b = b, next
	}
}

// walkBack follows the way from the latch to the next iteration, which a collapsed loop does not take.
func (p *prover) walkBack() bool {
	p.back = p.latch
	for b := p.f.Blocks[p.latch].Succs[0]; b != p.header; b = p.f.Blocks[b].Succs[0] {
		if p.from[b] = p.back; !p.isEmpty(b) || !p.visit(b) {
			return false
		}
		p.back = b
	}
	return true
}

// isEmpty reports whether a block of the loop only leads on to another.
func (p *prover) isEmpty(b ir.BlockID) bool {
	block := &p.f.Blocks[b]
	for v := block.Body; v < block.Last; v++ {
		if op := p.f.Op(v); op.Is(ir.Pinned) && op != ir.Fence {
			return false
		}
	}
	return block.Loop == p.header && block.Kind == ir.Jump
}

// placeGuards follows the other side of each guard back to the way that was walked.
func (p *prover) placeGuards() bool {
	for _, guard := range p.guards {
		last, b := guard, p.f.Blocks[guard].Succs[1]
		for ; b != p.header && !p.isWalked(b); last, b = b, p.f.Blocks[b].Succs[0] {
			if !p.isEmpty(b) || p.f.Blocks[b].Body > p.f.Blocks[b].First {
				return false
			}
		}
		if b == p.header {
			p.skipsBack = append(p.skipsBack, last)
		}
		if b == p.header || b > p.latch {
			p.spinning = append(p.spinning, guard)
		}
	}
	return true
}

func (p *prover) isWalked(b ir.BlockID) bool { return p.f.Encloses(p.header, b) && p.from[b] != 0 }

// visit notes the values of a block, and reports whether a waterfall may hold them.
func (p *prover) visit(b ir.BlockID) bool {
	f := p.f
	for v := f.Blocks[b].First; v < f.Blocks[b].Last; v++ {
		in, n := f.At(v), &p.notes[v]
		for _, a := range f.Args(v) {
			n.keyed, n.counted = n.keyed || p.notes[a].keyed, n.counted || p.notes[a].counted
		}
		switch {
		case !p.changes(v):
		case in.Op == ir.ReadFirst || in.Op == ir.ReadLane:
			if !p.addRead(v) {
				return false
			}
		case in.Op == ir.Any || in.Op == ir.Ballot:
			n.counted = true
		case in.Op == ir.LaneBit || in.Op == ir.WriteLane, in.Op.Is(ir.Pinned) && n.counted:
			return false
		case in.Op.Is(ir.Pinned) && in.Op != ir.Phi && in.Op != ir.Fence && !in.Op.IsAccess() && !in.Op.IsImageAccess():
			return false
		case in.Op == ir.Eq && n.keyed && !n.counted:
			p.addTest(v)
		}
		p.values[v] = p.evaluate(v)
		n.served = p.values[v]
	}
	return len(p.tests) <= maxTests
}

// addRead accepts a read of the first lane among some that include the served ones.
func (p *prover) addRead(v ir.Value) bool {
	among := p.among(v)
	if among == ir.None || p.notes[among].counted || p.notes[p.f.Arg(v, 0)].counted {
		return false
	}
	p.notes[v].keyed, p.notes[v].counted, p.reads = true, false, append(p.reads, v)
	if p.entered == ir.None {
		p.entered = p.get(among)
		return !p.changes(p.entered) && p.entered != ir.False
	}
	return p.get(among) == ir.True
}

// among returns the lanes of which a read takes the first, or None.
func (p *prover) among(read ir.Value) ir.Value {
	f, lane := p.f, p.f.Arg(read, 1)
	if f.Op(read) == ir.ReadFirst {
		return lane
	}
	if f.Op(lane) == ir.And && f.IsConst(f.Arg(lane, 1), uint64(p.u.Wave-1)) {
		lane = f.Arg(lane, 0)
	}
	if mask := searched(f, lane); f.Op(mask) == ir.Ballot {
		return f.Arg(mask, 0)
	}
	return ir.None
}

// searched returns the mask of which a value is the lowest set bit, as s_ff1 gives it, or None.
func searched(f *ir.Func, bit ir.Value) ir.Value {
	if f.Op(bit) == ir.FindLSB {
		return f.Arg(bit, 0)
	}
	if f.Op(bit) != ir.UMin {
		return ir.None
	}
	maskOf := func(found ir.Value, half ir.Op) ir.Value {
		if word := searched(f, found); f.Op(word) == half {
			return f.Arg(word, 0)
		}
		return ir.None
	}
	for i := range 2 {
		mask, high := maskOf(f.Arg(bit, i), ir.Lo), f.At(f.Arg(bit, 1-i))
		if high.Op == ir.Or && f.IsConst(high.Args[1], 32) && maskOf(high.Args[0], ir.Hi) == mask {
			return mask
		}
	}
	return ir.None
}

// addTest notes a comparison if it holds just where the lane's own keys are those that were read.
func (p *prover) addTest(v ir.Value) {
	f := p.f
	x, y := f.Arg(v, 0), f.Arg(v, 1)
	for _, sides := range [2][2]ir.Value{{x, y}, {y, x}} {
		read, own := sides[0], sides[1]
		var reads [2]ir.Value
		switch {
		case f.Op(read) != ir.Pack:
			if !p.isReadOf(read, own) {
				continue
			}
			reads[0] = read
		case !p.isHalfOf(f.Arg(read, 0), own, ir.Lo) || !p.isHalfOf(f.Arg(read, 1), own, ir.Hi):
			continue
		default:
			reads = [2]ir.Value{f.Arg(read, 0), f.Arg(read, 1)}
		}
		for _, r := range reads {
			p.notes[r].tested = true
		}
		p.notes[v].test, p.tests, p.fixedKeys = true, append(p.tests, v), p.fixedKeys && !p.changes(own)
		return
	}
}

func (p *prover) isRead(v ir.Value) bool {
	return p.changes(v) && (p.f.Op(v) == ir.ReadFirst || p.f.Op(v) == ir.ReadLane)
}

func (p *prover) isReadOf(read, own ir.Value) bool {
	return p.isRead(read) && p.get(p.f.Arg(read, 0)) == p.get(own)
}

// isHalfOf reports whether a word is read from a half of a pair of registers, or is that half in any case.
func (p *prover) isHalfOf(word, pair ir.Value, half ir.Op) bool {
	f := p.f
	if f.Op(pair) == ir.Pack {
		own := f.Arg(pair, int(half-ir.Lo))
		return word == own && !p.changes(word) || p.isReadOf(word, own)
	}
	if !p.isRead(word) {
		return false
	}
	key := f.At(p.get(f.Arg(word, 0)))
	return key.Op == half && p.get(key.Args[0]) == p.get(pair)
}
