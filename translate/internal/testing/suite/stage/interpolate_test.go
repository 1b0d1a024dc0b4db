package stage

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// The x of a param at slanted's three vertices.
var slantedX = [3]float64{1, 3, -2}

// interpolationError is a few units in the last place of those values. An
// eighth of a pixel's step, or the wrong kind of weights, is far more.
const interpolationError = 1e-5

func slantedScene(pixel *program.Program) suite.Scene {
	var params [3][4]uint32
	for i, x := range slantedX {
		params[i] = suite.FloatWords(float32(x), 0, 0, 0)
	}
	s := suite.Scene{Pixel: pixel, Corners: suite.Slanted(params), Draw: runner.Draw{Targets: []runner.Target{{Format: "R32G32B32A32_SFLOAT"}}}}
	// A viewport four times as wide holds the whole triangle. Where lavapipe clips one, its linear varyings can be NaN.
	s.Draw.Viewports = []runner.Viewport{{X: -suite.Side, Y: -suite.Side, Width: 4 * suite.Side, Height: 4 * suite.Side}}
	for i := range s.Corners {
		p := &s.Corners[i].Position
		p[0], p[1] = (p[0]-p[3])/4, (p[1]-p[3])/4
	}
	return s
}

func slantedValue(values [3]float64, x, y float64, perspective bool) float64 {
	w := suite.SlantedWeights(x, y, perspective)
	return w[0]*values[0] + w[1]*values[1] + w[2]*values[2]
}

// interpolateWith gives the two steps of interpolating attr0.x with the weights in v<i> and the next.
func interpolateWith(dst, i int) string {
	return fmt.Sprintf("\nv_interp_p1_f32 v%d, v%d, attr0.x\nv_interp_p2_f32 v%[1]d, v%[3]d, attr0.x\n", dst, i, i+1)
}

const bothWeights = program.PerspectiveCenter | program.LinearCenter

func TestOneParamReadInThreeWays(t *testing.T) {
	t.Parallel()
	suite.OnTargets(t, suite.StageTargets, func(t *testing.T, tg kit.Target) {
		state := program.Pixel{InputAddr: bothWeights, Inputs: append(kit.Params(1), program.PixelInput{Default: &[4]float32{0, 0, 0, 1}})}
		result := slantedScene(tg.Assemble(t, interpolateWith(4, 0)+interpolateWith(5, 2)+`
			v_interp_mov_f32 v6, p0, attr0.x
			v_interp_p1_f32 v7, v0, attr1.w
			v_interp_p2_f32 v7, v1, attr1.w`+suite.ExportColor, suite.OneTarget(state))).Render(t, tg)
		suite.WantFloats(t, result.Pictures[0], interpolationError, func(x, y int) [4]float64 {
			cx, cy := float64(x)+0.5, float64(y)+0.5
			return [4]float64{slantedValue(slantedX, cx, cy, true), slantedValue(slantedX, cx, cy, false), slantedX[0], 1}
		})
		if p := result.Pixel.Reflection.Pixel; !p.Linked || len(p.Inputs) != 3 {
			t.Errorf("the inputs are %+v, want three that are linked", p)
		}
	})
}

// movedWeight gives assembly that moves the weight in v<from> by (0.25, -0.375) along its coarse derivatives, into v<to>.
func movedWeight(to, from int) string {
	return fmt.Sprintf(`
		ds_swizzle_b32 v20, v%[2]d offset:0x8000
		ds_swizzle_b32 v21, v%[2]d offset:0x8055
		ds_swizzle_b32 v22, v%[2]d offset:0x80aa
		s_waitcnt 0
		v_sub_f32 v21, v21, v20
		v_subrev_f32 v22, v20, v22
		v_mul_f32 v21, 0.25, v21
		v_add_f32 v%[1]d, v%[2]d, v21
		s_mov_b32 s30, -0.375
		v_fma_f32 v%[1]d, v22, s30, v%[1]d
	`, to, from)
}

func TestInterpolationAtAnOffset(t *testing.T) {
	t.Parallel()
	suite.OnTargets(t, suite.StageTargets, func(t *testing.T, tg kit.Target) {
		text := "s_wqm_{b} {exec}, {exec}" + movedWeight(8, 0) + movedWeight(9, 1) + movedWeight(10, 2) + movedWeight(11, 3) +
			interpolateWith(4, 8) + interpolateWith(5, 10) + interpolateWith(6, 0) + "v_mov_b32 v7, 0" + suite.ExportColor
		pixel := tg.Assemble(t, suite.Spelled(tg, text), suite.OneTarget(program.Pixel{InputAddr: bothWeights, Inputs: kit.Params(1)}))
		result := slantedScene(pixel).Render(t, tg)
		suite.WantFloats(t, result.Pictures[0], interpolationError, func(x, y int) [4]float64 {
			// Interpolation is linear in the weights, so the value moves as they do.
			moved := func(perspective bool) float64 {
				at := func(x, y int) float64 { return slantedValue(slantedX, float64(x)+0.5, float64(y)+0.5, perspective) }
				first := at(x&^1, y&^1)
				return at(x, y) + 0.25*(at(x|1, y&^1)-first) - 0.375*(at(x&^1, y|1)-first)
			}
			return [4]float64{moved(true), moved(false), slantedValue(slantedX, float64(x)+0.5, float64(y)+0.5, true), 0}
		})
		if r := result.Pixel.Reflection; slices.Contains(r.Features, reflection.FragmentShaderBarycentric) || hasStageWarning(&r, reflection.WarnWeights) {
			t.Errorf("it needs %v and warns of %v", r.Features, r.Warnings)
		}
	})
}

