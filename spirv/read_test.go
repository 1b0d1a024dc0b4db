package spirv_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/spirv"
)

func TestWords(t *testing.T) {
	words := raw()
	little := spirv.Bytes(words)
	big := slices.Clone(little)
	for word := range slices.Chunk(big, 4) {
		slices.Reverse(word)
	}
	if !bytes.HasPrefix(little, []byte{3, 2, 0x23, 7}) {
		t.Errorf("the file starts % x", little[:4])
	}
	for _, data := range [][]byte{little, big} {
		if got, err := spirv.Words(data); err != nil || !slices.Equal(got, words) {
			t.Errorf("got %x, %v", got, err)
		}
	}
	for want, data := range map[string][]byte{
		"whole number of words": little[:len(little)-1],
		"header alone":          little[:8],
		"not a SPIR-V module":   []byte("#version 450\n"),
	} {
		if _, err := spirv.Words(data); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func run(t *testing.T, name string, args ...string) string {
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, out)
	}
	return string(out)
}

// comparableLines drops the literals that spirv-dis shows by type or by name.
func comparableLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		f := strings.Fields(line)
		switch {
		case len(f) > 4 && (f[2] == "OpConstant" || f[2] == "OpSpecConstant"):
			f = f[:4]
		case len(f) > 5 && f[2] == "OpExtInst":
			f = slices.Delete(f, 5, 6)
		}
		lines = append(lines, strings.Join(f, " "))
	}
	return lines
}

func TestGlslangModules(t *testing.T) {
	glslang, dis := testenv.Tool(t, "glslang", "glslangValidator"), testenv.Tool(t, "spirv-dis")
	sources, err := filepath.Glob(testenv.Testdata("shaders", "src", "*.[cfv][ore]??"))
	if err != nil || len(sources) == 0 {
		t.Fatalf("no shaders: %v", err)
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "out.spv")
			load := func(flags ...string) []uint32 {
				run(t, glslang, append(flags, "--target-env", "vulkan1.3", "-o", path, source)...)
				data, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				words, err := spirv.Words(data)
				if err != nil {
					t.Fatal(err)
				}
				if err := spirv.Check(words); err != nil {
					t.Errorf("%v: %v", flags, err)
				}
				return words
			}
			load("-gVS") // with debug information, from a non-semantic set
			words := load()
			m := parse(t, words)
			want := run(t, dis, "--raw-id", "--no-header", "--no-color", path)
			if diff := cmp.Diff(comparableLines(want), comparableLines(m.String())); diff != "" {
				t.Errorf("spirv-dis reads it otherwise: %s", diff)
			}

			// Acceptance means something only if the same module fails once damaged.
			void := find(m, spirv.OpTypeVoid)[0].Offset
			if spirv.Check(slices.Delete(words, void, void+2)) == nil {
				t.Error("Check accepts the module without its OpTypeVoid")
			}
		})
	}
}
