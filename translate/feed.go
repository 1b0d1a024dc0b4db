package translate

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/fixed"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/stage"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// This file packs a draw's primitives into workgroups, as the hardware is free to within a context's limits.

const (
	// maxStageLanes is the largest workgroup of a stage before the rasterizer.
	maxStageLanes = 256
	// assumedControlBytes is the LDS of a hull workgroup, for an evaluation shader that is translated without its hull.
	assumedControlBytes = 32 << 10
)

func alignUp(n, to uint32) uint32 { return (n + to - 1) / to * to }

func refuseUnit(u *unit.Unit, reason string) error {
	return refusal(u, []report.Blocker{{Site: report.NoSite, Reason: reason}})
}

func tessellatorOf(c *program.Context) fixed.Tessellator {
	t := c.Pipeline.Tessellation
	return fixed.Tessellator{Tessellation: t, HullPatches: unit.HullPatches(c), ControlWord: t.DynamicHull && guest.Of(c.Arch).FactorControlWord}
}

// inputTopology returns the topology that a context says its draw has, or "" if it does not.
func inputTopology(c *program.Context) program.Topology {
	switch {
	case c.Pipeline != nil:
		return c.Pipeline.InputTopology
	case c.Primitive != nil:
		return c.Primitive.Topology
	}
	return ""
}

// streamsOut reports whether a context is that of a pipeline's last stage, and has stream out.
func streamsOut(c *program.Context) bool {
	v := c.LastStage()
	return c.Pipeline != nil && v != nil && v.StreamOut
}

// settleFeed settles how a stage before the rasterizer gets its work.
func settleFeed(u *unit.Unit, r *role, findings *report.Report) error {
	c := u.Context
	if c.Feeder() == "" {
		return nil
	}
	u.Topology, u.Batched = cmp.Or(r.topology, inputTopology(c)), r.topology != "" || c.Pipeline != nil
	u.Invocations, u.GroupsEach, u.Form, u.Grafted, u.Copy = 1, 1, r.form, r.grafted, r.copyState
	u.StreamsOut = r.streamsOut || streamsOut(c)
	if c.Local != nil || c.Hull != nil {
		return settleHull(u, r, findings)
	}
	if c.Pipeline != nil && c.Pipeline.Tessellation != nil {
		settleEvaluation(u, r)
	}
	u.InCorners = u.Topology.Corners()
	isStrip := u.Topology == program.LineStrip || u.Topology == program.TriangleStrip || u.Topology == program.LineStripAdjacency
	u.SharesVertices = isStrip && u.Stage.Workgroup
	u.ByInstance = u.SharesVertices || u.Stage.Host == stage.HostMesh && !u.Tessellated
	switch {
	case c.Primitive != nil:
		return settlePrimitive(u, r, findings)
	case c.Vertex == nil:
		return settleGeometry(u, r)
	}
	u.Points = u.Points || u.Topology == program.Points
	return nil
}

func settleHull(u *unit.Unit, r *role, findings *report.Report) error {
	c, t := u.Context, u.Tessellation()
	if c.RingStage().GroupInfo {
		return refuseUnit(u, "no source says where a hull shader finds the word that group_info loads")
	}
	u.InCorners, u.Primitives = t.InputPoints, unit.HullPatches(c)
	u.LDSBytes = max(u.LDSBytes, r.controlBytes)
	u.Windows[ir.ControlPoints] = u.LDSBytes
	lanes := u.Slots()
	if c.Local != nil {
		u.LDS, u.Group[0] = unit.LDSInWindow, alignUp(lanes, u.Wave)
		return nil
	}
	if u.LoadsLDS = !u.Stage.Merged; u.LoadsLDS {
		lanes = 0
	}
	u.Group[0] = alignUp(max(lanes, u.Primitives*t.OutputPoints), u.Wave)
	u.Windows[ir.Factors], u.Windows[ir.Offchip] = tessellatorOf(c).FactorBytes(), alignUp(t.OffchipBytes, 1<<ir.RingAlignment)
	u.KeepsLDS = r.keepsLDS || r.topology == "" && !u.Stage.Merged && !c.Hull.Offchip
	if !t.DynamicHull && guest.Of(c.Arch).FactorControlWord {
		findings.Warn(report.NoSite, reflection.WarnUnconfirmed, "without dynamic_hull, no control word is taken to come before the factors")
	}
	return nil
}

