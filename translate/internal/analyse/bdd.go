package analyse

import (
	"github.com/wavelift/wavelift/translate/internal/budget"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A cond is a boolean function of atoms, as a node of an ordered binary
// decision diagram, so equal functions are equal conds. An atom is named by
// the value that it stands for. Later values lie nearer the root, which makes
// it cheap to add a condition or to forget the latest ones.
type cond int32

const (
	never cond = iota
	always
)

type node struct {
	atom      ir.Value
	low, high cond
	// uniform says that some atom in the function is the same for all lanes.
	uniform bool
}

type memo struct {
	f, g, h, result cond
}

// The operations other than choose that are remembered, in the place of h.
const (
	opForgetAfter cond = -1 - iota
	opForgetLanes
	opSubstitute
	opFix
)

// maxMemos keeps them within a processor's cache. The work is on one part of a program at a time.
const maxMemos = 1 << 15

// nodeBytes is what a node takes, with its share of the table that finds it.
const nodeBytes = 48

// diagrams holds all the conds of one analysis.
type diagrams struct {
	f      *ir.Func
	nodes  []node
	unique []cond
	memos  []memo
	// steps counts the work done. Past limit every result is meaningless.
	steps, limit int
	// maxNodes is the most that the budget allows. To pass it is to pass the limit.
	maxNodes int
	// substitution numbers the present one, and replace gives its atoms.
	substitution cond
	first        ir.Value
	replace      []cond
}

func (d *diagrams) reset(f *ir.Func, bools int) {
	d.f, d.steps, d.substitution = f, 0, 0
	d.limit = 50_000 + 400*bools + 16*len(f.Insts)
	d.maxNodes = budget.Bytes / nodeBytes
	d.nodes = append(d.nodes[:0], node{atom: -1}, node{atom: -1})
	size := 128
	for size < 8*bools {
		size *= 2
	}
	d.unique, d.memos = ir.Cleared(d.unique, size), ir.Cleared(d.memos, min(size, maxMemos))
}

func (d *diagrams) spent() bool { return d.steps > d.limit || len(d.nodes) > d.maxNodes }

func mix(a, b, c cond) uint32 {
	return uint32((uint64(a)*0x9e3779b97f4a7c15 + uint64(b)*0xc2b2ae3d27d4eb4f + uint64(c)*0x165667b19e3779f9) >> 32)
}

func (d *diagrams) slot(atom ir.Value, low, high cond) *cond {
	mask := uint32(len(d.unique) - 1)
	for i := mix(cond(atom), low, high) & mask; ; i = (i + 1) & mask {
		if c := d.unique[i]; c == never || d.nodes[c].atom == atom && d.nodes[c].low == low && d.nodes[c].high == high {
			return &d.unique[i]
		}
	}
}

// isUniform reports whether an atom is the same in all lanes. That of an Any
// stands for "some other lane", which is not.
func (d *diagrams) isUniform(atom ir.Value) bool {
	in := d.f.At(atom)
	return !in.Varying && in.Op != ir.Any && atom != ir.None
}

func (d *diagrams) node(atom ir.Value, low, high cond) cond {
	if low == high {
		return low
	}
	slot := d.slot(atom, low, high)
	if *slot != never {
		return *slot
	}
	c := cond(len(d.nodes))
	*slot = c
	d.nodes = append(d.nodes, node{atom, low, high, d.nodes[low].uniform || d.nodes[high].uniform || d.isUniform(atom)})
	if 2*len(d.nodes) > len(d.unique) {
		if d.unique = ir.Cleared(d.unique, 4*len(d.unique)); len(d.memos) < maxMemos {
			d.memos = ir.Cleared(d.memos, min(len(d.unique), maxMemos))
		}
		for i, n := range d.nodes[2:] {
			*d.slot(n.atom, n.low, n.high) = cond(i + 2)
		}
	}
	return c
}

func (d *diagrams) atom(v ir.Value) cond { return d.node(v, never, always) }

func (d *diagrams) recall(f, g, h cond) (cond, bool) {
	d.steps++
	m := &d.memos[mix(f, g, h)&uint32(len(d.memos)-1)]
	if m.f == f && m.g == g && m.h == h {
		return m.result, true
	}
	return always, d.spent()
}

func (d *diagrams) remember(f, g, h, result cond) cond {
	d.memos[mix(f, g, h)&uint32(len(d.memos)-1)] = memo{f, g, h, result}
	return result
}

func (d *diagrams) cases(c cond, atom ir.Value) (low, high cond) {
	if n := &d.nodes[c]; n.atom == atom {
		return n.low, n.high
	}
	return c, c
}

// choose is g where f holds, and h elsewhere.
func (d *diagrams) choose(f, g, h cond) cond {
	if g == f {
		g = always
	}
	if h == f {
		h = never
	}
	switch {
	case f == always || g == h:
		return g
	case f == never:
		return h
	case g == always && h == never:
		return f
	}
	if result, ok := d.recall(f, g, h); ok {
		return result
	}
	top := max(d.nodes[f].atom, d.nodes[g].atom, d.nodes[h].atom)
	f0, f1 := d.cases(f, top)
	g0, g1 := d.cases(g, top)
	h0, h1 := d.cases(h, top)
	return d.remember(f, g, h, d.node(top, d.choose(f0, g0, h0), d.choose(f1, g1, h1)))
}

func (d *diagrams) and(f, g cond) cond    { return d.choose(max(f, g), min(f, g), never) }
func (d *diagrams) or(f, g cond) cond     { return d.choose(max(f, g), always, min(f, g)) }
func (d *diagrams) not(f cond) cond       { return d.choose(f, never, always) }
func (d *diagrams) andNot(f, g cond) cond { return d.choose(g, never, f) }
func (d *diagrams) xor(f, g cond) cond    { return d.choose(f, d.not(g), g) }

func (d *diagrams) implies(f, g cond) bool  { return d.agree(f, g, always) }
func (d *diagrams) excludes(f, g cond) bool { return d.agree(f, g, never) }

// agree reports whether f and g are equal wherever care holds. It makes no nodes, and stops at the first difference.
func (d *diagrams) agree(care, f, g cond) bool {
	if f == care {
		f = always
	}
	if g == care {
		g = always
	}
	switch {
	case f == g || care == never:
		return true
	case care == always || f|g == always:
		return false
	}
	// A negative first key keeps these apart from the other memos.
	if result, ok := d.recall(-care, f, g); ok {
		return result == never
	}
	top := max(d.nodes[care].atom, d.nodes[f].atom, d.nodes[g].atom)
	c0, c1 := d.cases(care, top)
	f0, f1 := d.cases(f, top)
	g0, g1 := d.cases(g, top)
	differ := always
	if d.agree(c0, f0, g0) && d.agree(c1, f1, g1) {
		differ = never
	}
	return d.remember(-care, f, g, differ) == never
}

// forgetAfter holds wherever f does for some choice of the atoms after last.
func (d *diagrams) forgetAfter(f cond, last ir.Value) cond {
	n := d.nodes[f]
	if n.atom <= last {
		return f
	}
	if result, ok := d.recall(f, cond(last), opForgetAfter); ok {
		return result
	}
	return d.remember(f, cond(last), opForgetAfter, d.or(d.forgetAfter(n.low, last), d.forgetAfter(n.high, last)))
}

// forgetLanes holds wherever f can hold in some lane.
func (d *diagrams) forgetLanes(f cond) cond {
	n := d.nodes[f]
	if !n.uniform {
		return min(f, always)
	}
	if result, ok := d.recall(f, never, opForgetLanes); ok {
		return result
	}
	low, high := d.forgetLanes(n.low), d.forgetLanes(n.high)
	if d.isUniform(n.atom) {
		return d.remember(f, never, opForgetLanes, d.node(n.atom, low, high))
	}
	return d.remember(f, never, opForgetLanes, d.or(low, high))
}

// dependsOn reports whether an atom matters to f.
func (d *diagrams) dependsOn(f cond, atom ir.Value) bool { return d.clear(f, atom) != f }

// clear is f with an atom false.
func (d *diagrams) clear(f cond, atom ir.Value) cond {
	n := d.nodes[f]
	if n.atom <= atom {
		low, _ := d.cases(f, atom)
		return low
	}
	if result, ok := d.recall(f, cond(atom), opFix); ok {
		return result
	}
	return d.remember(f, cond(atom), opFix, d.node(n.atom, d.clear(n.low, atom), d.clear(n.high, atom)))
}

// unchanged is the entry in replace of an atom that stays.
const unchanged cond = -1

// startSubstitution begins a new one for the atoms from first up to end, which the caller then sets in replace.
func (d *diagrams) startSubstitution(first, end ir.Value) {
	d.substitution++
	d.first, d.replace = first, d.replace[:0]
	for range end - first {
		d.replace = append(d.replace, unchanged)
	}
}

// substitute replaces all the atoms of the present substitution at once.
func (d *diagrams) substitute(f cond) cond {
	n := d.nodes[f]
	if n.atom < d.first {
		return f
	}
	if result, ok := d.recall(f, d.substitution, opSubstitute); ok {
		return result
	}
	by := unchanged
	if i := int(n.atom - d.first); i < len(d.replace) {
		by = d.replace[i]
	}
	if by == unchanged {
		by = d.atom(n.atom)
	}
	return d.remember(f, d.substitution, opSubstitute, d.choose(by, d.substitute(n.high), d.substitute(n.low)))
}
