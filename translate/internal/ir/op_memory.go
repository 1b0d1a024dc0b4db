package ir

// Memory operations. Imm is an [Access].
//
// The lifter makes the guest's accesses: at any byte address, 64 bits wide for
// global and flat memory and 32 for the rest, and with no range check yet.
// Lowering leaves the host's: aligned, in range, at a device address or at the
// index of a word of LDS or scratch memory.
const (
	Load   = firstMemoryOp + iota // (predicate, address); a byte or a half is extended with zeros
	Store                         // (predicate, address, data)
	Atomic                        // (predicate, address, data, second data) gives the old value
	// The accesses through a descriptor have the operands from [BufferDescriptor] on. None is left after lowering.
	BufferLoad
	BufferStore
	BufferAtomic
	// Fence (predicate) keeps the global accesses before it apart from those after it.
	Fence
	Clock
	// ScratchLane (word) is where a word of this lane's scratch memory lies
	// among those of all the lanes of an invocation. Every scratch address passes
	// through it last; mapping the lanes replaces it.
	ScratchLane

	// Lowering leaves large or rare accesses to a [Routine], whose Imm these have.
	CallLoad  // (predicate, arguments) reads memory
	CallStore // (predicate, arguments) writes it

	// These occur only in a routine.
	Argument // number Imm
	Carried  // value Imm from the last iteration of its loop; zero in the first
	Outcome  // keeps its operands alive
)

// The operands of an access through a descriptor, after the predicate.
const (
	BufferDescriptor = 1 + iota // Zero once it is traced, if the access has no more use for it
	BufferIndex                 // with the lane's number, if the descriptor adds that
	BufferOffset
	BufferScalarOffset
	BufferFormat // laid out as a descriptor's last word; zero unless the access is Formatted
	BufferData
	BufferSecondData
)

var memoryOps = [firstStageOp]opInfo{
	Load:   {"load", Pinned | Predicated, gives(moved, boolean, address), anAccess, anywhere},
	Store:  {"store", Pinned | Predicated | Effect, gives(nothing, boolean, address, moved), anAccess, anywhere},
	Atomic: {"atomic", Pinned | Predicated | Effect | PerLane, gives(integer, boolean, address, asResult, asResult), anAccess, anywhere},
	BufferLoad: {"buffer_load", Pinned | Predicated | Listed,
		gives(moved, boolean, descriptor, word, word, word, word).named(bufferOperands), anAccess, untilLowered},
	BufferStore: {"buffer_store", Pinned | Predicated | Listed | Effect,
		gives(nothing, boolean, descriptor, word, word, word, word, moved).named(bufferOperands), anAccess, untilLowered},
	BufferAtomic: {"buffer_atomic", Pinned | Predicated | Listed | Effect | PerLane,
		gives(integer, boolean, descriptor, word, word, word, word, asResult, asResult).named(bufferOperands), anAccess, untilLowered},
	Fence:       {"fence", Pinned | Predicated | Effect, gives(nothing, boolean), accessFlags, inProgram},
	Clock:       {"clock", Pinned | PerLane, gives(wide), noImmediate, inProgram},
	ScratchLane: {"scratch_lane", PerLane, ofWord, noImmediate, Lowered},
	CallLoad:    {"call_load", Pinned | Predicated | Listed, ofRoutine, aRoutine, fromLowered | InRoutine},
	CallStore:   {"call_store", Pinned | Predicated | Listed | Effect, ofRoutine, aRoutine, fromLowered | InRoutine},
	Argument:    {"argument", 0, gives(anyValue), aNumber, InRoutine},
	Carried:     {"carried", 0, gives(anyValue), aNumber, InRoutine},
	Outcome:     {"outcome", Pinned | Listed | Effect, gives(nothing).andMore(anyValue), noImmediate, InRoutine},
}

var bufferOperands = []string{
	BufferDescriptor: "descriptor", BufferIndex: "index", BufferOffset: "offset", BufferScalarOffset: "scalar_offset",
	BufferFormat: "format", BufferData: "data", BufferSecondData: "second",
}

// IsLoad reports whether op reads memory, by address or through a descriptor.
func (op Op) IsLoad() bool { return op == Load || op == BufferLoad }

// IsStore reports whether op writes memory, by address or through a descriptor.
func (op Op) IsStore() bool { return op == Store || op == BufferStore }

// IsAtomic reports whether op updates memory, by address or through a descriptor.
func (op Op) IsAtomic() bool { return op == Atomic || op == BufferAtomic }

// IsAccess reports whether op is a load, a store or an atomic.
func (op Op) IsAccess() bool { return op >= Load && op <= BufferAtomic }

// Access describes a memory operation: a space, a size, an alignment, an atomic operation and flags.
type Access uint32

// The spaces. Exactly one is in an Access.
const (
	Global Access = iota
	LDS
	Scratch
	// Flat is whichever of the three the address lies in. None is left after lowering.
	Flat
)

