package vulkan

import (
	"cmp"
	"fmt"
	"unsafe"
)

// DescriptorType is a VkDescriptorType.
type DescriptorType uint32

// The types of descriptor.
const (
	SamplerOnly DescriptorType = iota
	CombinedImageSampler
	SampledImage
	StorageImage
	UniformTexelBuffer
	StorageTexelBuffer
	UniformBuffer
	StorageBuffer
)

// Binding is a descriptor, or an array of them, with its contents.
type Binding struct {
	Set, Binding uint32
	Type         DescriptorType
	// Stages, if not zero, narrows the stages of the [Resources].
	Stages   Stages
	Elements []Element
}

// Element is one descriptor. Its type says which fields count. A zero
// View is a null descriptor, which needs the feature nullDescriptor.
type Element struct {
	Buffer *Buffer
	// Offset and Size, unless that is zero, pick a part of the buffer.
	Offset, Size uint64
	View         View
	Sampler      Sampler
}

// Resources is everything that a pipeline's shaders are given.
type Resources struct {
	Stages   Stages
	Bindings []Binding
	// Push is the push constants, from byte PushOffset on.
	Push       []uint32
	PushOffset uint32
}

// Layout is a pipeline layout together with filled descriptor sets.
type Layout struct {
	Resources
	handle handle
	sets   []handle
}

type setLayoutBinding struct {
	binding        uint32
	descriptorType DescriptorType
	count          uint32
	stages         Stages
	_              uintptr
}

type setLayoutCreateInfo struct {
	header
	flags, count uint32
	bindings     *setLayoutBinding
}

type pushRange struct {
	stages       Stages
	offset, size uint32
}

type pipelineLayoutCreateInfo struct {
	header
	flags, setCount uint32
	sets            *handle
	pushRanges      cArray[pushRange]
}

type poolSize struct {
	descriptorType DescriptorType
	count          uint32
}

type descriptorPoolCreateInfo struct {
	header
	flags, maxSets uint32
	sizes          cArray[poolSize]
}

type setAllocateInfo struct {
	header
	pool    handle
	layouts cArray[handle]
}

type bufferDescriptor struct {
	buffer       handle
	offset, size uint64
}

type imageDescriptor struct {
	sampler, view handle
	layout        uint32
}

type descriptorWrite struct {
	header
	set                     handle
	binding, element, count uint32
	descriptorType          DescriptorType
	images                  *imageDescriptor
	buffers                 *bufferDescriptor
	texelBuffers            *handle
}

// NewLayout makes the layout and the descriptor sets for some resources.
func (s *Scope) NewLayout(r Resources) (*Layout, error) {
	if end, limit := uint64(r.PushOffset)+4*uint64(len(r.Push)), s.d.adapter.Limits.MaxPushConstantsSize; end > uint64(limit) {
		return nil, fmt.Errorf("push constants end at byte %d, past the device's limit of %d", end, limit)
	}
	if err := s.d.checkCounts(r); err != nil {
		return nil, err
	}
	setLayouts, err := s.setLayouts(r)
	if err != nil {
		return nil, err
	}
	info := &pipelineLayoutCreateInfo{header: header{kind: 30}, setCount: uint32(len(setLayouts)), sets: unsafe.SliceData(setLayouts)}
	if len(r.Push) > 0 {
		info.pushRanges = arrayOf([]pushRange{{r.Stages, r.PushOffset, 4 * uint32(len(r.Push))}})
	}
	l := &Layout{Resources: r}
	if l.handle, err = s.create("PipelineLayout", &info.header); err != nil || len(setLayouts) == 0 {
		return l, err
	}
	if l.sets, err = s.allocateSets(setLayouts, r.Bindings); err != nil {
		return nil, err
	}
	for _, b := range r.Bindings {
		s.d.writeBinding(l.sets[b.Set], b)
	}
	return l, nil
}

