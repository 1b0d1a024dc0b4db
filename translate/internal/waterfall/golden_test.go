package waterfall_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
	"github.com/wavelift/wavelift/translate/internal/waterfall"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughSimplify()
		var collapser waterfall.Collapser
		found := collapser.Find(c.Unit, c.Func)
		if c.Printf("verdict", "collapsed: %t", found); !found {
			return
		}
		c.Rewrite(ir.Lifted, func(from, to *ir.Func) {
			c.Printf("verdict", "features: %v", collapser.Collapse(c.Unit, from, to).Features)
		})
		c.PrintIR("after")
	})
}
