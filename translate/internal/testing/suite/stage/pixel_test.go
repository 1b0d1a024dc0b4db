package stage

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

var wholeTarget = suite.Slanted([3][4]uint32{})

func TestColorExportFormats(t *testing.T) {
	t.Parallel()
	const first, second, third, fourth = 0xc0003c00, 0x7bff8000, 0x40400000, 0x40800000
	const floats, uints, sints = "R32G32B32A32_SFLOAT", "R32G32B32A32_UINT", "R32G32B32A32_SINT"
	suite.OnTargets(t, suite.StageTargets, func(t *testing.T, tg kit.Target) {
		alpha := uint32(fourth)
		if tg.Arch.Generation() >= 10 {
			alpha = second
		}
		cases := []struct {
			format program.ExportFormat
			target string
			words  [4]uint32
			floats [4]float64
		}{
			{format: program.Export32R, target: uints, words: [4]uint32{first, 0, 0, 1}},
			{format: program.Export32GR, target: floats, words: [4]uint32{first, second, 0, math.Float32bits(1)}},
			{format: program.Export32AR, target: sints, words: [4]uint32{first, 0, 0, alpha}},
			{format: program.ExportFP16ABGR, target: floats, words: suite.FloatWords(1, -2, float32(math.Copysign(0, -1)), 65504)},
			{format: program.ExportUint16ABGR, target: uints, words: [4]uint32{0x3c00, 0xc000, 0x8000, 0x7bff}},
			{format: program.ExportSint16ABGR, target: sints, words: [4]uint32{0x3c00, 0xffffc000, 0xffff8000, 0x7bff}},
			{format: program.ExportUnorm16ABGR, target: floats, floats: [4]float64{0x3c00 / 65535.0, 0xc000 / 65535.0, 0x8000 / 65535.0, 0x7bff / 65535.0}},
			{format: program.ExportSnorm16ABGR, target: floats, floats: [4]float64{0x3c00 / 32767.0, -0x4000 / 32767.0, -1, 0x7bff / 32767.0}},
		}
		// The words pass through a varying, so that nothing is folded. Export n lands in target 7 - n.
		text := suite.ShowFlat[:len(suite.ShowFlat)-len(suite.ExportColor)]
		state := program.Pixel{Inputs: []program.PixelInput{{Param: new(uint32), Flat: true}}}
		s := suite.Scene{Corners: suite.Slanted([3][4]uint32{{first, second, third, fourth}}), Draw: runner.Draw{Targets: make([]runner.Target, len(cases))}}
		for n, c := range cases {
			if n < 3 {
				text += fmt.Sprintf("exp mrt%d v4, v5, v6, v7\n", n)
			} else {
				text += fmt.Sprintf("exp mrt%d v4, v4, v5, v5 compr\n", n)
			}
			state.ColorFormats, state.ColorTargets = append(state.ColorFormats, c.format), append(state.ColorTargets, uint32(7-n))
			s.Draw.Targets[7-n].Format = c.target
		}
		s.Pixel = tg.Assemble(t, text+"exp null off, off, off, off done vm\ns_endpgm", kit.Pixel(state))
		pictures := s.Render(t, tg).Pictures
		for n, c := range cases {
			if c.words == [4]uint32{} {
				const hundredthOfAStep = 0.01 / 65535
				suite.WantFloats(t, pictures[7-n], hundredthOfAStep, func(int, int) [4]float64 { return c.floats })
			} else {
				suite.WantTexels(t, pictures[7-n], func(int, int) [4]uint32 { return c.words })
			}
		}
	})
}

// pixelPlace leaves a pixel's x and y in v4 and v5.
const pixelPlace = `
	v_and_b32 v4, 0xffff, v0
	v_lshrrev_b32 v5, 16, v0
`

