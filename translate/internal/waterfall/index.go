package waterfall

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A key is often loaded from a buffer by a flat input. A quad agrees on it unless the buffer's descriptor has ADD_TID,
// which is in the module's key. Whether the descriptor is traced, and has that bit clear, shows only after the collapse.

// splitIndex takes a buffer access's index apart into the word that has ADD_TID, or None, and the instruction's own index.
func splitIndex(f *ir.Func, index ir.Value) (adds, own ir.Value) {
	terms := [2]ir.Value{index, ir.Zero}
	if f.Op(index) == ir.Add {
		terms = [2]ir.Value{f.Arg(index, 0), f.Arg(index, 1)}
	}
	for i, term := range terms {
		if in := f.At(term); in.Op == ir.Select && in.Args[1] == ir.Zero && f.Op(in.Args[2]) == ir.LaneID && f.Op(in.Args[0]) == ir.Eq && f.Arg(in.Args[0], 1) == ir.Zero {
			return f.Arg(in.Args[0], 0), terms[1-i]
		}
	}
	return ir.None, index
}

// trustsIndex reports whether a buffer load is expected not to add the lane's number.
func (p *prover) trustsIndex(load ir.Value) bool {
	adds, _ := splitIndex(p.f, p.f.Args(load)[ir.BufferIndex])
	in, field := p.f.At(adds), guest.Of(p.u.Context.Arch).Buffer.AddTIDEnable
	return p.u.Buffers != "" && in.Op == ir.And && !in.Varying && p.f.IsConst(in.Args[1], uint64(field.Mask()))
}

// Confirm warns of each load that was trusted, and whose ADD_TID the binding of resources has not compiled in as clear.
func (r *Result) Confirm(f *ir.Func, to *report.Report) {
	if len(r.trusted) == 0 {
		return
	}
	for _, v := range f.Pinned {
		if in := f.At(v); in.Op == ir.BufferLoad && slices.Contains(r.trusted, in.Site) {
			if adds, _ := splitIndex(f, f.Args(v)[ir.BufferIndex]); adds != ir.None && !f.IsConst(adds, 0) {
				to.Warn(in.Site, reflection.WarnImage, "what it loads picks an image, and is taken to be the same throughout a quad, as it is unless the buffer has ADD_TID")
			}
		}
	}
}
