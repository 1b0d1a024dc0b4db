package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

func vMove(_ *lifter, x, _, _ ir.Value) ir.Value    { return x }
func vUnary(l *lifter, x, _, _ ir.Value) ir.Value   { return l.Unary(l.op, x) }
func vBinary(l *lifter, x, y, _ ir.Value) ir.Value  { return l.Binary(l.op, x, y) }
func vTernary(l *lifter, x, y, z ir.Value) ir.Value { return l.Binary(l.op, l.Binary(l.op, x, y), z) }
func vThenAdd(l *lifter, x, y, z ir.Value) ir.Value { return l.Add(l.Binary(l.op, x, y), z) }
func vThenOr(l *lifter, x, y, z ir.Value) ir.Value  { return l.Or(l.Binary(l.op, x, y), z) }
func vAddShl(l *lifter, x, y, z ir.Value) ir.Value  { return l.Shl(l.Add(x, y), z) }
func vXnor(l *lifter, x, y, _ ir.Value) ir.Value    { return l.Not(l.Xor(x, y)) }
func vSelect(l *lifter, x, y, z ir.Value) ir.Value  { return l.Select(z, y, x) }
func vShift16(l *lifter, x, y, _ ir.Value) ir.Value { return l.Binary(l.op, x, l.AndK(y, 15)) }
func vCount(l *lifter, x, y, _ ir.Value) ir.Value   { return l.Add(l.Unary(ir.BitCount, x), y) }
func vLeading(l *lifter, x, _, _ ir.Value) ir.Value { return l.leadingZeros(x) }
func vSignRun(l *lifter, x, _, _ ir.Value) ir.Value { return l.leadingSigns(x) }
func vExtract(l *lifter, x, y, z ir.Value) ir.Value { return l.extract(l.op, x, y, l.AndK(z, 31)) }
func vInsert(l *lifter, x, y, z ir.Value) ir.Value  { return l.Or(l.And(x, y), l.And(l.Not(x), z)) }
func vMask(l *lifter, x, y, _ ir.Value) ir.Value    { return l.fieldMask(ir.I32, x, y) }
func vNarrow(l *lifter, x, _, _ ir.Value) ir.Value  { return l.saturate(x, 16, isSigned(l.result)) }

func vBothLimits(l *lifter, x, y, z ir.Value) ir.Value {
	return l.Binary(opposite(l.op), l.Binary(l.op, x, y), z)
}

// vMedian has the minimum as its row's operation.
func vMedian(l *lifter, x, y, z ir.Value) ir.Value {
	least, greatest := l.op, opposite(l.op)
	return l.Binary(greatest, l.Binary(least, x, y), l.Binary(least, l.Binary(greatest, x, y), z))
}

// vSum adds or subtracts. The operands say whether there is a carry in or out,
// and a sum with a carry is unsigned whatever its name.
func vSum(l *lifter, x, y, in ir.Value) ir.Value {
	carries := l.has(isa.SDst)
	signed := isSigned(l.result) && !carries
	switch v := l.Binary(l.op, x, y); {
	case !carries && !l.inst.Clamp, l.result.Bits() == 16 && (signed || l.op == ir.Add):
		return v
	case signed:
		return l.Select(l.overflows(l.op, x, y), l.signedLimit(x), v)
	case in == ir.None:
		in = ir.False
	}
	v, out := l.withCarry(l.op, x, y, in)
	if carries {
		l.flag = out
	}
	if l.inst.Clamp {
		v = l.Select(out, l.notIf(l.op == ir.Add, ir.Zero), v)
	}
	return v
}

// accumulate adds a term to a 32-bit total. Under clamp the total is 64 bits
// wide from its first term until settle, so that it saturates only once.
func (l *lifter) accumulate(total, term ir.Value) ir.Value {
	if !l.inst.Clamp {
		return l.Add(total, term)
	}
	return l.Add(l.wideTerm(total), l.wideTerm(term))
}

func (l *lifter) wideTerm(x ir.Value) ir.Value {
	if l.Type(x).Bits() == ir.I64 {
		return x
	}
	return l.widen(x, isSigned(l.result))
}

func (l *lifter) settle(total ir.Value) ir.Value {
	if !l.inst.Clamp {
		return total
	}
	return l.Lo(l.saturate(total, 32, isSigned(l.result)))
}

func (l *lifter) low24(x ir.Value) ir.Value { return l.field(x, 0, 24, isSigned(l.result)) }

