package random

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/lockstep"
	"github.com/wavelift/wavelift/translate/internal/testing/randomc"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

var (
	randomFirst  = flag.Uint64("random.first", 0, "the first seed of the random kernels")
	randomCount  = flag.Uint64("random.count", testenv.Count[uint64](16, 32), "the number of random kernels")
	randomModels = flag.String("random.models", "auto,split,whole", "the wave models that random kernels run under")
	randomCache  = flag.String("random.cache", "", "a folder that keeps what clang made, for a machine without it")
)

// A randomBuild is a way to compile for AMD.
type randomBuild struct {
	target kit.Target
	level  string
}

// randomBatch kernels in a row share a build, so a seed alone says how its kernel is compiled.
const randomBatch = 4

// These are the first of the seeds that are compiled for RDNA3 and RDNA4, and for CDNA.
const firstLaterSeed, firstCDNASeed = 1_000_000, 2_000_000

func randomBuildOf(seed uint64) randomBuild {
	// The lengths share no factor, so every target meets every level.
	targets := []kit.Target{
		kit.GFX1030W32, kit.GFX900, kit.GFX1030W64, kit.GFX700,
		kit.GFX1013W64, kit.GFX803, kit.GFX1010W32, kit.GFX906,
	}
	levels := []string{"-O2", "-O1", "-O3", "-Os", "-O2", "-O2", "-O1", "-Oz", "-O0"}
	batch := seed / randomBatch
	if seed >= firstCDNASeed {
		targets = []kit.Target{kit.GFX942, kit.GFX90A, kit.GFX908, kit.GFX942}
	} else if seed >= firstLaterSeed {
		targets = []kit.Target{kit.GFX1100W32, kit.GFX1200W32, kit.GFX1150W64, kit.GFX1200W64, kit.GFX1100W64}
	}
	return randomBuild{targets[batch%uint64(len(targets))], levels[batch%uint64(len(levels))]}
}

func (b randomBuild) flags() []string {
	flags := []string{"-x", "cl", "-cl-std=CL1.2", "-cl-no-stdinc", "-nogpulib", "-target", "amdgcn-amd-amdhsa", "-mcpu=" + b.target.Arch.String(), b.level, "-c"}
	if b.target.Wave == 64 {
		flags = append(flags, "-mwavefrontsize64")
	}
	return flags
}

// compileRandom compiles source with clang, and returns the path of the result.
func compileRandom(t *testing.T, source string, flags ...string) (string, error) {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out")
	if *randomCache != "" {
		out = filepath.Join(*randomCache, fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, flags, source))))
		if _, err := os.Stat(out); err == nil {
			return out, nil
		}
	}
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "clang-22", "clang"), append(flags, "-w", "-o", out, "-")...)
	cmd.Stdin = strings.NewReader(source)
	if log, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%v: %w\n%.2000s", cmd, err, log)
	}
	return out, nil
}

// runOnHost returns each kernel's output followed by its totals. Undefined behaviour stops the program.
func runOnHost(t *testing.T, kernels []*randomc.Kernel) [][]uint32 {
	t.Helper()
	path, err := compileRandom(t, randomc.Source(kernels...), "-x", "c", "-O0", "-fsanitize=undefined", "-fsanitize-trap=all")
	if err != nil {
		t.Fatal(err)
	}
	var input []uint32
	for _, k := range kernels {
		input = slices.Concat(input, k.Args[:], k.Input)
	}
	cmd := exec.CommandContext(t.Context(), path)
	cmd.Stdin = bytes.NewReader(kit.Bytes(input))
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("on the host: %v; the source is in %s", err, keepRandom(t, kernels...))
	}
	var results [][]uint32
	words := kit.Words(output)
	for _, k := range kernels {
		n := randomc.Groups*k.Lanes*randomc.LaneWords + randomc.TotalWords
		results, words = append(results, words[:n]), words[n:]
	}
	return results
}

// keepRandom writes the source where it outlives the test.
func keepRandom(t *testing.T, kernels ...*randomc.Kernel) string {
	t.Helper()
	file, err := os.CreateTemp("", "wavelift-"+kernels[0].Name+"-*.cl") //nolint:usetesting // The file is for reading after the test.
	if err != nil {
		t.Fatal(err)
	}
	header := "// clang " + strings.Join(randomBuildOf(kernels[0].Seed).flags(), " ") + "\n"
	if _, err := file.WriteString(header + randomc.Source(kernels...)); err != nil {
		t.Error(err)
	}
	if err := file.Close(); err != nil {
		t.Error(err)
	}
	return file.Name()
}

