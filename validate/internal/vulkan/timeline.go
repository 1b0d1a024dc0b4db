package vulkan

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"
	"unsafe"

	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// Tick numbers the batches of a [Timeline], from 1.
type Tick uint64

// Timeline runs commands in order, without waiting for them. Each sees all that those before it wrote.
// They are recorded into an open batch, which [Timeline.Submit] hands to the device.
// Only [Timeline.Await] is safe for concurrent use.
type Timeline struct {
	// Submitted is the last batch that the device was given, and Finished the last that is known to be done.
	Submitted, Finished Tick
	// Recorded counts the commands of the open batch.
	Recorded int

	d             *Device
	scope         *Scope
	pool          vk.CommandPool
	semaphore     vk.Semaphore
	open          *batch
	flying, spare []*batch
	bound         *ComputePipeline
	// between orders a command after the last, and toHost shows a batch's results to the host.
	between, toHost *vk.DependencyInfo
	// err is the first failure. Nothing is recorded after it.
	err error
}

type batch struct {
	commands vk.CommandBuffer
	query    vk.QueryPool
	// copied, if not nil, receives the query's result, which the host then finds in reading.
	copied  *Buffer
	reading []byte
	// stamp, if not nil, is where the time of the batch's end goes.
	stamp  *Timestamp
	tick   uint64
	begin  vk.CommandBufferBeginInfo
	submit [1]vk.SubmitInfo
}

// Timestamp is a reading of the device's clock.
type Timestamp uint64

// Region is a run of bytes to copy.
type Region = vk.BufferCopy

// NewRegion gives the run of size bytes between two offsets.
func NewRegion(to, from, size uint64) Region {
	return Region{DstOffset: vk.DeviceSize(to), SrcOffset: vk.DeviceSize(from), Size: vk.DeviceSize(size)}
}

// MaxUpdate is the most bytes that one [Timeline.Update] takes.
const MaxUpdate = 64 << 10

// NewTimeline makes a timeline, which must be idle when the scope is released.
func (s *Scope) NewTimeline() (t *Timeline, err error) {
	const working = vk.PipelineStage2ComputeShaderBit | vk.PipelineStage2AllTransferBit
	barrier := func(to vk.PipelineStageFlags2) *vk.DependencyInfo {
		return &vk.DependencyInfo{MemoryBarrierCount: 1, PMemoryBarriers: &vk.MemoryBarrier2{
			SrcStageMask: working, SrcAccessMask: vk.Access2MemoryWriteBit, DstStageMask: to, DstAccessMask: allAccess,
		}}
	}
	d := s.d
	t = &Timeline{d: d, scope: s, between: barrier(working), toHost: barrier(working | vk.PipelineStage2HostBit)}
	pool := &vk.CommandPoolCreateInfo{Flags: vk.CommandPoolCreateResetCommandBufferBit, QueueFamilyIndex: d.family}
	if t.pool, err = create(s, d.vk.CreateCommandPool, d.vk.DestroyCommandPool, pool); err != nil {
		return nil, err
	}
	semaphore := new(vk.SemaphoreCreateInfo)
	semaphore.Extend(&vk.SemaphoreTypeCreateInfo{SemaphoreType: vk.SemaphoreTypeTimeline})
	t.semaphore, err = create(s, d.vk.CreateSemaphore, d.vk.DestroySemaphore, semaphore)
	return t, err
}

// End is the batch with which all that has been recorded is done.
func (t *Timeline) End() Tick {
	if t.open != nil {
		return t.Submitted + 1
	}
	return t.Submitted
}

// Err gives the failure after which the timeline is of no more use, or nil.
func (t *Timeline) Err() error { return t.err }

func (t *Timeline) newBatch() (*batch, error) {
	if n := len(t.spare); n > 0 {
		b := t.spare[n-1]
		t.spare = t.spare[:n-1]
		return b, nil
	}
	b := &batch{begin: vk.CommandBufferBeginInfo{Flags: vk.CommandBufferUsageOneTimeSubmitBit}}
	b.submit[0] = vk.SubmitInfo{CommandBufferCount: 1, PCommandBuffers: &b.commands, SignalSemaphoreCount: 1, PSignalSemaphores: &t.semaphore}
	b.submit[0].Extend(&vk.TimelineSemaphoreSubmitInfo{SignalSemaphoreValueCount: 1, PSignalSemaphoreValues: &b.tick})
	return b, t.d.vk.AllocateCommandBuffers(t.d.handle, &vk.CommandBufferAllocateInfo{CommandPool: t.pool, CommandBufferCount: 1}, &b.commands)
}

// next makes room for a command, and reports whether it may be recorded.
func (t *Timeline) next() bool {
	switch {
	case t.err != nil:
	case t.open != nil:
		t.d.vk.CmdPipelineBarrier2(t.open.commands, t.between)
	default:
		if t.open, t.err = t.newBatch(); t.err == nil {
			t.err = t.d.vk.BeginCommandBuffer(t.open.commands, &t.open.begin)
		}
	}
	t.Recorded++
	return t.err == nil
}

// Copy copies regions, none of which may overlap another.
func (t *Timeline) Copy(to, from *Buffer, regions []Region) {
	if len(regions) > 0 && t.next() {
		t.d.vk.CmdCopyBuffer(t.open.commands, from.handle, to.handle, regions)
	}
}

// Fill repeats a word. The offset and the size are multiples of four.
func (t *Timeline) Fill(to *Buffer, offset, size uint64, word uint32) {
	if size > 0 && t.next() {
		t.d.vk.CmdFillBuffer(t.open.commands, to.handle, vk.DeviceSize(offset), vk.DeviceSize(size), word)
	}
}

