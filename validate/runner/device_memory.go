package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/validate/internal/spans"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// ErrNoMemory is wrapped when a [Device] cannot allocate.
var ErrNoMemory = errors.New("out of memory")

// MemoryKind says who can reach some memory.
type MemoryKind uint8

// The kinds of memory.
const (
	// DeviceMemory is the device's own, and the fastest for kernels. The host reaches it by copies.
	DeviceMemory MemoryKind = iota
	// SharedMemory has one address for kernels and for the host.
	SharedMemory
	// RegisteredMemory is the host's own, for which kernels may have another address.
	RegisteredMemory
	// stagingMemory is what the Device itself shares with the host.
	stagingMemory
	numMemoryKinds
)

// Memory is an allocation on a [Device]. Its fields do not change.
type Memory struct {
	// Address is where kernels find it.
	Address, Size uint64
	Kind          MemoryKind
	// Host is the host's view, or nil for [DeviceMemory].
	Host []byte

	d     *Device
	block *block
	// offset is where Address lies in the block's buffer.
	offset uint64
	// held is its share of the block, and window that of the address space, if it was given one.
	held, window spans.Span
	freed        bool
}

func (m *Memory) deviceAddress() uint64 { return m.block.buffer.Address + m.offset }

// block is a buffer from which allocations are cut, since drivers are slow to make buffers and allow few.
type block struct {
	kind   MemoryKind
	scope  *vulkan.Scope
	buffer *vulkan.Buffer
	host   []byte
	// origin is the address of the buffer's first byte: the host's for shared memory, and else the device's.
	origin uint64
	// whole is the part that is handed out, which is whole pages.
	whole spans.Span
	free  spans.Free
}

// stray reports whether kernels reach the block only through the page table.
func (b *block) stray() bool { return b.origin != b.buffer.Address }

// space is a device's memory.
type space struct {
	blocks map[*block]bool
	// pools has the blocks that several allocations share.
	pools [numMemoryKinds][]*block
	// index lists the allocations by address. Registered memory is there under the host's address too.
	index []indexed
	// allocated counts the bytes in use, and leaving those that are freed but that the queue may still use.
	allocated, leaving uint64
	// strays counts the allocations that need the page table, and rebased the registered ones with two addresses.
	strays, rebased int
	pageTable
	// strayBy moves the addresses of shared memory, so that tests can take the path of a driver that cannot alias it.
	strayBy uint64
}

type indexed struct {
	start uint64
	*Memory
}

const (
	blockBytes = 32 << 20
	// maxLeaving is how much freed memory may wait for the queue before an allocation waits too.
	maxLeaving = 256 << 20
)

// request asks for memory. Its address is a multiple of align, or else is at, unless that is zero.
type request struct {
	kind            MemoryKind
	size, align, at uint64
}

// Allocate gives [DeviceMemory] or [SharedMemory] at a multiple of 256. Its content is undefined.
func (d *Device) Allocate(size uint64, kind MemoryKind) (*Memory, error) {
	if kind != DeviceMemory && kind != SharedMemory {
		return nil, badJob("only device memory and shared memory can be allocated")
	}
	return d.obtain(request{kind: kind, size: size})
}

// obtain is allocate for a caller without the lock. It waits for freed memory if that is needed.
func (d *Device) obtain(r request) (m *Memory, err error) {
	for patient := true; ; patient = false {
		var leaving uint64
		err = d.record(func() (err error) {
			if leaving = d.leaving; !patient || leaving <= maxLeaving {
				m, err = d.allocate(r)
			}
			return err
		})
		if m != nil || !patient || leaving == 0 {
			return m, err
		}
		if err := d.Wait(context.Background(), d.Mark()); err != nil {
			return nil, err
		}
	}
}

