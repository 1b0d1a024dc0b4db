package alu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// floatRows runs a floatProgram with each input in v4, and returns what it leaves there.
func floatRows(t *testing.T, body string, inputs []uint32) []uint32 {
	rows := make([]uint32, 4*len(inputs))
	for i, x := range inputs {
		rows[4*i] = x
	}
	rows = kit.Run(t, floatProgram(t, body), kit.Job{
		Buffers: []kit.Buffer{{Name: "rows", Words: rows}}, Grid: [3]uint32{uint32(len(inputs))},
	}).Buffers["rows"]
	results := make([]uint32, len(inputs))
	for i := range results {
		results[i] = rows[4*i]
	}
	return results
}

// everyExponent has floats of each sign and exponent, with fractions at both ends and between.
func everyExponent() (inputs []uint32) {
	random := rand.New(rand.NewPCG(1, 2))
	for top := range uint32(512) {
		for _, fraction := range [...]uint32{0, 1, 1<<23 - 1, random.Uint32N(1 << 23)} {
			inputs = append(inputs, top<<23|fraction)
		}
	}
	return inputs
}

func wantSameFloats(t *testing.T, inputs, got, want []uint32) {
	t.Helper()
	isNaN := func(bits uint32) bool { return bits<<1 > 0xff<<24 }
	for i, x := range inputs {
		if got[i] != want[i] && (!isNaN(got[i]) || !isNaN(want[i])) {
			t.Fatalf("%#x gives %#x, want %#x", x, got[i], want[i])
		}
	}
}

// TestScalingsForSubnormals compares each idiom with itself through a shuffle, which hides it from the translator.
func TestScalingsForSubnormals(t *testing.T) {
	t.Parallel()
	const scaling = `
		v_cmp_gt_f32 vcc_lo, %#x, v4
		v_cndmask_b32_e64 v7, %s, %#x, vcc_lo
		v_cndmask_b32_e64 v6, %s, %#x, vcc_lo
		v_%s_f32 v4, v4, v7
		v_%s_f32 v4, v4
		{hide}
		v_%s_f32 v4, v4, v6`
	const hide = "v_mov_b32_dpp v4, v4 quad_perm:[1,0,3,2]\nv_mov_b32_dpp v4, v4 quad_perm:[1,0,3,2]"
	power := func(n int) uint32 { return math.Float32bits(float32(math.Ldexp(1, n))) }
	for name, test := range map[string]struct {
		body    string
		dropped bool
	}{
		"sqrt":          {fmt.Sprintf(scaling, power(-126), "1.0", power(32), "1.0", power(-16), "mul", "sqrt", "mul"), true},
		"rsq":           {fmt.Sprintf(scaling, power(-126), "1.0", power(24), "1.0", power(12), "mul", "rsq", "mul"), true},
		"log":           {fmt.Sprintf(scaling, power(-126), "1.0", power(32), "0", power(5), "mul", "log", "sub"), true},
		"exp":           {fmt.Sprintf(scaling, math.Float32bits(-126), "0", power(6), "1.0", power(-64), "add", "exp", "mul"), true},
		"another limit": {fmt.Sprintf(scaling, power(-100), "1.0", power(32), "1.0", power(-15), "mul", "sqrt", "mul"), false},
		"another rest":  {fmt.Sprintf(scaling, power(-126), "1.0", power(32), "2.0", power(-16), "mul", "sqrt", "mul"), false},
		"exp, undone":   {fmt.Sprintf(scaling, math.Float32bits(-126), "0", power(6), "1.0", power(-2), "add", "exp", "mul"), false},
	} {
		t.Run(name, func(t *testing.T) {
			plain, hidden := strings.Replace(test.body, "{hide}", "", 1), strings.Replace(test.body, "{hide}", hide, 1)
			if text, _ := suite.ModuleText(t, floatProgram(t, plain), translate.Options{}); strings.Contains(text, "OpFOrdLessThan ") == test.dropped {
				t.Errorf("the scaling is dropped: %v, want %v", !test.dropped, test.dropped)
			}
			inputs := everyExponent()
			// Subnormal operands are the host's to treat.
			for i, x := range inputs {
				if x<<1 < 1<<24 {
					inputs[i] = x & (1 << 31)
				}
			}
			wantSameFloats(t, inputs, floatRows(t, plain, inputs), floatRows(t, hidden, inputs))
		})
	}
}

