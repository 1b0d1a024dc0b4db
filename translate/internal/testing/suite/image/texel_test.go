package image

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

var (
	tex1D      = texImage{dim: isa.Dim1D, format: texFloat4, width: 16, height: 1, depth: 1, levels: 3}
	tex2D      = texImage{dim: isa.Dim2D, format: texFloat4, width: 16, height: 8, depth: 1, levels: 3}
	tex3D      = texImage{dim: isa.Dim3D, format: texFloat4, width: 16, height: 8, depth: 4, levels: 3}
	texCube    = texImage{dim: isa.DimCube, format: texFloat4, width: 8, height: 8, depth: 12, levels: 3}
	tex1DArray = texImage{dim: isa.Dim1DArray, format: texFloat4, width: 16, height: 1, depth: 3, levels: 3}
	tex2DArray = texImage{dim: isa.Dim2DArray, format: texFloat4, width: 16, height: 8, depth: 4, levels: 4, baseLevel: 1, baseLayer: 1}
	texShapes  = []texImage{tex1D, tex2D, tex3D, texCube, tex1DArray, tex2DArray}
)

func (m texImage) as(format texFormat) texImage {
	m.format = format
	return m
}

// address drops the coordinates that an image lacks.
func (m texImage) address(x, y, z uint32, more ...uint32) []uint32 {
	all := map[isa.Dim][]uint32{isa.Dim1D: {x}, isa.Dim2D: {x, y}, isa.Dim2DMSAA: {x, y}, isa.Dim1DArray: {x, z}}[m.dim]
	if all == nil {
		all = []uint32{x, y, z}
	}
	return append(all, more...)
}

// stray gives each lane a texel of its own. Many lie just outside the image, in each way that there is.
func (m texImage) stray(n int) (level, x, y, z int) {
	level, x, y, z = n/16, n%16%7-1, n%16%3, n%16%5
	if m.height == 1 {
		x, y = n%16-1, 0
	}
	if m.dim == isa.DimCube {
		z *= 3
	}
	return level, x, y, z * min(m.depth-1, 1)
}

func (m texImage) strayLane(n int) texLane {
	level, x, y, z := m.stray(n)
	return texLane{m.address(uint32(x), uint32(y), uint32(z), uint32(level)), [4]uint32{m.word(5000 + n), m.word(6000 + n), 7, 7}}
}

func TestImageLoad(t *testing.T) {
	t.Parallel()
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		for i, m := range texShapes {
			m = m.as([]texFormat{texFloat4, texUint4, texSint4}[i%3])
			t.Run(texDimNames[m.dim], func(t *testing.T) {
				code := fmt.Sprintf("image_load_mip v[16:19], vA%d, IMAGE dmask:0xf unorm DIM", len(m.strayLane(0).address))
				w.run(t, texRun{image: m, code: code, lane: m.strayLane}).want(t, func(n int) [4]uint32 { return m.texel(m.stray(n)) })
			})
		}
	})
}

func TestImageStore(t *testing.T) {
	t.Parallel()
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		for i, m := range texShapes {
			m = m.as([]texFormat{texSint4, texFloat4, texUint4}[i%3])
			t.Run(texDimNames[m.dim], func(t *testing.T) {
				want := m.contents()
				for n := range texLanes {
					// Lanes that share a texel must agree.
					if at := m.index(m.stray(n)); at >= 0 {
						copy(want[at:], []uint32{m.word(at + 5000), 0, 0, m.word(at + 6000)})
					}
				}
				w.run(t, texRun{
					image: m, code: fmt.Sprintf("image_store_mip v[16:17], vA%d, IMAGE dmask:0x9 unorm DIM", len(m.strayLane(0).address)),
					lane: func(n int) texLane {
						at := m.index(m.stray(n))
						return texLane{m.strayLane(n).address, [4]uint32{m.word(at + 5000), m.word(at + 6000)}}
					},
				}).wantImage(t, want)
			})
		}
	})
}

func texGrid(n int) texLane { return texLane{texInts(n%16, n/16), [4]uint32{7, 7, 7, 7}} }

