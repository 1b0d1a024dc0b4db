package main

// #include "abi.h"
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/wavelift/wavelift/cmd/libamdhip64/internal/hip"
)

// wrapper is what the compiler puts before a fat binary.
type wrapper struct {
	magic, version uint32
	image          hip.Pointer
}

//export __hipRegisterFatBinary
func __hipRegisterFatBinary(w unsafe.Pointer) uint64 {
	return uint64(rt.RegisterFatBinary((*wrapper)(w).image))
}

//export __hipUnregisterFatBinary
func __hipUnregisterFatBinary(module uint64) {
	answer(func() error { return rt.Unload(hip.Module(module)) })
}

//export __hipRegisterFunction
func __hipRegisterFunction(module, stub, hostName, name uint64) {
	rt.RegisterFunction(hip.Module(module), hip.Function(stub), hip.Pointer(name))
}

//export __hipRegisterVar
func __hipRegisterVar(module, shadow, hostName, name uint64) {
	rt.RegisterVariable(hip.Module(module), hip.Pointer(shadow), hip.Pointer(name))
}

//export __hipRegisterManagedVar
func __hipRegisterManagedVar(module uint64, pointer *uint64, first, name, size uint64) {
	answer(func() error {
		return give(pointer, func() (hip.Pointer, error) {
			return rt.RegisterManaged(hip.Module(module), hip.Pointer(uintptr(unsafe.Pointer(pointer))), hip.Pointer(first), hip.Pointer(name), size)
		})
	})
}

//export hipKernelNameRef
func hipKernelNameRef(function uint64) *C.char {
	name, err := rt.FunctionName(hip.Function(function))
	if err != nil {
		return nil
	}
	return lasting(name)
}

//export hipKernelNameRefByPtr
func hipKernelNameRefByPtr(stub uint64) *C.char { return hipKernelNameRef(stub) }

//export waveliftLaunch
func waveliftLaunch(given *C.struct_launch) int32 {
	return call(func() error {
		l := (*hip.Launch)(unsafe.Pointer(given))
		l.Stream = stream(uint64(l.Stream))
		return rt.Launch(l)
	})
}

//export hipModuleLoad
func hipModuleLoad(module *uint64, path uint64) int32 {
	return call(func() error {
		return give(module, func() (hip.Module, error) { return rt.LoadFile(hip.Pointer(path)) })
	})
}

//export hipModuleLoadData
func hipModuleLoadData(module *uint64, image uint64) int32 {
	return call(func() error {
		return give(module, func() (hip.Module, error) { return rt.LoadData(hip.Pointer(image)) })
	})
}

// The options are for a compiler, and there is nothing to compile.
//
//export hipModuleLoadDataEx
func hipModuleLoadDataEx(module *uint64, image uint64) int32 {
	return hipModuleLoadData(module, image)
}

//export hipModuleUnload
func hipModuleUnload(module uint64) int32 {
	return call(func() error { return rt.Unload(hip.Module(module)) })
}

//export hipModuleGetFunction
func hipModuleGetFunction(function *uint64, module, name uint64) int32 {
	return call(func() error {
		return give(function, func() (hip.Function, error) { return rt.ModuleFunction(hip.Module(module), hip.Pointer(name)) })
	})
}

//export hipModuleGetGlobal
func hipModuleGetGlobal(at, size *uint64, module, name uint64) int32 {
	return call(func() error {
		p, bytes, err := rt.ModuleVariable(hip.Module(module), hip.Pointer(name))
		return setBoth(at, size, uint64(p), bytes, err)
	})
}

//export hipGetSymbolAddress
func hipGetSymbolAddress(at *uint64, symbol uint64) int32 {
	return call(func() error {
		p, _, err := rt.Symbol(hip.Pointer(symbol))
		return cmp.Or(err, set(at, uint64(p)))
	})
}

//export hipGetSymbolSize
func hipGetSymbolSize(size *uint64, symbol uint64) int32 {
	return call(func() error {
		_, bytes, err := rt.Symbol(hip.Pointer(symbol))
		return cmp.Or(err, set(size, bytes))
	})
}

//export hipGetFuncBySymbol
func hipGetFuncBySymbol(function *uint64, stub uint64) int32 {
	return call(func() error {
		_, err := rt.FunctionName(hip.Function(stub))
		return cmp.Or(err, set(function, stub))
	})
}

//export hipFuncGetAttributes
func hipFuncGetAttributes(into unsafe.Pointer, function uint64) int32 {
	return call(func() error {
		a, err := rt.Attributes(hip.Function(function))
		return cmp.Or(set((*hip.FunctionAttributes)(into), a), err)
	})
}

//export hipFuncGetAttribute
func hipFuncGetAttribute(value *int32, which uint32, function uint64) int32 {
	return call(func() error {
		a, err := rt.Attributes(hip.Function(function))
		return cmp.Or(give(value, func() (int32, error) { return a.Attribute(which) }), err)
	})
}

//export hipFuncSetAttribute
func hipFuncSetAttribute(function uint64, which uint32, value int32) int32 {
	return call(func() error { return rt.SetAttribute(hip.Function(function), which, value) })
}

//export hipFuncSetCacheConfig
func hipFuncSetCacheConfig(function uint64, config uint32) int32 {
	return call(func() error {
		_, err := rt.FunctionName(hip.Function(function))
		return cmp.Or(err, valid(config < cacheConfigs))
	})
}

//export hipFuncSetSharedMemConfig
func hipFuncSetSharedMemConfig(function uint64, config uint32) int32 {
	return call(func() error {
		_, err := rt.FunctionName(hip.Function(function))
		return cmp.Or(err, valid(config < bankConfigs))
	})
}

//export hipOccupancyMaxActiveBlocksPerMultiprocessor
func hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks *int32, function uint64, threads int32, shared uint64) int32 {
	return call(func() error {
		return give(blocks, func() (int32, error) { return rt.Occupancy(hip.Function(function), threads, shared) })
	})
}

//export hipOccupancyMaxPotentialBlockSize
func hipOccupancyMaxPotentialBlockSize(grid, block *int32, function, shared uint64, limit int32) int32 {
	return call(func() error {
		blocks, threads, err := rt.BestBlock(hip.Function(function), shared, limit)
		return cmp.Or(err, set(grid, blocks), set(block, threads))
	})
}

//export hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
func hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks *int32, function uint64, threads int32, shared uint64) int32 {
	return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared)
}

//export hipModuleOccupancyMaxActiveBlocksPerMultiprocessor
func hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks *int32, function uint64, threads int32, shared uint64) int32 {
	return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared)
}

//export hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags
func hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks *int32, function uint64, threads int32, shared uint64) int32 {
	return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared)
}

//export hipModuleOccupancyMaxPotentialBlockSize
func hipModuleOccupancyMaxPotentialBlockSize(grid, block *int32, function, shared uint64, limit int32) int32 {
	return hipOccupancyMaxPotentialBlockSize(grid, block, function, shared, limit)
}

//export hipModuleOccupancyMaxPotentialBlockSizeWithFlags
func hipModuleOccupancyMaxPotentialBlockSizeWithFlags(grid, block *int32, function, shared uint64, limit int32) int32 {
	return hipOccupancyMaxPotentialBlockSize(grid, block, function, shared, limit)
}
