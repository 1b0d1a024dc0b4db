package memory

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// In these programs v3 is four times the thread's id, v4 comes from memory, and v5 is kept.
// Semicolons end lines, and "loop" and "again" bracket a loop that counts in s20.
func raceProgram(t *testing.T, body string, settings ...kit.Setting) *program.Program {
	body = strings.NewReplacer(";", "\n", "loop", "s_mov_b32 s20, 0\n1:", "again", "s_add_u32 s20, s20, 4\ns_cmp_lt_u32 s20, s8\ns_cbranch_scc1 1b").Replace(body)
	return kit.GFX1030W32.Assemble(t, `
		s_and_b32 s0, s0, -16
		v_lshlrev_b32 v3, 2, v0
		global_load_dword v4, v3, s[2:3]
		v_mov_b32 v5, 0
		s_barrier
		`+body+`
		s_barrier
		global_store_dword v3, v5, s[2:3]
		s_endpgm`, append([]kit.Setting{kit.LDS(8192)}, settings...)...)
}

func TestRaces(t *testing.T) {
	t.Parallel()
	const keep = ";v_add_nc_u32 v5, v5, v6;"
	large, wave := [3]uint32{128, 1, 1}, [3]uint32{32, 1, 1}
	var many, distant strings.Builder
	for i := range 30 {
		fmt.Fprintf(&many, "ds_write_b32 v3, v4 offset:%d;", 256*i)
		fmt.Fprintf(&distant, "v_lshlrev_b32 v7, %d, v4;ds_read_b32 v6, v7"+keep, i)
	}
	for _, c := range []struct {
		name  string
		group [3]uint32
		body  string
		// waits is the mnemonic of the first access that depends on another lane, if any.
		waits string
	}{
		{"a neighbour's word", large, "ds_write_b32 v3, v4;ds_read_b32 v5, v3 offset:4", "ds_read_b32"},
		{"a write after a read", large, "ds_read_b32 v5, v4;ds_write_b32 v3, v4", "ds_write_b32"},
		{"two writes", large, "ds_write_b32 v3, v4;ds_write_b16 v4, v4", "ds_write_b16"},
		{"two reads", large, "ds_read_b32 v5, v4;ds_read_b32 v6, v3" + keep, ""},
		{"a read that nothing uses", large, "ds_write_b32 v3, v4;ds_read_b32 v6, v4", ""},
		{"a barrier between", large, "ds_write_b32 v3, v4;s_barrier;ds_read_b32 v5, v4", ""},
		{"a barrier on one path", large, "ds_write_b32 v3, v4;s_cmp_eq_u32 s8, 0;s_cbranch_scc1 2f;s_barrier;2: ds_read_b32 v5, v4", "ds_read_b32"},
		{"a lane's own word", large, "ds_read_b32 v5, v3;ds_write_b32 v3, v4;ds_read_u8 v6, v3 offset:3" + keep, ""},
		{"more than its own word", large, "ds_write_b32 v3, v4;ds_read_u16 v5, v3 offset:3", "ds_read_u16"},
		{"another wave's word", large, "ds_write_b32 v3, v4;ds_read_b32 v5, v3 offset:128", ""},
		{"the last lane's word", large, "ds_write_b32 v3, v4;ds_read_b32 v5, v3 offset:124", "ds_read_b32"},
		{"ranges apart", large, "v_and_b32 v6, 0xfc, v4;ds_write_b32 v6, v4;ds_read_b32 v5, v3 offset:256", ""},
		{"ranges that touch", large, "v_and_b32 v6, 0xfc, v4;ds_write_b32 v6, v4;ds_read_b32 v5, v3 offset:255", "ds_read_b32"},
		{"an offset that may wrap", large, "ds_write_b32 v3, v4;ds_read_b32 v5, v4 offset:4096", "ds_read_b32"},
		{"an aligned one that may", large, "v_lshlrev_b32 v6, 4, v4;ds_write_b32 v3, v4;ds_read_b32 v5, v6 offset:4096", "ds_read_b32"},
		{"one word for all", large, "v_mov_b32 v6, s8;ds_write_b32 v6, v4;ds_read_b32 v5, v6", "ds_read_b32"},
		{"one lane alone", large, "v_cmpx_eq_u32 0, v0;ds_write_b32 v4, v4;ds_read_b32 v5, v3;s_mov_b32 exec_lo, -1", ""},
		{"one column alone", [3]uint32{8, 8, 1}, "v_cmpx_eq_u32 0, v0;ds_write_b32 v4, v4;ds_read_b32 v5, v3;s_mov_b32 exec_lo, -1", "ds_read_b32"},
		{"rows that share words", [3]uint32{8, 8, 1}, "ds_write_b32 v3, v4;ds_read_b32 v5, v3", "ds_read_b32"},
		{"a tile", [3]uint32{8, 8, 1}, "v_mad_u32_u24 v6, v1, 36, v3;ds_write_b32 v6, v4;ds_read_b32 v5, v6", ""},
		{"rows that overlap", [3]uint32{8, 8, 1}, "v_mad_u32_u24 v6, v1, 28, v3;ds_write_b32 v6, v4;ds_read_b32 v5, v6", "ds_read_b32"},
		{"many writes", large, many.String(), ""},
		{"a write after many reads", large, "ds_read_b32 v5, v3;" + distant.String() + "ds_write_b32 v3, v4", "ds_write_b32"},

		{"atomics that commute", large, "ds_add_u32 v4, v4;ds_sub_u32 v3, v4", ""},
		{"atomics that do not", large, "ds_add_u32 v4, v4;ds_max_u32 v3, v4", "ds_max_u32"},
		{"float sums", large, "ds_add_f32 v4, v4;ds_add_f32 v3, v4", "ds_add_f32"},
		{"a result that is used", large, "ds_add_u32 v4, v4;ds_add_rtn_u32 v5, v3, v4", "ds_add_rtn_u32"},
		{"one atomic", large, "ds_add_rtn_u32 v5, v4, v4", ""},

		{"over a back edge", large, "loop;ds_read_b32 v6, v4" + keep + "s_barrier;ds_write_b32 v3, v5;again", "ds_read_b32"},
		{"a barrier on the back edge", large, "loop;ds_read_b32 v6, v4" + keep + "s_barrier;ds_write_b32 v3, v5;s_barrier;again", ""},
		{"over two back edges", large, "3: loop;s_cmp_eq_u32 s20, s9;s_cbranch_scc1 4f;s_barrier;ds_write_b32 v3, v5;again;s_barrier;s_branch 5f;" +
			"4: s_cmp_eq_u32 s20, s10;s_cbranch_scc0 6f;5: s_sub_u32 s11, s11, 1;s_cbranch_scc0 3b;s_barrier;6: s_cmp_eq_u32 s20, s12;s_cbranch_scc0 7f;ds_read_b32 v5, v4;7:", "ds_read_b32"},
		{"a word that stays", large, "loop;ds_read_b32 v6, v3" + keep + "ds_write_b32 v3, v5;again", ""},
		{"a word that moves", large, "loop;v_add_nc_u32 v7, s20, v3;ds_read_b32 v6, v7" + keep + "ds_write_b32 v7, v5;again", "ds_read_b32"},

		{"global, in a large group", large, "global_store_dword v3, v4, s[0:1];global_load_dword v5, v4, s[0:1]", ""},
		{"global, in a wave", wave, "global_store_dword v3, v4, s[0:1];global_load_dword v5, v4, s[0:1]", "global_load_dword"},
		{"a store after a load", wave, "global_load_dword v5, v4, s[0:1];global_store_dword v3, v5, s[0:1]", "global_store_dword"},
		{"an update in place", wave, "global_load_dword v5, v3, s[0:1];global_store_dword v3, v5, s[0:1]", ""},
		{"in place, in a buffer", wave, "buffer_load_dword v5, v3, s[4:7], 0 offen;buffer_store_dword v5, v3, s[4:7], 0 offen", ""},
		{"in two buffers", wave, "buffer_load_dword v5, v3, s[4:7], 0 offen;buffer_store_dword v5, v3, s[8:11], 0 offen", "buffer_store_dword"},
		{"a flat address", large, "ds_write_b32 v3, v4;flat_load_dword v5, v[3:4]", "flat_load_dword"},
	} {
		module, err := translate.Translate(raceProgram(t, c.body, kit.Group(c.group[0], c.group[1], c.group[2])), translate.Options{})
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		got := ""
		if site := module.Reflection.Wave.ForcedBy; site != nil {
			got, _, _ = strings.Cut(site.Text, " ")
		}
		if got != c.waits {
			t.Errorf("%s: the first to wait is %q, want %q", c.name, got, c.waits)
		}
	}
}

