package unit

import (
	"cmp"
	"math/bits"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Graphics is what has been settled about a graphics stage.
type Graphics struct {
	// Colors says where each mrt export lands. One whose Number is empty lands nowhere.
	Colors [8]reflection.Color
	// Varyings is what a vertex or primitive shader must write, or nil for its own params.
	Varyings []reflection.Varying
	// Points says that the vertices are drawn as points, and so need a size.
	Points bool
	// Corners is the number of vertices in the primitives that a primitive or geometry
	// shader gives, and Primitives the number of primitives or patches that a workgroup takes.
	Corners, Primitives uint32
	// OutVertices and OutPrimitives are the most that it can give.
	OutVertices, OutPrimitives uint32

	Feed
	DrawState
}

// Vertex returns the state of the vertices that go to the rasterizer, or nil if the stage has none.
func (u *Unit) Vertex() *program.Vertex { return cmp.Or(u.Copy, u.Context.LastStage()) }

// ReadsIndices reports whether a module that draws finds its own vertices. A vertex
// shader does so to learn its primitive's number, which no host gives it, or to run the whole primitive.
func (u *Unit) ReadsIndices() bool {
	if u.Tessellated {
		return false
	}
	v := u.Context.Vertex
	return u.Stage.Workgroup || u.Form == WholePrimitive || v != nil && v.PrimitiveID && v.VGPRComponents > 2 || u.needsList()
}

// Distances returns the masks of the host's clip and cull distances. The host
// culls by a clip distance too, so none is both.
func (u *Unit) Distances() (clip, cull uint8) {
	v := u.Vertex()
	return v.ClipMask | u.CullsByClipping(), v.CullMask &^ v.ClipMask &^ u.CullsByClipping()
}

// CullsByClipping returns the mask of the guest's cull distances that become clip distances, on a device that has only those.
func (u *Unit) CullsByClipping() uint8 {
	if v := u.Vertex(); v != nil && !u.Device.Allows(reflection.ShaderCullDistance) && u.Device.Has(reflection.ShaderClipDistance) {
		return v.CullMask &^ v.ClipMask
	}
	return 0
}

// DistanceCounts returns the numbers of the host's clip and cull distances, with those of the user clip planes.
func (u *Unit) DistanceCounts() (clip, cull uint32) {
	clipMask, cullMask := u.Distances()
	clipPlanes, cullPlanes := u.Planes()
	clip, cull = uint32(bits.OnesCount8(clipMask)+bits.OnesCount8(clipPlanes)), uint32(bits.OnesCount8(cullMask)+bits.OnesCount8(cullPlanes))
	if u.ClipsToView() {
		clip += ViewPlanes
	}
	return clip, cull
}

// ViewPlanes is the number of sides that the view volume has in x and y, and maxDistances what every device with distances takes.
const ViewPlanes, maxDistances = 4, 8

// ClipsToView reports whether the guest's clip distances are followed by one for each of the view's planes.
func (u *Unit) ClipsToView() bool {
	clip, cull := u.Distances()
	return u.Device.Quirks.Has(quirk.UnclippedMeshLines) && u.Stage.Host == stage.HostMesh && u.Corners == 2 &&
		u.Device.Allows(reflection.ShaderClipDistance) && bits.OnesCount8(clip|cull)+bits.OnesCount8(u.Vertex().ClipPlanes)+ViewPlanes <= maxDistances
}
