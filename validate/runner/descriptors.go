package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/texel"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/descriptor"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

var descriptorTypes = map[reflection.BindingKind]vulkan.DescriptorType{
	reflection.SampledImage: vulkan.SampledImage, reflection.StorageImage: vulkan.StorageImage,
	reflection.Sampler: vulkan.SamplerOnly, reflection.DescriptorTable: vulkan.StorageBuffer, reflection.StorageBuffer: vulkan.StorageBuffer,
	reflection.OffsetBuffer: vulkan.StorageBuffer, reflection.UniformBuffer: vulkan.UniformBuffer, reflection.PageMarks: vulkan.StorageBuffer,
}

// missSlots is roomy, since misses that share a slot cost another run.
const missSlots = 4096

// findDescriptors lists the guest's descriptors for each of the module's bindings.
func (b *binding) findDescriptors(memory *guestMemory) error {
	ref := &b.Reflection
	values := ref.Evaluate(func(p reflection.Parameter) uint32 {
		if data, _ := b.source(p.Source); uint64(p.Index) < uint64(len(data)/4) {
			return le.Uint32(data[4*p.Index:])
		}
		return 0
	}, func(address uint64) uint32 {
		var word [4]byte
		memory.read(address, word[:])
		return le.Uint32(word[:])
	})
	if b.snapshot().Observe(b.Context.Arch, ref, values) {
		return b.outdate()
	}
	b.values, b.descriptors = values, make([][][]uint32, len(ref.Bindings))
	for i := range ref.Bindings {
		entry := &ref.Bindings[i]
		if entry.Traced() {
			b.descriptors[i] = [][]uint32{entry.Descriptor(values)}
			continue
		}
		// Element 0 of an array stands for every descriptor that is not listed.
		b.descriptors[i] = [][]uint32{make([]uint32, 8)}
		for _, s := range b.found {
			if s.kind != entry.Kind || !slices.Contains(entry.Offsets, s.offset) {
				continue
			}
			if !entry.Fits(b.Context.Arch, s.words[:]) {
				// An image that fitted when it was found may not fit what its sampler has since asked for.
				if s.kind != reflection.Sampler && len(b.snapshot().At(s.offset).Image) == 0 {
					b.snapshot().Add(s.kind, s.words[:], s.offset)
					return b.outdate()
				}
				return badJob("the instruction at %#x picks descriptors of different types, which one module cannot serve", s.offset)
			}
			if !slices.ContainsFunc(b.descriptors[i][1:], func(words []uint32) bool { return [8]uint32(words) == s.words }) {
				b.descriptors[i] = append(b.descriptors[i], s.words[:])
			}
		}
	}
	return nil
}

// learnMisses notes the descriptors that the module picked and did not find in its table.
func (b *binding) learnMisses(ctx context.Context) error {
	if b.table == nil {
		return nil
	}
	words, err := readWords(ctx, b.table, b.tableBytes/4)
	if err != nil {
		return err
	}
	var again error
	stale := false
	for _, miss := range reflection.Misses(words) {
		i := slices.IndexFunc(b.Reflection.Bindings, func(e reflection.Binding) bool { return e.Binding == miss.Binding })
		if i < 0 {
			continue
		}
		entry := &b.Reflection.Bindings[i]
		s := sighting{entry.Kind, miss.Offset, miss.Words}
		if entry.Kind != reflection.Sampler && !descriptor.IsImage(guest.Of(b.Context.Arch), s.words[:]) || slices.Contains(b.found, s) {
			continue
		}
		b.found, again = append(b.found, s), errAgain
		if !entry.Fits(b.Context.Arch, s.words[:]) {
			b.snapshot().Add(entry.Kind, s.words[:], miss.Offset)
			stale = true
		}
	}
	if stale {
		return b.outdate()
	}
	return again
}

// compared says whether an image is sampled with depth comparison.
func (b *binding) compared(image *reflection.Binding) bool {
	return slices.ContainsFunc(b.Reflection.Bindings, func(sampler reflection.Binding) bool {
		return sampler.Compare && slices.ContainsFunc(sampler.Offsets, func(offset uint32) bool { return slices.Contains(image.Offsets, offset) })
	})
}