func TestImageLoadThroughNull(t *testing.T) {
	t.Parallel()
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		w.run(t, texRun{image: tex2D, null: true, code: "image_load v[16:17], vA2, IMAGE dmask:0x3 unorm DIM", lane: texGrid}).
			want(t, func(int) [4]uint32 { return [4]uint32{0, 0, 7, 7} })
	})
}

func TestImageMaskAndStatus(t *testing.T) {
	t.Parallel()
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		out := w.run(t, texRun{image: tex2D, code: "image_load v[16:18], vA2, IMAGE dmask:0xa unorm DIM tfe", lane: texGrid})
		out.want(t, func(n int) [4]uint32 {
			texel := tex2D.texel(0, n%16, n/16, 0)
			return [4]uint32{texel[1], texel[3], 0, 7}
		})
		if !slices.ContainsFunc(out.reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnImage }) {
			t.Error("the status is made up, and no warning says so")
		}
	})
}

// texHalf is a whole number from 1 to 2048, or a small one times a power of two, as a 16-bit float.
func texHalf(x float64) uint32 {
	if x == 0 {
		return 0
	}
	single := math.Float32bits(float32(x))
	return single>>16&0x8000 | (single&0x7fffffff)>>13 - (127-15)<<10
}

func TestImageD16(t *testing.T) {
	t.Parallel()
	eachTexWay(t, 8, func(t *testing.T, w texWay) {
		for _, m := range []texImage{tex2D, tex2D.as(texSint4)} {
			half := func(index int) uint32 {
				if m.format == texFloat4 {
					return texHalf(float64(index + 1))
				}
				return m.word(index) & 0xffff
			}
			registers, pack := "v[16:17]", func(at int) [4]uint32 {
				return [4]uint32{half(at) | half(at+1)<<16, half(at+2) | half(at+3)<<16, 7, 7}
			}
			if w.Arch == isa.GFX803 {
				registers, pack = "v[16:19]", func(at int) [4]uint32 { return [4]uint32{half(at), half(at + 1), half(at + 2), half(at + 3)} }
			}
			operands := registers + ", vA2, IMAGE dmask:0xf unorm DIM d16"
			w.run(t, texRun{image: m, code: "image_load " + operands, lane: texGrid}).want(t, func(n int) [4]uint32 { return pack(4 * n) })

			want := m.contents()
			for i := range 4 * texLanes {
				want[i] = m.word(1000 + i)
			}
			w.run(t, texRun{image: m, code: "image_store " + operands, lane: func(n int) texLane {
				return texLane{texGrid(n).address, pack(1000 + 4*n)}
			}}).wantImage(t, want)
		}
	})
}

func TestImageA16AndNSA(t *testing.T) {
	t.Parallel()
	m := tex2DArray
	eachTexWay(t, 10, func(t *testing.T, w texWay) {
		w.run(t, texRun{image: m, code: "image_load_mip v[16:19], [v5, v4], IMAGE dmask:0xf DIM unorm a16", lane: func(n int) texLane {
			level, x, y, z := m.stray(n)
			return texLane{address: texInts(z|level<<16, x&0xffff|y<<16)}
		}}).want(t, func(n int) [4]uint32 { return m.texel(m.stray(n)) })
	})
}

func TestImagePacked(t *testing.T) {
	t.Parallel()
	m := tex2D.as(texUnorm8)
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		want := m.contents()
		for i := range texLanes {
			want[i] = ^want[i]
		}
		w.run(t, texRun{image: m, lane: texGrid, code: `
			image_load_pck v16, vA2, IMAGE dmask:0x1 unorm DIM
			s_waitcnt 0
			v_not_b32 v16, v16
			image_store_pck v16, vA2, IMAGE dmask:0x1 unorm DIM`}).wantImage(t, want)
	})
}

func TestImageMultisample(t *testing.T) {
	t.Parallel()
	m := texSamples
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		w.run(t, texRun{image: m, code: "image_load v[16:19], vA4, IMAGE dmask:0xf unorm DIM", lane: func(n int) texLane {
			return texLane{address: texInts(n%5, n/32, n%3, n%4)}
		}}).want(t, func(n int) [4]uint32 { return m.texel(0, n%5, n/32, n%3*4+n%4) })
	})
}

