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

// A pool lends each test a runner, so that parallel tests do not wait for one driver to compile.
type pool struct {
	config runner.Config
	mu     sync.Mutex
	free   []*runner.Runner
	lent   map[testing.TB]*runner.Runner
}

var plain, robust = pool{}, pool{config: runner.Config{Robust: true}}

func (p *pool) lend(t testing.TB) (*runner.Runner, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r := p.lent[t]; r != nil {
		return r, nil
	}
	if len(p.free) == 0 {
		r, err := runner.Open(p.config)
		if err != nil {
			return nil, err
		}
		p.free = append(p.free, r)
	}
	if p.lent == nil {
		p.lent = map[testing.TB]*runner.Runner{}
	}
	p.lent[t], p.free = p.free[len(p.free)-1], p.free[:len(p.free)-1]
	t.Cleanup(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.free = append(p.free, p.lent[t])
		delete(p.lent, t)
	})
	return p.lent[t], nil
}

// Runner returns a runner that is the test's until it ends. It validates every
// module, if there is a validator. Without a device whose results can be
// trusted, it calls [testenv.Skip].
func Runner(t testing.TB) *runner.Runner {
	t.Helper()
	return trusted(t, &plain)
}

// Robust is [Runner] with robust access to buffers and images turned on.
func Robust(t testing.TB) *runner.Runner {
	t.Helper()
	return trusted(t, &robust)
}

func trusted(t testing.TB, from *pool) *runner.Runner {
	t.Helper()
	r, err := from.lend(t)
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

// NeedLayer calls [testenv.Skip] unless devices run under Khronos' validation layer.
// Under it, a job fails if the layer reports an error or a warning.
func NeedLayer(t testing.TB) {
	t.Helper()
	if os.Getenv("WAVELIFT_VALIDATION_LAYER") == "" {
		testenv.Skip(t, "the validation layer is off; `make test` installs it and turns it on")
	}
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
