package program

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
)

var (
	domains  = map[guest.TessType]Domain{guest.TessTypeIsoline: DomainIsolines, guest.TessTypeTriangle: DomainTriangles, guest.TessTypeQuad: DomainQuads}
	spacings = map[guest.TessPartition]Spacing{
		guest.TessPartitionInteger: SpacingInteger, guest.TessPartitionPow2: SpacingPowerOfTwo,
		guest.TessPartitionFractionalOdd: SpacingFractionalOdd, guest.TessPartitionFractionalEven: SpacingFractionalEven,
	}
	domainTopologies = map[guest.TessTopology]DomainTopology{
		guest.TessTopologyPoint: DomainPoints, guest.TessTopologyLine: DomainLines,
		guest.TessTopologyClockwise: DomainClockwise, guest.TessTopologyCounterClockwise: DomainCounterClockwise,
	}
	drawTopologies = map[guest.Primitive]Topology{
		guest.PrimitivePoints: Points, guest.PrimitiveLines: Lines, guest.PrimitiveLineStrip: LineStrip, guest.PrimitiveTriangles: Triangles,
		guest.PrimitiveTriangleFan: TriangleFan, guest.PrimitiveTriangleStrip: TriangleStrip, guest.PrimitiveLinesAdjacency: LinesAdjacency,
		guest.PrimitiveLineStripAdjacency: LineStripAdjacency, guest.PrimitiveTrianglesAdjacency: TrianglesAdjacency,
		guest.PrimitiveTriangleStripAdjacency: TriangleStripAdjacency,
	}
)

// named returns what a field's value stands for, and refuses one that stands for nothing.
func named[K ~uint32, V comparable](r *reader, reg *register, name guest.FieldName, names map[K]V) V {
	value, known := names[K(reg.get(name))]
	if !known {
		r.refuse(reg, name)
	}
	return value
}

// pipeline gives a context the state of its draw's tessellator and geometry shader, if there is either, and returns what feeds its stage.
func (r *reader) pipeline(c *Context) Feeder {
	stages := r.open(guest.VGT_SHADER_STAGES_EN)
	hull, geometry := stages.is(guest.HS_EN), stages.is(guest.GS_EN)
	if !hull && !geometry {
		if c.Stage != StageVertex && c.Stage != StagePrimitive {
			r.add("a %s shader needs HS_EN or GS_EN in %v", c.Stage, stages.address)
		}
		return ""
	}
	p, primitive := new(Pipeline), stages.is(guest.PRIMGEN_EN)
	stages.ignore(guest.HS_W32_EN, guest.GS_W32_EN, guest.VS_W32_EN, guest.PRIMGEN_PASSTHRU_EN, guest.PRIMGEN_PASSTHRU_NO_MSG)
	require(r, stages, guest.LS_EN, stages.get(guest.HS_EN))
	export, last := guest.ESStageReal, guest.VSStageCopy
	if hull {
		p.Tessellation, export = r.tessellation(stages), guest.ESStageDomain
		p.InputTopology, p.OutputTopology = Patches, p.Tessellation.Topology.List()
	} else {
		p.InputTopology = named(r, r.open(guest.VGT_PRIMITIVE_TYPE), guest.PRIM_TYPE, drawTopologies)
	}
	if geometry {
		p.Geometry, p.OutputTopology = r.geometryState(primitive), named(r, r.outputType(), guest.OUTPRIM_TYPE, topologies)
	}
	if primitive {
		last = guest.VSStageReal
	} else if !geometry {
		export, last = guest.ESStageOff, guest.VSStageDomain
	}
	require(r, stages, guest.ES_EN, export)
	require(r, stages, guest.VS_EN, last)

	var feeders []Feeder
	p.Stages, feeders = p.order(r.chip, primitive)
	i := slices.Index(p.Stages, c.Stage)
	if c.Pipeline = p; i < 0 {
		r.add("%v runs the stages %v, and no %s shader", stages.address, p.Stages, c.Stage)
		return ""
	}
	return feeders[i]
}

func (r *reader) tessellation(stages *register) *Tessellation {
	const mostOffchipBytes = 32 << 10
	param, config := r.open(guest.VGT_TF_PARAM), r.open(guest.VGT_LS_HS_CONFIG)
	level := func(a guest.Address) float32 {
		return min(math.Float32frombits(r.open(a).get(guest.TESS_LEVEL)), maxFactor)
	}
	return &Tessellation{
		Domain: named(r, param, guest.TYPE, domains), Spacing: named(r, param, guest.PARTITIONING, spacings),
		Topology:    named(r, param, guest.TOPOLOGY, domainTopologies),
		InputPoints: config.get(guest.HS_NUM_INPUT_CP), OutputPoints: config.get(guest.HS_NUM_OUTPUT_CP), Patches: config.get(guest.NUM_PATCHES),
		DynamicHull: stages.is(guest.DYNAMIC_HS), OffchipBytes: mostOffchipBytes >> r.open(guest.VGT_HS_OFFCHIP_PARAM).get(guest.OFFCHIP_GRANULARITY),
		MinFactor: level(guest.VGT_HOS_MIN_TESS_LEVEL), MaxFactor: level(guest.VGT_HOS_MAX_TESS_LEVEL),
	}
}

