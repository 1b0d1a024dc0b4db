package memory

import (
	"testing"

	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// TestVectorSkip has every other group skip a vector instruction of each kind, in the second turn of a loop.
func TestVectorSkip(t *testing.T) {
	t.Parallel()
	for tg, skip := range map[kit.Target]string{
		kit.GFX700: "s_setvskip s16, 0",
		kit.GFX900: "s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s16",
	} {
		r := newMemoryRig(t, tg, 2, 4)
		r.settings = append(r.settings, kit.LDS(512))
		r.do(`
			v_mov_b32 v4, 0
			v_mov_b32 v5, 0
			v_mov_b32 v6, 0
			v_lshlrev_b32 v7, 2, v0
			ds_write_b32 v7, v4
			ds_write_b32 v7, v4 offset:256
			s_mov_b32 m0, 0x10000
			s_mov_b32 s20, 1
		turn:
			v_mov_b32 v4, s20
			v_cmp_lt_u32 s[22:23], s20, v0
			v_readlane_b32 s24, v0, s20
			v_writelane_b32 v5, s20, 3
			ds_add_u32 v7, v4 offset:256
			ds_append v6
			%s
			s_add_u32 s20, s20, 1
			s_cmp_le_u32 s20, 2
			s_cbranch_scc1 turn
			s_getreg_b32 s25, hwreg(HW_REG_MODE, 28, 1)
			s_setvskip 0, 0
			v_mov_b32 v8, 0
			ds_read_b32 v8, v8
			ds_read_b32 v9, v7 offset:256`, skip)
		turns := func(thread int) uint32 { return uint32(2 - thread/r.group) }
		r.expect("a move", 4, turns)
		r.expect("a lane write", 5, func(i int) uint32 { return turns(i) * suite.BitIf(i%r.group == 3, 0) })
		r.expect("a counter", 8, func(i int) uint32 { return 64 * turns(i) })
		r.expect("an atomic", 9, func(i int) uint32 { return 2*turns(i) - 1 })
		r.expectScalar("a comparison", 22, func(group int) uint32 { return ^uint32(0) << (3 - group) })
		r.expectScalar("a lane read", 24, func(group int) uint32 { return uint32(2 - group) })
		r.expectScalar("the mode", 25, func(group int) uint32 { return uint32(group) })
		r.run(optionsFor(tg, 0))
	}
}
