package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// onDevice runs a program under the validation layer, where the tests have that, and wants no word from it.
func (l library) onDevice(t *testing.T, args ...string) string {
	t.Helper()
	env := []string{"env", "DEVICE_NAME=" + testdevice.Runner(t).Info().Name}
	if os.Getenv("WAVELIFT_VALIDATION_LAYER") != "" {
		env = append(env, "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation")
	}
	stdout, stderr, status := l.run(t, append(env, args...)...)
	if status != 0 || strings.Contains(stdout+stderr, "Validation") {
		t.Fatalf("status %d\n%s%s", status, stdout, stderr)
	}
	return stdout
}

// triangle builds the example as its user would, and works out each pixel from the scene in console.h.
func (l library) triangle(t *testing.T) {
	testenv.Tool(t, "cmake")
	build := t.TempDir()
	l.succeed(t, "cmake", "-S", "example/triangle", "-B", build, "-DCMAKE_PREFIX_PATH="+l.prefix, "-DCMAKE_CXX_FLAGS=-Wall -Werror")
	l.succeed(t, "cmake", "--build", build)
	library{t.TempDir()}.onDevice(t, filepath.Join(build, "triangle"), filepath.Join(build, "out.ppm"))

	const side = 64
	pixels, ok := bytes.CutPrefix(read(t, filepath.Join(build, "out.ppm")), []byte("P6\n64 64\n255\n"))
	if !ok || len(pixels) != 3*side*side {
		t.Fatalf("the picture has %d bytes", len(pixels))
	}
	texture := [2][2][3]byte{{{255, 0, 0}, {0, 255, 0}}, {{0, 0, 255}, {255, 255, 255}}}
	for i := range side * side {
		// The constants scale the triangle to 48 by 32 pixels, about the middle. The coordinates run to 2.
		s, u := (float64(i%side)+0.5-8)/48, (float64(i/side)+0.5-16)/32
		var want [3]byte
		if s > 0 && u > 0 && s+u < 1 {
			want = texture[[]int{0, 1, 1, 0}[int(4*u)]][int(4*s)%2]
		}
		if got := [3]byte(pixels[3*i:]); got != want {
			t.Fatalf("pixel %d, %d is %v, want %v", i%side, i/side, got, want)
		}
	}

	_, binding, _ := strings.Cut(string(read(t, "example/triangle/triangle.cpp")), "bound descriptor sets: begin.\n")
	binding, _, found := strings.Cut(binding, "// From a result to bound descriptor sets: end.")
	if lines := strings.Count(binding, "\n"); !found || lines > 40 {
		t.Errorf("the example takes %d lines from a result to bound descriptor sets", lines)
	}
}

// device holds wavelift_vk_describe to the runner's description of the same device.
func (l library) device(t *testing.T, flags string) {
	want := testdevice.Robust(t).Info().Device
	var got translate.Device
	if err := json.Unmarshal([]byte(l.onDevice(t, l.compile(t, "c++ -std=c++20 -Wno-missing-field-initializers testdata/describe.cpp -lvulkan "+flags))), &got); err != nil {
		t.Fatal(err)
	}
	// The program enables all of Vulkan 1.3 and no extension; the runner leaves a few features off.
	for _, name := range []reflection.Feature{
		reflection.ShaderInt64, reflection.StorageBuffer16BitAccess, reflection.BufferDeviceAddress, reflection.ComputeFullSubgroups,
		reflection.SubgroupQuad, reflection.ShaderRoundingModeRTEFloat32,
	} {
		if !slices.Contains(got.Features, name) {
			t.Errorf("%s is missing", name)
		}
	}
	for _, name := range got.Features {
		isLeftOff := func(prefix string) bool { return strings.HasPrefix(string(name), prefix) }
		if !slices.Contains(want.Features, name) && !slices.ContainsFunc([]string{"sparse", "protected", "bufferDeviceAddress"}, isLeftOff) {
			t.Errorf("the device has no %s", name)
		}
	}
	got.Features, want.Features, want.MeshWorkgroupBytes, want.MeshOutputComponents = nil, nil, 0, 0
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(func(a, b reflection.Format) bool { return a < b })); diff != "" {
		t.Errorf("(-runner +C):\n%s", diff)
	}
}
