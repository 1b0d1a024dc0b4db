package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/wavelift/wavelift/internal/corpus"
	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/validate"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"wavelift": main}) }

// Scripts are sorted into folders by what they need from the machine.

func TestCommands(t *testing.T) { runScripts(t, "testdata/plain") }

func TestCommandsWithValidator(t *testing.T) {
	needValidator(t)
	testenv.Tool(t, "sh")
	runScripts(t, "testdata/validator")
}

func TestCommandsWithDevice(t *testing.T) {
	needValidator(t)
	if !testdevice.Runner(t).Info().Software {
		t.Skip("a script runs an endless kernel, which would hang a real GPU")
	}
	testenv.Tool(t, "clang-22")
	runScripts(t, "testdata/device")
}

func TestCommandsWithLLVM(t *testing.T) {
	testenv.Tool(t, "clang-offload-bundler-22")
	testenv.Tool(t, "llvm-mc-22")
	runScripts(t, "testdata/llvm")
}

func needValidator(t *testing.T) {
	if _, err := validate.Find().Path(); err != nil {
		testenv.Skip(t, "%v", err)
	}
}

func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir:   dir,
		Setup: setUp,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"status": wantStatus, "cut": cutFile, "near": wantNear},
	})
}

func setUp(env *testscript.Env) error {
	for _, variable := range os.Environ() {
		for _, prefix := range []string{"VK_", "LP_", "WAVELIFT_", "VULKAN_SDK=", "LD_LIBRARY_PATH="} {
			if strings.HasPrefix(variable, prefix) {
				env.Vars = append(env.Vars, variable)
			}
		}
	}
	validator, _ := validate.Find().Path()
	env.Setenv("SPIRV_VAL", validator)
	env.Setenv("MESA_SHADER_CACHE_DISABLE", "true")
	env.Setenv("KERNELS", testenv.Testdata("kernels"))
	env.Setenv("SHADERS", testenv.Testdata("shaders", "store"))
	return nil
}

// wantStatus is "status N ARG...": wavelift must exit with status N.
func wantStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	switch err := ts.Exec("wavelift", args[1:]...).(type) { //nolint:errorlint // Exec does not wrap.
	case nil:
	case interface{ ExitCode() int }:
		got = strconv.Itoa(err.ExitCode())
	default:
		ts.Check(err)
	}
	if got != args[0] {
		ts.Fatalf("the exit status is %s, want %s", got, args[0])
	}
}

// cutFile is "cut FROM BYTES TO": it copies the start of a file.
func cutFile(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[0])[:size]), 0o666))
}

// wantNear is "near GOT WANT BOUND": two files of 32-bit floats must agree.
func wantNear(ts *testscript.TestScript, _ bool, args []string) {
	bound, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	ts.Check(corpus.Compare([]byte(ts.ReadFile(args[0])), []byte(ts.ReadFile(args[1])), "f32", corpus.Tolerance{Abs: bound}))
}
