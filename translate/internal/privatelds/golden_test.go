package privatelds_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/privatelds"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.Unit.PrivateLDS = 1024
		c.ThroughModel()
		c.PrintIR("before")
		to := new(ir.Func)
		if bytes := privatelds.Place(c.Unit, c.Func, to, new(ir.Rewriter), c.Report); bytes != 0 {
			c.Set(to, ir.Modelled)
			c.PrintIR("after")
			c.Printf("size", "%d bytes", bytes)
		}
	})
}
