package vulkan

import (
	"context"
	"errors"
	"time"
	"unsafe"
)

type flagsInfo struct {
	header
	flags uint32
	// value is a command pool's queue family.
	value uint32
	// _ is the null inheritance of a command buffer's beginning.
	_ uintptr
}

type commandBufferAllocateInfo struct {
	header
	pool         handle
	level, count uint32
}

type queryPoolCreateInfo struct {
	header
	flags, queryType, count, statistics uint32
}

type submitInfo struct {
	header
	waits          cArray[handle]
	_              *uint32
	commandBuffers cArray[handle]
	signals        cArray[handle]
}

type memoryBarrier struct {
	header
	sourceStages, sourceAccess, targetStages, targetAccess uint64
}

type dependencyInfo struct {
	header
	flags, barrierCount uint32
	barriers            *memoryBarrier
	buffers             cArray[struct{}]
	images              cArray[imageBarrier]
}

const (
	stageHost        = 0x4000
	stageAllCommands = 0x10000
	memoryRead       = 0x8000
	memoryWrite      = 0x10000
)

func (d *Device) prepareQueue(family uint32) error {
	const resetCommandBuffers, timestamps = 2, 2
	pool, err := d.own.create("CommandPool", &(&flagsInfo{header: header{kind: 39}, flags: resetCommandBuffers, value: family}).header)
	if err != nil {
		return err
	}
	if d.fence, err = d.own.create("Fence", &(&flagsInfo{header: header{kind: 8}}).header); err != nil {
		return err
	}
	queries := &queryPoolCreateInfo{header: header{kind: 11}, queryType: timestamps, count: 2}
	if d.queries, err = d.own.create("QueryPool", &queries.header); err != nil {
		return err
	}
	info := commandBufferAllocateInfo{header: header{kind: 40}, pool: pool, count: 1}
	return d.check("vkAllocateCommandBuffers", d.handle, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&d.commandBuffer)))
}

// submit records commands, runs them, and waits until all later commands and
// the host can see their results. If ctx ends first, the device is abandoned.
func (d *Device) submit(ctx context.Context, record func(commandBuffer handle)) error {
	if d.abandoned != nil {
		return d.abandoned
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	const oneTime = 1
	begin := flagsInfo{header: header{kind: 42}, flags: oneTime}
	if err := d.check("vkBeginCommandBuffer", d.commandBuffer, uintptr(unsafe.Pointer(&begin))); err != nil {
		return err
	}
	record(d.commandBuffer)
	barrier := dependencyInfo{header: header{kind: 1000314003}, barrierCount: 1, barriers: &memoryBarrier{
		header{kind: 1000314000}, stageAllCommands, memoryWrite, stageAllCommands | stageHost, memoryRead | memoryWrite,
	}}
	d.call("vkCmdPipelineBarrier2", d.commandBuffer, uintptr(unsafe.Pointer(&barrier)))
	if err := d.check("vkEndCommandBuffer", d.commandBuffer); err != nil {
		return err
	}
	info := submitInfo{header: header{kind: 4}, commandBuffers: arrayOf([]handle{d.commandBuffer})}
	if d.abandoned = d.check("vkQueueSubmit", d.queue, 1, uintptr(unsafe.Pointer(&info)), d.fence); d.abandoned == nil {
		d.abandoned = d.wait(ctx)
	}
	return d.abandoned
}

func (d *Device) wait(ctx context.Context) error {
	const slice = 20 * time.Millisecond
	for ctx.Err() == nil {
		switch err := d.check("vkWaitForFences", d.handle, 1, uintptr(unsafe.Pointer(&d.fence)), 1, uintptr(slice)); {
		case err == nil:
			return d.check("vkResetFences", d.handle, 1, uintptr(unsafe.Pointer(&d.fence)))
		case !errors.Is(err, errTimeout):
			return err
		}
	}
	return context.Cause(ctx)
}

// submitTimed is like submit, and gives the time between two timestamps around
// the commands. It is zero if the queue has no timestamps.
func (d *Device) submitTimed(ctx context.Context, record func(commandBuffer handle)) (time.Duration, error) {
	if d.timestampBits == 0 {
		return 0, d.submit(ctx, record)
	}
	err := d.submit(ctx, func(commandBuffer handle) {
		d.call("vkCmdResetQueryPool", commandBuffer, d.queries, 0, 2)
		d.call("vkCmdWriteTimestamp2", commandBuffer, stageAllCommands, d.queries, 0)
		record(commandBuffer)
		d.call("vkCmdWriteTimestamp2", commandBuffer, stageAllCommands, d.queries, 1)
	})
	if err != nil {
		return 0, err
	}
	const wideAndWait = 1 | 2
	var stamps [2]uint64
	err = d.check("vkGetQueryPoolResults", d.handle, d.queries, 0, 2, unsafe.Sizeof(stamps), uintptr(unsafe.Pointer(&stamps)), 8, wideAndWait)
	ticks := (stamps[1] - stamps[0]) & (1<<d.timestampBits - 1)
	return time.Duration(float64(ticks) * float64(d.adapter.Limits.TimestampPeriod)), err
}
