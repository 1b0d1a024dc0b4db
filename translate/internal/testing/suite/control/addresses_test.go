package control

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

const addressMacro = `
	.macro ADDRESS reg, high, label
		s_getpc_b64 s[\reg:\high]
	1:	s_add_u32 s\reg, s\reg, \label-1b
		s_addc_u32 s\high, s\high, ((\label-1b)>>32)&0xffffffff
	.endm
`

// storeResult ends a wave64 program of one wave a group, whose result is in v1.
const storeResult = `
done:
	s_mov_b64 exec, -1
	s_lshl_b32 s60, s16, 6
	v_or_b32 v0, s60, v0
	v_lshlrev_b32 v0, 2, v0
	global_store_dword v0, v1, s[0:1]
	s_endpgm
`

func warns(r *reflection.Reflection, kind reflection.WarningKind) bool {
	return slices.ContainsFunc(r.Warnings, func(w reflection.Warning) bool { return w.Kind == kind })
}

// checkWaves runs one wave for each wanted value, with s4 = 3, and returns the reflection.
func checkWaves(t *testing.T, p *program.Program, want ...uint32) *reflection.Reflection {
	t.Helper()
	lanes := 64 * uint32(len(want))
	outcome := kit.Run(t, p, kit.Job{
		Buffers: []kit.Buffer{{Name: "out", Words: make([]uint32, lanes)}}, UserData: []uint32{0, 0, 3}, Grid: [3]uint32{lanes, 1, 1},
	})
	for i, got := range outcome.Buffers["out"] {
		if got != want[i/64] {
			t.Fatalf("lane %d of wave %d has %d, want %d", i%64, i/64, got, want[i/64])
		}
	}
	return &outcome.Reflection
}

// TestPointerIsOverwritten has s[20:21] point at one, and s[22:23] at two. Each
// case then makes the jump through s[20:21] go to two, but for those that name another result.
func TestPointerIsOverwritten(t *testing.T) {
	t.Parallel()
	const (
		spill  = "v_writelane_b32 v2, s20, 5\n"
		other  = "v_writelane_b32 v3, s22, 5\n"
		reload = "\nv_readlane_b32 s20, v2, 5"
		// index is zero, which only the device can know.
		index = "s_sub_u32 m0, s4, 3\n"
		store = "s_mov_b32 s32, 0\nscratch_store_dword off, v2, s32 offset:4\n"
		load  = "\nscratch_load_dword v2, off, s32 offset:4" + reload
	)
	for name, c := range map[string]struct {
		code string
		want uint32
		// sure says that the target can be proved.
		sure bool
	}{
		"by a callee":              {"s_call_b64 s[30:31], change", 2, true},
		"by a tail call":           {"s_call_b64 s[30:31], onward", 2, true},
		"by a recursive callee":    {"s_mov_b32 s32, 0\ns_call_b64 s[30:31], recurse", 2, false},
		"by a conditional move":    {"s_cmp_eq_u32 s4, 3\ns_cmov_b32 s20, s22", 2, true},
		"by a wide move":           {"s_mov_b64 s[20:21], s[22:23]", 2, true},
		"by a constant in an SGPR": {"s_mov_b32 s5, two-one\ns_add_u32 s20, s20, s5", 2, true},
		"at a known index":         {"s_mov_b32 m0, 2\ns_movreld_b32 s18, s22", 2, true},
		"from a known index":       {"s_mov_b32 m0, 2\ns_movrels_b32 s20, s20", 2, true},
		"at any index":             {index + "s_movreld_b32 s20, s22", 2, true},
		"at an index with a bound": {"s_and_b32 m0, s4, 3\ns_movreld_b32 s17, s22", 2, true},
		"not, past that bound":     {"s_and_b32 m0, s4, 3\ns_movreld_b32 s16, s5", 1, true},
		"from any index":           {index + "s_movrels_b32 s20, s22", 2, false},
		"through a VGPR":           {"v_mov_b32 v2, s22\nv_readfirstlane_b32 s20, v2", 2, false},
		"in its lane":              {spill + "v_writelane_b32 v2, s22, 5" + reload, 2, true},
		"in any lane":              {spill + "s_add_u32 m0, s4, 2\nv_writelane_b32 v2, s22, m0" + reload, 2, true},
		"in all lanes":             {spill + "v_mov_b32 v2, s22" + reload, 2, false},
		"by a swap":                {spill + other + "v_swap_b32 v3, v2" + reload, 2, false},
		"by VGPR indexing":         {spill + other + "s_set_gpr_idx_on 1, gpr_idx(DST)\nv_mov_b32 v1, v3\ns_set_gpr_idx_off" + reload, 2, false},
		"not, under VSKIP":         {"v_writelane_b32 v2, s22, 5\ns_setvskip s4, 0\n" + spill + "s_setvskip 0, 0" + reload, 2, false},
		"in its spill slot":        {spill + other + store + "scratch_store_dword off, v3, s32 offset:4" + load, 2, false},
		"by a wider store":         {spill + other + store + "scratch_store_dwordx2 off, v[2:3], s32" + load, 2, false},
		"through a lane's pointer": {spill + other + store + "v_mov_b32 v4, 4\nscratch_store_dword v4, v3, off" + load, 2, false},
		"with no address":          {spill + store + "v_mov_b32 v4, 4\nscratch_store_dword v4, v4, off" + load, 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := kit.GFX900.Assemble(t, addressMacro+`
				s_branch start
			one:
				v_mov_b32 v1, 1
				s_branch done
			two:
				v_mov_b32 v1, 2
				s_branch done
			onward:
				ADDRESS 24, 25, change
				s_setpc_b64 s[24:25]
			recurse:
				s_cmp_eq_u32 s32, s4
				s_cbranch_scc1 change
				s_mov_b32 m0, s32
				v_writelane_b32 v5, s30, m0
				s_add_u32 s32, s32, 1
				s_call_b64 s[30:31], recurse
				s_sub_u32 s32, s32, 1
				v_readlane_b32 s30, v5, s32
				s_setpc_b64 s[30:31]
			change:
				s_mov_b32 s20, s22
				s_setpc_b64 s[30:31]
			start:
				ADDRESS 20, 21, one
				ADDRESS 22, 23, two
				`+c.code+`
				s_setpc_b64 s[20:21]`+storeResult, kit.Scratch(16))
			if r := checkWaves(t, p, c.want); warns(r, reflection.WarnCodeAddress) == c.sure {
				t.Errorf("the warnings are %v", r.Warnings)
			}
		})
	}
}

