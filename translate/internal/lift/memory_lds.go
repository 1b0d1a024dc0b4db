package lift

import (
	"math/bits"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// ldsAccess returns an access to LDS. A stage that has none has it in scratch memory, until package privatelds finds it a place there.
func (l *lifter) ldsAccess(bytes uint32) ir.Access {
	switch {
	case l.u.HasLDS():
		return ir.LDS.Sized(bytes)
	case l.u.PrivateLDS == 0:
		l.refuse(reasonLDS)
	}
	l.privateLDS = true
	return (ir.Scratch | ir.Supplied).Sized(bytes)
}

// inLDS returns the target of an indexed LDS or GDS instruction.
func (l *lifter) inLDS(address ir.Value, bytes uint32) target {
	if l.chip.AlignsLDS || l.u.AlignsAll() {
		address = l.AndK(address, ^uint64(0)<<bits.Len32(bytes-1))
	}
	if l.inst.GDS {
		return l.inGDS(address, bytes)
	}
	t := target{access: l.ldsAccess(bytes), when: l.exec(), address: address}
	if !l.chip.M0LimitsLDS {
		return t
	}
	if m0 := l.scalar(isa.M0); l.Op(m0) == ir.Unloaded {
		l.report.Warn(l.Site, reflection.WarnUnloaded, "it takes the end of LDS from m0, which nothing has loaded or written; there is no such limit here")
	} else {
		limit := l.AndK(m0, uint64(guest.LDSLimitBytes.Mask()))
		t.when = l.And(t.when, l.Or(l.ULe(l.U32(l.u.LDSBytes+l.u.PrivateLDS), limit), l.ULe(l.AddK(t.address, int64(bytes)), limit)))
	}
	return t
}

// atM0 returns the word of LDS at M0 plus an offset.
func (l *lifter) atM0(offset ir.Value) target {
	if l.inst.GDS {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "the manual does not say where in the global data share it goes; M0 is read as for the other instructions there")
		return l.inGDS(offset, 4)
	}
	address := l.Add(l.AndK(l.scalar(isa.M0), uint64(guest.LDSDirectAddress.Mask()&^3)), offset)
	return target{access: l.ldsAccess(4), when: l.exec(), address: address}
}

// laneInLDS is the target of the instructions that give each lane the next word from M0 on.
func (l *lifter) laneInLDS() target {
	return l.atM0(l.AddK(l.ShlK(l.laneID(), 2), int64(l.inst.Offset)))
}

// loadIntoLDS lifts a load whose opcode, and not a bit, sends it to LDS.
func (l *lifter) loadIntoLDS() {
	own := l.inst
	l.second, l.inst = *own, &l.second
	if l.inst.LDS = true; l.lacksLDS() {
		l.refuse(reasonLDS)
	} else {
		l.loadMemory()
	}
	l.inst = own
}

func (l *lifter) storeFromLDS() {
	t := target{access: ir.Global.Sized(4), when: l.exec()}
	l.locateInBuffer(&t, int64(l.inst.Offset))
	l.storeAt(t, l.loadAt(l.laneInLDS()))
}

// ldsDirect returns the value of the lds_direct source. M0 has its address and its type.
func (l *lifter) ldsDirect() ir.Value {
	const signed = 4
	kind := l.m0Field(guest.LDSDirectType)
	at := l.atM0(ir.Zero)
	at.when = ir.True // it is read once for the wave, whatever EXEC says
	word := l.loadAt(at)
	unused := l.Select(l.NonZero(l.AndK(kind, 2)), ir.Zero, l.Select(l.NonZero(l.AndK(kind, 1)), l.U32(16), l.U32(24)))
	high := l.Shl(word, unused)
	return l.Select(l.NonZero(l.AndK(kind, signed)), l.Sar(high, unused), l.Shr(high, unused))
}

// pair returns the targets of an instruction with two offsets.
func (l *lifter) pair() (targets [2]target) {
	m, base := l.memoryOp(), l.read(isa.Addr)
	for i, offset := range [...]uint8{l.inst.Offset0, l.inst.Offset1} {
		targets[i] = l.inLDS(l.AddK(base, int64(offset)*int64(m.pair)*int64(m.bytes)), uint32(m.bytes))
	}
	return targets
}

