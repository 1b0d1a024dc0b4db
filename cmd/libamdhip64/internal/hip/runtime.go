// Package hip is the HIP runtime over a [runner.Device], in Go's terms. The library's C layer converts to it.
//
// There is one device, with one queue. A stream's work joins that queue as soon as nothing on the host
// holds it back, so every order that HIP promises is kept, and kernels never overlap.
package hip

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/ianlancetaylor/demangle"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// Host is what the runtime needs from the C layer.
type Host struct {
	// Major is the number in the library's soname.
	Major          int
	Stdout, Stderr io.Writer
	// Build tells this build of the library from every other.
	Build string
	// Opened is called when the driver has been loaded.
	Opened func()
	// Inherited reports whether this is a child that was forked after that. It has none of the driver's threads, or Go's.
	Inherited func() bool
	// Mapped reports whether the process has some memory.
	Mapped func(at Pointer, size uint64) bool
}

// Thread is a host thread's state. It lies in C's thread-local storage.
type Thread struct {
	LastError Error
	// KeepsError says that a call which succeeds leaves LastError alone, as HIP 5 and 6 otherwise do not.
	// It is set by a launch that fails, whose error has no other way to reach the program.
	KeepsError bool
	// PerThread says that the current call takes the null stream for the thread's own.
	PerThread bool
	Own       Stream
}

// Runtime is safe for concurrent use.
type Runtime struct {
	host     Host
	settings settings
	open     func() error
	opened   atomic.Bool
	// exiting says that the process's exit handlers have begun, and may have torn the driver down.
	exiting atomic.Bool
	runner  *runner.Runner
	device  *runner.Device

	saying sync.Mutex
	said   map[string]bool

	registry
	// mu guards what follows.
	mu                         sync.Mutex
	lastHandle, lastAllocation uint64
	queues
	allocations map[*runner.Memory]*allocation
	preferences
}

// forever is the context of every wait: HIP has no way to give up.
var forever = context.Background()

// New makes a runtime. It touches no device until a call needs one.
func New(host Host) *Runtime {
	r := &Runtime{host: host, said: map[string]bool{}, allocations: map[*runner.Memory]*allocation{}, preferences: defaultPreferences}
	r.open = sync.OnceValue(r.openDevice)
	r.startRegistry()
	r.startQueues()
	return r
}

func (r *Runtime) openDevice() (err error) {
	if r.settings, err = readSettings(); err != nil {
		return explain(ErrNoDevice, "%v", err)
	}
	s := &r.settings
	if r.runner, err = runner.Open(runner.Config{SkipValidation: !s.checked}); err != nil {
		return explain(ErrNoDevice, "%v", err)
	}
	r.device, err = r.runner.NewDevice(runner.DeviceConfig{
		Options: translate.Options{ExactDenormals: s.exactDenormals}, Checked: s.checked,
		Stdout: r.host.Stdout, Stderr: r.host.Stderr, Warn: func(message string) { r.warn(message, message) }, Compiled: r.compiled,
		CacheDir: s.cacheDir, CacheBytes: s.cacheBytes, CacheVersion: r.host.Build,
	})
	if err != nil {
		return explain(ErrNoDevice, "%v", err)
	}
	info := r.runner.Info()
	if r.note("running on %s (%s)", info.Name, info.Driver); info.Unfit != "" {
		r.warn(info.Unfit, info.Unfit)
	}
	r.opened.Store(true)
	r.host.Opened()
	return nil
}

func (r *Runtime) compiled(kernel string, c *runner.Compiled) {
	kernel, how := demangle.Filter(kernel), "translated"
	if c.Cached {
		how = "read from the cache"
	}
	ref := &c.Reflection
	r.note("kernel %s: %s, for %s, groups of %v, the %s model and %s addressing", kernel, how, ref.Arch, ref.GuestGroupSize, ref.Wave.Model, ref.Addressing)
	if site := ref.Wave.ForcedBy; site != nil {
		r.note("kernel %s: offset %#x: %s: %s", kernel, site.Offset, site.Text, ref.Wave.Reason)
	}
	for _, w := range ref.Warnings {
		if w.Kind == reflection.WarnDenormals {
			w.Message += ", with " + prefix + "EXACT_DENORMALS=1"
		}
		r.warn(string(w.Kind), fmt.Sprintf("kernel %s, and perhaps others: %s", kernel, w.Message))
	}
}

