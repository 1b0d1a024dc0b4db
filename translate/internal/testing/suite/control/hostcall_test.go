package control

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// TestWaitingForTheHostNeedsNoBarrier polls a word that the first argument leads to. Only another wave can be waiting for its turn.
func TestWaitingForTheHostNeedsNoBarrier(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		first, second program.ArgKind
		alsoPolls     string
		yields        bool
	}{
		"the host":     {"hidden_hostcall_buffer", program.ArgGlobalBuffer, "", false},
		"another wave": {program.ArgGlobalBuffer, "hidden_hostcall_buffer", "", true},
		"either":       {"hidden_hostcall_buffer", program.ArgGlobalBuffer, "global_load_dword v2, v1, s[6:7] glc\nv_or_b32 v3, v2, v3", true},
	} {
		p := kit.GFX1030W32.Assemble(t, `
			s_load_dwordx4 s[4:7], s[0:1], 0
			v_mov_b32 v1, 0
			global_load_dwordx2 v[4:5], v1, s[4:5]
			global_store_dword v[4:5], v1, off
		again:
			s_sleep 1
			global_load_dword v3, v[4:5], off offset:20 glc
			`+c.alsoPolls+`
			v_cmp_eq_u32 vcc_lo, 0, v3
			s_cbranch_vccnz again
			global_store_dword v1, v3, s[6:7]
			s_endpgm`, kit.Group(64, 1, 1))
		p.Kernel = &program.Kernel{
			CodeObjectVersion: 5, KernargBytes: 16, UserSGPRs: program.KernargPtr,
			Args: []program.Arg{{Size: 8, Kind: c.first}, {Offset: 8, Size: 8, Kind: c.second}},
		}
		result, err := kit.Validate(t, p, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		const barrier = 4<<16 | uint32(spirv.OpControlBarrier)
		if yields := slices.Contains(result.Words, barrier); yields != c.yields {
			t.Errorf("a wait for %s has a barrier: %t", name, yields)
		}
	}
}
