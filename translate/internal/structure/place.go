package structure

import "github.com/wavelift/wavelift/translate/internal/ir"

// manyEdges is the number of edges into a block from which they break out of
// a Once construct. Otherwise each of a run of early exits nests one deeper.
const manyEdges = 6

// region places the blocks queued above base, and returns the edges that are left over.
func (p *Plan) region(in bundle, base int) bundle {
	for len(p.todo) > base && p.tooDeep == ir.NoBlock {
		b := p.todo[len(p.todo)-1]
		p.todo = p.todo[:len(p.todo)-1]
		switch {
		case in.count != p.need[b]:
			in = p.guarded(b, in)
		case p.f.IsHeader(b):
			in = p.loop(b)
		default:
			in = p.block(b)
		}
	}
	if in.count == 0 || in.target == ir.NoBlock {
		return in
	}
	if in.target == p.exit {
		p.add(Step{Kind: p.leaving})
		return bundle{}
	}
	if label := p.reach(in); label != 0 {
		p.jump(label, in)
		return bundle{}
	}
	return in
}

// direct returns the label of the break or continue that leads toward a target, or 0.
func (p *Plan) direct(target ir.BlockID) Label {
	switch {
	case target == p.exit:
		return 0
	case target == p.once:
		return p.onceMerge
	case target == p.header:
		return p.continueAt
	case !p.inLoop(target):
		return p.merge
	}
	return 0
}

// reach is direct, and records that the bundle goes there.
func (p *Plan) reach(edges bundle) Label {
	label := p.direct(edges.target)
	switch label {
	case 0:
	case p.onceMerge:
		p.onceCount += edges.count
	case p.continueAt:
		p.continued += edges.count
	default:
		p.breaks = append(p.breaks, edges)
	}
	return label
}

// guarded places b under a test of the selector, since edges to other blocks pass by.
func (p *Plan) guarded(b ir.BlockID, in bundle) bundle {
	arm, merge := p.label(), p.label()
	p.add(Step{Kind: Select, Block: b, Label: merge, Sides: [2]Side{{arm, ir.NoBlock}, {merge, ir.NoBlock}}})
	p.enter(b)
	p.add(Step{Kind: Start, Label: arm, Block: ir.NoBlock})
	p.todo = append(p.todo, b)
	out := p.jump(merge, p.region(bundle{b, p.need[b]}, len(p.todo)-1))
	p.leave()
	return p.start(merge, p.join(bundle{ir.NoBlock, in.count - p.need[b]}, out))
}

func (p *Plan) loop(header ir.BlockID) bundle {
	p.push(p.after[header], func(ir.BlockID) bool { return true })
	outer, firstBreak := p.scope, len(p.breaks)
	top, body := p.label(), p.label()
	p.scope = scope{header: header, merge: p.label(), continueAt: p.label(), once: ir.NoBlock}
	p.jump(top, bundle{header, 1})
	p.enter(header)
	p.add(Step{Kind: Start, Label: top, Block: ir.NoBlock})
	p.add(Step{Kind: Loop, Block: header, Label: p.merge, Sides: [2]Side{{body, ir.NoBlock}, {p.continueAt, ir.NoBlock}}})
	p.add(Step{Kind: Start, Label: body, Block: ir.NoBlock})
	base := len(p.todo)
	if rest := p.region(p.block(header), base); rest.count != 0 {
		p.finishTurn(rest)
	}
	p.leave()
	p.add(Step{Kind: Continue, Block: header, Label: p.continueAt, Sides: [2]Side{{top, ir.NoBlock}}})

	var out bundle
	for _, edges := range p.breaks[firstBreak:] {
		out = p.join(out, edges)
	}
	merge := p.merge
	p.scope, p.breaks = outer, p.breaks[:firstBreak]
	return p.start(merge, out)
}

// finishTurn sends on the edges to several targets that reach the end of a loop's body.
func (p *Plan) finishTurn(rest bundle) {
	back := int32(len(p.f.Blocks[p.header].Preds)-1) - p.continued
	switch back {
	case rest.count:
		p.jump(p.continueAt, rest)
		return
	case 0:
		p.jump(p.merge, rest)
	default:
		p.add(Step{Kind: Select, Block: p.header, Sides: [2]Side{{p.continueAt, ir.NoBlock}, {p.merge, ir.NoBlock}}})
	}
	p.breaks = append(p.breaks, bundle{ir.NoBlock, rest.count - back})
}

