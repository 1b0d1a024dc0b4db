package lockstep

import "github.com/wavelift/wavelift/isa"

// A bufferAccess is one lane's access through a descriptor.
type bufferAccess struct {
	*wave
	Descriptor
	inst                        *isa.Inst
	index, offset, scalarOffset uint32
	// unbound says that the descriptor's format is the invalid one.
	unbound bool
}

func (w *wave) accessBuffer(inst *isa.Inst, a access) {
	w.openIf(inst.TFE, "no manual gives the status word")
	b := bufferAccess{wave: w, Descriptor: w.descriptor(inst.Args[isa.Resource]), inst: inst, scalarOffset: w.scalar(inst.Args[isa.SOffset])}
	b.unbound = b.Format == 0 || w.generation() < 10 && b.Format&15 == 0
	if g := w.generation(); b.AddTID && (g == 8 || g == 9) {
		// The data format then holds the high bits of the stride.
		w.openIf(a.components != 0, "the descriptor has no format")
		b.Stride, b.unbound = b.Stride|b.Format&15<<14, false
	}
	base, addr := b.Base, inst.Args[isa.Addr]
	for lane := range w.active() {
		b.index, b.offset = bit(b.AddTID)*uint32(lane), uint32(inst.Offset)
		if inst.IdxEn {
			b.index += *w.word(addr, 0, lane)
		}
		if inst.OffEn {
			b.offset += *w.word(addr, int(bit(inst.IdxEn)), lane)
		}
		if inst.Addr64 {
			w.openIf(b.Swizzle || b.AddTID || b.unbound, "no manual says what addr64 takes from such a descriptor")
			b.Base = base + w.number(addr, 0, 2, lane)
		}
		switch {
		case a.components != 0:
			b.formatted(a, lane)
		case b.AddTID && w.Program.Context.ScratchBytes != 0 && (b.Swizzle || b.IndexStride != 0 || b.Stride&0x3fff == 0):
			w.perform(inst, a, lane, b.inOwnScratch(a, lane).part)
		default:
			// On generations 7 and 8 the alignment mode decides, and that is not a part of the program.
			size := uint64(min(a.bytes, 4))
			aligned := (b.Base+uint64(b.scalarOffset))%size == 0 && uint64(b.distance(b.index, b.offset))%size == 0
			w.openIf(!aligned && (w.generation() < 9 || b.Swizzle), "the access is not aligned")
			w.perform(inst, a, lane, b.locate)
		}
	}
}

// inOwnScratch returns a place in scratch memory, where the scalar offset counts the bytes of all lanes.
func (b *bufferAccess) inOwnScratch(a access, lane int) place {
	lanes, ahead := uint32(b.inst.Wave), b.scalarOffset
	b.openIf(b.Base != 0 || !b.Swizzle, "only the driver knows whether this is the wave's scratch memory")
	b.openIf(a.atomic != nil || b.inst.IdxEn || ahead%(4*lanes) != 0 || b.offset%uint32(min(a.bytes, 4)) != 0, "it may reach another lane's scratch memory")
	return b.inScratch(lane, b.offset+ahead/lanes, a.bytes)
}

func (b *bufferAccess) locate(at, bytes int) place {
	first := b.offset + uint32(at)
	last := first + uint32(bytes) - 1
	b.openIf(b.isOutOfRange(first) != b.isOutOfRange(last), "the access is partly out of range")
	b.openIf(b.distance(b.index, last)-b.distance(b.index, first) != last-first, "the swizzle splits the access")
	if b.isOutOfRange(first) {
		return place{bytes: bytes}
	}
	return b.inGlobal(b.Base+uint64(b.scalarOffset)+uint64(b.distance(b.index, first)), bytes)
}

