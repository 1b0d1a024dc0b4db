// Package testdevice gives tests a Vulkan device, and GLSL to run beside translations.
package testdevice

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/validate"
	"github.com/wavelift/wavelift/validate/runner"
)

var open = sync.OnceValues(func() (*runner.Runner, error) { return runner.Open(runner.Config{}) })

var openRobust = sync.OnceValues(func() (*runner.Runner, error) { return runner.Open(runner.Config{Robust: true}) })

// Runner returns the runner that all tests of a process share. It validates
// every module, if there is a validator. Without a device whose results can be
// trusted, it calls [testenv.Skip].
func Runner(t testing.TB) *runner.Runner {
	t.Helper()
	return trusted(t, open)
}

// Robust is [Runner] with robust access to buffers and images turned on.
func Robust(t testing.TB) *runner.Runner {
	t.Helper()
	return trusted(t, openRobust)
}

func trusted(t testing.TB, open func() (*runner.Runner, error)) *runner.Runner {
	t.Helper()
	r, err := open()
	if err != nil {
		testenv.Skip(t, "%v; `make test` installs lavapipe", err)
	}
	if reason := r.Info().Unfit; reason != "" {
		testenv.Skip(t, "%s; `make test` installs a newer lavapipe", reason)
	}
	if _, err := validate.Find().Path(); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("modules would run unvalidated: %v", err)
	}
	return r
}

// Compile compiles a GLSL file for Vulkan 1.3, with further arguments for glslang.
func Compile(t testing.TB, path string, args ...string) []uint32 {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.spv")
	args = append([]string{"--target-env", "vulkan1.3", "-o", out, path}, args...)
	if log, err := exec.Command(testenv.Tool(t, "glslang", "glslangValidator"), args...).CombinedOutput(); err != nil {
		t.Fatalf("glslang: %v\n%s", err, log)
	}
	data, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	words := make([]uint32, len(data)/4)
	if _, err := binary.Decode(data, binary.LittleEndian, words); err != nil {
		t.Fatal(err)
	}
	return words
}
