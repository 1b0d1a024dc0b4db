package lift

import (
	"math"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A ray is tested against one node of the guest's own hierarchy, which the module loads from guest memory.

type point [3]ir.Value

type ray struct {
	extent                     ir.Value
	origin, direction, inverse point
}

// A node is as many words as the largest type uses: four children, and six floats for each.
type node [28]ir.Value

const (
	// nodeWords is the size of every node but a box of floats, and the unit of a pointer and of the descriptor's size.
	nodeWords = 16
	children  = 4
	noNode    = math.MaxUint32
)

// bvhField returns a field of the descriptor, as 64 bits if it does not end in its first word.
func (l *lifter) bvhField(f guest.Field) ir.Value {
	low, high := f.Split()
	v := descriptor.Field(l.Func, l.word(isa.Resource, low.Word()), low)
	if high.Exists() {
		return l.Pack(v, l.bvhField(high))
	}
	return v
}

func (l *lifter) intersectRay() {
	if f := &l.inst.Image; f.DMask != 15 || !f.UNorm && !l.chip.InterleavedRays || !f.R128 || f.D16 || f.LWE || l.inst.TFE {
		l.refuse("a ray intersection needs DMASK 15, UNORM and R128, and cannot have D16, LWE or TFE")
		return
	}
	l.report.Warn(l.Site, reflection.WarnUnconfirmed, "no manual gives the layout of a hierarchy's nodes or the rounding of a ray's tests; "+
		"they follow Mesa and the prosper emulator, and triangles of the types 2 and 3 are never hit")
	if l.chip.InterleavedRays {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "a hierarchy is read as on generation 10: pointer flags, other orders of boxes, "+
			"instances and boxes of 64 bytes are not followed")
	}
	l.host(ir.F32) // the tests count on infinities and NaNs

	address := imageAddress{l: l}
	pointer := l.ZExt(address.word())
	if l.inst.Op == isa.ImageBvh64IntersectRay {
		pointer = l.Pack(l.Lo(pointer), address.word())
	}
	r := ray{extent: address.word()}
	for n, p := range [...]*point{&r.origin, &r.direction, &r.inverse} {
		for i := range p {
			p[i] = address.float(n > 0 && l.inst.Image.A16)
		}
	}

	if d, v := r.direction, r.inverse; l.inst.Image.A16 && l.chip.InterleavedRays {
		r.direction, r.inverse = point{d[0], d[2], v[1]}, point{d[1], v[0], v[2]}
	}

	kind, index := descriptor.Field(l.Func, l.Lo(pointer), guest.NodePointerType), l.ShrK(pointer, guest.NodePointerType.Width())
	exists := l.And(l.ULe(index, l.bvhField(guest.BVHSize)), l.EqK(l.bvhField(guest.BVHType), uint64(guest.ImageType1D)))
	is := func(n guest.Node) ir.Value { return l.And(exists, l.EqK(kind, uint64(n))) }
	isBox, isTriangle := l.Or(is(guest.NodeBox16), is(guest.NodeBox32)), l.Or(is(guest.NodeTriangle0), is(guest.NodeTriangle1))
	words := l.loadNode(index, l.Or(isBox, isTriangle), is(guest.NodeBox32))

	boxes, triangle := l.intersectBoxes(&r, &words, isBox, is(guest.NodeBox32)), l.intersectTriangle(&r, &words, isTriangle, is(guest.NodeTriangle1))
	for i := range boxes {
		l.writeWord(isa.Dst, i, l.Select(l.ULt(kind, l.U32(uint32(guest.NodeBox16))), triangle[i], boxes[i]))
	}
}

func (l *lifter) loadNode(index, wanted, isLarge ir.Value) (words node) {
	const addressShift, quad = 8, 4
	start := l.Add(l.ShlK(l.bvhField(guest.BVHBaseAddress), addressShift), l.ShlK(index, 6))
	for i := 0; i < len(words); i += quad {
		if i == nodeWords {
			wanted = isLarge
		}
		four := l.loadAt(target{access: ir.Global.Sized(4 * quad), when: l.And(l.exec(), wanted), address: l.AddK(start, int64(4*i))})
		for j := range quad {
			words[i+j] = l.Word(four, j)
		}
	}
	return words
}