// Call does the work of an entry point that needs the device, and gives its code.
func (r *Runtime) Call(t *Thread, work func() error) Error {
	return r.Answer(t, func() error {
		if r.host.Inherited() {
			return explain(ErrNotInitialized, "a child of fork cannot use the device that its parent opened; it must call exec first")
		}
		if err := r.open(); err != nil {
			return err
		}
		return work()
	})
}

// Answer is like [Runtime.Call] for an entry point that needs no device.
func (r *Runtime) Answer(t *Thread, work func() error) Error {
	code := r.code(guarded(work))
	if code != ErrNotReady && (code != Success || !t.KeepsError) {
		t.LastError = code
	}
	return code
}

// guarded turns a bad pointer from the program, or a bug here, into an error.
func guarded(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		fault := recover()
		switch bad := fault.(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = explain(ErrInvalidValue, "a call was given a pointer to %#x, which the host cannot reach", bad.Addr())
		case runtime.Error:
			err = explain(ErrInvalidValue, "a call was given a bad pointer or size, or met a bug in wavelift: %v", bad)
		default:
			err = explain(ErrUnknown, "a bug in wavelift; please report it: %v\n%s", fault, debug.Stack())
		}
	}()
	return work()
}

// Unsupported is the answer of an entry point, or of a way to use one, that the runtime lacks.
func Unsupported(what string) error { return explain(ErrNotSupported, "%s is not supported", what) }

// Exit lets the queue end before the driver is torn down, and reports what no call has.
func (r *Runtime) Exit() {
	if !r.exiting.Swap(true) && r.opened.Load() {
		// What the driver kept for this thread may be gone already.
		done := make(chan error)
		go func() { done <- r.device.Finish(forever) }()
		_ = r.code(<-done)
	}
}

// Reset frees all that the program has made, and gives its variables their first values again.
func (r *Runtime) Reset() error {
	// The faults are printed, and go with the rest.
	_ = r.code(r.Synchronize())
	r.unloadAll()
	r.mu.Lock()
	defer r.mu.Unlock()
	for m, a := range r.allocations {
		if !a.variable {
			m.Free()
			delete(r.allocations, m)
		}
	}
	r.startQueues()
	r.flags = 0
	return r.device.Finish(forever)
}

// newHandle gives a number that has never been a handle, and looks like a pointer. It needs the lock.
func (r *Runtime) newHandle() uint64 {
	const first, step = 0x7a7e_0000_0000, 64
	r.lastHandle = max(r.lastHandle, first) + step
	return r.lastHandle
}

// Version is that of the release whose interface the library has.
func (r *Runtime) Version() int32 {
	const major, minor = 10_000_000, 100_000
	if r.host.Major == 5 {
		return 5*major + 7*minor
	}
	return 6*major + 3*minor
}

func (r *Runtime) say(message string) { fmt.Fprintf(r.host.Stderr, "wavelift: %s\n", message) }

// sayOnce prints a message unless one with the same key has been.
func (r *Runtime) sayOnce(key, message string) {
	const mostKeys = 1000
	r.saying.Lock()
	defer r.saying.Unlock()
	if !r.said[key] && len(r.said) < mostKeys {
		r.said[key] = true
		r.say(message)
	}
}

func (r *Runtime) warn(key, message string) {
	if r.settings.log >= logWarnings {
		r.sayOnce(key, "warning: "+message)
	}
}

func (r *Runtime) note(format string, args ...any) {
	if r.settings.log >= logAll {
		r.say(fmt.Sprintf(format, args...))
	}
}

// takeErrors gives what went wrong since the last wait, in kernels and in work that was held back.
func (r *Runtime) takeErrors() error {
	r.mu.Lock()
	late := r.late
	r.late = nil
	r.mu.Unlock()
	return errors.Join(r.device.Faults(), late)
}
