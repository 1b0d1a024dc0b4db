package translate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/fixed"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A planner works from the rasterizer back, since each stage decides what the one before must give it.
type planner struct {
	Draw
	options Options
	// last is the place of the last program before the rasterizer.
	last int
	// common is what the roles of all modules share.
	common role
	// pixel has the pixel shader's module, if there is one, and pushEnd where its push constants end.
	pixel   []plan.Module
	pushEnd uint32
	out     plan.Plan
}

// A step is a pass with its modules.
type step struct {
	plan.Pass
	modules []plan.Module
	// rings has the size of the buffers that the pass makes.
	rings map[ir.Ring]plan.Amount
	// An indirect pass has a count of each for every group of the tessellator's primitives.
	group, each uint32
	paths       []plan.Path
}

// The descriptor sets of a pass, after the first that the host allows.
const firstSet, pixelSet, geometrySet = 0, 1, 2

var planStages = [stage.NumHosts]plan.Stage{
	stage.HostCompute: plan.Compute, stage.HostFragment: plan.Fragment, stage.HostVertex: plan.Vertex,
	stage.HostMesh: plan.Mesh, stage.HostEvaluation: plan.Evaluation, stage.HostGeometry: plan.Geometry,
}

type translator func(*program.Program, *Options, *role) (*Result, error)

// module translates a program for one of the host's stages, with its push constants from an offset on.
func (p *planner) module(with translator, i int, r *role, set, pushOffset uint32) (plan.Module, error) {
	prog, o := p.Programs[i], p.options
	o.Set, o.PushOffset, o.Snapshot = o.Set+set, pushOffset, nil
	if i < len(p.Snapshots) {
		o.Snapshot = p.Snapshots[i]
	}
	if dump := o.Dump; dump != nil {
		o.Dump = func(name string, text []byte) {
			dump(string(prog.Context.Stage)+"-"+string(planStages[r.host])+"-"+name, text)
		}
	}
	if r.host == stage.HostFragment {
		// The stages before it get at least half of the push constants.
		end := cmp.Or(o.Device.PushConstantBytes, 128)
		o.Device.PushConstantBytes = end - (end-min(pushOffset, end))/2&^3
	}
	result, err := with(prog, &o, r)
	if err != nil {
		return plan.Module{}, &ProgramError{i, prog.Context.Stage, err}
	}
	m := plan.Module{Stage: planStages[r.host], Program: int32(i)}
	if result != nil {
		m.Words, m.Reflection = result.Words, result.Reflection
	}
	return m, nil
}

// pushAfter returns where the push constants of a module that started at an offset end.
func pushAfter(m *plan.Module, offset uint32) uint32 {
	if parameters := &m.Reflection.Parameters; !parameters.Uniform {
		return offset + 4*uint32(len(parameters.Words))
	}
	return offset
}

// fixedModule completes a module of package fixed.
func (p *planner) fixedModule(s plan.Stage, m fixed.Module, err error) (plan.Module, error) {
	out := plan.Module{Stage: s, Program: plan.NoProgram, Words: m.Words, Reflection: m.Reflection}
	out.Reflection.Arch, out.Reflection.Addressing = p.Programs[0].Context.Arch.String(), cmp.Or(p.options.Addressing, reflection.Direct)
	switch limit := cmp.Or(p.options.Device.PushConstantBytes, 128); {
	case err != nil:
		return out, &MalformedError{err}
	case pushAfter(&out, m.Reflection.Parameters.PushOffset) > limit:
		return out, optionError("push offset", "%d leaves the tessellator too few of the %d bytes of push constants", p.options.PushOffset, limit)
	}
	for _, f := range m.Reflection.Features {
		if !p.options.Device.allows(f) {
			return out, declined(p.Programs[0], "it needs "+string(f)+", which the device lacks")
		}
	}
	return out, nil
}

func (p *planner) pipeline() program.Pipeline {
	return *cmp.Or(p.Programs[0].Context.Pipeline, new(program.Pipeline))
}

func (p *planner) build() error {
	p.common.topology, p.pushEnd = p.Topology, p.options.PushOffset
	p.common.streamsOut = streamsOut(&p.Programs[p.last].Context)
	p.options.Varyings, p.options.Points, p.options.Lines = []reflection.Varying{}, false, false
	hull := slices.Index(p.pipeline().Stages, program.StageHull)
	for _, prog := range p.Programs[:hull+1] {
		p.common.controlBytes = max(p.common.controlBytes, alignUp(prog.Context.LDSBytes, ldsGranule))
	}
	if hull >= 0 {
		// A control shader has no other way to its parameters, so the first push constants are kept for it.
		p.pushEnd += fixed.ControlPushBytes
	}
	if p.last+1 < len(p.Programs) {
		m, err := p.module(translateAs, p.last+1, role{}.on(stage.HostFragment), pixelSet, p.pushEnd)
		if err != nil {
			return err
		}
		p.pixel, p.pushEnd = []plan.Module{m}, pushAfter(&m, p.pushEnd)
		p.options.Varyings = append(p.options.Varyings, m.Reflection.Pixel.Inputs...)
	}
	steps, err := p.lastStages()
	if err == nil && hull >= 0 {
		steps, err = p.tessellate(steps, hull)
	}
	if err != nil {
		return err
	}
	return p.assemble(steps)
}

