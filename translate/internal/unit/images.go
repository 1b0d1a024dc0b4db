package unit

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Dims names the shapes of images, in the order of an instruction's DIM field.
var Dims = [...]reflection.Dim{
	reflection.Dim1D, reflection.Dim2D, reflection.Dim3D, reflection.DimCube,
	reflection.Dim1DArray, reflection.Dim2DArray, reflection.Dim2DMSAA, reflection.Dim2DMSAAArray,
}

// InexactOffsets is the warning for a sample whose offsets the host cannot take, at a level other than the base.
const InexactOffsets = "offsets that vary, exceed -8 to 7 or are on a cube count texels of the nearest level, even where two levels are blended"

// GammaUses has the flag that stands for each of a sampler's treatments of sRGB.
var GammaUses = map[reflection.Gamma]ir.Use{reflection.GammaSRGB: ir.UseSRGB, reflection.GammaLinear: ir.UseLinear}

// GammaOf is the inverse of GammaUses.
func GammaOf(use ir.Use) reflection.Gamma {
	switch {
	case use.Has(ir.UseSRGB):
		return reflection.GammaSRGB
	case use.Has(ir.UseLinear):
		return reflection.GammaLinear
	}
	return ""
}

// Lacks returns the formats that the device lacks for a kind of image.
func (d *Device) Lacks(kind reflection.BindingKind) []reflection.Format {
	if kind == reflection.StorageImage {
		return d.UnstorableFormats
	}
	return d.UnsampledFormats
}
