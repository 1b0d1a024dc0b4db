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

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/census"
	"github.com/wavelift/wavelift/validate/runner"
)

// translated returns the modules of a target's shaders that the device can run, by name.
func translated(t *testing.T, target string, o translate.Options) map[string]*translate.Result {
	paths, err := filepath.Glob(stored(target + "/*." + target + ".bin"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no shaders for %s: %v", target, err)
	}
	modules := map[string]*translate.Result{}
	for _, path := range paths {
		result, err := translate.Translate(shader(t, path), o)
		if err == nil {
			modules[filepath.Base(path)] = result
		} else if _, refused := errors.AsType[*translate.RefusedError](err); !refused {
			t.Errorf("%s: %v", path, err)
		}
	}
	return modules
}

func TestTheReadmeSaysWhatEachProfileCanRun(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile(filepath.Join(testenv.Root(), "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range profile.All() {
		want := "|"
		for _, target := range []string{"gfx700", "gfx1030"} {
			s, err := census.Run(t.Context(), []string{stored(target)}, census.Config{Translate: translate.Options{Device: p.Device}})
			if err != nil {
				t.Fatal(err)
			}
			if want += fmt.Sprintf(" %d of %d |", s.Translated, s.Programs); p.Name != "minimal" && 100*s.Translated < 95*s.Programs {
				t.Errorf("only %d of %d %s shaders translate for %s", s.Translated, s.Programs, target, p.Name)
			}
		}
		_, row, _ := strings.Cut(string(readme), "| `"+p.Name+"` ")
		row, _, _ = strings.Cut(row, "\n")
		if !strings.Contains(row, want) {
			t.Errorf("the README's row for %s lacks %q", p.Name, want)
		}
	}
}

// TestNullImagesWithoutNullDescriptors reads each kind of image through a descriptor of zeros, on a device that is held back.
func TestNullImagesWithoutNullDescriptors(t *testing.T) {
	t.Parallel()
	testdevice.Runner(t)
	r, err := runner.Open(runner.Config{Profile: new(with(t, "moltenvk"))})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if d := r.Info().Device; slices.Contains(d.Features, reflection.NullDescriptor) || d.WithoutSubgroups&translate.StageCompute == 0 || d.GatherOffsets[1] != 7 {
		t.Fatalf("the device is not held back: %+v", d)
	}
	reads := []string{
		"image_sample_lz v[4:7], v[8:9], s[4:11], s[12:15] dmask:15 dim:SQ_RSRC_IMG_2D",
		"image_sample_lz v[4:7], v[8:10], s[4:11], s[12:15] dmask:15 dim:SQ_RSRC_IMG_CUBE",
		"image_sample_c_lz v[4:7], v[8:10], s[4:11], s[12:15] dmask:15 dim:SQ_RSRC_IMG_2D",
		"image_load v[4:7], v[8:10], s[4:11] dmask:15 dim:SQ_RSRC_IMG_3D",
		"image_load v[4:7], v[8:10], s[4:11] dmask:15 dim:SQ_RSRC_IMG_2D_MSAA",
		"image_load_mip v[4:7], v[8:10], s[4:11] dmask:15 dim:SQ_RSRC_IMG_2D glc",
		"image_atomic_add v4, v[8:9], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D glc",
	}
	text := "v_mov_b32 v8, 0\nv_mov_b32 v9, 0\nv_mov_b32 v10, 0\n"
	for i, read := range reads {
		text += fmt.Sprintf("%s\nglobal_store_dwordx4 v8, v[4:7], s[0:1] offset:%d\n", read, 16*i)
	}
	job := &runner.Job{
		Grid: [3]uint32{1, 1, 1}, Group: [3]uint32{1, 1, 1}, Args: []runner.Arg{{Buffer: "out"}},
		Buffers: []runner.Buffer{{Name: "out", Data: bytes.Repeat([]byte{0xee}, 16*len(reads))}},
	}
	result, err := r.Run(t.Context(), kit.GFX1030W32.Assemble(t, text+"s_endpgm", kit.Group(1, 1, 1)), job, translate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, read := range reads {
		if got := [4]uint32(kit.Words(result.Buffers["out"])[4*i:]); got != [4]uint32{} {
			t.Errorf("%s gave %#x, want zeros", read, got)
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
		modules := translated(t, target, translate.Options{Device: with(t, "moltenvk"), Addressing: addressing})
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
