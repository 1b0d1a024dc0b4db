package image

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The VkFormats that tests withhold.
const (
	vkR8SRGB, vkRG8SRGB, vkRGBA8, vkRGBA8Scaled, vkRGBA8SRGB reflection.Format = 15, 22, 37, 40, 43
	vkRG16Scaled, vkRGBA16Scaled                             reflection.Format = 79, 94
)

// The number formats of the manuals.
const (
	unorm, snorm, uscaled, sscaled, uinteger, sinteger, snormOGL, srgb = 0, 1, 2, 3, 4, 5, 6, 9
)

// A plainFormat has channels of these widths from the lowest bit up.
type plainFormat struct {
	texFormat
	widths []int
}

var texSRGB8 = plainFormat{texFormat{130, 10, srgb, 1}, []int{8, 8, 8, 8}}

func fromSRGB(x float64) float64 {
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}

// bits returns the channels of a texel in memory.
func (f plainFormat) bits(memory []uint32, n int) (channels []uint32) {
	at := 0
	for _, width := range f.widths {
		at += n * width
	}
	for _, width := range f.widths {
		channels, at = append(channels, memory[at/32]>>(at%32)&(1<<width-1)), at+width
	}
	return channels
}

// decode gives X, Y, Z and W of a texel in memory.
func (f plainFormat) decode(memory []uint32, n int) [4]float64 {
	texel := [4]float64{3: 1}
	for i, bits := range f.bits(memory, n) {
		width := f.widths[i]
		value, signed, most := float64(bits), float64(int32(bits<<(32-width))>>(32-width)), float64(int(1)<<width-1)
		texel[i] = map[uint32]float64{
			unorm: value / most, snorm: max(signed/((most-1)/2), -1), uscaled: value, sscaled: signed, uinteger: value, sinteger: signed,
			snormOGL: (2*signed + 1) / most, srgb: value / most,
		}[f.number]
		if f.number == srgb && i < 3 {
			texel[i] = fromSRGB(texel[i])
		}
	}
	return texel
}

func (f plainFormat) value(word uint32) float64 {
	switch f.number {
	case uinteger:
		return float64(word)
	case sinteger:
		return float64(int32(word))
	}
	return float64(math.Float32frombits(word))
}

func texNoise(words int) []uint32 {
	r, memory := rand.New(rand.NewPCG(1, 2)), make([]uint32, words)
	for i := range memory {
		memory[i] = r.Uint32()
	}
	// The least and the greatest values, signed and not.
	copy(memory, []uint32{0, 0, 0x80808080, 0x80008000, 0xffffffff, 0xffffffff})
	return memory
}

// wantNear takes each component to be right within a tolerance.
func (o *texOutcome) wantNear(t *testing.T, f plainFormat, tolerance float64, want func(n int) [4]float64) {
	t.Helper()
	for n, got := range o.lanes {
		for i, x := range want(n) {
			if !(math.Abs(f.value(got[i])-x) <= tolerance) {
				t.Fatalf("component %d of lane %d is %v, want %v", i, n, f.value(got[i]), x)
			}
		}
	}
}

func (o *texOutcome) warns(text string) bool {
	return slices.ContainsFunc(o.reflection.Warnings, func(w reflection.Warning) bool { return strings.Contains(w.Message, text) })
}

func (o *texOutcome) converts() bool {
	return slices.ContainsFunc(o.reflection.Bindings, func(b reflection.Binding) bool { return b.View.Raw && b.Expects.Format != 0 })
}

var (
	texSquare = texImage{dim: isa.Dim2D, format: texUnorm8, width: 8, height: 8, depth: 1, levels: 1}
	// The ways cover both kinds of descriptor, traced and not.
	texOldAndNew = []texWay{{Target: kit.GFX700, checks: true}, {Target: kit.GFX1030W32, general: true}}
)

// texCentre is the address of texel n of texSquare, as integers and then as floats.
func texCentre(n int) texLane {
	return texLane{address: append(texInts(n%8, n/8), texFloats((float64(n%8)+0.5)/8, (float64(n/8)+0.5)/8)...)}
}

