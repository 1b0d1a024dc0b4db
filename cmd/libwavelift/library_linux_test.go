package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wavelift/wavelift/cmd/libwavelift/internal/call"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/spirv"
)

// library is what `make lib` has left under a prefix.
type library struct{ prefix string }

func TestLibrary(t *testing.T) {
	for _, tool := range []string{"make", "cc", "c++", "pkg-config"} {
		testenv.Tool(t, tool)
	}
	// The go command runs a test again only if it has seen it look at a file that changed.
	for _, folder := range []string{".", "cmake", "thin", "example", "example/triangle", "testdata", testenv.Root()} {
		if _, err := os.ReadDir(folder); err != nil {
			t.Fatal(err)
		}
	}
	l := library{t.TempDir()}
	l.succeed(t, "make", "-C", testenv.Root(), "lib", "PREFIX="+l.prefix, "VERSION=v0.1.2")
	if version := l.succeed(t, "pkg-config", "--modversion", "wavelift"); version != "0.1.2" {
		t.Errorf("pkg-config gives the version %q", version)
	}
	shared := l.succeed(t, "pkg-config", "--cflags", "--libs", "wavelift")
	static := strings.Replace(l.succeed(t, "pkg-config", "--static", "--cflags", "--libs", "wavelift"), "-lwavelift", "-l:libwavelift.a", 1)

	t.Run("example/shared", func(t *testing.T) { l.example(t, l.compile(t, "cc -std=c99 -pedantic example/translate.c "+shared)) })
	t.Run("example/static", func(t *testing.T) {
		// With another prefix, the shared library cannot be found.
		library{t.TempDir()}.example(t, l.compile(t, "cc example/translate.c "+static))
	})
	t.Run("example/c++", func(t *testing.T) { l.example(t, l.compile(t, "c++ -pedantic -x c++ example/translate.c "+shared)) })
	t.Run("calls", func(t *testing.T) { l.pass(t, l.compile(t, "cc testdata/calls.c -lm "+shared)) })
	t.Run("linking starts nothing", func(t *testing.T) {
		host := l.compile(t, "cc testdata/start.c -lm "+shared)
		for run := range 20 {
			l.pass(t, host, []string{"init", "translate", "threads", "fiber"}[run%4])
		}
	})
	t.Run("no core", func(t *testing.T) { l.withoutCore(t, l.compile(t, "cc testdata/start.c -lm "+shared)) })
	t.Run("released header", func(t *testing.T) {
		l.example(t, l.compile(t, "cc -Itestdata/released example/translate.c "+shared))
	})
	t.Run("typed", func(t *testing.T) {
		l.pass(t, l.compile(t, "cc -std=c11 -pedantic testdata/typed.c "+shared), t.TempDir())
	})
	t.Run("typed/static", func(t *testing.T) { l.pass(t, l.compile(t, "cc testdata/typed.c "+static), t.TempDir()) })
	t.Run("plan", func(t *testing.T) { l.plan(t, l.compile(t, "cc -std=c11 -pedantic testdata/plan.c "+shared)) })
	t.Run("triangle", l.triangle)
	t.Run("device", func(t *testing.T) { l.device(t, shared) })
	t.Run("huge program", func(t *testing.T) { l.pass(t, l.compile(t, "cc testdata/huge.c "+shared)) })
	t.Run("signals", func(t *testing.T) {
		host := l.compile(t, "cc testdata/signals.c -ldl "+l.succeed(t, "pkg-config", "--cflags", "wavelift"))
		l.pass(t, host, "libwavelift.so", "before")
		l.pass(t, host, "libwavelift.so", "after")
	})
}

func (l library) run(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	defer cancel()
	var out, log bytes.Buffer
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stdout, command.Stderr = &out, &log
	command.Env = append(os.Environ(), "PKG_CONFIG_PATH="+filepath.Join(l.prefix, "lib", "pkgconfig"), "LD_LIBRARY_PATH="+filepath.Join(l.prefix, "lib"))
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return out.String(), log.String(), command.ProcessState.ExitCode()
}

func (l library) succeed(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, status := l.run(t, args...)
	if status != 0 {
		t.Fatalf("%s: status %d\n%s%s", args, status, stdout, stderr)
	}
	return strings.TrimSpace(stdout)
}

func (l library) pass(t *testing.T, args ...string) {
	t.Helper()
	if out := l.succeed(t, args...); out != "passed" {
		t.Errorf("%s printed %q", args, out)
	}
}

func (l library) compile(t *testing.T, line string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	l.succeed(t, append(strings.Fields(line), "-Wall", "-Wextra", "-Werror", "-pthread", "-o", program)...)
	return program
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// withoutCore runs a host against copies of the shared library that have nothing, or something else, beside them.
func (l library) withoutCore(t *testing.T, host string) {
	thin := read(t, filepath.Join(l.prefix, "lib", "libwavelift.so.0"))
	for want, files := range map[string]map[string][]byte{
		"cannot load libwavelift-core.so, which must lie beside the library": {"libwavelift.so.0": thin},
		"libwavelift-core.so is no build of wavelift":                        {"libwavelift.so.0": thin, "libwavelift-core.so": thin},
		"libwavelift-core.so is v0.1.2, but the library beside it is v0.1.3": {
			"libwavelift.so.0":    bytes.ReplaceAll(thin, []byte("v0.1.2"), []byte("v0.1.3")),
			"libwavelift-core.so": read(t, filepath.Join(l.prefix, "lib", "libwavelift-core.so")),
		},
	} {
		copied := library{t.TempDir()}
		if err := os.Mkdir(filepath.Join(copied.prefix, "lib"), 0o777); err != nil {
			t.Fatal(err)
		}
		for name, data := range files {
			if err := os.WriteFile(filepath.Join(copied.prefix, "lib", name), data, 0o777); err != nil {
				t.Fatal(err)
			}
		}
		if out := copied.succeed(t, host, "no core"); !strings.Contains(out, want) {
			t.Errorf("the message is %q, want %q", out, want)
		}
	}
}

// example holds the program's output to that of the same call in Go.
func (l library) example(t *testing.T, program string) {
	stem, dir := testenv.Testdata("shaders", "store", "gfx1030", "histogram.compute.gfx1030"), t.TempDir()
	module, folder := filepath.Join(dir, "out.spv"), filepath.Join(dir, "store")
	stdout, stderr, status := l.run(t, program, stem+".bin", stem+".json", module, folder)
	if status != 0 || !strings.Contains(stderr, "wavelift v0.1.2: 8 threads got the same") {
		t.Fatalf("status %d\n%s", status, stderr)
	}
	request := call.Request{Code: read(t, stem+".bin"), Context: string(read(t, stem+".json")), Options: `{"addressing": "paged"}`}
	want, err := request.Translate()
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(read(t, module), spirv.Bytes(want.Words)) || stdout != want.Reflection+"\n" {
		t.Errorf("the module or its reflection differs from Go's:\n%s%s", stdout, want.Reflection)
	}
	s, err := store.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	if keys, err := s.Keys(); err != nil || len(keys) != 1 || !strings.Contains(stderr, "kept as "+string(keys[0])) {
		t.Errorf("the store has %v (%v), and the example said\n%s", keys, err, stderr)
	}

	bad := filepath.Join(dir, "bad.bin")
	if err := os.WriteFile(bad, append([]byte("\xff\xff\xff\xff"), request.Code...), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, stderr, status := l.run(t, program, bad, stem+".json", module); status != 1 || !strings.Contains(stderr, "refused at 0x0, .long 0xffffffff: ") {
		t.Errorf("a refusal gives status %d and\n%s", status, stderr)
	}
}
