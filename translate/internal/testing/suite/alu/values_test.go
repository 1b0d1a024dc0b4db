package alu

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/executor"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/oracle"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
)

var (
	valuesOps  = flag.String("values.op", "", "try only the operations whose mnemonics match this `regexp`")
	valuesSeed = flag.Uint64("values.seed", 1, "the seed of the value tests' inputs and modifiers")
)

// steersTheWave lists the operations in the ALU encodings that compute no value
// from their sources: they branch, wait, trap, or work on the wave's own state.
var steersTheWave = regexp.MustCompile(`^s_(call|getpc|setpc|swappc|cbranch|subvector|getreg|setreg|setvskip|` +
	`set_gpr_idx|get_waveid|waitcnt|version|barrier|sendmsg|alloc_vgpr|sleep)|^v_illegal$`)

func computesValues(op isa.Op) bool {
	families := []isa.Family{isa.FamilyScalarALU, isa.FamilyVectorALU, isa.FamilyCompare, isa.FamilyPacked}
	return slices.Contains(families, op.Family()) && !steersTheWave.MatchString(op.String())
}

func TestValuesHaveModels(t *testing.T) {
	t.Parallel()
	for _, arch := range kit.ComputeArchs() {
		for _, s := range translate.Coverage(arch) {
			if s.Refusal == "" && computesValues(s.Op) && !oracle.Has(s.Op) {
				t.Errorf("%v is translated on %v, but is unknown to the oracle", s.Op, arch)
			}
		}
	}
}

// valueRules holds what decides how a form behaves. A form is tried on the
// first target that has it under those rules.
type valueRules struct {
	op         isa.Op
	encoding   isa.Encoding
	types      [isa.NumRoles]isa.Type
	modifiers  isa.Modifiers
	generation int
	wave       isa.Wave
	halves     bool
}

var (
	// These differ between generations in more than their operands and 16-bit results.
	valuesByGeneration = regexp.MustCompile(`^v_((min|max|med)3?_f|sin|cos|cvt_f32_f16|cvt_pkrtz|mov_b32|writelane|cndmask|add_f32|cvt_.*[fb][pf]8)`)
	valuesByWave       = regexp.MustCompile(`lane|mbcnt|_co_|cndmask|div_|mad_.64|^v_mov_b32|^v_cmpx?_(lt|class)`)
)

func rulesOfValues(form isa.Form) valueRules {
	inst := form.Template
	rules := valueRules{op: inst.Op, encoding: inst.Encoding, modifiers: form.Modifiers &^ isa.ModFI}
	for role, o := range inst.Args {
		rules.types[role] = o.Type
	}
	if valuesByGeneration.MatchString(inst.Op.String()) {
		rules.generation = inst.Arch.Generation()
	} else if rules.types[isa.Dst].Bits() == 16 {
		rules.generation = min(inst.Arch.Generation(), 11)
	}
	rules.halves = form.Operands[isa.Src0]&isa.AllowHalf != 0 && (inst.Op.Family() != isa.FamilyCompare || valuesByWave.MatchString(inst.Op.String()))
	// DPP moves a source before any operation sees it, so in VOP3 a sample of those has it.
	if e := inst.Encoding; (e == isa.VOP3DPP || e == isa.VOP3DPP8) && (int(inst.Op)+4*int(e))%8 != 0 {
		return valueRules{}
	}
	if valuesByWave.MatchString(inst.Op.String()) {
		rules.wave = inst.Wave
	}
	return rules
}

// valueTargets returns the targets in the order in which they claim forms.
func valueTargets() []kit.Target {
	targets := kit.Targets()
	slices.Reverse(targets)
	return append(targets, kit.LaterTargets()...)
}

