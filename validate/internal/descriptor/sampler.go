package descriptor

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

var clampFields = [...]guest.Field{guest.SamplerClampX, guest.SamplerClampY, guest.SamplerClampZ}

// wraps lists the guest's first clamp modes. The others end at a border, and the module prepares the coordinates for them.
var wraps = []vulkan.Wrap{
	guest.ClampWrap: vulkan.Repeat, guest.ClampMirror: vulkan.MirroredRepeat,
	guest.ClampLastTexel: vulkan.ClampToEdge, guest.ClampMirrorOnceLastTexel: vulkan.MirrorClampToEdge,
}

const (
	// LODUnit is the fixed-point unit of levels of detail.
	LODUnit = 256
	// The bits of an XY filter.
	filterLinear, filterAnisotropic = uint32(guest.XYFilterBilinear), uint32(guest.XYFilterAnisoPoint)
)

// ReadSampler decodes a sampler descriptor.
// Whether it compares, and whether coordinates are normalised, is up to the module. The colour of a custom border is left to the caller.
func ReadSampler(chip *guest.Chip, words []uint32) (vulkan.Sampling, error) {
	mip, aboveBias := guest.MipFilter(guest.SamplerMipFilter.Get(words)), 32-guest.SamplerLODBias.Width()
	s := vulkan.Sampling{
		MagLinear: guest.SamplerXYMagFilter.Get(words)&filterLinear != 0, MinLinear: guest.SamplerXYMinFilter.Get(words)&filterLinear != 0,
		MipLinear: mip == guest.MipFilterLinear,
		Bias:      float32(int32(guest.SamplerLODBias.Get(words)<<aboveBias)>>aboveBias) / LODUnit,
		MinLOD:    float32(chip.Sampler.MinLOD.Get(words)) / LODUnit, MaxLOD: float32(chip.Sampler.MaxLOD.Get(words)) / LODUnit,
		Comparison: vulkan.Comparison(guest.SamplerDepthCompareFunc.Get(words)), Reduction: vulkan.Reduction(guest.SamplerFilterMode.Get(words)),
		Seams: guest.SamplerDisableCubeWrap.IsSet(words),
	}
	if guest.SamplerXYMinFilter.Get(words)&filterAnisotropic != 0 {
		s.Anisotropy = float32(uint32(1) << min(guest.SamplerMaxAnisoRatio.Get(words), 4))
	}
	if mip == guest.MipFilterNone {
		// This range keeps to level 0, and still tells minification from magnification.
		s.MinLOD, s.MaxLOD = 0, min(s.MaxLOD, 0.25)
	}
	if guest.FilterMode(s.Reduction) > guest.FilterModeMax {
		return s, errors.New("its filter mode is reserved")
	}
	for axis := range s.Wrap {
		if mode := int(clampFields[axis].Get(words)); mode < len(wraps) {
			s.Wrap[axis] = wraps[mode]
		} else {
			s.Wrap[axis], s.Border = vulkan.ClampToBorder, vulkan.Border(guest.SamplerBorderColorType.Get(words))
		}
	}
	return s, nil
}

// SamplerWords encodes a sampler descriptor.
func SamplerWords(chip *guest.Chip, s vulkan.Sampling) []uint32 {
	words := make([]uint32, guest.SamplerWords)
	for axis, wrap := range s.Wrap {
		mode := slices.Index(wraps, wrap)
		if mode < 0 {
			mode = int(guest.ClampBorder)
		}
		clampFields[axis].Put(words, uint32(mode))
	}
	for f, linear := range map[guest.Field]bool{guest.SamplerXYMagFilter: s.MagLinear, guest.SamplerXYMinFilter: s.MinLinear} {
		if linear {
			f.Put(words, filterLinear)
		}
		if s.Anisotropy > 1 {
			f.Put(words, filterAnisotropic)
			guest.SamplerMaxAnisoRatio.Put(words, uint32(bits.Len32(uint32(s.Anisotropy))-1))
		}
	}
	mip := guest.MipFilterPoint
	if s.MipLinear {
		mip = guest.MipFilterLinear
	}
	guest.SamplerMipFilter.Put(words, uint32(mip))
	guest.SamplerDepthCompareFunc.Put(words, uint32(s.Comparison))
	guest.SamplerFilterMode.Put(words, uint32(s.Reduction))
	chip.Sampler.MinLOD.Put(words, uint32(s.MinLOD*LODUnit))
	chip.Sampler.MaxLOD.Put(words, uint32(min(s.MaxLOD, 15)*LODUnit))
	guest.SamplerLODBias.Put(words, uint32(int32(s.Bias*LODUnit)))
	guest.SamplerBorderColorType.Put(words, uint32(s.Border))
	return words
}
