package program

import "cmp"

// The stages that only a draw with tessellation or a geometry shader has.
const (
	// StageLocal, StageHull and StageExport are the hardware's LS, HS and ES.
	StageLocal  Stage = "local"
	StageHull   Stage = "hull"
	StageExport Stage = "export"
	// StageCopy is the hardware's VS when it exports what a geometry shader stored.
	StageCopy Stage = "copy"
)

// Feeder is what starts a program.
type Feeder string

// The feeders. A hull or geometry shader that one of the first two feeds is merged with the stage before it.
const (
	FedByVertices    Feeder = "vertices"
	FedByTessellator Feeder = "tessellator"
	FedByLocal       Feeder = "local"
	FedByExport      Feeder = "export"
	FedByGeometry    Feeder = "geometry"
)

// RingStage is the state of a local, hull, export or geometry shader, which
// hands its results on through a ring or LDS.
type RingStage struct {
	FedBy Feeder `json:"fed_by"`
	// VGPRComponents and StepRates are as in [Vertex], if vertices or the tessellator feed the stage.
	VGPRComponents uint32    `json:"vgpr_components,omitempty"`
	StepRates      [2]uint32 `json:"step_rates,omitzero"`
	// Offchip and GroupInfo say that those SGPRs are loaded. A merged program always has the first.
	Offchip   bool `json:"offchip,omitempty"`
	GroupInfo bool `json:"group_info,omitempty"`
	// These are as in [Primitive], for a merged geometry shader.
	GSVGPRComponents uint32 `json:"gs_vgpr_components,omitempty"`
	MaxVertices      uint32 `json:"max_vertices,omitempty"`
	MaxPrimitives    uint32 `json:"max_primitives,omitempty"`
}

// Pipeline is the state that the stages before the rasterizer share.
type Pipeline struct {
	// Stages lists their programs in order.
	Stages []Stage `json:"stages"`
	// InputTopology is that of the draw. OutputTopology is points, lines or triangles.
	InputTopology  Topology      `json:"input_topology"`
	OutputTopology Topology      `json:"output_topology"`
	Tessellation   *Tessellation `json:"tessellation,omitempty"`
	Geometry       *Geometry     `json:"geometry,omitempty"`
}

// Tessellation is the state of the tessellator and of the stages around it.
type Tessellation struct {
	Domain   Domain         `json:"domain"`
	Spacing  Spacing        `json:"spacing"`
	Topology DomainTopology `json:"topology"`
	// InputPoints and OutputPoints are the control points of a patch, and Patches the most in a workgroup.
	InputPoints  uint32 `json:"input_points"`
	OutputPoints uint32 `json:"output_points"`
	Patches      uint32 `json:"patches"`
	// DynamicHull is DYNAMIC_HS. Before generation 9 it puts a control word before a workgroup's factors.
	DynamicHull bool `json:"dynamic_hull"`
	// OffchipBytes is a workgroup's share of the off-chip ring.
	OffchipBytes uint32 `json:"offchip_bytes"`
	// MinFactor and MaxFactor clamp the factors of a patch that is not culled. Zero is no limit.
	MinFactor float32 `json:"min_factor,omitempty"`
	MaxFactor float32 `json:"max_factor,omitempty"`
}

// Domain is the shape that the tessellator divides.
type Domain string

// The domains.
const (
	DomainIsolines  Domain = "isolines"
	DomainTriangles Domain = "triangles"
	DomainQuads     Domain = "quads"
)

// Spacing is how a factor divides an edge.
type Spacing string

// The spacings.
const (
	SpacingInteger        Spacing = "integer"
	SpacingPowerOfTwo     Spacing = "power_of_two"
	SpacingFractionalOdd  Spacing = "fractional_odd"
	SpacingFractionalEven Spacing = "fractional_even"
)

// DomainTopology is what the tessellator makes of a domain's points.
type DomainTopology string

