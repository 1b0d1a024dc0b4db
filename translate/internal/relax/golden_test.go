package relax_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/relax"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.Unit.Relaxed = true
		c.ThroughSimplify()
		c.PrintIR("before")
		c.Rewrite(ir.Lifted, func(from, to *ir.Func) { c.Printf("relaxed", "%q", new(relax.Relaxer).Relax(c.Unit, from, to)) })
		c.PrintIR("after")
	})
}