// valueForms returns, for each target, the forms that no earlier one has under the same rules.
func valueForms(t *testing.T) map[kit.Target][]isa.Form {
	t.Helper()
	wanted, err := regexp.Compile(*valuesOps)
	if err != nil {
		t.Fatal(err)
	}
	forms, seen := map[kit.Target][]isa.Form{}, map[valueRules]bool{}
	for _, tg := range valueTargets() {
		for _, s := range translate.Coverage(tg.Arch) {
			name := s.Op.String()
			// An operation on EXEC is for the wave size of its own width.
			otherWave := strings.Contains(name, "exec_b") && !strings.HasSuffix(name, fmt.Sprint(tg.Wave))
			if s.Refusal != "" || !oracle.Has(s.Op) || otherWave || !wanted.MatchString(name) {
				continue
			}
			for _, form := range probe.Forms(tg, s.Op) {
				if rules := rulesOfValues(form); !seen[rules] {
					seen[rules], forms[tg] = true, append(forms[tg], form)
				}
			}
		}
	}
	return forms
}

// isFullestForm reports whether a form is the one of its operation that has the most modifiers.
func isFullestForm(form isa.Form) bool {
	inst := form.Template
	encodings := inst.Op.Encodings(inst.Arch)
	return inst.Encoding == isa.VOP3 || inst.Encoding == encodings[0] && !slices.Contains(encodings, isa.VOP3)
}

// tryValues runs the cases that each form gives, in a subtest for each target.
func tryValues(t *testing.T, trial probe.Trial, casesOf func(isa.Form, *rand.Rand) []probe.Case) {
	t.Helper()
	var tally probe.Tally
	forms := valueForms(t)
	for _, trial.Target = range valueTargets() {
		var cases []probe.Case
		for _, form := range forms[trial.Target] {
			// A form has a stream of its own, so that -values.op leaves its cases as they are.
			stream := uint64(form.Template.Op)<<24 | uint64(form.Template.Encoding)<<16 | uint64(trial.Target.Arch)<<8 | uint64(trial.Mode.Floats)
			cases = append(cases, casesOf(form, rand.New(rand.NewPCG(*valuesSeed, stream)))...)
		}
		if trial.Target.Arch >= isa.GFX908 && t.Name() != "TestValuesOfOperations" {
			cases = testenv.Sample(t, 3, cases)
		}
		if trial.Seed = *valuesSeed; len(cases) > 0 {
			t.Run(trial.Target.String(), func(t *testing.T) { trial.Run(t, cases, &tally) })
		}
	}
	t.Logf("%d values of %d cases in %d programs", tally.Values, tally.Cases, tally.Programs)
}

// shaderMode is how most shaders run, and kernelMode most kernels.
var (
	shaderMode = oracle.Mode{Floats: program.DefaultFloatMode, DX10Clamp: true}
	kernelMode = oracle.Mode{Floats: 0xf0, IEEE: true, DX10Clamp: true}
)

func plainValues(form isa.Form, r *rand.Rand) []probe.Case {
	if !isFullestForm(form) {
		return nil
	}
	plain := probe.Plain(form)
	// The first source of v_div_scale is the denominator in one case and the numerator in the other.
	if numerator := plain; strings.HasPrefix(plain.Inst.Op.String(), "v_div_scale") {
		numerator.Inst.Args[isa.Src0] = plain.Inst.Args[isa.Src2]
		return []probe.Case{plain, numerator}
	}
	if slices.ContainsFunc(plain.Inst.Args[:], isa.Operand.IsConstant) {
		plain, _ = plain.With(r, probe.Literal)
	}
	return []probe.Case{plain}
}

// TestValuesOfOperations tries each operation on every pair of edge values.
func TestValuesOfOperations(t *testing.T) {
	t.Parallel()
	tryValues(t, probe.Trial{Mode: shaderMode, Rows: probe.AllRows}, plainValues)
}

