package waves_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
	"github.com/wavelift/wavelift/translate/internal/waves"
)

func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughSimplify()
		var to ir.Func
		choice := new(waves.Chooser).Choose(c.WavesInput(c.Func), &to)
		if len(c.Report.Blockers) > 0 {
			return
		}
		c.Set(&to, ir.Modelled)
		c.Printf("verdict", "model %s: %s", choice.Wave.Model, choice.Wave.Reason)
		if by := choice.Wave.ForcedBy; by != nil {
			c.Printf("verdict", "forced by %s", c.Line(by.Offset))
		}
		l := choice.Layout
		c.Printf("verdict", "lanes %d, sharers %d, invocations %d", l.Lanes, l.Sharers, l.Invocations())
	})
}
