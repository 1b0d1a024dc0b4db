package load

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// From version 3, PAL's metadata gives fields by name, not registers by address.

// A palValue is a number or a word, under keys such as ".db_shader_control.kill_enable".
// An element of a list has its index after the key: ".spi_ps_input_cntl_3.offset".
type palValue struct {
	key    string
	number uint32
	word   string
}

// flatten appends the values in the next one.
func (m *msgpack) flatten(list []palValue, key string, depth int) []palValue {
	const deepest = 4
	if depth > deepest {
		m.skip()
		return list
	}
	switch v := m.next(); v.kind {
	case packedMap:
		for n := v.n; n > 0 && m.err == nil; n-- {
			list = m.flatten(list, fmt.Sprintf("%s%.64s", key, m.text()), depth+1)
		}
	case packedArray:
		for n := uint64(0); n < v.n && m.err == nil; n++ {
			list = m.flatten(list, fmt.Sprint(key, "_", n), depth+1)
		}
	default:
		list = append(list, palValue{key, uint32(v.n), string(v.text)})
	}
	return list
}

// palWords has the number of each enumerator.
var palWords = map[string]uint32{
	"PointList": uint32(guest.OutPrimitivePoints), "LineStrip": uint32(guest.OutPrimitiveLines), "TriStrip": uint32(guest.OutPrimitiveTriangles),
	"RectList": uint32(guest.OutPrimitiveRectangles), "InputCoverage": 0,
}

// palFields has the fields that are not named as in the register lists, or that are part of one there.
// A # stands for the number of the part, and parts says how many there are.
var palFields = map[string]struct {
	name  guest.FieldName
	parts uint32
}{
	"ls_stage_en": {guest.LS_EN, 1}, "hs_stage_en": {guest.HS_EN, 1}, "es_stage_en": {guest.ES_EN, 1},
	"gs_stage_en": {guest.GS_EN, 1}, "vs_stage_en": {guest.VS_EN, 1}, "max_primgroup_in_wave": {guest.MAX_PRIMGRP_IN_WAVE, 1},
	"num_interps": {guest.NUM_INTERP, 1}, "es_verts_per_subgroup": {guest.ES_VERTS_PER_SUBGRP, 1},
	"gs_prims_per_subgroup": {guest.GS_PRIMS_PER_SUBGRP, 1}, "gs_inst_prims_per_subgrp": {guest.GS_INST_PRIMS_IN_SUBGRP, 1},
	"vs_out_cc_dist0_vec_ena": {guest.VS_OUT_CCDIST0_VEC_ENA, 1}, "vs_out_cc_dist1_vec_ena": {guest.VS_OUT_CCDIST1_VEC_ENA, 1},
	"clip_dist_ena_#": {guest.CLIP_DIST_ENA, 8}, "cull_dist_ena_#": {guest.CULL_DIST_ENA, 8},
	"col_#_export_format": {guest.COL_EXPORT_FORMATS, 8}, "output#_enable": {guest.OUTPUT_ENABLES, 8},
}

// palInputs lists the bits of SPI_PS_INPUT_ENA and SPI_PS_INPUT_ADDR.
var palInputs = []string{
	"persp_sample_ena", "persp_center_ena", "persp_centroid_ena", "persp_pull_model_ena", "linear_sample_ena", "linear_center_ena",
	"linear_centroid_ena", "line_stipple_tex_ena", "pos_x_float_ena", "pos_y_float_ena", "pos_z_float_ena", "pos_w_float_ena",
	"front_face_ena", "ancillary_ena", "sample_coverage_ena", "pos_fixed_pt_ena",
}

type palField struct {
	register guest.Address
	name     guest.FieldName
}

// palLoose has the fields that stand alone among the pipeline's registers.
var palLoose = map[string]palField{
	".tgid_x_en": {guest.COMPUTE_PGM_RSRC2, guest.TGID_X_EN}, ".tgid_y_en": {guest.COMPUTE_PGM_RSRC2, guest.TGID_Y_EN},
	".tgid_z_en": {guest.COMPUTE_PGM_RSRC2, guest.TGID_Z_EN}, ".tg_size_en": {guest.COMPUTE_PGM_RSRC2, guest.TG_SIZE_EN},
	".tidig_comp_cnt":   {guest.COMPUTE_PGM_RSRC2, guest.TIDIG_COMP_CNT},
	".es_vgpr_comp_cnt": {guest.SPI_SHADER_PGM_RSRC2_GS, guest.ES_VGPR_COMP_CNT}, ".gs_vgpr_comp_cnt": {guest.SPI_SHADER_PGM_RSRC1_GS, guest.GS_VGPR_COMP_CNT},
	".vs_vgpr_comp_cnt": {guest.SPI_SHADER_PGM_RSRC1_VS, guest.VGPR_COMP_CNT}, ".vs_pc_base_en": {guest.SPI_SHADER_PGM_RSRC2_VS, guest.PC_BASE_EN},
	".vs_so_en": {guest.SPI_SHADER_PGM_RSRC2_VS, guest.SO_EN}, ".vs_streamout_en": {guest.SPI_SHADER_PGM_RSRC2_VS, guest.SO_EN},
	".ps_load_provoking_vtx": {guest.SPI_SHADER_PGM_RSRC1_PS, guest.LOAD_PROVOKING_VTX}, ".ps_wave_cnt_en": {guest.SPI_SHADER_PGM_RSRC2_PS, guest.WAVE_CNT_EN},
	".ps_extra_lds_size": {guest.SPI_SHADER_PGM_RSRC2_PS, guest.EXTRA_LDS_SIZE}, ".ps_iter_sample": {guest.PA_SC_MODE_CNTL_1, guest.PS_ITER_SAMPLE},
	".pa_sc_shader_control.load_collision_waveid":    {guest.SPI_SHADER_PGM_RSRC2_PS, guest.LOAD_COLLISION_WAVEID},
	".pa_sc_shader_control.load_intrawave_collision": {guest.SPI_SHADER_PGM_RSRC2_PS, guest.LOAD_INTRAWAVE_COLLISION},
	".aa_coverage_to_shader_select":                  {guest.PA_SC_AA_CONFIG, guest.COVERAGE_TO_SHADER_SELECT},
	".max_verts_per_subgroup":                        {guest.GE_MAX_OUTPUT_PER_SUBGROUP, guest.MAX_VERTS_PER_SUBGROUP},
	".vgt_primitive_id_en":                           {guest.VGT_PRIMITIVEID_EN, guest.PRIMITIVEID_EN},
}

