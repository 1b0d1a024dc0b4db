package vulkan

import (
	"context"
	"fmt"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Image is an image in the device's own memory. It stays in the general layout.
type Image struct {
	texel.Shape
	s      *Scope
	handle vk.Image
}

// Usage is a set of uses of an image.
type Usage = vk.ImageUsageFlags

// The uses of an image, besides copies. Target stands for either kind of attachment.
const (
	Sampled = vk.ImageUsageSampledBit
	Storage = vk.ImageUsageStorageBit
	Target  = vk.ImageUsageColorAttachmentBit
)

const (
	general       = vk.ImageLayoutGeneral
	colourAspect  = vk.ImageAspectColorBit
	depthAspect   = vk.ImageAspectDepthBit
	stencilAspect = vk.ImageAspectStencilBit
)

func extent(size [3]uint32) vk.Extent3D {
	return vk.Extent3D{Width: size[0], Height: size[1], Depth: size[2]}
}

// NewImage makes an image whose content is undefined. Unless it is a target or
// for depth, its views can have other formats of the same size.
func (s *Scope) NewImage(ctx context.Context, shape texel.Shape, usage Usage) (*Image, error) {
	info, err := s.d.imageInfo(shape, usage)
	if err != nil {
		return nil, err
	}
	d := s.d
	h, err := create(s, d.vk.CreateImage, d.vk.DestroyImage, info)
	if err != nil {
		return nil, err
	}
	var need vk.MemoryRequirements
	d.vk.GetImageMemoryRequirements(d.handle, h, &need)
	memory, err := s.allocate(need, 0, vk.MemoryPropertyDeviceLocalBit, 0)
	if err != nil {
		return nil, err
	}
	if err := d.vk.BindImageMemory(d.handle, h, memory, 0); err != nil {
		return nil, err
	}
	m := &Image{shape, s, h}
	return m, d.submit(ctx, func(commands vk.CommandBuffer) {
		d.vk.CmdPipelineBarrier2(commands, &vk.DependencyInfo{ImageMemoryBarrierCount: 1, PImageMemoryBarriers: &vk.ImageMemoryBarrier2{
			DstStageMask: allCommands, DstAccessMask: allAccess, NewLayout: general, Image: h, SubresourceRange: m.subresources(),
		}})
	})
}

// imageInfo describes an image, if the device can make it.
func (d *Device) imageInfo(shape texel.Shape, usage Usage) (*vk.ImageCreateInfo, error) {
	info := &vk.ImageCreateInfo{
		ImageType: vk.ImageType2D, Format: vk.Format(shape.Format.Vulkan), Extent: extent(shape.Size), MipLevels: shape.Levels, ArrayLayers: shape.Layers,
		Samples: vk.SampleCountFlags(shape.Samples), Usage: usage | vk.ImageUsageTransferSrcBit | vk.ImageUsageTransferDstBit,
	}
	switch shape.Dimension {
	case texel.Dim1D, texel.Array1D:
		info.ImageType = vk.ImageType1D
	case texel.Dim3D:
		info.ImageType = vk.ImageType3D
	case texel.Cube, texel.CubeArray:
		info.Flags = vk.ImageCreateCubeCompatibleBit
	}
	if shape.Format.Depth() && usage&Target != 0 {
		info.Usage ^= Target | vk.ImageUsageDepthStencilAttachmentBit
	}
	if !shape.Format.Depth() && usage&Target == 0 {
		info.Flags |= vk.ImageCreateMutableFormatBit
	}
	var most vk.ImageFormatProperties
	err := d.adapter.instance.vk.GetPhysicalDeviceImageFormatProperties(d.adapter.handle, info.Format, info.ImageType, info.Tiling, info.Usage, info.Flags, &most)
	if err != nil || shape.Size[0] > most.MaxExtent.Width || shape.Size[1] > most.MaxExtent.Height || shape.Size[2] > most.MaxExtent.Depth ||
		shape.Levels > most.MaxMipLevels || shape.Layers > most.MaxArrayLayers || info.Samples&most.SampleCounts == 0 || shape.Bytes() > d.adapter.MaxAllocation {
		return nil, fmt.Errorf("the device has no %s image of %v texels, %d layers, %d levels and %d samples for this use",
			shape.Format.Name, shape.Size, shape.Layers, shape.Levels, shape.Samples)
	}
	return info, d.adapter.require("the image",
		need{feature: "shaderStorageImageMultisample", condition: shape.Samples > 1 && usage&Storage != 0},
		need{feature: "multisampleArrayImage", condition: shape.Samples > 1 && shape.Layers > 1, subset: true},
	)
}

// mainAspect is the aspect that Write, Read and shaders see.
func (m *Image) mainAspect() vk.ImageAspectFlags {
	if m.Format.Depth() {
		return depthAspect
	}
	return colourAspect
}

func (m *Image) aspects() vk.ImageAspectFlags {
	if m.Format.Stencil() {
		return depthAspect | stencilAspect
	}
	return m.mainAspect()
}

func (m *Image) subresources() vk.ImageSubresourceRange {
	return vk.ImageSubresourceRange{AspectMask: m.aspects(), LevelCount: m.Levels, LayerCount: m.Layers}
}

func regions(shape texel.Shape, a vk.ImageAspectFlags) []vk.BufferImageCopy {
	list := make([]vk.BufferImageCopy, shape.Levels)
	for level := range shape.Levels {
		list[level] = vk.BufferImageCopy{
			BufferOffset: vk.DeviceSize(shape.LevelOffset(level)), ImageExtent: extent(shape.LevelSize(level)),
			ImageSubresource: vk.ImageSubresourceLayers{AspectMask: a, MipLevel: level, LayerCount: shape.Layers},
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
	return m.s.d.submit(ctx, func(commands vk.CommandBuffer) {
		m.s.d.vk.CmdCopyBufferToImage(commands, buffer.handle, m.handle, general, list)
	})
}

// Read gives the texels in the order of [texel.Shape].
func (m *Image) Read(ctx context.Context) ([]byte, error) {
	return m.read(ctx, m.Shape, m.mainAspect())
}

func (m *Image) read(ctx context.Context, shape texel.Shape, a vk.ImageAspectFlags) ([]byte, error) {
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
	err = m.s.d.submit(ctx, func(commands vk.CommandBuffer) {
		m.s.d.vk.CmdCopyImageToBuffer(commands, m.handle, general, buffer.handle, list)
	})
	if err != nil {
		return nil, err
	}
	data := make([]byte, shape.Bytes())
	return data, buffer.Read(ctx, 0, data)
}