// TestFormats loads and samples each format, and copies it through the registers.
func TestFormats(t *testing.T) {
	t.Parallel()
	lacks := []reflection.Format{vkR8SRGB, vkRG8SRGB, vkRGBA8Scaled, vkRGBA8SRGB, vkRG16Scaled, vkRGBA16Scaled}
	for n, c := range []struct {
		plainFormat
		// native says that a sampled view with a swizzle serves.
		native bool
	}{
		{plainFormat{texFormat{0, 3, snormOGL, 1}, []int{8, 8}}, false},
		{plainFormat{texFormat{128, 1, srgb, 1}, []int{8}}, false},
		{plainFormat{texFormat{129, 3, srgb, 1}, []int{8, 8}}, false},
		{texSRGB8, false},
		{plainFormat{texFormat{59, 10, sscaled, 1}, []int{8, 8, 8, 8}}, false},
		{plainFormat{texFormat{25, 5, uscaled, 1}, []int{16, 16}}, false},
		{plainFormat{texFormat{68, 12, sscaled, 2}, []int{16, 16, 16, 16}}, false},
		{plainFormat{texFormat{44, 8, unorm, 1}, []int{2, 10, 10, 10}}, false},
		{plainFormat{texFormat{49, 8, sinteger, 1}, []int{2, 10, 10, 10}}, false},
		{plainFormat{texFormat{143, 21, unorm, 1}, []int{8, 24}}, false},
		{plainFormat{texFormat{0, 58, unorm, 1}, []int{5, 5, 6}}, false},
		{plainFormat{texFormat{136, 19, unorm, 1}, []int{4, 4, 4, 4}}, true},
		{plainFormat{texFormat{134, 17, unorm, 1}, []int{5, 5, 5, 1}}, true},
		{plainFormat{texFormat{135, 18, unorm, 1}, []int{1, 5, 5, 5}}, true},
		{plainFormat{texFormat{137, 57, unorm, 1}, []int{4, 4}}, true},
	} {
		w := texOldAndNew[n%2*min(int(c.unified), 1)]
		t.Run(fmt.Sprintf("data=%d,number=%d,%v", c.data, c.number, w.Target), func(t *testing.T) {
			m, memory := texSquare.as(c.texFormat).selecting("wxyz"), texNoise(128)
			want := func(n int) [4]float64 { v := c.decode(memory, n); return [4]float64{v[3], v[0], v[1], v[2]} }
			out := w.run(t, texRun{image: m, memory: memory, lacks: lacks, lane: texCentre, code: "image_sample_lz v[16:19], v[6:7], IMAGE, SAMPLER dmask:0xf DIM"})
			tolerance := 1e-6
			if !out.converts() {
				tolerance = 1.0 / 255 // a device may filter with eight bits
			}
			if out.wantNear(t, c.plainFormat, tolerance, want); !c.native && !out.converts() || out.converts() != out.warns("the module filters it") {
				t.Errorf("the bindings are %+v, and the warnings %v", out.reflection.Bindings, out.reflection.Warnings)
			}

			// Each texel goes eight rows down, where the last row is past the end.
			m.height = 15
			out = w.run(t, texRun{image: m, memory: slices.Concat(memory, memory), lacks: lacks, lane: texCentre, code: `
				image_load v[16:19], vA2, IMAGE dmask:0xf unorm DIM
				v_or_b32 v5, 8, v5
				s_waitcnt 0
				image_store v[16:19], vA2, IMAGE dmask:0xf unorm DIM`})
			out.wantNear(t, c.plainFormat, 1e-6, want)
			for n := range 56 {
				if got, want := c.bits(out.image, 64+n), c.bits(memory, n); !slices.Equal(got, want) {
					t.Fatalf("texel %d is stored as %x, want %x", n, got, want)
				}
			}
		})
	}
}

