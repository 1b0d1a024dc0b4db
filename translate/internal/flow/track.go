package flow

import (
	"container/heap"
	"slices"

	"github.com/wavelift/wavelift/isa"
)

// Tracking runs the program on sets of values, to learn where computed jumps and calls
// can go. It follows the low words of code addresses, and the numbers that are added to
// them. A call goes into a copy of its callee with all that is known, and a return address
// is an address like any other, so nothing rests on a calling convention.

// trackBudget bounds the work of tracking, as a multiple of the number of instructions.
const trackBudget = 400

// A node is a block in a frame.
type node struct {
	location
	// entering is what is known at its top.
	entering holdings
	depth    int32
	visits   int32
	queued   bool
}

// worklist yields callees before their callers, and the blocks of a frame from the first
// on, so that a block mostly runs after all that lead to it.
type worklist []*node

func (w worklist) Len() int      { return len(w) }
func (w worklist) Swap(i, j int) { w[i], w[j] = w[j], w[i] }

func (w worklist) Less(i, j int) bool {
	return w[i].depth > w[j].depth || w[i].depth == w[j].depth && w[i].offset < w[j].offset
}

func (w *worklist) Push(n any) { *w = append(*w, n.(*node)) }

func (w *worklist) Pop() any {
	last := (*w)[len(*w)-1]
	*w = (*w)[:len(*w)-1]
	return last
}

// tracker is empty for a program without a call or a computed jump.
type tracker struct {
	tracked map[location]*node
	queue   worklist
	// copies counts the instructions of all nodes, and effort the work so far.
	copies, effort int
	// failed says that a limit was passed, and has been reported.
	failed  bool
	machine machine
	frameSet
	siteSet
}

// track decodes what computed jumps lead to, and finds where each can go. It reports false past a limit.
func (g *Graph) track() bool {
	g.tracked, g.machine = map[location]*node{}, machine{g: g}
	g.startFrames()
	g.startSites()
	var entry holdings
	if g.u.Context.SharedVGPRs == 0 {
		entry.set(plainModes, exactly(0))
	}
	g.reach(location{0, g.u.Program.Entry}, entry)
	for len(g.queue) > 0 && !g.failed {
		n := heap.Pop(&g.queue).(*node)
		if g.visit(n); len(g.queue) == 0 {
			g.offerGuesses()
		}
		switch {
		case g.failed:
		case g.copies > MaxInstructions:
			g.refuseSize(n.offset)
			return false
		case g.isSpent():
			g.report.Refuse(n.offset, "its computed jumps are too tangled to follow")
			return false
		}
	}
	return !g.failed
}

func (g *Graph) isSpent() bool {
	return g.effort > trackBudget*(g.copies+maxWords) || len(g.tracked)+len(g.offered) > 2*MaxInstructions
}

// reach notes that a wave can come to a place with some holdings.
func (g *Graph) reach(at location, h holdings) {
	if at.offset == nowhere || !g.explore(at.offset) {
		return
	}
	g.effort += 1 + len(h)/4
	n, changed := g.tracked[at], true
	if n == nil {
		n = &node{location: at, entering: slices.Clone(h), depth: g.frames[at.frame].depth}
		g.tracked[at] = n
	} else {
		n.entering, changed = n.entering.join(h, n.visits)
	}
	if changed && !n.queued {
		n.queued = true
		heap.Push(&g.queue, n)
	}
}

// explore decodes from an offset, and makes a block start there.
func (g *Graph) explore(offset uint32) bool {
	if !g.failed {
		g.failed = !g.discover(offset)
	}
	return !g.failed
}

func (g *Graph) visit(n *node) {
	n.queued, n.visits = false, n.visits+1
	m := &g.machine
	m.holdings, m.relations = append(m.holdings[:0], n.entering...), relations{}
	var spare isa.Inst
	for offset := n.offset; ; {
		s := *g.stepAt(offset)
		if g.effort++; n.visits == 1 {
			g.copies++
		}
		inst := g.Inst(g.u, offset, &spare)
		if inst == nil {
			inst, spare = &spare, isa.Inst{}
		}
		pointer, op, link := m.pointer(inst, &s), inst.Op, inst.Args[isa.Dst].Reg
		source := inst.Args[isa.Src0].Reg
		if op != 0 {
			m.apply(inst, &s)
		}
		if offset = s.onward; s.ending == goesOn && offset != nowhere && !g.stepAt(offset).leader {
			continue
		}
		taken, onward := m.holdings, m.holdings
		if op == isa.SCbranchScc0 || op == isa.SCbranchScc1 {
			taken, onward = m.after(op == isa.SCbranchScc1), m.after(op == isa.SCbranchScc0)
		}
		if op == isa.SCbranchJoin {
			onward = m.afterJoin(inst)
		}
		if s.ending.hasTarget() {
			g.reach(location{n.frame, s.target}, taken)
		}
		if s.ending.continues() {
			g.reach(location{n.frame, s.onward}, onward)
		}
		if s.ending.isComputed() {
			g.arrive(site{location: location{n.frame, s.offset}, step: s, op: op, source: source, link: link, pointer: pointer}, m.holdings)
		}
		return
	}
}

// afterJoin returns the holdings of a wave that goes past a join. Past one that waits for depth 0, the branch stack is empty.
func (m *machine) afterJoin(inst *isa.Inst) holdings {
	if depth, known := m.readWord(&inst.Args[isa.Src0], 0).number(); !known || depth != 0 {
		return m.holdings
	}
	emptied := slices.Clone(m.holdings)
	emptied.set(forked, unknown)
	return emptied
}

// pointer returns where an instruction goes, if it is a call or a computed jump.
func (m *machine) pointer(inst *isa.Inst, s *step) *value {
	switch {
	case !s.ending.isComputed():
		return nil
	case inst.Op == isa.SCallB64:
		return exactly(address(s.target))
	case inst.Op == isa.SCbranchGFork:
		return m.read(&inst.Args[isa.Src1])
	case inst.Op == isa.SCbranchJoin:
		return m.get(forked).doubted(unchecked)
	}
	return m.read(&inst.Args[isa.Src0])
}
