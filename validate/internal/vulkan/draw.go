package vulkan

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Draw is one draw call.
type Draw struct {
	// Groups is the number of workgroups of a compute or mesh pipeline, which ignores the counts below.
	Groups [3]uint32
	// Count is the number of vertices or of indices.
	Count, Instances uint32
	// FirstVertex is added to each index, if there are indices.
	FirstVertex, FirstInstance uint32
	// Indices, if not nil, holds 32-bit indices from byte IndexOffset on.
	Indices     *Buffer
	IndexOffset uint64
	// Indirect, if not nil, holds the counts at IndirectOffset.
	Indirect       *Buffer
	IndirectOffset uint64
}

// NewTarget makes a target filled with a colour, or with the depth in red and a stencil of zero.
func (s *Scope) NewTarget(ctx context.Context, shape texel.Shape, v texel.Value) (*Image, error) {
	usage := Target
	if shape.Samples > 1 && shape.Format.Depth() {
		usage |= Sampled
	}
	m, err := s.NewImage(ctx, shape, usage)
	if err != nil {
		return nil, err
	}
	var colour vk.ClearColorValue
	for i := range colour {
		if colour[i] = math.Float32bits(float32(v[i])); m.Format.Number.Integer() {
			colour[i] = uint32(int64(v[i]))
		}
	}
	all := []vk.ImageSubresourceRange{m.subresources()}
	return m, s.d.submit(ctx, func(commands vk.CommandBuffer) {
		if m.Format.Depth() {
			s.d.vk.CmdClearDepthStencilImage(commands, m.handle, general, &vk.ClearDepthStencilValue{Depth: float32(v[0])}, all)
		} else {
			s.d.vk.CmdClearColorImage(commands, m.handle, general, &colour, all)
		}
	})
}

// Draw draws over what the targets hold, and gives the time on the device's clock.
func (p *GraphicsPipeline) Draw(ctx context.Context, call Draw) (time.Duration, error) {
	return p.s.Run(ctx, Pass{Graphics: p, Draw: call})
}

func (p *GraphicsPipeline) rendering() (*vk.RenderingInfo, error) {
	images := make([]*Image, 0, len(p.Targets)+1)
	for _, t := range p.Targets {
		images = append(images, t.Image)
	}
	attachments := make([]vk.RenderingAttachmentInfo, len(p.Targets)+1)
	for i, m := range append(images, p.Depth) {
		attachments[i] = vk.RenderingAttachmentInfo{ImageLayout: general, LoadOp: vk.AttachmentLoadOpLoad, StoreOp: vk.AttachmentStoreOpStore}
		if m != nil {
			view, err := m.view(p.s, m.Whole(), m.aspects())
			if err != nil {
				return nil, err
			}
			attachments[i].ImageView = view.image
		}
	}
	info := &vk.RenderingInfo{
		RenderArea: p.area(), LayerCount: p.Layers,
		ColorAttachmentCount: vk.Count(p.Targets), PColorAttachments: &attachments[0], PDepthAttachment: &attachments[len(p.Targets)],
	}
	if p.Depth != nil && p.Depth.Format.Stencil() {
		info.PStencilAttachment = info.PDepthAttachment
	}
	return info, nil
}

// Plane is the content of a target, or of its stencil part.
type Plane struct {
	// Name is "target" and a number, "depth" or "stencil".
	Name string
	texel.Shape
	Data []byte
}

// Read gives the content of all targets.
func (r *Raster) Read(ctx context.Context) (planes []Plane, err error) {
	add := func(name string, m *Image, f texel.Format, a vk.ImageAspectFlags) {
		if p := (Plane{Name: name, Shape: m.Shape}); err == nil {
			p.Format = f
			p.Data, err = m.read(ctx, p.Shape, a)
			planes = append(planes, p)
		}
	}
	for i, t := range r.Targets {
		if t.Image != nil {
			add(fmt.Sprint("target", i), t.Image, t.Image.Format, colourAspect)
		}
	}
	if r.Depth != nil {
		add("depth", r.Depth, r.Depth.Format, depthAspect)
		if r.Depth.Format.Stencil() {
			add("stencil", r.Depth, texel.Known("R8_UINT"), stencilAspect)
		}
	}
	return planes, err
}
