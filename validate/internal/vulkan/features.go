package vulkan

import (
	"slices"
	"strings"
	"unsafe"
)

// featureSets lists the feature structures in use, each with the extension
// that brings it and the names of its members in order. The first heads the chain.
var featureSets = []struct {
	kind      structureType
	extension string
	names     string
}{
	{1000059000, "", `
		robustBufferAccess fullDrawIndexUint32 imageCubeArray independentBlend geometryShader tessellationShader
		sampleRateShading dualSrcBlend logicOp multiDrawIndirect drawIndirectFirstInstance depthClamp depthBiasClamp
		fillModeNonSolid depthBounds wideLines largePoints alphaToOne multiViewport samplerAnisotropy
		textureCompressionETC2 textureCompressionASTC_LDR textureCompressionBC occlusionQueryPrecise
		pipelineStatisticsQuery vertexPipelineStoresAndAtomics fragmentStoresAndAtomics
		shaderTessellationAndGeometryPointSize shaderImageGatherExtended shaderStorageImageExtendedFormats
		shaderStorageImageMultisample shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat
		shaderUniformBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing
		shaderStorageBufferArrayDynamicIndexing shaderStorageImageArrayDynamicIndexing shaderClipDistance
		shaderCullDistance shaderFloat64 shaderInt64 shaderInt16 shaderResourceResidency shaderResourceMinLod
		sparseBinding sparseResidencyBuffer sparseResidencyImage2D sparseResidencyImage3D sparseResidency2Samples
		sparseResidency4Samples sparseResidency8Samples sparseResidency16Samples sparseResidencyAliased
		variableMultisampleRate inheritedQueries`},
	{49, "", `
		storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 storageInputOutput16
		multiview multiviewGeometryShader multiviewTessellationShader variablePointersStorageBuffer variablePointers
		protectedMemory samplerYcbcrConversion shaderDrawParameters`},
	{51, "", `
		samplerMirrorClampToEdge drawIndirectCount storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess
		storagePushConstant8 shaderBufferInt64Atomics shaderSharedInt64Atomics shaderFloat16 shaderInt8
		descriptorIndexing shaderInputAttachmentArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing
		shaderStorageTexelBufferArrayDynamicIndexing shaderUniformBufferArrayNonUniformIndexing
		shaderSampledImageArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing
		shaderStorageImageArrayNonUniformIndexing shaderInputAttachmentArrayNonUniformIndexing
		shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing
		descriptorBindingUniformBufferUpdateAfterBind descriptorBindingSampledImageUpdateAfterBind
		descriptorBindingStorageImageUpdateAfterBind descriptorBindingStorageBufferUpdateAfterBind
		descriptorBindingUniformTexelBufferUpdateAfterBind descriptorBindingStorageTexelBufferUpdateAfterBind
		descriptorBindingUpdateUnusedWhilePending descriptorBindingPartiallyBound
		descriptorBindingVariableDescriptorCount runtimeDescriptorArray samplerFilterMinmax scalarBlockLayout
		imagelessFramebuffer uniformBufferStandardLayout shaderSubgroupExtendedTypes separateDepthStencilLayouts
		hostQueryReset timelineSemaphore bufferDeviceAddress bufferDeviceAddressCaptureReplay
		bufferDeviceAddressMultiDevice vulkanMemoryModel vulkanMemoryModelDeviceScope
		vulkanMemoryModelAvailabilityVisibilityChains shaderOutputViewportIndex shaderOutputLayer
		subgroupBroadcastDynamicId`},
	{53, "", `
		robustImageAccess inlineUniformBlock descriptorBindingInlineUniformBlockUpdateAfterBind
		pipelineCreationCacheControl privateData shaderDemoteToHelperInvocation shaderTerminateInvocation
		subgroupSizeControl computeFullSubgroups synchronization2 textureCompressionASTC_HDR
		shaderZeroInitializeWorkgroupMemory dynamicRendering shaderIntegerDotProduct maintenance4`},
	{1000579000, "VK_KHR_shader_fma", `
		shaderFmaFloat16 shaderFmaFloat32 shaderFmaFloat64`},
	{1000434000, "VK_KHR_shader_maximal_reconvergence", `shaderMaximalReconvergence`},
	{1000181000, "VK_KHR_shader_clock", `shaderSubgroupClock shaderDeviceClock`},
	{1000260000, "VK_EXT_shader_atomic_float", `
		shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat64Atomics
		shaderBufferFloat64AtomicAdd shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd
		shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderImageFloat32Atomics shaderImageFloat32AtomicAdd
		sparseImageFloat32Atomics sparseImageFloat32AtomicAdd`},
	{1000336000, "VK_KHR_workgroup_memory_explicit_layout", `
		workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout
		workgroupMemoryExplicitLayout8BitAccess workgroupMemoryExplicitLayout16BitAccess`},
	{1000328000, "VK_EXT_mesh_shader", `
		taskShader meshShader multiviewMeshShader primitiveFragmentShadingRateMeshShader meshShaderQueries`},
	{1000203000, "VK_KHR_fragment_shader_barycentric", `fragmentShaderBarycentric`},
	{1000286000, "VK_EXT_robustness2", `robustBufferAccess2 robustImageAccess2 nullDescriptor`},
	{1000234000, "VK_EXT_shader_image_atomic_int64", `shaderImageInt64Atomics sparseImageInt64Atomics`},
}

// plainExtensions are enabled where offered, and have no features.
var plainExtensions = []string{"VK_EXT_shader_stencil_export", "VK_KHR_portability_subset"}

// unwanted lists prefixes of features that stay off, for their costs or prerequisites.
var unwanted = []string{
	"sparse", "protectedMemory", "bufferDeviceAddressCaptureReplay", "bufferDeviceAddressMultiDevice",
	"multiviewMeshShader", "primitiveFragmentShadingRateMeshShader", "meshShaderQueries",
}

// featureSet has room for any structure in featureSets.
type featureSet struct {
	header
	on [56]uint32
}

// queryFeatures leaves in a.features a chain of the wanted features that the device has.
func (a *Adapter) queryFeatures(offered []extensionProperties) {
	sets := make([]featureSet, len(featureSets))
	a.features = &sets[0]
	for i, set := range featureSets {
		sets[i].kind = set.kind
		if set.extension != "" && !a.want(offered, set.extension) {
			continue
		}
		if i > 0 {
			a.features.extend(&sets[i].header)
		}
	}
	for _, name := range plainExtensions {
		a.want(offered, name)
	}
	a.instance.call("vkGetPhysicalDeviceFeatures2", a.handle, uintptr(unsafe.Pointer(a.features)))
	for i, set := range featureSets {
		for j, name := range strings.Fields(set.names) {
			has := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
			if slices.ContainsFunc(unwanted, has) || has("robust") && !a.robust {
				sets[i].on[j] = 0
			}
			if sets[i].on[j] != 0 {
				a.Features = append(a.Features, name)
			}
		}
	}
}

// Robust gives the same adapter with robust access to buffers and images.
// That is otherwise off, since it slows shaders and hides missing range checks.
func (a *Adapter) Robust() (*Adapter, error) {
	robust := &Adapter{instance: a.instance, handle: a.handle, robust: true}
	return robust, robust.query()
}

// want notes an extension to be enabled, if it is offered.
func (a *Adapter) want(offered []extensionProperties, name string) bool {
	ok := hasExtension(offered, name)
	if ok {
		a.extensions = append(a.extensions, cString(name))
		a.Features = append(a.Features, name)
	}
	return ok
}
