package ir

import "math/big"

// meaning computes an integer operation on whole numbers, and so shares no shift, sign or overflow with the folder.
func meaning(in *Inst, operand Type, first, second uint64) uint64 {
	width := uint(operand.Width())
	power := func(n uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), n) }
	withSign := func(v *big.Int, bits uint) *big.Int {
		if bits > 0 && v.Bit(int(bits-1)) == 1 {
			return new(big.Int).Sub(v, power(bits))
		}
		return v
	}
	pick := func(holds bool, a, b *big.Int) *big.Int { return map[bool]*big.Int{true: a, false: b}[holds] }
	x, y, z := new(big.Int).SetUint64(first), new(big.Int).SetUint64(second), new(big.Int)
	sx, sy, scale, one, zero := withSign(x, width), withSign(y, width), power(uint(second)%width), big.NewInt(1), new(big.Int)
	switch in.Op {
	case And:
		z.And(x, y)
	case Or:
		z.Or(x, y)
	case Xor:
		z.Xor(x, y)
	case Not:
		z.Not(x)
	case Add:
		z.Add(x, y)
	case Sub:
		z.Sub(x, y)
	case Mul:
		z.Mul(x, y)
	case MulHiU:
		z.Div(z.Mul(x, y), power(32))
	case MulHiS:
		z.Div(z.Mul(sx, sy), power(32))
	case UDiv:
		z.Div(x, y)
	case URem:
		z.Mod(x, y)
	case Shl:
		z.Mul(x, scale)
	case Shr:
		z.Div(x, scale)
	case Sar:
		z.Div(sx, scale)
	case UMin, UMax:
		z = pick(x.Cmp(y) < 0 == (in.Op == UMin), x, y)
	case SMin, SMax:
		z = pick(sx.Cmp(sy) < 0 == (in.Op == SMin), x, y)
	case FieldU, FieldS:
		offset, bits := in.Field()
		z.Mod(z.Div(x, power(uint(offset))), power(uint(bits)))
		z = pick(in.Op == FieldS, withSign(z, uint(bits)), z)
	case BitCount, BitReverse, FindLSB, FindMSB:
		z = ofEachBit(in.Op, x)
	case Eq:
		z = pick(x.Cmp(y) == 0, one, zero)
	case ULt:
		z = pick(x.Cmp(y) < 0, one, zero)
	case SLt:
		z = pick(sx.Cmp(sy) < 0, one, zero)
	case Pack:
		z.Add(x, z.Mul(y, power(32)))
	case Lo:
		z = x
	case Hi:
		z.Div(x, power(32))
	}
	return new(big.Int).And(z, new(big.Int).SetUint64(in.Type.Ones())).Uint64()
}

func ofEachBit(op Op, x *big.Int) *big.Int {
	results := map[Op]int64{FindLSB: -1, FindMSB: -1}
	for i := range 32 {
		if x.Bit(i) == 0 {
			continue
		}
		results[BitCount]++
		results[BitReverse] += 1 << (31 - i)
		if results[FindMSB] = int64(i); results[BitCount] == 1 {
			results[FindLSB] = int64(i)
		}
	}
	return big.NewInt(results[op])
}
