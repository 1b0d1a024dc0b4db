package simplify_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/simplify"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

// rewrite prints what a pass makes of the present function, and what the test for its need says.
func rewrite(c *passtest.Case, needed func(*ir.Func) bool, pass func(from, to *ir.Func)) {
	c.Printf("verdict", "needed: %t", needed(c.Func))
	c.PrintIR("before")
	c.Rewrite(ir.Lifted, pass)
	c.PrintIR("after")
}

func TestGoldenSpills(t *testing.T) {
	passtest.Run(t, "spills-*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughLift()
		rewrite(c, simplify.HasSpills, new(simplify.Simplifier).Spills)
	})
}

func hasMasks(f *ir.Func) bool {
	return new(simplify.Simplifier).Prune(f).HasAny(ir.Ballot, ir.LaneBit)
}

func TestGoldenMasks(t *testing.T) {
	passtest.Run(t, "masks-*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughLift()
		rewrite(c, hasMasks, func(from, to *ir.Func) { new(simplify.Simplifier).Masks(from, to, c.Unit.MaskType()) })
	})
}

func TestGoldenPhis(t *testing.T) {
	passtest.Run(t, "phis-*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughLift()
		c.PrintIR("before")
		new(simplify.Simplifier).Prune(c.Func)
		c.Set(c.Func, ir.Lifted)
		c.PrintIR("after")
	})
}

func TestGoldenExits(t *testing.T) {
	passtest.Run(t, "exits-*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughModel()
		c.PrintIR("before")
		c.Printf("verdict", "changed: %t", new(simplify.Exits).Shorten(c.Func))
		c.Set(c.Func, ir.Interpolated)
		c.PrintIR("after")
	})
}