// TestValuesOfModifiers tries each modifier and kind of source by itself, and
// each encoding with a mixture of them.
func TestValuesOfModifiers(t *testing.T) {
	t.Parallel()
	tryValues(t, probe.Trial{Mode: shaderMode, Rows: 256}, func(form isa.Form, r *rand.Rand) []probe.Case {
		plain := probe.Plain(form)
		cases := []probe.Case{plain.Mixed(r)}
		if !isFullestForm(form) || form.Template.Op.Family() == isa.FamilyCompare {
			return cases
		}
		for _, change := range []probe.Change{probe.Signs, probe.Clamp, probe.OMod, probe.Select, probe.Inline, probe.Literal} {
			if c, ok := plain.With(r, change); ok {
				cases = append(cases, c)
			}
		}
		return cases
	})
}

func floatValues(form isa.Form, r *rand.Rand) []probe.Case {
	args := form.Template.Args
	if !slices.ContainsFunc(args[:], func(o isa.Operand) bool { return o.Type.IsFloat() }) {
		return nil
	}
	// The compares share their inputs' path, so the modes need not meet all of them.
	if name := form.Template.Op.String(); args[isa.SDst].Reg == isa.ExecLo || strings.HasPrefix(name, "v_cmps") {
		return nil
	}
	cases := plainValues(form, r)
	if len(cases) > 0 && args[isa.Dst].Type.IsFloat() {
		if c, ok := cases[0].With(r, [][]probe.Change{{probe.OMod}, {probe.Clamp}, {probe.OMod, probe.Clamp, probe.Select}}[r.IntN(3)]...); ok {
			cases = append(cases, c)
		}
	}
	return cases
}

// TestValuesUnderModes tries the float operations under other settings of the MODE register.
func TestValuesUnderModes(t *testing.T) {
	t.Parallel()
	exact := translate.Options{ExactDenormals: true}
	for _, test := range []struct {
		name  string
		trial probe.Trial
	}{
		{"kernel", probe.Trial{Mode: kernelMode, Rows: 512}},
		{"keep", probe.Trial{Mode: kernelMode, Options: exact, Rows: probe.AllRows}},
		{"flush", probe.Trial{Mode: oracle.Mode{}, Options: exact, Rows: probe.AllRows}},
		{"keep inputs", probe.Trial{Mode: oracle.Mode{Floats: 0x50, DX10Clamp: true}, Options: exact, Rows: 512}},
		{"keep outputs", probe.Trial{Mode: oracle.Mode{Floats: 0xa0, FP16Overflow: true}, Options: exact, Rows: 512}},
	} {
		t.Run(test.name, func(t *testing.T) { tryValues(t, test.trial, floatValues) })
	}
}

func executorAs(t *testing.T, name string, flushes bool) kit.Executor {
	device, err := profile.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	host := kit.Executor{Device: executor.Device{SubgroupSize: 64, Flushes: flushes}, Profile: device}
	return host.With(reflection.ShaderFloat64, reflection.ShaderInt64)
}

// TestValuesUnderFloatControls tries the float operations on the executor, as devices that differ in what they
// can be told. It flushes or keeps the subnormals that a module leaves to it, whichever the guest does not.
func TestValuesUnderFloatControls(t *testing.T) {
	t.Parallel()
	type setting struct {
		profile string
		mode    oracle.Mode
		exact   bool
	}
	settings := []setting{{"steamdeck", oracle.Mode{}, true}, {"adreno", kernelMode, true}}
	if testenv.Exhaustive() {
		settings = append(settings, setting{"steamdeck", shaderMode, false}, setting{"steamdeck", kernelMode, false}, setting{"adreno", shaderMode, true})
	}
	for _, s := range settings {
		trial := probe.Trial{
			Mode: s.mode, Options: translate.Options{ExactDenormals: s.exact}, Rows: testenv.Count(512, probe.AllRows),
			Host: executorAs(t, s.profile, s.mode.Floats != 0),
		}
		t.Run(fmt.Sprintf("%s in mode %#x", s.profile, uint8(s.mode.Floats)), func(t *testing.T) { tryValues(t, trial, floatValues) })
	}
}

