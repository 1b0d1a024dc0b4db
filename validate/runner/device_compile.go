package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/diskcache"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
	"github.com/wavelift/wavelift/validate/internal/vulkan/vk"
)

// ErrNeedsJob is wrapped when a program needs what only [Runner.Run] can give it: images, samplers, bound buffers or a second part.
var ErrNeedsJob = errors.New("not supported on a device that persists")

// Compiled is a kernel as it was translated for some launches.
type Compiled struct {
	Module
	// Unvalidated says why the module was not validated, and is nil if it was.
	Unvalidated error
	// Cached says that the module and the pipeline came from the disk.
	Cached bool
	// CompileTime is how long the driver took to make the pipeline.
	CompileTime time.Duration
}

// variantKey is all that a module takes from a launch.
type variantKey struct {
	group                        [3]uint32
	dynamicLDS, stack, alignment uint32
	partial, inParts, paged      bool
}

// variant is a kernel's pipeline for the launches with one key.
type variant struct {
	Compiled
	kernel   *Kernel
	inParts  bool
	scope    *vulkan.Scope
	pipeline *vulkan.ComputePipeline
	// push is the push constants of the pipeline's layout, or else the content of the uniform buffer.
	push []uint32
	// words says where each parameter is to be found at a launch.
	words []*[4]byte
	// readsRuntime says that the module loads from the argument segment or the packet.
	readsRuntime bool
	// supplied has the addresses of the memory that the module asks of its host.
	supplied map[reflection.Source]*[8]byte
	// reports is where the module writes down traps and wild accesses, or nil if it does neither.
	reports *Memory
	// check looks at the reports. It has been queued for the batch checkedAt.
	check     func()
	checkedAt vulkan.Tick
}

// uniformBytes is what every device allows in a uniform buffer.
const uniformBytes = 16 << 10

func (k *Kernel) options(key variantKey) translate.Options {
	o := k.code.d.config.Options
	o.GroupSize, o.PartialGroups, o.GridInParts = key.group, o.PartialGroups || key.partial, key.inParts
	o.DynamicLDS, o.DynamicStack, o.PointerAlignment = key.dynamicLDS, key.stack, key.alignment
	if o.Addressing = reflection.Direct; key.paged {
		o.Addressing = reflection.Paged
	}
	return k.code.d.r.deviceOptions(o)
}

// stored is a variant as the cache keeps it.
type stored struct {
	Words      []uint32
	Reflection reflection.Reflection
	Pipeline   []byte
}

func (k *Kernel) cacheKey(o translate.Options) diskcache.Key {
	d, p := k.code.d, k.Program
	context, _ := json.Marshal(p.Context) // It is valid, or it will not be translated.
	o.Dump = nil
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t %x %d %d %v %v %s %+v %#v",
		d.config.CacheVersion, d.r.info.Name, d.r.info.Driver, k.patch != nil, k.code.hash(), p.Entry, p.CodeBytes, p.Relocations, p.Functions, context, p.Kernel, o))
}

// compile makes a variant, from the cache if it is there.
func (k *Kernel) compile(ctx context.Context, key variantKey) (*variant, error) {
	d, o := k.code.d, k.options(key)
	v := &variant{kernel: k, inParts: key.inParts, scope: d.host.NewScope()}
	var kept stored
	var name diskcache.Key
	if d.cache != nil {
		name = k.cacheKey(o)
		data, found := d.cache.Get(name)
		v.Cached = found && json.Unmarshal(data, &kept) == nil
	}
	if !v.Cached {
		translated, err := translate.Translate(k.Program, o)
		if err != nil {
			return nil, err
		}
		kept = stored{Words: translated.Words, Reflection: translated.Reflection}
	}
	v.Module = Module{kept.Words, kept.Reflection}
	pipeline, err := v.build(ctx, kept.Pipeline)
	if err != nil {
		v.scope.Release()
		if v.reports != nil {
			v.reports.Free()
		}
		return nil, err
	}
	if d.cache != nil && !v.Cached {
		kept.Pipeline = pipeline
		data, err := json.Marshal(kept)
		if err = cmp.Or(err, d.cache.Put(name, data)); err != nil {
			d.warn(fmt.Sprintf("kernels are not kept on disk: %v", err))
		}
	}
	if d.config.Compiled != nil {
		d.config.Compiled(k.Name, &v.Compiled)
	}
	return v, nil
}

