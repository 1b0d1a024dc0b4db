package barriers_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/barriers"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughModel()
		shared := new(barriers.Checker).Check(c.Unit, c.Graph, c.Func)
		c.Printf("verdict", "shared barrier: %t", shared.Wanted)
		for _, site := range shared.Polls {
			c.Printf("verdict", "polls at %s", c.Line(site))
		}
	})
}
