package stage

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// The pixel shaders here load their parameters. Those architectures have no vertex stage, so an older one's comes first.

const exportPlainly = "\nexp mrt0 v4, v5, v6, v7 done\ns_endpgm"

func loadingPixel(t *testing.T, tg kit.Target, text string, settings ...kit.Setting) *program.Program {
	t.Helper()
	if tg.Arch.Generation() >= 12 {
		text = strings.ReplaceAll(text, "lds_", "ds_")
	}
	return tg.Assemble(t, suite.Spelled(tg, text), settings...)
}

func needsCorners(r *reflection.Reflection) bool {
	return slices.Contains(r.Features, reflection.FragmentShaderBarycentric) || hasStageWarning(r, reflection.WarnWeights) ||
		slices.ContainsFunc(r.Pixel.Inputs, func(v reflection.Varying) bool { return v.Corner != 0 || v.Weights })
}

// The second load is in an if, with EXEC widened around it as compilers do, and its flat read cannot see an active lane.
const usualLoads = `
	lds_param_load v10, attr0.x
	v_interp_p10_f32 v4, v10, v0, v10
	v_interp_p2_f32 v4, v10, v1, v4
	lds_param_load v11, attr1.w
	v_interp_p10_f32 v7, v11, v0, v11
	v_interp_p2_f32 v7, v11, v1, v7
	v_mov_b32 v5, 0
	v_mov_b32 v6, 0
	v_cvt_u32_f32 v12, v8
	v_and_b32 v12, 1, v12
	v_cmp_eq_u32 {vcc}, 1, v12
	s_and_saveexec_{b} {saved}, {vcc}
	s_cbranch_execz 1f
	s_mov_{b} {vcc}, {exec}
	s_wqm_{b} {exec}, {exec}
	lds_param_load v13, attr0.x
	s_mov_{b} {exec}, {vcc}
	v_interp_p10_f32 v5, v13, v2, v13
	v_interp_p2_f32 v5, v13, v3, v5
	v_mov_b32 v6, v13 quad_perm:[0,0,0,0] fi:1
1:	s_mov_{b} {exec}, {saved}`

func TestParameterLoadsBecomeVaryings(t *testing.T) {
	t.Parallel()
	state := program.Pixel{InputAddr: bothWeights | program.PositionX, Inputs: append(kit.Params(1), program.PixelInput{Default: &[4]float32{0, 0, 0, 1}})}
	for i, tg := range suite.LoadingTargets {
		s := slantedScene(loadingPixel(t, tg, "v_mov_b32 v8, v4"+usualLoads+exportPlainly, suite.OneTarget(state)))
		// Asking for a model takes the long way.
		s.Options.Model = []reflection.WaveModel{"", reflection.Lane}[i%2]
		result := s.Render(t, kit.GFX1030W32)
		suite.WantFloats(t, result.Pictures[0], interpolationError, func(x, y int) [4]float64 {
			cx, cy, odd := float64(x)+0.5, float64(y)+0.5, float64(x%2)
			return [4]float64{slantedValue(slantedX, cx, cy, true), odd * slantedValue(slantedX, cx, cy, false), odd * slantedX[0], 1}
		})
		if r := &result.Pixel.Reflection; needsCorners(r) {
			t.Errorf("%v: it needs %v, reads %+v and warns of %v", tg, r.Features, r.Pixel.Inputs, r.Warnings)
		}

		var proved bool
		o := translate.Options{Dump: func(name string, _ []byte) { proved = proved || strings.Contains(name, "model") }}
		if _, err := translate.Translate(s.Pixel, o); err != nil || proved {
			t.Errorf("%v: the error is %v, and it was analysed: %v", tg, err, proved)
		}
	}
}

// A load gives its lanes P0, P10, P20 and zero, and an interpolation reads those lanes of any register.
func TestParametersAsData(t *testing.T) {
	t.Parallel()
	const text = `
		s_wqm_{b} {exec}, {exec}
		lds_param_load v4, attr0.x
		v_mov_b32 v5, v4 quad_perm:[2,2,2,2]
		v_add_f32 v10, v4, v4
		v_interp_p10_f32 v6, v10, v0, v10
		v_interp_p2_f32 v6, v10, v1, v6
		v_interp_p10_f32 v7, -v4, v0, v4`
	tg := suite.LoadingTargets[0]
	pixel := loadingPixel(t, tg, text+exportPlainly, suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter, Inputs: kit.Params(1)}))
	lanes := [4]float64{slantedX[0], slantedX[1] - slantedX[0], slantedX[2] - slantedX[0], 0}
	suite.WantFloats(t, slantedScene(pixel).Render(t, kit.GFX1030W32).Pictures[0], 2*interpolationError, func(x, y int) [4]float64 {
		cx, cy := float64(x)+0.5, float64(y)+0.5
		return [4]float64{lanes[x%2+y%2*2], lanes[2], 2 * slantedValue(slantedX, cx, cy, true), lanes[0] - lanes[1]*suite.SlantedWeights(cx, cy, true)[1]}
	})
}

