package translate

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/translate/internal/emit"
	"github.com/wavelift/wavelift/translate/internal/helper"
	"github.com/wavelift/wavelift/translate/internal/interpolate"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lanes"
	"github.com/wavelift/wavelift/translate/internal/memory"
	"github.com/wavelift/wavelift/translate/internal/privatelds"
	"github.com/wavelift/wavelift/translate/internal/simplify"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/structure"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/internal/unloaded"
	"github.com/wavelift/wavelift/translate/internal/waves"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A pass is one step of a translation. Its method takes its inputs from the
// results of the passes before it, and keeps its own. A blocker ends the translation after it.
type pass struct {
	name string
	// needed says whether the program at hand needs the pass. If it is nil, all do.
	needed func(*pipeline) bool
	run    func(*pipeline)
	// leaves is the phase of the IR that it makes or edits, or noIR.
	leaves ir.Phase
}

const noIR ir.Phase = 0

// passes is the whole pipeline. Each runs once at most, in this order, for the reason given.
var passes = slices.Concat(
	analysisPasses,
	// Only now is it known which branches are the wave's own, and so whether waves can part ways.
	[]pass{{"barriers", nil, (*pipeline).checkBarriers, noIR}},
	// A shared barrier gives the program another flow graph, so all that was derived from the first is made again.
	onlyIf((*pipeline).sharesBarrier, analysisPasses),
	loweringPasses,
)

// analysisPasses take machine code to IR that suits a wave model.
var analysisPasses = []pass{
	{"flow", nil, (*pipeline).findFlow, noIR},
	// Most shaders use EXEC only in a few idioms, and are lifted straight to what the passes up to the model would leave of them.
	{"lift", (*pipeline).mayTakeIdioms, (*pipeline).liftAlone, ir.Modelled},
	// For the rest the exact machine comes first: masks are integers, and the whole wave takes each branch.
	{"lift", (*pipeline).needsProof, (*pipeline).lift, ir.Lifted},
	// Masks can be spilled to lanes, so the spills must be undone before booleans can be recovered from them.
	{"spills", (*pipeline).hasSpills, (*pipeline).undoSpills, ir.Lifted},
	// The lifter keeps most masks as booleans. Only with the dead values gone does it show whether any is an integer.
	{"prune", (*pipeline).needsProof, (*pipeline).prune, ir.Lifted},
	{"masks", (*pipeline).hasMasks, (*pipeline).recoverMasks, ir.Lifted},
	// A waterfall shows in the booleans, and would keep the lanes in step.
	{"waterfalls", (*pipeline).hasWaterfalls, (*pipeline).collapseWaterfalls, ir.Lifted},
	// A copy after the model would renumber the accesses that it has found to race.
	{"relax", (*pipeline).mayRelax, (*pipeline).relax, ir.Lifted | ir.Modelled},
	// The proof needs to know which loop phis are uniform.
	{"bounds", (*pipeline).needsProof, (*pipeline).refineBounds, noIR},
	// Needs the booleans, which fold where the masks would not, and leaves the model nothing across lanes.
	{"solo", (*pipeline).runsWholePrimitive, (*pipeline).unrollLanes, ir.Lifted},
	// The model decides what each lane needs, and so which masked writes can go.
	{"model", (*pipeline).needsProof, (*pipeline).chooseModel, ir.Modelled},
	// The model has dropped what no lane needs, which takes most harmless reads of registers that nothing loaded with it.
	{"unloaded", (*pipeline).readsUnloaded, (*pipeline).checkUnloaded, ir.Modelled},
	// An address in LDS shows its lane once the masks on it are gone.
	{"private-lds", (*pipeline).hasPrivateLDS, (*pipeline).placeLDS, ir.Modelled},
	// With the masks gone, only what really comes from a ring's offset seems to.
	{"rings", (*pipeline).hasRings, (*pipeline).redirectRings, ir.Modelled},
	// Weights can be followed from the entry to their interpolations once the masks on them are gone.
	{"interpolate", (*pipeline).hasWeights, (*pipeline).interpolate, ir.Interpolated},
}

