package fixed

import (
	"cmp"
	"math"

	"github.com/wavelift/wavelift/isa/program"
)

// The tessellator follows Direct3D 11, which fixes every point and every triangle. It computes with 16 bits after the point.
const one, half = 1 << 16, 1 << 15

// A factor says into how many segments an edge is divided. One that is not whole has two that are shorter than the rest.
type factor struct {
	value word
	// odd is 1 if the segments are odd in number, and else 0.
	odd word
}

// spaced rounds a factor, given as the bits of a float from 1 to 64, as a spacing does.
func spaced(bits word, spacing program.Spacing) factor {
	w := bits.w
	switch spacing {
	case program.SpacingFractionalOdd:
		return factor{bits.asFloat().times(one).rounded().least(w.k((largestFactor - 1) * one)), w.k(1)}
	case program.SpacingFractionalEven:
		return factor{bits.asFloat().times(one).rounded().most(w.k(2 * one)), w.k(0)}
	}
	whole := float{w, w.GLSL().Ceil(w.f32, bits.asFloat().id)}.rounded()
	return factor{whole.times(one), whole.modulo(2)}
}

// halved is the number of segments from one end to the middle, counting an odd one there in full.
func (f factor) halved() word { return f.value.plus(1).over(2).add(f.odd.times(half)) }

// perHalf is the number of points before the middle.
func (f factor) perHalf() word { return f.halved().plus(one - 1).over(one) }

func (f factor) segments() word { return f.perHalf().times(2).sub(f.odd) }

// A division places the points of an edge. It blends two even divisions: into the
// segments that the factor has passed, and into two more, of which one grows from a point in each half.
type division struct {
	segments, perHalf word
	// split is the last point before the segment that grows, and fraction how far that has got.
	split, fraction      word
	coarseStep, fineStep word
}

func (f factor) divide() (d division) {
	w, halved := f.value.w, f.halved()
	d.segments, d.perHalf, d.fraction = f.segments(), f.perHalf(), halved.modulo(one)
	step := func(segments word) word { return segments.over(2).plus(one).div(segments) }
	d.coarseStep, d.fineStep = step(halved.over(one).times(2).sub(f.odd)), step(d.segments)
	// Segments are split from the end inward, and all of one length before any of half that length.
	passed := halved.over(one).sub(f.odd)
	d.split = passed.sub(w.k(1).shl(passed.most(w.k(1)).highestBit())).times(2).plus(1)
	d.split = d.fraction.is(0).pick(d.segments, passed.is(0).pick(w.k(0), d.split))
	return d
}

// place returns where a point lies. The second half mirrors the first, so that neighbours agree on a shared edge.
func (d division) place(point word) word {
	w, mirrored := point.w, point.below(d.perHalf).not()
	point = mirrored.pick(d.segments.sub(point), point)
	coarse, fine := point.sub(d.split.below(point).bit()).mul(d.coarseStep), point.mul(d.fineStep)
	at := coarse.mul(w.k(one).sub(d.fraction)).add(fine.mul(d.fraction)).plus(half).over(one)
	return point.equals(d.perHalf).pick(w.k(half), mirrored.pick(w.k(one).sub(at), at))
}

// A patch is a domain with its factors, and what follows from them.
type patch struct {
	outer, inner []factor
	// plain says that all factors are 1, which leaves the domain undivided.
	plain cond
	// rim is the number of points on the outer edges, and across that of the segments along each inner factor.
	rim    word
	across []word
	// points and primitives are zero in a patch that is culled.
	points, primitives word
}

func (t Tessellator) readPatch(w *writer, number word) (p patch) {
	outer, inner, culled := t.readFactors(w, number)
	if t.Domain == program.DomainIsolines {
		p.outer = []factor{spaced(outer[0], t.Spacing), spaced(outer[1], program.SpacingInteger)}
		segments, lines := p.outer[0].segments(), p.outer[1].segments()
		p.points, p.primitives = lines.mul(segments.plus(1)), lines.mul(segments)
	} else {
		t.measure(w, &p, outer, inner)
	}
	if t.Topology == program.DomainPoints {
		p.primitives = p.points
	}
	p.points, p.primitives = culled.pick(w.k(0), p.points), culled.pick(w.k(0), p.primitives)
	return p
}

// measure completes a triangle or a quad.
func (t Tessellator) measure(w *writer, p *patch, outer, inner []word) {
	p.plain, p.rim = w.truth(true), w.k(0)
	for _, bits := range outer {
		f := spaced(bits, t.Spacing)
		p.outer, p.plain, p.rim = append(p.outer, f), p.plain.and(f.value.is(one)), p.rim.add(f.segments())
	}
	for _, bits := range inner {
		f := spaced(bits, t.Spacing)
		p.inner, p.plain = append(p.inner, f), p.plain.and(f.value.is(one))
	}
	// Unless the patch is plain, it has a ring inside its edges, so an inner factor of 1 counts as a little more.
	for i, f := range p.inner {
		if t.Spacing == program.SpacingFractionalOdd {
			f.value = f.value.most(w.k(one + 1))
		} else {
			f.value = f.value.most(w.k(2 * one))
			f.odd = f.odd.mul(f.value.is(2 * one).not().bit())
		}
		p.inner[i], p.across = f, append(p.across, p.plain.pick(w.k(1), f.segments()))
	}
	inside := p.plain.pick(w.k(0), trianglePoints(p.across[0].plus(-2)))
	if t.Domain == program.DomainQuads {
		inside = p.across[0].plus(-1).mul(p.across[1].plus(-1))
	}
	// Euler's formula gives the triangles of any such mesh.
	p.points, p.primitives = p.rim.add(inside), p.rim.add(inside.times(2)).plus(-2)
}

// trianglePoints returns the points on and within a ring that has so many segments on a side.
func trianglePoints(segments word) word {
	return segments.plus(1).mul(segments.plus(1)).times(3).plus(1).over(4)
}

// Most returns the most points and primitives that a patch can have.
func (t Tessellator) Most() (points, primitives uint32) {
	limit := uint32(math.Ceil(float64(max(cmp.Or(t.MaxFactor, largestFactor), 1))))
	// Each spacing rounds up, by one at most, or to a power of two.
	n := min(limit+1, largestFactor)
	for t.Spacing == program.SpacingPowerOfTwo && n&(n-1) != 0 {
		n++
	}
	switch t.Domain {
	case program.DomainIsolines:
		points, primitives = n*(n+1), n*n
	case program.DomainTriangles:
		points, primitives = (3*(n+1)*(n+1)+1)/4, 3*n*n/2
	default:
		points, primitives = (n+1)*(n+1), 2*n*n
	}
	if t.Topology == program.DomainPoints {
		primitives = points
	}
	return points, primitives
}