// TestRacesOfKernels checks that a store after a load counts only if the compiler knew that the group is one wave.
func TestRacesOfKernels(t *testing.T) {
	t.Parallel()
	for most, want := range map[uint32]bool{32: true, 256: false} {
		p := raceProgram(t, "global_load_dword v5, v4, s[0:1];global_store_dword v3, v5, s[0:1]")
		p.Kernel = &program.Kernel{CodeObjectVersion: 5, MaxGroupSize: most}
		module, err := translate.Translate(p, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := module.Reflection.Wave.ForcedBy != nil; got != want {
			t.Errorf("for groups of up to %d, a race is %v, want %v", most, got, want)
		}
	}
}

// TestMemoryOrder lists the module's accesses and fences, which a device that happens to keep order would not show.
// TestBarriersOrderGlobalMemory checks which programs have a global access that a barrier must keep in its place.
func TestBarriersOrderGlobalMemory(t *testing.T) {
	t.Parallel()
	const (
		load  = "v_add_nc_u32 v7, s20, v3;global_load_dword v4, v7, s[0:1];"
		share = "ds_write_b32 v3, v4;"
		take  = "s_barrier;ds_read_b32 v6, v3 offset:4;v_add_nc_u32 v5, v5, v6;"
		keep  = "v_add_nc_u32 v5, v5, v4;"
		store = "global_store_dword v3, v5, s[0:1];"
	)
	for body, want := range map[string]bool{
		load + share + take: false,
		"loop;" + load + share + take + "s_barrier;again":                           false,
		"loop;" + load + keep + "again;ds_write_b32 v3, v5;v_mov_b32 v5, 0;" + take: false,
		load + share + take + keep:                                                  true,
		"loop;" + load + keep + "again;" + take:                                     true,
		"loop;" + take + "s_barrier;" + share + load + "again":                      true,
		store + take:                     true,
		"loop;" + take + store + "again": true,
	} {
		text, _ := suite.ModuleText(t, raceProgram(t, "s_mov_b32 s20, 0;v_mov_b32 v4, 0;"+body, kit.Group(64, 1, 1)), translate.Options{})
		if got := strings.Contains(text, "Aligned|NonPrivatePointer"); got != want {
			t.Errorf("%s: global accesses are ordered: %v, want %v", body, got, want)
		}
	}
}

func TestMemoryOrder(t *testing.T) {
	t.Parallel()
	const (
		store   = "global_store_dword v3, v4, s[0:1];"
		drain   = "s_waitcnt_vscnt null, 0;"
		observe = "global_load_dword v5, v3, s[0:1] offset:512"
	)
	for body, want := range map[string]string{
		store + drain + observe:                            "Store Load",
		store + drain + observe + " glc":                   "AtomicStore MemoryBarrier AtomicLoad",
		store + "s_waitcnt lgkmcnt(0);" + observe + " glc": "AtomicStore AtomicLoad",
		"buffer_gl0_inv;" + observe:                        "Load",
		"buffer_gl1_inv;buffer_gl0_inv;" + observe:         "MemoryBarrier Load",
		store + drain + "global_atomic_add v3, v4, s[0:1]": "Store AtomicIAdd",
	} {
		module, err := kit.Validate(t, raceProgram(t, body, kit.Group(64, 1, 1)), translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		barriers := 0
		for words := module.Words[5:]; len(words) > 0; words = words[words[0]>>16:] {
			op := spirv.Op(words[0] & 0xffff)
			if op == spirv.OpControlBarrier {
				barriers++
			}
			// A load or a store with no memory operand is of the invocation's own variables.
			own := op == spirv.OpLoad && words[0]>>16 == 4 || op == spirv.OpStore && words[0]>>16 == 3
			if barriers == 1 && !own && slices.Contains([]spirv.Op{spirv.OpLoad, spirv.OpStore, spirv.OpAtomicLoad, spirv.OpAtomicStore, spirv.OpAtomicIAdd, spirv.OpMemoryBarrier}, op) {
				got = append(got, strings.TrimPrefix(op.String(), "Op"))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", body, got, want)
		}
	}
}

// TestPolledMemoryIsAtomic counts atomics in the whole module, since a wave that polls leaves its loop for a barrier.
func TestPolledMemoryIsAtomic(t *testing.T) {
	t.Parallel()
	const spin = ";v_cmp_eq_u32 vcc_lo, 0, v5;s_cbranch_vccnz 1b"
	for body, want := range map[string][2]int{
		// The program's other load stays plain, and its last store is watched too.
		"1: global_load_ubyte v5, v3, s[0:1]" + spin:       {1, 1},
		"ds_write_b32 v3, v4;1: ds_read_b32 v5, v3" + spin: {1, 1},
	} {
		module, err := kit.Validate(t, raceProgram(t, body, kit.Group(64, 1, 1)), translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got [2]int
		variables := map[uint32]bool{} // a barrier's vote is a variable by itself
		for words := module.Words[5:]; len(words) > 0; words = words[words[0]>>16:] {
			switch op := spirv.Op(words[0] & 0xffff); {
			case op == spirv.OpVariable:
				variables[words[2]] = true
			case op == spirv.OpAtomicLoad && !variables[words[3]]:
				got[0]++
			case op == spirv.OpAtomicCompareExchange:
				got[0]-- // a store of less than a word starts its swap with a load
			case op == spirv.OpAtomicStore && !variables[words[1]]:
				got[1]++
			}
		}
		if got != want {
			t.Errorf("%s: got %v atomic loads and stores, want %v", body, got, want)
		}
	}
}

// TestMemoryBetweenGroups has each group wait for the one before, and add to what that wrote.
func TestMemoryBetweenGroups(t *testing.T) {
	t.Parallel()
	const groups = 8
	p := kit.GFX1030W32.Assemble(t, `
		v_mov_b32 v1, 0
		v_mov_b32 v2, 1
		s_mov_b32 exec_lo, 1
		global_atomic_add v3, v1, v2, s[0:1] glc
		v_readfirstlane_b32 s20, v3
		s_mov_b32 exec_lo, -1
	wait:
		global_load_dword v3, v1, s[0:1] offset:4 glc dlc
		s_waitcnt vmcnt(0)
		v_cmp_ne_u32 vcc_lo, s20, v3
		s_cbranch_vccnz wait
		buffer_gl1_inv
		buffer_gl0_inv
		v_lshlrev_b32 v4, 2, v0
		global_load_dword v5, v4, s[2:3]
		v_mad_u32_u24 v5, v5, 3, s20
		global_store_dword v4, v5, s[2:3]
		s_waitcnt_vscnt null, 0
		s_mov_b32 exec_lo, 1
		global_atomic_add v1, v2, s[0:1] offset:4
		s_endpgm`)
	want := uint32(0)
	for turn := range uint32(groups) {
		want = 3*want + turn
	}
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		outcome := kit.Run(t, p, kit.Job{
			Buffers: []kit.Buffer{{Name: "turns", Words: make([]uint32, 2)}, {Name: "data", Words: make([]uint32, 32)}},
			Grid:    [3]uint32{32 * groups, 1, 1}, Options: o,
		})
		if got := outcome.Buffers["data"]; slices.Min(got) != want || slices.Max(got) != want {
			t.Errorf("got %v, want %d in each", got, want)
		}
	})
}
