package vulkan

import (
	"cmp"
	"unsafe"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// DescriptorType is the type of a binding's descriptors.
type DescriptorType = vk.DescriptorType

// The types of descriptor.
const (
	SamplerOnly          = vk.DescriptorTypeSampler
	CombinedImageSampler = vk.DescriptorTypeCombinedImageSampler
	SampledImage         = vk.DescriptorTypeSampledImage
	StorageImage         = vk.DescriptorTypeStorageImage
	UniformTexelBuffer   = vk.DescriptorTypeUniformTexelBuffer
	StorageTexelBuffer   = vk.DescriptorTypeStorageTexelBuffer
	UniformBuffer        = vk.DescriptorTypeUniformBuffer
	StorageBuffer        = vk.DescriptorTypeStorageBuffer
)

// Binding is a descriptor, or an array of them, with its contents.
type Binding struct {
	Set, Binding uint32
	Type         DescriptorType
	// Stages, if not zero, narrows the stages of the [Resources].
	Stages   Stages
	Elements []Element
}

// Element is one descriptor. Its type says which fields count. A zero View
// or a nil Buffer is a null descriptor, which needs the feature nullDescriptor.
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
	handle vk.PipelineLayout
	sets   []vk.DescriptorSet
}

// NewLayout makes the layout and the descriptor sets for some resources.
func (s *Scope) NewLayout(r Resources) (*Layout, error) {
	if err := s.d.adapter.checkResources(r); err != nil {
		return nil, err
	}
	setLayouts, err := s.setLayouts(r)
	if err != nil {
		return nil, err
	}
	info := &vk.PipelineLayoutCreateInfo{SetLayoutCount: vk.Count(setLayouts), PSetLayouts: vk.First(setLayouts)}
	if len(r.Push) > 0 {
		info.PushConstantRangeCount, info.PPushConstantRanges = 1, &vk.PushConstantRange{StageFlags: r.Stages, Offset: r.PushOffset, Size: 4 * vk.Count(r.Push)}
	}
	l := &Layout{Resources: r}
	if l.handle, err = create(s, s.d.vk.CreatePipelineLayout, s.d.vk.DestroyPipelineLayout, info); err != nil || len(setLayouts) == 0 {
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

// setLayouts makes a layout for each set up to the last in use.
func (s *Scope) setLayouts(r Resources) ([]vk.DescriptorSetLayout, error) {
	var sets [][]vk.DescriptorSetLayoutBinding
	for _, b := range r.Bindings {
		for vk.Count(sets) <= b.Set {
			sets = append(sets, nil)
		}
		sets[b.Set] = append(sets[b.Set], vk.DescriptorSetLayoutBinding{
			Binding: b.Binding, DescriptorType: b.Type, DescriptorCount: vk.Count(b.Elements), StageFlags: cmp.Or(b.Stages, r.Stages),
		})
	}
	layouts := make([]vk.DescriptorSetLayout, len(sets))
	for i, bindings := range sets {
		info := &vk.DescriptorSetLayoutCreateInfo{BindingCount: vk.Count(bindings), PBindings: vk.First(bindings)}
		var err error
		if layouts[i], err = create(s, s.d.vk.CreateDescriptorSetLayout, s.d.vk.DestroyDescriptorSetLayout, info); err != nil {
			return nil, err
		}
	}
	return layouts, nil
}

func (s *Scope) allocateSets(layouts []vk.DescriptorSetLayout, bindings []Binding) ([]vk.DescriptorSet, error) {
	var sizes []vk.DescriptorPoolSize
	for _, b := range bindings {
		sizes = append(sizes, vk.DescriptorPoolSize{Type: b.Type, DescriptorCount: vk.Count(b.Elements)})
	}
	pool, err := create(s, s.d.vk.CreateDescriptorPool, s.d.vk.DestroyDescriptorPool,
		&vk.DescriptorPoolCreateInfo{MaxSets: vk.Count(layouts), PoolSizeCount: vk.Count(sizes), PPoolSizes: vk.First(sizes)})
	if err != nil {
		return nil, err
	}
	sets := make([]vk.DescriptorSet, len(layouts))
	info := &vk.DescriptorSetAllocateInfo{DescriptorPool: pool, DescriptorSetCount: vk.Count(layouts), PSetLayouts: vk.First(layouts)}
	return sets, s.d.vk.AllocateDescriptorSets(s.d.handle, info, vk.First(sets))
}

func (d *Device) writeBinding(set vk.DescriptorSet, b Binding) {
	n := vk.Count(b.Elements)
	buffers, images, views := make([]vk.DescriptorBufferInfo, n), make([]vk.DescriptorImageInfo, n), make([]vk.BufferView, n)
	for i, e := range b.Elements {
		if buffers[i].Range = cmp.Or(vk.DeviceSize(e.Size), vk.WholeSize); e.Buffer != nil {
			buffers[i].Buffer, buffers[i].Offset = e.Buffer.handle, vk.DeviceSize(e.Offset)
		}
		images[i], views[i] = vk.DescriptorImageInfo{Sampler: e.Sampler.handle, ImageView: e.View.image, ImageLayout: general}, e.View.buffer
	}
	d.vk.UpdateDescriptorSets(d.handle, []vk.WriteDescriptorSet{{
		DstSet: set, DstBinding: b.Binding, DescriptorType: b.Type,
		DescriptorCount: n, PBufferInfo: vk.First(buffers), PImageInfo: vk.First(images), PTexelBufferView: vk.First(views),
	}}, nil)
}

func (d *Device) bind(commands vk.CommandBuffer, point vk.PipelineBindPoint, pipeline vk.Pipeline, l *Layout) {
	d.vk.CmdBindPipeline(commands, point, pipeline)
	if len(l.sets) > 0 {
		d.vk.CmdBindDescriptorSets(commands, point, l.handle, 0, l.sets, nil)
	}
	if len(l.Push) > 0 {
		d.vk.CmdPushConstants(commands, l.handle, l.Stages, l.PushOffset, 4*vk.Count(l.Push), unsafe.Pointer(vk.First(l.Push)))
	}
}
