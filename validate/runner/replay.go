package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// stage is one program of a job, with what has been learnt about its descriptors.
type stage struct {
	*launch
	// options is nil if the module was given, and cannot be made again.
	options *translate.Options
	Module
	stages vulkan.Stages
	// plan is that of a draw, and pass the module's place in it.
	plan *plan.Plan
	pass int
	// checked says that the module has passed the device's limits and the validator.
	checked bool
	// found lists, by instruction, the descriptors that the module picked at run time.
	found []sighting
}

type sighting struct {
	kind   reflection.BindingKind
	offset uint32
	words  [8]uint32
}

// errAgain ends a try that has learnt something about the guest's descriptors.
var errAgain = errors.New("the job must be run again")

// replay runs a job until its modules fit the descriptors in its memory, and
// know all that they pick at run time. Each try starts from the job's own memory.
func (r *Runner) replay(ctx context.Context, job *Job, current func() ([]*stage, error), work func(*attempt) error) (*Result, error) {
	const maxTries = 32
	var unvalidated error
	for range maxTries {
		stages, err := current()
		if err != nil {
			return nil, err
		}
		for _, s := range stages {
			if err := r.prepare(ctx, s, &unvalidated); err != nil {
				return nil, err
			}
		}
		result, err := r.withDevice(func(scope *vulkan.Scope) (*Result, error) {
			a := &attempt{ctx: ctx, scope: scope, job: job, device: r.adapter}
			if err := a.bind(stages); err != nil {
				return nil, err
			}
			a.Module, a.Unvalidated = stages[0].Module, unvalidated // binding can add warnings
			return &a.Result, work(a)
		})
		if err == nil {
			return result, nil
		} else if !errors.Is(err, errAgain) {
			return nil, err
		}
	}
	return nil, badJob("the program still picks new descriptors after %d runs", maxTries)
}

// prepare gives a stage a module that is fit to run.
func (r *Runner) prepare(ctx context.Context, s *stage, unvalidated *error) error {
	if s.options != nil && s.Words == nil {
		module, err := translate.Translate(s.Program, *s.options)
		if err != nil {
			return err
		}
		s.Module, s.checked = Module{module.Words, module.Reflection}, false
	}
	if s.checked {
		return nil
	}
	if err := r.checkModule(&s.Reflection, s.stages); err != nil {
		return fmt.Errorf("%w: %s: %w", ErrUnavailable, r.info.Name, err)
	}
	result := Result{Module: s.Module}
	err := r.validate(ctx, &result)
	*unvalidated, s.checked = cmp.Or(*unvalidated, result.Unvalidated), true
	return err
}

// outdate asks for a new module, since the snapshot has grown.
func (s *stage) outdate() error {
	if s.options == nil {
		return badJob("the module assumes other descriptors than the job's; translate it with a snapshot of them")
	}
	s.Words = nil
	return errAgain
}

func (s *stage) snapshot() *reflection.Snapshot {
	if s.options == nil {
		return new(reflection.Snapshot)
	}
	return &s.options.Snapshot
}

// attempt is one try at a job on the device.
type attempt struct {
	ctx    context.Context
	scope  *vulkan.Scope
	device *vulkan.Adapter
	job    *Job
	memory guestMemory
	// buffers holds the region of each of the job's buffers.
	buffers   []region
	bindings  []*binding
	images    []*hostImage
	copies    []rangeCopy
	marks     *vulkan.Buffer
	resources vulkan.Resources
	// laterPasses has the resources of the passes after the first.
	laterPasses []*vulkan.Resources
	hostMemory
	Result
}

// run submits the work, collects what it left, and submits it again for timing.
func (a *attempt) run(submit func(context.Context) (time.Duration, error), collect func() error) error {
	limit := cmp.Or(a.job.Timeout, DefaultTimeout)
	var until time.Time
	for turn := 0; turn <= max(a.job.Repeat, 0) || time.Now().Before(until); turn++ {
		if err := a.resetLaunchOrder(); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeoutCause(a.ctx, limit, fmt.Errorf("%w: the %s was still running after %v", ErrTimeout, a.job.kind(), limit))
		elapsed, err := submit(ctx)
		cancel()
		if err == nil && turn == 0 {
			err = collect()
			until = time.Now().Add(a.job.RepeatFor)
		}
		if err != nil {
			return err
		}
		a.Times = append(a.Times, elapsed)
	}
	return nil
}

// collectMemory reads the buffers, with the images that were written into them.
func (a *attempt) collectMemory() error {
	var again error
	for _, b := range a.bindings {
		if err := b.learnMisses(a.ctx); errors.Is(err, errAgain) {
			again = err
		} else if err != nil {
			return err
		}
	}
	if again != nil {
		return again
	}
	if err := errors.Join(a.storeCopies(), a.storeImages(), a.collectMarks()); err != nil {
		return err
	}
	a.Buffers = map[string][]byte{}
	for i, r := range a.buffers {
		data := make([]byte, r.size)
		if err := r.buffer.Read(a.ctx, r.offset, data); err != nil {
			return err
		}
		a.Buffers[a.job.Buffers[i].Name] = data
	}
	return a.collectSupplied()
}

// usualPrivateBytes is a little below the most that NVIDIA gives an invocation.
const usualPrivateBytes = 12 << 10

// explainPipeline adds a likely cause to a driver's failure to make a pipeline.
func explainPipeline(err error, ref *reflection.Reflection) error {
	if ref.PrivateBytes > usualPrivateBytes {
		return fmt.Errorf("%w; each invocation needs %d bytes of its own, which may be more than the driver allows", err, ref.PrivateBytes)
	}
	return err
}

func (a *attempt) dispatch(shader vulkan.Shader, groups [3]uint32) error {
	layout, err := a.scope.NewLayout(a.resources)
	if err != nil {
		return err
	}
	pipeline, compileTime, err := a.scope.NewComputePipeline(a.ctx, shader, layout)
	if err != nil {
		return explainPipeline(err, &a.Reflection)
	}
	a.CompileTime = compileTime
	return a.run(func(ctx context.Context) (time.Duration, error) { return pipeline.Dispatch(ctx, groups) }, a.collectMemory)
}

func (m *Module) shader() vulkan.Shader {
	return vulkan.Shader{Words: m.Words, EntryPoint: m.Reflection.EntryPoint, SubgroupSize: m.Reflection.Wave.SubgroupSize}
}
