package hip

import "slices"

// Managed memory never moves: it is the host's, and kernels reach it there. Advice on
// it is checked and kept, so that the program can read it back, and has no other effect.

// RangeAttribute is a hipMemRangeAttribute.
type RangeAttribute uint32

const (
	rangeReadMostly RangeAttribute = 1 + iota
	rangePreferred
	rangeAccessedBy
	rangePrefetched
	rangeCoherence RangeAttribute = 100
	// rangeHostAccess is the host's half of rangeAccessedBy.
	rangeHostAccess RangeAttribute = 1000
)

const (
	cpuDevice = -1
	noDevice  = -2
)

// advice gives some pages of an allocation a value of an attribute. Later advice overrides it.
type advice struct {
	attribute  RangeAttribute
	start, end uint64
	value      int32
}

// pages finds the pages of an allocation that hold a range.
func (r *Runtime) pages(p Pointer, size uint64) (a *allocation, start, end uint64, err error) {
	const page = 4096
	m, offset, a := r.find(p)
	if a == nil || size == 0 || size > m.Size-offset {
		return nil, 0, 0, ErrInvalidValue
	}
	return a, offset / page, (offset + size + page - 1) / page, nil
}

func (r *Runtime) advise(p Pointer, size uint64, attribute RangeAttribute, value int32) error {
	a, start, end, err := r.pages(p, size)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	covered := func(old advice) bool { return old.attribute == attribute && old.start >= start && old.end <= end }
	a.advice = append(slices.DeleteFunc(a.advice, covered), advice{attribute, start, end, value})
	return nil
}

// Advise takes a hipMemoryAdvise.
func (r *Runtime) Advise(p Pointer, size uint64, kind uint32, device int32) error {
	const setReadMostly, unsetReadMostly, setPreferred, unsetPreferred, setAccessedBy, unsetAccessedBy, setCoarse, unsetCoarse = 1, 2, 3, 4, 5, 6, 100, 101
	accessor := rangeAccessedBy
	if device == cpuDevice {
		accessor = rangeHostAccess
	}
	given, ok := map[uint32]advice{
		setReadMostly: {attribute: rangeReadMostly, value: 1}, unsetReadMostly: {attribute: rangeReadMostly},
		setPreferred: {attribute: rangePreferred, value: device}, unsetPreferred: {attribute: rangePreferred, value: noDevice},
		setAccessedBy: {attribute: accessor, value: device}, unsetAccessedBy: {attribute: accessor, value: noDevice},
		setCoarse: {attribute: rangeCoherence, value: 1}, unsetCoarse: {attribute: rangeCoherence},
	}[kind]
	switch {
	case !ok:
		return ErrInvalidValue
	case device != cpuDevice && device != 0:
		return ErrInvalidDevice
	}
	return r.advise(p, size, given.attribute, given.value)
}

// Prefetch takes note of where the program wants some memory.
func (r *Runtime) Prefetch(p Pointer, size uint64, device int32, s Stream) error {
	if _, err := r.stream(s); err != nil {
		return err
	}
	if device != cpuDevice && device != 0 {
		return ErrInvalidDevice
	}
	return r.advise(p, size, rangePrefetched, device)
}

// Attach checks a request to tie managed memory to a stream. All of it can be reached from everywhere at any time.
func (r *Runtime) Attach(s Stream, p Pointer, size uint64, flags uint32) error {
	if _, err := r.stream(s); err != nil {
		return err
	}
	m, _, a := r.find(p)
	return check(a != nil && a.kind == ManagedMemory && (size == 0 || size == m.Size) && (flags == attachGlobal || flags == attachHost || flags == attachSingle), ErrInvalidValue)
}

// RangeAttribute fills in the value that all of a range has. The devices that access it are a list.
func (r *Runtime) RangeAttribute(p Pointer, size uint64, attribute RangeAttribute, into []int32) error {
	const indeterminate = 2
	a, start, end, err := r.pages(p, size)
	if err != nil || len(into) == 0 || len(into) > 1 && attribute != rangeAccessedBy || a.kind != ManagedMemory && attribute != rangeCoherence {
		return ErrInvalidValue
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch attribute {
	case rangeReadMostly:
		into[0] = a.common(attribute, start, end, 0, 0)
	case rangePreferred, rangePrefetched:
		into[0] = a.common(attribute, start, end, noDevice, noDevice)
	case rangeCoherence:
		into[0] = a.common(attribute, start, end, a.coherence(), indeterminate)
	case rangeAccessedBy:
		devices := []int32{a.common(attribute, start, end, noDevice, noDevice), a.common(rangeHostAccess, start, end, noDevice, noDevice)}
		copy(into, slices.Concat(slices.DeleteFunc(devices, func(d int32) bool { return d == noDevice }), slices.Repeat([]int32{noDevice}, len(into))))
	default:
		return ErrInvalidValue
	}
	return nil
}

// coherence is 0 for fine-grained memory and 1 for coarse-grained.
func (a *allocation) coherence() int32 {
	const fineGrained, nonCoherent = 0x1, 0x80000000
	if a.kind == DeviceMemory && a.flags != fineGrained || a.kind == PinnedMemory && a.flags&nonCoherent != 0 {
		return 1
	}
	return 0
}

// common gives the value that some pages share, or mixed.
func (a *allocation) common(attribute RangeAttribute, start, end uint64, initial, mixed int32) int32 {
	at := func(page uint64) int32 {
		for _, given := range slices.Backward(a.advice) {
			if given.attribute == attribute && page >= given.start && page < given.end {
				return given.value
			}
		}
		return initial
	}
	// The value can change only where some advice starts or ends.
	for _, given := range a.advice {
		for _, page := range []uint64{given.start, given.end} {
			if page > start && page < end && at(page) != at(start) {
				return mixed
			}
		}
	}
	return at(start)
}
