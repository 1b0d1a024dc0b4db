package interpolate_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/interpolate"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughModel()
		c.PrintIR("before")
		var to ir.Func
		result := new(interpolate.Resolver).Resolve(c.Unit, c.Func, &to, interpolate.HelperLanes, c.Report)
		if len(c.Report.Blockers) > 0 {
			return
		}
		c.Set(&to, ir.Interpolated)
		c.PrintIR("after")
		for _, v := range result.Inputs {
			c.PrintJSON("inputs", v)
		}
	})
}
