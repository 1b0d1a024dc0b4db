package device

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
)

// translated returns the modules of a target's shaders that the device can run, by name, and the number of all.
func translated(t *testing.T, target string, o translate.Options) (modules map[string]*translate.Result, all int) {
	paths, err := filepath.Glob(stored(target + "/*." + target + ".bin"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no shaders for %s: %v", target, err)
	}
	modules = map[string]*translate.Result{}
	for _, path := range paths {
		result, err := translate.Translate(shader(t, path), o)
		if err == nil {
			modules[filepath.Base(path)] = result
		} else if _, refused := errors.AsType[*translate.RefusedError](err); !refused {
			t.Errorf("%s: %v", path, err)
		}
	}
	return modules, len(paths)
}

func TestTheReadmeSaysWhatEachProfileCanRun(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile(filepath.Join(testenv.Root(), "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range profile.All() {
		o := translate.Options{Device: p.Device}
		old, allOld := translated(t, "gfx700", o)
		recent, allRecent := translated(t, "gfx1030", o)
		_, row, _ := strings.Cut(string(readme), "| `"+p.Name+"` ")
		row, _, _ = strings.Cut(row, "\n")
		if want := fmt.Sprintf("| %d of %d | %d of %d |", len(old), allOld, len(recent), allRecent); !strings.Contains(row, want) {
			t.Errorf("the README's row for %s lacks %q", p.Name, want)
		}
		if p.Name != "minimal" && 100*len(old) < 95*allOld {
			t.Errorf("only %d of %d gfx700 shaders translate for %s", len(old), allOld, p.Name)
		}
	}
}

// olderRejections has what a SPIRV-Cross says that is older than any MoltenVK with Vulkan 1.3, and the feature that brings it on.
var olderRejections = map[string]reflection.Feature{
	"No backing variable for atomic operation": reflection.BufferDeviceAddress,
	"binding_stride != 0":                      reflection.RuntimeDescriptorArray,
}

// TestModulesForMoltenVKBecomeMSL converts them as MoltenVK does, with argument buffers.
func TestModulesForMoltenVKBecomeMSL(t *testing.T) {
	t.Parallel()
	tool := testenv.Tool(t, "spirv-cross")
	// Arrays of descriptors without a size came with this flag. An older version takes this for bad usage, and prints all its flags.
	help, _ := exec.CommandContext(t.Context(), tool, "--help-msl").CombinedOutput()
	older := !bytes.Contains(help, []byte("--msl-runtime-array-rich-descriptor"))
	for target, addressing := range map[string]reflection.Addressing{"gfx700": reflection.Paged, "gfx1030": reflection.Direct} {
		modules, _ := translated(t, target, translate.Options{Device: with(t, "moltenvk"), Addressing: addressing})
		converted := 0
		for name, module := range modules {
			cross := exec.CommandContext(t.Context(), tool, "-", "--msl", "--msl-version", "30000",
				"--msl-argument-buffers", "--msl-argument-buffer-tier", "1", "--msl-device-argument-buffer", "0")
			cross.Stdin = bytes.NewReader(spirv.Bytes(module.Words))
			out, err := cross.CombinedOutput()
			excused := false
			for message, feature := range olderRejections {
				excused = excused || older && bytes.Contains(out, []byte(message)) && slices.Contains(module.Reflection.Features, feature)
			}
			switch {
			case err == nil && bytes.Contains(out, []byte(" main0(")) && !bytes.Contains(out, []byte("unimplemented")):
				converted++
			case !excused:
				t.Errorf("%s: %v\n%.2000s", name, err, out)
			}
		}
		if t.Logf("%s: %d of %d converted", target, converted, len(modules)); 2*converted < len(modules) {
			t.Errorf("%s: only %d of %d modules were converted", target, converted, len(modules))
		}
	}
}
