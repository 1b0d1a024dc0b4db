package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// The objects of this file are for a device that persists. Making them submits nothing, so
// any goroutine may do it at any time, in a scope of its own.

const hostVisible = vk.MemoryPropertyHostVisibleBit | vk.MemoryPropertyHostCoherentBit

// MemoryBytes is the size of the device's largest heap of its own.
func (d *Device) MemoryBytes() (most uint64) {
	for _, heap := range d.memory.MemoryHeaps[:d.memory.MemoryHeapCount] {
		if heap.Flags&vk.MemoryHeapDeviceLocalBit != 0 {
			most = max(most, uint64(heap.Size))
		}
	}
	return most
}

func (s *Scope) checkSize(size uint64) error {
	if limit := s.d.adapter.MaxAllocation; size > limit {
		return fmt.Errorf("%d bytes are over the device's limit of %d for a buffer", size, limit)
	}
	return nil
}

// NewRawBuffer makes a buffer in the device's own memory, whose content is undefined.
func (s *Scope) NewRawBuffer(size uint64) (*Buffer, error) {
	if err := s.checkSize(size); err != nil {
		return nil, err
	}
	return s.newBuffer(size, vk.MemoryPropertyDeviceLocalBit, 0)
}

// NewMappedBuffer makes a buffer that the host can reach too, and gives the host's view.
func (s *Scope) NewMappedBuffer(size uint64) (*Buffer, []byte, error) {
	if err := s.checkSize(size); err != nil {
		return nil, nil, err
	}
	b, err := s.newBuffer(size, vk.MemoryPropertyHostCachedBit, hostVisible)
	if err != nil {
		return nil, nil, err
	}
	var mapped unsafe.Pointer
	if err := s.d.vk.MapMemory(s.d.handle, b.memory, 0, vk.WholeSize, 0, &mapped); err != nil {
		return nil, nil, err
	}
	return b, unsafe.Slice((*byte)(mapped), size), nil
}

// ImportBuffer makes a buffer of the pages that hold some of the host's memory, and gives that memory's offset in it.
func (s *Scope) ImportBuffer(host []byte) (b *Buffer, offset uint64, err error) {
	const kind = vk.ExternalMemoryHandleTypeHostAllocationBitEXT
	d := s.d
	if err := d.adapter.require("memory that the host allocated", need{feature: vk.EXTExternalMemoryHost, condition: true}); err != nil {
		return nil, 0, err
	}
	page := d.adapter.importAlignment
	offset = HostAddress(host) % page
	first, size := unsafe.Add(unsafe.Pointer(unsafe.SliceData(host)), -int(offset)), (offset+uint64(len(host))+page-1)/page*page
	var types vk.MemoryHostPointerPropertiesEXT
	if err := cmp.Or(s.checkSize(size), d.vk.GetMemoryHostPointerPropertiesEXT(d.handle, kind, first, &types)); err != nil {
		return nil, 0, err
	}
	info := &vk.BufferCreateInfo{Size: vk.DeviceSize(size), Usage: vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit | vk.BufferUsageShaderDeviceAddressBit}
	info.Extend(&vk.ExternalMemoryBufferCreateInfo{HandleTypes: kind})
	b = &Buffer{size: size, d: d}
	if b.handle, err = create(s, d.vk.CreateBuffer, d.vk.DestroyBuffer, info); err != nil {
		return nil, 0, err
	}
	var needs vk.MemoryRequirements
	d.vk.GetBufferMemoryRequirements(d.handle, b.handle, &needs)
	usable := types.MemoryTypeBits & needs.MemoryTypeBits & d.typesWith(hostVisible)
	if usable == 0 || uint64(needs.Size) > size {
		return nil, 0, errors.New("the device has no memory type for the host's pages")
	}
	allocation := &vk.MemoryAllocateInfo{AllocationSize: vk.DeviceSize(size), MemoryTypeIndex: uint32(bits.TrailingZeros32(cmp.Or(usable&d.typesWith(vk.MemoryPropertyHostCachedBit), usable)))}
	allocation.Extend(&vk.MemoryAllocateFlagsInfo{Flags: vk.MemoryAllocateDeviceAddressBit})
	allocation.Extend(&vk.ImportMemoryHostPointerInfoEXT{HandleType: kind, PHostPointer: first})
	if b.memory, err = create(s, d.vk.AllocateMemory, d.vk.FreeMemory, allocation); err != nil {
		return nil, 0, err
	}
	if err := d.vk.BindBufferMemory(d.handle, b.handle, b.memory, 0); err != nil {
		return nil, 0, err
	}
	b.Address = uint64(d.vk.GetBufferDeviceAddress(d.handle, &vk.BufferDeviceAddressInfo{Buffer: b.handle}))
	return b, offset, nil
}

func (d *Device) typesWith(flags vk.MemoryPropertyFlags) (types uint32) {
	for i, t := range d.memory.MemoryTypes[:d.memory.MemoryTypeCount] {
		if t.PropertyFlags&flags == flags {
			types |= 1 << i
		}
	}
	return types
}

// NewSharedBuffer is like [Scope.NewMappedBuffer], but the host's view lies at the buffer's
// device address wherever the driver and the system allow that.
func (s *Scope) NewSharedBuffer(size uint64) (*Buffer, []byte, error) {
	trial := s.d.NewScope()
	b, host, err := trial.newAliasedBuffer(size)
	if err != nil {
		trial.Release()
		return s.NewMappedBuffer(size)
	}
	s.destructors = append(s.destructors, trial.destructors...)
	return b, host, nil
}

// HostAddress is where some bytes lie in the host's address space.
func HostAddress(host []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(host)))) }

// NewCachedPipeline compiles a compute shader. Given what an earlier call returned for it, the driver can
// skip that work. It ignores data from another driver, but may crash on data that is damaged.
func (s *Scope) NewCachedPipeline(shader Shader, layout *Layout, earlier []byte) (p *ComputePipeline, compiled []byte, err error) {
	d, passing := s.d, s.d.NewScope()
	defer passing.Release()
	stage, err := passing.newStage(ComputeStage, shader)
	if err != nil {
		return nil, nil, err
	}
	cache, err := create(passing, d.vk.CreatePipelineCache, d.vk.DestroyPipelineCache,
		&vk.PipelineCacheCreateInfo{InitialDataSize: uintptr(len(earlier)), PInitialData: unsafe.Pointer(vk.First(earlier))})
	if err != nil {
		return nil, nil, err
	}
	construct := func(device vk.Device, info *vk.ComputePipelineCreateInfo, p *vk.Pipeline) error {
		return d.vk.CreateComputePipelines(device, cache, 1, info, p)
	}
	p = &ComputePipeline{d: d, layout: layout}
	if p.handle, err = create(s, construct, d.vk.DestroyPipeline, &vk.ComputePipelineCreateInfo{Stage: stage, Layout: layout.handle}); err != nil {
		return nil, nil, err
	}
	var size uintptr
	if err := d.vk.GetPipelineCacheData(d.handle, cache, &size, nil); err != nil {
		return nil, nil, err
	}
	compiled = make([]byte, size)
	err = d.vk.GetPipelineCacheData(d.handle, cache, &size, unsafe.Pointer(vk.First(compiled)))
	return p, compiled[:size], err
}
