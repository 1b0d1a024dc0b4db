// Package privatelds gives each lane a share of LDS to itself, in a stage that has no workgroup memory.
//
// That is exact if no byte is touched by two lanes. The proof sorts the accesses into regions that do not overlap. It takes
// a region as rows, each with one cell of the same size for every lane of the wave, and shows that each access stays in a cell of its own lane.
package privatelds

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// An access is one to LDS, with its address taken apart.
type access struct {
	value ir.Value
	sum
	size uint32
	// Its bytes lie from low up to high. If its address wraps at 2³², only the range check sees to that.
	low, high int64
	wraps     bool
	region    *region
}

// A region says where its cells are: that of lane n in row r starts at start + (r×lanes + n)×cell.
type region struct {
	start       int64
	cell, lanes uint32
	// private is where a lane's own cells start in its scratch memory.
	private uint32
}

func (g *region) row() uint32 { return g.cell * g.lanes }

// isLDS reports whether v is one of the accesses that the lifter has put in scratch memory at their LDS addresses.
func isLDS(f *ir.Func, v ir.Value) bool {
	in := f.At(v)
	return in.Op.IsAccess() && in.Access().Space() == ir.Scratch && in.Access().Has(ir.Supplied)
}

// Place copies from, with the accesses to LDS moved to a lane's own cells, which follow its scratch
// memory. It returns the bytes that this adds to that memory, or refuses a program that it cannot prove.
func Place(u *unit.Unit, from, to *ir.Func, r *ir.Rewriter, findings *report.Report) (bytes uint32) {
	r.Start(from, to)
	r.MarkLive(nil)
	var all []*access
	byValue, parser := map[ir.Value]*access{}, newParser(from)
	for _, v := range from.Pinned {
		if r.Live(v) && isLDS(from, v) {
			byValue[v] = &access{value: v, sum: parser.address(from.Arg(v, 1)), size: from.At(v).Access().Bytes()}
			all = append(all, byValue[v])
		}
	}
	scratch := (u.ScratchBytes + 3) &^ 3
	p := prover{f: from, lds: int64(u.PrivateLDS), lanes: u.Wave, end: scratch}
	failed := p.prove(all)
	if failed != nil {
		p.end = scratch
		p.takeBase(all)
		failed = p.prove(all)
	}
	if failed != nil {
		findings.Refuse(from.At(failed.value).Site, "LDS can be private only if each lane keeps to bytes of its own, and this address is not shown to: "+
			"it must be the lane's number times a stride that the accesses near it share, plus an offset within the stride, plus whole rows of all lanes")
		return 0
	}
	for v := range r.All() {
		if !isLDS(from, v) {
			r.Set(v, r.Copy(v))
			continue
		}
		a, in := byValue[v], from.At(v)
		inRange := to.ULt(r.Get(in.Args[1]), to.U32(max(u.PrivateLDS+1, a.size)-a.size))
		args := [4]ir.Value{to.And(r.Get(in.Args[0]), inRange), a.region.own(r, a)}
		for i, data := range from.Args(v)[2:] {
			args[2+i] = r.Get(data)
		}
		r.Set(v, to.Make(in.Op, in.Type, in.Imm, args[:]...))
	}
	return p.end - scratch
}

type prover struct {
	f     *ir.Func
	lds   int64
	lanes uint32
	// base has the terms that all addresses share, and that have been taken out of them.
	base sum
	// end is that of the private memory so far.
	end uint32
}

// prove gives each access its region, or returns one that stands in the way.
func (p *prover) prove(all []*access) (failed *access) {
	for _, a := range all {
		if !p.measure(a) {
			return a
		}
	}
	slices.SortStableFunc(all, func(a, b *access) int { return cmp.Compare(a.low, b.low) })
	for len(all) > 0 && failed == nil {
		n, high := 1, all[0].high
		for ; n < len(all) && all[n].low < high; n++ {
			high = max(high, all[n].high)
		}
		failed, all = p.findRegion(all[:n], high), all[n:]
	}
	return failed
}

