package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate/reflection"
)

// RunKernels runs a job's dispatches in order on a [Device] of their own, each with its entry of programs, and gives
// a result for each. The results share the buffers, as the last dispatch left them; a trap makes its dispatch the last.
// Addressing is paged unless the options say otherwise, and nothing is repeated.
func (r *Runner) RunKernels(ctx context.Context, programs []load.Entry, job *Job, c DeviceConfig) ([]*Result, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	steps := job.Steps()
	if len(programs) != len(steps) {
		return nil, badJob("it has %d dispatches, but %d programs were given", len(steps), len(programs))
	}
	if job.GDS != "" {
		return nil, fmt.Errorf("%w: gds is %w", ErrUnavailable, ErrNeedsJob)
	}
	c.Options.Addressing = cmp.Or(c.Options.Addressing, reflection.Paged)
	d, err := r.NewDevice(c)
	if err != nil {
		return nil, err
	}
	defer d.Close()
	s := &session{ctx: ctx, d: d, job: job, buffers: map[string]uint64{}}
	for i, e := range programs {
		if err := s.addStep(e, steps[i]); err != nil {
			return nil, s.during(i, err)
		}
	}
	if err := s.placeBuffers(); err != nil {
		return nil, err
	}
	var results []*Result
	for i := range s.launches {
		result, err := s.dispatch(i)
		if err != nil {
			return nil, s.during(i, err)
		}
		if results = append(results, result); result.Trap != nil {
			break
		}
	}
	contents, err := s.readBuffers()
	for _, result := range results {
		result.Buffers = contents
	}
	return results, err
}

// session is a job on a device.
type session struct {
	ctx context.Context
	d   *Device
	job *Job
	// codes has each code object once, and sources what it was loaded from.
	codes   []*Code
	sources [][]byte
	// launches and kernels have an element for each dispatch.
	launches []*launch
	kernels  []*Kernel
	// buffers has the address of each buffer, and sizes their sizes in the job's order.
	buffers map[string]uint64
	sizes   []uint64
}

func (s *session) during(step int, err error) error {
	if len(s.job.Dispatches) == 0 {
		return err
	}
	return fmt.Errorf("dispatches[%d]: %w", step, err)
}

func (s *session) addStep(e load.Entry, step *Job) error {
	l, err := newLaunch(e.Program, step)
	if err != nil {
		return err
	}
	if asked := s.d.config.Options.GroupSize; asked != [3]uint32{} && asked != l.group {
		return badJob("the group is %v, but the options ask for %v", l.group, asked)
	}
	i := slices.IndexFunc(s.sources, func(source []byte) bool { return source != nil && bytes.Equal(source, e.Source) })
	if i < 0 {
		m := &load.Module{Image: e.Program.Image, Relocations: e.Program.Relocations}
		// A program that was given no code object of its own has no variables.
		if whole, err := load.OpenModule(bytes.NewReader(e.Source), "", load.Options{}); err == nil {
			m.Symbols, m.Kernels = whole.Symbols, whole.Kernels
		}
		code, err := s.d.Load(s.ctx, m)
		if err != nil {
			return err
		}
		i, s.codes, s.sources = len(s.codes), append(s.codes, code), append(s.sources, e.Source)
	}
	s.launches, s.kernels = append(s.launches, l), append(s.kernels, s.codes[i].Kernel(e.Program))
	return nil
}

func (s *session) placeBuffers() error {
	next := uint64(firstGuestAddress)
	var placed []region
	var addresses []uint64
	for _, b := range s.job.Buffers {
		at := b.Address
		if at != 0 && !s.d.isolated {
			return badJob("buffer %q has a fixed address, which needs paged addressing", b.Name)
		}
		if at == 0 && s.d.isolated && b.Variable == "" {
			at, next = next, alignUp(next+b.size(), guestGap)+guestGap
		}
		if at != 0 {
			placed = append(placed, region{name: fmt.Sprintf("buffer %q", b.Name), guest: at, size: b.size()})
		}
		addresses = append(addresses, at)
	}
	if err := checkPages(placed); err != nil {
		return err
	}
	for i, b := range s.job.Buffers {
		address, size, err := s.place(&b, addresses[i])
		if err == nil {
			err = s.write(&b, address, size)
		}
		if errors.Is(err, ErrNoMemory) {
			err = s.d.unavailable(err)
		}
		if err != nil {
			return fmt.Errorf("buffer %q: %w", b.Name, err)
		}
		s.buffers[b.Name], s.sizes = address, append(s.sizes, size)
	}
	return nil
}

