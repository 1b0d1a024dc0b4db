// Package waterfall collapses waterfall loops.
//
// An instruction takes a descriptor from scalar registers. Where lanes have different ones, a compiler loops: it reads
// the first pending lane's key, serves the lanes that have that key, and goes round again for the rest. A host can give each
// invocation a descriptor of its own, so one pass in which each lane takes its own key has the same result.
//
// No sequence of instructions is looked for. A loop is collapsed if an iteration, evaluated for a lane at each
// point of its progress, shows that only the iteration which serves a lane does anything for it.
package waterfall

import (
	"slices"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/simplify"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Collapser finds and collapses the loops. It keeps its storage between uses.
type Collapser struct {
	prover
	rewriter ir.Rewriter
	// edits is indexed by value, and branches lists the conditions that a collapse settles.
	edits    []edit
	branches []branch
	args     []ir.Value
	result   Result
	// sloped has the offsets of the samples that are to be given their gradients.
	sloped []uint32
	pruner simplify.Simplifier
}

// Result is what the collapsed loops rely on.
type Result struct {
	// Features is what they need of the device.
	Features []reflection.Feature
	// trusted has the offsets of the loads for [Result.Confirm].
	trusted []uint32
}

// An edit says how a value of a collapsed loop is copied.
type edit struct {
	// instead stands for the value.
	instead ir.Value
	// only has the lanes to which a load is narrowed, since the others have no key.
	only ir.Value
}

type branch struct {
	block ir.BlockID
	cond  ir.Value
}

// Find reports whether a pruned function has loops to collapse.
func (c *Collapser) Find(u *unit.Unit, f *ir.Func) bool {
	c.result, c.sloped = Result{}, c.sloped[:0]
	return c.find(u, f)
}

// find plans the collapse of the innermost loops.
func (c *Collapser) find(u *unit.Unit, f *ir.Func) bool {
	c.branches = c.branches[:0]
	tried := ir.NoBlock
	for _, v := range f.Pinned {
		in := f.At(v)
		if in.Op != ir.ReadFirst && in.Op != ir.ReadLane {
			continue
		}
		header := f.Blocks[in.Block].Loop
		if header == ir.NoBlock || header <= tried {
			continue
		}
		if tried == ir.NoBlock {
			c.start(u, f)
			c.edits = ir.Cleared(c.edits, len(f.Insts))
		}
		if tried = header; c.prove(header) {
			c.plan()
		}
	}
	c.u, c.f = nil, nil
	return len(c.branches) > 0
}

// plan notes the edits that collapse the loop which has just been proved.
func (c *Collapser) plan() {
	f := c.f
	c.branches = append(c.branches, branch{c.latch, ir.False})
	if c.keepsQuads {
		c.result.trusted = append(c.result.trusted, c.trusted...)
	}
	for _, b := range c.spinning {
		c.branches = append(c.branches, branch{b, ir.True})
	}
	for v := c.first; v < c.last; v++ {
		switch in, e := f.At(v), &c.edits[v]; {
		case c.isCarried(v):
			e.instead = f.Args(v)[0]
		case in.Op == ir.ReadFirst || in.Op == ir.ReadLane:
			e.instead = in.Args[0]
		case c.notes[v].test:
			e.instead = ir.True
		case in.Op.IsLoad() && c.notes[v].keyed && f.Args(v)[0] == ir.True:
			e.only = c.entered
		case !in.Op.Is(ir.Quad) || c.keepsQuads:
		case c.u.Device.Has(reflection.QuadDivergentImplicitLod):
			c.result.Features = []reflection.Feature{reflection.QuadDivergentImplicitLod}
		default:
			c.sloped = append(c.sloped, in.Site)
		}
	}
}

// maxNesting bounds the copies. LLVM gives each descriptor of an instruction a loop of its own.
const maxNesting = 4

// Collapse leaves in to, pruned, what becomes of from, for which Find was true. It uses from up.
func (c *Collapser) Collapse(u *unit.Unit, from, to *ir.Func) Result {
	c.copyEdited(from, to)
	for depth := 1; depth < maxNesting && c.find(u, to); depth++ {
		*from, *to = *to, *from
		c.copyEdited(from, to)
	}
	// Gradients come last, since they would keep an outer loop from collapsing.
	if r := &c.rewriter; len(c.sloped) > 0 {
		*from, *to = *to, *from
		r.Start(from, to)
		r.MarkLive(nil)
		for v := range r.All() {
			if in := from.At(v); in.Op == ir.ImageSampleQuad && slices.Contains(c.sloped, in.Site) {
				r.Set(v, c.withGradients(u, v))
			} else {
				r.Set(v, r.Copy(v))
			}
		}
	}
	return c.result
}

func (c *Collapser) copyEdited(from, to *ir.Func) {
	r := &c.rewriter
	r.Start(from, to)
	r.MarkLive(nil)
	for _, b := range c.branches {
		to.Blocks[b.block].Cond = b.cond
	}
	for v := range r.All() {
		switch e := c.edits[v]; {
		case e.instead != ir.None:
			r.Set(v, r.Get(e.instead))
		case e.only != ir.None:
			r.Set(v, r.CopyUnder(v, e.only))
		default:
			r.Set(v, r.Copy(v))
		}
	}
	c.pruner.Prune(to)
}

// withGradients copies a sample with the differences across its quad, for a host
// that takes an implicit level only where a quad has one image and one sampler.
func (c *Collapser) withGradients(u *unit.Unit, sample ir.Value) ir.Value {
	r, f := &c.rewriter, c.rewriter.To
	in := r.From.At(sample)
	c.args = c.args[:0]
	for _, a := range r.From.Args(sample) {
		c.args = append(c.args, r.Get(a))
	}
	args, access := c.args, in.ImageAccess()
	shape, _ := ir.Use(f.At(args[ir.ImageImage]).Imm).Shapes()
	axes := shape.Axes()
	if shape == ir.ShapeCube {
		axes++ // the host takes a direction
	}
	quad := f.AndK(f.Bounded(ir.LaneID, 0, u.Wave-1), ^uint64(3))
	for i, x := range args[ir.ImageCoordinates:][:axes] {
		at := func(lane uint64) ir.Value { return f.Make(ir.Shuffle, ir.I32, 4, x, f.OrK(quad, lane)) }
		corner := at(0)
		for way := range 2 {
			slope := f.Float(ir.FSub, ir.F32, at(uint64(way+1)), corner)
			if access.Has(ir.ImageHasLevel) { // a bias, which the host does not take with gradients
				slope = f.Float(ir.FMul, ir.F32, slope, f.Float(ir.FExp2, ir.F32, args[ir.ImageLevel]))
			}
			args[ir.ImageGradients+3*way+i] = slope
		}
	}
	args[ir.ImageLevel] = ir.Zero
	return f.MakeListed(ir.ImageSample, in.Type, uint32(access&^ir.ImageHasLevel|ir.ImageHasGradients), args)
}
