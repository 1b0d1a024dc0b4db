package memory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// runWithGDS runs a program that leaves each thread's result in v1, and its place among the results in v9.
func runWithGDS(t *testing.T, tg kit.Target, text string, job runner.Job, gds []byte, o translate.Options, settings ...kit.Setting) *kit.Outcome {
	t.Helper()
	p := tg.Assemble(t, text+`
		v_lshlrev_b32 v9, 2, v9
		global_store_dword v9, v1, s[0:1]
		s_endpgm`, append(settings, kit.Group(job.Group[0], 1, 1))...)
	job.GDS, job.Args = "gds", []runner.Arg{{Buffer: "out"}}
	job.Buffers = []runner.Buffer{{Name: "gds", Data: gds}, {Name: "out", Size: uint64(4 * job.Grid[0] * max(job.Grid[1], 1))}}
	outcome, err := kit.Dispatch(t, p, &job, o)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func oneRow(grid, group uint32) runner.Job {
	return runner.Job{Grid: [3]uint32{grid}, Group: [3]uint32{group}}
}

// On RDNA3 only the first active lane reaches the share, and the others keep their registers.
func TestGDSHasOneLane(t *testing.T) {
	t.Parallel()
	const text = `
		v_mov_b32 v9, v0
		v_add_nc_u32 v1, 100, v0
		v_mov_b32 v2, 0
		s_mov_b32 m0, 64
		s_mov_b32 exec_lo, 0xf8
		ds_add_rtn_u32 v1, v2, v1 gds
		s_mov_b32 exec_lo, -1`
	want := make([]uint32, 32)
	for lane := range want {
		want[lane] = 100 + uint32(lane)
	}
	want[3] = 7
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		gds := make([]byte, reflection.GDSBytes)
		gds[0] = 7
		got := runWithGDS(t, kit.GFX1100W32, text, oneRow(32, 32), gds, o).Buffers
		if !slices.Equal(got["out"], want) || got["gds"][0] != 7+103 {
			t.Errorf("the lanes have %v and the share %d, want %v and 110", got["out"], got["gds"][0], want)
		}
	})
}

// TestGDSAtomics gives each instruction and lane a record of the old value, the data and the second data. The result replaces the data.
func TestGDSAtomics(t *testing.T) {
	t.Parallel()
	const base, lanes, record = 256, 64, 24
	r := newMemoryRig(t, kit.GFX900, 1, 0)
	before := r.noise(reflection.GDSBytes)
	text, start := "v_mov_b32 v9, v0\nv_mul_u32_u24 v8, 24, v0\n", base
	want := slices.Clone(before)
	for _, c := range atomicCases(r.Arch, "ds") {
		if !strings.Contains(c.mnemonic, "_rtn") {
			continue
		}
		operands := []string{"v2", "v4", "v6"}
		if c.bytes == 8 {
			operands = []string{"v[2:3]", "v[4:5]", "v[6:7]"}
		}
		data := operands[1]
		if c.compares() {
			data = operands[2] + ", " + data
		} else if c.name == "mskor" || c.name == "wrap" {
			data += ", " + operands[2]
		}
		text += fmt.Sprintf("s_mov_b32 m0, %#x\nds_read2_b64 v[4:7], v8 offset0:1 offset1:2 gds\n%s %s, v8, %s gds\nds_write_b%d v8, %s offset:8 gds\n",
			start<<16|lanes*record, c.mnemonic, operands[0], data, 8*c.bytes, operands[0])
		for range lanes {
			old, data, second := r.atomicValue(c.bytes), r.atomicValue(c.bytes), r.atomicValue(c.bytes)
			for i, v := range []uint64{old, data, second} {
				before.setNumber(start+8*i, c.bytes, v)
			}
			for i, v := range []uint64{c.apply(old, data, second), old, second} {
				want.setNumber(start+8*i, c.bytes, v)
			}
			start += record
		}
	}
	got := kit.Bytes(runWithGDS(t, r.Target, text+"v_mov_b32 v1, 0", oneRow(lanes, lanes), before, translate.Options{}).Buffers["gds"])
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("byte %d, of atomic %d, is %#x; want %#x", i, (i-base)/(lanes*record), got[i], want[i])
		}
	}
}