func TestImageInfo(t *testing.T) {
	t.Parallel()
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		for _, m := range texShapes {
			w.run(t, texRun{image: m, code: "image_get_resinfo v[16:19], v4, IMAGE dmask:0xf DIM", lane: func(n int) texLane {
				return texLane{address: texInts(n % 4)}
			}}).want(t, func(n int) [4]uint32 {
				width, height, depth := m.size(m.baseLevel + n%4)
				if depth -= m.baseLayer; m.dim == isa.Dim1DArray {
					height, depth = depth, 1
				}
				if n%4 == 3 {
					return [4]uint32{3: 3}
				}
				return [4]uint32(texInts(width, height, depth, 3))
			})
		}
	})
}

func TestImageAtomics(t *testing.T) {
	t.Parallel()
	f := math.Float32frombits
	pick := func(c bool, x, y uint32) uint32 { return map[bool]uint32{true: x, false: y}[c] }
	rules := map[string]func(old, data, second uint32) uint32{
		"swap":     func(_, data, _ uint32) uint32 { return data },
		"cmpswap":  func(old, data, second uint32) uint32 { return pick(old == second, data, old) },
		"add":      func(old, data, _ uint32) uint32 { return old + data },
		"sub":      func(old, data, _ uint32) uint32 { return old - data },
		"smin":     func(old, data, _ uint32) uint32 { return uint32(min(int32(old), int32(data))) },
		"smax":     func(old, data, _ uint32) uint32 { return uint32(max(int32(old), int32(data))) },
		"umin":     func(old, data, _ uint32) uint32 { return min(old, data) },
		"umax":     func(old, data, _ uint32) uint32 { return max(old, data) },
		"and":      func(old, data, _ uint32) uint32 { return old & data },
		"or":       func(old, data, _ uint32) uint32 { return old | data },
		"xor":      func(old, data, _ uint32) uint32 { return old ^ data },
		"inc":      func(old, data, _ uint32) uint32 { return pick(old >= data, 0, old+1) },
		"dec":      func(old, data, _ uint32) uint32 { return pick(old == 0 || old > data, data, old-1) },
		"fmin":     func(old, data, _ uint32) uint32 { return pick(f(data) < f(old), data, old) },
		"fmax":     func(old, data, _ uint32) uint32 { return pick(f(data) > f(old), data, old) },
		"fcmpswap": func(old, data, second uint32) uint32 { return pick(f(old) == f(second), data, old) },
	}
	m := tex2D.as(texFloat)
	lane := func(n int) texLane {
		return texLane{texInts(n%17, n/17), [4]uint32{m.word(30) | uint32(n%3/2)<<31, m.word(n), 7, 7}}
	}
	for _, w := range []texWay{texWays[1], texWays[4]} {
		for name, rule := range rules {
			t.Run(w.String()+"/"+name, func(t *testing.T) {
				operands, want := " v16, vA2, IMAGE dmask:0x1", m.contents()
				if name == "cmpswap" || name == "fcmpswap" {
					operands = " v[16:17], vA2, IMAGE dmask:0x3"
				}
				out := w.run(t, texRun{image: m, code: "image_atomic_" + name + operands + " unorm glc DIM", lane: lane})
				out.want(t, func(n int) [4]uint32 {
					data := lane(n).data
					if at := m.index(0, n%17, n/17, 0); at >= 0 {
						want[at] = rule(m.word(at), data[0], data[1])
					}
					return [4]uint32{m.texel(0, n%17, n/17, 0)[0], data[1], 7, 7}
				})
				out.wantImage(t, want)
			})
		}
	}
}

// An atomic that is made of retries must lose no update when all lanes meet at one texel.
func TestImageAtomicContended(t *testing.T) {
	t.Parallel()
	m := tex2D.as(texUint)
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		want := m.contents()
		want[1] += texLanes
		w.run(t, texRun{image: m, code: "image_atomic_inc v16, vA2, IMAGE dmask:0x1 unorm DIM", lane: func(int) texLane {
			return texLane{texInts(1, 0), [4]uint32{1000}}
		}}).wantImage(t, want)
	})
}

