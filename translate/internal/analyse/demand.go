package analyse

import (
	"math/bits"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// demands is the backward half of the analysis.
type demands struct {
	// alone says that each lane will run by itself.
	alone  bool
	demand []cond
	// instead is the value that can stand for another wherever that is in demand.
	// For a predicated operation it stands for the predicate.
	instead []ir.Value
	// twin is an earlier boolean that is the same function, and latest the last one seen of each.
	twin, latest []ir.Value
	// outcome is the condition of each block's branch, or the constant that can stand for it.
	outcome []ir.Value
	// dirty has a bit for each value whose demand has grown since it was passed on.
	dirty []uint64
	// at is the value being passed, and top the last dirty one that the sweep has left behind.
	at, top ir.Value

	// quadVotes lists the first few QuadAny values.
	quadVotes []ir.Value

	visited []ir.Value
}

// reached is the condition under which a lane runs a block.
func (a *Analysis) reached(b ir.BlockID) cond {
	if a.alone {
		return a.soloPath[b]
	}
	return a.path[b]
}

func (a *Analysis) findDemands() {
	f := a.f
	a.at, a.top = ir.None, ir.None
	a.demand, a.instead = ir.Cleared(a.demand, len(f.Insts)), ir.Cleared(a.instead, len(f.Insts))
	a.dirty, a.outcome = ir.Cleared(a.dirty, len(f.Insts)/64+1), ir.Cleared(a.outcome, len(f.Blocks))
	a.findTwins()
	const maxQuadVotes = 32
	a.quadVotes = a.quadVotes[:0]
	for _, v := range a.bools {
		if f.Op(v) == ir.QuadAny && len(a.quadVotes) < maxQuadVotes {
			a.quadVotes = append(a.quadVotes, v)
		}
	}
	for _, v := range f.Pinned {
		if in := f.At(v); in.Op.Is(ir.Effect) {
			a.want(v, a.reached(in.Block))
		}
	}
	for _, end := range a.skipped {
		a.want(end.vote, always)
		a.use(end.live, a.reached(end.block))
	}
	for b := range ir.BlockID(len(f.Blocks)) {
		if block := &f.Blocks[b]; block.Kind == ir.Branch {
			if a.outcome[b] = a.settled(block.Cond, a.reached(b)); a.outcome[b] == ir.None {
				a.outcome[b] = block.Cond
				a.want(block.Cond, a.reached(b))
			}
		}
	}
	// Each sweep goes from the last value to the first; back edges call for another.
	for a.top != ir.None && !a.spent() {
		word := int(a.top / 64)
		for a.top = ir.None; word >= 0; word-- {
			for below := ^uint64(0); a.dirty[word]&below != 0; {
				bit := bits.Len64(a.dirty[word]&below) - 1
				a.dirty[word] &^= 1 << bit
				below, a.at = 1<<bit-1, ir.Value(64*word+bit)
				a.pass(a.at)
			}
		}
	}
}

func (a *Analysis) findTwins() {
	f := a.f
	a.twin, a.latest = ir.Cleared(a.twin, len(f.Insts)), ir.Cleared(a.latest, len(a.nodes))
	for _, v := range a.bools {
		if a.differs(v) || f.Op(v) == ir.Any {
			continue
		}
		in, earlier := f.At(v), &a.latest[a.value[v]]
		if w := f.At(*earlier); *earlier != ir.None && (in.Varying || !w.Varying) && a.dom.Dominates(w.Block, in.Block) && f.Stable(*earlier, in.Block) {
			a.twin[v] = *earlier
		} else {
			*earlier = v
		}
	}
}

// settled returns the constant that a boolean is wherever care holds, or None.
func (a *Analysis) settled(v ir.Value, care cond) ir.Value {
	value, solo := a.value[v], a.value[v]
	if a.alone {
		solo = a.solo[v]
	}
	switch {
	case a.implies(care, value) && a.implies(care, solo):
		return ir.True
	case a.excludes(care, value) && a.excludes(care, solo):
		return ir.False
	}
	return ir.None
}

// want adds to a value's demand.
func (a *Analysis) want(v ir.Value, when cond) {
	old := a.demand[v]
	if when == old || when == never || old == always || a.f.Op(v) == ir.Const && old != never {
		return
	}
	if last := v; a.nodes[when].atom > v {
		if in := a.f.At(v); in.Op == ir.Phi {
			last = a.f.Blocks[in.Block].Body - 1
		}
		when = a.forgetAfter(when, last)
	}
	if old != never {
		when = a.or(old, when)
	}
	if a.demand[v] = when; when != old {
		a.dirty[v/64] |= 1 << (v % 64)
		if v >= a.at {
			a.top = max(a.top, v)
		}
	}
}

// use is want for an operand that is taken as data, which other lanes must have no say in.
func (a *Analysis) use(v ir.Value, when cond) {
	if a.alone && a.differs(v) && !a.agree(when, a.value[v], a.solo[v]) {
		a.depend(a.f.At(v).Site, "whether a mask is empty is used as data")
	}
	a.want(v, when)
}

// pass hands a value's demand on to its operands.
func (a *Analysis) pass(v ir.Value) {
	in, when := a.f.At(v), a.demand[v]
	if a.instead[v] = ir.None; in.Type == ir.Bool && in.Op != ir.Const {
		if a.instead[v] = a.simpler(v, when); a.instead[v] != ir.None {
			a.want(a.instead[v], when)
			return
		}
	}
	switch {
	case in.Op.IsFloat():
		for _, arg := range in.Args[:3] {
			if arg != ir.None && a.demand[arg] != when && a.demand[arg] != always {
				a.want(arg, when)
			}
		}
	case in.Op == ir.Phi:
		a.passPhi(v, when)
	case in.Op == ir.Masked:
		a.passMasked(v, when)
	case in.Op.Is(ir.Predicated):
		a.passPredicated(v)
	case a.inQuad(in):
		when = a.quadsOf(v, when)
		for _, arg := range a.f.Args(v) {
			a.use(arg, when)
		}
	case in.Op.Is(ir.CrossLane):
		a.passAcross(v, when)
	case in.Type == ir.Bool && in.Op >= ir.Select && in.Op <= ir.Not:
		a.passLogic(v, when)
	default:
		for _, arg := range a.f.Args(v) {
			a.use(arg, when)
		}
	}
}

// inQuad reports whether an operation needs the other lanes of a pixel's quad, and no more.
// It can stay in the lane model wherever no branch can part them.
func (a *Analysis) inQuad(in *ir.Inst) bool {
	return in.Op.Is(ir.Quad) || in.Op == ir.QuadAny || in.Op == ir.Shuffle && in.Imm <= 4 && a.u.Stage.Quads
}

// quadsOf returns a condition that holds throughout each quad in which some lane needs v.
func (a *Analysis) quadsOf(v ir.Value, when cond) cond {
	f, block := a.f, a.f.At(v).Block
	quads := a.reached(block)
	if when = a.and(when, quads); a.implies(when, a.present) {
		quads = a.and(quads, a.present)
	}
	for _, q := range a.quadVotes {
		if q < v && a.dom.Dominates(f.At(q).Block, block) && f.Stable(q, block) && a.implies(when, a.value[q]) {
			quads = a.and(quads, a.value[q])
		}
	}
	return quads
}

// simpler returns another boolean that equals v wherever care holds, or None.
func (a *Analysis) simpler(v ir.Value, care cond) ir.Value {
	if constant := a.settled(v, care); constant != ir.None {
		return constant
	}
	if a.twin[v] != ir.None {
		return a.twin[v]
	}
	if in := a.f.At(v); in.Op >= ir.Select && in.Op <= ir.Xor && !a.differs(v) {
		for _, arg := range a.f.Args(v) {
			if !a.differs(arg) && a.agree(care, a.value[v], a.value[arg]) {
				return arg
			}
		}
	}
	return ir.None
}

// passLogic needs the newer operand of an And or an Or only where the older leaves the result open.
func (a *Analysis) passLogic(v ir.Value, when cond) {
	in := a.f.At(v)
	guard, other := in.Args[0], in.Args[1]
	if in.Op != ir.And && in.Op != ir.Or || a.differs(guard) || a.differs(other) {
		for _, arg := range a.f.Args(v) {
			a.want(arg, when)
		}
		return
	}
	if a.nodes[a.value[guard]].atom > a.nodes[a.value[other]].atom {
		guard, other = other, guard
	}
	a.want(guard, when)
	if in.Op == ir.And {
		a.want(other, a.and(when, a.value[guard]))
	} else {
		a.want(other, a.andNot(when, a.value[guard]))
	}
}

func (a *Analysis) passMasked(v ir.Value, when cond) {
	args := a.f.At(v).Args
	active, inactive := a.and(when, a.value[args[0]]), a.andNot(when, a.value[args[0]])
	switch {
	case inactive == never:
		a.instead[v] = args[1]
	case active == never:
		a.instead[v] = args[2]
	default:
		a.use(args[0], when)
	}
	a.want(args[1], active)
	a.want(args[2], inactive)
}

// passPredicated wants an address wherever the access is made, not just where its result is needed: it could fault.
func (a *Analysis) passPredicated(v ir.Value) {
	args, when := a.f.Args(v), a.reached(a.f.At(v).Block)
	if a.instead[v] = a.settled(args[0], when); a.instead[v] == ir.None {
		a.use(args[0], when)
	}
	when = a.and(when, a.value[args[0]])
	for _, arg := range args[1:] {
		a.use(arg, when)
	}
}

func (a *Analysis) passPhi(v ir.Value, when cond) {
	b := a.f.At(v).Block
	paths, values := a.path, a.value
	if a.alone {
		paths, values = a.soloPath, a.solo
	}
	for i, p := range a.f.Blocks[b].Preds {
		along := when
		if a.f.IsHeader(b) && a.nodes[when].atom >= a.f.Blocks[b].First {
			a.carry(b, i)
			along = a.substitute(when)
		}
		a.use(a.f.Args(v)[i], a.and(along, a.edge(p, b, paths, values)))
	}
}

func (a *Analysis) passAcross(v ir.Value, when cond) {
	in := a.f.At(v)
	switch {
	case !a.alone:
		a.want(in.Args[0], a.path[in.Block])
		if in.Args[1] != ir.None {
			a.want(in.Args[1], a.path[in.Block])
		}
	case in.Op == ir.Any:
		a.instead[v] = in.Args[0]
		a.want(in.Args[0], when)
	case in.Op == ir.ReadFirst && a.implies(when, a.value[in.Args[1]]) && a.uniformWhere(in.Args[0], a.value[in.Args[1]]):
		a.instead[v] = in.Args[0]
		a.want(in.Args[0], when)
	case in.Op == ir.Ballot:
		a.depend(in.Site, "the mask that it makes is used as data")
	default:
		a.depend(in.Site, "it reads another lane")
	}
}

// maxVisits bounds the search for a proof that a value is uniform.
const maxVisits = 128

// uniformWhere reports whether all the lanes in which care holds agree on v.
func (a *Analysis) uniformWhere(v ir.Value, care cond) bool {
	f := a.f
	a.visited = append(a.visited[:0], v)
	visit := func(values ...ir.Value) {
	next:
		for _, w := range values {
			for _, seen := range a.visited {
				if seen == w {
					continue next
				}
			}
			a.visited = append(a.visited, w)
		}
	}
	for i := 0; i < len(a.visited); i++ { //nolint:intrange // The list grows on the way.
		switch w, in := a.visited[i], f.At(a.visited[i]); {
		case !in.Varying:
		case i > maxVisits || in.VariesAlone() || in.Op.Is(ir.CrossLane|ir.Quad):
			return false
		case in.Op == ir.Masked && a.implies(care, a.value[in.Args[0]]):
			visit(in.Args[1])
		case in.Op == ir.Masked && a.excludes(care, a.value[in.Args[0]]):
			visit(in.Args[2])
		case in.Op == ir.Load && a.implies(care, a.value[in.Args[0]]):
			visit(in.Args[1])
		case in.Op.Is(ir.Predicated):
			return false
		case a.isLoopPhi(w) && a.nodes[care].atom >= f.Blocks[in.Block].First:
			// What holds in this iteration says nothing of the earlier ones.
			return a.uniformWhere(v, a.forgetAfter(care, f.Blocks[in.Block].First-1))
		default:
			visit(f.Args(w)...)
		}
	}
	return true
}
