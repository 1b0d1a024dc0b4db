package load_test

import (
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/load"
)

var le = binary.LittleEndian

var withZstd = load.Options{Zstd: func(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}}

// llvm runs one of LLVM's tools and gives what it printed.
func llvm(t testing.TB, tool string, args ...string) string {
	out, err := exec.Command(testenv.Tool(t, tool+"-22", tool), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, out)
	}
	return string(out)
}

// build runs one of LLVM's tools and gives the path of its output.
func build(t testing.TB, tool string, args ...string) string {
	out := filepath.Join(t.TempDir(), "built")
	llvm(t, tool, append(args, "-o", out)...)
	return out
}

func assemble(t testing.TB, cpu, source string, args ...string) string {
	return build(t, "llvm-mc", append(args, "-triple=amdgcn-amd-amdhsa", "-mcpu="+cpu, "-filetype=obj", source)...)
}

func read(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t testing.TB, dir, name, content string) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func saxpy(target string) string { return testenv.Testdata("kernels", "saxpy", target+".hsaco") }

func one(t testing.TB, path, name string, o load.Options) load.Entry {
	t.Helper()
	e, err := load.One(load.File(path, o), name, "")
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return e
}

// found lists a file's entries in sorted order, marking those with an error.
func found(path string, o load.Options) string {
	var list []string
	for e := range load.File(path, o) {
		text := e.Target + "/" + e.Name
		if e.Err != nil {
			text += "!"
		}
		list = append(list, text)
	}
	slices.Sort(list)
	return strings.Join(list, " ")
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
