package main

// #include "abi.h"
import "C"

import (
	"cmp"

	"github.com/wavelift/wavelift/cmd/libamdhip64/internal/hip"
	"github.com/wavelift/wavelift/validate/runner"
)

func allocate(into *uint64, kind hip.Kind, size uint64, flags uint32) int32 {
	return call(func() error { return give(into, func() (hip.Pointer, error) { return rt.Allocate(kind, size, flags) }) })
}

func allocatePitched(into, pitch *uint64, e runner.Extent) error {
	if pitch == nil {
		return hip.ErrInvalidValue
	}
	return give(into, func() (p hip.Pointer, err error) {
		p, *pitch, err = rt.AllocatePitched(e)
		return p, err
	})
}

func extent(e C.struct_extent) runner.Extent {
	return runner.Extent{Width: uint64(e.width), Height: uint64(e.height), Depth: uint64(e.depth)}
}

//export hipMalloc
func hipMalloc(p *uint64, size uint64) int32 {
	return allocate(p, hip.DeviceMemory, size, 0)
}

//export hipExtMallocWithFlags
func hipExtMallocWithFlags(p *uint64, size uint64, flags uint32) int32 {
	return allocate(p, hip.DeviceMemory, size, flags)
}

//export hipHostMalloc
func hipHostMalloc(p *uint64, size uint64, flags uint32) int32 {
	return allocate(p, hip.PinnedMemory, size, flags)
}

//export hipHostAlloc
func hipHostAlloc(p *uint64, size uint64, flags uint32) int32 {
	return hipHostMalloc(p, size, flags)
}

//export hipMallocHost
func hipMallocHost(p *uint64, size uint64) int32 {
	return hipHostMalloc(p, size, 0)
}

//export hipMemAllocHost
func hipMemAllocHost(p *uint64, size uint64) int32 {
	return hipHostMalloc(p, size, 0)
}

//export hipMallocManaged
func hipMallocManaged(p *uint64, size uint64, flags uint32) int32 {
	return allocate(p, hip.ManagedMemory, size, flags)
}

//export hipMallocAsync
func hipMallocAsync(p *uint64, size, s uint64) int32 {
	return call(func() error { return give(p, func() (hip.Pointer, error) { return rt.AllocateAsync(size, stream(s)) }) })
}

//export hipMallocPitch
func hipMallocPitch(p, pitch *uint64, width, height uint64) int32 {
	return call(func() error { return allocatePitched(p, pitch, runner.Extent{Width: width, Height: height, Depth: 1}) })
}

//export hipMemAllocPitch
func hipMemAllocPitch(p, pitch *uint64, width, height uint64, elementBytes uint32) int32 {
	return hipMallocPitch(p, pitch, width, height)
}

//export hipMalloc3D
func hipMalloc3D(p *C.struct_pitched, e C.struct_extent) int32 {
	return call(func() error {
		if p == nil {
			return hip.ErrInvalidValue
		}
		p.width, p.height = e.width, e.height
		return allocatePitched((*uint64)(&p.at), (*uint64)(&p.pitch), extent(e))
	})
}

//export hipFree
func hipFree(p uint64) int32 {
	return call(func() error { return rt.Free(hip.Pointer(p)) })
}

//export hipHostFree
func hipHostFree(p uint64) int32 {
	return hipFree(p)
}

//export hipFreeHost
func hipFreeHost(p uint64) int32 {
	return hipFree(p)
}

//export hipFreeAsync
func hipFreeAsync(p, s uint64) int32 {
	return call(func() error { return rt.FreeAsync(hip.Pointer(p), stream(s)) })
}

//export hipHostRegister
func hipHostRegister(p, size uint64, flags uint32) int32 {
	return call(func() error { return rt.Register(hip.Pointer(p), size, flags) })
}

//export hipHostUnregister
func hipHostUnregister(p uint64) int32 {
	return call(func() error { return rt.Unregister(hip.Pointer(p)) })
}

//export hipMemGetInfo
func hipMemGetInfo(free, total *uint64) int32 {
	return call(func() error {
		unused, all := rt.MemoryInfo()
		return setBoth(free, total, unused, all, nil)
	})
}

//export hipHostGetDevicePointer
func hipHostGetDevicePointer(onDevice *uint64, p uint64, flags uint32) int32 {
	return call(func() error {
		l, err := rt.LocateHost(hip.Pointer(p))
		return cmp.Or(err, set(onDevice, uint64(l.Device)))
	})
}

//export hipHostGetFlags
func hipHostGetFlags(flags *uint32, p uint64) int32 {
	return call(func() error {
		l, err := rt.LocateHost(hip.Pointer(p))
		return cmp.Or(err, set(flags, l.Flags))
	})
}

//export hipMemGetAddressRange
func hipMemGetAddressRange(base, size *uint64, p uint64) int32 {
	return call(func() error {
		l, err := rt.Locate(hip.Pointer(p))
		if err != nil {
			return hip.ErrNotFound
		}
		return setBoth(base, size, uint64(l.Base), l.Size, nil)
	})
}

//export hipMemPtrGetInfo
func hipMemPtrGetInfo(p uint64, size *uint64) int32 {
	return call(func() error {
		l, err := rt.Locate(hip.Pointer(p))
		if p == 0 {
			err = nil
		}
		return cmp.Or(err, set(size, l.Size))
	})
}

//export hipMemAdvise
func hipMemAdvise(p, size uint64, advice uint32, device int32) int32 {
	return call(func() error { return rt.Advise(hip.Pointer(p), size, advice, device) })
}

//export hipMemPrefetchAsync
func hipMemPrefetchAsync(p, size uint64, device int32, s uint64) int32 {
	return call(func() error { return rt.Prefetch(hip.Pointer(p), size, device, stream(s)) })
}

//export hipStreamAttachMemAsync
func hipStreamAttachMemAsync(s, p, size uint64, flags uint32) int32 {
	return call(func() error { return rt.Attach(stream(s), hip.Pointer(p), size, flags) })
}