func vMad(l *lifter, x, y, z ir.Value) ir.Value {
	if z == ir.None {
		z = ir.Zero
	}
	if l.inst.Clamp {
		x, y = l.wideTerm(x), l.wideTerm(y)
	}
	return l.settle(l.accumulate(z, l.Mul(x, y)))
}

func vMad24(l *lifter, x, y, z ir.Value) ir.Value   { return vMad(l, l.low24(x), l.low24(y), z) }
func vMulHi24(l *lifter, x, y, _ ir.Value) ir.Value { return l.Binary(l.op, l.low24(x), l.low24(y)) }

// vMad64 gives SDst bit 64 of the sum.
func vMad64(l *lifter, x, y, z ir.Value) ir.Value {
	product := l.Mul(l.wideTerm(x), l.wideTerm(y))
	v := l.Add(product, z)
	l.flag = l.Carry(product, z)
	overflows, limit := l.flag, l.U64(ir.I64.Ones())
	if isSigned(l.result) {
		overflows, limit = l.overflows(ir.Add, product, z), l.signedLimit(z)
		l.flag = l.Xor(overflows, l.SLt(v, l.U64(0)))
	}
	return l.Select(l.And(ir.Truth(l.inst.Clamp), overflows), limit, v)
}

func vDot2(l *lifter, x, y, z ir.Value) ir.Value {
	return l.settle(l.accumulate(l.accumulate(z, l.Mul(x, y)), l.Mul(l.high[0], l.high[1])))
}

func vDot4(l *lifter, x, y, z ir.Value) ir.Value { return l.dot(8, x, y, z) }
func vDot8(l *lifter, x, y, z ir.Value) ir.Value { return l.dot(4, x, y, z) }

func (l *lifter) dot(width uint32, x, y, z ir.Value) ir.Value {
	sum, signedX, signedY := ir.Zero, isSigned(l.result), isSigned(l.result)
	if l.is(signsByNeg) {
		signedX, signedY = l.arg(isa.Src0).Neg, l.arg(isa.Src1).Neg
	}
	for at := uint32(0); at < 32; at += width {
		sum = l.Add(sum, l.Mul(l.field(x, at, width, signedX), l.field(y, at, width, signedY)))
	}
	return l.settle(l.accumulate(z, sum))
}

// funnel returns the word that starts n bits up in {hi, lo}, for n below 32.
func (l *lifter) funnel(hi, lo, n ir.Value) ir.Value {
	if l.IsConst(n, 0) {
		return lo
	}
	return l.Or(l.Shr(lo, n), l.Shl(l.ShlK(hi, 1), l.XorK(n, 31)))
}

// alignment returns Src2 of v_alignbit or v_alignbyte, the only source of theirs that op_sel can halve.
func (l *lifter) alignment(z ir.Value) ir.Value {
	if l.arg(isa.Src2).Type.Bits() == 16 {
		return z
	}
	return l.ShrK(z, uint32(l.inst.OpSel>>2&1)*16)
}

func vAlignBit(l *lifter, x, y, z ir.Value) ir.Value {
	return l.funnel(x, y, l.AndK(l.alignment(z), 31))
}

func vAlignByte(l *lifter, x, y, z ir.Value) ir.Value {
	return l.funnel(x, y, l.ShlK(l.AndK(l.alignment(z), 3), 3))
}

func vPermute(l *lifter, x, y, z ir.Value) ir.Value {
	const signs, zeros = 8, 12
	// byteOf returns the bits of {x, y} from the given byte on.
	byteOf := func(n ir.Value) ir.Value { return l.Shr(l.Select(l.EqK(l.AndK(n, 4), 0), y, x), l.ShlK(n, 3)) }
	v := ir.Zero
	for at := uint32(0); at < 32; at += 8 {
		sel := l.FieldU(z, at, 8)
		sign := l.FieldS(byteOf(l.OrK(l.ShlK(sel, 1), 1)), 7, 1)
		other := l.Select(l.ULt(sel, l.U32(zeros)), sign, l.Select(l.EqK(sel, zeros), ir.Zero, l.U32(0xff)))
		v = l.Or(v, l.ShlK(l.AndK(l.Select(l.ULt(sel, l.U32(signs)), byteOf(sel), other), 0xff), at))
	}
	return v
}

// vLerp averages four bytes at once: x + y is 2(x & y) + (x ^ y).
func vLerp(l *lifter, x, y, z ir.Value) ir.Value {
	differ := l.Xor(x, y)
	return l.Add(l.Add(l.And(x, y), l.AndK(l.ShrK(differ, 1), every(8, 7))), l.AndK(l.And(differ, z), every(8, 1)))
}

