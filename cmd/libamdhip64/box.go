package main

// #include "abi.h"
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/wavelift/wavelift/cmd/libamdhip64/internal/hip"
	"github.com/wavelift/wavelift/validate/runner"
)

func rows(width, height uint64) runner.Extent {
	return runner.Extent{Width: width, Height: height, Depth: 1}
}

func plane(at, pitch uint64) hip.Box { return hip.Box{At: hip.Pointer(at), Pitch: pitch} }

func pitched(p C.struct_pitched) hip.Box {
	return hip.Box{At: hip.Pointer(p.at), Pitch: uint64(p.pitch), SlicePitch: uint64(p.pitch * p.height)}
}

// corner finds the box of a copy that starts at a position in some pitched memory.
func corner(s C.struct_side, e runner.Extent) (hip.Box, error) {
	b, at := pitched(s.pitched), s.position
	switch {
	case s.array != 0 && b.At == 0:
		return b, hip.Unsupported("a copy to or from an array")
	case s.array != 0 || b.At == 0:
		return b, hip.ErrInvalidValue
	case b.Pitch == 0 || b.Pitch >= 1<<31 || e.Width > b.Pitch:
		return b, hip.ErrInvalidPitchValue
	}
	b.At += hip.Pointer(uint64(at.x) + uint64(at.y)*b.Pitch + uint64(at.z)*b.SlicePitch)
	return b, valid(uint64(at.x) <= b.Pitch-e.Width && (e.Depth <= 1 || uint64(at.y)+e.Height <= uint64(s.pitched.height)))
}

func copyBetween(to, from C.struct_side, e runner.Extent, d hip.Direction, s uint64, t hip.Timing) error {
	target, targetErr := corner(to, e)
	source, sourceErr := corner(from, e)
	if err := cmp.Or(targetErr, sourceErr); err != nil {
		return err
	}
	return rt.CopyBox(target, source, e, d, stream(s), t)
}

func copy3D(c *C.struct_copy3d, s uint64, t hip.Timing) int32 {
	return call(func() error {
		if c == nil {
			return hip.ErrInvalidValue
		}
		return copyBetween(c.to, c.from, extent(c.extent), hip.Direction(c.direction), s, t)
	})
}

// driverSide converts from the form that has a pointer for each type of memory, and in which a pitch or a height of zero is the copy's own.
func driverSide(d C.struct_driver_side3d, e C.struct_extent) (s C.struct_side) {
	switch uint32(d.memory) {
	case types.host:
		s.pitched.at = d.host
	case types.device, types.unified, types.managed:
		s.pitched.at = d.device
	case types.array:
		s.array = d.array
	}
	s.position = C.struct_position{d.x, d.y, d.z}
	s.pitched.pitch, s.pitched.height = cmp.Or(d.pitch, d.x+e.width, 1), cmp.Or(d.height, d.y+e.height)
	return s
}

func driverCopy(c C.struct_driver_copy3d, s uint64, t hip.Timing) error {
	return copyBetween(driverSide(c.to, c.extent), driverSide(c.from, c.extent), extent(c.extent), hip.AnyDirection, s, t)
}

func driverCopy2D(c *C.struct_driver_copy2d, s uint64, t hip.Timing) int32 {
	side := func(d C.struct_driver_side2d) C.struct_driver_side3d {
		return C.struct_driver_side3d{x: d.x, y: d.y, memory: d.memory, host: d.host, device: d.device, array: d.array, pitch: d.pitch}
	}
	return call(func() error {
		if c == nil {
			return hip.ErrInvalidValue
		}
		return driverCopy(C.struct_driver_copy3d{side(c.from), side(c.to), C.struct_extent{c.width, c.height, 1}}, s, t)
	})
}

func driverCopy3D(given unsafe.Pointer, s uint64, t hip.Timing) int32 {
	type wide = C.uint64_t
	side := func(d C.struct_driver_side3d_5) C.struct_driver_side3d {
		return C.struct_driver_side3d{wide(d.x), wide(d.y), wide(d.z), 0, d.memory, d.host, d.device, d.array, wide(d.pitch), wide(d.height)}
	}
	return call(func() error {
		switch c := (*C.struct_driver_copy3d_5)(given); {
		case given == nil:
			return hip.ErrInvalidValue
		case C.wavelift_hip_major == 5:
			return driverCopy(C.struct_driver_copy3d{side(c.from), side(c.to), C.struct_extent{wide(c.width), wide(c.height), wide(c.depth)}}, s, t)
		}
		return driverCopy(*(*C.struct_driver_copy3d)(given), s, t)
	})
}

//export hipMemcpy2D
func hipMemcpy2D(to, toPitch, from, fromPitch, width, height uint64, d uint32) int32 {
	return call(func() error {
		return rt.CopyBox(plane(to, toPitch), plane(from, fromPitch), rows(width, height), hip.Direction(d), stream(0), hip.Sync)
	})
}

//export hipMemcpy2DAsync
func hipMemcpy2DAsync(to, toPitch, from, fromPitch, width, height uint64, d uint32, s uint64) int32 {
	return call(func() error {
		return rt.CopyBox(plane(to, toPitch), plane(from, fromPitch), rows(width, height), hip.Direction(d), stream(s), hip.Async)
	})
}

//export hipMemcpy3D
func hipMemcpy3D(c *C.struct_copy3d) int32 {
	return copy3D(c, 0, hip.Sync)
}

//export hipMemcpy3DAsync
func hipMemcpy3DAsync(c *C.struct_copy3d, s uint64) int32 {
	return copy3D(c, s, hip.Async)
}

//export hipMemcpyParam2D
func hipMemcpyParam2D(c *C.struct_driver_copy2d) int32 {
	return driverCopy2D(c, 0, hip.Sync)
}

//export hipMemcpyParam2DAsync
func hipMemcpyParam2DAsync(c *C.struct_driver_copy2d, s uint64) int32 {
	return driverCopy2D(c, s, hip.Async)
}

//export hipDrvMemcpy2DUnaligned
func hipDrvMemcpy2DUnaligned(c *C.struct_driver_copy2d) int32 {
	return driverCopy2D(c, 0, hip.Sync)
}

//export hipDrvMemcpy3D
func hipDrvMemcpy3D(c unsafe.Pointer) int32 {
	return driverCopy3D(c, 0, hip.Sync)
}

//export hipDrvMemcpy3DAsync
func hipDrvMemcpy3DAsync(c unsafe.Pointer, s uint64) int32 {
	return driverCopy3D(c, s, hip.Async)
}
