package runner

import (
	"cmp"
	"fmt"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/validate/internal/hostcall"
	"github.com/wavelift/wavelift/validate/internal/spans"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// The hidden arguments that stand for services of the host.
const (
	argHostcall program.ArgKind = "hidden_hostcall_buffer"
	argPrintf   program.ArgKind = "hidden_printf_buffer"
	argHeap     program.ArgKind = "hidden_heap_v1"
)

// needs is what a kernel may ask of its host.
type needs struct{ hostcall, printfBuffer, heap, malloc, dynamicLDS bool }

func needsOf(k *program.Kernel, symbols map[string]load.Symbol) needs {
	has := func(kind program.ArgKind) bool {
		return slices.ContainsFunc(k.Args, func(a program.Arg) bool { return a.Kind == kind })
	}
	n := needs{
		hostcall: has(argHostcall), printfBuffer: has(argPrintf), heap: has(argHeap),
		dynamicLDS: has(program.ArgHiddenDynamicLDSSize) || has(program.ArgDynamicShared),
	}
	// Before version 5, the books are in the code object, and only the library's functions tell that it allocates.
	n.malloc = n.hostcall && (n.heap || symbols["__ockl_dm_alloc"].Function || symbols["__ockl_devmem_request"].Function)
	return n
}

// services is what a device has made for the kernels that asked.
type services struct {
	answers *hostcall.Host
	// servers has a buffer for each size that has been needed; the last is the largest.
	servers []*hostcall.Server
	calls   *Memory
	// lastCaller is the last batch with a kernel that may call.
	lastCaller                   vulkan.Tick
	fullPrintf, gds, launchOrder *Memory

	// answering guards what the watcher uses while a kernel waits for it.
	answering sync.Mutex
	heapBytes uint64
	heapInUse bool
	arena     *Memory
	arenaFree spans.Free
	lent      map[uint64]spans.Span
	// assertion is the message of the first assertion that has failed and is not yet a fault.
	assertion string
}

const (
	// DefaultHeapBytes is what kernels can take with malloc, until [Device.SetHeapBytes] says otherwise.
	DefaultHeapBytes = 128 << 20
	// slabBytes is the size and the alignment of the slabs that the device library cuts small blocks from.
	slabBytes = 2 << 20
	// bookBytes is room for the library's books.
	bookBytes = 128 << 10
	// residentWaves is more than any GPU runs at once.
	residentWaves = 16384
)

func (d *Device) startServices() {
	d.heapBytes, d.lent = DefaultHeapBytes, map[uint64]spans.Span{}
	d.answers = &hostcall.Host{
		Stdout: cmp.Or(d.config.Stdout, io.Discard), Stderr: cmp.Or(d.config.Stderr, io.Discard),
		Allocate: d.lend, Free: d.takeBack, Warn: d.warn,
		Asserted: func(message string) {
			d.answering.Lock()
			defer d.answering.Unlock()
			d.assertion = cmp.Or(d.assertion, message)
		},
	}
}

// SetHeapBytes says how much kernels can take with malloc. It fails once a kernel that may do so has been launched.
func (d *Device) SetHeapBytes(size uint64) error {
	d.answering.Lock()
	defer d.answering.Unlock()
	if d.heapInUse && size != d.heapBytes {
		return badJob("the heap is in use already, with %d bytes", d.heapBytes)
	}
	d.heapBytes = size
	return nil
}

// claimHeap fixes the size of the heap, and gives it.
func (d *Device) claimHeap() uint64 {
	d.answering.Lock()
	defer d.answering.Unlock()
	d.heapInUse = true
	return d.heapBytes
}

func (d *Device) warnOfFullHeap(size uint64) {
	d.warn(fmt.Sprintf("malloc returns null in a kernel, since the heap of %d bytes has no room", size))
}

// provide makes what a kernel may ask for, and notes the addresses.
func (d *Device) provide(k *Kernel, s shape, at *addresses) (err error) {
	if k.patch != nil {
		if err := d.provideStandIns(k); err != nil {
			return err
		}
	}
	if k.hostcall {
		if err := d.openCalls(waves(s, uint64(k.Context.Wave))); err != nil {
			return err
		}
		at.hostcall = d.calls.Address
	}
	if k.printfBuffer {
		if d.fullPrintf == nil {
			d.warn(k.Name + " may print through a buffer, as OpenCL and -mprintf-kind=buffered do; that is not supported, and prints nothing")
		}
		// A buffer whose size is zero is full.
		if _, err := d.zeroed(&d.fullPrintf, bufferAlignment); err != nil {
			return err
		}
		at.printf = d.fullPrintf.Address
	}
	if k.heap {
		if _, err := d.zeroed(&k.code.heap, bookBytes); err != nil {
			return err
		}
		at.heap = k.code.heap.Address
	}
	if k.malloc {
		return d.openArena()
	}
	return nil
}

// waves counts those of a launch, up to the most that can run at once.
func waves(s shape, lanes uint64) uint64 {
	return min(volume(s.groups())*((volume(s.group)+lanes-1)/lanes), residentWaves)
}

// zeroed makes some memory if it has not been made, and gives its device address.
func (d *Device) zeroed(m **Memory, size uint64) (address uint64, err error) {
	if *m == nil {
		if *m, err = d.allocate(request{size: size}); err != nil {
			return 0, err
		}
		d.timeline.Fill((*m).block.buffer, (*m).offset, size, 0)
	}
	return (*m).deviceAddress(), nil
}

// openCalls sees to it that there is a packet for each wave. The buffers that are outgrown stay, since kernels may be using them.
func (d *Device) openCalls(waves uint64) error {
	const fewest = 64
	if d.r.info.Software {
		waves = min(waves, uint64(runtime.NumCPU())*program.MaxGroupSize/32)
	}
	if n := len(d.servers); n > 0 && d.servers[n-1].Packets() >= waves {
		return nil
	}
	packets := uint64(1) << bits.Len64(max(waves, fewest)-1)
	calls, err := d.allocate(request{kind: stagingMemory, size: hostcall.Bytes(packets)})
	if err == nil {
		d.calls, d.servers = calls, append(d.servers, hostcall.New(d.answers, calls.Host, calls.Address, packets))
	}
	return err
}

// serve answers kernels for as long as they keep calling, and says how soon to look again.
func serve(servers []*hostcall.Server) time.Duration {
	const eager, pause = 50 * time.Microsecond, 200 * time.Microsecond
	for last := (time.Time{}); ; runtime.Gosched() {
		for _, s := range servers {
			if s.Serve() {
				last = time.Now()
			}
		}
		if time.Since(last) > eager {
			return pause
		}
	}
}

// openArena sets the heap aside before the launch: Vulkan does not promise that a running kernel can reach new memory.
func (d *Device) openArena() (err error) {
	size := d.claimHeap()
	d.answering.Lock()
	defer d.answering.Unlock()
	if d.arena != nil {
		return nil
	}
	if d.arena, err = d.allocate(request{size: alignUp(size, slabBytes), align: slabBytes}); err != nil {
		return fmt.Errorf("the heap for malloc: %w", err)
	}
	d.arenaFree = spans.Free{d.arena.span()}
	return nil
}

func (d *Device) lend(size uint64) uint64 {
	// The library takes an address at a multiple of 4 KiB to lie in no slab.
	align := uint64(4 << 10)
	if size == slabBytes {
		align = slabBytes
	}
	d.answering.Lock()
	defer d.answering.Unlock()
	s, ok := d.arenaFree.Take(max(size, 1), align)
	switch {
	case ok:
		d.lent[s.Start] = s
	case d.arena == nil:
		d.warn("malloc returns null in a kernel whose code object does not name the device library's allocator")
	default:
		d.warnOfFullHeap(d.heapBytes)
	}
	return s.Start
}

func (d *Device) takeBack(address uint64) {
	d.answering.Lock()
	defer d.answering.Unlock()
	s, ok := d.lent[address]
	if !ok {
		d.warn("a kernel frees an address that malloc did not give")
		return
	}
	delete(d.lent, address)
	d.arenaFree.Give(s)
}
