package load_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/load"
)

// pipeline assembles an entry point for each stage, with metadata in YAML's flow style.
func pipeline(t *testing.T, metadata string, stages ...string) string {
	var text strings.Builder
	for _, stage := range stages {
		fmt.Fprintf(&text, ".globl _amdgpu_%s_main\n.type _amdgpu_%[1]s_main,@function\n_amdgpu_%[1]s_main:\ns_endpgm\n.size _amdgpu_%[1]s_main, 4\n", stage)
	}
	fmt.Fprintf(&text, ".amdgpu_pal_metadata\n---\namdpal.pipelines: [{%s}]\n...\n.end_amdgpu_pal_metadata\n", strings.Join(strings.Fields(metadata), " "))
	return build(t, "llvm-mc", "-triple="+pal, "-mcpu=gfx1030", "-filetype=obj", write(t, t.TempDir(), "p.s", text.String()))
}

func TestPALPipelines(t *testing.T) {
	want := map[string]string{
		"cs": `"stage": "compute", "wave": 32, "vgprs": 24, "user_sgprs": 3, "lds_bytes": 1024, "scratch_bytes": 64,
			"compute": {"threads": [8, 4, 1], "group_ids": [true, true, false], "thread_id_components": 2}`,
		"ps": `"stage": "pixel", "vgprs": 12, "user_sgprs": 32, "pixel": {"input_addr": 4098, "input_ena": 2, "kill": true,
			"inputs": [{"param": 1, "flat": true}, {"default": [0, 0, 0, 0]}], "color_formats": ["fp16_abgr", "32_r"], "color_targets": [0, 2]}`,
		"gs": `"stage": "primitive", "wave": 32, "vgprs": 24, "user_sgprs": 4, "primitive": {"vgpr_components": 4, "pos_exports": 2, "param_exports": 2,
			"clip_mask": 4, "topology": "triangles", "passthrough": true, "vertex_index_scale": 1, "max_vertices": 128, "max_primitives": 120, "max_output_vertices": 128}`,
	}
	for version, metadata := range map[int]string{
		2: `.hardware_stages: {.cs: {.wavefront_size: 32, .scratch_memory_size: 64}, .ps: {.wavefront_size: 64}, .gs: {}},
			.registers: {0x2e12: 0x2c0002, 0x2e13: 0x10987, 0x2e07: 8, 0x2e08: 4, 0x2e09: 1, 0x2e40: 0x10000000,
			0x2c0a: 0x2c0002, 0x2c0b: 0x8000000, 0xa1b3: 2, 0xa1b4: 0x1002, 0xa1b5: 0, 0xa1b6: 2, 0xa191: 0x401, 0xa192: 0x20, 0xa1c5: 0x14, 0xa08f: 0x10f, 0xa203: 0x50,
			0x2c8a: 0x2c0002, 0x2c8b: 0x30008, 0xa2d5: 0x2412010, 0xa1b1: 2, 0xa1c3: 0x44, 0xa207: 0x400004, 0xa29b: 2, 0xa2ab: 1, 0xa291: 0x3c080, 0xa1ff: 128, 0xa204: 0x1000000}`,
		3: `.hardware_stages: {
				.cs: {.wavefront_size: 32, .vgpr_count: 17, .user_sgprs: 3, .float_mode: 192, .lds_size: 1024, .scratch_en: true, .scratch_memory_size: 64,
					.threadgroup_dimensions: [8, 4, 1]},
				.ps: {.wavefront_size: 64, .vgpr_count: 12, .user_sgprs: 32, .float_mode: 192},
				.gs: {.wavefront_size: 32, .vgpr_count: 24, .user_sgprs: 4, .float_mode: 192}},
			.compute_registers: {.tgid_x_en: true, .tgid_y_en: true, .tgid_z_en: false, .tidig_comp_cnt: 1},
			.graphics_registers: {.spi_ps_input_ena: {.persp_center_ena: true}, .spi_ps_input_addr: {.persp_center_ena: true, .front_face_ena: true},
				.spi_ps_in_control: {.num_interps: 2}, .spi_ps_input_cntl: [{.offset: 1, .flat_shade: true, .prim_attr: false}, {.offset: 32}],
				.spi_shader_col_format: {.col_0_export_format: 4, .col_1_export_format: 1}, .cb_shader_mask: {.output0_enable: 15, .output2_enable: 1},
				.db_shader_control: {.kill_enable: true, .z_order: 1}, .spi_shader_z_format: 0, .aa_coverage_to_shader_select: InputCoverage,
				.pa_su_vtx_cntl: {.round_mode: 2}, .pa_cl_clip_cntl: {.dx_linear_attr_clip_ena: true}, .es_vgpr_comp_cnt: 3,
				.vgt_shader_stages_en: {.es_stage_en: 2, .primgen_en: true, .primgen_passthru_en: true, .max_primgroup_in_wave: 2},
				.spi_vs_out_config: {.vs_export_count: 1}, .spi_shader_pos_format: [4, 4, 0, 0, 0], .spi_shader_idx_format: 1,
				.pa_cl_vs_out_cntl: {.clip_dist_ena_2: true, .vs_out_cc_dist0_vec_ena: true}, .vgt_gs_out_prim_type: {.outprim_type: TriStrip},
				.vgt_esgs_ring_itemsize: 1, .vgt_gs_onchip_cntl: {.es_verts_per_subgroup: 128, .gs_prims_per_subgroup: 120}, .max_verts_per_subgroup: 128}`,
	} {
		path := pipeline(t, metadata, "gs", "ps", "cs")
		for stage, context := range want {
			t.Run(fmt.Sprint(version, stage), func(t *testing.T) {
				e := one(t, path, "_amdgpu_"+stage+"_main", load.Options{})
				if wantContext(t, e.Program.Context, `{"arch": "gfx1030", `+context+`}`); e.Assumed || e.Header != "PAL pipeline" {
					t.Errorf("%+v", e)
				}
			})
		}
	}
}

func TestRefusedPALState(t *testing.T) {
	for fields, want := range map[string]string{
		".ps_wave_cnt_en: true":                    "WAVE_CNT_EN",
		".db_shader_control: {.new_feature: true}": ".db_shader_control.new_feature is set",
	} {
		path := pipeline(t, `.hardware_stages: {.ps: {.user_sgprs: 1}}, .graphics_registers: {.spi_shader_col_format: {.col_0_export_format: 4}, `+fields+`}`, "ps")
		_, err := load.One(load.File(path, load.Options{}), "", "")
		if _, ok := errors.AsType[*load.StateError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}