// TestReturnsThatGoElsewhere has the callee change its return address, which is an address like any other.
func TestReturnsThatGoElsewhere(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		callee string
		want   uint32
	}{
		"as usual":            {"", 11},
		"past an instruction": {"s_add_u32 s30, s30, 4", 10},
		"to another place":    {"ADDRESS 30, 31, done", 0},
		"past its caller":     {"s_call_b64 s[28:29], inner\nv_mov_b32 v1, 50\ninner:", 11},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := kit.GFX900.Assemble(t, addressMacro+`
				v_mov_b32 v1, 100
				s_call_b64 s[30:31], callee
				v_add_u32 v1, 1, v1
				v_add_u32 v1, 10, v1
				s_branch done
			callee:
				`+c.callee+`
				s_setpc_b64 s[30:31]`+storeResult)
			if r := checkWaves(t, p, 100+c.want); warns(r, reflection.WarnCodeAddress) {
				t.Error(r.Warnings)
			}
		})
	}
}

func TestHighWordOfATarget(t *testing.T) {
	t.Parallel()
	for change, warned := range map[string]bool{
		"s_nop 0": false, "s_add_u32 s21, s21, 1": true, "s_mov_b32 s21, 0": true, "s_mov_b32 s21, s4": true,
		"s_add_u32 s20, s20, 0\ns_addc_u32 s21, s21, 1": true, "s_getpc_b64 s[22:23]\ns_mov_b32 s21, s23": false,
	} {
		p := kit.GFX900.Assemble(t, addressMacro+"v_mov_b32 v1, 1\nADDRESS 20, 21, done\n"+change+"\ns_setpc_b64 s[20:21]"+storeResult)
		result, err := translate.Translate(p, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if warns(&result.Reflection, reflection.WarnCodeAddress) != warned {
			t.Errorf("%s: the warnings are %v", change, result.Reflection.Warnings)
		}
	}
}

// TestCalleeJumpsOutside ends the wave, and does not take the jump for a return.
func TestCalleeJumpsOutside(t *testing.T) {
	t.Parallel()
	p := kit.GFX900.Assemble(t, "v_mov_b32 v1, 1\ns_call_b64 s[30:31], callee\ns_branch done\ncallee:\ns_setpc_b64 s[4:5]"+storeResult)
	if r := checkWaves(t, p, 0); !warns(r, reflection.WarnCodeAddress) {
		t.Errorf("the warnings are %v", r.Warnings)
	}
}

// TestSharedCallee has a function so long that its later callers share one copy. Each hands it another pointer to call.
func TestSharedCallee(t *testing.T) {
	t.Parallel()
	p := kit.GFX900.Assemble(t, addressMacro+`
		v_mov_b32 v1, 0
		s_branch start
	double:
		v_add_u32 v1, v1, v1
		s_setpc_b64 s[28:29]
	increment:
		v_add_u32 v1, 1, v1
		s_setpc_b64 s[28:29]
	long:
		.fill 15000, 4, 0xbf800000
		s_swappc_b64 s[28:29], s[20:21]
		s_setpc_b64 s[30:31]
	start:
		.rept 5
		ADDRESS 20, 21, increment
		s_call_b64 s[30:31], long
		ADDRESS 20, 21, double
		s_call_b64 s[30:31], long
		.endr`+storeResult)
	checkWaves(t, p, 62)
}

// TestJumpTables switches on the group's number. Case n gives 10 + n, and the last is also the default.
func TestJumpTables(t *testing.T) {
	t.Parallel()
	const (
		back    = "s_load_dword s12, s[10:11], s9\ns_sub_u32 s10, s10, s12\ns_subb_u32 s11, s11, 0\n"
		forward = "s_load_dwordx2 s[12:13], s[10:11], s9 offset:8\ns_getpc_b64 s[10:11]\nfrom:\ns_add_u32 s10, s12, s10\ns_addc_u32 s11, s13, s11\n"
		words   = "s_lshl_b32 s9, s9, 2\n" + back
		inLanes = "v_mov_b32 v3, s16\n"
		read    = "v_readfirstlane_b32 s9, v3\n"
		entry   = ".long table-\\to"
	)
	clamped, wrapped := []uint32{10, 11, 12, 13, 14, 14, 14}, []uint32{10, 11, 12, 13, 10, 11, 12}
	// Nothing proves that the lane was active when it got its bound, or that the descriptor's range holds the table.
	unsure := []string{"a bound in the lanes", "a median in the lanes", "through a descriptor"}
	for name, c := range map[string]struct {
		code, entry string
		want        []uint32
	}{
		"words from the table":      {"s_min_u32 s9, s16, 4\n" + words, entry, clamped},
		"pairs from the counter":    {"s_min_u32 s9, s16, 4\ns_lshl_b32 s9, s9, 3\ns_sub_u32 s10, s10, 8\n" + forward, ".quad \\to-from", clamped},
		"after an add":              {"s_add_i32 s9, s16, -2\ns_min_u32 s9, 4, s9\n" + words, entry, []uint32{14, 14, 10, 11, 12, 13, 14}},
		"a signed clamp":            {"s_add_i32 s9, s16, -1\ns_min_i32 s9, s9, 4\ns_max_i32 s9, s9, 0\n" + words, entry, []uint32{10, 10, 11, 12, 13, 14, 14}},
		"a mask":                    {"s_lshl_b32 s9, s16, 2\ns_and_b32 s9, s9, 12\n" + back, entry, wrapped},
		"a field":                   {"s_bfe_u32 s9, s16, 0x20001\ns_mul_i32 s9, s9, 4\n" + back, entry, []uint32{10, 10, 11, 11, 12, 12, 13}},
		"a branch":                  {"s_mov_b32 s9, s16\ns_cmp_gt_u32 s9, 3\ns_cbranch_scc1 case4\n" + words, entry, clamped},
		"a select":                  {"s_cmp_gt_u32 4, s16\ns_cselect_b32 s9, s16, 4\n" + words, entry, clamped},
		"a mask on a lane":          {inLanes + read + "s_and_b32 s9, s9, 3\n" + words, entry, wrapped},
		"a branch on a lane":        {inLanes + read + "s_cmp_gt_u32 s9, 3\ns_cbranch_scc1 case4\n" + words, entry, clamped},
		"a bound in the lanes":      {inLanes + "v_min_u32 v3, 4, v3\nv_lshlrev_b32 v3, 2, v3\n" + read + back, entry, clamped},
		"a median in the lanes":     {inLanes + "v_med3_i32 v3, v3, 0, 4\n" + read + words, entry, clamped},
		"scaled before the compare": {"s_lshl_b32 s9, s16, 2\ns_cmp_gt_u32 s16, 3\ns_mulk_i32 s5, 3\ns_cbranch_scc1 case4\n" + back, entry, clamped},
		"scaled after the compare":  {"s_mov_b32 s9, s16\ns_cmp_gt_u32 s9, 3\ns_mul_i32 s9, s9, 4\ns_cselect_b32 s9, 16, s9\n" + back, entry, clamped},
		"compared after an add":     {"s_add_i32 s8, s16, -2\ns_cmp_gt_u32 s8, 2\ns_cbranch_scc1 case0\ns_mov_b32 s9, s16\n" + words, entry, []uint32{10, 10, 12, 13, 14, 10, 10}},
		"an inverted mask":          {"s_andn2_b32 s9, s16, -4\n" + words, entry, wrapped},
		"a mask of two registers":   {"s_min_u32 s9, s4, 4\ns_and_b32 s9, s9, s16\n" + words, entry, wrapped},
		"a signed shift":            {"s_min_u32 s9, s16, 9\ns_ashr_i32 s9, s9, 1\n" + words, entry, []uint32{10, 10, 11, 11, 12, 12, 13}},
		"a carry":                   {"s_bitcmp1_b32 s16, 1\ns_addc_u32 s9, 2, 0\n" + words, entry, []uint32{12, 12, 13, 13, 12, 12, 13}},
		"a wide shift":              {"s_min_u32 s8, s16, 4\ns_mov_b32 s9, 0\ns_lshl_b64 s[8:9], s[8:9], 2\ns_mov_b32 s9, s8\n" + back, entry, clamped},
		"through a descriptor": {"s_min_u32 s9, s16, 4\ns_mul_i32 s9, s9, 4\ns_mov_b64 s[20:21], s[10:11]\ns_mov_b64 s[22:23], 20\n" +
			"s_buffer_load_dword s12, s[20:23], s9\ns_sub_u32 s10, s10, s12\n", entry, clamped},
		"no table": {"s_min_u32 s9, s16, 4\nADDRESS 10, 11, case0\ns_lshl3_add_u32 s10, s9, s10\n", "", clamped},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := kit.GFX1013W64.Assemble(t, addressMacro+"ADDRESS 10, 11, table\n"+c.code+`
				s_setpc_b64 s[10:11]
				.irp n, 0, 1, 2, 3, 4
			case\n:
				v_mov_b32 v1, 10+\n
				s_branch done
				.endr`+storeResult+`
			table:
				.irp to, case0, case1, case2, case3, case4
				`+c.entry+`
				.endr`)
			if r := checkWaves(t, p, c.want...); warns(r, reflection.WarnCodeAddress) != slices.Contains(unsure, name) {
				t.Errorf("the warnings are %v", r.Warnings)
			}
		})
	}
}

