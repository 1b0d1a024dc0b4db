package unit

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Feed says how a stage before the rasterizer gets its share of a draw, and where its results go.
type Feed struct {
	// Topology is that of its input primitives, which have InCorners vertices. It is
	// empty in a vertex shader that was translated without knowing its draw.
	Topology  program.Topology
	InCorners uint32
	// Tessellated says that those come from the tessellator, so that its vertices are points of a domain.
	Tessellated bool
	// Batched says that the parameters name a part of the draw. Otherwise the module runs all of it.
	Batched bool
	// ByInstance gives each instance workgroups of its own, along y. Otherwise they take the primitives of one instance after another.
	ByInstance bool
	// SharesVertices says that a workgroup runs each vertex of a strip once, not once for each primitive.
	SharesVertices bool
	// Invocations is the number of lanes for each primitive, and GroupsEach that of workgroups.
	// One or the other counts a geometry shader's instances.
	Invocations, GroupsEach uint32

	// Windows has each workgroup's share of a ring in bytes, or zero if the stage cannot reach that ring.
	Windows [ir.NumRings]uint32
	LDS     LDSHome
	// LoadsLDS fills a hull's LDS from its window of control points first, and KeepsLDS copies it there last.
	LoadsLDS, KeepsLDS bool
	// GuestLDSBytes is where the program's own LDS ends, if BorrowsLDS says that the module has more.
	GuestLDSBytes uint32
	BorrowsLDS    bool

	// StreamsOut says that the last stage of a pipeline writes its vertices to the buffers of stream out.
	StreamsOut bool

	// Form is how a primitive shader runs in a stage without workgroups.
	Form Form
	// Grafted says that a copy shader becomes part of the host's geometry shader.
	// Copy is then that copy shader's state, in the geometry shader's unit.
	Grafted bool
	Copy    *program.Vertex
}

// LDSHome is what stands for a stage's LDS.
type LDSHome uint8

// The homes of LDS.
const (
	// OwnLDS is workgroup memory, in a stage that has any.
	OwnLDS LDSHome = iota
	// LDSInWindow is the hull workgroup's window of control points.
	LDSInWindow
	// LDSInVaryings is the interface between the host's geometry shader and the stage before it.
	LDSInVaryings
	// LDSInValues is no memory at all: package solo hands each store to the loads that read it.
	LDSInValues
)

// Form is what a wave of a primitive shader is given, where each invocation has one to itself.
type Form uint8

// The forms.
const (
	// OneVertex has no primitive.
	OneVertex Form = iota
	// OnePrimitive has no vertex. It only serves to prove that such a wave does nothing but export its primitive.
	OnePrimitive
	// WholePrimitive has a primitive and its vertices, of which the invocation puts out one.
	WholePrimitive
)

// The hardware lays out the geometry rings for waves of RingLanes. The ring that a
// geometry shader writes has the dwords of RowLanes lanes side by side, and the one that it reads those of all.
const (
	RingLanes = 64
	RowLanes  = 16
)

// HandOverBytes is the LDS in which the waves of a primitive shader tell each other what they export.
const HandOverBytes = 1536

// StandsAlone reports whether the module takes nothing from another stage's, and runs the wave as the hardware would.
func (u *Unit) StandsAlone() bool { return u.Context.Pipeline == nil && u.Form == OneVertex }

// HasLDS reports whether anything stands for the stage's LDS.
func (u *Unit) HasLDS() bool { return u.Stage.Workgroup || u.LDS != OwnLDS }

// HasRings reports whether the hardware gives the stage an offset in any of the guest's rings.
func (u *Unit) HasRings() bool {
	return [ir.NumGuestRings]uint32(u.Windows[:]) != [ir.NumGuestRings]uint32{}
}

// StoresParams reports whether the stage's params go through the attribute ring.
func (u *Unit) StoresParams() bool {
	return u.Context.Primitive != nil && guest.Of(u.Context.Arch).AttributeRing
}

