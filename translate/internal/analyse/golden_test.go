package analyse_test

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/analyse"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(t *testing.T, c *passtest.Case) {
		c.ThroughSimplify()
		c.PrintIR("before")
		input := c.Func
		values, pinned, text := slices.Clone(input.Insts), slices.Clone(input.Pinned), input.String()

		var a analyse.Analysis
		a.Run(c.Unit, input)
		proof := a.Alone()
		c.Printf("verdict", "independent: %t", proof.Independent)
		if why := proof.Dependence; why.Reason != "" {
			c.Printf("verdict", "%s: %s", c.Line(why.Site), why.Reason)
		}
		needs := proof.Needs
		if !proof.Independent {
			needs = a.Together()
		}
		c.Rewrite(ir.Modelled, func(_, to *ir.Func) { needs.Copy(to) })
		c.PrintIR("after")

		// In quad-branch the analysis turns an Any into a QuadAny, which it must do in a copy.
		if !slices.Equal(input.Insts, values) || !slices.Equal(input.Pinned, pinned) || input.String() != text {
			t.Errorf("the analysis changed its input to\n%v", input)
		}
	})
}
