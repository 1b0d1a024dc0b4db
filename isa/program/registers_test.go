package program_test

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

func ExampleFromRegisters() {
	c, err := program.FromRegisters(isa.GFX700, program.StageCompute, program.Registers{
		0x2e07: 8, 0x2e08: 8, 0x2e09: 1, // COMPUTE_NUM_THREAD_X, Y and Z
		0x2e12: 0x002c0041, 0x2e13: 0x00010988, // COMPUTE_PGM_RSRC1 and 2
	})
	fmt.Println(c.UserSGPRs, c.VGPRs, c.LDSBytes, c.Compute.Threads, c.Compute.GroupIDs, err)
	// Output: 4 8 1024 [8 8 1] [true true false] <nil>
}

// The addresses and bits in these tests are written out from AMD's register lists, apart from the grammar.
type values = program.Registers

const (
	psRsrc1, psRsrc2, vsRsrc1, vsRsrc2, gsRsrc1, gsRsrc2, csRsrc1, csRsrc2 = 0x2c0a, 0x2c0b, 0x2c4a, 0x2c4b, 0x2c8a, 0x2c8b, 0x2e12, 0x2e13

	input0, inputEna, inputAddr, interpControl, inControl, baryc = 0xa191, 0xa1b3, 0xa1b4, 0xa1b5, 0xa1b6, 0xa1b8
	colFormat, shaderMask, blend0, shaderControl                 = 0xa1c5, 0xa08f, 0xa1e0, 0xa203
	aaConfig, modeControl, eqaa                                  = 0xa2f8, 0xa293, 0xa201
	outConfig, posFormat, outControl, stages                     = 0xa1b1, 0xa1c3, 0xa207, 0xa2d5
	colorInfo0, alphaToMask, clipControl, vteControl, primType   = 0xa31c, 0xa2dc, 0xa204, 0xa206, 0xc242

	// usual is the RSRC1 of 256 VGPRs in the default float mode.
	usual = 0x2c003f
)

// least has the registers that a stage cannot do without, and then some others.
func least(stage program.Stage, more values) values {
	all := map[program.Stage]values{
		program.StageCompute: {csRsrc1: usual}, program.StagePixel: {psRsrc1: usual}, program.StageVertex: {vsRsrc1: usual},
		program.StagePrimitive: {gsRsrc1: usual, 0xa291: 128 | 64<<11, 0xa1ff: 256},
	}[stage]
	maps.Copy(all, more)
	return all
}

