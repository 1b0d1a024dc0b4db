package ir

// Memory operations. Imm is an [Access]. A global address is 64 bits wide;
// the others are 32-bit byte offsets.
const (
	Load   = firstMemoryOp + iota // (predicate, address)
	Store                         // (predicate, address, data)
	Atomic                        // (predicate, address, data, second data) gives the old value
	// ScratchLane (offset) is where an offset in this lane's scratch memory lies
	// among those of all the lanes of an invocation. Every scratch address passes
	// through it last; mapping the lanes replaces it.
	ScratchLane
)

var memoryOps = [firstStageOp]opInfo{
	Load:        {"load", Pinned | Predicated},
	Store:       {"store", Pinned | Predicated | Effect},
	Atomic:      {"atomic", Pinned | Predicated | Effect | PerLane},
	ScratchLane: {"scratch_lane", PerLane},
}

// Space is a kind of memory.
type Space uint8

// The spaces.
const (
	Global Space = iota
	LDS
	Scratch
)

// Access describes a memory operation.
type Access uint32

// Coherent marks an access that other workgroups may watch or race with.
const Coherent Access = 1 << 2

// Space returns the memory that is reached.
func (a Access) Space() Space { return Space(a & 3) }

// Access returns the description of a memory operation.
func (in *Inst) Access() Access { return Access(in.Imm) }

// memoryFacts completes what is known of the result of a memory operation.
func memoryFacts(in *Inst) {
	if a := in.Access(); in.Op != ScratchLane && (a.Space() == Scratch || a&Coherent != 0) {
		in.Varying = true
	}
}
