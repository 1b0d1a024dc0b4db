package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/standin"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// Kernel is a program whose code is loaded. It is translated at its first launch, and again for a launch that
// differs in what a module relies on: the workgroup, the LDS and stack, or the alignment of the pointers.
type Kernel struct {
	*program.Program
	code *Code
	// argumentBytes is the size of the arguments that a caller gives.
	argumentBytes uint32
	// pointers lists the offsets of the arguments that are pointers.
	pointers []uint32
	needs
	// patch is nil unless the kernel calls stand-ins.
	patch *standin.Patch

	mu       sync.Mutex
	variants map[variantKey]outcome

	// What follows is the launch that is being recorded, under the device's lock. Parameters point into it.
	launch           launch
	job              Job
	state            state
	grid, firstGroup [12]byte
}

// outcome is a variant, or why there is none. A refusal is as final as a module.
type outcome struct {
	*variant
	err error
}

// Launch is one run of a kernel.
type Launch struct {
	// Grid and Group are as in a [Job]. The grid may be larger than the device's limit.
	Grid, Group [3]uint32
	// Offset is the global offset, which OpenCL adds to each global id.
	Offset [3]uint64
	// Dimensions is what a kernel reads as its number of dimensions; zero means 3.
	Dimensions uint32
	// DynamicLDS and DynamicStack are as in the translator's options.
	DynamicLDS, DynamicStack uint32
	// Args is the argument segment without the hidden arguments, or a raw program's user data. Zeros follow it.
	Args []byte
}

func newKernel(c *Code, p *program.Program) *Kernel {
	k := &Kernel{Program: p, code: c, variants: map[variantKey]outcome{}, argumentBytes: 4 * p.Context.UserSGPRs}
	if p.Kernel != nil {
		k.argumentBytes, k.needs = p.Kernel.KernargBytes, needsOf(p.Kernel, c.module.Symbols)
		for _, a := range p.Kernel.Args {
			if a.Kind == program.ArgGlobalBuffer && a.Size == 8 {
				k.pointers = append(k.pointers, a.Offset)
			}
		}
	}
	k.takeStandIns()
	k.launch = launch{Program: p, job: &k.job, argumentBytes: k.argumentBytes}
	k.state = k.launch.newState()
	return k
}

const (
	// widestAccess is the alignment beyond which a module gains nothing.
	widestAccess = 16
	// ldsGranule is the unit in which the hardware allocates LDS.
	ldsGranule = 512
	// maxGroupMemory bounds the memory that stands in for LDS, for the workgroups of one dispatch.
	maxGroupMemory = 256 << 20
)

// fit checks a launch, and says which variant it needs.
func (k *Kernel) fit(l *Launch) (s shape, key variantKey, err error) {
	d := k.code.d
	if k.Context.Compute == nil {
		return s, key, badJob("%s is a %s shader", k.Name, k.Context.Stage)
	}
	if s, err = (&Job{Grid: l.Grid, Group: l.Group}).shape(k.Context.Compute.Threads); err != nil {
		return s, key, err
	}
	lds := uint64(k.Context.LDSBytes) + uint64(max(l.DynamicLDS, d.config.Options.DynamicLDS))
	switch err := checkGroup(k.Program, s.group); {
	case err != nil:
		return s, key, err
	case lds > program.MaxLDSBytes:
		return s, key, badJob("the kernel and the launch take %d bytes of LDS, but there are %d", lds, program.MaxLDSBytes)
	case uint64(len(l.Args)) > uint64(k.argumentBytes):
		return s, key, badJob("the arguments take %d bytes, but %s has room for %d", len(l.Args), k.Name, k.argumentBytes)
	case len(k.state.runtime) > vulkan.MaxUpdate:
		return s, key, fmt.Errorf("%w: %d bytes of arguments are %w", ErrUnavailable, k.argumentBytes, ErrNeedsJob)
	}
	key = variantKey{group: s.group, partial: s.ragged(), stack: cmp.Or(l.DynamicStack, d.config.Options.DynamicStack)}
	if k.Kernel == nil || !k.Kernel.DynamicStack {
		key.stack = 0
	}
	// To the translator, no dynamic LDS is an amount that is not known.
	if lds > uint64(k.Context.LDSBytes) || k.dynamicLDS {
		key.dynamicLDS = uint32(min(alignUp(max(lds, uint64(k.Context.LDSBytes)+1), ldsGranule), program.MaxLDSBytes)) - k.Context.LDSBytes
	}
	bits := uint64(widestAccess)
	for _, at := range k.pointers {
		if int(at) < len(l.Args) {
			bits |= uint64(l.Args[at])
		}
	}
	// Few classes keep the variants few.
	if key.alignment = uint32(bits & -bits); key.alignment < widestAccess {
		key.alignment = min(key.alignment, 4)
	}
	key.alignment = min(key.alignment, cmp.Or(d.config.Options.PointerAlignment, widestAccess))
	// LDS that the device has no room for lies in memory, of which a part of the grid needs less.
	key.inParts = d.r.checkGroups(s.groups()) != nil || lds+2*ldsGranule > uint64(d.r.info.Device.WorkgroupBytes)
	d.mu.Lock()
	defer d.mu.Unlock()
	key.paged = d.isolated || d.strays > 0
	return s, key, nil
}

