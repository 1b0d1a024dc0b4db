package runner

import (
	"context"
	"fmt"

	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// binding is a launch in the device's memory.
type binding struct {
	*launch
	state
	at        addresses
	buffers   []region
	directory uint64
}

func bind(ctx context.Context, scope *vulkan.Scope, l *launch, addressing reflection.Addressing) (*binding, error) {
	b := &binding{launch: l, at: addresses{buffers: map[string]uint64{}}}
	m := guestMemory{scope: scope, paged: addressing == reflection.Paged}
	for _, buffer := range l.job.Buffers {
		r, err := m.allocate(ctx, fmt.Sprintf("buffer %q", buffer.Name), buffer.size(), buffer.Address)
		if err != nil {
			return nil, err
		}
		if err := r.fill(ctx, &buffer); err != nil {
			return nil, err
		}
		b.buffers, b.at.buffers[buffer.Name] = append(b.buffers, r), r.guest
	}
	// Code that reaches its own constants may count on the image not crossing 4 GiB.
	m.next = alignUp(max(m.next, firstGuestAddress+guestGap), 1<<29)
	image, err := m.allocate(ctx, "the program", uint64(len(l.Image)), 0)
	if err != nil {
		return nil, err
	}
	runtime, err := m.allocate(ctx, "the kernel's arguments", l.runtimeBytes(), 0)
	if err != nil {
		return nil, err
	}
	b.at.image, b.at.runtime = image.guest, runtime.guest
	b.state = l.state(b.at)
	if err := image.fill(ctx, &Buffer{Data: l.relocatedImage(image.guest)}); err != nil {
		return nil, err
	}
	if err := runtime.fill(ctx, &Buffer{Data: b.runtime}); err != nil || !m.paged {
		return b, err
	}
	b.directory, err = m.writePageTable(ctx)
	return b, err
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
	case reflection.ProgramAddress:
		return le.AppendUint64(nil, b.at.image), true
	case reflection.PageDirectory:
		return le.AppendUint64(nil, b.directory), b.directory != 0
	}
	return nil, false
}

func (b *binding) parameters(list []reflection.Parameter) ([]uint32, error) {
	words := make([]uint32, len(list))
	for i, p := range list {
		data, ok := b.source(p.Source)
		inside := uint64(p.Index) < uint64(len(data)/4)
		// On hardware, a load past the argument segment reads whatever follows it.
		if !ok || !inside && p.Source != reflection.KernelArgument {
			return nil, badJob("the module asks for word %d of %s, which this dispatch does not have", p.Index, p.Source)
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

// resources fills the module's parameter block.
func (b *binding) resources(ctx context.Context, scope *vulkan.Scope, p reflection.Parameters) (vulkan.Resources, error) {
	resources := vulkan.Resources{Stages: vulkan.ComputeStage}
	words, err := b.parameters(p.Words)
	if err != nil || !p.Uniform {
		resources.Push, resources.PushOffset = words, p.PushOffset
		return resources, err
	}
	var data []byte
	for _, word := range words {
		data = le.AppendUint32(data, word)
	}
	buffer, err := scope.NewBuffer(ctx, alignUp(uint64(len(data)), 16))
	if err != nil {
		return resources, err
	}
	resources.Bindings = []vulkan.Binding{{Set: p.Set, Binding: p.Binding, Type: vulkan.UniformBuffer, Buffers: []*vulkan.Buffer{buffer}}}
	return resources, buffer.Write(ctx, 0, data)
}
