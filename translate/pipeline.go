package translate

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/analyse"
	"github.com/wavelift/wavelift/translate/internal/emit"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/interpolate"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lanes"
	"github.com/wavelift/wavelift/translate/internal/lift"
	"github.com/wavelift/wavelift/translate/internal/memory"
	"github.com/wavelift/wavelift/translate/internal/resources"
	"github.com/wavelift/wavelift/translate/internal/simplify"
	"github.com/wavelift/wavelift/translate/internal/structure"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/internal/verify"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The place of the ID bound in a module's header, and its limit.
const (
	idBoundWord = 3
	maxIDBound  = 1<<22 - 1
)

// A pass is one step of a translation. It may record blockers, which end it.
type pass struct {
	name string
	// phase is that of the IR that it leaves.
	phase ir.Phase
	// run reports whether it changed the IR.
	run func(*pipeline) bool
}

// passes is the whole pipeline, with the reason for each one's place.
var passes = [...]pass{
	// The exact machine comes first: masks are integers and branches are the wave's.
	{"lift", ir.Lifted, (*pipeline).lift},
	// Masks can be spilled, so the spills must be undone before they can be recovered.
	{"spills", ir.Lifted, (*pipeline).spills},
	{"masks", ir.Lifted, (*pipeline).masks},
	// Recovery shows which loops leave EXEC alone; the analysis is cheaper without those phis.
	{"phis", ir.Lifted, (*pipeline).phis},
	// The model decides what each lane needs, and so which masked writes can go.
	{"model", ir.Modelled, (*pipeline).chooseModel},
	// Weights can be followed from the entry to their interpolations once the masks on them are gone.
	{"interpolate", ir.Interpolated, (*pipeline).interpolate},
	// Only now is it known which branches are left to the wave.
	{"barriers", ir.Interpolated, (*pipeline).checkBarriers},
	// It is known by now that no lane waits for another at the end of a turn. The next copy tidies up after it.
	{"exits", ir.Interpolated, (*pipeline).shortenExits},
	// Descriptors are plainest once the masks are gone, and the loads of those that are traced need no lowering.
	{"resources", ir.Bound, (*pipeline).bindResources},
	// Checks on addresses profit from all that is known by now, and need lanes still apart from invocations.
	{"memory", ir.Lowered, (*pipeline).lowerMemory},
	// Lanes that each have an invocation, and take no notice of the others, were mapped on the way.
	{"lanes", ir.Mapped, (*pipeline).mapLanes},
	// Structure is last, since it invents phis that would blind the analyses.
	{"structure", ir.Mapped, (*pipeline).structure},
}

// pipeline holds the storage of every stage, which is used again by the next translation.
type pipeline struct {
	unit    unit.Unit
	options *Options
	out     *reflection.Reflection

	// f is the present IR. A pass writes the next into spare, and swaps them.
	f, spare *ir.Func
	funcs    [2]ir.Func
	layout   lanes.Layout
	// racy says that races holds the accesses of f that must wait for other lanes.
	racy bool
	// again asks for the passes to be run from the first.
	again bool
	// dependence is why the lanes must run in step, once that is known.
	dependence analyse.Dependence

	graph      flow.Graph
	lifter     lift.Lifter
	simplifier simplify.Simplifier
	exits      simplify.Exits
	refiner    ir.Refiner
	analysis   analyse.Analysis
	resolver   interpolate.Resolver
	races      memory.Races
	binder     resources.Binder
	rewriter   ir.Rewriter
	lowerer    memory.Lowerer
	mapper     lanes.Mapper
	schedule   ir.Schedule
	plan       structure.Plan
	emitter    emit.Emitter
	checker    spirv.Checker
}

func (p *pipeline) run(prog *program.Program, o *Options) (*Result, error) {
	u := &p.unit
	if err := settle(u, prog, o); err != nil {
		return nil, err
	}
	result := &Result{}
	p.options, p.out, p.f, p.spare = o, &result.Reflection, &p.funcs[0], &p.funcs[1]
	p.graph.OneBarrier, p.dependence = false, analyse.Dependence{}
	for i := 0; i < len(passes); i++ {
		pass := passes[i]
		p.again = false
		changed := pass.run(p)
		if p.again {
			i, p.out.Wave = -1, reflection.Wave{}
		}
		if len(u.Blockers) > 0 {
			return nil, refusal(u)
		}
		if changed && o.Dump != nil {
			o.Dump(fmt.Sprintf("%02d-%s.ir", i+1, pass.name), []byte(p.f.String()))
		}
		if pass.phase == ir.Lowered && lanes.IsDirect(u, p.layout) {
			pass.phase = ir.Mapped
		}
		if changed && verify.Enabled() {
			if err := p.f.Verify(pass.phase); err != nil {
				return nil, &MalformedError{fmt.Errorf("after %s: %w", pass.name, err)}
			}
		}
	}

	in := emit.Input{Unit: u, Func: p.f, Schedule: &p.schedule, Plan: &p.plan, Layout: p.layout}
	if o.Debug {
		in.Listed = p.graph.Offsets(u)
	}
	words, err := p.emitter.Emit(in, p.out)
	if err == nil {
		err = p.checker.Check(words)
	}
	if err != nil {
		return nil, &MalformedError{err}
	}
	if result.Words = words; words[idBoundWord] > maxIDBound {
		u.Refuse(unit.NoSite, fmt.Sprintf("its module needs more than %d IDs, SPIR-V's limit", maxIDBound))
	}
	if p.describe(); len(u.Blockers) > 0 {
		return nil, refusal(u)
	}
	return result, nil
}

