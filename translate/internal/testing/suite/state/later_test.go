package state

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// The expected values follow from the RDNA3 and RDNA4 manuals, but for those of v_div_scale, which docs/floats.md explains.
func TestLaterInstructions(t *testing.T) {
	t.Parallel()
	const store = "; v_mov_b32 v0, 0; global_store_b64 v0, v[2:3], s[0:1]; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm"
	const scale = "v_mov_b32 v4, s2; v_mov_b32 v5, s3; v_div_scale_f32 v2, vcc_lo, v4, v5, v4; v_cndmask_b32 v3, 0, 1, vcc_lo; "
	for _, c := range []struct {
		name   string
		target kit.Target
		code   string
		// in is both the buffer's contents and s[2:3].
		in, want [2]uint32
	}{
		{"a dual instruction reads before it writes", kit.GFX1100W32,
			"v_mov_b32 v2, s2; v_mov_b32 v3, s3; v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2", [2]uint32{1, 2}, [2]uint32{2, 1}},
		{"a zero numerator sets the flag", kit.GFX1100W32, scale + "v_cmp_u_f32 vcc_lo, v2, v2; v_cndmask_b32 v2, 0, 1, vcc_lo",
			[2]uint32{0, 0x3f800000}, [2]uint32{1, 1}},
		// 2^-100 / 2^26 is normal, but its exponents allow a subnormal quotient.
		{"a quotient is small by its exponents", kit.GFX1100W32, scale + "s_nop 0", [2]uint32{27 << 23, 153 << 23}, [2]uint32{91 << 23, 1}},
		{"a permute wraps around a wave of 32", kit.GFX1200W32,
			"v_mov_b32 v4, s2; v_mov_b32 v3, s3; ds_bpermute_b32 v2, v4, v3; s_wait_dscnt 0", [2]uint32{4 * 32, 7}, [2]uint32{7, 7}},
		{"scalar loads of parts", kit.GFX1200W32,
			"s_load_i8 s4, s[0:1], 3; s_load_u16 s5, s[0:1], 6; s_wait_kmcnt 0; v_mov_b32 v2, s4; v_mov_b32 v3, s5",
			[2]uint32{0x80000000, 0x9abc1234}, [2]uint32{0xffffff80, 0x9abc}},
		{"a sum of halves in memory", kit.GFX1200W32,
			"v_mov_b32 v0, 0; v_mov_b32 v1, s3; global_atomic_pk_add_f16 v3, v0, v1, s[0:1] th:TH_ATOMIC_RETURN; s_wait_loadcnt 0;" +
				"global_load_b32 v2, v0, s[0:1] scope:SCOPE_DEV; s_wait_loadcnt 0",
			[2]uint32{0x3c004000, 0xc2003c00}, [2]uint32{0xc0004200, 0x3c004000}},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := c.target.Assemble(t, strings.ReplaceAll(c.code+store, ";", "\n"), kit.Group(1, 1, 1))
			kit.EachModel(t, func(t *testing.T, o translate.Options) {
				out := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "data", Words: c.in[:]}}, UserData: c.in[:], Options: o})
				if got := out.Buffers["data"]; !slices.Equal(got, c.want[:]) {
					t.Errorf("got %#x, want %#x", got, c.want)
				}
			})
		})
	}
}
