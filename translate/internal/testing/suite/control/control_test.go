package control

import (
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// checkThreads runs a wave32 program that leaves its result in v1, with s4 = 3 and the thread's number in v0.
func checkThreads(t *testing.T, text string, want func(thread uint32) uint32, settings ...kit.Setting) {
	t.Helper()
	const threads = 96
	p := kit.GFX1030W32.Assemble(t, addressMacro+text+`
	done:
		s_mov_b32 exec_lo, -1
		v_lshlrev_b32 v0, 2, v0
		global_store_dword v0, v1, s[0:1]
		s_endpgm`, append(settings, kit.Group(threads, 1, 1))...)
	expected := make([]uint32, threads)
	for i := range expected {
		expected[i] = want(uint32(i))
	}
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		got := kit.Run(t, p, kit.Job{
			Buffers: []kit.Buffer{{Name: "out", Words: make([]uint32, threads)}}, UserData: []uint32{0, 0, 3}, Options: o,
		}).Buffers["out"]
		if !slices.Equal(got, expected) {
			t.Errorf("got %v\nwant %v", got, expected)
		}
	})
}

func TestIrreducibleLoop(t *testing.T) {
	t.Parallel()
	checkThreads(t, `
		v_mov_b32 v1, v0
		v_readfirstlane_b32 s20, v0
		s_cmp_eq_u32 s20, 32
		s_cbranch_scc1 second
		s_cmp_eq_u32 s20, 64
		s_cbranch_scc1 third
	first:
		v_mul_lo_u32 v1, v1, 3
	second:
		v_add_nc_u32 v1, 7, v1
		s_sub_u32 s4, s4, 1
		s_cbranch_scc1 done
	third:
		v_xor_b32 v1, s4, v1
		s_bitcmp1_b32 s4, 0
		s_cbranch_scc1 second
		s_branch first`,
		func(thread uint32) uint32 {
			x, turns := thread, uint32(3)
			for at := thread / 32; ; {
				switch at {
				case 0:
					x, at = 3*x, 1
				case 1:
					if x, turns, at = x+7, turns-1, 2; int32(turns) < 0 {
						return x
					}
				default:
					x, at = x^turns, turns&1
				}
			}
		})
}

func TestRecursion(t *testing.T) {
	t.Parallel()
	checkThreads(t, `
		v_mov_b32 v1, v0
		s_mov_b32 s32, 0
		s_call_b64 s[30:31], walk
		s_branch done
	walk:
		v_lshl_add_u32 v1, v1, 1, s32
		s_cmp_eq_u32 s32, s4
		s_cbranch_scc1 leaf
		v_writelane_b32 v2, s30, s32
		v_writelane_b32 v3, s31, s32
		s_add_u32 s32, s32, 1
		s_call_b64 s[30:31], walk
		v_add_nc_u32 v1, 5, v1
		s_call_b64 s[30:31], walk
		s_sub_u32 s32, s32, 1
		v_readlane_b32 s30, v2, s32
		v_readlane_b32 s31, v3, s32
	leaf:
		s_setpc_b64 s[30:31]`,
		func(x uint32) uint32 {
			var walk func(depth uint32)
			walk = func(depth uint32) {
				if x = 2*x + depth; depth < 3 {
					walk(depth + 1)
					x += 5
					walk(depth + 1)
				}
			}
			walk(0)
			return x
		})
}

func TestCallThroughAChosenPointer(t *testing.T) {
	t.Parallel()
	checkThreads(t, `
		ADDRESS 20, 21, double
		ADDRESS 22, 23, negate
		v_readfirstlane_b32 s24, v0
		s_cmp_eq_u32 s24, 32
		s_cselect_b64 s[20:21], s[20:21], s[22:23]
		v_mov_b32 v1, v0
		s_swappc_b64 s[30:31], s[20:21]
		ADDRESS 20, 21, done
		s_setpc_b64 s[20:21]
	double:
		v_add_nc_u32 v1, v1, v1
		s_setpc_b64 s[30:31]
	negate:
		v_sub_nc_u32 v1, 0, v1
		s_setpc_b64 s[30:31]`,
		func(thread uint32) uint32 {
			if thread/32 == 1 {
				return 2 * thread
			}
			return -thread
		})
}

// TestCallAfterYielding has a code address in registers while the wave lets the others run.
func TestCallAfterYielding(t *testing.T) {
	t.Parallel()
	checkThreads(t, `
		ADDRESS 20, 21, double
		s_sleep 1
		s_swappc_b64 s[30:31], s[20:21]
		s_branch done
	double:
		s_sleep 1
		v_add_nc_u32 v1, v0, v0
		s_setpc_b64 s[30:31]`,
		func(thread uint32) uint32 { return 2 * thread })
}

