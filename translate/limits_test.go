package translate_test

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/budget"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A programShape writes about n instructions that stress one part of the translator.
type programShape struct {
	name  string
	write func(n int) string
}

const someWork = "v_mul_lo_u32 v1, v1, v2\nv_xor_b32 v2, s4, v1\n"

// repeated gives each copy of a format its number as argument 1.
func repeated(format string, copies int) string {
	var text strings.Builder
	for i := range copies {
		text.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return text.String()
}

// nested wraps work in levels, each of which saves EXEC in a lane of a VGPR.
func nested(id, depth int, open, end string) string {
	var before, after string
	for level := range depth {
		r := strings.NewReplacer("#", fmt.Sprint(id, "_", level), "REG", fmt.Sprint("v", 10+level/32), "LANE", fmt.Sprint(level%32))
		before += r.Replace("v_writelane_b32 REG, exec_lo, LANE\n" + someWork + open)
		after = r.Replace(end+"v_readlane_b32 s20, REG, LANE\ns_mov_b32 exec_lo, s20\n") + after
	}
	return before + after
}

func nestedIfs(id, depth int) string {
	return nested(id, depth, "v_cmpx_lt_u32 s5, v1\ns_cbranch_execz end#\n", "end#:\n")
}

func nestedLoops(id, depth int) string {
	return nested(id, depth, "top#:\n", "v_add_nc_u32 v1, v2, v1\nv_cmpx_lt_u32 s5, v1\ns_cbranch_execnz top#\n")
}

func copiesOf(n, each int, one func(id int) string) (text string) {
	for id := range max(1, n/each) {
		text += one(id)
	}
	return text
}

var programShapes = []programShape{
	{"straight", func(n int) string { return strings.Repeat(someWork, n/2) }},
	{"branches", func(n int) string {
		return repeated("v_cmp_lt_u32 vcc_lo, s5, v1\ns_and_saveexec_b32 s20, vcc_lo\ns_cbranch_execz end#\n"+someWork+
			"end#:\ns_or_b32 exec_lo, exec_lo, s20\n", n/6)
	}},
	{"loops", func(n int) string {
		return repeated("s_mov_b32 s20, exec_lo\ntop#:\n"+someWork+"v_cmpx_lt_u32 s5, v1\ns_cbranch_execnz top#\ns_mov_b32 exec_lo, s20\n", n/6)
	}},
	{"early exits", func(n int) string {
		return copiesOf(n, 1000, func(id int) string {
			return repeated(fmt.Sprintf("s_cmp_eq_u32 s5, #\ns_cbranch_scc1 out%d\n%s", id, someWork), 250) + fmt.Sprintf("out%d:\n", id)
		})
	}},
	{"jumps", func(n int) string {
		return strings.Repeat("s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, 12\ns_addc_u32 s9, s9, 0\ns_setpc_b64 s[8:9]\n"+someWork, n/6)
	}},
	{"calls", func(n int) string {
		return repeated("s_call_b64 s[30:31], f#\ns_branch on#\nf#:\n"+someWork+"s_setpc_b64 s[30:31]\non#:\n", n/5)
	}},
	{"nested calls", func(n int) string {
		// Each function ends by calling the next, and none returns.
		return repeated("s_getpc_b64 s[8:9]\ns_add_u32 s8, s8, 12\ns_addc_u32 s9, s9, 0\ns_swappc_b64 s[30:31], s[8:9]\n"+someWork, n/6)
	}},
	{"one callee", func(n int) string {
		return "s_getpc_b64 s[8:9]\n1: s_add_u32 s8, s8, f-1b\ns_branch on\nf:\n" + someWork + "s_setpc_b64 s[30:31]\non:\n" +
			strings.Repeat("s_swappc_b64 s[30:31], s[8:9]\n"+someWork, n/3)
	}},
	{"spills", func(n int) string {
		// Lane 0 is written first, and each reading of it comes after more writes to another.
		return "v_writelane_b32 v10, s4, 0\n" +
			strings.Repeat("s_mul_i32 s5, s5, s6\nv_writelane_b32 v10, s5, 1\nv_readlane_b32 s7, v10, 0\ns_add_u32 s6, s6, s7\n", n/4) +
			"v_readlane_b32 s7, v10, 1\nv_xor_b32 v1, s7, v1\n"
	}},
	{"deep ifs", func(n int) string { return copiesOf(n, 980, func(id int) string { return nestedIfs(id, 140) }) }},
	{"deep loops", func(n int) string { return copiesOf(n, 240, func(id int) string { return nestedLoops(id, 30) }) }},
}

func shapedProgram(t testing.TB, body string) *program.Program {
	return kit.GFX1030W32.Assemble(t, "v_lshlrev_b32 v0, 2, v0\nglobal_load_dwordx2 v[1:2], v0, s[0:1]\n"+body+
		"global_store_dword v0, v1, s[0:1]\ns_endpgm", kit.Group(64, 1, 1))
}

func TestLargeProgramsAreValid(t *testing.T) {
	for _, shape := range programShapes {
		t.Run(shape.name, func(t *testing.T) {
			result, err := kit.Validate(t, shapedProgram(t, shape.write(3000)), translate.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if r := result.Reflection; len(result.Words) > 20*r.Instructions {
				t.Errorf("%d words for %d instructions", len(result.Words), r.Instructions)
			}
			// The proof of independence costs the cube of the depth, so at 140 levels it runs out of budget.
			if wave := result.Reflection.Wave; wave.ForcedBy != nil && (shape.name != "deep ifs" || !strings.Contains(wave.Reason, "too intricate")) {
				t.Error(wave.Reason)
			}
		})
	}
}

// TestLongLists passes the number of operands that one SPIR-V instruction can have.
func TestLongLists(t *testing.T) {
	for name, body := range map[string]string{
		"edges into a block": repeated("s_cmp_eq_u32 s5, #\ns_cbranch_scc0 on#\ns_setpc_b64 s[20:21]\non#:\nv_not_b32 v1, v1\nv_add_nc_u32 v1, 1, v1\n", 33_000),
		"exact operations":   strings.Repeat("v_mul_f32 v1, v1, v2\n", 66_000),
	} {
		p := shapedProgram(t, "s_getpc_b64 s[20:21]\n1: s_add_u32 s20, s20, out-1b\n"+body+"out:\n")
		if _, err := translate.Translate(p, translate.Options{}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLimits(t *testing.T) {
	nop := kit.GFX1030W32.Assemble(t, "s_nop 0").Image
	for want, p := range map[string]*program.Program{
		"more than 1000000 instructions":    kit.GFX1030W32.Raw(bytes.Repeat(nop, 1_000_001)),
		"loops nest more than 200 deep":     shapedProgram(t, nestedLoops(0, 201)),
		"branches nest more than 1000 deep": shapedProgram(t, nestedIfs(0, 1100)),
	} {
		t.Run(want, func(t *testing.T) {
			if got := blockers(t, p, translate.Options{}); len(got) != 1 || !strings.Contains(got[0].Reason, want) {
				t.Errorf("got %v", got)
			}
		})
	}
}

// TestOneBudgetCoversEveryPass uses programs that are small until the named pass.
func TestOneBudgetCoversEveryPass(t *testing.T) {
	defer func(was int) { budget.Bytes = was }(budget.Bytes)
	budget.Bytes = 1 << 20
	for pass, c := range map[string]struct {
		body    string
		options translate.Options
	}{
		"lift":   {strings.Repeat("s_add_u32 m0, m0, s4\nv_movreld_b32 v1, v2\n", 200), translate.Options{}},
		"memory": {strings.Repeat("flat_load_dwordx4 v[1:4], v[1:2]\nv_xor_b32 v1, v3, v4\n", 600), translate.Options{Addressing: reflection.Paged}},
		"lanes":  {strings.Repeat("ds_bpermute_b32 v1, v1, v1\n", 1000), translate.Options{Device: translate.Device{SubgroupSize: 4}}},
	} {
		finished := ""
		c.options.Dump = func(name string, _ []byte) { finished += name + " " }
		runtime.GC() // two collections empty the pool, whose storage has grown under the usual budget
		runtime.GC()
		if got := blockers(t, shapedProgram(t, c.body), c.options); len(got) != 1 || !strings.Contains(got[0].Reason, "passes 1 MiB") {
			t.Errorf("%s: got %v", pass, got)
		}
		if strings.Contains(finished, pass) || pass != "lift" && !strings.Contains(finished, "resources") {
			t.Errorf("%s should have been the pass to stop, but these ran: %s", pass, finished)
		}
	}
}

// TestIDLimit has few values, each of which takes many IDs.
func TestIDLimit(t *testing.T) {
	one := kit.GFX1030W32.Assemble(t, "image_atomic_inc v1, v[2:3], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D unorm").Image
	p := kit.GFX1030W32.Raw(append(bytes.Repeat(one, 300_000), kit.GFX1030W32.Assemble(t, "s_endpgm").Image...), kit.Group(64, 1, 1))
	if got := blockers(t, p, translate.Options{}); len(got) != 1 || !strings.Contains(got[0].Reason, "more than 4194303 IDs") {
		t.Errorf("got %v", got)
	}
}
