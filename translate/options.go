package translate

import "github.com/wavelift/wavelift/translate/reflection"

// Options says what to translate for. The zero value suits a common desktop
// GPU with direct addressing.
type Options struct {
	// Model is the wave model; empty means [reflection.Auto]. A model that
	// would be inexact for the program is refused.
	Model reflection.WaveModel
	// Addressing is how guest addresses reach memory; empty means [reflection.Direct].
	Addressing reflection.Addressing
	Device     Device

	// GroupSize is a kernel's workgroup size, which a code object leaves to
	// the dispatch. If it is zero, the size comes from the program, or else is
	// assumed, with a warning.
	GroupSize [3]uint32
	// PartialGroups allows a grid that is no multiple of the workgroup size. Only a compute shader has a grid.
	PartialGroups bool
	// GridInParts lets a host run a compute shader's grid as several dispatches, as it must past the
	// device's limit. The module adds the parameter [reflection.FirstGroup] to the host's workgroup ids.
	GridInParts bool
	// DynamicLDS is the LDS, in bytes, that the dispatch adds to the program's own.
	DynamicLDS uint32
	// DynamicStack is the scratch memory, in bytes for each lane, added for a
	// kernel whose stack has no fixed size; zero means 2048, with a warning.
	DynamicStack uint32
	// PointerAlignment is a power of two that divides each of a kernel's
	// buffer arguments; zero means 4. A larger one allows wider accesses.
	PointerAlignment uint32

	// ExactDenormals emulates the guest's treatment of subnormals where the
	// device cannot be told to follow it.
	ExactDenormals bool
	// Precision may trade exact floats for speed; empty means [reflection.Exact].
	Precision reflection.Precision

	// PixelLDS says what becomes of LDS in a pixel or vertex shader, which has no workgroup memory; empty means a refusal.
	PixelLDS LDSPlacement

	// Colors gives the number type of each render target, which a 32-bit export
	// format leaves open. An empty one is assumed to be a float.
	Colors [8]reflection.ColorNumber
	// Varyings is what a vertex or primitive shader is to write: the Inputs of
	// the pixel shader that follows it. If it is nil, param n goes to location n.
	Varyings []reflection.Varying
	// Points says that a vertex shader draws points, for which Vulkan needs a size.
	// One that exports none then takes it from the parameter [reflection.DrawPointSize].
	Points bool
	// Lines says that it draws lines, which matters if Varyings has corners or weights.
	Lines bool

	// PushOffset is the first byte of push constants that the module may use,
	// and Set the descriptor set of its bindings. Both let stages share a pipeline.
	PushOffset uint32
	Set        uint32

	// Snapshot holds the descriptors that instructions will find. Where it
	// has none, the reflection's bindings say what was assumed.
	Snapshot reflection.Snapshot
	// BindBuffers makes storage buffers of the buffer descriptors that can be traced, which
	// spares their accesses the range check and the page table. It needs robustBufferAccess2.
	BindBuffers bool
	// Buffers takes the place of BindBuffers, for a host that checks the reflection's key at each draw.
	// It binds at any alignment, on any device. UniformBufferBytes is maxUniformBufferRange; zero means 16384.
	Buffers            reflection.BufferMode
	UniformBufferBytes uint32
	// WideBuffers promises that each offset buffer's range lies in its binding as it does in guest memory, modulo 16 bytes.
	// The module then moves up to 16 bytes at once, and its key says whether a buffer starts and ends at such multiples.
	WideBuffers bool
	// ListRanges gives the reflection its ranges and its key, as Buffers does. The module stays the same.
	ListRanges bool
	// MarkPages says what the module is to write down in a [reflection.PageMarks] binding.
	// It needs paged addressing. A mark is a store, which can delay depth tests.
	MarkPages reflection.Marks
	// MarkOnce lets each invocation write down only its last mark, as it ends. That is much less code,
	// and serves a host that wants to know whether any page was missed, or that runs again until none is.
	MarkOnce bool
	// ReportMisses makes the module write down the descriptors that it does not
	// find in its [reflection.Table]. That is a store, which can delay depth tests.
	ReportMisses bool

	// Debug puts the guest's assembly into the module as its source, with OpLine
	// and OpName to say where each instruction comes from. The code stays the same.
	Debug bool
	// Dump, if set, is called with the flow graph for Graphviz, in 00-flow.dot, and
	// with the IR after each pass, in NN-PASS.ir. The name suits a file.
	Dump func(name string, text []byte)
}

