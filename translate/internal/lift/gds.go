package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The global data share is memory of the host's. It has no cache on the guest, so every access is coherent.
const gdsAccess = ir.Global | ir.Supplied | ir.Coherent

// atGDS returns the target of an access some bytes after the base that M0 gives.
func (l *lifter) atGDS(offset ir.Value, bytes uint32) target {
	address := l.Add(l.m0Field(guest.GDSWindowBase), offset)
	return target{
		access: gdsAccess.Sized(bytes), when: l.And(l.exec(), l.ULt(address, l.U32(reflection.GDSBytes-bytes+1))),
		address: l.Add(l.suppliedAddress(ir.GlobalDataShare, 4), l.ZExt(address)),
	}
}

// inGDS returns the target of an indexed instruction, which must keep within the size that M0 gives.
func (l *lifter) inGDS(offset ir.Value, bytes uint32) target {
	if l.chip.SingleLaneGDS {
		l.narrow(l.Eq(l.laneID(), l.Make(ir.ReadFirst, ir.I32, 0, l.laneID(), l.exec())))
	}
	t, size := l.atGDS(offset, bytes), l.m0Field(guest.GDSWindowSize)
	t.when = l.And(t.when, l.And(l.ULt(offset, size), l.ULe(l.AddK(offset, int64(bytes)), size)))
	return t
}

// counter returns the target of an atomic on a counter, whose address wraps and is not held to the size.
func (l *lifter) counter(offset ir.Value, op ir.AtomicOp, when ir.Value) target {
	address := l.AndK(l.Add(l.m0Field(guest.GDSWindowBase), offset), reflection.GDSBytes-4)
	return target{access: l.doing(gdsAccess.Sized(4), op), when: when, address: l.Add(l.suppliedAddress(ir.GlobalDataShare, 4), l.ZExt(address))}
}

// counted returns whether this lane takes part in an operation on a counter. A helper lane does not.
func (l *lifter) counted() ir.Value {
	if l.u.Stage.Quads {
		return l.And(l.exec(), l.Make(ir.Covered, ir.Bool, 0))
	}
	return l.exec()
}

// onceForLanes makes an atomic in the first of the lanes where it is to happen, and gives its result to all.
func (l *lifter) onceForLanes(t target, data ir.Value) ir.Value {
	lanes := t.when
	t.when = l.And(lanes, l.Eq(l.laneID(), l.Make(ir.ReadFirst, ir.I32, 0, l.laneID(), lanes)))
	return l.Make(ir.ReadFirst, ir.I32, 0, l.atomicAt(t, data, ir.Zero), lanes)
}

// appendInGDS moves a counter by the number of lanes, and returns its old value.
func (l *lifter) appendInGDS(op ir.AtomicOp) ir.Value {
	if l.inst.Offset != 0 {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "the manual allows no offset on a counter in the global data share; it is added to the base, as emulators do")
	}
	lanes := l.counted()
	return l.onceForLanes(l.counter(l.U32(uint32(l.inst.Offset)), op, lanes), sCount(l, l.ballot(lanes), ir.None))
}

// changeGSRegister adds the first active lane's data to one of the registers of stream out, or takes it away.
// The architectures that have those have a small global data share, so the host's has room for them at its end.
func (l *lifter) changeGSRegister() {
	const registers, narrow, stride = 16, 8, 8
	n, op, lanes := guest.GSRegisterNumber.In(uint32(l.inst.Offset)), ir.AtomicAdd, l.counted()
	if l.inst.Op == isa.DsSubGsRegRtn {
		op = ir.AtomicSub
	}
	data := l.read(isa.Data)
	if n >= narrow {
		data = l.ZExt(data)
	}
	t := target{
		access: l.doing(gdsAccess.Sized(l.Type(data).Width()/8), op), when: l.And(lanes, l.Eq(l.laneID(), l.Make(ir.ReadFirst, ir.I32, 0, l.laneID(), lanes))),
		address: l.AddK(l.suppliedAddress(ir.GlobalDataShare, 4), int64(reflection.GDSBytes-stride*(registers-n))),
	}
	old := l.atomicAt(t, data, l.Like(data, 0))
	if n >= narrow {
		l.writeWord(isa.Dst, 1, l.Make(ir.ReadFirst, ir.I32, 0, l.Hi(old), lanes))
		old = l.Lo(old)
	}
	l.writeWord(isa.Dst, 0, l.Make(ir.ReadFirst, ir.I32, 0, old, lanes))
}