func TestConstantTable(t *testing.T) {
	t.Parallel()
	table := [4]uint32{11, 22, 33, 44}
	checkThreads(t, `
		ADDRESS 20, 21, table
		v_and_b32 v1, 3, v0
		v_lshlrev_b32 v1, 2, v1
		global_load_dword v1, v1, s[20:21]
		s_branch done
	table:
		.long 11, 22, 33, 44`,
		func(thread uint32) uint32 { return table[thread%4] })
}

// TestWavesAtDifferentBarriers has one wave produce what the others consume, each on a path of its own.
func TestWavesAtDifferentBarriers(t *testing.T) {
	t.Parallel()
	checkThreads(t, `
		v_and_b32 v2, 31, v0
		v_lshlrev_b32 v2, 2, v2
		v_readfirstlane_b32 s20, v0
		s_cmp_eq_u32 s20, 32
		s_cbranch_scc1 produce
		s_barrier
		ds_read_b32 v1, v2
		s_barrier
		ds_write_b32 v2, v2 offset:128
		s_barrier
		s_branch done
	produce:
		ds_write_b32 v2, v0
		s_barrier
		s_barrier
		s_barrier
		ds_read_b32 v1, v2 offset:128`,
		func(thread uint32) uint32 {
			if thread/32 == 1 {
				return thread % 32 * 4
			}
			return 32 + thread%32
		}, kit.LDS(256))
}

// TestWavesThatEndEarly has each wave pass as many barriers as its number, and the last see what the others left.
func TestWavesThatEndEarly(t *testing.T) {
	t.Parallel()
	checkThreads(t, `
		v_readfirstlane_b32 s20, v0
		v_lshlrev_b32 v2, 2, v0
		v_mov_b32 v1, v0
	turn:
		ds_write_b32 v2, v1
		s_sub_u32 s20, s20, 32
		s_cbranch_scc1 done
		s_barrier
		v_subrev_nc_u32 v3, 128, v2
		ds_read_b32 v3, v3
		s_barrier
		v_add_nc_u32 v1, v1, v3
		s_branch turn`,
		func(thread uint32) uint32 {
			n := thread % 32
			return [...]uint32{n, 2*n + 32, (2*n + 96) + (2*n + 32)}[thread/32]
		}, kit.LDS(384))
}

// TestWavesThatPoll passes a count from the last wave to the first, against the order in
// which a host is likely to run them. The barrier must hold the others until it has arrived.
func TestWavesThatPoll(t *testing.T) {
	t.Parallel()
	for space, c := range map[string]struct{ read, write string }{
		"LDS":    {"ds_read_b32 v1, v2", "ds_write_b32 v2, v1"},
		"global": {"global_load_dword v1, v2, s[0:1] glc", "global_store_dword v2, v1, s[0:1]"},
	} {
		t.Run(space, func(t *testing.T) {
			checkThreads(t, `
				v_mov_b32 v2, 0
				v_mov_b32 v1, 64
				`+c.write+`
				s_barrier
				v_readfirstlane_b32 s20, v0
			poll:
				`+c.read+`
				s_waitcnt 0
				v_cmp_ne_u32 vcc_lo, s20, v1
				s_cbranch_vccnz poll
				v_subrev_nc_u32 v1, 32, v1
				`+c.write+`
				s_barrier
				`+c.read+`
				s_barrier`,
				func(uint32) uint32 { return 1<<32 - 32 }, kit.LDS(4))
		})
	}
}

// TestWavesThatTakeALock has the lock start out as the last wave's. Each wave takes a number while it holds it.
func TestWavesThatTakeALock(t *testing.T) {
	t.Parallel()
	for name, attempt := range map[string]string{
		"atomic": "ds_cmpst_rtn_b32 v1, v2, v3, v4",
		// The store hides that the loop only waits.
		"sleep": "ds_write_b32 v2, v2 offset:8\ns_sleep 1\nds_read_b32 v1, v2",
	} {
		t.Run(name, func(t *testing.T) {
			checkThreads(t, `
				v_mov_b32 v2, 0
				v_mov_b32 v1, 64
				ds_write_b32 v2, v1
				ds_write_b32 v2, v2 offset:4
				s_barrier
				s_mov_b32 exec_lo, 1
				v_mov_b32 v3, v0
				v_mov_b32 v4, -1
			take:
				`+attempt+`
				s_waitcnt 0
				v_cmp_ne_u32 vcc_lo, v3, v1
				s_cbranch_vccnz take
				ds_inc_rtn_u32 v1, v2, v4 offset:4
				v_subrev_nc_u32 v3, 32, v3
				ds_write_b32 v2, v3
				v_readfirstlane_b32 s20, v1
				s_mov_b32 exec_lo, -1
				v_mov_b32 v1, s20`,
				func(thread uint32) uint32 { return 2 - thread/32 }, kit.LDS(12))
		})
	}
}

