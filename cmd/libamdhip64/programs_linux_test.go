package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

func TestProgramsCheckThemselves(t *testing.T) {
	t.Parallel()
	all := []string{"properties", "errors", "halves", "launches", "modules", "copies", "driver_copies", "shared_pointers", "order", "timing", "queries", "threads", "variables"}
	t.Run("HIP 5", func(t *testing.T) { run(t, program(t, 5), append(all, "MODULE="+bundle(t))...) })
	t.Run("HIP 6", func(t *testing.T) {
		run(t, program(t, 6), "properties", "properties6", "driver_copies", "shared_pointers", "order", "variables")
	})
	t.Run("wave64", func(t *testing.T) {
		run(t, program(t, 5), "launches", "variables", "malloc", "WAVELIFT_HIP_ARCH=gfx900")
	})
	t.Run("checked", func(t *testing.T) {
		run(t, program(t, 5), "launches", "copies", "shared_pointers", "variables", "WAVELIFT_HIP_CHECK=1")
	})
}

func TestCompressedModule(t *testing.T) {
	t.Parallel()
	const target = "--targets=hipv4-amdgcn-amd-amdhsa--gfx1030"
	bundler, object, packed := testenv.Tool(t, "clang-offload-bundler-22"), filepath.Join(work, "object"), filepath.Join(work, "packed")
	build(t, "object", bundler, "--type=o", "--unbundle", target, "--input="+bundle(t), "--output="+object)
	build(t, "packed", bundler, "--type=bc", "--compress", target, "--input="+object, "--output="+packed)
	for _, module := range []string{object, packed} {
		run(t, program(t, 5), "modules", "MODULE="+module)
	}
}

func TestPresentedArchitecture(t *testing.T) {
	t.Parallel()
	p := program(t, 5)
	run(t, p, "target").want(t, "gfx1030 10.3 32 32 hipSuccess\n")
	run(t, p, "target", "WAVELIFT_HIP_ARCH=gfx900").want(t, "gfx900 9.0 64 64 hipSuccess\n")
	run(t, p, "target", "WAVELIFT_HIP_ARCH=gfx803").want(t, "gfx803 8.0 64 0 hipErrorNoBinaryForGpu\n", `ARCH is gfx803, but the program has code for \[gfx1030 gfx900\]`)
	run(t, p, "no_device", "WAVELIFT_HIP_ARCH=gfx9000").want(t, "", `WAVELIFT_HIP_ARCH: unknown architecture "gfx9000"`)
	run(t, p, "no_device", "WAVELIFT_DEVICE=absent").want(t, "", `no usable device matches "absent"`)
}

func TestFaultsNameTheKernel(t *testing.T) {
	t.Parallel()
	p := program(t, 5)
	run(t, p, "assertion", "trap", "refusal", "unsupported").want(t, "hipErrorAssert\nhipErrorLaunchFailure\nhipErrorNotSupported\n",
		"(?m)^\\S*faults.h:3: void expects_less.*: Device-side assertion `p\\[threadIdx.x\\] < N' failed.$",
		`kernel void expects_less<1>\(int const\*\): an assertion failed: .* \(hipErrorAssert\)`,
		`kernel traps\(int const\*\): a wave ended in a trap at offset 0x\w+: s_trap 2`,
		`kernel untranslated\(int\*\) is refused: offset 0x\w+: s_rfe_b64`,
		`hipGraphCreate is not supported`)

	run(t, p, "fork").want(t, "", `a child of fork cannot use the device that its parent opened.* \(hipErrorNotInitialized\)`)

	out := run(t, p, "wild", "WAVELIFT_HIP_CHECK=1")
	expected := regexp.MustCompile(`(?s)expect (a write to \w+).*expect (a read of \w+)`).FindStringSubmatch(out.stderr)
	out.want(t, "hipErrorIllegalAddress\nhipErrorIllegalAddress\n",
		`kernel pokes\(int\*, long\): `+expected[1]+`, which is in no allocation, 24 bytes past the end of the 4096 at`, `kernel peeks.*: `+expected[2]+`,`)
}

