package lift_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lift"
	"github.com/wavelift/wavelift/translate/internal/simplify"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "[^a]*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughFlow()
		var f ir.Func
		new(lift.Lifter).Lift(c.Unit, c.Graph, &f, c.Report)
		if len(c.Report.Blockers) == 0 {
			c.Set(&f, ir.Lifted)
			c.PrintIR("lifted")
		}
	})
}

func TestGoldenAlone(t *testing.T) {
	passtest.Run(t, "a*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughFlow()
		var f ir.Func
		var l lift.Lifter
		_, ok := l.LiftAlone(c.Unit, c.Graph, &f, c.Report)
		ok = ok && l.HoldsAlone(new(simplify.Simplifier).Prune(&f))
		if c.Printf("verdict", "keeps to the idioms: %t", ok); ok {
			c.Set(&f, ir.Modelled)
			c.PrintIR("alone")
		}
	})
}