func TestValidMask(t *testing.T) {
	t.Parallel()
	suite.OnTargets(t, suite.StageTargets, func(t *testing.T, tg kit.Target) {
		// The last valid mask counts, and exports to one target add up, even from a loop.
		result := suite.Scene{Corners: wholeTarget, Pixel: tg.Assemble(t, suite.Spelled(tg, pixelPlace+`
			s_mov_{b} {saved}, {exec}
			v_cmpx_gt_u32 {cmpx} 3, v4
			exp null off, off, off, off vm
			s_mov_{b} {exec}, {saved}
			exp mrt0 v4, v5, off, off
			s_mov_b32 s30, 0
		again:
			v_cmpx_le_u32 {cmpx} s30, v5
			v_mov_b32 v6, s30
			exp mrt0 off, off, v6, v6
			s_add_u32 s30, s30, 4
			s_cbranch_execnz again
			s_mov_{b} {exec}, {saved}
			v_cmpx_ge_u32 {cmpx} v4, v5
			s_cbranch_execz none
			exp mrt0 off, off, off, v0 done vm
			s_endpgm
		none:
			exp null off, off, off, off done vm
			s_endpgm`), suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed, Kill: true}))}.Render(t, tg)
		suite.WantTexels(t, result.Pictures[0], func(x, y int) [4]uint32 {
			if x < y {
				return [4]uint32{}
			}
			return [4]uint32{uint32(x), uint32(y), uint32(y &^ 3), uint32(y<<16 | x)}
		})
		if !result.Pixel.Reflection.Pixel.Discards {
			t.Error("the reflection does not say that it discards")
		}
	})
}

func TestDroppedPixelsStillHelp(t *testing.T) {
	t.Parallel()
	suite.OnTargets(t, suite.StageTargets, func(t *testing.T, tg kit.Target) {
		result := suite.Scene{Corners: wholeTarget, Pixel: tg.Assemble(t, suite.Spelled(tg, pixelPlace+`
			v_and_b32 v6, 1, v4
			v_cmpx_eq_u32 {cmpx} 0, v6
			s_mov_{b} {saved}, {exec}
			s_wqm_{b} {exec}, {exec}
			v_mul_u32_u24 v6, v4, v5
			ds_swizzle_b32 v7, v6 offset:0x801b
			s_waitcnt 0
			s_mov_{b} {exec}, {saved}`+suite.ExportColor), suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed, Kill: true}))}.Render(t, tg)
		suite.WantTexels(t, result.Pictures[0], func(x, y int) [4]uint32 {
			if x%2 == 1 {
				return [4]uint32{}
			}
			return [4]uint32{uint32(x), uint32(y), uint32(x * y), uint32((x ^ 1) * (y ^ 1))}
		})
	})
}

func TestNoDiscardWithoutCause(t *testing.T) {
	t.Parallel()
	for _, before := range []string{"", "s_wqm_b64 exec, exec\n", "s_mov_b64 s[40:41], exec\ns_wqm_b64 exec, exec\ns_mov_b64 exec, s[40:41]\n"} {
		tg := kit.GFX1030W64
		pixel := tg.Assemble(t, before+pixelPlace+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed, Kill: true}))
		if (suite.Scene{Corners: wholeTarget, Pixel: pixel}).Render(t, tg).Pixel.Reflection.Pixel.Discards {
			t.Errorf("it discards after %q", before)
		}
	}
}

func TestWriteFromAHelperIsReported(t *testing.T) {
	t.Parallel()
	for before, want := range map[string]bool{"": false, "s_wqm_b64 exec, exec": true} {
		p := kit.GFX900.Assemble(t, before+"\nglobal_store_dword v0, v0, s[0:1]"+suite.ExportColor, suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed}))
		module, err := kit.Validate(t, p, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		r := &module.Reflection
		if hasStageWarning(r, reflection.WarnHelperWrites) != want || !slices.Contains(r.Features, reflection.FragmentStoresAndAtomics) {
			t.Errorf("after %q it needs %v and warns of %v", before, r.Features, r.Warnings)
		}
	}
}

