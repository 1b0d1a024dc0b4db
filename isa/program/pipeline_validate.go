package program

import (
	"cmp"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
)

// The hardware's limits on a pipeline.
const (
	maxControlPoints = 32
	maxHullLanes     = 256
	maxFactor        = 64
	maxOffchipBytes  = 64 << 10
	maxEmitted       = 1024
	maxInstances     = 127
	maxItemDwords    = 1<<15 - 1
)

// fillOmittedStages is fillOmitted for the stages of a pipeline.
func (c *Context) fillOmittedStages() {
	if c.Stage == StageCopy {
		c.Copy = cmp.Or(c.Copy, new(Vertex))
		c.Copy.FedBy, c.Copy.VGPRComponents = cmp.Or(c.Copy.FedBy, FedByGeometry), max(c.Copy.VGPRComponents, 1)
	}
	if s := c.RingStage(); s != nil && (s.FedBy == FedByVertices || s.FedBy == FedByTessellator) {
		if s.VGPRComponents = max(s.VGPRComponents, 1); c.Geometry != nil {
			s.GSVGPRComponents = max(s.GSVGPRComponents, 1)
		}
	}
	if p := c.Pipeline; p != nil && p.Geometry != nil {
		p.Geometry.Instances = max(p.Geometry.Instances, 1)
	}
}

// validateStages checks the objects of the stages that only a pipeline has, and the pipeline.
func (c *Context) validateStages(f *faults) {
	known := len(*f)
	for _, s := range [...]struct {
		name   Stage
		object *RingStage
	}{{StageLocal, c.Local}, {StageHull, c.Hull}, {StageExport, c.Export}, {StageGeometry, c.Geometry}} {
		// A geometry shader can be stored and printed without its object.
		if (s.name != StageGeometry || s.object != nil) && f.stage(c.Stage, s.name, s.object != nil) {
			s.object.validate(f, c)
		}
	}
	if f.stage(c.Stage, StageCopy, c.Copy != nil) {
		c.Copy.validate(f, "copy")
	}
	switch fed := c.Feeder(); {
	case len(*f) > known:
	case c.Pipeline != nil && fed == "":
		f.add("a pipeline object does not belong in a %s context that has no object of a stage before the rasterizer", c.Stage)
	case c.Pipeline != nil:
		c.Pipeline.validate(f, c)
	case c.RingStage() != nil || c.Copy != nil || fed != "" && fed != FedByVertices:
		f.add("the pipeline object is missing")
	}
}

func (s *RingStage) validate(f *faults, c *Context) {
	name := string(c.Stage)
	if !oneOf(f, name+".fed_by", s.FedBy, FedByVertices, FedByTessellator, FedByLocal, FedByExport) || s.FedBy == FedByLocal || s.FedBy == FedByExport {
		return
	}
	if f.within(name+".vgpr_components", s.VGPRComponents, 1, 4); c.Geometry != nil {
		f.within("geometry.gs_vgpr_components", s.GSVGPRComponents, 1, 4)
		f.within("geometry.max_vertices", s.MaxVertices, 1, 1<<11-1)
		f.within("geometry.max_primitives", s.MaxPrimitives, 1, 1<<11-1)
	}
}

// order returns the stages that the hardware runs for a pipeline's state, and what feeds each.
func (p *Pipeline) order(chip *guest.Chip, primitive bool) (stages []Stage, feeders []Feeder) {
	fed := FedByVertices
	add := func(stage Stage, feeds Feeder) {
		stages, feeders, fed = append(stages, stage), append(feeders, fed), feeds
	}
	if p.Tessellation != nil {
		if !chip.MergedStages {
			add(StageLocal, FedByLocal)
		}
		add(StageHull, FedByTessellator)
	}
	switch {
	case primitive:
		add(StagePrimitive, "")
	case p.Geometry == nil:
		add(StageVertex, "")
	default:
		if !chip.MergedStages {
			add(StageExport, FedByExport)
		}
		add(StageGeometry, FedByGeometry)
		add(StageCopy, "")
	}
	return stages, feeders
}

func (p *Pipeline) validate(f *faults, c *Context) {
	chip, primitive := guest.Of(c.Arch), slices.Contains(p.Stages, StagePrimitive)
	stages, feeders := p.order(chip, primitive && chip.PrimitiveStage)
	switch i := slices.Index(stages, c.Stage); {
	case chip.Name == "":
	case !slices.Equal(p.Stages, stages):
		f.add("pipeline.stages is %v, but %v runs such a pipeline as %v", p.Stages, c.Arch, stages)
	case i < 0:
		f.add("pipeline.stages is %v, which lacks the %s stage", stages, c.Stage)
	case c.Feeder() != feeders[i]:
		f.add("%s.fed_by is %q, but in this pipeline it is %q", c.Stage, c.Feeder(), feeders[i])
	}
	oneOf(f, "pipeline.output_topology", p.OutputTopology, Points, Lines, Triangles)
	switch {
	case p.Tessellation != nil:
		oneOf(f, "pipeline.input_topology", p.InputTopology, Patches)
		p.Tessellation.validate(f)
	case p.InputTopology.Corners() == 0:
		f.add("pipeline.input_topology is %q, which is no topology of a draw without tessellation", p.InputTopology)
	}
	if p.Geometry != nil {
		p.Geometry.validate(f, primitive)
	}
}

func (t *Tessellation) validate(f *faults) {
	const object = "pipeline.tessellation."
	oneOf(f, object+"domain", t.Domain, DomainIsolines, DomainTriangles, DomainQuads)
	oneOf(f, object+"spacing", t.Spacing, SpacingInteger, SpacingPowerOfTwo, SpacingFractionalOdd, SpacingFractionalEven)
	if t.Domain == DomainIsolines {
		oneOf(f, object+"topology", t.Topology, DomainPoints, DomainLines)
	} else {
		oneOf(f, object+"topology", t.Topology, DomainPoints, DomainClockwise, DomainCounterClockwise)
	}
	f.within(object+"input_points", t.InputPoints, 1, maxControlPoints)
	f.within(object+"output_points", t.OutputPoints, 1, maxControlPoints)
	f.within(object+"patches", t.Patches, 1, maxHullLanes-1)
	f.within(object+"offchip_bytes", t.OffchipBytes, 0, maxOffchipBytes)
	if most := cmp.Or(t.MaxFactor, maxFactor); !(t.MinFactor >= 0 && t.MinFactor <= most && most <= maxFactor) {
		f.add("%smin_factor is %v and max_factor %v, but they lie in that order from 0 to %d", object, t.MinFactor, t.MaxFactor, maxFactor)
	}
}

func (g *Geometry) validate(f *faults, primitive bool) {
	const object = "pipeline.geometry."
	f.within(object+"max_vertices_out", g.MaxVerticesOut, 1, maxEmitted)
	f.within(object+"instances", g.Instances, 1, maxInstances)
	f.within(object+"input_dwords", g.InputDwords, 0, maxItemDwords)
	f.within(object+"raster_stream", g.RasterStream, 0, uint32(len(g.StreamOffsets)-1))
	if primitive {
		return
	}
	f.within(object+"output_dwords", g.OutputDwords, 1, maxItemDwords)
	if ends := append(g.StreamOffsets[:], g.OutputDwords); ends[0] != 0 || !slices.IsSorted(ends) {
		f.add("%sstream_offsets is %v, but they rise from 0 to at most output_dwords, %d", object, g.StreamOffsets, g.OutputDwords)
	}
}