// TestValuesUnderRounding tries the operations that round under each directed
// mode, emulated. Each width gets another mode, so that mixing them up shows.
func TestValuesUnderRounding(t *testing.T) {
	t.Parallel()
	modes := []program.Rounding{program.RoundUp, program.RoundDown, program.RoundTowardZero}
	for i, name := range []string{"up and down", "down and toward zero", "toward zero and up"} {
		t.Run(name, func(t *testing.T) {
			mode := oracle.Mode{Floats: kernelMode.Floats | program.FloatMode(modes[i]|modes[(i+1)%len(modes)]<<2)}
			tryValues(t, probe.Trial{Mode: mode, Options: translate.Options{ExactDenormals: true}, Rows: probe.AllRows}, roundingValues)
		})
	}
	t.Run("up on a host that flushes", func(t *testing.T) {
		mode := oracle.Mode{Floats: program.FloatMode(program.RoundUp | program.RoundUp<<2)}
		trial := probe.Trial{Mode: mode, Options: translate.Options{ExactDenormals: true}, Rows: 512, Host: executorAs(t, "steamdeck", false)}
		tryValues(t, trial, roundingValues)
	})
}

var rounds = regexp.MustCompile(`^v_((pk_)?(add|sub|mul|fma|mad|ldexp|fract|div_fmas)_f|(rcp|rsq|sqrt|exp|log|sin|cos)_f16|fma_mix|cvt_(f16_|f32_(f64|[iu]32)|pk_u8|pkrtz))`)

func roundingValues(form isa.Form, r *rand.Rand) []probe.Case {
	if !rounds.MatchString(form.Template.Op.String()) {
		return nil
	}
	return plainValues(form, r)
}

// TestValuesOfConstants holds the constant folder to the oracle.
func TestValuesOfConstants(t *testing.T) {
	t.Parallel()
	trial := probe.Trial{Mode: shaderMode, Constant: true}
	tryValues(t, trial, func(form isa.Form, r *rand.Rand) []probe.Case {
		cases := plainValues(form, r)
		if len(cases) == 0 || form.Template.Op.Family() == isa.FamilyCompare {
			return cases
		}
		return append(slices.Repeat(cases[:1], 3), cases[0].Mixed(r))
	})
}

// TestValuesUnderWaveModels tries a sample of the cases where an invocation holds several lanes.
func TestValuesUnderWaveModels(t *testing.T) {
	t.Parallel()
	for _, waveModel := range []reflection.WaveModel{reflection.Split, reflection.Whole} {
		t.Run(string(waveModel), func(t *testing.T) {
			options := translate.Options{Model: waveModel, Addressing: reflection.Paged}
			tryValues(t, probe.Trial{Mode: shaderMode, Options: options, Rows: 128}, func(form isa.Form, r *rand.Rand) []probe.Case {
				acrossLanes := strings.Contains(form.Template.Op.String(), "lane") || form.Template.Op == isa.VMovB32
				if !acrossLanes && r.IntN(16) != 0 {
					return nil
				}
				return []probe.Case{probe.Plain(form).Mixed(r)}
			})
		})
	}
}

// TestValuesOfDivision tries the sequences that divide, which must hold on a device that flushes subnormals.
func TestValuesOfDivision(t *testing.T) {
	t.Parallel()
	for _, tg := range []kit.Target{kit.GFX1030W32, kit.GFX700} {
		for name, trial := range map[string]probe.Trial{
			"shader": {Mode: shaderMode},
			"kernel": {Mode: kernelMode},
			"exact":  {Mode: kernelMode, Options: translate.Options{ExactDenormals: true}},
		} {
			trial.Target, trial.Seed = tg, *valuesSeed
			t.Run(tg.String()+"/"+name, trial.Divide)
		}
	}
}
