package main

// #include "abi.h"
import "C"

import (
	"cmp"

	"github.com/wavelift/wavelift/cmd/libamdhip64/internal/hip"
)

//export hipStreamCreate
func hipStreamCreate(s *uint64) int32 {
	return hipStreamCreateWithPriority(s, 0, 0)
}

//export hipStreamCreateWithFlags
func hipStreamCreateWithFlags(s *uint64, flags uint32) int32 {
	return hipStreamCreateWithPriority(s, flags, 0)
}

//export hipStreamCreateWithPriority
func hipStreamCreateWithPriority(s *uint64, flags uint32, priority int32) int32 {
	return call(func() error { return give(s, func() (hip.Stream, error) { return rt.CreateStream(flags, priority) }) })
}

//export hipDeviceGetStreamPriorityRange
func hipDeviceGetStreamPriorityRange(least, greatest *int32) int32 {
	return call(func() error { return setBoth(least, greatest, hip.LeastPriority, hip.GreatestPriority, nil) })
}

//export hipStreamDestroy
func hipStreamDestroy(s uint64) int32 {
	return call(func() error { return rt.DestroyStream(hip.Stream(s)) })
}

//export hipStreamQuery
func hipStreamQuery(s uint64) int32 {
	return call(func() error { return rt.QueryStream(stream(s)) })
}

//export hipStreamSynchronize
func hipStreamSynchronize(s uint64) int32 {
	return call(func() error { return rt.SynchronizeStream(stream(s)) })
}

//export hipStreamWaitEvent
func hipStreamWaitEvent(s, event uint64, flags uint32) int32 {
	return call(func() error { return rt.WaitEvent(stream(s), hip.Event(event), flags) })
}

//export hipStreamGetFlags
func hipStreamGetFlags(s uint64, flags *uint32) int32 {
	return call(func() error { return give(flags, func() (uint32, error) { return rt.StreamFlags(stream(s)) }) })
}

//export hipStreamGetPriority
func hipStreamGetPriority(s uint64, priority *int32) int32 {
	return call(func() error { return give(priority, func() (int32, error) { return rt.StreamPriority(stream(s)) }) })
}

//export hipStreamGetDevice
func hipStreamGetDevice(s uint64, device *int32) int32 {
	return call(func() error {
		_, err := rt.StreamPriority(stream(s))
		return cmp.Or(err, set(device, 0))
	})
}

// No stream is ever captured into a graph, which libraries ask before they allocate.
//
//export hipStreamIsCapturing
func hipStreamIsCapturing(s uint64, status *int32) int32 {
	return call(func() error {
		_, err := rt.StreamPriority(stream(s))
		return cmp.Or(err, set(status, 0))
	})
}

//export hipStreamGetCaptureInfo
func hipStreamGetCaptureInfo(s uint64, status *int32) int32 {
	return hipStreamIsCapturing(s, status)
}

//export hipStreamGetCaptureInfo_v2
func hipStreamGetCaptureInfo_v2(s uint64, status *int32) int32 {
	return hipStreamIsCapturing(s, status)
}

//export hipStreamAddCallback
func hipStreamAddCallback(s, function, data uint64, flags uint32) int32 {
	return call(func() error {
		if function == 0 || flags != 0 {
			return hip.ErrInvalidValue
		}
		return rt.CallBack(stream(s), func() { C.wavelift_call_back(C.uint64_t(function), C.uint64_t(s), C.uint64_t(data)) })
	})
}

//export hipLaunchHostFunc
func hipLaunchHostFunc(s, function, data uint64) int32 {
	return call(func() error {
		if function == 0 {
			return hip.ErrInvalidValue
		}
		return rt.CallBack(stream(s), func() { C.wavelift_call_host(C.uint64_t(function), C.uint64_t(data)) })
	})
}

//export hipStreamWriteValue32
func hipStreamWriteValue32(s, at uint64, value, flags uint32) int32 {
	return call(func() error { return rt.WriteValue(stream(s), hip.Pointer(at), 4, uint64(value)) })
}

//export hipStreamWriteValue64
func hipStreamWriteValue64(s, at, value uint64, flags uint32) int32 {
	return call(func() error { return rt.WriteValue(stream(s), hip.Pointer(at), 8, value) })
}

//export hipStreamWaitValue32
func hipStreamWaitValue32(s, at uint64, value, condition, mask uint32) int32 {
	return call(func() error {
		return rt.WaitValue(stream(s), hip.Pointer(at), 4, uint64(value), uint64(mask), condition)
	})
}

//export hipStreamWaitValue64
func hipStreamWaitValue64(s, at, value uint64, condition uint32, mask uint64) int32 {
	return call(func() error { return rt.WaitValue(stream(s), hip.Pointer(at), 8, value, mask, condition) })
}

//export hipEventCreate
func hipEventCreate(event *uint64) int32 {
	return hipEventCreateWithFlags(event, 0)
}

//export hipEventCreateWithFlags
func hipEventCreateWithFlags(event *uint64, flags uint32) int32 {
	return call(func() error { return give(event, func() (hip.Event, error) { return rt.CreateEvent(flags) }) })
}

//export hipEventDestroy
func hipEventDestroy(event uint64) int32 {
	return call(func() error { return rt.DestroyEvent(hip.Event(event)) })
}

//export hipEventRecord
func hipEventRecord(event, s uint64) int32 {
	return call(func() error { return rt.Record(hip.Event(event), stream(s)) })
}

//export hipEventSynchronize
func hipEventSynchronize(event uint64) int32 {
	return call(func() error { return rt.SynchronizeEvent(hip.Event(event)) })
}

//export hipEventQuery
func hipEventQuery(event uint64) int32 {
	return call(func() error { return rt.QueryEvent(hip.Event(event)) })
}

//export hipEventElapsedTime
func hipEventElapsedTime(milliseconds *float32, start, end uint64) int32 {
	return call(func() error {
		elapsed, err := rt.Elapsed(hip.Event(start), hip.Event(end))
		return cmp.Or(valid(milliseconds != nil), setBoth(milliseconds, nil, elapsed, 0, err))
	})
}

//export hipGetStreamDeviceId
func hipGetStreamDeviceId(s uint64) int32 {
	if hipStreamGetDevice(s, new(int32)) != 0 {
		return -1
	}
	return 0
}