func hasStageWarning(r *reflection.Reflection, kind reflection.WarningKind) bool {
	return slices.ContainsFunc(r.Warnings, func(w reflection.Warning) bool { return w.Kind == kind })
}

// standardSamples has the places of four samples, from Vulkan's table of standard sample locations.
var standardSamples = [4][2]float64{{0.375, 0.125}, {0.875, 0.375}, {0.125, 0.625}, {0.625, 0.875}}

func TestInterpolationAtEachSample(t *testing.T) {
	t.Parallel()
	suite.OnTargets(t, suite.StageTargets[:1], func(t *testing.T, tg kit.Target) {
		pixel := tg.Assemble(t, interpolateWith(8, 0)+interpolateWith(9, 2)+`
			v_bfe_u32 v5, v5, 8, 4
			v_cvt_f32_u32 v7, v5
			v_mov_b32 v6, v4
			v_mov_b32 v4, v8
			v_mov_b32 v5, v9`+suite.ExportColor, suite.OneTarget(program.Pixel{
			InputAddr: program.PerspectiveSample | program.PerspectiveCenter | program.PositionX | program.Ancillary,
			Inputs:    kit.Params(1), Samples: 4, PerSample: true,
		}))
		suite.WantFloats(t, slantedScene(pixel).Render(t, tg).Pictures[0], interpolationError, func(x, row int) [4]float64 {
			sample, fx, fy := row/suite.Side, float64(x), float64(row%suite.Side)
			sx, sy := fx+standardSamples[sample][0], fy+standardSamples[sample][1]
			return [4]float64{slantedValue(slantedX, sx, sy, true), slantedValue(slantedX, fx+0.5, fy+0.5, true), sx, float64(sample)}
		})
	})
}

func TestInterpolationOfHalves(t *testing.T) {
	t.Parallel()
	const one, two, three, minusTwo, half = 0x3c00, 0x4000, 0x4200, 0xc000, 0x3800
	highX := [3]float64{2, 0.5, 3}
	suite.OnTargets(t, []kit.Target{kit.GFX803, kit.GFX900, kit.GFX1030W32}, func(t *testing.T, tg kit.Target) {
		s := slantedScene(tg.Assemble(t, `
			v_interp_p1ll_f16 v8, v0, attr0.x
			v_interp_p2_f16 v4, v1, attr0.x, v8
			v_interp_p1ll_f16 v8, v0, attr0.x high
			v_interp_p2_f16 v5, v1, attr0.x, v8 high
			v_interp_mov_f32 v9, p0, attr0.x
			v_interp_p1lv_f16 v8, v0, attr0.x, v9 high
			v_interp_p2_f16 v6, v1, attr0.x, v8 high
			v_interp_p1ll_f16 v8, v0, attr0.x
			v_interp_p2_f16 v7, v1, attr0.x, v8 clamp
			.irp r, v4, v5, v6, v7
				v_cvt_f32_f16 \r, \r
			.endr`+suite.ExportColor,
			suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter, Inputs: []program.PixelInput{{Param: new(uint32), FP16: true}}})))
		for i, word := range []uint32{two<<16 | one, half<<16 | three, three<<16 | minusTwo} {
			s.Corners[i].Param[0] = word
		}
		const halfAUnitBelowFour = 1.0/1024 + interpolationError
		suite.WantFloats(t, s.Render(t, tg).Pictures[0], halfAUnitBelowFour, func(x, y int) [4]float64 {
			cx, cy := float64(x)+0.5, float64(y)+0.5
			low, high := slantedValue(slantedX, cx, cy, true), slantedValue(highX, cx, cy, true)
			return [4]float64{low, high, high, math.Min(math.Max(low, 0), 1)}
		})
	})
}

