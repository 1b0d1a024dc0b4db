package analyse

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// logic is the forward half of the analysis. An atom from a loop stands for its
// value in the present iteration, and after the loop for that in the last one.
type logic struct {
	// bools lists the booleans, and acts the pinned values other than phis.
	bools, acts []ir.Value
	// value is each boolean in the wave. solo is what it is for a lane that takes itself for the whole wave.
	value, solo []cond
	// path is the condition under which the wave runs each block, and soloPath that for a lane alone.
	path, soloPath []cond
	// present holds in the lanes that have a thread.
	present cond

	guesses []guess
	// waits marks the loops that a lane alone can enter, or go round, while it is inactive.
	waits []bool
	open  []openEdge
	// hopeless says that the work ran past its limit, so nothing is known.
	hopeless bool
}

// A guess is the form supposed for a boolean loop phi. Each that fails gives way to the next.
type guess uint8

const (
	constant  guess = iota // it keeps its entry value
	flips                  // it changes just when the lane leaves EXEC
	lingers                // it changes only once the lane has left EXEC, as a pixel's live mask does
	confined               // it changes only in the lanes that entered active
	arbitrary              // nothing is known
)

// guessRounds is how often guesses are refined before all are given up.
const guessRounds = 16

// maxSteps is the work past which one boolean is taken as an atom instead.
const maxSteps = 4000

// An openEdge leaves a block for one that has not been reached yet.
type openEdge struct{ from, to ir.BlockID }

func (a *Analysis) findLogic() {
	f := a.f
	a.value, a.solo = ir.Cleared(a.value, len(f.Insts)), ir.Cleared(a.solo, len(f.Insts))
	a.path, a.soloPath = ir.Cleared(a.path, len(f.Blocks)), ir.Cleared(a.soloPath, len(f.Blocks))
	a.guesses, a.waits = ir.Cleared(a.guesses, len(f.Insts)), ir.Cleared(a.waits, len(f.Blocks))
	if a.present = always; a.u.HasAbsentLanes() {
		a.present = a.atom(ir.None)
	}
	for _, v := range a.bools {
		if f.Op(v) == ir.Barrier {
			// The loop around a program's one barrier has no iterations with anything in common.
			header := &f.Blocks[f.At(v).Block]
			a.waits[f.At(v).Block] = true
			for phi := header.First; phi < header.Body; phi++ {
				a.guesses[phi] = arbitrary
			}
		}
	}
	for round := 0; !a.spent(); round++ {
		a.open = a.open[:0]
		bools := a.bools
		for b := range ir.BlockID(len(f.Blocks)) {
			bools = a.blockLogic(b, bools)
		}
		if !a.checkGuesses(round >= guessRounds) {
			return
		}
	}
}

// blockLogic does one block, whose booleans start the list, and returns the rest of the list.
func (a *Analysis) blockLogic(b ir.BlockID, bools []ir.Value) []ir.Value {
	block := &a.f.Blocks[b]
	if block.Kind != ir.Dead {
		a.findPath(b)
	}
	if exec := a.execPhi(b); exec != ir.None {
		a.value[exec] = a.loopPhi(exec) // the others are expressed through it
	}
	for len(bools) > 0 && bools[0] < block.Last {
		v, before := bools[0], a.steps
		if a.value[v], a.solo[v] = a.evaluate(v); a.steps-before > maxSteps && a.value[v] == a.solo[v] && a.f.Op(v) != ir.Any && !a.isLoopPhi(v) {
			a.value[v], a.solo[v] = a.atom(v), a.atom(v)
		}
		bools = bools[1:]
	}
	if a.f.IsHeader(b) && !a.waits[b] && block.Exec != ir.None {
		a.soloPath[b] = a.and(a.soloPath[b], a.value[block.Exec])
	}
	for _, to := range block.Targets() {
		if to <= b {
			to = a.f.Blocks[to].End + 1
		}
		a.open = append(a.open, openEdge{b, to})
	}
	return bools
}

func (a *Analysis) isLoopPhi(v ir.Value) bool {
	return a.f.Op(v) == ir.Phi && a.f.IsHeader(a.f.At(v).Block)
}

// edge is the condition under which an edge is taken, given those of the blocks and of the booleans.
func (a *Analysis) edge(from, to ir.BlockID, paths, values []cond) cond {
	switch block := &a.f.Blocks[from]; {
	case block.Kind != ir.Branch:
		return paths[from]
	case block.Succs[0] == to:
		return a.and(paths[from], values[block.Cond])
	default:
		return a.andNot(paths[from], values[block.Cond])
	}
}

