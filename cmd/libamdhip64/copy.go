package main

// #include "abi.h"
import "C"

import (
	"cmp"

	"github.com/wavelift/wavelift/cmd/libamdhip64/internal/hip"
	"github.com/wavelift/wavelift/validate/runner"
)

func copyBytes(to, from, size uint64, d hip.Direction, s uint64, t hip.Timing) int32 {
	return call(func() error { return rt.Copy(hip.Pointer(to), hip.Pointer(from), size, d, stream(s), t) })
}

func copyPeer(to uint64, toDevice int32, from uint64, fromDevice int32, size, s uint64, t hip.Timing) int32 {
	if err := cmp.Or(hip.CheckDevice(toDevice), hip.CheckDevice(fromDevice)); err != nil {
		return answer(func() error { return err })
	}
	return copyBytes(to, from, size, hip.DeviceToDevice, s, t)
}

func fill(to uint64, value uint32, elementBytes, count, s uint64, t hip.Timing) int32 {
	return call(func() error { return rt.Fill(hip.Pointer(to), value, elementBytes, count, stream(s), t) })
}

func fillBox(to hip.Box, e runner.Extent, value uint32, s uint64, t hip.Timing) int32 {
	return call(func() error { return rt.FillBox(to, e, value, stream(s), t) })
}

//export hipMemcpy
func hipMemcpy(to, from, size uint64, d uint32) int32 {
	return copyBytes(to, from, size, hip.Direction(d), 0, hip.Sync)
}

//export hipMemcpyWithStream
func hipMemcpyWithStream(to, from, size uint64, d uint32, s uint64) int32 {
	return copyBytes(to, from, size, hip.Direction(d), s, hip.Sync)
}

//export hipMemcpyAsync
func hipMemcpyAsync(to, from, size uint64, d uint32, s uint64) int32 {
	return copyBytes(to, from, size, hip.Direction(d), s, hip.Async)
}

//export hipMemcpyHtoD
func hipMemcpyHtoD(to, from, size uint64) int32 {
	return copyBytes(to, from, size, hip.HostToDevice, 0, hip.Sync)
}

//export hipMemcpyHtoDAsync
func hipMemcpyHtoDAsync(to, from, size, s uint64) int32 {
	return copyBytes(to, from, size, hip.HostToDevice, s, hip.Async)
}

//export hipMemcpyDtoH
func hipMemcpyDtoH(to, from, size uint64) int32 {
	return copyBytes(to, from, size, hip.DeviceToHost, 0, hip.Sync)
}

//export hipMemcpyDtoHAsync
func hipMemcpyDtoHAsync(to, from, size, s uint64) int32 {
	return copyBytes(to, from, size, hip.DeviceToHost, s, hip.Async)
}

//export hipMemcpyDtoD
func hipMemcpyDtoD(to, from, size uint64) int32 {
	return copyBytes(to, from, size, hip.DeviceToDevice, 0, hip.Sync)
}

//export hipMemcpyDtoDAsync
func hipMemcpyDtoDAsync(to, from, size, s uint64) int32 {
	return copyBytes(to, from, size, hip.DeviceToDevice, s, hip.Async)
}

//export hipMemcpyPeer
func hipMemcpyPeer(to uint64, toDevice int32, from uint64, fromDevice int32, size uint64) int32 {
	return copyPeer(to, toDevice, from, fromDevice, size, 0, hip.Sync)
}

//export hipMemcpyPeerAsync
func hipMemcpyPeerAsync(to uint64, toDevice int32, from uint64, fromDevice int32, size, s uint64) int32 {
	return copyPeer(to, toDevice, from, fromDevice, size, s, hip.Async)
}

//export hipMemcpyToSymbol
func hipMemcpyToSymbol(symbol, from, size, offset uint64, d uint32) int32 {
	return call(func() error {
		return rt.CopyToSymbol(hip.Pointer(symbol), hip.Pointer(from), size, offset, hip.Direction(d), stream(0), hip.Sync)
	})
}

//export hipMemcpyToSymbolAsync
func hipMemcpyToSymbolAsync(symbol, from, size, offset uint64, d uint32, s uint64) int32 {
	return call(func() error {
		return rt.CopyToSymbol(hip.Pointer(symbol), hip.Pointer(from), size, offset, hip.Direction(d), stream(s), hip.Async)
	})
}

//export hipMemcpyFromSymbol
func hipMemcpyFromSymbol(to, symbol, size, offset uint64, d uint32) int32 {
	return call(func() error {
		return rt.CopyFromSymbol(hip.Pointer(to), hip.Pointer(symbol), size, offset, hip.Direction(d), stream(0), hip.Sync)
	})
}

//export hipMemcpyFromSymbolAsync
func hipMemcpyFromSymbolAsync(to, symbol, size, offset uint64, d uint32, s uint64) int32 {
	return call(func() error {
		return rt.CopyFromSymbol(hip.Pointer(to), hip.Pointer(symbol), size, offset, hip.Direction(d), stream(s), hip.Async)
	})
}

//export hipMemset
func hipMemset(to uint64, value uint32, size uint64) int32 {
	return fill(to, value, 1, size, 0, hip.Sync)
}

//export hipMemsetAsync
func hipMemsetAsync(to uint64, value uint32, size, s uint64) int32 {
	return fill(to, value, 1, size, s, hip.Async)
}

//export hipMemsetD8
func hipMemsetD8(to uint64, value uint8, count uint64) int32 {
	return fill(to, uint32(value), 1, count, 0, hip.Sync)
}

//export hipMemsetD8Async
func hipMemsetD8Async(to uint64, value uint8, count, s uint64) int32 {
	return fill(to, uint32(value), 1, count, s, hip.Async)
}

//export hipMemsetD16
func hipMemsetD16(to uint64, value uint16, count uint64) int32 {
	return fill(to, uint32(value), 2, count, 0, hip.Sync)
}

//export hipMemsetD16Async
func hipMemsetD16Async(to uint64, value uint16, count, s uint64) int32 {
	return fill(to, uint32(value), 2, count, s, hip.Async)
}

//export hipMemsetD32
func hipMemsetD32(to uint64, value uint32, count uint64) int32 {
	return fill(to, value, 4, count, 0, hip.Sync)
}

//export hipMemsetD32Async
func hipMemsetD32Async(to uint64, value uint32, count, s uint64) int32 {
	return fill(to, value, 4, count, s, hip.Async)
}

//export hipMemset2D
func hipMemset2D(to, pitch uint64, value uint32, width, height uint64) int32 {
	return fillBox(plane(to, pitch), rows(width, height), value, 0, hip.Sync)
}

//export hipMemset2DAsync
func hipMemset2DAsync(to, pitch uint64, value uint32, width, height, s uint64) int32 {
	return fillBox(plane(to, pitch), rows(width, height), value, s, hip.Async)
}

//export hipMemset3D
func hipMemset3D(to C.struct_pitched, value uint32, e C.struct_extent) int32 {
	return fillBox(pitched(to), extent(e), value, 0, hip.Sync)
}

//export hipMemset3DAsync
func hipMemset3DAsync(to C.struct_pitched, value uint32, e C.struct_extent, s uint64) int32 {
	return fillBox(pitched(to), extent(e), value, s, hip.Async)
}
