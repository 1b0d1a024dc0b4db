package image

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// A pixel's column picks one of two views, and its place is that of a texel of an image as large as the target.
const sampleInWaterfall = `
	s_mov_b64 s[44:45], exec
	s_wqm_b64 exec, exec
	v_cvt_u32_f32 v8, v2
	v_and_b32 v8, 1, v8
	v_lshlrev_b32 v8, 5, v8
	v_mov_b32 v12, 1.0
	v_mul_f32 v13, 0.0625, v2
	v_mul_f32 v14, 0.0625, v3
	s_load_dwordx4 s[28:31], s[0:1], 64
	s_mov_b64 s[40:41], exec
top:
	v_readfirstlane_b32 s20, v8
	v_cmp_eq_u32 vcc, s20, v8
	s_and_saveexec_b64 s[42:43], vcc
	s_load_dwordx8 s[20:27], s[0:1], s20
	s_waitcnt 0
	SAMPLE, s[20:27], s[28:31] dmask:0xf dim:SQ_RSRC_IMG_2D
	s_xor_b64 exec, exec, s[42:43]
	s_cbranch_execnz top
	s_mov_b64 exec, s[44:45]
	s_waitcnt 0
` + suite.ExportColor

// Each pixel of a quad takes its level from the coordinates of all four, and from the size of its own image.
func TestWaterfallInAQuad(t *testing.T) {
	t.Parallel()
	tg, large := kit.GFX1030W64, tex2D
	large.width, large.height, large.levels = 4*suite.Side, 4*suite.Side, 4
	small := large
	small.baseLevel = 1
	descriptors := slices.Concat(large.descriptor(tg.Arch), small.descriptor(tg.Arch), texPoint)
	for bias, sample := range []string{"image_sample v[4:7], v[13:14]", "image_sample_b v[4:7], v[12:14]"} {
		p := tg.Assemble(t, strings.Replace(sampleInWaterfall, "SAMPLE", sample, 1),
			suite.OneTarget(program.Pixel{InputAddr: program.PerspectiveCenter | program.PositionX | program.PositionY}))
		for _, byDevice := range []bool{false, true} {
			t.Run(fmt.Sprintf("bias=%d,device=%t", bias, byDevice), func(t *testing.T) {
				o := translate.Options{Device: testdevice.Runner(t).Info().Device}
				o.Device.Features = slices.DeleteFunc(slices.Clone(o.Device.Features), func(f reflection.Feature) bool {
					return f == reflection.QuadDivergentImplicitLod && !byDevice
				})
				result := suite.Scene{
					Pixel: p, Corners: suite.Slanted([3][4]uint32{}), Options: o,
					Buffers: []runner.Buffer{
						{Name: "descriptors", Data: kit.Bytes(descriptors)}, {Name: "image", Data: kit.Bytes(large.contents()), Address: texAddress},
					},
					Draw: runner.Draw{PixelArgs: []runner.Arg{{Buffer: "descriptors"}}},
				}.Render(t, tg)
				// Both views have a texel for each pixel at level 2 of the image.
				suite.WantTexels(t, result.Pictures[0], func(x, y int) [4]uint32 { return large.texel(2+bias, x>>bias, y>>bias, 0) })

				module, err := translate.Translate(p, o)
				if err != nil {
					t.Fatal(err)
				}
				needs := slices.Contains(module.Reflection.Features, reflection.QuadDivergentImplicitLod)
				if wave := module.Reflection.Wave; wave.ForcedBy != nil || needs != slices.Contains(o.Device.Features, reflection.QuadDivergentImplicitLod) {
					t.Errorf("the module has the features %v, and its model says: %s", module.Reflection.Features, wave.Reason)
				}
			})
		}
	}
}

// A key that is loaded through a descriptor with ADD_TID, or through one that is not traced, may differ within a quad.
func TestWaterfallWarnsOfAddedLane(t *testing.T) {
	t.Parallel()
	const load = "s_mov_b32 m0, s16\nv_interp_mov_f32 v8, p0, attr0.x\nbuffer_load_dword v8, v8, s[4:7], 0 offen"
	const loadOffset, addTID = 16, 1 << 23
	code := strings.NewReplacer("v_cvt_u32_f32 v8, v2", load, "SAMPLE", "image_sample v[13:16], v[13:14]", "v4, v5, v6, v7", "v13, v14, v15, v16").Replace(sampleInWaterfall)
	p := kit.GFX1030W64.Assemble(t, code, suite.OneTarget(program.Pixel{
		InputAddr: program.PerspectiveCenter | program.PositionX | program.PositionY, Inputs: []program.PixelInput{{Param: new(uint32), Flat: true}},
	}))
	for _, word3 := range []uint32{0x31016fac, 0x31016fac | addTID} {
		o := translate.Options{Buffers: reflection.Storage}
		o.Snapshot.Add(reflection.StorageBuffer, []uint32{0, 0, 64, word3}, loadOffset)
		module, err := translate.Translate(p, o)
		if err != nil {
			t.Fatal(err)
		}
		warns := slices.ContainsFunc(module.Reflection.Warnings, func(w reflection.Warning) bool { return strings.Contains(w.Message, "ADD_TID") })
		if warns != (word3&addTID != 0) || module.Reflection.Wave.ForcedBy != nil {
			t.Errorf("with %#x the model says %q, and the warnings are %v", word3, module.Reflection.Wave.Reason, module.Reflection.Warnings)
		}
	}
}