// Tessellation returns the state of the draw's tessellator, which it must have.
func (u *Unit) Tessellation() *program.Tessellation { return u.Context.Pipeline.Tessellation }

// Geometry returns the state of the draw's geometry shader, or nil.
func (u *Unit) Geometry() *program.Geometry {
	if p := u.Context.Pipeline; p != nil {
		return p.Geometry
	}
	return nil
}

// HullPatches is the number of patches in a hull workgroup, given any stage's context. That has only the most.
func HullPatches(c *program.Context) uint32 {
	// The compute tessellator counts a workgroup's patches with an invocation each.
	const maxPatches = 64
	t, lanes := c.Pipeline.Tessellation, uint32(256)
	if guest.Of(c.Arch).MergedStages {
		// Waves without a patch would skip a merged program's barriers, and a single wave needs none.
		lanes = 64
	}
	return min(t.Patches, maxPatches, lanes/max(t.InputPoints, t.OutputPoints))
}

// VertexInputDwords is the size of a vertex between the host's geometry shader and the stage before it.
// After a tessellator it ends with the patch's id, which Vulkan does not promise a geometry shader.
func (u *Unit) VertexInputDwords() uint32 {
	if u.Tessellated {
		return u.Geometry().InputDwords + 1
	}
	return u.Geometry().InputDwords
}

// Stream returns the place and the size, in dwords, of one stream within what a lane of the geometry shader stores.
func Stream(g *program.Geometry, n uint32) (offset, dwords uint32) {
	end := g.OutputDwords
	if int(n)+1 < len(g.StreamOffsets) {
		end = g.StreamOffsets[n+1]
	}
	return g.StreamOffsets[n], end - g.StreamOffsets[n]
}

// HasSeveralStreams reports whether the geometry shader stores to any stream but the one that is drawn.
func HasSeveralStreams(g *program.Geometry) bool {
	_, drawn := Stream(g, g.RasterStream)
	return drawn != g.OutputDwords
}

// ListedStreams returns those whose primitives a lane of the geometry shader lists, one stream after the other.
func (g *Graphics) ListedStreams(state *program.Geometry) (streams []uint32) {
	for n := range uint32(len(state.StreamOffsets)) {
		if _, dwords := Stream(state, n); n == state.RasterStream || g.StreamsOut && dwords != 0 {
			streams = append(streams, n)
		}
	}
	return streams
}

// ListWords is the size of such a list: its length, a word for each primitive and, with stream out, the first one's number in its stream.
func (g *Graphics) ListWords(state *program.Geometry) uint32 {
	if g.StreamsOut {
		return g.MostEmitted(state) + 2
	}
	return g.MostEmitted(state) + 1
}

// MostEmitted is the most primitives that a lane of the geometry shader can make.
func (g *Graphics) MostEmitted(state *program.Geometry) uint32 {
	return max(state.MaxVerticesOut, g.Corners) + 1 - g.Corners
}

// ExportedBytes is the size of a vertex that a primitive shader has stored.
func (u *Unit) ExportedBytes() uint32 {
	return 16 * max(u.Vertex().PosExports+u.Vertex().ParamExports, 1)
}

// Slots is the most vertices that a workgroup takes.
func (u *Unit) Slots() uint32 {
	if u.SharesVertices {
		return u.Primitives + u.InCorners - 1
	}
	return u.Primitives * u.InCorners
}

// HasScratch reports whether the guest has scratch memory. That of the host's geometry shader stands for its ring.
func (u *Unit) HasScratch() bool { return u.ScratchBytes != 0 && u.Copy == nil }

// ReadsBackRings reports whether a lane may read from a window what another lane of its wave has just written there.
func (u *Unit) ReadsBackRings() bool {
	return u.Stage.DropsBarriers || u.LDS == LDSInWindow && !u.Tessellated
}