func (a *Analysis) findPath(b ir.BlockID) {
	f := a.f
	if b == 0 {
		if a.path[b], a.soloPath[b] = always, a.present; a.covered != ir.None {
			a.soloPath[b] = a.and(a.present, a.atom(a.covered))
		}
		return
	}
	for len(a.open) > 0 && a.open[len(a.open)-1].to <= b {
		a.open = a.open[:len(a.open)-1]
	}
	top := a.dom.Parent(b)
	for loop := f.Blocks[top].Loop; !f.Encloses(loop, b); loop = f.Blocks[top].Loop {
		top = f.Blocks[loop].Preds[0]
	}
	if len(a.open) == 0 || a.open[len(a.open)-1].from < top {
		// Every path from there leads here, and what happened between can be forgotten.
		a.path[b], a.soloPath[b] = a.path[top], a.soloPath[top]
		return
	}
	a.path[b], a.soloPath[b] = never, never
	for _, p := range f.Blocks[b].Preds {
		if p < b {
			a.path[b] = a.or(a.path[b], a.edge(p, b, a.path, a.value))
			a.soloPath[b] = a.or(a.soloPath[b], a.or(a.edge(p, b, a.soloPath, a.solo), a.draggedOut(p, b)))
		}
	}
}

// draggedOut is the condition under which a lane takes an edge out of a loop with its wave. After the loop, its atoms stand
// for the wave's last iteration, so what held in the last one of a lane alone is not all that they can be.
func (a *Analysis) draggedOut(from, to ir.BlockID) cond {
	before := from
	for loop := a.f.Blocks[before].Loop; !a.f.Encloses(loop, to); loop = a.f.Blocks[before].Loop {
		before = a.f.Blocks[loop].Preds[0]
	}
	if before == from {
		return never
	}
	return a.and(a.soloPath[before], a.edge(from, to, a.path, a.value))
}

func (a *Analysis) evaluate(v ir.Value) (value, solo cond) {
	in := a.f.At(v)
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.Const, ir.Undef:
		value = cond(in.Max)
	case ir.Present:
		value = a.present
	case ir.LaneBit, ir.ULt, ir.Eq:
		// A wave of one vertex has it in the first lane, and the code of a merged stage picks that lane itself.
		if value = a.atom(v); !a.u.Stage.Workgroup && !a.u.Stage.Quads && a.isFirstLane(in) {
			value = a.present
		}
	case ir.Covered:
		value = a.and(a.present, a.atom(v))
	case ir.QuadAny:
		if value = a.atom(v); a.implies(a.value[x], a.present) {
			value = a.and(a.present, value) // a quad is there whole or not at all
		}
		value = a.or(a.value[x], value)
	case ir.Any:
		return a.or(a.value[x], a.and(a.atom(v), a.forgetLanes(a.value[x]))), a.solo[x]
	case ir.And, ir.Or, ir.Xor, ir.Not, ir.Select:
		value = a.combine(in, a.value)
		if a.differs(x) || a.differs(y) || a.differs(in.Args[2]) {
			return value, a.combine(in, a.solo)
		}
	case ir.Phi:
		if a.f.IsHeader(in.Block) {
			value = a.loopPhi(v)
		} else {
			value = a.joinPhi(v)
		}
	default:
		value = a.atom(v)
	}
	return value, value
}

func (a *Analysis) isFirstLane(in *ir.Inst) bool {
	f, x, y := a.f, in.Args[0], in.Args[1]
	if in.Op == ir.LaneBit {
		return f.IsConst(x, 1)
	}
	return a.u.Stage.Merged && f.Op(x) == ir.LaneID && (in.Op == ir.ULt && f.IsConst(y, 1) || in.Op == ir.Eq && f.IsConst(y, 0))
}

// differs reports whether other lanes have a say in a boolean.
func (a *Analysis) differs(v ir.Value) bool { return a.value[v] != a.solo[v] }

func (a *Analysis) combine(in *ir.Inst, of []cond) cond {
	x, y := of[in.Args[0]], of[in.Args[1]]
	switch in.Op {
	case ir.And:
		return a.and(x, y)
	case ir.Or:
		return a.or(x, y)
	case ir.Xor:
		return a.xor(x, y)
	case ir.Not:
		return a.not(x)
	}
	return a.choose(x, y, of[in.Args[2]])
}