func TestFromRegisters(t *testing.T) {
	const limits = `"max_vertices": 128, "max_primitives": 64, "max_output_vertices": 256`
	const one = `"pos_exports": 1, "param_exports": 1`
	for _, c := range []struct {
		name   string
		arch   isa.Arch
		stage  program.Stage
		values values
		want   string
	}{
		{"modes", isa.GFX900, "compute", values{csRsrc1: 2 | 7<<6 | 0x35<<12 | 1<<23 | 1<<26},
			`"vgprs": 12, "float_mode": 53, "dx10_clamp": false, "ieee": true, "fp16_overflow": true`},
		{"system values", isa.GFX803, "compute", values{csRsrc2: 9<<1 | 1<<6 | 5<<7 | 1<<10 | 2<<11 | 128<<15, 0x2e07: 4 | 3<<16, 0x2e08: 2, 0x2e09: 3},
			`"user_sgprs": 9, "lds_bytes": 65536, "compute": {"threads": [4, 2, 3], "group_ids": [true, false, true], "group_info": true, "thread_id_components": 3}`},
		{"scratch", isa.GFX700, "compute", values{csRsrc2: 1, 0x2e18: 32 | 3<<12}, `"scratch_bytes": 48`},
		{"scratch of another stage", isa.GFX700, "pixel", values{0xa1ba: 3 << 12}, `"wave": 64`},
		{"wave32", isa.GFX1030, "compute", values{csRsrc1: 0x2c0003, csRsrc2: 1, 0x2e18: 3 << 12, 0x2e00: 1<<15 | 0x45}, `"wave": 32, "vgprs": 32, "scratch_bytes": 96`},
		{"shared VGPRs", isa.GFX1010, "compute", values{csRsrc1: 0x2c0003, 0x2e28: 2}, `"vgprs": 16, "shared_vgprs": 16`},
		{"scratch on RDNA3", isa.GFX1100, "compute", values{csRsrc2: 1, 0x2e18: 3 << 12, 0x2e28: 5<<4 | 1<<31}, `"scratch_bytes": 12`},
		{"a workgroup on RDNA3", isa.GFX1100, "primitive", values{0xa291: 0, 0xc25b: 64 | 128<<9 | 256<<21, 0xc266: 1, posFormat: 4},
			`"primitive": {"topology": "lines", "vertex_index_scale": 0, "gs_vgpr_components": 1, "vgpr_components": 1, ` + one + `, ` + limits + `}`},
		{"two sources on RDNA3", isa.GFX1150, "pixel", values{colFormat: 0x44, blend0: 1<<30 | 13<<8},
			`"pixel": {"color_formats": ["fp16_abgr", "fp16_abgr"], "color_targets": [0, 0], "dual_source": true}`},
		{"a register of a later generation", isa.GFX900, "compute", values{0x2e28: 2}, `"wave": 64`},
		{"32 user SGPRs on Vega", isa.GFX900, "pixel", values{psRsrc2: 1 << 28}, `"user_sgprs": 32`},
		{"32 user SGPRs on RDNA", isa.GFX1013, "pixel", values{psRsrc1: 0x2c0000, psRsrc2: 1<<27 | 1<<28 | 2<<8}, `"user_sgprs": 32, "vgprs": 4, "shared_vgprs": 8, "lds_bytes": 1024`},
		{"inputs", isa.GFX1030, "pixel", values{
			inControl: 5 | 1<<15, inputEna: 0x1002, inputAddr: 0x1003, baryc: 1<<24 | 2<<16,
			input0: 7, input0 + 1: 3 | 1<<10, input0 + 2: 0x20 | 2<<8, input0 + 3: 0x20 | 1<<17, input0 + 4: 1 | 1<<19 | 3<<24, input0 + 5: math.MaxUint32,
		}, `"wave": 32, "pixel": {"input_ena": 4098, "input_addr": 4099, "front_face_all_bits": true,
			"inputs": [{"param": 7}, {"param": 3, "flat": true}, {"default": [1, 1, 1, 0]}, {"point_coord": true}, {"param": 1, "fp16": true}]}`},
		{"flat shading and sprites on", isa.GFX700, "pixel", values{inControl: 2, input0: 1 << 10, input0 + 1: 1 << 17, interpControl: 3 | 2<<2 | 3<<5 | 1<<11},
			`"pixel": {"inputs": [{"param": 0, "flat": true}, {"point_coord": true}]}`},
		{"flat shading and sprites off", isa.GFX700, "pixel", values{inControl: 2, input0: 1 << 10, input0 + 1: 1 | 1<<17, interpControl: 0},
			`"pixel": {"inputs": [{"param": 0}, {"param": 1}]}`},
		{"exports skip targets", isa.GFX700, "pixel", values{colFormat: 0x1794, shaderMask: 0x3f00f0},
			`"pixel": {"color_formats": ["fp16_abgr", "32_abgr", "uint16_abgr", "32_r"], "color_targets": [1, 4, 5]}`},
		{"a gap in the exports", isa.GFX700, "pixel", values{colFormat: 0x503, shaderMask: 0xf9},
			`"pixel": {"color_formats": ["32_ar", "zero", "unorm16_abgr"], "color_targets": [0, 2, 1]}`},
		{"no mask", isa.GFX700, "pixel", values{colFormat: 0x8602},
			`"pixel": {"color_formats": ["32_gr", "zero", "snorm16_abgr", "sint16_abgr"], "color_targets": [0, 1, 2, 3]}`},
		{"two sources", isa.GFX700, "pixel", values{colFormat: 0x44, shaderMask: 0xff, blend0: 1<<30 | 1 | 16<<8},
			`"pixel": {"color_formats": ["fp16_abgr", "fp16_abgr"], "color_targets": [0, 0], "dual_source": true}`},
		{"unused alpha factors", isa.GFX700, "pixel", values{blend0: 1<<30 | 17<<16}, `"wave": 64`},
		{"depth", isa.GFX700, "pixel", values{0xa1c4: 9, shaderControl: 0x1153},
			`"pixel": {"z_format": "32_abgr", "z_export": true, "stencil_export": true, "mask_export": true, "kill": true, "early_tests": true}`},
		{"each sample", isa.GFX700, "pixel", values{aaConfig: 2, modeControl: 1<<16 | 0x3c, eqaa: 2 << 4}, `"pixel": {"samples": 4, "per_sample": true}`},
		{"one of the samples", isa.GFX700, "pixel", values{aaConfig: 3, modeControl: 1 << 16, eqaa: 0}, `"pixel": {"samples": 8}`},
		{"vertex", isa.GFX700, "vertex", values{
			vsRsrc1: usual | 3<<24, vsRsrc2: 14 << 1, outConfig: 6 << 1, posFormat: 0x4444, outControl: 0x03 | 0x13<<8 | 0xd<<16 | 7<<21, 0xa2a1: 1, 0xa2a8: 3, 0xa2a9: 0,
		}, `"user_sgprs": 14, "vertex": {"vgpr_components": 4, "pos_exports": 4, "param_exports": 7, "clip_mask": 3, "cull_mask": 19,
			"point_size": true, "layer": true, "viewport_index": true, "primitive_id": true, "step_rates": [3, 4294967295]}`},
		{"idle vectors", isa.GFX1030, "vertex", values{outConfig: 1 << 7, posFormat: 0x4444, outControl: 0x10 | 7<<21, stages: 1<<23 | 2<<15},
			`"wave": 32, "vertex": {"pos_exports": 4, "clip_mask": 16, "idle_misc": true, "idle_distances": true}`},
		{"vectors that are not exported", isa.GFX700, "vertex", values{posFormat: 4, outControl: 0x1ffff}, `"vertex": {"pos_exports": 1, "param_exports": 1}`},
		{"swaps of four, one and two channels, and an unused target", isa.GFX700, "pixel", values{
			colFormat: 0x444, shaderMask: 0xff0f, colorInfo0: 10<<2 | 1<<11, colorInfo0 + 15: 10<<2 | 2<<11, colorInfo0 + 30: 1<<2 | 3<<11, colorInfo0 + 45: 3<<2 | 2<<11,
		}, `"pixel": {"color_formats": ["fp16_abgr", "fp16_abgr", "fp16_abgr"], "color_targets": [0, 2, 3], "swaps": ["bgra", "", "a", "gr"]}`},
		{"coverage from mrtz", isa.GFX700, "pixel", values{0xa1c4: 9, shaderControl: 1 << 7, alphaToMask: 0xaa01}, `"pixel": {"z_format": "32_abgr", "mrtz_coverage": true}`},
		{"coverage vetoed", isa.GFX700, "pixel", values{0xa1c4: 9, shaderControl: 1<<7 | 1<<11, alphaToMask: 1}, `"pixel": {"z_format": "32_abgr"}`},
		{"each vertex", isa.GFX700, "pixel", values{inControl: 1, input0: 0x23 | 1<<10}, `"pixel": {"inputs": [{"param": 3, "per_vertex": true}]}`},
		{"Direct3D's clipping", isa.GFX700, "vertex", values{posFormat: 4, clipControl: 1<<19 | 1<<24, vteControl: 0x43f, primType: 4}, `"vertex": {` + one + `}`},
		{"OpenGL's clipping", isa.GFX700, "vertex", values{posFormat: 4, clipControl: 0x21 | 1<<17, primType: 19},
			`"vertex": {"signed_depth": true, "clip_planes": 33, "planes_cull": true, "list": "quads", ` + one + `}`},
		{"pixels as positions", isa.GFX700, "vertex", values{posFormat: 4, clipControl: 1<<16 | 1, vteControl: 0x330, primType: 17},
			`"vertex": {"unclipped": true, "viewport_off": 15, "divided_xy": true, "divided_z": true, "inverse_w": true, "list": "rectangles", ` + one + `}`},
		{"stream out", isa.GFX700, "vertex", values{posFormat: 4, vsRsrc2: 5<<8 | 1<<12}, `"vertex": {"stream_out": true, "stream_buffers": 5, ` + one + `}`},
		{"rectangles from a primitive shader", isa.GFX1030, "primitive", values{0xa29b: 3, 0xa2ab: 1, posFormat: 4},
			`"primitive": {"topology": "triangles", "list": "rectangles", "gs_vgpr_components": 1, "vertex_index_scale": 1, ` + one + ", " + limits + `}`},
		{"primitive", isa.GFX1030, "primitive", values{
			gsRsrc1: usual | 2<<29, gsRsrc2: 5<<1 | 3<<16 | 9<<19, stages: 2<<3 | 1<<13 | 1<<22 | 1<<25, 0xa29b: 2, 0xa2ab: 4, posFormat: 4, 0xa1c2: 1,
		}, `"wave": 32, "user_sgprs": 5, "lds_bytes": 4608, "primitive": {"vgpr_components": 4, "pos_exports": 1, "param_exports": 1,
			"topology": "triangles", "passthrough": true, "gs_vgpr_components": 3, "vertex_index_scale": 4, ` + limits + `}`},
	} {
		want, err := program.ParseContext(fmt.Appendf(nil, `{"arch": "%v", "stage": %q, %s}`, c.arch, c.stage, c.want))
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		got, err := program.FromRegisters(c.arch, c.stage, least(c.stage, c.values))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", c.name, err, diff)
		}
	}
}

