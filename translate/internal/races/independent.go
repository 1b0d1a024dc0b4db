package races

import (
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// An origin says what a value was derived from. A pointer keeps its origin when something is added to it.
type origin uint8

const (
	_ origin = iota // of a value that no path has reached yet
	// vouched is that of a pointer into one of the program's independent parts.
	vouched
	elsewhere
)

func (r *Finder) isIndependent(offset uint64) bool {
	return slices.ContainsFunc(r.u.Program.Independent, func(s program.Span) bool { return offset >= uint64(s.Start) && offset < uint64(s.End) })
}

// vouchedFor reports whether an access lies in an independent part of the program, or loads from one.
func (r *Finder) vouchedFor(v ir.Value) bool {
	in := r.f.At(v)
	return len(r.origins) > 0 && (r.isIndependent(uint64(in.Site)) || in.Op.IsLoad() && in.Op < ir.BufferLoad && r.origins[r.f.Args(v)[1]] == vouched)
}

// findOrigins leaves no origins if the program has no independent part. An origin only rises, so a few sweeps settle the loops.
func (r *Finder) findOrigins() {
	if r.origins = r.origins[:0]; len(r.u.Program.Independent) == 0 {
		return
	}
	r.origins = ir.Cleared(r.origins, len(r.f.Insts))
	for changed := true; changed; {
		changed = false
		for v := ir.False; v < r.f.Next(); v++ {
			if o := r.originOf(v); o > r.origins[v] {
				r.origins[v], changed = o, true
			}
		}
	}
}

func (r *Finder) originOf(v ir.Value) (o origin) {
	f := r.f
	switch in := f.At(v); in.Op {
	case ir.Lo, ir.Pack:
		return r.origins[in.Args[0]]
	case ir.Add:
		if offset, ok := r.programOffset(v); ok && r.isIndependent(uint64(offset)) {
			return vouched
		} else if ok {
			return elsewhere
		}
		return min(r.origins[in.Args[0]], r.origins[in.Args[1]])
	case ir.Select, ir.Masked:
		return max(r.origins[in.Args[1]], r.origins[in.Args[2]])
	case ir.Phi:
		for _, a := range f.Args(v) {
			o = max(o, r.origins[a])
		}
		return o
	}
	return elsewhere
}

// programOffset gives the offset in the image, if a value's low word is that of the program's address plus constants.
func (r *Finder) programOffset(v ir.Value) (offset uint32, ok bool) {
	const mostSteps = 8
	for range mostSteps {
		switch in := r.f.At(v); {
		case in.Op == ir.Param:
			p := ir.Parameter(in.Imm)
			return offset, p.Source() == ir.ProgramAddress && p.Index() == 0
		case in.Op == ir.Add && r.f.Op(in.Args[1]) == ir.Const:
			v, offset = in.Args[0], offset+uint32(r.f.At(in.Args[1]).Max)
		case in.Op == ir.Lo || in.Op == ir.Pack:
			v = in.Args[0]
		default:
			return 0, false
		}
	}
	return 0, false
}
