// Package relax trades the guest's exact floats for the host's faster ones, where the caller has asked for that.
// Whatever a position or a depth is computed from stays exact, since a crack or a failed depth test shows at once.
package relax

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Relaxer runs the pass. It keeps its storage between uses.
type Relaxer struct {
	ir.Rewriter
	exact    []bool
	worklist []ir.Value
	relaxed  []reflection.Relaxation
}

// Relax copies from into to, and returns what it relaxed.
func (r *Relaxer) Relax(u *unit.Unit, from, to *ir.Func) []reflection.Relaxation {
	r.Start(from, to)
	r.MarkLive(nil)
	r.relaxed = nil
	r.findExact(u)
	for v := range r.All() {
		made := ir.None
		if !r.exact[v] {
			made = r.relax(v)
		}
		if made == ir.None {
			made = r.Copy(v)
		}
		r.Set(v, made)
	}
	if u.Stage.Exports == stage.Pixels && slices.ContainsFunc(u.Context.Pixel.ColorFormats, isHalf) {
		r.note(reflection.RelaxedColors)
	}
	slices.Sort(r.relaxed)
	return r.relaxed
}

func isHalf(format program.ExportFormat) bool { return format == program.ExportFP16ABGR }

// findExact marks what positions and depths rest on: their operands, every branch, and whatever may reach them through memory.
func (r *Relaxer) findExact(u *unit.Unit) {
	f := r.From
	r.exact, r.worklist = ir.Cleared(r.exact, len(f.Insts)), r.worklist[:0]
	for _, v := range f.Pinned {
		if in := f.At(v); in.Op == ir.Output && ir.Outlet(in.Imm).Kind() != ir.OutVarying && ir.Outlet(in.Imm).Kind() != ir.OutColor {
			r.keep(v)
		}
	}
	// The stages before the rasteriser may hand a position on in memory.
	if len(r.worklist) == 0 && (u.Stage.Exports == stage.Pixels || u.Stage.Entry == stage.ThreadIDs) {
		return
	}
	for _, v := range f.Pinned {
		if op := f.Op(v); op.Is(ir.Effect) && (op.IsMemory() || op.IsImage()) {
			r.keep(v)
		}
	}
	for b := range f.Blocks {
		r.keep(f.Blocks[b].Cond)
	}
	for len(r.worklist) > 0 {
		v := r.worklist[len(r.worklist)-1]
		r.worklist = r.worklist[:len(r.worklist)-1]
		for _, a := range f.Args(v) {
			r.keep(a)
		}
	}
}

func (r *Relaxer) keep(v ir.Value) {
	if !r.exact[v] {
		r.exact[v], r.worklist = true, append(r.worklist, v)
	}
}

func (r *Relaxer) note(what reflection.Relaxation) {
	if !slices.Contains(r.relaxed, what) {
		r.relaxed = append(r.relaxed, what)
	}
}

// relax returns a faster value in place of v, or None.
func (r *Relaxer) relax(v ir.Value) ir.Value {
	f, in := r.From, r.From.At(v)
	switch {
	case f.Calls(v, ir.Flush):
		r.note(reflection.RelaxedSubnormals)
		return r.Get(in.Args[0])
	case f.Calls(v, ir.Sine):
		return r.trigonometric(ir.FSin, in.Args[0])
	case f.Calls(v, ir.Cosine):
		return r.trigonometric(ir.FCos, in.Args[0])
	case in.Op == ir.FAdd && in.Type == ir.F32:
		return r.fused(in)
	}
	return ir.None
}

// trigonometric undoes what a compiler did to its radians, which is to make turns of them and perhaps drop the whole ones.
func (r *Relaxer) trigonometric(op ir.Op, turns ir.Value) ir.Value {
	const t = ir.F32
	r.note(reflection.RelaxedSines)
	f, x := r.To, r.Get(turns)
	switch in := f.At(x); {
	case f.IsFraction(x):
		x = f.Arg(f.Arg(x, 2), 0)
	case in.Op == ir.FAdd && in.Args[1] == ir.Zero: // what the lifter leaves of a fraction
		x = in.Args[0]
	case in.Op == ir.Select && in.Args[1] == ir.Zero && f.Op(in.Args[0]) == ir.FEq && f.Arg(in.Args[0], 0) == in.Args[2] && f.Arg(in.Args[0], 1) == ir.Zero:
		x = in.Args[2]
	}
	if in := f.At(x); in.Op == ir.FMul && in.Type == t && f.IsConst(in.Args[1], uint64(math.Float32bits(1/(2*math.Pi)))) {
		return f.Float(op, t, in.Args[0])
	}
	return f.Float(op, t, f.Float(ir.FMul, t, x, f.FloatConst(t, 2*math.Pi)))
}

// fused joins a sum with the product that the same instruction made, as v_mad and v_mac do.
func (r *Relaxer) fused(sum *ir.Inst) ir.Value {
	f := r.To
	for i, operand := range sum.Args[:2] {
		if product := *f.At(r.Get(operand)); product.Op == ir.FMul && product.Type == ir.F32 && product.Site == sum.Site {
			r.note(reflection.RelaxedMad)
			return f.Float(ir.FMA, ir.F32, product.Args[0], product.Args[1], r.Get(sum.Args[1-i]))
		}
	}
	return ir.None
}
