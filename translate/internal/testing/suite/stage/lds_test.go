package stage

import (
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/validate/runner"
)

const laneNumber = "s_mov_b32 m0, -1\nv_mbcnt_hi_u32_b32 v20, -1, 0\nv_mbcnt_lo_u32_b32 v20, -1, v20\n"

var withPrivateLDS = translate.Options{PixelLDS: translate.PrivateLDS}

// TestPrivateLDS has each case swap v4 and v5, the pixel's place, into v6 and v7 by way of LDS. Scratch memory keeps a word meanwhile.
func TestPrivateLDS(t *testing.T) {
	t.Parallel()
	for name, code := range map[string]string{
		"rows":             "v_lshlrev_b32 v20, 2, v20\nds_write2st64_b32 v20, v4, v5 offset0:3\nds_read2st64_b32 v[6:7], v20 offset1:3",
		"rows from a base": "v_lshlrev_b32 v20, 2, v20\nds_write_b32 v20, v4 offset:20\nds_write_b32 v20, v5 offset:276\nds_read2_b32 v[6:7], v20 offset0:69 offset1:5",
		"records":          "v_mul_u32_u24 v20, 12, v20\nds_write2_b32 v20, v4, v5 offset0:2\nds_read_b32 v6, v20\nds_read_u8 v7, v20 offset:8",
		"a row by the pixel": "v_lshlrev_b32 v20, 2, v20\nv_lshl_add_u32 v21, v4, 8, v20\nds_write_b32 v21, v5 offset:256\nds_write_b32 v20, v4\n" +
			"ds_read_b32 v6, v21 offset:256\nds_read_b32 v7, v20",
		"by the lane's id": "s_mov_b32 m0, 512\nds_write_addtid_b32 v4\nds_write_addtid_b32 v5 offset:256\nds_read_addtid_b32 v6 offset:256\nds_read_addtid_b32 v7",
		"two strides": "v_lshlrev_b32 v21, 3, v20\nv_lshlrev_b32 v20, 2, v20\nds_write_b32 v20, v4\nds_write_b64 v21, v[4:5] offset:256\n" +
			"ds_read_b32 v6, v21 offset:260\nds_read_b32 v7, v20",
		"rows of records": "v_mul_u32_u24 v20, 12, v20\nv_and_b32 v21, 3, v4\ns_movk_i32 s20, 768\nv_mad_u32_u24 v21, v21, s20, v20\n" +
			"ds_write_b32 v21, v5 offset:772\nds_write_b32 v20, v4 offset:768\nds_read_b32 v6, v21 offset:772\nds_read_b32 v7, v20 offset:768",
		"from a base in an SGPR": "s_lshr_b32 s20, s0, 24\nv_lshl_add_u32 v20, v20, 2, s20\nds_write_b32 v20, v4\nds_write_b32 v20, v5 offset:256\n" +
			"ds_read_b32 v6, v20 offset:256\nds_read_b32 v7, v20",
		"a pointer that a loop advances": "v_lshlrev_b32 v20, 2, v20\nv_mov_b32 v21, v20\nv_mov_b32 v23, v4\ns_mov_b32 s20, 0\n" +
			"again:\nds_write_b32 v21, v23\nv_mov_b32 v23, v5\nv_add_u32 v21, 256, v21\ns_add_u32 s20, s20, 1\ns_cmp_lt_u32 s20, 3\ns_cbranch_scc1 again\n" +
			"v_subrev_u32 v21, 256, v21\nds_read_b32 v6, v21\nds_read_b32 v7, v20",
		"a pointer that a mask moves": "v_lshlrev_b32 v20, 3, v20\nds_write2_b32 v20, v4, v4 offset1:1\nv_mov_b32 v21, v20\nv_cmp_ne_u32 vcc, 0, v4\n" +
			"s_and_saveexec_b64 s[20:21], vcc\nv_add_u32 v21, 4, v21\ns_mov_b64 exec, s[20:21]\nds_write_b32 v21, v5\n" +
			"v_add_u32 v23, 4, v20\nv_cndmask_b32 v20, v23, v20, vcc\nds_read_b32 v6, v21\nds_read_b32 v7, v20",
		"under a mask": "v_lshlrev_b32 v20, 2, v20\nds_write_b32 v20, v5\nv_cmp_ne_u32 vcc, 0, v4\ns_and_saveexec_b64 s[20:21], vcc\nds_add_u32 v20, v4\n" +
			"s_mov_b64 exec, s[20:21]\nds_read_b32 v6, v20\nv_sub_u32 v6, v6, v4\nv_mov_b32 v7, v4",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tg := kit.GFX900
			s := suite.Scene{Corners: wholeTarget, Options: withPrivateLDS, Pixel: tg.Assemble(t, pixelPlace+laneNumber+
				"v_mov_b32 v22, 0\nscratch_store_dword v22, v4, off\n"+code+"\nscratch_load_dword v4, v22, off"+suite.ExportColor,
				suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed}), kit.Scratch(4))}
			suite.WantTexels(t, s.Render(t, tg).Pictures[0], func(x, y int) [4]uint32 { return [4]uint32{uint32(x), uint32(y), uint32(y), uint32(x)} })
		})
	}
}

