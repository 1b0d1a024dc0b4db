package unit

import (
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Helpers names the stages that follow a vertex shader to do what needs all the vertices of a primitive
// at once: adding the fourth corner of a rectangle, or handing the pixel shader each corner's values.
type Helpers uint8

// The choices.
const (
	NoHelpers Helpers = iota
	GeometryHelper
	TessellationHelpers
)

// DrawState is what has been settled about that of a stage whose vertices go to the rasterizer.
type DrawState struct {
	Helpers Helpers
	// ListCorners is the number of vertices in the primitives that the helpers take.
	ListCorners uint32
	// Carrier is the location in which a vertex shader hands them its layer and viewport, as floats.
	Carrier uint32
}

// DrawsRectangles reports whether each primitive is three corners of a rectangle.
func (u *Unit) DrawsRectangles() bool {
	v := u.Vertex()
	return v != nil && v.List == program.Rectangles
}

// DrawsQuads reports whether each two triangles stand for a quad.
func (u *Unit) DrawsQuads() bool { v := u.Vertex(); return v != nil && v.List == program.Quads }

// needsList reports whether the draw state makes a vertex shader find its own vertices. Patches cannot be cut from a strip.
func (u *Unit) needsList() bool {
	v := u.Vertex()
	isStrip := u.Topology.Step() != u.Topology.Corners()
	return v != nil && u.Context.Pipeline == nil && (v.StreamOut || u.DrawsQuads() || u.Helpers == TessellationHelpers && isStrip)
}

// Planes returns the masks of the user clip planes that become the host's clip distances, and its cull distances.
func (u *Unit) Planes() (clip, cull uint8) {
	v := u.Vertex()
	if v.PlanesCull && u.Device.Allows(reflection.ShaderCullDistance) {
		return 0, v.ClipPlanes
	}
	return v.ClipPlanes, 0
}