// The tessellator's topologies. Triangles turn as seen with the domain's origin at the upper left.
const (
	DomainPoints           DomainTopology = "points"
	DomainLines            DomainTopology = "lines"
	DomainClockwise        DomainTopology = "triangles_cw"
	DomainCounterClockwise DomainTopology = "triangles_ccw"
)

// List returns the topology of the tessellator's primitives.
func (t DomainTopology) List() Topology {
	if t == DomainClockwise || t == DomainCounterClockwise {
		return Triangles
	}
	return Topology(t)
}

// Geometry is the state of a geometry shader, in a geometry or a primitive stage.
type Geometry struct {
	MaxVerticesOut uint32 `json:"max_vertices_out"`
	Instances      uint32 `json:"instances"`
	// InputDwords is the size of an input vertex.
	InputDwords uint32 `json:"input_dwords"`

	// A geometry stage has these. VertexDwords is the size of an output vertex, by stream.
	// StreamOffsets counts a lane's dwords before each stream, and OutputDwords all of them.
	VertexDwords  [4]uint32 `json:"vertex_dwords,omitzero"`
	StreamOffsets [4]uint32 `json:"stream_offsets,omitzero"`
	OutputDwords  uint32    `json:"output_dwords,omitempty"`
	// OnChip says that the input vertices are in LDS.
	OnChip bool `json:"on_chip,omitempty"`
	// RasterStream is the stream that is drawn.
	RasterStream uint32 `json:"raster_stream,omitempty"`

	// A primitive stage has these. Amplification is the most primitives that one
	// input gives, and GroupPerInstance gives each instance a workgroup of its own.
	Amplification    uint32 `json:"amplification,omitempty"`
	GroupPerInstance bool   `json:"group_per_instance,omitempty"`
}

// The topologies that a draw can have beside the plain lists.
const (
	LineStrip              Topology = "line_strip"
	TriangleStrip          Topology = "triangle_strip"
	TriangleFan            Topology = "triangle_fan"
	LinesAdjacency         Topology = "lines_adjacency"
	TrianglesAdjacency     Topology = "triangles_adjacency"
	LineStripAdjacency     Topology = "line_strip_adjacency"
	TriangleStripAdjacency Topology = "triangle_strip_adjacency"
	Patches                Topology = "patches"
)

var shapes = map[Topology]struct{ corners, step uint32 }{
	Points: {1, 1}, Lines: {2, 2}, Triangles: {3, 3}, LineStrip: {2, 1}, TriangleStrip: {3, 1}, TriangleFan: {3, 1},
	LinesAdjacency: {4, 4}, TrianglesAdjacency: {6, 6}, LineStripAdjacency: {4, 1}, TriangleStripAdjacency: {6, 2},
}

// Corners is the number of vertices in a primitive, adjacent ones included. It is zero for patches and for an unknown name.
func (t Topology) Corners() uint32 { return shapes[t].corners }

// Step is the number of vertices that each primitive after the first adds to a draw.
func (t Topology) Step() uint32 { return shapes[t].step }

// RingStage returns the object of a local, hull, export or geometry shader, or nil.
func (c *Context) RingStage() *RingStage { return cmp.Or(c.Local, c.Hull, c.Export, c.Geometry) }

// LastStage returns the state of the vertices that the program exports, or nil if it exports none.
func (c *Context) LastStage() *Vertex {
	if c.Primitive != nil {
		return &c.Primitive.Vertex
	}
	return cmp.Or(c.Vertex, c.Copy)
}

// Feeder returns what starts a stage before the rasterizer, or "" for any other.
func (c *Context) Feeder() Feeder {
	if s := c.RingStage(); s != nil {
		return s.FedBy
	}
	if v := c.LastStage(); v != nil {
		return cmp.Or(v.FedBy, FedByVertices)
	}
	return ""
}

// Merged reports whether the program does the work of two stages, as a primitive shader does. Its user data then starts at s8.
func (c *Context) Merged() bool {
	fed := c.Feeder()
	return c.Primitive != nil || (c.Hull != nil || c.Geometry != nil) && (fed == FedByVertices || fed == FedByTessellator)
}
