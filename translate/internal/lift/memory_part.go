package lift

import (
	"math"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Accesses to a part of what an instruction could reach: a byte or a half by the scalar unit, and some VGPRs of a block.

// loadScalarPart aligns each term of its address to the size of the part.
func (l *lifter) loadScalarPart() {
	m := l.memoryOp()
	bytes, aligned := uint32(m.bytes), ^uint64(m.bytes-1)
	t, scalarOffset, offset := l.locate(4, 0), l.AndK(l.word(isa.SOffset, 0), aligned), int64(l.inst.Offset)&int64(aligned)
	var v ir.Value
	if m.throughDescriptor {
		raw := t
		raw.access, raw.descriptor, raw.offset = t.access.Sized(bytes)&^ir.Scalar, l.asBytes(aligned), l.AddK(scalarOffset, offset)
		v = l.forWave(t, l.loadAt(raw))
	} else {
		// The word around it is loaded, in a form that stays an offset from an aligned pointer.
		base := l.AndK(l.integerAt(isa.Base, 0, 8), aligned)
		rest := l.AddK(l.Add(l.AndK(l.Lo(base), 3), l.AndK(scalarOffset, 3)), offset&3)
		t.address = l.Add(t.address, l.ZExt(l.AndK(rest, ^uint64(3))))
		v = l.Shr(l.forWave(t, l.loadAt(t)), l.ShlK(l.AndK(rest, 3), 3))
	}
	l.write(isa.Dst, l.field(v, 0, 8*bytes, m.signed))
}

// asBytes returns a descriptor of raw bytes for all that the scalar unit reaches through Base.
func (l *lifter) asBytes(aligned uint64) ir.Value {
	fields, word1 := &l.chip.Buffer, l.word(isa.Base, 1)
	records, stride := l.word(isa.Base, fields.NumRecords.Word()), l.Binary(ir.UMax, descriptor.Field(l.Func, word1, fields.Stride), l.U32(1))
	size := l.Select(l.EqK(l.Binary(ir.MulHiU, records, stride), 0), l.Mul(records, stride), l.U32(math.MaxUint32))
	base := descriptor.Base(l.Func, l.chip, l.AndK(l.word(isa.Base, 0), aligned), word1)
	raw := fields.EveryChannel() | l.chip.BufferWord(guest.Format{Data: guest.Data32, Num: guest.NumUint}, guest.OOBSelectRaw)
	return l.Vector(l.Lo(base), l.Hi(base), size, l.U32(raw))
}

// moveBlock loads or stores the VGPRs that have a bit in M0, each at its own place in the block.
func (l *lifter) moveBlock() {
	role := isa.Dst
	if !l.has(role) {
		role = isa.Data
	}
	var chosen, loaded [32]ir.Value
	for i := range chosen {
		if chosen[i] = l.NonZero(l.AndK(l.scalar(isa.M0), 1<<i)); chosen[i] == ir.False {
			continue
		}
		t := l.locate(4, uint32(4*i))
		if t.when = l.And(t.when, chosen[i]); role == isa.Dst {
			loaded[i] = l.loadAt(t)
		} else {
			l.storeAt(t, l.vgpr(l.arg(role).Reg+isa.Reg(i)))
		}
	}
	for i, v := range loaded {
		if v != ir.None {
			l.writeWord(role, i, l.Select(chosen[i], v, l.word(role, i)))
		}
	}
}
