package ordering_test

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/ordering"
	"github.com/wavelift/wavelift/translate/internal/testing/passtest"
)

// TestGolden copies a function with nothing changed but the strengths of its accesses, and its fences.
func TestGolden(t *testing.T) {
	passtest.Run(t, "*", func(_ *testing.T, c *passtest.Case) {
		c.ThroughModel()
		var o ordering.Ordering
		c.Rewrite(ir.Modelled, func(from, to *ir.Func) {
			var r ir.Rewriter
			r.Start(from, to)
			r.MarkLive(nil)
			o.Survey(ordering.Program{Unit: c.Unit, Func: from, Live: &r.Liveness})
			for b := range r.Blocks() {
				o.EnterBlock(to, b)
				for v := range r.Values(b) {
					r.Set(v, order(&o, &r, v))
				}
				o.LeaveBlock(to, b)
			}
			r.Finish()
		})
		c.Printf("verdict", "barriers order only LDS: %t", o.LocalBarriers)
		c.PrintIR("after")
	})
}

func order(o *ordering.Ordering, r *ir.Rewriter, v ir.Value) ir.Value {
	switch in := r.From.At(v); {
	case in.Op == ir.Fence:
		o.Fence(r.To, in.Access())
		return ir.None
	case in.Op.IsAccess():
		a := o.Access(r.From, v)
		copied := r.Copy(v)
		r.To.At(copied).Imm = uint32(o.InSpace(in.Op, a, a.Space()))
		return copied
	case in.Op.Is(ir.Pinned):
		o.Pass(in)
	}
	return r.Copy(v)
}
