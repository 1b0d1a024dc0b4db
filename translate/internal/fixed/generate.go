package fixed

import (
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A triangle or a quad is rings within rings, numbered from the rim inward, and a strip of triangles joins each
// side of a ring to that of the next. One invocation makes each strip. Every count has a closed form, so none waits for another.

// generators is the size of the workgroup: one invocation for each side of as many rings as there can be.
const generators = 4 * largestFactor / 2

// A generator writes the output of one patch.
type generator struct {
	*writer
	Tessellator
	patch
	// own is the invocation's number.
	own                                     word
	number, firstPoint, firstPrimitive, end word
}

// Generate returns the second of the tessellator's two passes, which has a workgroup for each patch.
func (t Tessellator) Generate() (Module, error) {
	w := start(spirv.ExecutionModelGLCompute, "tessellator", t.PushOffset, addressWords(ir.Factors, ir.PatchStarts, ir.DomainPoints, ir.DomainIndices)...)
	w.workgroup(generators)
	ids := w.TypeVector(w.u32, 3)
	g := generator{writer: w, Tessellator: t, own: w.input(spirv.BuiltInLocalInvocationIndex)}
	g.number = word{w, w.CompositeExtract(w.u32, w.Load(ids, w.builtIn(spirv.StorageClassInput, ids, spirv.BuiltInWorkgroupId)), 0)}
	g.patch = t.readPatch(w, g.number)
	starts := w.ring(ir.PatchStarts).at(g.number.times(StartBytes / 4))
	g.firstPoint, g.firstPrimitive, g.end = starts.load(0), starts.load(1), starts.load(2)
	g.points.is(0).not().then(func() {
		switch t.Domain {
		case program.DomainIsolines:
			g.isolines()
		case program.DomainTriangles:
			g.triangle()
		default:
			g.quad()
		}
	})
	return w.finish()
}

func (g *generator) each(end word, body func(i word)) { g.loop(g.own, end, generators, body) }

func (g *generator) point(index, u, v word) {
	g.ring(ir.DomainPoints).at(g.firstPoint.add(index).times(PointBytes/4)).store(u.toFloat().times(1.0/one).bits(), v.toFloat().times(1.0/one).bits(), g.number, g.end)
	if g.Topology == program.DomainPoints {
		g.primitive(index, index)
	}
}

// primitive writes one whose corners turn clockwise.
func (g *generator) primitive(index word, corners ...word) {
	if g.Topology == program.DomainCounterClockwise {
		corners[1], corners[2] = corners[2], corners[1]
	}
	for i, corner := range corners {
		corners[i] = g.firstPoint.add(corner)
	}
	g.ring(ir.DomainIndices).at(g.firstPrimitive.add(index).times(uint32(len(corners)))).store(corners...)
}

func (g *generator) isolines() {
	along, across := g.outer[0].divide(), g.outer[1].divide()
	g.each(g.points, func(i word) {
		line, n := i.div(along.segments.plus(1)), i.rem(along.segments.plus(1))
		g.point(i, along.place(n), across.place(line))
		if g.Topology != program.DomainPoints {
			n.below(along.segments).then(func() { g.primitive(i.sub(line), i, i.plus(1)) })
		}
	})
}

// edge returns the factor of one of the outer edges, and the number of its first point.
func (g *generator) edge(side word) (f factor, first word) {
	values, odds, firsts := make([]word, len(g.outer)), make([]word, len(g.outer)), []word{g.k(0)}
	for i, f := range g.outer {
		values[i], odds[i], firsts = f.value, f.odd, append(firsts, firsts[i].add(f.segments()))
	}
	return factor{side.among(values...), side.among(odds...)}, side.among(firsts[:len(g.outer)]...)
}

// rimPoints numbers the points on the edges clockwise from (0, 1), and writes each at where returns for it.
func (g *generator) rimPoints(where func(side word, d division, n word) (u, v word)) {
	g.each(g.rim, func(i word) {
		side, passed := g.k(0), g.k(0)
		for _, f := range g.outer {
			passed = passed.add(f.segments())
			side = side.add(i.below(passed).not().bit())
		}
		f, first := g.edge(side)
		u, v := where(side, f.divide(), i.sub(first))
		g.point(i, u, v)
	})
}

// rimRow returns the row of points along one of the outer edges.
func (g *generator) rimRow(side word) (factor, row) {
	f, first := g.edge(side)
	return f, row{first, g.k(1), f.segments(), first.add(f.segments()).rem(g.rim)}
}

// triangle has its sides where u, v and w are 0, in that order. Inner points are numbered ring by ring, as the rim's are.
func (g *generator) triangle() {
	const third, twoThirds = one / 3, 2 * one / 3
	g.rimPoints(func(side word, d division, n word) (u, v word) {
		at := d.place(side.is(1).pick(n, d.segments.sub(n)))
		return side.is(0).pick(g.k(0), at), side.among(at, g.k(0), g.k(one).sub(at))
	})
	across, inner, ring, side := g.across[0], g.inner[0].divide(), g.own.over(4), g.own.modulo(4)
	ringRow := func(ring word) row {
		segments := across.sub(ring.times(2))
		first := g.points.sub(trianglePoints(segments))
		return row{first.add(side.mul(segments)), g.k(1), segments, first.add(side.plus(1).modulo(3).mul(segments))}
	}
	// Each invocation has a side of the next ring in, and the strip that leads there.
	side.below(g.k(3)).and(ring.times(2).plus(1).below(across)).then(func() {
		next, depth := ringRow(ring.plus(1)), inner.place(ring.plus(1)).times(twoThirds).plus(half).over(one)
		g.loop(g.k(0), next.segments, 1, func(n word) {
			at := inner.place(side.is(1).pick(n, next.segments.sub(n)).add(ring).plus(1)).sub(depth.plus(1).over(2))
			g.point(next.at(n), side.is(0).pick(depth, at), side.among(at, depth, g.k(one).sub(at).sub(depth)))
		})
		if g.Topology == program.DomainPoints {
			return
		}
		outer, rim := g.rimRow(side)
		ring.is(0).then(func() { g.strip(rim, next, rim.first.add(side.mul(next.segments))).blend(outer, g.inner[0]) })
		ring.is(0).not().then(func() {
			this := ringRow(ring)
			within := this.segments.mul(this.segments).times(3).over(2)
			g.strip(this, next, g.primitives.sub(within).add(side.mul(this.segments.add(next.segments)))).mirror()
		})
	})
	g.own.is(0).then(func() {
		last := g.points.plus(-1)
		across.isOdd().not().then(func() { g.point(last, g.k(third), g.k(third)) })
		if g.Topology != program.DomainPoints {
			across.isOdd().then(func() { g.primitive(g.primitives.plus(-1), last.plus(-2), last.plus(-1), last) })
		}
	})
}

// quad has its sides where u is 0, v is 0, u is 1 and v is 1. Inner points are a grid, numbered row by row.
func (g *generator) quad() {
	g.rimPoints(func(side word, d division, n word) (u, v word) {
		at := d.place(side.is(1).or(side.is(2)).pick(n, d.segments.sub(n)))
		return side.among(g.k(0), at, g.k(one), at), side.among(at, g.k(0), at, g.k(one))
	})
	alongU, alongV, width := g.inner[0].divide(), g.inner[1].divide(), g.across[0].plus(-1)
	g.each(g.points.sub(g.rim), func(i word) {
		g.point(g.rim.add(i), alongU.place(i.rem(width).plus(1)), alongV.place(i.div(width).plus(1)))
	})
	if g.Topology == program.DomainPoints {
		return
	}

	// size returns the segments of a ring along u and v.
	size := func(ring word) (u, v word) { return g.across[0].sub(ring.times(2)), g.across[1].sub(ring.times(2)) }
	ringRow := func(ring, side word) row {
		u, v := size(ring)
		corner := g.rim.add(ring.plus(-1).mul(width.plus(1)))
		r := row{
			first:    corner.add(side.among(v.mul(width), g.k(0), u, u.add(v.mul(width)))),
			step:     side.among(g.k(0).sub(width), g.k(1), width, g.k(0).plus(-1)),
			segments: side.isOdd().pick(u, v),
		}
		r.last = r.first.add(r.step.mul(r.segments))
		return r
	}
	ring, side, rings := g.own.over(4), g.own.modulo(4), g.across[0].least(g.across[1]).over(2)
	// before counts the segments of the sides of a ring that come before this one.
	before := func(ring word) word {
		u, v := size(ring)
		return side.over(2).mul(u).add(side.plus(1).over(2).mul(v))
	}
	ring.below(rings).then(func() {
		next := ringRow(ring.plus(1), side)
		ring.is(0).then(func() {
			outer, rim := g.rimRow(side)
			inner := factor{side.isOdd().pick(g.inner[0].value, g.inner[1].value), side.isOdd().pick(g.inner[0].odd, g.inner[1].odd)}
			g.strip(rim, next, rim.first.add(before(g.k(1)))).blend(outer, inner)
		})
		ring.is(0).not().then(func() {
			u, v := size(ring)
			g.strip(ringRow(ring, side), next, g.primitives.sub(u.mul(v).times(2)).add(before(ring)).add(before(ring.plus(1)))).mirror()
		})
	})
	g.own.is(0).and(g.plain).then(func() {
		g.primitive(g.k(0), g.k(1), g.k(2), g.k(0))
		g.primitive(g.k(1), g.k(2), g.k(3), g.k(0))
	})
	// The innermost ring is a line, or holds one row of cells.
	u, v := size(rings)
	g.own.is(0).and(g.plain.not()).and(u.least(v).is(1)).then(func() {
		wide := v.below(u)
		outer := ringRow(rings, wide.bit())
		offset := wide.pick(width, g.k(1))
		inner := row{outer.first.add(offset), outer.step, outer.segments, outer.last.add(offset)}
		g.strip(outer, inner, g.primitives.sub(outer.segments.times(2))).cells(wide.not().and(v.isOdd()))
	})
}
