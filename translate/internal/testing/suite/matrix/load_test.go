package matrix

import (
	"fmt"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// Lane n of the first 32 loads row n, of eight elements. Element e of row n then lies in lane n&^7 + e, as item n%8.
func TestTransposedLoads(t *testing.T) {
	t.Parallel()
	var data []byte
	for i := range 512 {
		data = append(data, byte(i*7+i>>8))
	}
	for _, tg := range []kit.Target{kit.GFX1200W32, kit.GFX1200W64} {
		items := 256 / int(tg.Wave)
		p := tg.Assemble(t, fmt.Sprintf(`
			v_lshlrev_b32 v1, 4, v0
			v_lshlrev_b32 v2, 3, v0
			v_lshlrev_b32 v3, 5, v0
			global_load_tr_b128 v[4:%d], v1, s[0:1]
			global_load_tr_b64 v[8:%d], v2, s[0:1]
			global_store_b128 v3, v[4:7], s[2:3]
			global_store_b64 v3, v[8:9], s[2:3] offset:16
			s_endpgm`, 3+items/2, 7+items/4))
		out := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "in", Words: kit.Words(data)}, {Name: "out", Words: make([]uint32, 8*64)}}})
		got := kit.Bytes(out.Buffers["out"])
		for i := range 256 {
			row, element := i/8, i%8
			lane, item := row&^7+element+32*(row%8/items), row%items
			if !slices.Equal(got[32*lane+2*item:][:2], data[2*i:][:2]) || got[32*lane+16+item] != data[i] {
				t.Fatalf("%v: element %d of row %d is not item %d of lane %d", tg, element, row, item, lane)
			}
		}
	}
}