// joinPhi does without the condition of the last edge, which has the most atoms.
func (a *Analysis) joinPhi(v ir.Value) cond {
	b, args := a.f.At(v).Block, a.f.Args(v)
	last := len(args) - 1
	result := a.value[args[last]]
	for i, p := range slices.Backward(a.f.Blocks[b].Preds[:last]) {
		if arg := a.value[args[i]]; arg != result {
			result = a.choose(a.edge(p, b, a.path, a.value), arg, result)
		}
	}
	return result
}

// execPhi returns the phi that is EXEC at the top of a loop, if there is one.
func (a *Analysis) execPhi(b ir.BlockID) ir.Value {
	if exec := a.f.Blocks[b].Exec; a.f.IsHeader(b) && a.f.Op(exec) == ir.Phi && a.f.At(exec).Block == b {
		return exec
	}
	return ir.None
}

// execOnEdge is EXEC as an edge into a loop's header brings it, and whether that is known.
func (a *Analysis) execOnEdge(header ir.BlockID, edge int) (cond, bool) {
	if phi := a.execPhi(header); phi != ir.None {
		return a.value[a.f.Args(phi)[edge]], true
	}
	if block := &a.f.Blocks[header]; block.Exec != ir.None && block.Exec < block.First {
		return a.value[block.Exec], true
	}
	return always, false
}

func (a *Analysis) loopPhi(v ir.Value) cond {
	header, entry := a.f.At(v).Block, a.value[a.f.Args(v)[0]]
	entered, _ := a.execOnEdge(header, 0)
	switch a.guesses[v] {
	case constant:
		return entry
	case flips:
		return a.xor(entry, a.andNot(entered, a.value[a.execPhi(header)]))
	case lingers:
		return a.choose(a.andNot(entered, a.value[a.execPhi(header)]), a.atom(v), entry)
	case confined:
		return a.choose(entered, a.atom(v), entry)
	}
	return a.atom(v)
}

// carry starts the substitution that expresses a header's phis through their operands on one edge.
func (a *Analysis) carry(header ir.BlockID, edge int) {
	block := &a.f.Blocks[header]
	a.startSubstitution(block.First, block.Body)
	for v := range a.f.Phis(header) {
		if a.f.Type(v) == ir.Bool {
			a.replace[v-block.First] = a.value[a.f.Args(v)[edge]]
		}
	}
}

// checkGuesses weakens the guesses that a back edge refutes, and reports whether there were any.
func (a *Analysis) checkGuesses(giveUp bool) (changed bool) {
	f := a.f
	for header := range ir.BlockID(len(f.Blocks)) {
		if !f.IsHeader(header) {
			continue
		}
		block, failed := &f.Blocks[header], false
		for v := range f.Phis(header) {
			if f.Type(v) == ir.Bool && a.guesses[v] != arbitrary && (giveUp || !a.holds(v)) {
				a.guesses[v], failed = a.nextGuess(v, giveUp), true
			}
		}
		for i, p := range block.Preds {
			if exec, known := a.execOnEdge(header, i); !failed && !a.waits[header] &&
				(giveUp || !known || !a.implies(a.edge(p, header, a.soloPath, a.solo), exec)) {
				a.waits[header], changed = true, true
			}
		}
		changed = changed || failed
	}
	return changed
}

// holds reports whether every back edge keeps a phi in the form that was guessed.
func (a *Analysis) holds(phi ir.Value) bool {
	header := a.f.At(phi).Block
	for i, p := range a.f.Blocks[header].Preds[1:] {
		arg := a.f.Args(phi)[i+1]
		entered, _ := a.execOnEdge(header, 0)
		care, want := a.edge(p, header, a.path, a.value), a.value[a.f.Args(phi)[0]]
		switch a.guesses[phi] {
		case flips:
			exec, _ := a.execOnEdge(header, i+1)
			want = a.xor(want, a.andNot(entered, exec))
		case lingers:
			exec, _ := a.execOnEdge(header, i+1)
			care = a.andNot(care, a.andNot(entered, exec))
		case confined:
			care = a.andNot(care, entered)
		}
		if !a.agree(care, a.value[arg], want) {
			return false
		}
	}
	return true
}

func (a *Analysis) nextGuess(phi ir.Value, giveUp bool) guess {
	exec := a.execPhi(a.f.At(phi).Block)
	switch next := a.guesses[phi] + 1; {
	case giveUp || !a.f.At(phi).Varying:
		return arbitrary
	case next == flips && (exec == ir.None || exec == phi), next == lingers && !a.u.Stage.Quads:
		return confined
	default:
		return next
	}
}
