package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// binding is a stage in the device's memory.
type binding struct {
	*stage
	state
	at        addresses
	directory uint64
	// resources is what its pass is given, and batch the words of the batch that is being drawn.
	resources *vulkan.Resources
	batch     [reflection.BatchWords]uint32
	// parameterBlock is the uniform buffer of its parameters, if they are not push constants.
	parameterBlock *vulkan.Buffer
	// supplied has the address of each source that stands for memory or code from the host.
	supplied map[reflection.Source]uint64
	// descriptors lists the guest's descriptors for each of the module's bindings.
	descriptors [][][]uint32
	// values is the module's trace, evaluated, and ranges has the memory of each binding that stands for a range.
	values []uint32
	ranges []boundRange
	// table is the descriptor table, if the module has one.
	table      *vulkan.Buffer
	tableBytes int
}

// bind lays out guest memory and fills the stages' parameters and descriptors.
func (a *attempt) bind(stages []*stage) error {
	m := &a.memory
	m.scope, m.paged = a.scope, stages[0].Reflection.Addressing == reflection.Paged
	buffers := map[string]uint64{}
	for _, buffer := range a.job.Buffers {
		if buffer.Variable != "" {
			return badJob("buffer %q is a variable, which is only for kernels that use no image or bound buffer", buffer.Name)
		}
		r, err := m.allocate(a.ctx, fmt.Sprintf("buffer %q", buffer.Name), buffer.size(), buffer.Address)
		if err != nil {
			return err
		}
		if err := r.fill(a.ctx, &buffer); err != nil {
			return err
		}
		a.buffers, buffers[buffer.Name] = append(a.buffers, r), r.guest
	}
	for _, s := range stages {
		b := &binding{stage: s, resources: a.resourcesOf(s.pass), at: addresses{buffers: buffers}}
		if err := b.load(a.ctx, m); err != nil {
			return err
		}
		if err := a.supply(b); err != nil {
			return err
		}
		a.bindings, b.resources.Stages = append(a.bindings, b), b.resources.Stages|s.stages
	}
	directory, err := m.writePageTable(a.ctx)
	if err != nil {
		return err
	}
	for _, b := range a.bindings {
		b.directory = directory
		if err := b.findDescriptors(m); err != nil {
			return err
		}
		if err := a.bindRanges(b); err != nil {
			return err
		}
		if err := a.bindParameters(b); err != nil {
			return err
		}
	}
	return a.bindDescriptors()
}

// load puts the program and the runtime's block into guest memory.
func (b *binding) load(ctx context.Context, m *guestMemory) error {
	// Code that reaches its own constants may count on the image not crossing 4 GiB.
	m.next = alignUp(max(m.next, firstGuestAddress+guestGap), 1<<29)
	image, err := m.allocate(ctx, "the program", uint64(len(b.Image)), 0)
	if err != nil {
		return err
	}
	runtime, err := m.allocate(ctx, "the kernel's arguments", b.runtimeBytes(), 0)
	if err != nil {
		return err
	}
	b.at.image, b.at.runtime = image.guest, runtime.guest
	b.state = b.launch.state(b.at)
	if err := image.fill(ctx, &Buffer{Data: relocated(b.Image, b.Relocations, image.guest)}); err != nil {
		return err
	}
	return runtime.fill(ctx, &Buffer{Data: b.runtime})
}

// source gives the bytes that parameters of one source index.
func (b *binding) source(s reflection.Source) ([]byte, bool) {
	switch s {
	case reflection.UserData:
		return b.userData, true
	case reflection.KernelArgument:
		return b.runtime[min(kernargOffset, len(b.runtime)):], b.Kernel != nil
	case reflection.DispatchPacket:
		return b.runtime[packetOffset:min(packetOffset+packetBytes, len(b.runtime))], b.Kernel != nil
	case reflection.GridSize:
		return le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, b.grid[0]), b.grid[1]), b.grid[2]), true
	case reflection.Draw:
		if b.job.Draw != nil {
			return b.drawWords(), true
		}
	case reflection.UserDataAddress:
		if b.job.Draw != nil {
			return le.AppendUint64(nil, b.at.buffers[cmp.Or(b.job.Draw.Stages[b.Context.Stage].UserDataAddress, b.job.Draw.UserDataAddress)]), true
		}
	case reflection.TraceValue:
		return spirv.Bytes(b.values), true
	case reflection.BufferOffset:
		var leads []byte
		for _, r := range b.ranges {
			leads = le.AppendUint32(leads, r.lead)
		}
		return leads, true
	case reflection.Batch:
		return spirv.Bytes(b.batch[:]), b.plan != nil
	case reflection.ProgramAddress:
		return le.AppendUint64(nil, b.at.image), true
	case reflection.PageDirectory:
		return le.AppendUint64(nil, b.directory), b.directory != 0
	}
	address, ok := b.supplied[s]
	return le.AppendUint64(nil, address), ok
}

func (b *binding) parameters(list []reflection.Parameter) ([]uint32, error) {
	words := make([]uint32, len(list))
	for i, p := range list {
		data, ok := b.source(p.Source)
		inside := uint64(p.Index) < uint64(len(data)/4)
		// On hardware, a load past the argument segment reads whatever follows it.
		if !ok || !inside && p.Source != reflection.KernelArgument {
			return nil, badJob("the module asks for word %d of %s, which this %s does not have", p.Index, p.Source, b.job.kind())
		}
		if inside {
			words[i] = le.Uint32(data[4*p.Index:])
		}
		if p.Align != 0 && words[i]%p.Align != 0 {
			return nil, badJob("word %d of %s is %#x, but the module relies on a multiple of %d", p.Index, p.Source, words[i], p.Align)
		}
	}
	return words, nil
}

// resourcesOf returns what a pass is given. A dispatch is pass 0.
func (a *attempt) resourcesOf(pass int) *vulkan.Resources {
	if pass == 0 {
		return &a.resources
	}
	for len(a.laterPasses) < pass {
		a.laterPasses = append(a.laterPasses, new(vulkan.Resources))
	}
	return a.laterPasses[pass-1]
}

// bindParameters makes room for a module's parameter block, and fills it.
func (a *attempt) bindParameters(b *binding) (err error) {
	p, r := &b.Reflection.Parameters, b.resources
	switch {
	case len(p.Words) == 0:
	case p.Uniform:
		if b.parameterBlock, err = a.scope.NewBuffer(a.ctx, alignUp(4*uint64(len(p.Words)), 16)); err != nil {
			return err
		}
		r.Bindings = append(r.Bindings, vulkan.Binding{
			Set: p.Set, Binding: p.Binding, Type: vulkan.UniformBuffer, Stages: b.stages, Elements: []vulkan.Element{{Buffer: b.parameterBlock}},
		})
	default:
		r.Push = slices.Concat(r.Push, make([]uint32, max(int(p.PushOffset/4)+len(p.Words)-len(r.Push), 0)))
	}
	return a.writeParameters(b)
}

// writeParameters fills the block. A layout shares its push constants with the resources that it was made from.
func (a *attempt) writeParameters(b *binding) error {
	p := &b.Reflection.Parameters
	words, err := b.parameters(p.Words)
	switch {
	case err != nil || len(words) == 0:
		return err
	case p.Uniform:
		return b.parameterBlock.Write(a.ctx, 0, spirv.Bytes(words))
	}
	copy(b.resources.Push[p.PushOffset/4:], words)
	return nil
}
