package unloaded_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
	"github.com/wavelift/wavelift/translate/internal/unloaded"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughModel()
		c.PrintIR("before")
		unloaded.Check(c.Func, c.Report)
		c.Set(c.Func, ir.Interpolated)
		c.PrintIR("after")
	})
}
