package reflection

// Pixel describes a fragment shader.
type Pixel struct {
	// Inputs lists the varyings that it reads, by location.
	Inputs []Varying `json:"inputs"`
	// Linked says that some input is not simply param n at location n. The
	// stage before must then be translated with Inputs as its Varyings option.
	Linked bool `json:"linked"`
	// Colors lists the outputs. A render target that none names must be masked off.
	Colors []Color `json:"colors"`
	// Depth, Stencil and SampleMask say what else it writes.
	Depth      bool `json:"depth"`
	Stencil    bool `json:"stencil"`
	SampleMask bool `json:"sample_mask"`
	// Discards says that it can drop a pixel.
	Discards   bool `json:"discards"`
	EarlyTests bool `json:"early_tests"`
	// Samples is the number that the pipeline must rasterize with. PerSample
	// says that it must enable sample shading, with a minimum of 1.
	Samples   uint32 `json:"samples"`
	PerSample bool   `json:"per_sample"`
}

// Varying is a vector of four 32-bit floats between two stages.
type Varying struct {
	Location uint32 `json:"location"`
	// Param is the number of the guest's param export.
	Param uint32 `json:"param"`
	Part  Part   `json:"part,omitempty"`
	// Interpolation is empty in an output.
	Interpolation Interpolation `json:"interpolation,omitempty"`
	// Corner, if 1 or 2, makes a flat varying the value at the primitive's second or third vertex.
	// Weights makes it no param, but the weights of the three vertices. A pixel shader asks for
	// these on a device without fragmentShaderBarycentric, and the stage before supplies them.
	Corner  uint32 `json:"corner,omitempty"`
	Weights bool   `json:"weights,omitempty"`
}

// Part says which bits of each component of a param a varying carries.
type Part string

// The parts. A half is a 16-bit float, which travels widened.
const (
	AllBits  Part = ""
	LowHalf  Part = "low"
	HighHalf Part = "high"
)

// Interpolation is how a varying changes across a primitive.
type Interpolation string

// The kinds of interpolation. The provoking vertex is a primitive's first.
const (
	Perspective Interpolation = "perspective"
	Linear      Interpolation = "linear"
	Flat        Interpolation = "flat"
	// PerVertex leaves interpolation to the shader.
	PerVertex Interpolation = "per_vertex"
)

// Color is an output to a render target.
type Color struct {
	// Target is the attachment, and the output's location.
	Target uint32 `json:"target"`
	// Index is 1 for the second source of dual-source blending.
	Index uint32 `json:"index"`
	// Number is the type that the attachment's format must have.
	Number ColorNumber `json:"number"`
	// Assumed says that neither the export format nor the options gave Number.
	// If the attachment has another, translate again and give it.
	Assumed bool `json:"assumed"`
}

// ColorNumber is the type as which a shader writes an attachment.
type ColorNumber string

// The types. ColorFloat serves normalised and sRGB formats too.
const (
	ColorFloat ColorNumber = "float"
	ColorUint  ColorNumber = "uint"
	ColorSint  ColorNumber = "sint"
)

// Vertex describes a vertex shader, or the vertices of a mesh shader. Neither
// has vertex inputs: the guest's code fetches its own.
//
// The guest's vertex index is the host's VertexIndex, and its instance the
// host's InstanceIndex. So a draw's first vertex or vertex offset is what the
// hardware adds to each index (VGT_INDX_OFFSET), and its first instance is 0. A
// base that the guest's code adds itself belongs in the user data alone.
type Vertex struct {
	// Outputs lists the varyings that it writes, by location.
	Outputs []Varying `json:"outputs"`
	// PointSize, Layer and ViewportIndex say what it writes beside the position.
	PointSize     bool   `json:"point_size"`
	Layer         bool   `json:"layer"`
	ViewportIndex bool   `json:"viewport_index"`
	ClipDistances uint32 `json:"clip_distances"`
	CullDistances uint32 `json:"cull_distances"`
	// ReadsIndices says that the module finds its vertices itself, through the
	// [Draw] parameters, as a mesh shader does and a vertex shader that needs
	// its primitive's number. Draw the latter as a list without indices, from
	// vertex 0, with as many vertices as the guest's draw has indices.
	ReadsIndices bool `json:"reads_indices"`
	// Unclipped says that the module applies the guest's viewport. The host's must start at 0, 0, cover
	// the target and have depths of 0 to 1, and depth must be clamped.
	Unclipped bool `json:"unclipped,omitempty"`
	// Helpers has the stages that must follow the module. If PatchPoints is not zero, draw patches of that many vertices, from a list.
	Helpers     []Helper `json:"helpers,omitempty"`
	PatchPoints uint32   `json:"patch_points,omitempty"`
}

// Mesh describes a mesh shader. It takes a list, not a strip or a fan.
//
// For a draw of n primitives, launch ⌈n / Primitives⌉ × instances × 1
// workgroups, without a task shader.
type Mesh struct {
	// Topology is "points", "lines" or "triangles".
	Topology string `json:"topology"`
	// Primitives is the number that a workgroup takes, and Vertices the number that those have.
	Primitives uint32 `json:"primitives"`
	Vertices   uint32 `json:"vertices"`
}

// UserDataAddress is the source of a primitive shader's s0 and s1, which the
// hardware loads from SPI_SHADER_USER_DATA_ADDR. Its [UserData] starts at s8.
const UserDataAddress Source = "user_data_address"

// Draw is the source of the words that describe a draw, for a module that
// finds its own vertices. Index is one of the constants below.
const Draw Source = "draw"

// The words of [Draw].
const (
	// DrawIndexAddress and the word after it are the guest address of the
	// draw's first index. Indices are read in aligned 32-bit words.
	DrawIndexAddress uint32 = iota
	_
	// DrawIndexBytes is the size of an index: 1, 2 or 4, or 0 if the draw has none.
	DrawIndexBytes
	// DrawIndexOffset is added to each index; without indices it is the first vertex.
	DrawIndexOffset
	// DrawPrimitives is the number of primitives in one instance. A quad counts as two triangles.
	DrawPrimitives
	// DrawCorners is the number of vertices in a primitive, 1 to 3.
	DrawCorners
	// DrawPointSize is the size, as a float, of points whose shader exports none.
	DrawPointSize
)

// The warnings about a pixel shader.
const (
	// WarnWeights: it may take its weights I and J as data, and the device is not known to give them.
	WarnWeights WarningKind = "weights"
	// WarnHelperWrites: it may write memory from a helper lane, and the host drops such writes.
	WarnHelperWrites WarningKind = "helper_writes"
)

// The features that a graphics stage can need.
const (
	MeshShader                     Feature = "meshShader"
	DualSrcBlend                   Feature = "dualSrcBlend"
	SampleRateShading              Feature = "sampleRateShading"
	ShaderClipDistance             Feature = "shaderClipDistance"
	ShaderCullDistance             Feature = "shaderCullDistance"
	ShaderOutputLayer              Feature = "shaderOutputLayer"
	ShaderOutputViewportIndex      Feature = "shaderOutputViewportIndex"
	ShaderDemoteToHelperInvocation Feature = "shaderDemoteToHelperInvocation"
	FragmentShaderBarycentric      Feature = "fragmentShaderBarycentric"
	FragmentStoresAndAtomics       Feature = "fragmentStoresAndAtomics"
	VertexPipelineStoresAndAtomics Feature = "vertexPipelineStoresAndAtomics"
	// ShaderStencilExport is an extension, which has no feature bit.
	ShaderStencilExport Feature = "VK_EXT_shader_stencil_export"
)
