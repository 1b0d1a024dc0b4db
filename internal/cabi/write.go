// Package cabi writes and reads the structures of the C library's wavelift_types.h, without cgo.
package cabi

import (
	"fmt"
	"slices"
	"unsafe"
)

// Address is a pointer in C. The collector must not see one, since a host's may hold anything.
type Address uintptr

// Pointer gives the address as cgo wants it.
func (at Address) Pointer() unsafe.Pointer { return unsafe.Add(nil, at) }

// Writer lays structures out in blocks of C's memory. Each block starts with the address of the one before.
type Writer struct {
	// Allocate gives zeroed memory that is aligned for a pointer.
	Allocate func(bytes uintptr) Address
	// Last is the newest block.
	Last Address

	next, end Address
	// unknown is the last value that had no enumerator.
	unknown string
}

const (
	alignment = 8
	// A host keeps a result for each of its modules, so blocks are small.
	blockBytes = 4 << 10
)

func (w *Writer) take(bytes uintptr) Address {
	bytes += -bytes % alignment
	if uintptr(w.end-w.next) < bytes || w.next == 0 {
		size := max(alignment+bytes, blockBytes)
		block := w.Allocate(size)
		*(*Address)(block.Pointer()), w.Last = w.Last, block
		w.next, w.end = block+alignment, block+Address(size)
	}
	w.next += Address(bytes)
	return w.next - Address(bytes)
}

func newStructure[C any](w *Writer) (c *C, at Address) {
	at = w.take(unsafe.Sizeof(*c))
	*(*uintptr)(at.Pointer()) = unsafe.Sizeof(*c)
	return (*C)(at.Pointer()), at
}

// Text writes a string, which is never NULL.
func (w *Writer) Text(text string) Address {
	at := w.take(uintptr(len(text) + 1))
	copy(unsafe.Slice((*byte)(at.Pointer()), len(text)), text)
	return at
}

// Words writes a run of words, or gives NULL for none.
func (w *Writer) Words(words []uint32) Address {
	if len(words) == 0 {
		return 0
	}
	at := w.take(4 * uintptr(len(words)))
	copy(unsafe.Slice((*uint32)(at.Pointer()), len(words)), words)
	return at
}

// WriteList writes an array, and gives its length too. It keeps an empty list apart from none.
func WriteList[G, C any](w *Writer, list []G, convert func(*G) C) (Address, uintptr) {
	if list == nil {
		return 0, 0
	}
	var one C
	at := w.take(uintptr(len(list)) * unsafe.Sizeof(one))
	for i, items := 0, unsafe.Slice((*C)(at.Pointer()), len(list)); i < len(list); i++ {
		items[i] = convert(&list[i])
	}
	return at, uintptr(len(list))
}

// unnamed is the MAX_ENUM of each enumeration, which stands for a value that has no constant.
const unnamed = 0x7fffffff

func numberOf[T comparable](w *Writer, values []T, value T) uint32 {
	if i := slices.Index(values, value); i >= 0 {
		return uint32(i)
	}
	w.unknown = nameOf(value)
	return unnamed
}

func numberOfName[T comparable](w *Writer, values []T, name string) uint32 {
	if i := slices.IndexFunc(values, func(value T) bool { return nameOf(value) == name }); i >= 0 {
		return uint32(i)
	}
	w.unknown = name
	return unnamed
}

func nameOf[T comparable](value T) string {
	var zero T
	if value == zero {
		return ""
	}
	return fmt.Sprint(value)
}
