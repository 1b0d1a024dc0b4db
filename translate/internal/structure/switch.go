package structure

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// The IR has only branches with two sides, so a computed jump is a search: a tree
// of blocks, all of one instruction, that compare one word with constants. It becomes a switch again here.

// The numbers of cases that are worth a switch, and that SPIR-V allows one.
const minCases, maxCases = 2, 16_383

// Table holds the cases of a Switch step.
type Table struct {
	Selector ir.Value
	Cases    []Case
	Default  Label
}

// Case is where a switch goes for one value.
type Case struct {
	Key   uint32
	Label Label
}

type edge struct{ from, to ir.BlockID }

// A search is such a tree. Each key has an edge, and all other words leave by the misses, which share a target.
type search struct {
	selector     ir.Value
	tests        []ir.BlockID
	keys         []uint32
	hits, misses []edge
}

// comparison returns how a block compares a word with a constant, and its successors if that holds and if not.
func (p *Plan) comparison(b ir.BlockID) (op ir.Op, word ir.Value, k uint64, succs [2]ir.BlockID) {
	f, block := p.f, &p.f.Blocks[b]
	if block.Kind != ir.Branch {
		return
	}
	cond, succs := f.At(block.Cond), block.Succs
	if cond.Op == ir.Not {
		cond, succs = f.At(cond.Args[0]), [2]ir.BlockID{succs[1], succs[0]}
	}
	if cond.Op != ir.Eq && cond.Op != ir.ULt || f.Type(cond.Args[0]) != ir.I32 || f.Op(cond.Args[1]) != ir.Const {
		return
	}
	return cond.Op, cond.Args[0], f.At(cond.Args[1]).Max, succs
}

// continues reports whether a successor of one of a search's blocks belongs to it too.
func (p *Plan) continues(s *search, from, b ir.BlockID) bool {
	if p.f.Blocks[b].Site != p.f.Blocks[from].Site || !p.owns(from, b) || p.f.IsHeader(b) {
		return false
	}
	_, word, _, _ := p.comparison(b)
	return word == s.selector && !slices.ContainsFunc(p.schedule.Values(b), func(v ir.Value) bool { return p.f.Op(v).Is(ir.Pinned) })
}

// findSearch returns the search that starts at a block, or nil.
func (p *Plan) findSearch(root ir.BlockID) *search {
	// Nearly every branch is the only one of its instruction.
	block := &p.f.Blocks[root]
	if p.f.Blocks[block.Succs[0]].Site != block.Site && p.f.Blocks[block.Succs[1]].Site != block.Site {
		return nil
	}
	s := new(search)
	if _, s.selector, _, _ = p.comparison(root); s.selector == ir.None || !p.gather(s, root, 0, math.MaxUint32+1) {
		return nil
	}
	if len(s.keys) < minCases || slices.ContainsFunc(s.misses, func(e edge) bool { return !p.carriesSame(e, s.misses[0]) }) {
		return nil
	}
	return s
}

// gather adds a block that the words from low up to end can reach, and reports whether a switch can do its work.
func (p *Plan) gather(s *search, b ir.BlockID, low, end uint64) bool {
	follow := func(to ir.BlockID, low, end uint64) bool {
		if p.continues(s, b, to) {
			return p.gather(s, to, low, end)
		}
		s.misses = append(s.misses, edge{b, to})
		return true
	}
	op, _, k, succs := p.comparison(b)
	if s.tests = append(s.tests, b); op == ir.ULt {
		return follow(succs[0], low, min(k, end)) && follow(succs[1], max(k, low), end)
	}
	s.keys, s.hits = append(s.keys, uint32(k)), append(s.hits, edge{b, succs[0]})
	// The keys rise, so none comes twice.
	return low <= k && k < end && len(s.keys) <= maxCases && (len(s.keys) == 1 || s.keys[len(s.keys)-2] < uint32(k)) && follow(succs[1], low, end)
}

// carriesSame reports whether two edges lead to one block with the same values.
func (p *Plan) carriesSame(x, y edge) bool {
	if x.to != y.to {
		return false
	}
	i, j := p.f.PredIndex(x.from, x.to), p.f.PredIndex(y.from, y.to)
	for phi := range p.f.Phis(x.to) {
		if args := p.f.Args(phi); args[i] != args[j] {
			return false
		}
	}
	return true
}

// placeSwitch places a search whose first block's values have been computed, and returns the edges that go on from it.
func (p *Plan) placeSwitch(s *search) bundle {
	miss, misses := s.misses[0], int32(len(s.misses))
	ownsDefault := miss.to > miss.from && p.need[miss.to] == misses && p.inLoop(miss.to)
	base := len(p.todo)
	for i, b := range s.tests {
		p.push(p.children[b], func(c ir.BlockID) bool { return p.need[c] > 1 && (c != miss.to || !ownsDefault) })
		if i > 0 && p.hasMoreThanTest(b) {
			p.add(Step{Kind: Hoist, Block: b})
		}
	}
	slices.Sort(p.todo[base:])
	slices.Reverse(p.todo[base:])

	// A break would leave the switch, and not a construct around it.
	once, merge, table := p.once, p.label(), Table{Selector: s.selector, Default: p.label()}
	for _, key := range s.keys {
		table.Cases = append(table.Cases, Case{key, p.label()})
	}
	p.once, p.Tables = ir.NoBlock, append(p.Tables, table)
	p.add(Step{Kind: Switch, Label: merge, Table: int32(len(p.Tables) - 1)})
	out := p.placeCase(table.Default, miss, misses, ownsDefault, merge)
	for i, hit := range s.hits {
		out = p.join(out, p.placeCase(table.Cases[i].Label, hit, 1, p.owns(hit.from, hit.to), merge))
	}
	p.once = once
	return p.start(merge, out)
}

// placeCase places a case that stands for some edges like e.
func (p *Plan) placeCase(label Label, e edge, count int32, owned bool, merge Label) bundle {
	p.enter(e.from)
	p.add(Step{Kind: Start, Label: label, Block: ir.NoBlock})
	p.add(Step{Kind: TakeCase, Block: e.from, Sides: [2]Side{{Target: e.to}}})
	base := len(p.todo)
	if owned {
		p.todo = append(p.todo, e.to)
	}
	out := p.jump(merge, p.region(bundle{e.to, count}, base))
	p.leave()
	return out
}

// hasMoreThanTest reports whether a block of a search computes anything that the switch does not stand in for.
func (p *Plan) hasMoreThanTest(b ir.BlockID) bool {
	f := p.f
	if len(p.uses) == 0 {
		p.uses = ir.Cleared(p.uses, len(f.Insts))
		for b := range ir.BlockID(len(f.Blocks)) {
			p.uses[f.Blocks[b].Cond]++
			for _, v := range p.schedule.Values(b) {
				for _, a := range f.Args(v) {
					p.uses[a]++
				}
			}
		}
	}
	return slices.ContainsFunc(p.schedule.Values(b), func(v ir.Value) bool { return f.Op(v) != ir.Const && (v != f.Blocks[b].Cond || p.uses[v] > 1) })
}
