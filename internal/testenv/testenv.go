// Package testenv finds what tests need from the machine and the repository.
//
// A missing tool skips a test on a developer's machine and fails it when the
// environment has CI=true, so that CI cannot pass by testing nothing.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Tool returns the path of the first of the named programs that is on PATH.
// When none is, it calls [Skip].
func Tool(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Skip(tb, "%s is not on PATH; `make test` installs it", strings.Join(names, " or "))
	return ""
}

// Skip skips the test for the given reason, or fails it when CI=true.
func Skip(tb testing.TB, format string, args ...any) {
	tb.Helper()
	reason := fmt.Sprintf(format, args...)
	if os.Getenv("CI") == "true" {
		tb.Fatalf("cannot skip with CI=true: %s", reason)
		return
	}
	tb.Skipf("skipped: %s", reason)
}

// Testdata returns an absolute path under the repository's testdata folder.
func Testdata(elem ...string) string {
	return filepath.Join(Root(), "testdata", filepath.Join(elem...))
}

// Root returns the absolute path of the folder that holds go.mod.
func Root() string { return root() }

// start is read before any test can change the working directory.
var start, _ = os.Getwd()

var root = sync.OnceValue(func() string {
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return start
})