func (l *lifter) loadPair() {
	targets := l.pair()
	n := targets[0].access.Type().Len()
	for i, loaded := range [...]ir.Value{l.loadAt(targets[0]), l.loadAt(targets[1])} {
		for j := range n {
			l.writeWord(isa.Dst, i*n+j, l.Word(loaded, j))
		}
	}
}

// storePair writes only the first data if the offsets are equal.
func (l *lifter) storePair() {
	targets := l.pair()
	n := targets[0].access.Type().Len()
	l.storeAt(targets[0], l.gatherWords(isa.Data, 0, n))
	if l.inst.Offset0 != l.inst.Offset1 {
		l.storeAt(targets[1], l.gatherWords(isa.Data1, 0, n))
	}
}

func (l *lifter) exchangePair() {
	bytes := l.memoryOp().bytes
	var old [2]ir.Value
	for i, t := range l.pair() {
		if i == 1 && l.inst.Offset0 == l.inst.Offset1 {
			old[1] = old[0]
			break
		}
		data := l.integerAt(isa.Data+isa.Role(i), 0, bytes)
		t.access = t.access.Doing(ir.AtomicSwap)
		old[i] = l.atomicAt(t, data, l.Like(data, 0))
	}
	for i, v := range old {
		if bytes == 4 {
			l.writeWord(isa.Dst, i, v)
		} else {
			l.writeWord(isa.Dst, 2*i, l.Lo(v))
			l.writeWord(isa.Dst, 2*i+1, l.Hi(v))
		}
	}
}

// exchangeIfMarked replaces each of two words whose new value has its top bit set, without that bit.
func (l *lifter) exchangeIfMarked() {
	t := l.inLDS(l.AndK(l.AddK(l.read(isa.Addr), int64(l.inst.Offset)), 0xfff8), 8)
	t.access = t.access.Doing(ir.AtomicMaskOr)
	mask := l.Pack(l.SarK(l.word(isa.Data, 0), 31), l.SarK(l.word(isa.Data, 1), 31))
	l.write(isa.Dst, l.atomicAt(t, mask, l.And(mask, l.AndK(l.read(isa.Data), 0x7fffffff_7fffffff))))
}

// combineInLDS is the SRC2 form, whose data is in LDS too. The distance to it,
// in words, is in the offset or, if that says so, beside the address.
func (l *lifter) combineInLDS() {
	m, address := l.memoryOp(), l.read(isa.Addr)
	distance := l.FieldS(l.U32(uint32(l.inst.Offset)), guest.Src2Distance.Shift(), guest.Src2Distance.Width())
	if guest.Src2InAddress.In(uint32(l.inst.Offset)) != 0 {
		address, distance = l.AndK(address, uint64(guest.Src2Address.Mask())), l.SarK(address, guest.Src2AddressDistance.Shift())
	}
	address = l.AndK(address, ^uint64(m.bytes-1))
	t := l.inLDS(address, uint32(m.bytes))
	data := l.loadAt(l.inLDS(l.Add(address, l.ShlK(distance, 2)), uint32(m.bytes)))
	if m.atomic == 0 {
		l.storeAt(t, data)
		return
	}
	if m.bytes == 8 {
		data = l.Pack(l.Word(data, 0), l.Word(data, 1))
	}
	t.access = l.doing(t.access, m.atomic)
	l.atomicAt(t, data, l.Like(data, 0))
}

// appendOrConsume moves a counter by the number of active lanes, and gives them all its old value.
func (l *lifter) appendOrConsume() {
	count := l.Unary(ir.BitCount, l.scalar(isa.ExecLo))
	if l.u.Wave == 64 {
		count = l.Add(count, l.Unary(ir.BitCount, l.scalar(isa.ExecHi)))
	}
	op := ir.AtomicAdd
	if l.inst.Op == isa.DsConsume {
		op = ir.AtomicSub
	}
	if l.inst.GDS {
		l.write(isa.Dst, l.appendInGDS(op))
		return
	}
	t := l.atM0(l.U32(uint32(l.inst.Offset)))
	t.access, t.when = t.access.Doing(op), l.And(l.issues(), l.EqK(l.laneID(), 0))
	l.write(isa.Dst, l.Make(ir.ReadLane, ir.I32, 0, l.atomicAt(t, count, ir.Zero), ir.Zero))
}
