package memory

import (
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/validate/runner"
)

// Lanes 1 and 14 are active, and M0 asks for the signed byte at 8.
func TestDirectLoadWritesWholeQuads(t *testing.T) {
	t.Parallel()
	p := kit.GFX1100W32.Assemble(t, `
		v_lshlrev_b32 v9, 2, v0
		v_add_nc_u32 v1, 0x1f0, v0
		ds_store_b32 v9, v1
		s_waitcnt 0
		s_mov_b32 m0, 0x40008
		s_mov_b32 exec_lo, 0x4002
		lds_direct_load v1
		s_mov_b32 exec_lo, -1
		s_waitcnt 0
		global_store_b32 v9, v1, s[0:1]
		s_endpgm`, kit.LDS(512))
	job := &runner.Job{Grid: [3]uint32{32}, Args: []runner.Arg{{Buffer: "out"}}, Buffers: []runner.Buffer{{Name: "out", Size: 4 * 32}}}
	outcome, err := kit.Dispatch(t, p, job, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for lane, got := range outcome.Buffers["out"] {
		want := uint32(0x1f0 + lane)
		if lane/4 == 0 || lane/4 == 3 {
			want = 0xfffffff2
		}
		if got != want {
			t.Errorf("lane %d has %#x, want %#x", lane, got, want)
		}
	}
}
