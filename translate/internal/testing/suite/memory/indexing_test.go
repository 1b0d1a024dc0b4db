package memory

import (
	"math"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// TestIndexedDestinations has the rows of the Vega manual's table in which the destination is read too.
func TestIndexedDestinations(t *testing.T) {
	t.Parallel()
	r := newMemoryRig(t, kit.GFX900, 1, 4)
	r.setScalar(20, func(int) uint32 { return 1 })
	r.do(`
		v_mov_b32 v4, 0.5
		v_mov_b32 v5, 4.0
		v_mov_b32 v6, 2.0
		v_mov_b32 v7, 0x11
		v_mov_b32 v8, 0x22
		v_mov_b32 v9, 0x33
		v_mov_b32 v10, 0x44
		s_set_gpr_idx_on s20, gpr_idx(DST)
		v_mac_f32 v4, v6, v6
		v_cvt_pkaccum_u8_f32 v7, v6, 1
		v_writelane_b32 v9, s20, 5
		s_set_gpr_idx_off`)
	for v, want := range map[int]uint32{4: math.Float32bits(0.5), 5: math.Float32bits(8), 7: 0x11, 8: 0x222, 9: 0x33} {
		r.expect("indexed", v, func(int) uint32 { return want })
	}
	r.expect("indexed", 10, func(thread int) uint32 {
		if thread == 5 {
			return 1
		}
		return 0x44
	})
	r.run(memoryOptions[0])
}