func vSaturateBytes(l *lifter, x, _, _ ir.Value) ir.Value {
	toByte := func(v ir.Value) ir.Value { return l.saturate(l.Binary(ir.SMax, v, ir.Zero), 8, false) }
	return l.Or(toByte(x), l.ShlK(toByte(l.high[0]), 8))
}

// differences sums the unsigned distances between the fields of x and of a
// reference. If masked, fields that are zero in the reference do not count.
func (l *lifter) differences(width uint32, masked bool, x, reference ir.Value) ir.Value {
	sum := ir.Zero
	for at := uint32(0); at < 32; at += width {
		a, b := l.FieldU(x, at, width), l.FieldU(reference, at, width)
		distance := l.Sub(l.Binary(ir.UMax, a, b), l.Binary(ir.UMin, a, b))
		if masked {
			distance = l.Select(l.EqK(b, 0), ir.Zero, distance)
		}
		sum = l.Add(sum, distance)
	}
	return sum
}

func (l *lifter) total(z, term ir.Value) ir.Value { return l.settle(l.accumulate(z, term)) }

func vSad8(l *lifter, x, y, z ir.Value) ir.Value  { return l.total(z, l.differences(8, false, x, y)) }
func vSad16(l *lifter, x, y, z ir.Value) ir.Value { return l.total(z, l.differences(16, false, x, y)) }
func vSad32(l *lifter, x, y, z ir.Value) ir.Value { return l.total(z, l.differences(32, false, x, y)) }
func vMsad(l *lifter, x, y, z ir.Value) ir.Value  { return l.total(z, l.differences(8, true, x, y)) }

func vSadHigh(l *lifter, x, y, z ir.Value) ir.Value {
	return l.total(z, l.ShlK(l.differences(8, false, x, y), 16))
}

// windowDifferences compares a reference with the four bytes of x from byte i on.
func (l *lifter) windowDifferences(masked bool, x, reference ir.Value, i uint32) ir.Value {
	return l.differences(8, masked, l.funnel(l.Hi(x), l.Lo(x), l.U32(8*i)), reference)
}

func (l *lifter) quadDifferences(masked bool, x, y, z ir.Value) ir.Value {
	var sums [4]ir.Value
	for i := range uint32(len(sums)) {
		sums[i] = l.Add(l.windowDifferences(masked, x, y, i), l.FieldU(l.Lo(l.ShrK(z, i/2*32)), i%2*16, 16))
		if l.inst.Clamp {
			sums[i] = l.saturate(sums[i], 16, false)
		}
	}
	return l.Pack(l.joinHalves(sums[0], sums[1]), l.joinHalves(sums[2], sums[3]))
}

func vQsad(l *lifter, x, y, z ir.Value) ir.Value  { return l.quadDifferences(false, x, y, z) }
func vMqsad(l *lifter, x, y, z ir.Value) ir.Value { return l.quadDifferences(true, x, y, z) }

// quadDifferenceWords is v_mqsad_u32_u8, the one operation with operands of four dwords.
func (l *lifter) quadDifferenceWords() {
	l.startVector(0, 0)
	x, y := l.read(isa.Src0), l.read(isa.Src1)
	var sums [4]ir.Value
	for i := range sums {
		sums[i] = l.total(l.word(isa.Src2, i), l.windowDifferences(true, x, y, uint32(i)))
	}
	for i, sum := range sums {
		l.writeWord(isa.Dst, i, sum)
	}
}

func vScreenPartition(l *lifter, x, _, _ ir.Value) ir.Value {
	row := l.Lookup(screenPartitions[:], l.FieldU(x, 4, 4))
	return l.AndK(l.Lo(l.Shr(row, l.ShlK(x, 2))), 0xf)
}

// screenPartitions has the 256 results of v_screen_partition_4se_b32, four bits each, from the low end.
var screenPartitions = [...]uint64{
	0xfffffff7fff5f731, 0xffffffbfffafe62f, 0xfffffdfff5ffc4fd, 0xffffefffafff8fb9,
	0xfffefff6fdc4ffff, 0xffdff99fb98fffff, 0xfbfff9ff31f7ffff, 0x7fff6ff62fe6ffff,
	0xfffafb32fffffffb, 0xff5fd91fffffff7f, 0xfaffc8fefffffeff, 0x5fff4f76ffffdfff,
	0xfec8fffffffdfff9, 0x764fffffffeff66f, 0x32fbfffff7fff6ff, 0x1fd9ffffbfff9ff9,
}
