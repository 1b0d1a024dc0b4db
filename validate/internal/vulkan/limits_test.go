package vulkan

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// smallAdapter has no features, and limits no higher than Vulkan promises.
var smallAdapter = Adapter{Limits: vk.PhysicalDeviceLimits{
	MaxPushConstantsSize: 128, MaxBoundDescriptorSets: 4, MaxPerStageResources: 6,
	MaxPerStageDescriptorStorageBuffers: 4, MaxPerStageDescriptorUniformBuffers: 4,
	MaxStorageBufferRange: 1 << 27, MaxUniformBufferRange: 1 << 14, MinStorageBufferOffsetAlignment: 256, MinUniformBufferOffsetAlignment: 256,
	MaxFramebufferWidth: 4096, MaxFramebufferHeight: 4096, MaxFramebufferLayers: 256, MaxColorAttachments: 4,
	MaxViewports: 1, MaxViewportDimensions: [2]uint32{4096, 4096}, ViewportBoundsRange: [2]float32{-8192, 8191},
}}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestResourcesKeepToTheLimits(t *testing.T) {
	buffer := &Buffer{size: 1 << 20}
	several := func(kind DescriptorType, n int) Binding {
		return Binding{Type: kind, Elements: slices.Repeat([]Element{{Buffer: buffer, Offset: 256, Size: 16}}, n)}
	}
	for want, bindings := range map[string][]Binding{
		"":                             {several(StorageBuffer, 4), several(UniformBuffer, 2)},
		"5 storage buffers are over":   {several(StorageBuffer, 5)},
		"7 images and buffers":         {several(StorageBuffer, 4), several(UniformBuffer, 3)},
		"descriptor set 4 is past":     {{Set: 4}},
		"needs nullDescriptor":         {{Type: StorageBuffer, Elements: []Element{{}}}},
		"only at a multiple of 256":    {{Type: StorageBuffer, Elements: []Element{{Buffer: buffer, Offset: 64}}}},
		"1048576 bytes in a bound buf": {{Type: UniformBuffer, Elements: []Element{{Buffer: buffer}}}},
	} {
		wantError(t, smallAdapter.checkResources(Resources{Bindings: bindings}), want)
	}
}

func TestRasterKeepsToTheLimits(t *testing.T) {
	for want, r := range map[string]Raster{
		"":                        {Width: 4096, Viewports: []Viewport{{Y: 4096, Width: 4096, Height: -4096}}},
		"4097 x 0 pixels":         {Width: 4097},
		"2 viewports are over":    {Viewports: make([]Viewport, 2)},
		"viewport of 1 x -4097":   {Viewports: []Viewport{{Width: 1, Height: -4097}}},
		"at 8191, 0":              {Viewports: []Viewport{{X: 8191, Width: 1}}},
		"5 colour targets":        {Targets: make([]ColourTarget, 5)},
		"needs sampleRateShading": {PerSample: true},
		"needs independentBlend":  {Targets: []ColourTarget{{}, {Image: new(Image), Mask: 1}}},
		"needs dualSrcBlend":      {Targets: []ColourTarget{{Blend: DualSource}}},
	} {
		wantError(t, (&Device{adapter: &smallAdapter}).checkRaster(&r), want)
	}
}

// Package texel numbers dimensions as Vulkan does, without the binding.
func TestDimensionsAreViewTypes(t *testing.T) {
	for dimension, want := range map[texel.Dimension]vk.ImageViewType{
		texel.Dim1D: vk.ImageViewType1D, texel.Dim2D: vk.ImageViewType2D, texel.Dim3D: vk.ImageViewType3D, texel.Cube: vk.ImageViewTypeCube,
		texel.Array1D: vk.ImageViewType1DArray, texel.Array2D: vk.ImageViewType2DArray, texel.CubeArray: vk.ImageViewTypeCubeArray,
	} {
		if vk.ImageViewType(dimension) != want {
			t.Errorf("dimension %d is view type %d", dimension, want)
		}
	}
}
