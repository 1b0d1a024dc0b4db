package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/diskcache"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// DeviceConfig says how a [Device] translates and runs kernels.
type DeviceConfig struct {
	// Options are completed for each launch. With paged addressing, each allocation has pages of its own,
	// and a wild access reads zero or is dropped. The default is direct addressing wherever it is exact.
	Options translate.Options
	// Checked is paged addressing under which a wild access is a [FaultError].
	Checked bool
	// Stdout and Stderr take what kernels print; nil discards it.
	Stdout, Stderr io.Writer
	// Warn, if set, is told when a service that a kernel asks for, or the cache, fails.
	Warn func(message string)
	// Compiled, if set, is told of each pipeline that is made. Like Warn, it must not use the device.
	Compiled func(kernel string, c *Compiled)
	// CacheDir, if set, is a folder that keeps up to CacheBytes of modules and pipelines, for any number
	// of processes. CacheVersion must differ between any two builds of the translator that share it.
	CacheDir, CacheVersion string
	CacheBytes             int64
}

// Device is a runner's device as a program sees a GPU: memory and loaded code stay on it from launch to launch.
//
// Copies, fills and launches join one queue, and return without waiting for it. They run in order,
// and start without a further call. A Device is safe for concurrent use.
type Device struct {
	r      *Runner
	host   *vulkan.Device
	config DeviceConfig
	// isolated says that each allocation has pages of its own in the page table.
	isolated bool
	cache    *diskcache.Cache
	// runtime holds the dispatch packet and the arguments of the launch that runs, if it reads them
	// from memory, and uniform its parameters, if they are no push constants.
	runtime, uniform *Memory
	watcher          sync.WaitGroup
	// watching is held while the watcher waits in the driver.
	watching sync.Mutex

	mu sync.Mutex
	// busy wakes the watcher.
	busy     sync.Cond
	closed   bool
	scope    *vulkan.Scope
	timeline *vulkan.Timeline
	chores   []chore
	faults   []error
	variants map[*variant]bool
	space
	services
	standIns
}

// A chore waits for a batch to finish.
type chore struct {
	after vulkan.Tick
	do    func()
}

// NewDevice makes a device, which must be closed before the runner is.
func (r *Runner) NewDevice(c DeviceConfig) (*Device, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.device == nil || r.device.Abandoned() != nil {
		return nil, fmt.Errorf("%w: the runner is closed, or an earlier job left it unusable", ErrUnavailable)
	}
	if c.Checked {
		c.Options.Addressing, c.Options.MarkPages = reflection.Paged, wildMarks
	}
	d := &Device{r: r, host: r.device, config: c, isolated: c.Options.Addressing == reflection.Paged, scope: r.device.NewScope(), variants: map[*variant]bool{}}
	if c.CacheDir != "" {
		d.cache = &diskcache.Cache{Dir: c.CacheDir, Limit: c.CacheBytes}
	}
	d.busy.L = &d.mu
	if err := d.start(); err != nil {
		d.release()
		return nil, d.unavailable(err)
	}
	d.watcher.Go(d.watch)
	return d, nil
}

func (d *Device) start() (err error) {
	if d.timeline, err = d.scope.NewTimeline(); err != nil {
		return err
	}
	d.startServices()
	if err := d.startSpace(); err != nil {
		return err
	}
	if d.runtime, err = d.allocate(request{size: vulkan.MaxUpdate}); err != nil {
		return err
	}
	queue := make([]byte, kernargOffset)
	writeQueue(queue[queueOffset:])
	d.update(d.runtime, queue)
	d.uniform, err = d.allocate(request{size: uniformBytes})
	return err
}

// Close releases the device. If work is still running, that goes on until the process ends, and the runner is of no more use.
func (d *Device) Close() {
	d.mu.Lock()
	if d.closed {
		d.mu.Unlock()
		return
	}
	d.closed = true
	d.busy.Signal()
	d.mu.Unlock()
	d.watcher.Wait()

	const grace = time.Second
	d.timeline.Await(d.timeline.Submitted, grace)
	d.r.mu.Lock()
	defer d.r.mu.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.timeline.Poll(); d.timeline.Finished < d.timeline.Submitted {
		d.host.Abandon(errors.New("a device was closed while it was running"))
	}
	d.release()
}

func (d *Device) release() {
	d.scope.Release()
	for v := range d.variants {
		v.scope.Release()
	}
	for b := range d.blocks {
		b.scope.Release()
	}
}

// Capacity describes a device's size.
type Capacity struct {
	// TotalBytes is its memory, and FreeBytes what this Device has not allocated of it.
	TotalBytes, FreeBytes uint64
	// Processors counts its multiprocessors, compute units or cores. It is zero if the driver does not say.
	Processors uint32
}

// Capacity says how large the device is.
func (d *Device) Capacity() Capacity {
	d.mu.Lock()
	defer d.mu.Unlock()
	c := Capacity{TotalBytes: d.host.MemoryBytes(), Processors: d.r.adapter.Processors}
	if c.FreeBytes = c.TotalBytes - min(d.allocated, c.TotalBytes); d.r.info.Software {
		c.Processors = uint32(runtime.NumCPU())
	}
	return c
}

func (d *Device) unavailable(err error) error {
	if errors.Is(err, vulkan.ErrMisuse) {
		return fmt.Errorf("%w: %s", ErrInvalid, err.Error())
	}
	return fmt.Errorf("%w: %s: %w", ErrUnavailable, d.r.info.Name, err)
}

