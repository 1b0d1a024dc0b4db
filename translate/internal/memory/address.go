package memory

import (
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// inAperture returns whether a flat address lies in a space. A program that
// never learns where the apertures are has only global addresses.
func inAperture(f *ir.Func, address ir.Value, space ir.Access, apertures bool) ir.Value {
	if !apertures {
		return ir.Truth(space == ir.Global)
	}
	shared := f.EqK(f.Hi(address), uint64(reflection.SharedAperture))
	private := f.EqK(f.Hi(address), uint64(reflection.PrivateAperture))
	switch space {
	case ir.LDS:
		return shared
	case ir.Scratch:
		return private
	}
	return f.Not(f.Or(shared, private))
}

// low returns the low word of an address of either width.
func (b *builder) low(address ir.Value) ir.Value {
	if b.Type(address).Bits() == ir.I64 {
		return b.Lo(address)
	}
	return address
}

// advance adds a word to an address of either width.
func (b *builder) advance(address, bytes ir.Value) ir.Value {
	if b.Type(address).Bits() == ir.I64 {
		bytes = b.ZExt(bytes)
	}
	return b.Add(address, bytes)
}

// alignDown rounds an address down to a multiple of a power of two.
func (b *builder) alignDown(address ir.Value, size uint32) ir.Value {
	mask := ^uint64(size - 1)
	if root, offset := b.SplitOffset(address); b.isAligned(root, size) {
		return b.AddK(root, int64(offset&mask))
	}
	return b.AndK(address, mask)
}

// remainder returns an address modulo a power of two.
func (b *builder) remainder(address ir.Value, size uint32) ir.Value {
	root, offset := b.SplitOffset(address)
	switch {
	case b.isAligned(root, size):
		return b.U32(uint32(offset) & (size - 1))
	case uint32(offset)&(size-1) == 0:
		address = root
	}
	return b.AndK(b.low(address), uint64(size-1))
}

func (b *builder) isAligned(address ir.Value, size uint32) bool {
	return uint64(1)<<min(b.At(address).Align, 32) >= uint64(size)
}

// wordIndex returns the index of the word of LDS or scratch memory that holds
// a byte. A constant stays outside the shift, where a driver can fold it into the access.
func (b *builder) wordIndex(address ir.Value) ir.Value {
	root, offset := b.SplitOffset(address)
	if offset%4 == 0 && b.At(root).Max+offset < 1<<32 {
		return b.AddK(b.ShrK(root, 2), int64(offset/4))
	}
	return b.ShrK(address, 2)
}

// element returns what a host's access takes for a word of LDS or scratch memory.
func (b *builder) element(a ir.Access, index ir.Value) ir.Value {
	if a.Space() == ir.Scratch && !b.oneLane {
		return b.Make(ir.ScratchLane, ir.I32, 0, index)
	}
	return index
}

const pageBytes = 1 << reflection.PageBits

// page returns the device address of the page that holds a guest address, or zero.
func (b *builder) page(address ir.Value) ir.Value {
	// An offset that stays within its root's alignment stays within its page.
	if root, offset := b.SplitOffset(address); offset < pageBytes && offset < uint64(1)<<min(b.At(root).Align, 32) {
		address = root
	}
	return b.Make(ir.Call, ir.I64, uint32(ir.WalkPages.For(0)), b.directory, address)
}

// walk is the body of WalkPages. It has no branch: where the directory has no
// table, it reads the directory's zero a second time.
func (b *builder) walk(directory, address ir.Value) ir.Value {
	entry := func(table ir.Value, shift, bits uint32) ir.Value {
		return b.advance(table, b.ShlK(b.AndK(b.Lo(b.ShrK(address, shift)), 1<<bits-1), 3))
	}
	read := func(at ir.Value) ir.Value {
		return b.joined(b.Make(ir.Load, ir.Vec2, uint32(ir.Global.Sized(8).Aligned(3)), ir.True, at))
	}
	first := entry(directory, reflection.DirectoryShift, reflection.DirectoryBits)
	table := read(first)
	return read(b.Select(b.EqK(table, 0), first, entry(table, reflection.PageBits, reflection.PageTableBits)))
}

func (b *builder) joined(pair ir.Value) ir.Value { return b.Pack(b.Word(pair, 0), b.Word(pair, 1)) }

// inPage returns whether a page is mapped, and the device address of a guest address in it.
func (b *builder) inPage(page, address ir.Value) (mapped, device ir.Value) {
	return b.NonZero(page), b.advance(page, b.AndK(b.Lo(address), pageBytes-1))
}

// A piece is part of an access, as the host makes it.
type piece struct {
	access     ir.Access
	mapped, at ir.Value
	// guest is its guest address.
	guest ir.Value
	// first is the number of its first word in the whole.
	first int
}

// pieceBytes returns the size of the pieces of an access, none of which can cross into another page.
func (b *builder) pieceBytes(a ir.Access, address ir.Value) uint32 {
	switch align := max(b.At(address).Align, a.Align()); {
	case a.Space() != ir.Global:
		return min(a.Bytes(), 4)
	case b.directory != ir.None && align < 4:
		return min(a.Bytes(), 1<<align)
	}
	return a.Bytes()
}

// liesInPage returns whether some bytes need only one page.
func (b *builder) liesInPage(address ir.Value, bytes uint32) ir.Value {
	if b.directory == ir.None {
		return ir.True
	}
	return b.ULt(b.AndK(b.Lo(address), pageBytes-1), b.U32(pageBytes-bytes+1))
}

// mark tells the host, if it has asked, what an access does to a page that is mapped, and to one that is not.
func (b *builder) mark(when, address, mapped ir.Value, found, missing reflection.Marks) {
	found, missing = found&b.marks, missing&b.marks
	switch {
	case b.directory == ir.None || found|missing == 0 || mapped == ir.True && found == 0:
		return
	case found == 0:
		when, found = b.And(when, b.Not(mapped)), missing
	case missing == 0:
		when, missing = b.And(when, mapped), found
	}
	b.Make(ir.MarkPage, ir.Void, 0, when, b.Lo(address), b.Hi(address), b.Select(mapped, b.U32(uint32(found)), b.U32(uint32(missing))))
}

// markEnds marks the first and the last piece, between which there is no other page.
func (b *builder) markEnds(a ir.Access, when ir.Value, pieces []piece, found, missing reflection.Marks) {
	for i, p := range pieces {
		if b.marks != 0 && a.Space() == ir.Global && (i == 0 || i == len(pieces)-1) {
			b.mark(when, p.guest, p.mapped, found, missing)
		}
	}
}

// pieces splits an access that is aligned to its size or to a word, and in range.
func (b *builder) pieces(a ir.Access, address ir.Value, step uint32, into *[4]piece) []piece {
	bytes, align := a.Bytes(), max(b.At(address).Align, a.Align())
	out := into[:0]
	for offset := uint32(0); offset < bytes; offset += step {
		at := b.AddK(address, int64(offset))
		p := piece{a.Sized(min(step, bytes-offset)).Aligned(align), ir.True, at, at, int(offset / 4)}
		switch {
		case a.Space() != ir.Global:
			p.at = b.element(a, b.AddK(b.wordIndex(address), int64(p.first)))
		case b.directory == ir.None:
		case offset == 0 || offset+step >= bytes:
			p.mapped, p.at = b.inPage(b.page(p.at), p.at)
		default:
			crossed := b.ULt(b.AndK(b.Lo(p.at), pageBytes-1), b.U32(offset))
			page := b.Select(crossed, b.page(b.AddK(address, int64(bytes-step))), b.page(address))
			p.mapped, p.at = b.inPage(page, p.at)
		}
		out = append(out, p)
	}
	return out
}
