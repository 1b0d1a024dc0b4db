package roundtrip

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/profile"
)

var allPipelines = flag.Bool("pipelines.all", false, "draw every pipeline for every target, path and profile, not a few")

func TestPipelines(t *testing.T) {
	named := func(name string) *translate.Device { return new(must(profile.Named(name)).Device) }
	for _, c := range []struct {
		name    string
		config  Config
		targets []string
		// few has the pipelines that are always drawn.
		few []string
	}{
		{"general", Config{Avoid: plan.FastPaths()}, nil, []string{"gfx700/grass", "gfx900/pn_triangles", "gfx1030/particles", "gfx1100/wireframe"}},
		{"auto", Config{}, nil, []string{"gfx803/hair", "gfx1030vs/cube_shadow", "gfx1030/terrain", "gfx1030/wireframe", "gfx1100/hair"}},
		{"moltenvk", Config{Profile: named("moltenvk")}, []string{"gfx700", "gfx1030"}, nil},
		{"adreno", Config{Profile: named("adreno")}, []string{"gfx700", "gfx1030"}, nil},
		{"pascal", Config{Profile: named("pascal")}, []string{"gfx700", "gfx1030"}, nil},
	} {
		if c.targets == nil {
			c.targets = []string{"gfx700", "gfx803", "gfx900", "gfx1030", "gfx1030vs", "gfx1100"}
		}
		tester := open(t, c.config)
		for _, target := range c.targets {
			for _, pipeline := range must(Find(testenv.Testdata("pipelines", "src"), testenv.Testdata("pipelines", "store", target))) {
				if name := fmt.Sprint(target, "/", pipeline.Name); *allPipelines || slices.Contains(c.few, name) {
					t.Run(c.name+"/"+name, func(t *testing.T) { expectation{verdict: Match}.check(t, tester, pipeline) })
				}
			}
		}
	}
}
