package vulkan

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/wavelift/wavelift/validate/internal/texel"
)

// Image is an image in the device's own memory. It stays in the general layout.
type Image struct {
	texel.Shape
	s      *Scope
	handle handle
}

// Usage is a VkImageUsageFlags.
type Usage uint32

// The uses of an image, besides copies. Target stands for either kind of attachment.
const (
	Sampled Usage = 0x4
	Storage Usage = 0x8
	Target  Usage = 0x10
)

const layoutGeneral = 1

type imageCreateInfo struct {
	header
	flags, imageType, format uint32
	size                     [3]uint32
	levels, layers, samples  uint32
	tiling                   uint32
	usage                    Usage
	sharing                  uint32
	families                 cArray[uint32]
	initialLayout            uint32
}

type imageFormatProperties struct {
	size                    [3]uint32
	levels, layers, samples uint32
	bytes                   uint64
}

// aspect is a VkImageAspectFlags.
type aspect uint32

const (
	colourAspect aspect = 1 << iota
	depthAspect
	stencilAspect
)

type subresourceRange struct {
	aspect                                 aspect
	firstLevel, levels, firstLayer, layers uint32
}

type subresourceLayers struct {
	aspect                    aspect
	level, firstLayer, layers uint32
}

type imageBarrier struct {
	header
	sourceStages, sourceAccess, targetStages, targetAccess uint64
	oldLayout, newLayout, sourceFamily, targetFamily       uint32
	image                                                  handle
	subresources                                           subresourceRange
}

type bufferImageCopy struct {
	offset       uint64
	_            [2]uint32
	subresources subresourceLayers
	_            [3]int32
	size         [3]uint32
}

// NewImage makes an image whose content is undefined. Unless it is a target or
// for depth, its views can have other formats of the same size.
func (s *Scope) NewImage(ctx context.Context, shape texel.Shape, usage Usage) (*Image, error) {
	info, err := s.d.imageInfo(shape, usage)
	if err != nil {
		return nil, err
	}
	h, err := s.create("Image", &info.header)
	if err != nil {
		return nil, err
	}
	var need memoryRequirements
	s.d.call("vkGetImageMemoryRequirements", s.d.handle, h, uintptr(unsafe.Pointer(&need)))
	memoryType, err := s.d.memoryType(need.types, deviceLocal, 0)
	if err != nil {
		return nil, err
	}
	memory, err := s.own("vkAllocateMemory", "vkFreeMemory", &(&memoryAllocateInfo{header{kind: 5}, need.size, memoryType}).header)
	if err != nil {
		return nil, err
	}
	if err := s.d.check("vkBindImageMemory", s.d.handle, h, memory, 0); err != nil {
		return nil, err
	}
	m := &Image{shape, s, h}
	return m, s.d.submit(ctx, func(commandBuffer handle) {
		barrier := imageBarrier{
			header: header{kind: 1000314002}, targetStages: stageAllCommands, targetAccess: memoryRead | memoryWrite,
			newLayout: layoutGeneral, image: h, subresources: subresourceRange{m.aspects(), 0, shape.Levels, 0, shape.Layers},
		}
		dependency := dependencyInfo{header: header{kind: 1000314003}, images: cArray[imageBarrier]{1, &barrier}}
		s.d.call("vkCmdPipelineBarrier2", commandBuffer, uintptr(unsafe.Pointer(&dependency)))
	})
}

