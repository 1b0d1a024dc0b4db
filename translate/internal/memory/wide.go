package memory

import (
	"math/bits"

	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A wide buffer is an array of words, of pairs and of rows of four at once. It ends with a row, so
// an aligned element is in range whole or not at all, and the device's check of it is the hardware's of each word.

func elementShift(words int) uint32 { return uint32(bits.TrailingZeros(uint(4 * words))) }

// wideElement returns the widest element that starts at word i of an access and has at most some words, and its index.
func (b *builder) wideElement(a ir.Access, at ir.Value, i, most int) (words int, index ir.Value) {
	for words = 4; words > 1; words /= 2 {
		size, shift := uint32(4*words), elementShift(words)
		within, known := b.Constant(b.remainder(at, size))
		if skip := uint32(within) + uint32(4*i); known && skip%size == 0 && words <= most && !a.Has(ir.Watched) {
			// Rounding up keeps an empty range, which starts at 4, past its binding's end.
			start := b.ShrK(b.AddK(b.Param(b.within.Start), int64(size-1)), shift)
			return words, b.AddK(b.Add(start, b.ShrK(at, shift)), int64(skip/size))
		}
	}
	return 1, b.boundIndex(at, i)
}

func (b *builder) loadWide(a ir.Access, when, at ir.Value) ir.Value {
	var all [4]ir.Value
	n := a.Type().Len()
	for i := 0; i < n; {
		most := n - i
		if most == 3 && !a.Has(ir.Shared) { // nobody writes the fourth
			most = 4
		}
		words, index := b.wideElement(a, at, i, most)
		loaded := b.Make(ir.Load, ir.Words(words), b.boundAccess(a, words), when, index)
		for j := 0; j < words && i < n; i, j = i+1, j+1 {
			all[i] = b.Word(loaded, j)
		}
	}
	return b.Vector(all[:n]...)
}

func (b *builder) storeWide(a ir.Access, when, at, data ir.Value) {
	// The operands come first, so that the stores can share a branch.
	var indexes, parts [4]ir.Value
	for i, n := 0, a.Type().Len(); i < n; {
		var all [4]ir.Value
		words, index := b.wideElement(a, at, i, n-i)
		for j := range words {
			all[j] = b.Word(data, i+j)
		}
		indexes[i], parts[i] = index, b.Vector(all[:words]...)
		i += words
	}
	for i, part := range parts {
		if part != ir.None {
			b.Make(ir.Store, ir.Void, b.boundAccess(a, b.Type(part).Len()), when, indexes[i], part)
		}
	}
}