// intersectBoxes returns the children whose boxes the ray enters, and noNode for the others.
func (l *lifter) intersectBoxes(r *ray, words *node, isBox, hasFloats ir.Value) (hits [children]ir.Value) {
	bound := func(n int) ir.Value {
		half := l.FloatTo(ir.FConvert, ir.F32, ir.F16, l.FieldU(words[children+n/2], uint32(n%2*16), 16))
		return l.Select(hasFloats, words[children+n], half)
	}
	growth := l.f32(ir.FAdd, l.f32Const(1), l.f32(ir.FMul, l.f32(ir.UToF, l.bvhField(guest.BVHBoxGrowth)), l.f32Const(0x1p-24)))
	var entries [children]ir.Value
	for child := range hits {
		near, far := l.f32Const(math.Inf(-1)), l.f32Const(math.Inf(1))
		for axis, origin := range r.origin {
			// A finite inverse keeps a ray that lies in a box's plane from giving NaN.
			inverse := l.f32(ir.FMin, l.f32(ir.FMax, r.inverse[axis], l.f32Const(-math.MaxFloat32)), l.f32Const(math.MaxFloat32))
			low := l.f32(ir.FMul, l.f32(ir.FSub, bound(6*child+axis), origin), inverse)
			high := l.f32(ir.FMul, l.f32(ir.FSub, bound(6*child+3+axis), origin), inverse)
			near, far = l.f32(ir.FMax, near, l.f32(ir.FMin, low, high)), l.f32(ir.FMin, far, l.f32(ir.FMax, low, high))
		}
		hit := l.And(l.FloatTest(ir.FLe, ir.F32, l.f32(ir.FMax, near, ir.Zero), l.f32(ir.FMul, far, growth)), l.below(near, r.extent))
		isEmpty := l.Or(l.FloatTest(ir.FIsNaN, ir.F32, bound(6*child)), l.EqK(words[child], noNode))
		hit = l.And(l.And(isBox, hit), l.Not(isEmpty))
		hits[child], entries[child] = l.Select(hit, words[child], l.U32(noNode)), l.Select(hit, near, l.f32Const(math.Inf(1)))
	}
	// Only neighbours are swapped, so ties keep their order.
	sorts := l.NonZero(l.bvhField(guest.BVHBoxSort))
	for _, i := range [...]int{0, 2, 1, 0, 2, 1} {
		swap := l.And(sorts, l.below(entries[i+1], entries[i]))
		for _, list := range [...]*[children]ir.Value{&hits, &entries} {
			list[i], list[i+1] = l.Select(swap, list[i+1], list[i]), l.Select(swap, list[i], list[i+1])
		}
	}
	return hits
}

// alongRay returns a function that moves a point into a space where the ray runs from the origin along z, at unit speed.
func (l *lifter) alongRay(r *ray) func(point) point {
	size := func(axis int) ir.Value { return l.f32(ir.FAbs, r.direction[axis]) }
	isZ := l.And(l.below(size(0), size(2)), l.below(size(1), size(2)))
	isY := l.below(size(0), size(1))
	turn := func(p point, by int) ir.Value { return l.Select(isZ, p[(2+by)%3], l.Select(isY, p[(1+by)%3], p[by])) }
	// Swapping x and y for a ray that runs backwards keeps a triangle's winding.
	backwards := l.below(turn(r.direction, 0), ir.Zero)
	permute := func(p point) point {
		return point{l.Select(backwards, turn(p, 2), turn(p, 1)), l.Select(backwards, turn(p, 1), turn(p, 2)), turn(p, 0)}
	}
	direction := permute(r.direction)
	return func(p point) point {
		for i := range p {
			p[i] = l.f32(ir.FSub, p[i], r.origin[i])
		}
		p = permute(p)
		for i := range 2 {
			p[i] = l.f32(ir.FSub, p[i], l.f32(ir.FMul, l.f32(ir.FDiv, direction[i], direction[2]), p[2]))
		}
		p[2] = l.f32(ir.FMul, l.f32(ir.FDiv, l.f32Const(1), direction[2]), p[2])
		return p
	}
}

// intersectTriangle is the watertight test of Woop, Benthin and Wald. Two triangles compute the
// same products for the edge that they share, so no ray passes between them.
func (l *lifter) intersectTriangle(r *ray, words *node, isTriangle, isSecond ir.Value) [4]ir.Value {
	var corners [3]point
	move := l.alongRay(r)
	for n, second := range [...]int{1, 3, 2} {
		for i := range corners[n] {
			corners[n][i] = l.Select(isSecond, words[3*second+i], words[3*n+i])
		}
		corners[n] = move(corners[n])
	}
	var weights point
	sum, distance, noneBelow, noneAbove := ir.Zero, ir.Zero, ir.True, ir.True
	for n := range weights {
		p, q := corners[(n+1)%3], corners[(n+2)%3]
		w := l.f32(ir.FSub, l.f32(ir.FMul, q[0], p[1]), l.f32(ir.FMul, q[1], p[0]))
		weights[n], sum, distance = w, l.f32(ir.FAdd, sum, w), l.f32(ir.FAdd, distance, l.f32(ir.FMul, w, corners[n][2]))
		noneBelow, noneAbove = l.And(noneBelow, l.Not(l.below(w, ir.Zero))), l.And(noneAbove, l.Not(l.below(ir.Zero, w)))
	}
	front := l.And(l.And(noneBelow, l.below(ir.Zero, sum)), l.FloatTest(ir.FLe, ir.F32, ir.Zero, distance))
	back := l.And(l.And(noneAbove, l.below(sum, ir.Zero)), l.FloatTest(ir.FLe, ir.F32, distance, ir.Zero))
	hit, id := l.And(isTriangle, l.Or(front, back)), l.Select(isTriangle, words[nodeWords-1], ir.Zero)

	weight := func(f guest.Field) ir.Value {
		corner := descriptor.Field(l.Func, l.Select(isSecond, l.ShrK(id, 8), id), f)
		return l.Select(hit, l.Select(l.EqK(corner, 0), weights[0], l.Select(l.EqK(corner, 1), weights[1], weights[2])), ir.Zero)
	}
	barycentrics := l.NonZero(l.bvhField(guest.BVHBarycentrics))
	return [4]ir.Value{
		l.Select(hit, distance, l.f32Const(math.Inf(1))), l.Select(hit, sum, l.f32Const(1)),
		l.Select(barycentrics, weight(guest.TriangleIDI), id), l.Select(barycentrics, weight(guest.TriangleIDJ), l.Bit(hit)),
	}
}
