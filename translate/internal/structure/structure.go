// Package structure lays reducible flow out as SPIR-V's nested constructs.
//
// A block is placed where all the edges into it have come together. Edges
// that share a target pass their phi operands along in phis. Where edges to
// different targets have to leave a construct together, a selector variable
// says which one was taken, and the targets' phis go through variables.
package structure

import "github.com/wavelift/wavelift/translate/internal/ir"

// MaxDepth is how deep constructs may nest. SPIR-V's limit is 1023, and predicated operations need some of it.
const MaxDepth = 1000

// maxPhiEdges keeps an OpPhi within the 65,535 words of an instruction.
const maxPhiEdges = 30_000

// Label numbers the labels of a plan from 1.
type Label int32

// Kind is a kind of step.
type Kind uint8

// The kinds of step. Between steps, the operands of the phis of one target may be in hand.
const (
	// Start begins Label. If Block is set, it merges the operands of that block's phis.
	Start Kind = iota
	// Values gives Block's phis the operands in hand, and computes its values.
	Values
	// Take picks up the operands along the edge from Block to Sides[0].Target.
	Take
	// Jump goes to Label with the operands in hand, if Block is set.
	Jump
	// Branch goes by Block's condition. If Label is set it heads a selection that merges there.
	Branch
	// Select is Branch on whether the selector names Block.
	Select
	// Loop heads the loop of Block, which merges at Label. Sides are its body and its continue target.
	Loop
	// Continue is the continue target Label of Block's loop, whose header is Sides[0].
	Continue
	// Once heads a construct that runs Sides[0] and can be left for Label from any depth of selections.
	Once
	// Switch heads a selection by Table, which merges at Label. Each of its cases starts with a TakeCase.
	Switch
	// TakeCase is Take for an edge that a switch stands in for, and Hoist computes the values of a block that it stands in for.
	TakeCase
	Hoist
	Return
	// Drop discards the pixel and returns.
	Drop
	Unreachable
	// Enter and Leave bracket steps that do not dominate those after them.
	Enter
	Leave
)

// Step is one thing for the emitter to do.
type Step struct {
	Kind  Kind
	Block ir.BlockID
	Label Label
	Sides [2]Side
	// Table is an index into [Plan.Tables].
	Table int32
}

// Side is a way out of a branch: to Label, and on the way to Target if that is set.
type Side struct {
	Label  Label
	Target ir.BlockID
}

// Plan is the layout of a function. It keeps its storage between uses.
type Plan struct {
	Steps  []Step
	Tables []Table
	// Labels is one more than the last label.
	Labels Label
	// Far marks the blocks that are reached through the selector. For a loop
	// header it concerns the back edges only.
	Far []bool

	f        *ir.Func
	schedule *ir.Schedule
	// uses counts those of each value, once a switch needs to know.
	uses []int32
	// children and after start the lists, in order, of the blocks that a block
	// is the last to dominate: within its loop, and outside the loop that it heads.
	children, after, sibling []ir.BlockID
	need, size               []int32
	todo                     []ir.BlockID
	breaks                   []bundle
	// beforeBreak marks the blocks that are placed in the loop which leads to them.
	beforeBreak []bool
	// exit is a block that is not placed, since each edge to it can take the step leaving at once.
	exit    ir.BlockID
	leaving Kind
	depth   int
	tooDeep ir.BlockID
	scope
}

// A bundle is the edges that have come together at the present point. Its zero value is none.
type bundle struct {
	// target is NoBlock if they have several.
	target ir.BlockID
	count  int32
}

// scope says which targets a single jump can reach.
type scope struct {
	header            ir.BlockID
	merge, continueAt Label
	continued         int32
	once              ir.BlockID
	onceMerge         Label
	onceCount         int32
}

// Build lays f out. If it nests too deep, it returns a block where that happens, and false.
func (p *Plan) Build(f *ir.Func, s *ir.Schedule) (ir.BlockID, bool) {
	n := len(f.Blocks)
	p.f, p.Steps, p.Labels, p.depth, p.tooDeep = f, p.Steps[:0], 1, 0, ir.NoBlock
	p.Far, p.need, p.size = ir.Cleared(p.Far, n), ir.Cleared(p.need, n), ir.Cleared(p.size, n)
	p.children, p.after, p.sibling = ir.Cleared(p.children, n), ir.Cleared(p.after, n), ir.Cleared(p.sibling, n)
	p.beforeBreak = ir.Cleared(p.beforeBreak, n)
	p.todo, p.breaks, p.schedule, p.Tables, p.uses = p.todo[:0], p.breaks[:0], s, nil, p.uses[:0]
	p.scope = scope{header: ir.NoBlock, once: ir.NoBlock}
	last := ir.BlockID(n - 1)
	if p.exit, p.leaving = last, Return; len(s.Values(last)) > 0 || n == 1 {
		p.exit, p.leaving = p.findDrop(), Drop
	}
	if p.exit != ir.NoBlock && p.exit != last {
		p.adoptEnd()
		last--
	}
	for b := last; b > 0; b-- {
		if f.Blocks[b].Kind != ir.Dead && len(f.Blocks[b].Preds) > 0 && b != p.exit {
			p.adopt(b, s.Parent(b))
		}
	}
	p.need[0] = 1
	p.todo = append(p.todo, 0)
	p.region(bundle{0, 1}, 0)
	p.f = nil
	return p.tooDeep, p.tooDeep == ir.NoBlock
}

