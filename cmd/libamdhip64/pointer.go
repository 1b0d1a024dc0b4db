package main

// #include "abi.h"
import "C"

import (
	"cmp"
	"fmt"
	"unsafe"

	"github.com/wavelift/wavelift/cmd/libamdhip64/internal/hip"
)

// memoryTypes is hipMemoryType, which HIP 6 renumbered. HIP 5 calls managed memory the host's.
type memoryTypes struct{ host, device, managed, array, unified uint32 }

var types = map[C.int]memoryTypes{5: {0, 1, 0, 2, 3}, 6: {1, 2, 3, 10, 11}}[C.wavelift_hip_major]

func memoryType(l hip.Location) uint32 {
	return [...]uint32{hip.DeviceMemory: types.device, hip.PinnedMemory: types.host, hip.ManagedMemory: types.managed, hip.RegisteredMemory: types.host}[l.Kind]
}

func truth(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

func pointerAttributes(into *C.struct_pointer_attributes, p hip.Pointer) error {
	const unregistered, noDevice = 0, -2
	l, err := rt.Locate(p)
	switch {
	case err == nil:
		return set(into, C.struct_pointer_attributes{
			memory: C.uint32_t(memoryType(l)), on_device: C.uint64_t(l.Device), on_host: C.uint64_t(l.Host),
			managed: C.int32_t(truth(l.Kind == hip.ManagedMemory)), flags: C.uint32_t(l.Flags),
		})
	case p != 0 && C.wavelift_hip_major >= 6:
		return set(into, C.struct_pointer_attributes{memory: unregistered, device: noDevice, on_host: C.uint64_t(p)})
	}
	return err
}

// pointerAttribute answers a hipPointer_attribute, in a type that depends on it. If it is lenient, device memory has a null host pointer.
func pointerAttribute(into unsafe.Pointer, which uint32, p hip.Pointer, lenient bool) error {
	const (
		memory, onDevice, onHost, synchronous, id, managed, device = 2, 3, 4, 6, 7, 8, 9
		start, size, mapped, access, last                          = 11, 12, 13, 16, 17
	)
	l, err := rt.Locate(p)
	if err != nil {
		return err
	}
	switch narrow, wide := (*int32)(into), (*uint64)(into); which {
	case memory:
		return set(narrow, int32(memoryType(l)))
	case onDevice:
		return set(wide, uint64(l.Device))
	case onHost:
		return cmp.Or(valid(l.Host != 0 || lenient), set(wide, uint64(l.Host)))
	case synchronous, mapped:
		return set((*bool)(into), true)
	case id:
		return set(narrow, int32(l.ID))
	case managed:
		return set((*bool)(into), l.Kind == hip.ManagedMemory)
	case device:
		return set(narrow, 0)
	case start:
		return set(wide, uint64(l.Base))
	case size:
		return set(narrow, int32(l.Size))
	case access:
		return set(narrow, int32(l.Flags))
	}
	return cmp.Or(valid(which >= 1 && which <= last), hip.Unsupported(fmt.Sprint("the pointer attribute ", which)))
}

func rangeAttribute(into *int32, room uint64, which uint32, p hip.Pointer, size uint64) error {
	if into == nil || room%4 != 0 {
		return hip.ErrInvalidValue
	}
	return rt.RangeAttribute(p, size, hip.RangeAttribute(which), unsafe.Slice(into, room/4))
}

//export hipPointerGetAttributes
func hipPointerGetAttributes(into *C.struct_pointer_attributes, p uint64) int32 {
	return call(func() error { return pointerAttributes(into, hip.Pointer(p)) })
}

//export hipPointerGetAttribute
func hipPointerGetAttribute(into unsafe.Pointer, which uint32, p uint64) int32 {
	return call(func() error { return pointerAttribute(into, which, hip.Pointer(p), false) })
}

//export hipDrvPointerGetAttributes
func hipDrvPointerGetAttributes(n uint32, which *uint32, into *unsafe.Pointer, p uint64) int32 {
	return call(func() error {
		err := valid(n > 0 && which != nil && into != nil)
		for i := uint32(0); i < n && err == nil; i++ {
			err = pointerAttribute(unsafe.Slice(into, n)[i], unsafe.Slice(which, n)[i], hip.Pointer(p), true)
		}
		return err
	})
}

//export hipMemRangeGetAttribute
func hipMemRangeGetAttribute(into *int32, room uint64, which uint32, p, size uint64) int32 {
	return call(func() error { return rangeAttribute(into, room, which, hip.Pointer(p), size) })
}

//export hipMemRangeGetAttributes
func hipMemRangeGetAttributes(into **int32, room *uint64, which *uint32, n, p, size uint64) int32 {
	return call(func() error {
		err := valid(n > 0 && into != nil && room != nil && which != nil)
		for i := uint64(0); i < n && err == nil; i++ {
			err = rangeAttribute(unsafe.Slice(into, n)[i], unsafe.Slice(room, n)[i], unsafe.Slice(which, n)[i], hip.Pointer(p), size)
		}
		return err
	})
}
