package roundtrip

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	hardware "github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// This file has what only a draw with tessellation or a geometry shader needs.

// stageOrder is that of the hardware's stages. Those up to copy occur only in a pipeline.
var stageOrder = []program.Stage{
	program.StageLocal, program.StageHull, program.StageExport, program.StageGeometry, program.StageCopy,
	program.StageVertex, program.StagePrimitive, program.StagePixel,
}

// pipelineOf returns all the captures of a capture's draw in order, or nil if that has no more than two stages.
func pipelineOf(c capture, all []capture) []capture {
	own := slices.DeleteFunc(slices.Clone(all), func(other capture) bool {
		return other.name != c.name || other.target != c.target || !slices.Contains(stageOrder, other.stage)
	})
	slices.SortFunc(own, func(a, b capture) int { return slices.Index(stageOrder, a.stage) - slices.Index(stageOrder, b.stage) })
	if !slices.Contains(own, c) || slices.Index(stageOrder, own[0].stage) > slices.Index(stageOrder, program.StageCopy) {
		return nil
	}
	return own
}

// checkPipeline holds the captures of a draw to what their contexts say of it.
func checkPipeline(captures []*program.Program) error {
	var stages []program.Stage
	for _, p := range captures {
		stages = append(stages, p.Context.Stage)
	}
	first := &captures[0].Context
	switch {
	case first.Pipeline != nil:
		if want := append(slices.Clone(first.Pipeline.Stages), program.StagePixel); !slices.Equal(stages, want) {
			return fmt.Errorf("it has captures of the stages %v, but its pipeline has %v", stages, want)
		}
	case len(stages) == 1 && first.Compute != nil:
	case len(stages) != 2 || stages[1] != program.StagePixel || first.Vertex == nil && first.Primitive == nil:
		return errors.New("a capture's context is not of the stage in its name")
	}
	return nil
}

var hostStages = map[spirv.ExecutionModel]vulkan.Stages{
	spirv.ExecutionModelGLCompute: vulkan.ComputeStage, spirv.ExecutionModelVertex: vulkan.VertexStage,
	spirv.ExecutionModelTessellationControl: vulkan.ControlStage, spirv.ExecutionModelTessellationEvaluation: vulkan.EvaluationStage,
	spirv.ExecutionModelGeometry: vulkan.GeometryStage, spirv.ExecutionModelFragment: vulkan.FragmentStage,
}

func (s *scene) pixel() *stage { return s.stages[len(s.stages)-1] }

// pipeline returns the state that the stages share, which is empty in a plain draw.
func (s *scene) pipeline() program.Pipeline {
	return *cmp.Or(s.stages[0].program.Context.Pipeline, new(program.Pipeline))
}

// captures returns one stage for each program. A merged program has two sources, and a copy shader none of its own.
func (s *scene) captures() (list []*stage) {
	for _, st := range s.stages {
		if !slices.ContainsFunc(list, func(other *stage) bool { return other.program == st.program }) {
			list = append(list, st)
		}
		if st.copy != nil {
			list = append(list, st.copy)
		}
	}
	return list
}

// patchPoints is zero in a draw without tessellation.
func (s *scene) patchPoints() uint32 {
	if t := s.pipeline().Tessellation; t != nil {
		return t.InputPoints
	}
	return 0
}

// gridPoint numbers a point of the grid, or the nearest that there is.
func gridPoint(column, row int) uint32 {
	return uint32(min(max(row, 0), gridRows)*(gridColumns+1) + min(max(column, 0), gridColumns))
}

// cellPrimitives returns the primitives of so many vertices that one cell of the grid has. It serves all but triangles.
func (s *scene) cellPrimitives(x, y int, corners uint32) [][]uint32 {
	// The first four go round the cell, and the rest round those.
	around := [][2]int{{0, 0}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {0, -1}, {1, -1}, {2, 0}, {2, 1}, {1, 2}, {0, 2}}
	shapes := [][][2]int{slices.Repeat(around, int(corners))[:corners]}
	switch side := map[uint32]int{9: 3, 16: 4, 25: 5}[corners]; {
	case s.draw.topology == program.TrianglesAdjacency:
		shapes = [][][2]int{{{0, 0}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}}, {{1, 0}, {2, 0}, {1, 1}, {0, 2}, {0, 1}, {0, 0}}}
	case side != 0:
		// A square patch is taken to list its points row by row. Its neighbours share only an edge with it.
		if shapes[0] = nil; x%(side-1) != 0 || y%(side-1) != 0 || x+side-1 > gridColumns || y+side-1 > gridRows {
			return nil
		}
		for i := range int(corners) {
			shapes[0] = append(shapes[0], [2]int{i % side, i / side})
		}
	}
	primitives := make([][]uint32, len(shapes))
	for i, shape := range shapes {
		for _, step := range shape {
			primitives[i] = append(primitives[i], gridPoint(x+step[0], y+step[1]))
		}
	}
	return primitives
}

// ring is where the driver keeps the descriptor of one of its rings, and that descriptor without its address and size.
type ring struct {
	Offset uint8  `json:"offset"`
	Word1  uint32 `json:"word1"`
	Word3  uint32 `json:"word3"`
}

// describeRings puts the rings' descriptors into a ring table. Nothing is mapped at their address: a plan has memory of its own for them.
func describeRings(st *stage, table []uint32) {
	const address, size = 0x71_0000_0000, 1 << 24
	for _, r := range st.origin.Rings {
		if words := table[min(int(r.Offset)/4, len(table)):]; len(words) >= hardware.BufferWords {
			words[1], words[2], words[3] = r.Word1, size, r.Word3
			hardware.Of(st.program.Context.Arch).Buffer.BaseAddress.Put64(words, address)
		}
	}
}