// settleEvaluation serves every stage after the tessellator.
func settleEvaluation(u *unit.Unit, r *role) {
	c, t := u.Context, u.Tessellation()
	u.Topology, u.Tessellated = t.Topology.List(), c.Copy == nil && !r.stored
	if c.Feeder() != program.FedByTessellator || r.stored {
		return
	}
	u.Windows[ir.Offchip] = alignUp(t.OffchipBytes, 1<<ir.RingAlignment)
	if !guest.Of(c.Arch).MergedStages {
		// On chip, it runs where its hull workgroup did, and reads that one's LDS.
		if u.LDS, u.LDSBytes = unit.LDSInWindow, r.controlBytes; r.topology == "" {
			u.LDSBytes = assumedControlBytes
		}
		u.Windows[ir.ControlPoints] = u.LDSBytes
	}
}

// primitivesIn returns how many primitives so many vertices are enough for.
func primitivesIn(u *unit.Unit, vertices uint32) uint32 {
	if u.SharesVertices {
		return max(vertices+1, u.InCorners) - u.InCorners
	}
	return vertices / u.InCorners
}

// settleGeometry serves the export, geometry and copy stages, which must agree on their workgroups.
func settleGeometry(u *unit.Unit, r *role) error {
	c, g := u.Context, u.Geometry()
	switch {
	case c.Copy == nil && u.Wave != unit.RingLanes:
		return optionError("context", "wave is %d, but the geometry rings are laid out for waves of %d", u.Wave, unit.RingLanes)
	case g.OnChip && !guest.Of(c.Arch).MergedStages:
		return refuseUnit(u, "no source says which registers separate export and geometry shaders start with when their rings are on chip")
	}
	u.Corners, u.Invocations = c.Pipeline.OutputTopology.Corners(), g.Instances
	u.Points = u.Corners == 1
	u.Primitives = min(unit.RingLanes/g.Instances, primitivesIn(u, maxStageLanes))
	if u.Stage.Merged {
		// One wave needs no barrier, which waves without a primitive would skip.
		u.Primitives = min(u.Primitives, c.Geometry.MaxPrimitives, primitivesIn(u, min(c.Geometry.MaxVertices, u.Wave)))
	}
	if u.Primitives = max(u.Primitives, 1); r.before != nil {
		u.Primitives = r.before.Primitives
	}
	vertices, lanes := alignUp(u.Slots(), unit.RingLanes), alignUp(u.Primitives*g.Instances, unit.RingLanes)
	if !u.Stage.Merged && c.Copy == nil {
		u.Windows[ir.ESGS] = 4 * vertices * max(g.InputDwords, 1)
	}
	if c.Export == nil {
		u.Windows[ir.Emitted] = alignUp(4*u.Primitives*g.Instances*uint32(len(u.ListedStreams(g)))*u.ListWords(g), 1<<ir.RingAlignment)
		if u.Windows[ir.GSVS] = 4 * lanes * g.OutputDwords; unit.HasSeveralStreams(g) {
			u.Windows[ir.GSVS] = 1 << bits.Len32(u.Windows[ir.GSVS]-1)
		}
	}
	switch {
	case u.Stage.Workgroup && c.Export != nil:
		u.Group[0] = vertices
	case u.Stage.Workgroup:
		u.Group[0] = lanes
	case u.Stage.Merged:
		u.LDS, u.LDSBytes = unit.LDSInVaryings, c.LDSBytes
	}
	if u.Copy != nil {
		u.ScratchBytes = 4 * g.OutputDwords
	}
	return nil
}

// Every device with mesh shaders has at least these limits.
const (
	meshInvocations = 128
	meshOutputBytes = 32 << 10
	// meshGranule is the most to which a device rounds up the numbers of outputs.
	meshGranule = 32
)

// meshBytes bounds the output memory of a mesh shader whose vertices have so many varyings.
func meshBytes(v *program.Vertex, varyings, vertices, primitives uint32) uint32 {
	const vector = 16
	bytes := vector * alignUp(vertices, meshGranule) * (max(v.PosExports, 1) + varyings)
	if v.Layer || v.ViewportIndex {
		bytes += 2 * vector * alignUp(primitives, meshGranule)
	}
	return bytes
}