func (r *reader) geometryState(primitive bool) *Geometry {
	instances := r.open(guest.VGT_GS_INSTANCE_CNT)
	g := &Geometry{
		MaxVerticesOut: r.open(guest.VGT_GS_MAX_VERT_OUT).get(guest.MAX_VERT_OUT), InputDwords: r.open(guest.VGT_ESGS_RING_ITEMSIZE).get(guest.ITEMSIZE),
		Instances: max(instances.get(guest.ENABLE)*instances.get(guest.CNT), 1),
	}
	if primitive {
		g.Amplification, g.GroupPerInstance = r.open(guest.GE_NGG_SUBGRP_CNTL).get(guest.PRIM_AMP_FACTOR), instances.is(guest.EN_MAX_VERT_OUT_PER_GS_INSTANCE)
		return g
	}
	mode := r.open(guest.VGT_GS_MODE)
	if g.OnChip = mode.is(guest.ONCHIP); mode.given {
		require(r, mode, guest.MODE, guest.GSModeScenarioG)
	}
	g.OutputDwords, g.RasterStream = r.open(guest.VGT_GSVS_RING_ITEMSIZE).get(guest.ITEMSIZE), r.open(guest.VGT_STRMOUT_CONFIG).get(guest.RAST_STREAM)
	for n := range g.VertexDwords {
		g.VertexDwords[n] = r.open(guest.VGT_GS_VERT_ITEMSIZE + guest.Address(n)).get(guest.ITEMSIZE)
	}
	// A driver need not set the offset of a stream that is not used.
	for n, end := len(g.StreamOffsets)-1, g.OutputDwords; n > 0; n-- {
		if offset := r.open(guest.VGT_GSVS_RING_OFFSET_1 + guest.Address(n-1)).get(guest.OFFSET); offset != 0 || g.VertexDwords[n] != 0 {
			end = offset
		}
		g.StreamOffsets[n] = end
	}
	return g
}

func (r *reader) local(c *Context, rsrc1, _ *register) {
	s := &RingStage{FedBy: r.pipeline(c), VGPRComponents: rsrc1.get(guest.VGPR_COMP_CNT) + 1}
	c.Local, s.StepRates = s, r.localRates(s)
}

// localRates reads the one step rate of a local shader, which is for its third VGPR.
func (r *reader) localRates(s *RingStage) [2]uint32 {
	return r.stepRates(s.FedBy, min(max(s.VGPRComponents, 2)-1, 2))
}

func (r *reader) hull(c *Context, rsrc1, rsrc2 *register) {
	s := &RingStage{FedBy: r.pipeline(c), Offchip: rsrc2.is(guest.OC_LDS_EN) || r.chip.MergedStages, GroupInfo: rsrc2.is(guest.TG_SIZE_EN)}
	if c.Hull, c.Wave = s, r.open(guest.VGT_SHADER_STAGES_EN).wave(guest.HS_W32_EN); r.chip.MergedStages {
		s.VGPRComponents = rsrc1.get(guest.LS_VGPR_COMP_CNT) + 1
		s.StepRates = r.localRates(s)
		return
	}
	// The local shader has allocated the workgroup's LDS.
	c.LDSBytes = ldsBlockBytes * r.chip.Field(guest.SPI_SHADER_PGM_RSRC2_LS, guest.LDS_SIZE).In(r.values[Register(guest.SPI_SHADER_PGM_RSRC2_LS)])
}

func (r *reader) export(c *Context, rsrc1, rsrc2 *register) {
	c.Export = r.beforeGeometry(c, rsrc1.get(guest.VGPR_COMP_CNT), rsrc2)
}

func (r *reader) beforeGeometry(c *Context, lastVGPR uint32, rsrc2 *register) *RingStage {
	s := &RingStage{FedBy: r.pipeline(c), VGPRComponents: lastVGPR + 1}
	if s.StepRates = r.stepRates(s.FedBy, s.VGPRComponents); s.FedBy == FedByTessellator {
		s.Offchip = rsrc2.is(guest.OC_LDS_EN)
	}
	return s
}

func (r *reader) geometry(c *Context, rsrc1, rsrc2 *register) {
	if !r.chip.MergedStages {
		c.Geometry = &RingStage{FedBy: r.pipeline(c)}
		return
	}
	s, limits := r.beforeGeometry(c, rsrc2.get(guest.ES_VGPR_COMP_CNT), rsrc2), r.open(guest.VGT_GS_ONCHIP_CNTL)
	s.GSVGPRComponents, s.MaxVertices, s.MaxPrimitives = rsrc1.get(guest.GS_VGPR_COMP_CNT)+1, limits.get(guest.ES_VERTS_PER_SUBGRP), limits.get(guest.GS_PRIMS_PER_SUBGRP)
	c.Geometry, c.Wave = s, r.open(guest.VGT_SHADER_STAGES_EN).wave(guest.GS_W32_EN)
}
