package roundtrip

import (
	"context"
	"math"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/roundtrip/internal/source"
)

const positionBytes = 16

// position is a vertex in clip space.
type position [4]float64

// dropDegenerate takes out of a draw the triangles whose pixels hang on a last bit: slivers, and those that lie on an earlier one.
func (n *native) dropDegenerate(ctx context.Context, s *scene) (dropped bool, err error) {
	d := s.draw
	if d == nil || d.topology != program.Triangles || d.count <= 3 || len(s.stages) > 2 {
		return false, nil
	}
	indices := d.indices
	for i := uint32(len(indices)); i < d.count; i++ {
		indices = append(indices, i)
	}
	positions, err := n.positions(ctx, s, d.firstVertex+slices.Max(indices)+1)
	if positions == nil {
		return false, err
	}
	var kept []uint32
	seen := map[[3]position]bool{}
	for triangle := range slices.Chunk(indices, 3) {
		var corners [3]position
		for i, index := range triangle {
			corners[i] = positions[d.firstVertex+index]
		}
		slices.SortFunc(corners[:], func(a, b position) int { return slices.Compare(a[:], b[:]) })
		if !seen[corners] && !isSliver(corners) {
			kept = append(kept, triangle...)
		}
		seen[corners] = true
	}
	// A shader that draws only slivers means to.
	if len(kept) == 0 || len(kept) == len(indices) {
		return false, nil
	}
	d.indices, d.count = kept, uint32(len(kept))
	return true, nil
}

// isSliver takes corners in sorted order.
func isSliver(c [3]position) bool {
	const thinnest = 1.0 / 64
	if min(c[0][3], c[1][3], c[2][3]) <= 0 {
		return c[0] == c[1] || c[1] == c[2]
	}
	edge := func(from, to position) (x, y float64) {
		return to[0]/to[3] - from[0]/from[3], to[1]/to[3] - from[1]/from[3]
	}
	ax, ay := edge(c[0], c[1])
	bx, by := edge(c[0], c[2])
	longest := max(math.Hypot(ax, ay), math.Hypot(bx, by), math.Hypot(ax-bx, ay-by))
	return math.Abs(ax*by-ay*bx) <= thinnest*longest*longest
}

// positions runs the first instance's vertices, up to an end. It gives nil if the device cannot tell where they lie.
func (n *native) positions(ctx context.Context, s *scene, end uint32) ([]position, error) {
	record := &resource{kind: vulkan.StorageBuffer, count: 1, elements: []element{{block: &block{data: make([]byte, end*positionBytes), written: true}}}}
	for _, r := range s.resources {
		record.binding = max(record.binding, r.binding+1)
	}
	vertex := s.stages[0].shader.Recording(record.binding)
	if vertex == nil || !slices.Contains(n.adapter.Features, "vertexPipelineStoresAndAtomics") {
		return nil, nil
	}
	// The pixel shader is of no account, so it is one that compiles quickly.
	pixel, err := helperFinder()
	if err != nil {
		return nil, err
	}
	other, draw, buffer := s.withModule(0, vertex), *s.draw, record.elements[0].block
	other.stages[1] = &stage{shader: &source.Shader{Words: pixel, EntryPoint: "main", Model: spirv.ExecutionModelFragment}}
	other.draw, draw.instances = &draw, 1
	other.memory, other.resources = append(slices.Clip(s.memory), buffer), append(slices.Clip(s.resources), record)
	out, err := n.runEdited(ctx, other, vertex)
	if err != nil {
		return nil, err
	}
	positions := make([]position, end)
	for i := range 4 * end {
		positions[i/4][i%4] = float64(math.Float32frombits(le.Uint32(out[buffer][4*i:])))
	}
	return positions, nil
}
