package program

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
)

var exportFormats = [16]ExportFormat{
	guest.ExportZero: ExportZero, guest.Export32R: Export32R, guest.Export32GR: Export32GR, guest.Export32AR: Export32AR,
	guest.ExportFP16: ExportFP16ABGR, guest.ExportUnorm16: ExportUnorm16ABGR, guest.ExportSnorm16: ExportSnorm16ABGR,
	guest.ExportUint16: ExportUint16ABGR, guest.ExportSint16: ExportSint16ABGR, guest.Export32ABGR: Export32ABGR,
}

const maxInputs, maxTargets = 32, 8

func (r *reader) pixel(c *Context, _, _ *register) {
	control, depth, z := r.open(guest.SPI_PS_IN_CONTROL), r.open(guest.DB_SHADER_CONTROL), r.open(guest.SPI_SHADER_Z_FORMAT)
	p := &Pixel{
		InputAddr: PixelVGPRs(r.open(guest.SPI_PS_INPUT_ADDR).get(guest.INPUTS)),
		InputEna:  PixelVGPRs(r.open(guest.SPI_PS_INPUT_ENA).get(guest.INPUTS)),
		ZFormat:   exportFormats[z.get(guest.Z_EXPORT_FORMAT)],
		ZExport:   depth.is(guest.Z_EXPORT_ENABLE), StencilExport: depth.is(guest.STENCIL_TEST_VAL_EXPORT_ENABLE),
		MaskExport: depth.is(guest.MASK_EXPORT_ENABLE), Kill: depth.is(guest.KILL_ENABLE), EarlyTests: depth.is(guest.DEPTH_BEFORE_SHADER),
	}
	c.Wave, c.Pixel = control.wave(guest.PS_W32_EN), p
	if p.ZFormat == "" {
		r.refuse(z, guest.Z_EXPORT_FORMAT)
	}
	if control.get(guest.NUM_INTERP) > maxInputs {
		r.refuse(control, guest.NUM_INTERP)
	}
	for n := range min(control.get(guest.NUM_INTERP), maxInputs) {
		p.Inputs = append(p.Inputs, r.pixelInput(r.open(guest.SPI_PS_INPUT_CNTL_n.Nth(n))))
	}
	r.colors(p)
	r.colorState(p, depth)
	r.samples(p)
	r.places(p)
}

// defaultInputs has the vector of each DEFAULT_VAL.
var defaultInputs = [4][4]float32{{0, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1, 0}, {1, 1, 1, 1}}

func (r *reader) pixelInput(reg *register) PixelInput {
	// This register can turn flat shading and point coordinates off for all inputs.
	all := r.open(guest.SPI_INTERP_CONTROL_0)
	all.ignore(guest.FLAT_SHADE_ENA, guest.PNT_SPRITE_ENA, guest.PNT_SPRITE_TOP_1,
		guest.PNT_SPRITE_OVRD_X, guest.PNT_SPRITE_OVRD_Y, guest.PNT_SPRITE_OVRD_Z, guest.PNT_SPRITE_OVRD_W)
	enabled := func(own, forAll guest.FieldName) bool { return reg.is(own) && (!all.given || all.is(forAll)) }

	in := PixelInput{FP16: reg.is(guest.FP16_INTERP_MODE)}
	param, value, constant := reg.get(guest.OFFSET), reg.get(guest.DEFAULT_VAL), reg.is(guest.USE_DEFAULT)
	flat := enabled(guest.FLAT_SHADE, guest.FLAT_SHADE_ENA)
	switch {
	case enabled(guest.PT_SPRITE_TEX, guest.PNT_SPRITE_ENA):
		if in.PointCoord = true; all.given {
			require(r, all, guest.PNT_SPRITE_OVRD_X, guest.SpriteS)
			require(r, all, guest.PNT_SPRITE_OVRD_Y, guest.SpriteT)
			require(r, all, guest.PNT_SPRITE_OVRD_Z, guest.SpriteZero)
			require(r, all, guest.PNT_SPRITE_OVRD_W, guest.SpriteOne)
			require[uint32](r, all, guest.PNT_SPRITE_TOP_1, 0)
		}
	case constant && reg.is(guest.FLAT_SHADE):
		// Without the rotation the vertices may come in any order, and so in the draw's.
		reg.ignore(guest.ROTATE_PC_PTR)
		in.Param, in.PerVertex = &param, true
	case constant:
		in.Default = new(defaultInputs[value])
	default:
		in.Param, in.Flat = &param, flat
	}
	// The upper halves of a 16-bit input can have a source of their own.
	switch valid := reg.is(guest.ATTR1_VALID); {
	case !in.FP16 || !valid:
		reg.ignore(guest.USE_DEFAULT_ATTR1, guest.DEFAULT_VAL_ATTR1, guest.PT_SPRITE_TEX_ATTR1)
	case in.Default != nil:
		reg.ignore(guest.USE_DEFAULT_ATTR1)
		require(r, reg, guest.DEFAULT_VAL_ATTR1, value)
	default:
		reg.ignore(guest.DEFAULT_VAL_ATTR1)
	}
	return in
}