// failure says why the device can do no more, if that is so.
func (d *Device) failure() error {
	if d.closed {
		return fmt.Errorf("%w: the device is closed", ErrUnavailable)
	}
	if err := d.timeline.Err(); err != nil {
		return d.unavailable(err)
	}
	return nil
}

// Each submission costs the host and the device several microseconds. While a batch runs and
// another waits, commands therefore gather in a third, which the watcher submits.
const (
	eagerBatches = 2
	fullBatch    = 512
	// maxBatches keeps the host from running ahead of the device without bound.
	maxBatches = 1024
)

// record gives work sole use of the timeline, and sees to it that its commands run.
func (d *Device) record(work func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.failure(); err != nil {
		return err
	}
	err := work()
	d.advance(false)
	return cmp.Or(err, d.failure())
}

// advance submits the open batch if that is due, or in any case.
func (d *Device) advance(now bool) {
	t := d.timeline
	if now || t.Submitted-t.Finished < eagerBatches || t.Recorded >= fullBatch {
		t.Submit()
	}
	if t.Finished < t.Submitted {
		d.busy.Signal()
	}
}

// later runs a chore when all that has been recorded is done.
func (d *Device) later(do func()) {
	if t := d.timeline; t.End() == t.Finished {
		do()
	} else {
		d.chores = append(d.chores, chore{t.End(), do})
	}
}

// collect takes note of the batches that have finished.
func (d *Device) collect() {
	d.timeline.Poll()
	n := 0
	for ; n < len(d.chores) && d.chores[n].after <= d.timeline.Finished; n++ {
		d.chores[n].do()
	}
	d.chores = slices.Delete(d.chores, 0, n)
	d.advance(false)
}

// waitSlice is how long a wait can take to notice that it should end.
const waitSlice = 20 * time.Millisecond

// watch keeps the queue moving while nobody waits for it, and answers the kernels that call their host.
func (d *Device) watch() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for t := d.timeline; d.failure() == nil; {
		if t.Finished == t.Submitted {
			d.busy.Wait()
			continue
		}
		oldest, servers := t.Finished+1, d.servers
		calling := oldest <= d.lastCaller
		d.watching.Lock()
		d.mu.Unlock()
		timeout := waitSlice
		if calling {
			timeout = serve(servers)
		}
		done := t.Await(oldest, timeout)
		d.watching.Unlock()
		if d.mu.Lock(); done {
			d.collect()
		}
	}
}

// Mark is a point in a device's queue. The zero Mark has always been passed.
type Mark struct {
	tick  vulkan.Tick
	stamp *vulkan.Timestamp
}

// Mark gives the end of the queue. The device may pass it late, together with work that is added soon after.
func (d *Device) Mark() Mark {
	d.mu.Lock()
	defer d.mu.Unlock()
	return Mark{tick: d.timeline.End()}
}

// Flush keeps what is in the queue from being passed together with later work.
func (d *Device) Flush() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.closed {
		d.advance(true)
	}
}

// Stamp is like [Device.Mark] with [Device.Flush], and has the device read its clock there.
func (d *Device) Stamp() (m Mark, err error) {
	m.stamp = new(vulkan.Timestamp)
	err = d.record(func() error {
		d.timeline.Stamp(m.stamp)
		m.tick = d.timeline.Submitted
		return nil
	})
	return m, cmp.Or(err, d.throttle(context.Background()))
}

// Between gives the time from one of [Device.Stamp]'s marks to another, if the device has passed both.
func (d *Device) Between(start, end Mark) (time.Duration, bool) {
	if start.stamp == nil || end.stamp == nil || !d.Passed(start) || !d.Passed(end) {
		return 0, false
	}
	return d.timeline.Between(*start.stamp, *end.stamp), true
}

// Passed reports whether [Device.Wait] would return at once.
func (d *Device) Passed(m Mark) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t := d.timeline; m.tick > t.Finished && !d.closed {
		d.advance(m.tick > t.Submitted)
		d.collect()
	}
	return m.tick <= d.timeline.Finished || d.failure() != nil
}

// Wait returns when the device has passed a mark, and kernels before it have printed all that they print.
// It does not report what went wrong in them: see [Device.Faults].
func (d *Device) Wait(ctx context.Context, m Mark) error {
	// Waking from a wait in the driver takes longer than a short kernel does. A software device needs the processor.
	const spin = 100 * time.Microsecond
	for start := time.Now(); !d.Passed(m); {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if d.r.info.Software || time.Since(start) > spin {
			d.timeline.Await(m.tick, waitSlice)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.failure()
}

// Finish waits for all that is in the queue, and returns the [Device.Faults]. Unless more has
// been added, nothing is in the driver afterwards, so the process may run its exit handlers.
func (d *Device) Finish(ctx context.Context) error {
	if err := d.Wait(ctx, d.Mark()); err != nil {
		return err
	}
	d.watching.Lock()
	d.watching.Unlock() //nolint:staticcheck // It waits for the watcher to leave the driver.
	return d.Faults()
}

func (d *Device) throttle(ctx context.Context) error {
	d.mu.Lock()
	submitted, finished := d.timeline.Submitted, d.timeline.Finished
	d.mu.Unlock()
	if submitted-finished <= maxBatches {
		return nil
	}
	return d.Wait(ctx, Mark{tick: submitted - maxBatches/2})
}

func (d *Device) warn(message string) {
	if d.config.Warn != nil {
		d.config.Warn(message)
	}
}
