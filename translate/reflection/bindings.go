package reflection

// Binding is one entry of the module's descriptor set.
//
// A traced binding has Words: the host finds the guest's descriptor with
// [Reflection.Evaluate] and [Binding.Descriptor], and binds its counterpart.
// Any other image or sampler binding is an array of a length that the host
// chooses, whose elements the module finds through a [Table].
//
// For a descriptor whose type is no image, such as one of zeros, bind a null
// image: one that reads as zero and keeps no write.
type Binding struct {
	Set     uint32      `json:"set"`
	Binding uint32      `json:"binding"`
	Kind    BindingKind `json:"kind"`
	// Words gives, for each word of the guest's descriptor, the step of
	// [Reflection.Trace] that computes it: eight for an image, else four.
	Words []uint32 `json:"words,omitempty"`

	// View is the image view to bind. It is zero if the binding is no image.
	View View `json:"view,omitzero"`
	// Compare says that a sampler must have depth comparison enabled; if it is
	// false, it must not. Coordinates are always normalized.
	Compare bool `json:"compare,omitempty"`
	// Integer says that a sampler serves only views of integers, which are
	// never filtered. Whatever the descriptor says, its filters and its
	// mipmap mode must be nearest, with no anisotropy or reduction, and its border
	// colour an integer one. A descriptor that serves floats too has a second binding.
	Integer bool `json:"integer,omitempty"`
	// Compared says that an image is sampled with depth comparison. Its view has a
	// depth format if its sampler has Compare; otherwise the module compares.
	Compared bool `json:"compared,omitempty"`
	// Lacks lists the formats that the device was said to lack for this kind of image. See [Binding.Converts].
	Lacks []Format `json:"lacks,omitempty"`
	// Written says that the module stores to a [StorageBuffer].
	Written bool `json:"written,omitempty"`
	// Range is the index into [Reflection.Ranges] of an [OffsetBuffer] or a
	// [UniformBuffer], and Bytes is the size of the latter, a multiple of 16.
	Range uint32 `json:"range,omitempty"`
	Bytes uint32 `json:"bytes,omitempty"`

	// Expects is what the module takes the guest's descriptor to say. Assumed is
	// true if no [Snapshot] said so. See [Binding.Fits].
	Expects Expectation `json:"expects,omitzero"`
	Assumed bool        `json:"assumed,omitempty"`
	// Offsets lists the instructions that use the binding.
	Offsets []uint32 `json:"offsets,omitempty"`
}

// BindingKind is a Vulkan descriptor type.
type BindingKind string

// The kinds of binding.
const (
	// SampledImage is a view with the descriptor's swizzle, levels and layers.
	// The same dispatch or draw must not write its texels.
	SampledImage BindingKind = "sampled_image"
	// StorageImage is a view of the descriptor's base level, in the general layout.
	// The module applies DST_SEL, so the view must not: it has the identity swizzle,
	// and a format whose R, G, B and A are the channels X, Y, Z and W in memory.
	StorageImage BindingKind = "storage_image"
	Sampler      BindingKind = "sampler"
	// DescriptorTable is a storage buffer that holds the words of a [Table].
	DescriptorTable BindingKind = "descriptor_table"
)

// View describes an image view. Its Dim comes from the instruction, and can
// differ from the descriptor's type: a cube is fetched as a 2D array, say.
type View struct {
	Dim    Dim    `json:"dim"`
	Number Number `json:"number"`
	// Raw asks for the texels' bits, with no swizzle: the integer format of the
	// same size among R8, R16, R32, R32G32 and R32G32B32A32.
	Raw bool `json:"raw,omitempty"`
	// Gamma, if set, asks for the twin of the descriptor's format that is sRGB, or that is not, because
	// the sampler forces or skips degamma. A format without a twin stays as it is, and so does a Raw view.
	Gamma Gamma `json:"gamma,omitempty"`
	// AtomicBits is 32 or 64 for a raw view that must be R32_UINT or R64_UINT.
	AtomicBits uint32 `json:"atomic_bits,omitempty"`
	// PerLevel says that a storage image takes MaxLevels elements in a row, one
	// for each level from the base on, and null images after the last.
	PerLevel bool `json:"per_level,omitempty"`
}

// MaxLevels is the most levels that a descriptor can name.
const MaxLevels = 16

// Dim is the shape of an image.
type Dim string

// The shapes. A view of DimCube is always a cube array, if only of one cube.
const (
	Dim1D          Dim = "1d"
	Dim2D          Dim = "2d"
	Dim3D          Dim = "3d"
	DimCube        Dim = "cube"
	Dim1DArray     Dim = "1d_array"
	Dim2DArray     Dim = "2d_array"
	Dim2DMSAA      Dim = "2d_msaa"
	Dim2DMSAAArray Dim = "2d_msaa_array"
)

// Number is the type in which a shader sees a texel. Normalized and scaled formats are Float.
type Number string

// The number types.
const (
	Float Number = "float"
	Uint  Number = "uint"
	Sint  Number = "int"
)

// Traced reports whether the binding stands for one guest descriptor.
func (b *Binding) Traced() bool { return len(b.Words) > 0 }

