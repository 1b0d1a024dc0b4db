package hip

import (
	"cmp"
	"time"

	"github.com/wavelift/wavelift/validate/runner"
)

// Stream is a hipStream_t.
type Stream uint64

// The streams that a program does not make.
const (
	NullStream Stream = iota
	legacyStream
	PerThreadStream
)

// The priorities are kept for the program to read. One queue has no use for them.
const (
	LeastPriority    = 1
	GreatestPriority = -1
)

const nonBlocking = 1

type stream struct {
	flags    uint32
	priority int32
	// end is where the stream's last work lies in the device's queue.
	end runner.Mark
}

// blocks reports whether the stream and the null stream wait for each other.
func (s *stream) blocks() bool { return s.flags&nonBlocking == 0 }

// A hold is work that has not joined the device's queue, because it is the host's or comes after some that is. It is closed when it has.
type hold chan struct{}

func (h hold) released() bool {
	select {
	case <-h:
		return true
	default:
		return h == nil
	}
}

// queues is the state of the streams and events.
type queues struct {
	streams map[Stream]*stream
	events  map[Event]*event
	// null's end is that of every stream that blocks, and nullsOwn that of its own work.
	null     *stream
	nullsOwn runner.Mark
	// holds has the last hold of each stream that has any.
	holds map[*stream]hold
	// latest is the stream whose work was last to join the queue.
	latest *stream
	// late is the first failure of work that was held back.
	late error
}

func (r *Runtime) startQueues() {
	null := new(stream)
	r.queues = queues{streams: map[Stream]*stream{NullStream: null, legacyStream: null}, events: map[Event]*event{}, null: null, holds: map[*stream]hold{}}
}

// Resolve gives the stream that a handle stands for on a thread.
func (r *Runtime) Resolve(t *Thread, handle Stream) Stream {
	if handle != PerThreadStream && (handle != NullStream || !t.PerThread) {
		return handle
	}
	if _, err := r.stream(t.Own); err != nil || t.Own == NullStream {
		t.Own, _ = r.CreateStream(0, 0)
	}
	return t.Own
}

func (r *Runtime) stream(handle Stream) (*stream, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.streams[handle]
	return s, check(s != nil, ErrContextIsDestroyed)
}

// CreateStream makes a stream.
func (r *Runtime) CreateStream(flags uint32, priority int32) (Stream, error) {
	if flags&^nonBlocking != 0 {
		return 0, ErrInvalidValue
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	handle := Stream(r.newHandle())
	r.streams[handle] = &stream{flags: flags, priority: min(max(priority, GreatestPriority), LeastPriority)}
	return handle, nil
}

// DestroyStream forgets a stream. Its work goes on.
func (r *Runtime) DestroyStream(handle Stream) error {
	if handle <= PerThreadStream {
		return ErrInvalidHandle
	}
	_, err := r.stream(handle)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.streams, handle)
	return err
}

// StreamFlags gives what a stream was made with.
func (r *Runtime) StreamFlags(handle Stream) (uint32, error) {
	s, err := r.stream(handle)
	if err != nil || handle == NullStream && r.host.Major == 5 {
		return 0, cmp.Or[error](err, ErrInvalidValue)
	}
	return s.flags, nil
}

// StreamPriority gives the priority that a stream was made with, within the range.
func (r *Runtime) StreamPriority(handle Stream) (int32, error) {
	s, err := r.stream(handle)
	if err != nil {
		return 0, err
	}
	return s.priority, nil
}

// holdsBefore lists what a stream's next work must come after; for nil, any stream's. It needs the lock.
func (r *Runtime) holdsBefore(s *stream) (list []hold) {
	for other, h := range r.holds {
		if s == nil || other == s || s == r.null && other.blocks() || other == r.null && s.blocks() {
			list = append(list, h)
		}
	}
	return list
}

// work is something that a stream does.
type work struct {
	// do adds it to the device's queue, or if onHost is set, does it when the device has done all before it.
	do     func() error
	onHost bool
	// after is a further hold that it must come after, or nil.
	after hold
}

// enqueue adds work to a stream. It gives a hold if the work could not be issued at once.
func (r *Runtime) enqueue(handle Stream, w work) (hold, error) {
	s, err := r.stream(handle)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	before := r.holdsBefore(s)
	if !w.after.released() {
		before = append(before, w.after)
	}
	if len(before) == 0 && !w.onHost {
		r.mu.Unlock()
		return nil, r.issue(s, w)
	}
	defer r.mu.Unlock()
	h := make(hold)
	r.holds[s] = h
	go r.issueAfter(before, s, w, h)
	return h, nil
}

func (r *Runtime) add(handle Stream, do func() error) error {
	_, err := r.enqueue(handle, work{do: do})
	return err
}

