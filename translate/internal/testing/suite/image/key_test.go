package image

import (
	"fmt"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Every module of a program gives a draw the same key, and has that key just when its bindings fit the draw.
func TestKeyCoversTreatments(t *testing.T) {
	t.Parallel()
	cube := func(layers int) texImage {
		return texImage{dim: isa.DimCube, format: texUnorm8, width: 4, height: 4, depth: layers, levels: 1}
	}
	for tg, dim := range map[kit.Target]string{kit.GFX700: "da", kit.GFX1030W64: "dim:SQ_RSRC_IMG_CUBE"} {
		p := tg.Assemble(t, `
			image_sample_lz v4, v[0:2], s[0:7], s[8:11] dmask:1 `+dim+`
			image_sample_lz v5, v[0:2], s[0:7], s[12:15] dmask:1 `+dim+`
			image_sample_c_lz v6, v[0:3], s[0:7], s[8:11] dmask:1 `+dim+`
			s_waitcnt 0
			buffer_store_dwordx3 v[4:6], off, s[12:15], 0
			s_endpgm`)
		var draws [][]uint32
		for _, m := range []texImage{cube(6), cube(8), cube(6).as(texFloat), cube(6).as(texFormat{14, 3, unorm, 1}), cube(6).as(texFormat{44, 8, unorm, 1})} {
			for _, first := range []uint32{0, 1 << 20, 4, 1<<20 | 1<<31} {
				draws = append(draws, slices.Concat(m.descriptor(tg.Arch), []uint32{first, 0, 0, 0}, make([]uint32, 4)))
			}
		}
		evaluate := func(r *reflection.Reflection, draw []uint32) []uint32 {
			return r.Evaluate(func(p reflection.Parameter) uint32 { return draw[p.Index] }, nil)
		}
		keys := map[int]string{}
		for _, own := range draws {
			o := translate.Options{ListRanges: true, Device: translate.Device{UnsampledFormats: []reflection.Format{vkRG8SRGB}}}
			var r *reflection.Reflection
			for tries := 0; r == nil || o.Snapshot.Observe(tg.Arch, r, evaluate(r, own)); tries++ {
				result, err := translate.Translate(p, o)
				if err != nil || tries == 4 {
					t.Fatalf("%v, %08x: try %d: %v", tg, own, tries, err)
				}
				r = &result.Reflection
			}
			for n, draw := range draws {
				values := evaluate(r, draw)
				key, fits := fmt.Sprint(r.AppendKey(nil, tg.Arch, values)), !new(reflection.Snapshot).Observe(tg.Arch, r, values)
				if keys[n] == "" {
					keys[n] = key
				}
				if key != keys[n] || r.HasKey(tg.Arch, values) != fits {
					t.Fatalf("%v: the module for %08x gives %08x the key %s, and the first gave %s; it fits: %v", tg, own, draw, key, keys[n], fits)
				}
			}
		}
	}
}
