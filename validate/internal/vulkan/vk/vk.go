// Package vk is the binding to Vulkan 1.3. It opens the loader at run time and
// needs no cgo. Its types and commands are generated from Khronos' registry;
// to add one, name it in grammar/vulkan/wanted.txt.
//
// Names are the specification's without their prefix. The binding differs from C in that:
//   - commands fill in every sType, and a structure's Extend method builds its pNext chain
//   - a command's count and array are one slice, unless the count serves several arrays
//   - there are no allocation callbacks
//   - a VkResult other than VK_SUCCESS is an error that wraps a [Result]
package vk

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"
)

// WholeSize is VK_WHOLE_SIZE.
const WholeSize = ^DeviceSize(0)

// True is VK_TRUE.
const True Bool32 = 1

// Bool converts from Go's bool.
func Bool(b bool) Bool32 {
	if b {
		return True
	}
	return 0
}

// Boolean is a member of type Bool32, with its name in the specification.
type Boolean struct {
	Name  string
	Value *Bool32
}

// Features is a structure of features.
type Features interface {
	ExtendsPhysicalDeviceFeatures2
	Booleans() []Boolean
}

// Extension is a device extension. Features is nil if it has none.
type Extension struct {
	Name     string
	Features Features
}

func (r Result) Error() string {
	switch r {
	case ErrorOutOfHostMemory:
		return "out of host memory"
	case ErrorOutOfDeviceMemory:
		return "out of device memory"
	case ErrorInitializationFailed:
		return "initialisation failed"
	case ErrorDeviceLost:
		return "the device was lost"
	case ErrorExtensionNotPresent, ErrorFeatureNotPresent:
		return "an extension or feature is missing"
	case ErrorIncompatibleDriver:
		return "no compatible driver is installed"
	}
	if name := r.name(); name != "" {
		return name
	}
	return fmt.Sprintf("VkResult %d", int32(r))
}

func (r Result) of(command string) error {
	if r == Success {
		return nil
	}
	return fmt.Errorf("%s: %w", command, r)
}

// Enumerate runs Vulkan's idiom of asking for a count and then for the list.
func Enumerate[T any](get func(count *uint32, list *T) error) ([]T, error) {
	var count uint32
	if err := get(&count, nil); err != nil || count == 0 {
		return nil, err
	}
	list := make([]T, count)
	if err := get(&count, &list[0]); err != nil && !errors.Is(err, Incomplete) {
		return nil, err
	}
	return list[:count], nil
}

// Count gives the length of a list for a structure's member.
func Count[T any](list []T) uint32 { return uint32(len(list)) }

// First gives the address of a list for a structure's member.
func First[T any](list []T) *T { return unsafe.SliceData(list) }

// CString gives a copy of s that ends in a zero.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// GoString gives the text in an array, up to the first zero.
func GoString(array []byte) string {
	text, _, _ := bytes.Cut(array, []byte{0})
	return string(text)
}

// GoStringAt gives the text that ends in a zero at p, which may be nil.
func GoStringAt(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
