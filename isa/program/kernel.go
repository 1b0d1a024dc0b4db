package program

import "strings"

// Kernel is what a code object says about a kernel beyond its [Context].
type Kernel struct {
	// CodeObjectVersion is 4, 5 or 6.
	CodeObjectVersion uint32
	// KernargBytes is the size of the argument segment, hidden arguments included.
	KernargBytes uint32
	// Args lists the arguments by offset. It is empty if the code object has no metadata.
	Args []Arg
	// UserSGPRs is the set of values that the dispatch loads from s0 on.
	UserSGPRs UserSGPRs
	// ScratchWaveOffset says that the wave's byte offset in scratch memory is
	// loaded after the workgroup ids and the group info word.
	ScratchWaveOffset bool
	// RequiredGroupSize is all zero unless the source fixes the workgroup size.
	RequiredGroupSize [3]uint32
	// MaxGroupSize is the most lanes that a workgroup may have, or zero if not known.
	MaxGroupSize uint32
	// DynamicStack says that the kernel may need more scratch than Context.ScratchBytes.
	DynamicStack bool
	// UniformGroupSize says that the kernel needs a grid that is a multiple of the workgroup size.
	UniformGroupSize bool
	// Descriptor is the kernel descriptor as it lies in the code object.
	Descriptor [16]uint32
}

// UserSGPRs is a set of the values that a kernel can have in its user SGPRs,
// with the bits of the descriptor's kernel code properties.
type UserSGPRs uint8

// The values, in the order in which they are loaded.
const (
	PrivateSegmentBuffer UserSGPRs = 1 << iota // four SGPRs
	DispatchPtr                                // two, as are the next four
	QueuePtr
	KernargPtr
	DispatchID
	FlatScratchInit
	PrivateSegmentSize // one
)

// First gives the first SGPR of one value, and whether the set has that value.
func (s UserSGPRs) First(value UserSGPRs) (sgpr uint32, ok bool) {
	return (s & (value - 1)).Count(), s&value != 0
}

// Count gives the number of SGPRs that the set takes.
func (s UserSGPRs) Count() uint32 {
	var n uint32
	for bit, width := range [...]uint32{4, 2, 2, 2, 2, 2, 1} {
		if s>>bit&1 != 0 {
			n += width
		}
	}
	return n
}

// Arg is one argument of a kernel.
type Arg struct {
	// Name is empty unless the compiler was told to keep it.
	Name string
	// Offset and Size place the argument in the argument segment, in bytes.
	Offset, Size uint32
	Kind         ArgKind
	// PointeeAlign is the alignment of an [ArgDynamicShared] argument's LDS, or zero.
	PointeeAlign uint32
}

// ArgKind is an argument's value kind, as code object metadata spells it.
// Kinds without a constant here can occur.
type ArgKind string

// The kinds of argument that a caller passes.
const (
	ArgByValue      ArgKind = "by_value"
	ArgGlobalBuffer ArgKind = "global_buffer"
	// ArgDynamicShared is the offset of LDS that the dispatch allocates.
	ArgDynamicShared ArgKind = "dynamic_shared_pointer"
)

// The kinds of argument that a runtime fills in.
const (
	ArgHiddenNone           ArgKind = "hidden_none"
	ArgHiddenGlobalOffsetX  ArgKind = "hidden_global_offset_x"
	ArgHiddenGlobalOffsetY  ArgKind = "hidden_global_offset_y"
	ArgHiddenGlobalOffsetZ  ArgKind = "hidden_global_offset_z"
	ArgHiddenBlockCountX    ArgKind = "hidden_block_count_x"
	ArgHiddenBlockCountY    ArgKind = "hidden_block_count_y"
	ArgHiddenBlockCountZ    ArgKind = "hidden_block_count_z"
	ArgHiddenGroupSizeX     ArgKind = "hidden_group_size_x"
	ArgHiddenGroupSizeY     ArgKind = "hidden_group_size_y"
	ArgHiddenGroupSizeZ     ArgKind = "hidden_group_size_z"
	ArgHiddenRemainderX     ArgKind = "hidden_remainder_x"
	ArgHiddenRemainderY     ArgKind = "hidden_remainder_y"
	ArgHiddenRemainderZ     ArgKind = "hidden_remainder_z"
	ArgHiddenGridDims       ArgKind = "hidden_grid_dims"
	ArgHiddenDynamicLDSSize ArgKind = "hidden_dynamic_lds_size"
	// ArgHiddenPrivateBase and ArgHiddenSharedBase are the high words of the apertures.
	ArgHiddenPrivateBase ArgKind = "hidden_private_base"
	ArgHiddenSharedBase  ArgKind = "hidden_shared_base"
	ArgHiddenQueuePtr    ArgKind = "hidden_queue_ptr"
)

// Hidden reports whether the runtime, not the caller, supplies the argument.
func (k ArgKind) Hidden() bool {
	return strings.HasPrefix(string(k), "hidden_")
}