// bindDescriptors makes the counterparts of the stages' descriptors. Views wait
// until all are known, since one image must serve all views of its memory.
func (a *attempt) bindDescriptors() error {
	for _, b := range a.bindings {
		table, tableElement := reflection.Table{MissSlots: missSlots}, []vulkan.Element(nil)
		for i := range b.Reflection.Bindings {
			entry := &b.Reflection.Bindings[i]
			stride := 1
			if entry.View.PerLevel {
				stride = reflection.MaxLevels
			}
			elements := make([]vulkan.Element, stride*len(b.descriptors[i]))
			if entry.Kind == reflection.DescriptorTable {
				tableElement = elements
			}
			elements[0] = b.ranges[i].Element
			for n, words := range b.descriptors[i] {
				if err := a.counterpart(b, entry, words, elements[n*stride:][:stride]); err != nil {
					return fmt.Errorf("%s: the %s %08x: %w", b.Name, entry.Kind, words, err)
				}
				if n > 0 {
					table.Add(entry, words, uint32(n*stride))
				}
			}
			b.resources.Bindings = append(b.resources.Bindings, vulkan.Binding{
				Set: entry.Set, Binding: entry.Binding, Type: descriptorTypes[entry.Kind], Stages: b.stages, Elements: elements,
			})
		}
		if tableElement != nil {
			data := spirv.Bytes(table.Words())
			buffer, err := a.scope.NewFilledBuffer(a.ctx, data)
			if err != nil {
				return err
			}
			b.table, b.tableBytes, tableElement[0].Buffer = buffer, len(data), buffer
		}
	}
	if err := a.loadImages(); err != nil {
		return err
	}
	a.warnOfDescriptors()
	if err := a.bindStandIns(); err != nil {
		return err
	}
	return a.checkFilters()
}

func (a *attempt) counterpart(b *binding, entry *reflection.Binding, words []uint32, elements []vulkan.Element) error {
	switch entry.Kind {
	case reflection.DescriptorTable, reflection.OffsetBuffer, reflection.UniformBuffer:
		return nil
	case reflection.PageMarks:
		marks, err := a.pageMarks()
		elements[0].Buffer = marks
		return err
	case reflection.StorageBuffer:
		// What lies past the last page of the job's buffer is unmapped, and so reads as zero too.
		address, bytes := reflection.BufferRange(b.Context.Arch, words)
		if r, offset := a.memory.find(address, 1); r != nil && bytes > 0 {
			start := r.offset + offset
			elements[0] = vulkan.Element{Buffer: r.buffer, Offset: start, Size: min(bytes, r.mappedFrom(offset))}
		}
		return nil
	case reflection.Sampler:
		chip := guest.Of(b.Context.Arch)
		state, err := descriptor.ReadSampler(chip, words)
		if err != nil {
			return badJob("%w", err)
		}
		if state.Compare, state.Integer = entry.Compare, entry.Integer; state.Border == vulkan.CustomBorder {
			if state.Color, err = a.job.borderColor(chip.Sampler.BorderColorPtr.Get(words)); err != nil {
				return err
			}
		}
		elements[0].Sampler, err = a.scope.NewSampler(state)
		return err
	case reflection.SampledImage, reflection.StorageImage:
		if !descriptor.IsImage(guest.Of(b.Context.Arch), words) {
			return nil
		}
		if err := a.requestViews(b, entry, words, elements); err != nil {
			return badJob("%w", err)
		}
		return nil
	}
	return badJob("the kind is unknown")
}

var viewDimensions = map[reflection.Dim]texel.Dimension{
	reflection.Dim1D: texel.Dim1D, reflection.Dim2D: texel.Dim2D, reflection.Dim3D: texel.Dim3D, reflection.DimCube: texel.CubeArray,
	reflection.Dim1DArray: texel.Array1D, reflection.Dim2DArray: texel.Array2D, reflection.Dim2DMSAA: texel.Dim2D, reflection.Dim2DMSAAArray: texel.Array2D,
}