// TestGDSWindow has each wave of a group reverse its lanes through the global data share, with no barrier. M0 leaves the last 8 lanes out.
func TestGDSWindow(t *testing.T) {
	t.Parallel()
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		got := runWithGDS(t, kit.GFX1030W32, `
			s_mov_b32 m0, 16<<16 | 56
			v_mov_b32 v9, v0
			v_add_nc_u32 v1, 1, v0
			ds_write_b8 v0, v1 gds
			v_xor_b32 v2, 31, v0
			ds_read_u8 v1, v2 gds`, oneRow(64, 64), slices.Repeat([]byte{0xee}, 96), o)
		for lane, byteRead := range got.Buffers["out"] {
			want, stored := uint32(lane^31+1), byte(lane+1)
			if lane^31 >= 56 {
				want = 0
			}
			if lane >= 56 {
				stored = 0xee
			}
			if left := kit.Bytes(got.Buffers["gds"])[16+lane]; byteRead != want || left != stored {
				t.Errorf("lane %d read %d and left %#x, want %d and %#x", lane, byteRead, left, want, stored)
			}
		}
	})
}

// TestAppendAndConsume has every third thread take a slot, and every thread give one back to another counter.
func TestAppendAndConsume(t *testing.T) {
	t.Parallel()
	const threads = 3 * 96
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		got := runWithGDS(t, kit.GFX1030W32, `
			v_mad_u32_u24 v9, s16, 96, v0
			s_mov_b32 m0, 4<<16
			ds_consume v1 offset:4 gds
			v_mov_b32 v1, 0
			v_mul_lo_u32 v2, 0xaaaaaaab, v0
			v_cmpx_gt_u32 0x55555556, v2
			ds_append v1 gds
			v_mbcnt_lo_u32_b32 v1, exec_lo, v1
			s_mov_b32 exec_lo, -1`, oneRow(threads, 96), kit.Bytes([]uint32{5, 100, 1000}), o)
		want := slices.Repeat([]uint32{0}, threads*2/3)
		for slot := range uint32(threads / 3) {
			want = append(want, 100+slot)
		}
		if slots := slices.Sorted(slices.Values(got.Buffers["out"])); !slices.Equal(slots, want) {
			t.Errorf("the slots are %v", slots)
		}
		if counters := got.Buffers["gds"]; !slices.Equal(counters, []uint32{5, 100 + threads/3, 1000 - threads}) {
			t.Errorf("the counters are %v", counters)
		}
	})
}

// TestOrderedCount has each wave add its first active lane's number, and swap its launch number in. Wave 1 of each group has no active lane.
func TestOrderedCount(t *testing.T) {
	t.Parallel()
	const width, height, group = 5*96 + 40, 3, 96
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		got := runWithGDS(t, kit.GFX1030W32, `
			v_mad_u32_u24 v9, s16, 96, v0
			s_mul_i32 s20, s17, 520
			v_add_nc_u32 v9, s20, v9
			s_bfe_u32 s21, s19, 0xb0006
			s_or_b32 m0, s21, 8<<16
			v_mov_b32 v2, s21
			ds_ordered_count v3, v2 offset:0x1004 gds
			s_mov_b32 s22, exec_lo
			v_mov_b32 v1, v9
			v_and_b32 v2, 34, v0
			v_cmpx_eq_u32 2, v2
			ds_ordered_count v1, v1 offset:0x300 gds
			s_mov_b32 exec_lo, s22
			v_lshl_add_u32 v1, v1, 8, v3`,
			runner.Job{Grid: [3]uint32{width, height}, Group: [3]uint32{group}}, kit.Bytes([]uint32{0, 0, 7, 200}), o,
			func(c *program.Context) { c.Compute.GroupInfo = true })
		var want []uint32
		sum, last := uint32(7), uint32(200)
		for y := range uint32(height) {
			for first := uint32(0); first < width; first += 32 {
				for x := first; x < min(first+32, width); x++ {
					if x%group&34 == 2 {
						want = append(want, sum<<8+last)
					} else {
						want = append(want, (y*width+x)<<8+last)
					}
				}
				if last = y*18 + first/32; first%group != 32 {
					sum += y*width + first + 2
				}
			}
		}
		if !slices.Equal(got.Buffers["out"], want) || !slices.Equal(got.Buffers["gds"], []uint32{0, 0, sum, last}) {
			t.Errorf("got %v and the counters %v\nwant %v", got.Buffers["out"], got.Buffers["gds"], want)
		}
		if !slices.ContainsFunc(got.Reflection.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnLaunchOrder }) {
			t.Errorf("the warnings are %v", got.Reflection.Warnings)
		}
	})
}

