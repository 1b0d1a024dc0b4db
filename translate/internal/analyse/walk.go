package analyse

import (
	"cmp"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// This file proves that it does not matter which way a lane goes at a branch that other lanes decide.
//
// Take s_cbranch_execz around an if, and a lane that is inactive there. In a wave it is dragged through
// the body if another lane is active; alone, it skips the body. A walk follows both ways, and every
// branch within them, until all have met in one block. The proof holds if on no way the lane has an
// effect, and each phi that it still needs receives the same value from every way.

// A symbol is what a phi is known to receive during a walk, in terms of the
// moment when the walk began: an ir.Value, or for a boolean a cond.
type symbol int32

const (
	unset   symbol = -1 // no way has reached the phi yet
	various symbol = -2 // the ways disagree, or one brings a value that was made on the way
)

type walker struct {
	// assumed is what is known of the lane when the walk begins. care is what
	// still holds where the walk has got to, which is less once it has gone round a loop.
	assumed, care cond
	// start is the block where it begins. Atoms after horizon are made on the way, and may differ between ways.
	start   ir.BlockID
	horizon ir.Value
	// summarising is the loop of which one idle iteration is being walked, or NoBlock.
	summarising ir.BlockID

	// walk numbers the walks, so that the receipts of one need no clearing for the next.
	walk     int32
	receipts []receipt
	// worklist has the blocks that some way has reached. It is sorted, with the next one last.
	worklist []arrival

	summaries []summary
	exits     []exit
	symbols   []symbol
	choices   [numChoices]choice
}

// A choice is an answer of [Analysis.chosen].
type choice struct {
	condition, here cond
	operand         uint8
}

const numChoices = 128

// A receipt is what a phi has received in one walk.
type receipt struct {
	walk   int32
	symbol symbol
}

// An arrival is a block that some way has reached.
type arrival struct {
	block ir.BlockID
	order int64
	// solo marks a block that the lane can reach when alone.
	solo bool
	// active marks a loop header that the lane can reach with its EXEC bit set.
	active bool
}

// orderOf ranks an edge's target in the worklist. Blocks come in their own order, and
// the top of a loop's next iteration after its last block, an inner loop's before an outer one's.
func (a *Analysis) orderOf(from, to ir.BlockID) int64 {
	if from < to {
		return int64(to) << 33
	}
	return int64(a.f.Blocks[to].End)<<33 + 1<<32 - int64(to)
}

// checkBranches checks each branch at which a lane alone may go another way than its wave, up to the first that fails.
func (a *Analysis) checkBranches() {
	f := a.f
	a.summaries = a.summaries[:0]
	// A vote makes the branches around it fail too, so the last come first if there may be any.
	for i := range ir.BlockID(len(f.Blocks)) {
		b := i
		if a.voting {
			b = ir.BlockID(len(f.Blocks)) - 1 - i
		}
		block := &f.Blocks[b]
		if !a.isInDoubt(b) {
			continue
		}
		if len(a.summaries) == 0 {
			a.receipts, a.walk, a.choices = ir.Cleared(a.receipts, len(f.Insts)), 0, [numChoices]choice{}
			a.summariseLoops()
		}
		if reason := a.checkBranch(b); reason != "" {
			a.depend(block.Site, reason)
			if !a.voting || !a.leaveToQuad(b) {
				return
			}
		}
	}
}

// isInDoubt reports whether a block ends in a branch at which a lane alone may go another way than its wave.
func (a *Analysis) isInDoubt(b ir.BlockID) bool {
	block := &a.f.Blocks[b]
	return block.Kind == ir.Branch && !a.agree(a.soloPath[b], a.value[block.Cond], a.solo[block.Cond])
}

// doubt holds where other lanes can decide a condition for this one: for any(c), where its own c is false.
// It looks only so deep into the condition, and beyond that doubts everywhere.
func (a *Analysis) doubt(v ir.Value, depth int) cond {
	in := a.f.At(v)
	switch {
	case !a.differs(v):
		return never
	case depth == 0:
		return always
	case in.Op == ir.Any && !a.differs(in.Args[0]):
		return a.not(a.value[in.Args[0]])
	}
	result := never
	for _, arg := range a.f.Args(v) {
		result = a.or(result, a.doubt(arg, depth-1))
	}
	if in.Op == ir.Any {
		return always
	}
	return result
}

// begin starts a walk.
func (a *Analysis) begin(start ir.BlockID, assumed cond, horizon ir.Value) {
	a.walk++
	a.start, a.assumed, a.care, a.horizon, a.worklist = start, assumed, assumed, horizon, a.worklist[:0]
}

const (
	actsOnIdleLanes = "what the branch can skip acts on lanes that did not ask for it"
	decidesForAll   = "other lanes decide this branch, and its outcome matters to all"
)

// checkBranch returns why it matters which way a doubtful lane goes, or "".
func (a *Analysis) checkBranch(b ir.BlockID) string {
	const maxDoubtDepth = 4
	block := &a.f.Blocks[b]
	a.summarising = ir.NoBlock
	a.begin(b, a.and(a.soloPath[b], a.doubt(block.Cond, maxDoubtDepth)), block.Last-1)
	a.leave(b, true)
	for len(a.worklist) > 1 && !a.spent() {
		if !a.advance() {
			return actsOnIdleLanes
		}
	}
	if len(a.worklist) == 1 && !a.meets(a.worklist[0].block) {
		return decidesForAll
	}
	return ""
}

// advance takes the walk through its next block, and reports whether the lane stays idle there.
func (a *Analysis) advance() bool {
	at := a.worklist[len(a.worklist)-1]
	a.worklist = a.worklist[:len(a.worklist)-1]
	if a.f.IsHeader(at.block) {
		// Alone, the lane might never leave a loop in which it is idle.
		return !at.active && !at.solo && a.skipLoop(at.block)
	}
	return a.cross(at.block, at.solo)
}

// cross takes the walk through a block that heads no loop, and reports whether the lane has no effect there.
func (a *Analysis) cross(b ir.BlockID, solo bool) bool {
	f, block := a.f, &a.f.Blocks[b]
	a.steps++
	here := a.and(a.care, a.path[b])
	first, _ := slices.BinarySearch(a.acts, block.Body)
	for _, v := range a.acts[first:] {
		if a.steps++; v >= block.Last {
			break
		}
		if a.inQuad(f.At(v)) && a.demand[v] != never && a.instead[v] == ir.None {
			return false // the rest of its quad needs the lane here
		}
		// A load counts too if only the lane that runs alone makes it, since it could fault.
		op := f.Op(v)
		acts := op.Is(ir.Effect) || solo && op.Is(ir.Predicated) && a.demand[v] != never
		if acts && (!op.Is(ir.Predicated) || !a.excludes(here, a.value[f.Args(v)[0]])) {
			return false
		}
	}
	a.leave(b, solo)
	return true
}

// leave follows the edges out of a block that the lane can take.
func (a *Analysis) leave(b ir.BlockID, solo bool) {
	block := &a.f.Blocks[b]
	for side, to := range block.Targets() {
		possible, alone := true, solo
		if block.Kind == ir.Branch {
			possible, alone = a.allows(a.value[block.Cond], side), solo && a.allows(a.solo[block.Cond], side)
		}
		if possible || alone {
			edge, here := a.f.PredIndex(b, to), a.care
			if target := &a.f.Blocks[to]; target.Body > target.First && possible {
				// The phis can use what the edge itself tells. If that is a contradiction, they go without.
				here = cmp.Or(a.and(here, a.edge(b, to, a.path, a.value)), here)
			}
			a.follow(b, to, alone, func(phi ir.Value) symbol { return a.symbolOf(a.f.Args(phi)[edge], here) })
		}
	}
}

// allows reports whether a condition can send the lane to one side of a branch, of which 0 is the taken one.
func (a *Analysis) allows(c cond, side int) bool {
	if side == 0 {
		return !a.excludes(a.care, c)
	}
	return !a.implies(a.care, c)
}

// follow takes an edge, along which the target's phis receive the given symbols.
func (a *Analysis) follow(from, to ir.BlockID, solo bool, symbolFor func(phi ir.Value) symbol) {
	f := a.f
	a.steps++
	if !f.Encloses(a.summarising, to) {
		a.recordExit(from, to, symbolFor)
		return
	}
	for v := range f.Phis(to) {
		s := symbolFor(v)
		if old := a.received(v); old != unset && old != s {
			s = various
		}
		a.receipts[v] = receipt{a.walk, s}
	}
	next := arrival{block: to, order: a.orderOf(from, to), solo: solo}
	if f.IsHeader(to) {
		exec, known := a.execOnEdge(to, f.PredIndex(from, to))
		next.active = !known || !a.excludes(a.care, exec)
		if phi := a.execPhi(to); phi != ir.None && a.received(phi) == symbol(never) {
			next.active = false
		}
	}
	i, found := slices.BinarySearchFunc(a.worklist, next, func(x, y arrival) int { return cmp.Compare(y.order, x.order) })
	if !found {
		a.worklist = slices.Insert(a.worklist, i, next)
		a.steps += len(a.worklist) / 16
	}
	a.worklist[i].solo, a.worklist[i].active = a.worklist[i].solo || next.solo, a.worklist[i].active || next.active
}

// received returns what the ways of this walk have brought to a phi so far.
func (a *Analysis) received(phi ir.Value) symbol {
	if in := a.receipts[phi]; in.walk == a.walk {
		return in.symbol
	}
	return unset
}

// symbolOf returns what a value is where the walk has got to. Here holds there, and implies care.
func (a *Analysis) symbolOf(v ir.Value, here cond) symbol {
	f := a.f
	for {
		a.steps++
		switch in := f.At(v); {
		case in.Op == ir.Phi && !f.IsHeader(in.Block) && a.received(v) != unset:
			return a.received(v)
		case in.Type == ir.Bool:
			if s := a.symbolOfCond(a.value[v], a.care); s != various || here == a.care {
				return s
			}
			return a.symbolOfCond(a.value[v], here)
		case in.Op == ir.Masked || in.Op == ir.Select:
			operand := a.chosen(in.Args[0], a.care)
			if operand == 0 && here != a.care {
				operand = a.chosen(in.Args[0], here)
			}
			if operand != 0 {
				v = in.Args[operand]
				continue
			}
			fallthrough
		default:
			if in.Block > a.start || in.Block == a.summarising && in.Op != ir.Phi {
				return various
			}
			return symbol(v)
		}
	}
}

// chosen returns the operand that a choice on a condition takes wherever here holds, or 0 if that varies.
// All the phis of an edge ask about the same few masks, so the last answers are kept.
func (a *Analysis) chosen(condition ir.Value, here cond) uint8 {
	c := a.value[condition]
	last := &a.choices[mix(c, here, never)%numChoices]
	if last.condition != c || last.here != here || here == never {
		if *last = (choice{condition: c, here: here}); a.implies(here, c) {
			last.operand = 1
		} else if a.excludes(here, c) {
			last.operand = 2
		}
	}
	return last.operand
}

// symbolOfCond is symbolOf for a boolean. It has a symbol only if, given care, nothing made on the way has a say in it.
func (a *Analysis) symbolOfCond(c, care cond) symbol {
	if a.nodes[c].atom > a.horizon {
		holds, fails := a.forgetAfter(a.and(care, c), a.horizon), a.forgetAfter(a.andNot(care, c), a.horizon)
		if !a.excludes(holds, fails) {
			return various
		}
		c = holds
	}
	return symbol(a.and(c, a.assumed))
}

// meets reports whether all paths bring the same values to a block, as far as the lane needs them.
func (a *Analysis) meets(b ir.BlockID) bool {
	f, block := a.f, &a.f.Blocks[b]
	for v := range f.Phis(b) {
		if a.received(v) != various || a.demand[v] == never || a.instead[v] != ir.None {
			continue
		}
		if !f.IsHeader(b) {
			if !a.excludes(a.care, a.demand[v]) {
				return false
			}
			continue
		}
		// The demand is in terms of the next iteration, so it is taken back along each back edge.
		for i, p := range block.Preds[1:] {
			a.carry(b, i+1)
			if !a.excludes(a.and(a.care, a.edge(p, b, a.path, a.value)), a.substitute(a.demand[v])) {
				return false
			}
		}
	}
	return true
}
