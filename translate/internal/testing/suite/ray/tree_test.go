package ray

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wavelift/wavelift/internal/texel"
)

type vector [3]float64

func (a vector) minus(b vector) vector { return vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a vector) dot(b vector) float64  { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func (a vector) cross(b vector) vector {
	return vector{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

// near returns a point whose coordinates are multiples of 1/64, and so exact as halves.
func near(r *rand.Rand, centre vector, reach float64) vector {
	for i := range centre {
		centre[i] += math.Round((2*r.Float64()-1)*reach*64) / 64
	}
	return centre
}

func floats(values ...float64) (words []uint32) {
	for _, v := range values {
		words = append(words, math.Float32bits(float32(v)))
	}
	return words
}

func halves(values ...float64) []uint32 {
	words := make([]uint32, len(values)/2)
	for i, v := range values {
		words[i/2] |= uint32(texel.EncodeChannel(texel.Float, 16, v)) << (i % 2 * 16)
	}
	return words
}

const (
	noNode         = math.MaxUint32
	box16, box32   = 4, 5
	nodeWords      = 16
	inOrder        = 9 // I is the weight of the second corner, and J of the third
	turned         = 2 // I is that of the third, and J of the first
	triangleIDWord = 0xab0000 | turned<<8 | inOrder
)

// A child is a node with its box.
type child struct {
	pointer   uint32
	low, high vector
}

type tree struct {
	words []uint32
	// triangles has the corners behind each pointer to a triangle.
	triangles map[uint32][3]vector
}

func (t *tree) add(kind uint32, words []uint32) uint32 {
	pointer := uint32(len(t.words)/nodeWords)<<3 | kind
	t.words = append(append(t.words, words...), make([]uint32, -len(words)&(nodeWords-1))...)
	return pointer
}

func around(pointer uint32, points ...vector) child {
	c := child{pointer, points[0], points[0]}
	for _, p := range points {
		for i, x := range p {
			c.low[i], c.high[i] = min(c.low[i], x), max(c.high[i], x)
		}
	}
	return c
}

// addPair adds a node of two triangles that share an edge.
func (t *tree) addPair(v [4]vector) []child {
	first := t.add(0, append(floats(slices.Concat(v[0][:], v[1][:], v[2][:], v[3][:])...), 0, 0, 0, triangleIDWord))
	if t.triangles == nil {
		t.triangles = map[uint32][3]vector{}
	}
	t.triangles[first], t.triangles[first|1] = [3]vector{v[0], v[1], v[2]}, [3]vector{v[1], v[3], v[2]}
	return []child{around(first, v[0], v[1], v[2]), around(first|1, v[1], v[2], v[3])}
}

// addBox adds a node of up to four children.
func (t *tree) addBox(kind uint32, children []child) child {
	pointers, bounds := []uint32{noNode, noNode, noNode, noNode}, slices.Repeat([]float64{math.NaN()}, 24)
	var corners []vector
	for i, c := range children {
		pointers[i], corners = c.pointer, append(corners, c.low, c.high)
		copy(bounds[6*i:], append(c.low[:], c.high[:]...))
	}
	encode := map[uint32]func(...float64) []uint32{box16: halves, box32: floats}[kind]
	return around(t.add(kind, append(pointers, encode(bounds...)...)), corners...)
}

// build splits the leaves along one axis after another, into boxes of both kinds.
func (t *tree) build(leaves []child, depth int) child {
	if len(leaves) == 1 {
		return leaves[0]
	}
	slices.SortFunc(leaves, func(a, b child) int { return cmp.Compare(a.low[depth%3], b.low[depth%3]) })
	var children []child
	for some := range slices.Chunk(leaves, (len(leaves)+3)/4) {
		children = append(children, t.build(some, depth+1))
	}
	return t.addBox(box16+uint32(len(t.words)/nodeWords%2), children)
}

// A hit has the distance, the weights of the corners, and a sign that is positive for a front face.
type hit struct {
	distance, sign float64
	weights        vector
}

// intersect is the test of Möller and Trumbore, which shares no step with the module's.
func intersect(origin, direction vector, corners [3]vector) (hit, bool) {
	first, second, from := corners[1].minus(corners[0]), corners[2].minus(corners[0]), origin.minus(corners[0])
	p, q := direction.cross(second), from.cross(first)
	determinant := first.dot(p)
	u, v := from.dot(p)/determinant, direction.dot(q)/determinant
	h := hit{second.dot(q) / determinant, math.Copysign(1, determinant), vector{1 - u - v, u, v}}
	return h, h.distance >= 0 && u >= 0 && v >= 0 && u+v <= 1
}
