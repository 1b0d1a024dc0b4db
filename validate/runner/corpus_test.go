package runner_test

import (
	"flag"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/corpus"
	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

var (
	targets     = flag.String("target", "gfx1030,gfx1030w64,gfx1013w64,gfx1030O0", "corpus targets, with commas between")
	tiers       = flag.String("tier", "lane,wave,hard", "corpus tiers")
	models      = flag.String("model", "auto", "wave models")
	addressings = flag.String("addressing", "paged", "ways of addressing")
	kernelGlob  = flag.String("kernel", "*", "a pattern for the names of kernels")
)

func TestCorpus(t *testing.T) {
	selected := 0
	for _, k := range kernels(t) {
		if ok, _ := path.Match(*kernelGlob, k.Name); !ok {
			continue
		}
		for _, target := range slices.Sorted(maps.Keys(k.Targets)) {
			if !listed(*targets, target) || !listed(*tiers, k.Targets[target].Tier) {
				continue
			}
			for _, o := range corpusOptions(&k) {
				selected++
				t.Run(path.Join(k.Name, target, string(o.Model), string(o.Addressing)), func(t *testing.T) { runCase(t, &k, target, o) })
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
	if err := k.Check(job, k.Targets[target].Wave, result.Buffers); err != nil {
		t.Error(err)
	}
}
