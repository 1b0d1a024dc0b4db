package kit

import (
	"slices"

	"github.com/wavelift/wavelift/isa/program"
)

// Pixel makes a program a pixel shader. Unless the state says otherwise, it
// has one sample and no depth export, and all the inputs that have a place are loaded.
func Pixel(state program.Pixel) Setting {
	if state.InputEna == 0 {
		state.InputEna = state.InputAddr
	}
	if state.ZFormat == "" {
		state.ZFormat = program.ExportZero
	}
	state.Samples = max(state.Samples, 1)
	return func(c *program.Context) { c.Stage, c.Compute, c.Pixel = program.StagePixel, nil, &state }
}

// Params returns inputs in which attribute n reads param n.
func Params(count uint32) []program.PixelInput {
	var inputs []program.PixelInput
	for n := range count {
		inputs = append(inputs, program.PixelInput{Param: &n})
	}
	return inputs
}

// Vertex makes a program a vertex shader with all its VGPRs loaded.
func Vertex(state program.Vertex) Setting {
	state.VGPRComponents = 4
	return func(c *program.Context) { c.Stage, c.Compute, c.Vertex = program.StageVertex, nil, &state }
}

// Primitive makes a program a primitive shader with all its VGPRs loaded, in
// workgroups of up to 128. Its user data starts at s8.
func Primitive(state program.Primitive) Setting {
	state.VGPRComponents, state.GSVGPRComponents, state.VertexIndexScale = 4, 4, max(state.VertexIndexScale, 1)
	state.MaxVertices, state.MaxPrimitives, state.MaxOutputVertices = 128, 128, 128
	if state.Topology == "" {
		state.Topology = program.Triangles
	}
	return func(c *program.Context) { c.Stage, c.Compute, c.Primitive = program.StagePrimitive, nil, &state }
}

// Staged makes a program one stage of a pipeline, with all its VGPRs loaded and its rings off chip. The exports are the last stage's.
func Staged(p *program.Pipeline, stage program.Stage, exports program.Vertex) Setting {
	fed := program.FedByVertices
	if i := slices.Index(p.Stages, stage); i > 0 {
		if fed = program.Feeder(p.Stages[i-1]); p.Stages[i-1] == program.StageHull {
			fed = program.FedByTessellator
		}
	}
	return func(c *program.Context) {
		c.Stage, c.Compute, c.Pipeline = stage, nil, p
		offchip := stage == program.StageHull || fed == program.FedByTessellator
		ring := &program.RingStage{FedBy: fed, Offchip: offchip, VGPRComponents: 4, GSVGPRComponents: 4, MaxVertices: 128, MaxPrimitives: 64}
		exports.FedBy, exports.Offchip, exports.VGPRComponents = fed, offchip, 4
		switch stage {
		case program.StageLocal:
			c.Local = ring
		case program.StageHull:
			c.Hull = ring
		case program.StageExport:
			c.Export = ring
		case program.StageGeometry:
			c.Geometry = ring
		case program.StageCopy:
			c.Copy = &exports
		case program.StageVertex:
			c.Vertex = &exports
		default:
			Primitive(program.Primitive{Vertex: exports, Topology: p.OutputTopology})(c)
			c.Primitive.MaxOutputVertices = 256
		}
	}
}

// Tessellated returns a pipeline whose patches have one control point in and two out, five to a workgroup.
func (tg Target) Tessellated(domain program.Domain, spacing program.Spacing, topology program.DomainTopology) *program.Pipeline {
	return &program.Pipeline{
		Stages: tg.merged(program.StageLocal, program.StageHull, program.StageVertex), InputTopology: program.Patches, OutputTopology: topology.List(),
		Tessellation: &program.Tessellation{
			Domain: domain, Spacing: spacing, Topology: topology, InputPoints: 1, OutputPoints: 2, Patches: 5, DynamicHull: true, OffchipBytes: 4096,
		},
	}
}

// WithGeometry returns a pipeline whose geometry shader takes vertices of three dwords, and gives at most eight of four.
func (tg Target) WithGeometry(in, out program.Topology) *program.Pipeline {
	return &program.Pipeline{
		Stages: tg.merged(program.StageExport, program.StageGeometry, program.StageCopy), InputTopology: in, OutputTopology: out,
		Geometry: &program.Geometry{
			MaxVerticesOut: 8, Instances: 1, InputDwords: 3, OnChip: tg.Merges(),
			VertexDwords: [4]uint32{4}, StreamOffsets: [4]uint32{0, 32, 32, 32}, OutputDwords: 32,
		},
	}
}

// Merges reports whether a local or export shader is the first half of the next stage's program.
func (tg Target) Merges() bool { return tg.Arch.Generation() >= 9 }

func (tg Target) merged(stages ...program.Stage) []program.Stage {
	if tg.Merges() {
		return stages[1:]
	}
	return stages
}