// The flags of the guest's accesses.
const (
	// Coherent marks an access that other workgroups may watch or race with, or a fence that they may rely on.
	Coherent Access = 1 << (2 + iota)
	// Scalar marks an access by the scalar unit.
	Scalar
	// Private marks a flat access that may reach scratch memory.
	Private
	// Indexed marks a buffer instruction with IDXEN.
	Indexed
	// Formatted marks a buffer access of one element, converted to or from four components.
	Formatted
	// D16 makes those components 16 bits wide, each in the low half of its word.
	D16
	// FlushInputs and FlushResult say what a float atomic does with subnormals.
	FlushInputs
	FlushResult
	// Acquires marks a fence that invalidates a cache, and a host's atomic that is also a fence.
	Acquires

	// Shared marks a host's access that barriers and fences must order.
	Shared
	// Watched marks a host's access that must reach memory each time.
	Watched
	// Supplied marks an access to memory that is not the guest's own of that space. In global memory it
	// is at a device address that the host gave. In scratch memory it is to LDS that has been made private.
	Supplied
	// Lock is that flag in LDS, where it marks a host's atomic on the array of locks.
	Lock = Supplied
)

const (
	sizeShift   = 14
	alignShift  = 19
	atomicShift = 22
	// AccessBits is the number of bits in an Access. A routine has its kind above them.
	AccessBits = 27
)

// Space returns the memory that is reached.
func (a Access) Space() Access { return a & 3 }

// ReachesGlobal reports whether the access may go to global memory.
func (a Access) ReachesGlobal() bool { return a.Space() == Global || a.Space() == Flat }

// In returns a in another space.
func (a Access) In(space Access) Access { return a&^3 | space }

// Has reports whether a has any of the flags.
func (a Access) Has(flags Access) bool { return a&flags != 0 }

// Bytes is the size of the access: 1, 2, or a multiple of 4 up to 16. It is 0 if a format decides it.
func (a Access) Bytes() uint32 { return uint32(a >> sizeShift & 31) }

// Sized returns a with another size.
func (a Access) Sized(bytes uint32) Access { return a&^(31<<sizeShift) | Access(bytes)<<sizeShift }

// Type is the type of the data that a load or a store of this size moves.
func (a Access) Type() Type {
	if a.Bytes() == 0 {
		return Vec4
	}
	return Words(int(a.Bytes()+3) / 4)
}

// Align is the number of low bits that are zero in the address of a host's access.
func (a Access) Align() uint8 { return uint8(a >> alignShift & 7) }

// Aligned returns a with another alignment, of which no more than 16 bytes is kept.
func (a Access) Aligned(bits uint8) Access {
	return a&^(7<<alignShift) | Access(min(bits, 4))<<alignShift
}

// Atomic returns what an atomic access does.
func (a Access) Atomic() AtomicOp { return AtomicOp(a >> atomicShift & 31) }

// Doing returns a with another atomic operation.
func (a Access) Doing(op AtomicOp) Access { return a&^(31<<atomicShift) | Access(op)<<atomicShift }

// AtomicOp says what replaces the old value, given the data and the second data.
type AtomicOp uint8

// The atomic operations. SPIR-V has those up to AtomicCompareSwap.
const (
	AtomicSwap AtomicOp = iota + 1
	AtomicAdd
	AtomicSub
	AtomicSMin
	AtomicUMin
	AtomicSMax
	AtomicUMax
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicCompareSwap // the data, if old equals the second data

	AtomicReverseSub
	AtomicClampedSub
	AtomicInc    // old + 1, or 0 if old is not below the data
	AtomicDec    // old - 1, or the data if old is 0 or above it
	AtomicMaskOr // old &^ data | second
	AtomicWrap   // old - data, or old + second if that would be negative
	AtomicFAdd
	AtomicFMin
	AtomicFMax
	AtomicFCompareSwap
	AtomicFMinNumber // in which a signalling NaN loses too, and a flushed operand stays flushed
	AtomicFMaxNumber
	AtomicFAddHalves // two f16
	AtomicFAddBrains // two bf16
)

// Access returns the description of a memory operation.
func (in *Inst) Access() Access { return Access(in.Imm) & (1<<AccessBits - 1) }

// VariesAlone reports whether lanes can get different results although they agree on every operand.
// A load can if each lane has its own memory at the address, or if another workgroup may be writing there.
func (in *Inst) VariesAlone() bool {
	if in.Op.IsLoad() || in.Op == CallLoad {
		return in.Access().Space() == Scratch || in.Access().Has(Coherent|Private)
	}
	return in.Op.Is(PerLane)
}

// memoryFacts completes what is known of the result of a memory operation.
func memoryFacts(in *Inst) {
	if !in.Op.IsLoad() && in.Op != CallLoad {
		return
	}
	a := in.Access()
	in.Varying = in.Varying || in.VariesAlone()
	if n := a.Bytes(); in.Type == I32 && (n == 1 || n == 2) {
		in.Max = 1<<(8*n) - 1
	}
}
