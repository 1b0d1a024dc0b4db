package vulkan

import (
	"context"
	"time"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Pass is a dispatch or a draw, with one of the two pipelines.
type Pass struct {
	Compute  *ComputePipeline
	Graphics *GraphicsPipeline
	Draw
}

// Run runs passes in order, each of which sees all that those before it wrote. It gives their time on the device's clock.
func (s *Scope) Run(ctx context.Context, passes ...Pass) (time.Duration, error) {
	renderings := make([]*vk.RenderingInfo, len(passes))
	for i, p := range passes {
		var err error
		if p.Graphics == nil {
			continue
		}
		if renderings[i], err = p.Graphics.rendering(); err != nil {
			return 0, err
		}
	}
	d := s.d
	return d.submitTimed(ctx, func(commands vk.CommandBuffer) {
		for i, p := range passes {
			if i > 0 {
				d.vk.CmdPipelineBarrier2(commands, &vk.DependencyInfo{MemoryBarrierCount: 1, PMemoryBarriers: &vk.MemoryBarrier2{
					SrcStageMask: allCommands, SrcAccessMask: vk.Access2MemoryWriteBit, DstStageMask: allCommands, DstAccessMask: allAccess,
				}})
			}
			if p.Graphics != nil {
				d.vk.CmdBeginRendering(commands, renderings[i])
				p.Graphics.record(commands, &p.Draw)
				d.vk.CmdEndRendering(commands)
				continue
			}
			if d.bind(commands, vk.PipelineBindPointCompute, p.Compute.handle, p.Compute.layout); p.Indirect != nil {
				d.vk.CmdDispatchIndirect(commands, p.Indirect.handle, vk.DeviceSize(p.IndirectOffset))
			} else {
				d.vk.CmdDispatch(commands, p.Groups[0], p.Groups[1], p.Groups[2])
			}
		}
	})
}

func (p *GraphicsPipeline) record(commands vk.CommandBuffer, call *Draw) {
	d := p.s.d
	d.bind(commands, vk.PipelineBindPointGraphics, p.handle, p.layout)
	for i, b := range p.VertexBuffers {
		d.vk.CmdBindVertexBuffers(commands, uint32(i), 1, &b.Buffer.handle, new(vk.DeviceSize))
	}
	if call.Indices != nil {
		d.vk.CmdBindIndexBuffer(commands, call.Indices.handle, vk.DeviceSize(call.IndexOffset), vk.IndexTypeUINT32)
	}
	switch indirect, offset := call.Indirect != nil, vk.DeviceSize(call.IndirectOffset); {
	case p.Mesh && indirect:
		d.vk.CmdDrawMeshTasksIndirectEXT(commands, call.Indirect.handle, offset, 1, 0)
	case p.Mesh:
		d.vk.CmdDrawMeshTasksEXT(commands, call.Groups[0], call.Groups[1], call.Groups[2])
	case call.Indices != nil && indirect:
		d.vk.CmdDrawIndexedIndirect(commands, call.Indirect.handle, offset, 1, 0)
	case call.Indices != nil:
		d.vk.CmdDrawIndexed(commands, call.Count, call.Instances, 0, int32(call.FirstVertex), call.FirstInstance)
	case indirect:
		d.vk.CmdDrawIndirect(commands, call.Indirect.handle, offset, 1, 0)
	default:
		d.vk.CmdDraw(commands, call.Count, call.Instances, call.FirstVertex, call.FirstInstance)
	}
}