// numbered puts a # in place of a key's first digit.
func numbered(key string) (pattern string, n uint32) {
	if i := strings.IndexAny(key, "0123456789"); i >= 0 {
		return key[:i] + "#" + key[i+1:], uint32(key[i] - '0')
	}
	return key, 0
}

// setNamed sets what one of the pipeline's values stands for. It passes over registers that do not reach shaders.
func (r registers) setNamed(arch isa.Arch, v palValue) error {
	chip := guest.Of(arch)
	head, key, _ := strings.Cut(strings.TrimPrefix(v.key, "."), ".")
	loose, isLoose := palLoose[v.key]
	register, err := program.ParseRegister(head)
	address, isRegister := guest.Address(register), err == nil && guest.Address(register).Register() != nil
	if number, known := palWords[v.word]; known {
		v.number = number
	} else if v.word != "" {
		v.number = 1<<32 - 1 // No field takes this for a value that it knows.
	}
	switch pattern, n := numbered(v.key); {
	case isLoose:
		r.set(arch, loose.register, loose.name, v.number)
	case pattern == ".spi_shader_pos_format_#":
		r[guest.SPI_SHADER_POS_FORMAT] |= v.number & 15 << (4 * n)
	case pattern == ".vs_so_base#_en":
		r[guest.SPI_SHADER_PGM_RSRC2_VS] |= chip.Field(guest.SPI_SHADER_PGM_RSRC2_VS, guest.SO_BASE_EN).Place(v.number & 1 << n)
	case !isRegister || slices.Contains(setByPAL, address):
	case key == "":
		r[address] = v.number
	case slices.Contains(palInputs, key):
		r[address] |= v.number & 1 << slices.Index(palInputs, key)
	default:
		field := palFieldOf(chip, address, key)
		if r[address] |= field.Place(min(v.number, field.Max())); !field.Exists() && v.number != 0 && address.Register().Reserved(chip) != 0 {
			return fmt.Errorf("%s is set, which has no meaning on %v", v.key, arch)
		}
	}
	return nil
}

// palFieldOf gives the bits that a key within a register stands for.
func palFieldOf(chip *guest.Chip, address guest.Address, key string) guest.Field {
	if key == "offset" {
		return chip.Field(address, guest.OFFSET).Through(chip.Field(address, guest.USE_DEFAULT))
	}
	if renamed, ok := palFields[key]; ok {
		return chip.Field(address, renamed.name)
	}
	pattern, n := numbered(key)
	if whole, ok := palFields[pattern]; ok && n < whole.parts {
		return chip.Field(address, whole.name).Part(n, whole.parts)
	}
	for f := range address.Register().Fields(chip) {
		if strings.EqualFold(f.Name.String(), key) {
			return f.Bits
		}
	}
	return 0
}

// setStage sets the fields of RSRC1 and RSRC2 that a stage's own values stand for.
func (r registers) setStage(arch isa.Arch, stage *hardwareStage, wave isa.Wave, values map[string]uint32) {
	const vgprBlockLanes, sharedVGPRBlock = 256, 8
	rsrc1, rsrc2 := stage.rsrc1, stage.rsrc1+1
	r.set(arch, rsrc1, guest.VGPRS, (max(values[".vgpr_count"], 1)-1)/(vgprBlockLanes/uint32(wave)))
	r.set(arch, rsrc1, guest.DX10_CLAMP, 1)
	r.set(arch, rsrc2, guest.USER_SGPR, values[".user_sgprs"]%32)
	r.set(arch, rsrc2, guest.USER_SGPR_MSB, values[".user_sgprs"]/32)
	shared := rsrc2
	if stage == computeStage {
		shared = guest.COMPUTE_PGM_RSRC3
	}
	r.set(arch, shared, guest.SHARED_VGPR_CNT, values[".shared_vgpr_cnt"]/sharedVGPRBlock)
	for key, f := range map[string]palField{
		".float_mode": {rsrc1, guest.FLOAT_MODE}, ".ieee_mode": {rsrc1, guest.IEEE_MODE}, ".fp16_overflow": {rsrc1, guest.FP16_OVFL},
		".scratch_en": {rsrc2, guest.SCRATCH_EN}, ".excp_en": {rsrc2, guest.EXCP_EN}, ".offchip_lds_en": {rsrc2, guest.OC_LDS_EN},
	} {
		r.set(arch, f.register, f.name, values[key])
	}
}

// threadKey is the key of a workgroup's size along an axis.
func threadKey(axis int) string { return ".threadgroup_dimensions_" + strconv.Itoa(axis) }
