package hip

import (
	"cmp"

	"github.com/wavelift/wavelift/validate/runner"
)

// Direction is a hipMemcpyKind. The pointers themselves say where they point.
type Direction uint32

// The directions.
const (
	HostToHost Direction = iota
	HostToDevice
	DeviceToHost
	DeviceToDevice
	AnyDirection
	withoutKernel Direction = 1024
)

// Box is where some rows of memory start, and how far apart they and their slices are.
type Box struct {
	At                Pointer
	Pitch, SlicePitch uint64
}

// Timing says whether a call waits for its work.
type Timing bool

// The timings.
const (
	Async Timing = false
	Sync  Timing = true
)

// place finds a box. It is the host's if it is in no allocation.
func (r *Runtime) place(b Box, e runner.Extent) (runner.Place, *runner.Memory, error) {
	p := runner.Place{Address: uint64(b.At), Pitch: b.Pitch, SlicePitch: b.SlicePitch}
	reach, ok := p.Reach(e)
	m, offset := r.device.Find(p.Address)
	if !ok || b.At == 0 || m != nil && reach > m.Size-offset {
		return p, nil, ErrInvalidValue
	}
	if m == nil {
		p.Host = b.At.bytes(reach)
	}
	return p, m, nil
}

func isEmpty(e runner.Extent) bool { return min(e.Width, e.Height, e.Depth) == 0 }

// Copy copies some bytes.
func (r *Runtime) Copy(to, from Pointer, size uint64, d Direction, s Stream, t Timing) error {
	return r.CopyBox(Box{to, size, size}, Box{from, size, size}, runner.Row(size), d, s, t)
}

// CopyBox copies rows. Memory that is not pinned is read or written before it returns.
func (r *Runtime) CopyBox(to, from Box, e runner.Extent, d Direction, handle Stream, t Timing) error {
	s, err := r.stream(handle)
	switch {
	case err != nil:
		return err
	case d > AnyDirection && d != withoutKernel:
		return ErrInvalidMemcpyDirection
	case isEmpty(e):
		return nil
	case e.Width > min(to.Pitch, from.Pitch):
		return ErrInvalidPitchValue
	}
	target, _, targetErr := r.place(to, e)
	source, _, sourceErr := r.place(from, e)
	if err := cmp.Or(targetErr, sourceErr); err != nil {
		return err
	}
	w := work{do: func() error { return r.device.Copy(forever, target, source, e) }}
	switch {
	case target.Host != nil && source.Host != nil:
		err = r.wait(r.release(s))
		for z := range e.Depth {
			for y := range e.Height {
				copy(target.Host[z*to.SlicePitch+y*to.Pitch:][:e.Width], source.Host[z*from.SlicePitch+y*from.Pitch:])
			}
		}
		return err
	case target.Host != nil || source.Host != nil:
		r.release(s)
		err = r.issue(s, w)
	default:
		_, err = r.enqueue(handle, w)
	}
	if err != nil || t == Async {
		return err
	}
	return r.wait(r.release(s))
}

// Fill repeats the low bytes of a value, as many as an element has, in some elements.
func (r *Runtime) Fill(to Pointer, value uint32, elementBytes, count uint64, s Stream, t Timing) error {
	if count > ^uint64(0)/elementBytes {
		return ErrInvalidValue
	}
	size := count * elementBytes
	return r.fill(Box{to, size, size}, runner.Row(size), repeated(value, elementBytes), s, t)
}

// FillBox sets every byte of some rows.
func (r *Runtime) FillBox(to Box, e runner.Extent, value uint32, s Stream, t Timing) error {
	return r.fill(to, e, repeated(value, 1), s, t)
}

func repeated(value uint32, bytes uint64) uint32 {
	ones := uint32(uint64(1)<<(8*bytes) - 1)
	return value & ones * (^uint32(0) / ones)
}

// fill waits only for memory that the host can reach: it could not tell the difference in any other.
func (r *Runtime) fill(to Box, e runner.Extent, pattern uint32, s Stream, t Timing) error {
	if isEmpty(e) {
		return nil
	}
	target, m, err := r.place(to, e)
	if err != nil || m == nil || e.Width > to.Pitch {
		return ErrInvalidValue
	}
	if err := r.add(s, func() error { return r.device.Fill(target, e, pattern) }); err != nil || t == Async || m.Host == nil {
		return err
	}
	return r.SynchronizeStream(s)
}

// inSymbol gives the address of some of a variable's bytes.
func (r *Runtime) inSymbol(symbol Pointer, offset, size uint64) (Pointer, error) {
	at, bytes, err := r.Symbol(symbol)
	return at + Pointer(offset), cmp.Or(err, check(offset <= bytes && size <= bytes-offset, ErrInvalidValue))
}

// CopyToSymbol copies into a variable.
func (r *Runtime) CopyToSymbol(symbol, from Pointer, size, offset uint64, d Direction, s Stream, t Timing) error {
	to, err := r.inSymbol(symbol, offset, size)
	if err = cmp.Or(err, check(d != HostToHost && d != DeviceToHost, ErrInvalidMemcpyDirection)); err != nil {
		return err
	}
	return r.Copy(to, from, size, d, s, t)
}

// CopyFromSymbol copies out of a variable.
func (r *Runtime) CopyFromSymbol(to, symbol Pointer, size, offset uint64, d Direction, s Stream, t Timing) error {
	from, err := r.inSymbol(symbol, offset, size)
	if err = cmp.Or(err, check(d != HostToHost && d != HostToDevice, ErrInvalidMemcpyDirection)); err != nil {
		return err
	}
	return r.Copy(to, from, size, d, s, t)
}
