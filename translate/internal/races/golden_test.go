package races_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/analyse"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/races"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(t *testing.T, c *passtest.Case) {
		c.ThroughSimplify()
		var a analyse.Analysis
		a.Run(c.Unit, c.Func)
		c.Rewrite(ir.Modelled, func(_, to *ir.Func) { a.Together().Copy(to) })
		new(ir.Refiner).Refine(c.Func)

		found := new(races.Finder).Find(c.Unit, c.Func, c.Lifted.ReadsApertures)
		waits := false
		for _, v := range c.Func.Pinned {
			if in := c.Func.At(v); in.Op.IsAccess() {
				waits = waits || found.Waits(v)
				c.Printf("verdict", "%s %s", map[bool]string{true: "waits", false: "free "}[found.Waits(v)], c.Line(in.Site))
			}
		}
		if found.Found() != waits {
			t.Errorf("Found is %t, but whether an access waits is %t", found.Found(), waits)
		}
	})
}
