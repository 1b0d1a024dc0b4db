package ir

// Op is an operation.
type Op uint8

// Leaves.
const (
	_     Op = iota
	Const    // Max
	Undef    // any bits; a module gives zero
	Param    // a word from the host; Imm is a [Parameter]

	// The guest's view of where it runs. Mapping the lanes replaces these.
	LaneID
	ThreadID // along axis Imm
	WaveID   // within the workgroup
	WaveCount
	Present // whether the lane holds a thread: EXEC at entry
	Covered // whether the lane holds a pixel that is no helper
	GroupID // along axis Imm

	// The host's view.
	Builtin // Imm is a [HostInput]

	Phi
	Select // (condition, if true, if false)
	// Masked (exec, new, old) is a Select that stands for a write under EXEC.
	Masked

	// Integers. And, Or, Xor and Not take Bool too; there the first operand is
	// the guard, if either is, and the order is kept.
	And
	Or
	Xor
	Not
	Add
	Sub
	Mul
	MulHiU // 32 bits only
	MulHiS // 32 bits only
	UDiv   // by anything but zero
	URem
	Shl // the count is 32 bits wide, and taken modulo the width
	Shr
	Sar
	UMin
	UMax
	SMin
	SMax
	FieldU     // Imm is offset + width<<8; 32 bits only, as are the next five
	FieldS     // the same, sign-extended
	BitCount   //
	BitReverse //
	FindLSB    // all ones if there is none
	FindMSB    // all ones if there is none
	Eq
	ULt
	SLt
	Pack // (low, high)
	Lo
	Hi
	Vector // of two to four words
	Word   // word Imm of a vector

	// Work across lanes.
	Ballot    // (bool) as a mask of the wave's width
	LaneBit   // (mask): this lane's bit
	Any       // (bool) holds in some lane
	ReadLane  // (value, lane); the lane is uniform and within the wave
	ReadFirst // (value, exec): from the first active lane, or lane 0
	WriteLane // (old, value, lane)
	// Shuffle (value, lane) reads another lane of the same aligned group of Imm lanes.
	Shuffle
	QuadAny // (bool) holds in some lane of this one's quad
	// Barrier waits for the workgroup and orders its memory accesses. Given a
	// boolean that never turns true again, it returns whether that holds in any wave.
	Barrier
	// WaveSync orders the memory accesses of a wave's lanes.
	WaveSync

	// The host's subgroup, and an invocation's storage for its lanes.
	SubgroupBallot  // (bool) as a mask of the result's width
	SubgroupAny     // (bool)
	SubgroupShuffle // (value, invocation)
	QuadBroadcast   // (value) from invocation Imm of the quad
	QuadSwap        // (value) from the invocation whose number differs by the bits of Imm
	SlotLoad        // (index) of slot Imm
	SlotStore       // (index, value)

	firstFloatOp  Op = 96
	firstMemoryOp Op = 160
	firstStageOp  Op = 192
	firstImageOp  Op = 224
)

// Trait is a property of an operation.
type Trait uint16

// The traits.
const (
	// Pinned values stay in their block and in order.
	Pinned Trait = 1 << iota
	// Effect marks a pinned value that is kept even if it is unused.
	Effect
	// Predicated marks an operation that does nothing, and gives zero, in the
	// lanes where its first operand is false.
	Predicated
	Commutative
	// Listed operations can have more than four operands.
	Listed
	// PerLane and Uniform override the rule that a result varies if an operand does.
	PerLane
	Uniform
	// CrossLane marks an operation that reads its first operand in other lanes.
	CrossLane
	// Quad marks a pinned operation that takes derivatives: all four lanes of
	// a quad must run it together, and need all its operands.
	Quad
)

type opInfo struct {
	name   string
	traits Trait
}

