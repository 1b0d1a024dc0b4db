package image

import (
	"fmt"
	"math"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// TestBorders filters along a row whose texels are 1 to 8, with a border colour from the table.
func TestBorders(t *testing.T) {
	t.Parallel()
	const halfBorder, mirrorHalfBorder, border, mirrorBorder, colour = 4, 5, 6, 7, 100
	m := texSquare.as(texFloat)
	at := func(n int) float64 { return float64(n-32)/20 + 1.0/64 }
	for mode := uint32(halfBorder); mode <= mirrorBorder; mode++ {
		t.Run(fmt.Sprint(mode), func(t *testing.T) {
			out := texOldAndNew[mode%2].run(t, texRun{
				image: m, borders: [][4]uint32{{}, {math.Float32bits(colour)}}, sampler: []uint32{mode, 0, 1<<20 | 1<<22, 3<<30 | 1},
				lane: func(n int) texLane { return texLane{address: texFloats(at(n), 0.5/8)} },
				code: "image_sample_lz v16, vA2, IMAGE, SAMPLER dmask:0x1 DIM",
			})
			mirrors := mode == mirrorHalfBorder || mode == mirrorBorder
			texel := func(x float64) float64 {
				if mirrors && x < 0 {
					x = -1 - x
				}
				if x < 0 || x >= 8 {
					return colour
				}
				return x + 1
			}
			// The weights may have eight bits.
			out.wantNear(t, plainFormat{texFormat: texFloat}, colour/256.0, func(n int) [4]float64 {
				u := at(n)
				if mode == halfBorder {
					u = max(u, 0)
				}
				if mode < border {
					u = min(max(u, -1), 1)
				}
				first := math.Floor(8*u - 0.5)
				weight := 8*u - 0.5 - first
				return [4]float64{(1-weight)*texel(first) + weight*texel(first+1)}
			})
		})
	}
}

// Nine layers are a cube and a half. A face past the last is the last.
func TestPartialCube(t *testing.T) {
	t.Parallel()
	for _, layers := range []int{4, 9} {
		m := texImage{dim: isa.DimCube, format: texFloat, width: 4, height: 4, depth: layers, levels: 1}
		for _, w := range texOldAndNew {
			out := w.run(t, texRun{image: m, code: "image_sample_lz v16, vA3, IMAGE, SAMPLER dmask:0x1 DIM", lane: func(n int) texLane {
				return texLane{address: texFloats(1+(float64(n%4)+0.5)/4, 1+(float64(n/16)+0.5)/4, float64(n%12/6*8+n%6))}
			}})
			out.want(t, func(n int) [4]uint32 { return m.texel(0, n%4, n/16, min(n%12, layers-1)) })
			if !out.warns("no multiple of six") {
				t.Errorf("%d layers, %v: the warnings are %v", layers, w, out.reflection.Warnings)
			}
		}
	}
}

// MIN_LOD counts from the image's first level.
func TestImageMinLOD(t *testing.T) {
	t.Parallel()
	m := texSquare.as(texFloat)
	m.levels = 3
	texOldAndNew[0].run(t, texRun{
		image: m, edit: func(words []uint32) { words[1] |= 1 << 8 << 8 }, lane: texCentre,
		code: "image_sample_lz v16, v[6:7], IMAGE, SAMPLER dmask:0x1 DIM",
	}).want(t, func(n int) [4]uint32 { return m.texel(1, n%8/2, n/16, 0) })
}

func TestDescriptorWarnings(t *testing.T) {
	t.Parallel()
	for text, bits := range map[string]struct{ image, sampler int }{
		"CORNER_SAMPLES": {image: 183}, "ARRAY_PITCH": {image: 160}, "image descriptor sets reserved": {image: 94}, "reads no metadata": {image: 213},
		"MC_COORD_TRUNC": {sampler: 19}, "LOD_BIAS_SEC": {sampler: 78}, "sampler descriptor sets reserved": {sampler: 110}, "": {},
	} {
		sampler := make([]uint32, 4)
		sampler[bits.sampler/32] = 1 << (bits.sampler % 32)
		out := texWay{Target: kit.GFX1030W32}.run(t, texRun{
			image: texSquare, sampler: sampler, lane: texCentre, code: "image_sample_lz v16, v[6:7], IMAGE, SAMPLER dmask:0x1 DIM",
			edit: func(words []uint32) { words[bits.image/32] |= uint32(min(bits.image, 1)) << (bits.image % 32) },
		})
		if got := out.warns(text); got != (text != "") {
			t.Errorf("%q: the warnings are %v", text, out.reflection.Warnings)
		}
	}
}

// The PS5's second opcode samples as the first does. What a shader computes into the
// sampler's reserved bits does not keep the sampler from being traced.
func TestSampleVariant(t *testing.T) {
	t.Parallel()
	m := texSquare.as(texFloat)
	out := texWay{Target: kit.GFX1013W64}.run(t, texRun{image: m, lane: texCentre, code: `
		v_readfirstlane_b32 s3, v6
		s_bfe_u32 s3, s3, 18 << 16 | 10
		s_lshl_b32 s3, s3, 12
		s_or_b32 s31, s31, s3
		.long 0xf0800109, 0x00e51006 // image_sample_a v16, v[6:7], s[20:27], s[28:31] dmask:0x1 dim:SQ_RSRC_IMG_2D`})
	if out.want(t, func(n int) [4]uint32 { return m.texel(0, n%8, n/8, 0) }); !out.warns("_a samples") {
		t.Errorf("the warnings are %v", out.reflection.Warnings)
	}
}

// A module that converts nothing says so in what it expects, so that a host learns when it must translate again.
func TestFitsFollowsTheDevice(t *testing.T) {
	t.Parallel()
	const code = "image_sample_lz v[4:7], v[0:1], s[0:7], s[8:11] dmask:0xf\ns_waitcnt 0\nbuffer_store_dword v4, off, s[12:15], 0"
	srgb, plain := texSquare.as(texSRGB8.texFormat).descriptor(isa.GFX700), texSquare.descriptor(isa.GFX700)
	for _, lacks := range [][]reflection.Format{nil, {vkRGBA8SRGB}} {
		o := translate.Options{Device: translate.Device{UnsampledFormats: lacks}}
		image := texTranslate(t, kit.GFX700, code, o).Reflection.Bindings[0]
		if image.Fits(isa.GFX700, srgb) != (lacks == nil) || !image.Fits(isa.GFX700, plain) {
			t.Errorf("lacking %v, without a snapshot: %+v", lacks, image)
		}
		o.Snapshot.Add(reflection.SampledImage, srgb, 0)
		image = texTranslate(t, kit.GFX700, code, o).Reflection.Bindings[0]
		if !image.Fits(isa.GFX700, srgb) || image.Fits(isa.GFX700, plain) != (lacks == nil) || image.View.Raw != (lacks != nil) {
			t.Errorf("lacking %v, with a snapshot: %+v", lacks, image)
		}
	}
}