// Zero bits do not stand for zero in SNORM_OGL.
func TestConvertedLoadOutOfRange(t *testing.T) {
	t.Parallel()
	f, memory := plainFormat{texFormat{0, 10, snormOGL, 1}, []int{8, 8, 8, 8}}, texNoise(64)
	m := texSquare.as(f.texFormat).selecting("xyz1")
	m.width, m.height = 7, 6
	out := texOldAndNew[0].run(t, texRun{image: m, memory: memory, lane: texCentre, code: "image_load v[16:19], vA2, IMAGE dmask:0xf unorm DIM"})
	out.wantNear(t, f, 1e-6, func(n int) (texel [4]float64) {
		if n%8 < 7 && n/8 < 6 {
			texel = f.decode(memory, n/8*7+n%8)
		}
		texel[3] = 1
		return texel
	})
}

// TestFilterInModule holds the module's filter to the device's own, on a format that the device has.
func TestFilterInModule(t *testing.T) {
	t.Parallel()
	const bilinear, trilinear, white = 1<<20 | 1<<22, 1<<20 | 1<<22 | 2<<26, 2 << 30
	f := plainFormat{texUnorm8, []int{8, 8, 8, 8}}
	for n, c := range []struct {
		dim           isa.Dim
		depth, levels int
		code          string
		sampler       []uint32
	}{
		{isa.Dim2D, 1, 3, "image_sample_l v[16:19], vA3", []uint32{1 << 3, 0xfff << 12, trilinear, 0}},
		{isa.Dim2D, 1, 3, "image_sample_l v[16:19], vA3", []uint32{2, 0xfff << 12, 1<<22 | 1<<26, 0}},
		{isa.Dim2D, 1, 1, "image_sample_lz v[16:19], vA2", []uint32{6 | 6<<3, 0, bilinear, white}},
		{isa.Dim2D, 1, 1, "image_sample_lz v[16:19], vA2", []uint32{4 | 7<<3, 0, bilinear, 1 << 30}},
		{isa.Dim3D, 4, 1, "image_sample_lz v[16:19], vA3", []uint32{0, 0, bilinear, 0}},
		{isa.Dim2DArray, 3, 1, "image_sample_lz v[16:19], vA3", []uint32{0, 0, bilinear, 0}},
		{isa.Dim2D, 1, 1, "image_gather4_lz v[16:19], vA2", []uint32{0, 0, bilinear, 0}},
	} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			w, m, mask := texOldAndNew[n%2], texSquare, "dmask:0xf"
			if m.dim, m.depth, m.levels = c.dim, c.depth, c.levels; strings.Contains(c.code, "gather") {
				mask = "dmask:0x2"
			}
			r := texRun{image: m, memory: texNoise(256), sampler: c.sampler, code: c.code + ", IMAGE, SAMPLER " + mask + " DIM", lane: func(n int) texLane {
				// No point is at the edge of a texel, and each weight is exact in eight bits.
				return texLane{address: texFloats(float64(n*5%64)/32-0.5+1.0/128, float64(n*11%64)/32-0.5+1.0/128, float64(n%9)/4-0.125)}
			}}
			native := w.run(t, r)
			r.lacks = []reflection.Format{vkRGBA8}
			out := w.run(t, r)
			if native.converts() || !out.converts() {
				t.Fatalf("the bindings are %+v, and then %+v", native.reflection.Bindings, out.reflection.Bindings)
			}
			// The device may cut each of its three blends to eight bits.
			out.wantNear(t, f, 3.0/255, func(n int) (want [4]float64) {
				for i, word := range native.lanes[n] {
					want[i] = f.value(word)
				}
				return want
			})
		})
	}
}

func TestReductionInModule(t *testing.T) {
	t.Parallel()
	const greatest = 2 << 29
	f, memory := plainFormat{texFormat{44, 8, unorm, 1}, []int{2, 10, 10, 10}}, texNoise(64)
	texOldAndNew[0].run(t, texRun{
		image: texSquare.as(f.texFormat).selecting("xyzw"), memory: memory, sampler: []uint32{greatest, 0, 1<<20 | 1<<22, 0},
		lane: func(n int) texLane { return texLane{address: texFloats((float64(n%8)+0.75)/8, (float64(n/8)+0.5)/8)} },
		code: "image_sample_lz v[16:19], vA2, IMAGE, SAMPLER dmask:0xf DIM",
	}).wantNear(t, f, 1e-6, func(n int) (want [4]float64) {
		for i := range want {
			want[i] = max(f.decode(memory, n)[i], f.decode(memory, n/8*8+(n+1)%8)[i])
		}
		return want
	})
}

