package vulkan

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/wavelift/wavelift/validate/internal/texel"
)

// View is a VkImageView or a VkBufferView.
type View struct{ handle handle }

// Swizzle is a VkComponentSwizzle.
type Swizzle uint32

// The swizzles. Green, blue and alpha follow red.
const (
	SwizzleIdentity Swizzle = iota
	SwizzleZero
	SwizzleOne
	SwizzleRed
)

// Window is the part of an image that a view shows.
type Window struct {
	Dimension                              texel.Dimension
	FirstLevel, Levels, FirstLayer, Layers uint32
	Swizzle                                [4]Swizzle
	// Format and Usage, if not zero, replace the image's.
	Format texel.Format
	Usage  Usage
}

// Whole gives the window on all of the image.
func (m *Image) Whole() Window {
	return Window{Dimension: m.Dimension, Levels: m.Levels, Layers: m.Layers}
}

type imageViewCreateInfo struct {
	header
	flags        uint32
	image        handle
	dimension    texel.Dimension
	format       uint32
	swizzle      [4]Swizzle
	subresources subresourceRange
}

// NewView makes a view for shaders.
func (m *Image) NewView(w Window) (View, error) { return m.view(m.s, w, m.mainAspect()) }

func (m *Image) view(s *Scope, w Window, a aspect) (View, error) {
	info := &imageViewCreateInfo{
		header: header{kind: 15}, image: m.handle, dimension: w.Dimension, format: cmp.Or(w.Format, m.Format).Vulkan, swizzle: w.Swizzle,
		subresources: subresourceRange{a, w.FirstLevel, w.Levels, w.FirstLayer, w.Layers},
	}
	if w.Usage != 0 {
		// The format features for sampling and storage are the usage bits, two places down.
		if need := uint32(w.Usage >> 2); s.d.formatFeatures(cmp.Or(w.Format, m.Format)).optimal&need != need {
			return View{}, fmt.Errorf("the device has no %s image for this use", cmp.Or(w.Format, m.Format).Name)
		}
		info.extend(&(&flagsInfo{header: header{kind: 1000117002}, flags: uint32(w.Usage)}).header)
	}
	h, err := s.create("ImageView", &info.header)
	return View{h}, err
}

type bufferViewCreateInfo struct {
	header
	flags        uint32
	buffer       handle
	format       uint32
	offset, size uint64
}

// formatFeatures is a VkFormatProperties.
type formatFeatures struct{ linear, optimal, buffer uint32 }

func (d *Device) formatFeatures(f texel.Format) (features formatFeatures) {
	d.adapter.instance.call("vkGetPhysicalDeviceFormatProperties", d.adapter.handle, uintptr(f.Vulkan), uintptr(unsafe.Pointer(&features)))
	return features
}

// NewBufferView shows all of a buffer as texels.
func (s *Scope) NewBufferView(b *Buffer, f texel.Format) (View, error) {
	const uniformTexels, storageTexels = 0x8, 0x10
	if both := uint32(uniformTexels | storageTexels); s.d.formatFeatures(f).buffer&both != both {
		return View{}, fmt.Errorf("the device has no texel buffer of %s", f.Name)
	}
	h, err := s.create("BufferView", &(&bufferViewCreateInfo{header: header{kind: 13}, buffer: b.handle, format: f.Vulkan, size: wholeSize}).header)
	return View{h}, err
}

// Sampler is a VkSampler.
type Sampler struct{ handle handle }

// Wrap is a VkSamplerAddressMode.
type Wrap uint32

// The ways to treat coordinates outside an image.
const (
	Repeat Wrap = iota
	MirroredRepeat
	ClampToEdge
	ClampToBorder
	MirrorClampToEdge
)

// Comparison is a VkCompareOp. The guest's numbers are the same.
type Comparison uint32

// The comparisons.
const (
	Never Comparison = iota
	Less
	Equal
	LessOrEqual
	Greater
	NotEqual
	GreaterOrEqual
	Always
)

// Border is the colour outside an image. The guest's numbers are the same.
type Border uint32

// The border colours.
const (
	TransparentBlack Border = iota
	OpaqueBlack
	OpaqueWhite
)

// Reduction is a VkSamplerReductionMode. The guest's numbers are the same.
type Reduction uint32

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
	// Integer says that the images are of integers.
	Integer   bool
	Reduction Reduction
}

type samplerCreateInfo struct {
	header
	flags, mag, min, mip uint32
	wrap                 [3]Wrap
	bias                 float32
	anisotropic          uint32
	anisotropy           float32
	compare              uint32
	comparison           Comparison
	minLOD, maxLOD       float32
	border, _            uint32
}

// NewSampler makes a sampler.
func (s *Scope) NewSampler(state Sampling) (Sampler, error) {
	limits := &s.d.adapter.Limits
	info := &samplerCreateInfo{
		header: header{kind: 31}, mag: bool32(state.MagLinear), min: bool32(state.MinLinear), mip: bool32(state.MipLinear), wrap: state.Wrap,
		bias:        min(max(state.Bias, -limits.MaxSamplerLodBias), limits.MaxSamplerLodBias),
		anisotropic: bool32(state.Anisotropy > 1 && slices.Contains(s.d.adapter.Features, "samplerAnisotropy")),
		anisotropy:  min(state.Anisotropy, limits.MaxSamplerAnisotropy),
		compare:     bool32(state.Compare), comparison: state.Comparison, minLOD: state.MinLOD, maxLOD: max(state.MinLOD, state.MaxLOD),
		border: 2*uint32(state.Border) + bool32(state.Integer),
	}
	if state.Reduction != 0 && !state.Compare {
		info.extend(&(&flagsInfo{header: header{kind: 1000130001}, flags: uint32(state.Reduction)}).header)
	}
	h, err := s.create("Sampler", &info.header)
	return Sampler{h}, err
}

func bool32(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