// loweringPasses take that IR to a module.
var loweringPasses = []pass{
	// Needs the wave model: a lane may break out of a loop early only if it runs alone.
	{"exits", (*pipeline).lanesRunAlone, (*pipeline).shortenExits, ir.Interpolated},
	// Range checks fold where addresses have bounds. The search for races has left those of a function that has any.
	{"bounds", (*pipeline).hasNoRaces, (*pipeline).refineBounds, noIR},
	// Descriptors are plainest once the masks are gone, and the loads of those that are traced need no lowering.
	{"resources", nil, (*pipeline).bindResources, ir.Bound},
	// Memory comes before lanes, since an access is checked once for all the lanes that an invocation holds.
	{"memory", (*pipeline).mapsBySchedule, (*pipeline).lowerMemory, ir.Lowered},
	{"lanes", (*pipeline).mapsBySchedule, (*pipeline).mapLanes, ir.Mapped},
	// Where each lane has an invocation of its own, both passes go value by value, and one copy serves the two.
	{"memory-and-lanes", (*pipeline).mapsDirectly, (*pipeline).lowerAndMap, ir.Mapped},
	// Structure is last, since it invents phis that would blind the analyses.
	{"structure", nil, (*pipeline).structure, noIR},
	{"emit", nil, (*pipeline).emit, noIR},
	{"check", nil, (*pipeline).check, noIR},
}

// onlyIf returns passes that run only where a condition holds.
func onlyIf(condition func(*pipeline) bool, some []pass) []pass {
	some = slices.Clone(some)
	for i, original := range some {
		some[i].needed = func(p *pipeline) bool { return condition(p) && (original.needed == nil || original.needed(p)) }
	}
	return some
}

func (p *pipeline) findFlow() {
	if p.graph.Build(&p.unit, p.barrier, &p.report) {
		if p.options.Dump != nil {
			p.options.Dump("00-flow.dot", p.graph.Graphviz(&p.unit))
		}
		// The lifter is to list its blockers beside those of the instructions that cannot be decoded.
		p.tolerated = len(p.report.Blockers)
	}
}

// mayTakeIdioms is false if the caller has asked for a model, which is then proved the long way.
func (p *pipeline) mayTakeIdioms() bool {
	return p.tolerated == 0 && p.unit.StandsAlone() && (p.options.Model == "" || p.options.Model == reflection.Auto)
}

// liftAlone leaves no IR and no finding if the program turns out to need more.
func (p *pipeline) liftAlone() {
	start := p.report.Mark()
	p.lifted, p.idiomatic = p.lifter.LiftAlone(&p.unit, &p.graph, p.f, &p.report)
	if p.idiomatic = p.idiomatic && len(p.report.Blockers) == 0 && p.lifter.HoldsAlone(p.simplifier.Prune(p.f)); p.idiomatic {
		p.choice, p.idiomatic = p.chooser.Confirm(p.wavesInput(p.f))
	}
	if !p.idiomatic {
		p.report.Rewind(start)
		p.f.Reset(0)
	}
}

func (p *pipeline) needsProof() bool { return !p.idiomatic }

func (p *pipeline) lift() {
	p.lifted, p.tolerated = p.lifter.Lift(&p.unit, &p.graph, p.f, &p.report), 0
}

func (p *pipeline) hasSpills() bool { return simplify.HasSpills(p.f) }
func (p *pipeline) undoSpills()     { p.simplifier.Spills(p.advance()) }

func (p *pipeline) prune()         { p.integerMasks = p.simplifier.Prune(p.f).HasAny(ir.Ballot, ir.LaneBit) }
func (p *pipeline) hasMasks() bool { return p.integerMasks }

func (p *pipeline) recoverMasks() {
	from, to := p.advance()
	p.simplifier.Masks(from, to, p.unit.MaskType())
	// Recovery shows which loops leave EXEC alone, and the proof is cheaper without those phis.
	p.simplifier.Prune(to)
}

func (p *pipeline) hasWaterfalls() bool { return p.needsProof() && p.collapser.Find(&p.unit, p.f) }

func (p *pipeline) collapseWaterfalls() {
	from, to := p.advance()
	p.waterfalls = p.collapser.Collapse(&p.unit, from, to)
}

func (p *pipeline) refineBounds() { p.refiner.Refine(p.f) }

func (p *pipeline) chooseModel() {
	from, to := p.advance()
	p.choice = p.chooser.Choose(p.wavesInput(from), to)
}

func (p *pipeline) wavesInput(f *ir.Func) waves.Input {
	return waves.Input{
		Unit: &p.unit, Report: &p.report, Func: f,
		Model: p.options.Model, ReadsApertures: p.lifted.ReadsApertures, Known: p.choice.Dependence,
	}
}

func (p *pipeline) readsUnloaded() bool { return p.lifted.ReadsUnloaded }
func (p *pipeline) checkUnloaded()      { unloaded.Check(p.f, &p.report) }

func (p *pipeline) hasPrivateLDS() bool { return p.lifted.PrivateLDS }

func (p *pipeline) placeLDS() {
	from, to := p.advance()
	p.privateLDS = privatelds.Place(&p.unit, from, to, &p.rewriter, &p.report)
}

