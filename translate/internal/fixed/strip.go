package fixed

// A row is the points along one side of a ring. The last is also the first of the next side.
type row struct{ first, step, segments, last word }

func (r row) at(n word) word { return n.equals(r.segments).pick(r.last, r.first.add(n.mul(r.step))) }

// A strip joins two rows. Each of its triangles has a segment of one, and the point that it has reached in the other.
type strip struct {
	*generator
	outer, inner row
	// first is the number of its first triangle, and the variables count the segments that are done.
	first                word
	outerDone, innerDone variable
}

func (g *generator) strip(outer, inner row, first word) *strip {
	return &strip{g, outer, inner, first, g.variable(g.k(0)), g.variable(g.k(0))}
}

// A lead says which row has a triangle's first corner. That provokes it, and a geometry shader can tell.
type lead bool

const fromOuter, fromInner lead = true, false

func (s *strip) advanceOuter(from lead) {
	outer, inner := s.outerDone.get(), s.innerDone.get()
	s.triangleFrom(from == fromOuter, outer.add(inner), s.outer.at(outer), s.outer.at(outer.plus(1)), s.inner.at(inner))
	s.outerDone.set(outer.plus(1))
}

func (s *strip) advanceInner(from lead) {
	outer, inner := s.outerDone.get(), s.innerDone.get()
	s.triangleFrom(from == fromOuter, outer.add(inner), s.outer.at(outer), s.inner.at(inner.plus(1)), s.inner.at(inner))
	s.innerDone.set(inner.plus(1))
}

// triangleFrom writes a clockwise triangle, starting at a or else at c.
func (s *strip) triangleFrom(atA bool, done, a, b, c word) {
	if !atA {
		a, b, c = c, a, b
	}
	s.primitive(s.first.add(done), a, b, c)
}

// mirror joins two inner rings. The diagonals of each half lean toward the middle.
func (s *strip) mirror() {
	s.advanceOuter(fromOuter)
	middle := s.inner.segments.plus(1).over(2)
	s.loop(s.k(0), middle, 1, func(word) {
		s.advanceInner(fromOuter)
		s.advanceOuter(fromOuter)
	})
	s.loop(middle, s.inner.segments, 1, func(word) {
		s.advanceOuter(fromInner)
		s.advanceInner(fromInner)
	})
	s.advanceOuter(fromOuter)
}

// cells fills the row of cells in the middle of a quad. All diagonals lean one way, but for a middle one that is to turn.
func (s *strip) cells(turnsMiddle cond) {
	s.loop(s.k(0), s.outer.segments, 1, func(i word) {
		turns := turnsMiddle.and(i.equals(s.outer.segments.over(2)))
		turns.then(func() {
			s.advanceInner(fromOuter)
			s.advanceOuter(fromOuter)
		})
		turns.not().then(func() {
			turnsMiddle.then(func() { s.advanceOuter(fromOuter) })
			turnsMiddle.not().then(func() { s.advanceOuter(fromInner) })
			s.advanceInner(fromInner)
		})
	})
}

// blend joins an outer edge to the first ring, whose factors differ. Half an edge has a place for each segment
// that it can ever have, and a segment keeps its place as the factor grows. Triangles come in the order of those
// places, so that none flips when another appears. The first ring lacks the segment at each end.
func (s *strip) blend(outer, inner factor) {
	const places = largestFactor / 2
	outerHalf, innerHalf := outer.perHalf().sub(outer.odd), inner.perHalf().sub(inner.odd)
	// born returns how many segments a half has before the one at a place appears: the marks of a ruler, from the longest down.
	born := func(place word) word { return place.plus(places).shr(place.lowestBit().plus(1)) }
	outerIf := func(order word) { order.below(outerHalf).then(func() { s.advanceOuter(fromOuter) }) }
	innerIf := func(order word) { order.below(innerHalf).then(func() { s.advanceInner(fromInner) }) }

	outerIf(s.k(0))
	s.loop(s.k(1), s.k(places), 1, func(place word) {
		innerIf(born(place))
		outerIf(born(place))
	})
	inner.odd.is(1).then(func() { s.advanceInner(fromInner) })
	outer.odd.is(1).then(func() { s.advanceOuter(fromInner) })
	s.loop(s.k(1), s.k(places), 1, func(back word) {
		order := born(s.k(places).sub(back))
		outerIf(order)
		innerIf(order)
	})
	outerIf(s.k(0))
}
