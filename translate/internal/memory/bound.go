package memory

import (
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/resources"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The accesses whose descriptor or pointer is traced. Package resources has decided the way of each.

// tracedDescriptor returns a descriptor with all that is compiled in of it.
func (b *builder) tracedDescriptor(a ir.Access, p place) ir.Value {
	buffer, words := p.buffer, [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}
	for i := range words {
		if buffer.Given {
			words[i] = buffer.Words[i].In(b.Func)
		} else if p.descriptor != ir.Zero {
			words[i] = b.Word(p.descriptor, i)
		}
	}
	if buffer.Aligned {
		words[0] = b.alignDown(words[0], 4)
	}
	_, high := b.chip().Buffer.BaseAddress.Split()
	switch top := b.AndK(words[1], uint64(high.Mask())); {
	case buffer.Given && a.Has(ir.Scalar):
		words[1], words[2], words[3] = top, buffer.Size.In(b.Func), ir.Zero
	case buffer.Fixed:
		words[1], words[3] = b.OrK(top, uint64(buffer.Word1)), b.U32(buffer.Word3)
	}
	return b.Vector(words[:]...)
}

// loadConstants makes a scalar load through a traced pointer, of which only an offset is left.
func (b *builder) loadConstants(a ir.Access, when, offset ir.Value, route resources.Route, constants *resources.Buffer) ir.Value {
	offset = b.alignDown(b.AddK(offset, int64(route.Offset)), 4)
	if route.Way != resources.ByAddress {
		return b.transferBound(a, when, constants, offset, ir.None)
	}
	pointer := b.Pack(b.alignDown(constants.Words[0].In(b.Func), 4), constants.Words[1].In(b.Func))
	address := b.AddK(b.advance(pointer, b.AddK(offset, -int64(route.Offset))), int64(constants.Origin)+int64(route.Offset))
	if loaded, ok := b.loadNearPointer(a, when, address); ok {
		return loaded
	}
	return b.load(a, when, address)
}

// capped leaves a distance out of range, but keeps a sum of three from wrapping.
func (b *builder) capped(x ir.Value, limit uint32) ir.Value {
	return b.Binary(ir.UMin, x, b.U32(limit))
}

// boundOffset returns where an access lies in its buffer's range. If the device checks
// that and the hardware finds it out of range, it lies past the end.
func (b *builder) boundOffset(a ir.Access, p place) (at ir.Value) {
	const limit = reflection.MaxBufferBytes
	stride := b.chip().Buffer.Stride.In(p.buffer.Word1)
	switch {
	case a.Has(ir.Scalar):
		at = b.alignDown(p.offset, 4)
	case p.way == resources.DeviceChecksIndex:
		at = b.Add(b.MulK(b.capped(p.index, limit/stride+1), stride), b.Add(p.offset, p.scalarOffset))
	case p.way == resources.DeviceChecksBytes && p.scalarOffset != ir.Zero:
		at = b.Add(b.capped(b.linearOffset(a, p), limit), b.capped(p.scalarOffset, limit))
	default:
		at = b.Add(b.Add(b.linearOffset(a, p), p.scalarOffset), b.remainder(b.Word(p.descriptor, 0), 4))
	}
	// Nothing is added to an offset in a buffer with no start of its own, but the words of an access that is not aligned to its size.
	wraps := p.buffer.Kind == reflection.OffsetBuffer || a.Bytes() > 4 && !b.isAligned(at, 8) || a.Bytes() > 8 && !b.isAligned(at, 16)
	if wraps && (a.Has(ir.Scalar) || p.scalarOffset == ir.Zero) && p.way == resources.DeviceChecksBytes {
		at = b.capped(at, limit)
	}
	if p.way != resources.ModuleChecks || b.alignsBuffers && !a.Has(ir.Formatted) {
		return b.alignDown(at, min(a.Bytes(), 4))
	}
	return at
}

// isValid returns false for a vector access through a descriptor whose format is invalid.
func (b *builder) isValid(a ir.Access, p place) ir.Value {
	return b.Or(ir.Truth(a.Has(ir.Scalar)), descriptor.IsBound(b.Func, b.chip(), b.Word(p.descriptor, 3)))
}

// moveBound is move for a bound buffer.
func (b *builder) moveBound(a ir.Access, when ir.Value, p place, data ir.Value) ir.Value {
	at, bytes := b.boundOffset(a, p), a.Bytes()
	switch {
	case p.way != resources.ModuleChecks:
		// A load cannot fault, and what an inactive lane gets is never written to a register.
		if data == ir.None && when != ir.False && !a.Has(ir.Shared|ir.Watched) {
			when = ir.True
		}
		return b.transferBound(a, b.And(when, b.isValid(a, p)), p.buffer, at, data)
	case bytes <= 4 || a.Has(ir.Formatted):
		return b.transferBound(a, b.And(when, b.inRange(a, p, b.U32(bytes))), p.buffer, at, data)
	}
	var passes, words [4]ir.Value
	n := a.Type().Len()
	for i := range n {
		here := p
		here.offset = b.AddK(p.offset, int64(4*i))
		if passes[i] = b.And(when, b.inRange(a, here, b.U32(4))); i > 0 {
			passes[i] = b.And(passes[i], b.Not(b.Carry(p.offset, b.U32(uint32(4*i)))))
		}
	}
	if passes[0] == passes[n-1] {
		return b.transferBound(a, passes[0], p.buffer, at, data)
	}
	for i := range n {
		word := ir.None
		if data != ir.None {
			word = b.Word(data, i)
		}
		words[i] = b.transferBound(a.Sized(4), passes[i], p.buffer, b.AddK(at, int64(4*i)), word)
	}
	if data != ir.None {
		return ir.None
	}
	return b.Vector(words[:n]...)
}

// transferBound loads from any place in a bound buffer, or stores whole words.
func (b *builder) transferBound(a ir.Access, when ir.Value, buffer *resources.Buffer, at, data ir.Value) (loaded ir.Value) {
	if b.within = buffer; data == ir.None {
		loaded = b.load(plain(a), when, at)
	} else if buffer.Wide {
		b.storeWide(a, when, at, data)
	} else {
		var indexes, words [4]ir.Value
		for i := range a.Type().Len() {
			indexes[i], words[i] = b.boundIndex(at, i), b.Word(data, i)
		}
		for i := range a.Type().Len() {
			b.boundWord(ir.Store, ir.Void, a, when, indexes[i], words[i])
		}
	}
	b.within = nil
	return loaded
}

// boundIndex returns the index in a storage buffer of word i of an access.
func (b *builder) boundIndex(at ir.Value, i int) ir.Value {
	index := b.wordIndex(at)
	if b.within.Kind == reflection.OffsetBuffer {
		root, offset := b.SplitOffset(index)
		index = b.AddK(b.Add(b.ShrK(b.Param(b.within.Start), 2), root), int64(offset))
	}
	return b.AddK(index, int64(i))
}

// boundAccess returns the immediate of an access to an element of 1, 2 or 4 words in a storage buffer.
func (b *builder) boundAccess(a ir.Access, words int) uint32 {
	in := ir.Inst{Imm: uint32(plain(a).Sized(uint32(4 * words)).Aligned(uint8(elementShift(words))))}
	in.SetBuffer(b.within.Number)
	return in.Imm
}

// boundWord makes a Load, a Store or an Atomic of a word of a storage buffer.
func (b *builder) boundWord(op ir.Op, t ir.Type, a ir.Access, operands ...ir.Value) ir.Value {
	return b.Make(op, t, b.boundAccess(a, 1), operands...)
}

// loadBound is loadWords for a bound buffer. It reads a storage buffer a word at a time, since only then must the device check each.
func (b *builder) loadBound(a ir.Access, when, at ir.Value) ir.Value {
	if b.within.Wide {
		return b.loadWide(a, when, at)
	}
	var words [4]ir.Value
	n := a.Type().Len()
	for i := range n {
		if b.within.Kind == reflection.UniformBuffer {
			words[i] = b.uniformWord(at, uint32(4*i))
		} else {
			words[i] = b.boundIndex(at, i)
		}
	}
	for i := 0; i < n && b.within.Kind != reflection.UniformBuffer; i++ {
		words[i] = b.boundWord(ir.Load, ir.I32, a, when, words[i])
	}
	return b.Vector(words[:n]...)
}

// uniformWord reads a uniform buffer, which never changes. So the value floats, and all the words of a row share one load.
func (b *builder) uniformWord(at ir.Value, skip uint32) ir.Value {
	number := uint32(b.within.Number)
	within, known := b.Constant(b.remainder(at, 16))
	if !known {
		index := b.AddK(b.wordIndex(at), int64(skip/4))
		return b.Make(ir.UniformRow, ir.I32, number, b.ShrK(index, 2), b.AndK(index, 3))
	}
	row := b.ShrK(at, 4)
	if root, offset := b.SplitOffset(at); b.At(root).Max+offset < 1<<32 {
		row = b.AddK(b.ShrK(root, 4), int64(offset/16))
	}
	skip += uint32(within)
	return b.Word(b.Make(ir.UniformRow, ir.Vec4, number, b.AddK(row, int64(skip/16))), int(skip/4%4))
}

// atomicBound makes one of the 32-bit atomics that SPIR-V has on a bound buffer.
func (b *builder) atomicBound(a ir.Access, when ir.Value, p place, data, second ir.Value) ir.Value {
	b.within = p.buffer
	index := b.boundIndex(b.boundOffset(a, p), 0)
	passes := b.inRange(a, p, b.U32(4))
	if p.way != resources.ModuleChecks {
		// Out of range the device may return anything, so the check stays.
		passes = b.And(b.isValid(a, p), b.ULt(index, b.Make(ir.BufferWords, ir.I32, uint32(p.buffer.Number))))
	}
	old := b.boundWord(ir.Atomic, ir.I32, a, b.And(when, passes), index, data, second)
	b.within = nil
	return old
}
