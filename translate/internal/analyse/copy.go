package analyse

import "github.com/wavelift/wavelift/translate/internal/ir"

// Copy copies the function into to, leaving out what is not needed. For lanes
// that run alone, no work across lanes remains but that within
// the quads of a pixel shader; otherwise no ReadFirst does.
func (n Needs) Copy(to *ir.Func) {
	a, r := n.a, &n.a.rewriter
	a.workOn(n.alone)
	known := n.alone || !a.hopeless
	r.Start(a.f, to)
	r.CopyArithmetic()
	to.Divergent = n.alone
	for b := range to.Blocks {
		if to.Blocks[b].Exec = ir.None; known {
			to.Blocks[b].Cond = a.outcome[b]
		}
	}
	if known {
		for v, when := range a.demand {
			if when != never {
				r.Keep(ir.Value(v))
			}
		}
	} else {
		r.MarkLive(nil)
	}
	ends := a.skipped
	for v := range r.All() {
		switch in, last := a.f.At(v), len(ends)-1; {
		case last >= 0 && v == ends[last].vote:
			to.Make(ir.Discard, ir.Void, 0, to.Not(r.Get(ends[last].live)))
			r.Set(v, ir.True)
			ends = ends[:last]
		case known && a.instead[v] != ir.None && in.Op.Is(ir.Predicated):
			r.Set(v, r.CopyUnder(v, a.instead[v]))
		case known && a.instead[v] != ir.None:
			r.Set(v, r.Get(a.instead[v]))
		case in.Op == ir.ReadFirst:
			r.Set(v, to.Make(ir.ReadLane, ir.I32, 0, r.Get(in.Args[0]), a.firstLane(r.Get(in.Args[1]))))
		default:
			r.Set(v, r.Copy(v))
		}
	}
}

// Move is [Needs.Copy] for lanes that run alone, but edits the function where it stands and then
// moves it to to. It is the last that can be done with the analysis, and with the function.
func (n Needs) Move(from, to *ir.Func) {
	a, w := n.a, &n.a.forwarder
	if len(a.skipped) > 0 {
		n.Copy(to) // which has room for their discards
		return
	}
	if a.workOn(true); a.f != from {
		from.Insts, a.f.Insts = a.f.Insts, from.Insts // with the votes
	}
	from.Divergent = true
	for b := range from.Blocks {
		from.Blocks[b].Exec, from.Blocks[b].Cond = ir.None, a.outcome[b]
	}
	w.Start(from)
	for v, when := range a.demand {
		if when != never {
			w.Keep(ir.Value(v))
		}
	}
	w.Forward(a.instead)
	*from, *to = *to, *from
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
