package emit_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/emit"
	"github.com/wavelift/wavelift/translate/internal/structure"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
	"github.com/wavelift/wavelift/translate/reflection"
)

// declaration matches what is shown of a module ahead of its functions. Types and constants would bury the rest.
var declaration = regexp.MustCompile("OpCapability|OpExecutionMode|NoContraction|OpGroupDecorate")

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(t *testing.T, c *passtest.Case) {
		c.ThroughLanes()
		in := emit.Input{
			Unit: c.Unit, Func: c.Func, Schedule: c.Schedule(), Plan: new(structure.Plan),
			Layout: c.Choice.Layout, LocalBarriers: c.Lowered.LocalBarriers,
		}
		if at, ok := in.Plan.Build(in.Func, in.Schedule); !ok {
			t.Fatalf("it nests too deep at b%d", at)
		}
		out := reflection.Reflection{GroupSize: in.Layout.Group}
		if c.Settings.Pixel {
			out.Pixel = new(reflection.Pixel)
		}
		words, err := new(emit.Emitter).Emit(in, &out)
		if err != nil {
			t.Fatal(err)
		}
		if err := spirv.Check(words); err != nil {
			t.Error(err)
		}
		module, err := spirv.Parse(words)
		if err != nil {
			t.Fatal(err)
		}
		inFunction := false
		for line := range strings.Lines(module.String()) {
			inFunction = inFunction || strings.Contains(line, "OpFunction ")
			if inFunction || declaration.MatchString(line) {
				c.Printf("module", "%s", strings.TrimSpace(line))
			}
		}
	})
}
