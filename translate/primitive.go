package translate

import (
	"errors"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// declined is the refusal of a fast path for a reason that lies in no instruction.
func declined(p *program.Program, reason string) error {
	return &RefusedError{[]Blocker{{Offset: p.Entry, Reason: reason}}}
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*RefusedError](err)
	return refused
}

func (d *Device) allows(f reflection.Feature) bool {
	return d.Features == nil || slices.Contains(d.Features, f)
}

// translatePrimitive makes one module of a primitive shader: a mesh shader where the device has those, or else a vertex
// shader. The compute shader of the general path is no use alone, so only a stage of a pipeline becomes that.
func translatePrimitive(p *program.Program, o *Options, usual role) (result *Result, err error) {
	hasMesh := o.Device.allows(reflection.MeshShader)
	if hasMesh {
		result, err = asMesh(p, o, new(usual))
		why, refused := errors.AsType[*RefusedError](err)
		hasMesh = !refused || why.Blockers[0].Reason != reasonHelpers
	}
	if !hasMesh {
		result, err = asVertex(p, o, usual.on(stage.HostVertex))
	}
	state := p.Context.Primitive
	switch why, refused := errors.AsType[*RefusedError](err); {
	case !refused:
		return result, err
	case p.Context.Pipeline != nil:
		return translateAs(p, o, usual.on(stage.HostCompute))
	case !hasMesh:
		if _, err = translateAs(p, o, new(usual)); isRefusal(err) {
			all, _ := errors.AsType[*RefusedError](err)
			all.Blockers = append(all.Blockers, Blocker{Offset: p.Entry, Reason: "it is no plain vertex shader either, since " + why.Blockers[0].Reason + "; a plan can draw it"})
		}
	case why.Blockers[0].Reason == reasonMeshOutputs && state.MaxOutputVertices <= min(state.MaxVertices, state.MaxPrimitives*state.Topology.Corners()):
		usual.oneWave = true
		return translateAs(p, o, &usual)
	}
	return nil, err
}

const reasonMeshOutputs = "its workgroup may put out more than every mesh shader has room for; a plan can draw it"

func asMesh(p *program.Program, o *Options, r *role) (*Result, error) {
	result, err := translateAs(p, o, r)
	if err != nil || result.Reflection.GuestGroupSize[0] == uint32(p.Context.Wave) {
		return result, err
	}
	if meshBytes(&p.Context.Primitive.Vertex, uint32(len(result.Reflection.Vertex.Outputs)), r.settled.OutVertices, r.settled.OutPrimitives) > meshOutputBytes {
		return nil, declined(p, reasonMeshOutputs)
	}
	return result, nil
}

// asVertex makes a vertex or evaluation shader of a primitive shader, if that is proved exact.
func asVertex(p *program.Program, o *Options, r *role) (result *Result, err error) {
	c := &p.Context
	if c.Pipeline != nil && c.Pipeline.Geometry != nil {
		return nil, declined(p, "it has a geometry shader")
	}
	if c.Primitive.Passthrough {
		// The hardware may give a wave only vertices, or only primitives. If the latter just passes them on, the former is all there is.
		proof, quiet := *r, *o
		proof.form, quiet.Dump = unit.OnePrimitive, nil
		if _, err = translateAs(p, &quiet, &proof); err == nil {
			result, err = translateAs(p, o, r)
		}
		if !isRefusal(err) {
			return result, err
		}
	}
	switch {
	case c.Feeder() == program.FedByTessellator && err != nil:
		return nil, err
	case c.Feeder() == program.FedByTessellator:
		return nil, declined(p, "it works on whole primitives, and an evaluation shader sees one point")
	case inputTopology(c).Corners() != c.Primitive.Topology.Corners():
		return nil, declined(p, "it gives other primitives than it takes")
	}
	r.form = unit.WholePrimitive
	return translateAs(p, o, r)
}
