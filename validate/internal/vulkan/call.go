// Package vulkan is the part of Vulkan 1.3 that the runner needs. It opens the
// loader at run time and needs no cgo.
//
// Each file covers one kind of object, with the C structures that only it
// uses. A [Scope] owns the objects of one job.
package vulkan

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// handle is any Vulkan object. On 64-bit systems all fit a register.
type handle = uintptr

// structureType is a VkStructureType.
type structureType uint32

// header starts every structure that can be extended.
type header struct {
	kind structureType
	next unsafe.Pointer
}

// extend puts another structure into the chain, right after h.
func (h *header) extend(other *header) {
	other.next, h.next = h.next, unsafe.Pointer(other)
}

// resultError is a VkResult.
type resultError int32

const (
	errTimeout    resultError = 2
	errIncomplete resultError = 5
)

func (r resultError) Error() string {
	switch r {
	case -1:
		return "out of host memory"
	case -2:
		return "out of device memory"
	case -3:
		return "initialisation failed"
	case -4:
		return "the device was lost"
	case -7, -8:
		return "an extension or feature is missing"
	case -9:
		return "no compatible driver is installed"
	}
	return fmt.Sprintf("VkResult %d", int32(r))
}

// commands finds and calls the commands of an instance or a device.
type commands struct {
	handle handle
	// getProcAddr is vkGetInstanceProcAddr or vkGetDeviceProcAddr.
	getProcAddr uintptr
	found       map[string]uintptr
}

var loader = sync.OnceValues(func() (getInstanceProcAddr uintptr, err error) {
	if unsafe.Sizeof(handle(0)) != 8 {
		return 0, errors.New("running programs needs a 64-bit system")
	}
	for _, library := range libraryNames() {
		if getInstanceProcAddr, err = findSymbol(library, "vkGetInstanceProcAddr"); err == nil {
			return getInstanceProcAddr, nil
		}
	}
	return 0, fmt.Errorf("cannot open the Vulkan loader: %w", err)
})

func newCommands(h handle, getProcAddr uintptr) commands {
	return commands{h, getProcAddr, map[string]uintptr{}}
}

func (c commands) find(name string) uintptr {
	address, ok := c.found[name]
	if !ok {
		address, _, _ = purego.SyscallN(c.getProcAddr, c.handle, uintptr(unsafe.Pointer(cString(name))))
		c.found[name] = address
	}
	return address
}

// call calls a command that the version and extensions in use guarantee.
// A pointer must be converted to uintptr in the argument list itself, which
// keeps it, and all that it points to, alive and in place.
//
//go:uintptrescapes
func (c commands) call(name string, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(c.find(name), args...)
	return result
}

// check is like call for a command that returns a VkResult.
//
//go:uintptrescapes
func (c commands) check(name string, args ...uintptr) error {
	if c.find(name) == 0 {
		return fmt.Errorf("the driver lacks %s", name)
	}
	if result := resultError(c.call(name, args...)); result != 0 {
		return fmt.Errorf("%s: %w", name, result)
	}
	return nil
}

// enumerate runs Vulkan's idiom of asking for a count and then for the list.
func enumerate[T any](get func(count *uint32, list *T) error) ([]T, error) {
	var count uint32
	if err := get(&count, nil); err != nil || count == 0 {
		return nil, err
	}
	list := make([]T, count)
	if err := get(&count, &list[0]); err != nil && !errors.Is(err, errIncomplete) {
		return nil, err
	}
	return list[:count], nil
}

func cString(s string) *byte { return &append([]byte(s), 0)[0] }

func goString(b []byte) string {
	text, _, _ := bytes.Cut(b, []byte{0})
	return string(text)
}

// cArray is a count followed by a pointer. It fits a C structure only where the
// count starts on a multiple of eight bytes.
type cArray[T any] struct {
	count uint32
	first *T
}

func arrayOf[T any](list []T) cArray[T] { return cArray[T]{uint32(len(list)), unsafe.SliceData(list)} }
