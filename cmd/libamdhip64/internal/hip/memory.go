package hip

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"unsafe"

	"github.com/wavelift/wavelift/validate/runner"
)

var le = binary.LittleEndian

// Pointer is an address of the host's or the device's.
type Pointer uint64

// bytes views the host's memory. Only using the result can fault.
func (p Pointer) bytes(n uint64) []byte { return unsafe.Slice((*byte)(unsafe.Add(nil, p)), n) }

// Kind says how memory was allocated.
type Kind uint8

// The kinds of allocation.
const (
	DeviceMemory Kind = iota
	PinnedMemory
	ManagedMemory
	RegisteredMemory
)

type allocation struct {
	kind  Kind
	flags uint32
	id    uint64
	// variable marks the memory of a managed variable, which the program cannot free.
	variable bool
	advice   []advice
}

// The flags of pinned and of managed memory.
const (
	hostFlags       = 0x1 | 0x2 | 0x4 | 0x20000000
	hostCoherence   = 0x40000000 | 0x80000000
	attachGlobal    = 0x1
	attachHost      = 0x2
	attachSingle    = 0x4
	registeredFlags = 0xf
	lastDeviceFlag  = 0x4
	signalMemory    = 0x2
)

// Allocate gives memory of any kind but registered. For no bytes, it gives null.
func (r *Runtime) Allocate(kind Kind, size uint64, flags uint32) (Pointer, error) {
	valid, where := flags <= lastDeviceFlag, runner.SharedMemory
	switch {
	case kind == PinnedMemory:
		valid = flags&^(hostFlags|hostCoherence) == 0 && flags&hostCoherence != hostCoherence
	case kind == ManagedMemory:
		valid = (flags == attachGlobal || flags == attachHost) && size > 0
	case flags != signalMemory:
		where = runner.DeviceMemory
	}
	if !valid || size == 0 {
		return 0, check(valid, ErrInvalidValue)
	}
	m, err := r.device.Allocate(size, where)
	if err != nil {
		return 0, err
	}
	r.keep(m, &allocation{kind: kind, flags: flags})
	return Pointer(m.Address), nil
}

func (r *Runtime) keep(m *runner.Memory, a *allocation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastAllocation++
	a.id, r.allocations[m] = r.lastAllocation, a
}

// AllocatePitched gives device memory for a box, and the distance between its rows.
func (r *Runtime) AllocatePitched(e runner.Extent) (p Pointer, pitch uint64, err error) {
	if pitch = (e.Width + PitchAlignment - 1) &^ (PitchAlignment - 1); pitch < e.Width {
		return 0, 0, ErrInvalidValue
	}
	high, rows := bits.Mul64(e.Height, e.Depth)
	higher, size := bits.Mul64(pitch, rows)
	if pitch != 0 && high|higher != 0 {
		return 0, 0, ErrOutOfMemory
	}
	if p, err = r.Allocate(DeviceMemory, size, 0); p == 0 {
		pitch = 0
	}
	return p, pitch, err
}

// find gives the allocation that holds an address, if the program made it, and the offset in it.
func (r *Runtime) find(p Pointer) (*runner.Memory, uint64, *allocation) {
	m, offset := r.device.Find(uint64(p))
	r.mu.Lock()
	defer r.mu.Unlock()
	return m, offset, r.allocations[m]
}

// forget takes the allocation that starts at an address from the program, if it is registered or is not, as asked.
func (r *Runtime) forget(p Pointer, registered bool) *runner.Memory {
	m, offset := r.device.Find(uint64(p))
	r.mu.Lock()
	defer r.mu.Unlock()
	if a := r.allocations[m]; a == nil || offset != 0 || a.variable || (a.kind == RegisteredMemory) != registered {
		return nil
	}
	delete(r.allocations, m)
	return m
}

// Free waits for the device, and frees memory.
func (r *Runtime) Free(p Pointer) error {
	if p == 0 {
		return nil
	}
	return r.freeWhenIdle(r.forget(p, false), ErrInvalidValue)
}

func (r *Runtime) freeWhenIdle(m *runner.Memory, ifNone Error) error {
	if m == nil || r.exiting.Load() {
		return check(m != nil, ifNone)
	}
	err := r.Synchronize()
	m.Free()
	return cmp.Or(err, r.device.Wait(forever, r.device.Mark()))
}

// AllocateAsync is [Runtime.Allocate] for a stream. The memory is there at once.
func (r *Runtime) AllocateAsync(size uint64, s Stream) (Pointer, error) {
	if _, err := r.stream(s); err != nil {
		return 0, err
	}
	return r.Allocate(DeviceMemory, size, 0)
}

// FreeAsync frees memory when a stream gets there.
func (r *Runtime) FreeAsync(p Pointer, s Stream) error {
	if _, err := r.stream(s); err != nil || p == 0 {
		return err
	}
	m := r.forget(p, false)
	if m == nil {
		return ErrInvalidValue
	}
	return r.add(s, func() error {
		m.Free()
		return nil
	})
}

// Register lets kernels and asynchronous copies reach the host's own memory.
func (r *Runtime) Register(p Pointer, size uint64, flags uint32) error {
	// A driver need not check that the pages exist.
	if size == 0 || flags&^registeredFlags != 0 || !r.host.Mapped(p, size) {
		return ErrInvalidValue
	}
	// HIP 5 takes memory that is registered already.
	if m, offset, a := r.find(p); r.host.Major == 5 && a != nil && a.kind == RegisteredMemory && size <= m.Size-offset {
		return nil
	}
	m, err := r.device.Register(p.bytes(size))
	switch {
	case errors.Is(err, runner.ErrJob):
		return ErrHostMemoryAlreadyRegistered
	case err != nil:
		return explain(ErrNotSupported, "the host's memory cannot be registered: %v", err)
	}
	r.keep(m, &allocation{kind: RegisteredMemory, flags: flags})
	return nil
}

// Unregister waits for the device, and undoes [Runtime.Register].
func (r *Runtime) Unregister(p Pointer) error {
	if p == 0 {
		return ErrInvalidValue
	}
	return r.freeWhenIdle(r.forget(p, true), ErrHostMemoryNotRegistered)
}

// Location is what is known of a pointer.
type Location struct {
	Kind  Kind
	Flags uint32
	// Device and Host are its two addresses; Host is null for device memory. Base is its allocation's start, as the pointer's side sees it.
	Device, Host, Base Pointer
	Size, ID           uint64
}

// Locate describes a pointer into an allocation or a module's variables.
func (r *Runtime) Locate(p Pointer) (Location, error) {
	m, offset, a := r.find(p)
	if m == nil {
		return Location{}, ErrInvalidValue
	}
	l := Location{Device: Pointer(m.Address + offset), Base: p - Pointer(offset), Size: m.Size}
	if m.Host != nil {
		l.Host = Pointer(uintptr(unsafe.Pointer(&m.Host[offset])))
	}
	if a != nil {
		l.Kind, l.Flags, l.ID = a.kind, a.flags, a.id
	}
	return l, nil
}

// LocateHost is like [Runtime.Locate] for memory that the host can reach.
func (r *Runtime) LocateHost(p Pointer) (Location, error) {
	l, err := r.Locate(p)
	return l, cmp.Or(err, check(l.Host != 0, ErrInvalidValue))
}
