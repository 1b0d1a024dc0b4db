package translate_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/corpus"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A corpusKernel is one build of a kernel, with the options that its job needs.
type corpusKernel struct {
	name, tier string
	program    *program.Program
	options    translate.Options
}

func corpusKernels(t testing.TB, targets ...string) (all []corpusKernel) {
	t.Helper()
	kernels, err := corpus.Kernels(testenv.Testdata("kernels"))
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range kernels {
		job, err := k.Job()
		if err != nil {
			t.Fatal(err)
		}
		for _, target := range targets {
			if build, ok := k.Targets[target]; ok {
				p, err := k.Program(target)
				if err != nil {
					t.Fatal(err)
				}
				all = append(all, corpusKernel{k.Name + "/" + target, build.Tier, p, translate.Options{GroupSize: job.Group, PointerAlignment: 16}})
			}
		}
	}
	return all
}

func TestSaxpyReadsLikeAShader(t *testing.T) {
	t.Parallel()
	for _, k := range corpusKernels(t, "gfx1030", "gfx1030w64", "gfx900") {
		if !strings.HasPrefix(k.name, "saxpy/") {
			continue
		}
		result, err := kit.Validate(t, k.program, k.options)
		if err != nil {
			t.Fatal(err)
		}
		module, err := spirv.Parse(result.Words)
		if err != nil {
			t.Fatal(err)
		}
		text := module.String()
		for fragment, want := range map[string]int{
			"OpBranchConditional": 1, " Aligned ": 3, "OpExtInst ": 1, "OpStore": 1, "OpFunction ": 1,
			"GroupNonUniform": 0, " Function": 0, " Private": 0, "OpPhi": 0, "OpSelect ": 0,
		} {
			if got := strings.Count(text, fragment); got != want {
				t.Errorf("%s has %q %d times, want %d:\n%s", k.name, fragment, got, want, text)
			}
		}
	}
}

func TestDeterministicAndConcurrent(t *testing.T) {
	t.Parallel()
	kernels := corpusKernels(t, "gfx1030", "gfx700")
	results := make([][]*translate.Result, 4)
	var group sync.WaitGroup
	for worker := range results {
		results[worker] = make([]*translate.Result, len(kernels))
		group.Go(func() {
			// Each worker starts elsewhere, so that pooled storage has seen different programs.
			for n := range kernels {
				i := (n + 17*worker) % len(kernels)
				var err error
				if results[worker][i], err = translate.Translate(kernels[i].program, kernels[i].options); err != nil {
					t.Errorf("%s: %v", kernels[i].name, err)
				}
			}
		})
	}
	group.Wait()
	for _, other := range results[1:] {
		for i, k := range kernels {
			if !t.Failed() && (!slices.Equal(results[0][i].Words, other[i].Words) || !cmp.Equal(results[0][i].Reflection, other[i].Reflection)) {
				t.Errorf("%s was translated in two ways", k.name)
			}
		}
	}
}

