package vulkan_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// testAdapter gives the tests' device under the layer, and fails the test if a message is left at its end.
func testAdapter(t *testing.T) (*vulkan.Instance, *vulkan.Adapter) {
	testdevice.NeedLayer(t)
	name := testdevice.Runner(t).Info().Name
	instance := must(vulkan.NewInstance())
	t.Cleanup(func() {
		instance.Close()
		if err := instance.Misuse(); err != nil {
			t.Error(err)
		}
	})
	adapters := must(instance.Adapters())
	return instance, adapters[slices.IndexFunc(adapters, func(a *vulkan.Adapter) bool { return a.Name == name })]
}

func newScope(t *testing.T, a *vulkan.Adapter) *vulkan.Scope {
	device := must(a.Open())
	t.Cleanup(device.Close)
	scope := device.NewScope()
	t.Cleanup(scope.Release)
	return scope
}

func wantMisuse(t *testing.T, err error, id string) {
	t.Helper()
	if !errors.Is(err, vulkan.ErrMisuse) || !strings.Contains(err.Error(), id) {
		t.Errorf("got %v, want %s", err, id)
	}
}

func shape(format string, width uint32) texel.Shape {
	return texel.Shape{Format: texel.Known(format), Dimension: texel.Dim2D, Size: [3]uint32{width, 1, 1}, Layers: 1, Levels: 1, Samples: 1}
}

// sample samples between two integers, nearer the first, with a shader that takes its target for the given format.
func sample(t *testing.T, state vulkan.Sampling, format string) ([]byte, error) {
	_, adapter := testAdapter(t)
	s, ctx := newScope(t, adapter), t.Context()
	source, target := must(s.NewImage(ctx, shape("R8_UINT", 2), vulkan.Sampled)), must(s.NewImage(ctx, shape("R32_UINT", 1), vulkan.Storage))
	if err := source.Write(ctx, []byte{10, 200}); err != nil {
		t.Fatal(err)
	}
	layout := must(s.NewLayout(vulkan.Resources{Stages: vulkan.ComputeStage, Bindings: []vulkan.Binding{
		{Binding: 0, Type: vulkan.CombinedImageSampler, Elements: []vulkan.Element{{View: must(source.NewView(source.Whole())), Sampler: must(s.NewSampler(state))}}},
		{Binding: 1, Type: vulkan.StorageImage, Elements: []vulkan.Element{{View: must(target.NewView(target.Whole()))}}},
	}}))
	pipeline, _, err := s.NewComputePipeline(ctx, vulkan.Shader{Words: testdevice.Compile(t, "testdata/sample.comp", "-DFORMAT="+format), EntryPoint: "main"}, layout)
	if err == nil {
		_, err = pipeline.Dispatch(ctx, [3]uint32{1, 1, 1})
	}
	if err != nil {
		return nil, err
	}
	return target.Read(ctx)
}

func TestIntegersAreNotFiltered(t *testing.T) {
	state := vulkan.Sampling{MagLinear: true, MinLinear: true, MipLinear: true, Integer: true}
	if got, err := sample(t, state, "r32ui"); err != nil || got[0] != 10 {
		t.Errorf("got %v, %v, want the nearer texel", got, err)
	}
	state.Integer = false
	_, err := sample(t, state, "r32ui")
	wantMisuse(t, err, "VUID-vkCmdDispatch-magFilter-04553")
}

func TestFiltersNeedTheFormatsSupport(t *testing.T) {
	_, adapter := testAdapter(t)
	s := newScope(t, adapter)
	linear, nearest := must(s.NewSampler(vulkan.Sampling{MinLinear: true})), must(s.NewSampler(vulkan.Sampling{}))
	for format, filtered := range map[string]bool{"R8_UNORM": true, "R8_UINT": false} {
		image := must(s.NewImage(t.Context(), shape(format, 1), vulkan.Sampled))
		view := must(image.NewView(image.Whole()))
		if err := linear.CheckFilter(view); (err == nil) != filtered {
			t.Errorf("%s, linear: %v", format, err)
		}
		if err := errors.Join(nearest.CheckFilter(view), linear.CheckFilter(vulkan.View{})); err != nil {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func TestAWarningIsAFailure(t *testing.T) {
	_, err := sample(t, vulkan.Sampling{Integer: true}, "rgba8ui")
	wantMisuse(t, err, "Undefined-Value-StorageImage-FormatMismatch")
}

func TestALeakIsReported(t *testing.T) {
	instance, adapter := testAdapter(t)
	device := must(adapter.Open())
	must(device.NewScope().NewSampler(vulkan.Sampling{}))
	device.Close()
	wantMisuse(t, instance.Misuse(), "VUID-vkDestroyDevice-device-05137")
}

func TestAMissingLayerIsAnError(t *testing.T) {
	testdevice.NeedLayer(t)
	t.Setenv("VK_LAYER_PATH", t.TempDir())
	if _, err := vulkan.NewInstance(); err == nil || !strings.Contains(err.Error(), vulkan.LayerVariable+" is set") {
		t.Errorf("got %v, want an error that names the variable", err)
	}
}

func TestLavapipeHasTheFeaturesOfExtensions(t *testing.T) {
	_, adapter := testAdapter(t)
	if adapter.DriverID != vk.DriverIdMESALlvmpipe {
		t.Skip("only lavapipe's features are known")
	}
	for _, name := range []string{"shaderFloatControls2", "shaderMaximalReconvergence", "shaderQuadControl", "nullDescriptor"} {
		if !adapter.Has(name) {
			t.Errorf("%s is missing", name)
		}
	}
	if got, want := adapter.Has("shaderSubgroupUniformControlFlow"), adapter.Has(vk.KHRShaderSubgroupUniformControlFlow); got != want {
		t.Errorf("uniform control flow: the feature is %t, but the extension %t", got, want)
	}
	newScope(t, must(adapter.Robust()))
}

func TestPortabilitySubsetIsKept(t *testing.T) {
	_, adapter := testAdapter(t)
	s, ctx := newScope(t, adapter), t.Context()
	image := must(s.NewImage(ctx, shape("R32_UINT", 1), vulkan.Sampled))
	view := func(change func(*vulkan.Window)) func() error {
		w := image.Whole()
		change(&w)
		return func() error { _, err := image.NewView(w); return err }
	}
	sampler := func(state vulkan.Sampling) func() error {
		return func() error { _, err := s.NewSampler(state); return err }
	}
	samples := shape("R8G8B8A8_UNORM", 1)
	samples.Samples, samples.Layers = 4, 2
	for feature, use := range map[string]func() error{
		"samplerMipLodBias":               sampler(vulkan.Sampling{Bias: 1}),
		"mutableComparisonSamplers":       sampler(vulkan.Sampling{Compare: true}),
		"imageViewFormatSwizzle":          view(func(w *vulkan.Window) { w.Swizzle[1] = vulkan.SwizzleRed }),
		"imageViewFormatReinterpretation": view(func(w *vulkan.Window) { w.Format = texel.Known("R8G8B8A8_UNORM") }),
		"multisampleArrayImage":           func() error { _, err := s.NewImage(ctx, samples, vulkan.Target); return err },
	} {
		adapter.Features = []string{vk.KHRPortabilitySubset}
		if err := use(); err == nil || !strings.Contains(err.Error(), "needs "+feature) {
			t.Errorf("without %s: got %v", feature, err)
		}
		for _, adapter.Features = range [][]string{nil, {vk.KHRPortabilitySubset, feature}} {
			if err := use(); err != nil {
				t.Errorf("with %v: %v", adapter.Features, err)
			}
		}
	}
}