// imageInfo describes an image, if the device can make it.
func (d *Device) imageInfo(shape texel.Shape, usage Usage) (*imageCreateInfo, error) {
	const transfers, depthTarget, mutableFormat, cubeCompatible = 3, 0x20, 0x8, 0x10
	info := &imageCreateInfo{
		header: header{kind: 14}, imageType: 1, format: shape.Format.Vulkan, size: shape.Size,
		levels: shape.Levels, layers: shape.Layers, samples: shape.Samples, usage: usage | transfers,
	}
	switch shape.Dimension {
	case texel.Dim1D, texel.Array1D:
		info.imageType = 0
	case texel.Dim3D:
		info.imageType = 2
	case texel.Cube, texel.CubeArray:
		info.flags = cubeCompatible
	}
	if shape.Format.Depth() && usage&Target != 0 {
		info.usage ^= Target | depthTarget
	}
	if !shape.Format.Depth() && usage&Target == 0 {
		info.flags |= mutableFormat
	}
	var most imageFormatProperties
	err := d.adapter.instance.check("vkGetPhysicalDeviceImageFormatProperties", d.adapter.handle,
		uintptr(info.format), uintptr(info.imageType), 0, uintptr(info.usage), uintptr(info.flags), uintptr(unsafe.Pointer(&most)))
	if err != nil || shape.Size[0] > most.size[0] || shape.Size[1] > most.size[1] || shape.Size[2] > most.size[2] ||
		shape.Levels > most.levels || shape.Layers > most.layers || shape.Samples&most.samples == 0 || shape.Bytes() > d.adapter.MaxAllocation {
		return nil, fmt.Errorf("the device has no %s image of %v texels, %d layers, %d levels and %d samples for this use",
			shape.Format.Name, shape.Size, shape.Layers, shape.Levels, shape.Samples)
	}
	return info, nil
}

// mainAspect is the aspect that Write, Read and shaders see.
func (m *Image) mainAspect() aspect {
	if m.Format.Depth() {
		return depthAspect
	}
	return colourAspect
}

func (m *Image) aspects() aspect {
	if m.Format.Stencil() {
		return depthAspect | stencilAspect
	}
	return m.mainAspect()
}

func regions(shape texel.Shape, a aspect) []bufferImageCopy {
	list := make([]bufferImageCopy, shape.Levels)
	for level := range shape.Levels {
		list[level] = bufferImageCopy{
			offset: shape.LevelOffset(level), subresources: subresourceLayers{a, level, 0, shape.Layers}, size: shape.LevelSize(level),
		}
	}
	return list
}

// Write fills the image with texels in the order of [texel.Shape].
func (m *Image) Write(ctx context.Context, data []byte) error {
	scope := m.s.d.NewScope()
	defer scope.Release()
	if m.Samples > 1 {
		return m.writeSamples(ctx, scope, data)
	}
	buffer, err := scope.NewFilledBuffer(ctx, data[:m.Bytes()])
	if err != nil {
		return err
	}
	list := regions(m.Shape, m.mainAspect())
	return m.s.d.submit(ctx, func(commandBuffer handle) {
		m.s.d.call("vkCmdCopyBufferToImage", commandBuffer, buffer.handle, m.handle, layoutGeneral, uintptr(len(list)), uintptr(unsafe.Pointer(&list[0])))
	})
}

// Read gives the texels in the order of [texel.Shape].
func (m *Image) Read(ctx context.Context) ([]byte, error) {
	return m.read(ctx, m.Shape, m.mainAspect())
}

func (m *Image) read(ctx context.Context, shape texel.Shape, a aspect) ([]byte, error) {
	scope := m.s.d.NewScope()
	defer scope.Release()
	if m.Samples > 1 {
		return m.readSamples(ctx, scope, shape, a)
	}
	buffer, err := scope.NewBuffer(ctx, shape.Bytes())
	if err != nil {
		return nil, err
	}
	list := regions(shape, a)
	err = m.s.d.submit(ctx, func(commandBuffer handle) {
		m.s.d.call("vkCmdCopyImageToBuffer", commandBuffer, m.handle, layoutGeneral, buffer.handle, uintptr(len(list)), uintptr(unsafe.Pointer(&list[0])))
	})
	if err != nil {
		return nil, err
	}
	data := make([]byte, shape.Bytes())
	return data, buffer.Read(ctx, 0, data)
}
