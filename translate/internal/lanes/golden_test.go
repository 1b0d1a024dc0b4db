package lanes_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lanes"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughMemory()
		c.PrintIR("before")
		var m lanes.Mapper
		layout := c.Choice.Layout
		c.Rewrite(ir.Mapped, func(from, to *ir.Func) {
			if !lanes.IsDirect(c.Unit, layout) {
				m.Map(c.Unit, from, c.Schedule(), layout, to)
				return
			}
			var r ir.Rewriter
			r.Start(from, to)
			m.StartDirect(c.Unit, &r, layout)
			r.MarkLive(nil)
			for v := range r.All() {
				r.Set(v, m.Direct(v))
			}
		})
		c.PrintIR("after")
	})
}
