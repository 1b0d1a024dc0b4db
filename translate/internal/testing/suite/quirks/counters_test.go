package quirks

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// A countedLoop goes round while its counter compares with its limit as the mnemonic says.
type countedLoop struct {
	start, step, limit uint32
	compare            string
	// stepsFirst says that the counter is compared after its step, and hidden that the start comes from memory.
	stepsFirst, hidden bool
}

func (l countedLoop) holds(counter uint32) bool {
	x, y := int64(counter), int64(l.limit)
	if strings.HasSuffix(l.compare, "i32") {
		x, y = int64(int32(counter)), int64(int32(l.limit))
	}
	return map[string]bool{"lt": x < y, "le": x <= y, "gt": x > y, "ge": x >= y}[l.compare[:2]]
}

// iterations gives up past the most that a driver unrolls.
func (l countedLoop) iterations() (n uint32, ends bool) {
	for counter := l.start; n < 32; counter += l.step {
		compared := counter
		if n++; l.stepsFirst {
			compared += l.step
		}
		if !l.holds(compared) {
			return n, true
		}
	}
	return n, false
}

// text leaves the number of iterations in word i of the output, and finds a hidden start in word i of the input.
func (l countedLoop) text(i int) string {
	start, compared := fmt.Sprintf("s_mov_b32 s20, %#x", l.start), "s22"
	if l.hidden {
		start = fmt.Sprintf("s_load_dword s20, s[0:1], %d\ns_waitcnt 0", 4*i)
	}
	if l.stepsFirst {
		compared = "s20"
	}
	return fmt.Sprintf(`%s
		s_mov_b32 s21, 0
	again%d:
		s_add_u32 s21, s21, 1
		s_mov_b32 s22, s20
		s_add_u32 s20, s20, %#x
		s_cmp_%s %s, %#x
		s_cbranch_scc1 again%[2]d
		v_mov_b32 v1, s21
		v_mov_b32 v2, %[7]d
		global_store_dword v2, v1, s[2:3]
	`, start, i, l.step, l.compare, compared, l.limit, 4*i)
}

// TestLoopsWhoseCountersWrap takes counters up and down across both places at which a comparison's order breaks.
func TestLoopsWhoseCountersWrap(t *testing.T) {
	t.Parallel()
	var loops []countedLoop
	var starts, want []uint32
	text := "s_and_b32 s2, s2, -4\n"
	for edge, kind := range map[uint32]string{0: "u32", 1 << 31: "i32"} {
		for _, way := range [][3]int32{{-8, 4, 8}, {-3, 5, 24}, {9, -4, -12}} {
			for _, relation := range []string{"lt", "le", "gt", "ge"} {
				for form := range 4 {
					l := countedLoop{edge + uint32(way[0]), uint32(way[1]), edge + uint32(way[2]), relation + "_" + kind, form&1 != 0, form&2 != 0}
					if n, ends := l.iterations(); ends && n > 1 {
						text += l.text(len(loops))
						loops, starts, want = append(loops, l), append(starts, l.start), append(want, n)
					}
				}
			}
		}
	}
	got := kit.Run(t, kit.GFX1030W32.Assemble(t, text+"s_endpgm"), kit.Job{
		Buffers: []kit.Buffer{{Name: "starts", Words: starts}, {Name: "out", Words: make([]uint32, len(want))}},
	}).Buffers["out"]
	for i, l := range loops {
		if got[i] != want[i] {
			t.Errorf("%+v went round %d times, want %d", l, got[i], want[i])
		}
	}
}

func TestALoopThatCannotWrapMayBeUnrolled(t *testing.T) {
	t.Parallel()
	loop := countedLoop{start: 0, step: 1, limit: 10, compare: "lt_u32", stepsFirst: true}
	p := kit.GFX1030W32.Assemble(t, "s_and_b32 s2, s2, -4\n"+loop.text(0)+"s_endpgm")
	if text, _ := suite.ModuleText(t, p, translate.Options{}); !strings.Contains(text, "OpLoopMerge") || strings.Contains(text, "DontUnroll") {
		t.Errorf("want a loop that the driver may unroll:\n%s", text)
	}
}
