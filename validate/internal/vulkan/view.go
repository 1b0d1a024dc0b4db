package vulkan

import (
	"cmp"
	"fmt"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// View is a view of an image or of a buffer.
type View struct {
	image  vk.ImageView
	buffer vk.BufferView
	// format and features are those of an image's view.
	format   string
	features vk.FormatFeatureFlags
}

// Swizzle says where a view takes a channel from.
type Swizzle = vk.ComponentSwizzle

// The swizzles. Green, blue and alpha follow red.
const (
	SwizzleIdentity = vk.ComponentSwizzleIdentity
	SwizzleZero     = vk.ComponentSwizzleZero
	SwizzleOne      = vk.ComponentSwizzleOne
	SwizzleRed      = vk.ComponentSwizzleR
)

// Window is the part of an image that a view shows.
type Window struct {
	Dimension                              texel.Dimension
	FirstLevel, Levels, FirstLayer, Layers uint32
	Swizzle                                [4]Swizzle
	// Format and Usage, if not zero, replace the image's.
	Format texel.Format
	Usage  Usage
	// MinLOD is the least level of the image that a sample reads, if the device can be told.
	MinLOD float32
}

// Whole gives the window on all of the image.
func (m *Image) Whole() Window {
	return Window{Dimension: m.Dimension, Levels: m.Levels, Layers: m.Layers}
}

func (w *Window) swizzled() bool {
	for i, from := range w.Swizzle {
		if from != SwizzleIdentity && from != SwizzleRed+Swizzle(i) {
			return true
		}
	}
	return false
}

// NewView makes a view for shaders.
func (m *Image) NewView(w Window) (View, error) { return m.view(m.s, w, m.mainAspect()) }

func (m *Image) view(s *Scope, w Window, aspect vk.ImageAspectFlags) (View, error) {
	format := cmp.Or(w.Format, m.Format)
	err := s.d.adapter.require("the view",
		need{feature: "imageCubeArray", condition: w.Dimension == texel.CubeArray},
		need{feature: "imageViewFormatSwizzle", condition: w.swizzled(), subset: true},
		need{feature: "imageViewFormatReinterpretation", condition: format.Bits != m.Format.Bits, subset: true},
	)
	if err != nil {
		return View{}, err
	}
	info := &vk.ImageViewCreateInfo{
		Image: m.handle, ViewType: vk.ImageViewType(w.Dimension), Format: vk.Format(format.Vulkan),
		Components: vk.ComponentMapping{R: w.Swizzle[0], G: w.Swizzle[1], B: w.Swizzle[2], A: w.Swizzle[3]},
		SubresourceRange: vk.ImageSubresourceRange{
			AspectMask: aspect, BaseMipLevel: w.FirstLevel, LevelCount: w.Levels, BaseArrayLayer: w.FirstLayer, LayerCount: w.Layers,
		},
	}
	if w.MinLOD > float32(w.FirstLevel) && s.d.adapter.Has("minLod") {
		info.Extend(&vk.ImageViewMinLodCreateInfoEXT{MinLod: min(w.MinLOD, float32(w.FirstLevel+w.Levels-1))})
	}
	has := s.d.formatFeatures(format).OptimalTilingFeatures
	if w.Usage != 0 {
		if w.Usage&Sampled != 0 && has&vk.FormatFeatureSampledImageBit == 0 || w.Usage&Storage != 0 && has&vk.FormatFeatureStorageImageBit == 0 {
			return View{}, fmt.Errorf("the device has no %s image for this use", format.Name)
		}
		info.Extend(&vk.ImageViewUsageCreateInfo{Usage: w.Usage})
	}
	h, err := create(s, s.d.vk.CreateImageView, s.d.vk.DestroyImageView, info)
	return View{image: h, format: format.Name, features: has}, err
}

func (d *Device) formatFeatures(f texel.Format) vk.FormatProperties {
	return d.adapter.formatFeatures(f)
}

// formatFeatures counts an image as storage only if it can be read and written without a format, as modules do.
func (a *Adapter) formatFeatures(f texel.Format) vk.FormatProperties {
	const withoutFormat = vk.FormatFeature2StorageReadWithoutFormatBit | vk.FormatFeature2StorageWriteWithoutFormatBit
	var all vk.FormatProperties2
	var wide vk.FormatProperties3
	all.Extend(&wide)
	a.instance.vk.GetPhysicalDeviceFormatProperties2(a.handle, vk.Format(f.Vulkan), &all)
	// Only atomics reach an image of 64-bit integers, and they name its format.
	if wide.OptimalTilingFeatures&withoutFormat != withoutFormat && f.Bits[0] != 64 {
		all.FormatProperties.OptimalTilingFeatures &^= vk.FormatFeatureStorageImageBit
	}
	return all.FormatProperties
}

// Uses says whether the device can sample a format, with a filter unless it is of integers or depths, and whether it can store to it.
func (a *Adapter) Uses(f texel.Format) (sampled, storage bool) {
	has, want := a.formatFeatures(f).OptimalTilingFeatures, vk.FormatFeatureSampledImageBit
	if !f.Number.Integer() && !f.Depth() {
		want |= vk.FormatFeatureSampledImageFilterLinearBit
	}
	return has&want == want, has&vk.FormatFeatureStorageImageBit != 0
}

// NewBufferView shows all of a buffer as texels.
func (s *Scope) NewBufferView(b *Buffer, f texel.Format) (View, error) {
	const both = vk.FormatFeatureUniformTexelBufferBit | vk.FormatFeatureStorageTexelBufferBit
	if s.d.formatFeatures(f).BufferFeatures&both != both {
		return View{}, fmt.Errorf("the device has no texel buffer of %s", f.Name)
	}
	if texels, limit := b.size/uint64(f.Bytes), s.d.adapter.Limits.MaxTexelBufferElements; texels > uint64(limit) {
		return View{}, fmt.Errorf("%d texels are over the device's limit of %d for a buffer", texels, limit)
	}
	h, err := create(s, s.d.vk.CreateBufferView, s.d.vk.DestroyBufferView, &vk.BufferViewCreateInfo{Buffer: b.handle, Format: vk.Format(f.Vulkan), Range: vk.WholeSize})
	return View{buffer: h}, err
}
