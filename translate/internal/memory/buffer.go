package memory

import (
	"math"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/resources"
)

// A place is where an access through a descriptor goes.
type place struct {
	descriptor, index, offset, scalarOffset ir.Value
	// buffer is nil unless the descriptor is traced.
	buffer *resources.Buffer
	way    resources.Way
}

func (b *builder) chip() *guest.Chip { return guest.Of(b.arch) }

// field returns a field of a place's descriptor.
func (b *builder) field(p place, f guest.Field) ir.Value {
	return descriptor.Field(b.Func, b.Word(p.descriptor, f.Word()), f)
}

func (b *builder) stride(a ir.Access, p place) ir.Value {
	chip := b.chip()
	stride := b.field(p, chip.Buffer.Stride)
	if scale := chip.Buffer.StrideScale; scale.Exists() && !a.Has(ir.Scalar) {
		return b.Shl(stride, b.AndK(b.Shr(b.U32(guest.StridePowers), b.ShlK(b.field(p, scale), 2)), 15))
	}
	if chip.WideStride && !a.Has(ir.Formatted|ir.Scalar) {
		adds := descriptor.AddsLane(b.Func, chip, b.Word(p.descriptor, 3))
		return b.Or(stride, b.Select(adds, b.ShlK(b.field(p, chip.Buffer.DataFormat), chip.Buffer.Stride.Width()), ir.Zero))
	}
	return stride
}

func (b *builder) isSwizzled(a ir.Access, p place) ir.Value {
	if a.Has(ir.Scalar) {
		return ir.False
	}
	return b.NonZero(b.field(p, b.chip().Buffer.SwizzleEnable))
}

// linearOffset is the distance from the base in a buffer that is not swizzled.
func (b *builder) linearOffset(a ir.Access, p place) ir.Value {
	return b.Add(b.Mul(p.index, b.stride(a, p)), p.offset)
}

// bufferOffset is that distance in any buffer.
func (b *builder) bufferOffset(a ir.Access, p place) ir.Value {
	fields := &b.chip().Buffer
	indexBits, elementBits := b.AddK(b.field(p, fields.IndexStride), 3), b.U32(2)
	if fields.ElementSize.Exists() {
		elementBits = b.AddK(b.field(p, fields.ElementSize), 1)
	}
	if fields.WideElements.Exists() {
		elementBits = b.AddK(b.ShlK(b.field(p, fields.WideElements), 1), 2)
	}
	below := func(x, bits ir.Value) ir.Value { return b.And(x, b.AddK(b.Shl(b.U32(1), bits), -1)) }
	inElement := below(p.offset, elementBits)
	row := b.Add(b.Mul(b.Shr(p.index, indexBits), b.stride(a, p)), b.Sub(p.offset, inElement))
	swizzled := b.Add(b.Add(b.Shl(row, indexBits), b.Shl(below(p.index, indexBits), elementBits)), inElement)
	return b.Select(b.isSwizzled(a, p), swizzled, b.linearOffset(a, p))
}

// addressAt returns the guest address at a distance from a buffer's base.
func (b *builder) addressAt(a ir.Access, p place, distance ir.Value) ir.Value {
	chip, low := b.chip(), b.Word(p.descriptor, 0)
	if a.Has(ir.Scalar) {
		return b.advance(descriptor.Base(b.Func, chip, b.alignDown(low, 4), b.Word(p.descriptor, 1)), b.alignDown(distance, 4))
	}
	address := b.advance(b.advance(descriptor.Base(b.Func, chip, low, b.Word(p.descriptor, 1)), p.scalarOffset), distance)
	if b.alignsBuffers && !a.Has(ir.Formatted) {
		return b.alignDown(address, min(a.Bytes(), 4))
	}
	return address
}

// scalarSize is the size of a buffer for the scalar unit, or the most that a word holds.
func (b *builder) scalarSize(a ir.Access, p place) ir.Value {
	records, stride := b.Word(p.descriptor, b.chip().Buffer.NumRecords.Word()), b.Binary(ir.UMax, b.stride(a, p), b.U32(1))
	return b.Select(b.EqK(b.Binary(ir.MulHiU, records, stride), 0), b.Mul(records, stride), b.U32(math.MaxUint32))
}