func TestDepthAndMaskExports(t *testing.T) {
	t.Parallel()
	for format, export := range map[program.ExportFormat]string{
		program.Export32ABGR:     "exp mrtz v8, off, v4, off",
		program.ExportUint16ABGR: "exp mrtz off, off, v4, v4 compr",
	} {
		t.Run(string(format), func(t *testing.T) {
			tg, writesDepth := kit.GFX803, format == program.Export32ABGR
			s := suite.Scene{Corners: wholeTarget, Pixel: tg.Assemble(t, pixelPlace+`
				v_cvt_f32_u32 v8, v5
				v_mul_f32 v8, 0.0625, v8
				v_mov_b32 v6, 1
				v_mov_b32 v7, 1
				`+export+suite.ExportColor,
				suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed, ZFormat: format, ZExport: writesDepth, MaskExport: true, Samples: 4}))}
			// The triangle's own depth is 0.5.
			s.Draw.Depth = runner.Target{Format: "D32_SFLOAT", Clear: [4]float64{0.7}}
			suite.WantTexels(t, s.Render(t, tg).Pictures[0], func(x, row int) [4]uint32 {
				if sample, y := row/suite.Side, row%suite.Side; x>>sample&1 == 1 && (!writesDepth || float64(y)/16 < 0.7) {
					return [4]uint32{uint32(x), uint32(y), 1, 1}
				}
				return [4]uint32{}
			})
		})
	}
}

func TestDualSource(t *testing.T) {
	t.Parallel()
	tg := kit.GFX1030W32
	s := suite.Scene{Corners: wholeTarget, Pixel: tg.Assemble(t, `
		v_mov_b32 v2, 0.5
		v_mov_b32 v3, 4.0
		exp mrt0 v0, v2, v2, v3
		exp mrt1 v2, v1, v3, v2 done vm
		s_endpgm`, kit.Pixel(program.Pixel{
		InputAddr: program.PositionX | program.PositionY, DualSource: true,
		ColorFormats: []program.ExportFormat{program.Export32ABGR, program.Export32ABGR}, ColorTargets: []uint32{0, 0},
	}))}
	s.Draw.Targets = []runner.Target{{Format: "R32G32B32A32_SFLOAT", Clear: [4]float64{2, 2, 2, 2}, Blend: runner.BlendDualSource}}
	suite.WantFloats(t, s.Render(t, tg).Pictures[0], 0, func(x, y int) [4]float64 {
		return [4]float64{float64(x) + 0.5 + 2*0.5, 0.5 + 2*(float64(y)+0.5), 0.5 + 2*4, 4 + 2*0.5}
	})
}

func TestStencilExport(t *testing.T) {
	t.Parallel()
	for format, export := range map[program.ExportFormat]string{
		program.Export32GR:       "exp mrtz off, v0, off, off",
		program.ExportUint16ABGR: "v_lshlrev_b32 v0, 16, v0\nexp mrtz v0, v0, off, off compr",
	} {
		t.Run(string(format), func(t *testing.T) {
			tg := kit.GFX900
			s := suite.Scene{Corners: wholeTarget, Pixel: tg.Assemble(t, export+suite.ExportColor,
				suite.OneTarget(program.Pixel{InputAddr: program.PositionFixed, ZFormat: format, StencilExport: true}))}
			s.Draw.Depth = runner.Target{Format: "D32_SFLOAT_S8_UINT", Clear: [4]float64{1}}
			stencil := s.Render(t, tg).Pictures[2]
			if len(stencil.Data) != suite.Side*suite.Side {
				t.Fatalf("%s has %d bytes", stencil.Name, len(stencil.Data))
			}
			for i, got := range stencil.Data {
				if int(got) != i%suite.Side {
					t.Fatalf("the stencil at (%d, %d) is %d", i%suite.Side, i/suite.Side, got)
				}
			}
		})
	}
}
