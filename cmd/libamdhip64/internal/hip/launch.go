package hip

import (
	"cmp"
	"math"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/validate/runner"
)

// Launch is a launch in any of the forms that the entry points take.
type Launch struct {
	Function Function
	// Grid is in threads, and Block is the threads of a block.
	Grid        [3]uint64
	Block       [3]uint32
	SharedBytes uint64
	Stream      Stream
	// Params lists the address of each argument. If it is null, the arguments lie together at Buffer.
	Params, Buffer Pointer
	BufferBytes    uint64
	// Start and Stop, unless they are zero, are recorded around it.
	Start, Stop Event
}

// Launch adds a kernel to a stream. It is translated first, if that is needed.
func (r *Runtime) Launch(l *Launch) error {
	k, err := r.kernel(l.Function)
	if err != nil {
		return err
	}
	run := &runner.Launch{Group: l.Block, DynamicLDS: uint32(l.SharedBytes)}
	for axis, threads := range l.Grid {
		if threads == 0 || threads > math.MaxUint32 || l.Block[axis] == 0 {
			return ErrInvalidConfiguration
		}
		run.Grid[axis] = uint32(threads)
	}
	if l.SharedBytes > uint64(SharedBytes-k.Context.LDSBytes) {
		return ErrInvalidValue
	}
	if k.Kernel.DynamicStack {
		stack, _ := r.Limit(limitStack)
		run.DynamicStack = uint32(stack)
	}
	if run.Args, err = l.arguments(k.Kernel); err != nil {
		return err
	}
	// The work may be held back, and its caller must learn now if it is refused.
	if _, err := k.Prepare(forever, run); err != nil {
		return launchError(k.Name, err)
	}
	if err := r.recordIfGiven(l.Start, l.Stream); err != nil {
		return err
	}
	return cmp.Or(r.add(l.Stream, func() error { return k.Launch(forever, run) }), r.recordIfGiven(l.Stop, l.Stream))
}

func (r *Runtime) recordIfGiven(e Event, s Stream) error {
	if e == 0 {
		return nil
	}
	return r.Record(e, s)
}

// arguments copies them into a segment.
func (l *Launch) arguments(k *program.Kernel) ([]byte, error) {
	segment, next := make([]byte, k.KernargBytes), l.Params
	switch {
	case l.Params != 0 && l.Buffer != 0:
		return nil, ErrInvalidValue
	case l.Buffer != 0:
		copy(segment, l.Buffer.bytes(min(l.BufferBytes, uint64(len(segment)))))
		return segment, nil
	case len(k.Args) == 0 && len(segment) > 0:
		return nil, explain(ErrInvalidValue, "a kernel without metadata takes its arguments only as one buffer")
	}
	for _, a := range k.Args {
		if a.Kind.Hidden() {
			continue
		}
		if l.Params == 0 || le.Uint64(next.bytes(8)) == 0 {
			return nil, ErrInvalidValue
		}
		copy(segment[a.Offset:], Pointer(le.Uint64(next.bytes(8))).bytes(uint64(a.Size)))
		next += 8
	}
	return segment, nil
}