// TestOrderedCountInRounds has every wave count and release, and two of three count again. The earlier ones dawdle in between.
func TestOrderedCountInRounds(t *testing.T) {
	t.Parallel()
	const waves, group = 12, 96
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		got := runWithGDS(t, kit.GFX1030W32, `
			v_mad_u32_u24 v9, s16, 96, v0
			v_readfirstlane_b32 s20, v0
			s_mov_b32 m0, 0
			v_mov_b32 v2, 1
			s_cmp_eq_u32 s20, 32
			s_cbranch_scc0 twice
			ds_ordered_count v1, v2 offset:0x300 gds
			s_branch end
		twice:
			ds_ordered_count v1, v2 offset:0x100 gds
			s_sub_u32 s20, 64, s20
			v_mov_b32 v4, 8
		dawdle:
			ds_add_u32 v4, v2 gds
			s_sleep 1
			s_sub_u32 s20, s20, 8
			s_cbranch_scc0 dawdle
			ds_ordered_count v3, v2 offset:0x304 gds
			v_lshl_add_u32 v1, v3, 8, v1
		end:`, oneRow(32*waves, group), make([]byte, 8), o)
		var want []uint32
		for wave, again := uint32(0), uint32(0); wave < waves; wave++ {
			result := wave
			if wave%3 != 1 {
				result, again = wave+again<<8, again+1
			}
			want = append(want, slices.Repeat([]uint32{result}, 32)...)
		}
		if !slices.Equal(got.Buffers["out"], want) || !slices.Equal(got.Buffers["gds"], []uint32{waves, waves * 2 / 3}) {
			t.Errorf("got %x and the counters %v", slices.Compact(got.Buffers["out"]), got.Buffers["gds"])
		}
	})
}

// TestOrderedCountByWorkgroup has only the first wave of each group count, as where the hardware numbers groups. Group 2 does not count at all.
func TestOrderedCountByWorkgroup(t *testing.T) {
	t.Parallel()
	const group = 96
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		got := runWithGDS(t, kit.GFX1030W32, `
			v_mad_u32_u24 v9, s16, 96, v0
			v_readfirstlane_b32 s20, v0
			s_mov_b32 m0, 0
			v_mov_b32 v1, 99
			v_mov_b32 v3, 0
			s_cmp_lg_u32 s20, 0
			s_cbranch_scc1 share
			s_cmp_eq_u32 s16, 2
			s_cbranch_scc1 publish
			v_add_nc_u32 v2, 1, s16
			ds_ordered_count v1, v2 offset:0x300 gds
		publish:
			ds_write_b32 v3, v1
		share:
			s_barrier
			ds_read_b32 v1, v3`, oneRow(5*group, group), make([]byte, 4), o, kit.LDS(4))
		if sums := slices.Compact(got.Buffers["out"]); !slices.Equal(sums, []uint32{0, 1, 99, 3, 7}) || got.Buffers["gds"][0] != 12 {
			t.Errorf("got %v and the counter %v", sums, got.Buffers["gds"])
		}
	})
}

