package waterfall

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// progress is where a lane stands in one iteration.
type progress uint8

const (
	served  progress = iota // it is pending, and passes every test
	waiting                 // it is pending, and fails one
	done                    // an earlier iteration has served it
	absent                  // it did not enter the loop
)

// A prover evaluates an iteration for one lane, of which it knows only its progress.
type prover struct {
	u *unit.Unit
	f *ir.Func
	loop
	// notes is indexed by value. from has, for each block on the way, the one before it.
	notes []note
	from  []ir.BlockID
	// skipsBack lists the blocks through which a guard leads straight to the next iteration.
	skipsBack []ir.BlockID

	progress progress
	// failed is a test that the lane is known to fail, or None.
	failed ir.Value
	// values has what stands for each value of the loop: a simpler one, or itself.
	values []ir.Value

	quads
}

func (p *prover) start(u *unit.Unit, f *ir.Func) {
	p.u, p.f, p.first, p.last = u, f, ir.None, ir.None
	p.notes, p.values, p.from = ir.Cleared(p.notes, len(f.Insts)), ir.Cleared(p.values, len(f.Insts)), ir.Cleared(p.from, len(f.Blocks))
}

// prove reports whether a loop is a waterfall. The first pending lane passes the tests of its own keys, so each lane is served once.
func (p *prover) prove(header ir.BlockID) bool {
	f := p.f
	clear(p.notes[p.first:p.last])
	p.loop = loop{
		header: header, first: f.Blocks[header].First, last: f.Blocks[f.Blocks[header].End].Last, fixedKeys: true,
		reads: p.reads[:0], tests: p.tests[:0], guards: p.guards[:0], spinning: p.spinning[:0],
	}
	p.progress, p.failed, p.skipsBack = served, ir.None, p.skipsBack[:0]
	if !p.walk() || len(p.tests) == 0 {
		return false
	}
	// The walk learned only at the first read which lanes have entered.
	p.evaluateAll(served, ir.None)
	for v := p.first; v < p.last; v++ {
		p.notes[v].served = p.values[v]
	}
	if !p.isOrderless() || !p.hasAllKeys() || !p.surveyQuads() {
		return false
	}
	// A lane that is done fails a test too, if its keys are still the same: no lane with those is left pending.
	for _, test := range p.tests {
		if !p.idles(waiting, test) || p.fixedKeys && !p.idles(done, test) {
			return false
		}
	}
	return (p.fixedKeys || p.idles(done, ir.None)) && (p.entered == ir.True || p.idles(absent, ir.None))
}

// changes reports whether a value may differ between iterations.
func (p *prover) changes(v ir.Value) bool { return p.f.Encloses(p.header, p.f.At(v).Block) }

func (p *prover) isCarried(v ir.Value) bool {
	return p.f.Op(v) == ir.Phi && p.f.At(v).Block == p.header
}

// along returns the operand of a phi on the edge from a block.
func (p *prover) along(phi ir.Value, from ir.BlockID) ir.Value {
	return p.f.Args(phi)[p.f.PredIndex(from, p.f.At(phi).Block)]
}

// get returns what stands for a value in the present evaluation.
func (p *prover) get(v ir.Value) ir.Value {
	if p.changes(v) && p.values[v] != ir.None {
		v = p.values[v]
	}
	if v == p.entered && v != ir.True {
		return ir.Truth(p.progress != absent)
	}
	return v
}

// whenServed is get for the iteration that serves the lane.
func (p *prover) whenServed(v ir.Value) ir.Value {
	switch {
	case p.changes(v):
		return p.notes[v].served
	case v == p.entered:
		return ir.True
	}
	return v
}

func (p *prover) evaluateAll(progress progress, failed ir.Value) {
	p.progress, p.failed = progress, failed
	for v := p.first; v < p.last; v++ {
		p.values[v] = p.evaluate(v)
	}
}

func (p *prover) evaluate(v ir.Value) ir.Value {
	in := p.f.At(v)
	switch {
	case !p.changes(v):
	case p.isCarried(v):
		return p.carried(v)
	case in.Op == ir.Phi && p.isWalked(in.Block):
		return p.get(p.along(v, p.from[in.Block]))
	case v == p.failed:
		return ir.False
	case p.notes[v].test && p.progress == served:
		return ir.True
	case in.Op == ir.Eq: // of a flag in a VGPR
		if x, y := p.f.At(p.get(in.Args[0])), p.f.At(p.get(in.Args[1])); x.Op == ir.Const && y.Op == ir.Const {
			return ir.Truth(x.Max == y.Max)
		}
	case in.Op == ir.Select || in.Op == ir.Masked:
		switch c, x, y := p.get(in.Args[0]), p.get(in.Args[1]), p.get(in.Args[2]); {
		case c == ir.True || x == y:
			return x
		case c == ir.False:
			return y
		}
	case in.Type == ir.Bool && in.Op >= ir.And && in.Op <= ir.Not:
		return p.logic(v)
	}
	return v
}

// carried supposes that a phi has its entry value until the lane is served, and from then on what that iteration left.
func (p *prover) carried(phi ir.Value) ir.Value {
	if p.progress != done {
		return p.get(p.f.Args(phi)[0])
	}
	if left := p.whenServed(p.along(phi, p.back)); !p.changes(left) {
		return left
	}
	return phi
}

func (p *prover) logic(v ir.Value) ir.Value {
	in := p.f.At(v)
	x, y := p.get(in.Args[0]), ir.True
	if in.Op != ir.Not {
		y = p.get(in.Args[1])
	}
	if x == ir.True || x == ir.False {
		x, y = y, x
	}
	switch flips := in.Op == ir.Xor || in.Op == ir.Not; {
	case flips && x == y:
		return ir.False
	case flips && x == ir.False:
		return y
	case x == y, y == ir.Truth(in.Op == ir.And):
		return x
	case !flips && y == ir.Truth(in.Op == ir.Or):
		return y
	}
	return v
}