func settlePrimitive(u *unit.Unit, r *role, findings *report.Report) error {
	p := u.Context.Primitive
	u.Corners, u.Points = p.Topology.Corners(), p.Topology == program.Points
	switch {
	case r.stored:
		return nil
	case p.Passthrough && (u.InCorners != u.Corners || u.Geometry() != nil):
		return &OptionError{"context", fmt.Sprintf("a passthrough primitive shader gives what it takes, but this one takes %s and gives %s, or has a geometry shader", u.Topology, p.Topology)}
	case u.Form == unit.WholePrimitive:
		u.LDS, u.LDSBytes = unit.LDSInValues, alignUp(u.Context.LDSBytes, ldsGranule)
		return nil
	case !u.Stage.Workgroup:
		return nil
	}
	if err := packPrimitives(u, r.oneWave); err != nil {
		return err
	}
	u.Group[0] = alignUp(max(u.Slots(), u.Primitives*u.Invocations, u.OutVertices), u.Wave)
	if u.OutPrimitives = u.Group[0]; p.Passthrough {
		u.OutPrimitives = u.Primitives
	}
	if u.Group[0] > u.Wave && u.LDSBytes < unit.HandOverBytes {
		u.BorrowsLDS, u.GuestLDSBytes, u.LDSBytes = true, u.LDSBytes, unit.HandOverBytes
	}
	if u.Stage.Host == stage.HostMesh {
		u.Device.Invocations = min(u.Device.Invocations, meshInvocations)
	} else {
		u.OutPrimitives = u.Group[0]
		u.Windows[ir.ExportedVertices], u.Windows[ir.ExportedIndices] = u.OutVertices*u.ExportedBytes(), 4*u.Corners*u.OutPrimitives
	}
	if r.oneWave {
		findings.Warn(report.NoSite, reflection.WarnOutputs, fmt.Sprintf("a mesh shader has no room for all %d vertices that the context allows, "+
			"so it takes and gives at most %d; a plan has no such limit", p.MaxOutputVertices, u.Wave))
	}
	return nil
}

// packPrimitives settles what a primitive shader's workgroup takes, and the most vertices that it gives.
func packPrimitives(u *unit.Unit, oneWave bool) error {
	p, g := u.Context.Primitive, u.Geometry()
	// A passthrough shader's lanes have nothing to tell each other, so it needs no more than one wave.
	if u.OutVertices = p.MaxOutputVertices; p.Passthrough || oneWave {
		u.OutVertices = min(u.OutVertices, u.Wave)
	}
	if g == nil {
		if u.Primitives = min(p.MaxPrimitives, primitivesIn(u, min(p.MaxVertices, u.OutVertices))); p.Passthrough {
			u.OutVertices = u.Slots()
		}
	} else {
		if u.Invocations = g.Instances; g.GroupPerInstance {
			u.Invocations, u.GroupsEach = 1, g.Instances
		}
		each := u.Invocations * g.MaxVerticesOut
		if u.Primitives = min(p.MaxPrimitives, primitivesIn(u, p.MaxVertices), u.OutVertices/each); g.GroupPerInstance {
			u.Primitives = min(u.Primitives, 1)
		}
		for u.Stage.Host == stage.HostMesh && u.Primitives > 1 && !suitsMesh(u, u.Primitives*each) {
			u.Primitives--
		}
		u.OutVertices = u.Primitives * each
	}
	if u.Primitives == 0 {
		return optionError("context", "max_vertices and max_output_vertices leave no room for the %d vertices of one primitive, or for what it becomes", u.InCorners)
	}
	return nil
}

// suitsMesh reports whether a workgroup that gives so many vertices can have a subgroup for each wave, and room for them all.
func suitsMesh(u *unit.Unit, vertices uint32) bool {
	v, lanes := u.Vertex(), alignUp(max(vertices, u.Slots()), u.Wave)
	varyings := v.ParamExports
	if u.Varyings != nil {
		varyings = uint32(len(u.Varyings))
	}
	return lanes/u.Wave <= max(meshInvocations/u.Device.Subgroup, 1) && meshBytes(v, varyings, vertices, lanes) <= meshOutputBytes
}
