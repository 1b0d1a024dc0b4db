package control

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Before each loop, v2 and v3 hold two keys, v5 holds 7, and every fourth lane is off. The loop leaves its result in v5.
const waterfallFrame = `
	v_mul_u32_u24 v2, 5, v0
	v_and_b32 v2, 28, v2
	v_and_b32 v3, 32, v0
	v_mov_b32 v5, 7
	v_and_b32 v4, 3, v0
	v_cmp_ne_u32 {vcc}, 0, v4
	s_and_{b} {exec}, {exec}, {vcc}
	s_mov_{b} {saved}, {exec}
	s_mov_b32 s22, 0
top:
	LOOP
end:
	s_mov_{b} {exec}, -1
	v_lshlrev_b32 v6, 2, v0
	v_or_b32 v6, s2, v6
	v_mov_b32 v7, s3
	flat_store_dword v[6:7], v5
	s_endpgm`

const (
	serveKey = "s_load_dword s24, s[0:1], s20\ns_waitcnt lgkmcnt(0)\nv_xor_b32 v5, s24, v5\n"
	// serveKeys takes the second key as an offset too.
	serveKeys    = "s_add_u32 s20, s20, s21\n" + serveKey
	pickByKey    = "v_readfirstlane_b32 s20, v2\nv_cmp_eq_u32 {vcc}, s20, v2\ns_and_saveexec_{b} {rest}, {vcc}\n"
	untilNoneAre = "s_xor_{b} {exec}, {exec}, {rest}\ns_cbranch_execnz top\n"
)

func waterfallKey(n int) int      { return 5 * n & 28 }
func tableWord(offset int) uint32 { return uint32(offset+1) * 0x01010101 }

func byOneKey(n, _ int) uint32  { return 7 ^ tableWord(waterfallKey(n)) }
func byTwoKeys(n, _ int) uint32 { return 7 ^ tableWord(waterfallKey(n)+n&32) }