// TestLoopsThatDoNotWait checks that ordinary loops are spared the barriers of one that waits for another wave.
func TestLoopsThatDoNotWait(t *testing.T) {
	t.Parallel()
	for name, turn := range map[string]string{
		"a queue":        "global_atomic_add v1, v2, v3, s[0:1] glc\nv_cmpx_gt_u32 s4, v1\ns_cbranch_execnz top",
		"a counted loop": "global_load_dword v3, v2, s[0:1]\nv_mul_lo_u32 v1, v1, v3\ns_sub_u32 s4, s4, 1\ns_cbranch_scc0 top",
	} {
		p := kit.GFX1030W32.Assemble(t, "v_mov_b32 v2, 0\nv_mov_b32 v3, 1\nv_mov_b32 v1, v0\ntop:\n"+turn+
			"\ns_mov_b32 exec_lo, -1\nglobal_store_dword v0, v1, s[2:3]\ns_endpgm", kit.Group(64, 1, 1))
		result, err := kit.Validate(t, p, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if r := result.Reflection; r.WorkgroupBytes != 0 || r.Wave.ForcedBy != nil {
			t.Errorf("%s takes %d bytes of workgroup memory; %s", name, r.WorkgroupBytes, r.Wave.Reason)
		}
	}
}

func TestSubvectorLoop(t *testing.T) {
	t.Parallel()
	p := kit.GFX1030W64.Assemble(t, `
		v_lshlrev_b32 v0, 2, v0
		s_mov_b32 s21, 0
		s_subvector_loop_begin s20, after
	pass:
		s_add_u32 s21, s21, 1
		v_mov_b32 v1, s21
		s_subvector_loop_end s20, pass
	after:
		global_store_dword v0, v1, s[0:1]
		s_endpgm`)
	got := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "out", Words: make([]uint32, 64)}}}).Buffers["out"]
	if want := append(slices.Repeat([]uint32{1}, 32), slices.Repeat([]uint32{2}, 32)...); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// TestGroupInfo checks the word after the group's ids against the RDNA2 manual.
func TestGroupInfo(t *testing.T) {
	t.Parallel()
	checkThreads(t, "v_mov_b32 v1, s19",
		func(thread uint32) uint32 { return suite.BitIf(thread < 32, 31) | thread/32<<20 | thread/32<<6 | 3 },
		func(c *program.Context) { c.Compute.GroupInfo = true })
}

// TestPartialGroups checks that the threads of a partial workgroup are packed into its first lanes.
func TestPartialGroups(t *testing.T) {
	t.Parallel()
	const width, height, groupX, groupY = 13, 11, 8, 8
	p := kit.GFX1030W32.Assemble(t, `
		v_lshl_add_u32 v0, s16, 3, v0
		v_lshl_add_u32 v1, s17, 3, v1
		v_mad_u32_u24 v0, v1, 13, v0
		v_lshlrev_b32 v0, 2, v0
		s_bcnt1_i32_b32 s20, exec_lo
		s_lshl_b32 s20, s20, 8
		v_mbcnt_lo_u32_b32 v1, -1, s20
		global_store_dword v0, v1, s[0:1]
		s_endpgm`, kit.Group(groupX, groupY, 1))
	var want []uint32
	for y := range uint32(height) {
		for x := range uint32(width) {
			w, h := min(groupX, width-x/groupX*groupX), min(groupY, height-y/groupY*groupY)
			n := y%groupY*w + x%groupX
			want = append(want, min(32, w*h-n/32*32)<<8|n%32)
		}
	}
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		got := kit.Run(t, p, kit.Job{
			Buffers: []kit.Buffer{{Name: "out", Words: make([]uint32, len(want))}}, Grid: [3]uint32{width, height, 1}, Options: o,
		}).Buffers["out"]
		if !slices.Equal(got, want) {
			t.Errorf("got %x\nwant %x", got, want)
		}
	})
}

func TestModeRegister(t *testing.T) {
	t.Parallel()
	checkThreads(t, `
		s_denorm_mode 5
		s_setreg_b32 hwreg(HW_REG_MODE, 12, 4), s4
		s_getreg_b32 s20, hwreg(HW_REG_MODE, 4, 12)
		v_mov_b32 v1, s20`,
		func(uint32) uint32 { return 3<<8 | 1<<4 | 5 })
}

func TestWaitingForShaderCycles(t *testing.T) {
	t.Parallel()
	checkThreads(t, `
		s_getreg_b32 s20, hwreg(HW_REG_SHADER_CYCLES, 0, 20)
		s_movk_i32 s22, 1000
	wait:
		s_getreg_b32 s21, hwreg(HW_REG_SHADER_CYCLES, 0, 20)
		s_sub_u32 s22, s22, 1
		s_cbranch_scc1 waited
		s_cmp_eq_u32 s21, s20
		s_cbranch_scc1 wait
	waited:
		v_lshrrev_b32 v1, 31, s22`,
		func(uint32) uint32 { return 0 })
}
