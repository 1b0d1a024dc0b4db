package main

import "C"

import (
	"cmp"

	"github.com/wavelift/wavelift/cmd/libamdhip64/internal/hip"
)

// A context is no more than a name for its device, so there is one, and it is always current.
const onlyContext = 0x7a7d_0000_0000

func checkContext(context uint64) error {
	if context != onlyContext {
		return hip.ErrInvalidContext
	}
	return nil
}

//export hipCtxCreate
func hipCtxCreate(context *uint64, flags uint32, device int32) int32 {
	return call(func() error { return cmp.Or(hip.CheckDevice(device), set(context, onlyContext)) })
}

//export hipCtxDestroy
func hipCtxDestroy(context uint64) int32 {
	return call(func() error { return checkContext(context) })
}

//export hipCtxGetCurrent
func hipCtxGetCurrent(context *uint64) int32 {
	return call(func() error { return set(context, onlyContext) })
}

//export hipCtxSetCurrent
func hipCtxSetCurrent(context uint64) int32 {
	return call(func() error { return checkContext(cmp.Or(context, onlyContext)) })
}

//export hipCtxPushCurrent
func hipCtxPushCurrent(context uint64) int32 {
	return call(func() error { return checkContext(context) })
}

//export hipCtxPopCurrent
func hipCtxPopCurrent(context *uint64) int32 {
	return call(func() error { return setBoth(context, nil, onlyContext, 0, nil) })
}

//export hipCtxGetDevice
func hipCtxGetDevice(device *int32) int32 {
	return hipGetDevice(device)
}

//export hipCtxSynchronize
func hipCtxSynchronize() int32 {
	return hipDeviceSynchronize()
}

//export hipDevicePrimaryCtxRetain
func hipDevicePrimaryCtxRetain(context *uint64, device int32) int32 {
	return hipCtxCreate(context, 0, device)
}

//export hipDevicePrimaryCtxRelease
func hipDevicePrimaryCtxRelease(device int32) int32 {
	return hipSetDevice(device)
}

//export hipDevicePrimaryCtxGetState
func hipDevicePrimaryCtxGetState(device int32, flags *uint32, active *int32) int32 {
	return call(func() error { return cmp.Or(hip.CheckDevice(device), set(flags, rt.DeviceFlags()), set(active, 1)) })
}
