package vulkan

import (
	"context"
	"errors"
	"time"
	"unsafe"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

const (
	allCommands = vk.PipelineStage2AllCommandsBit
	allAccess   = vk.Access2MemoryReadBit | vk.Access2MemoryWriteBit
)

func (d *Device) prepareQueue(family uint32) error {
	pool, err := create(d.own, d.vk.CreateCommandPool, d.vk.DestroyCommandPool,
		&vk.CommandPoolCreateInfo{Flags: vk.CommandPoolCreateResetCommandBufferBit, QueueFamilyIndex: family})
	if err != nil {
		return err
	}
	if d.fence, err = create(d.own, d.vk.CreateFence, d.vk.DestroyFence, &vk.FenceCreateInfo{}); err != nil {
		return err
	}
	queries := &vk.QueryPoolCreateInfo{QueryType: vk.QueryTypeTimestamp, QueryCount: 2}
	if d.queries, err = create(d.own, d.vk.CreateQueryPool, d.vk.DestroyQueryPool, queries); err != nil {
		return err
	}
	return d.vk.AllocateCommandBuffers(d.handle, &vk.CommandBufferAllocateInfo{CommandPool: pool, CommandBufferCount: 1}, &d.commandBuffer)
}

// submit records commands, runs them, and waits until all later commands and
// the host can see their results. If ctx ends first, the device is abandoned.
// Nothing runs if the validation layer has objected to it or to anything before.
func (d *Device) submit(ctx context.Context, record func(vk.CommandBuffer)) error {
	if d.abandoned != nil {
		return d.abandoned
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := d.vk.BeginCommandBuffer(d.commandBuffer, &vk.CommandBufferBeginInfo{Flags: vk.CommandBufferUsageOneTimeSubmitBit}); err != nil {
		return err
	}
	record(d.commandBuffer)
	d.vk.CmdPipelineBarrier2(d.commandBuffer, &vk.DependencyInfo{MemoryBarrierCount: 1, PMemoryBarriers: &vk.MemoryBarrier2{
		SrcStageMask: allCommands, SrcAccessMask: vk.Access2MemoryWriteBit,
		DstStageMask: allCommands | vk.PipelineStage2HostBit, DstAccessMask: allAccess,
	}})
	if err := errors.Join(d.vk.EndCommandBuffer(d.commandBuffer), d.adapter.instance.Misuse()); err != nil {
		return err
	}
	if d.abandoned = d.queueSubmit([]vk.SubmitInfo{{CommandBufferCount: 1, PCommandBuffers: &d.commandBuffer}}, d.fence); d.abandoned == nil {
		d.abandoned = d.wait(ctx)
	}
	return errors.Join(d.abandoned, d.adapter.instance.Misuse())
}

func (d *Device) queueSubmit(work []vk.SubmitInfo, fence vk.Fence) error {
	d.queueMu.Lock()
	defer d.queueMu.Unlock()
	return d.vk.QueueSubmit(d.queue, work, fence)
}

func (d *Device) wait(ctx context.Context) error {
	const slice = 20 * time.Millisecond
	fences := []vk.Fence{d.fence}
	for ctx.Err() == nil {
		switch err := d.vk.WaitForFences(d.handle, fences, vk.True, uint64(slice)); {
		case err == nil:
			return d.vk.ResetFences(d.handle, fences)
		case !errors.Is(err, vk.Timeout):
			return err
		}
	}
	return context.Cause(ctx)
}

// submitTimed is like submit, and gives the time between two timestamps around
// the commands. It is zero if the queue has no timestamps.
func (d *Device) submitTimed(ctx context.Context, record func(vk.CommandBuffer)) (time.Duration, error) {
	if d.timestampBits == 0 {
		return 0, d.submit(ctx, record)
	}
	err := d.submit(ctx, func(commands vk.CommandBuffer) {
		d.vk.CmdResetQueryPool(commands, d.queries, 0, 2)
		d.vk.CmdWriteTimestamp2(commands, allCommands, d.queries, 0)
		record(commands)
		d.vk.CmdWriteTimestamp2(commands, allCommands, d.queries, 1)
	})
	if err != nil {
		return 0, err
	}
	var stamps [2]uint64
	err = d.vk.GetQueryPoolResults(d.handle, d.queries, 0, 2, unsafe.Sizeof(stamps), unsafe.Pointer(&stamps), 8, vk.QueryResult64Bit|vk.QueryResultWaitBit)
	ticks := (stamps[1] - stamps[0]) & (1<<d.timestampBits - 1)
	return time.Duration(float64(ticks) * float64(d.adapter.Limits.TimestampPeriod)), err
}
