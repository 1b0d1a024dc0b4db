package control

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

var tablesCount = flag.Uint64("tables.count", 6, "the number of random graphs of jump tables")

// randomTables lists the successors of each block: one, two or a table of eight. The block after the last is the end.
func randomTables(r *rand.Rand) [][]int {
	blocks := make([][]int, 3+r.IntN(14))
	for b := range blocks {
		for range []int{1, 2, 8}[r.IntN(3)] {
			// Most edges go forward, so that there are loops of every depth and blocks outside them.
			to := b + 1 + r.IntN(len(blocks)-b)
			if r.IntN(12) == 0 {
				to = r.IntN(b + 1)
			}
			blocks[b] = append(blocks[b], to)
		}
	}
	return blocks
}

// tablesFuel is how many blocks a wave may run before a way back ends it instead.
const tablesFuel = 40

func tablesText(blocks [][]int) string {
	var code, tables strings.Builder
	for b, succs := range blocks {
		fmt.Fprintf(&code, "b%d:\nv_mad_u32_u24 v1, v1, 3, %d\ns_add_u32 s7, s7, 1\ns_mul_i32 s8, s8, 69069\ns_add_u32 s8, s8, 1\n", b, b)
		if slices.Min(succs) <= b {
			fmt.Fprintf(&code, "s_cmp_gt_u32 s7, %d\ns_cbranch_scc1 done\n", tablesFuel)
		}
		switch len(succs) {
		case 1:
			fmt.Fprintf(&code, "s_branch b%d\n", succs[0])
		case 2:
			fmt.Fprintf(&code, "s_bitcmp1_b32 s8, 13\ns_cbranch_scc1 b%d\ns_branch b%d\n", succs[1], succs[0])
		default:
			fmt.Fprintf(&code, "s_bfe_u32 s9, s8, 0x3000d\ns_lshl_b32 s9, s9, 2\nADDRESS 10, 11, t%d\n"+
				"s_load_dword s12, s[10:11], s9\ns_sub_u32 s10, s10, s12\ns_setpc_b64 s[10:11]\n", b)
			fmt.Fprintf(&tables, "t%d:\n", b)
			for _, to := range succs {
				fmt.Fprintf(&tables, ".long t%d-b%d\n", b, to)
			}
		}
	}
	return fmt.Sprintf("%sv_mov_b32 v1, v0\ns_mov_b32 s7, 0\ns_mov_b32 s8, s16\n%sb%d:%s%s", addressMacro, &code, len(blocks), storeResult, &tables)
}

func runTables(blocks [][]int, state, x uint32) uint32 {
	for b, steps := 0, 1; b < len(blocks); steps++ {
		x, state = x&0xffffff*3+uint32(b), state*69069+1
		if slices.Min(blocks[b]) <= b && steps > tablesFuel {
			break
		}
		b = blocks[b][int(state>>13)%len(blocks[b])]
	}
	return x
}

// TestRandomJumpTables puts switches in flow of any shape.
func TestRandomJumpTables(t *testing.T) {
	t.Parallel()
	const lanes = 64 * 32
	for seed := range *tablesCount {
		blocks := randomTables(rand.New(rand.NewPCG(seed, 0)))
		got := kit.Run(t, kit.GFX1013W64.Assemble(t, tablesText(blocks)), kit.Job{
			Buffers: []kit.Buffer{{Name: "out", Words: make([]uint32, lanes)}}, Grid: [3]uint32{lanes, 1, 1},
			Options: translate.Options{Model: kit.Models()[seed%3]},
		}).Buffers["out"]
		for i := range uint32(lanes) {
			if want := runTables(blocks, i/64, i%64); got[i] != want {
				t.Fatalf("seed %d, %v: lane %d has %d, want %d", seed, blocks, i, got[i], want)
			}
		}
	}
}