// try takes a fast path, unless the host avoids it or it is refused. It then returns no steps.
func (p *planner) try(path plan.Path, needs reflection.Feature, build func() ([]step, error)) ([]step, error) {
	reason := "the host avoids it"
	if needs != "" && !p.options.Device.allows(needs) {
		reason = "the device lacks " + string(needs)
	} else if !slices.Contains(p.Avoid, path) {
		steps, err := build()
		why, refused := errors.AsType[*RefusedError](err)
		if !refused {
			if err == nil {
				steps[0].paths = append(steps[0].paths, path)
			}
			return steps, err
		}
		reason = why.Blockers[0].String()
	}
	if !slices.ContainsFunc(p.out.Declined, func(d plan.Declined) bool { return d.Path == path }) {
		p.out.Declined = append(p.out.Declined, plan.Declined{Path: path, Reason: reason})
	}
	return nil, nil
}

// lastStages plans all that follows the tessellator, or the whole of a draw without one.
func (p *planner) lastStages() ([]step, error) {
	switch c := &p.Programs[p.last].Context; {
	case c.Copy != nil:
		if steps, err := p.try(plan.GeometryPath, reflection.GeometryShader, p.hostGeometry); steps != nil || err != nil {
			return steps, err
		}
		return p.computeGeometry()
	case c.Primitive != nil:
		steps, err := p.try(plan.VertexPath, "", func() ([]step, error) { return p.drawVertices(asVertex, p.last, p.pushEnd) })
		if steps == nil && err == nil {
			steps, err = p.try(plan.MeshPath, reflection.MeshShader, p.mesh)
		}
		if steps != nil || err != nil {
			return steps, err
		}
		return p.computePrimitive()
	}
	return p.drawVertices(translateAs, p.last, p.pushEnd)
}

// drawVertices plans a draw in which the host runs a program for each vertex, or each point of a domain.
func (p *planner) drawVertices(with translator, i int, pushOffset uint32) ([]step, error) {
	t := p.pipeline().Tessellation
	if t != nil {
		steps, err := p.try(plan.TessellatorPath, reflection.TessellationShader, func() ([]step, error) { return p.hostTessellator(with, i, pushOffset) })
		if steps != nil || err != nil {
			return steps, err
		}
	}
	m, err := p.module(with, i, p.common.on(stage.HostVertex), firstSet, pushOffset)
	s := step{Pass: plan.Pass{Command: plan.GuestDraw, Topology: string(p.Topology)}, modules: []plan.Module{m}}
	switch v := m.Reflection.Vertex; {
	case t != nil:
		list := t.Topology.List()
		s.Pass = plan.Pass{Command: plan.DrawIndexed, Topology: string(list), Indices: plan.DomainIndices}
		if p.common.streamsOut {
			s.Command, s.Indices = plan.Draw, ""
		}
		p.count(&s, &unit.Graphics{Primitives: 1, Feed: unit.Feed{Tessellated: true, GroupsEach: 1}}, list.Corners())
	case v != nil && v.ReadsIndices:
		s.Pass = plan.Pass{Command: plan.Draw, Topology: listOf(p.out.Corners), Instanced: true, Count: plan.Amount{Each: uint64(p.out.Corners), Primitives: 1}}
	}
	return []step{s}, err
}

func listOf(corners uint32) string {
	return string([...]program.Topology{1: program.Points, 2: program.Lines, 3: program.Triangles}[corners])
}

// groups returns an amount that is so much for each workgroup of a stage.
func (p *planner) groups(g *unit.Graphics, each uint32) plan.Amount {
	amount := plan.Amount{Each: uint64(each) * uint64(g.GroupsEach), Primitives: g.Primitives, ByInstance: g.ByInstance}
	if g.Tessellated {
		_, most := tessellatorOf(&p.Programs[0].Context).Most()
		amount.Each, amount.Primitives = amount.Each*uint64(alignUp(most, g.Primitives)/g.Primitives), 1
	}
	return amount
}

// count gives a pass so many workgroups, vertices or indices for each workgroup of a stage.
func (p *planner) count(s *step, g *unit.Graphics, each uint32) {
	s.Count, s.Indirect, s.group, s.each = p.groups(g, each), g.Tessellated, g.Primitives, each*g.GroupsEach
}

// workgroups plans a pass of a stage that has them.
func (p *planner) workgroups(with translator, i int, r *role) (step, error) {
	s, pushOffset := step{Pass: plan.Pass{Command: plan.Dispatch}, rings: map[ir.Ring]plan.Amount{}}, p.options.PushOffset
	if r.host == stage.HostMesh {
		s.Command, pushOffset = plan.DrawMesh, p.pushEnd
	}
	m, err := p.module(with, i, r, firstSet, pushOffset)
	if err != nil {
		return s, err
	}
	s.modules, s.Instanced = []plan.Module{m}, r.settled.ByInstance
	p.count(&s, &r.settled, 1)
	for ring, bytes := range r.settled.Windows {
		// What an evaluation shader reads has the windows of the hull's workgroups.
		if ring := ir.Ring(ring); bytes != 0 && (!r.settled.Tessellated || ring != ir.Offchip && ring != ir.ControlPoints) {
			s.rings[ring] = p.groups(&r.settled, bytes)
		}
	}
	return s, nil
}

func (p *planner) mesh() ([]step, error) {
	s, err := p.workgroups(asMesh, p.last, p.common.on(stage.HostMesh))
	return []step{s}, err
}

func (p *planner) computePrimitive() ([]step, error) {
	r := p.common.on(stage.HostCompute)
	exports, err := p.workgroups(translateAs, p.last, r)
	if err != nil {
		return nil, err
	}
	stored := p.common.on(stage.HostVertex)
	stored.stored = true
	m, err := p.module(asStored, p.last, stored, firstSet, p.pushEnd)
	m.Program = plan.NoProgram
	draw := step{Pass: plan.Pass{Command: plan.DrawIndexed, Topology: listOf(r.settled.Corners), Indices: plan.ExportedIndices}, modules: []plan.Module{m}}
	p.count(&draw, &r.settled, r.settled.OutPrimitives*r.settled.Corners)
	return []step{exports, draw}, err
}
