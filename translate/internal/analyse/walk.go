package analyse

import (
	"cmp"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A walk follows every path that a lane could be taken along, from a branch
// that other lanes decide, until the paths meet.

// A symbol is what a phi is known to receive during a walk, in terms of the
// moment when the walk began: a value, or for a boolean a cond.
type symbol int32

const (
	unset   symbol = -1
	various symbol = -2
)

type walker struct {
	// assumed holds when the walk begins, and care wherever it has got to.
	assumed, care cond
	// start is the block where it begins. Atoms after horizon may differ between its paths.
	start   ir.BlockID
	horizon ir.Value
	// summarising is the loop of which one idle turn is being walked, or NoBlock.
	summarising ir.BlockID

	walk    int32
	inboxes []inbox
	// pending is sorted, the next last.
	pending []stop

	summaries []summary
	exits     []exit
	symbols   []symbol
}

type inbox struct {
	walk   int32
	symbol symbol
}

// A stop is a block that some path has reached.
type stop struct {
	block ir.BlockID
	// order places the top of a loop's next turn after the rest of this one.
	order int64
	// solo marks a block that the lane can reach when alone.
	solo bool
	// active marks a loop header that the lane can reach with its EXEC bit set.
	active bool
}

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
		if block.Kind != ir.Branch || a.agree(a.soloPath[b], a.value[block.Cond], a.solo[block.Cond]) {
			continue
		}
		if len(a.summaries) == 0 {
			a.inboxes, a.walk = ir.Cleared(a.inboxes, len(f.Insts)), 0
			a.summariseLoops()
		}
		if reason := a.checkBranch(b); reason != "" {
			if a.depend(block.Site, reason); !a.voting || !a.leaveToQuad(b) {
				return
			}
		}
	}
}

// doubt holds where a lane leaves a condition to the others.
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

func (a *Analysis) begin(start ir.BlockID, assumed cond, horizon ir.Value) {
	a.walk++
	a.start, a.assumed, a.care, a.horizon, a.pending = start, assumed, assumed, horizon, a.pending[:0]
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
	for len(a.pending) > 1 && !a.spent() {
		if !a.advance() {
			return actsOnIdleLanes
		}
	}
	if len(a.pending) == 1 && !a.meets(a.pending[0].block) {
		return decidesForAll
	}
	return ""
}

// advance takes the walk through its next block, and reports whether the lane stays idle there.
func (a *Analysis) advance() bool {
	at := a.pending[len(a.pending)-1]
	a.pending = a.pending[:len(a.pending)-1]
	if a.f.IsHeader(at.block) {
		// Alone, the lane might never leave a loop in which it is idle.
		return !at.active && !at.solo && a.skipLoop(at.block)
	}
	return a.cross(at.block, at.solo)
}

func (a *Analysis) cross(b ir.BlockID, solo bool) bool {
	f, block := a.f, &a.f.Blocks[b]
	a.steps += int(block.Last-block.First) / 16
	here := a.and(a.care, a.path[b])
	for v := block.Body; v < block.Last; v++ {
		if a.inQuad(f.At(v)) && a.demand[v] != never && a.instead[v] == ir.None {
			return false
		}
		// A load that only the lone lane makes could fault.
		if op := f.Op(v); op.Is(ir.Effect) || solo && op.Is(ir.Predicated) && a.demand[v] != never {
			if !op.Is(ir.Predicated) || !a.excludes(here, a.value[f.Args(v)[0]]) {
				return false
			}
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
				here = cmp.Or(a.and(here, a.edge(b, to, a.path, a.value)), here)
			}
			a.follow(b, to, alone, func(phi ir.Value) symbol { return a.symbolOf(a.f.Args(phi)[edge], here) })
		}
	}
}

func (a *Analysis) allows(c cond, side int) bool {
	if side == 0 {
		return !a.excludes(a.care, c)
	}
	return !a.implies(a.care, c)
}

// follow takes an edge, along which the target's phis receive the given symbols.
func (a *Analysis) follow(from, to ir.BlockID, solo bool, symbolFor func(phi ir.Value) symbol) {
	f, target := a.f, &a.f.Blocks[to]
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
		a.inboxes[v] = inbox{a.walk, s}
	}
	next := stop{block: to, order: int64(to) << 33, solo: solo}
	if f.IsHeader(to) {
		exec, known := a.execOnEdge(to, f.PredIndex(from, to))
		next.active = !known || !a.excludes(a.care, exec)
		if phi := a.execPhi(to); phi != ir.None && a.received(phi) == symbol(never) {
			next.active = false
		}
		if from >= to {
			next.order = int64(target.End)<<33 + 1<<32 - int64(to)
		}
	}
	i, found := slices.BinarySearchFunc(a.pending, next, func(x, y stop) int { return int(max(-1, min(1, y.order-x.order))) })
	if !found {
		a.pending = slices.Insert(a.pending, i, next)
		a.steps += len(a.pending) / 16
	}
	a.pending[i].solo, a.pending[i].active = a.pending[i].solo || next.solo, a.pending[i].active || next.active
}

func (a *Analysis) received(phi ir.Value) symbol {
	if in := a.inboxes[phi]; in.walk == a.walk {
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
		case (in.Op == ir.Masked || in.Op == ir.Select) && a.implies(here, a.value[in.Args[0]]):
			v = in.Args[1]
		case (in.Op == ir.Masked || in.Op == ir.Select) && a.excludes(here, a.value[in.Args[0]]):
			v = in.Args[2]
		case in.Block > a.start, in.Block == a.summarising && in.Op != ir.Phi:
			return various
		default:
			return symbol(v)
		}
	}
}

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
		for i, p := range block.Preds[1:] {
			a.carry(b, i+1)
			if !a.excludes(a.and(a.care, a.edge(p, b, a.path, a.value)), a.substitute(a.demand[v])) {
				return false
			}
		}
	}
	return true
}
