package translate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Draw is the programs of a draw, and what the host asks of its plan.
type Draw struct {
	// Programs has the stages before the rasterizer in order, and then the pixel shader if there is one.
	Programs []*program.Program `c:"-"`
	// Snapshots has one for each of the first programs, in the place of [Options.Snapshot].
	Snapshots []reflection.Snapshot `c:"-"`
	// Topology is that of the draw. If empty, it is what the contexts say, or else triangles.
	Topology program.Topology
	// Avoid lists the fast paths that are not to be taken.
	Avoid []plan.Path
	// BudgetBytes limits the work memory of a batch. Zero means 64 MiB, and no more than 256 MiB is ever used.
	BudgetBytes uint64
}

// ProgramError says which of a draw's programs could not be translated.
type ProgramError struct {
	// Program is its place in [Draw.Programs].
	Program int
	Stage   program.Stage
	Err     error
}

func (e *ProgramError) Error() string { return fmt.Sprintf("the %s shader: %v", e.Stage, e.Err) }
func (e *ProgramError) Unwrap() error { return e.Err }

// PlanDraw translates all the programs of a draw, and says how to run them.
// It takes each fast path that the device allows and that is proved exact. The general path needs only compute and vertex shaders.
//
// The options hold for every module, but for Snapshot, Varyings, Points and Lines, which follow from the draw. The modules
// of a pass take up to three descriptor sets from Set on, and share the push constants from PushOffset on.
//
// The errors are those of [Translate]. One that concerns a single program is wrapped in a [*ProgramError].
func PlanDraw(d Draw, o Options) (*plan.Plan, error) {
	p := planner{Draw: d, options: o}
	if err := p.check(); err != nil {
		return nil, err
	}
	if err := p.build(); err != nil {
		return nil, err
	}
	return &p.out, nil
}

func drawError(option, format string, args ...any) error {
	return &OptionError{option, fmt.Sprintf(format, args...)}
}

// check holds the programs to each other, and settles the topology.
func (p *planner) check() error {
	if slices.Contains(p.Programs, nil) || len(p.Programs) == 0 {
		return drawError("programs", "one is missing")
	}
	var stages []program.Stage
	for i, prog := range p.Programs {
		context := prog.Context
		if context.Origin = nil; context.Validate() != nil {
			return &ProgramError{i, context.Stage, &OptionError{"context", context.Validate().Error()}}
		}
		stages = append(stages, context.Stage)
	}
	if p.last = len(stages) - 1; stages[p.last] == program.StagePixel {
		p.last--
	}
	first := &p.Programs[0].Context
	switch {
	case first.Feeder() == "":
		return drawError("programs", "a draw starts with a stage before the rasterizer, but %s is a %s shader", p.Programs[0].Name, first.Stage)
	case first.Pipeline == nil && p.last > 0:
		return drawError("programs", "their stages are %v, but a %s shader without a pipeline object is followed only by a pixel shader", stages, first.Stage)
	case first.Pipeline != nil && !slices.Equal(first.Pipeline.Stages, stages[:p.last+1]):
		return drawError("programs", "their stages are %v, but the pipeline has %v, in that order", stages, first.Pipeline.Stages)
	case len(p.Snapshots) > len(p.Programs):
		return drawError("snapshots", "there are %d for %d programs", len(p.Snapshots), len(p.Programs))
	}
	for _, prog := range p.Programs[1 : p.last+1] {
		if prog.Context.Arch != first.Arch || !reflect.DeepEqual(prog.Context.Pipeline, first.Pipeline) {
			return drawError("programs", "the %s and %s shaders differ in their architecture or their pipeline object", first.Stage, prog.Context.Stage)
		}
	}
	for _, path := range p.Avoid {
		if !slices.Contains(plan.FastPaths(), path) {
			return drawError("paths", "%q is none of %v", path, plan.FastPaths())
		}
	}
	if err := p.takeList(); err != nil {
		return err
	}
	return p.checkTopology(&p.Programs[0].Context)
}

func (p *planner) checkTopology(first *program.Context) error {
	own := inputTopology(first)
	p.Topology = cmp.Or(p.Topology, own, program.Triangles)
	p.out.Corners, p.out.Step = p.Topology.Corners(), p.Topology.Step()
	switch {
	case own == program.Patches && p.Topology == own:
		p.out.Corners, p.out.Step = first.Pipeline.Tessellation.InputPoints, first.Pipeline.Tessellation.InputPoints
	case own != "" && (own.Corners() != p.out.Corners || own == program.Patches):
		return drawError("topology", "the draw is of %s, but %s takes %s", p.Topology, p.Programs[0].Name, own)
	case p.out.Corners == 0 || first.Vertex != nil && p.out.Corners > program.Triangles.Corners():
		return drawError("topology", "%q is none that a vertex shader is drawn with", p.Topology)
	}
	return nil
}
