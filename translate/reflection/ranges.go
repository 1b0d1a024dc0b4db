package reflection

import "math"

// BufferMode says how a module reaches the buffers whose descriptors can be traced.
// Under any but the empty mode, the reflection has Ranges and a Key, and the host must check that key at each draw.
type BufferMode string

// The modes. Each does what the one before it does.
const (
	// Specialized compiles in each buffer's stride and format, takes the rest of
	// its descriptor from [TraceValue] parameters, and reaches it by address.
	Specialized BufferMode = "specialized"
	// Storage makes an [OffsetBuffer] of each buffer, and of the constants behind a traced pointer.
	Storage BufferMode = "storage"
	// Uniform makes a [UniformBuffer] of those that only scalar loads read.
	Uniform BufferMode = "uniform"
)

// The bindings that stand for one of the reflection's Ranges. They have no Words.
const (
	// OffsetBuffer is a storage buffer that ends where its range does. It may start earlier, by a multiple
	// of 4 below [MaxBufferBytes] that a [BufferOffset] parameter gives. For an empty range, bind any word and give 4.
	OffsetBuffer BindingKind = "offset_buffer"
	// UniformBuffer is a uniform buffer of Binding.Bytes, which holds its range and then zeros.
	// Where the range is shorter, or its address does not suit the device, bind a copy. If the module needs
	// [RobustBufferAccess2], the zeros may end at a multiple of 16 and of robustUniformBufferAccessSizeAlignment.
	UniformBuffer BindingKind = "uniform_buffer"
)

// The sources that only a [BufferMode] brings.
const (
	// TraceValue is the value of step Index of the trace.
	TraceValue Source = "trace_value"
	// BufferOffset is the number of bytes by which the [OffsetBuffer] that is Bindings[Index] starts before its range.
	BufferOffset Source = "buffer_offset"
)

// The steps that only a reflection with Ranges or a Key has.
const (
	StepMin  StepOp = "min"  // the lesser of A and B, unsigned
	StepSpan StepOp = "span" // A × max(B, 1), or all ones if that takes more than 32 bits
)

// Range is guest memory that a module may reach, through a binding or by address.
// Ranges can overlap, and one can belong to code that never runs. Images are not among them.
type Range struct {
	// The range starts at Low + High<<32 + Offset, and is Bytes long. All but Offset name steps of the trace.
	Low    uint32 `json:"low"`
	High   uint32 `json:"high"`
	Offset int32  `json:"offset,omitempty"`
	Bytes  uint32 `json:"bytes"`

	Read    bool `json:"read,omitempty"`
	Written bool `json:"written,omitempty"`
	// ByAddress says that some access reaches the range through its address. If the range has
	// a binding too, that must be the very memory which the address reaches.
	ByAddress bool `json:"by_address,omitempty"`

	// Words gives the steps of the buffer descriptor that the range comes from, if there is one.
	Words []uint32 `json:"words,omitempty"`
	// Offsets lists the instructions that reach the range.
	Offsets []uint32 `json:"offsets"`
}

// Unbounded is the size of a range whose descriptor sets it no end within 4 GiB.
const Unbounded = math.MaxUint32

// Extent returns a range's guest address and size, given the result of [Reflection.Evaluate].
func (r *Range) Extent(values []uint32) (address uint64, bytes uint32) {
	return uint64(values[r.High])<<32 + uint64(values[r.Low]) + uint64(r.Offset), values[r.Bytes]
}

// Access is an instruction that reaches guest memory, and the reason why it is in no range or uses no binding.
type Access struct {
	// Offset is in bytes from the start of the program's image.
	Offset  uint32 `json:"offset"`
	Read    bool   `json:"read,omitempty"`
	Written bool   `json:"written,omitempty"`
	Reason  Reason `json:"reason"`
}

// Reason says what keeps an access out of the ranges, or from a binding.
type Reason string

// The reasons.
const (
	// ReasonUntraced: the descriptor or the address depends on what the program computes as it runs.
	ReasonUntraced Reason = "untraced"
	// ReasonIndices: the module reads the draw's indices, from [DrawIndexAddress] on. No instruction is concerned.
	ReasonIndices Reason = "indices"
	// ReasonSwizzled: the descriptor is swizzled, or adds the lane's number to the index.
	ReasonSwizzled Reason = "swizzled"
	// ReasonShared: the instruction is in a subroutine, and finds several descriptors.
	ReasonShared Reason = "several_descriptors"
	// ReasonTooLarge: the access can reach [MaxBufferBytes] or more into its buffer.
	ReasonTooLarge Reason = "too_large"
	// ReasonTooMany: 31 buffers are bound already.
	ReasonTooMany Reason = "too_many"
	// ReasonPartialWord: the store may write a part of a word.
	ReasonPartialWord Reason = "partial_word"
	// ReasonAtomic: the atomic is 64 bits wide, or SPIR-V lacks it.
	ReasonAtomic Reason = "atomic"
	// ReasonNeedsOffset: a [StorageBuffer] cannot serve, as for a descriptor that is unaligned
	// or that the code builds, or where the device's range check is not the hardware's. An [OffsetBuffer] can.
	ReasonNeedsOffset Reason = "needs_offset"
)
