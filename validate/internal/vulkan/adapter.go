package vulkan

import (
	"strings"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Adapter is a physical device. Of one that is older than Vulkan 1.3, only the name, version, kind and limits are known.
type Adapter struct {
	Name, Driver string
	DriverID     vk.DriverId
	APIVersion   uint32
	Kind         vk.PhysicalDeviceType
	Limits       vk.PhysicalDeviceLimits
	Subgroups    Subgroups
	// Mesh is zero without mesh shaders.
	Mesh vk.PhysicalDeviceMeshShaderPropertiesEXT
	// Portability is zero unless the device has only the portability subset. See also [Adapter.SubsetLacks].
	Portability vk.PhysicalDevicePortabilitySubsetPropertiesKHR
	// MaxAllocation limits one buffer, in bytes.
	MaxAllocation uint64
	// Processors counts the multiprocessors or compute units, and is zero if the driver does not say.
	Processors uint32
	// DenormIndependence and RoundingIndependence say which float widths can have different modes.
	DenormIndependence, RoundingIndependence vk.ShaderFloatControlsIndependence
	// Features names the features, float controls, subgroup operations and
	// extensions that a device opened from the adapter has enabled.
	Features []string

	instance   *Instance
	handle     vk.PhysicalDevice
	features   vk.PhysicalDeviceFeatures2
	extensions []*byte
	robust     bool
	withheld   []string
	// importAlignment is the size of the pages in which the host's memory is imported.
	importAlignment uint64
}

// Subgroups says which subgroup sizes a pipeline can have.
type Subgroups struct {
	Size                              uint32
	MinSize, MaxSize, MaxPerWorkgroup uint32
	// RequirableStages are the stages that can require a size.
	RequirableStages Stages
	// Stages are the stages that have subgroup operations.
	Stages Stages
	// QuadsInAllStages says that quad operations are not only for the fragment and compute stages.
	QuadsInAllStages bool
}

// Unusable gives the stages that lack subgroup operations, and those with a workgroup that cannot be sure of their size.
func (s Subgroups) Unusable() Stages {
	unusable := (VertexStage | FragmentStage | ComputeStage | MeshStage) &^ s.Stages
	if s.MinSize != s.MaxSize {
		unusable |= (ComputeStage | MeshStage) &^ s.RequirableStages
	}
	return unusable
}

// Stages is a set of shader stages.
type Stages = vk.ShaderStageFlags

// The shader stages.
const (
	VertexStage   = vk.ShaderStageVertexBit
	FragmentStage = vk.ShaderStageFragmentBit
	ComputeStage  = vk.ShaderStageComputeBit
	MeshStage     = vk.ShaderStageMeshBitEXT

	ControlStage    = vk.ShaderStageTessellationControlBit
	EvaluationStage = vk.ShaderStageTessellationEvaluationBit
	GeometryStage   = vk.ShaderStageGeometryBit
)

// subgroupOperations gives the names under which Features lists them.
var subgroupOperations = []struct {
	bit  vk.SubgroupFeatureFlags
	name string
}{
	{vk.SubgroupFeatureBasicBit, "subgroupBasic"},
	{vk.SubgroupFeatureVoteBit, "subgroupVote"},
	{vk.SubgroupFeatureArithmeticBit, "subgroupArithmetic"},
	{vk.SubgroupFeatureBallotBit, "subgroupBallot"},
	{vk.SubgroupFeatureShuffleBit, "subgroupShuffle"},
	{vk.SubgroupFeatureShuffleRelativeBit, "subgroupShuffleRelative"},
	{vk.SubgroupFeatureClusteredBit, "subgroupClustered"},
	{vk.SubgroupFeatureQuadBit, "subgroupQuad"},
}

func (a *Adapter) query() error {
	var p vk.PhysicalDeviceProperties
	a.instance.vk.GetPhysicalDeviceProperties(a.handle, &p)
	a.Name, a.APIVersion, a.Kind, a.Limits = vk.GoString(p.DeviceName[:]), p.ApiVersion, p.DeviceType, p.Limits
	if a.APIVersion < Version13 {
		return nil
	}
	offered, err := vk.Enumerate(func(count *uint32, list *vk.ExtensionProperties) error {
		return a.instance.vk.EnumerateDeviceExtensionProperties(a.handle, nil, count, list)
	})
	if err != nil {
		return err
	}
	a.queryProperties(offered)
	a.queryFeatures(offered)
	return nil
}

func (a *Adapter) queryProperties(offered []vk.ExtensionProperties) {
	var (
		all vk.PhysicalDeviceProperties2
		v11 vk.PhysicalDeviceVulkan11Properties
		v12 vk.PhysicalDeviceVulkan12Properties
		v13 vk.PhysicalDeviceVulkan13Properties

		host   vk.PhysicalDeviceExternalMemoryHostPropertiesEXT
		amd    vk.PhysicalDeviceShaderCorePropertiesAMD
		nvidia vk.PhysicalDeviceShaderSMBuiltinsPropertiesNV
	)
	all.Extend(&v11)
	all.Extend(&v12)
	all.Extend(&v13)
	if hasExtension(offered, vk.EXTMeshShader) {
		all.Extend(&a.Mesh)
	}
	if hasExtension(offered, vk.KHRPortabilitySubset) {
		all.Extend(&a.Portability)
	}
	for name, properties := range map[string]vk.ExtendsPhysicalDeviceProperties2{
		vk.EXTExternalMemoryHost: &host, vk.AMDShaderCoreProperties: &amd, vk.NVShaderSmBuiltins: &nvidia,
	} {
		if hasExtension(offered, name) {
			all.Extend(properties)
		}
	}
	a.instance.vk.GetPhysicalDeviceProperties2(a.handle, &all)
	a.importAlignment = uint64(host.MinImportedHostPointerAlignment)
	a.Processors = max(nvidia.ShaderSMCount, amd.ShaderEngineCount*amd.ShaderArraysPerEngineCount*amd.ComputeUnitsPerShaderArray)

	a.Driver, a.DriverID = vk.GoString(v12.DriverName[:])+" "+vk.GoString(v12.DriverInfo[:]), v12.DriverID
	a.Subgroups = Subgroups{
		Size: v11.SubgroupSize, MinSize: v13.MinSubgroupSize, MaxSize: v13.MaxSubgroupSize, MaxPerWorkgroup: v13.MaxComputeWorkgroupSubgroups,
		RequirableStages: v13.RequiredSubgroupSizeStages, Stages: v11.SubgroupSupportedStages, QuadsInAllStages: v11.SubgroupQuadOperationsInAllStages != 0,
	}
	a.MaxAllocation = uint64(min(v11.MaxMemoryAllocationSize, v13.MaxBufferSize))
	a.DenormIndependence, a.RoundingIndependence = v12.DenormBehaviorIndependence, v12.RoundingModeIndependence
	for _, operation := range subgroupOperations {
		if v11.SubgroupSupportedOperations&operation.bit != 0 && a.Subgroups.Stages&ComputeStage != 0 {
			a.Features = append(a.Features, operation.name)
		}
	}
	// The float controls are the properties that are named for a width of float.
	for _, b := range v12.Booleans() {
		if *b.Value != 0 && (strings.Contains(b.Name, "Float") || b.Value == &v12.QuadDivergentImplicitLod) {
			a.Features = append(a.Features, b.Name)
		}
	}
}
