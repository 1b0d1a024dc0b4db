package vulkan

import (
	"context"
	"time"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// ComputePipeline is a compute shader with its resources.
type ComputePipeline struct {
	d      *Device
	handle vk.Pipeline
	layout *Layout
}

// NewComputePipeline compiles a shader completely, and says how long the driver took.
func (s *Scope) NewComputePipeline(ctx context.Context, shader Shader, layout *Layout) (*ComputePipeline, time.Duration, error) {
	start := time.Now()
	stage, err := s.newStage(ComputeStage, shader)
	if err != nil {
		return nil, 0, err
	}
	p := &ComputePipeline{d: s.d, layout: layout}
	if p.handle, err = createPipeline(s, s.d.vk.CreateComputePipelines, &vk.ComputePipelineCreateInfo{Stage: stage, Layout: layout.handle}); err != nil {
		return nil, 0, err
	}
	// Lavapipe makes machine code at the first dispatch, even an empty one.
	if s.d.adapter.DriverID == vk.DriverIdMESALlvmpipe {
		_, err = p.Dispatch(ctx, [3]uint32{0, 1, 1})
	}
	return p, time.Since(start), err
}

// Dispatch runs the pipeline over some workgroups, and gives the time on the device's clock.
func (p *ComputePipeline) Dispatch(ctx context.Context, groups [3]uint32) (time.Duration, error) {
	return p.d.submitTimed(ctx, func(commands vk.CommandBuffer) {
		p.d.bind(commands, vk.PipelineBindPointCompute, p.handle, p.layout)
		p.d.vk.CmdDispatch(commands, groups[0], groups[1], groups[2])
	})
}
