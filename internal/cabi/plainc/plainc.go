//go:build linux

// Package plainc lets tests call the C library's functions for each draw. Those need no core, so it builds them alone.
package plainc

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/wavelift/wavelift/internal/cabi"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Descriptor is a wavelift_descriptor.
type Descriptor = [8]uint32

// Library is the loaded functions, and the memory of what is passed to them.
type Library struct {
	*cabi.Writer
	handle uintptr
}

// Build compiles and loads the functions, with any further files or flags. Outside
// a benchmark, undefined behaviour stops the test. So does any use of the core, the heap or a lock.
func Build(tb testing.TB, more ...string) Library {
	tb.Helper()
	folder, library := filepath.Join(testenv.Root(), "cmd", "libwavelift"), filepath.Join(tb.TempDir(), "draw.so")
	// The go command runs a test again only if it has seen it look at a file that changed.
	if _, err := os.ReadDir(folder); err != nil {
		tb.Fatal(err)
	}
	args := []string{"-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2", "-fPIC", "-shared", "-I", folder, "-o", library}
	if _, timed := tb.(*testing.B); !timed {
		args = append(args, "-O1", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error")
	}
	args = append(args, "-Wl,--no-undefined,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=pthread_mutex_lock")
	for _, name := range []string{"trace.c", "fits.c", "tables.c", "decode.c"} {
		args = append(args, filepath.Join(folder, name))
	}
	if out, err := exec.CommandContext(tb.Context(), testenv.Tool(tb, "cc"), append(args, more...)...).CombinedOutput(); err != nil {
		tb.Fatalf("%v\n%s", err, out)
	}
	handle, err := purego.Dlopen(library, purego.RTLD_NOW)
	if err != nil {
		tb.Fatal(err)
	}
	return Library{cabi.NewWriter(), handle}
}

// Bind sets a variable of a function's type to the C function with a name.
func (l Library) Bind(function any, name string) { purego.RegisterLibFunc(function, l.handle, name) }

// Reflection writes a reflection, and each of its bindings once more.
func (l Library) Reflection(r *reflection.Reflection) (whole cabi.Address, bindings []cabi.Address) {
	for i := range r.Bindings {
		bindings = append(bindings, l.ReflectionBinding(&r.Bindings[i]))
	}
	return l.ReflectionReflection(r), bindings
}