func (p *pipeline) hasWeights() bool { return p.unit.Stage.Entry == stage.PixelInputs }

func (p *pipeline) interpolate() {
	holdsFor := interpolate.HelperLanes
	if p.choice.Layout.Lanes > 1 {
		holdsFor = interpolate.AbsentLanes
	} else if p.choice.SkipsHelpers {
		holdsFor = interpolate.CoveredLanes
	}
	from, to := p.advance()
	p.varyings = p.resolver.Resolve(&p.unit, from, to, holdsFor, &p.report)
}

func (p *pipeline) checkBarriers()      { p.barrier = p.barriers.Check(&p.unit, &p.graph, p.f) }
func (p *pipeline) sharesBarrier() bool { return p.barrier.Wanted }

func (p *pipeline) mayRelax() bool { return p.unit.Relaxed }

func (p *pipeline) relax() {
	from, to := p.advance()
	p.relaxed = p.relaxer.Relax(&p.unit, from, to)
}

func (p *pipeline) lanesRunAlone() bool { return p.choice.Layout.Sharers == 0 }
func (p *pipeline) shortenExits()       { p.exits.Shorten(p.f) }

func (p *pipeline) bindResources() {
	p.bound = p.binder.Bind(&p.unit, p.f, &p.report)
	p.waterfalls.Confirm(p.f, &p.report)
}

func (p *pipeline) hasNoRaces() bool { return !p.choice.Races.Found() }

// layout is where the lanes are. Under a shared barrier, the function itself sees to the waves that a partial workgroup lacks.
func (p *pipeline) layout() lanes.Layout {
	layout := p.choice.Layout
	layout.AllWaves = p.barrier.Wanted
	return layout
}

func (p *pipeline) mapsDirectly() bool   { return lanes.IsDirect(&p.unit, p.choice.Layout) }
func (p *pipeline) mapsBySchedule() bool { return !p.mapsDirectly() }

func (p *pipeline) memoryInput() memory.Input {
	return memory.Input{
		Unit: &p.unit, Report: &p.report, ReadsApertures: p.lifted.ReadsApertures, Polls: p.barrier.Polls,
		Races: p.choice.Races, Buffers: p.bound.Buffers, OneLane: p.mapsDirectly(), PrivateLDS: p.privateLDS,
	}
}

func (p *pipeline) lowerMemory() {
	p.rewriter.Start(p.advance())
	p.lowered = p.lowerer.Lower(p.memoryInput(), &p.rewriter, p.rewriter.Copy)
}

func (p *pipeline) mapLanes() {
	from, to := p.advance()
	p.schedule.Build(from)
	p.mapper.Map(&p.unit, from, &p.schedule, p.layout(), to)
}

func (p *pipeline) lowerAndMap() {
	p.rewriter.Start(p.advance())
	p.mapper.StartDirect(&p.unit, &p.rewriter, p.layout())
	p.lowered = p.lowerer.Lower(p.memoryInput(), &p.rewriter, p.mapper.Direct)
}

func (p *pipeline) structure() {
	p.schedule.Build(p.f)
	if at, ok := p.plan.Build(p.f, &p.schedule); !ok {
		p.report.Refuse(p.f.Blocks[at].Site, fmt.Sprintf("branches nest more than %d deep, the limit", structure.MaxDepth))
	}
}

func (p *pipeline) emit() {
	in := emit.Input{
		Unit: &p.unit, Func: p.f, Schedule: &p.schedule, Plan: &p.plan, Layout: p.layout(), LocalBarriers: p.lowered.LocalBarriers,
		PrivateLDS: p.privateLDS, CountsInRounds: p.graph.CountsInRounds,
	}
	if p.options.Debug {
		in.Listed = p.graph.Offsets(&p.unit)
	}
	// Only the module tells how much workgroup memory it needs beside LDS, so one that needs too much is written again.
	for _, in.LDSInBuffer = range [...]bool{false, true} {
		p.module = &Result{Reflection: p.describe()}
		p.module.Words, p.fault = p.emitter.Emit(in, &p.module.Reflection)
		if limit := p.unit.Device.WorkgroupBytes; limit == 0 || p.module.Reflection.WorkgroupBytes <= limit || p.unit.LDSBytes == 0 {
			return
		}
	}
}

// check holds the module to SPIR-V's rules, adds its helper stages, and refuses one that the device could not run.
func (p *pipeline) check() {
	p.fault = p.checker.Check(p.module.Words)
	if p.fault == nil && p.unit.Helpers != unit.NoHelpers {
		p.fault = helper.Write(&p.unit, &p.module.Reflection)
	}
	checkDevice(&p.unit, &p.module.Reflection, &p.report)
}