func TestRefusedRegisters(t *testing.T) {
	for _, c := range []struct {
		arch   isa.Arch
		stage  program.Stage
		values values
		want   string
	}{
		{isa.GFX700, "compute", values{csRsrc1: 1 << 26}, "COMPUTE_PGM_RSRC1 has the bits 0x4000000, which are reserved on gfx700"},
		{isa.GFX700, "compute", values{csRsrc2: 1}, "COMPUTE_TMPRING_SIZE.WAVESIZE is 0"},
		{isa.GFX700, "compute", values{csRsrc2: 8 << 24}, "COMPUTE_PGM_RSRC2.EXCP_EN is 0x8"},
		{isa.GFX700, "compute", values{0x2e07: 64}, "compute.threads is [64 0 0]"},
		{isa.GFX700, "pixel", values{psRsrc2: 1 << 7}, "WAVE_CNT_EN"},
		{isa.GFX700, "pixel", values{inControl: 33}, "NUM_INTERP is 0x21"},
		{isa.GFX700, "pixel", values{inControl: 3, input0 + 2: 1 << 13}, "SPI_PS_INPUT_CNTL_2.CYL_WRAP"},
		{isa.GFX700, "pixel", values{inControl: 1, input0: 1 << 17, interpControl: 3 | 3<<2}, "PNT_SPRITE_OVRD_X is 0x3"},
		{isa.GFX803, "pixel", values{inControl: 1, input0: 3<<19 | 3<<24}, "USE_DEFAULT_ATTR1"},
		{isa.GFX700, "pixel", values{colFormat: 0xa0}, "COL_EXPORT_FORMATS is 0xa0"},
		{isa.GFX700, "pixel", values{0xa1c4: 15}, "Z_EXPORT_FORMAT"},
		{isa.GFX700, "pixel", values{aaConfig: 3, modeControl: 1 << 16, eqaa: 1 << 4}, "PS_ITER_SAMPLES"},
		{isa.GFX700, "pixel", values{aaConfig: 1, inputEna: 0x102, inputAddr: 0x102, baryc: 1 << 16}, "POS_FLOAT_LOCATION"},
		{isa.GFX900, "pixel", values{shaderControl: 1 << 16}, "PRIMITIVE_ORDERED_PIXEL_SHADER"},
		{isa.GFX700, "pixel", values{shaderControl: 1 << 7, alphaToMask: 1}, "has no alpha"},
		{isa.GFX900, "vertex", values{clipControl: 1 << 28}, "ZCLIP_PROG_NEAR_ENA"},
		{isa.GFX700, "vertex", values{posFormat: 0x404}, "POS_EXPORT_FORMATS"},
		{isa.GFX700, "vertex", values{outControl: 1 << 20}, "USE_VTX_KILL_FLAG"},
		{isa.GFX1030, "vertex", values{stages: 1 << 13}, "PRIMGEN_EN is 0x1"},
		{isa.GFX1030, "primitive", values{stages: 0}, "PRIMGEN_EN is 0x0"},
		{isa.GFX1030, "primitive", values{0xc262: 1}, "EN_USER_VGPRS"},
		{isa.GFX1030, "primitive", values{0xa29b: 9}, "OUTPRIM_TYPE"},
		{isa.GFX900, "primitive", nil, "has no primitive stage"},
		{0, "pixel", nil, "arch is missing"},
	} {
		if _, err := program.FromRegisters(c.arch, c.stage, least(c.stage, c.values)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v %s %x: got %v, want %q", c.arch, c.stage, c.values, err, c.want)
		}
	}
}

