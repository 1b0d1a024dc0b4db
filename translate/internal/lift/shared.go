package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// In a shared VGPR, lanes n and n+32 are one storage. The hardware runs an
// instruction for the low half of a wave64 and then for the high half, so an
// instruction that writes one is lifted twice.

func (l *lifter) isShared(r isa.Reg) bool {
	c := l.u.Context
	return uint32(r) >= c.VGPRs && uint32(r) < c.VGPRs+c.SharedVGPRs
}

func (l *lifter) writesSharedVGPR() bool {
	if l.u.Wave != 64 {
		return false
	}
	dst := l.arg(isa.Dst)
	return dst.Kind == isa.Vector && l.inst.Op != isa.VWritelaneB32 &&
		(l.isShared(dst.Reg) || l.isShared(dst.Reg+isa.Reg(dst.Width-1)))
}

// inHalf returns whether this lane is in the half being lifted.
func (l *lifter) inHalf() ir.Value {
	return l.Xor(l.ULt(l.laneID(), l.U32(32)), ir.Truth(l.half == 2))
}

func (l *lifter) inHalves(lift meaning) {
	for l.half = 1; l.half <= 2; l.half++ {
		l.lanes = l.inHalf()
		lift(l)
	}
	l.half = 0
}

// share copies a VGPR from the half being lifted to the other.
func (l *lifter) share(r isa.Reg) {
	source := l.AndK(l.laneID(), 31)
	if l.half == 2 {
		source = l.OrK(source, 32)
	}
	l.setWholeVGPR(r, l.shuffle(l.wholeVGPR(r), source, 64))
}

// keepOtherHalf returns mask in the half being lifted, and old in the other.
func (l *lifter) keepOtherHalf(mask, old ir.Value) ir.Value {
	if l.half == 1 {
		return l.Pack(l.Lo(mask), l.Hi(old))
	}
	return l.Pack(l.Lo(old), l.Hi(mask))
}