// keysInTurn lists the keys of the active lanes of lane n's wave, as a waterfall meets them.
func keysInTurn(n, wave int) (keys []int) {
	seen := map[int]bool{}
	for lane := n / wave * wave; lane < (n/wave+1)*wave; lane++ {
		if key := waterfallKey(lane); lane%4 != 0 && !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	return keys
}

func turnOf(n, wave int) (turn uint32) {
	for _, key := range keysInTurn(n, wave) {
		if turn++; key == waterfallKey(n) {
			break
		}
	}
	return turn
}

var waterfalls = []struct {
	name, loop string
	want       func(n, wave int) uint32
	// stays says that the result depends on the other lanes, so that the loop is no waterfall.
	stays bool
}{
	{name: "exclusive or", loop: pickByKey + serveKey + untilNoneAre, want: byOneKey},
	{name: "skipped body", loop: pickByKey + "s_cbranch_execz next\n" + serveKey + "next:\n" + untilNoneAre, want: byOneKey},
	{name: "break", want: byOneKey, loop: `
		v_readfirstlane_b32 s20, v2
		s_mov_{b} {rest}, {exec}
		v_cmpx_eq_u32 {cmpx} s20, v2
		s_cbranch_execz next
		` + serveKey + `
		s_andn2_{b} {rest}, {rest}, {exec}
		s_cbranch_scc0 end
	next:
		s_mov_{b} {exec}, {rest}
		s_branch top`},
	{name: "two keys in turn", want: byTwoKeys, loop: `
		s_mov_{b} {rest}, {exec}
		v_readfirstlane_b32 s20, v2
		v_cmpx_eq_u32 {cmpx} s20, v2
		v_readfirstlane_b32 s21, v3
		v_cmpx_eq_u32 {cmpx} s21, v3
		` + serveKeys + untilNoneAre},
	{name: "a pair of keys", want: byTwoKeys, loop: `
		v_readfirstlane_b32 s20, v2
		v_readfirstlane_b32 s21, v3
		v_cmp_eq_u64 {vcc}, s[20:21], v[2:3]
		s_and_saveexec_{b} {rest}, {vcc}
		` + serveKeys + untilNoneAre},
	{name: "a read that follows the key", want: func(n, _ int) uint32 { return 7 ^ tableWord(2*waterfallKey(n)) }, loop: pickByKey + `
		v_lshlrev_b32 v9, 1, v2
		v_readfirstlane_b32 s20, v9
		` + serveKey + untilNoneAre},
	{name: "mask of the lanes that are done", want: byOneKey, loop: `
		s_mov_{b} {other}, 0
	again:
		` + pickByKey + serveKey + `
		s_or_{b} {other}, {other}, {exec}
		s_andn2_{b} {exec}, {saved}, {other}
		s_cbranch_execnz again`},
	{name: "a loop for each key", want: byTwoKeys, loop: pickByKey + `
		s_mov_{b} {inner}, {exec}
	again:
		v_readfirstlane_b32 s21, v3
		v_cmp_eq_u32 {vcc}, s21, v3
		s_and_saveexec_{b} {other}, {vcc}
		s_add_u32 s23, s20, s21
		` + strings.Replace(serveKey, "s20", "s23", 1) + `
		s_xor_{b} {exec}, {exec}, {other}
		s_cbranch_execnz again
		s_mov_{b} {exec}, {inner}
		` + untilNoneAre},
	{name: "flag in a VGPR", want: byOneKey, loop: "v_mov_b32 v9, 0\n" + pickByKey + "s_cbranch_execz next\nv_mov_b32 v9, 1\n" + serveKey + `
	next:
		s_or_{b} {exec}, {exec}, {rest}
		v_cmp_ne_u32 {vcc}, 0, v9
		s_andn2_{b} {exec}, {exec}, {vcc}
		s_cbranch_execnz top`},
	{name: "search of a mask", want: byOneKey, loop: `
		s_mov_{b} {other}, {exec}
	again:
		s_ff1_i32_{b} s23, {other}
		v_readlane_b32 s20, v2, s23
		v_cmp_eq_u32 {vcc}, s20, v2
		s_and_saveexec_{b} {rest}, {vcc}
		` + serveKey + `
		s_mov_{b} {exec}, {rest}
		s_andn2_{b} {other}, {other}, {vcc}
		s_cbranch_scc1 again`},

	{name: "counted turns", stays: true, want: turnOf, loop: pickByKey + "s_add_u32 s22, s22, 1\nv_mov_b32 v5, s22\n" + untilNoneAre},
	{
		name: "work while waiting", stays: true, loop: "v_lshlrev_b32 v5, 1, v5\n" + pickByKey + untilNoneAre,
		want: func(n, wave int) uint32 { return 7 << turnOf(n, wave) },
	},
	{
		name: "a write while waiting is read", stays: true, loop: "v_mov_b32 v9, v5\nv_mov_b32 v5, 9\n" + pickByKey + "v_mov_b32 v5, v9\n" + untilNoneAre,
		want: func(n, wave int) uint32 { return min(5+2*turnOf(n, wave), 9) },
	},
	{
		name: "the last key is kept", stays: true, loop: pickByKey + untilNoneAre + "s_mov_{b} {exec}, {saved}\nv_mov_b32 v5, s20",
		want: func(n, wave int) uint32 { keys := keysInTurn(n, wave); return uint32(keys[len(keys)-1]) },
	},
	{
		name: "a read that does not follow the key", stays: true, loop: pickByKey + "v_readfirstlane_b32 s20, v0\nv_mov_b32 v5, s20\n" + untilNoneAre,
		want: func(n, wave int) uint32 {
			first := n / wave * wave
			for first%4 == 0 || waterfallKey(first) != waterfallKey(n) {
				first++
			}
			return uint32(first)
		},
	},
	{
		name: "counted lanes", stays: true, loop: pickByKey + "s_bcnt1_i32_{b} s20, {exec}\nv_mov_b32 v5, s20\n" + untilNoneAre,
		want: func(n, wave int) (count uint32) {
			for lane := n / wave * wave; lane < (n/wave+1)*wave; lane++ {
				count += suite.BitIf(lane%4 != 0 && waterfallKey(lane) == waterfallKey(n), 0)
			}
			return count
		},
	},
}

func TestWaterfalls(t *testing.T) {
	t.Parallel()
	const lanes = 128
	table := make([]uint32, 16)
	for i := range table {
		table[i] = tableWord(4 * i)
	}
	for i, c := range waterfalls {
		for _, tg := range []kit.Target{kit.GFX700, kit.GFX1030W32, kit.GFX1100W64}[i%2:][:2] {
			t.Run(c.name+"/"+tg.String(), func(t *testing.T) {
				masks := strings.NewReplacer("{rest}", "s[42:43]", "{other}", "s[44:45]", "{inner}", "s[46:47]")
				if tg.Wave == isa.Wave32 {
					masks = strings.NewReplacer("{rest}", "s42", "{other}", "s44", "{inner}", "s46")
				}
				p := tg.Assemble(t, suite.Spelled(tg, masks.Replace(strings.Replace(waterfallFrame, "LOOP", c.loop, 1))), kit.Group(lanes, 1, 1))
				want := make([]uint32, lanes)
				for n := range want {
					if want[n] = 7; n%4 != 0 {
						want[n] = c.want(n, int(tg.Wave))
					}
				}
				models := []reflection.WaveModel{reflection.Auto}
				if tg == kit.GFX1030W32 && i%3 == 0 && !c.stays {
					models = append(models, reflection.Split, reflection.Whole)
				}
				for _, model := range models {
					out := kit.Run(t, p, kit.Job{
						Buffers: []kit.Buffer{{Name: "table", Words: table}, {Name: "out", Words: make([]uint32, lanes)}},
						Options: translate.Options{Model: model},
					})
					if diff := cmp.Diff(want, out.Buffers["out"]); diff != "" {
						t.Errorf("under %s (-want +got):\n%s", model, diff)
					}
					if wave := out.Reflection.Wave; model == reflection.Auto && (wave.ForcedBy != nil) != c.stays {
						t.Errorf("the model is %s: %s", wave.Model, wave.Reason)
					}
				}
			})
		}
	}
}
