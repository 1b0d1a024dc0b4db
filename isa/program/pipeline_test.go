package program_test

import (
	"os"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/program"
)

func TestPipelinesThatNoHardwareRuns(t *testing.T) {
	text, err := os.ReadFile(testenv.Testdata("pipelines", "store", "gfx700", "grass.export.gfx700.json"))
	if err != nil {
		t.Fatal(err)
	}
	for want, change := range map[string]func(*program.Context){
		"the pipeline object is missing": func(c *program.Context) { c.Pipeline = nil },
		"runs such a pipeline as":        func(c *program.Context) { c.Pipeline.Geometry = nil },
		"export.fed_by":                  func(c *program.Context) { c.Export.FedBy = program.FedByVertices },
		"pipeline.input_topology":        func(c *program.Context) { c.Pipeline.InputTopology = program.Triangles },
		"tessellation.topology":          func(c *program.Context) { c.Pipeline.Tessellation.Topology = program.DomainLines },
		"tessellation.output_points":     func(c *program.Context) { c.Pipeline.Tessellation.OutputPoints = 33 },
		"max_factor":                     func(c *program.Context) { c.Pipeline.Tessellation.MaxFactor = 65 },
		"geometry.instances":             func(c *program.Context) { c.Pipeline.Geometry.Instances = 128 },
		"geometry.stream_offsets":        func(c *program.Context) { c.Pipeline.Geometry.StreamOffsets[1] = 1 << 14 },
	} {
		c, err := program.ParseContext(text)
		if err != nil {
			t.Fatal(err)
		}
		if change(&c); c.Validate() == nil || !strings.Contains(c.Validate().Error(), want) {
			t.Errorf("got %v, want %q", c.Validate(), want)
		}
	}
}
