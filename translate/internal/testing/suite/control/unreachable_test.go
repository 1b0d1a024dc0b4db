package control

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// TestPathsOffTheEnd has each way in which a compiler leaves a place that cannot be reached.
// The kernel takes 64 bytes and a function the next 8, and what follows those would be refused.
func TestPathsOffTheEnd(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ last, function string }{
		"straight on":   {"s_nop 0", "s_rfe_b64 s[0:1]"},
		"a branch":      {"s_cbranch_vccz function", "s_rfe_b64 s[0:1]"},
		"a jump":        {"s_branch function", "s_rfe_b64 s[0:1]"},
		"a call":        {"s_call_b64 s[30:31], function", "s_setpc_b64 s[30:31]"},
		"in a function": {"s_call_b64 s[30:31], function", "s_nop 0"},
	} {
		t.Run(name, func(t *testing.T) {
			p := kit.GFX1030W32.Assemble(t, `
				s_load_dwordx2 s[0:1], s[0:1], 0
				s_cmp_eq_u32 s16, 1
				s_cbranch_scc1 unreachable
				v_mov_b32 v0, 0
				v_mov_b32 v1, 7
				global_store_dword v0, v1, s[0:1]
				s_endpgm
			.org 60
			unreachable:
				`+c.last+`
			function:
				s_nop 0
				`+c.function+`
				s_rfe_b64 s[0:1]`)
			p.CodeBytes, p.Functions = 64, []uint32{64, 72}
			p.Kernel = &program.Kernel{
				CodeObjectVersion: 5, KernargBytes: 8, UserSGPRs: program.KernargPtr, Args: []program.Arg{{Size: 8, Kind: program.ArgGlobalBuffer}},
			}
			outcome, err := kit.Dispatch(t, p, &runner.Job{
				Grid: [3]uint32{64, 1, 1}, Group: [3]uint32{32, 1, 1},
				Buffers: []runner.Buffer{{Name: "out", Size: 4}}, Args: []runner.Arg{{Buffer: "out"}},
			}, translate.Options{})
			if err != nil {
				t.Fatal(err)
			}
			warned := slices.ContainsFunc(outcome.Reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnMachineState })
			if got := outcome.Buffers["out"][0]; got != 7 || !warned {
				t.Errorf("got %d and the warnings %v, want 7 and one of the machine's state", got, outcome.Reflection.Warnings)
			}
		})
	}
}
