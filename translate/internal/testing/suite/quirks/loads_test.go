package quirks

import (
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// nullInS20 leaves a null pointer in s[20:21] if the user data from s2 on is zero, and 7 in s24.
const nullInS20 = "s_and_b64 s[20:21], s[2:3], -4\ns_mov_b32 s24, 7\n"

// skippedLoads each load through s[20:21] only where it is not null. If a driver loads all the same, the process dies.
var skippedLoads = map[string]string{
	"branch": "s_cmp_eq_u64 s[20:21], 0\ns_cbranch_scc1 done\ns_load_dword s24, s[20:21], 0\ndone:",
	"after a break": `again:
		s_cmp_eq_u64 s[20:21], 0
		s_cbranch_scc1 done
		s_load_dwordx2 s[20:21], s[20:21], 0
		s_add_u32 s24, s24, 1
		s_branch again
	done:`,
}

func TestLoadsThatNoInvocationMakes(t *testing.T) {
	t.Parallel()
	tg := kit.GFX1030W32
	for name, text := range skippedLoads {
		t.Run(name, func(t *testing.T) {
			kit.EachModel(t, func(t *testing.T, o translate.Options) {
				o.Addressing = reflection.Direct
				p := tg.Assemble(t, nullInS20+text+"\nv_mov_b32 v1, s24\nv_mov_b32 v2, 0\nglobal_store_dword v2, v1, s[0:1]\ns_endpgm", kit.Group(32, 1, 1))
				got := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "out", Words: []uint32{0}}}, UserData: []uint32{0, 0}, Options: o})
				if word := got.Buffers["out"][0]; word != 7 {
					t.Errorf("got %d, want 7", word)
				}
			})
		})
	}
}

func TestLoadsThatNoPixelOrVertexMakes(t *testing.T) {
	t.Parallel()
	tg, text := kit.GFX1030W32, nullInS20+skippedLoads["after a break"]
	// The three vertices are (-1, -1), (3, -1) and (-1, 3).
	vertex := tg.Assemble(t, text+`
		v_and_b32 v4, 1, v0
		v_lshrrev_b32 v5, 1, v0
		.irp r, v4, v5
			v_cvt_f32_u32 \r, \r
			v_fma_f32 \r, \r, 4.0, -1.0
		.endr
		v_mov_b32 v6, 1.0
		v_mov_b32 v7, s24
		exp pos0 v4, v5, v6, v6 done
		exp param0 v7, v7, v7, v7
		s_endpgm`, kit.Vertex(program.Vertex{PosExports: 1, ParamExports: 1}))
	pixel := tg.Assemble(t, text+"\nv_interp_mov_f32 v4, p0, attr0.x\nv_mov_b32 v5, s24\nv_mov_b32 v6, 0\nv_mov_b32 v7, 0"+suite.ExportColor,
		suite.OneTarget(program.Pixel{Inputs: []program.PixelInput{{Param: new(uint32), Flat: true}}}))
	job := &runner.Job{Draw: &runner.Draw{Width: suite.Side, Height: suite.Side, Count: 3, Targets: []runner.Target{{Format: "R32G32B32A32_UINT"}}}}
	result, err := testdevice.Runner(t).Draw(t.Context(), vertex, pixel, job, translate.Options{Addressing: reflection.Direct})
	if err != nil {
		t.Fatal(err)
	}
	suite.WantTexels(t, result.Pictures[0], func(int, int) [4]uint32 { return [4]uint32{7, 7} })
}
