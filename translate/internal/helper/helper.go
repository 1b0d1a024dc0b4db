// Package helper writes the stages that follow a vertex shader where all the vertices of a
// primitive are needed at once: to add the fourth corner of a rectangle, and to hand a pixel
// shader its weights and each corner's values on a device without barycentrics.
//
// It writes a geometry shader, or else a pair of tessellation shaders with factors of one.
package helper

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Write adds the modules to a vertex shader's reflection, which then describes it and them together.
func Write(u *unit.Unit, out *reflection.Reflection) error {
	v := out.Vertex
	v.Layer, v.ViewportIndex = u.Vertex().Layer, u.Vertex().ViewportIndex
	carried := v.Layer || v.ViewportIndex
	if carried {
		v.Outputs = slices.DeleteFunc(v.Outputs, func(o reflection.Varying) bool { return o.Location == u.Carrier })
	}
	feature := reflection.GeometryShader
	if v.Helpers = []reflection.Helper{{Stage: reflection.HelperGeometry}}; u.Helpers == unit.TessellationHelpers {
		feature, v.PatchPoints = reflection.TessellationShader, u.ListCorners
		v.Helpers = []reflection.Helper{{Stage: reflection.HelperControl}, {Stage: reflection.HelperEvaluation}}
	}
	for feature, needed := range map[reflection.Feature]bool{
		feature: true, reflection.ShaderOutputLayer: v.Layer, reflection.ShaderOutputViewportIndex: v.ViewportIndex,
		reflection.TessellationIsolines: v.PatchPoints == 2 && u.Device.Has(reflection.PortabilitySubset),
	} {
		if needed {
			out.Features = append(out.Features, feature)
		}
	}
	slices.Sort(out.Features)

	for i, h := range v.Helpers {
		w := newWriter(u, v, out.EntryPoint, h.Stage)
		w.declareChannels(carried)
		stages[h.Stage].body(w)
		w.Return()
		w.FunctionEnd()
		words, err := w.Finish()
		if err == nil {
			err = spirv.Check(words)
		}
		if err != nil {
			return fmt.Errorf("the %s helper: %w", h.Stage, err)
		}
		v.Helpers[i].Words = words
	}
	return nil
}

var stages = map[reflection.HelperStage]struct {
	model spirv.ExecutionModel
	body  func(*writer)
}{
	reflection.HelperGeometry:   {spirv.ExecutionModelGeometry, (*writer).geometry},
	reflection.HelperControl:    {spirv.ExecutionModelTessellationControl, (*writer).control},
	reflection.HelperEvaluation: {spirv.ExecutionModelTessellationEvaluation, (*writer).evaluation},
}

func (w *writer) geometry() {
	input, output := spirv.ExecutionModeTriangles(), spirv.ExecutionModeOutputTriangleStrip()
	primitives := [][]int{{0, 1, 2}}
	if w.u.DrawsRectangles() {
		primitives = append(primitives, []int{0, 2, 3})
	} else if w.u.ListCorners == 2 {
		input, output, primitives = spirv.ExecutionModeInputLines(), spirv.ExecutionModeOutputLineStrip(), [][]int{{0, 1}}
	}
	w.modes(input, output, spirv.ExecutionModeInvocations(1), spirv.ExecutionModeOutputVertices(uint32(len(primitives)*len(primitives[0]))))
	rings := w.rings()
	for _, primitive := range primitives {
		for _, n := range primitive {
			w.writeVertex(rings, func(_ *channel, ring []spirv.Value) spirv.Value { return ring[n] })
			w.EmitVertex()
		}
		w.EndPrimitive()
	}
}

// control passes each vertex on, and asks for the one primitive.
func (w *writer) control() {
	w.modes(spirv.ExecutionModeOutputVertices(w.u.ListCorners))
	own := w.Load(w.word, w.variable(spirv.StorageClassInput, w.word, spirv.DecorationBuiltIn(spirv.BuiltInInvocationId)))
	for i := range w.channels {
		c := &w.channels[i]
		w.Store(w.pointer(spirv.StorageClassOutput, c, c.out, own), w.Load(c.t, w.pointer(spirv.StorageClassInput, c, c.in, own)))
	}
	for i, which := range []spirv.BuiltIn{spirv.BuiltInTessLevelOuter, spirv.BuiltInTessLevelInner} {
		ones := slices.Repeat([]spirv.Value{w.number(1)}, 4>>i)
		t := w.TypeArray(w.float, w.ConstU32(uint32(len(ones))))
		levels := w.variable(spirv.StorageClassOutput, t, spirv.DecorationBuiltIn(which))
		w.Decorate(levels, spirv.DecorationPatch())
		w.Store(levels, w.ConstantComposite(t, ones...))
	}
}

// evaluation finds by its place in the domain which vertex it is. No factor is above one, so each place is a corner.
func (w *writer) evaluation() {
	t := w.TypeVector(w.float, 3)
	place := w.Load(t, w.variable(spirv.StorageClassInput, t, spirv.DecorationBuiltIn(spirv.BuiltInTessCoord)))
	far := func(axis uint32) spirv.Value {
		return w.FOrdGreaterThan(w.boolean, w.CompositeExtract(w.float, place, axis), w.number(0.5))
	}
	u, v := far(0), far(1)
	domain, pick := spirv.ExecutionModeTriangles(), func(c *channel, ring []spirv.Value) spirv.Value {
		return w.Select(c.t, u, ring[1], w.Select(c.t, v, ring[2], ring[0]))
	}
	if w.u.DrawsRectangles() {
		domain, pick = spirv.ExecutionModeQuads(), func(c *channel, ring []spirv.Value) spirv.Value {
			return w.Select(c.t, v, w.Select(c.t, u, ring[2], ring[3]), w.Select(c.t, u, ring[1], ring[0]))
		}
	} else if w.u.ListCorners == 2 {
		domain = spirv.ExecutionModeIsolines()
	}
	// With the domain's origin at the upper left, the way from there along u and back along v is clockwise.
	w.modes(domain, spirv.ExecutionModeSpacingEqual(), spirv.ExecutionModeVertexOrderCw())
	w.writeVertex(w.rings(), pick)
}
