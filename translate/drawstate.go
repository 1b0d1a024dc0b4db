package translate

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
)

// maxDistances is the number of clip and cull distances, together, that every device with any has.
const maxDistances = 8

const reasonHelpers = "rectangles, and a pixel shader's weights and corners, need helper stages, which follow only a vertex shader"

// settleDrawState checks that of a stage whose vertices go to the rasterizer, and decides on its helper stages.
func settleDrawState(u *unit.Unit, o *Options) error {
	v := u.Vertex()
	if v == nil {
		return nil
	}
	if u.ListCorners = cmp.Or(u.Corners, u.InCorners); u.ListCorners == 0 {
		u.ListCorners = 3
		if o.Points {
			u.ListCorners = 1
		} else if o.Lines {
			u.ListCorners = 2
		}
	}
	switch clip, cull := u.DistanceCounts(); {
	case o.Points && o.Lines:
		return &OptionError{"lines", "a draw is not both of points and of lines"}
	case v.List != "" && u.ListCorners != 3:
		return &OptionError{"context", "its list is of " + string(v.List) + ", but the draw is of points or lines"}
	case u.Context.Pipeline != nil && v.List != "":
		return refuseUnit(u, "rectangles and quads are not translated after tessellation or a geometry shader")
	case u.StreamsOut && (u.Grafted || u.Stage.Host != stage.HostVertex):
		return refuseUnit(u, "stream out needs each vertex's number in the draw, which only the general path counts")
	case clip+cull > maxDistances:
		return refuseUnit(u, "its distances and user clip planes are more than the eight that a device has")
	case v.Unclipped && v.ViewportIndex:
		return refuseUnit(u, "with clipping off the module applies the viewport, and it has only one to pick from")
	}
	return settleHelpers(u, v)
}

func settleHelpers(u *unit.Unit, v *program.Vertex) error {
	wantsCorners := slices.ContainsFunc(u.Varyings, func(v reflection.Varying) bool { return v.Weights || v.Corner != 0 })
	switch {
	case !u.DrawsRectangles() && (!wantsCorners || u.ListCorners == 1), u.Stage.Host == stage.HostCompute:
		return nil
	case u.Stage.Host != stage.HostVertex:
		return refuseUnit(u, reasonHelpers)
	case u.Device.Allows(reflection.GeometryShader):
		u.Helpers = unit.GeometryHelper
	case u.Device.Allows(reflection.TessellationShader):
		u.Helpers = unit.TessellationHelpers
	default:
		return refuseUnit(u, "rectangles, and a pixel shader's weights and corners, need a stage after the vertex shader, "+
			"and the device lacks both geometryShader and tessellationShader")
	}
	var taken uint64
	if u.Varyings == nil {
		taken = 1<<v.ParamExports - 1
	}
	for _, varying := range u.Varyings {
		taken |= 1 << varying.Location
	}
	if u.Carrier = uint32(bits.TrailingZeros64(^taken)); u.Carrier == ir.Locations && (v.Layer || v.ViewportIndex) {
		return refuseUnit(u, "no location is left in which to hand the layer and the viewport to the stage after the vertex shader")
	}
	return nil
}

// takeList turns a draw of rectangles or quads into one of triangles, whose first program has the list in its context.
func (p *planner) takeList() error {
	first := *p.Programs[0]
	c := &first.Context
	var list program.Topology
	if v := c.LastStage(); v != nil {
		list = v.List
	}
	drawn := cmp.Or(p.Topology, list)
	switch {
	case list == "" && drawn != program.Rectangles && drawn != program.Quads:
		return nil
	case list != "" && list != drawn || c.Pipeline != nil || c.Primitive != nil && c.Primitive.Topology != program.Triangles:
		return drawError("topology", "the draw is of %s, but %s takes %s", drawn, first.Name, cmp.Or(list, inputTopology(c)))
	case c.Primitive != nil:
		c.Primitive = new(*c.Primitive)
	default:
		c.Vertex = new(*c.Vertex)
	}
	c.LastStage().List, p.Topology, p.out.Quads = drawn, program.Triangles, drawn == program.Quads
	p.Programs = append([]*program.Program{&first}, p.Programs[1:]...)
	return nil
}

var helperStages = map[reflection.HelperStage]plan.Stage{
	reflection.HelperGeometry: plan.Geometry, reflection.HelperControl: plan.Control, reflection.HelperEvaluation: plan.Evaluation,
}

// addHelpers puts the helper stages of a pass's vertex shader after it.
func (s *step) addHelpers() {
	r := s.modules[0].Reflection
	if r.Vertex == nil {
		return
	}
	for _, h := range r.Vertex.Helpers {
		s.modules = append(s.modules, plan.Module{
			Stage: helperStages[h.Stage], Program: plan.NoProgram, Words: h.Words,
			Reflection: reflection.Reflection{EntryPoint: r.EntryPoint, Arch: r.Arch, Stage: "helper", Addressing: r.Addressing},
		})
	}
	if r.Vertex.PatchPoints != 0 {
		s.Topology, s.PatchPoints = string(program.Patches), r.Vertex.PatchPoints
	}
}
