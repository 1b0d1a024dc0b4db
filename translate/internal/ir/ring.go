package ir

import "github.com/wavelift/wavelift/translate/reflection"

// Ring names memory between the passes of a draw. Package plan says what each holds.
type Ring uint8

// The guest's own rings, which it reaches through descriptors.
const (
	Factors Ring = iota
	Offchip
	ESGS
	GSVS
	NumGuestRings
)

// The buffers that stand for the inside of the hardware.
const (
	ControlPoints = NumGuestRings + iota
	PatchStarts
	DomainPoints
	DomainIndices
	Emitted
	ExportedVertices
	ExportedIndices
	Commands
	StreamCounts
	NumRings
)

// Attributes is the guest's attribute ring. No memory stands for it, since its stores are lifted as exports.
const Attributes = NumRings

func (r Ring) String() string {
	return nameOf(r, "factors", "offchip", "esgs", "gsvs", "control_points", "patch_starts", "domain_points", "domain_indices",
		"emitted", "exported_vertices", "exported_indices", "commands", "stream_counts", "attributes")
}

// Word is the index of the low word of the ring's address among the parameters of a batch.
func (r Ring) Word() uint32 { return reflection.BatchBuffers + 2*uint32(r) }

// StreamCounts has the primitives that each stream has had so far in the draw. After those, the word at
// BatchStartBytes has the number that the tessellator had made before the present batch.
const (
	BatchStartBytes  = 16
	StreamCountBytes = 32
)

// RingAlignment is the number of low bits that are zero in a ring's address, and in the size of a window.
const RingAlignment = 4

// RingAddress returns the device address of a ring.
func (f *Func) RingAddress(r Ring) Value {
	low := Batch + Parameter(r.Word())
	return f.Pack(f.Param(low.Aligned(RingAlignment)), f.Param(low+1))
}

// RingAccess returns the access to so many bytes of a ring.
func RingAccess(bytes uint32) Access { return (Global | Supplied).Sized(bytes) }

// IsRing reports whether an access is a plain one to a ring. All other memory that the host supplies is coherent.
func (a Access) IsRing() bool { return a&(3|Supplied|Coherent) == Global|Supplied && a.Atomic() == 0 }

// A Claim is something that a fast path must prove. It is the Imm of [Unproved].
type Claim uint8

// The claims.
const (
	PassesPrimitiveOn Claim = iota
	DoesNotAmplify
	// StoresOwnVertex must hold on every path.
	StoresOwnVertex
)

func (c Claim) String() string {
	return nameOf(c, "passes_primitive_on", "does_not_amplify", "stores_own_vertex")
}

// InputWord returns a dword of one of the vertices that the host's geometry shader takes.
func (f *Func) InputWord(vertex, dword uint32) Value {
	return f.Make(InputWord, I32, vertex<<16|dword)
}

// InputWord returns what was given to [Func.InputWord].
func (in *Inst) InputWord() (vertex, dword uint32) { return in.Imm >> 16, in.Imm & 0xffff }