// Update writes data, which it copies at once. The offset and the length are multiples of four.
func (t *Timeline) Update(to *Buffer, offset uint64, data []byte) {
	for chunk := range slices.Chunk(data, MaxUpdate) {
		if t.next() {
			t.d.vk.CmdUpdateBuffer(t.open.commands, to.handle, vk.DeviceSize(offset), vk.DeviceSize(len(chunk)), unsafe.Pointer(&chunk[0]))
		}
		offset += MaxUpdate
	}
}

// Dispatch runs a pipeline with the push constants that its layout holds now.
func (t *Timeline) Dispatch(p *ComputePipeline, groups [3]uint32) {
	if !t.next() {
		return
	}
	commands, l := t.open.commands, p.layout
	if t.bound != p {
		t.d.bind(commands, vk.PipelineBindPointCompute, p.handle, l)
	} else if len(l.Push) > 0 {
		t.d.vk.CmdPushConstants(commands, l.handle, l.Stages, l.PushOffset, 4*vk.Count(l.Push), unsafe.Pointer(vk.First(l.Push)))
	}
	t.bound = p
	t.d.vk.CmdDispatch(commands, groups[0], groups[1], groups[2])
}

// Stamp ends the open batch with a reading of the device's clock, which is in place when that batch is Finished.
// Without timestamps on the queue, it is a reading of the host's.
func (t *Timeline) Stamp(into *Timestamp) {
	if !t.next() {
		return
	}
	d, b := t.d, t.open
	if b.stamp = into; d.timestampBits != 0 && b.query == 0 {
		t.err = t.addQuery(b)
	}
	if b.query != 0 {
		d.vk.CmdResetQueryPool(b.commands, b.query, 0, 1)
		d.vk.CmdWriteTimestamp2(b.commands, allCommands, b.query, 0)
	}
	if b.copied != nil {
		d.vk.CmdCopyQueryPoolResults(b.commands, b.query, 0, 1, b.copied.handle, 0, stampBytes, wholeStamp)
	}
	t.Submit()
}

const (
	stampBytes = 8
	wholeStamp = vk.QueryResult64Bit | vk.QueryResultWaitBit
)

func (t *Timeline) addQuery(b *batch) (err error) {
	d := t.d
	b.query, err = create(t.scope, d.vk.CreateQueryPool, d.vk.DestroyQueryPool, &vk.QueryPoolCreateInfo{QueryType: vk.QueryTypeTimestamp, QueryCount: 1})
	// Asked for a query's result, lavapipe first waits for all later work, which may never end.
	if err == nil && d.adapter.DriverID == vk.DriverIdMESALlvmpipe {
		b.copied, b.reading, err = t.scope.NewMappedBuffer(stampBytes)
	}
	return err
}

// readStamp stores the time at which a finished batch ended.
func (t *Timeline) readStamp(b *batch) error {
	switch {
	case b.query == 0:
		*b.stamp = Timestamp(time.Now().UnixNano())
	case b.copied != nil:
		*b.stamp = Timestamp(binary.NativeEndian.Uint64(b.reading))
	default:
		return t.d.vk.GetQueryPoolResults(t.d.handle, b.query, 0, 1, stampBytes, unsafe.Pointer(b.stamp), stampBytes, wholeStamp)
	}
	return nil
}

// Between gives the time from one reading to another, which is negative if that came first.
func (t *Timeline) Between(start, end Timestamp) time.Duration {
	if t.d.timestampBits == 0 {
		return time.Duration(end - start)
	}
	unused := 64 - t.d.timestampBits
	return time.Duration(float64(int64(end-start)<<unused>>unused) * float64(t.d.adapter.Limits.TimestampPeriod))
}

// Submit hands the open batch to the device, unless the validation layer has objected to anything.
func (t *Timeline) Submit() {
	d, b := t.d, t.open
	if b == nil || t.err != nil {
		return
	}
	d.vk.CmdPipelineBarrier2(b.commands, t.toHost)
	if t.err = cmp.Or(d.vk.EndCommandBuffer(b.commands), d.adapter.instance.Misuse()); t.err != nil {
		return
	}
	b.tick = uint64(t.Submitted + 1)
	if t.err = d.queueSubmit(b.submit[:], 0); t.err == nil {
		t.Submitted++
		t.flying, t.open, t.bound, t.Recorded = append(t.flying, b), nil, nil, 0
	}
}

// Await waits for a submitted batch, and reports false if the time ran out first. [Timeline.Poll] finds any failure.
func (t *Timeline) Await(tick Tick, timeout time.Duration) bool {
	info := &vk.SemaphoreWaitInfo{SemaphoreCount: 1, PSemaphores: &t.semaphore, PValues: new(uint64(tick))}
	return !errors.Is(t.d.vk.WaitSemaphores(t.d.handle, info, uint64(timeout)), vk.Timeout)
}

// Poll brings Finished up to date.
func (t *Timeline) Poll() {
	if t.Finished == t.Submitted || t.err != nil {
		return
	}
	var reached uint64
	d := t.d
	if t.err = cmp.Or(d.vk.GetSemaphoreCounterValue(d.handle, t.semaphore, &reached), d.adapter.instance.Misuse()); t.err != nil {
		return
	}
	n := min(Tick(reached), t.Submitted) - t.Finished
	for _, b := range t.flying[:n] {
		if b.stamp != nil {
			t.err = cmp.Or(t.err, t.readStamp(b))
		}
		b.stamp, t.spare = nil, append(t.spare, b)
	}
	t.flying, t.Finished = slices.Delete(t.flying, 0, int(n)), t.Finished+n
}
