package profile

import (
	"slices"
	"sync"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A built-in profile has the features that matter to a module, and only those that all of its sources state.

type features = []reflection.Feature

// required is what Vulkan 1.3 demands of every device.
var required = features{
	reflection.BufferDeviceAddress, reflection.VulkanMemoryModel, reflection.VulkanMemoryModelDeviceScope,
	reflection.ShaderDemoteToHelperInvocation,
	reflection.ShaderZeroInitializeWorkgroupMemory, reflection.SubgroupSizeControl, reflection.ComputeFullSubgroups,
	reflection.SubgroupBasic,
}

// common is what all but the minimal profile have.
var common = slices.Concat(required, features{
	reflection.ShaderInt16, reflection.StorageBuffer16BitAccess, reflection.FragmentStoresAndAtomics,
	reflection.VertexPipelineStoresAndAtomics,
	reflection.SubgroupVote, reflection.SubgroupArithmetic, reflection.SubgroupBallot, reflection.SubgroupShuffle,
	reflection.SubgroupQuad,
	reflection.ShaderRoundingModeRTEFloat16, reflection.ShaderRoundingModeRTEFloat32,
	reflection.ShaderSignedZeroInfNanPreserveFloat16, reflection.ShaderSignedZeroInfNanPreserveFloat32,
	reflection.DualSrcBlend, reflection.SampleRateShading, reflection.ShaderClipDistance, reflection.ShaderOutputLayer,
	reflection.ShaderOutputViewportIndex, reflection.TessellationShader, reflection.DepthClamp,
	reflection.ImageCubeArray, reflection.ShaderImageGatherExtended, reflection.RobustImageAccess2,
	reflection.RuntimeDescriptorArray, reflection.ShaderSampledImageArrayNonUniformIndexing,
	reflection.ShaderStorageImageArrayNonUniformIndexing,
})

// native is what a driver has that is not a layer over Metal.
var native = features{reflection.ShaderCullDistance, reflection.NullDescriptor, reflection.RobustBufferAccess2, "geometryShader"}

// pc is what the GPUs of AMD, Intel and NVIDIA share.
var pc = slices.Concat(common, native, features{
	reflection.ShaderInt64, reflection.ShaderInt8, reflection.StorageBuffer8BitAccess, reflection.ShaderSubgroupClock,
	reflection.ShaderDenormPreserveFloat16,
	reflection.ShaderRoundingModeRTEFloat64, reflection.ShaderRoundingModeRTZFloat32, reflection.ShaderRoundingModeRTZFloat64,
	reflection.ShaderSignedZeroInfNanPreserveFloat64,
})

// discrete is what those of AMD and NVIDIA share.
var discrete = slices.Concat(pc, features{
	reflection.ShaderFloat64, reflection.ShaderBufferInt64Atomics, reflection.ShaderImageInt64Atomics,
	reflection.ShaderResourceMinLod, reflection.ShaderStorageImageMultisample,
})

// recent is what those have had since Turing and RDNA 2.
var recent = features{reflection.ShaderFloat16, reflection.MeshShader, reflection.FragmentShaderBarycentric, reflection.ShaderSubgroupUniformControlFlow}

// floatModes is the control of subnormals and rounding that AMD and Intel add.
var floatModes = features{
	reflection.ShaderDenormPreserveFloat32, reflection.ShaderDenormPreserveFloat64, reflection.ShaderDenormFlushToZeroFloat32,
	reflection.ShaderDenormFlushToZeroFloat64,
	reflection.ShaderRoundingModeRTZFloat16,
}

const (
	driverRADV     translate.DriverID = 3
	driverMoltenVK translate.DriverID = 14
	driverTurnip   translate.DriverID = 18
)

const reports = "the device reports in Khronos' Vulkan-Profiles: "

// All returns the built-in profiles, from the most able to the least.
func All() []Profile {
	all := builtIn()
	sampled, stored := lackedFormats()
	for i := range all {
		d := &all[i].Device
		d.UnsampledFormats, d.UnstorableFormats = slices.Clone(sampled), slices.Clone(stored)
	}
	return all
}

// lackedFormats matches the patterns once, since that takes longer than a translation.
var lackedFormats = sync.OnceValues(func() (_, _ []reflection.Format) { return formatsLike(unsampled), formatsLike(unstorable) })

func builtIn() []Profile {
	sixBits, fourBits := [2]int32{-32, 31}, [2]int32{-8, 7}
	return []Profile{{
		Name: "desktop", Source: reports + "GeForce GTX 1650 (610, Windows and Linux) and Radeon RX 9070 XT (Windows and RADV)",
		Device: translate.Device{
			SubgroupSize: 32, PushConstantBytes: 256, WorkgroupBytes: 32 << 10, WorkgroupInvocations: 1024, WorkgroupSubgroups: 32,
			MeshWorkgroupBytes: 28 << 10, VertexOutputComponents: 128, MeshOutputComponents: 127, FragmentInputComponents: 128,
			GatherOffsets: sixBits, IndependentDenormals: translate.Independent32Only, IndependentRounding: translate.Independent32Only,
			Features: slices.Concat(discrete, recent),
		},
	}, {
		Name: "steamdeck", Source: reports + "Radeon RX 6600 (RADV 23.3), of the Steam Deck's generation",
		Device: translate.Device{
			SubgroupSize: 64, PushConstantBytes: 256, WorkgroupBytes: 64 << 10, WorkgroupInvocations: 1024, Driver: driverRADV,
			MeshWorkgroupBytes: 28 << 10, VertexOutputComponents: 128, MeshOutputComponents: 128, FragmentInputComponents: 128,
			GatherOffsets: sixBits, IndependentDenormals: translate.Independent32Only, IndependentRounding: translate.Independent32Only,
			Features: slices.Concat(discrete, recent, floatModes, features{reflection.ShaderDenormFlushToZeroFloat16, reflection.ShaderStencilExport}),
		},
	}, {
		Name: "intel", Source: reports + "Iris Xe (Mesa 26.1) and UHD Graphics 750 (Windows)",
		Device: translate.Device{
			SubgroupSize: 32, PushConstantBytes: 256, WorkgroupBytes: 32 << 10, WorkgroupInvocations: 1024, WorkgroupSubgroups: 56,
			WithoutSubgroups: translate.StageMesh, VertexOutputComponents: 128, FragmentInputComponents: 116,
			GatherOffsets: sixBits, IndependentDenormals: translate.IndependentAll,
			Features: slices.Concat(pc, floatModes, features{reflection.ShaderFloat16, reflection.ShaderSubgroupUniformControlFlow, reflection.ShaderStencilExport}),
		},
	}, {
		Name: "pascal", Source: reports + "GeForce GTX 1060 (537, Windows)",
		Device: translate.Device{
			SubgroupSize: 32, PushConstantBytes: 256, WorkgroupBytes: 48 << 10, WorkgroupInvocations: 1536, Driver: translate.DriverNVIDIA,
			WithoutSubgroups: translate.StageMesh, VertexOutputComponents: 128, FragmentInputComponents: 128,
			GatherOffsets: sixBits, IndependentDenormals: translate.IndependentAll, IndependentRounding: translate.IndependentAll,
			Features: slices.Clone(discrete),
		},
	}, {
		Name: "moltenvk", Source: reports + "Apple M1 (MoltenVK, macOS 26.5)",
		Device: translate.Device{
			SubgroupSize: 32, PushConstantBytes: 4096, WorkgroupBytes: 32 << 10, WorkgroupInvocations: 1024, WorkgroupSubgroups: 256, Driver: driverMoltenVK,
			// Its subgroups have 4 to 32 invocations, and no size can be required.
			WithoutSubgroups:       translate.StageVertex | translate.StageCompute | translate.StageMesh,
			VertexOutputComponents: 124, FragmentInputComponents: 124, GatherOffsets: fourBits,
			Features: slices.Concat(common, features{
				reflection.PortabilitySubset, reflection.ShaderSampleRateInterpolationFunctions, reflection.ShaderInt64, reflection.ShaderInt8,
				reflection.ShaderFloat16, reflection.StorageBuffer8BitAccess,
				reflection.ShaderSubgroupUniformControlFlow, reflection.FragmentShaderBarycentric, reflection.ShaderStencilExport,
				reflection.ShaderResourceMinLod,
			}),
		},
	}, {
		Name: "adreno", Source: "tu_device.cc of Mesa's Turnip, in its releases for the Adreno 600 series alone, with 16-bit storage and quad operations",
		Device: translate.Device{
			SubgroupSize: 64, PushConstantBytes: 128, WorkgroupBytes: 32 << 10, WorkgroupInvocations: 1024, WorkgroupSubgroups: 16, Driver: driverTurnip,
			WithoutSubgroups: translate.StageMesh, VertexOutputComponents: 128, FragmentInputComponents: 124,
			GatherOffsets: sixBits, IndependentDenormals: translate.IndependentAll, IndependentRounding: translate.IndependentAll,
			Features: slices.Concat(common, native, features{
				reflection.ShaderFloat16, reflection.ShaderDenormFlushToZeroFloat16, reflection.ShaderDenormFlushToZeroFloat32,
				reflection.ShaderStencilExport,
			}),
		},
	}, {
		Name: "minimal", Source: "what Vulkan 1.3 requires, as in VP_LUNARG_minimum_requirements_1_3, without the features that only an extension brings",
		Device: translate.Device{
			SubgroupSize: 1, PushConstantBytes: 128, WorkgroupBytes: 16 << 10, WorkgroupInvocations: 128,
			WithoutSubgroups:       translate.StageVertex | translate.StageFragment | translate.StageMesh,
			VertexOutputComponents: 64, FragmentInputComponents: 64, GatherOffsets: fourBits,
			Features: slices.Clone(required),
		},
	}}
}
