package kit

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/executor"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A Host translates a program and runs it, as [Try] does.
type Host interface {
	fmt.Stringer
	Try(t testing.TB, p *program.Program, job Job) (*Outcome, error)
}

// Vulkan is the tests' device.
type Vulkan struct{}

func (Vulkan) String() string { return "the Vulkan device" }

// Try is [Try].
func (Vulkan) Try(t testing.TB, p *program.Program, job Job) (*Outcome, error) {
	t.Helper()
	return Try(t, p, job)
}

// Executor is package executor in the place of a device.
type Executor struct {
	executor.Device
	// Profile is what programs are translated for, but for its subgroup size.
	Profile profile.Profile
	// Carry is where in each buffer a multiple of 4 GiB lies. It is a multiple of 256.
	Carry uint32
	// Validates says that spirv-val sees each module.
	Validates bool
}

// With returns an executor whose profile has further features, and subgroups in every stage.
func (e Executor) With(features ...reflection.Feature) Executor {
	if d := &e.Profile.Device; d.Features != nil {
		d.Features, d.WithoutSubgroups = slices.Concat(d.Features, features), 0
	}
	return e
}

func (e Executor) String() string {
	return fmt.Sprintf("the executor as %s, %+v", cmp.Or(e.Profile.Name, "any device"), e.Device)
}

// Try takes a grid of whole groups along x.
func (e Executor) Try(t testing.TB, p *program.Program, job Job) (*Outcome, error) {
	t.Helper()
	o := job.Options
	o.Device, o.Addressing = e.Profile.Device, cmp.Or(o.Addressing, reflection.Paged)
	o.Device.SubgroupSize = e.SubgroupSize
	module, err := e.translate(t, p, o)
	if err != nil {
		return nil, err
	}
	dispatch := executor.Job{Groups: max(job.Grid[0]/p.Context.Compute.Threads[0], 1)}
	for i, b := range job.Buffers {
		address := uint64(0x5a5b+2*i)<<32 - uint64(e.Carry)
		dispatch.Buffers = append(dispatch.Buffers, executor.Buffer{Address: address, Data: Bytes(b.Words)})
		dispatch.UserData = append(dispatch.UserData, uint32(address), uint32(address>>32))
	}
	dispatch.UserData = append(dispatch.UserData, job.UserData...)
	if err := e.Run(p, module, dispatch); err != nil {
		return nil, fmt.Errorf("as %v, %w", module.Reflection.Wave.Model, err)
	}
	outcome := &Outcome{Buffers: map[string][]uint32{}, Reflection: module.Reflection}
	for i, b := range job.Buffers {
		outcome.Buffers[b.Name] = Words(dispatch.Buffers[i].Data)
	}
	return outcome, nil
}

func (e Executor) translate(t testing.TB, p *program.Program, o translate.Options) (*translate.Result, error) {
	t.Helper()
	if e.Validates {
		return Validate(t, p, o)
	}
	return translate.Translate(p, o)
}
