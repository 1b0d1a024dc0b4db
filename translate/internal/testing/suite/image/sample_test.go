package image

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa"
)

// spot gives each lane a texel that exists.
func (m texImage) spot(n, level int) (x, y, z int) {
	width, height, depth := m.size(m.baseLevel + level)
	return n * 5 % width, n / 3 % height, n % (depth - m.baseLayer)
}

// centre returns the coordinates of a point in a texel, some way from its centre.
func (m texImage) centre(level, x, y, z int, nudge float64) []uint32 {
	width, height, depth := m.size(m.baseLevel + level)
	u, v, r := (float64(x)+0.5+nudge)/float64(width), (float64(y)+0.5+nudge)/float64(height), float64(z)
	switch m.dim {
	case isa.Dim3D:
		r = (r + 0.5) / float64(depth)
	case isa.DimCube:
		u, v, r = u+1, v+1, float64(z/6*8+z%6)
	}
	at := texFloats(u, v, r)
	return m.address(at[0], at[1], at[2])
}

// wrapped is the texel that a wrapping sampler finds.
func (m texImage) wrapped(level, x, y, z int) [4]uint32 {
	width, height, _ := m.size(m.baseLevel + level)
	return m.texel(level, x&(width-1), y&(height-1), z)
}

func (m texImage) sampleRun(mnemonic, mask string, address func(n int) []uint32) texRun {
	return texRun{
		image: m, code: fmt.Sprintf("%s v[16:19], vA%d, IMAGE, SAMPLER dmask:%s DIM", mnemonic, len(address(0)), mask),
		lane: func(n int) texLane { return texLane{address: address(n)} },
	}
}

func (m texImage) spotTexel(n, level int) [4]uint32 {
	x, y, z := m.spot(n, level)
	return m.texel(level, x, y, z)
}

func (m texImage) spotCentre(n, level int) []uint32 {
	x, y, z := m.spot(n, level)
	return m.centre(level, x, y, z, 0.2)
}

func TestImageSampleLevel(t *testing.T) {
	t.Parallel()
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		for _, m := range texShapes {
			t.Run(texDimNames[m.dim], func(t *testing.T) {
				w.run(t, m.sampleRun("image_sample_l", "0xf", func(n int) []uint32 {
					return append(m.spotCentre(n, n/4%3), texFloats(float64(n/4%3))...)
				})).want(t, func(n int) [4]uint32 { return m.spotTexel(n, n/4%3) })
			})
		}
	})
}

// slopes returns gradients that span one texel of a level.
func (m texImage) slopes(level int) []float64 {
	width, height, _ := m.size(m.baseLevel + level)
	switch across, down := 1/float64(width), 1/float64(height); m.dim {
	case isa.Dim1D, isa.Dim1DArray:
		return []float64{across, 0}
	case isa.Dim3D:
		return []float64{across, 0, 0, 0, down, 0}
	default:
		return []float64{across, 0, 0, down}
	}
}

func TestImageSampleGradients(t *testing.T) {
	t.Parallel()
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		for _, m := range texShapes {
			t.Run(texDimNames[m.dim], func(t *testing.T) {
				w.run(t, m.sampleRun("image_sample_d", "0xf", func(n int) []uint32 {
					return append(texFloats(m.slopes(n/4%3)...), m.spotCentre(n, n/4%3)...)
				})).want(t, func(n int) [4]uint32 { return m.spotTexel(n, n/4%3) })
			})
		}
	})
}

func TestImageSampleNarrow(t *testing.T) {
	t.Parallel()
	m := tex3D
	eachTexWay(t, 9, func(t *testing.T, w texWay) {
		mnemonic := map[bool]string{true: "image_sample_d_g16", false: "image_sample_d"}[w.Arch.Generation() >= 10]
		r := m.sampleRun(mnemonic, "0xf", func(n int) []uint32 {
			x, y, z := m.spot(n, n/4%3)
			s, at := m.slopes(n/4%3), m.centre(n/4%3, x, y, z, 0)
			half := func(i int) uint32 { return texHalf(float64(math.Float32frombits(at[i]))) }
			return []uint32{texHalf(s[0]), 0x7c00 << 16, texHalf(s[4]) << 16, 0x7c00 << 16, half(0) | half(1)<<16, half(2)}
		})
		r.code += " a16"
		w.run(t, r).want(t, func(n int) [4]uint32 { return m.spotTexel(n, n/4%3) })
	})
}

// texQuad places the four lanes of a quad on neighbouring texels.
func texQuad(n int) (level, x, y int) { return n / 4 % 2, n/16 + n%2, n % 4 / 2 }

