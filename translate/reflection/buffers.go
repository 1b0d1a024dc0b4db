package reflection

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
)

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
	if len(words) < guest.BufferWords {
		return 0, 0
	}
	chip := guest.Of(arch)
	if bytes = chip.Buffer.NumRecords.Get64(words); !chip.RecordsAreBytes {
		bytes *= max(chip.Buffer.Stride.Get64(words)<<guest.StridePower(chip.Buffer.StrideScale.Get(words)), 1)
	}
	return chip.Buffer.BaseAddress.Get64(words), bytes
}

// DescribeBuffer reads a buffer descriptor. It gives the zero value for one that
// cannot be bound, which a module then reaches through its address.
func DescribeBuffer(arch isa.Arch, words []uint32) Expectation {
	fields := &guest.Of(arch).Buffer
	address, bytes := BufferRange(arch, words)
	if len(words) < guest.BufferWords || fields.SwizzleEnable.IsSet(words) || fields.AddTIDEnable.IsSet(words) || fields.StrideScale.IsSet(words) ||
		words[3] == 0 || address%BufferAlignment != 0 || bytes%4 != 0 || bytes >= MaxBufferBytes {
		return Expectation{}
	}
	return Expectation{Stride: fields.Stride.Get(words), Format: words[3]}
}
