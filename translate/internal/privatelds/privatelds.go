// Package privatelds gives each lane a share of LDS to itself, in a stage that has no workgroup memory.
//
// That is exact if no byte is touched by two lanes. The proof takes LDS as rows, each with one cell
// of the same size for every lane of the wave, and shows that each access stays in a cell of its own lane.
package privatelds

import (
	"cmp"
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
}

// A layout says where the cells are: that of lane n in row r starts at start + (r×lanes + n)×cell.
type layout struct{ start, cell, lanes uint32 }

func (l layout) row() uint32 { return l.cell * l.lanes }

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
	var all []access
	for _, v := range from.Pinned {
		if r.Live(v) && isLDS(from, v) {
			all = append(all, access{v, sumOf(from, from.Arg(v, 1))})
		}
	}
	l, failed := findLayout(u, from, all)
	if failed != ir.None {
		findings.Refuse(from.At(failed).Site, "LDS can be private only if each lane keeps to bytes of its own, and this address is not shown to: "+
			"it must be the lane's number times a stride that all accesses share, plus an offset within the stride, plus whole rows of all lanes")
		return 0
	}
	scratch := (u.ScratchBytes + 3) &^ 3
	first := (scratch + 7) &^ 7
	for v := range r.All() {
		if !isLDS(from, v) {
			r.Set(v, r.Copy(v))
			continue
		}
		at, _ := slices.BinarySearchFunc(all, v, func(a access, v ir.Value) int { return cmp.Compare(a.value, v) })
		in := from.At(v)
		when, address, size := r.Get(in.Args[0]), r.Get(in.Args[1]), in.Access().Bytes()
		args := [4]ir.Value{to.And(when, to.ULt(address, to.U32(max(u.PrivateLDS+1, size)-size))), to.AddK(l.own(r, all[at].sum), int64(first))}
		for i, data := range from.Args(v)[2:] {
			args[2+i] = r.Get(data)
		}
		r.Set(v, to.Make(in.Op, in.Type, in.Imm, args[:]...))
		rows := uint32(min(from.At(in.Args[1]).Max, uint64(u.PrivateLDS)))/l.row() + 1 + min(l.start, 1)
		bytes = max(bytes, first-scratch+(rows*l.cell+3)&^3)
	}
	return bytes
}

// findLayout returns one that suits every access, or else an access that stands in the way.
func findLayout(u *unit.Unit, f *ir.Func, all []access) (l layout, failed ir.Value) {
	if len(all) == 0 {
		return l, ir.None
	}
	l = layout{cell: all[0].lane, lanes: u.Wave}
	if l.cell == 0 || l.cell > u.PrivateLDS {
		return l, all[0].value
	}
	lowest := slices.MinFunc(all, func(a, b access) int { return cmp.Compare(a.constant, b.constant) })
	for _, l.start = range [...]uint32{0, lowest.constant % l.row()} {
		i := slices.IndexFunc(all, func(a access) bool { return !l.holds(f, a) })
		if i < 0 {
			return l, ir.None
		}
		failed = all[i].value
	}
	return l, failed
}

// holds reports whether an access stays within a cell of its own lane.
func (l layout) holds(f *ir.Func, a access) bool {
	in := f.At(a.value)
	size := in.Access().Bytes()
	// Addresses wrap at 2³², which keeps the rows in step only if their size divides that.
	wraps := a.constant < l.start || int32(a.constant) < 0
	// An atomic's address is rounded down to its size, which must come to the same in the cell.
	if a.lane != l.cell || wraps && bits.OnesCount32(l.row()) != 1 || in.Op == ir.Atomic && (l.cell|l.start)%size != 0 {
		return false
	}
	end := uint64((a.constant-l.start)%l.row() + size)
	for _, t := range a.terms {
		if !l.isRows(f, t) {
			end += min(uint64(t.factor)*f.At(t.value).Max, 1<<32)
		}
	}
	return end <= uint64(l.cell)
}

// isRows reports whether a term is always a whole number of rows.
func (l layout) isRows(f *ir.Func, t term) bool {
	return bits.OnesCount32(l.row()) == 1 && bits.TrailingZeros32(t.factor)+int(f.At(t.value).Align) >= bits.TrailingZeros32(l.row())
}

// own returns where an address lies among the cells of its lane. Unless the
// rows start at zero, the first cell is for the part of a row that lies before them.
func (l layout) own(r *ir.Rewriter, s sum) ir.Value {
	f, offset := r.To, s.constant-l.start
	rows, within := f.U32(offset-offset%l.row()+min(l.start, 1)*l.row()), f.U32(offset%l.row())
	for _, t := range s.terms {
		if scaled := f.MulK(r.Get(t.value), t.factor); l.isRows(r.From, t) {
			rows = f.Add(scaled, rows)
		} else {
			within = f.Add(scaled, within)
		}
	}
	return f.Add(f.ShrK(rows, uint32(bits.TrailingZeros32(l.lanes))), within)
}
