package helper_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/helper"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// What the stages draw is tested in suite/stage.
func TestStagesFitThePrimitive(t *testing.T) {
	for _, c := range []struct {
		list    program.Topology
		corners uint32
		helpers unit.Helpers
		// modes has a mode of each stage.
		modes   []string
		feature reflection.Feature
		patch   uint32
	}{
		{program.Rectangles, 3, unit.GeometryHelper, []string{"OutputVertices 6"}, reflection.GeometryShader, 0},
		{"", 3, unit.GeometryHelper, []string{"OutputVertices 3"}, reflection.GeometryShader, 0},
		{"", 2, unit.GeometryHelper, []string{"InputLines"}, reflection.GeometryShader, 0},
		{program.Rectangles, 3, unit.TessellationHelpers, []string{"OutputVertices 3", "Quads"}, reflection.TessellationShader, 3},
		{"", 3, unit.TessellationHelpers, []string{"OutputVertices 3", "Triangles"}, reflection.TessellationShader, 3},
		{"", 2, unit.TessellationHelpers, []string{"OutputVertices 2", "Isolines"}, reflection.TessellationShader, 2},
	} {
		u := &unit.Unit{Context: &program.Context{Vertex: &program.Vertex{DrawState: program.DrawState{List: c.list}}}}
		u.Helpers, u.ListCorners = c.helpers, c.corners
		out := &reflection.Reflection{EntryPoint: "main", Vertex: &reflection.Vertex{Outputs: []reflection.Varying{{Location: 2}}}}
		err := helper.Write(u, out)
		if v := out.Vertex; err != nil || len(v.Helpers) != len(c.modes) || v.PatchPoints != c.patch || !slices.Equal(out.Features, []reflection.Feature{c.feature}) {
			t.Fatalf("%+v: %d stages, patches of %d, features %v, %v", c, len(v.Helpers), v.PatchPoints, out.Features, err)
		}
		for i, h := range out.Vertex.Helpers {
			module, err := spirv.Parse(h.Words)
			if err != nil {
				t.Fatal(err)
			}
			// The varying is an input and an output.
			if text := module.String(); !strings.Contains(text, " "+c.modes[i]+"\n") || strings.Count(text, " Location 2\n") != 2 {
				t.Errorf("%+v: the %s stage is\n%s", c, h.Stage, text)
			}
		}
	}
}