// release lets go of the caller's data.
func (p *pipeline) release() {
	p.unit = unit.Unit{Blockers: p.unit.Blockers[:0]}
	p.options, p.out = nil, nil
}

func (p *pipeline) swap() bool {
	p.f, p.spare = p.spare, p.f
	return true
}

func (p *pipeline) lift() bool {
	if refuseStage(&p.unit) || !p.graph.Build(&p.unit) {
		return false
	}
	if p.options.Dump != nil {
		p.options.Dump("00-flow.dot", p.graph.Graphviz(&p.unit))
	}
	p.lifter.Lift(&p.unit, &p.graph, p.f)
	return true
}

func (p *pipeline) spills() bool {
	if !simplify.HasSpills(p.f) {
		return false
	}
	p.simplifier.Spills(p.f, p.spare)
	return p.swap()
}

func (p *pipeline) masks() bool {
	if !simplify.HasMasks(p.f) {
		return false
	}
	maskType := ir.I32
	if p.unit.Wave == 64 {
		maskType = ir.I64
	}
	p.simplifier.Masks(p.f, p.spare, maskType)
	return p.swap()
}

func (p *pipeline) phis() bool {
	if !p.simplifier.HasNeedlessPhis(p.f) {
		return false
	}
	p.simplifier.Phis(p.f, p.spare)
	return p.swap()
}

func (p *pipeline) shortenExits() bool { return p.layout.Sharers == 0 && p.exits.Shorten(p.f) }

func (p *pipeline) bindResources() bool { return p.binder.Bind(&p.unit, p.f, p.out) }

func (p *pipeline) lowerMemory() bool {
	var races *memory.Races
	if p.racy {
		races = &p.races
	} else {
		p.refiner.Refine(p.f)
	}
	var direct *lanes.Mapper
	if p.rewriter.Start(p.f, p.spare); lanes.IsDirect(&p.unit, p.layout) {
		direct = &p.mapper
		direct.StartDirect(&p.unit, &p.rewriter, p.layout)
	}
	p.lowerer.Lower(&p.unit, &p.rewriter, races, direct)
	return p.swap()
}

func (p *pipeline) mapLanes() bool {
	if lanes.IsDirect(&p.unit, p.layout) {
		return false
	}
	p.schedule.Build(p.f)
	p.mapper.Map(&p.unit, p.f, &p.schedule, p.layout, p.spare)
	return p.swap()
}

func (p *pipeline) structure() bool {
	p.schedule.Build(p.f)
	if at, ok := p.plan.Build(p.f, &p.schedule); !ok {
		p.unit.Refuse(p.f.Blocks[at].Site, fmt.Sprintf("branches nest more than %d deep, the limit", structure.MaxDepth))
	}
	return false
}

// describe completes the reflection, and refuses a module that the device could not run.
func (p *pipeline) describe() {
	u, out := &p.unit, p.out
	out.EntryPoint, out.Arch, out.Stage = emit.EntryPoint, u.Context.Arch.String(), string(u.Context.Stage)
	out.Instructions, out.GuestGroupSize, out.GroupSize = p.graph.Instructions, u.Group, p.layout.Group
	out.Wave.Lanes, out.Wave.LanesPerInvocation, out.Wave.SubgroupSize = u.Wave, p.layout.Lanes, p.layout.Subgroup
	out.PartialGroups = u.Partial
	if out.Addressing = reflection.Direct; u.Paged {
		out.Addressing = reflection.Paged
	}
	if out.Warnings = u.Warnings; out.Warnings == nil {
		out.Warnings = []reflection.Warning{}
	}
	if limit := u.Device.WorkgroupBytes; limit != 0 && out.WorkgroupBytes > limit {
		u.Refuse(unit.NoSite, fmt.Sprintf("it needs %d bytes of workgroup memory, and the device has %d", out.WorkgroupBytes, limit))
	}
	for _, f := range out.Features {
		if u.Device.Features != nil && !slices.Contains(u.Device.Features, f) {
			u.Refuse(unit.NoSite, fmt.Sprintf("it needs %s, which the device lacks", f))
		}
	}
}
