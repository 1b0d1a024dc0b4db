package translate_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/corpus"
	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// debugged validates a program's module with debug information, and returns it with its source.
func debugged(t *testing.T, p *program.Program) (*spirv.Module, []string) {
	t.Helper()
	result, err := kit.Validate(t, p, translate.Options{Debug: true})
	if err != nil {
		t.Fatal(err)
	}
	module, err := spirv.Parse(result.Words)
	if err != nil {
		t.Fatal(err)
	}
	var source strings.Builder
	for _, in := range module.Instructions {
		if in.Op == spirv.OpSource || in.Op == spirv.OpSourceContinued {
			source.WriteString(in.Operands[len(in.Operands)-1].Text())
		}
	}
	lines := strings.Split(strings.TrimSuffix(source.String(), "\n"), "\n")
	if len(lines) != result.Reflection.Instructions {
		t.Fatalf("the source has %d lines for %d instructions", len(lines), result.Reflection.Instructions)
	}
	return module, lines
}

func programAt(t *testing.T, path ...string) *program.Program {
	t.Helper()
	e, err := load.One(load.File(testenv.Testdata(path...), load.Options{}), "", "")
	if err != nil {
		t.Fatal(err)
	}
	return e.Program
}

func TestDebugLinesNameTheGuestInstruction(t *testing.T) {
	t.Parallel()
	module, source := debugged(t, programAt(t, "kernels", "saxpy", "gfx1030.hsaco"))
	names, from, stores, products := map[spirv.ID]string{}, "", 0, 0
	for _, in := range module.Instructions {
		switch in.Op {
		case spirv.OpName:
			names[spirv.ID(in.Operands[0].Words[0])] = in.Operands[1].Text()
		case spirv.OpLine:
			from = source[in.Operands[1].Words[0]-1]
		case spirv.OpNoLine, spirv.OpLabel:
			from = ""
		case spirv.OpStore:
			if stores++; !strings.Contains(from, ": global_store_dword ") {
				t.Errorf("%v comes from %q", in, from)
			}
		case spirv.OpExtInst:
			var offset uint32
			if _, err := fmt.Sscanf(from, "0x%x: v_fmac_f32", &offset); err == nil && names[in.Result] == fmt.Sprintf("v_fmac_f32_e32_at_%x", offset) {
				products++
			}
		}
	}
	if stores != 1 || products != 1 {
		t.Errorf("%d stores and %d named products, want one of each:\n%v", stores, products, module)
	}
}

func TestDebugTakesAnyNameAndLength(t *testing.T) {
	t.Parallel()
	nop, end := []byte{0, 0, 0x80, 0xbf}, []byte{0, 0, 0x81, 0xbf}
	p := kit.GFX700.Raw(append(bytes.Repeat(nop, 20_000), end...))
	p.Name = "a\x00\xff" + strings.Repeat("é", 200_000)
	if _, source := debugged(t, p); source[20_000] != "0x13880: s_endpgm" {
		t.Errorf("the last line is %q", source[20_000])
	}
}

func TestDebugAddsOnlyDebugInformation(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"blur.compute", "forward.pixel", "bindless.pixel", "forward.primitive"} {
		p := programAt(t, "shaders", "store", "gfx1030", name+".gfx1030.bin")
		result, err := translate.Translate(p, translate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		plain, err := spirv.Parse(result.Words)
		if err != nil {
			t.Fatal(err)
		}
		module, _ := debugged(t, p)
		added := []spirv.Op{spirv.OpString, spirv.OpSource, spirv.OpSourceContinued, spirv.OpName, spirv.OpLine, spirv.OpNoLine}
		rest := slices.DeleteFunc(module.Instructions, func(in spirv.Instruction) bool { return slices.Contains(added, in.Op) })
		if !slices.EqualFunc(plain.Instructions, rest, func(a, b spirv.Instruction) bool {
			return a.Op == b.Op && (a.Result == 0 || a.Result+1 == b.Result)
		}) {
			t.Errorf("%s: the code differs with debug information", name)
		}
	}
}

func TestDebugModulesRun(t *testing.T) {
	t.Parallel()
	device := testdevice.Runner(t)
	kernels, err := corpus.Kernels(testenv.Testdata("kernels"))
	if err != nil {
		t.Fatal(err)
	}
	ran := 0
	for _, k := range kernels {
		if k.Name != "ballot_compact" && k.Name != "irreducible" && k.Name != "calls" {
			continue
		}
		p := programAt(t, "kernels", k.Name, "gfx1030w64.hsaco")
		job, err := k.Job()
		if err != nil {
			t.Fatal(err)
		}
		for _, model := range []reflection.WaveModel{reflection.Auto, reflection.Whole} {
			result, err := device.Run(t.Context(), p, job, translate.Options{Model: model, Debug: true})
			if ran++; err == nil {
				err = k.Check(job, isa.Wave64, result.Buffers)
			}
			if err != nil {
				t.Errorf("%s, %s: %v", k.Name, model, err)
			}
		}
	}
	if ran != 6 {
		t.Errorf("ran %d cases, want 6", ran)
	}
}

func TestDumpDrawsTheFlowGraph(t *testing.T) {
	t.Parallel()
	dot := testenv.Tool(t, "dot")
	for kernel, wants := range map[string][]string{
		"saxpy":        {"edge b0 b1 ", "s_cbranch_execz", " taken ", "s_endpgm", ": exit"},
		"nested_loops": {" dashed "},
	} {
		var graph []byte
		_, err := translate.Translate(programAt(t, "kernels", kernel, "gfx1030.hsaco"), translate.Options{Dump: func(name string, text []byte) {
			if name == "00-flow.dot" {
				graph = text
			}
		}})
		if err != nil {
			t.Fatal(err)
		}
		command := exec.Command(dot, "-Tplain")
		command.Stdin = bytes.NewReader(graph)
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("dot: %v\n%s", err, out)
		}
		drawing := strings.ReplaceAll(string(out), "\\\n", "")
		for _, want := range wants {
			if !strings.Contains(drawing, want) {
				t.Errorf("%s: the drawing lacks %q:\n%s", kernel, want, drawing)
			}
		}
	}
}