func (r *Runtime) issueAfter(before []hold, s *stream, w work, h hold) {
	for _, other := range before {
		<-other
	}
	err := guarded(func() error { return r.issue(s, w) })
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.late = cmp.Or(r.late, err); r.holds[s] == h {
		delete(r.holds, s)
	}
	close(h)
}

func (r *Runtime) issue(s *stream, w work) error {
	if w.onHost {
		return cmp.Or(r.device.Wait(forever, r.device.Mark()), w.do())
	}
	r.mu.Lock()
	// One stream's end must not wait for the work that another adds next.
	if r.latest != s {
		r.device.Flush()
	}
	r.latest = s
	r.mu.Unlock()
	err := w.do()
	r.mu.Lock()
	defer r.mu.Unlock()
	if s.end = r.device.Mark(); s.blocks() {
		r.null.end = s.end
	}
	if s == r.null {
		r.nullsOwn = s.end
	}
	return err
}

// release waits until nothing holds a stream back, or any if that is nil, and gives its end.
func (r *Runtime) release(s *stream) runner.Mark {
	r.mu.Lock()
	before := r.holdsBefore(s)
	r.mu.Unlock()
	for _, h := range before {
		<-h
	}
	if s == nil {
		return r.device.Mark()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return s.end
}

// wait returns when the device has passed a mark, with what has gone wrong up to then.
func (r *Runtime) wait(m runner.Mark) error {
	if err := r.device.Wait(forever, m); err != nil {
		return err
	}
	return r.takeErrors()
}

// Synchronize waits for every stream.
func (r *Runtime) Synchronize() error { return r.wait(r.release(nil)) }

// SynchronizeStream waits for a stream. As any call on a stream that blocks does, it comes after the null stream's work.
func (r *Runtime) SynchronizeStream(handle Stream) error {
	s, err := r.stream(handle)
	if err != nil {
		return err
	}
	end := r.release(s)
	r.mu.Lock()
	null := r.nullsOwn
	r.mu.Unlock()
	if s.blocks() {
		err = r.device.Wait(forever, null)
	}
	return cmp.Or(err, r.wait(end))
}

// QueryStream is like [Runtime.SynchronizeStream], but gives [ErrNotReady] where that would wait.
func (r *Runtime) QueryStream(handle Stream) error {
	s, err := r.stream(handle)
	if err != nil {
		return err
	}
	r.mu.Lock()
	held, end, null := r.holdsBefore(s) != nil, s.end, r.nullsOwn
	r.mu.Unlock()
	if held || !r.device.Passed(end) || s.blocks() && !r.device.Passed(null) {
		return ErrNotReady
	}
	return r.wait(end)
}

// CallBack has a stream call the host. Its later work waits until that returns.
func (r *Runtime) CallBack(handle Stream, call func()) error {
	_, err := r.enqueue(handle, work{onHost: true, do: func() error {
		call()
		return nil
	}})
	return err
}

// word checks that a value of some bytes lies in an allocation.
func (r *Runtime) word(at Pointer, size uint64) error {
	m, offset := r.device.Find(uint64(at))
	return check(m != nil && size <= m.Size-offset && uint64(at)%size == 0, ErrInvalidValue)
}

// WriteValue has a stream store the low bytes of a value.
func (r *Runtime) WriteValue(handle Stream, at Pointer, size, value uint64) error {
	if err := r.word(at, size); err != nil {
		return err
	}
	return r.add(handle, func() error {
		return r.device.Copy(forever, runner.Place{Address: uint64(at)}, runner.Place{Host: le.AppendUint64(nil, value)}, runner.Row(size))
	})
}

// WaitValue holds a stream back until some bits of memory meet a condition: at least a value, equal to it, sharing a bit with it, or lacking one that it lacks.
func (r *Runtime) WaitValue(handle Stream, at Pointer, size, value, mask uint64, condition uint32) error {
	const pause = 50 * time.Microsecond
	conditions := [...]func(seen uint64) bool{
		func(seen uint64) bool { return seen&mask >= value },
		func(seen uint64) bool { return seen&mask == value },
		func(seen uint64) bool { return seen&mask&value != 0 },
		func(seen uint64) bool { return ^(seen|value)&mask != 0 },
	}
	if err := cmp.Or(r.word(at, size), check(condition < uint32(len(conditions)), ErrInvalidValue)); err != nil {
		return err
	}
	_, err := r.enqueue(handle, work{onHost: true, do: func() error {
		for seen := make([]byte, 8); ; time.Sleep(pause) {
			err := r.device.Copy(forever, runner.Place{Host: seen}, runner.Place{Address: uint64(at)}, runner.Row(size))
			if err != nil || conditions[condition](le.Uint64(seen)) {
				return err
			}
		}
	}})
	return err
}
