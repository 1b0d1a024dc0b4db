package descriptor

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

var (
	samplerAnisotropy = field{9, 3}
	samplerComparison = field{12, 3}
	samplerReduction  = field{29, 2}
	samplerMinLOD     = field{32, 12}
	samplerMaxLOD     = field{44, 12}
	samplerBias       = field{64, 14}
	samplerMagFilter  = field{84, 2}
	samplerMinFilter  = field{86, 2}
	samplerMipFilter  = field{90, 2}
	samplerBorder     = field{126, 2}
)

func clampField(axis int) field { return field{3 * uint(axis), 3} }

// wraps lists the guest's first clamp modes. Of the others, Vulkan has only clampBorder.
var wraps = []vulkan.Wrap{vulkan.Repeat, vulkan.MirroredRepeat, vulkan.ClampToEdge, vulkan.MirrorClampToEdge}

const (
	clampBorder = 6
	// lodUnit is the fixed-point unit of levels of detail.
	lodUnit = 256
	// The bits of an XY filter.
	filterLinear, filterAnisotropic = 1, 2
	// The mip filters.
	mipNone, mipPoint, mipLinear = 0, 1, 2
)

// ReadSampler decodes a sampler descriptor, which is alike in all generations.
// Whether it compares, and whether coordinates are normalised, is up to the module.
func ReadSampler(words []uint32) (vulkan.Sampling, error) {
	const fromTable, lastReduction = 3, 2
	s := vulkan.Sampling{
		MagLinear: samplerMagFilter.word(words)&filterLinear != 0, MinLinear: samplerMinFilter.word(words)&filterLinear != 0,
		MipLinear: samplerMipFilter.word(words) == mipLinear,
		Bias:      float32(int32(samplerBias.word(words)<<18)>>18) / lodUnit,
		MinLOD:    float32(samplerMinLOD.word(words)) / lodUnit, MaxLOD: float32(samplerMaxLOD.word(words)) / lodUnit,
		Comparison: vulkan.Comparison(samplerComparison.word(words)), Reduction: vulkan.Reduction(samplerReduction.word(words)),
		Border: vulkan.Border(samplerBorder.word(words) % fromTable),
	}
	if samplerMinFilter.word(words)&filterAnisotropic != 0 {
		s.Anisotropy = float32(uint32(1) << min(samplerAnisotropy.word(words), 4))
	}
	if samplerMipFilter.word(words) == mipNone {
		// This range keeps to level 0, and still tells minification from magnification.
		s.MinLOD, s.MaxLOD = 0, min(s.MaxLOD, 0.25)
	}
	if s.Reduction > lastReduction {
		return s, errors.New("its filter mode is reserved")
	}
	for axis := range s.Wrap {
		switch mode := clampField(axis).word(words); {
		case mode < uint32(len(wraps)):
			s.Wrap[axis] = wraps[mode]
		case mode != clampBorder:
			return s, errors.New("it clamps to half a border or mirrors once to a border, which Vulkan cannot")
		case samplerBorder.word(words) == fromTable:
			return s, errors.New("its border colour is in a table, which a job does not have")
		default:
			s.Wrap[axis] = vulkan.ClampToBorder
		}
	}
	return s, nil
}

// SamplerWords encodes a sampler descriptor.
func SamplerWords(s vulkan.Sampling) []uint32 {
	words := make([]uint32, 4)
	for axis, wrap := range s.Wrap {
		mode := slices.Index(wraps, wrap)
		if mode < 0 {
			mode = clampBorder
		}
		clampField(axis).put(words, uint32(mode))
	}
	for f, linear := range map[field]bool{samplerMagFilter: s.MagLinear, samplerMinFilter: s.MinLinear} {
		if linear {
			f.put(words, filterLinear)
		}
		if s.Anisotropy > 1 {
			f.put(words, filterAnisotropic)
			samplerAnisotropy.put(words, uint32(bits.Len32(uint32(s.Anisotropy))-1))
		}
	}
	mip := uint32(mipPoint)
	if s.MipLinear {
		mip = mipLinear
	}
	samplerMipFilter.put(words, mip)
	samplerComparison.put(words, uint32(s.Comparison))
	samplerReduction.put(words, uint32(s.Reduction))
	samplerMinLOD.put(words, uint32(s.MinLOD*lodUnit))
	samplerMaxLOD.put(words, uint32(min(s.MaxLOD, 15)*lodUnit))
	samplerBias.put(words, uint32(int32(s.Bias*lodUnit)))
	samplerBorder.put(words, uint32(s.Border))
	return words
}
