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
	// Host is the Vulkan stage that it becomes.
	Host Host
	// Workgroup says that its waves belong to a workgroup, and so have LDS and
	// barriers. In any other stage the host decides which lanes run together.
	Workgroup bool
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
	NumHosts
)

// Stores returns the feature without which the stage cannot write memory, or "" if it always can.
func (h Host) Stores() reflection.Feature {
	return [NumHosts]reflection.Feature{
		HostFragment: reflection.FragmentStoresAndAtomics,
		HostVertex:   reflection.VertexPipelineStoresAndAtomics, HostMesh: reflection.VertexPipelineStoresAndAtomics,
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
	NumExports
)

// HasVertices reports whether the exports include vertices.
func (e Exports) HasVertices() bool { return e == Vertices || e == Primitives }

var table = [...]Stage{
	{
		Name: program.StageCompute, Host: HostCompute, Workgroup: true, Quads: false, Neighbours: true,
		Entry: ThreadIDs, Exports: NoExports, FirstUserSGPR: 0, EntryVGPRs: 3,
	},
	{
		Name: program.StagePixel, Host: HostFragment, Workgroup: false, Quads: true, Neighbours: true,
		Entry: PixelInputs, Exports: Pixels, FirstUserSGPR: 0, EntryVGPRs: 24,
	},
	{
		Name: program.StageVertex, Host: HostVertex, Workgroup: false, Quads: false, Neighbours: false,
		Entry: VertexIDs, Exports: Vertices, FirstUserSGPR: 0, EntryVGPRs: 4,
	},
	{
		Name: program.StagePrimitive, Host: HostMesh, Workgroup: true, Quads: false, Neighbours: true,
		Entry: PrimitiveAndVertexIDs, Exports: Primitives, FirstUserSGPR: 8, EntryVGPRs: 9,
	},
}

// Of returns the row of a stage, which the caller must not change, or nil for a stage that is not translated.
func Of(name program.Stage) *Stage {
	for i := range table {
		if table[i].Name == name {
			return &table[i]
		}
	}
	return nil
}
