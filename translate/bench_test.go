package translate_test

import (
	"encoding/binary"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// measure translates the programs over and over, and reports the cost of each guest instruction in nanoseconds.
func measure(b *testing.B, programs []corpusKernel) float64 {
	testenv.WithoutSelfChecks(b)
	var instructions, words float64
	round := func() {
		instructions, words = 0, 0
		for _, p := range programs {
			result, err := translate.Translate(p.program, p.options)
			if err != nil {
				b.Fatalf("%s: %v", p.name, err)
			}
			instructions, words = instructions+float64(result.Reflection.Instructions), words+float64(len(result.Words))
		}
	}
	var start, cold, warm runtime.MemStats
	runtime.GC() // two collections empty the pool
	runtime.GC()
	runtime.ReadMemStats(&start)
	round()
	runtime.ReadMemStats(&cold)
	for b.Loop() {
		round()
	}
	runtime.ReadMemStats(&warm)
	each, allocations := float64(b.Elapsed().Nanoseconds())/float64(b.N)/instructions, float64(warm.Mallocs-cold.Mallocs)/float64(b.N)
	b.ReportMetric(each, "ns/inst")
	b.ReportMetric(words/instructions, "words/inst")
	b.ReportMetric(allocations/instructions, "allocs/inst")
	b.ReportMetric(allocations/float64(len(programs)), "allocs/program")
	b.ReportMetric(float64(cold.TotalAlloc-start.TotalAlloc)/instructions, "cold-B/inst")
	return each
}

// BenchmarkKernels covers the kernels that make no use of the wave.
func BenchmarkKernels(b *testing.B) {
	var programs []corpusKernel
	for _, k := range corpusKernels(b, "gfx1030", "gfx1030w64", "gfx1013w64") {
		if k.tier == "lane" {
			programs = append(programs, k)
		}
	}
	measure(b, programs)
}

// BenchmarkShaders also gives the time as a multiple of llvm-mc's for disassembling the same code.
// The bound cases use Options.BindBuffers, and the uniform one Options.Buffers.
func BenchmarkShaders(b *testing.B) {
	for _, name := range []string{"gfx900", "gfx900-bound", "gfx900-uniform", "gfx1030", "gfx1030-bound"} {
		b.Run(name, func(b *testing.B) {
			arch, way, _ := strings.Cut(name, "-")
			o := map[string]translate.Options{"bound": {BindBuffers: true}, "uniform": {Buffers: reflection.Uniform}}[way]
			programs := corpusShaders(b, arch, o)
			b.ReportMetric(measure(b, programs)/yardstick(b, arch, programs), "×llvm-mc")
		})
	}
}

// BenchmarkSmallShaders shows the fixed cost of a program: it compares the time for an instruction in small and in large ones.
func BenchmarkSmallShaders(b *testing.B) {
	const most, least = 39, 401
	var small, large []corpusKernel
	for _, k := range corpusShaders(b, "gfx900", translate.Options{}) {
		switch result, err := translate.Translate(k.program, k.options); {
		case err != nil:
			b.Fatal(err)
		case result.Reflection.Instructions <= most:
			small = append(small, k)
		case result.Reflection.Instructions >= least:
			large = append(large, k)
		}
	}
	var each float64
	b.Run("large", func(b *testing.B) { each = measure(b, large) })
	b.Run("small", func(b *testing.B) { b.ReportMetric(measure(b, small)/each, "×large") })
}

// yardstick returns llvm-mc's user and system time for each instruction, in nanoseconds.
func yardstick(b *testing.B, arch string, programs []corpusKernel) float64 {
	const copies = 20 // over 200,000 instructions
	var text strings.Builder
	for _, p := range programs {
		for code := p.program.Image[:p.program.CodeBytes]; len(code) >= 4; code = code[4:] {
			w := binary.LittleEndian.Uint32(code)
			fmt.Fprintf(&text, "0x%02x 0x%02x 0x%02x 0x%02x\n", w&0xff, w>>8&0xff, w>>16&0xff, w>>24)
		}
	}
	cmd := exec.CommandContext(b.Context(), testenv.Tool(b, "llvm-mc-22", "llvm-mc"),
		"-disassemble", "-triple=amdgcn", "-mcpu="+arch, "-mattr=+wavefrontsize64")
	cmd.Stdin = strings.NewReader(strings.Repeat(text.String(), copies))
	listing, err := cmd.Output()
	if err != nil {
		b.Fatal(err)
	}
	spent := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return float64(spent/time.Nanosecond) / float64(strings.Count(string(listing), "\n"))
}

// BenchmarkScaling shows how the cost of an instruction grows with the program.
func BenchmarkScaling(b *testing.B) {
	for _, shape := range programShapes {
		var smallest float64
		for _, n := range []int{1000, 10_000, 100_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				each := measure(b, []corpusKernel{{name: shape.name, program: shapedProgram(b, shape.write(n))}})
				if smallest == 0 {
					smallest = each
				}
				b.ReportMetric(each/smallest, "×smallest")
			})
		}
	}
}