// loadScalars checks each word by itself. That needs no second path, so a driver can issue many such loads together.
func (b *builder) loadScalars(a ir.Access, when ir.Value, p place) ir.Value {
	size, address := b.scalarSize(a, p), b.addressAt(a, p, p.offset)
	left := b.Sub(size, b.Binary(ir.UMin, size, b.alignDown(p.offset, 4)))
	var words [4]ir.Value
	for i := range a.Type().Len() {
		words[i] = b.loadWords(plain(a).Sized(4), b.And(when, b.ULt(b.U32(uint32(4*i)), left)), b.AddK(address, int64(4*i)))
	}
	return b.Vector(words[:a.Type().Len()]...)
}

// inRange is the range check of one component, or of an element or an atomic as a whole.
func (b *builder) inRange(a ir.Access, p place, bytes ir.Value) ir.Value {
	if a.Has(ir.Scalar) {
		return b.ULt(b.alignDown(p.offset, 4), b.scalarSize(a, p))
	}
	chip := b.chip()
	records, word3, stride := b.Word(p.descriptor, chip.Buffer.NumRecords.Word()), b.Word(p.descriptor, 3), b.stride(a, p)
	left := b.Sub(records, b.Binary(ir.UMin, records, p.scalarOffset))
	strided, adds, indexed := b.NonZero(stride), descriptor.AddsLane(b.Func, chip, word3), ir.Truth(a.Has(ir.Indexed))
	hasRecord := b.ULt(p.index, records)
	var ok ir.Value
	switch chip.RangeCheck {
	case guest.RangeCheckByStride, guest.RangeCheckBySwizzle:
		if chip.RangeCheck == guest.RangeCheckBySwizzle {
			strided = b.And(strided, b.isSwizzled(a, p))
		}
		inRecord := b.Or(b.Not(b.Or(indexed, adds)), b.ULt(p.offset, stride))
		ok = b.Select(strided, b.And(hasRecord, inRecord), b.ULt(b.bufferOffset(a, p), left))
	case guest.RangeCheckByIndex:
		ok = b.Select(b.And(indexed, strided), hasRecord, b.Or(b.And(adds, b.Not(indexed)), b.ULt(p.offset, left)))
	case guest.RangeCheckBySelect:
		mode, byRecord := b.field(p, chip.Buffer.OOBSelect), b.And(strided, b.isSwizzled(a, p))
		limit := b.Select(byRecord, stride, left)
		raw := b.And(b.And(b.ULt(p.offset, limit), b.ULe(bytes, b.Sub(limit, p.offset))), b.Or(b.Not(byRecord), hasRecord))
		structured := b.And(hasRecord, b.Or(b.EqK(mode, uint64(guest.OOBSelectIndex)), b.ULt(p.offset, stride)))
		const anyRecords = uint32(guest.OOBSelectRecords)
		ok = b.Select(b.ULt(mode, b.U32(anyRecords)), structured, b.Select(b.EqK(mode, uint64(anyRecords)), b.NonZero(records), raw))
	}
	return b.And(descriptor.IsBound(b.Func, chip, word3), ok)
}