func TestImageAtomic64(t *testing.T) {
	t.Parallel()
	m := tex2D.as(texUint2)
	want := m.contents()
	for n := range texLanes {
		want[2*n]--
		want[2*n+1] += 3
	}
	texWays[0].run(t, texRun{image: m, code: "image_atomic_add v[16:17], vA2, IMAGE dmask:0x3 unorm DIM", lane: func(n int) texLane {
		return texLane{texGrid(n).address, [4]uint32{1<<32 - 1, 2}}
	}}).wantImage(t, want)
}

// In a group of one wave a compiler drops the barrier between a store and another lane's load.
func TestImageStoreThenLoad(t *testing.T) {
	t.Parallel()
	m := tex2D.as(texUint)
	eachTexWay(t, 7, func(t *testing.T, w texWay) {
		w.run(t, texRun{image: m, code: `
			image_store v16, vA2, IMAGE dmask:0x1 unorm DIM
			s_waitcnt 0
			.if WAVE == 32
			s_barrier
			.endif
			v_xor_b32 v5, 3, v5
			image_load v16, vA2, IMAGE dmask:0x1 unorm DIM`, lane: func(n int) texLane {
			return texLane{texGrid(n).address, [4]uint32{uint32(900 + n)}}
		}}).want(t, func(n int) [4]uint32 { return [4]uint32{uint32(900 + (n ^ 48))} })
	})
}

// One of the two loads is the same in each iteration. Some lanes ask for a layer or a sample that does not exist.
const loadInLoop = `
	s_mov_b32 s32, 0
	v_mov_b32 v16, 0
	v_mov_b32 v17, 0
	v_mov_b32 v20, v4
	v_mov_b32 v21, v5
	v_mov_b32 v22, v6
	v_mov_b32 v23, v7
again:
	v_mov_b32 v7, s32
	image_load v24, v[20:23], IMAGE dmask:0x1 unorm DIM
	image_load v25, v[4:7], IMAGE dmask:0x1 unorm DIM
	s_waitcnt 0
	v_add_f32 v16, v16, v24
	v_add_f32 v17, v17, v25
	s_add_u32 s32, s32, 1
	s_cmp_lt_u32 s32, 5
	s_cbranch_scc1 again`

var texSamples = texImage{dim: isa.Dim2DMSAAArray, format: texFloat4, width: 4, height: 2, depth: 2, levels: 1, sample: 4}

func TestImageLoadInLoop(t *testing.T) {
	t.Parallel()
	number := func(n, sample int) float64 {
		return float64(math.Float32frombits(texSamples.texel(0, n%5, n/32, n%3*4+sample)[0]))
	}
	for _, w := range []texWay{{Target: kit.GFX1030W64}, {Target: kit.GFX700, checks: true, model: reflection.Split}} {
		w.run(t, texRun{image: texSamples, code: loadInLoop, lane: func(n int) texLane {
			return texLane{address: texInts(n%5, n/32, n%3, n%4)}
		}}).want(t, func(n int) [4]uint32 {
			return [4]uint32(texFloats(5*number(n, n%4), number(n, 0)+number(n, 1)+number(n, 2)+number(n, 3), 0, 0))
		})
	}
}

func TestLoopKeepsOnlyTheLoadThatChanges(t *testing.T) {
	t.Parallel()
	w := texWay{Target: kit.GFX1030W64}
	p := w.Assemble(t, w.assembly(&texRun{image: texSamples, code: loadInLoop}), kit.Group(2*texLanes, 1, 1))
	text, _ := suite.ModuleText(t, p, translate.Options{Device: testdevice.Robust(t).Info().Device, Buffers: reflection.Storage})
	_, loop, _ := strings.Cut(text, "OpPhi")
	if strings.Count(text, "OpImageFetch") != 2 || strings.Count(loop, "OpImageFetch") != 1 || strings.Contains(loop, "OpImageQuery") {
		t.Errorf("the loop should have one fetch and no query:\n%s", text)
	}
}
