package main

// #include "abi.h"
import "C"

// Code built with -fgpu-default-stream=per-thread calls these, for which the null stream is the thread's own.

func perThread() (undo func()) {
	t := thread()
	t.PerThread = true
	return func() { t.PerThread = false }
}

//export hipEventRecord_spt
func hipEventRecord_spt(event, s uint64) int32 {
	defer perThread()()
	return hipEventRecord(event, s)
}

//export hipLaunchHostFunc_spt
func hipLaunchHostFunc_spt(s, function, data uint64) int32 {
	defer perThread()()
	return hipLaunchHostFunc(s, function, data)
}

//export hipMemcpy2DAsync_spt
func hipMemcpy2DAsync_spt(to, toPitch, from, fromPitch, width, height uint64, d uint32, s uint64) int32 {
	defer perThread()()
	return hipMemcpy2DAsync(to, toPitch, from, fromPitch, width, height, d, s)
}

//export hipMemcpy2D_spt
func hipMemcpy2D_spt(to, toPitch, from, fromPitch, width, height uint64, d uint32) int32 {
	defer perThread()()
	return hipMemcpy2D(to, toPitch, from, fromPitch, width, height, d)
}

//export hipMemcpy3DAsync_spt
func hipMemcpy3DAsync_spt(c *C.struct_copy3d, s uint64) int32 {
	defer perThread()()
	return hipMemcpy3DAsync(c, s)
}

//export hipMemcpy3D_spt
func hipMemcpy3D_spt(c *C.struct_copy3d) int32 {
	defer perThread()()
	return hipMemcpy3D(c)
}

//export hipMemcpyAsync_spt
func hipMemcpyAsync_spt(to, from, size uint64, d uint32, s uint64) int32 {
	defer perThread()()
	return hipMemcpyAsync(to, from, size, d, s)
}

//export hipMemcpyFromSymbolAsync_spt
func hipMemcpyFromSymbolAsync_spt(to, symbol, size, offset uint64, d uint32, s uint64) int32 {
	defer perThread()()
	return hipMemcpyFromSymbolAsync(to, symbol, size, offset, d, s)
}

//export hipMemcpyFromSymbol_spt
func hipMemcpyFromSymbol_spt(to, symbol, size, offset uint64, d uint32) int32 {
	defer perThread()()
	return hipMemcpyFromSymbol(to, symbol, size, offset, d)
}

//export hipMemcpyToSymbolAsync_spt
func hipMemcpyToSymbolAsync_spt(symbol, from, size, offset uint64, d uint32, s uint64) int32 {
	defer perThread()()
	return hipMemcpyToSymbolAsync(symbol, from, size, offset, d, s)
}

//export hipMemcpyToSymbol_spt
func hipMemcpyToSymbol_spt(symbol, from, size, offset uint64, d uint32) int32 {
	defer perThread()()
	return hipMemcpyToSymbol(symbol, from, size, offset, d)
}

//export hipMemcpy_spt
func hipMemcpy_spt(to, from, size uint64, d uint32) int32 {
	defer perThread()()
	return hipMemcpy(to, from, size, d)
}

//export hipMemset2DAsync_spt
func hipMemset2DAsync_spt(to, pitch uint64, value uint32, width, height, s uint64) int32 {
	defer perThread()()
	return hipMemset2DAsync(to, pitch, value, width, height, s)
}

//export hipMemset2D_spt
func hipMemset2D_spt(to, pitch uint64, value uint32, width, height uint64) int32 {
	defer perThread()()
	return hipMemset2D(to, pitch, value, width, height)
}

//export hipMemset3DAsync_spt
func hipMemset3DAsync_spt(to C.struct_pitched, value uint32, e C.struct_extent, s uint64) int32 {
	defer perThread()()
	return hipMemset3DAsync(to, value, e, s)
}

//export hipMemset3D_spt
func hipMemset3D_spt(to C.struct_pitched, value uint32, e C.struct_extent) int32 {
	defer perThread()()
	return hipMemset3D(to, value, e)
}

//export hipMemsetAsync_spt
func hipMemsetAsync_spt(to uint64, value uint32, size, s uint64) int32 {
	defer perThread()()
	return hipMemsetAsync(to, value, size, s)
}

//export hipMemset_spt
func hipMemset_spt(to uint64, value uint32, size uint64) int32 {
	defer perThread()()
	return hipMemset(to, value, size)
}

//export hipStreamAddCallback_spt
func hipStreamAddCallback_spt(s, function, data uint64, flags uint32) int32 {
	defer perThread()()
	return hipStreamAddCallback(s, function, data, flags)
}

//export hipStreamGetCaptureInfo_spt
func hipStreamGetCaptureInfo_spt(s uint64, status *int32) int32 {
	defer perThread()()
	return hipStreamGetCaptureInfo(s, status)
}

//export hipStreamGetCaptureInfo_v2_spt
func hipStreamGetCaptureInfo_v2_spt(s uint64, status *int32) int32 {
	defer perThread()()
	return hipStreamGetCaptureInfo_v2(s, status)
}

//export hipStreamGetFlags_spt
func hipStreamGetFlags_spt(s uint64, flags *uint32) int32 {
	defer perThread()()
	return hipStreamGetFlags(s, flags)
}

//export hipStreamGetPriority_spt
func hipStreamGetPriority_spt(s uint64, priority *int32) int32 {
	defer perThread()()
	return hipStreamGetPriority(s, priority)
}

//export hipStreamIsCapturing_spt
func hipStreamIsCapturing_spt(s uint64, status *int32) int32 {
	defer perThread()()
	return hipStreamIsCapturing(s, status)
}

//export hipStreamQuery_spt
func hipStreamQuery_spt(s uint64) int32 {
	defer perThread()()
	return hipStreamQuery(s)
}

//export hipStreamSynchronize_spt
func hipStreamSynchronize_spt(s uint64) int32 {
	defer perThread()()
	return hipStreamSynchronize(s)
}

//export hipStreamWaitEvent_spt
func hipStreamWaitEvent_spt(s, event uint64, flags uint32) int32 {
	defer perThread()()
	return hipStreamWaitEvent(s, event, flags)
}