// buffer lowers an access through a descriptor.
func (l *Lowerer) buffer(v ir.Value, a ir.Access, args *[ir.BufferSecondData + 1]ir.Value) ir.Value {
	op, when, format, data := l.rewriter.From.Op(v), args[0], args[ir.BufferFormat], args[ir.BufferData]
	route, buffer := l.Buffers.Route(v)
	p := place{args[ir.BufferDescriptor], args[ir.BufferIndex], args[ir.BufferOffset], args[ir.BufferScalarOffset], buffer, route.Way}
	if buffer != nil {
		if p.descriptor = l.tracedDescriptor(a, p); route.OwnFormat {
			format = l.Word(p.descriptor, 3)
		}
	}
	switch {
	case op == ir.BufferAtomic && p.way != resources.ByAddress:
		return l.atomicBound(a, when, p, data, args[ir.BufferSecondData])
	case op == ir.BufferAtomic:
		when = l.And(when, l.inRange(a, p, l.U32(a.Bytes())))
		return l.access(ir.Atomic, plain(a), when, l.addressAt(a, p, l.bufferOffset(a, p)), data, args[ir.BufferSecondData])
	case !a.Has(ir.Formatted):
		return l.move(a, when, p, data)
	}
	layout := l.layout(format)
	if op == ir.BufferStore {
		data = l.convert(ir.EncodeTexel, a, layout, format, data)
	}
	var raw ir.Value
	switch bytes := l.elementBytes(layout); {
	case l.Op(bytes) != ir.Const:
		raw = l.movePieces(a, l.And(when, l.NonZero(bytes)), p, bytes, data)
	case bytes != ir.Zero:
		sized := a.Sized(uint32(l.At(bytes).Max))
		raw = l.move(sized, when, p, l.first(data, sized.Type().Len()))
	default:
		raw = ir.Zero
	}
	if op == ir.BufferStore {
		return ir.None
	}
	return l.convert(ir.DecodeTexel, a, l.zeroOutOfRange(a, p, layout), format, l.padded(raw))
}

// plain drops what matters only to finding an access's address and converting its data.
func plain(a ir.Access) ir.Access { return a &^ (ir.Scalar | ir.Indexed | ir.Formatted | ir.D16) }

// first returns the first n words of a vector, or None for None.
func (b *builder) first(vector ir.Value, n int) ir.Value {
	if vector == ir.None {
		return ir.None
	}
	var words [4]ir.Value
	for i := range n {
		words[i] = b.Word(vector, i)
	}
	return b.Vector(words[:n]...)
}

// move stores data at a place, or loads if data is None. Unless the kind of buffer is known, a routine does it.
func (b *builder) move(a ir.Access, when ir.Value, p place, data ir.Value) ir.Value {
	a &^= ir.D16
	if p.way != resources.ByAddress {
		return b.moveBound(a, when, p, data)
	}
	if data == ir.None && !b.inRoutine && b.directory != ir.None && b.suitsWindow(a, p) {
		return b.readWindow(a, when, p)
	}
	known := b.Op(b.ShrK(b.Word(p.descriptor, 1), b.chip().Buffer.Stride.Shift())) == ir.Const && b.Op(b.Word(p.descriptor, 3)) == ir.Const
	switch {
	case known && (data != ir.None || !a.Has(ir.Scalar)) || b.inRoutine:
	case data != ir.None:
		return b.call(ir.CallStore, ir.WriteBuffer.For(a), ir.Void, when, p.descriptor, p.offset, p.index, p.scalarOffset, data)
	case a.Has(ir.Scalar):
		return b.call(ir.CallLoad, ir.ReadBuffer.For(a), a.Type(), when, p.descriptor, p.offset)
	default:
		return b.call(ir.CallLoad, ir.ReadBuffer.For(a), a.Type(), when, p.descriptor, p.offset, p.index, p.scalarOffset)
	}

	if a.Has(ir.Scalar) && data == ir.None && b.directory == ir.None {
		return b.loadScalars(a, when, p)
	}
	bytes := a.Bytes()
	checked := b.U32(min(bytes, 4))
	if a.Has(ir.Formatted) {
		checked = b.U32(bytes)
	}
	when = b.And(when, b.inRange(a, p, checked))
	if bytes <= 4 {
		address := b.addressAt(a, p, b.bufferOffset(a, p))
		if data == ir.None {
			return b.load(plain(a), when, address)
		}
		b.store(plain(a), when, address, data)
		return ir.None
	}

	// The usual case is one run of aligned words, all in range.
	address, last := b.addressAt(a, p, b.linearOffset(a, p)), p
	usual := b.And(b.Not(b.isSwizzled(a, p)), b.EqK(b.remainder(address, 4), 0))
	if last.offset = b.AddK(p.offset, int64(bytes-4)); !a.Has(ir.Formatted) {
		usual = b.And(usual, b.And(b.ULt(p.offset, last.offset), b.inRange(a, last, checked)))
	}
	if data != ir.None {
		b.storeAligned(plain(a), b.And(when, usual), address, data)
		b.movePieces(a, b.And(when, b.Not(usual)), p, b.U32(bytes), data)
		return ir.None
	}
	if usual == ir.True {
		return b.loadWords(plain(a), when, address)
	}
	usual = b.And(usual, b.liesInPage(address, bytes))
	loaded := b.loadPieces(plain(a), b.And(when, usual), address, bytes)
	return b.merge(loaded, b.movePieces(a, b.And(when, b.Not(usual)), p, b.U32(bytes), ir.None))
}

