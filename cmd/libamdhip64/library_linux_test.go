package main

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
)

// work holds what the tests build, each thing once.
var work string

func TestMain(m *testing.M) {
	var err error
	if work, err = os.MkdirTemp("", "hip"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(work) //nolint:errcheck // It is temporary.
	m.Run()
}

var built sync.Map

// build runs a command in the repository's root, unless it has been run for that file of the work folder. It gives the file's path.
func build(t testing.TB, name string, command ...string) string {
	t.Helper()
	once, _ := built.LoadOrStore(name, sync.OnceValue(func() error {
		c := exec.Command(command[0], command[1:]...)
		c.Dir = testenv.Root()
		if out, err := c.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w\n%s", command, err, out)
		}
		return nil
	}))
	if err := once.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(work, name)
}

func ourLibraries(t testing.TB) string {
	testenv.Tool(t, "cc")
	return build(t, "lib", testenv.Tool(t, "make"), "hip", "PREFIX="+work)
}

// realLibrary finds AMD's runtime of a major version, which the programs are linked against but never load.
func realLibrary(t testing.TB, major int) string {
	found, _ := filepath.Glob(map[int]string{5: "/usr/lib/*/libamdhip64.so.5", 6: os.Getenv("WAVELIFT_ROCM6") + "/lib/libamdhip64.so.6"}[major])
	if _, err := os.Stat("/usr/include/hip/hip_runtime.h"); err != nil || len(found) == 0 {
		testenv.Skip(t, "AMD's libamdhip64.so.%d or its headers are missing; `make test` installs them", major)
	}
	return found[0]
}

// compile builds a file of the testdata folder with the real headers.
func compile(t testing.TB, name, source string, flags ...string) string {
	testenv.Tool(t, "clang++-22")
	realLibrary(t, 5)
	const folder = "cmd/libamdhip64/testdata/"
	return build(t, name, append([]string{folder + "compile", "-std=c++17", "-O2", folder + source, "-o", filepath.Join(work, name)}, flags...)...)
}

func programObject(t testing.TB) string {
	return compile(t, "program.o", "program/main.hip", "-c", "-Xarch_host", "-O0", "--offload-arch=gfx900", "--offload-arch=gfx1030")
}

func program(t testing.TB, major int) string {
	name := fmt.Sprint("program", major)
	return build(t, name, "clang++-22", programObject(t), realLibrary(t, major), "-Wl,--allow-shlib-undefined", "-o", filepath.Join(work, name))
}

// bundle is the program's fat binary as a file.
func bundle(t testing.TB) string {
	return build(t, "bundle", testenv.Tool(t, "objcopy"), "-O", "binary", "--only-section=.hip_fatbin", program(t, 5), filepath.Join(work, "bundle"))
}

type output struct{ stdout, stderr string }

// run runs a program on our runtime, and fails unless it succeeds. Arguments of the form NAME=value set its environment.
func run(t testing.TB, program string, args ...string) output {
	t.Helper()
	testdevice.Runner(t)
	// Building may take longer than a program may.
	env := append(os.Environ(), "LD_LIBRARY_PATH="+ourLibraries(t), "WAVELIFT_HIP_CACHE_MB=0")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	c := exec.CommandContext(ctx, program)
	// The validation layer from conda-forge needs a newer C++ library than the one that a program would load first.
	if newer, _ := filepath.Glob(strings.Split(os.Getenv("VK_LAYER_PATH"), ":")[0] + "/../lib/libstdc++.so.6"); newer != nil {
		env = append(env, "LD_PRELOAD="+newer[0])
	}
	for _, arg := range args {
		if strings.Contains(arg, "=") {
			env = append(env, arg)
		} else {
			c.Args = append(c.Args, arg)
		}
	}
	var stdout, stderr bytes.Buffer
	c.Env, c.Stdout, c.Stderr = env, &stdout, &stderr
	if err := c.Run(); err != nil {
		t.Fatalf("%v: %v\n%s%s", args, err, &stdout, &stderr)
	}
	return output{stdout.String(), stderr.String()}
}

// want checks all of the standard output, and that standard error matches each pattern exactly once.
func (o output) want(t testing.TB, stdout string, patterns ...string) {
	t.Helper()
	if o.stdout != stdout {
		t.Errorf("it printed %q, want %q", o.stdout, stdout)
	}
	for _, pattern := range patterns {
		if n := len(regexp.MustCompile(pattern).FindAllString(o.stderr, -1)); n != 1 {
			t.Errorf("standard error matches %q %d times:\n%s", pattern, n, o.stderr)
		}
	}
}

// exports gives a library's functions as NAME@VERSION, and apart those that are only stand-ins.
func exports(t *testing.T, path string) (all, weak []string) {
	f, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	symbols, err := f.DynamicSymbols()
	soname, nameErr := f.DynString(elf.DT_SONAME)
	if err := errors.Join(err, nameErr, f.Close()); err != nil || !slices.Equal(soname, []string{filepath.Base(path)}) {
		t.Fatalf("%s is named %v: %v", path, soname, err)
	}
	for _, s := range symbols {
		if s.Section == elf.SHN_UNDEF || elf.ST_TYPE(s.Info) != elf.STT_FUNC {
			continue
		}
		if all = append(all, s.Name+"@"+s.Version); elf.ST_BIND(s.Info) == elf.STB_WEAK {
			weak = append(weak, s.Name)
		}
	}
	return all, weak
}

func TestEverySymbolHasTheRealVersion(t *testing.T) {
	real5, _ := exports(t, realLibrary(t, 5))
	real6, _ := exports(t, realLibrary(t, 6))
	want := slices.Compact(slices.Sorted(slices.Values(slices.Concat(real5, real6))))
	for _, name := range []string{"libamdhip64.so.5", "libamdhip64.so.6"} {
		got, _ := exports(t, filepath.Join(ourLibraries(t), name))
		if slices.Sort(got); !slices.Equal(got, want) || !slices.Contains(got, "hipMalloc@hip_4.2") {
			t.Errorf("%s exports %d symbols, and the real libraries %d:\n%v\n%v", name, len(got), len(want), got, want)
		}
	}
}

func TestThePageListsWhatIsSupported(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", "hip.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, list, _ := strings.Cut(string(page), "\n## Entry points\n")
	list, _, _ = strings.Cut(list, "\n### ")
	listed := map[string]bool{}
	for _, m := range regexp.MustCompile("`(_*(?:hip|gnu)\\w+)`").FindAllStringSubmatch(list, -1) {
		listed[m[1]] = true
	}
	all, weak := exports(t, filepath.Join(ourLibraries(t), "libamdhip64.so.6"))
	textOnly := []string{"amd_dbgapi_get_build_name", "amd_dbgapi_get_git_hash", "hipApiName", "hipGetCmdName", "hiprtcGetErrorString"}
	variant := regexp.MustCompile(`^_Z\d+(hip[A-Za-z]+Kernel)P18.*$|^(\w+?)(?:_spt|_v2|R0000|R0600)*$`)
	for _, symbol := range all {
		name, _, _ := strings.Cut(symbol, "@")
		parts := variant.FindStringSubmatch(name)
		if supported := !slices.Contains(weak, name) && !slices.Contains(textOnly, name); supported != listed[cmp.Or(parts[1], parts[2])] {
			t.Errorf("%s is supported: %t, but docs/hip.md says otherwise", name, supported)
		}
	}
}
