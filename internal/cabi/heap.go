package cabi

import (
	"fmt"
	"unsafe"

	"github.com/wavelift/wavelift/translate/reflection"
)

// NewWriter gives a writer whose blocks are Go's. They last as long as it does.
func NewWriter() *Writer {
	var blocks [][]uint64
	return &Writer{Allocate: func(bytes uintptr) Address {
		blocks = append(blocks, make([]uint64, bytes/alignment))
		return Address(unsafe.Pointer(&blocks[len(blocks)-1][0]))
	}}
}

// CheckNames says if a reflection holds a name for which C has no enumerator.
func CheckNames(r *reflection.Reflection) error {
	w := NewWriter()
	if w.ReflectionReflection(r); w.unknown != "" {
		return fmt.Errorf("%.80q is no name that this library knows", w.unknown)
	}
	return nil
}
