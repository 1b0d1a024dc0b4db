package vulkan

import (
	"context"
	"fmt"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// No copy command reaches single samples, so a shader moves their bits between
// a multisampled image and an array that has a layer for each sample.

func (m *Image) writeSamples(ctx context.Context, s *Scope, data []byte) error {
	if m.Format.Depth() {
		return fmt.Errorf("the samples of a %s image cannot be given", m.Format.Name)
	}
	planes, err := s.newPlanes(ctx, m.Shape, Sampled)
	if err != nil {
		return err
	}
	if err := planes.Write(ctx, data); err != nil {
		return err
	}
	raw, err := m.rawTwin(ctx, s, Storage)
	if err != nil {
		return err
	}
	if err := s.moveSamples(ctx, planes, raw, colourAspect); err != nil {
		return err
	}
	return raw.copyTo(ctx, m)
}

// readSamples reads an aspect, whose texels have the given shape.
func (m *Image) readSamples(ctx context.Context, s *Scope, shape texel.Shape, a vk.ImageAspectFlags) ([]byte, error) {
	planes, err := s.newPlanes(ctx, shape, Storage)
	if err != nil {
		return nil, err
	}
	source := m
	if a == colourAspect {
		if source, err = m.rawTwin(ctx, s, Sampled); err == nil {
			err = m.copyTo(ctx, source)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := s.moveSamples(ctx, source, planes, a); err != nil {
		return nil, err
	}
	return planes.Read(ctx)
}

func (s *Scope) newPlanes(ctx context.Context, shape texel.Shape, usage Usage) (*Image, error) {
	if shape.Format.Depth() {
		shape.Format, _ = shape.Format.As(shape.Format.Number)
	} else {
		shape.Format, _ = shape.Format.Raw()
	}
	shape.Dimension, shape.Layers, shape.Samples = texel.Array2D, shape.Layers*shape.Samples, 1
	return s.NewImage(ctx, shape, usage)
}

func (m *Image) rawTwin(ctx context.Context, s *Scope, usage Usage) (*Image, error) {
	shape := m.Shape
	shape.Format, _ = shape.Format.Raw()
	return s.NewImage(ctx, shape, usage)
}

func (m *Image) copyTo(ctx context.Context, target *Image) error {
	all := vk.ImageSubresourceLayers{AspectMask: colourAspect, LayerCount: m.Layers}
	region := vk.ImageCopy{SrcSubresource: all, DstSubresource: all, Extent: extent(m.Size)}
	return m.s.d.submit(ctx, func(commands vk.CommandBuffer) {
		m.s.d.vk.CmdCopyImage(commands, m.handle, general, target.handle, general, []vk.ImageCopy{region})
	})
}

func (s *Scope) moveSamples(ctx context.Context, source, target *Image, a vk.ImageAspectFlags) error {
	from, err := source.view(s, Window{Dimension: texel.Array2D, Levels: 1, Layers: source.Layers}, a)
	if err != nil {
		return err
	}
	to, err := target.view(s, Window{Dimension: texel.Array2D, Levels: 1, Layers: target.Layers}, colourAspect)
	if err != nil {
		return err
	}
	words, err := sampleMover(source.Samples, target.Samples, a == depthAspect)
	if err != nil {
		return err
	}
	layout, err := s.NewLayout(Resources{Stages: ComputeStage, Bindings: []Binding{
		{Binding: 0, Type: SampledImage, Elements: []Element{{View: from}}},
		{Binding: 1, Type: StorageImage, Elements: []Element{{View: to}}},
	}})
	if err != nil {
		return err
	}
	pipeline, _, err := s.NewComputePipeline(ctx, Shader{Words: words, EntryPoint: "main"}, layout)
	if err != nil {
		return err
	}
	_, err = pipeline.Dispatch(ctx, [3]uint32{source.Size[0], source.Size[1], source.Layers * source.Samples})
	return err
}

// sampleMover makes a shader in which each workgroup moves one sample.
func sampleMover(sourceSamples, targetSamples uint32, floats bool) ([]uint32, error) {
	b := spirv.NewBuilder(spirv.Version16)
	b.MemoryModel(spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)
	main := b.Function(b.TypeVoid(), spirv.FunctionControlNone, b.TypeFunction(b.TypeVoid()))
	b.EntryPoint(spirv.ExecutionModelGLCompute, main, "main")
	b.ExecutionMode(main, spirv.ExecutionModeLocalSize(1, 1, 1))
	b.Label()

	u32 := b.TypeInt(32, 0)
	point, number := b.TypeVector(u32, 3), u32
	if floats {
		number = b.TypeFloat(32)
	}
	group := b.Variable(b.TypePointer(spirv.StorageClassInput, point), spirv.StorageClassInput)
	b.Decorate(group, spirv.DecorationBuiltIn(spirv.BuiltInWorkgroupId))
	id := b.Load(point, group)
	x, y, plane := b.CompositeExtract(u32, id, 0), b.CompositeExtract(u32, id, 1), b.CompositeExtract(u32, id, 2)
	place := func(binding, samples uint32) (image, at spirv.Value, sample spirv.ImageOperands) {
		const class = spirv.StorageClassUniformConstant
		t := b.TypeImage(number, spirv.Dim2D, 0, 1, uint32(vk.Bool(samples > 1)), binding+1, spirv.ImageFormatUnknown)
		variable := b.Variable(b.TypePointer(class, t), class)
		b.Decorate(variable, spirv.DecorationDescriptorSet(0))
		b.Decorate(variable, spirv.DecorationBinding(binding))
		if samples > 1 {
			sample = sample.Sample(b.UMod(u32, plane, b.ConstU32(samples)))
		}
		return b.Load(t, variable), b.CompositeConstruct(point, x, y, b.UDiv(u32, plane, b.ConstU32(samples))), sample
	}
	source, from, sourceSample := place(0, sourceSamples)
	target, to, targetSample := place(1, targetSamples)
	b.ImageWrite(target, to, b.ImageFetch(b.TypeVector(number, 4), source, from, sourceSample), targetSample)
	b.Capability(spirv.CapabilityStorageImageWriteWithoutFormat)
	b.Return()
	b.FunctionEnd()
	return b.Finish()
}
