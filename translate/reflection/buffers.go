package reflection

import "github.com/wavelift/wavelift/isa"

// StorageBuffer is the bytes that [BufferRange] gives for a traced buffer
// descriptor, or a null descriptor if there are none. Only a module that is
// translated with BindBuffers has one. The device's robust access stands for the hardware's range check.
const StorageBuffer BindingKind = "storage_buffer"

// RobustBufferAccess2 is needed by a module that has a [StorageBuffer].
const RobustBufferAccess2 Feature = "robustBufferAccess2"

// A buffer can be bound if its address is a multiple of BufferAlignment, and
// its size is a multiple of four below MaxBufferBytes.
const (
	BufferAlignment = 16
	MaxBufferBytes  = 1 << 30
)

// BufferRange returns the guest memory that a buffer descriptor covers.
func BufferRange(arch isa.Arch, words []uint32) (address, bytes uint64) {
	if len(words) < 4 {
		return 0, 0
	}
	// On gfx8 the vector unit counts bytes whatever the stride.
	if bytes = uint64(words[2]); arch.Generation() != 8 {
		bytes *= uint64(max(words[1]>>16&0x3fff, 1))
	}
	return uint64(words[1]&0xffff)<<32 | uint64(words[0]), bytes
}

// DescribeBuffer reads a buffer descriptor. It gives the zero value for one that
// cannot be bound, which a module then reaches through its address.
func DescribeBuffer(arch isa.Arch, words []uint32) Expectation {
	const swizzled, addsLane = 1 << 31, 1 << 23
	address, bytes := BufferRange(arch, words)
	if len(words) < 4 || words[1]&swizzled != 0 || words[3]&addsLane != 0 || words[3] == 0 ||
		address%BufferAlignment != 0 || bytes%4 != 0 || bytes >= MaxBufferBytes {
		return Expectation{}
	}
	return Expectation{Stride: words[1] >> 16 & 0x3fff, Format: words[3]}
}
