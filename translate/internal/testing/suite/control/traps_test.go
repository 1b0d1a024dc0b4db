package control

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

func TestTrapsInRawCode(t *testing.T) {
	t.Parallel()
	for text, ends := range map[string]bool{"s_trap 2": false, "s_sethalt 0": false, "s_setkill 0": false, "s_sethalt 1": true, "s_code_end": true} {
		p := kit.GFX1030W64.Assemble(t, "v_mov_b32 v1, 7\ns_cmp_eq_u32 s16, 0\ns_cbranch_scc1 done\n"+text+storeResult)
		second := uint32(7)
		if ends {
			second = 0
		}
		if r := checkWaves(t, p, 7, second); warns(r, reflection.WarnMachineState) != ends || len(r.Traps) != 0 {
			t.Errorf("%s: the warnings are %v, and the traps %v", text, r.Warnings, r.Traps)
		}
	}
}

// TestTrapsInAKernel has the second wave of a group of three trap if it is asked to. The others pass a barrier after that.
func TestTrapsInAKernel(t *testing.T) {
	t.Parallel()
	for i, text := range []string{"s_trap 2", "s_sethalt 1", "s_setkill 1", "s_sendmsghalt sendmsg(MSG_INTERRUPT)", "v_illegal", "s_code_end"} {
		p := kit.GFX1030W32.Assemble(t, `
			s_load_dwordx4 s[0:3], s[0:1], 0
			v_readfirstlane_b32 s20, v0
			s_cmp_lg_u32 s20, s2
			s_cbranch_scc1 on
			`+text+`
		on:
			s_barrier
			v_lshlrev_b32 v0, 2, v0
			v_mov_b32 v1, 7
			global_store_dword v0, v1, s[0:1]
			s_endpgm`, kit.Group(96, 1, 1))
		p.Kernel = &program.Kernel{CodeObjectVersion: 5, KernargBytes: 16, UserSGPRs: program.KernargPtr, Args: []program.Arg{
			{Size: 8, Kind: program.ArgGlobalBuffer}, {Offset: 8, Size: 4, Kind: program.ArgByValue},
		}}
		for _, trapping := range []uint32{32, 1} {
			job := &runner.Job{Grid: [3]uint32{96}, Buffers: []runner.Buffer{{Name: "out", Size: 4 * 96}}, Args: []runner.Arg{{Buffer: "out"}, runner.Scalar(trapping)}}
			result, err := testdevice.Runner(t).Run(t.Context(), p, job, translate.Options{Model: kit.Models()[i%3]})
			if err != nil {
				t.Fatal(err)
			}
			want, site := slices.Repeat([]uint32{7}, 96), reflection.Site{Offset: 20, Text: text}
			if trapping == 32 {
				clear(want[32:64])
			}
			if got := kit.Words(result.Buffers["out"]); !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", text, got, want)
			}
			if got := result.Trap; (got != nil) != (trapping == 32) || got != nil && *got != site {
				t.Errorf("%s in the wave from %d: the report is %v", text, trapping, got)
			}
		}
	}
}

// TestHaltInOneLane ends the whole wave, although only one of its lanes was active.
func TestHaltInOneLane(t *testing.T) {
	t.Parallel()
	checkWaves(t, kit.GFX1030W64.Assemble(t, `
		v_mov_b32 v1, 7
		v_lshl_add_u32 v2, s16, 6, v0
		v_cmp_eq_u32 vcc, 100, v2
		s_and_saveexec_b64 s[20:21], vcc
		s_cbranch_execz done
		s_sethalt 1`+storeResult), 7, 0, 7)
}