func TestHalfTowardZeroAndBack(t *testing.T) {
	t.Parallel()
	inputs := everyExponent()
	want := make([]uint32, len(inputs))
	for i, bits := range inputs {
		x := float64(math.Float32frombits(bits))
		if _, exponent := math.Frexp(x); !math.IsInf(x, 0) {
			lastPlace := max(exponent-11, -24)
			x = max(-65504, min(65504, math.Ldexp(math.Trunc(math.Ldexp(x, -lastPlace)), lastPlace)))
		}
		want[i] = math.Float32bits(float32(x))
	}
	wantSameFloats(t, inputs, floatRows(t, "v_cvt_pkrtz_f16_f32 v4, v4, 1.0\nv_cvt_f32_f16 v4, v4", inputs), want)
}

// TestLoopBoundsKeepRangeChecks sums the words of LDS at a loop's counter. LDS is full of ones, and reads as zero past its end.
func TestLoopBoundsKeepRangeChecks(t *testing.T) {
	t.Parallel()
	const ldsBytes = 512
	for _, test := range []struct {
		first, step int
		compare     string
		limit       int
		// early compares the counter before its step.
		early, checked bool
		ones           uint32
	}{
		{0, 64, "lg_u32", 512, false, false, 8},
		{0, 64, "lg_u32", 576, false, true, 8},
		{0, 64, "lg_u32", 448, true, false, 8},
		{0, 64, "lg_u32", 512, true, true, 8},
		{0, 64, "lt_u32", 508, false, false, 8},
		{0, 64, "lt_u32", 513, false, true, 8},
		{0, 64, "le_u32", 512, false, true, 8},
		{0, 64, "lt_u32", 445, true, false, 8},
		{0, 64, "lt_u32", 449, true, true, 8},
		{0, 64, "lt_i32", 500, false, false, 8},
		{-128, 64, "lt_i32", 500, false, true, 8},
		{448, -64, "lg_u32", 0, false, false, 7},
		{448, -64, "lg_u32", -128, false, true, 8},
		{448, -64, "gt_i32", -128, false, true, 8},
		{0, 3 << 29, "lg_u32", 1 << 29, false, true, 1},
	} {
		t.Run(fmt.Sprint(test.first, test.step, test.compare, test.limit, test.early), func(t *testing.T) {
			counter := "s21"
			if test.early {
				counter = "s20"
			}
			p := kit.GFX1030W32.Assemble(t, fmt.Sprintf(`
				v_lshlrev_b32 v0, 4, v0
				.irp v, 4, 5, 6, 7
				v_mov_b32 v\v, 1
				.endr
				ds_write_b128 v0, v[4:7]
				s_barrier
				v_mov_b32 v4, 0
				s_mov_b32 s21, %d
			turn:
				s_mov_b32 s20, s21
				v_mov_b32 v1, s20
				ds_read_b32 v1, v1
				v_add_nc_u32 v4, v4, v1
				s_add_u32 s21, s20, %d
				s_cmp_%s %s, %d
				s_cbranch_scc1 turn
				v_lshrrev_b32 v0, 2, v0
				global_store_dword v0, v4, s[0:1]
				s_endpgm`, test.first, test.step, test.compare, counter, test.limit), kit.LDS(ldsBytes))
			// The check is that an address is below the last but three.
			if text, _ := suite.ModuleText(t, p, translate.Options{}); strings.Contains(text, fmt.Sprintf(" %d\n", ldsBytes-3)) != test.checked {
				t.Errorf("the read is checked: %v, want %v", !test.checked, test.checked)
			}
			got := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "out", Words: make([]uint32, 32)}}}).Buffers["out"]
			if want := slices.Repeat([]uint32{test.ones}, 32); !slices.Equal(got, want) {
				t.Errorf("the sums are %v, want %d", got, test.ones)
			}
		})
	}
}

