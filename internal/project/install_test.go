package project

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/corpus"
	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
)

// runsAKernel tries a build of the command in an empty folder, on the saxpy in a folder of kernels.
func runsAKernel(t *testing.T, wavelift, kernels string) {
	t.Helper()
	testdevice.Runner(t)
	s, saxpy := shell{dir: t.TempDir()}, filepath.Join(kernels, "saxpy")
	if out := s.run(t, wavelift, "translate", filepath.Join(saxpy, "gfx1030.hsaco"), "-o", "saxpy.spv"); !strings.HasPrefix(read(t, s.dir, "saxpy.spv"), "\x03\x02\x23\x07") {
		t.Errorf("translate wrote no module: %s", out)
	}
	s.run(t, wavelift, "run", filepath.Join(saxpy, "gfx1030.hsaco"), "--job", filepath.Join(saxpy, "job.json"), "--out", "out")
	all, err := corpus.Kernels(kernels)
	must(t, err)
	for _, k := range all {
		if k.Name == "saxpy" {
			must(t, corpus.Compare([]byte(read(t, s.dir, "out", "y.bin")), []byte(read(t, saxpy, "y.expected.bin")), "f32", k.Outputs["y"].Tolerance))
			return
		}
	}
	t.Errorf("%s has no saxpy", kernels)
}

func TestFromGit(t *testing.T) {
	repository := checkout(t)
	repository.run(t, "git", "tag", "v0.1.2")
	env := offline(t, repository.dir)

	t.Run("go install", func(t *testing.T) {
		s, bin := shell{t.TempDir(), env}, t.TempDir()
		s.run(t, "env", "GOBIN="+bin, "go", "install", module+"/cmd/wavelift@latest")
		if version := s.run(t, filepath.Join(bin, "wavelift"), "--version"); !strings.HasPrefix(version, "wavelift v0.1.2 ") {
			t.Errorf("the version is %q", version)
		}
		runsAKernel(t, filepath.Join(bin, "wavelift"), testenv.Testdata("kernels"))
	})

	t.Run("separate module", func(t *testing.T) {
		s := shell{t.TempDir(), env}
		must(t, os.CopyFS(s.dir, os.DirFS("testdata/user")))
		s.run(t, "go", "mod", "init", "user")
		s.run(t, "go", "get", module+"@v0.1.2")
		if out := s.run(t, "go", "run", ".", testenv.Testdata("kernels", "saxpy", "gfx700.hsaco")); out != "SPIR-V 1.6 for gfx700" {
			t.Errorf("it printed %q", out)
		}
	})
}

func TestReleaseArchive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("make dist needs a Unix shell")
	}
	testenv.Tool(t, "make")
	repository, s := checkout(t), shell{dir: t.TempDir()}
	repository.run(t, "git", "tag", "v0.1.2")
	repository.run(t, "make", "dist", "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "DIST="+s.dir)
	name := "wavelift-v0.1.2-" + runtime.GOOS + "-" + runtime.GOARCH
	if got, want := read(t, s.dir, "SHA256SUMS"), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(read(t, s.dir, name+".tar.gz"))), name); got != want {
		t.Errorf("SHA256SUMS is %q, want %q", got, want)
	}
	s.run(t, "tar", "-xzf", name+".tar.gz")
	if notices := read(t, s.dir, name, "NOTICES"); !strings.Contains(notices, "==== github.com/spf13/cobra") || !strings.Contains(notices, "Apache License") {
		t.Error("the notices lack cobra's licence")
	}
	wavelift := filepath.Join(s.dir, name, "wavelift")
	if version := s.run(t, wavelift, "--version"); !strings.HasPrefix(version, "wavelift v0.1.2 ") {
		t.Errorf("the version is %q", version)
	}
	runsAKernel(t, wavelift, filepath.Join(s.dir, name, "testdata", "kernels"))
	for _, library := range []string{"libamdhip64.so.5", "libamdhip64.so.6"} {
		if runtime.GOOS == "linux" && !strings.Contains(read(t, s.dir, name, "hip", "lib", library), "v0.1.2") {
			t.Errorf("%s is not of this release", library)
		}
	}
}
