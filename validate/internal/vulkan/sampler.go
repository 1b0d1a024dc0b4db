package vulkan

import (
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Sampler is a VkSampler.
type Sampler struct {
	handle vk.Sampler
	// needs is what its filter asks of a format.
	needs vk.FormatFeatureFlags
}

// CheckFilter gives an error if the device cannot apply the sampler's filter to a view.
func (s Sampler) CheckFilter(v View) error {
	if v.image != 0 && v.features&s.needs != s.needs {
		return fmt.Errorf("the device cannot filter %s as the sampler asks", v.format)
	}
	return nil
}

// Wrap is a way to treat coordinates outside an image.
type Wrap = vk.SamplerAddressMode

// The ways to wrap.
const (
	Repeat            = vk.SamplerAddressModeRepeat
	MirroredRepeat    = vk.SamplerAddressModeMirroredRepeat
	ClampToEdge       = vk.SamplerAddressModeClampToEdge
	ClampToBorder     = vk.SamplerAddressModeClampToBorder
	MirrorClampToEdge = vk.SamplerAddressModeMirrorClampToEdge
)

// Comparison is a test of depth. The guest's numbers are the same.
type Comparison = vk.CompareOp

// The comparisons.
const (
	Never          = vk.CompareOpNever
	Less           = vk.CompareOpLess
	Equal          = vk.CompareOpEqual
	LessOrEqual    = vk.CompareOpLessOrEqual
	Greater        = vk.CompareOpGreater
	NotEqual       = vk.CompareOpNotEqual
	GreaterOrEqual = vk.CompareOpGreaterOrEqual
	Always         = vk.CompareOpAlways
)

// Border is the colour outside an image, by the guest's numbers.
type Border uint32

// The border colours.
const (
	TransparentBlack Border = iota
	OpaqueBlack
	OpaqueWhite
	// CustomBorder is the colour in [Sampling.Color].
	CustomBorder
)

var borders = [...]struct{ float, integer vk.BorderColor }{
	TransparentBlack: {vk.BorderColorFloatTransparentBlack, vk.BorderColorIntTransparentBlack},
	OpaqueBlack:      {vk.BorderColorFloatOpaqueBlack, vk.BorderColorIntOpaqueBlack},
	OpaqueWhite:      {vk.BorderColorFloatOpaqueWhite, vk.BorderColorIntOpaqueWhite},
	CustomBorder:     {vk.BorderColorFloatCustomEXT, vk.BorderColorIntCustomEXT},
}

// Reduction is how a filter combines texels. The guest's numbers are the same.
type Reduction = vk.SamplerReductionMode

// Sampling is a sampler's state.
type Sampling struct {
	MagLinear, MinLinear, MipLinear bool
	Wrap                            [3]Wrap
	Bias, MinLOD, MaxLOD            float32
	// Anisotropy above 1 turns anisotropic filtering on.
	Anisotropy float32
	// Compare turns Comparison on.
	Compare    bool
	Comparison Comparison
	Border     Border
	// Color has the bits of four floats or integers.
	Color [4]uint32
	// Seams keeps the filter of a cube within one face, if the device can.
	Seams bool
	// Integer says that the images are of integers, which Vulkan does not filter.
	Integer   bool
	Reduction Reduction
}

// CreateInfo describes the sampler for a device without limits, and gives its reduction apart.
func (state Sampling) CreateInfo() (*vk.SamplerCreateInfo, Reduction) {
	if state.Integer {
		state.MagLinear, state.MinLinear, state.MipLinear, state.Anisotropy = false, false, false, 0
	}
	if state.Integer || state.Compare {
		state.Reduction = vk.SamplerReductionModeWeightedAverage
	}
	filters := map[bool]vk.Filter{false: vk.FilterNearest, true: vk.FilterLinear}
	info := &vk.SamplerCreateInfo{
		MagFilter: filters[state.MagLinear], MinFilter: filters[state.MinLinear],
		AddressModeU: state.Wrap[0], AddressModeV: state.Wrap[1], AddressModeW: state.Wrap[2],
		MipLodBias: state.Bias, MaxAnisotropy: state.Anisotropy, CompareEnable: vk.Bool(state.Compare), CompareOp: state.Comparison,
		MinLod: state.MinLOD, MaxLod: max(state.MinLOD, state.MaxLOD), BorderColor: borders[state.Border].float,
	}
	if state.MipLinear {
		info.MipmapMode = vk.SamplerMipmapModeLinear
	}
	if state.Integer {
		info.BorderColor = borders[state.Border].integer
	}
	return info, state.Reduction
}

// NewSampler makes a sampler.
func (s *Scope) NewSampler(state Sampling) (Sampler, error) {
	a := s.d.adapter
	info, reduction := state.CreateInfo()
	info.MipLodBias = min(max(info.MipLodBias, -a.Limits.MaxSamplerLodBias), a.Limits.MaxSamplerLodBias)
	info.AnisotropyEnable = vk.Bool(info.MaxAnisotropy > 1 && a.Has("samplerAnisotropy"))
	info.MaxAnisotropy = min(info.MaxAnisotropy, a.Limits.MaxSamplerAnisotropy)
	if state.Border == CustomBorder {
		info.Extend(&vk.SamplerCustomBorderColorCreateInfoEXT{CustomBorderColor: vk.ClearColorValue(state.Color)})
	}
	if state.Seams && a.Has("nonSeamlessCubeMap") {
		info.Flags |= vk.SamplerCreateNonSeamlessCubeMapBitEXT
	}
	reduces := reduction != vk.SamplerReductionModeWeightedAverage
	if reduces {
		info.Extend(&vk.SamplerReductionModeCreateInfo{ReductionMode: reduction})
	}
	err := a.require("the sampler",
		need{feature: "samplerFilterMinmax", condition: reduces},
		need{feature: "customBorderColorWithoutFormat", condition: state.Border == CustomBorder},
		need{feature: "samplerMirrorClampToEdge", condition: slices.Contains(state.Wrap[:], MirrorClampToEdge)},
		need{feature: "samplerMipLodBias", condition: state.Bias != 0, subset: true},
		need{feature: "mutableComparisonSamplers", condition: state.Compare, subset: true},
	)
	if err != nil {
		return Sampler{}, err
	}
	var sampler Sampler
	switch linear := !state.Integer && (state.MagLinear || state.MinLinear || state.MipLinear); {
	case linear && reduces:
		sampler.needs = vk.FormatFeatureSampledImageFilterMinmaxBit
	case linear && !state.Compare:
		sampler.needs = vk.FormatFeatureSampledImageFilterLinearBit
	}
	sampler.handle, err = create(s, s.d.vk.CreateSampler, s.d.vk.DestroySampler, info)
	return sampler, err
}