// TestUnsignedConversionOfSignedFields converts, as unsigned numbers, bytes and halves that have been extended with their sign.
func TestUnsignedConversionOfSignedFields(t *testing.T) {
	t.Parallel()
	inputs := []uint32{0, 1, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 0x12348086, 1 << 31, 1<<32 - 1}
	high := func(x float64) uint32 { return uint32(math.Float64bits(x) >> 32) }
	for name, test := range map[string]struct {
		body string
		want func(x uint32) uint32
	}{
		"f32":         {"v_cvt_f32_u32 v4, v4", func(x uint32) uint32 { return math.Float32bits(float32(x)) }},
		"f64":         {"v_cvt_f64_u32 v[3:4], v4", func(x uint32) uint32 { return high(float64(x)) }},
		"f32 negated": {"v_cvt_f32_u32 v4, v4\nv_add_f32 v4, 0.5, -v4", func(x uint32) uint32 { return math.Float32bits(0.5 - float32(x)) }},
		"f64 negated": {"v_cvt_f64_u32 v[3:4], v4\nv_add_f64 v[3:4], 0.5, -v[3:4]", func(x uint32) uint32 { return high(0.5 - float64(x)) }},
	} {
		for _, bits := range []int{8, 16} {
			t.Run(fmt.Sprint(name, " of ", bits), func(t *testing.T) {
				want := make([]uint32, len(inputs))
				for i, x := range inputs {
					want[i] = test.want(uint32(int32(x) << (32 - bits) >> (32 - bits)))
				}
				if got := floatRows(t, fmt.Sprintf("v_bfe_i32 v4, v4, 0, %d\n%s", bits, test.body), inputs); !slices.Equal(got, want) {
					t.Errorf("got %#x, want %#x", got, want)
				}
			})
		}
	}
}

// TestBreaksLeaveAtOnce has a loop whose lanes idle from a break to the end of the turn, as LLVM writes it.
func TestBreaksLeaveAtOnce(t *testing.T) {
	t.Parallel()
	const body = `
		v_mov_b32 v6, 0
		s_mov_b32 s20, 0
	turn:
		s_or_b32 s21, s21, exec_lo
		v_cmp_lt_u32 vcc_lo, 1, v4
		s_and_saveexec_b32 s22, vcc_lo
		s_cbranch_execz flow
		v_lshrrev_b32 v4, 1, v4
		v_add_nc_u32 v6, 1, v6
		s_andn2_b32 s21, s21, exec_lo
	flow:
		s_or_b32 exec_lo, exec_lo, s22
		s_and_b32 s22, exec_lo, s21
		s_or_b32 s20, s22, s20
		s_andn2_b32 exec_lo, exec_lo, s20
		s_cbranch_execnz turn
		s_or_b32 exec_lo, exec_lo, s20
		v_mov_b32 v4, v6`
	text, _ := suite.ModuleText(t, floatProgram(t, body), translate.Options{})
	_, loop, _ := strings.Cut(text, "OpLoopMerge")
	if loop, _, _ = strings.Cut(loop, "OpCompositeConstruct"); strings.Count(loop, "OpBranchConditional") != 1 || strings.Contains(loop, "OpSelect") {
		t.Errorf("the loop is more than a test and a break:\n%s", loop)
	}
	inputs, want := []uint32{0, 1, 2, 3, 1000, 1 << 31}, []uint32{0, 0, 1, 1, 9, 31}
	if got := floatRows(t, body, inputs); !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}
