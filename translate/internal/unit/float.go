package unit

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// FloatFeatures names the controls that a device may have for one float type.
type FloatFeatures struct {
	Preserve, Flush, Nearest, TowardZero, Specials, FMA reflection.Feature
}

var floatFeatures = [...]FloatFeatures{
	{
		reflection.ShaderDenormPreserveFloat16, reflection.ShaderDenormFlushToZeroFloat16,
		reflection.ShaderRoundingModeRTEFloat16, reflection.ShaderRoundingModeRTZFloat16,
		reflection.ShaderSignedZeroInfNanPreserveFloat16, reflection.ShaderFmaFloat16,
	},
	{
		reflection.ShaderDenormPreserveFloat32, reflection.ShaderDenormFlushToZeroFloat32,
		reflection.ShaderRoundingModeRTEFloat32, reflection.ShaderRoundingModeRTZFloat32,
		reflection.ShaderSignedZeroInfNanPreserveFloat32, reflection.ShaderFmaFloat32,
	},
	{
		reflection.ShaderDenormPreserveFloat64, reflection.ShaderDenormFlushToZeroFloat64,
		reflection.ShaderRoundingModeRTEFloat64, reflection.ShaderRoundingModeRTZFloat64,
		reflection.ShaderSignedZeroInfNanPreserveFloat64, reflection.ShaderFmaFloat64,
	},
}

// FloatFeaturesOf returns the controls for F16, F32 or F64.
func FloatFeaturesOf(t ir.Type) *FloatFeatures { return &floatFeatures[t-ir.F16] }
