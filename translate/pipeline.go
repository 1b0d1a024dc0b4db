package translate

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/barriers"
	"github.com/wavelift/wavelift/translate/internal/emit"
	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/interpolate"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lanes"
	"github.com/wavelift/wavelift/translate/internal/lift"
	"github.com/wavelift/wavelift/translate/internal/memory"
	"github.com/wavelift/wavelift/translate/internal/relax"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/resources"
	"github.com/wavelift/wavelift/translate/internal/rings"
	"github.com/wavelift/wavelift/translate/internal/simplify"
	"github.com/wavelift/wavelift/translate/internal/solo"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/structure"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/internal/verify"
	"github.com/wavelift/wavelift/translate/internal/waterfall"
	"github.com/wavelift/wavelift/translate/internal/waves"
	"github.com/wavelift/wavelift/translate/reflection"
)

// pipeline runs the list in passes.go on one program at a time.
type pipeline struct {
	// unit and options are the input, which no pass changes, and report is where any may add a finding.
	unit    unit.Unit
	options *Options
	role    role
	report  report.Report
	// tolerated is the number of blockers that do not end the translation yet.
	tolerated int

	// f is the present IR, and spare the storage of the next.
	f, spare *ir.Func
	results
	storage
}

// results holds what each pass hands to later ones beside the IR. Only that pass writes its field.
type results struct {
	lifted lift.Result
	// idiomatic says that the program was lifted for a lane alone, and integerMasks that it uses some mask as an integer.
	idiomatic, integerMasks bool

	waterfalls waterfall.Result
	choice     waves.Choice
	varyings   interpolate.Result
	barrier    flow.SharedBarrier
	// privateLDS is the bytes of LDS that follow each lane's scratch memory.
	privateLDS uint32
	relaxed    []reflection.Relaxation
	bound      resources.Result
	lowered    memory.Result
	module     *Result
	// fault says that a module could not be written, or failed its check.
	fault error
}

// storage is kept for the next translation. The graph, the schedule and the plan are results too.
type storage struct {
	funcs      [2]ir.Func
	graph      flow.Graph
	lifter     lift.Lifter
	simplifier simplify.Simplifier
	collapser  waterfall.Collapser
	refiner    ir.Refiner
	chooser    waves.Chooser
	unroller   solo.Unroller
	redirector rings.Redirector
	resolver   interpolate.Resolver
	barriers   barriers.Checker
	relaxer    relax.Relaxer
	exits      simplify.Exits
	binder     resources.Binder
	rewriter   ir.Rewriter
	lowerer    memory.Lowerer
	mapper     lanes.Mapper
	schedule   ir.Schedule
	plan       structure.Plan
	emitter    emit.Emitter
	checker    spirv.Checker
}

func (p *pipeline) run(prog *program.Program, o *Options, r *role) (*Result, error) {
	p.options, p.role, p.f, p.spare = o, *r, &p.funcs[0], &p.funcs[1]
	if err := settle(&p.unit, prog, o, &p.role, &p.report); err != nil {
		return nil, err
	}
	for _, caveat := range prog.Caveats {
		p.report.Warn(report.NoSite, reflection.WarnUnconfirmed, caveat)
	}
	if r.prepared == nil {
		return p.runPasses(passes[:r.passCount()])
	}
	lowering := min(len(passes)-len(loweringPasses), r.passCount())
	if !r.prepared.resume(p) {
		if _, err := p.runPasses(passes[:lowering]); err != nil {
			return nil, err
		}
		r.prepared.keep(p)
	}
	return p.runPasses(passes[lowering:r.passCount()])
}

func (p *pipeline) runPasses(list []pass) (*Result, error) {
	for i, dumps := 0, 0; i < len(list); i++ {
		pass := &list[i]
		if pass.needed != nil && !pass.needed(p) {
			continue
		}
		pass.run(p)
		if p.fault != nil {
			return nil, &MalformedError{p.fault}
		}
		if len(p.report.Blockers) > p.tolerated {
			return nil, refusal(&p.unit, p.report.Blockers)
		}
		if pass.leaves == noIR || len(p.f.Blocks) == 0 {
			continue
		}
		if dump := p.options.Dump; dump != nil {
			dumps++
			dump(fmt.Sprintf("%02d-%s.ir", dumps, pass.name), []byte(p.f.String()))
		}
		if verify.Enabled() {
			if err := p.f.Verify(pass.leaves); err != nil {
				return nil, &MalformedError{fmt.Errorf("after %s: %w", pass.name, err)}
			}
		}
	}
	return p.module, nil
}

// advance returns the present IR and the storage for a copy, which it makes the present IR.
func (p *pipeline) advance() (from, to *ir.Func) {
	p.f, p.spare = p.spare, p.f
	return p.spare, p.f
}

// release lets go of the caller's data.
func (p *pipeline) release() {
	p.unit, p.options, p.role, p.tolerated, p.results = unit.Unit{}, nil, role{}, 0, results{}
	p.report.Rewind(report.Mark{})
}

// maxKeptBytes is the size of two copies of the IR of some 100,000 instructions.
const maxKeptBytes = 64 << 20

// isWorthKeeping is false once a huge program has grown the storage, which would then be held for good.
func (p *pipeline) isWorthKeeping() bool {
	return p.funcs[0].Bytes()+p.funcs[1].Bytes() <= maxKeptBytes
}

// describe gathers what the passes found into a reflection, which the emitter completes.
func (p *pipeline) describe() reflection.Reflection {
	u, layout := &p.unit, p.choice.Layout
	out := reflection.Reflection{
		EntryPoint: emit.EntryPoint, Arch: u.Context.Arch.String(), Stage: string(u.Stage.Name), Instructions: p.graph.Instructions,
		GuestGroupSize: u.Group, GroupSize: layout.Group, PartialGroups: u.Partial, Addressing: reflection.Direct,
		Wave: p.choice.Wave, Features: slices.Clone(p.waterfalls.Features), Relaxed: p.relaxed, Bindings: p.bound.Bindings, Trace: p.bound.Trace,
		Buffers: u.Buffers, HasRanges: u.ListRanges, Ranges: p.bound.Ranges, Unlisted: p.bound.Unlisted, Key: p.bound.Key, Unbound: p.bound.Unbound,
		Warnings: make([]reflection.Warning, len(p.report.Warnings)),
	}
	out.Wave.Lanes, out.Wave.LanesPerInvocation, out.Wave.SubgroupSize = u.Wave, layout.Lanes, layout.Subgroup
	if u.Paged {
		out.Addressing = reflection.Paged
	}
	if u.Stage.Exports == stage.Pixels {
		out.Pixel = &reflection.Pixel{Inputs: p.varyings.Inputs, Linked: p.varyings.Linked}
	}
	for _, offset := range p.lifted.Traps {
		out.Traps = append(out.Traps, *u.Site(offset))
	}
	for i, w := range p.report.Warnings {
		out.Warnings[i] = reflection.Warning{Kind: w.Kind, Message: w.Message}
		if w.Site != report.NoSite {
			out.Warnings[i].At = u.Site(w.Site)
		}
	}
	return out
}
