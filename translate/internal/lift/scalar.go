package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A scalarOp is a row of the table of scalar operations. Those that differ
// only in width share a meaning, since a value has the width of its operand.
type scalarOp struct {
	// eval returns the result from Src0 and Src1. It may set SCC.
	eval   func(l *lifter, x, y ir.Value) ir.Value
	op     ir.Op
	traits scalarTrait
}

type scalarTrait uint8

const (
	// testsResult sets SCC if the result is not zero.
	testsResult scalarTrait = 1 << iota
	notFirst
	notSecond
	notResult
	// savesExec and writesExec take EXEC as the second operand, and give it the
	// result. Dst gets its old value or its new one.
	savesExec
	writesExec
)

func (l *lifter) scalarALU() {
	row := &scalarOps[l.inst.Op]
	if x, y, ok := l.maskOperands(row); ok {
		l.maskALU(row, x, y)
		return
	}
	x, y, onExec := l.read(isa.Src0), ir.None, row.traits&(savesExec|writesExec) != 0
	switch {
	case onExec && l.Type(x).Bits() == ir.I64:
		y = l.scalarPair(isa.ExecLo)
	case onExec:
		y = l.scalar(isa.ExecLo)
	case l.has(isa.Src1):
		y = l.read(isa.Src1)
	}
	l.op = row.op
	v := row.eval(l, l.notIf(row.traits&notFirst != 0, x), l.notIf(row.traits&notSecond != 0, y))
	v = l.notIf(row.traits&notResult != 0, v)
	if onExec || row.traits&testsResult != 0 {
		l.setSCC(l.NonZero(v))
	}
	switch {
	case l.Type(v) == ir.Bool:
		l.setSCC(v)
	case row.traits&savesExec != 0:
		l.write(isa.Dst, y)
	default:
		l.write(isa.Dst, v)
	}
	if onExec {
		l.setScalars(isa.ExecLo, v)
	}
}

func (l *lifter) notIf(invert bool, v ir.Value) ir.Value {
	if invert {
		return l.Not(v)
	}
	return v
}

func sMove(_ *lifter, x, _ ir.Value) ir.Value     { return x }
func sBinary(l *lifter, x, y ir.Value) ir.Value   { return l.Binary(l.op, x, y) }
func sSelect(l *lifter, x, y ir.Value) ir.Value   { return l.Select(l.scc(), x, y) }
func sMoveIf(l *lifter, x, _ ir.Value) ir.Value   { return l.Select(l.scc(), x, l.read(isa.Dst)) }
func sAbs(l *lifter, x, _ ir.Value) ir.Value      { return l.Binary(ir.SMax, x, l.Sub(ir.Zero, x)) }
func sAbsDiff(l *lifter, x, y ir.Value) ir.Value  { return sAbs(l, l.Sub(x, y), ir.None) }
func sSextByte(l *lifter, x, _ ir.Value) ir.Value { return l.FieldS(x, 0, 8) }
func sSextHalf(l *lifter, x, _ ir.Value) ir.Value { return l.FieldS(x, 0, 16) }
func sPackLL(l *lifter, x, y ir.Value) ir.Value   { return l.joinHalves(x, y) }
func sPackLH(l *lifter, x, y ir.Value) ir.Value   { return l.joinHalves(x, l.ShrK(y, 16)) }
func sPackHL(l *lifter, x, y ir.Value) ir.Value   { return l.joinHalves(l.ShrK(x, 16), y) }
func sPackHH(l *lifter, x, y ir.Value) ir.Value   { return l.joinHalves(l.ShrK(x, 16), l.ShrK(y, 16)) }
func sLowest(l *lifter, x, _ ir.Value) ir.Value   { return l.lowestBit(x) }
func sLeading(l *lifter, x, _ ir.Value) ir.Value  { return l.leadingZeros(x) }
func sSignRun(l *lifter, x, _ ir.Value) ir.Value  { return l.leadingSigns(x) }
func sWQM(l *lifter, x, _ ir.Value) ir.Value      { return l.wholeQuads(x) }
func sBitTest(l *lifter, x, y ir.Value) ir.Value  { return l.NonZero(l.AndK(l.Shr(x, y), 1)) }

func sCarry(l *lifter, x, y ir.Value) ir.Value {
	v, carry := l.withCarry(l.op, x, y, ir.False)
	l.setSCC(carry)
	return v
}

