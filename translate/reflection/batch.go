package reflection

// Batch is the source of the words that describe one batch of a draw that runs as a plan. Package plan fills them in.
const Batch Source = "batch"

// The words of [Batch].
const (
	BatchFirstPrimitive uint32 = iota
	BatchPrimitives
	BatchFirstInstance
	BatchInstances
	// BatchBuffers is the first word of the device addresses of the plan's buffers.
	BatchBuffers
)

// BatchWords is the size of the source [Batch].
const BatchWords = 40

// WarnOutputs says that a primitive shader's module has room for fewer vertices than its context allows.
const WarnOutputs WarningKind = "outputs"

// The features that the fast paths of a plan can need, beside [MeshShader].
const (
	GeometryShader                         Feature = "geometryShader"
	TessellationShader                     Feature = "tessellationShader"
	MultiViewport                          Feature = "multiViewport"
	ShaderTessellationAndGeometryPointSize Feature = "shaderTessellationAndGeometryPointSize"
	// Only a device with [PortabilitySubset] can lack these two, and only there does a module list them.
	TessellationIsolines  Feature = "tessellationIsolines"
	TessellationPointMode Feature = "tessellationPointMode"
)
