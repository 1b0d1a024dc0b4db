package memory

import (
	"math"
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Under paged addressing, a window is the start of a constant buffer that is not bound: as much as is in range, is mapped, and
// lies in a row on the device, up to the end of the second page. It is a floating value, so its
// walks are made once and outside loops. A load within it costs a comparison, and any other takes the general way.

// The words of a window.
const (
	windowLow = iota
	windowHigh
	windowBytes
)

// nearStart marks the variant of a routine for a constant offset, which seldom lies past the window.
// No scalar access has a use of its own for the flag.
const nearStart = ir.D16

// suitsWindow reports whether a load is likely to be of constants: it is scalar, or follows one that is.
func (b *builder) suitsWindow(a ir.Access, p place) bool {
	first := b.Word(p.descriptor, 0)
	if root := b.At(first); root.Op == ir.And {
		first = root.Args[0]
	}
	seen := slices.Contains(b.windows[:], first)
	if a.Has(ir.Scalar) && !seen {
		copy(b.windows[1:], b.windows[:])
		b.windows[0] = first
	}
	return a.Has(ir.Scalar) || seen && a.Bytes() >= 4 && !a.Has(ir.Formatted|ir.Indexed)
}

// readWindow loads whole words through a descriptor.
func (b *builder) readWindow(a ir.Access, when ir.Value, p place) ir.Value {
	window := b.Make(ir.Call, ir.Vec4, uint32(ir.OpenWindow.For(a&ir.Scalar)), p.descriptor, b.directory)
	// Each variant is a routine, so only the alignments that make a difference are told apart.
	align := min(b.At(p.offset).Align, b.At(p.scalarOffset).Align)
	switch {
	case align >= 4 && a.Bytes() > 8:
		a = a.Aligned(4)
	case align >= 3 && a.Bytes() == 8:
		a = a.Aligned(3)
	case align >= 2 || a.Has(ir.Scalar):
		a = a.Aligned(2)
	}
	if !a.Has(ir.Scalar) {
		return b.call(ir.CallLoad, ir.ReadWindow.For(a), a.Type(), when, window, p.descriptor, p.offset, p.index, p.scalarOffset)
	}
	if offset, constant := b.Constant(p.offset); constant && offset < pageBytes {
		a |= nearStart
	}
	return b.call(ir.CallLoad, ir.ReadWindow.For(a), a.Type(), when, window, p.descriptor, b.alignDown(p.offset, 4))
}

// loadNearPointer makes a scalar load at a small, constant distance from a pointer that no loop changes, through a window.
// So it does one from a table, of which each lane may pick another entry: all share the window at its start.
func (b *builder) loadNearPointer(a ir.Access, when, address ir.Value) (ir.Value, bool) {
	root, offset := b.SplitOffset(address)
	if b.directory == ir.None || a&(ir.Scalar|ir.Supplied) != ir.Scalar || a.Space() != ir.Global || offset >= pageBytes-16 || offset%4 != 0 ||
		!b.isAligned(root, 4) || b.isAligned(root, 16) {
		return ir.None, false
	}
	if table, entry := b.splitTable(root); table != ir.None {
		return b.readTable(a, when, table, entry, offset), true
	}
	if b.Blocks[b.At(root).Block].Loop != ir.NoBlock {
		return ir.None, false
	}
	return b.readWindow(a, when, place{descriptor: b.everythingFrom(root), index: ir.Zero, offset: b.U32(uint32(offset)), scalarOffset: ir.Zero}), true
}

// everythingFrom returns the descriptor of a buffer that starts at a pointer.
func (b *builder) everythingFrom(pointer ir.Value) ir.Value {
	_, high := b.chip().Buffer.BaseAddress.Split()
	return b.Vector(b.Lo(pointer), b.AndK(b.Hi(pointer), uint64(high.Mask())), b.U32(math.MaxUint32), ir.Zero)
}

// splitTable takes apart a sum of a pointer that is the same in all lanes and iterations, and a word that is not. Otherwise it gives None.
func (b *builder) splitTable(address ir.Value) (table, entry ir.Value) {
	isFixed := func(v ir.Value) bool { return !b.At(v).Varying && b.Blocks[b.At(v).Block].Loop == ir.NoBlock }
	for i := 0; i < 2 && b.Op(address) == ir.Add; i++ {
		table, rest := b.Arg(address, i), b.At(b.Arg(address, 1-i))
		if rest.Op == ir.Pack && rest.Args[1] == ir.Zero && isFixed(table) && !isFixed(rest.Args[0]) && b.isAligned(table, 4) {
			return table, rest.Args[0]
		}
	}
	return ir.None, ir.None
}

// readTable loads at a pointer plus a word plus a constant.
func (b *builder) readTable(a ir.Access, when, table, entry ir.Value, offset uint64) ir.Value {
	window := b.Make(ir.Call, ir.Vec4, uint32(ir.OpenWindow.For(ir.Scalar)), b.everythingFrom(table), b.directory)
	align := uint8(2)
	if b.isAligned(entry, 16) && offset%16 == 0 {
		align = 4
	}
	// The cap keeps an entry past the window, and the sum from wrapping.
	within := b.AddK(b.capped(entry, 2*pageBytes), int64(offset))
	return b.call(ir.CallLoad, ir.ReadTable.For(plain(a).Aligned(align)), a.Type(), when, window, within, b.AddK(b.advance(table, entry), int64(offset)))
}

// writeTableRead writes ReadTable, and ReadPastTable for what its window does not hold.
func (body *routineBody) writeTableRead(kind ir.RoutineKind, a ir.Access) {
	b, window, offset, address := &body.builder, body.Argument(ir.Vec4), body.Argument(ir.I32), body.Argument(ir.I64)
	if body.takeDirectory(a); kind == ir.ReadPastTable {
		body.Result = b.loadWords(a, ir.True, address)
		return
	}
	low := b.Word(window, windowLow)
	holds := b.And(b.ULe(b.AddK(offset, int64(a.Bytes())), b.Word(window, windowBytes)), b.EqK(b.AndK(low, 1<<a.Align()-1), 0))
	at := b.advance(b.Pack(low, b.Word(window, windowHigh)), offset)
	body.Exact, body.Fallback = holds, ir.ReadPastTable.For(a.Aligned(2))
	body.Result = b.Make(ir.Load, a.Type(), uint32(a), ir.True, b.Select(holds, at, b.harmless()))
}

func (body *routineBody) writeOpenWindow(a ir.Access) {
	b, p := &body.builder, place{descriptor: body.Argument(ir.Vec4)}
	body.takeDirectory(a)
	chip, low, word3 := b.chip(), b.Word(p.descriptor, 0), b.Word(p.descriptor, 3)
	start, bytes := descriptor.Base(b.Func, chip, b.alignDown(low, 4), b.Word(p.descriptor, 1)), b.scalarSize(a, p)
	if !a.Has(ir.Scalar) {
		// With no index, every rule but that of the offset against the stride passes the bytes below the number of records.
		usual := b.And(descriptor.IsBound(b.Func, chip, word3), b.Not(b.Or(b.isSwizzled(a, p), descriptor.AddsLane(b.Func, chip, word3))))
		if chip.RangeCheck == guest.RangeCheckBySelect {
			usual = b.And(usual, b.Not(b.EqK(b.field(p, chip.Buffer.OOBSelect), uint64(guest.OOBSelectIndexAndOffset))))
		}
		bytes = b.Select(b.And(usual, b.EqK(b.remainder(low, 4), 0)), b.Word(p.descriptor, chip.Buffer.NumRecords.Word()), ir.Zero)
	}
	page, next := b.page(start), b.page(b.AddK(start, pageBytes))
	room := b.Sub(b.Select(b.Eq(next, b.AddK(page, pageBytes)), b.U32(2*pageBytes), b.U32(pageBytes)), b.AndK(b.Lo(start), pageBytes-1))
	mapped, device := b.inPage(page, start)
	body.Result = b.Vector(b.Lo(device), b.Hi(device), b.Select(mapped, b.Binary(ir.UMin, bytes, room), ir.Zero), ir.Zero)
}

// writeWindowRead writes ReadWindow and ReadPastWindow. A variant for more than a word's
// alignment falls back on the one for a word, since a buffer's address need have no more.
func (body *routineBody) writeWindowRead(kind ir.RoutineKind, a ir.Access) {
	b, window := &body.builder, body.Argument(ir.Vec4)
	p := place{descriptor: body.Argument(ir.Vec4), offset: body.Argument(ir.I32), index: ir.Zero, scalarOffset: ir.Zero}
	if !a.Has(ir.Scalar) {
		p.index, p.scalarOffset = body.Argument(ir.I32), body.Argument(ir.I32)
	}
	body.takeDirectory(a)
	access, bytes := a.Aligned(0)&^nearStart, b.U32(a.Bytes())
	switch {
	case kind == ir.ReadWindow:
	case a.Has(nearStart) && a.Bytes() > 4:
		body.Result = b.first(b.movePieces(access, ir.True, p, bytes, ir.None), a.Type().Len())
		return
	default:
		body.Result = b.move(access, ir.True, p, ir.None)
		return
	}
	offset, size := b.Add(p.offset, p.scalarOffset), b.Word(window, windowBytes)
	at := b.advance(b.Pack(b.Word(window, windowLow), b.Word(window, windowHigh)), offset)
	holds := b.And(b.ULe(p.offset, offset), b.ULt(offset, b.Sub(size, b.Binary(ir.UMin, size, b.AddK(bytes, -1)))))
	body.Fallback = ir.ReadPastWindow.For(a.Aligned(0))
	switch align := a.Align(); {
	case align > 2:
		holds, body.Fallback = b.And(holds, b.EqK(b.AndK(b.Word(window, windowLow), 1<<align-1), 0)), ir.ReadWindow.For(a.Aligned(2))
	case align < 2:
		holds = b.And(holds, b.EqK(b.AndK(offset, 3), 0))
	}
	wide := plain(access).Aligned(max(a.Align(), 2))
	body.Exact, body.Result = holds, b.Make(ir.Load, a.Type(), uint32(wide), ir.True, b.Select(holds, at, b.harmless()))
}