func TestPixelSystemValues(t *testing.T) {
	t.Parallel()
	const inputs = program.PerspectiveCenter | program.PositionZ | program.PositionW | program.FrontFace | program.PositionFixed
	suite.OnTargets(t, suite.StageTargets[:1], func(t *testing.T, tg kit.Target) {
		for clockwise, face := range map[bool]float64{true: 1, false: -1} {
			// The weights have their places, but are not loaded.
			s := slantedScene(tg.Assemble(t, "v_cvt_f32_u32 v5, v5\nexp mrt0 v2, v3, v4, v5 done vm\ns_endpgm",
				suite.OneTarget(program.Pixel{InputAddr: inputs, InputEna: inputs &^ program.PerspectiveCenter})))
			s.Draw.Clockwise = clockwise
			suite.WantFloats(t, s.Render(t, tg).Pictures[0], interpolationError, func(x, y int) [4]float64 {
				return [4]float64{0.5, slantedValue([3]float64{1, 2, 4}, float64(x)+0.5, float64(y)+0.5, true), face, float64(y<<16 | x)}
			})
		}
	})
}

// TestTrueWeights covers code whose results depend on the triangle that the weights refer to.
func TestTrueWeights(t *testing.T) {
	t.Parallel()
	tg := kit.GFX1030W64
	for name, text := range map[string]string{
		"weight as a colour":   "v_mov_b32 v4, v0",
		"difference":           "v_interp_mov_f32 v4, p10, attr0.x",
		"first step alone":     "v_interp_p1_f32 v4, v0, attr0.x",
		"weights swapped":      "v_interp_p1_f32 v4, v1, attr0.x\nv_interp_p2_f32 v4, v0, attr0.x",
		"weights of two kinds": "v_interp_p1_f32 v4, v0, attr0.x\nv_interp_p2_f32 v4, v3, attr0.x",
		"weights scaled":       "v_mul_f32 v8, 0.5, v0\nv_mul_f32 v9, 0.5, v1" + interpolateWith(4, 8),
		"only I moved":         "s_wqm_b64 exec, exec" + movedWeight(8, 0) + "v_mov_b32 v9, v1" + interpolateWith(4, 8),
		"constant weights":     "v_mov_b32 v8, 0.5\nv_mov_b32 v9, 0.5" + interpolateWith(4, 8),
	} {
		t.Run(name, func(t *testing.T) {
			p := tg.Assemble(t, text+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: bothWeights, Inputs: kit.Params(1)}))
			module, err := kit.Validate(t, p, translate.Options{})
			if err != nil {
				t.Fatal(err)
			}
			features := module.Reflection.Features
			if !slices.Contains(features, reflection.FragmentShaderBarycentric) {
				t.Fatalf("it needs only %v", features)
			}
			features = slices.DeleteFunc(features, func(f reflection.Feature) bool { return f == reflection.FragmentShaderBarycentric })
			_, err = translate.Translate(p, translate.Options{Device: translate.Device{Features: features}})
			refusal, refused := errors.AsType[*translate.RefusedError](err)
			if !refused || refusal.Blockers[0].Text == "" || !strings.Contains(err.Error(), "fragmentShaderBarycentric") {
				t.Errorf("without the feature: %v", err)
			}
		})
	}
}

// TestTrueWeightsAreDrawn takes the device's barycentrics if it has them.
func TestTrueWeightsAreDrawn(t *testing.T) {
	t.Parallel()
	tg := kit.GFX1030W32
	s := slantedScene(tg.Assemble(t, interpolateWith(7, 0)+`
		v_mov_b32 v4, v0
		v_mov_b32 v5, v3
		v_interp_mov_f32 v6, p20, attr0.x`+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: bothWeights, Inputs: kit.Params(1)})))
	suite.WantFloats(t, s.Render(t, tg).Pictures[0], interpolationError, func(x, y int) [4]float64 {
		cx, cy := float64(x)+0.5, float64(y)+0.5
		return [4]float64{suite.SlantedWeights(cx, cy, true)[1], suite.SlantedWeights(cx, cy, false)[2], slantedX[2] - slantedX[0], slantedValue(slantedX, cx, cy, true)}
	})
}

func TestWeightLeftInARegister(t *testing.T) {
	t.Parallel()
	p := kit.GFX1030W64.Assemble(t, `
		v_cmpx_lt_f32 4.0, v2
		v_mov_b32 v0, 1.0
		s_wqm_b64 exec, exec
		exp mrt0 v0, v0, v0, v0 done vm
		s_endpgm`, suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter | program.PositionX}))
	unknown, err := kit.Validate(t, p, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !hasStageWarning(&unknown.Reflection, reflection.WarnWeights) {
		t.Error("there is no warning on a device that is not known to give the weights")
	}
	features := append(slices.Clone(unknown.Reflection.Features), reflection.FragmentShaderBarycentric)
	able, err := kit.Validate(t, p, translate.Options{Device: translate.Device{Features: features}})
	if err != nil {
		t.Fatal(err)
	}
	if r := &able.Reflection; hasStageWarning(r, reflection.WarnWeights) || !slices.Contains(r.Features, reflection.FragmentShaderBarycentric) {
		t.Errorf("on one that gives them, it needs %v and warns of %v", r.Features, r.Warnings)
	}
}
