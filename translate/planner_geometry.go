package translate

import (
	"fmt"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/fixed"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/plan"
)

// Every device with geometry and tessellation shaders has at least these limits.
const (
	leastComponents      = 64
	geometryVertices     = 256
	geometryInvocations  = 32
	geometryTotalOutputs = 1024
)

// The bits of those stages among [Stages].
const stageEvaluation, stageGeometry Stages = 0x04, 0x08

// firstOfGeometry is the place of the program that makes the geometry shader's input: an export shader, or the geometry shader itself.
func (p *planner) firstOfGeometry() int {
	if p.Programs[p.last-1].Context.Merged() {
		return p.last - 1
	}
	return p.last - 2
}

func (p *planner) computeGeometry() (steps []step, err error) {
	var r *role
	for i := p.firstOfGeometry(); i < p.last; i++ {
		r = p.common.on(stage.HostCompute)
		s, err := p.workgroups(translateAs, i, r)
		if err != nil {
			return nil, err
		}
		steps = append(steps, s)
	}
	g, copying := &r.settled, p.common.on(stage.HostVertex)
	copying.before = g
	if g.StreamsOut {
		s, err := p.numberPrimitives(g)
		if err != nil {
			return nil, err
		}
		steps = append(steps, s)
	}
	m, err := p.module(translateAs, p.last, copying, firstSet, p.pushEnd)
	draw := step{Pass: plan.Pass{Command: plan.Draw, Topology: listOf(g.Corners)}, modules: []plan.Module{m}}
	state := p.pipeline().Geometry
	p.count(&draw, g, g.Primitives*g.Invocations*uint32(len(g.ListedStreams(state)))*g.MostEmitted(state)*g.Corners)
	return append(steps, draw), err
}

// numberPrimitives plans the pass that finds where in its stream each lane's list starts.
func (p *planner) numberPrimitives(g *unit.Graphics) (step, error) {
	made, err := fixed.NumberPrimitives(g, p.pipeline().Geometry, p.options.PushOffset)
	m, err := p.fixedModule(plan.Compute, made, err)
	return step{
		Pass: plan.Pass{Command: plan.Dispatch, Count: plan.Amount{Fixed: 1}}, modules: []plan.Module{m},
		rings: map[ir.Ring]plan.Amount{ir.StreamCounts: {Fixed: ir.StreamCountBytes}},
	}, err
}

// hostGeometry plans the host's own geometry shader, which takes the copy shader in.
func (p *planner) hostGeometry() ([]step, error) {
	g, geometry := p.pipeline().Geometry, p.Programs[p.last-1]
	inputs := g.InputDwords
	if p.pipeline().Tessellation != nil {
		inputs++
	}
	switch {
	case g.MaxVerticesOut > geometryVertices || g.Instances > geometryInvocations || inputs > leastComponents:
		return nil, declined(geometry, fmt.Sprintf("not every device has room for %d vertices from each of %d instances, or for %d input components",
			g.MaxVerticesOut, g.Instances, inputs))
	case geometry.Context.ScratchBytes != 0 || unit.HasSeveralStreams(g):
		return nil, declined(geometry, "it has scratch memory, or several streams")
	}
	copying := p.common.on(stage.HostVertex)
	copying.grafted = true
	if _, err := p.module(translateAs, p.last, copying, firstSet, p.pushEnd); err != nil {
		return nil, err
	}
	if copying.copy == nil {
		return nil, declined(p.Programs[p.last], "the copy shader does more than export what is in the ring")
	}
	r := p.common.on(stage.HostGeometry)
	r.copy, r.copyState = copying.copy, p.Programs[p.last].Context.Copy
	m, err := p.module(inOneLane, p.last-1, r, geometrySet, p.pushEnd)
	if err != nil {
		return nil, err
	}
	if n, _ := components(&m.Reflection); n*g.MaxVerticesOut > geometryTotalOutputs {
		return nil, declined(geometry, fmt.Sprintf("not every device has room for %d vertices of %d components", g.MaxVerticesOut, n))
	}
	steps, err := p.drawVertices(inOneLane, p.firstOfGeometry(), pushAfter(&m, p.pushEnd))
	if err != nil {
		return nil, err
	}
	steps[0].modules = append(steps[0].modules, m)
	return steps, nil
}

// inOneLane translates a stage around the host's geometry shader, where the rings have room for one lane.
func inOneLane(p *program.Program, o *Options, r *role) (*Result, error) {
	result, err := translateAs(p, o, r)
	if err == nil && result.Reflection.Wave.LanesPerInvocation != 1 {
		return nil, declined(p, "it computes in lanes that hold no thread")
	}
	return result, err
}

// asStored makes the vertex shader that draws what a primitive shader has stored: a program that only ends, in the same context.
func asStored(p *program.Program, o *Options, r *role) (*Result, error) {
	empty := program.Program{Name: p.Name, Context: p.Context}
	empty.Context.ScratchBytes, empty.Context.UserSGPRs, o.Snapshot = 0, 0, nil
	var err error
	if empty.Image, err = isa.Encode(nil, &isa.Inst{Arch: p.Context.Arch, Wave: p.Context.Wave, Op: isa.SEndpgm, Encoding: isa.SOPP}); err != nil {
		return nil, &MalformedError{err}
	}
	return translateAs(&empty, o, r)
}
