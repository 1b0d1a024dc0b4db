package flow

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/isa"
)

// A compare bounds its operand on each side of a branch or a select, and with
// it every register that the same block has made of the same number.

// A form is scale × source + offset, where the source only names a number that a register has had.
type form struct{ source, scale, offset uint32 }

// relations is what is known within one block beside the holdings.
type relations struct {
	// forms has a zero for a register that the block has not written, which is its own source.
	forms   [isa.M0 + 1]form
	sources uint32
	// test is what SCC says, if that is known.
	test bound
}

func (r *relations) formOf(o *isa.Operand) (form, bool) {
	if o.Kind != isa.Scalar || o.Reg > isa.M0 {
		return form{}, false
	}
	if f := r.forms[o.Reg]; f.source != 0 {
		return f, true
	}
	return form{uint32(o.Reg) + 1, 1, 0}, true
}

// unrelate gives a register a source that no other has.
func (r *relations) unrelate(reg isa.Reg) {
	r.sources++
	r.forms[reg] = form{uint32(len(r.forms)) + r.sources, 1, 0}
}

// derive returns the form of a scalar instruction's result, if that has a source's.
func (m *machine) derive(inst *isa.Inst) (f form, derived bool) {
	dst, x, y := &inst.Args[isa.Dst], &inst.Args[isa.Src0], &inst.Args[isa.Src1]
	if x.IsConstant() && (inst.Op == isa.SAddU32 || inst.Op == isa.SAddI32 || inst.Op == isa.SMulI32) {
		x, y = y, x
	}
	if f, derived = m.formOf(x); !derived || dst.Kind != isa.Scalar || dst.Reg > isa.M0 {
		return f, false
	}
	k, known := m.read(y).number()
	switch inst.Op {
	case isa.SMovB32:
		return f, true
	case isa.SAddU32, isa.SAddI32, isa.SAddkI32:
		return form{f.source, f.scale, f.offset + k}, known
	case isa.SSubU32, isa.SSubI32:
		return form{f.source, f.scale, f.offset - k}, known
	case isa.SMulI32, isa.SMulkI32:
		return form{f.source, f.scale * k, f.offset * k}, known
	case isa.SLshlB32:
		return form{f.source, f.scale << (k % 32), f.offset << (k % 32)}, known
	}
	return f, false
}

// A bound says that SCC tells whether a number is below a limit. Its zero value says nothing.
type bound struct {
	known, signed bool
	// below is the value of SCC in that case.
	below  bool
	form   form
	tested *value
	limit  int64
}

// An ordering is a compare, as "the first operand is below the second, plus slack", or the opposite.
type ordering struct {
	signed, below bool
	slack         int64
}

var orderings = map[isa.Op]ordering{
	isa.SCmpLtU32: {false, true, 0}, isa.SCmpLeU32: {false, true, 1}, isa.SCmpGeU32: {false, false, 0}, isa.SCmpGtU32: {false, false, 1},
	isa.SCmpLtI32: {true, true, 0}, isa.SCmpLeI32: {true, true, 1}, isa.SCmpGeI32: {true, false, 0}, isa.SCmpGtI32: {true, false, 1},
	isa.SCmpkLtU32: {false, true, 0}, isa.SCmpkLeU32: {false, true, 1}, isa.SCmpkGeU32: {false, false, 0}, isa.SCmpkGtU32: {false, false, 1},
	isa.SCmpkLtI32: {true, true, 0}, isa.SCmpkLeI32: {true, true, 1}, isa.SCmpkGeI32: {true, false, 0}, isa.SCmpkGtI32: {true, false, 1},
}

// testAfter returns what SCC says after a scalar instruction.
func (m *machine) testAfter(inst *isa.Inst) bound {
	switch inst.Op {
	case isa.SMovB32, isa.SMovB64, isa.SMovkI32, isa.SGetpcB64, isa.SCselectB32, isa.SCselectB64, isa.SCmovB32, isa.SCmovB64, isa.SCmovkI32,
		isa.SMulI32, isa.SMulkI32, isa.SMulHiU32, isa.SMulHiI32, isa.SBfmB32, isa.SBfmB64, isa.SBrevB32, isa.SSextI32I8, isa.SSextI32I16,
		isa.SBitset0B32, isa.SBitset1B32, isa.SFf1I32B32, isa.SFf1I32B64, isa.SFlbitI32B32, isa.SPackLlB32B16, isa.SGetregB32:
		return m.test
	}
	o, orders := orderings[inst.Op]
	if !orders {
		return bound{}
	}
	x, y := &inst.Args[isa.Src0], &inst.Args[isa.Src1]
	if _, known := m.read(x).number(); known {
		// k < y + slack is the opposite of y < k + 1 - slack.
		x, y, o.below, o.slack = y, x, !o.below, 1-o.slack
	}
	k, known := m.read(y).number()
	f, followed := m.formOf(x)
	return bound{known && followed && f.scale != 0, o.signed, o.below, f, m.read(x), extended(k, o.signed) + o.slack}
}

// given returns what a source can be if SCC has some value.
func (m *machine) given(o *isa.Operand, scc bool) *value {
	v, t := m.read(o), &m.test
	f, followed := m.formOf(o)
	if !t.known || !followed || f.source != t.form.source || f.scale%t.form.scale != 0 || v.hasAddress() {
		return v
	}
	low, high := t.tested.bounds(t.signed)
	if scc == t.below {
		high = min(high, t.limit-1)
	} else {
		low = max(low, t.limit)
	}
	if low > high || high-low >= math.MaxUint32 || v.doubt == 0 && v.size() <= uint64(high-low+1) || f != t.form && high-low >= maxWords {
		return v
	}
	factor := f.scale / t.form.scale
	return m.add(scaled(between(low, high), factor), exactly(word(f.offset-factor*t.form.offset)))
}

// after returns the holdings on one side of a branch on SCC.
func (m *machine) after(scc bool) holdings {
	if !m.test.known {
		return m.holdings
	}
	h := slices.Clone(m.holdings)
	for r := range isa.Reg(len(m.forms)) {
		o := isa.Operand{Kind: isa.Scalar, Reg: r}
		if f, _ := m.formOf(&o); f.source == m.test.form.source {
			h.set(place(r), m.given(&o, scc))
		}
	}
	return h
}
