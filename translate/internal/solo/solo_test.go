package solo_test

import (
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/plan"
)

// TestWhatOneInvocationCanDo plans a shader that hands each vertex's index on through LDS, with something more in its middle.
func TestWhatOneInvocationCanDo(t *testing.T) {
	t.Parallel()
	const before, after = `
		s_movk_i32 m0, 0x1003
		s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
		s_mov_b32 exec_lo, 7
		v_mbcnt_lo_u32_b32 v30, -1, 0
		v_lshlrev_b32 v30, 2, v30
		ds_write_b32 v30, v5
		v_sub_nc_u32 v31, 8, v30
		ds_read_b32 v10, v31
	`, `
		exp pos0 v10, v10, v10, v10 done
		s_mov_b32 exec_lo, 1
		v_mov_b32 v0, 0x200400
		exp prim v0, off, off, off done
		s_endpgm`
	for middle, want := range map[string]string{
		"":                                    "",
		"global_load_dword v10, v10, s[8:9]":  "",
		"global_store_dword v30, v10, s[8:9]": "once for each corner",
		"1: v_add_nc_u32 v10, 3, v10\ns_sub_u32 s8, s8, 1\ns_cbranch_scc0 1b": "it has a loop",
		"s_mov_b32 m0, s8\ns_sendmsg sendmsg(MSG_GS_ALLOC_REQ)":               "more vertices or primitives than it takes",
	} {
		p := kit.GFX1030W32.Assemble(t, before+middle+after, kit.LDS(512), kit.Primitive(program.Primitive{Vertex: program.Vertex{PosExports: 1}}))
		got, err := translate.PlanDraw(translate.Draw{Programs: []*program.Program{p}}, translate.Options{})
		switch {
		case err != nil:
			t.Errorf("%q: %v", middle, err)
		case (got.Paths[0] == plan.VertexPath) != (want == ""), want != "" && !strings.Contains(got.Declined[0].Reason, want):
			t.Errorf("%q takes %v and declines %v, want the reason %q", middle, got.Paths, got.Declined, want)
		}
	}
}