// LDSPlacement is where LDS goes in a stage that has no workgroup memory.
type LDSPlacement string

// PrivateLDS gives each lane its own. A program is still refused unless each lane provably keeps to bytes that no other touches.
const PrivateLDS LDSPlacement = "private"

// Binds reports whether the options ask for bound buffers, which makes robustBufferAccess2 worth enabling.
func (o *Options) Binds() bool {
	return o.BindBuffers && o.Buffers == "" || o.Buffers == reflection.Storage || o.Buffers == reflection.Uniform
}

// Device is what the host's device offers. A zero limit stands for the value in brackets.
type Device struct {
	// SubgroupSize is the size that the pipeline will run with (32).
	SubgroupSize uint32
	// PushConstantBytes is where the module's push constants must end (128).
	PushConstantBytes uint32
	// WorkgroupBytes limits workgroup memory (no limit).
	WorkgroupBytes uint32
	// WorkgroupInvocations limits a workgroup's size (1024).
	WorkgroupInvocations uint32
	// Features lists what the device has. If it is nil, a module may need any
	// feature, but declares no float control. Otherwise a program that needs
	// a feature outside the list is refused.
	Features []reflection.Feature
	// IndependentDenormals and IndependentRounding say which float widths can
	// have different modes.
	IndependentDenormals, IndependentRounding Independence
	// Driver says whose faults to work around. If it is zero, the module
	// avoids the faults of every driver that the device could have.
	Driver DriverID

	// WorkgroupSubgroups is maxComputeWorkgroupSubgroups (no limit).
	WorkgroupSubgroups uint32
	// WithoutSubgroups has the stages in which a module may use no subgroup operation: those outside
	// subgroupSupportedStages, and compute or mesh if a pipeline cannot be sure of SubgroupSize there.
	WithoutSubgroups Stages
	// MeshWorkgroupBytes is maxMeshSharedMemorySize (WorkgroupBytes).
	MeshWorkgroupBytes uint32
	// These are maxVertexOutputComponents, maxMeshOutputComponents and maxFragmentInputComponents (no limit).
	VertexOutputComponents, MeshOutputComponents, FragmentInputComponents uint32
	// GatherOffsets is minTexelGatherOffset and maxTexelGatherOffset (-8 and 7).
	GatherOffsets [2]int32
	// UnsampledFormats lists the formats that the device cannot sample, or cannot filter although they are
	// not integers. UnstorableFormats lists those that it cannot use in storage images. A module converts them itself.
	UnsampledFormats, UnstorableFormats []reflection.Format
}

// Stages is a VkShaderStageFlags.
type Stages uint32

// The stages that modules are made for.
const (
	StageVertex   Stages = 0x01 // VK_SHADER_STAGE_VERTEX_BIT
	StageFragment Stages = 0x10 // VK_SHADER_STAGE_FRAGMENT_BIT
	StageCompute  Stages = 0x20 // VK_SHADER_STAGE_COMPUTE_BIT
	StageMesh     Stages = 0x80 // VK_SHADER_STAGE_MESH_BIT_EXT
)

// DriverID is a VkDriverId, the driverID of VkPhysicalDeviceDriverProperties.
// Any value may be given; those with a name here have faults that are worked around.
type DriverID uint32

// The drivers with known faults.
const (
	DriverNVIDIA   DriverID = 4  // VK_DRIVER_ID_NVIDIA_PROPRIETARY
	DriverLavapipe DriverID = 13 // VK_DRIVER_ID_MESA_LLVMPIPE
)

// Independence stands for a VkShaderFloatControlsIndependence, but has other numbers.
type Independence uint8

// The degrees of independence.
const (
	IndependentNone Independence = iota
	Independent32Only
	IndependentAll
)
