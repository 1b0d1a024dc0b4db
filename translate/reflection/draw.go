package reflection

// Helper is a module that the translator writes to follow a vertex shader.
// It has the same entry point, and no parameters or bindings.
type Helper struct {
	Stage HelperStage `json:"stage"`
	Words []uint32    `json:"words"`
}

// HelperStage is the Vulkan stage of a [Helper].
type HelperStage string

// The helper stages. A module has a geometry shader, or else both of the others.
const (
	HelperGeometry   HelperStage = "geometry"
	HelperControl    HelperStage = "tessellation_control"
	HelperEvaluation HelperStage = "tessellation_evaluation"
)

// The words of [Draw] that stand for draw state.
const (
	// DrawClipPlanes starts six planes of four floats, as in PA_CL_UCP_0_X and on.
	DrawClipPlanes = DrawPointSize + 1
	// DrawViewport starts the guest's x scale, x offset, y scale, y offset, z scale and z offset, as in PA_CL_VPORT_XSCALE and on.
	DrawViewport = DrawClipPlanes + 6*4
	// DrawTargetSize starts the width and the height of the host's viewport, as floats.
	DrawTargetSize = DrawViewport + 6
	// DrawStreamRoom is the number of vertices, in whole primitives, for which every buffer of stream out has room.
	DrawStreamRoom = DrawTargetSize + 2
	// DrawStreamOffsets starts the four VGT_STRMOUT_BUFFER_OFFSET registers, which count dwords.
	DrawStreamOffsets = DrawStreamRoom + 1
	// DrawLaterRooms starts what DrawStreamRoom is for stream 0, for the three other streams of a geometry shader.
	DrawLaterRooms = DrawStreamOffsets + 4
)

// DepthClamp is the feature that unclipped vertices need.
const DepthClamp Feature = "depthClamp"
