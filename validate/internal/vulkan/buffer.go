package vulkan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Buffer is a buffer in the device's own memory. All data reaches it through a
// staging buffer, so lavapipe tests the same path that a GPU takes.
type Buffer struct {
	// Address is the buffer's device address.
	Address uint64
	size    uint64
	d       *Device
	handle  vk.Buffer
	memory  vk.DeviceMemory
}

const stagingSize = 8 << 20

// NewBuffer makes a zeroed buffer for any use.
// Its size is rounded up to a multiple of four.
func (s *Scope) NewBuffer(ctx context.Context, size uint64) (*Buffer, error) {
	if limit := s.d.adapter.MaxAllocation; size > limit&^3 {
		return nil, fmt.Errorf("%d bytes are over the device's limit of %d for a buffer", size, limit)
	}
	b, err := s.newBuffer(max(size+3, 4)&^3, vk.MemoryPropertyDeviceLocalBit, 0)
	if err != nil {
		return nil, err
	}
	return b, s.d.submit(ctx, func(commands vk.CommandBuffer) { s.d.vk.CmdFillBuffer(commands, b.handle, 0, vk.WholeSize, 0) })
}

// NewFilledBuffer makes a buffer that holds data.
func (s *Scope) NewFilledBuffer(ctx context.Context, data []byte) (*Buffer, error) {
	b, err := s.NewBuffer(ctx, uint64(len(data)))
	if err != nil {
		return nil, err
	}
	return b, b.Write(ctx, 0, data)
}

// newBuffer takes memory with the preferred flags, or else with the required ones.
func (s *Scope) newBuffer(size uint64, preferred, required vk.MemoryPropertyFlags) (*Buffer, error) {
	const anyUse = vk.BufferUsageTransferSrcBit | vk.BufferUsageTransferDstBit | vk.BufferUsageUniformTexelBufferBit | vk.BufferUsageStorageTexelBufferBit |
		vk.BufferUsageUniformBufferBit | vk.BufferUsageStorageBufferBit | vk.BufferUsageIndexBufferBit | vk.BufferUsageVertexBufferBit | vk.BufferUsageIndirectBufferBit |
		vk.BufferUsageShaderDeviceAddressBit
	d := s.d
	h, err := create(s, d.vk.CreateBuffer, d.vk.DestroyBuffer, &vk.BufferCreateInfo{Size: vk.DeviceSize(size), Usage: anyUse})
	if err != nil {
		return nil, err
	}
	var need vk.MemoryRequirements
	d.vk.GetBufferMemoryRequirements(d.handle, h, &need)
	memory, err := s.allocate(need, vk.MemoryAllocateDeviceAddressBit, preferred, required)
	if err != nil {
		return nil, err
	}
	if err := d.vk.BindBufferMemory(d.handle, h, memory, 0); err != nil {
		return nil, err
	}
	address := d.vk.GetBufferDeviceAddress(d.handle, &vk.BufferDeviceAddressInfo{Buffer: h})
	return &Buffer{uint64(address), size, d, h, memory}, nil
}

func (s *Scope) allocate(need vk.MemoryRequirements, flags vk.MemoryAllocateFlags, preferred, required vk.MemoryPropertyFlags) (vk.DeviceMemory, error) {
	for _, properties := range []vk.MemoryPropertyFlags{preferred | required, required} {
		for i := range s.d.memory.MemoryTypeCount {
			if need.MemoryTypeBits>>i&1 != 0 && s.d.memory.MemoryTypes[i].PropertyFlags&properties == properties {
				info := &vk.MemoryAllocateInfo{AllocationSize: need.Size, MemoryTypeIndex: i}
				info.Extend(&vk.MemoryAllocateFlagsInfo{Flags: flags})
				return create(s, s.d.vk.AllocateMemory, s.d.vk.FreeMemory, info)
			}
		}
	}
	return 0, errors.New("the device has no memory type for a buffer or an image")
}

func (d *Device) prepareStaging() (err error) {
	d.staging, err = d.own.newBuffer(stagingSize, vk.MemoryPropertyHostCachedBit, vk.MemoryPropertyHostVisibleBit|vk.MemoryPropertyHostCoherentBit)
	if err != nil {
		return err
	}
	var mapped unsafe.Pointer
	if err := d.vk.MapMemory(d.handle, d.staging.memory, 0, stagingSize, 0, &mapped); err != nil {
		return err
	}
	d.stagingBytes = unsafe.Slice((*byte)(mapped), stagingSize)
	return nil
}

func (d *Device) copyBuffer(ctx context.Context, source *Buffer, from uint64, target *Buffer, to uint64, size int) error {
	region := vk.BufferCopy{SrcOffset: vk.DeviceSize(from), DstOffset: vk.DeviceSize(to), Size: vk.DeviceSize(size)}
	return d.submit(ctx, func(commands vk.CommandBuffer) {
		d.vk.CmdCopyBuffer(commands, source.handle, target.handle, []vk.BufferCopy{region})
	})
}

// Write copies data into the buffer at an offset.
func (b *Buffer) Write(ctx context.Context, offset uint64, data []byte) error {
	for chunk := range slices.Chunk(data, stagingSize) {
		copy(b.d.stagingBytes, chunk)
		if err := b.d.copyBuffer(ctx, b.d.staging, 0, b, offset, len(chunk)); err != nil {
			return err
		}
		offset += stagingSize
	}
	return nil
}

// Read fills data from the buffer at an offset.
func (b *Buffer) Read(ctx context.Context, offset uint64, data []byte) error {
	for chunk := range slices.Chunk(data, stagingSize) {
		if err := b.d.copyBuffer(ctx, b, offset, b.d.staging, 0, len(chunk)); err != nil {
			return err
		}
		copy(chunk, b.d.stagingBytes)
		offset += stagingSize
	}
	return nil
}