func (d *Device) allocate(r request) (*Memory, error) {
	if total := d.host.MemoryBytes(); r.size > total-min(d.allocated, total) {
		return nil, fmt.Errorf("%w: %d bytes are asked for, and %d of the device's %d are in use", ErrNoMemory, r.size, d.allocated, total)
	}
	size, align, lead := alignUp(max(r.size, 1), bufferAlignment), max(r.align, bufferAlignment), uint64(0)
	if d.isolated {
		// It ends as near to an unmapped page as its alignment allows, so that an overrun shows.
		if lead = -size % pageBytes &^ (align - 1); r.at != 0 {
			lead = r.at % pageBytes
		}
		if size, align = alignUp(lead+max(r.size, 1), pageBytes), max(align, pageBytes); r.kind == SharedMemory {
			size += pageBytes
		}
	}
	b, held, err := d.cut(r.kind, size, align)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoMemory, err)
	}
	m := &Memory{Address: held.Start + lead, Size: r.size, Kind: r.kind, d: d, block: b, offset: held.Start + lead - b.origin, held: held}
	if b.host != nil {
		m.Host = b.host[m.offset:][:r.size:r.size]
	}
	if err := d.enter(m, align, r.at); err != nil {
		d.giveBack(m)
		return nil, err
	}
	return m, nil
}

// cut takes a span from a block of the pool, or from a new block.
func (d *Device) cut(kind MemoryKind, size, align uint64) (*block, spans.Span, error) {
	pooled := size+align <= blockBytes/2
	for _, b := range d.pools[kind] {
		if !pooled {
			break
		}
		if held, ok := b.free.Take(size, align); ok {
			return b, held, nil
		}
	}
	bytes := uint64(blockBytes)
	if !pooled {
		// A block starts at a page, and ends before its buffer does, since a load can read a word too many.
		bytes = alignUp(size+align+2*pageBytes, 4*pageBytes)
	}
	b, err := d.newBlock(kind, bytes)
	if err != nil {
		return nil, spans.Span{}, err
	}
	if pooled {
		d.pools[kind] = append(d.pools[kind], b)
	}
	held, _ := b.free.Take(size, align)
	return b, held, nil
}

// newBlock makes a block whose addresses the host does not use for other memory. It holds on to
// those that the host does use until it has found one, so that the driver must offer others.
func (d *Device) newBlock(kind MemoryKind, size uint64) (b *block, err error) {
	const maxTries = 16
	for try := 1; ; try++ {
		b = &block{kind: kind, scope: d.host.NewScope()}
		switch kind {
		case DeviceMemory:
			b.buffer, err = b.scope.NewRawBuffer(size)
		case SharedMemory:
			b.buffer, b.host, err = b.scope.NewSharedBuffer(size)
		default:
			b.buffer, b.host, err = b.scope.NewMappedBuffer(size)
		}
		if err != nil {
			b.scope.Release()
			return nil, err
		}
		if try == maxTries || d.r.info.Software || vulkan.HostAddress(b.host) == b.buffer.Address || b.scope.Reserve(b.buffer) {
			break
		}
		defer b.scope.Release()
	}
	if b.origin = b.buffer.Address; kind == SharedMemory {
		b.origin = vulkan.HostAddress(b.host) ^ d.strayBy
	}
	b.whole = spans.Span{Start: alignUp(b.origin, pageBytes), End: (b.origin + size - bufferAlignment) &^ (pageBytes - 1)}
	b.free = spans.Free{b.whole}
	return b, d.addBlock(b)
}

// Register lets the device reach memory that the host allocated outside Go's heap. A pointer into it that is
// a kernel's argument may be the host's or the device's, but one that the kernel loads must be the device's.
func (d *Device) Register(host []byte) (m *Memory, err error) {
	start, size := vulkan.HostAddress(host), uint64(len(host))
	err = d.record(func() error {
		if size == 0 || d.overlaps(spans.Span{Start: start, End: start + size}) != nil {
			return badJob("the %d bytes at %#x are none, or the device has some of them already", size, start)
		}
		b := &block{kind: RegisteredMemory, scope: d.host.NewScope()}
		buffer, offset, err := b.scope.ImportBuffer(host)
		if err != nil {
			b.scope.Release()
			return d.unavailable(err)
		}
		m = &Memory{Address: buffer.Address + offset, Size: size, Kind: RegisteredMemory, Host: host, d: d, block: b, offset: offset}
		b.buffer, b.origin, b.whole = buffer, buffer.Address, spans.Span{Start: m.Address, End: m.Address + size}
		if m.held = b.whole; m.Address != start {
			b.scope.Reserve(buffer)
		}
		return cmp.Or(d.addBlock(b), d.enter(m, pageBytes, 0))
	})
	return m, err
}

