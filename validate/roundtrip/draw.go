package roundtrip

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/roundtrip/internal/source"
)

// draw is the geometry and the state of a scene's draw.
type draw struct {
	topology                                     program.Topology
	count, instances, firstVertex, firstInstance uint32
	// indices is nil in a draw without them.
	indices []uint32
	// vertices holds the vertex buffers by binding.
	vertices map[uint32]*block

	// scale multiplies the size of the targets and the viewports. It is 1 unless the draw is being timed.
	scale               uint32
	layers, samples     uint32
	perSample           bool
	viewports           [][4]float32
	cullBack, clockwise bool
	dualSource          bool
	// targets has nil for a location that is not written.
	targets []*target
	depth   *target
	// stencil is the stencil part of depth, if it has one.
	stencil *block
	// undefined marks the quads of a layer, row by row, whose colours GLSL leaves undefined.
	undefined [width / 2 * height / 2]bool
}

type target struct {
	*block
	clear texel.Value
	mask  uint32
}

// The grid has more triangles than one workgroup of a primitive shader takes.
const gridColumns, gridRows = 7, 5

func (s *scene) addDraw() error {
	first, captures, pipeline := s.stages[0], s.captures(), s.pipeline()
	last := captures[len(captures)-2]
	vertex, own := last.program.Context.LastStage(), last.program.Context.Primitive
	d := &draw{topology: program.Triangles, instances: 1, scale: 1, layers: 1, viewports: [][4]float32{{0, 0, width, height}}, clockwise: s.chance(0.5)}
	s.draw = d
	switch {
	case pipeline.InputTopology != "":
		d.topology = pipeline.InputTopology
	case own != nil:
		d.topology = own.Topology
	case vertex.PointSize && s.pixel().shader.BuiltIns[spirv.BuiltInPointCoord]:
		d.topology = program.Points
	}
	if first.shader.BuiltIns[spirv.BuiltInInstanceIndex] || slices.ContainsFunc(first.origin.VertexInputs, func(in vertexInput) bool { return in.PerInstance }) {
		d.instances, d.firstInstance = s.indexEnd-1, 1
	}
	if vertex.Layer {
		d.layers = smallIntegers
	}
	if g := pipeline.Geometry; vertex.Layer && g != nil {
		const cubeFaces = 6
		d.layers = max(g.Instances, cubeFaces)
	}
	for i := float32(1); vertex.ViewportIndex && i < smallIntegers; i++ {
		d.viewports = append(d.viewports, [4]float32{8 * i, 4 * i, width - 12*i, height - 8*i})
	}
	d.cullBack = slices.ContainsFunc(last.origin.UserData, func(u userData) bool { return u.Holds == "cull_settings" })
	s.addGeometry()
	return s.addTargets()
}

// addGeometry draws a shaken grid with holes, whose triangles turn either way.
func (s *scene) addGeometry() {
	d, first := s.draw, s.stages[0]
	var order []uint32
	corners := uint32(3)
	if len(s.stages) > 2 {
		corners = cmp.Or(s.patchPoints(), d.topology.Corners())
	}
	for i := range uint32(gridColumns * gridRows) {
		if corners != 3 {
			order = append(order, slices.Concat(s.cellPrimitives(int(i%gridColumns), int(i/gridColumns), corners)...)...)
			continue
		}
		corner := i/gridColumns*(gridColumns+1) + i%gridColumns
		for _, triangle := range [][]uint32{{corner, corner + 1, corner + gridColumns + 1}, {corner + 1, corner + gridColumns + 2, corner + gridColumns + 1}} {
			s.random.Shuffle(3, func(a, b int) { triangle[a], triangle[b] = triangle[b], triangle[a] })
			if s.chance(0.9) {
				order = append(order, triangle...)
			}
		}
	}
	if d.count = uint32(len(order)); len(first.origin.VertexInputs) == 0 {
		// Without any memory to read, a shader can only make one shape from the vertex index.
		if len(first.origin.Descriptors) == 0 {
			d.count = corners
		}
		return
	}
	d.firstVertex, d.vertices = 2, map[uint32]*block{}
	if s.chance(0.6) {
		d.indices, order = order, make([]uint32, (gridColumns+1)*(gridRows+1))
		for i := range order {
			order[i] = uint32(i)
		}
	}
	for _, in := range first.origin.VertexInputs {
		skipped, values := d.firstVertex, s.attribute(in)
		if in.PerInstance {
			skipped = d.firstInstance
		}
		if d.vertices[in.Binding] == nil {
			d.vertices[in.Binding] = s.newBlock(fmt.Sprint("vertices", in.Binding))
			d.vertices[in.Binding].data = make([]byte, (skipped+uint32(len(order)))*in.Stride)
		}
		for i, point := range order {
			if in.PerInstance {
				point = uint32(i * 11 % len(values))
			}
			copy(d.vertices[in.Binding].data[min((skipped+uint32(i))*in.Stride+in.Offset, uint32(len(d.vertices[in.Binding].data))):], texel.Known(in.Format).Append(nil, values[point]))
		}
	}
}

