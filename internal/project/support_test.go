package project

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wavelift/wavelift/internal/testenv"
)

const module = "github.com/wavelift/wavelift"

// shell runs commands in a folder, with some variables added to the environment.
type shell struct {
	dir string
	env []string
}

func (s shell) run(t *testing.T, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Stderr, command.WaitDelay = s.dir, &stderr, time.Second
	command.Env = append(command.Environ(), s.env...)
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func inRoot() shell { return shell{dir: testenv.Root()} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

// sources lists the files that git does not ignore. It looks at each, so that
// the go command runs the test again when one changes.
func sources(t *testing.T) []string {
	testenv.Tool(t, "git")
	if _, err := os.Stat(filepath.Join(testenv.Root(), ".git")); err != nil {
		testenv.Skip(t, "this is no git checkout")
	}
	var names []string
	for name := range strings.SplitSeq(inRoot().run(t, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		if info, err := os.Stat(filepath.Join(testenv.Root(), name)); err == nil && info.Mode().IsRegular() {
			names = append(names, name)
		}
	}
	return names
}

// checkout returns a new repository whose one commit holds the working tree.
func checkout(t *testing.T) shell {
	s := shell{dir: t.TempDir()}
	for _, name := range sources(t) {
		info, err := os.Stat(filepath.Join(testenv.Root(), name))
		must(t, err)
		must(t, os.MkdirAll(filepath.Join(s.dir, filepath.Dir(name)), 0o777))
		must(t, os.WriteFile(filepath.Join(s.dir, name), []byte(read(t, testenv.Root(), name)), info.Mode()))
	}
	// A fixed date gives the same files the same version, which the build cache then knows.
	s.env = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		s.env = append(s.env, role+"_NAME=test", role+"_EMAIL=test@invalid", role+"_DATE=2000-01-01T00:00:00Z")
	}
	s.run(t, "git", "init", "-q", "-b", "main")
	s.run(t, "git", "add", "-A")
	s.run(t, "git", "commit", "-q", "-m", "Hold the working tree")
	s.env = nil
	return s
}

// offline is the environment of a go command that finds this module in a
// repository, finds the others in the module cache, and reaches no network.
func offline(t *testing.T, repository string) []string {
	inRoot().run(t, "go", "list", "-deps", "./cmd/wavelift") // fills the module cache
	downloads := filepath.Join(inRoot().run(t, "go", "env", "GOMODCACHE"), "cache", "download")
	instead := "url.file://" + filepath.ToSlash(repository) + ".insteadOf"
	return []string{
		"CGO_ENABLED=0", "GOFLAGS=-modcacherw -trimpath", "GOWORK=off", "GOSUMDB=off", "GOMODCACHE=" + t.TempDir(),
		"GOPROXY=file://" + filepath.ToSlash(downloads), "GONOPROXY=" + module,
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=" + instead, "GIT_CONFIG_VALUE_0=https://" + module,
		"GIT_CONFIG_KEY_1=" + instead, "GIT_CONFIG_VALUE_1=https://" + module + ".git",
	}
}