// adopt lists b under its dominator, or after the outermost loop that lies between them.
func (p *Plan) adopt(b, parent ir.BlockID) {
	f := p.f
	p.Far[b] = len(f.Blocks[b].Preds) > maxPhiEdges
	if p.need[b] = int32(len(f.Blocks[b].Preds)); f.IsHeader(b) {
		p.need[b] = 1
	}
	list := p.children
	p.beforeBreak[b] = !f.Encloses(f.Blocks[parent].Loop, b) && p.isTrivialExit(b)
	for loop := f.Blocks[parent].Loop; !f.Encloses(loop, b) && !p.beforeBreak[b]; loop = f.Blocks[loop].Outer {
		parent, list = loop, p.after
	}
	p.sibling[b], list[parent] = list[parent], b
	p.size[parent] += p.size[b] + 1
}

// isTrivialExit reports whether a block after a loop does next to nothing on its way to a join.
// It can then stand before the break, so that the loop's exits have one target and need no selector.
func (p *Plan) isTrivialExit(b ir.BlockID) bool {
	const maxWork = 4
	f, work := p.f, 0
	if block := &f.Blocks[b]; block.Kind != ir.Jump || len(block.Preds) != 1 || p.children[b] != 0 || f.Blocks[block.Preds[0]].Kind != ir.Branch {
		return false
	}
	for _, v := range p.schedule.Values(b) {
		if op := f.Op(v); op != ir.Phi {
			if work++; work > maxWork || op.Is(ir.Pinned) {
				return false
			}
		}
	}
	return true
}

// inLoop reports whether a block is placed within the present loop.
func (p *Plan) inLoop(b ir.BlockID) bool { return p.f.Encloses(p.header, b) || p.beforeBreak[b] }

func (p *Plan) add(s Step) int {
	p.Steps = append(p.Steps, s)
	return len(p.Steps) - 1
}

func (p *Plan) label() Label {
	p.Labels++
	return p.Labels - 1
}

func (p *Plan) enter(at ir.BlockID) {
	if p.depth++; p.depth > MaxDepth && p.tooDeep == ir.NoBlock {
		p.tooDeep = at
	}
	p.add(Step{Kind: Enter})
}

func (p *Plan) leave() {
	p.depth--
	p.add(Step{Kind: Leave})
}

// push queues the blocks of a list that keep accepts, so that the first is taken first.
func (p *Plan) push(first ir.BlockID, keep func(ir.BlockID) bool) {
	base := len(p.todo)
	for b := first; b != 0; b = p.sibling[b] {
		if keep(b) {
			p.todo = append(p.todo, b)
		}
	}
	for i, j := base, len(p.todo)-1; i < j; i, j = i+1, j-1 {
		p.todo[i], p.todo[j] = p.todo[j], p.todo[i]
	}
}

// join puts two bundles together.
func (p *Plan) join(x, y bundle) bundle {
	switch {
	case x.count == 0:
		return y
	case y.count != 0 && x.target != y.target:
		for _, target := range [2]ir.BlockID{x.target, y.target} {
			if target != ir.NoBlock {
				p.Far[target] = true
			}
		}
		x.target = ir.NoBlock
	}
	x.count += y.count
	return x
}

// start begins a label at which a bundle arrives.
func (p *Plan) start(label Label, arriving bundle) bundle {
	if arriving.count == 0 {
		arriving.target = ir.NoBlock
	}
	p.add(Step{Kind: Start, Label: label, Block: arriving.target})
	if arriving.count == 0 {
		p.add(Step{Kind: Unreachable})
	}
	return arriving
}

func (p *Plan) jump(label Label, leaving bundle) bundle {
	if leaving.count != 0 {
		p.add(Step{Kind: Jump, Label: label, Block: leaving.target})
	}
	return leaving
}