func TestParameterHalves(t *testing.T) {
	t.Parallel()
	const text = `
		lds_param_load v10, attr0.x
		v_mov_b32 v12, 0
		v_interp_p10_f16_f32 v11, v10, v0, v10
		v_interp_p2_f16_f32 v12, v10, v1, v11 op_sel:[0,0,0,1]
		v_interp_p10_rtz_f16_f32 v11, v10, v0, v10 op_sel:[1,0,1,0]
		v_interp_p2_rtz_f16_f32 v12, v10, v1, v11 op_sel:[1,0,0,0]
		v_lshrrev_b32 v4, 16, v12
		v_cvt_f32_f16 v4, v4
		v_cvt_f32_f16 v5, v12
		v_mov_b32 v6, 0
		v_mov_b32 v7, 0`
	// The low halves are 1, 1.5 and 1.25, and the high ones 1.75, 1 and 1.5. Between 1 and 2, halves lie 2^-10 apart.
	const step = 0x1p-10
	low, high := [3]float64{1, 1.5, 1.25}, [3]float64{1.75, 1, 1.5}
	tg := suite.LoadingTargets[1]
	state := program.Pixel{InputAddr: program.PerspectiveCenter, Inputs: []program.PixelInput{{Param: new(uint32), FP16: true}}}
	s := slantedScene(loadingPixel(t, tg, text+exportPlainly, suite.OneTarget(state)))
	for i, word := range [...]uint32{0x3f003c00, 0x3c003e00, 0x3e003d00} {
		s.Corners[i].Param[0] = word
	}
	result := s.Render(t, kit.GFX1030W32)
	words := kit.Words(result.Pictures[0].Data)
	for n := range suite.Side * suite.Side {
		x, y := float64(n%suite.Side)+0.5, float64(n/suite.Side)+0.5
		nearest := float64(math.Float32frombits(words[4*n])) - slantedValue(low, x, y, true)
		truncated := float64(math.Float32frombits(words[4*n+1])) - slantedValue(high, x, y, true)
		if !(math.Abs(nearest) <= step/2+interpolationError && math.Abs(truncated+step/2) <= step/2+interpolationError) {
			t.Fatalf("pixel %d is off by %v to the nearest, and by %v toward zero", n, nearest, truncated)
		}
	}
	if needsCorners(&result.Pixel.Reflection) {
		t.Errorf("it reads %+v", result.Pixel.Reflection.Pixel.Inputs)
	}
}

// Both sources go out through the lanes of a pair, and the pixels outside EXEC at the last export are dropped.
func TestInterleavedBlendSources(t *testing.T) {
	t.Parallel()
	// The first source is (x, y, 1, 1), and the second (1/4, 1/2, 1/4, 1/2) for an even pixel and half that for an odd one.
	text := `
		s_wqm_{b} {exec}, {exec}
		v_cvt_u32_f32 v10, v2
		v_and_b32 v10, 1, v10
		v_cmp_eq_u32 {vcc}, 0, v10
		v_mov_b32 v8, v2 quad_perm:[0,0,2,2]
		v_mov_b32 v9, v2 quad_perm:[1,1,3,3]`
	for i, pair := range [...][4]string{{"v8", "v9", "0x3e800000", "0x3e000000"}, {"v3", "v3", "0.5", "0x3e800000"}, {"1.0", "1.0", "0x3e800000", "0x3e000000"}} {
		text += fmt.Sprintf("\nv_cndmask_b32_e64 v%d, %s, %s, {vcc}\nv_cndmask_b32_e64 v%d, %s, %s, {vcc}", 20+i, pair[2], pair[0], 24+i, pair[3], pair[1])
	}
	text += `
		v_cmpx_neq_f32 0x40200000, v2
		exp dual_src_blend0 v20, v21, v22, v22
		exp dual_src_blend1 v24, v25, v26, v26 done
		s_endpgm`
	state := program.Pixel{
		InputAddr: program.PerspectiveCenter | program.PositionX | program.PositionY, DualSource: true,
		ColorFormats: []program.ExportFormat{program.Export32ABGR, program.Export32ABGR}, ColorTargets: []uint32{0, 0},
	}
	s := slantedScene(loadingPixel(t, suite.LoadingTargets[1], text, kit.Pixel(state)))
	const behind = 8
	s.Draw.Targets = []runner.Target{{Format: "R32G32B32A32_SFLOAT", Blend: runner.BlendDualSource, Clear: [4]float64{behind, behind, behind, behind}}}
	suite.WantFloats(t, s.Render(t, kit.GFX1030W32).Pictures[0], 0, func(x, y int) [4]float64 {
		if x == 2 {
			return [4]float64{behind, behind, behind, behind}
		}
		second := 0.25 / float64(1+x%2)
		return [4]float64{float64(x) + 0.5 + behind*second, float64(y) + 0.5 + behind*2*second, 1 + behind*second, 1 + behind*second}
	})
}

func TestRefusalsOfLoadingStages(t *testing.T) {
	t.Parallel()
	pixel := suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter, Inputs: kit.Params(1)})
	packed := kit.Pixel(program.Pixel{InputAddr: program.PerspectiveCenter, ColorFormats: []program.ExportFormat{program.ExportFP16ABGR}, ColorTargets: []uint32{0}})
	tg := kit.Target{Arch: isa.GFX1150, Wave: isa.Wave32}
	for _, c := range []struct {
		text, want string
		stage      kit.Setting
	}{
		{"lds_param_load v4, attr1.x", "do not list its attribute", pixel},
		{"lds_param_load v4, attr0.x", "only a pixel shader", kit.LDS(0)},
		{"lds_direct_load v4", "this stage has none", pixel},
		{"exp dual_src_blend0 v0, v0, v0, v0", "no dual_source", pixel},
		{"exp mrt0 v0, v0, v0, v0 done", "more than the two sources", packed},
		{"exp pos0 v5, v5, v5, v5 done row_en", "mesh shader", kit.Primitive(program.Primitive{Vertex: program.Vertex{PosExports: 1}})},
		{"s_nop 0", "has no vertex stage", kit.Vertex(program.Vertex{PosExports: 1})},
	} {
		_, err := translate.Translate(tg.Assemble(t, c.text+"\ns_endpgm", c.stage), translate.Options{})
		if _, refused := errors.AsType[*translate.RefusedError](err); !refused || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, want a refusal that says %q", c.text, err, c.want)
		}
	}
}