// colors pairs the exports that have a format with the targets that the shader writes, in order.
func (r *reader) colors(p *Pixel) {
	formats, mask := r.open(guest.SPI_SHADER_COL_FORMAT), r.open(guest.CB_SHADER_MASK)
	all, enables := formats.get(guest.COL_EXPORT_FORMATS), mask.get(guest.OUTPUT_ENABLES)
	if !mask.given {
		enables = all
	}
	var written, others []uint32
	for target := range maxTargets {
		if nibble(enables, target) != 0 {
			written = append(written, uint32(target))
		} else {
			others = append(others, uint32(target))
		}
	}
	for mrt := 0; mrt < maxTargets && all>>(4*mrt) != 0; mrt++ {
		format := exportFormats[nibble(all, mrt)]
		switch p.ColorFormats = append(p.ColorFormats, format); {
		case format == "":
			r.refuse(formats, guest.COL_EXPORT_FORMATS)
			return
		case len(written) == 0:
		case format != ExportZero:
			p.ColorTargets, written = append(p.ColorTargets, written[0]), written[1:]
		case len(others) > 0:
			// The list needs an entry here, and it must be no other export's target.
			p.ColorTargets, others = append(p.ColorTargets, others[0]), others[1:]
		default:
			p.ColorTargets, written = append(p.ColorTargets, written[len(written)-1]), written[:len(written)-1]
		}
	}
	if p.DualSource = r.blendsTwoSources(); p.DualSource {
		p.ColorTargets = make([]uint32, min(len(p.ColorFormats), 2))
	}
}

func (r *reader) blendsTwoSources() bool {
	blend := r.open(guest.CB_BLEND0_CONTROL)
	second := func(source, destination guest.FieldName) bool {
		return slices.ContainsFunc([]uint32{blend.get(source), blend.get(destination)}, func(factor uint32) bool {
			if r.chip.Registers >= guest.RegistersGfx11 {
				return guest.Blend11(factor) >= guest.Blend11Src1Color && guest.Blend11(factor) <= guest.Blend11InvSrc1Alpha
			}
			return guest.Blend(factor) >= guest.BlendSrc1Color && guest.Blend(factor) <= guest.BlendInvSrc1Alpha
		})
	}
	color, alpha := second(guest.COLOR_SRCBLEND, guest.COLOR_DESTBLEND), second(guest.ALPHA_SRCBLEND, guest.ALPHA_DESTBLEND)
	enabled, separate := blend.is(guest.ENABLE), blend.is(guest.SEPARATE_ALPHA_BLEND)
	return enabled && (color || separate && alpha)
}

func (r *reader) samples(p *Pixel) {
	config := r.open(guest.PA_SC_AA_CONFIG)
	logarithm := config.get(guest.MSAA_NUM_SAMPLES)
	p.Samples = 1 << logarithm
	if p.InputEna&SampleCoverage == 0 {
		config.ignore(guest.COVERAGE_TO_SHADER_SELECT, guest.SAMPLE_COVERAGE_ENCODING)
	}
	if p.PerSample = r.open(guest.PA_SC_MODE_CNTL_1).is(guest.PS_ITER_SAMPLE) && p.Samples > 1; !p.PerSample {
		return
	}
	switch eqaa := r.open(guest.DB_EQAA); {
	case !eqaa.given || eqaa.get(guest.PS_ITER_SAMPLES) >= logarithm:
	case eqaa.is(guest.PS_ITER_SAMPLES): // once for each few samples
		r.refuse(eqaa, guest.PS_ITER_SAMPLES)
	default:
		p.PerSample = false
	}
}

// places reads where in the pixel the weights and the position are taken. With one sample, that is always the centre.
func (r *reader) places(p *Pixel) {
	reg := r.open(guest.SPI_BARYC_CNTL)
	p.FrontFaceAllBits = reg.is(guest.FRONT_FACE_ALL_BITS)
	for name, input := range map[guest.FieldName]PixelVGPRs{
		guest.PERSP_CENTER_CNTL: PerspectiveCenter, guest.PERSP_CENTROID_CNTL: PerspectiveCentroid,
		guest.LINEAR_CENTER_CNTL: LinearCenter, guest.LINEAR_CENTROID_CNTL: LinearCentroid,
	} {
		if p.Samples == 1 || p.InputEna&input == 0 {
			reg.ignore(name)
		}
	}
	if p.InputEna&(PositionX|PositionY) == 0 {
		reg.ignore(guest.POS_FLOAT_ULC)
	}
	switch {
	case p.Samples == 1 || p.InputEna&(PositionX|PositionY|PositionZ|PositionW) == 0:
		reg.ignore(guest.POS_FLOAT_LOCATION)
	case p.PerSample:
		require(r, reg, guest.POS_FLOAT_LOCATION, guest.LocationSample)
	default:
		require(r, reg, guest.POS_FLOAT_LOCATION, guest.LocationCenter, guest.LocationSample)
	}
}