// Degamma comes before the filter, and leaves alpha alone.
func TestDegamma(t *testing.T) {
	t.Parallel()
	const force, skip = 1 << 20, 1 << 31
	linear8 := plainFormat{texUnorm8, texSRGB8.widths}
	wide := plainFormat{texFormat{23, 5, unorm, 1}, []int{16, 16}}
	for n, c := range []struct {
		image, read plainFormat
		bit         uint32
		converts    bool
	}{
		{linear8, texSRGB8, force, false},
		{texSRGB8, linear8, skip, false},
		{texSRGB8, texSRGB8, force, false},
		{plainFormat{texFormat{14, 3, unorm, 1}, nil}, plainFormat{texFormat{number: srgb}, []int{8, 8}}, force, true},
		{wide, wide, force, false}, // it has no sRGB twin
	} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			memory := texNoise(64)
			out := texOldAndNew[n%2].run(t, texRun{
				image: texSquare.as(c.image.texFormat).selecting("xyzw"), memory: memory, lacks: []reflection.Format{vkRG8SRGB},
				sampler: []uint32{c.bit, 0, 1<<20 | 1<<22, 0}, code: "image_sample_lz v[16:19], vA2, IMAGE, SAMPLER dmask:0xf DIM",
				lane: func(n int) texLane { return texLane{address: texFloats(float64(n%8+1)/8, (float64(n/8)+0.5)/8)} },
			})
			// Vulkan allows a device's sRGB about one step of eight bits.
			out.wantNear(t, c.read, 1.5/255, func(n int) (want [4]float64) {
				for i := range want {
					want[i] = (c.read.decode(memory, n)[i] + c.read.decode(memory, n/8*8+(n+1)%8)[i]) / 2
				}
				return want
			})
			if out.converts() != c.converts {
				t.Errorf("the bindings are %+v", out.reflection.Bindings)
			}
			if warned := strings.Contains(fmt.Sprint(out.reflection.Warnings), "no sRGB twin"); warned != (c.image.texFormat == wide.texFormat) {
				t.Errorf("the warnings are %v", out.reflection.Warnings)
			}
		})
	}
}

// Each texel is compared before the filter blends the outcomes.
func TestCompareColours(t *testing.T) {
	t.Parallel()
	f, memory := plainFormat{texUnorm8, texSRGB8.widths}, texNoise(64)
	reference := func(n int) float64 { return float64(n*7%64)/50 - 0.125 }
	lane := func(n int) texLane {
		return texLane{address: texFloats(reference(n), (float64(n%8)+0.75)/8, (float64(n/8)+0.5)/8)}
	}
	for function, passes := range map[uint32]func(reference, depth float64) bool{
		1: func(r, d float64) bool { return r < d }, 6: func(r, d float64) bool { return r >= d },
	} {
		outcome := func(n, x, y int) float64 {
			if passes(min(max(reference(n), 0), 1), f.decode(memory, (n/8+y)%8*8+(n+x)%8)[0]) {
				return 1
			}
			return 0
		}
		w, r := texOldAndNew[function%2], texRun{image: texSquare, memory: memory, lane: lane, sampler: []uint32{function << 12, 0, 1<<20 | 1<<22, 0}}
		r.code = "image_sample_c_lz v16, vA3, IMAGE, SAMPLER dmask:0x1 DIM"
		w.run(t, r).wantNear(t, f, 1e-6, func(n int) [4]float64 { return [4]float64{0.75*outcome(n, 0, 0) + 0.25*outcome(n, 1, 0)} })
		r.code = "image_gather4_c_lz v[16:19], vA3, IMAGE, SAMPLER dmask:0x1 DIM"
		w.run(t, r).wantNear(t, f, 0, func(n int) [4]float64 {
			return [4]float64{outcome(n, 0, 1), outcome(n, 1, 1), outcome(n, 1, 0), outcome(n, 0, 0)}
		})
	}
}
