package main

// #include "abi.h"
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/wavelift/wavelift/cmd/libamdhip64/internal/hip"
)

// The one device is not on a PCI bus that Vulkan tells of.
const busID = "0000:00:00.0"

//export hipInit
func hipInit(flags uint32) int32 {
	return call(func() error { return valid(flags == 0) })
}

//export hipDriverGetVersion
func hipDriverGetVersion(version *int32) int32 {
	return answer(func() error { return set(version, rt.Version()) })
}

//export hipRuntimeGetVersion
func hipRuntimeGetVersion(version *int32) int32 {
	return answer(func() error { return set(version, rt.Version()) })
}

//export hipGetDeviceCount
func hipGetDeviceCount(count *int32) int32 {
	_ = set(count, 0) // It stays zero if there is no device.
	return call(func() error { return set(count, 1) })
}

//export hipGetDevice
func hipGetDevice(device *int32) int32 {
	return call(func() error { return set(device, 0) })
}

//export hipSetDevice
func hipSetDevice(device int32) int32 {
	return call(func() error { return hip.CheckDevice(device) })
}

//export hipDeviceGet
func hipDeviceGet(device *int32, ordinal int32) int32 {
	return call(func() error { return cmp.Or(set(device, 0), hip.CheckDevice(ordinal)) })
}

//export hipChooseDevice
func hipChooseDevice(device *int32, wanted uint64) int32 {
	return call(func() error { return cmp.Or(valid(wanted != 0), set(device, 0)) })
}

//export hipChooseDeviceR0000
func hipChooseDeviceR0000(device *int32, wanted uint64) int32 {
	return hipChooseDevice(device, wanted)
}

//export hipChooseDeviceR0600
func hipChooseDeviceR0600(device *int32, wanted uint64) int32 {
	return hipChooseDevice(device, wanted)
}

//export hipDeviceSynchronize
func hipDeviceSynchronize() int32 {
	return call(rt.Synchronize)
}

//export hipDeviceReset
func hipDeviceReset() int32 {
	return call(rt.Reset)
}

//export hipDeviceGetName
func hipDeviceGetName(name *byte, room, device int32) int32 {
	return call(func() error { return cmp.Or(setText(name, room, rt.Properties().Name), hip.CheckDevice(device)) })
}

//export hipDeviceGetUuid
func hipDeviceGetUuid(id *byte, device int32) int32 {
	return call(func() error {
		return cmp.Or(set((*[16]byte)(unsafe.Pointer(id)), rt.Properties().UUID), hip.CheckDevice(device))
	})
}

//export hipDeviceTotalMem
func hipDeviceTotalMem(size *uint64, device int32) int32 {
	return call(func() error { return cmp.Or(set(size, rt.Properties().Memory), hip.CheckDevice(device)) })
}

//export hipDeviceComputeCapability
func hipDeviceComputeCapability(major, minor *int32, device int32) int32 {
	return call(func() error {
		p := rt.Properties()
		return cmp.Or(set(major, p.Major), set(minor, p.Minor), hip.CheckDevice(device))
	})
}

//export hipDeviceGetPCIBusId
func hipDeviceGetPCIBusId(id *byte, room, device int32) int32 {
	return call(func() error {
		return cmp.Or(hip.CheckDevice(device), setText(id, room, busID), valid(int(room) > len(busID)))
	})
}

//export hipDeviceGetByPCIBusId
func hipDeviceGetByPCIBusId(device *int32, id *C.char) int32 {
	return call(func() error { return cmp.Or(valid(C.GoString(id) == busID), set(device, 0)) })
}

//export hipDeviceGetLimit
func hipDeviceGetLimit(value *uint64, which uint32) int32 {
	return call(func() error { return give(value, func() (uint64, error) { return rt.Limit(hip.Limit(which)) }) })
}

//export hipDeviceSetLimit
func hipDeviceSetLimit(which uint32, value uint64) int32 {
	return call(func() error { return rt.SetLimit(hip.Limit(which), value) })
}

//export hipGetDeviceFlags
func hipGetDeviceFlags(flags *uint32) int32 {
	return call(func() error { return set(flags, rt.DeviceFlags()) })
}

//export hipSetDeviceFlags
func hipSetDeviceFlags(flags uint32) int32 {
	return call(func() error { return rt.SetDeviceFlags(flags) })
}

// AMD's GPUs cannot trade cache for LDS or change its banks either, so these four are hints that HIP lets a device ignore.
//
//export hipDeviceSetCacheConfig
func hipDeviceSetCacheConfig(config uint32) int32 {
	return call(func() error { return valid(config < cacheConfigs) })
}

//export hipDeviceGetCacheConfig
func hipDeviceGetCacheConfig(config *uint32) int32 {
	return call(func() error { return set(config, 0) })
}

//export hipDeviceSetSharedMemConfig
func hipDeviceSetSharedMemConfig(config uint32) int32 {
	return call(func() error { return valid(config < bankConfigs) })
}

//export hipDeviceGetSharedMemConfig
func hipDeviceGetSharedMemConfig(config *uint32) int32 {
	return call(func() error { return set(config, fourByteBanks) })
}

//export hipDeviceCanAccessPeer
func hipDeviceCanAccessPeer(can *int32, device, peer int32) int32 {
	return call(func() error { return cmp.Or(set(can, 0), hip.CheckDevice(device), hip.CheckDevice(peer)) })
}

// There is no second device to be a peer.
//
//export hipDeviceEnablePeerAccess
func hipDeviceEnablePeerAccess(peer int32, flags uint32) int32 {
	return call(func() error { return cmp.Or[error](valid(flags == 0), hip.ErrInvalidDevice) })
}

//export hipDeviceDisablePeerAccess
func hipDeviceDisablePeerAccess(peer int32) int32 {
	return call(func() error { return hip.ErrInvalidDevice })
}

//export waveliftFacts
func waveliftFacts(f *C.struct_facts, device int32) int32 {
	return call(func() error {
		describe(f, rt.Properties())
		return hip.CheckDevice(device)
	})
}

const cacheConfigs, bankConfigs, fourByteBanks = 4, 3, 1

func describe(f *C.struct_facts, p hip.Properties) {
	bytes := func(array []C.char) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), len(array)) }
	copy(bytes(f.name[:len(f.name)-1]), p.Name)
	copy(bytes(f.target[:len(f.target)-1]), p.Target)
	copy(bytes(f.uuid[:]), p.UUID[:])
	f.memory, f.major, f.minor, f.warp_size, f.processors = C.size_t(p.Memory), C.int(p.Major), C.int(p.Minor), C.int(p.WarpSize), C.int(p.Processors)
	f.threads_per_block, f.threads_per_processor, f.blocks_per_processor = hip.MaxThreadsPerBlock, hip.MaxThreadsPerProcessor, hip.MaxBlocksPerProcessor
	if f.shared_bytes, f.pitch_alignment = hip.SharedBytes, hip.PitchAlignment; p.Integrated {
		f.integrated = 1
	}
}
