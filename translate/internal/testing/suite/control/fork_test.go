package control

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// TestForkAndJoin has a fork within one side of another. Each side notes its turn, since the manual runs the one with fewer lanes first.
func TestForkAndJoin(t *testing.T) {
	t.Parallel()
	p := kit.GFX900.Assemble(t, addressMacro+`
		s_mov_b64 s[40:41], s[0:1]
		s_lshl_b32 s42, s16, 6
		s_mul_i32 s43, s16, 16
		s_mov_b32 s44, 0
		s_getreg_b32 s45, hwreg(HW_REG_MODE, 29, 3)
		ADDRESS 46, 47, odd
		v_cmp_gt_u32 vcc, s43, v0
		s_cbranch_i_fork vcc, low
		s_add_u32 s44, s44, 1
		v_add_u32 v1, s44, 10
		s_branch join
	low:
		v_and_b32 v2, 3, v0
		v_cmp_ne_u32 vcc, 0, v2
		s_cbranch_g_fork vcc, s[46:47]
		s_add_u32 s44, s44, 1
		v_add_u32 v1, s44, 20
		s_branch join
	odd:
		s_add_u32 s44, s44, 1
		v_add_u32 v1, s44, 30
	join:
		s_cbranch_join s45
		s_mov_b64 exec, -1
		v_or_b32 v0, s42, v0
		v_lshlrev_b32 v0, 2, v0
		global_store_dword v0, v1, s[40:41]
		s_endpgm`)
	var want []uint32
	// Wave n has 16n low lanes. These are the turns of the high lanes, the low multiples of four, and the other low lanes.
	for wave, turns := range [][3]uint32{{1, 0, 0}, {3, 1, 2}, {3, 1, 2}, {1, 2, 3}, {0, 1, 2}} {
		for lane := range 64 {
			switch {
			case lane >= 16*wave:
				want = append(want, 10+turns[0])
			case lane%4 == 0:
				want = append(want, 20+turns[1])
			default:
				want = append(want, 30+turns[2])
			}
		}
	}
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		got := kit.Run(t, p, kit.Job{
			Buffers: []kit.Buffer{{Name: "out", Words: make([]uint32, len(want))}}, Grid: [3]uint32{uint32(len(want)), 1, 1}, Options: o,
		}).Buffers["out"]
		if !slices.Equal(got, want) {
			t.Errorf("got %v\nwant %v", got, want)
		}
	})
}
