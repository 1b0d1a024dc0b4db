package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// Result is what a job left behind.
type Result struct {
	// Buffers holds each buffer's content after the first dispatch, by name.
	Buffers map[string][]byte
	// Words and Reflection are the module that ran. A plain module has no reflection.
	Words      []uint32
	Reflection reflection.Reflection
	// Unvalidated says why the module was not validated, and is nil if it was.
	Unvalidated error
	// CompileTime is how long the driver took to make the pipeline.
	CompileTime time.Duration
	// Times holds the time of each dispatch by the device's timestamps.
	Times []time.Duration
}

// Execute runs a module that was translated from p with [Runner.Options].
func (r *Runner) Execute(ctx context.Context, p *program.Program, job *Job, words []uint32, ref *reflection.Reflection) (*Result, error) {
	l, err := newLaunch(p, job)
	if err != nil {
		return nil, err
	}
	if ref.GuestGroupSize != l.group {
		return nil, badJob("the group is %v, but the module was translated for %v", l.group, ref.GuestGroupSize)
	}
	if err := errors.Join(r.checkModule(ref), r.checkGroups(l.groups())); err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, r.info.Name, err)
	}
	result := &Result{Words: words, Reflection: *ref}
	if err := r.validate(ctx, result); err != nil {
		return nil, err
	}
	return r.withDevice(func(scope *vulkan.Scope) (*Result, error) {
		b, err := bind(ctx, scope, l, ref.Addressing)
		if err != nil {
			return nil, err
		}
		d := dispatch{job: job, groups: l.groups(), buffers: b.buffers}
		d.shader = vulkan.Shader{Words: words, EntryPoint: ref.EntryPoint, SubgroupSize: ref.Wave.SubgroupSize}
		if d.resources, err = b.resources(ctx, scope, ref.Parameters); err != nil {
			return nil, err
		}
		return d.run(ctx, scope, result)
	})
}

// RunPlain runs a job with an ordinary compute shader, whose entry point is
// main and whose workgroup size is the job's. Buffer arguments are storage
// buffers at set 0 and values are push constants, each in order and at their
// natural alignment. Local arguments are left out.
func (r *Runner) RunPlain(ctx context.Context, words []uint32, job *Job) (*Result, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	s, err := job.shape([3]uint32{})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(r.checkGroupSize(s.group), r.checkGroups(s.groups()), r.checkStorageRange(job)); err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, r.info.Name, err)
	}
	result := &Result{Words: words}
	if err := r.validate(ctx, result); err != nil {
		return nil, err
	}
	return r.withDevice(func(scope *vulkan.Scope) (*Result, error) {
		d := dispatch{job: job, groups: s.groups(), shader: vulkan.Shader{Words: words, EntryPoint: "main"}}
		if err := d.bindPlain(ctx, scope); err != nil {
			return nil, err
		}
		return d.run(ctx, scope, result)
	})
}

// dispatch is a job that is ready for a pipeline.
type dispatch struct {
	job       *Job
	shader    vulkan.Shader
	resources vulkan.Resources
	groups    [3]uint32
	// buffers holds the region of each of the job's buffers.
	buffers []region
}

func (d *dispatch) bindPlain(ctx context.Context, scope *vulkan.Scope) error {
	byName := map[string]*vulkan.Buffer{}
	for _, b := range d.job.Buffers {
		buffer, err := scope.NewBuffer(ctx, b.size())
		if err != nil {
			return fmt.Errorf("buffer %q: %w", b.Name, err)
		}
		r := region{buffer: buffer, size: b.size()}
		if err := r.fill(ctx, &b); err != nil {
			return err
		}
		d.buffers, byName[b.Name] = append(d.buffers, r), buffer
	}
	d.resources.Stages = vulkan.ComputeStage
	var push []byte
	pad := func(align uint32) { push = append(push, make([]byte, -uint32(len(push))%align)...) }
	for i, a := range d.job.Args {
		switch {
		case a.Offset != 0:
			return badJob("argument %d has an offset, which a storage buffer cannot take", i)
		case a.Buffer != "":
			d.resources.Bindings = append(d.resources.Bindings, vulkan.Binding{
				Binding: uint32(len(d.resources.Bindings)), Type: vulkan.StorageBuffer, Buffers: []*vulkan.Buffer{byName[a.Buffer]},
			})
		case a.Local == 0:
			pad(min(a.size()&-a.size(), 8))
			push = append(push, a.Value...)
		}
	}
	pad(4)
	for word := range slices.Chunk(push, 4) {
		d.resources.Push = append(d.resources.Push, le.Uint32(word))
	}
	return nil
}

func (d *dispatch) run(ctx context.Context, scope *vulkan.Scope, result *Result) (*Result, error) {
	layout, err := scope.NewLayout(d.resources)
	if err != nil {
		return nil, err
	}
	pipeline, compileTime, err := scope.NewComputePipeline(ctx, d.shader, layout)
	if err != nil {
		return nil, err
	}
	result.CompileTime = compileTime
	for turn := range 1 + max(d.job.Repeat, 0) {
		elapsed, err := d.once(ctx, pipeline)
		if err == nil && turn == 0 {
			result.Buffers, err = d.readBuffers(ctx)
		}
		if err != nil {
			return nil, err
		}
		result.Times = append(result.Times, elapsed)
	}
	return result, nil
}

func (d *dispatch) once(ctx context.Context, pipeline *vulkan.ComputePipeline) (time.Duration, error) {
	limit := cmp.Or(d.job.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w: the dispatch was still running after %v", ErrTimeout, limit))
	defer cancel()
	return pipeline.Dispatch(ctx, d.groups)
}

func (d *dispatch) readBuffers(ctx context.Context) (map[string][]byte, error) {
	buffers := map[string][]byte{}
	for i, r := range d.buffers {
		data := make([]byte, r.size)
		if err := r.buffer.Read(ctx, r.offset, data); err != nil {
			return nil, err
		}
		buffers[d.job.Buffers[i].Name] = data
	}
	return buffers, nil
}
