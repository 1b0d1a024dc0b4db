package analyse

import "github.com/wavelift/wavelift/translate/internal/ir"

// Apply copies the function into to, leaving out what is not in demand. For lanes
// that run alone, no work across lanes remains but that within
// the quads of a pixel shader; otherwise no ReadFirst does.
func (a *Analysis) Apply(to *ir.Func) {
	f, r := a.f, &a.rewriter
	r.Start(f, to)
	to.Divergent = a.alone
	for b := range to.Blocks {
		if to.Blocks[b].Exec = ir.None; !a.hopeless {
			to.Blocks[b].Cond = a.outcome[b]
		}
	}
	if a.hopeless {
		r.MarkLive(nil)
	} else {
		for v, when := range a.demand {
			if when != never {
				r.Keep(ir.Value(v))
			}
		}
	}
	for v := range r.All() {
		r.Set(v, a.rewrite(v))
	}
}

func (a *Analysis) rewrite(v ir.Value) ir.Value {
	r, in := &a.rewriter, a.f.At(v)
	switch {
	case a.hopeless || a.instead[v] == ir.None:
	case in.Op.Is(ir.Predicated):
		args := a.f.Args(v)
		predicate := args[0]
		args[0] = a.instead[v]
		made := r.Copy(v)
		args[0] = predicate
		return made
	default:
		return r.Get(a.instead[v])
	}
	if in.Op == ir.ReadFirst {
		return r.To.Make(ir.ReadLane, ir.I32, 0, r.Get(in.Args[0]), a.firstLane(r.Get(in.Args[1])))
	}
	return r.Copy(v)
}

// firstLane returns the first lane in which c holds, or 0.
func (a *Analysis) firstLane(c ir.Value) ir.Value {
	f := a.rewriter.To
	lowest := func(word ir.Value) ir.Value { return f.Unary(ir.FindLSB, word) }
	var lane ir.Value
	if a.u.Wave == 32 {
		lane = lowest(f.Make(ir.Ballot, ir.I32, 0, c))
	} else {
		mask := f.Make(ir.Ballot, ir.I64, 0, c)
		lane = f.Binary(ir.UMin, lowest(f.Lo(mask)), f.OrK(lowest(f.Hi(mask)), 32))
	}
	return f.AndK(f.Binary(ir.SMax, lane, ir.Zero), uint64(a.u.Wave-1))
}