// Outside a pixel shader the hardware still takes derivatives across each four lanes.
func TestImageSampleImplicit(t *testing.T) {
	t.Parallel()
	m := tex2D
	place := func(n int) []uint32 {
		level, x, y := texQuad(n)
		return m.centre(level, x, y, 0, 0)
	}
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		w.run(t, m.sampleRun("image_sample", "0xf", place)).want(t, func(n int) [4]uint32 {
			level, x, y := texQuad(n)
			return m.texel(level, x, y, 0)
		})
		coarser := func(n int) [4]uint32 {
			level, x, y := texQuad(n)
			return m.texel(level+1, x/2, y/2, 0)
		}
		w.run(t, m.sampleRun("image_sample_b", "0xf", func(n int) []uint32 { return append(texFloats(1), place(n)...) })).want(t, coarser)

		r := m.sampleRun("image_get_lod", "0xf", place)
		r.code += "\ns_waitcnt 0\nv_rndne_f32 v16, v16\nv_rndne_f32 v17, |v17|"
		w.run(t, r).want(t, func(n int) [4]uint32 { return [4]uint32(texFloats(float64(n/4%2), float64(n/4%2), 0, 0)) })
	})
}

func texOffsets(n int) (x, y int, packed uint32) {
	x, y = n-32, 31-n*7%64
	return x, y, uint32(x&63 | y&63<<8)
}

func TestImageSampleOffsets(t *testing.T) {
	t.Parallel()
	m := tex2DArray
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		r := m.sampleRun("image_sample_l_o", "0xf", func(n int) []uint32 {
			_, _, packed := texOffsets(n)
			return slices.Concat([]uint32{packed}, m.spotCentre(n, n%2), texFloats(float64(n%2)))
		})
		moved := func(n, dx, dy int) [4]uint32 {
			x, y, z := m.spot(n, n%2)
			return m.wrapped(n%2, x+dx, y+dy, z)
		}
		w.run(t, r).want(t, func(n int) [4]uint32 {
			dx, dy, _ := texOffsets(n)
			return moved(n, dx, dy)
		})
		r.code = "v_mov_b32 v4, 0x3d02\n" + r.code
		w.run(t, r).want(t, func(n int) [4]uint32 { return moved(n, 2, -3) })
	})
}

func TestImageSampleUnnormalized(t *testing.T) {
	t.Parallel()
	m := tex2D
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		r := m.sampleRun("image_sample_lz", "0xf", func(n int) []uint32 { return texFloats(float64(n%16)+0.5, float64(n/16)+0.5) })
		want := func(n int) [4]uint32 { return m.texel(0, n%16, n/16, 0) }
		r.sampler = texUnnormalized
		w.run(t, r).want(t, want)
		r.sampler, r.code = texPoint, r.code+" unorm"
		w.run(t, r).want(t, want)
	})
}

func TestImageGather(t *testing.T) {
	t.Parallel()
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		for _, m := range []texImage{tex2D, tex2DArray, tex2D.as(texUint4)} {
			// The point lies up and left of a texel's centre, where the footprint ends at that
			// texel. Up to gfx8, that of an integer image starts there.
			back := 1
			if m.format == texUint4 && w.Arch.Generation() <= 8 {
				back = 0
			}
			place := func(n, level int) []uint32 {
				x, y, z := m.spot(n, level)
				_, _, packed := texOffsets(n)
				return append([]uint32{packed}, m.centre(level, x, y, z, -0.2)...)
			}
			footprint := func(n, level int) [4]uint32 {
				x, y, z := m.spot(n, level)
				dx, dy, _ := texOffsets(n)
				blue := func(i, j int) uint32 { return m.wrapped(level, x+dx-back+i, y+dy-back+j, z)[2] }
				return [4]uint32{blue(0, 1), blue(1, 1), blue(1, 0), blue(0, 0)}
			}
			w.run(t, m.sampleRun("image_gather4_lz_o", "0x4", func(n int) []uint32 { return place(n, 0) })).
				want(t, func(n int) [4]uint32 { return footprint(n, 0) })
			w.run(t, m.sampleRun("image_gather4_l_o", "0x4", func(n int) []uint32 { return append(place(n, n%2), texFloats(float64(n%2))...) })).
				want(t, func(n int) [4]uint32 { return footprint(n, n%2) })
		}
	})
}

// The reference comes before the gradients, and the clamp after the coordinates.
func TestImageSampleCompareAndClamp(t *testing.T) {
	t.Parallel()
	m := tex2D.as(texFloat)
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		w.run(t, tex2D.sampleRun("image_sample_d_cl", "0xf", func(n int) []uint32 {
			return slices.Concat(texFloats(m.slopes(0)...), m.spotCentre(n, n/4%3), texFloats(float64(n/4%3)))
		})).want(t, func(n int) [4]uint32 { return tex2D.spotTexel(n, n/4%3) })

		const scale = 1.0 / 256
		depth := func(n int) float64 { return float64(math.Float32frombits(m.spotTexel(n, 0)[0])) * scale }
		r := m.sampleRun("image_sample_c_d", "0xf", func(n int) []uint32 {
			return slices.Concat(texFloats(0.25), texFloats(m.slopes(0)...), m.spotCentre(n, 0))
		})
		r.image.scale = scale
		w.run(t, r).want(t, func(n int) [4]uint32 {
			return [4]uint32(texFloats(map[bool]float64{true: 1}[0.25 < depth(n)], 0, 0, 1))
		})
	})
}
