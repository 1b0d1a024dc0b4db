package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// Draw is [Runner.DrawAll] for a vertex or primitive shader and a pixel shader, which may be nil.
// A primitive shader becomes a mesh shader if the device has those, unless the draw has paths to avoid.
// An error of the translator is returned as it is.
func (r *Runner) Draw(ctx context.Context, vertex, pixel *program.Program, job *Job, o translate.Options) (*Result, error) {
	programs := []*program.Program{vertex}
	switch {
	case vertex.Context.Vertex == nil && vertex.Context.Primitive == nil:
		return nil, badJob("a draw starts with a vertex or primitive shader, but %s is a %s shader", vertex.Name, vertex.Context.Stage)
	case pixel != nil && pixel.Context.Pixel == nil:
		return nil, badJob("a draw ends with a pixel shader, but %s is a %s shader", pixel.Name, pixel.Context.Stage)
	case pixel != nil:
		programs = append(programs, pixel)
	}
	if job.Draw != nil && job.Draw.Avoid == nil && slices.Contains(r.deviceOptions(o).Device.Features, reflection.MeshShader) {
		own, draw := *job, *job.Draw
		job, own.Draw, draw.Avoid = &own, &draw, []plan.Path{plan.VertexPath}
	}
	result, err := r.DrawAll(ctx, programs, job, o)
	if named, ok := errors.AsType[*translate.ProgramError](err); ok {
		err = named.Err
	}
	return result, err
}

// DrawAll plans a job's draw for the device, and runs the plan. The programs are in the order of
// [translate.Draw], and the snapshot in o is the first's. An error of the translator is returned as it is.
func (r *Runner) DrawAll(ctx context.Context, programs []*program.Program, job *Job, o translate.Options) (*Result, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	if job.Draw == nil {
		return nil, badJob("it has no draw")
	}
	p := &planned{job: job, programs: programs, options: r.deviceOptions(o), known: map[role]*stage{}}
	p.options.Set, p.options.PushOffset = 0, 0
	numbers := map[texel.Number]reflection.ColorNumber{texel.Uint: reflection.ColorUint, texel.Sint: reflection.ColorSint}
	for i, t := range job.Draw.Targets {
		if t.Format != "" {
			p.options.Colors[i] = cmp.Or(numbers[texel.Known(t.Format).Number], reflection.ColorFloat)
		}
	}
	if err := p.launch(); err != nil {
		return nil, err
	}
	return r.replay(ctx, job, p.current, func(a *attempt) error { return a.draw(p) })
}

// planned is a draw's plan, with what has been learnt about each program's descriptors.
type planned struct {
	job      *Job
	programs []*program.Program
	options  translate.Options
	// launches and learnt have an entry for each program. Of the options only the snapshot counts.
	launches []*launch
	learnt   []translate.Options

	*plan.Plan
	// stages has one for each of the plan's modules, and known those of all plans so far.
	stages []*stage
	known  map[role]*stage
}

// A role tells a plan's modules apart, and finds one again in the next plan.
type role struct {
	program int32
	stage   plan.Stage
	name    string
}

var hostStages = map[plan.Stage]vulkan.Stages{
	plan.Compute: vulkan.ComputeStage, plan.Vertex: vulkan.VertexStage, plan.Control: vulkan.ControlStage, plan.Evaluation: vulkan.EvaluationStage,
	plan.Geometry: vulkan.GeometryStage, plan.Mesh: vulkan.MeshStage, plan.Fragment: vulkan.FragmentStage,
}

// launch gives each program its user data.
func (p *planned) launch() error {
	d := p.job.Draw
	if len(p.programs) == 0 || slices.Contains(p.programs, nil) {
		return badJob("a program of the draw is missing")
	}
	for _, name := range slices.Sorted(maps.Keys(d.Stages)) {
		if !slices.ContainsFunc(p.programs, func(other *program.Program) bool { return other.Context.Stage == name }) {
			return badJob("it has arguments for a %q stage, which the draw does not have", name)
		}
	}
	for i, prog := range p.programs {
		args := d.Stages[prog.Context.Stage].Args
		switch {
		case args != nil && (i == 0 && p.job.Args != nil || prog.Context.Pixel != nil && d.PixelArgs != nil):
			return badJob("it has two lists of arguments for the %s stage", prog.Context.Stage)
		case args != nil:
		case prog.Context.Pixel != nil:
			args = d.PixelArgs
		case i == 0:
			args = p.job.Args
		}
		l, err := newStageLaunch(prog, p.job, args)
		if err != nil {
			return err
		}
		p.launches = append(p.launches, l)
	}
	p.learnt = make([]translate.Options, len(p.programs))
	p.learnt[0].Snapshot = p.options.Snapshot
	return nil
}

// current returns the stages of a plan for all that is known of the descriptors.
func (p *planned) current() ([]*stage, error) {
	if p.Plan != nil && !slices.ContainsFunc(p.stages, func(s *stage) bool { return s.Words == nil }) {
		return p.stages, nil
	}
	d := translate.Draw{Programs: p.programs, Topology: p.job.Draw.Topology, Avoid: p.job.Draw.Avoid, BudgetBytes: p.job.Draw.BudgetBytes}
	for _, o := range p.learnt {
		d.Snapshots = append(d.Snapshots, o.Snapshot)
	}
	var err error
	if p.Plan, err = translate.PlanDraw(d, p.options); err != nil {
		// What is wrong with the draw as a whole is the job's fault.
		if _, named := errors.AsType[*translate.ProgramError](err); !named && isOptionError(err) {
			err = badJob("%w", err)
		}
		return nil, err
	}
	p.stages = make([]*stage, len(p.Modules))
	for n, pass := range p.Passes {
		for _, i := range pass.Modules {
			p.stages[i] = p.stageOf(&p.Modules[i])
			p.stages[i].pass, p.stages[i].plan = n, p.Plan
		}
	}
	return p.stages, nil
}

func isOptionError(err error) bool {
	_, is := errors.AsType[*translate.OptionError](err)
	return is
}

func (p *planned) stageOf(m *plan.Module) *stage {
	key := role{m.Program, m.Stage, m.Reflection.Stage}
	s := p.known[key]
	if s == nil {
		fixed := &program.Program{Name: m.Reflection.Stage, Context: program.Context{Arch: p.programs[0].Context.Arch}}
		if s = (&stage{launch: &launch{Program: fixed, job: &Job{Draw: p.job.Draw}}, stages: hostStages[m.Stage]}); m.Program != plan.NoProgram {
			s.launch, s.options = p.launches[m.Program], &p.learnt[m.Program]
		}
		p.known[key] = s
	}
	s.checked = s.checked && slices.Equal(s.Words, m.Words)
	s.Module = Module{m.Words, m.Reflection}
	return s
}
