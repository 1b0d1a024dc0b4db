package stage

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

func TestRelaxedPrecisionLeavesPositionsExact(t *testing.T) {
	t.Parallel()
	const start = "v_cvt_f32_u32 v1, v0\nv_sin_f32 v2, v1\nv_mad_f32 v3, v1, v1, v1\n"
	for exports, want := range map[string][]reflection.Relaxation{
		"exp pos0 v2, v3, v1, v1 done\nexp param0 v2, v3, v1, v1": nil,
		"exp pos0 v3, v3, v1, v1 done\nexp param0 v2, v3, v1, v1": {reflection.RelaxedSines},
		"exp pos0 v1, v1, v1, v1 done\nexp param0 v2, v3, v1, v1": {reflection.RelaxedMad, reflection.RelaxedSines},
	} {
		p := kit.GFX900.Assemble(t, start+exports+"\ns_endpgm", kit.Vertex(program.Vertex{PosExports: 1, ParamExports: 1}))
		got, err := kit.Validate(t, p, translate.Options{Precision: reflection.Relaxed})
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got.Reflection.Relaxed, want) {
			t.Errorf("%s: relaxed %q, want %q", exports, got.Reflection.Relaxed, want)
		}
	}
}

// Both halves of a packed colour are cut toward zero, or with relaxed precision reach the target as they were.
func TestPackedColors(t *testing.T) {
	t.Parallel()
	inputs := suite.FloatWords(1+0x1.8p-10, -0x1.cp-23, 70000, float32(math.Inf(-1)))
	text := strings.Replace(suite.ShowFlat, "exp mrt0 v4, v5, v6, v7 done",
		"v_cvt_pkrtz_f16_f32 v4, v4, v5\nv_cvt_pkrtz_f16_f32 v6, v6, v7\nexp mrt0 v4, v4, v6, v6 done compr", 1)
	pixel := kit.GFX900.Assemble(t, text, kit.Pixel(program.Pixel{
		Inputs: []program.PixelInput{{Param: new(uint32), Flat: true}}, ColorFormats: []program.ExportFormat{program.ExportFP16ABGR}, ColorTargets: []uint32{0},
	}))
	for precision, want := range map[reflection.Precision][4]uint32{
		reflection.Exact: suite.FloatWords(1+0x1p-10, -0x1.8p-23, 65504, float32(math.Inf(-1))), reflection.Relaxed: inputs,
	} {
		options := translate.Options{Precision: precision}
		result := suite.Scene{
			Pixel: pixel, Corners: suite.Slanted([3][4]uint32{inputs, inputs, inputs}), Options: options,
			Draw: runner.Draw{Targets: []runner.Target{{Format: "R32G32B32A32_SFLOAT"}}},
		}.Render(t, kit.GFX900)
		suite.WantTexels(t, result.Pictures[0], func(int, int) [4]uint32 { return want })

		module, err := kit.Validate(t, pixel, options)
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := spirv.Parse(module.Words)
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(parsed.Instructions, func(in spirv.Instruction) bool { return in.Op == spirv.OpBitwiseOr }) {
			t.Errorf("%s: the halves are still packed", precision)
		}
	}
}