// TestJumpTableInALoop is an interpreter, whose cases fall into each other, go round the loop, and leave it.
// One has a second table, on the same index.
func TestJumpTableInALoop(t *testing.T) {
	t.Parallel()
	p := kit.GFX1013W64.Assemble(t, addressMacro+`
		.macro SWITCH table
			ADDRESS 10, 11, \table
			s_load_dword s12, s[10:11], s9
			s_sub_u32 s10, s10, s12
			s_setpc_b64 s[10:11]
		.endm
		v_mov_b32 v1, 1
		s_mov_b32 s8, s16
	next:
		s_and_b32 s9, s8, 7
		s_lshl_b32 s9, s9, 2
		s_add_u32 s8, s8, 3
		SWITCH outer
	triple:
		v_mul_lo_u32 v1, v1, 3
	increment:
		v_add_nc_u32 v1, 1, v1
		s_branch next
	again:
		SWITCH inner
	flip:
		v_xor_b32 v1, s8, v1
		s_bitcmp1_b32 s8, 3
		s_cbranch_scc1 next
		v_add_nc_u32 v1, 100, v1`+storeResult+`
	outer:
		.irp to, triple, increment, next, again, flip, again, triple, done
		.long outer-\to
		.endr
	inner:
		.irp to, next, next, next, triple, next, flip, done, next
		.long inner-\to
		.endr`)
	var want []uint32
	for counter := range uint32(16) {
		x := uint32(1)
		for running := true; running; {
			code := counter & 7
			switch counter += 3; code {
			case 0, 3, 6:
				x = 3*x + 1
			case 1:
				x++
			case 4, 5:
				if x, running = x^counter, counter&8 != 0; !running {
					x += 100
				}
			case 7:
				running = false
			}
		}
		want = append(want, x)
	}
	checkWaves(t, p, want...)
	for _, o := range suite.SweepOptions {
		if text, _ := suite.ModuleText(t, p, o); strings.Count(text, "OpSwitch") < 2 {
			t.Errorf("the %s model lacks a switch for each table", o.Model)
		}
	}
}