func TestPrivateLDSInAVertexShader(t *testing.T) {
	t.Parallel()
	tg := kit.GFX700
	s := suite.Scene{Corners: suite.Slanted([3][4]uint32{{1, 2, 3, 4}, {1, 2, 3, 4}, {1, 2, 3, 4}}), Options: withPrivateLDS}
	want := s.Render(t, tg).Pictures[0].Data
	s.Vertex = tg.Assemble(t, laneNumber+"v_lshlrev_b32 v20, 2, v20\nds_write_b32 v20, v0 offset:512\nds_read_b32 v10, v20 offset:512"+
		suite.LoadCorner+suite.ExportCorner+"s_endpgm", kit.Vertex(program.Vertex{PosExports: 1, ParamExports: 1}))
	if got := s.Render(t, tg).Pictures[0].Data; string(got) != string(want) {
		t.Error("the picture differs from that of a shader that does not spill")
	}
}

func TestLDSThatLanesShareIsRefused(t *testing.T) {
	t.Parallel()
	const words = laneNumber + "v_lshlrev_b32 v21, 2, v20\nds_write_b32 v21, v0\n"
	for name, code := range map[string]string{
		"one address":          "s_mov_b32 m0, -1\nv_mov_b32 v21, 0\nds_write_b32 v21, v0\nds_read_b32 v4, v21",
		"the next lane's word": words + "ds_read_b32 v4, v21 offset:4",
		"a wider read":         words + "ds_read_b64 v[4:5], v21",
		"another stride":       words + "v_lshlrev_b32 v21, 3, v20\nds_read_b32 v4, v21",
		"its neighbour's word": words + "v_xor_b32 v21, 4, v21\nds_read_b32 v4, v21",
		"half a row on":        words + "ds_read_b32 v4, v21 offset:128",
		"an unknown offset":    words + "v_add_u32 v21, s0, v21\nds_read_b32 v4, v21",
		"strides that overlap": words + "v_lshlrev_b32 v21, 3, v20\nds_read_b32 v4, v21 offset:252",
		"a loop by words":      words + "s_mov_b32 s20, s0\nagain:\nv_add_u32 v21, 4, v21\ns_sub_u32 s20, s20, 1\ns_cbranch_scc0 again\nds_read_b32 v4, v21",
		"a choice of strides":  words + "v_cmp_ne_u32 vcc, 0, v0\nv_lshlrev_b32 v22, 3, v20\nv_cndmask_b32 v21, v21, v22, vcc\nds_read_b32 v4, v21",
		"a base for each lane": laneNumber + "v_lshl_add_u32 v21, v20, 2, v0\nds_write_b32 v21, v0\nds_read_b32 v4, v21",
		"a base that a loop moves": laneNumber + "s_mov_b32 s20, s0\nagain:\nv_lshl_add_u32 v21, v20, 2, s20\nds_add_rtn_u32 v4, v21, v0\n" +
			"s_sub_u32 s20, s20, 4\ns_cbranch_scc0 again",
		"the active lanes": "s_mov_b32 m0, -1\nv_mbcnt_lo_u32_b32 v21, exec_lo, 0\nv_lshlrev_b32 v21, 2, v21\nds_write_b32 v21, v0\nds_read_b32 v4, v21",
	} {
		p := kit.GFX900.Assemble(t, code+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed}))
		for want, o := range map[string]translate.Options{"--pixel-lds private": {}, "bytes of its own": withPrivateLDS} {
			if _, err := translate.Translate(p, o); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want a refusal that says %q", name, err, want)
			}
		}
	}
}

// TestHelperLanesDoNotAppend draws a slanted triangle, whose edges have helper lanes, with every lane of its quads active.
func TestHelperLanesDoNotAppend(t *testing.T) {
	t.Parallel()
	tg := kit.GFX900
	s := suite.Scene{Corners: suite.Slanted([3][4]uint32{}), GDS: "gds", Buffers: []runner.Buffer{{Name: "gds", Size: 8}}, Pixel: tg.Assemble(t, `
		s_wqm_b64 exec, exec
		s_mov_b32 m0, 0
		ds_append v4 gds
		v_mov_b32 v5, 1
		v_mov_b32 v6, 1
		v_mov_b32 v7, 1`+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed}))}
	result := s.Render(t, tg)
	var covered uint32
	for i, word := range kit.Words(result.Pictures[0].Data) {
		if i%4 == 1 {
			covered += word
		}
	}
	if got := kit.Words(result.Buffers["gds"])[0]; got != covered || covered == 0 {
		t.Errorf("the counter is %d after %d pixels", got, covered)
	}
}

// TestMeshLDSBeyondTheDevice has each vertex of a primitive shader pass its number through LDS.
func TestMeshLDSBeyondTheDevice(t *testing.T) {
	t.Parallel()
	tg, param := kit.GFX1030W32, [4]uint32{1, 2, 3, 4}
	s := suite.Scene{Corners: suite.Slanted([3][4]uint32{param, param, param})}
	want := s.Render(t, tg).Pictures[0].Data
	s.Draw.Instances, s.Options.Device.MeshWorkgroupBytes = 3, 4096
	s.Vertex = tg.Assemble(t, `
		exp prim v0, off, off, off done
		v_mbcnt_lo_u32_b32 v20, -1, 0
		v_lshlrev_b32 v20, 2, v20
		ds_write_b32 v20, v5 offset:8000
		ds_read_b32 v10, v20 offset:8000`+suite.LoadCorner+suite.ExportCorner+"s_endpgm",
		kit.Primitive(program.Primitive{Vertex: program.Vertex{PosExports: 1, ParamExports: 1}, Passthrough: true}), kit.LDS(8192))
	if result := s.Render(t, tg); string(result.Pictures[0].Data) != string(want) || result.Reflection.GroupMemoryBytes != 8192 {
		t.Errorf("with %d bytes from the host, the picture should be that of a plain vertex shader", result.Reflection.GroupMemoryBytes)
	}
}
