package lift

import (
	"math/bits"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// A target is where an access goes: to an address, or else through a descriptor.
type target struct {
	access        ir.Access
	when, address ir.Value

	descriptor, index, offset, scalarOffset, format ir.Value
	// isScratch says whether the descriptor stands for scratch memory, and inScratch is then the address there.
	isScratch, inScratch ir.Value
}

// locate returns the target of the current instruction, or of the part that lies some bytes into it.
func (l *lifter) locate(bytes, skip uint32) target {
	t := target{access: ir.Global.Sized(bytes), when: ir.True}
	if l.inst.GLC || l.inst.SC1 || l.inst.Scope != isa.ScopeCU {
		t.access |= ir.Coherent
	}
	offset := int64(l.inst.Offset) + int64(skip)
	if l.inst.Op.Family() == isa.FamilyScalarMemory {
		l.locateScalar(&t, offset)
		return t
	}
	t.when = l.exec()
	switch l.inst.Op.Family() {
	case isa.FamilyLDS:
		if l.memoryOp().addsLane {
			return l.laneInLDS()
		}
		return l.inLDS(l.AddK(l.read(isa.Addr), offset), bytes)
	case isa.FamilyScratch:
		base := ir.Zero
		if o := l.arg(isa.Base); o.Kind != isa.Scalar || o.Reg != isa.ExecHi { // that code stands for none, as null does
			base = l.word(isa.Base, 0)
		}
		t.access, t.address = ir.Scratch.Sized(bytes), l.AddK(l.Add(l.word(isa.Addr, 0), base), offset)
	case isa.FamilyFlat:
		t.access, t.address = t.access.In(ir.Flat), l.AddK(l.read(isa.Addr), offset)
		if l.u.HasScratch() {
			t.access |= ir.Private
		}
	case isa.FamilyGlobal:
		switch {
		case l.memoryOp().addsLane:
			t.address = l.Add(l.integerAt(isa.Base, 0, 8), l.ZExt(l.ShlK(l.laneID(), 2)))
		case l.has(isa.Base):
			t.address = l.Add(l.integerAt(isa.Base, 0, 8), l.ZExt(l.word(isa.Addr, 0)))
		default:
			t.address = l.read(isa.Addr)
		}
		t.address = l.AddK(t.address, offset)
	default:
		l.locateInBuffer(&t, offset)
	}
	if t.descriptor == ir.None && l.u.AlignsAll() {
		t.address = l.AndK(t.address, ^uint64(min(bytes, 4)-1))
	}
	return t
}

// locateScalar drops the two low bits of each part of an address.
func (l *lifter) locateScalar(t *target, offset int64) {
	t.access |= ir.Scalar
	if l.inst.Encoding == isa.SMRD {
		offset = int64(uint32(offset))
	}
	if l.memoryOp().throughDescriptor {
		t.descriptor, t.offset = l.gatherWords(isa.Base, 0, 4), l.AddK(l.word(isa.SOffset, 0), offset)
		t.index, t.scalarOffset, t.format, t.isScratch = ir.Zero, ir.Zero, ir.Zero, ir.False
		return
	}
	base := l.AndK(l.integerAt(isa.Base, 0, 8), ^uint64(3))
	t.address = l.AddK(l.Add(base, l.ZExt(l.AndK(l.word(isa.SOffset, 0), ^uint64(3)))), offset&^3)
}

func (l *lifter) locateInBuffer(t *target, offset int64) {
	m, word3 := l.memoryOp(), l.word(isa.Resource, 3)
	t.index, t.offset, t.scalarOffset, t.format, t.isScratch = ir.Zero, ir.Zero, l.word(isa.SOffset, 0), ir.Zero, ir.False
	if m.components != 0 {
		t.access, t.format = t.access|ir.Formatted, word3
		if m.d16 {
			t.access |= ir.D16
		}
		if l.inst.Encoding == isa.MTBUF {
			t.format = l.U32(descriptor.TypedFormat(l.chip, l.inst.Format))
		}
	}
	l.checkBuffer(word3, t.format)
	if l.inst.Addr64 {
		l.locateByAddress(t, offset)
		return
	}
	next := 0
	if l.inst.IdxEn {
		t.access, t.index, next = t.access|ir.Indexed, l.word(isa.Addr, 0), 1
	}
	if l.inst.OffEn {
		t.offset = l.word(isa.Addr, next)
	}
	adds := descriptor.AddsLane(l.Func, l.chip, word3)
	t.descriptor, t.offset = l.gatherWords(isa.Resource, 0, 4), l.AddK(t.offset, offset)
	t.index = l.Add(t.index, l.Select(adds, l.laneID(), ir.Zero))
	if l.u.HasScratch() && m.components == 0 {
		// The scalar offset counts the bytes of all the wave's lanes, and only a whole row of their words keeps each lane to its own.
		if t.isScratch = descriptor.IsScratch(l.Func, l.chip, l.word(isa.Resource, 1), word3); l.u.HasRings() {
			t.isScratch = l.And(t.isScratch, l.Not(l.Make(ir.InRing, ir.Bool, l.Site, t.scalarOffset)))
		}
		t.inScratch = l.Add(l.ShlK(l.ShrK(t.scalarOffset, uint32(bits.TrailingZeros32(4*l.u.Wave))), 2), t.offset)
		if l.chip.AlignsBuffers || l.u.AlignsAll() {
			t.inScratch = l.AndK(t.inScratch, ^uint64(min(t.access.Bytes(), 4)-1))
		}
	}
}

// locateByAddress is for ADDR64, which has no range check.
func (l *lifter) locateByAddress(t *target, offset int64) {
	base, word3 := descriptor.Base(l.Func, l.chip, l.word(isa.Resource, 0), l.word(isa.Resource, 1)), l.word(isa.Resource, 3)
	address := l.AddK(l.Add(l.Add(base, l.ZExt(t.scalarOffset)), l.read(isa.Addr)), offset)
	if !t.access.Has(ir.Formatted) {
		t.when, t.address = l.And(t.when, descriptor.IsBound(l.Func, l.chip, word3)), address
		return
	}
	_, high := l.chip.Buffer.BaseAddress.Split()
	t.descriptor, t.scalarOffset = l.Vector(l.Lo(address), l.AndK(l.Hi(address), uint64(high.Mask())), l.U32(1<<32-1), word3), ir.Zero
}

// touch makes a Load, a Store or an Atomic of a target.
func (l *lifter) touch(op ir.Op, result ir.Type, t target, data, second ir.Value) ir.Value {
	if op != ir.Load || t.access.Has(ir.Coherent) {
		l.issue(t.access)
	}
	if t.descriptor == ir.None {
		return l.Make(op, result, uint32(t.access), t.when, t.address, data, second)
	}
	args := [...]ir.Value{l.And(t.when, l.Not(t.isScratch)), t.descriptor, t.index, t.offset, t.scalarOffset, t.format, data, second}
	n := len(args)
	for args[n-1] == ir.None {
		n--
	}
	inBuffer := l.MakeListed(op-ir.Load+ir.BufferLoad, result, uint32(t.access), args[:n])
	if t.isScratch == ir.False {
		return inBuffer
	}
	private := t.access.In(ir.Scratch) &^ (ir.Coherent | ir.Indexed)
	inScratch := l.Make(op, result, uint32(private), l.And(t.when, t.isScratch), t.inScratch, data, second)
	if op == ir.Store {
		return ir.None
	}
	var words [4]ir.Value
	for i := range result.Len() {
		words[i] = l.Select(t.isScratch, l.Word(inScratch, i), l.Word(inBuffer, i))
	}
	return l.Vector(words[:result.Len()]...)
}

func (l *lifter) loadAt(t target) ir.Value {
	if t.descriptor != ir.None {
		return l.touch(ir.Load, t.access.Type(), t, ir.None, ir.None)
	}
	if words, ok := l.arguments.Load(l.Func, t.access, t.address); ok {
		return words
	}
	return l.arguments.Refine(l.Func, t.access, t.address, l.touch(ir.Load, t.access.Type(), t, ir.None, ir.None))
}

func (l *lifter) storeAt(t target, data ir.Value) { l.touch(ir.Store, ir.Void, t, data, ir.None) }

func (l *lifter) atomicAt(t target, data, second ir.Value) ir.Value {
	return l.touch(ir.Atomic, l.Type(data).Bits(), t, data, second)
}

// scalarScratch is s_scratch_load and s_scratch_store, whose scalar offset counts 64 bytes.
// Through FLAT_SCRATCH they see the wave's scratch memory as it lies: each word of every lane in turn.
func (l *lifter) scalarScratch() {
	role := isa.Dst
	if !l.has(role) {
		role = isa.Data
	}
	base := l.integerAt(isa.Base, 0, 8)
	private := l.EqK(l.Hi(base), uint64(reflection.PrivateAperture))
	start := l.AddK(l.Add(l.AndK(base, ^uint64(3)), l.ShlK(l.ZExt(l.word(isa.SOffset, 0)), 6)), int64(l.inst.Offset&^3))
	for i := range int(l.arg(role).Width) {
		address := l.AddK(start, int64(4*i))
		word := l.ShrK(l.Lo(address), 2)
		lane := l.AndK(word, uint64(l.u.Wave-1))
		own := target{access: ir.Scratch.Sized(4), when: private, address: l.ShlK(l.Binary(ir.UDiv, word, l.U32(l.u.Wave)), 2)}
		other := target{access: (ir.Global | ir.Scalar | ir.Coherent).Sized(4), when: l.Not(private), address: address}
		if role == isa.Dst {
			l.writeWord(role, i, l.Make(ir.ReadLane, ir.I32, 0, l.Or(l.loadAt(own), l.loadAt(other)), lane))
			continue
		}
		own.when, other.when = l.And(own.when, l.Eq(l.laneID(), lane)), l.And(other.when, l.EqK(l.laneID(), 0))
		l.storeAt(own, l.word(role, i))
		l.storeAt(other, l.word(role, i))
	}
}