func TestOrderedCountOfSeveralDwords(t *testing.T) {
	t.Parallel()
	got := runWithGDS(t, kit.GFX1030W32, `
		v_mad_u32_u24 v9, s16, 32, v0
		s_mov_b32 m0, 0
		v_add_nc_u32 v1, 1, v0
		ds_ordered_count v1, v1 offset:0x8300 gds`, oneRow(96, 32), make([]byte, 16), translate.Options{})
	if third := got.Buffers["out"][64:67]; !slices.Equal(third, []uint32{2, 4, 6}) || !slices.Equal(got.Buffers["gds"], []uint32{3, 6, 9, 0}) {
		t.Errorf("the third wave got %v, and the counters are %v", third, got.Buffers["gds"])
	}
}

// TestLDSBeyondTheDevice has the groups of a grid of two dimensions each reverse their own values, and sum them with a 64-bit atomic.
func TestLDSBeyondTheDevice(t *testing.T) {
	t.Parallel()
	const width, height, group, lds = 128, 3, 64, 8192
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		// The program's own LDS fits exactly, and the locks of its atomic do not.
		o.Device.WorkgroupBytes = lds
		got := runWithGDS(t, kit.GFX1030W32, `
			v_lshl_add_u32 v9, s16, 6, v0
			v_lshl_add_u32 v9, s17, 7, v9
			v_mov_b32 v10, 0
			v_mov_b32 v11, 0
			v_lshlrev_b32 v2, 1, v0
			ds_write_b64 v10, v[10:11]
			ds_write_b16 v2, v9 offset:8064
			ds_write_b16 v2, v9 offset:8192
			s_barrier
			ds_add_u64 v10, v[9:10]
			s_barrier
			v_xor_b32 v2, 126, v2
			ds_read_u16 v1, v2 offset:8064
			ds_read_b32 v3, v10
			v_lshl_add_u32 v1, v3, 16, v1`, runner.Job{Grid: [3]uint32{width, height}, Group: [3]uint32{group}}, []byte{0, 0, 0, 0}, o, kit.LDS(lds))
		for i, word := range got.Buffers["out"] {
			if want := uint32((i&^63*group+63*32)<<16 + i ^ 63); word != want {
				t.Fatalf("thread %d has %#x, want %#x", i, word, want)
			}
		}
		if r := got.Reflection; r.GroupMemoryBytes != lds || r.WorkgroupBytes > 64 {
			t.Errorf("it takes %d bytes from the host and %d of workgroup memory", r.GroupMemoryBytes, r.WorkgroupBytes)
		}
	})
}

// Three waves each add their first active lane's data. Registers from 8 on have 64 bits.
func TestStreamOutRegisters(t *testing.T) {
	t.Parallel()
	const registers = reflection.GDSBytes - 128
	gds := make([]uint32, reflection.GDSBytes/4)
	gds[registers/4+2*9] = 0xfffffffe
	out := runWithGDS(t, suite.LoadingTargets[0], `
		v_and_b32 v9, 0x3ff, v0
		v_and_b32 v8, 63, v9
		v_cmpx_le_u32 5, v8
		ds_add_gs_reg_rtn v[2:3], v8 offset:36 gds
		ds_sub_gs_reg_rtn v[4:5], v8 offset:4 gds
		s_waitcnt 0
		v_mov_b32 v1, v2`, oneRow(192, 192), kit.Bytes(gds), translate.Options{})
	gds[registers/4+2*9], gds[registers/4+2*9+1], gds[registers/4+2] = 13, 1, 1<<32-15
	if got := out.Buffers["gds"]; !slices.Equal(got, gds) {
		t.Errorf("the registers are %#x, want %#x", got[registers/4:], gds[registers/4:])
	}
	old := out.Buffers["out"]
	if seen := slices.Sorted(slices.Values([]uint32{old[63], old[64+5], old[128+20]})); !slices.Equal(seen, []uint32{3, 8, 0xfffffffe}) {
		t.Errorf("the waves found %#x", seen)
	}
}
