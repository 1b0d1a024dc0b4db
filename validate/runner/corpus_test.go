package runner_test

import (
	"encoding/binary"
	"flag"
	"maps"
	"math/bits"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/corpus"
	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

var (
	targets     = flag.String("target", "", "corpus targets, with commas between; by default each kernel gets a sample of its own")
	tiers       = flag.String("tier", "lane,wave,hard", "corpus tiers")
	models      = flag.String("model", "auto", "wave models")
	addressings = flag.String("addressing", "paged", "ways of addressing")
	kernelGlob  = flag.String("kernel", "*", "a pattern for the names of kernels")
)

// unsupportedTarget has one build, for the tests of refusals.
const unsupportedTarget = "gfx950"

func TestCorpus(t *testing.T) {
	selected := 0
	for _, k := range kernels(t) {
		if ok, _ := path.Match(*kernelGlob, k.Name); !ok {
			continue
		}
		builds := slices.Sorted(maps.Keys(k.Targets))
		if *targets == "" {
			builds = testenv.SampleFor(k.Name, 2, slices.DeleteFunc(builds, func(target string) bool { return target == unsupportedTarget }))
		}
		for _, target := range builds {
			if *targets != "" && !listed(*targets, target) || !listed(*tiers, k.Targets[target].Tier) {
				continue
			}
			for _, o := range corpusOptions(&k) {
				selected++
				t.Run(path.Join(k.Name, target, string(o.Model), string(o.Addressing)), func(t *testing.T) {
					t.Parallel()
					runCase(t, &k, target, o)
				})
			}
		}
	}
	if selected == 0 {
		t.Error("the flags select no case")
	}
}

func listed(list, item string) bool { return slices.Contains(strings.Split(list, ","), item) }

func corpusOptions(k *corpus.Kernel) []translate.Options {
	var list []translate.Options
	for model := range strings.SplitSeq(*models, ",") {
		for addressing := range strings.SplitSeq(*addressings, ",") {
			list = append(list, translate.Options{
				Model: reflection.WaveModel(model), Addressing: reflection.Addressing(addressing),
				ExactDenormals: slices.Contains(k.Needs, "denormals"),
			})
		}
	}
	return list
}

func runCase(t *testing.T, k *corpus.Kernel, target string, o translate.Options) {
	r := testdevice.Runner(t)
	p, err := k.Program(target)
	if err != nil {
		t.Fatal(err)
	}
	job, err := k.Job()
	if err != nil {
		t.Fatal(err)
	}
	result, err := r.Run(t.Context(), p, job, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%s model, %d instructions, %d words, compiled in %v", result.Reflection.Wave.Model,
		result.Reflection.Instructions, len(result.Words), result.CompileTime)
	if k.Name == "int_bits" && (target == "gfx700" || target == "gfx803") {
		correctLeadingZeros(t, result.Buffers)
	}
	if err := k.Check(job, k.Targets[target].Wave, result.Buffers); err != nil {
		t.Error(err)
	}
}

// correctLeadingZeros allows for a fault in two builds of int_bits. For a uniform
// 64-bit clz, clang 22 adds 32 to v_ffbh_u32 of the low word without saturating, so a
// low word of zero counts as 31. It checks for that result, and puts the source's in its place.
func correctLeadingZeros(t *testing.T, buffers map[string][]byte) {
	const wordsPerGroup = 10
	word := func(name string, i int) uint64 { return uint64(binary.LittleEndian.Uint32(buffers[name][4*i:])) }
	for g := range len(buffers["groups"]) / 4 / wordsPerGroup {
		if product := word("b", g) * word("a", g+1); uint32(product) == 0 {
			count := &buffers["groups"][4*wordsPerGroup*g+2]
			if want := min(31, bits.LeadingZeros64(product)); int(*count) != want {
				t.Errorf("group %d counts %d leading zeros; its machine code gives %d", g, *count, want)
			}
			*count = byte(bits.LeadingZeros64(product))
		}
	}
}
