package alu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

// floatProgram runs body on v4 to v7 of each lane's row in the first buffer, and stores v4 and v5 back.
func floatProgram(t *testing.T, body string, settings ...kit.Setting) *program.Program {
	return kit.GFX1030W32.Assemble(t, `
		v_lshl_add_u32 v0, s16, 5, v0
		v_lshlrev_b32 v0, 4, v0
		global_load_dwordx4 v[4:7], v0, s[0:1]
		s_waitcnt vmcnt(0)
		`+body+`
		global_store_dwordx2 v0, v[4:5], s[0:1]
		s_endpgm`, settings...)
}

// floatDevice has all that a module can need, and the given controls for every width.
func floatDevice(independence translate.Independence, controls ...string) translate.Device {
	features := []reflection.Feature{
		reflection.BufferDeviceAddress, reflection.VulkanMemoryModel, reflection.VulkanMemoryModelDeviceScope,
		reflection.ShaderInt64, reflection.ShaderInt16, reflection.ShaderInt8, reflection.ShaderFloat64, reflection.ShaderFloat16,
		reflection.StorageBuffer8BitAccess, reflection.StorageBuffer16BitAccess,
	}
	for _, control := range controls {
		for _, width := range []string{"16", "32", "64"} {
			features = append(features, reflection.Feature("shader"+control+"Float"+width))
		}
	}
	return translate.Device{Features: features, IndependentDenormals: independence, IndependentRounding: independence}
}

var allFloatControls = []string{"DenormPreserve", "DenormFlushToZero", "RoundingModeRTE", "RoundingModeRTZ", "SignedZeroInfNanPreserve"}

func TestFloatModesAreDeclaredOrWarnedOf(t *testing.T) {
	t.Parallel()
	const (
		single = "v_mul_f32 v4, v4, v5"
		double = "v_mul_f64 v[4:5], v[4:5], v[6:7]"
	)
	type kinds = []reflection.WarningKind
	full := floatDevice(translate.IndependentAll, allFloatControls...)
	plain := floatDevice(translate.IndependentAll, "RoundingModeRTE", "SignedZeroInfNanPreserve")
	declared := regexp.MustCompile(`\b(Denorm\w+|RoundingModeRTZ) \d+`)
	for name, test := range map[string]struct {
		body     string
		floats   program.FloatMode
		options  translate.Options
		modes    string
		warnings kinds
	}{
		"no floats":      {"v_cndmask_b32 v4, -v4, |v5|, s2", 0xc0, translate.Options{}, "", nil},
		"unknown device": {single, 0xc0, translate.Options{}, "", kinds{reflection.WarnDenormals, reflection.WarnRounding, reflection.WarnSpecialValues}},
		"flush":          {single, 0xc0, translate.Options{Device: full}, "DenormFlushToZero 32", nil},
		"keep":           {double, 0xc0, translate.Options{Device: full}, "DenormPreserve 64", nil},
		"toward zero":    {single, 0xf3, translate.Options{Device: full}, "DenormPreserve 32, RoundingModeRTZ 32", nil},
		"upward":         {single, 0xf1, translate.Options{Device: full}, "DenormPreserve 32", kinds{reflection.WarnRounding}},
		"no control":     {single, 0xf0, translate.Options{Device: plain}, "", kinds{reflection.WarnDenormals}},
		"emulated":       {single, 0xf1, translate.Options{Device: plain, ExactDenormals: true}, "", nil},
		"begins to keep": {"s_denorm_mode 15\n" + single, 0xc0, translate.Options{Device: full}, "DenormFlushToZero 32", kinds{reflection.WarnDenormals}},
		"stops keeping":  {"s_denorm_mode 0\n" + single, 0xf0, translate.Options{Device: full}, "DenormPreserve 32", nil},
		"16 tied to 64": {
			double, 0xc0, translate.Options{Device: floatDevice(translate.Independent32Only, allFloatControls...)},
			"DenormPreserve 16, DenormPreserve 64", nil,
		},
		"all tied": {
			double, 0xc0, translate.Options{Device: floatDevice(translate.IndependentNone, allFloatControls...)},
			"DenormFlushToZero 16, DenormFlushToZero 32, DenormFlushToZero 64", kinds{reflection.WarnDenormals},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text, warnings := suite.ModuleText(t, floatProgram(t, test.body, kit.Modes(test.floats, false, true)), test.options)
			if modes := strings.Join(declared.FindAllString(text, -1), ", "); modes != test.modes {
				t.Errorf("it declares %q, want %q", modes, test.modes)
			}
			if diff := cmp.Diff(test.warnings, warnings); diff != "" {
				t.Errorf("warnings (-want +got):\n%s", diff)
			}
		})
	}
}