func blockers(t *testing.T, p *program.Program, o translate.Options) []translate.Blocker {
	t.Helper()
	_, err := translate.Translate(p, o)
	refused, ok := errors.AsType[*translate.RefusedError](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	return refused.Blockers
}

func TestRefusalListsEveryBlocker(t *testing.T) {
	t.Parallel()
	p := kit.GFX1030W32.Assemble(t, `
		s_getreg_b32 s0, hwreg(63)
		.long 0xbfff0000
		s_cbranch_scc0 1000
		s_setpc_b64 s[0:1]`)
	got := blockers(t, p, translate.Options{})
	want := []translate.Blocker{
		{0, "s_getreg_b32 s0, hwreg(63)", "no hardware register 63"}, {4, ".long 0xbfff0000", "unknown opcode"},
		{8, "s_cbranch_scc0 1000", "outside"}, {12, "s_setpc_b64 s[0:1]", "computed at run time"},
	}
	if !slices.EqualFunc(got, want, func(g, w translate.Blocker) bool {
		return g.Offset == w.Offset && g.Text == w.Text && strings.Contains(g.Reason, w.Reason)
	}) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTruncatedCode(t *testing.T) {
	t.Parallel()
	code := kit.GFX1030W32.Assemble(t, "s_nop 0\nv_mov_b32 v0, 0x12345\ns_endpgm").Image
	for size := range code {
		if got := blockers(t, kit.GFX1030W32.Raw(code[:size]), translate.Options{}); len(got) != 1 || !strings.Contains(got[0].Reason, "truncated") {
			t.Errorf("%d bytes: got %v, want one blocker that says truncated", size, got)
		}
	}
}

func TestBadOptions(t *testing.T) {
	t.Parallel()
	p := kit.GFX1030W32.Assemble(t, "s_endpgm")
	for option, o := range map[string]translate.Options{
		"wave model": {Model: "quad"}, "addressing": {Addressing: "flat"}, "group size": {GroupSize: [3]uint32{7, 1, 1}},
		"subgroup size": {Device: translate.Device{SubgroupSize: 24}}, "pointer alignment": {PointerAlignment: 12},
		"push offset": {PushOffset: 130}, "dynamic LDS": {DynamicLDS: 1 << 31},
	} {
		_, err := translate.Translate(p, o)
		if bad, ok := errors.AsType[*translate.OptionError](err); !ok || bad.Option != option {
			t.Errorf("%s: got %v", option, err)
		}
	}
}

func TestAssumedMemorySizesAreWarnedOf(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		text   string
		kernel program.Kernel
		given  translate.Options
	}{
		"stack":        {"", program.Kernel{DynamicStack: true}, translate.Options{DynamicStack: 64}},
		"LDS argument": {"", program.Kernel{Args: []program.Arg{{Kind: program.ArgDynamicShared}}}, translate.Options{DynamicLDS: 64}},
		"extern LDS":   {"ds_write_b32 v0, v0", program.Kernel{}, translate.Options{DynamicLDS: 64}},
	} {
		p := kit.GFX1030W32.Assemble(t, c.text+"\ns_endpgm")
		p.Kernel = &c.kernel
		for want, o := range map[bool]translate.Options{true: {}, false: c.given} {
			module, err := translate.Translate(p, o)
			if err != nil {
				t.Fatal(err)
			}
			warnings := module.Reflection.Warnings
			if slices.ContainsFunc(warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnMemorySize }) != want {
				t.Errorf("%s, size assumed %v: got warnings %v", name, want, warnings)
			}
		}
	}
}

func TestModelChoice(t *testing.T) {
	t.Parallel()
	p := kit.GFX1030W64.Assemble(t, `
		v_lshlrev_b32 v1, 2, v0
		v_readlane_b32 s20, v1, 40
		v_mov_b32 v2, s20
		global_store_dword v1, v2, s[0:1]
		s_endpgm`)
	site := &reflection.Site{Offset: 4, Text: "v_readlane_b32 s20, v1, 40"}
	for _, c := range []struct {
		ask      reflection.WaveModel
		subgroup uint32
		want     reflection.Wave
	}{
		{reflection.Auto, 8, reflection.Wave{Model: reflection.Split, LanesPerInvocation: 8, SubgroupSize: 8}},
		{reflection.Auto, 32, reflection.Wave{Model: reflection.Split, LanesPerInvocation: 2, SubgroupSize: 32}},
		{reflection.Auto, 64, reflection.Wave{Model: reflection.Lane, LanesPerInvocation: 1, SubgroupSize: 64}},
		{reflection.Lane, 128, reflection.Wave{Model: reflection.Lane, LanesPerInvocation: 1, SubgroupSize: 128}},
		{reflection.Whole, 32, reflection.Wave{Model: reflection.Whole, LanesPerInvocation: 64}},
	} {
		result, err := kit.Validate(t, p, translate.Options{Model: c.ask, Device: translate.Device{SubgroupSize: c.subgroup}})
		if err != nil {
			t.Fatal(err)
		}
		got := result.Reflection.Wave
		c.want.Lanes, c.want.ForcedBy, c.want.Reason = 64, site, got.Reason
		if diff := cmp.Diff(c.want, got); diff != "" || !strings.Contains(got.Reason, "another lane") {
			t.Errorf("%s on %d: reason %q\n%s", c.ask, c.subgroup, got.Reason, diff)
		}
	}
	if got := blockers(t, p, translate.Options{Model: reflection.Lane}); len(got) != 1 || got[0].Text != site.Text {
		t.Errorf("asking for the lane model gave %v", got)
	}
}

// TestCorpusModels checks both sides: no kernel that uses the wave passes for
// independent, and those that do not are proved so, unless they share LDS in step.
func TestCorpusModels(t *testing.T) {
	t.Parallel()
	for _, k := range corpusKernels(t, "gfx1030", "gfx1030w64", "gfx900", "gfx700") {
		result, err := translate.Translate(k.program, k.options)
		if err != nil {
			t.Fatalf("%s: %v", k.name, err)
		}
		switch wave := result.Reflection.Wave; {
		case k.tier == "wave" && wave.ForcedBy == nil:
			t.Errorf("%s is taken for independent", k.name)
		case k.tier == "lane" && wave.ForcedBy != nil && !strings.Contains(wave.Reason, "no barrier lies between"):
			t.Errorf("%s: %s: %+v", k.name, wave.Reason, wave.ForcedBy)
		}
	}
}