// enter makes an allocation known, and gives it pages if each has its own.
func (d *Device) enter(m *Memory, align, at uint64) error {
	if d.isolated {
		if err := d.isolate(m, align, at); err != nil {
			return err
		}
	}
	for _, start := range m.starts() {
		d.index = slices.Insert(d.index, d.after(start), indexed{start, m})
	}
	d.count(m, 1)
	return nil
}

// starts lists the addresses by which an allocation is known.
func (m *Memory) starts() []uint64 {
	if host := vulkan.HostAddress(m.Host); m.Kind == RegisteredMemory && host != m.Address {
		return []uint64{m.Address, host}
	}
	return []uint64{m.Address}
}

func (d *Device) count(m *Memory, change int) {
	if m.Kind != RegisteredMemory {
		d.allocated += uint64(change) * alignUp(m.Size, bufferAlignment)
	}
	if d.rebased += change * (len(m.starts()) - 1); m.block.stray() {
		d.strays += change
	}
}

// after gives the position in the index of the first allocation that starts above an address.
func (d *Device) after(address uint64) int {
	i, found := slices.BinarySearchFunc(d.index, address, func(e indexed, a uint64) int { return cmp.Compare(e.start, a) })
	if found {
		i++
	}
	return i
}

// overlaps gives an allocation that has some of a span's addresses, or nil.
func (d *Device) overlaps(s spans.Span) *indexed {
	if i := d.after(s.End-1) - 1; i >= 0 && d.index[i].start+max(d.index[i].Size, 1) > s.Start {
		return &d.index[i]
	}
	return nil
}

func (d *Device) find(address uint64) (*Memory, uint64) {
	if e := d.overlaps(spans.Span{Start: address, End: address + 1}); e != nil {
		return e.Memory, address - e.start
	}
	return nil, 0
}

// Find gives the allocation that holds an address, and the offset of that in it, or else nil.
func (d *Device) Find(address uint64) (m *Memory, offset uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.find(address)
}

// Free gives the memory back. What is in the queue can still use it. For registered memory, wait
// for the queue before the host reuses it.
func (m *Memory) Free() {
	_ = m.d.record(func() error { // A device that has failed has nothing to give back.
		m.d.free(m)
		return nil
	})
}

func (d *Device) free(m *Memory) {
	if m == nil || m.freed {
		return
	}
	m.freed = true
	for _, start := range m.starts() {
		i := d.after(start)
		d.index = slices.Delete(d.index, i-1, i)
	}
	if d.count(m, -1); d.isolated {
		d.unmap(m)
	}
	d.leaving += m.held.Size()
	d.later(func() {
		d.leaving -= m.held.Size()
		d.giveBack(m)
	})
}

// giveBack returns an allocation's span to its block. A pool keeps one block that is empty.
func (d *Device) giveBack(m *Memory) {
	empty := func(b *block) bool { return len(b.free) == 1 && b.free[0] == b.whole }
	b, pool := m.block, &d.pools[m.Kind]
	if b.free.Give(m.held); !empty(b) {
		return
	}
	if i := slices.Index(*pool, b); i >= 0 {
		if !slices.ContainsFunc(*pool, func(other *block) bool { return other != b && empty(other) }) {
			return
		}
		*pool = slices.Delete(*pool, i, i+1)
	}
	delete(d.blocks, b)
	b.scope.Release()
}
