package control

import (
	"fmt"
	"math/bits"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A laneWave is one wave's view of the inputs of a lane case.
type laneWave struct {
	// x is v1 in each lane, and exec the lanes in which that is odd.
	x    []uint32
	exec uint64
}

// untouched is what v2 holds before a lane case.
const untouched = 0xdead

func (w laneWave) on(lane int) bool { return lane >= 0 && lane < len(w.x) && w.exec>>lane&1 != 0 }

// A laneCase computes v2 from v1 under EXEC. Its expectation, from the manual, covers the active lanes.
type laneCase struct {
	text string
	want func(w laneWave, lane int) uint32
	// from and until bound the generations that have it, unless they are zero.
	from, until int
}

// reads expects the value of a source lane, or otherwise if that is inactive or is -1.
func reads(otherwise uint32, source func(lane int) int) func(laneWave, int) uint32 {
	return func(w laneWave, lane int) uint32 {
		if !w.on(source(lane)) {
			return otherwise
		}
		return w.x[source(lane)]
	}
}

func inRow(lane, to int) int {
	if to>>4 != lane>>4 {
		return -1
	}
	return to
}

func dppCases() []laneCase {
	var cases []laneCase
	for _, c := range []struct {
		control     string
		source      func(int) int
		from, until int
	}{
		{"quad_perm:[2,0,3,3]", func(n int) int { return n&^3 | []int{2, 0, 3, 3}[n%4] }, 8, 0},
		{"row_shl:3", func(n int) int { return inRow(n, n+3) }, 8, 0},
		{"row_shr:5", func(n int) int { return inRow(n, n-5) }, 8, 0},
		{"row_ror:7", func(n int) int { return n&^15 | (n-7)&15 }, 8, 0},
		{"row_mirror", func(n int) int { return n&^15 | (15 - n%16) }, 8, 0},
		{"row_half_mirror", func(n int) int { return n&^7 | (7 - n%8) }, 8, 0},
		{"row_share:9", func(n int) int { return n&^15 | 9 }, 10, 0},
		{"row_xmask:6", func(n int) int { return n ^ 6 }, 10, 0},
		{"wave_shl:1", func(n int) int { return n + 1 }, 8, 9},
		{"wave_shr:1", func(n int) int { return n - 1 }, 8, 9},
		{"wave_rol:1", func(n int) int { return (n + 1) % 64 }, 8, 9},
		{"wave_ror:1", func(n int) int { return (n + 63) % 64 }, 8, 9},
		{"row_bcast:15", func(n int) int { return n&^15 - 1 }, 8, 9},
		{"row_bcast:31", func(n int) int { return n&32 - 1 }, 8, 9},
	} {
		text := "v_mov_b32_dpp v2, v1 " + c.control
		cases = append(cases,
			laneCase{text + " row_mask:15 bank_mask:15", reads(untouched, c.source), c.from, c.until},
			laneCase{text + " row_mask:0xd bank_mask:0xb bound_ctrl:1", func(w laneWave, n int) uint32 {
				if n/16 == 1 || n/4%4 == 2 {
					return untouched
				}
				return reads(0, c.source)(w, n)
			}, c.from, c.until})
	}
	return cases
}

func swizzleCase(pattern int, from int, source func(int) int) laneCase {
	return laneCase{fmt.Sprintf("ds_swizzle_b32 v2, v1 offset:%#x", pattern), reads(0, func(n int) int { return n&32 | source(n%32) }), from, 0}
}

func permuteCases(span, from, until int) []laneCase {
	target := func(w laneWave, n int) int { return n&^(span-1) | int(w.x[n]+8)/4%span }
	return []laneCase{
		{"ds_bpermute_b32 v2, v1, v1 offset:8", func(w laneWave, n int) uint32 {
			return reads(0, func(n int) int { return target(w, n) })(w, n)
		}, from, until},
		{"ds_permute_b32 v2, v1, v1 offset:8", func(w laneWave, n int) (got uint32) {
			for sender := range w.x {
				if w.on(sender) && target(w, sender) == n {
					got = w.x[sender]
				}
			}
			return got
		}, from, until},
	}
}

func laneCases() []laneCase {
	const selects = "s_mov_b32 s30, 0x3f80a5c1\ns_mov_b32 s31, 0x92e4477b\n"
	selected := func(n int) int { return n&^15 | int(uint64(0x92e4477b3f80a5c1)>>(n%16*4)&15) }
	cases := []laneCase{
		{"v_readlane_b32 s30, v1, s4\nv_mov_b32 v2, s30", func(w laneWave, _ int) uint32 { return w.x[0x65%len(w.x)] }, 0, 0},
		{"v_readfirstlane_b32 s30, v1\nv_mov_b32 v2, s30", func(w laneWave, _ int) uint32 { return w.x[bits.TrailingZeros64(w.exec)] }, 0, 0},
		{"MASK s_mov, exec, 0\nv_readfirstlane_b32 s30, v1\nRESTORE\nv_mov_b32 v2, s30", func(w laneWave, _ int) uint32 { return w.x[0] }, 0, 0},
		{"v_mov_b32 v3, v1\nv_writelane_b32 v3, 7, s4\nv_readlane_b32 s30, v3, s4\nv_xor_b32 v2, s30, v3", func(w laneWave, n int) uint32 {
			if n == 0x65%len(w.x) {
				return 0
			}
			return w.x[n] ^ 7
		}, 0, 0},
		{"v_mbcnt_lo_u32_b32_e64 v2, exec_lo, 3\nv_mbcnt_hi_u32_b32_e64 v2, exec_hi, v2", func(w laneWave, n int) uint32 {
			return 3 + uint32(bits.OnesCount64(w.exec&(1<<n-1)))
		}, 0, 0},
		{"COUNT s30\nv_mov_b32 v2, s30", func(w laneWave, _ int) uint32 { return uint32(bits.OnesCount64(w.exec)) }, 0, 0},
		{"v_cmp_eq_u32 VCC, v1, v1\nv_mov_b32 v2, vcc_lo", func(w laneWave, _ int) uint32 { return uint32(w.exec) }, 0, 0},
		{"v_cmp_gt_u32 VCC, 0x04000000, v1\nv_mov_b32 v2, src_vccz", func(w laneWave, _ int) uint32 {
			for n, x := range w.x {
				if w.on(n) && x < 0x04000000 {
					return 0
				}
			}
			return 1
		}, 0, 0},
		{"v_mov_b32_dpp v2, v1 row_shr:1 row_mask:15 bank_mask:15 fi:1", func(w laneWave, n int) uint32 {
			if n%16 == 0 {
				return untouched
			}
			return w.x[n-1]
		}, 10, 0},
		{"v_mov_b32_dpp v2, v1 dpp8:[7,7,0,1,5,4,2,3]", reads(0, func(n int) int { return n&^7 | []int{7, 7, 0, 1, 5, 4, 2, 3}[n%8] }), 10, 0},
		{"v_mov_b32_dpp v2, v1 dpp8:[1,2,3,4,5,6,7,0] fi:1", func(w laneWave, n int) uint32 { return w.x[n&^7|(n+1)%8] }, 10, 0},
		{selects + "v_permlane16_b32 v2, v1, s30, s31", reads(untouched, selected), 10, 0},
		{selects + "v_permlanex16_b32 v2, v1, s30, s31 op_sel:[0,1]", reads(0, func(n int) int { return selected(n) ^ 16 }), 10, 0},
		{selects + "v_permlanex16_b32 v2, v1, s30, s31 op_sel:[1,0]", func(w laneWave, n int) uint32 { return w.x[selected(n)^16] }, 10, 0},
		swizzleCase(0x8000|0b00_10_01_11, 0, func(n int) int { return n&^3 | []int{3, 1, 2, 0}[n%4] }),
		swizzleCase(0x10<<10|0x1f, 0, func(n int) int { return n ^ 16 }),
		swizzleCase(1<<10|2<<5|0x18, 0, func(n int) int { return (n&0x18 | 2) ^ 1 }),
		swizzleCase(0xc000|3<<5, 9, func(n int) int { return (n + 3) % 32 }),
		swizzleCase(0xc400|1<<5, 9, func(n int) int { return (n + 31) % 32 }),
		swizzleCase(0xe010, 9, func(n int) int { return n&16 | int(bits.Reverse8(uint8(n))>>4) }),
	}
	return append(append(append(cases, dppCases()...), permuteCases(64, 8, 9)...), permuteCases(32, 10, 0)...)
}

// laneMacros hide the wave size and the generation from the cases. RESULT stores v2 of all lanes.
const laneMacros = `
.if WAVE == 64
	.macro MASK op, dst, src
		\op\()_b64 \dst, \src
	.endm
	.macro COUNT dst
		s_bcnt1_i32_b64 \dst, exec
	.endm
	.macro RESTORE
		s_mov_b64 exec, s[20:21]
	.endm
.else
	.macro MASK op, dst, src
		\op\()_b32 \dst\()_lo, \src
	.endm
	.macro COUNT dst
		s_bcnt1_i32_b32 \dst, exec_lo
	.endm
	.macro RESTORE
		s_mov_b32 exec_lo, s20
	.endm
.endif
.macro RESULT offset
	s_waitcnt lgkmcnt(0)
	MASK s_mov, exec, -1
	s_mov_b32 s28, \offset
	buffer_store_dword v2, v0, s[24:27], s28 offen
	v_mov_b32 v2, 0xdead
	RESTORE
.endm
	s_mov_b32 m0, -1
	s_mov_b64 s[24:25], s[0:1]
	s_mov_b32 s26, -1
	s_mov_b32 s27, 0x31027fac
	v_lshlrev_b32 v0, 2, v0
	buffer_load_dword v1, v0, s[24:27], 0 offen
	s_mov_b64 s[24:25], s[2:3]
	v_mov_b32 v2, 0xdead
	v_and_b32 v3, 1, v1
	v_cmp_eq_u32 VCC, 1, v3
	s_mov_b64 s[20:21], vcc
	RESTORE
`

func runLaneCases(t *testing.T, target kit.Target, o translate.Options, cases []laneCase, settings ...kit.Setting) {
	t.Helper()
	const threads = 128
	x, text := make([]uint32, threads), laneMacros
	for i := range x {
		x[i] = uint32(i+1) * 0x9e3779b1 >> (i % 3)
	}
	for i, c := range cases {
		text += fmt.Sprintf("%s\nRESULT %d\n", c.text, 4*threads*i)
	}
	vcc := map[bool]string{true: "vcc", false: "vcc_lo"}[target.Wave == 64]
	p := target.Assemble(t, strings.ReplaceAll(text, "VCC", vcc)+"s_endpgm", append(settings, kit.Group(threads, 1, 1))...)
	got := kit.Run(t, p, kit.Job{
		Buffers:  []kit.Buffer{{Name: "x", Words: x}, {Name: "out", Words: make([]uint32, threads*len(cases))}},
		UserData: []uint32{0x65}, Options: o,
	}).Buffers["out"]
	lanes := int(target.Wave)
	for i, c := range cases {
		for thread := range threads {
			w := laneWave{x: x[thread/lanes*lanes:][:lanes]}
			for n, value := range w.x {
				w.exec |= uint64(value&1) << n
			}
			want := uint32(untouched)
			if w.on(thread % lanes) {
				want = c.want(w, thread%lanes)
			}
			if got[i*threads+thread] != want {
				t.Errorf("%s: thread %d has %#x, want %#x", c.text, thread, got[i*threads+thread], want)
				break
			}
		}
	}
}

func TestAcrossLanes(t *testing.T) {
	t.Parallel()
	for _, target := range []kit.Target{kit.GFX700, kit.GFX900, kit.GFX1030W32, kit.GFX1030W64} {
		var cases []laneCase
		for _, c := range laneCases() {
			if g := target.Arch.Generation(); g >= c.from && (c.until == 0 || g <= c.until) {
				cases = append(cases, c)
			}
		}
		t.Run(target.String(), func(t *testing.T) {
			kit.EachModel(t, func(t *testing.T, o translate.Options) { runLaneCases(t, target, o, cases) })
		})
	}
}

// TestSharedVGPRs passes the low half's values to the high half, as a wave64 shuffle does.
func TestSharedVGPRs(t *testing.T) {
	t.Parallel()
	cases := []laneCase{
		{"s_mov_b64 exec, 0xffffffff\nv_mov_b32 v8, v1\nRESTORE\nv_mov_b32 v2, v8", func(w laneWave, n int) uint32 { return w.x[n%32] }, 0, 0},
		{"s_mov_b64 exec, -1\nv_mov_b32 v9, 0\nRESTORE\nv_add_nc_u32 v9, v9, v1\nv_mov_b32 v2, v9", func(w laneWave, n int) uint32 {
			return reads(0, func(n int) int { return n ^ 32 })(w, n) + w.x[n]
		}, 0, 0},
	}
	shared := func(c *program.Context) { c.VGPRs, c.SharedVGPRs = 8, 8 }
	kit.EachModel(t, func(t *testing.T, o translate.Options) { runLaneCases(t, kit.GFX1030W64, o, cases, shared) })
}

func TestRelativeAddressing(t *testing.T) {
	t.Parallel()
	const fill = "v_mov_b32 v10, 10\nv_mov_b32 v11, 11\nv_mov_b32 v12, v1\ns_mov_b32 s40, 40\ns_mov_b32 s41, 41\ns_mov_b32 s42, 42\ns_sub_u32 s30, s4, 0x63\n"
	own := func(w laneWave, n int) uint32 { return w.x[n] }
	is := func(k uint32) func(laneWave, int) uint32 { return func(laneWave, int) uint32 { return k } }
	scalars := []laneCase{
		{fill + "s_mov_b32 m0, s30\ns_movrels_b32 s31, s40\nv_mov_b32 v2, s31", is(42), 0, 0},
		{fill + "s_mov_b32 m0, s30\ns_movreld_b32 s39, s4\nv_mov_b32 v2, s41", is(0x65), 0, 0},
	}
	for target, cases := range map[kit.Target][]laneCase{
		kit.GFX1030W32: {
			{fill + "s_mov_b32 m0, s30\nv_movrels_b32 v2, v10", own, 0, 0},
			{fill + "s_mov_b32 m0, s30\nv_movreld_b32 v9, v1\nv_mov_b32 v2, v11", own, 0, 0},
			{fill + "s_or_b32 m0, s30, 0x10000\nv_movrelsd_2_b32 v1, v9", is(11), 0, 0},
			{fill + "s_or_b32 m0, s30, 0x10000\nv_swaprel_b32 v9, v10\nv_mov_b32 v2, v12", is(10), 0, 0},
			{fill + "s_lshl_b32 m0, s30, 8\nv_movrels_b32 v3, v10\nv_xor_b32 v2, v3, v0", is(0), 0, 0},
		},
		kit.GFX900: {
			{fill + "s_set_gpr_idx_on s30, gpr_idx(SRC0)\nv_mov_b32 v2, v10\ns_set_gpr_idx_off", own, 0, 0},
			{fill + "s_set_gpr_idx_on s30, gpr_idx(SRC1,DST)\nv_add_u32 v0, v10, v9\ns_set_gpr_idx_off", is(21), 0, 0},
		},
	} {
		t.Run(target.String(), func(t *testing.T) { runLaneCases(t, target, translate.Options{}, append(cases, scalars...)) })
	}
}

// TestOwnArraysOverflow gives each lane of two waves more scratch memory than one invocation should hold for a wave.
func TestOwnArraysOverflow(t *testing.T) {
	t.Parallel()
	const lanes, words = 64, 100
	p := kit.GFX1030W32.Assemble(t, fmt.Sprintf(`
		v_lshlrev_b32 v1, 2, v0
		s_mov_b32 s20, 0
	fill:
		v_mad_u32_u24 v2, v0, 1000, s20
		scratch_store_dword off, v2, s20
		s_add_u32 s20, s20, 4
		s_cmp_lt_u32 s20, %d
		s_cbranch_scc1 fill
		scratch_load_dword v2, v1, off
		s_waitcnt vmcnt(0)
		global_store_dword v1, v2, s[0:1]
		s_endpgm`, 4*words), kit.Group(lanes, 1, 1), kit.Scratch(4*words))
	got := kit.Run(t, p, kit.Job{
		Buffers: []kit.Buffer{{Name: "out", Words: make([]uint32, lanes)}},
		Options: translate.Options{Model: reflection.Whole, Device: translate.Device{Driver: translate.DriverNVIDIA}},
	})
	if r := got.Reflection; r.WorkgroupBytes != 4*words*lanes || r.PrivateBytes >= 4*words*32 {
		t.Errorf("the module has %d bytes of workgroup memory and %d of its own", r.WorkgroupBytes, r.PrivateBytes)
	}
	for lane, word := range got.Buffers["out"] {
		if word != 1004*uint32(lane) {
			t.Fatalf("lane %d read %d", lane, word)
		}
	}
}
