package runner

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/descriptor"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// warnOfDescriptors adds to each stage's warnings what its images and samplers ask for and do not get.
func (a *attempt) warnOfDescriptors() {
	for _, b := range a.bindings {
		for i := range b.Reflection.Bindings {
			entry := &b.Reflection.Bindings[i]
			for _, words := range b.descriptors[i] {
				for _, w := range entry.Caveats(b.Context.Arch, words) {
					b.warn(true, w.Kind, w.Message)
				}
				if (entry.Kind == reflection.SampledImage || entry.Kind == reflection.StorageImage) && descriptor.IsImage(guest.Of(b.Context.Arch), words) {
					a.warnOfImage(b, entry, words)
				}
			}
		}
	}
}

func (b *binding) warn(condition bool, kind reflection.WarningKind, message string) {
	list := &b.Reflection.Warnings
	if condition && !slices.ContainsFunc(*list, func(w reflection.Warning) bool { return w.Message == message }) {
		*list = append(slices.Clip(*list), reflection.Warning{Kind: kind, Message: message})
	}
}

// warnOfImage covers what a host could follow, and the runner or its device does not.
func (a *attempt) warnOfImage(b *binding, entry *reflection.Binding, words []uint32) {
	chip := guest.Of(b.Context.Arch)
	f := &chip.Image
	b.warn(f.CompressionEnable.IsSet(words), reflection.WarnImage, "an image is compressed, but the runner reads no metadata")
	b.warn(f.Pitch.Get(words) > f.Width.Get(words), reflection.WarnImage, "an image's pitch exceeds its width, but the runner takes rows to be tightly packed")
	b.warn(f.MinLOD.Get(words) > f.BaseLevel.Get(words)*descriptor.LODUnit && !a.device.Has("minLod"), reflection.WarnImage,
		"an image sets MIN_LOD, which needs VK_EXT_image_view_min_lod")
	for i := range b.Reflection.Bindings {
		other := &b.Reflection.Bindings[i]
		if other.Kind == reflection.Sampler && slices.ContainsFunc(other.Offsets, func(at uint32) bool { return slices.Contains(entry.Offsets, at) }) {
			for _, sampler := range b.descriptors[i] {
				a.warnOfSampling(b, entry.View, words, sampler)
			}
		}
	}
}

func (a *attempt) warnOfSampling(b *binding, view reflection.View, image, sampler []uint32) {
	chip := guest.Of(b.Context.Arch)
	state, _ := descriptor.ReadSampler(chip, sampler) // It has been bound, so it has no error.
	b.warn(view.Dim == reflection.DimCube && state.Seams && !a.device.Has("nonSeamlessCubeMap"), reflection.WarnImage,
		"a sampler sets DISABLE_CUBE_WRAP, which needs VK_EXT_non_seamless_cube_map")

	// Zero stands for the filter of the other axes.
	z := guest.MipFilter(chip.Sampler.ZFilter.Get(sampler))
	b.warn(view.Dim == reflection.Dim3D && z != guest.MipFilterNone && (state.MagLinear != (z == guest.MipFilterLinear) || state.MinLinear != state.MagLinear),
		reflection.WarnImage, "a sampler's Z_FILTER differs from its other filters, but Vulkan has one filter for all axes")

	// Transparent black and opaque white are the same in any order of the channels.
	format, known := texel.FromGuest(chip.ImageFormat(image))
	reordered := chip.Image.BCSwizzle.IsSet(image) || known && !view.Raw && format.Order != [4]uint8{0, 1, 2, 3}
	b.warn(reordered && (state.Border == vulkan.OpaqueBlack || state.Border == vulkan.CustomBorder), reflection.WarnImage,
		"an image's BC_SWIZZLE or packed format reorders the border colour, but the runner gives it as it is")
}