// attribute gives an input's value at each point of the grid. The first is taken for the position; the others are shaken slopes.
func (s *scene) attribute(in vertexInput) []texel.Value {
	format, values := texel.Known(in.Format), make([]texel.Value, (gridColumns+1)*(gridRows+1))
	var slopes [4][2]float64
	for c := range slopes {
		slopes[c] = [2]float64{s.between(-0.15, 0.15), s.between(-0.15, 0.15)}
		slopes[c][c%2] = s.between(0.25, 0.35)
	}
	// Three floats are often a direction, which should point every way.
	signed := format.Channels() == 3 && s.chance(0.7)
	for i := range values {
		column, row := float64(i%(gridColumns+1)), float64(i/(gridColumns+1))
		x, y := (2*column+s.between(-0.5, 0.5))/gridColumns-1, (2*row+s.between(-0.5, 0.5))/gridRows-1
		v, position := &values[i], in == s.stages[0].origin.VertexInputs[0]
		for c, slope := range slopes {
			if v[c] = 0.5 + slope[0]*x + slope[1]*y + s.between(-0.03, 0.03); signed && c < 2 {
				v[c] = 2*v[c] - 1
			}
		}
		switch w := s.between(0.8, 1.25); {
		case format.Number.Integer() && position:
			*v = texel.Value{column, row, s.whole(0, s.indexEnd), 1}
		case format.Number.Integer():
			*v = texel.Value{s.whole(0, s.indexEnd), s.whole(0, s.indexEnd), s.whole(0, s.indexEnd), s.whole(0, s.indexEnd)}
		case format.Number == texel.Uscaled || format.Number == texel.Sscaled:
			*v = texel.Value{s.whole(4, 9), s.whole(1, 4), s.whole(1, 9), s.whole(1, 9)}
		case position && format.Channels() == 4:
			*v = texel.Value{x * w, y * w, s.between(0.1, 0.9) * w, w}
		case position:
			*v = texel.Value{x, y, s.between(0.1, 0.9)}
		}
	}
	return values
}

// exportTargets gives the widest target for each export format, without its kind of number where the shader's type gives that.
var exportTargets = map[program.ExportFormat]string{
	program.Export32R: "R32_", program.Export32GR: "R32G32_", program.ExportFP16ABGR: "R16G16B16A16_",
	program.ExportUnorm16ABGR: "R16G16B16A16_UNORM", program.ExportSnorm16ABGR: "R16G16B16A16_SNORM",
	program.ExportUint16ABGR: "R16G16B16A16_UINT", program.ExportSint16ABGR: "R16G16B16A16_SINT",
}

