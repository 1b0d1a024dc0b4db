package vulkan

import (
	"context"
	"time"
	"unsafe"
)

// ComputePipeline is a compute shader with its resources.
type ComputePipeline struct {
	d      *Device
	handle handle
	layout *Layout
}

type computePipelineCreateInfo struct {
	header
	flags  uint32
	stage  stageCreateInfo
	layout handle
	_      handle
	_      int32
}

// NewComputePipeline compiles a shader completely, and says how long the driver took.
func (s *Scope) NewComputePipeline(ctx context.Context, shader Shader, layout *Layout) (*ComputePipeline, time.Duration, error) {
	start := time.Now()
	stage, err := s.newStage(ComputeStage, shader)
	if err != nil {
		return nil, 0, err
	}
	p := &ComputePipeline{d: s.d, layout: layout}
	info := computePipelineCreateInfo{header: header{kind: 29}, stage: stage, layout: layout.handle}
	if err := s.d.check("vkCreateComputePipelines", s.d.handle, 0, 1, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&p.handle))); err != nil {
		return nil, 0, err
	}
	s.objects = append(s.objects, object{"vkDestroyPipeline", p.handle})
	// Lavapipe makes machine code at the first dispatch, even an empty one.
	if s.d.adapter.Lavapipe {
		_, err = p.Dispatch(ctx, [3]uint32{0, 1, 1})
	}
	return p, time.Since(start), err
}

// Dispatch runs the pipeline over some workgroups, and gives the time on the device's clock.
func (p *ComputePipeline) Dispatch(ctx context.Context, groups [3]uint32) (time.Duration, error) {
	const compute bindPoint = 1
	return p.d.submitTimed(ctx, func(commandBuffer handle) {
		p.d.bind(commandBuffer, compute, p.handle, p.layout)
		p.d.call("vkCmdDispatch", commandBuffer, uintptr(groups[0]), uintptr(groups[1]), uintptr(groups[2]))
	})
}