// block places b, queues the blocks that it dominates, and returns the edges that go on from it.
func (p *Plan) block(b ir.BlockID) bundle {
	block := &p.f.Blocks[b]
	p.add(Step{Kind: Values, Block: b})
	switch block.Kind {
	case ir.Exit:
		p.add(Step{Kind: Return})
		return bundle{}
	case ir.Jump:
		p.push(p.children[b], func(ir.BlockID) bool { return true })
		p.add(Step{Kind: Take, Block: b, Sides: [2]Side{{Target: block.Succs[0]}}})
		return bundle{block.Succs[0], 1}
	}
	if s := p.findSearch(b); s != nil {
		return p.placeSwitch(s)
	}
	busiest := ir.NoBlock
	for c := p.children[b]; c != 0; c = p.sibling[c] {
		if p.need[c] >= manyEdges && (busiest == ir.NoBlock || p.need[c] > p.need[busiest]) {
			busiest = c
		}
	}
	if busiest != ir.NoBlock {
		return p.breakable(b, busiest)
	}
	p.push(p.children[b], func(c ir.BlockID) bool { return p.need[c] > 1 })
	return p.branch(b)
}

// breakable places the branch of b, and what it dominates before target, in a Once construct.
func (p *Plan) breakable(b, target ir.BlockID) bundle {
	p.push(p.children[b], func(c ir.BlockID) bool { return p.need[c] > 1 && c >= target })
	outer, body := p.scope, p.label()
	p.once, p.onceMerge, p.onceCount = target, p.label(), 0
	p.add(Step{Kind: Once, Label: p.onceMerge, Sides: [2]Side{{body, ir.NoBlock}}})
	p.enter(b)
	p.add(Step{Kind: Start, Label: body, Block: ir.NoBlock})
	base := len(p.todo)
	p.push(p.children[b], func(c ir.BlockID) bool { return p.need[c] > 1 && c < target })
	out := p.jump(p.onceMerge, p.region(p.branch(b), base))
	p.leave()
	out, merge := p.join(out, bundle{target, p.onceCount}), p.onceMerge
	p.once, p.onceMerge, p.onceCount = outer.once, outer.onceMerge, outer.onceCount
	return p.start(merge, out)
}

// owns reports whether only the edge from b leads to its successor s, within the same loop.
func (p *Plan) owns(b, s ir.BlockID) bool {
	return s > b && p.need[s] == 1 && p.inLoop(s)
}

// onward starts the label that one side of b's branch goes to, and queues its target if it can be placed.
func (p *Plan) onward(b ir.BlockID, side Side) bundle {
	if p.owns(b, side.Target) {
		p.todo = append(p.todo, side.Target)
	}
	return p.start(side.Label, bundle{side.Target, 1})
}

func (p *Plan) branch(b ir.BlockID) bundle {
	succs := p.f.Blocks[b].Succs
	at := p.add(Step{Kind: Branch, Block: b})
	sides := [2]Side{{Target: succs[0]}, {Target: succs[1]}}
	var out bundle
	switch x, y := p.direct(succs[0]), p.direct(succs[1]); {
	case x != 0 && y != 0 && x != y && x != p.onceMerge && y != p.onceMerge:
		sides[0].Label, sides[1].Label = p.reach(bundle{succs[0], 1}), p.reach(bundle{succs[1], 1})
	case x != 0 || y != 0:
		// A conditional break or continue needs no construct.
		leaves := 0
		if x == 0 {
			leaves = 1
		}
		sides[leaves].Label, sides[1-leaves].Label = p.reach(bundle{succs[leaves], 1}), p.label()
		out = p.onward(b, sides[1-leaves])
	default:
		merge := p.label()
		p.Steps[at].Label = merge
		out = p.selection(b, merge, &sides)
	}
	p.Steps[at].Sides = sides
	return out
}

// selection places the smaller arm first. If that goes nowhere further, the other need not nest.
func (p *Plan) selection(b ir.BlockID, merge Label, sides *[2]Side) bundle {
	first, second := &sides[0], &sides[1]
	if p.weight(b, first.Target) > p.weight(b, second.Target) {
		first, second = second, first
	}
	out := p.arm(b, first, merge, true)
	if out.count == 0 {
		second.Label = merge
		return p.onward(b, *second)
	}
	// Both sides cannot go straight to the merge, or its phis could not tell them apart.
	return p.start(merge, p.join(out, p.arm(b, second, merge, first.Label != merge)))
}

func (p *Plan) weight(b, s ir.BlockID) int32 {
	switch {
	case s == p.exit:
		return -2
	case p.owns(b, s):
		return p.size[s]
	}
	return -1
}

func (p *Plan) arm(b ir.BlockID, side *Side, merge Label, mayBeEmpty bool) bundle {
	if mayBeEmpty && !p.owns(b, side.Target) && side.Target != p.exit {
		side.Label = merge
		return bundle{side.Target, 1}
	}
	side.Label = p.label()
	p.enter(b)
	base := len(p.todo)
	out := p.jump(merge, p.region(p.onward(b, *side), base))
	p.leave()
	return out
}
