package analyse

import "github.com/wavelift/wavelift/translate/internal/ir"

// WritesInHelpers returns an instruction of a pixel shader that may write memory
// from a helper lane. The hardware goes by EXEC alone, but a host drops such a write.
func (a *Analysis) WritesInHelpers() (site uint32, found bool) {
	f, covered := a.f, never
	for _, v := range a.bools {
		if f.Op(v) == ir.Covered {
			covered = a.value[v]
		}
	}
	for _, v := range f.Pinned {
		in := f.At(v)
		shared := in.Op.IsImage() || in.Op.IsMemory() && in.Op != ir.Fence && in.Access().Space() != ir.Scratch && !in.Access().Has(ir.Scalar)
		if !shared || !in.Op.Is(ir.Effect) || !in.Op.Is(ir.Predicated) {
			continue
		}
		if a.hopeless || !a.implies(a.and(a.present, a.and(a.path[in.Block], a.value[f.Args(v)[0]])), covered) {
			return in.Site, true
		}
	}
	return 0, false
}