func TestJumpTableWithoutABound(t *testing.T) {
	t.Parallel()
	const branch = "s_cbranch_scc1 done\n"
	for name, code := range map[string]string{
		"none":                   "",
		"on another number":      "s_cmp_gt_u32 s5, 0\n" + branch,
		"on its earlier value":   "s_cmp_gt_u32 s4, 0\ns_mov_b32 s4, s5\n" + branch,
		"on a multiple":          "s_lshl_b32 s5, s4, 8\ns_cmp_gt_u32 s5, 0\n" + branch,
		"before SCC changes":     "s_cmp_gt_u32 s4, 0\ns_add_u32 s5, s5, s6\n" + branch,
		"before a move by index": "s_mov_b32 m0, s6\ns_cmp_gt_u32 s4, 0\ns_movreld_b32 s4, s5\n" + branch,
	} {
		p := kit.GFX1013W64.Assemble(t, code+"s_getpc_b64 s[10:11]\ns_load_dword s12, s[10:11], s4\ns_add_u32 s10, s10, s12\ns_setpc_b64 s[10:11]\ndone: s_endpgm")
		p.SecondPart = kit.GFX1013W64.Assemble(t, "s_endpgm").Image
		if _, err := translate.Translate(p, translate.Options{}); err == nil || !strings.Contains(err.Error(), "an index with a bound") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// TestSecondPart has a table in each part, since each lies at an address of its own.
func TestSecondPart(t *testing.T) {
	t.Parallel()
	first := kit.GFX1013W64.Assemble(t, addressMacro+"ADDRESS 10, 11, constant\ns_load_dword s20, s[10:11], 0\ns_setpc_b64 s[6:7]\nconstant: .long 100")
	if _, err := translate.Translate(first, translate.Options{}); err == nil || !strings.Contains(err.Error(), "second part") {
		t.Errorf("without its second part: got %v", err)
	}
	first.SecondPart = kit.GFX1013W64.Assemble(t, addressMacro+`
		ADDRESS 10, 11, table
		s_min_u32 s9, s16, 4
		s_lshl_b32 s9, s9, 2
		s_load_dword s12, s[10:11], s9
		s_sub_u32 s10, s10, s12
		s_setpc_b64 s[10:11]
		.irp n, 0, 1, 2, 3, 4
	case\n:
		v_add_nc_u32 v1, s20, \n
		s_branch done
		.endr`+storeResult+"table: .long table-case3, table-case2, table-case1, table-case0, table-case4").Image
	if r := checkWaves(t, first, 103, 102, 101, 100, 104); warns(r, reflection.WarnCodeAddress) {
		t.Error(r.Warnings)
	}
}
