package translate

import (
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/fixed"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
)

func perPatch(each uint32) plan.Amount { return plan.Amount{Each: uint64(each), Primitives: 1} }

// hostTessellator plans a draw of one vertex for each patch, whose factors a control shader takes from the ring.
func (p *planner) hostTessellator(with translator, i int, pushOffset uint32) ([]step, error) {
	t := tessellatorOf(&p.Programs[0].Context)
	t.PushOffset = p.options.PushOffset
	made, err := t.Control()
	control, err := p.fixedModule(plan.Control, made, err)
	if err != nil {
		return nil, err
	}
	made, err = fixed.EmptyVertex()
	vertex, err := p.fixedModule(plan.Vertex, made, err)
	if err != nil {
		return nil, err
	}
	evaluation, err := p.module(with, i, p.common.on(stage.HostEvaluation), firstSet, pushOffset)
	pass := plan.Pass{Command: plan.Draw, Topology: string(program.Patches), PatchPoints: 1, Count: perPatch(1)}
	return []step{{Pass: pass, modules: []plan.Module{vertex, control, evaluation}}}, err
}

// reads reports whether any module of some steps has the address of a ring among its parameters.
func reads(steps []step, ring ir.Ring) bool {
	for _, s := range steps {
		for _, m := range s.modules {
			if slices.ContainsFunc(m.Reflection.Parameters.Words, func(w reflection.Parameter) bool { return w.Source == reflection.Batch && w.Index == ring.Word() }) {
				return true
			}
		}
	}
	return false
}

// tessellate puts the passes up to the tessellator before those that follow it.
func (p *planner) tessellate(later []step, hull int) (steps []step, err error) {
	for i := range hull + 1 {
		r := p.common.on(stage.HostCompute)
		r.keepsLDS = reads(later, ir.ControlPoints)
		s, err := p.workgroups(translateAs, i, r)
		if err != nil {
			return nil, err
		}
		steps = append(steps, s)
	}
	if !later[0].Indirect {
		return append(steps, later...), nil
	}

	var commands []fixed.Command
	for i := range later {
		if s := &later[i]; s.Indirect {
			s.CommandOffset = uint32(len(commands)) * fixed.CommandBytes
			commands = append(commands, fixed.Command{Each: s.each, Groups: s.Command == plan.Dispatch || s.Command == plan.DrawMesh})
		}
	}
	t, group := tessellatorOf(&p.Programs[0].Context), later[0].group
	t.PushOffset, t.StreamsOut = p.options.PushOffset, p.common.streamsOut && p.pipeline().Geometry == nil
	made, err := t.Count(group, commands)
	count, err := p.fixedModule(plan.Compute, made, err)
	if err != nil {
		return nil, err
	}
	made, err = t.Generate()
	generate, err := p.fixedModule(plan.Compute, made, err)
	points, primitives := t.Most()
	return slices.Concat(steps, []step{{
		Pass: plan.Pass{Command: plan.Dispatch, Count: plan.Amount{Fixed: 1}}, modules: []plan.Module{count},
		rings: map[ir.Ring]plan.Amount{
			ir.PatchStarts: perPatch(fixed.StartBytes), ir.Commands: {Fixed: uint64(len(commands)) * fixed.CommandBytes}, ir.StreamCounts: {Fixed: ir.StreamCountBytes},
		},
	}, {
		Pass: plan.Pass{Command: plan.Dispatch, Count: perPatch(1)}, modules: []plan.Module{generate},
		rings: map[ir.Ring]plan.Amount{
			ir.DomainPoints: perPatch(points * fixed.PointBytes), ir.DomainIndices: perPatch(4 * t.Topology.List().Corners() * alignUp(primitives, group)),
		},
	}}, later), err
}
