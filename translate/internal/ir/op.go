package ir

// Op is an operation.
type Op uint8

// Leaves.
const (
	_     Op = iota
	Const    // Max
	Undef    // any bits; a module gives zero
	Param    // a word from the host; Imm is a [Parameter]
	// Unloaded is a [Register] that was read before anything had been put there. It is an Undef that no rule folds away.
	Unloaded
	// Foreign is what other lanes decide, in a function that was lifted for a lane alone. None may be live.
	Foreign

	// The guest's view of where it runs. Mapping the lanes replaces these.
	LaneID
	ThreadID // along axis Imm
	WaveID   // within the workgroup
	WaveCount
	Present     // whether the lane holds a thread: EXEC at entry
	Covered     // whether the lane holds a pixel that is no helper
	GroupID     // along axis Imm
	GroupNumber // in the order of launch

	// The host's view.
	Builtin // Imm is a [HostInput]

	Phi
	Select // (condition, if true, if false)
	// Masked (exec, new, old) is a Select that stands for a write under EXEC.
	Masked
	// Call (arguments) is the result of the [Routine] in Imm, which depends on nothing else.
	Call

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

// An opInfo is the row of the op table that [Func.Verify] holds each value to, and that names it in print.
type opInfo struct {
	name      string
	traits    Trait
	signature signature
	immediate immediate
	phases    Phase
}

// The signatures that several operations share.
var (
	leaf       = gives(word)
	bounded    = gives(word, constantWord) // the constant is the most that it can be
	choice     = gives(anyValue, boolean, asResult, asResult)
	logic      = gives(scalar, asResult, asResult)
	arithmetic = gives(integer, asResult, asResult)
	shift      = gives(integer, asResult, word)
	ofWord     = gives(word, word)
	ofWords    = gives(word, word, word)
	comparison = gives(boolean, integer, asFirst)
	vote       = gives(boolean, boolean)
	exchange   = gives(anyValue, asResult)
)

var coreOps = [firstFloatOp]opInfo{
	Const:    {"const", 0, gives(scalar), noImmediate, anywhere},
	Undef:    {"undef", 0, gives(anyValue), noImmediate, anywhere},
	Param:    {"param", 0, leaf, aParameter, inProgram},
	Foreign:  {"foreign", PerLane, gives(scalar), noImmediate, 0},
	Unloaded: {"unloaded", 0, leaf, aRegister, untilInterpolated},

	LaneID:      {"lane_id", PerLane, bounded, noImmediate, untilMapped},
	ThreadID:    {"thread_id", PerLane, bounded, anAxis, untilMapped},
	WaveID:      {"wave_id", 0, bounded, noImmediate, untilMapped},
	WaveCount:   {"wave_count", 0, bounded, noImmediate, untilMapped},
	Present:     {"present", PerLane, gives(boolean), noImmediate, untilMapped},
	Covered:     {"covered", PerLane, gives(boolean), noImmediate, inProgram},
	GroupID:     {"group_id", 0, leaf, anAxis, inProgram},
	GroupNumber: {"group_number", 0, leaf, noImmediate, inProgram},
	Builtin:     {"builtin", PerLane, bounded, aHostInput, Mapped},

	Phi:    {"phi", Pinned | Listed, gives(anyValue, asResult).andMore(asResult), noImmediate, inProgram},
	Select: {"select", 0, choice, noImmediate, anywhere},
	Masked: {"masked", 0, choice, noImmediate, inProgram},
	Call:   {"call", 0, ofRoutine, aRoutine, anywhere},

	And:        {"and", Commutative, logic, noImmediate, anywhere},
	Or:         {"or", Commutative, logic, noImmediate, anywhere},
	Xor:        {"xor", Commutative, logic, noImmediate, anywhere},
	Not:        {"not", 0, gives(scalar, asResult), noImmediate, anywhere},
	Add:        {"add", Commutative, arithmetic, noImmediate, anywhere},
	Sub:        {"sub", 0, arithmetic, noImmediate, anywhere},
	Mul:        {"mul", Commutative, arithmetic, noImmediate, anywhere},
	MulHiU:     {"mul_hi_u", Commutative, ofWords, noImmediate, anywhere},
	MulHiS:     {"mul_hi_s", Commutative, ofWords, noImmediate, anywhere},
	UDiv:       {"udiv", 0, arithmetic, noImmediate, anywhere},
	URem:       {"urem", 0, arithmetic, noImmediate, anywhere},
	Shl:        {"shl", 0, shift, noImmediate, anywhere},
	Shr:        {"shr", 0, shift, noImmediate, anywhere},
	Sar:        {"sar", 0, shift, noImmediate, anywhere},
	UMin:       {"umin", Commutative, arithmetic, noImmediate, anywhere},
	UMax:       {"umax", Commutative, arithmetic, noImmediate, anywhere},
	SMin:       {"smin", Commutative, arithmetic, noImmediate, anywhere},
	SMax:       {"smax", Commutative, arithmetic, noImmediate, anywhere},
	FieldU:     {"field_u", 0, ofWord, aField, anywhere},
	FieldS:     {"field_s", 0, ofWord, aField, anywhere},
	BitCount:   {"bit_count", 0, ofWord, noImmediate, anywhere},
	BitReverse: {"bit_reverse", 0, ofWord, noImmediate, anywhere},
	FindLSB:    {"find_lsb", 0, ofWord, noImmediate, anywhere},
	FindMSB:    {"find_msb", 0, ofWord, noImmediate, anywhere},
	Eq:         {"eq", Commutative, gives(boolean, scalar, asFirst), noImmediate, anywhere},
	ULt:        {"ult", 0, comparison, noImmediate, anywhere},
	SLt:        {"slt", 0, comparison, noImmediate, anywhere},
	Pack:       {"pack", 0, gives(wide, word, word), noImmediate, anywhere},
	Lo:         {"lo", 0, gives(word, wide), noImmediate, anywhere},
	Hi:         {"hi", 0, gives(word, wide), noImmediate, anywhere},
	Vector:     {"vector", 0, gives(vector, word).andMore(word), noImmediate, anywhere},
	Word:       {"word", 0, gives(word, vector), anElement, anywhere},

	Ballot:    {"ballot", Uniform | CrossLane, gives(integer, boolean), noImmediate, untilMapped},
	LaneBit:   {"lane_bit", PerLane, gives(boolean, integer), noImmediate, untilMapped},
	Any:       {"any", Uniform | CrossLane, vote, noImmediate, untilMapped},
	ReadLane:  {"read_lane", Pinned | Uniform | CrossLane, ofWords, noImmediate, untilMapped},
	ReadFirst: {"read_first", Pinned | Uniform | CrossLane, gives(word, word, boolean), noImmediate, Lifted},
	WriteLane: {"write_lane", PerLane, gives(word, word, word, word), noImmediate, untilMapped},
	Shuffle:   {"shuffle", Pinned | CrossLane, gives(anyValue, asResult, word), aSpan, untilMapped},
	QuadAny:   {"quad_any", Pinned | CrossLane, vote, noImmediate, untilMapped},
	Barrier:   {"barrier", Pinned | Effect, gives(asFirst, boolean).orFewer(1), noImmediate, inProgram},
	WaveSync:  {"wave_sync", Pinned | Effect, gives(nothing), noImmediate, fromLowered},

	SubgroupBallot:  {"subgroup_ballot", Pinned | Uniform, gives(integer, boolean), noImmediate, Mapped},
	SubgroupAny:     {"subgroup_any", Pinned | Uniform, vote, noImmediate, Mapped},
	SubgroupShuffle: {"subgroup_shuffle", Pinned, gives(anyValue, asResult, word), noImmediate, Mapped},
	QuadBroadcast:   {"quad_broadcast", Pinned, exchange, aNumber, fromInterpolated},
	QuadSwap:        {"quad_swap", Pinned, exchange, aNumber, Mapped},
	SlotLoad:        {"slot_load", Pinned | PerLane, gives(anyValue, word), aNumber, Mapped},
	SlotStore:       {"slot_store", Pinned | Effect, gives(nothing, word, anyValue), aNumber, Mapped},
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
	Batch
	SecondPartAddress
	TrapReport
	GlobalDataShare
	LaunchOrder
	GroupMemory
	TraceValue
	BufferStart // the reflection's BufferOffset
	FirstGroup
)

// Source returns p without its index and alignment.
func (p Parameter) Source() Parameter { return p & 0xff000000 }

// Index returns the index within the source.
func (p Parameter) Index() uint32 { return uint32(p) & 0xfffff }

// Aligned returns p with the promise that its low bits are zero.
func (p Parameter) Aligned(bits uint8) Parameter { return p | Parameter(min(bits, 15))<<20 }

// Alignment returns the number of low bits that are promised to be zero.
func (p Parameter) Alignment() uint8 { return uint8(p >> 20 & 15) }

// Register names a scalar register by its isa.Reg, a VGPR or an accumulation register.
type Register uint32

// These are added to the number of a VGPR, and of an accumulation register.
const (
	VGPR Register = 1 << 16
	AGPR          = VGPR + 256
)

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
