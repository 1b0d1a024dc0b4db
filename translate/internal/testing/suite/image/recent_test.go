package image

import (
	"math"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// What generations 11 and 12 do differently. The rest has one meaning, which the older ones test.

var recentWays = []texWay{{Target: suite.LoadingTargets[0]}, {Target: suite.LoadingTargets[1], checks: true}}

func eachRecentWay(t *testing.T, test func(*testing.T, texWay)) {
	t.Helper()
	for _, w := range recentWays {
		t.Run(w.String(), func(t *testing.T) { test(t, w) })
	}
}

// The view starts at a later level and layer, and the sampler holds the level to 1 and names the third border colour.
func TestRecentDescriptors(t *testing.T) {
	t.Parallel()
	m := texImage{dim: isa.Dim2DArray, format: texFloat4, width: 32, height: 16, depth: 3, levels: 4, baseLevel: 1, baseLayer: 1}
	border := [4]uint32(texFloats(5, 6, 7, 8))
	eachRecentWay(t, func(t *testing.T, w texWay) {
		const toBorder, fromTable, one = 6, 3 << 30, 0x100
		levels := uint32(one | one<<12)
		if w.Arch.Generation() >= 12 {
			levels = one | one<<13
		}
		w.run(t, texRun{
			image: m, sampler: []uint32{toBorder, levels, 1 << 26, fromTable | 2<<18}, borders: [][4]uint32{2: border},
			code: "image_sample_l v[16:19], [v7, v5, v6, v4], IMAGE, SAMPLER dmask:15 DIM",
			lane: func(n int) texLane {
				return texLane{address: texFloats(float64(n%3), (float64(n/16)+0.5)/4, float64(n%2), (float64(n%16)+0.5)/8)}
			},
		}).want(t, func(n int) [4]uint32 {
			if n%16 >= 8 {
				return border
			}
			return m.texel(1, n%16, n/16, n%2)
		})
		w.run(t, texRun{
			image: m, code: "image_get_resinfo v[16:19], v4, IMAGE dmask:15 DIM", lane: func(n int) texLane { return texLane{address: texInts(n % 3)} },
		}).want(t, func(n int) [4]uint32 { return [4]uint32{16 >> (n % 3), 8 >> (n % 3), 2, 3} })
	})
}

func TestGatherOfSamples(t *testing.T) {
	t.Parallel()
	m := texImage{dim: isa.Dim2DMSAA, format: texFloat4, width: 8, height: 8, depth: 1, levels: 1, sample: 4}
	eachRecentWay(t, func(t *testing.T, w texWay) {
		w.run(t, texRun{
			image: m, code: "image_msaa_load v[16:19], [v4, v5, v6], IMAGE dmask:4 DIM",
			lane: func(n int) texLane { return texLane{address: texInts(n%8, n/8, 0)} },
		}).want(t, func(n int) (blues [4]uint32) {
			for sample := range blues {
				blues[sample] = m.texel(0, n%8, n/8, sample)[2]
			}
			return blues
		})
	})
}

func TestComponentsThatAStoreLacks(t *testing.T) {
	t.Parallel()
	m := texImage{dim: isa.Dim2D, format: texUint4, width: 8, height: 8, depth: 1, levels: 1}
	eachRecentWay(t, func(t *testing.T, w texWay) {
		var want []uint32
		for n := range uint32(texLanes) {
			missing := n * suite.BitIf(w.Arch.Generation() >= 12, 0)
			want = append(want, n, missing, missing, 100+n)
		}
		w.run(t, texRun{
			image: m, code: "image_store v[16:17], [v4, v5], IMAGE dmask:9 DIM",
			lane: func(n int) texLane { return texLane{texInts(n%8, n/8), [4]uint32{uint32(n), uint32(100 + n)}} },
		}).wantImage(t, want)
	})
}

// The rig's own buffer stands for one of four words, of which the store has two.
func TestComponentsThatABufferStoreLacks(t *testing.T) {
	t.Parallel()
	eachRecentWay(t, func(t *testing.T, w texWay) {
		w.run(t, texRun{
			image: texImage{dim: isa.Dim2D, format: texUint, width: 1, height: 1, depth: 1, levels: 1},
			code: `
				tbuffer_store_format_xy v[16:17], v1, s[4:7], null format:[BUF_FMT_32_32_32_32_UINT] offen
				s_waitcnt 0
				buffer_load_b128 v[16:19], v1, s[4:7], null offen`,
			lane: func(n int) texLane { return texLane{texInts(1, 2, 3, 4), [4]uint32{uint32(n), 100}} },
		}).want(t, func(n int) [4]uint32 {
			missing := uint32(n) * suite.BitIf(w.Arch.Generation() >= 12, 0)
			return [4]uint32{uint32(n), 100, missing, missing}
		})
	})
}

// Sixteen lanes add to each of four texels. Every sum is exact, and so the same in any order.
func TestSumsOfFloatsInImages(t *testing.T) {
	t.Parallel()
	m := texImage{dim: isa.Dim2D, format: texUint, width: 4, height: 1, depth: 1, levels: 1}
	for name, c := range map[string]struct{ start, term, sum uint32 }{
		"add_flt":     {math.Float32bits(1), math.Float32bits(0.25), math.Float32bits(5)},
		"pk_add_f16":  {0x3c004000, 0x34003c00, 0x45004c80}, // (1, 2) + 16 × (0.25, 1) = (5, 18)
		"pk_add_bf16": {0x3f804000, 0x3e803f80, 0x40a04190},
	} {
		recentWays[1].run(t, texRun{
			image: m, memory: []uint32{c.start, c.start, c.start, c.start}, code: "image_atomic_" + name + " v16, [v4, v5], IMAGE dmask:1 DIM",
			lane: func(n int) texLane { return texLane{texInts(n%4, 0), [4]uint32{c.term}} },
		}).wantImage(t, []uint32{c.sum, c.sum, c.sum, c.sum})
	}
}
