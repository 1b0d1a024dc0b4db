// Package stage holds what we know of each hardware stage, a row for each.
// Passes ask a row for a property, and never compare stages.
package stage

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Stage is one row. Every row gives every field, which a test sees to.
type Stage struct {
	Name program.Stage
	// Merged says that the row is for a program that also does the work of the stage before.
	Merged bool
	// Host is the Vulkan stage that it becomes, unless a plan asks for another.
	Host Host
	// Workgroup says that its waves belong to a workgroup, and so have LDS and
	// barriers. In any other stage the host decides which lanes run together.
	Workgroup bool
	// DropsBarriers says that compilers rely on a wave's lockstep even in a workgroup of several, since lanes that share data lie in one.
	DropsBarriers bool
	// Quads says that the host runs it in quads, with helper lanes, and can take derivatives.
	Quads bool
	// Neighbours says that the lanes next to each other can stand for a quad where the guest takes derivatives.
	Neighbours bool
	// Entry is what the hardware loads into registers, and Exports where its exports go.
	Entry   Entry
	Exports Exports
	// FirstUserSGPR is where the user data starts, and EntryVGPRs the most VGPRs that the hardware loads.
	FirstUserSGPR isa.Reg
	EntryVGPRs    int
}

// Host is a shader stage of Vulkan.
type Host uint8

// The host's stages.
const (
	HostCompute Host = iota
	HostFragment
	HostVertex
	HostMesh
	HostEvaluation
	HostGeometry
	NumHosts
)

// Stores returns the feature without which the stage cannot write memory, or "" if it always can.
func (h Host) Stores() reflection.Feature {
	return [NumHosts]reflection.Feature{
		HostFragment: reflection.FragmentStoresAndAtomics,
		HostVertex:   reflection.VertexPipelineStoresAndAtomics, HostMesh: reflection.VertexPipelineStoresAndAtomics,
		HostEvaluation: reflection.VertexPipelineStoresAndAtomics, HostGeometry: reflection.VertexPipelineStoresAndAtomics,
	}[h]
}

// Entry is a layout of the registers that a wave starts with.
type Entry uint8

// The layouts.
const (
	// ThreadIDs is a dispatch's: the ids of the workgroup and of the thread within it.
	ThreadIDs Entry = iota
	// PixelInputs is the weights, the position and the rest of SPI_PS_INPUT_ADDR.
	PixelInputs
	// VertexIDs is the vertex and the instance.
	VertexIDs
	// PrimitiveAndVertexIDs is a primitive's corners, and then a vertex.
	PrimitiveAndVertexIDs
	// InputPoint and OutputPoint are a control point of a patch, and BothPoints one of each.
	InputPoint
	OutputPoint
	BothPoints
	// RingVertex is a vertex for a geometry shader, RingPrimitive the places of a primitive's, and VertexAndPrimitive both.
	RingVertex
	RingPrimitive
	VertexAndPrimitive
	// EmittedVertex is the place of a vertex that a geometry shader stored.
	EmittedVertex
	// StoredVertex has no registers, but the exports that a primitive shader has stored.
	StoredVertex
	NumEntries
)

// Exports is what a stage hands to the hardware after it.
type Exports uint8

// The kinds of exports.
const (
	NoExports Exports = iota
	// Pixels is colours and depth.
	Pixels
	// Vertices is positions and params.
	Vertices
	// Primitives is those of vertices, and the primitives that join them, after a GS_ALLOC_REQ.
	Primitives
	// Patches is what a hull has stored in its rings and its LDS.
	Patches
	// Emits is a geometry shader's messages about the vertices in its ring.
	Emits
	NumExports
)

// HasVertices reports whether the exports include vertices.
func (e Exports) HasVertices() bool { return e == Vertices || e == Primitives }