// Whatever one bit does, the result is a valid context or an error.
func TestEveryRegisterBit(t *testing.T) {
	for _, arch := range isa.Archs() {
		for _, stage := range []program.Stage{program.StageCompute, program.StagePixel, program.StageVertex, program.StagePrimitive} {
			for _, register := range program.KnownRegisters() {
				for bit := range 32 {
					v := least(stage, values{inControl: 1})
					v[register] ^= 1 << bit
					if c, err := program.FromRegisters(arch, stage, v); err == nil && c.Validate() != nil {
						t.Fatalf("%v %s: bit %d of %v gives %+v", arch, stage, bit, register, c)
					}
				}
			}
		}
	}
}

func TestRegistersInAContextFile(t *testing.T) {
	parse := func(rest string) (program.Context, error) {
		return program.ParseContext([]byte(`{"arch": "ps4", "stage": "pixel", ` + rest + `}`))
	}
	c, err := parse(`"registers": {"SPI_SHADER_PGM_RSRC1_PS": "0x2c0001", "0x2c0b": 8, "spi_ps_in_control": 2, "SPI_PS_INPUT_CNTL_1": 5, "0xa200": 1},
		"pixel": {"samples": 4}, "origin": {"code_bytes": 8}`)
	if err != nil || c.VGPRs != 8 || c.UserSGPRs != 4 || *c.Pixel.Inputs[1].Param != 5 || c.Pixel.Samples != 4 || c.Origin.CodeBytes() != 8 {
		t.Errorf("%+v, %v", c, err)
	}
	for rest, want := range map[string]string{
		`"registers": {"SPI_PS_INPUT_ENABLE": 1}`:           `"SPI_PS_INPUT_ENABLE" is not the name`,
		`"registers": {"SPI_PS_INPUT_ENA": 1, "0xa1b3": 1}`: "SPI_PS_INPUT_ENA is given twice",
		`"registers": {"0xb028": 1}`:                        "include SPI_SHADER_PGM_RSRC1_PS, at 0x2c0a in words",
	} {
		if _, err := parse(rest); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", rest, err, want)
		}
	}
	for _, register := range program.KnownRegisters() {
		if again, err := program.ParseRegister(register.String()); again != register || err != nil {
			t.Errorf("%v is read as %v (%v)", register, again, err)
		}
	}
}

func BenchmarkFromRegisters(b *testing.B) {
	v := least(program.StagePixel, values{inControl: 8, inputEna: 2, inputAddr: 2, colFormat: 4, shaderMask: 15})
	for b.Loop() {
		if _, err := program.FromRegisters(isa.GFX700, program.StagePixel, v); err != nil {
			b.Fatal(err)
		}
	}
}
