package resources_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/resources"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughModel()
		result := new(resources.Binder).Bind(c.Unit, c.Func, c.Report)
		c.Set(c.Func, ir.Bound)
		c.Printf("bindings", "%d in all", len(result.Bindings))
		for _, b := range result.Bindings {
			c.PrintJSON("bindings", b)
		}
		for _, r := range result.Ranges {
			c.PrintJSON("ranges", r)
		}
		for _, word := range result.Key {
			c.PrintJSON("key", word)
		}
		for _, step := range result.Trace {
			c.PrintJSON("trace", step)
		}
	})
}
