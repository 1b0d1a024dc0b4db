package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// Module is a translated program.
type Module struct {
	Words      []uint32
	Reflection reflection.Reflection
}

// Result is what a job left behind.
type Result struct {
	// Buffers holds each buffer's content after the first dispatch or draw, by name.
	Buffers map[string][]byte
	// Pages lists the pages that the modules marked, if their options ask for marks. LostMarks has those of any that did not fit.
	Pages     []reflection.MarkedPage
	LostMarks reflection.Marks
	// Pictures holds a draw's targets.
	Pictures []Picture
	// Module is the one that ran, or a draw's first. A plain module has no reflection.
	Module
	// Pixel is a draw's pixel shader, if it has one.
	Pixel Module
	// Plan is a draw's, with all its modules.
	Plan *plan.Plan
	// Trap is a trap or a halt that ended a wave of a kernel, or nil. The buffers hold what the other waves left.
	Trap *reflection.Site
	// Unvalidated says why a module was not validated, and is nil if all were.
	Unvalidated error
	// CompileTime is how long the driver took to make the pipeline.
	CompileTime time.Duration
	// Times holds the time of each dispatch or draw by the device's timestamps.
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
	return r.dispatch(ctx, &stage{launch: l, Module: Module{words, *ref}})
}

func (r *Runner) dispatch(ctx context.Context, s *stage) (*Result, error) {
	if err := r.checkGroups(s.groups()); err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, r.info.Name, err)
	}
	s.stages = vulkan.ComputeStage
	return r.replay(ctx, s.job, func() ([]*stage, error) { return []*stage{s}, nil }, func(a *attempt) error { return a.dispatch(s.shader(), s.groups()) })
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
	if err := errors.Join(r.checkGroupSize(s.group, vulkan.ComputeStage), r.checkGroups(s.groups()), r.checkStorageRange(job)); err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrUnavailable, r.info.Name, err)
	}
	a := &attempt{ctx: ctx, job: job}
	a.Words = words
	if err := r.validate(ctx, &a.Result); err != nil {
		return nil, err
	}
	return r.withDevice(func(scope *vulkan.Scope) (*Result, error) {
		if err := a.bindPlain(ctx, scope); err != nil {
			return nil, err
		}
		return &a.Result, a.dispatch(vulkan.Shader{Words: words, EntryPoint: "main"}, s.groups())
	})
}

func (a *attempt) bindPlain(ctx context.Context, scope *vulkan.Scope) error {
	a.scope = scope
	byName := map[string]*vulkan.Buffer{}
	for _, b := range a.job.Buffers {
		buffer, err := scope.NewBuffer(ctx, b.size())
		if err != nil {
			return fmt.Errorf("buffer %q: %w", b.Name, err)
		}
		r := region{buffer: buffer, size: b.size(), content: new(Buffer)}
		if err := r.fill(ctx, &b); err != nil {
			return err
		}
		a.buffers, byName[b.Name] = append(a.buffers, r), buffer
	}
	a.resources.Stages = vulkan.ComputeStage
	var push []byte
	pad := func(align uint32) { push = append(push, make([]byte, -uint32(len(push))%align)...) }
	for i, arg := range a.job.Args {
		switch {
		case arg.Offset != 0:
			return badJob("argument %d has an offset, which a storage buffer cannot take", i)
		case arg.Buffer != "":
			a.resources.Bindings = append(a.resources.Bindings, vulkan.Binding{
				Binding: uint32(len(a.resources.Bindings)), Type: vulkan.StorageBuffer, Elements: []vulkan.Element{{Buffer: byName[arg.Buffer]}},
			})
		case arg.Local == 0:
			pad(min(arg.size()&-arg.size(), 8))
			push = append(push, arg.Value...)
		}
	}
	pad(4)
	for word := range slices.Chunk(push, 4) {
		a.resources.Push = append(a.resources.Push, le.Uint32(word))
	}
	return nil
}