var table = [...]Stage{
	{
		Name: program.StageCompute, Merged: false, Host: HostCompute, Workgroup: true, DropsBarriers: false, Quads: false, Neighbours: true,
		Entry: ThreadIDs, Exports: NoExports, FirstUserSGPR: 0, EntryVGPRs: 3,
	},
	{
		Name: program.StagePixel, Merged: false, Host: HostFragment, Workgroup: false, DropsBarriers: false, Quads: true, Neighbours: true,
		Entry: PixelInputs, Exports: Pixels, FirstUserSGPR: 0, EntryVGPRs: 24,
	},
	{
		Name: program.StageVertex, Merged: false, Host: HostVertex, Workgroup: false, DropsBarriers: false, Quads: false, Neighbours: false,
		Entry: VertexIDs, Exports: Vertices, FirstUserSGPR: 0, EntryVGPRs: 4,
	},
	{
		Name: program.StagePrimitive, Merged: true, Host: HostMesh, Workgroup: true, DropsBarriers: false, Quads: false, Neighbours: true,
		Entry: PrimitiveAndVertexIDs, Exports: Primitives, FirstUserSGPR: 8, EntryVGPRs: 9,
	},
	{
		Name: program.StageLocal, Merged: false, Host: HostCompute, Workgroup: true, DropsBarriers: false, Quads: false, Neighbours: true,
		Entry: InputPoint, Exports: NoExports, FirstUserSGPR: 0, EntryVGPRs: 4,
	},
	{
		Name: program.StageHull, Merged: false, Host: HostCompute, Workgroup: true, DropsBarriers: true, Quads: false, Neighbours: true,
		Entry: OutputPoint, Exports: Patches, FirstUserSGPR: 0, EntryVGPRs: 2,
	},
	{
		Name: program.StageHull, Merged: true, Host: HostCompute, Workgroup: true, DropsBarriers: true, Quads: false, Neighbours: true,
		Entry: BothPoints, Exports: Patches, FirstUserSGPR: 8, EntryVGPRs: 6,
	},
	{
		Name: program.StageExport, Merged: false, Host: HostCompute, Workgroup: true, DropsBarriers: false, Quads: false, Neighbours: true,
		Entry: RingVertex, Exports: NoExports, FirstUserSGPR: 0, EntryVGPRs: 4,
	},
	{
		Name: program.StageGeometry, Merged: false, Host: HostCompute, Workgroup: true, DropsBarriers: false, Quads: false, Neighbours: true,
		Entry: RingPrimitive, Exports: Emits, FirstUserSGPR: 0, EntryVGPRs: 8,
	},
	{
		Name: program.StageGeometry, Merged: true, Host: HostCompute, Workgroup: true, DropsBarriers: false, Quads: false, Neighbours: true,
		Entry: VertexAndPrimitive, Exports: Emits, FirstUserSGPR: 8, EntryVGPRs: 9,
	},
	{
		Name: program.StageCopy, Merged: false, Host: HostVertex, Workgroup: false, DropsBarriers: false, Quads: false, Neighbours: false,
		Entry: EmittedVertex, Exports: Vertices, FirstUserSGPR: 0, EntryVGPRs: 1,
	},
}

// Of returns the first row of a stage, which the caller must not change, or nil for a stage that is not translated.
func Of(name program.Stage) *Stage {
	for i := range table {
		if table[i].Name == name {
			return &table[i]
		}
	}
	return nil
}

// For is Of for a program's context, which says whether it is merged.
func For(c *program.Context) *Stage {
	if c.Stage == program.StageGeometry && c.Geometry == nil {
		return nil
	}
	for i := range table {
		if table[i].Name == c.Stage && table[i].Merged == c.Merged() {
			return &table[i]
		}
	}
	return nil
}

// On returns the row of the same stage when it becomes another of the host's.
func (s *Stage) On(host Host) *Stage {
	if host == s.Host {
		return s
	}
	moved := *s
	moved.Host, moved.Workgroup = host, host == HostCompute || host == HostMesh
	moved.Neighbours = moved.Workgroup
	return &moved
}

// Stored returns the row of the vertex shader that draws what a primitive shader has stored.
func Stored() *Stage {
	s := *Of(program.StageVertex)
	s.Entry = StoredVertex
	return &s
}