func (s *scene) addTargets() error {
	d, st := s.draw, s.pixel()
	pixel := st.program.Context.Pixel
	d.samples, d.perSample, d.dualSource = max(pixel.Samples, 1), pixel.PerSample, pixel.DualSource
	for _, v := range st.shader.Variables {
		if v.Class != spirv.StorageClassOutput || v.Index != 0 {
			continue
		}
		t, count := v.Type, uint32(1)
		if t.Op == spirv.OpTypeArray {
			t, count = t.Elem, t.Count
		}
		for i := range count {
			if err := s.addTarget(pixel, v.Location+i, t, v.Component); err != nil {
				return fmt.Errorf("%s: %s: %w", st.name, v.Name, err)
			}
		}
	}
	if !pixel.StencilExport {
		d.depth = d.newTarget("depth", texel.Known("D32_SFLOAT"), texel.Value{1})
		return nil
	}
	d.depth = d.newTarget("depth", texel.Known("D32_SFLOAT_S8_UINT"), texel.Value{1})
	d.stencil = d.newTarget("stencil", texel.Known("R8_UINT"), texel.Value{}).block
	return nil
}

func (s *scene) addTarget(pixel *program.Pixel, location uint32, t *source.Type, component uint32) error {
	const maxTargets = 8
	d, number, name := s.draw, t.Scalar().Number, "R32G32B32A32_"
	if i := slices.Index(pixel.ColorTargets, location); i >= 0 && i < len(pixel.ColorFormats) {
		name = cmp.Or(exportTargets[pixel.ColorFormats[i]], name)
	}
	format, ok := texel.Named(name)
	if !ok {
		format, ok = texel.Named(name + map[texel.Number]string{texel.Float: "SFLOAT", texel.Uint: "UINT", texel.Sint: "SINT"}[number])
	}
	if !ok || location >= maxTargets {
		return fmt.Errorf("no target can be made for location %d", location)
	}
	for uint32(len(d.targets)) <= location {
		d.targets = append(d.targets, nil)
	}
	if d.targets[location] == nil {
		colour := texel.Value{0.125, 0.25, 0.375, 0.5}
		if number.Integer() {
			colour = texel.Value{9, 10, 11, 12}
		}
		d.targets[location] = d.newTarget(fmt.Sprint("target", location), format, colour)
	}
	d.targets[location].mask |= (1<<max(t.Count, 1) - 1) << component & 0xf
	return nil
}

func (d *draw) newTarget(name string, format texel.Format, colour texel.Value) *target {
	shape := &texel.Shape{Format: format, Dimension: texel.Array2D, Size: [3]uint32{width, height, 1}, Layers: d.layers, Levels: 1, Samples: d.samples}
	first := format.Append(nil, colour)
	b := &block{name: name, shape: shape, written: true, data: bytes.Repeat(first, int(shape.Bytes())/len(first))}
	b.listTexels()
	// A colour that the format holds exactly is cleared to the same bits on any device.
	return &target{block: b, clear: format.Decode(first)}
}

// scaled gives a target's shape at the draw's scale.
func (d *draw) scaled(t *target) texel.Shape {
	shape := *t.shape
	shape.Size[0], shape.Size[1] = width*d.scale, height*d.scale
	return shape
}

// viewport gives the corner and the size of a viewport at the draw's scale.
func (d *draw) viewport(i int) (x, y, w, h float32) {
	v, scale := d.viewports[i], float32(d.scale)
	return v[0] * scale, v[1] * scale, v[2] * scale, v[3] * scale
}

// planes lists the targets, with depth and stencil last.
func (d *draw) planes() (list []*block) {
	for _, t := range append(slices.Clip(d.targets), d.depth) {
		if t != nil {
			list = append(list, t.block)
		}
	}
	if d.stencil != nil {
		list = append(list, d.stencil)
	}
	return list
}

// quad gives the place in undefined of a target's cell.
func quad(cell int) int { return cell/width%height/2*(width/2) + cell%width/2 }

// keep files a target's content in the results by its name.
func (d *draw) keep(out results, name string, data []byte) {
	for _, b := range d.planes() {
		if b.name == name {
			out[b] = data
		}
	}
}
