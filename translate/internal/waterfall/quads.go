package waterfall

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A sample takes derivatives from all four lanes of a quad, whether or not they are being served. That is
// harmless if a quad is served whole. Otherwise each lane must have its coordinates in place in every iteration.

type quads struct {
	// samples lists the accesses that take derivatives, and keepsQuads says that each quad is served whole.
	samples    []ir.Value
	keepsQuads bool
	visited    []ir.Value
	// trusted lists the buffer loads for which that rests on ADD_TID being clear.
	trusted []uint32
}

// surveyQuads reports whether a host can make the loop's samples with a descriptor for each lane.
func (p *prover) surveyQuads() bool {
	f := p.f
	p.samples, p.trusted = p.samples[:0], p.trusted[:0]
	for v := p.first; v < p.last; v++ {
		if f.Op(v).Is(ir.Quad) {
			p.samples = append(p.samples, v)
		}
	}
	p.keepsQuads = len(p.samples) == 0 || p.quadAgrees(p.entered) &&
		!slices.ContainsFunc(p.reads, func(read ir.Value) bool { return !p.quadAgrees(p.get(f.Arg(read, 0))) })
	// A level cannot be asked for with gradients.
	return p.keepsQuads || p.u.Device.Has(reflection.QuadDivergentImplicitLod) ||
		!slices.ContainsFunc(p.samples, func(v ir.Value) bool { return f.Op(v) == ir.ImageQueryLevel })
}

// maxVisits bounds the search for a proof that a quad agrees on a value.
const maxVisits = 128

// quadAgrees reports whether a value is the same throughout each quad that has entered the loop, as a flat input is.
func (p *prover) quadAgrees(v ir.Value) bool {
	f := p.f
	p.visited = append(p.visited[:0], v)
	// In an outer loop, the lanes that enter now are not those of an earlier iteration.
	unmasks, goesBack := false, false
	for i := 0; i < len(p.visited); i++ { // the list grows on the way
		w := p.visited[i]
		in, args := f.At(w), f.Args(w)
		switch {
		case !in.Varying || in.Op == ir.Present || in.Op == ir.Corner || in.Op == ir.QuadAny:
			continue
		case i > maxVisits || in.VariesAlone() || in.Op.Is(ir.CrossLane):
			return false
		case in.Op == ir.BufferLoad && p.trustsIndex(w):
			p.trusted = append(p.trusted, in.Site)
			_, index := splitIndex(f, args[ir.BufferIndex])
			args = []ir.Value{args[0], args[ir.BufferDescriptor], index, args[ir.BufferOffset], args[ir.BufferScalarOffset]}
		case in.Op == ir.Masked && v != p.entered && p.includes(in.Args[0], p.entered, maxKeyDepth):
			args, unmasks = args[1:2], unmasks || f.Blocks[in.Block].Loop != ir.NoBlock
		case in.Op == ir.Phi && f.IsHeader(in.Block):
			goesBack = true
		}
		for _, a := range args {
			if !slices.Contains(p.visited, a) {
				p.visited = append(p.visited, a)
			}
		}
	}
	return !unmasks || !goesBack
}

// includes reports whether a mask plainly has all the lanes of another.
func (p *prover) includes(mask, part ir.Value, depth int) bool {
	in := p.f.At(part)
	return mask == part || depth > 0 && in.Op == ir.And && (p.includes(mask, in.Args[0], depth-1) || p.includes(mask, in.Args[1], depth-1))
}

// keepsSlopes reports whether a lane that is not being served offers its quad the coordinates that it has in the collapsed loop.
func (p *prover) keepsSlopes() bool {
	for _, sample := range p.samples {
		for _, x := range p.f.Args(sample)[ir.ImageCoordinates:ir.ImageLevel] {
			if !p.keepsQuads && !p.isSteady(x, maxKeyDepth) {
				return false
			}
		}
	}
	return true
}

func (p *prover) isSteady(v ir.Value, depth int) bool {
	switch now := p.get(v); {
	case !p.changes(now) && p.progress == absent, p.isAsServed(v):
		return true
	case p.f.Op(now) == ir.Undef:
		return true // nothing has been put in the register, so the lane's own coordinate is as good as any
	case now != v || depth == 0 || p.f.Op(v).Is(ir.Pinned):
		return false
	}
	return !slices.ContainsFunc(p.f.Args(v), func(a ir.Value) bool { return !p.isSteady(a, depth-1) })
}