// takeBase finds the terms that move all accesses of all lanes alike, and so cannot bring two together.
func (p *prover) takeBase(all []*access) {
	for _, t := range slices.Clone(all[0].terms) {
		in := p.f.At(t.value)
		if in.Varying || p.f.Blocks[in.Block].Loop != ir.NoBlock || slices.ContainsFunc(all, func(a *access) bool { return !slices.Contains(a.terms, t) }) {
			continue
		}
		p.base.terms = append(p.base.terms, t)
		for _, a := range all {
			a.terms = slices.DeleteFunc(a.terms, func(other term) bool { return other == t })
		}
	}
}

// measure finds the bytes that an access can reach, counted from the base.
func (p *prover) measure(a *access) bool {
	a.low = int64(int32(a.constant))
	a.high = a.low + int64(a.lane)*int64(p.lanes-1) + a.reach() + int64(a.size)
	// Whatever else is added, an address within LDS lies this far from the base.
	least := -p.base.reach()
	if a.wraps = a.high > math.MaxInt32 || a.low < -p.lds; a.wraps {
		a.low, a.high = least, p.lds
	} else if least >= -p.lds {
		a.high = max(min(a.high, p.lds), a.low+1)
	}
	return a.high-a.low <= 2*p.lds
}

// maxStarts bounds the tries at where a region's cells start.
const maxStarts = 16

// findRegion lays out some accesses that overlap, which are in order and end at high.
func (p *prover) findRegion(some []*access, high int64) (failed *access) {
	g := &region{cell: some[0].lane, lanes: p.lanes, private: (p.end + 7) &^ 7}
	if g.cell == 0 || int64(g.cell) > p.lds {
		return some[0]
	}
	starts, row := []int64{0}, int64(g.row())
	for _, a := range some[:min(len(some), maxStarts)] {
		starts = append(starts, int64(int32(a.constant)))
	}
	for _, start := range starts {
		g.start = some[0].low - ((some[0].low-start)%row+row)%row
		i := slices.IndexFunc(some, func(a *access) bool { return !p.holds(g, a) })
		if i >= 0 {
			failed = cmp.Or(failed, some[i])
			continue
		}
		for _, a := range some {
			a.region = g
		}
		p.end = g.private + (uint32((high-g.start+row-1)/row)*g.cell+3)&^3
		return nil
	}
	return failed
}

// holds reports whether an access stays within a cell of its own lane.
func (p *prover) holds(g *region, a *access) bool {
	// Addresses wrap at 2³², which keeps the rows in step only if their size divides that.
	if a.lane != g.cell || a.wraps && bits.OnesCount32(g.row()) != 1 {
		return false
	}
	// An atomic's address is rounded down to its size, which must come to the same in the cell.
	if p.f.Op(a.value) == ir.Atomic && ((g.cell|uint32(g.start))%a.size != 0 || p.base.alignment() < bits.TrailingZeros32(a.size)) {
		return false
	}
	end := int64((a.constant-uint32(g.start))%g.row() + a.size)
	for _, t := range a.terms {
		if !g.isRows(t) {
			end += t.reach()
		}
	}
	return end <= int64(g.cell)
}

// isRows reports whether a term is always a whole number of rows.
func (g *region) isRows(t term) bool { return uint64(t.factor)<<min(t.align, 32)%uint64(g.row()) == 0 }

// own returns where an access lies in its lane's scratch memory.
func (g *region) own(r *ir.Rewriter, a *access) ir.Value {
	f, offset := r.To, a.constant-uint32(g.start)
	rows, within := f.U32(offset-offset%g.row()), f.U32(offset%g.row()+g.private)
	for _, t := range a.terms {
		v := r.Get(t.value)
		if t.lane != 0 {
			v = f.Sub(v, f.MulK(f.Bounded(ir.LaneID, 0, g.lanes-1), t.lane))
		}
		if v = f.MulK(f.AndK(f.Sub(v, f.U32(t.constant)), uint64(t.mask)), t.factor); g.isRows(t) {
			rows = f.Add(v, rows)
		} else {
			within = f.Add(v, within)
		}
	}
	return f.Add(f.ShrK(rows, uint32(bits.TrailingZeros32(g.lanes))), within)
}