// isOutOfRange applies the range check to one byte of the record.
func (b *bufferAccess) isOutOfRange(offset uint32) bool {
	room := int64(b.Records) - int64(b.scalarOffset)
	pastRecords, pastStride := b.index >= b.Records, offset >= b.Stride
	switch g := b.generation(); {
	case b.inst.Addr64:
		return false
	case b.unbound:
		return true
	case g >= 10:
		return [...]bool{
			pastRecords || pastStride, pastRecords, b.Records == 0,
			b.Swizzle && b.Stride != 0 && (pastRecords || pastStride) || (!b.Swizzle || b.Stride == 0) && int64(offset) >= room,
		}[b.OOBSelect]
	case g == 9 && b.Stride != 0 && b.inst.IdxEn:
		return pastRecords
	case g == 9:
		return (!b.AddTID || b.inst.IdxEn) && int64(offset) >= room
	case b.Stride != 0 && (g == 7 || b.Swizzle):
		return pastRecords || pastStride && (b.inst.IdxEn || b.AddTID)
	}
	return int64(b.distance(b.index, offset)) >= room
}

// formatted makes an access that converts between a format and the registers.
func (b *bufferAccess) formatted(a access, lane int) {
	number, selects := b.Format, b.Select
	if b.inst.Op.Family() == isa.FamilyTypedBuffer {
		number, selects = uint32(b.inst.Format), [4]uint32{}
	}
	f, ok := formatOf(b.inst.Arch, number)
	if !ok {
		b.openIf(true, "the format is reserved")
		return
	}
	if b.inst.Op.Family() == isa.FamilyTypedBuffer {
		copy(selects[:], Identity[:len(f.channels)])
	}
	p := b.locate(0, f.bytes())
	b.openIf(b.Swizzle && f.bytes() > 4, "the swizzle may split the element")
	b.openIf(p.space != nil && p.at%f.alignment() != 0, "the element is not aligned")
	c := converter{b.wave, f.number, a.half != bothHalves}
	if a.stores {
		b.storeElement(p, f, c, selects[:a.components], lane, a.half)
		return
	}
	for n, x := range b.loadElement(p, f, c, selects[:a.components], lane) {
		if b.inst.LDS {
			b.store(b.byLaneInLDS(b.inst, lane), lane, uint64(x))
			continue
		}
		register, h := b.component(b.inst.Args[isa.Dst], n, lane, a.half)
		h.set(register, x)
	}
}

// component returns the register of a component, and its part of it. Only gfx803 gives 16 bits a register to themselves.
func (b *bufferAccess) component(o isa.Operand, n, lane int, h half) (*uint32, half) {
	if h == bothHalves || b.inst.Arch == isa.GFX803 {
		return b.word(o, n, lane), bothHalves
	}
	return b.word(o, n/2, lane), h + half(n%2)
}

func (b *bufferAccess) loadElement(p place, f format, c converter, selects []uint32, lane int) []uint32 {
	var words [4]uint32
	for n := 0; 4*n < p.bytes; n++ {
		words[n] = uint32(b.load(p.part(4*n, min(p.bytes, 4)), lane))
	}
	components := make([]uint32, len(selects))
	for n, s := range selects {
		switch channel := int(s) - SelectX; {
		case s == SelectOne:
			b.openIf(b.unbound, "no manual says whether an unbound buffer gives ones")
			components[n] = c.one()
		case 0 <= channel && channel < len(f.channels):
			at, size := f.start(channel), f.channels[channel]
			b.openIf(size == 2 && f.number.isSigned() && b.generation() < 9, "these chips lose the sign of a channel of two bits")
			components[n] = c.load(field(words[at/32], at%32, size), size)
		default:
			b.openIf(s != SelectZero, "it selects a channel that the format lacks")
		}
	}
	return components
}

func (b *bufferAccess) storeElement(p place, f format, c converter, selects []uint32, lane int, h half) {
	var words [4]uint32
	for channel, size := range f.channels {
		sources := 0
		for n, s := range selects {
			if int(s) == SelectX+channel {
				register, part := b.component(b.inst.Args[isa.Data], n, lane, h)
				at := f.start(channel)
				words[at/32] = withField(words[at/32], at%32, size, c.store(*register>>(16*bit(part == highHalf)), size))
				sources++
			}
		}
		b.openIf(sources != 1, "a channel has no component, or several")
	}
	for n := 0; 4*n < p.bytes; n++ {
		b.store(p.part(4*n, min(p.bytes, 4)), lane, uint64(words[n]))
	}
}
