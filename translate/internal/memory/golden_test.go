package memory_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/memory"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughResources()
		c.PrintIR("before")
		c.Rewrite(ir.Lowered, func(from, to *ir.Func) {
			var r ir.Rewriter
			r.Start(from, to)
			new(memory.Lowerer).Lower(c.MemoryInput(), &r, r.Copy)
		})
		c.PrintIR("after")
	})
}
