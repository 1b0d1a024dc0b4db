package hip

import (
	"cmp"
	"time"

	"github.com/wavelift/wavelift/validate/runner"
)

// Event is a hipEvent_t.
type Event uint64

// The flags of an event.
const (
	eventBlocking     = 0x1
	eventUntimed      = 0x2
	eventInterprocess = 0x4
	eventUnfenced     = 0x20000000
	eventToDevice     = 0x40000000
	eventToSystem     = 0x80000000
)

type event struct {
	timed bool
	// last is nil until it is recorded.
	last *record
}

// record is one recording of an event. Its mark is in place once its hold is released.
type record struct {
	hold hold
	mark runner.Mark
}

// CreateEvent makes an event.
func (r *Runtime) CreateEvent(flags uint32) (Event, error) {
	const scopes = eventUnfenced | eventToDevice | eventToSystem
	scope := flags & scopes
	if flags&^(eventBlocking|eventUntimed|eventInterprocess|scopes) != 0 || scope&(scope-1) != 0 || flags&(eventInterprocess|eventUntimed) == eventInterprocess {
		return 0, ErrInvalidValue
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	handle := Event(r.newHandle())
	r.events[handle] = &event{timed: flags&eventUntimed == 0}
	return handle, nil
}

// event gives a copy of an event's state.
func (r *Runtime) event(handle Event) (event, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.events[handle]; e != nil {
		return *e, nil
	}
	return event{}, ErrInvalidHandle
}

// DestroyEvent forgets an event. What waits for it goes on waiting.
func (r *Runtime) DestroyEvent(handle Event) error {
	if _, err := r.event(handle); err != nil && handle != 0 {
		return ErrContextIsDestroyed
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.events, handle)
	return check(handle != 0, ErrInvalidHandle)
}

// Record makes an event stand for a stream's work so far.
func (r *Runtime) Record(handle Event, s Stream) error {
	e, err := r.event(handle)
	if err != nil {
		return err
	}
	now := new(record)
	h, err := r.enqueue(s, work{do: func() (err error) {
		if e.timed {
			now.mark, err = r.device.Stamp()
			return err
		}
		now.mark = r.device.Mark()
		r.device.Flush()
		return nil
	}})
	r.mu.Lock()
	defer r.mu.Unlock()
	if e := r.events[handle]; e != nil && err == nil {
		now.hold, e.last = h, now
	}
	return err
}

// SynchronizeEvent waits for an event.
func (r *Runtime) SynchronizeEvent(handle Event) error {
	e, err := r.event(handle)
	if err != nil || e.last == nil {
		return err
	}
	if e.last.hold != nil {
		<-e.last.hold
	}
	return r.wait(e.last.mark)
}

// QueryEvent is like [Runtime.SynchronizeEvent], but gives [ErrNotReady] where that would wait.
func (r *Runtime) QueryEvent(handle Event) error {
	e, err := r.event(handle)
	if err != nil || e.last == nil {
		return err
	}
	if !e.last.hold.released() || !r.device.Passed(e.last.mark) {
		return ErrNotReady
	}
	return r.wait(e.last.mark)
}

// WaitEvent makes a stream's later work come after an event, as it is recorded now.
func (r *Runtime) WaitEvent(s Stream, handle Event, flags uint32) error {
	e, err := r.event(handle)
	if err = cmp.Or(err, check(flags == 0, ErrInvalidValue)); err != nil {
		return err
	}
	if e.last == nil {
		_, err = r.stream(s)
		return err
	}
	// The queue keeps the order, once the event is in it.
	_, err = r.enqueue(s, work{after: e.last.hold, do: func() error { return nil }})
	return err
}

// Elapsed gives the milliseconds between two events, by the device's clock.
func (r *Runtime) Elapsed(start, end Event) (float32, error) {
	from, fromErr := r.event(start)
	to, toErr := r.event(end)
	if fromErr != nil || toErr != nil || !from.timed || !to.timed || from.last == nil || to.last == nil {
		return 0, ErrInvalidHandle
	}
	if !from.last.hold.released() || !to.last.hold.released() {
		return 0, ErrNotReady
	}
	elapsed, passed := r.device.Between(from.last.mark, to.last.mark)
	return float32(float64(elapsed) / float64(time.Millisecond)), check(passed, ErrNotReady)
}