// checkCounts holds all stages together to the limits of one.
func (d *Device) checkCounts(r Resources) error {
	var n [StorageBuffer + 1]uint64
	for _, b := range r.Bindings {
		n[b.Type] += uint64(len(b.Elements))
	}
	limits := &d.adapter.Limits
	for _, c := range []struct {
		name  string
		count uint64
		limit uint32
	}{
		{"samplers", n[SamplerOnly] + n[CombinedImageSampler], limits.MaxPerStageSamplers},
		{"sampled images", n[SampledImage] + n[CombinedImageSampler] + n[UniformTexelBuffer], limits.MaxPerStageSampledImages},
		{"storage images", n[StorageImage] + n[StorageTexelBuffer], limits.MaxPerStageStorageImages},
		{"uniform buffers", n[UniformBuffer], limits.MaxPerStageUniformBuffers},
		{"storage buffers", n[StorageBuffer], limits.MaxPerStageStorageBuffers},
	} {
		if c.count > uint64(c.limit) {
			return fmt.Errorf("%d %s are over the device's limit of %d", c.count, c.name, c.limit)
		}
	}
	return nil
}

// setLayouts makes a layout for each set up to the last in use.
func (s *Scope) setLayouts(r Resources) ([]handle, error) {
	var sets [][]setLayoutBinding
	for _, b := range r.Bindings {
		if limit := s.d.adapter.Limits.MaxBoundDescriptorSets; b.Set >= limit {
			return nil, fmt.Errorf("descriptor set %d is past the device's limit of %d sets", b.Set, limit)
		}
		for uint32(len(sets)) <= b.Set {
			sets = append(sets, nil)
		}
		sets[b.Set] = append(sets[b.Set], setLayoutBinding{binding: b.Binding, descriptorType: b.Type, count: uint32(len(b.Elements)), stages: cmp.Or(b.Stages, r.Stages)})
	}
	layouts := make([]handle, len(sets))
	for i, bindings := range sets {
		info := &setLayoutCreateInfo{header: header{kind: 32}, count: uint32(len(bindings)), bindings: unsafe.SliceData(bindings)}
		var err error
		if layouts[i], err = s.create("DescriptorSetLayout", &info.header); err != nil {
			return nil, err
		}
	}
	return layouts, nil
}

func (s *Scope) allocateSets(layouts []handle, bindings []Binding) ([]handle, error) {
	var sizes []poolSize
	for _, b := range bindings {
		sizes = append(sizes, poolSize{b.Type, uint32(len(b.Elements))})
	}
	poolInfo := &descriptorPoolCreateInfo{header: header{kind: 33}, maxSets: uint32(len(layouts)), sizes: arrayOf(sizes)}
	pool, err := s.create("DescriptorPool", &poolInfo.header)
	if err != nil {
		return nil, err
	}
	sets := make([]handle, len(layouts))
	info := setAllocateInfo{header{kind: 34}, pool, arrayOf(layouts)}
	return sets, s.d.check("vkAllocateDescriptorSets", s.d.handle, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&sets[0])))
}

func (d *Device) writeBinding(set handle, b Binding) {
	n := len(b.Elements)
	buffers, images, views := make([]bufferDescriptor, n), make([]imageDescriptor, n), make([]handle, n)
	for i, e := range b.Elements {
		if buffers[i].size = wholeSize; e.Buffer != nil {
			buffers[i] = bufferDescriptor{e.Buffer.handle, e.Offset, cmp.Or(e.Size, wholeSize)}
		}
		images[i], views[i] = imageDescriptor{e.Sampler.handle, e.View.handle, layoutGeneral}, e.View.handle
	}
	write := descriptorWrite{
		header: header{kind: 35}, set: set, binding: b.Binding, descriptorType: b.Type,
		count: uint32(n), buffers: unsafe.SliceData(buffers), images: unsafe.SliceData(images), texelBuffers: unsafe.SliceData(views),
	}
	d.call("vkUpdateDescriptorSets", d.handle, 1, uintptr(unsafe.Pointer(&write)), 0, 0)
}

// bindPoint is a VkPipelineBindPoint.
type bindPoint uintptr

func (d *Device) bind(commandBuffer handle, point bindPoint, pipeline handle, l *Layout) {
	d.call("vkCmdBindPipeline", commandBuffer, uintptr(point), pipeline)
	if len(l.sets) > 0 {
		d.call("vkCmdBindDescriptorSets", commandBuffer, uintptr(point), l.handle, 0, uintptr(len(l.sets)), uintptr(unsafe.Pointer(&l.sets[0])), 0, 0)
	}
	if len(l.Push) > 0 {
		d.call("vkCmdPushConstants", commandBuffer, l.handle, uintptr(l.Stages), uintptr(l.PushOffset), 4*uintptr(len(l.Push)), uintptr(unsafe.Pointer(&l.Push[0])))
	}
}