// build makes the pipeline, and gives what the driver would need to make it again at once.
func (v *variant) build(ctx context.Context, earlier []byte) ([]byte, error) {
	d := v.kernel.code.d
	// With a job's descriptors, the module may need less of the device.
	for _, b := range v.Reflection.Bindings {
		if b.Kind != reflection.PageMarks {
			return nil, fmt.Errorf("%w: a %s is %w", ErrUnavailable, b.Kind, ErrNeedsJob)
		}
	}
	if err := d.r.checkModule(&v.Reflection, vulkan.ComputeStage); err != nil {
		return nil, d.unavailable(err)
	}
	result := Result{Module: v.Module}
	if err := d.r.validate(ctx, &result); err != nil {
		return nil, err
	}
	v.Unvalidated = result.Unvalidated
	if err := cmp.Or(v.prepareReports(), v.findParameters()); err != nil {
		return nil, err
	}
	resources, err := v.resources()
	if err != nil {
		return nil, err
	}
	layout, err := v.scope.NewLayout(resources)
	if err != nil {
		return nil, d.unavailable(err)
	}
	start := time.Now()
	var compiled []byte
	if v.pipeline, compiled, err = v.scope.NewCachedPipeline(v.shader(), layout, earlier); err != nil {
		return nil, d.unavailable(explainPipeline(err, &v.Reflection))
	}
	v.CompileTime = time.Since(start)
	return compiled, d.record(func() error {
		d.variants[v] = true
		// Lavapipe makes machine code at the first dispatch, even an empty one.
		if d.r.adapter.DriverID == vk.DriverIdMESALlvmpipe {
			d.timeline.Dispatch(v.pipeline, [3]uint32{0, 1, 1})
		}
		return nil
	})
}

func (v *variant) resources() (vulkan.Resources, error) {
	p, r := &v.Reflection.Parameters, vulkan.Resources{Stages: vulkan.ComputeStage}
	bind := func(set, binding uint32, t vulkan.DescriptorType, m *Memory, offset uint64) {
		element := vulkan.Element{Buffer: m.block.buffer, Offset: m.offset + offset, Size: m.Size - offset}
		r.Bindings = append(r.Bindings, vulkan.Binding{Set: set, Binding: binding, Type: t, Elements: []vulkan.Element{element}})
	}
	switch v.push = make([]uint32, len(p.Words)); {
	case !p.Uniform:
		r.Push, r.PushOffset = v.push, p.PushOffset
	case 4*len(p.Words) > uniformBytes:
		return r, fmt.Errorf("%w: %w: the module has %d words of parameters", ErrUnavailable, ErrNeedsJob, len(p.Words))
	default:
		bind(p.Set, p.Binding, vulkan.UniformBuffer, v.kernel.code.d.uniform, 0)
	}
	for _, b := range v.Reflection.Bindings {
		bind(b.Set, b.Binding, vulkan.StorageBuffer, v.reports, marksOffset)
	}
	return r, nil
}

// findParameters points each parameter at the word that a launch leaves for it.
func (v *variant) findParameters() error {
	k := v.kernel
	v.supplied = map[reflection.Source]*[8]byte{}
	for _, p := range v.Reflection.Parameters.Words {
		var data []byte
		switch p.Source {
		case reflection.UserData:
			data, v.readsRuntime = k.state.userData, v.readsRuntime || k.pointsAtRuntime(p.Index)
		case reflection.KernelArgument:
			data = k.state.runtime[min(kernargOffset, len(k.state.runtime)):]
		case reflection.DispatchPacket:
			data = k.state.runtime[:min(packetBytes, len(k.state.runtime))]
		case reflection.GridSize:
			data = k.grid[:]
		case reflection.FirstGroup:
			data = k.firstGroup[:]
		case reflection.ProgramAddress, reflection.PageDirectory, reflection.TrapReport,
			reflection.GlobalDataShare, reflection.LaunchOrder, reflection.GroupMemory:
			v.supplied[p.Source] = cmp.Or(v.supplied[p.Source], new([8]byte))
			data = v.supplied[p.Source][:]
		}
		if uint64(p.Index) >= uint64(len(data)/4) {
			return fmt.Errorf("%w: word %d of %s is %w", ErrUnavailable, p.Index, p.Source, ErrNeedsJob)
		}
		v.words = append(v.words, (*[4]byte)(data[4*p.Index:]))
	}
	return nil
}

// pointsAtRuntime reports whether a user SGPR holds part of the address of the arguments or the packet.
func (k *Kernel) pointsAtRuntime(sgpr uint32) bool {
	if k.Kernel == nil {
		return false
	}
	for _, pointer := range []program.UserSGPRs{program.KernargPtr, program.DispatchPtr} {
		if first, ok := k.Kernel.UserSGPRs.First(pointer); ok && sgpr-first < 2 {
			return true
		}
	}
	return false
}
