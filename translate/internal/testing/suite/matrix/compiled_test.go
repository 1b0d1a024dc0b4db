package matrix

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

func compile(t *testing.T, tg kit.Target, flags ...string) *program.Program {
	object := filepath.Join(t.TempDir(), "product.o")
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "clang-22", "clang"), slices.Concat(flags, []string{
		"-cl-std=CL1.2", "-cl-no-stdinc", "-nogpulib", "-target", "amdgcn-amd-amdhsa", "-mcpu=" + tg.Arch.String(), "-O3", "-c", "-o", object, "testdata/product.cl",
	})...)
	if log, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, log)
	}
	entry, err := load.One(load.File(object, load.Options{}), "product", "")
	if err != nil {
		t.Fatal(err)
	}
	return entry.Program
}

// TestCompiledProducts holds a product that is written with each family's builtins to the host's.
func TestCompiledProducts(t *testing.T) {
	t.Parallel()
	const size, terms = 32, 64
	r := rand.New(rand.NewPCG(*matrixSeed, 0))
	var factors [2][size * terms]uint32
	for i := range 2 * size * terms {
		factors[i%2][i/2] = math.Float32bits(float32(r.IntN(9) - 4))
	}
	want := make([]uint32, size*size)
	for i := range want {
		var sum float32
		for k := range terms {
			sum += math.Float32frombits(factors[0][i/size*terms+k]) * math.Float32frombits(factors[1][i%size*terms+k])
		}
		want[i] = math.Float32bits(sum)
	}
	for n, tg := range append(testenv.Sample(t, 4, []kit.Target{kit.GFX908, kit.GFX90A, kit.GFX1100W32, kit.GFX1200W32}), kit.GFX942) {
		models := []reflection.WaveModel{reflection.Auto, reflection.Whole}
		if !testenv.Exhaustive() {
			models = models[n%2:][:1]
		}
		for _, model := range models {
			t.Run(fmt.Sprintf("%v/%s", tg, model), func(t *testing.T) {
				t.Parallel()
				var flags []string
				if tg == kit.GFX942 {
					flags = []string{"-mllvm", "-amdgpu-kernarg-preload-count=4"}
				}
				p := compile(t, tg, flags...)
				if preloads := p.Context.UserSGPRs > p.Kernel.UserSGPRs.Count(); tg == kit.GFX942 && !preloads {
					t.Error("the kernel preloads no arguments")
				}
				out, err := kit.Dispatch(t, p, &runner.Job{
					Grid: [3]uint32{uint32(tg.Wave)}, Group: [3]uint32{uint32(tg.Wave)},
					Buffers: []runner.Buffer{{Name: "A", Data: kit.Bytes(factors[0][:])}, {Name: "B", Data: kit.Bytes(factors[1][:])}, {Name: "D", Size: 4 * size * size}},
					Args:    []runner.Arg{{Buffer: "A"}, {Buffer: "B"}, {Buffer: "D"}, runner.Scalar(uint32(terms))},
				}, translate.Options{Model: model, Addressing: reflection.Direct})
				if err != nil {
					t.Fatal(err)
				}
				if !slices.Equal(out.Buffers["D"], want) {
					t.Errorf("got %#x..., want %#x...", out.Buffers["D"][:size], want[:size])
				}
			})
		}
	}
}

// An accumulation register is written under EXEC, is apart from the VGPR of its number, lives through a loop, and reaches memory.
func TestAccumulationRegisters(t *testing.T) {
	t.Parallel()
	p := kit.GFX90A.Assemble(t, `
		v_and_b32 v0, 63, v0
		v_lshlrev_b32 v1, 3, v0
		global_load_dwordx2 a[254:255], v1, s[0:1]
		v_mov_b32 v255, 9
		s_mov_b32 s8, 0
	again:
		v_cmp_lt_u32 vcc, s8, v0
		s_and_saveexec_b64 s[10:11], vcc
		v_accvgpr_read_b32 v2, a255
		v_add_u32 v2, v2, v255
		v_accvgpr_write_b32 a1, v2
		v_accvgpr_mov_b32 a255, a1
		s_mov_b64 exec, s[10:11]
		s_add_u32 s8, s8, 1
		s_cmp_lt_u32 s8, s2
		s_cbranch_scc1 again
		ds_write_b64 v1, a[254:255]
		ds_read_b64 a[2:3], v1
		global_store_dwordx2 v1, a[2:3], s[0:1]
		s_endpgm`, kit.LDS(512))
	const turns = 20
	var words, want []uint32
	for lane := range uint32(64) {
		words, want = append(words, lane, 1000*lane), append(want, lane, 1000*lane+9*min(lane, turns))
	}
	kit.EachModel(t, func(t *testing.T, o translate.Options) {
		out := kit.Run(t, p, kit.Job{Buffers: []kit.Buffer{{Name: "data", Words: words}}, UserData: []uint32{turns}, Options: o})
		if got := out.Buffers["data"]; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

// The warning names the accumulation register, and not the VGPR of its number.
func TestUnloadedAccumulator(t *testing.T) {
	t.Parallel()
	result, err := translate.Translate(kit.GFX942.Assemble(t, "global_store_dword v0, a0, s[0:1]\ns_endpgm"), translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(result.Reflection.Warnings, func(w reflection.Warning) bool { return strings.Contains(w.Message, "uses a0,") }) {
		t.Errorf("got %v", result.Reflection.Warnings)
	}
}