var coreOps = [firstFloatOp]opInfo{
	Const: {"const", 0}, Undef: {"undef", 0}, Param: {"param", 0},
	LaneID: {"lane_id", PerLane}, ThreadID: {"thread_id", PerLane}, WaveID: {"wave_id", 0},
	WaveCount: {"wave_count", 0}, Present: {"present", PerLane}, GroupID: {"group_id", 0},
	Covered: {"covered", PerLane}, Builtin: {"builtin", PerLane},
	QuadAny: {"quad_any", Pinned | CrossLane}, QuadBroadcast: {"quad_broadcast", Pinned}, QuadSwap: {"quad_swap", Pinned},
	Phi: {"phi", Pinned | Listed}, Select: {"select", 0}, Masked: {"masked", 0},
	And: {"and", Commutative}, Or: {"or", Commutative}, Xor: {"xor", Commutative}, Not: {"not", 0},
	Add: {"add", Commutative}, Sub: {"sub", 0}, Mul: {"mul", Commutative},
	MulHiU: {"mul_hi_u", Commutative}, MulHiS: {"mul_hi_s", Commutative}, UDiv: {"udiv", 0}, URem: {"urem", 0},
	Shl: {"shl", 0}, Shr: {"shr", 0}, Sar: {"sar", 0},
	UMin: {"umin", Commutative}, UMax: {"umax", Commutative}, SMin: {"smin", Commutative}, SMax: {"smax", Commutative},
	FieldU: {"field_u", 0}, FieldS: {"field_s", 0}, BitCount: {"bit_count", 0}, BitReverse: {"bit_reverse", 0},
	FindLSB: {"find_lsb", 0}, FindMSB: {"find_msb", 0},
	Eq: {"eq", Commutative}, ULt: {"ult", 0}, SLt: {"slt", 0},
	Pack: {"pack", 0}, Lo: {"lo", 0}, Hi: {"hi", 0}, Vector: {"vector", 0}, Word: {"word", 0},
	Ballot: {"ballot", Uniform | CrossLane}, LaneBit: {"lane_bit", PerLane}, Any: {"any", Uniform | CrossLane},
	ReadLane:  {"read_lane", Pinned | Uniform | CrossLane},
	ReadFirst: {"read_first", Pinned | Uniform | CrossLane},
	WriteLane: {"write_lane", PerLane},
	Shuffle:   {"shuffle", Pinned | CrossLane},
	Barrier:   {"barrier", Pinned | Effect}, WaveSync: {"wave_sync", Pinned | Effect},
	SubgroupBallot: {"subgroup_ballot", Pinned | Uniform}, SubgroupAny: {"subgroup_any", Pinned | Uniform},
	SubgroupShuffle: {"subgroup_shuffle", Pinned},
	SlotLoad:        {"slot_load", Pinned | PerLane}, SlotStore: {"slot_store", Pinned | Effect},
}

var ops = func() (all [256]opInfo) {
	copy(all[:], coreOps[:])
	copy(all[firstFloatOp:], floatOps[firstFloatOp:])
	copy(all[firstMemoryOp:], memoryOps[firstMemoryOp:])
	copy(all[firstStageOp:], stageOps[firstStageOp:])
	copy(all[firstImageOp:], imageOps[firstImageOp:])
	return all
}()

// traits repeats a column of ops, which every pass reads for every value.
var traits = func() (all [256]Trait) {
	for op := range all {
		all[op] = ops[op].traits
	}
	return all
}()

// Is reports whether op has any of the traits.
func (op Op) Is(t Trait) bool { return traits[op]&t != 0 }

func (op Op) String() string { return ops[op].name }

// IsFloat reports whether op is one of the float operations.
func (op Op) IsFloat() bool { return op >= firstFloatOp && op < firstMemoryOp }

// IsMemory reports whether op is one of the memory operations.
func (op Op) IsMemory() bool { return op >= firstMemoryOp && op < firstStageOp }

// IsStage reports whether op is an input or an output of a graphics stage.
func (op Op) IsStage() bool { return op >= firstStageOp && op < firstImageOp }

// IsImage reports whether op is one of the operations on descriptors and images.
func (op Op) IsImage() bool { return op >= firstImageOp }

// Parameter names a word that the host supplies: a source, and an index within it.
type Parameter uint32

// The sources, as in the reflection. Add the index to one.
const (
	UserData Parameter = iota << 24
	KernelArgument
	DispatchPacket
	GridSize
	ProgramAddress
	PageDirectory
	Draw
	UserDataAddress
)

// Source returns p without its index and alignment.
func (p Parameter) Source() Parameter { return p & 0xff000000 }

// Index returns the index within the source.
func (p Parameter) Index() uint32 { return uint32(p) & 0xfffff }

// Aligned returns p with the promise that its low bits are zero.
func (p Parameter) Aligned(bits uint8) Parameter { return p | Parameter(min(bits, 15))<<20 }

// Alignment returns the number of low bits that are promised to be zero.
func (p Parameter) Alignment() uint8 { return uint8(p >> 20 & 15) }

// HostInput is a built-in input of the host.
type HostInput uint32

// The host's inputs.
const (
	LocalX HostInput = iota
	LocalY
	LocalZ
	LocalIndex
	SubgroupID
	SubgroupInvocation
	Helper // 1 in a fragment shader's helper invocation
	// NoGroups is 1 if the dispatch is empty, and so is a zero that a driver cannot fold.
	NoGroups
)
