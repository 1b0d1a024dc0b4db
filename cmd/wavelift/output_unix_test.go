//go:build unix

package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

const moduleMagic = "\x03\x02\x23\x07"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func translateSaxpy(args ...string) *exec.Cmd {
	return exec.Command("wavelift", append([]string{"translate", testenv.Testdata("kernels", "saxpy", "gfx1030.hsaco"), "--group-size", "64"}, args...)...)
}

func wantFailure(t *testing.T, c *exec.Cmd, want string) {
	t.Helper()
	var log bytes.Buffer
	c.Stderr = &log
	if err := c.Run(); c.ProcessState.ExitCode() != int(statusBadInput) || strings.Count(log.String(), want) != 1 {
		t.Errorf("%v: %v: %s\nwant status 2 and, once, %q", c.Args, err, &log, want)
	}
}

func TestOutputKeepsItsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	for _, mode := range []fs.FileMode{0o600, 0o777} {
		check(t, os.WriteFile(path, nil, mode), os.Chmod(path, mode), translateSaxpy("-o", path).Run())
		if info := must(os.Stat(path)); info.Mode() != mode || info.Size() == 0 {
			t.Errorf("a file of mode %v has become %v, with %d bytes", mode, info.Mode(), info.Size())
		}
	}
}

func TestReadOnlyOutputStays(t *testing.T) {
	dir := t.TempDir()
	path, link, other := filepath.Join(dir, "00-flow.dot"), filepath.Join(dir, "link"), filepath.Join(dir, "other")
	check(t, os.WriteFile(path, []byte("kept"), 0o444), os.Symlink(path, link))
	for _, args := range [][]string{{"-o", path}, {"-o", link}, {"-o", other, "--reflect", path}, {"--html", path}, {"--dump", dir}} {
		wantFailure(t, translateSaxpy(args...), "it is read-only")
	}
	if left := must(os.ReadDir(dir)); string(must(os.ReadFile(path))) != "kept" || len(left) != 2 {
		t.Errorf("the folder has changed: %v", left)
	}
}

func TestOutputFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	check(t, os.MkdirAll(in("a/b"), 0o777), os.Symlink("a/b", in("folder")), os.Symlink("../new", in("a/b/link")), os.Symlink("loop", in("loop")))
	// The first turn makes the file that the link names, and the second replaces it.
	for range 2 {
		check(t, translateSaxpy("-o", in("folder/link")).Run())
		if !bytes.HasPrefix(must(os.ReadFile(in("a/new"))), []byte(moduleMagic)) || must(os.Readlink(in("a/b/link"))) != "../new" {
			t.Error("the link was not followed")
		}
		check(t, os.Truncate(in("a/new"), 0))
	}
	wantFailure(t, translateSaxpy("-o", in("folder/link"), "--reflect", in("a/new")), "named for two outputs")
	wantFailure(t, translateSaxpy("-o", in("loop")), "too many levels")
}

func TestOutputToStandardOutputByName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	check(t, os.WriteFile(path, []byte("before"), 0o666))
	log, c := must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)), translateSaxpy("-o", "/dev/stdout", "--reflect", os.DevNull)
	c.Stdout = log
	check(t, c.Run(), log.Close())
	if got, want := must(os.ReadFile(path)), must(translateSaxpy("-o", "-").Output()); string(got) != "before"+string(want) {
		t.Errorf("the file has %d bytes, want its own 6 and the module's %d", len(got), len(want))
	}
}

func TestFailedStandardOutputIsAFailure(t *testing.T) {
	unwritable, saxpy := must(os.Open(os.DevNull)), testenv.Testdata("kernels", "saxpy", "gfx1030.hsaco")
	for _, args := range [][]string{
		{"translate", saxpy}, {"translate", saxpy, "-o", "-"}, {"disasm", saxpy}, {"census", saxpy}, {"census", saxpy, "--json"},
		{"coverage", "--arch", "ps4"}, {"--version"}, {"completion", "bash"}, {"help", "run"},
	} {
		c := exec.Command("wavelift", args...)
		c.Stdout = unwritable
		wantFailure(t, c, "cannot write standard output")
	}
	check(t, unwritable.Close())
}

// The compiler here tells the test that it runs, by opening a pipe, and waits for that to close.
func TestInterruptLeavesNoTemporaryFile(t *testing.T) {
	tools, temporary := t.TempDir(), t.TempDir()
	pipe := filepath.Join(tools, "pipe")
	check(t, syscall.Mkfifo(pipe, 0o666), os.WriteFile(filepath.Join(tools, "glslang"), []byte("#!/bin/sh\nread line <"+pipe), 0o777))
	c := exec.Command("wavelift", "roundtrip", testenv.Testdata("shaders", "src"), testenv.Testdata("shaders", "store", "gfx700"), "--only", "blur", "--compile", tools)
	c.Env = append(os.Environ(), "PATH="+tools, "TMPDIR="+temporary)
	check(t, c.Start())
	compiler := must(os.OpenFile(pipe, os.O_WRONLY, 0))
	before := must(os.ReadDir(temporary))
	check(t, c.Process.Signal(syscall.SIGTERM))
	if err := c.Wait(); err == nil || !strings.Contains(err.Error(), "terminated") {
		t.Errorf("the command ended with %v, want the signal", err)
	}
	if after := must(os.ReadDir(temporary)); len(before) != 1 || len(after) != 0 {
		t.Errorf("the temporary folder held %v, and still holds %v", before, after)
	}
	check(t, compiler.Close())
}
