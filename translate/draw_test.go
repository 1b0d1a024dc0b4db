package translate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/profile"
)

func endsAtOnce(t *testing.T, tg kit.Target, p *program.Pipeline) (programs []*program.Program) {
	for _, stage := range p.Stages {
		programs = append(programs, tg.Assemble(t, "s_endpgm", kit.Staged(p, stage, program.Vertex{PosExports: 1})))
	}
	return programs
}

func TestDrawsThatMakeNoSense(t *testing.T) {
	t.Parallel()
	tg := kit.GFX700
	lines, points := endsAtOnce(t, tg, tg.WithGeometry(program.Lines, program.Lines)), endsAtOnce(t, tg, tg.WithGeometry(program.Lines, program.Points))
	patches := endsAtOnce(t, tg, tg.Tessellated(program.DomainQuads, program.SpacingInteger, program.DomainPoints))
	for want, d := range map[string]translate.Draw{
		"one is missing":                     {Programs: []*program.Program{lines[0], nil}},
		"is a compute shader":                {Programs: []*program.Program{tg.Assemble(t, "s_endpgm")}},
		"the pipeline has [export geometry ": {Programs: lines[:2]},
		"or their pipeline object":           {Programs: []*program.Program{lines[0], points[1], points[2]}},
		"the draw is of triangles":           {Programs: lines, Topology: program.Triangles},
		"takes patches":                      {Programs: patches, Topology: program.Points},
		`"fast" is none of`:                  {Programs: lines, Avoid: []plan.Path{"fast"}},
		"budget":                             {Programs: patches, BudgetBytes: 100},
	} {
		if _, err := translate.PlanDraw(d, translate.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPlansKeepToTheBudgetAndTheDevice(t *testing.T) {
	t.Parallel()
	const budget = 3 << 20
	tg := kit.GFX900
	least, err := profile.Named("minimal")
	if err != nil {
		t.Fatal(err)
	}
	o := translate.Options{Device: least.Device}
	for _, pipeline := range []*program.Pipeline{
		tg.WithGeometry(program.TriangleStrip, program.Lines), tg.Tessellated(program.DomainTriangles, program.SpacingInteger, program.DomainClockwise),
	} {
		p, err := translate.PlanDraw(translate.Draw{Programs: endsAtOnce(t, tg, pipeline), BudgetBytes: budget}, o)
		if err != nil {
			t.Fatal(err)
		}
		if len(p.Paths) != 0 || !strings.Contains(p.Declined[0].Reason, "the device lacks") {
			t.Errorf("it takes %v and declines %v", p.Paths, p.Declined)
		}
		for _, size := range [][2]uint32{{1 << 20, 1}, {3, 1 << 20}, {100, 1 << 12}} {
			if first := slices.Collect(p.Batches(size[0], size[1]))[0]; p.Bytes(first) > budget || p.Bytes(first) == 0 {
				t.Errorf("%+v needs %d bytes", first, p.Bytes(first))
			}
		}
	}
}
