package reflection

// WaveModel is a way to lay a guest wave on host invocations.
type WaveModel string

// The wave models.
const (
	// Auto asks for the fastest exact model. A reflection never holds it.
	Auto WaveModel = "auto"
	// Lane gives each lane an invocation.
	Lane WaveModel = "lane"
	// Split gives each wave a subgroup, and each invocation several lanes.
	Split WaveModel = "split"
	// Whole gives each wave one invocation.
	Whole WaveModel = "whole"
)

// Addressing is a way to turn guest addresses into device addresses.
type Addressing string

// The ways of addressing.
const (
	// Direct takes a guest address for a buffer device address.
	Direct Addressing = "direct"
	// Paged looks the low 48 bits of a guest address up in two levels of
	// 64-bit entries. Bits 30-47 pick an entry of the directory, which is the
	// device address of a table. Bits 14-29 pick an entry of that table, which
	// is the device address of a 16 KiB page, itself a multiple of 256. A zero
	// entry at either level is unmapped: reads give zero and writes are dropped.
	Paged Addressing = "paged"
)

// Feature is the Vulkan name of a feature, a property or a subgroup feature bit.
type Feature string

// The features that a module can need.
const (
	BufferDeviceAddress          Feature = "bufferDeviceAddress"
	VulkanMemoryModel            Feature = "vulkanMemoryModel"
	VulkanMemoryModelDeviceScope Feature = "vulkanMemoryModelDeviceScope"
	ShaderInt64                  Feature = "shaderInt64"
	ShaderInt16                  Feature = "shaderInt16"
	ShaderInt8                   Feature = "shaderInt8"
	ShaderFloat64                Feature = "shaderFloat64"
	ShaderFloat16                Feature = "shaderFloat16"
	StorageBuffer8BitAccess      Feature = "storageBuffer8BitAccess"
	StorageBuffer16BitAccess     Feature = "storageBuffer16BitAccess"
	ShaderBufferInt64Atomics     Feature = "shaderBufferInt64Atomics"
	SubgroupSizeControl          Feature = "subgroupSizeControl"
	ComputeFullSubgroups         Feature = "computeFullSubgroups"

	ShaderZeroInitializeWorkgroupMemory Feature = "shaderZeroInitializeWorkgroupMemory"

	// NullDescriptor is listed for a module with an image or a buffer that may have to be bound as null, unless the
	// device is known to lack it. A host without it binds one that holds zeros and is never written to guest memory.
	NullDescriptor Feature = "nullDescriptor"
	// PortabilitySubset is the extension of a device that lacks parts of Vulkan.
	// Only on such a device does a module need ShaderSampleRateInterpolationFunctions.
	PortabilitySubset                      Feature = "VK_KHR_portability_subset"
	ShaderSampleRateInterpolationFunctions Feature = "shaderSampleRateInterpolationFunctions"

	SubgroupBasic      Feature = "subgroupBasic"
	SubgroupVote       Feature = "subgroupVote"
	SubgroupArithmetic Feature = "subgroupArithmetic"
	SubgroupBallot     Feature = "subgroupBallot"
	SubgroupShuffle    Feature = "subgroupShuffle"
	SubgroupQuad       Feature = "subgroupQuad"
)

// The features that a module uses only if the device is known to have them.
const (
	ShaderDenormPreserveFloat16           Feature = "shaderDenormPreserveFloat16"
	ShaderDenormPreserveFloat32           Feature = "shaderDenormPreserveFloat32"
	ShaderDenormPreserveFloat64           Feature = "shaderDenormPreserveFloat64"
	ShaderDenormFlushToZeroFloat16        Feature = "shaderDenormFlushToZeroFloat16"
	ShaderDenormFlushToZeroFloat32        Feature = "shaderDenormFlushToZeroFloat32"
	ShaderDenormFlushToZeroFloat64        Feature = "shaderDenormFlushToZeroFloat64"
	ShaderRoundingModeRTEFloat16          Feature = "shaderRoundingModeRTEFloat16"
	ShaderRoundingModeRTEFloat32          Feature = "shaderRoundingModeRTEFloat32"
	ShaderRoundingModeRTEFloat64          Feature = "shaderRoundingModeRTEFloat64"
	ShaderRoundingModeRTZFloat16          Feature = "shaderRoundingModeRTZFloat16"
	ShaderRoundingModeRTZFloat32          Feature = "shaderRoundingModeRTZFloat32"
	ShaderRoundingModeRTZFloat64          Feature = "shaderRoundingModeRTZFloat64"
	ShaderSignedZeroInfNanPreserveFloat16 Feature = "shaderSignedZeroInfNanPreserveFloat16"
	ShaderSignedZeroInfNanPreserveFloat32 Feature = "shaderSignedZeroInfNanPreserveFloat32"
	ShaderSignedZeroInfNanPreserveFloat64 Feature = "shaderSignedZeroInfNanPreserveFloat64"
	ShaderFmaFloat16                      Feature = "shaderFmaFloat16"
	ShaderFmaFloat32                      Feature = "shaderFmaFloat32"
	ShaderFmaFloat64                      Feature = "shaderFmaFloat64"
	ShaderMaximalReconvergence            Feature = "shaderMaximalReconvergence"
	ShaderSubgroupUniformControlFlow      Feature = "shaderSubgroupUniformControlFlow"
	ShaderQuadControl                     Feature = "shaderQuadControl"
	ShaderFloatControls2                  Feature = "shaderFloatControls2"
	ShaderSubgroupClock                   Feature = "shaderSubgroupClock"
)
