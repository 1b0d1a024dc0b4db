package emit

import (
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/reflection"
)

// featureOf names the Vulkan feature behind each capability that needs one.
// Vulkan 1.3 allows storage images without a format wherever the view's own format does.
// A feature that no single capability stands for is added with need.
var featureOf = [...]struct {
	capability spirv.Capability
	feature    reflection.Feature
}{
	{spirv.CapabilityVulkanMemoryModel, reflection.VulkanMemoryModel},
	{spirv.CapabilityVulkanMemoryModelDeviceScope, reflection.VulkanMemoryModelDeviceScope},
	{spirv.CapabilityPhysicalStorageBufferAddresses, reflection.BufferDeviceAddress},
	{spirv.CapabilityInt64, reflection.ShaderInt64},
	{spirv.CapabilityInt16, reflection.ShaderInt16},
	{spirv.CapabilityInt8, reflection.ShaderInt8},
	{spirv.CapabilityFloat64, reflection.ShaderFloat64},
	{spirv.CapabilityFloat16, reflection.ShaderFloat16},
	{spirv.CapabilityStorageBuffer8BitAccess, reflection.StorageBuffer8BitAccess},
	{spirv.CapabilityStorageBuffer16BitAccess, reflection.StorageBuffer16BitAccess},
	{spirv.CapabilityInt64Atomics, reflection.ShaderBufferInt64Atomics},
	{spirv.CapabilityShaderClockKHR, reflection.ShaderSubgroupClock},
	{spirv.CapabilitySampledCubeArray, reflection.ImageCubeArray},
	{spirv.CapabilityMinLod, reflection.ShaderResourceMinLod},
	{spirv.CapabilityImageGatherExtended, reflection.ShaderImageGatherExtended},
	{spirv.CapabilityStorageImageMultisample, reflection.ShaderStorageImageMultisample},
	{spirv.CapabilityInt64ImageEXT, reflection.ShaderImageInt64Atomics},
	{spirv.CapabilityRuntimeDescriptorArray, reflection.RuntimeDescriptorArray},
	{spirv.CapabilitySampledImageArrayNonUniformIndexing, reflection.ShaderSampledImageArrayNonUniformIndexing},
	{spirv.CapabilityStorageImageArrayNonUniformIndexing, reflection.ShaderStorageImageArrayNonUniformIndexing},
	{spirv.CapabilityGroupNonUniform, reflection.SubgroupBasic},
	{spirv.CapabilityGroupNonUniformVote, reflection.SubgroupVote},
	{spirv.CapabilityGroupNonUniformArithmetic, reflection.SubgroupArithmetic},
	{spirv.CapabilityGroupNonUniformBallot, reflection.SubgroupBallot},
	{spirv.CapabilityGroupNonUniformShuffle, reflection.SubgroupShuffle},
	{spirv.CapabilityGroupNonUniformQuad, reflection.SubgroupQuad},
	{spirv.CapabilitySampleRateShading, reflection.SampleRateShading},
	{spirv.CapabilityInterpolationFunction, reflection.SampleRateShading},
	{spirv.CapabilityClipDistance, reflection.ShaderClipDistance},
	{spirv.CapabilityCullDistance, reflection.ShaderCullDistance},
	{spirv.CapabilityShaderLayer, reflection.ShaderOutputLayer},
	{spirv.CapabilityShaderViewportIndex, reflection.ShaderOutputViewportIndex},
	{spirv.CapabilityMultiViewport, reflection.MultiViewport},
	{spirv.CapabilityStencilExportEXT, reflection.ShaderStencilExport},
}

// need records that the module needs a feature.
func (e *emitter) need(f reflection.Feature) {
	if e.out.Features == nil {
		e.out.Features = make([]reflection.Feature, 0, 8)
	}
	if !slices.Contains(e.out.Features, f) {
		e.out.Features = append(e.out.Features, f)
	}
}

// warn adds a warning that only the module as written can give rise to.
func (e *emitter) warn(site uint32, kind reflection.WarningKind, message string) {
	w := reflection.Warning{Kind: kind, Message: message}
	if site != report.NoSite {
		w.At = e.u.Site(site)
	}
	e.out.Warnings = append(e.out.Warnings, w)
}

// mayBeNull reports whether a guest's descriptor can leave a binding with nothing to bind.
func mayBeNull(b reflection.Binding) bool {
	return b.Kind == reflection.SampledImage || b.Kind == reflection.StorageImage || b.Kind == reflection.StorageBuffer
}

func (e *emitter) listFeatures() {
	device := &e.u.Device
	if slices.ContainsFunc(e.out.Bindings, mayBeNull) && device.Allows(reflection.NullDescriptor) {
		e.need(reflection.NullDescriptor)
	}
	if slices.Contains(e.Capabilities(), spirv.CapabilityInterpolationFunction) && device.Has(reflection.PortabilitySubset) {
		e.need(reflection.ShaderSampleRateInterpolationFunctions)
	}
	for _, row := range featureOf {
		if !slices.Contains(e.Capabilities(), row.capability) {
			continue
		}
		// Each class of subgroup operations implies the basic one, which the module then does not declare.
		if e.need(row.feature); row.capability > spirv.CapabilityGroupNonUniform && row.capability <= spirv.CapabilityGroupNonUniformQuad {
			e.need(reflection.SubgroupBasic)
		}
	}
	slices.Sort(e.out.Features)
}
