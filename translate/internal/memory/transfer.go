package memory

import (
	"math/bits"

	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// loadWords reads whole words at an address that is a multiple of four.
func (b *builder) loadWords(a ir.Access, when, address ir.Value) ir.Value {
	if b.within != nil {
		return b.loadBound(a, when, address)
	}
	a = a.Aligned(max(a.Align(), b.At(address).Align, 2))
	step := b.pieceBytes(a, address)
	if a.Space() == ir.Global && step < a.Bytes() {
		return b.call(ir.CallLoad, ir.ReadPage.For(a&^ir.Scalar), a.Type(), when, b.page(address), address)
	}
	return b.loadPieces(a, when, address, step)
}

// harmless returns an address that can always be read, under paged addressing. Reading it in place of another
// needs no branch, and cannot fault even if a driver makes the load ahead of its predicate.
func (b *builder) harmless() ir.Value { return b.alignDown(b.AddK(b.directory, 15), 16) }

// writePageRead writes ReadPage, which is one load for all the words, and ReadPages.
func (body *routineBody) writePageRead(kind ir.RoutineKind, a ir.Access) {
	b, page, address := &body.builder, body.Argument(ir.I64), body.Argument(ir.I64)
	if body.takeDirectory(a); kind == ir.ReadPages {
		body.Result = b.loadPieces(a, ir.True, address, b.pieceBytes(a, address))
		return
	}
	mapped, at := b.inPage(page, address)
	body.Exact, body.Fallback = b.And(mapped, b.liesInPage(address, a.Bytes())), ir.ReadPages.For(a)
	body.Result = b.Make(ir.Load, a.Type(), uint32(a), ir.True, b.Select(body.Exact, at, b.harmless()))
}

// loadPieces is loadWords in pieces of some bytes, each of which lies in one page.
func (b *builder) loadPieces(a ir.Access, when, address ir.Value, step uint32) ir.Value {
	var storage [4]piece
	var words, loaded [4]ir.Value
	pieces := b.pieces(a.Aligned(max(a.Align(), 2)), address, step, &storage)
	b.markEnds(a, when, pieces, 0, reflection.MarkMissed)
	for i := range pieces {
		if p := &pieces[i]; p.mapped != ir.True {
			p.at = b.Select(p.mapped, p.at, b.harmless())
		}
	}
	for i, p := range pieces {
		loaded[i] = b.Make(ir.Load, p.access.Type(), uint32(p.access), when, p.at)
	}
	for i, p := range pieces {
		for j := range p.access.Type().Len() {
			words[p.first+j] = b.Select(p.mapped, b.Word(loaded[i], j), ir.Zero)
		}
	}
	return b.Vector(words[:a.Type().Len()]...)
}

// storeAligned writes at an address that is a multiple of the size or of four.
// Only global memory takes less than a word.
func (b *builder) storeAligned(a ir.Access, when, address, data ir.Value) {
	var storage [4]piece
	var parts [4]ir.Value
	least := uint8(bits.TrailingZeros32(min(a.Bytes(), 4)))
	a = a.Aligned(max(a.Align(), least))
	pieces := b.pieces(a, address, b.pieceBytes(a, address), &storage)
	b.markEnds(a, when, pieces, reflection.MarkWritten, reflection.MarkDropped)
	for i, p := range pieces {
		var words [4]ir.Value
		for j := range p.access.Type().Len() {
			words[j] = b.Word(data, p.first+j)
		}
		parts[i] = b.Vector(words[:p.access.Type().Len()]...)
	}
	for i, p := range pieces {
		b.Make(ir.Store, ir.Void, uint32(p.access), b.And(when, p.mapped), p.at, parts[i])
	}
}

// funnel returns the word that starts shift bits into low, for a shift below 32.
func (b *builder) funnel(low, high, shift ir.Value) ir.Value {
	// Two steps make a shift of 32 possible.
	return b.Or(b.Shr(low, shift), b.Shl(b.ShlK(high, 1), b.XorK(shift, 31)))
}

// load reads at any address that is in range. It touches only words that hold some of the bytes.
func (b *builder) load(a ir.Access, when, address ir.Value) ir.Value {
	bytes := a.Bytes()
	if when == ir.False {
		return b.ZeroOf(a.Type())
	}
	if bytes < 4 {
		return b.AndK(b.loadPart(a, when, address, b.U32(bytes)), 1<<(8*bytes)-1)
	}
	skew := b.remainder(address, 4)
	if skew == ir.Zero {
		return b.loadWords(a, when, address)
	}
	start, end, shift := b.alignDown(address, 4), b.alignDown(b.AddK(address, int64(bytes-1)), 4), b.ShlK(skew, 3)
	head, tail := b.loadWords(a, when, start), b.loadWords(a.Sized(4), when, end)
	var words [4]ir.Value
	for i := a.Type().Len() - 1; i >= 0; i-- {
		words[i], tail = b.funnel(b.Word(head, i), tail, shift), b.Word(head, i)
	}
	return b.Vector(words[:a.Type().Len()]...)
}

// loadPart reads one to four bytes into the low end of a word, whose other bits may be anything.
func (b *builder) loadPart(a ir.Access, when, address, bytes ir.Value) ir.Value {
	shift, word := b.ShlK(b.remainder(address, 4), 3), a.Sized(4)
	start, end := b.alignDown(address, 4), b.alignDown(b.advance(address, b.AddK(bytes, -1)), 4)
	low := b.loadWords(word, when, start)
	if n, known := b.Constant(bytes); start == end || known && b.isAligned(address, uint32(n)) {
		return b.Shr(low, shift)
	}
	return b.funnel(low, b.loadWords(word, when, end), shift)
}

// store writes at any address that is in range.
func (b *builder) store(a ir.Access, when, address, data ir.Value) {
	aligned := b.EqK(b.remainder(address, min(a.Bytes(), 4)), 0)
	switch {
	case when == ir.False:
		return
	case a.Space() == ir.Scratch && aligned != ir.True:
		b.storeSkewed(a, when, address, data)
		return
	case a.Space() != ir.Global && a.Bytes() < 4:
		b.storeInWord(a, b.And(when, aligned), address, data)
	default:
		b.storeAligned(a, b.And(when, aligned), address, data)
	}
	b.storeEachByte(a, b.And(when, b.Not(aligned)), address, data, b.U32(a.Bytes()))
}

// storeEachByte calls the routine that writes any number of bytes at any address.
func (b *builder) storeEachByte(a ir.Access, when, address, data, bytes ir.Value) {
	if when != ir.False {
		b.call(ir.CallStore, ir.StoreBytes.For(a.Sized(1)), ir.Void, when, address, b.padded(data), bytes)
	}
}

// padded returns data as four words.
func (b *builder) padded(data ir.Value) ir.Value {
	words := [4]ir.Value{ir.Zero, ir.Zero, ir.Zero, ir.Zero}
	for i := range b.Type(data).Len() {
		words[i] = b.Word(data, i)
	}
	return b.Vector(words[:]...)
}

// pick returns a word of four.
func (b *builder) pick(words, index ir.Value) ir.Value {
	odd := b.NonZero(b.AndK(index, 1))
	return b.Select(b.NonZero(b.AndK(index, 2)),
		b.Select(odd, b.Word(words, 3), b.Word(words, 2)), b.Select(odd, b.Word(words, 1), b.Word(words, 0)))
}

// storeInWord writes a byte or a half that lies within one word of LDS or scratch memory.
func (b *builder) storeInWord(a ir.Access, when, address, data ir.Value) {
	shift, ones := b.ShlK(b.remainder(address, 4), 3), uint64(1)<<(8*a.Bytes())-1
	mask, value := b.Shl(b.U32(uint32(ones)), shift), b.Shl(b.AndK(data, ones), shift)
	b.atomic(a.Sized(4).Doing(ir.AtomicMaskOr), when, b.alignDown(address, 4), mask, value)
}

// storeSkewed writes scratch memory at any address. Nothing else can touch
// it, so the words at both ends are read and written again.
func (b *builder) storeSkewed(a ir.Access, when, address, data ir.Value) {
	n, word := a.Type().Len(), a.Sized(4).Doing(ir.AtomicMaskOr)
	start, shift := b.alignDown(address, 4), b.ShlK(b.remainder(address, 4), 3)
	ones := b.U32(uint32(uint64(1)<<(8*min(a.Bytes(), 4)) - 1))
	spill := func(v ir.Value) ir.Value { return b.Shr(b.ShrK(v, 1), b.XorK(shift, 31)) }
	last := b.And(b.Word(data, 0), ones)
	b.atomic(word, when, start, b.Shl(ones, shift), b.Shl(last, shift))
	for i := 1; i < n; i++ {
		b.storeAligned(a.Sized(4), when, b.AddK(start, int64(4*i)), b.Or(spill(last), b.Shl(b.Word(data, i), shift)))
		last = b.Word(data, i)
	}
	// If nothing spills, this is the last word again, with an empty mask.
	b.atomic(word, when, b.alignDown(b.AddK(address, int64(a.Bytes()-1)), 4), spill(ones), spill(last))
}