func TestCommonFloatsAreOneInstruction(t *testing.T) {
	t.Parallel()
	options := translate.Options{Device: floatDevice(translate.IndependentAll, "Fma")}
	count := func(body string) int {
		text, _ := suite.ModuleText(t, floatProgram(t, body), options)
		return strings.Count(text, "\n")
	}
	for _, inst := range []string{
		"v_add_f32 v4, v4, v5", "v_mul_f32 v4, v4, v5", "v_fma_f32 v4, v4, v5, v6", "v_min_f32 v4, v4, v5",
		"v_rcp_f32 v4, v4", "v_rsq_f32 v4, v4", "v_sqrt_f32 v4, v4", "v_exp_f32 v4, v4", "v_log_f32 v4, v4", "v_floor_f32 v4, v4",
		"v_med3_f32 v4, v4, 0, 1.0",
	} {
		if more := count(inst+"\n"+inst) - count(inst); more != 1 {
			t.Errorf("%s takes %d instructions", inst, more)
		}
	}
}

// TestDivisionOfAnyShape uses numerators so small that the remainders are
// subnormal, in the compilers' sequence and in one that the translator does not know.
func TestDivisionOfAnyShape(t *testing.T) {
	t.Parallel()
	const lanes = 1024
	const sequence = `
		v_div_scale_f32 v10, null, v5, v5, v4
		v_div_scale_f32 v11, vcc_lo, v4, v5, v4
		v_rcp_f32 v12, v10
		s_denorm_mode 15
		v_fma_f32 v13, -v10, v12, 1.0
		v_fmac_f32 v12, v13, v12
		v_mul_f32 v14, v11, v12
		.rept %d
		v_fma_f32 v13, -v10, v14, v11
		v_fmac_f32 v14, v13, v12
		.endr
		v_fma_f32 v13, -v10, v14, v11
		s_denorm_mode 12
		v_div_fmas_f32 v14, v13, v12, v14
		v_div_fixup_f32 v4, v14, v5, v4`
	r := rand.New(rand.NewPCG(3, 4))
	rows := make([]uint32, 4*lanes)
	for i := range lanes {
		rows[4*i], rows[4*i+1] = (10+r.Uint32N(40))<<23|r.Uint32N(1<<23), (60+r.Uint32N(70))<<23|r.Uint32N(1<<23)
	}
	var sizes [2]int
	for i := range sizes {
		p := floatProgram(t, fmt.Sprintf(sequence, i+1))
		out := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "rows", Words: rows}}, Grid: [3]uint32{lanes, 1, 1}}).Buffers["rows"]
		for lane := range lanes {
			n, d := math.Float32frombits(rows[4*lane]), math.Float32frombits(rows[4*lane+1])
			if got := math.Float32frombits(out[4*lane]); got != n/d {
				t.Fatalf("with %d steps, %x / %x = %x, want %x", i+1, n, d, got, n/d)
			}
		}
		text, _ := suite.ModuleText(t, p, translate.Options{})
		sizes[i] = strings.Count(text, "\n")
	}
	if 2*sizes[0] > sizes[1] {
		t.Errorf("the compilers' sequence takes %d instructions and the other %d: it was not recognised", sizes[0], sizes[1])
	}
}

