package program

import (
	"math"

	"github.com/wavelift/wavelift/internal/guest"
)

func (r *reader) vertex(c *Context, rsrc1, rsrc2 *register) {
	stages := r.open(guest.VGT_SHADER_STAGES_EN)
	stages.ignore(guest.HS_W32_EN, guest.GS_W32_EN)
	v := r.vertices(rsrc1.get(guest.VGPR_COMP_CNT))
	v.StreamOut, v.StreamBuffers = rsrc2.is(guest.SO_EN), uint8(rsrc2.get(guest.SO_BASE_EN))
	if c.Wave, v.FedBy = stages.wave(guest.VS_W32_EN), r.pipeline(c); v.FedBy == FedByTessellator {
		v.Offchip = rsrc2.is(guest.OC_LDS_EN)
	}
	if v.StepRates = r.stepRates(v.FedBy, v.VGPRComponents); c.Stage == StageCopy {
		c.Copy = &v
	} else {
		c.Vertex = &v
	}
}

// stepRates reads as many as a stage has VGPRs for, after its first.
func (r *reader) stepRates(fed Feeder, vgprs uint32) (rates [2]uint32) {
	if !r.chip.StepRates || fed != "" && fed != FedByVertices {
		return rates
	}
	for n := range min(vgprs-1, uint32(len(rates))) {
		switch rate := r.open(guest.VGT_INSTANCE_STEP_RATE_n.Nth(n)); {
		case rate.get(guest.STEP_RATE) > 1:
			rates[n] = rate.value
		case rate.given && rate.value == 0: // The quotient never steps.
			rates[n] = math.MaxUint32
		}
	}
	return rates
}

var topologies = map[guest.OutPrimitive]Topology{
	guest.OutPrimitivePoints: Points, guest.OutPrimitiveLines: Lines, guest.OutPrimitiveTriangles: Triangles,
}

// outputType opens VGT_GS_OUT_PRIM_TYPE. Where that has moved, its name still stands for the old address, so either will do.
func (r *reader) outputType() *register {
	if _, given := r.values[Register(guest.VGT_GS_OUT_PRIM_TYPE_UCONFIG)]; given && r.chip.Registers >= guest.RegistersGfx11 {
		return r.open(guest.VGT_GS_OUT_PRIM_TYPE_UCONFIG)
	}
	return r.open(guest.VGT_GS_OUT_PRIM_TYPE)
}

// groupLimits returns the most vertices and primitives that a primitive shader's workgroup takes.
func (r *reader) groupLimits() (vertices, primitives uint32) {
	if r.chip.Registers >= guest.RegistersGfx11 {
		limits := r.open(guest.GE_CNTL)
		return limits.get(guest.VERTS_PER_SUBGRP), limits.get(guest.PRIMS_PER_SUBGRP)
	}
	limits := r.open(guest.VGT_GS_ONCHIP_CNTL)
	return limits.get(guest.ES_VERTS_PER_SUBGRP), limits.get(guest.GS_PRIMS_PER_SUBGRP)
}

func (r *reader) primitive(c *Context, rsrc1, rsrc2 *register) {
	stages, out := r.open(guest.VGT_SHADER_STAGES_EN), r.outputType()
	maxVertices, maxPrimitives := r.groupLimits()
	stages.ignore(guest.HS_W32_EN, guest.VS_W32_EN)
	fed := r.pipeline(c)
	if stages.given {
		if require[uint32](r, stages, guest.PRIMGEN_EN, 1); c.Pipeline == nil {
			require(r, stages, guest.ES_EN, guest.ESStageOff, guest.ESStageReal)
		}
	}
	r.open(guest.GE_USER_VGPR_EN)
	require(r, r.open(guest.SPI_SHADER_IDX_FORMAT), guest.IDX0_EXPORT_FORMAT, guest.ComponentsNone, guest.ComponentsOne)
	c.Wave, c.Primitive = stages.wave(guest.GS_W32_EN), &Primitive{
		Vertex:      r.vertices(rsrc2.get(guest.ES_VGPR_COMP_CNT)),
		Topology:    topologies[guest.OutPrimitive(out.get(guest.OUTPRIM_TYPE))],
		Passthrough: stages.is(guest.PRIMGEN_PASSTHRU_EN), PassthroughNoMsg: stages.is(guest.PRIMGEN_PASSTHRU_NO_MSG),
		GSVGPRComponents: rsrc1.get(guest.GS_VGPR_COMP_CNT) + 1,
		VertexIndexScale: r.open(guest.VGT_ESGS_RING_ITEMSIZE).get(guest.ITEMSIZE),
		MaxVertices:      maxVertices, MaxPrimitives: maxPrimitives,
		MaxOutputVertices: r.open(guest.GE_MAX_OUTPUT_PER_SUBGROUP).get(guest.MAX_VERTS_PER_SUBGROUP),
	}
	if c.Primitive.FedBy = fed; fed == FedByTessellator {
		c.Primitive.Offchip = rsrc2.is(guest.OC_LDS_EN)
	}
	switch kind := guest.OutPrimitive(out.get(guest.OUTPRIM_TYPE)); {
	case kind == guest.OutPrimitiveRectangles || kind == guest.OutPrimitiveConsoleRectangles:
		c.Primitive.Topology, c.Primitive.List = Triangles, Rectangles
	case c.Primitive.Topology == "":
		r.refuse(out, guest.OUTPRIM_TYPE)
	}
}

// vertices reads what the last stage before the rasterizer exports.
func (r *reader) vertices(lastVGPR uint32) Vertex {
	config, positions := r.open(guest.SPI_VS_OUT_CONFIG), r.open(guest.SPI_SHADER_POS_FORMAT)
	v := Vertex{
		VGPRComponents: lastVGPR + 1, ParamExports: config.get(guest.VS_EXPORT_COUNT) + 1,
		PrimitiveID: r.open(guest.VGT_PRIMITIVEID_EN).is(guest.PRIMITIVEID_EN), DrawState: r.drawState(),
	}
	if config.is(guest.NO_PC_EXPORT) {
		v.ParamExports = 0
	}
	formats := positions.get(guest.POS_EXPORT_FORMATS)
	for guest.Components(nibble(formats, int(v.PosExports))) == guest.ComponentsFour {
		v.PosExports++
	}
	if formats>>(4*v.PosExports) != 0 {
		r.refuse(positions, guest.POS_EXPORT_FORMATS)
	}

	// One bit says that a vector is exported, and others that its components are used.
	use := r.open(guest.PA_CL_VS_OUT_CNTL)
	misc, low, high := use.is(guest.VS_OUT_MISC_VEC_ENA), use.get(guest.VS_OUT_CCDIST0_VEC_ENA), use.get(guest.VS_OUT_CCDIST1_VEC_ENA)
	v.PointSize = use.is(guest.USE_VTX_POINT_SIZE) && misc
	v.Layer, v.ViewportIndex = use.is(guest.USE_VTX_RENDER_TARGET_INDX) && misc, use.is(guest.USE_VTX_VIEWPORT_INDX) && misc
	exported := 0x0f*low | 0xf0*high
	v.ClipMask, v.CullMask = uint8(use.get(guest.CLIP_DIST_ENA)&exported), uint8(use.get(guest.CULL_DIST_ENA)&exported)
	if v.Unclipped {
		v.ClipMask = 0
	}
	used := v.ClipMask | v.CullMask
	v.IdleMisc = misc && !v.PointSize && !v.Layer && !v.ViewportIndex && used != 0
	v.IdleDistances = low != 0 && used&0x0f == 0 && used != 0
	return v
}