// isOrderless reports whether the accesses cannot tell in which order the lanes are served. A write must be the only one, and go
// through a descriptor or an address that was read: what lanes write through different ones is taken not to overlap.
func (p *prover) isOrderless() bool {
	accesses, writes := 0, false
	for v := p.first; v < p.last; v++ {
		in := p.f.At(v)
		if !in.Op.IsAccess() && !in.Op.IsImageAccess() || in.Op.IsLoad() && in.Access()&(ir.Scalar|ir.Coherent) == ir.Scalar {
			continue
		}
		if accesses++; in.Op.Is(ir.Effect) {
			if writes = true; !p.notes[p.f.Args(v)[1]].keyed || in.Op.IsAccess() && in.Access().Space() != ir.Global {
				return false
			}
		}
	}
	return !writes || accesses == 1
}

// maxKeyDepth bounds the search from a value back to the keys.
const maxKeyDepth = 6

// hasAllKeys reports whether each read gives a served lane its own value. One that has no test must follow from those that have.
func (p *prover) hasAllKeys() bool {
	return !slices.ContainsFunc(p.reads, func(read ir.Value) bool {
		return !p.notes[read].tested && !p.followsKeys(p.f.Arg(read, 0), maxKeyDepth)
	})
}

// followsKeys reports whether all the lanes that are served together agree on a value.
func (p *prover) followsKeys(v ir.Value, depth int) bool {
	v = p.get(v)
	in := p.f.At(v)
	switch {
	case !in.Varying, slices.ContainsFunc(p.reads, func(read ir.Value) bool { return p.notes[read].tested && p.isReadOf(read, v) }):
		return true
	case depth == 0 || in.VariesAlone() || in.Op.Is(ir.Pinned) && !in.Op.IsLoad():
		return false
	case in.Op == ir.Masked && p.get(in.Args[0]) == ir.True:
		return p.followsKeys(in.Args[1], depth-1)
	}
	return !slices.ContainsFunc(p.f.Args(v), func(a ir.Value) bool { return !p.followsKeys(a, depth-1) })
}

// idles reports whether an iteration that does not serve a lane does nothing for it.
func (p *prover) idles(progress progress, failed ir.Value) bool {
	f := p.f
	p.evaluateAll(progress, failed)
	if p.get(f.Arg(f.Blocks[p.latch].Cond, 0)) != ir.Truth(progress == waiting) {
		return false
	}
	for _, read := range p.reads {
		// The first pending lane must be the one that is read, and for a read without a test, one that is served.
		if (progress != waiting || !p.notes[read].tested) && p.get(p.among(read)) != ir.False {
			return false
		}
	}
	for v := p.first; v < p.last; v++ {
		switch op := f.Op(v); {
		case p.isCarried(v) && p.get(p.along(v, p.back)) != p.get(v) && (progress != waiting || !p.isScratch(v)):
			return false
		case op == ir.Phi && progress == absent && !p.agrees(v):
			return false
		case op.Is(ir.Effect) && op != ir.Fence && p.get(f.Args(v)[0]) != ir.False:
			return false
		case progress == absent && op.Is(ir.Predicated) && p.notes[v].keyed && f.Args(v)[0] != ir.True && p.get(f.Args(v)[0]) != ir.False:
			return false // the lane has no key to load by
		}
	}
	for _, guard := range p.spinning {
		if progress == absent && p.get(f.Arg(f.Blocks[guard].Cond, 0)) != ir.False {
			return false
		}
	}
	return p.keepsSlopes() && (progress == waiting || p.leavesAlike())
}

// isScratch reports whether a waiting lane, and a served one, overwrites the register behind a phi before it is read.
func (p *prover) isScratch(phi ir.Value) bool {
	f := p.f
	for v := p.first; v < p.last; v++ {
		in := f.At(v)
		overwrites := in.Op == ir.Masked && in.Args[0] != phi && in.Args[1] != phi && p.get(in.Args[0]) == ir.True && p.whenServed(in.Args[0]) == ir.True
		if !overwrites && slices.Contains(f.Args(v), phi) {
			return false
		}
	}
	for after := range f.Phis(f.Blocks[p.latch].Succs[1]) {
		if p.along(after, p.latch) == phi {
			return false
		}
	}
	return true
}

// agrees reports whether a phi gives the same past a guard as on the way that was walked, to a wave that has no lane to serve.
func (p *prover) agrees(phi ir.Value) bool {
	if p.isCarried(phi) {
		return !slices.ContainsFunc(p.skipsBack, func(b ir.BlockID) bool { return p.get(p.along(phi, b)) != p.get(phi) })
	}
	return !slices.ContainsFunc(p.f.Args(phi), func(a ir.Value) bool { return p.get(a) != p.get(phi) })
}

// leavesAlike reports whether the last iteration hands on what the only one of the collapsed loop would.
func (p *prover) leavesAlike() bool {
	for phi := range p.f.Phis(p.f.Blocks[p.latch].Succs[1]) {
		v := p.along(phi, p.latch)
		if p.notes[v].counted || p.progress == absent && p.changes(p.get(v)) || p.progress == done && !p.isAsServed(v) {
			return false
		}
	}
	return true
}

// isAsServed reports whether a value is what it is in the iteration that serves the lane.
func (p *prover) isAsServed(v ir.Value) bool {
	now := p.get(v)
	if p.isCarried(now) {
		return p.whenServed(p.along(now, p.back)) == p.whenServed(v)
	}
	return !p.changes(now) && now == p.whenServed(v)
}
