package image

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

func (m texImage) selecting(selects string) texImage {
	m.selects = selects
	return m
}

// selected is a texel after DST_SEL. By the manuals a constant 1 holds out of range too.
func (m texImage) selected(texel [4]uint32) (out [4]uint32) {
	for i, letter := range m.selects {
		switch channel := strings.IndexRune("xyzw", letter); {
		case channel >= 0:
			out[i] = texel[channel]
		case letter == '1' && (m.format == texFloat4 || m.format == texFloat):
			out[i] = math.Float32bits(1)
		case letter == '1':
			out[i] = 1
		}
	}
	return out
}

// someTexWays runs a subtest with the device's range checks and with the module's, one of them with descriptors chosen at run time.
func someTexWays(t *testing.T, test func(*testing.T, texWay)) {
	t.Helper()
	for _, w := range texOldAndNew {
		t.Run(w.String(), func(t *testing.T) { test(t, w) })
	}
}

func TestLoadsFollowDstSel(t *testing.T) {
	t.Parallel()
	someTexWays(t, func(t *testing.T, w texWay) {
		for _, m := range []texImage{
			tex2D.selecting("ywzx"), tex2D.as(texFloat).selecting("x0x1"), tex2DArray.as(texSint4).selecting("1zw0"),
		} {
			// No lane makes the store, but it has the load read a storage image.
			for kind, store := range map[reflection.BindingKind]string{reflection.SampledImage: "", reflection.StorageImage: `
				v_or_b32 v4, 0x4000, v4
				image_store v[8:11], vA#, IMAGE dmask:0xf unorm DIM`} {
				t.Run(fmt.Sprint(m.selects, ",", kind), func(t *testing.T) {
					code := "image_load v[16:19], vA#, IMAGE dmask:0xf unorm DIM" + store
					out := w.run(t, texRun{image: m, lane: m.strayLane, code: strings.ReplaceAll(code, "#", fmt.Sprint(len(m.address(0, 0, 0))))})
					out.want(t, func(n int) [4]uint32 {
						_, x, y, z := m.stray(n)
						return m.selected(m.texel(0, x, y, z))
					})
					if got := out.reflection.Bindings[0].Kind; got != kind {
						t.Errorf("the load reads a %s", got)
					}
				})
			}
		}
	})
}

func TestStoresUndoDstSel(t *testing.T) {
	t.Parallel()
	someTexWays(t, func(t *testing.T, w texWay) {
		// Each channel has the register that it must get, or -1. The rotation is not its own inverse.
		for _, c := range []struct {
			image     texImage
			operands  string
			registers []int
		}{
			{tex2D.selecting("yzwx"), "v[16:19], vA2, IMAGE dmask:0xf", []int{3, 0, 1, 2}},
			{tex2D.as(texSint4).selecting("zyx1"), "v[16:17], vA2, IMAGE dmask:0x5", []int{1, -1, 0, -1}},
			{tex2D.as(texUint).selecting("000x"), "v[16:19], vA2, IMAGE dmask:0xf", []int{3}},
		} {
			m, want := c.image, c.image.contents()
			lane := func(n int) texLane {
				return texLane{texGrid(n).address, [4]uint32{m.word(1000 + n), m.word(2000 + n), m.word(3000 + n), m.word(4000 + n)}}
			}
			for i := range texLanes * len(c.registers) {
				if want[i] = 0; c.registers[i%len(c.registers)] >= 0 {
					want[i] = lane(i / len(c.registers)).data[c.registers[i%len(c.registers)]]
				}
			}
			w.run(t, texRun{image: m, code: "image_store " + c.operands + " unorm DIM", lane: lane}).wantImage(t, want)
		}
	})
}

func TestD16FollowsDstSel(t *testing.T) {
	t.Parallel()
	m := tex2D.selecting("z1xy")
	eachTexWay(t, 9, func(t *testing.T, w texWay) {
		want := m.contents()
		for n := range texLanes {
			want[4*n+3] = 0
		}
		out := w.run(t, texRun{image: m, lane: texGrid, code: `
			image_load v[16:17], vA2, IMAGE dmask:0xf unorm DIM d16
			s_waitcnt 0
			image_store v[16:17], vA2, IMAGE dmask:0xf unorm DIM d16`})
		out.want(t, func(n int) [4]uint32 {
			x := float64(4*n + 1)
			return [4]uint32{texHalf(x+2) | texHalf(1)<<16, texHalf(x) | texHalf(x+1)<<16, 7, 7}
		})
		out.wantImage(t, want)
	})
}

func TestRawAccessesHaveNoDstSel(t *testing.T) {
	t.Parallel()
	m := tex2D.as(texUint).selecting("01xx")
	someTexWays(t, func(t *testing.T, w texWay) {
		want := m.contents()
		for n := range texLanes {
			want[n] *= 2
		}
		w.run(t, texRun{image: m, lane: texGrid, code: `
			image_load_pck v16, vA2, IMAGE dmask:0x1 unorm DIM
			s_waitcnt 0
			image_atomic_add v16, vA2, IMAGE dmask:0x1 unorm DIM`}).wantImage(t, want)
	})
}

// A device that checks the coordinates of a sampled image leaves the module nothing to read in the descriptor.
func TestSampledLoadLeavesDstSelToItsView(t *testing.T) {
	t.Parallel()
	features := []reflection.Feature{reflection.RobustImageAccess2, reflection.VulkanMemoryModel, reflection.ShaderStorageImageWriteWithoutFormat}
	r := texTranslate(t, kit.GFX700, `
		image_load v[4:7], v[0:1], s[0:7] dmask:0xf unorm
		s_waitcnt 0
		image_store_pck v[4:7], v[0:1], s[8:15] dmask:0xf unorm`, translate.Options{Device: translate.Device{Features: features}}).Reflection
	if len(r.Parameters.Words) != 0 {
		t.Errorf("the module reads %v", r.Parameters.Words)
	}
}

// One bilinear sampler serves an image of floats, and the same texels as integers.
func TestIntegersAreNotFiltered(t *testing.T) {
	t.Parallel()
	m := tex2D.as(texFloat)
	someTexWays(t, func(t *testing.T, w texWay) {
		toInteger := m.descriptor(w.Arch)[1] ^ m.as(texUint).descriptor(w.Arch)[1]
		out := w.run(t, texRun{
			image: m, sampler: []uint32{0, 0xfff << 12, 1<<20 | 1<<22 | 2<<26, 0},
			lane: func(n int) texLane {
				return texLane{address: texFloats((float64(n%15)+0.75)/16, (float64(n/15)+0.5)/8)}
			},
			code: fmt.Sprintf(`
				image_sample_lz v16, vA2, IMAGE, SAMPLER dmask:0x1 DIM
				s_xor_b32 s21, s21, %#x
				image_sample_lz v17, vA2, IMAGE, SAMPLER dmask:0x1 DIM`, toInteger),
		})
		out.want(t, func(n int) [4]uint32 {
			at := m.index(0, n%15, n/15, 0)
			return [4]uint32{math.Float32bits(float32(at) + 1.25), m.word(at)}
		})
		samplers := map[bool]int{}
		for _, b := range out.reflection.Bindings {
			if b.Kind == reflection.Sampler {
				samplers[b.Integer]++
			}
		}
		if samplers[true] != 1 || samplers[false] != 1 {
			t.Errorf("the bindings are %+v", out.reflection.Bindings)
		}
	})
}