func (k *Kernel) prepare(ctx context.Context, l *Launch) (shape, *variant, error) {
	s, key, err := k.fit(l)
	if err != nil {
		return s, nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	o, known := k.variants[key]
	if !known {
		if o.variant, o.err = k.compile(ctx, key); ctx.Err() == nil && !errors.Is(o.err, ErrNoMemory) {
			k.variants[key] = o
		}
	}
	return s, o.variant, o.err
}

// Prepare does all that a launch would do but run. An error of the translator is returned as it is.
func (k *Kernel) Prepare(ctx context.Context, l *Launch) (*Compiled, error) {
	_, v, err := k.prepare(ctx, l)
	if err != nil {
		return nil, err
	}
	return &v.Compiled, nil
}

// Launch adds a run of the kernel to the device's queue. It keeps nothing of l.
func (k *Kernel) Launch(ctx context.Context, l *Launch) error {
	s, v, err := k.prepare(ctx, l)
	if err != nil {
		return err
	}
	d := k.code.d
	return cmp.Or(d.record(func() error { return v.record(l, s) }), d.throttle(ctx))
}

func (v *variant) record(l *Launch, s shape) error {
	k, d := v.kernel, v.kernel.code.d
	if k.code.image.freed {
		return badJob("%s has been unloaded", k.Name)
	}
	at := addresses{image: k.code.image.Address, runtime: d.runtime.Address}
	if err := d.provide(k, s, &at); err != nil {
		return err
	}
	k.fillState(l, s, at)
	if v.readsRuntime {
		d.update(d.runtime, k.state.runtime)
	}
	part, passing, err := v.supply(s.groups())
	if err != nil {
		return err
	}
	groups := s.groups()
	for z := uint64(0); z < uint64(groups[2]); z += uint64(part[2]) {
		for y := uint64(0); y < uint64(groups[1]); y += uint64(part[1]) {
			for x := uint64(0); x < uint64(groups[0]); x += uint64(part[0]) {
				v.dispatch([3]uint32{uint32(x), uint32(y), uint32(z)}, part, groups)
			}
		}
	}
	// The log comes first, since it has the message of an assertion that led to a trap.
	if k.patch != nil {
		d.readLogLater()
	}
	if end := d.timeline.End(); v.reports != nil && v.checkedAt != end {
		v.checkedAt = end
		d.later(v.check)
	}
	if k.hostcall {
		d.lastCaller = d.timeline.End()
	}
	d.free(passing)
	return nil
}

func (k *Kernel) fillState(l *Launch, s shape, at addresses) {
	d, args := k.code.d, k.state.userData
	if k.Kernel != nil {
		args = k.state.runtime[kernargOffset:]
	}
	clear(args[copy(args, l.Args):])
	for i := 0; i < len(k.pointers) && d.rebased > 0; i++ {
		if m, offset := d.find(le.Uint64(args[k.pointers[i]:])); m != nil {
			le.PutUint64(args[k.pointers[i]:], m.Address+offset)
		}
	}
	k.job.Dimensions, k.job.Offset, k.launch.shape, k.launch.dynamicLDS = l.Dimensions, l.Offset, s, l.DynamicLDS
	k.launch.writeRuntime(k.state, at)
	for axis, size := range s.grid {
		le.PutUint32(k.grid[4*axis:], size)
	}
}

// supply fills in the addresses that the module asks for. It gives the workgroups
// that one dispatch can have, and any memory that is for this launch alone.
func (v *variant) supply(groups [3]uint32) (part [3]uint32, passing *Memory, err error) {
	d, room := v.kernel.code.d, ^uint64(0)
	if bytes := uint64(v.Reflection.GroupMemoryBytes); bytes != 0 && v.inParts {
		room = maxGroupMemory / bytes
	}
	for axis, limit := range d.r.adapter.Limits.MaxComputeWorkGroupCount {
		part[axis] = uint32(min(uint64(min(groups[axis], limit)), room))
		room /= uint64(part[axis])
	}
	for source, into := range v.supplied {
		var address uint64
		switch source {
		case reflection.ProgramAddress:
			address = v.kernel.code.image.Address
		case reflection.PageDirectory:
			address = d.directory.Address
		case reflection.TrapReport:
			address = v.reports.deviceAddress()
		case reflection.GlobalDataShare:
			address, err = d.zeroed(&d.gds, reflection.GDSBytes)
		case reflection.LaunchOrder:
			address, err = d.zeroed(&d.launchOrder, reflection.LaunchOrderBytes)
		case reflection.GroupMemory:
			if passing, err = d.allocate(request{size: uint64(v.Reflection.GroupMemoryBytes) * uint64(part[0]) * uint64(part[1]) * uint64(part[2])}); err == nil {
				address = passing.deviceAddress()
			}
		}
		if err != nil {
			d.free(passing)
			return part, nil, err
		}
		le.PutUint64(into[:], address)
	}
	return part, passing, nil
}

// dispatch records the part of a grid that starts at some workgroup.
func (v *variant) dispatch(first, part, groups [3]uint32) {
	k, d := v.kernel, v.kernel.code.d
	for axis := range part {
		le.PutUint32(k.firstGroup[4*axis:], first[axis])
		part[axis] = min(part[axis], groups[axis]-first[axis])
	}
	for i, word := range v.words {
		v.push[i] = le.Uint32(word[:])
	}
	if v.Reflection.Parameters.Uniform {
		d.update(d.uniform, spirv.Bytes(v.push))
	}
	if v.supplied[reflection.LaunchOrder] != nil {
		d.update(d.launchOrder, make([]byte, reflection.LaunchOrderBytes))
	}
	d.timeline.Dispatch(v.pipeline, part)
}
