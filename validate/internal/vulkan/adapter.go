package vulkan

import (
	"strings"
	"unsafe"
)

// Adapter is a physical device.
type Adapter struct {
	Name, Driver string
	APIVersion   uint32
	Kind         AdapterKind
	Lavapipe     bool
	Limits       Limits
	Subgroups    Subgroups
	// Mesh is zero without mesh shaders.
	Mesh MeshLimits
	// MaxAllocation limits one buffer, in bytes.
	MaxAllocation uint64
	// DenormIndependence and RoundingIndependence are as in VkPhysicalDeviceFloatControlsProperties.
	DenormIndependence, RoundingIndependence Independence
	// Features names the features, float controls, subgroup operations and
	// extensions that a device opened from the adapter has enabled.
	Features []string

	instance   *Instance
	handle     handle
	features   *featureSet
	extensions []*byte
	robust     bool
}

// AdapterKind is a VkPhysicalDeviceType.
type AdapterKind uint32

// The kinds of adapter.
const (
	OtherAdapter AdapterKind = iota
	IntegratedGPU
	DiscreteGPU
	VirtualGPU
	CPU
)

// Independence is a VkShaderFloatControlsIndependence.
type Independence uint32

// The degrees of independence.
const (
	Independent32BitOnly Independence = iota
	IndependentAll
	IndependentNone
)

// Limits is a VkPhysicalDeviceLimits, with names for the members in use.
type Limits struct {
	_                              [3]uint64
	MaxUniformBufferRange          uint32
	MaxStorageBufferRange          uint32
	MaxPushConstantsSize           uint32
	_                              [28]byte
	MaxBoundDescriptorSets         uint32
	MaxPerStageSamplers            uint32
	MaxPerStageUniformBuffers      uint32
	MaxPerStageStorageBuffers      uint32
	MaxPerStageSampledImages       uint32
	MaxPerStageStorageImages       uint32
	_                              [128]byte
	MaxComputeSharedMemorySize     uint32
	MaxComputeWorkGroupCount       [3]uint32
	MaxComputeWorkGroupInvocations uint32
	MaxComputeWorkGroupSize        [3]uint32
	_                              [5]uint32
	MaxSamplerLodBias              float32
	MaxSamplerAnisotropy           float32
	MaxViewports                   uint32
	_                              [84]byte
	MaxFramebufferSize             [3]uint32
	_                              [48]byte
	TimestampPeriod                float32
	_                              [76]byte
}

// Subgroups says which subgroup sizes a pipeline can have.
type Subgroups struct {
	Size                              uint32
	MinSize, MaxSize, MaxPerWorkgroup uint32
	// RequirableStages are the stages that can require a size.
	RequirableStages Stages
	// Stages are the stages that have subgroup operations.
	Stages Stages
}

// MeshLimits is a part of VkPhysicalDeviceMeshShaderPropertiesEXT.
type MeshLimits struct {
	MaxWorkGroupTotalCount  uint32
	MaxWorkGroupCount       [3]uint32
	MaxWorkGroupInvocations uint32
	MaxWorkGroupSize        [3]uint32
	MaxSharedMemorySize     uint32
}

// Stages is a VkShaderStageFlags.
type Stages uint32

// The shader stages.
const (
	VertexStage   Stages = 0x1
	FragmentStage Stages = 0x10
	ComputeStage  Stages = 0x20
	MeshStage     Stages = 0x80
)

type properties struct {
	header
	apiVersion uint32
	_          [3]uint32
	kind       AdapterKind
	name       [256]byte
	_          [16]byte
	limits     Limits
	_          [5]uint32
}

type driverProperties struct {
	header
	id         uint32
	name, info [256]byte
	_          [4]byte
}

type subgroupProperties struct {
	header
	size       uint32
	stages     Stages
	operations uint32
	_          uint32
}

type sizeControlProperties struct {
	header
	minSize, maxSize, maxPerWorkgroup uint32
	stages                            Stages
}

type floatControlsProperties struct {
	header
	denorms, rounding Independence
	controls          [5][3]uint32
}

type maintenance3Properties struct {
	header
	_             uint32
	maxAllocation uint64
}

type meshProperties struct {
	header
	_      [11]uint32
	limits MeshLimits
	_      [16]uint32
}

func (a *Adapter) query() error {
	p := &properties{header: header{kind: 1000059001}}
	a.instance.call("vkGetPhysicalDeviceProperties", a.handle, uintptr(unsafe.Pointer(&p.apiVersion)))
	a.Name, a.APIVersion, a.Kind, a.Limits = goString(p.name[:]), p.apiVersion, p.kind, p.limits
	if a.APIVersion < Version13 {
		return nil
	}
	a.queryProperties(p)
	extensions, err := enumerate(func(count *uint32, list *extensionProperties) error {
		return a.instance.check("vkEnumerateDeviceExtensionProperties", a.handle, 0, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(list)))
	})
	a.queryFeatures(extensions)
	if hasExtension(extensions, "VK_EXT_mesh_shader") {
		mesh := &meshProperties{header: header{kind: 1000328001}}
		p.extend(&mesh.header)
		a.instance.call("vkGetPhysicalDeviceProperties2", a.handle, uintptr(unsafe.Pointer(p)))
		a.Mesh = mesh.limits
	}
	return err
}

func (a *Adapter) queryProperties(p *properties) {
	driver := &driverProperties{header: header{kind: 1000196000}}
	subgroup := &subgroupProperties{header: header{kind: 1000094000}}
	sizes := &sizeControlProperties{header: header{kind: 1000225000}}
	floats := &floatControlsProperties{header: header{kind: 1000197000}}
	memory := &maintenance3Properties{header: header{kind: 1000168000}}
	for _, h := range []*header{&driver.header, &subgroup.header, &sizes.header, &floats.header, &memory.header} {
		p.extend(h)
	}
	a.instance.call("vkGetPhysicalDeviceProperties2", a.handle, uintptr(unsafe.Pointer(p)))

	const mesaLLVMPipe = 13
	a.Driver, a.Lavapipe = goString(driver.name[:])+" "+goString(driver.info[:]), driver.id == mesaLLVMPipe
	a.Subgroups = Subgroups{subgroup.size, sizes.minSize, sizes.maxSize, sizes.maxPerWorkgroup, sizes.stages, subgroup.stages}
	a.MaxAllocation = memory.maxAllocation
	a.DenormIndependence, a.RoundingIndependence = floats.denorms, floats.rounding
	for bit, name := range strings.Fields("Basic Vote Arithmetic Ballot Shuffle ShuffleRelative Clustered Quad") {
		if subgroup.operations>>bit&1 != 0 && subgroup.stages&ComputeStage != 0 {
			a.Features = append(a.Features, "subgroup"+name)
		}
	}
	for i, control := range strings.Fields("SignedZeroInfNanPreserve DenormPreserve DenormFlushToZero RoundingModeRTE RoundingModeRTZ") {
		for j, width := range []string{"16", "32", "64"} {
			if floats.controls[i][j] != 0 {
				a.Features = append(a.Features, "shader"+control+"Float"+width)
			}
		}
	}
}
