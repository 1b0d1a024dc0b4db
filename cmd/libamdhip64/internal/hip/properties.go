package hip

import (
	"cmp"
	"crypto/sha256"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/validate/runner"
)

// The limits that are presented, which are the guest's.
const (
	MaxThreadsPerBlock     = program.MaxGroupSize
	MaxThreadsPerProcessor = 2048
	MaxBlocksPerProcessor  = 32
	SharedBytes            = program.MaxLDSBytes
	PitchAlignment         = 256
)

// Properties is what differs from one device to another.
type Properties struct {
	Name, Target string
	UUID         [16]byte
	Memory       uint64
	// Major and Minor are the first two numbers of the processor's name.
	Major, Minor, WarpSize, Processors int32
	Integrated                         bool
}

// CheckDevice fails for any number but that of the one device.
func CheckDevice(device int32) error { return check(device == 0, ErrInvalidDevice) }

// Properties describes the device.
func (r *Runtime) Properties() Properties {
	// A program sizes its grids by the processors, and a wrong number costs only time.
	const usualProcessors = 32
	info, capacity, target := r.runner.Info(), r.device.Capacity(), r.target()
	arch, id := archOf(target), sha256.Sum256([]byte(info.Name))
	minor, _ := strconv.ParseInt(strings.TrimPrefix(arch.String(), "gfx"+strconv.Itoa(arch.Generation()))[:1], 16, 32)
	if !strings.HasPrefix(target, "gfx") {
		target = arch.String()
	}
	return Properties{
		Name: info.Name, Target: target, UUID: [16]byte(id[:]), Memory: capacity.TotalBytes, Integrated: info.Software,
		Major: int32(arch.Generation()), Minor: int32(minor), WarpSize: int32(traitsOf()[arch].wave), Processors: int32(cmp.Or(capacity.Processors, usualProcessors)),
	}
}

// MemoryInfo gives the bytes that this process has not allocated, and all of them.
func (r *Runtime) MemoryInfo() (free, total uint64) {
	c := r.device.Capacity()
	return c.FreeBytes, c.TotalBytes
}

// preferences is what a program has set for the device.
type preferences struct {
	flags  uint32
	limits [numLimits]uint64
}

// Limit is a hipLimit_t.
type Limit uint32

const (
	limitStack Limit = iota
	limitPrintf
	limitHeap
	numLimits
)

var defaultPreferences = preferences{limits: [numLimits]uint64{limitStack: 2048, limitPrintf: 1 << 20, limitHeap: runner.DefaultHeapBytes}}

// Limit reads a limit.
func (r *Runtime) Limit(which Limit) (uint64, error) {
	if which >= numLimits {
		return 0, ErrUnsupportedLimit
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.limits[which], nil
}

// SetLimit changes a limit. Output is printed at once, so any size of its buffer will do.
func (r *Runtime) SetLimit(which Limit, value uint64) error {
	const mostStack = 128 << 10
	switch {
	case which >= numLimits:
		return ErrUnsupportedLimit
	case which == limitStack && value > mostStack, which == limitHeap && value > r.device.Capacity().TotalBytes:
		return ErrInvalidValue
	case which == limitHeap:
		if err := r.device.SetHeapBytes(value); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.limits[which] = value
	return nil
}

// DeviceFlags gives what [Runtime.SetDeviceFlags] was given.
func (r *Runtime) DeviceFlags() uint32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.flags
}

// SetDeviceFlags takes note of how the program would like to wait. The driver decides that.
func (r *Runtime) SetDeviceFlags(flags uint32) error {
	const schedules, all = 0x7, 0x1f
	if schedule := flags & schedules; flags&^all != 0 || schedule&(schedule-1) != 0 {
		return ErrInvalidValue
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flags = flags
	return nil
}

// FunctionAttributes is a hipFuncAttributes.
type FunctionAttributes struct {
	BinaryVersion, CacheMode                                      int32
	ConstBytes, LocalBytes                                        uint64
	MaxDynamicShared, MaxThreads, Registers, Carveout, PTXVersion int32
	SharedBytes                                                   uint64
}

// Attributes describes a kernel as its code object does.
func (r *Runtime) Attributes(f Function) (FunctionAttributes, error) {
	k, err := r.kernel(f)
	if err != nil {
		return FunctionAttributes{}, err
	}
	c, p := &k.Context, r.Properties()
	return FunctionAttributes{
		BinaryVersion: 10*p.Major + p.Minor, PTXVersion: 10*p.Major + p.Minor, LocalBytes: uint64(c.ScratchBytes), SharedBytes: uint64(c.LDSBytes),
		MaxDynamicShared: SharedBytes - int32(c.LDSBytes), MaxThreads: int32(cmp.Or(k.Kernel.MaxGroupSize, MaxThreadsPerBlock)), Registers: int32(c.VGPRs),
	}, nil
}

// Attribute gives the attribute that a hipFunction_attribute names.
func (a FunctionAttributes) Attribute(which uint32) (int32, error) {
	all := [...]int32{
		a.MaxThreads, int32(a.SharedBytes), int32(a.ConstBytes), int32(a.LocalBytes), a.Registers,
		a.PTXVersion, a.BinaryVersion, a.CacheMode, a.MaxDynamicShared, a.Carveout,
	}
	if which >= uint32(len(all)) {
		return 0, ErrInvalidValue
	}
	return all[which], nil
}

// SetAttribute checks a hipFuncAttribute. Neither has an effect: a kernel may always take all of the LDS.
func (r *Runtime) SetAttribute(f Function, which uint32, value int32) error {
	const maxDynamicShared, carveout = 8, 9
	a, err := r.Attributes(f)
	return cmp.Or(err, check(which == maxDynamicShared && value >= 0 && value <= a.MaxDynamicShared || which == carveout && value >= -1 && value <= 100, ErrInvalidValue))
}

// blocks counts those that fit a processor at once, by its threads and its LDS.
func (a FunctionAttributes) blocks(threads, warp int32, dynamicShared uint64) int32 {
	if threads > a.MaxThreads || dynamicShared > uint64(a.MaxDynamicShared) {
		return 0
	}
	return min(MaxBlocksPerProcessor, MaxThreadsPerProcessor/((threads+warp-1)/warp*warp), int32(SharedBytes/max(a.SharedBytes+dynamicShared, 1)))
}

// Occupancy gives the blocks of some size that a processor holds.
func (r *Runtime) Occupancy(f Function, threads int32, dynamicShared uint64) (int32, error) {
	a, err := r.Attributes(f)
	if err != nil || threads <= 0 {
		return 0, cmp.Or[error](err, ErrInvalidValue)
	}
	return a.blocks(threads, r.Properties().WarpSize, dynamicShared), nil
}

// BestBlock gives the largest block, up to a limit unless that is zero, that keeps the most threads on a processor, and the grid that fills the device.
func (r *Runtime) BestBlock(f Function, dynamicShared uint64, limit int32) (grid, block int32, err error) {
	a, err := r.Attributes(f)
	if err != nil || limit < 0 {
		return 0, 0, cmp.Or[error](err, ErrInvalidValue)
	}
	p := r.Properties()
	for threads := min(cmp.Or(limit, a.MaxThreads), a.MaxThreads); threads > 0; threads = (threads - 1) / p.WarpSize * p.WarpSize {
		if n := a.blocks(threads, p.WarpSize, dynamicShared) * p.Processors; n*threads > grid*block {
			grid, block = n, threads
		}
	}
	return grid, block, nil
}
