package vulkan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// A bound is a count of something, with the device's limit for it.
type bound struct {
	what  string
	count uint64
	limit uint32
}

func within(bounds ...bound) error {
	for _, b := range bounds {
		if b.count > uint64(b.limit) {
			return fmt.Errorf("%d %s are over the device's limit of %d", b.count, b.what, b.limit)
		}
	}
	return nil
}

// checkResources holds all stages together to the limits of one.
func (a *Adapter) checkResources(r Resources) error {
	limits := &a.Limits
	if end := uint64(r.PushOffset) + 4*uint64(len(r.Push)); end > uint64(limits.MaxPushConstantsSize) {
		return fmt.Errorf("push constants end at byte %d, past the device's limit of %d", end, limits.MaxPushConstantsSize)
	}
	n, all := map[DescriptorType]uint64{}, uint64(0)
	for _, b := range r.Bindings {
		if b.Set >= limits.MaxBoundDescriptorSets {
			return fmt.Errorf("descriptor set %d is past the device's limit of %d sets", b.Set, limits.MaxBoundDescriptorSets)
		}
		for _, e := range b.Elements {
			if err := a.checkElement(b.Type, e); err != nil {
				return fmt.Errorf("binding %d of set %d: %w", b.Binding, b.Set, err)
			}
			n[b.Type]++
			all++
		}
	}
	return within(
		bound{"samplers", n[SamplerOnly] + n[CombinedImageSampler], limits.MaxPerStageDescriptorSamplers},
		bound{"sampled images", n[SampledImage] + n[CombinedImageSampler] + n[UniformTexelBuffer], limits.MaxPerStageDescriptorSampledImages},
		bound{"storage images", n[StorageImage] + n[StorageTexelBuffer], limits.MaxPerStageDescriptorStorageImages},
		bound{"uniform buffers", n[UniformBuffer], limits.MaxPerStageDescriptorUniformBuffers},
		bound{"storage buffers", n[StorageBuffer], limits.MaxPerStageDescriptorStorageBuffers},
		bound{"images and buffers", all - n[SamplerOnly], limits.MaxPerStageResources},
	)
}

func (a *Adapter) checkElement(t DescriptorType, e Element) error {
	if e.Buffer == nil {
		return a.require("an empty descriptor", need{feature: "nullDescriptor", condition: t != SamplerOnly && e.View == View{}})
	}
	alignment, most := a.Limits.MinStorageBufferOffsetAlignment, a.Limits.MaxStorageBufferRange
	if t == UniformBuffer {
		alignment, most = a.Limits.MinUniformBufferOffsetAlignment, a.Limits.MaxUniformBufferRange
	}
	if e.Offset%uint64(alignment) != 0 {
		return fmt.Errorf("the device binds a buffer only at a multiple of %d bytes, not at %#x", alignment, e.Offset)
	}
	return within(bound{"bytes in a bound buffer", cmp.Or(e.Size, e.Buffer.size-e.Offset), most})
}

func (d *Device) checkVertices(g *Graphics) error {
	a := d.adapter
	switch {
	case !d.graphics:
		return errors.New("the device cannot draw")
	case g.Mesh && !a.Has("meshShader"):
		return errors.New("the device has no mesh shaders")
	}
	_, geometry := g.Between[GeometryStage]
	if err := a.require("the draw", need{feature: "tessellationShader", condition: g.PatchPoints != 0}, need{feature: "geometryShader", condition: geometry},
		need{feature: "triangleFans", condition: g.Topology == vk.PrimitiveTopologyTriangleFan, subset: true}); err != nil {
		return err
	}
	for _, b := range g.VertexBuffers {
		if step := a.Portability.MinVertexInputBindingStrideAlignment; step != 0 && (b.Stride < step || b.Stride%step != 0) {
			return fmt.Errorf("a vertex stride is %d, but the device needs a multiple of %d", b.Stride, step)
		}
		for _, in := range b.Attributes {
			if d.formatFeatures(in.Format).BufferFeatures&vk.FormatFeatureVertexBufferBit == 0 {
				return fmt.Errorf("the device has no vertex format %s", in.Format.Name)
			}
			err := cmp.Or(
				within(
					bound{"vertex inputs", uint64(in.Location) + 1, a.Limits.MaxVertexInputAttributes},
					bound{"bytes before a vertex input", uint64(in.Offset), a.Limits.MaxVertexInputAttributeOffset},
					bound{"bytes between vertices", uint64(b.Stride), a.Limits.MaxVertexInputBindingStride},
				),
				a.require("a vertex input", need{feature: "vertexAttributeAccessBeyondStride", condition: in.Offset+in.Format.Bytes > b.Stride, subset: true}),
			)
			if err != nil {
				return err
			}
		}
	}
	return within(bound{"vertex buffers", uint64(len(g.VertexBuffers)), a.Limits.MaxVertexInputBindings})
}

func (d *Device) checkRaster(r *Raster) error {
	limits := &d.adapter.Limits
	if most := [3]uint32{limits.MaxFramebufferWidth, limits.MaxFramebufferHeight, limits.MaxFramebufferLayers}; r.Width > most[0] || r.Height > most[1] || r.Layers > most[2] {
		return fmt.Errorf("%d x %d pixels in %d layers are over the device's limit of %v", r.Width, r.Height, r.Layers, most)
	}
	for _, v := range r.Viewports {
		most, reach := limits.MaxViewportDimensions, limits.ViewportBoundsRange
		if v.Width > float32(most[0]) || max(v.Height, -v.Height) > float32(most[1]) ||
			min(v.X, v.Y, v.Y+v.Height) < reach[0] || max(v.X+v.Width, v.Y, v.Y+v.Height) > reach[1] {
			return fmt.Errorf("the viewport of %g x %g at %g, %g is over the device's limit of %v, or outside %v", v.Width, v.Height, v.X, v.Y, most, reach)
		}
	}
	for _, t := range r.Targets {
		if t.Image != nil && t.Blend != (Blend{}) && d.formatFeatures(t.Image.Format).OptimalTilingFeatures&vk.FormatFeatureColorAttachmentBlendBit == 0 {
			return fmt.Errorf("the device cannot blend into %s", t.Image.Format.Name)
		}
	}
	unlikeFirst := func(t ColourTarget) bool { return t.blendState() != r.Targets[0].blendState() }
	return cmp.Or(
		within(bound{"viewports", uint64(len(r.Viewports)), limits.MaxViewports}, bound{"colour targets", uint64(len(r.Targets)), limits.MaxColorAttachments}),
		d.adapter.require("the draw",
			need{feature: "sampleRateShading", condition: r.PerSample},
			need{feature: "independentBlend", condition: slices.ContainsFunc(r.Targets, unlikeFirst)},
			need{feature: "dualSrcBlend", condition: slices.ContainsFunc(r.Targets, func(t ColourTarget) bool { return t.Blend == DualSource })},
		),
	)
}
