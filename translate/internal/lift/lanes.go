package lift

import (
	"math/bits"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// laneOperand returns the lane that v_readlane or v_writelane names.
func (l *lifter) laneOperand() ir.Value { return l.AndK(l.read(isa.Src1), uint64(l.u.Wave-1)) }

func (l *lifter) readLane() {
	l.write(isa.Dst, l.Make(ir.ReadLane, ir.I32, 0, l.whole(isa.Src0), l.laneOperand()))
}

func (l *lifter) readFirstLane() {
	if l.alone && l.execBit() == ir.True && !l.At(l.read(isa.Src0)).Varying {
		l.write(isa.Dst, l.read(isa.Src0))
		return
	}
	l.giveUp()
	l.write(isa.Dst, l.Make(ir.ReadFirst, ir.I32, 0, l.whole(isa.Src0), l.execBit()))
}

func (l *lifter) writeLane() {
	r, v, lane := l.arg(isa.Dst).Reg, l.read(isa.Src0), l.laneOperand()
	written := l.Make(ir.WriteLane, ir.I32, 0, l.whole(isa.Dst), v, lane)
	if index := l.vectorIndex(isa.Dst); index != ir.None {
		l.setRegisterAt(int(r), l.vgprs, index, written, (*lifter).wholeVGPR, (*lifter).setWholeVGPR)
		return
	}
	if l.isShared(r) && l.u.Wave == 64 {
		written = l.Make(ir.WriteLane, ir.I32, 0, written, v, l.XorK(lane, 32))
	}
	l.setWholeVGPR(r, written)
}

// countBelow adds the number of bits, in one half of a mask, that stand for lower lanes.
func (l *lifter) countBelow() {
	mask, sum := l.read(isa.Src0), l.read(isa.Src1)
	below := l.Binary(ir.UMin, l.laneID(), l.U32(32))
	if l.inst.Op == isa.VMbcntHiU32B32 {
		below = l.Sub(l.laneID(), below)
	}
	if !l.IsConst(mask, ir.I32.Ones()) {
		ones := l.AddK(l.Shl(l.U32(1), below), -1)
		if l.inst.Op == isa.VMbcntLoU32B32 {
			ones = l.Select(l.ULt(l.laneID(), l.U32(32)), ones, l.Like(ones, ir.I32.Ones()))
		}
		below = l.Unary(ir.BitCount, l.And(mask, ones))
	}
	l.write(isa.Dst, l.Add(below, sum))
}

// shuffle returns v as it is in the source lane, which lies in the same aligned group of span lanes.
func (l *lifter) shuffle(v, source ir.Value, span uint32) ir.Value {
	if l.needQuad(); span > 4 {
		l.giveUp()
	}
	return l.Make(ir.Shuffle, l.Type(v).Bits(), min(span, l.u.Wave), v, source)
}

// within returns the lane with the given number in this lane's group of span lanes.
func (l *lifter) within(span uint32, number ir.Value) ir.Value {
	return l.Or(l.AndK(l.laneID(), ^uint64(span-1)), l.AndK(number, uint64(span-1)))
}

// pick returns the lane that a table of fields names for this lane, in its group of span lanes.
func (l *lifter) pick(table ir.Value, span uint32) ir.Value {
	width := uint32(bits.TrailingZeros32(span))
	number := l.Shr(table, l.MulK(l.AndK(l.laneID(), uint64(span-1)), width))
	if l.Type(number) == ir.I64 {
		number = l.Lo(number)
	}
	return l.within(span, number)
}

// A route says where each lane reads.
type route struct {
	source ir.Value
	span   uint32
	// valid is false in the lanes that have no source.
	valid ir.Value
}

// fetch reads an operand along a route. A lane whose source is missing, or is
// inactive unless fetchInactive is set, reads zero or else is disabled.
func (l *lifter) fetch(role isa.Role, r route, fetchInactive, zero bool) ir.Value {
	v := l.whole(role)
	if active := l.execBit(); !fetchInactive && zero {
		v = l.Make(ir.Masked, l.Type(v).Bits(), 0, active, v, l.Like(v, 0))
	} else if !fetchInactive {
		r.valid = l.And(r.valid, l.shuffle(active, r.source, r.span))
	}
	v = l.shuffle(v, r.source, r.span)
	if zero {
		return l.Select(r.valid, v, l.Like(v, 0))
	}
	l.narrow(r.valid)
	return v
}

func (l *lifter) readDPP() ir.Value {
	dpp := &l.inst.DPP
	fetch := func(r route, zero bool) ir.Value {
		if v := l.readParameter(r, zero); v != ir.None {
			return v
		}
		return l.fetch(isa.Src0, r, dpp.FI, zero)
	}
	if l.inst.Encoding.Extension() == isa.DPP8 {
		table, width := uint32(0), 3
		if _, inQuads := quadPermutation(l.inst); inQuads {
			width = 2
		}
		for i, lane := range dpp.Lanes[:1<<width] {
			table |= uint32(lane) << (width * i)
		}
		return fetch(route{l.pick(l.U32(table), 1<<width), 1 << width, ir.True}, true)
	}
	if l.arg(isa.Src0).Width == 2 && guest.DPP(dpp.Ctrl)&^15 != guest.DPPRowShare {
		l.refuse("row_newbcast is the only DPP control for a 64-bit source")
	}
	var enabled uint64
	for bank := range 16 {
		if dpp.RowMask>>(bank/4)&(dpp.BankMask>>(bank%4))&1 != 0 {
			enabled |= 0xf << (4 * bank)
		}
	}
	l.narrow(l.laneBit(l.Const(l.u.MaskType(), enabled)))
	return fetch(l.dppRoute(guest.DPP(dpp.Ctrl)), dpp.BoundCtrl)
}

func (l *lifter) dppRoute(ctrl guest.DPP) route {
	lane, kind, n := l.laneID(), ctrl&^15, uint32(ctrl&15)
	inRow := l.AndK(lane, 15)
	along := func(span uint32, number, valid ir.Value) route { return route{l.within(span, number), span, valid} }
	switch {
	case ctrl < guest.DPPRowShl:
		return route{l.pick(l.U32(uint32(ctrl)), 4), 4, ir.True}
	case kind == guest.DPPRowShl:
		return along(16, l.AddK(lane, int64(n)), l.ULt(inRow, l.U32(16-n)))
	case kind == guest.DPPRowShr:
		return along(16, l.AddK(lane, -int64(n)), l.ULe(l.U32(n), inRow))
	case kind == guest.DPPRowRor:
		return along(16, l.AddK(lane, -int64(n)), ir.True)
	case ctrl == guest.DPPRowMirror:
		return route{l.XorK(lane, 15), 16, ir.True}
	case ctrl == guest.DPPRowHalfMirror:
		return route{l.XorK(lane, 7), 8, ir.True}
	case (l.chip.RowShareDPP || l.chip.RowBroadcastDPP) && kind == guest.DPPRowShare:
		return along(16, l.U32(n), ir.True)
	case l.chip.RowShareDPP && kind == guest.DPPRowXmask:
		return route{l.XorK(lane, uint64(n)), 16, ir.True}
	case !l.chip.WaveDPP:
	case ctrl == guest.DPPWaveShl, ctrl == guest.DPPWaveRol:
		return along(64, l.AddK(lane, 1), l.Or(ir.Truth(ctrl != guest.DPPWaveShl), l.Not(l.EqK(lane, 63))))
	case ctrl == guest.DPPWaveShr, ctrl == guest.DPPWaveRor:
		return along(64, l.AddK(lane, -1), l.Or(ir.Truth(ctrl != guest.DPPWaveShr), l.NonZero(lane)))
	case ctrl == guest.DPPRowBcast15:
		return along(64, l.AddK(l.AndK(lane, 0x30), -1), l.ULe(l.U32(16), lane))
	case ctrl == guest.DPPRowBcast31:
		return route{l.U32(31), 64, l.ULe(l.U32(32), lane)}
	}
	l.refuse("its DPP control is reserved on this architecture")
	return route{lane, 1, ir.True}
}

func (l *lifter) permuteRow() {
	r := route{span: 16, valid: ir.True}
	if l.has(isa.Src2) {
		r.source = l.pick(l.Pack(l.read(isa.Src1), l.read(isa.Src2)), 16)
	} else {
		r.source = l.within(16, l.read(isa.Src1))
	}
	if l.inst.Op == isa.VPermlanex16B32 || l.inst.Op == isa.VPermlanex16VarB32 {
		r.source, r.span = l.XorK(r.source, 16), 32
	}
	l.write(isa.Dst, l.fetch(isa.Src0, r, l.inst.OpSel&1 != 0, l.inst.OpSel&2 != 0))
}

// swapWaveHalves reads inactive lanes too. A wave of 32 skips it.
func (l *lifter) swapWaveHalves() {
	if l.u.Wave == 64 {
		l.write(isa.Dst, l.fetch(isa.Src0, route{l.XorK(l.laneID(), 32), 64, ir.True}, true, true))
	}
}

func (l *lifter) swizzle() {
	pattern, lane := uint32(uint16(l.inst.Offset)), l.laneID()
	low, middle, high := uint64(guest.SwizzleAnd.In(pattern)), uint64(guest.SwizzleOr.In(pattern)), uint64(guest.SwizzleXor.In(pattern))
	r := route{span: 32, valid: ir.True}
	switch mode := guest.SwizzleMode(pattern); {
	case mode >= guest.SwizzleModeFFT && l.chip.SwizzleRotates:
		reversed := l.ShrK(l.Unary(ir.BitReverse, lane), 27)
		r.source = l.within(32, l.Or(l.ShrK(reversed, uint32(bits.OnesCount64(low))), l.AndK(lane, low)))
	case mode >= guest.SwizzleModeRotate && l.chip.SwizzleRotates:
		by := int64(middle)
		if high&1 != 0 {
			by = -by
		}
		r.source = l.within(32, l.Or(l.AndK(lane, low), l.AndK(l.AddK(lane, by), ^low)))
	case mode >= guest.SwizzleModeQuad:
		r.source, r.span = l.pick(l.U32(pattern&0xff), 4), 4
	default:
		r.source = l.XorK(l.OrK(l.AndK(lane, low|32), middle), high)
		r.span = 1 << bits.Len64(low^31|middle|high)
	}
	data := isa.Addr
	if !l.has(data) {
		data = isa.Data
	}
	l.write(isa.Dst, l.fetch(data, r, false, true))
}

// permuteLane returns the lane that a permute's address names, and the span
// within which it lies.
func (l *lifter) permuteLane() (lane ir.Value, span uint32) {
	span = l.u.Wave
	if l.chip.PermutesHalves {
		span = 32
	}
	return l.within(span, l.ShrK(l.AddK(l.read(isa.Addr), int64(l.inst.Offset)), 2)), span
}

func (l *lifter) gather() {
	source, span := l.permuteLane()
	l.write(isa.Dst, l.fetch(isa.Data, route{source, span, ir.True}, l.inst.Op == isa.DsBpermuteFiB32, true))
}

// scatter gives each lane the data of the highest active lane that names it, or zero.
func (l *lifter) scatter() {
	target, span := l.permuteLane()
	senders := l.mask(isa.ExecLo)
	for bit := uint64(1); bit < uint64(l.u.Wave); bit *= 2 {
		set := l.ballot(l.And(l.execBit(), l.NonZero(l.AndK(target, bit))))
		senders = l.And(senders, l.Select(l.NonZero(l.AndK(l.laneID(), bit)), set, l.Not(set)))
	}
	var source ir.Value
	if l.u.Wave == 64 {
		high := l.Hi(senders)
		source = l.Select(l.NonZero(high), l.AddK(l.Unary(ir.FindMSB, high), 32), l.Unary(ir.FindMSB, l.Lo(senders)))
	} else {
		source = l.Unary(ir.FindMSB, senders)
	}
	l.write(isa.Dst, l.fetch(isa.Data, route{l.within(span, source), span, l.NonZero(senders)}, true, true))
}