// checkRandom runs a kernel on the device, and returns the wave model
// that it ran under and how it differs from the host.
func checkRandom(t *testing.T, k *randomc.Kernel, p *program.Program, o translate.Options, want []uint32) (reflection.WaveModel, error) {
	t.Helper()
	outcome, err := kit.Dispatch(t, p, &runner.Job{
		Grid: [3]uint32{randomc.Groups * k.Lanes}, Group: [3]uint32{k.Lanes},
		Buffers: []runner.Buffer{
			{Name: "in", Data: kit.Bytes(k.Input)},
			{Name: "out", Size: 4 * uint64(len(want)-randomc.TotalWords)},
			{Name: "totals", Size: 4 * randomc.TotalWords},
		},
		Args: []runner.Arg{{Buffer: "in"}, {Buffer: "out"}, {Buffer: "totals"}, runner.Scalar(k.Args[0]), runner.Scalar(k.Args[1])},
	}, o)
	if err != nil {
		return o.Model, err
	}
	model := outcome.Reflection.Wave.Model
	t.Logf("seed %d, %d instructions, %v as %v, %v: the driver took %v", k.Seed,
		outcome.Reflection.Instructions, o.Model, model, o.Addressing, outcome.CompileTime.Round(time.Millisecond))
	first, wrong := 0, 0
	got := slices.Concat(outcome.Buffers["out"], outcome.Buffers["totals"])
	for i := range slices.Backward(want) {
		if got[i] != want[i] {
			first, wrong = i, wrong+1
		}
	}
	if wrong == 0 {
		return model, nil
	}
	return model, fmt.Errorf("%d of %d words differ; word %d of lane %d is %#x, but should be %#x",
		wrong, len(want), first%randomc.LaneWords, first/randomc.LaneWords, got[first], want[first])
}

// miscompiled lists the seeds for which clang 22 is known to make wrong code. A translation is then held to what that code does, if it ends.
var miscompiled = []uint64{1482, 1487, 2221, 2289, 2584, 2928}

// runInLockstep returns what the machine code of a kernel gives, without the translator.
func runInLockstep(k *randomc.Kernel, p *program.Program, words int) ([]uint32, error) {
	results := make([]byte, 4*words)
	totals := 4 * (words - randomc.TotalWords)
	err := lockstep.RunKernel(p, randomc.Groups, k.Lanes, [][]byte{kit.Bytes(k.Input), results[:totals], results[totals:]}, k.Args[:])
	return kit.Words(results), err
}

func tryRandom(t *testing.T, kernels []*randomc.Kernel) {
	t.Helper()
	build := randomBuildOf(kernels[0].Seed)
	object, err := compileRandom(t, randomc.Source(kernels...), build.flags()...)
	if err != nil {
		t.Fatalf("%v\nthe source is in %s", err, keepRandom(t, kernels...))
	}
	for i, want := range runOnHost(t, kernels) {
		k := kernels[i]
		entry, err := load.One(load.File(object, load.Options{}), k.Name, "")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := runInLockstep(k, entry.Program, len(want)); err != nil || !slices.Equal(got, want) {
			report := t.Errorf
			if slices.Contains(miscompiled, k.Seed) {
				report = t.Logf
			}
			report("seed %d, %v %s: the machine code itself differs from the source (%v)", k.Seed, build.target, build.level, err)
			if want = got; err != nil {
				continue
			}
		}
		var faults []string
		tried := map[reflection.WaveModel]bool{}
		for n, model := range kit.Models() {
			if tried[model] || !strings.Contains(*randomModels, string(model)) {
				continue
			}
			// The page table makes every access longer, so it is used for one run in three.
			o := translate.Options{Model: model, Addressing: reflection.Direct}
			if k.Seed%3 == uint64(n) {
				o.Addressing = reflection.Paged
			}
			taken, err := checkRandom(t, k, entry.Program, o, want)
			if tried[taken] = true; err != nil {
				faults = append(faults, fmt.Sprintf("model %v as %v, %v: %v", model, taken, o.Addressing, err))
			}
		}
		if len(faults) > 0 {
			t.Errorf("seed %d, %v %s, source in %s:\n%s", k.Seed, build.target, build.level, keepRandom(t, k), strings.Join(faults, "\n"))
		}
	}
}

// TestRandomKernels compares random C kernels, compiled for AMD and translated, with the same source run on the host.
func TestRandomKernels(t *testing.T) {
	t.Parallel()
	trySeeds(t, *randomFirst, *randomCount)
}

// TestRandomLaterKernels has a quarter as many kernels, for the later architectures.
func TestRandomLaterKernels(t *testing.T) {
	t.Parallel()
	trySeeds(t, firstLaterSeed+*randomFirst, *randomCount/4)
}

// TestRandomCDNAKernels has an eighth as many.
func TestRandomCDNAKernels(t *testing.T) {
	t.Parallel()
	trySeeds(t, firstCDNASeed+*randomFirst, *randomCount/8)
}

func trySeeds(t *testing.T, first, count uint64) {
	t.Helper()
	for seed, end := first, first+count; seed < end; {
		var kernels []*randomc.Kernel
		for batch := seed / randomBatch; seed < end && seed/randomBatch == batch; seed++ {
			kernels = append(kernels, randomc.New(seed))
		}
		t.Run(fmt.Sprintf("%d-%d", kernels[0].Seed, seed-1), func(t *testing.T) {
			t.Parallel()
			tryRandom(t, kernels)
		})
	}
}
