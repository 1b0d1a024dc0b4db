package vulkan

import (
	"context"
	"fmt"
	"math"
	"time"
	"unsafe"

	"github.com/wavelift/wavelift/validate/internal/texel"
)

// Draw is one draw call.
type Draw struct {
	// Groups is the number of workgroups of a mesh pipeline, which ignores the other fields.
	Groups [3]uint32
	// Count is the number of vertices or of indices.
	Count, Instances uint32
	// FirstVertex is added to each index, if there are indices.
	FirstVertex, FirstInstance uint32
	// Indices, if not nil, holds 32-bit indices.
	Indices *Buffer
}

type renderingAttachment struct {
	header
	view        handle
	layout      uint32
	_           uint32 // resolve mode
	_           handle
	_           uint32
	load, store uint32
	clear       [4]uint32
}

type renderingInfo struct {
	header
	flags                   uint32
	area                    rectangle
	layers, viewMask, count uint32
	colours, depth, stencil *renderingAttachment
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
	var words [4]uint32
	for i := range words {
		if words[i] = math.Float32bits(float32(v[i])); m.Format.Number.Integer() {
			words[i] = uint32(int64(v[i]))
		}
	}
	command := "vkCmdClearColorImage"
	if m.Format.Depth() {
		command, words[1] = "vkCmdClearDepthStencilImage", 0
	}
	all := subresourceRange{m.aspects(), 0, m.Levels, 0, m.Layers}
	return m, m.s.d.submit(ctx, func(commandBuffer handle) {
		m.s.d.call(command, commandBuffer, m.handle, layoutGeneral, uintptr(unsafe.Pointer(&words)), 1, uintptr(unsafe.Pointer(&all)))
	})
}

// Draw draws over what the targets hold, and gives the time on the device's clock.
func (p *GraphicsPipeline) Draw(ctx context.Context, call Draw) (time.Duration, error) {
	info, err := p.rendering()
	if err != nil {
		return 0, err
	}
	const graphics bindPoint = 0
	d := p.s.d
	return d.submitTimed(ctx, func(commandBuffer handle) {
		d.call("vkCmdBeginRendering", commandBuffer, uintptr(unsafe.Pointer(info)))
		d.bind(commandBuffer, graphics, p.handle, p.layout)
		for i, b := range p.VertexBuffers {
			d.call("vkCmdBindVertexBuffers", commandBuffer, uintptr(i), 1, uintptr(unsafe.Pointer(&b.Buffer.handle)), uintptr(unsafe.Pointer(new(uint64))))
		}
		switch {
		case p.Mesh:
			d.call("vkCmdDrawMeshTasksEXT", commandBuffer, uintptr(call.Groups[0]), uintptr(call.Groups[1]), uintptr(call.Groups[2]))
		case call.Indices != nil:
			const words = 1
			d.call("vkCmdBindIndexBuffer", commandBuffer, call.Indices.handle, 0, words)
			d.call("vkCmdDrawIndexed", commandBuffer, uintptr(call.Count), uintptr(call.Instances), 0, uintptr(call.FirstVertex), uintptr(call.FirstInstance))
		default:
			d.call("vkCmdDraw", commandBuffer, uintptr(call.Count), uintptr(call.Instances), uintptr(call.FirstVertex), uintptr(call.FirstInstance))
		}
		d.call("vkCmdEndRendering", commandBuffer)
	})
}

func (p *GraphicsPipeline) rendering() (*renderingInfo, error) {
	images := make([]*Image, 0, len(p.Targets)+1)
	for _, t := range p.Targets {
		images = append(images, t.Image)
	}
	attachments := make([]renderingAttachment, len(p.Targets)+1)
	for i, m := range append(images, p.Depth) {
		attachments[i] = renderingAttachment{header: header{kind: 1000044001}, layout: layoutGeneral}
		if m != nil {
			view, err := m.view(p.s, m.Whole(), m.aspects())
			if err != nil {
				return nil, err
			}
			attachments[i].view = view.handle
		}
	}
	info := &renderingInfo{
		header: header{kind: 1000044000}, area: rectangle{0, 0, p.Width, p.Height}, layers: p.Layers,
		count: uint32(len(p.Targets)), colours: &attachments[0], depth: &attachments[len(p.Targets)],
	}
	if p.Depth != nil && p.Depth.Format.Stencil() {
		info.stencil = info.depth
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
	add := func(name string, m *Image, f texel.Format, a aspect) {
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
