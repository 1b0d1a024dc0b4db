package memory

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A bound buffer is a storage buffer of the size that the hardware checks
// against, on a device that gives zero past its end and drops stores there. An
// access goes through it only if that check is exactly the hardware's.

// capped leaves a distance out of range, but keeps a sum of two from wrapping.
func (b *builder) capped(x ir.Value, limit uint32) ir.Value {
	return b.Binary(ir.UMin, x, b.U32(limit))
}

// rangeChecks says whether the hardware checks the bytes of a vector access to a buffer without swizzling, or its index.
// If it does neither, the device's check cannot stand in.
func rangeChecks(chip *guest.Chip, a ir.Access, buffer *reflection.Expectation) (byByte, byRecord bool) {
	switch chip.RangeCheck {
	case guest.RangeCheckByStride:
		return buffer.Stride == 0, true
	case guest.RangeCheckBySwizzle:
		return true, false
	case guest.RangeCheckByIndex:
		return buffer.Stride == 0, a.Has(ir.Indexed)
	case guest.RangeCheckBySelect:
		mode := guest.OOBSelect(chip.Buffer.OOBSelect.In(buffer.Format))
		return buffer.Stride == 0 && mode == guest.OOBSelectRaw, mode == guest.OOBSelectIndexAndOffset || mode == guest.OOBSelectIndex
	}
	return false, false
}

// boundOffset returns where an access lies in its bound buffer, or None if it must go by address.
func (b *builder) boundOffset(a ir.Access, p place) ir.Value {
	const limit = reflection.MaxBufferBytes
	expects, chip, bytes := p.expects, b.chip(), a.Bytes()
	stride := expects.Stride
	if a.Has(ir.Scalar) {
		if chip.RecordsAreBytes && stride > 1 {
			return ir.None
		}
		return b.alignDown(b.capped(p.offset, limit), 4)
	}
	var at ir.Value
	byByte, byRecord := rangeChecks(chip, a, expects)
	switch inRecord := b.At(p.offset).Max+b.At(p.scalarOffset).Max+uint64(bytes) <= uint64(stride); {
	case descriptor.IsBound(b.Func, chip, b.U32(expects.Format)) != ir.True:
		return ir.None
	case byByte:
		if a.Has(ir.Formatted) && bytes > 4 {
			return ir.None // an element is checked as a whole
		}
		at = b.Add(b.capped(b.Add(b.MulK(p.index, stride), p.offset), limit), b.capped(p.scalarOffset, limit))
	case inRecord && byRecord:
		at = b.Add(b.MulK(b.capped(p.index, limit/stride+1), stride), b.Add(p.offset, p.scalarOffset))
	default:
		return ir.None
	}
	if b.alignsBuffers && !a.Has(ir.Formatted) {
		return b.alignDown(at, min(bytes, 4))
	}
	if b.remainder(at, min(bytes, 4)) != ir.Zero {
		return ir.None
	}
	return at
}

// boundWord makes a Load, a Store or an Atomic of a word of a bound buffer.
func (b *builder) boundWord(op ir.Op, t ir.Type, a ir.Access, p place, operands ...ir.Value) ir.Value {
	in := ir.Inst{Imm: uint32(plain(a).Sized(4).Aligned(2))}
	in.SetBuffer(p.buffer)
	return b.Make(op, t, in.Imm, operands...)
}

// moveBound is move for a bound buffer. It works a word at a time, since only then must the device check each.
func (b *builder) moveBound(a ir.Access, when ir.Value, p place, data ir.Value) (loaded ir.Value, ok bool) {
	if p.buffer == 0 || data != ir.None && a.Bytes() < 4 {
		return ir.None, false
	}
	at := b.boundOffset(a, p)
	if at == ir.None {
		return ir.None, false
	}
	var indexes, words [4]ir.Value
	n := a.Type().Len()
	for i := range n {
		if indexes[i] = b.AddK(b.wordIndex(at), int64(i)); data != ir.None {
			words[i] = b.Word(data, i)
		}
	}
	for i := range n {
		if data == ir.None {
			words[i] = b.boundWord(ir.Load, ir.I32, a, p, when, indexes[i])
		} else {
			b.boundWord(ir.Store, ir.Void, a, p, when, indexes[i], words[i])
		}
	}
	switch {
	case data != ir.None:
		return ir.None, true
	case a.Bytes() < 4:
		return b.AndK(b.Shr(words[0], b.ShlK(b.remainder(at, 4), 3)), 1<<(8*a.Bytes())-1), true
	}
	return b.Vector(words[:n]...), true
}

// atomicBound makes one of the 32-bit atomics that SPIR-V has on a bound buffer.
func (b *builder) atomicBound(a ir.Access, when ir.Value, p place, data, second ir.Value) (old ir.Value, ok bool) {
	if _, emulated := Emulation(a); p.buffer == 0 || emulated || a.Bytes() != 4 {
		return ir.None, false
	}
	at := b.boundOffset(a, p)
	if at == ir.None {
		return ir.None, false
	}
	// Out of range the device may return anything, so the hardware's check stays.
	when = b.And(when, b.ULt(b.wordIndex(at), b.Make(ir.BufferWords, ir.I32, uint32(p.buffer))))
	return b.boundWord(ir.Atomic, ir.I32, a, p, when, b.wordIndex(at), data, second), true
}