func TestRoughDivisionOverTheWholeRange(t *testing.T) {
	t.Parallel()
	const lanes = 4096
	p := floatProgram(t, `
		v_frexp_mant_f32 v10, v5
		v_frexp_exp_i32_f32 v11, v5
		v_rcp_f32 v10, v10
		v_frexp_mant_f32 v12, v4
		v_frexp_exp_i32_f32 v13, v4
		v_mul_f32 v12, v12, v10
		v_sub_nc_u32 v13, v13, v11
		v_ldexp_f32 v4, v12, v13
		v_sub_nc_u32 v11, 0, v11
		v_ldexp_f32 v5, v10, v11`)
	if text, _ := suite.ModuleText(t, p, translate.Options{}); strings.Contains(text, "FindUMsb") {
		t.Error("the module still takes floats apart")
	}
	r := rand.New(rand.NewPCG(5, 6))
	rows := make([]uint32, 4*lanes)
	for i := range rows {
		edges := []uint32{0, 1 << 31, 0x7f800000, 0x7fc00000, 0x00800000, 0x7e800000, 0xff7fffff}
		if rows[i] = r.Uint32()&0x807fffff | (1+r.Uint32N(254))<<23; r.IntN(4) == 0 {
			rows[i] = edges[r.IntN(len(edges))]
		}
	}
	out := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "rows", Words: rows}}, Grid: [3]uint32{lanes, 1, 1}}).Buffers["rows"]
	for lane := range lanes {
		d := math.Float32frombits(rows[4*lane+1])
		for i, n := range []float32{math.Float32frombits(rows[4*lane]), 1} {
			got, want := math.Float32frombits(out[4*lane+i]), n/d
			if size := math.Abs(float64(want)); size != 0 && size <= 0x1p-126 {
				continue // the module warns of subnormals
			}
			apart := int64(math.Float32bits(got)) - int64(math.Float32bits(want))
			if (apart < -2 || apart > 2) && (!math.IsNaN(float64(got)) || !math.IsNaN(float64(want))) {
				t.Fatalf("%x / %x = %x, want %x", n, d, got, want)
			}
		}
	}
}

// A driver may quiet a float constant that is a NaN, or flush one that is subnormal, though a move keeps its bits.
func TestMovedConstantsStayIntegers(t *testing.T) {
	t.Parallel()
	floatType := regexp.MustCompile(`%(\w+) = OpTypeFloat 32`)
	for constant, asFloat := range map[string]bool{"0x40490fdb": true, "0x7fa00000": false, "0xffbfffef": false, "0x1234": false} {
		for _, choice := range []string{"v_cndmask_b32 v4, K, v4, vcc_lo", "s_cbranch_vccz 1f\n v_mov_b32 v4, K\n1:"} {
			p := floatProgram(t, "v_add_f32 v4, v4, v5\n v_cmp_lt_u32 vcc_lo, v6, v7\n"+strings.ReplaceAll(choice, "K", constant))
			text, _ := suite.ModuleText(t, p, translate.Options{})
			float := floatType.FindStringSubmatch(text)[1]
			if got := regexp.MustCompile(`Op(Select|Phi) %` + float + ` `).MatchString(text); got != asFloat {
				t.Errorf("%s, %q: it is chosen as a float: %t\n%s", constant, choice, got, text)
			}
		}
	}
}

// TestPackedResultsIgnoreOMod has the only packed result that can encode the modifier and is no conversion.
func TestPackedResultsIgnoreOMod(t *testing.T) {
	t.Parallel()
	form, _ := isa.VPkFmacF16.Form(isa.GFX942, isa.Wave64, isa.VOP3)
	c := probe.Plain(form)
	c.Inst.OMod = isa.OModMul2
	probe.Trial{Target: kit.GFX942, Mode: shaderMode, Rows: 128}.Run(t, []probe.Case{c}, new(probe.Tally))
}

func TestSineOfFraction(t *testing.T) {
	t.Parallel()
	turns := []float32{0, float32(math.Copysign(0, -1)), -1, 3, 0.25, -0.25, 0.1, -0.1, -1e-9, 300.3, -70000.7, 1 << 30}
	rows := make([]uint32, 4*32)
	for i, x := range turns {
		rows[4*i] = math.Float32bits(x)
	}
	p := floatProgram(t, "v_fract_f32 v6, v4\nv_sin_f32 v4, v6\nv_cos_f32 v5, v6")
	if text, _ := suite.ModuleText(t, p, translate.Options{}); strings.Contains(text, "Floor") {
		t.Error("the module takes the fraction, as its sine does again")
	}
	got := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "rows", Words: rows}}}).Buffers["rows"]
	for i, x := range turns {
		fraction := float64(x) - math.Floor(float64(x))
		sine, cosine := math.Sincos(2 * math.Pi * fraction)
		for j, want := range []float64{sine, cosine} {
			// The bound is Vulkan's, and a zero is exact with its sign.
			if have := float64(math.Float32frombits(got[4*i+j])); !(math.Abs(have-want) <= 0x1p-11) || want == 0 && got[4*i+j] != 0 {
				t.Errorf("function %d of %v turns is %v, want %v", j, x, have, want)
			}
		}
	}
}