// place allocates a buffer, with zeros in the rest of its pages, or finds the variable that it stands for.
func (s *session) place(b *Buffer, at uint64) (address, size uint64, err error) {
	if b.Variable != "" {
		return s.variable(b)
	}
	m, err := s.d.obtain(request{size: b.size(), at: at})
	if err != nil {
		return 0, 0, err
	}
	return m.Address, m.Size, s.d.record(func() error {
		s.d.timeline.Fill(m.block.buffer, m.held.Start-m.block.origin, m.held.Size(), 0)
		return nil
	})
}

func (s *session) variable(b *Buffer) (address, size uint64, err error) {
	var others []string
	for _, code := range s.codes {
		switch address, size, ok := code.Variable(b.Variable); {
		case ok && b.size() > size:
			return 0, 0, badJob("it has %d bytes, but the variable %q has %d", b.size(), b.Variable, size)
		case ok:
			return address, cmp.Or(b.Size, size), nil
		}
		for _, name := range slices.Sorted(maps.Keys(code.module.Symbols)) {
			if _, _, ok := code.Variable(name); ok {
				others = append(others, name)
			}
		}
	}
	const few = 10
	return 0, 0, badJob("the code has no variable %q; it has %d, starting with %q", b.Variable, len(others), others[:min(len(others), few)])
}

// write puts in what the job gives of a buffer. The rest of a variable keeps the value that the code gives it.
func (s *session) write(b *Buffer, address, size uint64) error {
	data := b.Data
	if b.Tile {
		data = bytes.Repeat(b.Data, int(min(stagingBytes, size))/len(b.Data)+1)
	} else {
		size = uint64(len(data))
	}
	for at := uint64(0); at < size; at += uint64(len(data)) {
		if err := s.d.Copy(s.ctx, Place{Address: address + at}, Place{Host: data}, Row(min(uint64(len(data)), size-at))); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) dispatch(i int) (*Result, error) {
	l, k, d := s.launches[i], s.kernels[i], s.d
	run := &Launch{Grid: l.grid, Group: l.group, Offset: l.job.Offset, Dimensions: l.job.Dimensions, DynamicLDS: l.dynamicLDS, Args: make([]byte, k.argumentBytes)}
	if l.argumentBytes > k.argumentBytes {
		return nil, fmt.Errorf("%w: more arguments than the kernel declares are %w", ErrUnavailable, ErrNeedsJob)
	}
	l.writeArgs(run.Args, addresses{buffers: s.buffers})
	_, compiled, err := k.prepare(s.ctx, run)
	if err != nil {
		return nil, err
	}
	// A driver may finish compiling in the queue, and the time limit is not for that.
	prepared := time.Now()
	if err := d.Finish(s.ctx); err != nil {
		return nil, err
	}
	result := &Result{Module: compiled.Module, Unvalidated: compiled.Unvalidated, CompileTime: compiled.CompileTime + time.Since(prepared)}
	limit := cmp.Or(s.job.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(s.ctx, limit, fmt.Errorf("%w: the dispatch was still running after %v", ErrTimeout, limit))
	defer cancel()
	start, startErr := d.Stamp()
	launchErr := k.Launch(ctx, run)
	end, endErr := d.Stamp()
	if err := cmp.Or(startErr, launchErr, endErr, d.Wait(ctx, end)); err != nil {
		return nil, err
	}
	elapsed, _ := d.Between(start, end)
	result.Times = []time.Duration{elapsed}
	result.Pages, result.LostMarks = compiled.takeMarks()
	err = d.Faults()
	if fault, ok := errors.AsType[*FaultError](err); ok && fault.Trap != nil {
		result.Trap, err = fault.Trap, nil
	}
	return result, err
}

func (s *session) readBuffers() (map[string][]byte, error) {
	contents := map[string][]byte{}
	for i, b := range s.job.Buffers {
		contents[b.Name] = make([]byte, s.sizes[i])
		if err := s.d.Copy(s.ctx, Place{Host: contents[b.Name]}, Place{Address: s.buffers[b.Name]}, Row(s.sizes[i])); err != nil {
			return nil, err
		}
	}
	return contents, nil
}