func TestKernelsPrint(t *testing.T) {
	t.Parallel()
	out := run(t, program(t, 5), "printf", "many_print", "exit_while_running")
	parts := regexp.MustCompile(`(?s)^device\n(.*)host\n(.*?)((?:thread \d+\n)+)(.*)$`).FindStringSubmatch(out.stdout)
	if parts == nil || parts[1] != parts[2] || parts[4] != parts[2] || strings.Count(parts[2], "\n") != 4 {
		t.Fatalf("the kernel, the host and the kernel again should print the same:\n%s", out.stdout)
	}
	var want []string
	for id := range 160 {
		if id%3 != 0 {
			want = append(want, fmt.Sprintf("thread %d\n", id))
		}
	}
	if got := slices.Sorted(strings.Lines(parts[3])); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the threads printed %q", got)
	}
}

// With the library's own hostcall, or with its lanes in step, a driver takes a minute over such a kernel.
func TestPrintingLeavesTheLanesAlone(t *testing.T) {
	t.Parallel()
	module := compile(t, "hello", "hello.hip", "-DWITHOUT_HEADERS", "-nogpuinc", "--cuda-device-only", "-c", "--offload-arch=gfx900", "--offload-arch=gfx1030")
	for _, arch := range []string{"gfx900", "gfx1030"} {
		out := run(t, program(t, 5), "hello", "MODULE="+module, "WAVELIFT_HIP_ARCH="+arch, "WAVELIFT_HIP_LOG=all")
		out.stdout = strings.Join(slices.Sorted(strings.Lines(out.stdout)), "")
		out.want(t, "hello from 0\nhello from 1\n", "kernel hello: translated, for "+arch+".* the lane model")
	}
}

func TestKernelsAllocate(t *testing.T) {
	t.Parallel()
	run(t, program(t, 5), "malloc").want(t, "", "warning: malloc returns null in a kernel")
	for _, variant := range []string{"ONLY", "SECOND"} {
		out := run(t, compile(t, variant, "constants.hip", "-D"+variant, "--offload-arch=gfx1030", "-lamdhip64"))
		out.want(t, "hipSuccess\nhipErrorAssert\n",
			`kernel checks.*: an assertion failed: \S*constants.hip:13: void checks\(int \*\*, int\): Device-side assertion .blocks.* \+ first' failed. \(hipErrorAssert\)`)
	}
}

func TestKernelsAreKeptOnDisk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	try := func(how string) {
		t.Helper()
		out := run(t, program(t, 5), "target", "WAVELIFT_HIP_CACHE="+dir, "WAVELIFT_HIP_CACHE_MB=1", "WAVELIFT_HIP_LOG=all")
		out.want(t, "gfx1030 10.3 32 32 hipSuccess\n", `kernel wave_size\(int\*\): `+how)
	}
	try("translated")
	try("read from the cache")
	entries, _ := filepath.Glob(filepath.Join(dir, "*"))
	if len(entries) != 1 || os.Truncate(entries[0], 500) != nil {
		t.Fatalf("the cache has %v", entries)
	}
	try("translated")
	try("read from the cache")
}

func TestRocRAND(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/usr/include/rocrand/rocrand.h"); err != nil {
		testenv.Skip(t, "rocRAND's headers are missing; `make test` installs them")
	}
	p := compile(t, "rocrand", "rocrand.hip", "--cuda-host-only", "--offload-arch=gfx1030", "-lrocrand", "-lamdhip64")
	generators := []string{"philox", "sobol", "mrg"}
	// Lavapipe takes long to set up its engines.
	if testenv.Exhaustive() {
		generators = append(generators, "xorwow")
	}
	for _, generator := range generators {
		t.Run(generator, func(t *testing.T) { run(t, p, generator) })
	}
}
