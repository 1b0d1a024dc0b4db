// Package plan describes how a host runs one of the guest's draws: passes in
// order, their modules, and the buffers between them.
//
// A host makes one pipeline for each pass. For each draw it finds work memory of
// [Plan.Bytes], and then records every pass for each of [Plan.Batches] in turn.
// Each pass must see all that was written before it, as a shader's data, as indices and as an
// indirect command. The first pass of a batch must wait until the last of the one before has read its own.
package plan

import "github.com/wavelift/wavelift/translate/reflection"

// Plan is the host's work for any draw with one set of programs.
type Plan struct {
	Modules []Module `json:"modules"`
	// Passes ends with the only one that draws.
	Passes []Pass `json:"passes"`
	// Buffers lie one after the other in the work memory. They need no initial content.
	Buffers []Buffer `json:"buffers,omitempty"`

	// Corners is the number of the draw's vertices in one primitive or patch, and Step the number that each further one adds.
	Corners uint32 `json:"corners"`
	Step    uint32 `json:"step"`
	// Quads says that each four of the draw's vertices are two primitives instead.
	Quads bool `json:"quads,omitempty"`
	// BatchPrimitives is the most primitives or patches in a batch, or zero if a draw is never cut. Those of
	// each instance count as a multiple of Granule.
	BatchPrimitives uint32 `json:"batch_primitives"`
	Granule         uint32 `json:"granule"`

	// Paths lists the fast paths that were taken, and Declined those that apply to such programs but were not.
	Paths    []Path     `json:"paths,omitempty"`
	Declined []Declined `json:"declined,omitempty"`
}

// Module is one stage of a pass's pipeline. The modules of a pass have descriptor sets and
// push constants that do not overlap, and their varyings fit together.
type Module struct {
	Stage Stage `json:"stage"`
	// Program is the place, among the draw's programs, of the one whose user data and
	// address the module takes. It is [NoProgram] if the module stands for fixed-function hardware.
	Program    int32                 `json:"program"`
	Words      []uint32              `json:"-"`
	Reflection reflection.Reflection `json:"reflection"`
}

// NoProgram marks a module that needs only the sources [reflection.Draw] and [reflection.Batch].
const NoProgram = -1

// Stage is a shader stage of Vulkan.
type Stage string

// The stages.
const (
	Compute    Stage = "compute"
	Vertex     Stage = "vertex"
	Control    Stage = "tessellation_control"
	Evaluation Stage = "tessellation_evaluation"
	Geometry   Stage = "geometry"
	Mesh       Stage = "mesh"
	Fragment   Stage = "fragment"
)

// Pass is one dispatch or draw.
type Pass struct {
	Command Command `json:"command"`
	// Modules has places in the plan's modules, in the order of the pipeline.
	Modules []uint32 `json:"modules"`
	// Topology is that of a pipeline with a vertex shader, as the draw's is named. PatchPoints is set if that is "patches".
	Topology    string `json:"topology,omitempty"`
	PatchPoints uint32 `json:"patch_points,omitempty"`

	// Count is the number of workgroups along x, of vertices or of indices. In an indirect pass it is the most there can be.
	Count Amount `json:"count"`
	// Instanced says that Count is for each instance. The batch's instances are then the
	// workgroups along y, or the instances of the draw. Otherwise there is one of those.
	Instanced bool `json:"instanced,omitempty"`
	// Indirect says that the device has written the command, at CommandOffset in the buffer [Commands].
	Indirect      bool   `json:"indirect,omitempty"`
	CommandOffset uint32 `json:"command_offset,omitempty"`
	// Indices is the buffer that [DrawIndexed] takes its 32-bit indices from.
	Indices Content `json:"indices,omitempty"`
}

// Command is what a pass records. All first vertices, indices and instances are zero, except in a GuestDraw.
type Command string

// The commands.
const (
	Dispatch Command = "dispatch"
	// GuestDraw is the guest's draw as it is, with its own indices and counts; see [reflection.Vertex].
	GuestDraw   Command = "guest_draw"
	Draw        Command = "draw"
	DrawIndexed Command = "draw_indexed"
	DrawMesh    Command = "draw_mesh"
)

// Buffer is memory between passes.
type Buffer struct {
	Content Content `json:"content"`
	// Word is the index of the low word of its device address in the source [reflection.Batch].
	Word  uint32 `json:"word"`
	Bytes Amount `json:"bytes"`
}

// Content says what a buffer holds.
type Content string

// The contents. The first four are the guest's rings, and need no place in guest memory.
const (
	Factors Content = "factors"
	Offchip Content = "offchip"
	ESGS    Content = "esgs"
	GSVS    Content = "gsvs"
	// ControlPoints is the LDS of each hull workgroup, on its way from a local shader or to an evaluation shader.
	ControlPoints Content = "control_points"
	// PatchStarts, DomainPoints and DomainIndices are the tessellator's: where each patch's output begins, and that output.
	PatchStarts   Content = "patch_starts"
	DomainPoints  Content = "domain_points"
	DomainIndices Content = "domain_indices"
	// Emitted lists the primitives that each lane of a geometry shader made.
	Emitted Content = "emitted"
	// ExportedVertices and ExportedIndices are what a primitive shader exported.
	ExportedVertices Content = "exported_vertices"
	ExportedIndices  Content = "exported_indices"
	Commands         Content = "commands"
	// StreamCounts starts the work memory of a draw with stream out, which must be the same for all its batches.
	// After the last, word n is the number of primitives in stream n, whether or not there was room for them.
	StreamCounts Content = "stream_counts"
)

// Path is a way to use more of the device than compute and vertex shaders, or fewer passes.
type Path string

// The fast paths.
const (
	// VertexPath makes a plain vertex or evaluation shader of a primitive shader.
	VertexPath Path = "vertex"
	// TessellatorPath uses the device's tessellator.
	TessellatorPath Path = "tessellator"
	// GeometryPath makes one geometry shader of the geometry and copy stages.
	GeometryPath Path = "geometry"
	// MeshPath makes a mesh shader of a primitive shader.
	MeshPath Path = "mesh"
)

// FastPaths lists them all. A plan that avoids them is on the general path.
func FastPaths() []Path { return []Path{VertexPath, TessellatorPath, GeometryPath, MeshPath} }

// Declined is a fast path that was not taken.
type Declined struct {
	Path   Path   `json:"path"`
	Reason string `json:"reason"`
}
