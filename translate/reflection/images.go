package reflection

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/isa"
)

// Format is a VkFormat.
type Format uint32

// Gamma is what a sampler does about sRGB, whatever the image's format says.
type Gamma string

// The treatments of sRGB.
const (
	GammaSRGB   Gamma = "srgb"   // FORCE_DEGAMMA
	GammaLinear Gamma = "linear" // SKIP_DEGAMMA
)

// Converts reports whether a module must convert or compare an image's texels itself, because
// Vulkan or the device has no view for this binding's use of the descriptor's format. The view is
// then Raw, unless the format is compressed.
func (b *Binding) Converts(arch isa.Arch, words []uint32) bool {
	chip := guest.Of(arch)
	format := chip.ImageFormat(words)
	if b.View.Gamma == GammaSRGB {
		format = texel.WithGamma(format, true)
	}
	if view, ok := texel.ForView(format, b.Kind == StorageImage, b.Compared); ok && !slices.Contains(b.Lacks, Format(view.Vulkan)) {
		return false
	}
	_, isPlain := texel.Bits(chip, format)
	_, isSampled := texel.FromGuest(format)
	return isPlain || b.Compared && isSampled
}

// Expectation returns all that a module may compile in of an image or sampler descriptor in
// this binding. It is the zero value for a null image.
func (b *Binding) Expectation(arch isa.Arch, words []uint32) Expectation {
	chip := guest.Of(arch)
	if b.Kind == Sampler {
		e := DescribeSampler(words)
		if chip.Sampler.SkipDegamma.IsSet(words) {
			e.Gamma = GammaLinear
		}
		return e
	}
	e, fields := DescribeImage(arch, words), &chip.Image
	if e.Dim == "" {
		return e
	}
	// The packed forms and the atomics take the bits of any format.
	if takesBits := b.View.Raw && b.Expects.Format == 0; !takesBits && b.Converts(arch, words) {
		e.Format = words[1] & (fields.Format.Mask() | fields.DataFormat.Mask() | fields.NumFormat.Mask())
	}
	isCube := e.Dim == DimCube
	if chip.InstructionDim {
		isCube = b.View.Dim == DimCube || b.Expects.PartialCube
	}
	isLayered := e.Dim != Dim1D && e.Dim != Dim2D && e.Dim != Dim3D && e.Dim != Dim2DMSAA
	e.PartialCube = isCube && (!isLayered || (fields.LastLayer().Get(words)-fields.BaseArray.Get(words)+1)%6 != 0)
	return e
}

// Caveats lists what an image or sampler descriptor asks for that neither the module nor a Vulkan host can give.
func (b *Binding) Caveats(arch isa.Arch, words []uint32) (warnings []Warning) {
	chip := guest.Of(arch)
	warn := func(condition bool, kind WarningKind, message string) {
		if condition {
			warnings = append(warnings, Warning{Kind: kind, Message: message})
		}
	}
	hasReserved := func(reserved []uint32) bool {
		for i, word := range words[:min(len(words), len(reserved))] {
			if word&reserved[i] != 0 {
				return true
			}
		}
		return false
	}
	if f := &chip.Sampler; b.Kind == Sampler {
		warn(f.MCCoordTrunc.IsSet(words), WarnImage, "a sampler sets MC_COORD_TRUNC, but the filter's weights keep their precision")
		warn(f.LODBiasSec.IsSet(words), WarnImage, "a sampler sets LOD_BIAS_SEC, which is ignored")
		warn(hasReserved(f.Reserved[:]), WarnUnconfirmed, "a sampler descriptor sets reserved bits, which are ignored")
		return warnings
	}
	if b.Kind != SampledImage && b.Kind != StorageImage || DescribeImage(arch, words).Dim == "" {
		return nil
	}
	f, reserved := &chip.Image, chip.Image.Reserved
	if chip.SamplerMaskInImage {
		reserved[len(reserved)-1] = 0
	}
	warn(f.CornerSamples.IsSet(words), WarnImage, "an image sets CORNER_SAMPLES, but its texels are taken to lie at their centres")
	warn(f.Interlaced.IsSet(words), WarnImage, "an image sets INTERLACED, which is ignored")
	warn(b.View.Gamma == GammaSRGB && texel.WithGamma(chip.ImageFormat(words), true).Num != guest.NumSRGB, WarnUnconfirmed,
		"a sampler forces degamma on a format that has no sRGB twin; the RDNA manuals ignore that, as is done here, but emulators apply it")
	isVolume := guest.ImageType(f.Type.Get(words)) == guest.ImageType3D
	warn(f.ArrayPitch.IsSet(words) && (!isVolume || f.BaseArray.IsSet(words)), WarnImage,
		"an image sets ARRAY_PITCH, for a quilt or for some slices of a 3D image, which is ignored")
	warn(hasReserved(reserved[:]), WarnUnconfirmed, "an image descriptor sets reserved bits, which are ignored")
	for _, field := range f.DstSel() {
		if which := guest.Select(field.Get(words)); which > guest.SelectOne && which < guest.SelectX {
			warn(true, WarnUnconfirmed, "an image descriptor has a reserved DST_SEL, which is taken for zero")
			break
		}
	}
	return warnings
}
