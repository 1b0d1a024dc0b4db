package vulkan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

// Buffer is a buffer in the device's own memory. All data reaches it through a
// staging buffer, so lavapipe tests the same path that a GPU takes.
type Buffer struct {
	// Address is the buffer's device address.
	Address uint64
	d       *Device
	handle  handle
	memory  handle
}

const (
	stagingSize = 8 << 20
	wholeSize   = 1<<64 - 1
)

// memoryFlags is a VkMemoryPropertyFlags.
type memoryFlags uint32

const (
	deviceLocal memoryFlags = 1 << iota
	hostVisible
	hostCoherent
	hostCached
)

type memoryProperties struct {
	typeCount uint32
	types     [32]struct {
		flags memoryFlags
		heap  uint32
	}
	_ uint32
	_ [16][2]uint64
}

type memoryRequirements struct {
	size, alignment uint64
	types           uint32
}

type memoryAllocateInfo struct {
	header
	size       uint64
	memoryType uint32
}

type bufferCreateInfo struct {
	header
	flags          uint32
	size           uint64
	usage, sharing uint32
	families       cArray[uint32]
}

type bufferAddressInfo struct {
	header
	buffer handle
}

type bufferCopy struct{ source, target, size uint64 }

// NewBuffer makes a zeroed buffer for any use.
// Its size is rounded up to a multiple of four.
func (s *Scope) NewBuffer(ctx context.Context, size uint64) (*Buffer, error) {
	if limit := s.d.adapter.MaxAllocation; size > limit&^3 {
		return nil, fmt.Errorf("%d bytes are over the device's limit of %d for a buffer", size, limit)
	}
	b, err := s.newBuffer(max(size+3, 4)&^3, deviceLocal, 0)
	if err != nil {
		return nil, err
	}
	return b, s.d.submit(ctx, func(commandBuffer handle) {
		s.d.call("vkCmdFillBuffer", commandBuffer, b.handle, 0, ^uintptr(0), 0)
	})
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
func (s *Scope) newBuffer(size uint64, preferred, required memoryFlags) (*Buffer, error) {
	const transfers, texels, uniform, storage, geometry, addressed = 3, 0xc, 0x10, 0x20, 0xc0, 0x20000
	d := s.d
	info := &bufferCreateInfo{header: header{kind: 12}, size: size, usage: transfers | texels | uniform | storage | geometry | addressed}
	h, err := s.create("Buffer", &info.header)
	if err != nil {
		return nil, err
	}
	var need memoryRequirements
	d.call("vkGetBufferMemoryRequirements", d.handle, h, uintptr(unsafe.Pointer(&need)))
	memoryType, err := d.memoryType(need.types, preferred|required, required)
	if err != nil {
		return nil, err
	}
	const deviceAddress = 2
	allocate := &memoryAllocateInfo{header{kind: 5}, need.size, memoryType}
	allocate.extend(&(&flagsInfo{header: header{kind: 1000060000}, flags: deviceAddress}).header)
	memory, err := s.own("vkAllocateMemory", "vkFreeMemory", &allocate.header)
	if err != nil {
		return nil, err
	}
	if err := d.check("vkBindBufferMemory", d.handle, h, memory, 0); err != nil {
		return nil, err
	}
	address := d.call("vkGetBufferDeviceAddress", d.handle, uintptr(unsafe.Pointer(&bufferAddressInfo{header{kind: 1000244001}, h})))
	return &Buffer{uint64(address), d, h, memory}, nil
}

func (d *Device) memoryType(allowed uint32, choices ...memoryFlags) (uint32, error) {
	for _, flags := range choices {
		for i := range d.memory.typeCount {
			if allowed>>i&1 != 0 && d.memory.types[i].flags&flags == flags {
				return i, nil
			}
		}
	}
	return 0, errors.New("the device has no memory type for a buffer or an image")
}

func (d *Device) prepareStaging() (err error) {
	if d.staging, err = d.own.newBuffer(stagingSize, hostCached, hostVisible|hostCoherent); err != nil {
		return err
	}
	var mapped *byte
	if err := d.check("vkMapMemory", d.handle, d.staging.memory, 0, stagingSize, 0, uintptr(unsafe.Pointer(&mapped))); err != nil {
		return err
	}
	d.stagingBytes = unsafe.Slice(mapped, stagingSize)
	return nil
}

func (d *Device) copyBuffer(ctx context.Context, source, target *Buffer, region bufferCopy) error {
	return d.submit(ctx, func(commandBuffer handle) {
		d.call("vkCmdCopyBuffer", commandBuffer, source.handle, target.handle, 1, uintptr(unsafe.Pointer(&region)))
	})
}

// Write copies data into the buffer at an offset.
func (b *Buffer) Write(ctx context.Context, offset uint64, data []byte) error {
	for chunk := range slices.Chunk(data, stagingSize) {
		copy(b.d.stagingBytes, chunk)
		if err := b.d.copyBuffer(ctx, b.d.staging, b, bufferCopy{0, offset, uint64(len(chunk))}); err != nil {
			return err
		}
		offset += stagingSize
	}
	return nil
}

// Read fills data from the buffer at an offset.
func (b *Buffer) Read(ctx context.Context, offset uint64, data []byte) error {
	for chunk := range slices.Chunk(data, stagingSize) {
		if err := b.d.copyBuffer(ctx, b, b.d.staging, bufferCopy{offset, 0, uint64(len(chunk))}); err != nil {
			return err
		}
		copy(chunk, b.d.stagingBytes)
		offset += stagingSize
	}
	return nil
}
