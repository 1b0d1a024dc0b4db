package program

// Pixel is the state of a pixel shader.
type Pixel struct {
	// InputAddr says which inputs have a place among the first VGPRs, and
	// InputEna which of those are loaded.
	InputAddr PixelVGPRs `json:"input_addr"`
	InputEna  PixelVGPRs `json:"input_ena"`
	// Inputs says what each attribute reads.
	Inputs []PixelInput `json:"inputs"`
	// ColorFormats gives the format of each mrt export, and ColorTargets the
	// render target that it lands in. An export past ColorTargets lands nowhere.
	ColorFormats []ExportFormat `json:"color_formats"`
	ColorTargets []uint32       `json:"color_targets"`
	// DualSource makes mrt1 the second blend source of target 0.
	DualSource bool `json:"dual_source"`
	// ZFormat is the format of the mrtz export.
	ZFormat       ExportFormat `json:"z_format"`
	ZExport       bool         `json:"z_export"`
	StencilExport bool         `json:"stencil_export"`
	MaskExport    bool         `json:"mask_export"`
	Kill          bool         `json:"kill"`
	EarlyTests    bool         `json:"early_tests"`
	// Samples is the number of samples in a pixel.
	Samples uint32 `json:"samples"`
	// PerSample runs the shader once a sample, at the sample's position.
	PerSample bool `json:"per_sample"`
	// FrontFaceAllBits makes the face VGPR an integer, zero for a back face.
	// Otherwise it is a float, positive for a front face.
	FrontFaceAllBits bool `json:"front_face_all_bits"`
	// Swaps has the component swap of each render target. The host's attachments then have their channels in plain order.
	Swaps []Swap `json:"swaps,omitempty"`
	// MRTZCoverage makes the alpha of the mrtz export decide how many samples a pixel covers.
	MRTZCoverage bool `json:"mrtz_coverage,omitempty"`
}

// PixelVGPRs is a set of pixel shader inputs, as in SPI_PS_INPUT_ADDR. They are
// packed from v0 in the order of their bits.
type PixelVGPRs uint16

// The inputs of a pixel shader. Each pair of barycentrics takes two VGPRs,
// PerspectivePullModel three, and the others one.
const (
	PerspectiveSample PixelVGPRs = 1 << iota
	PerspectiveCenter
	PerspectiveCentroid
	PerspectivePullModel
	LinearSample
	LinearCenter
	LinearCentroid
	LineStipple
	PositionX
	PositionY
	PositionZ
	PositionW
	FrontFace
	Ancillary
	SampleCoverage
	PositionFixed
)

// PixelInput is one SPI_PS_INPUT_CNTL register. Exactly one of Param, Default
// and PointCoord is set.
type PixelInput struct {
	// Param is the number of the previous stage's param export.
	Param *uint32 `json:"param,omitempty"`
	Flat  bool    `json:"flat,omitempty"`
	// PerVertex makes P0, P10 and P20 the values at the three vertices, not differences.
	PerVertex bool `json:"per_vertex,omitempty"`
	// FP16 says that each component holds two 16-bit floats.
	FP16       bool        `json:"fp16,omitempty"`
	Default    *[4]float32 `json:"default,omitempty"`
	PointCoord bool        `json:"point_coord,omitempty"`
}

// ExportFormat is the layout of a colour or depth export.
type ExportFormat string

// The export formats.
const (
	ExportZero        ExportFormat = "zero"
	Export32R         ExportFormat = "32_r"
	Export32GR        ExportFormat = "32_gr"
	Export32AR        ExportFormat = "32_ar"
	ExportFP16ABGR    ExportFormat = "fp16_abgr"
	ExportUnorm16ABGR ExportFormat = "unorm16_abgr"
	ExportSnorm16ABGR ExportFormat = "snorm16_abgr"
	ExportUint16ABGR  ExportFormat = "uint16_abgr"
	ExportSint16ABGR  ExportFormat = "sint16_abgr"
	Export32ABGR      ExportFormat = "32_abgr"
)

// Vertex is the state of a vertex shader, and the part of a primitive shader's
// state that concerns its vertices.
type Vertex struct {
	// VGPRComponents is the number of vertex VGPRs loaded, 1 to 4.
	VGPRComponents uint32 `json:"vgpr_components"`
	PosExports     uint32 `json:"pos_exports"`
	ParamExports   uint32 `json:"param_exports"`
	// ClipMask and CullMask have a bit for each of the eight distances.
	ClipMask uint8 `json:"clip_mask"`
	CullMask uint8 `json:"cull_mask"`
	// PointSize, Layer and ViewportIndex say what the miscellaneous vector holds.
	PointSize     bool `json:"point_size"`
	Layer         bool `json:"layer"`
	ViewportIndex bool `json:"viewport_index"`
	PrimitiveID   bool `json:"primitive_id"`
	// IdleMisc and IdleDistances say that the miscellaneous vector, or that of
	// distances 0 to 3, has a place among the position exports though nothing above uses it.
	IdleMisc      bool `json:"idle_misc,omitempty"`
	IdleDistances bool `json:"idle_distances,omitempty"`
	// StepRates are VGT_INSTANCE_STEP_RATE_0 and 1. Before generation 10, v1
	// and v2 hold the instance divided by each. Zero stands for 1.
	StepRates [2]uint32 `json:"step_rates,omitzero"`
	DrawState
	// FedBy, if empty, is FedByVertices. Offchip says that an evaluation shader gets its offset in the off-chip ring.
	FedBy   Feeder `json:"fed_by,omitempty"`
	Offchip bool   `json:"offchip,omitempty"`
}

// Primitive is the state of a primitive (NGG) shader.
type Primitive struct {
	Vertex
	Topology Topology `json:"topology"`
	// Passthrough says that v0 is a ready primitive export, and
	// PassthroughNoMsg that no GS_ALLOC_REQ is sent.
	Passthrough      bool `json:"passthrough"`
	PassthroughNoMsg bool `json:"passthrough_no_msg"`
	// GSVGPRComponents is the number of primitive VGPRs loaded, 1 to 4.
	GSVGPRComponents uint32 `json:"gs_vgpr_components"`
	// VertexIndexScale is the factor on the vertex numbers in v0 and v1.
	VertexIndexScale uint32 `json:"vertex_index_scale"`
	// MaxVertices and MaxPrimitives limit the inputs of one workgroup.
	MaxVertices       uint32 `json:"max_vertices"`
	MaxPrimitives     uint32 `json:"max_primitives"`
	MaxOutputVertices uint32 `json:"max_output_vertices"`
}

// Topology is how vertices make primitives.
type Topology string

// The lists. A primitive shader gives one of them, and without a geometry shader takes the same.
const (
	Points    Topology = "points"
	Lines     Topology = "lines"
	Triangles Topology = "triangles"
)
