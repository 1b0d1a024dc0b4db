package random

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Programs that keep to the idioms are lifted for a lane alone. Each test here holds
// that way and the exact one, which asking for a model takes, to an interpreter.

// eachIdiomSeed gives a test the writers, and checks that enough of their programs take each way.
func eachIdiomSeed(t *testing.T, quads float64, test func(seed uint64, target kit.Target, w *maskWriter) (idiomatic bool)) {
	count, taken := *maskSeeds, 0
	for seed := uint64(*firstMaskSeed); seed < uint64(*firstMaskSeed+count); seed++ {
		target := [...]kit.Target{kit.GFX1030W32, kit.GFX1030W64}[seed%2]
		w := newMaskWriter(seed, int(target.Wave), quads*float64(seed/8%3))
		if w.plain = true; test(seed, target, w) {
			taken++
		}
	}
	if t.Logf("%d of %d programs keep to the idioms", taken, count); count >= 50 && min(taken, count-taken) < count/10 {
		t.Error("the programs do not try both ways")
	}
}

func isIdiomatic(t *testing.T, p *program.Program) bool {
	proved := false
	_, err := translate.Translate(p, translate.Options{Dump: func(name string, _ []byte) { proved = proved || strings.Contains(name, "model") }})
	if err != nil {
		t.Fatal(err)
	}
	return !proved
}

func TestIdiomsInKernels(t *testing.T) {
	t.Parallel()
	eachIdiomSeed(t, 0, func(seed uint64, target kit.Target, w *maskWriter) bool {
		threads := 3*uint32(target.Wave) - 5*uint32(seed/8%2)
		source, in := w.finish(), randomWords(seed, int(threads)*maskOutputs)
		want, ends := runWaves(source, in)
		p := target.Assemble(t, maskPrologue+source.String()+"s_endpgm", kit.Group(threads, 1, 1))
		if !ends || !isIdiomatic(t, p) {
			return false // other tests cover the exact way
		}
		for _, model := range []reflection.WaveModel{reflection.Auto, reflection.Whole} {
			got := kit.Run(t, p, kit.Job{
				Buffers:  []kit.Buffer{{Name: "in", Words: in}, {Name: "out", Words: make([]uint32, len(want))}},
				UserData: in[:dataScalars], Options: translate.Options{Model: model, Addressing: reflection.Direct},
			})
			if !slices.Equal(got.Buffers["out"], want) {
				t.Fatalf("seed %d: wrong results under %s\n%s", seed, model, source)
			}
		}
		return true
	})
}

func TestIdiomsInPixelShaders(t *testing.T) {
	t.Parallel()
	eachIdiomSeed(t, 0.1, func(seed uint64, target kit.Target, w *maskWriter) bool {
		w.readOnly = true
		source, in := w.finish(), randomWords(seed, suite.Side*suite.Side*maskOutputs)
		want, ends := runQuads(source, in)
		scene := maskScene(t, target, source, exportData, in)
		if !ends || !isIdiomatic(t, scene.Pixel) {
			return false
		}
		for _, model := range []reflection.WaveModel{reflection.Auto, reflection.Split} {
			scene.Options.Model = model
			got := kit.Words(scene.Render(t, target).Pictures[0].Data)
			for pixel := range suite.Side * suite.Side {
				if got, want := got[4*pixel:][:4], want[maskOutputs*pixel:][:4]; !slices.Equal(got, want) {
					t.Fatalf("seed %d, %s: pixel %d is %#x, want %#x\n%s", seed, model, pixel, got, want, source)
				}
			}
		}
		return true
	})
}
