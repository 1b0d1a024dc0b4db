package passtest

import (
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/interpolate"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lanes"
	"github.com/wavelift/wavelift/translate/internal/lift"
	"github.com/wavelift/wavelift/translate/internal/memory"
	"github.com/wavelift/wavelift/translate/internal/resources"
	"github.com/wavelift/wavelift/translate/internal/simplify"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unloaded"
	"github.com/wavelift/wavelift/translate/internal/waves"
)

// Each Through method takes the code as far as the pass in its name. A test calls one
// of them to get its input, and then calls its own pass.

// Set verifies a function as being in a phase, and makes it the present one.
func (c *Case) Set(f *ir.Func, phase ir.Phase) {
	c.t.Helper()
	if err := f.Verify(phase); err != nil {
		c.t.Fatalf("the %v IR is malformed: %v", phase, err)
	}
	c.Func = f
}

// Rewrite gives a pass the present function and an empty one, which it then sets.
func (c *Case) Rewrite(phase ir.Phase, pass func(from, to *ir.Func)) {
	c.t.Helper()
	to := new(ir.Func)
	pass(c.Func, to)
	c.Set(to, phase)
}

// settled ends the test if an earlier pass has refused the program, and forgets its warnings.
func (c *Case) settled() {
	c.t.Helper()
	if len(c.Report.Blockers) > 0 {
		c.t.Fatalf("an earlier pass refuses the program: %v", c.Report.Blockers)
	}
	c.Report.Warnings = nil
}

// ThroughFlow finds the graph.
func (c *Case) ThroughFlow() {
	c.Graph = new(flow.Graph)
	c.Graph.Build(c.Unit, flow.SharedBarrier{}, c.Report)
	c.settled()
}

// ThroughLift gives the exact machine.
func (c *Case) ThroughLift() {
	c.ThroughFlow()
	c.Rewrite(ir.Lifted, func(_, to *ir.Func) { c.Lifted = new(lift.Lifter).Lift(c.Unit, c.Graph, to, c.Report) })
	c.settled()
}

// ThroughSimplify recovers booleans from masks, and finds bounds.
func (c *Case) ThroughSimplify() {
	c.ThroughLift()
	var s simplify.Simplifier
	c.Rewrite(ir.Lifted, func(from, to *ir.Func) { s.Masks(from, to, c.Unit.MaskType()) })
	s.Prune(c.Func)
	new(ir.Refiner).Refine(c.Func)
}

// ThroughModel chooses the wave model.
func (c *Case) ThroughModel() {
	c.ThroughSimplify()
	c.Rewrite(ir.Modelled, func(from, to *ir.Func) { c.Choice = new(waves.Chooser).Choose(c.WavesInput(from), to) })
	c.settled()
}

// WavesInput is what the choice of a model takes.
func (c *Case) WavesInput(f *ir.Func) waves.Input {
	return waves.Input{Unit: c.Unit, Report: c.Report, Func: f, Model: c.Settings.Model, ReadsApertures: c.Lifted.ReadsApertures}
}

// ThroughResources reads a pixel shader's varyings, and binds resources.
func (c *Case) ThroughResources() {
	c.ThroughModel()
	unloaded.Check(c.Func, c.Report)
	if c.Unit.Stage.Entry == stage.PixelInputs {
		c.Rewrite(ir.Interpolated, func(from, to *ir.Func) {
			new(interpolate.Resolver).Resolve(c.Unit, from, to, interpolate.HelperLanes, c.Report)
		})
	}
	if !c.Choice.Races.Found() {
		new(ir.Refiner).Refine(c.Func)
	}
	c.Bound = new(resources.Binder).Bind(c.Unit, c.Func, c.Report)
	c.Set(c.Func, ir.Bound)
	c.settled()
}

// MemoryInput is what the lowering of memory takes.
func (c *Case) MemoryInput() memory.Input {
	return memory.Input{
		Unit: c.Unit, Report: c.Report, ReadsApertures: c.Lifted.ReadsApertures,
		Races: c.Choice.Races, Buffers: c.Bound.Buffers, OneLane: lanes.IsDirect(c.Unit, c.Choice.Layout),
	}
}

// ThroughMemory lowers the accesses.
func (c *Case) ThroughMemory() {
	c.ThroughResources()
	c.Rewrite(ir.Lowered, func(from, to *ir.Func) {
		var r ir.Rewriter
		r.Start(from, to)
		c.Lowered = new(memory.Lowerer).Lower(c.MemoryInput(), &r, r.Copy)
	})
	c.settled()
}

// ThroughLanes maps the lanes onto invocations.
func (c *Case) ThroughLanes() {
	c.ThroughMemory()
	c.Rewrite(ir.Mapped, func(from, to *ir.Func) { new(lanes.Mapper).Map(c.Unit, from, c.Schedule(), c.Choice.Layout, to) })
}

// Schedule places the values of the present function.
func (c *Case) Schedule() *ir.Schedule {
	s := new(ir.Schedule)
	s.Build(c.Func)
	return s
}

// NewFunc returns a function of one open block, for a test that makes its values itself.
func NewFunc() *ir.Func {
	f := new(ir.Func)
	f.Reset(0)
	f.Blocks = append(f.Blocks, ir.Block{Kind: ir.Exit, Loop: ir.NoBlock, Outer: ir.NoBlock})
	f.Open(0)
	return f
}