// Descriptor returns a traced binding's guest descriptor, given the result of [Reflection.Evaluate].
func (b *Binding) Descriptor(values []uint32) []uint32 {
	words := make([]uint32, len(b.Words))
	for i, step := range b.Words {
		words[i] = values[step]
	}
	return words
}

// Step is one step on the path from the parameters to the guest's descriptors.
// It computes a 32-bit word from earlier steps, which A, B and C name by index.
type Step struct {
	Op     StepOp `json:"op"`
	Source Source `json:"source,omitempty"`
	A      uint32 `json:"a,omitempty"`
	B      uint32 `json:"b,omitempty"`
	C      uint32 `json:"c,omitempty"`
	Value  uint32 `json:"value,omitempty"`
}

// StepOp is what a [Step] computes. Shift counts are taken modulo 32, and a comparison gives 1 or 0.
type StepOp string

// The operations.
const (
	StepConstant  StepOp = "constant"  // Value
	StepParameter StepOp = "parameter" // word Value of Source
	// StepLoad reads guest memory at A + B<<32 + Value, with Value signed and
	// the sum's two low bits cleared.
	StepLoad   StepOp = "load"
	StepAnd    StepOp = "and"
	StepOr     StepOp = "or"
	StepXor    StepOp = "xor"
	StepAdd    StepOp = "add"
	StepSub    StepOp = "sub"
	StepMul    StepOp = "mul"
	StepShl    StepOp = "shl"
	StepShr    StepOp = "shr"
	StepSar    StepOp = "sar"
	StepEqual  StepOp = "equal"
	StepBelow  StepOp = "below"  // A < B, unsigned
	StepSelect StepOp = "select" // B if A is not zero, else C
)

// Evaluate returns the value of each step of the trace. A load can belong to
// code that never runs, so load should give zero where nothing is mapped.
func (r *Reflection) Evaluate(parameter func(Parameter) uint32, load func(address uint64) uint32) []uint32 {
	values := make([]uint32, len(r.Trace))
	for i, s := range r.Trace {
		switch a, b := values[s.A], values[s.B]; s.Op {
		case StepConstant:
			values[i] = s.Value
		case StepParameter:
			values[i] = parameter(Parameter{Source: s.Source, Index: s.Value})
		case StepLoad:
			values[i] = load((uint64(b)<<32 + uint64(a) + uint64(int32(s.Value))) &^ 3)
		case StepSelect:
			if values[i] = b; a == 0 {
				values[i] = values[s.C]
			}
		default:
			values[i] = s.Op.Apply(a, b)
		}
	}
	return values
}

// Apply computes a step that depends on A and B alone, from their values.
func (op StepOp) Apply(a, b uint32) uint32 {
	switch op {
	case StepAnd:
		return a & b
	case StepOr:
		return a | b
	case StepXor:
		return a ^ b
	case StepAdd:
		return a + b
	case StepSub:
		return a - b
	case StepMul:
		return a * b
	case StepShl:
		return a << (b & 31)
	case StepShr:
		return a >> (b & 31)
	case StepSar:
		return uint32(int32(a) >> (b & 31))
	case StepMin:
		return min(a, b)
	case StepSpan:
		return uint32(min(uint64(a)*uint64(max(b, 1)), Unbounded))
	}
	if op == StepEqual && a == b || op == StepBelow && a < b {
		return 1
	}
	return 0
}

// The features that images and samplers can need.
const (
	ImageCubeArray                       Feature = "imageCubeArray"
	ShaderResourceMinLod                 Feature = "shaderResourceMinLod"
	ShaderStorageImageMultisample        Feature = "shaderStorageImageMultisample"
	ShaderStorageImageReadWithoutFormat  Feature = "shaderStorageImageReadWithoutFormat"
	ShaderStorageImageWriteWithoutFormat Feature = "shaderStorageImageWriteWithoutFormat"
	ShaderImageInt64Atomics              Feature = "shaderImageInt64Atomics"
	RuntimeDescriptorArray               Feature = "runtimeDescriptorArray"
	// ShaderImageGatherExtended is needed with offsets from -32 to 31.
	ShaderImageGatherExtended Feature = "shaderImageGatherExtended"
	// ShaderSampledImageArrayNonUniformIndexing covers arrays of samplers too.
	ShaderSampledImageArrayNonUniformIndexing Feature = "shaderSampledImageArrayNonUniformIndexing"
	ShaderStorageImageArrayNonUniformIndexing Feature = "shaderStorageImageArrayNonUniformIndexing"
	// RobustImageAccess2 is used only if the device is known to have it. It
	// saves the module from checking coordinates itself.
	RobustImageAccess2 Feature = "robustImageAccess2"
	// QuadDivergentImplicitLod is a property, and is used only if the device is known to have it. It
	// saves the module from taking gradients itself where the pixels of a quad may pick different descriptors.
	QuadDivergentImplicitLod Feature = "quadDivergentImplicitLod"
)

// WarnImage says that an image instruction asks for something that Vulkan's samplers can only approach.
const WarnImage WarningKind = "image"