func sCarryChain(l *lifter, x, y ir.Value) ir.Value {
	v, carry := l.withCarry(l.op, x, y, l.scc())
	l.setSCC(carry)
	return v
}

func sOverflow(l *lifter, x, y ir.Value) ir.Value {
	l.setSCC(l.overflows(l.op, x, y))
	return l.Binary(l.op, x, y)
}

// sExtreme sets SCC if the first operand wins outright.
func sExtreme(l *lifter, x, y ir.Value) ir.Value {
	v := l.Binary(l.op, x, y)
	l.setSCC(l.Ne(v, y))
	return v
}

// shiftAdd counts the bits that are shifted out as a carry too.
func (l *lifter) shiftAdd(x ir.Value, n uint32, y ir.Value) ir.Value {
	shifted := l.ShlK(x, n)
	l.setSCC(l.Or(l.NonZero(l.ShrK(x, 32-n)), l.Carry(shifted, y)))
	return l.Add(shifted, y)
}

func sShift1Add(l *lifter, x, y ir.Value) ir.Value { return l.shiftAdd(x, 1, y) }
func sShift2Add(l *lifter, x, y ir.Value) ir.Value { return l.shiftAdd(x, 2, y) }
func sShift3Add(l *lifter, x, y ir.Value) ir.Value { return l.shiftAdd(x, 3, y) }
func sShift4Add(l *lifter, x, y ir.Value) ir.Value { return l.shiftAdd(x, 4, y) }

func sFieldMask(l *lifter, x, y ir.Value) ir.Value {
	return l.fieldMask(storage(l.arg(isa.Dst).Type), x, y)
}

func sExtract(l *lifter, x, y ir.Value) ir.Value { return l.extract(l.op, x, y, l.FieldU(y, 16, 7)) }

func sSetBit(l *lifter, x, _ ir.Value) ir.Value {
	old := l.read(isa.Dst)
	return l.Binary(l.op, old, l.notIf(l.op == ir.And, l.Shl(l.Like(old, 1), x)))
}

func sCount(l *lifter, x, _ ir.Value) ir.Value {
	if l.Type(x).Bits() == ir.I32 {
		return l.Unary(ir.BitCount, x)
	}
	return l.Add(l.Unary(ir.BitCount, l.Lo(x)), l.Unary(ir.BitCount, l.Hi(x)))
}

func sReverse(l *lifter, x, _ ir.Value) ir.Value {
	if l.Type(x).Bits() == ir.I32 {
		return l.Unary(ir.BitReverse, x)
	}
	return l.Pack(l.Unary(ir.BitReverse, l.Hi(x)), l.Unary(ir.BitReverse, l.Lo(x)))
}

// every returns a pattern with the low n bits of every period set.
func every(period, n uint32) uint64 { return ^uint64(0) / (1<<period - 1) * (1<<n - 1) }

// anyOfQuad has the lowest bit of each group of four set if any of the group is.
func (l *lifter) anyOfQuad(mask ir.Value) ir.Value {
	pairs := l.Or(mask, l.ShrK(mask, 1))
	return l.AndK(l.Or(pairs, l.ShrK(pairs, 2)), every(4, 1))
}

// wholeQuads sets all four bits of each group that has one set.
func (l *lifter) wholeQuads(mask ir.Value) ir.Value {
	if l.Type(mask) == ir.Bool {
		l.needQuad()
		return l.Make(ir.QuadAny, ir.Bool, 0, mask)
	}
	if l.u.Stage.Quads && l.Type(mask).Bits() == l.u.MaskType() && l.Op(mask) != ir.Const {
		return l.ballot(l.Make(ir.QuadAny, ir.Bool, 0, l.laneBit(mask)))
	}
	return l.MulK(l.anyOfQuad(mask), 0xf)
}

func sQuadMask(l *lifter, x, _ ir.Value) ir.Value {
	v := l.anyOfQuad(x)
	for n := uint32(1); 4*n < l.Type(x).Width(); n *= 2 {
		v = l.AndK(l.Or(v, l.ShrK(v, 3*n)), every(8*n, 2*n))
	}
	return v
}

func sReplicate(l *lifter, x, _ ir.Value) ir.Value {
	v := l.ZExt(x)
	for n := uint32(16); n > 0; n /= 2 {
		v = l.AndK(l.Or(v, l.ShlK(v, n)), every(2*n, n))
	}
	return l.MulK(v, 3)
}
