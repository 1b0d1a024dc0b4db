package runner

import (
	"context"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// markSlots is room for 1 GiB of pages in a row, with slots to spare.
const markSlots = 1 << 14

// A boundRange is the part of a device buffer that stands for one of the reflection's ranges.
type boundRange struct {
	vulkan.Element
	// lead is the number of bytes before the range.
	lead uint32
}

// A rangeCopy is a range that the program writes in a buffer of its own.
type rangeCopy struct {
	buffer         *vulkan.Buffer
	address, bytes uint64
}

// bindRanges finds the memory of a stage's offset buffers and uniform buffers.
func (a *attempt) bindRanges(b *binding) (err error) {
	b.ranges = make([]boundRange, len(b.Reflection.Bindings))
	for i := range b.Reflection.Bindings {
		if entry := &b.Reflection.Bindings[i]; entry.Kind == reflection.OffsetBuffer || entry.Kind == reflection.UniformBuffer {
			if b.ranges[i], err = a.bindRange(b, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// bindRange binds at multiples of 256, which is the most that any device asks for.
func (a *attempt) bindRange(b *binding, entry *reflection.Binding) (boundRange, error) {
	address, size := b.Reflection.Ranges[entry.Range].Extent(b.values)
	bytes, uniform := uint64(size), entry.Kind == reflection.UniformBuffer
	if r, offset := a.memory.find(address, 1); r != nil && bytes > 0 {
		start, mapped := r.offset+offset, r.mappedFrom(offset)
		lead := start % bufferAlignment
		// If what lies past the last page of the job's buffer is unmapped, robust access gives the same.
		robust := slices.Contains(b.Reflection.Features, reflection.RobustBufferAccess2)
		a.memory.eachPart(address, bytes, func(other *region, _, _, _ uint64) { robust = robust && (other == r || !a.memory.paged) })
		if uniform && lead == 0 && min(bytes, mapped) == uint64(entry.Bytes) || !uniform && (bytes <= mapped || robust) {
			return boundRange{vulkan.Element{Buffer: r.buffer, Offset: start - lead, Size: lead + min(bytes, mapped)}, uint32(lead)}, nil
		}
	}
	data := make([]byte, max(bytes, uint64(entry.Bytes), 4))
	a.memory.eachPart(address, bytes, func(r *region, offset, from, to uint64) { r.content.read(offset, data[from:to]) })
	buffer, err := a.scope.NewFilledBuffer(a.ctx, data)
	bound := boundRange{Element: vulkan.Element{Buffer: buffer, Size: uint64(len(data))}}
	if bytes == 0 {
		bound.lead = 4
	} else if entry.Written {
		a.copies = append(a.copies, rangeCopy{buffer, address, bytes})
	}
	return bound, err
}

// mappedFrom returns the number of bytes from an offset in the region to the end of its last page.
func (r *region) mappedFrom(offset uint64) uint64 {
	return alignUp(r.guest+r.size, pageBytes) - r.guest - offset
}

// eachPart visits the parts of a range that lie in regions: bytes from..to of the range are at an offset in the region.
func (m *guestMemory) eachPart(address, bytes uint64, visit func(r *region, offset, from, to uint64)) {
	address %= 1 << addressBits
	for i := range m.regions {
		r := &m.regions[i]
		start := r.guest % (1 << addressBits)
		if first, end := max(address, start), min(address+bytes, start+r.size); first < end {
			visit(r, first-start, first-address, end-address)
		}
	}
}

// storeCopies puts back the ranges that were written in copies.
func (a *attempt) storeCopies() (err error) {
	for _, c := range a.copies {
		a.memory.eachPart(c.address, c.bytes, func(r *region, offset, from, to uint64) {
			data := make([]byte, to-from)
			if err == nil {
				err = c.buffer.Read(a.ctx, from, data)
			}
			if err == nil {
				err = r.buffer.Write(a.ctx, r.offset+offset, data)
			}
		})
	}
	return err
}

// newMarks returns empty page marks, with room for an address after them.
func newMarks(slots uint32) []uint32 { return append(reflection.NewPageMarks(slots), 0, 0) }

// pageMarks returns the one buffer in which all stages mark pages.
func (a *attempt) pageMarks() (_ *vulkan.Buffer, err error) {
	if a.marks == nil {
		a.marks, err = a.scope.NewFilledBuffer(a.ctx, spirv.Bytes(newMarks(markSlots)))
	}
	return a.marks, err
}

func (a *attempt) collectMarks() error {
	if a.marks == nil {
		return nil
	}
	words, err := readWords(a.ctx, a.marks, len(reflection.NewPageMarks(markSlots)))
	a.Pages, a.LostMarks = reflection.MarkedPages(words)
	return err
}

func readWords(ctx context.Context, buffer *vulkan.Buffer, n int) ([]uint32, error) {
	data, words := make([]byte, 4*n), make([]uint32, n)
	if err := buffer.Read(ctx, 0, data); err != nil {
		return nil, err
	}
	for i := range words {
		words[i] = le.Uint32(data[4*i:])
	}
	return words, nil
}