// movePieces calls the routine that moves any number of bytes, a word at a time. A load gives four words.
func (b *builder) movePieces(a ir.Access, when ir.Value, p place, bytes, data ir.Value) ir.Value {
	a = a.Sized(4) &^ ir.D16
	if data == ir.None {
		return b.call(ir.CallLoad, ir.ReadPieces.For(a), ir.Vec4, when, p.descriptor, p.offset, p.index, p.scalarOffset, bytes)
	}
	return b.call(ir.CallStore, ir.WritePieces.For(a), ir.Void, when, p.descriptor, p.offset, p.index, p.scalarOffset, bytes, b.padded(data))
}

func (body *routineBody) writeBufferAccess(kind ir.RoutineKind, a ir.Access) {
	p := place{descriptor: body.Argument(ir.Vec4), offset: body.Argument(ir.I32), index: ir.Zero, scalarOffset: ir.Zero}
	if kind != ir.ReadBuffer || !a.Has(ir.Scalar) {
		p.index, p.scalarOffset = body.Argument(ir.I32), body.Argument(ir.I32)
	}
	bytes, data := ir.None, ir.None
	switch kind {
	case ir.CheckRange:
		body.Result = body.builder.inRange(a, p, ir.Zero)
		return
	case ir.WriteBuffer:
		data = body.Argument(a.Type())
	case ir.ReadPieces:
		bytes = body.Argument(ir.I32)
	case ir.WritePieces:
		bytes, data = body.Argument(ir.I32), body.Argument(ir.Vec4)
	}
	body.takeDirectory(a)
	if bytes == ir.None {
		body.Result = body.builder.move(a, ir.True, p, data)
	} else {
		body.movePiece(a, p, bytes, data)
	}
}

// movePiece is an iteration of ReadPieces or WritePieces.
func (body *routineBody) movePiece(a ir.Access, p place, bytes, data ir.Value) {
	b := &body.builder
	done, here, size := body.Count(4, bytes), p, b.U32(4)
	here.offset = b.Add(p.offset, done)
	ok := b.And(b.ULe(p.offset, here.offset), b.inRange(a, here, size))
	if a.Has(ir.Formatted) {
		ok, size = b.inRange(a, p, bytes), b.Binary(ir.UMin, bytes, size)
	}
	address := b.addressAt(a, here, b.bufferOffset(a, here))
	if data != ir.None {
		word, whole := b.pick(data, b.ShrK(done, 2)), b.And(b.EqK(size, 4), b.EqK(b.remainder(address, 4), 0))
		b.storeAligned(plain(a), b.And(ok, whole), address, word)
		b.storeEachByte(plain(a), b.And(ok, b.Not(whole)), address, word, size)
		return
	}
	word, before := b.loadPart(plain(a), ok, address, size), b.Make(ir.Carried, ir.Vec4, uint32(len(body.Carried)))
	var words [4]ir.Value
	for i := range words {
		words[i] = b.Select(b.EqK(done, uint64(4*i)), word, b.Word(before, i))
	}
	body.Result = b.Vector(words[:]...)
	body.Carried = append(body.Carried, [2]ir.Value{before, body.Result})
}
