package ir

import "math/bits"

func signed(x uint64, t Type) int64 {
	if t.Bits() == I32 {
		return int64(int32(x))
	}
	return int64(x)
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// evaluate computes an integer operation on constants of type t. The caller cuts the result to size.
func evaluate(in *Inst, t Type, x, y uint64) (result uint64, ok bool) {
	count := y & uint64(t.Width()-1)
	switch in.Op {
	case And:
		return x & y, true
	case Or:
		return x | y, true
	case Xor:
		return x ^ y, true
	case Not:
		return ^x, true
	case Add:
		return x + y, true
	case Sub:
		return x - y, true
	case Mul:
		return x * y, true
	case MulHiU:
		return x * y >> 32, true
	case MulHiS:
		return uint64(signed(x, t) * signed(y, t) >> 32), true
	case UDiv:
		return x / max(y, 1), y != 0
	case URem:
		return x % max(y, 1), y != 0
	case Shl:
		return x << count, true
	case Shr:
		return x >> count, true
	case Sar:
		return uint64(signed(x, t) >> count), true
	case UMin:
		return min(x, y), true
	case UMax:
		return max(x, y), true
	case SMin:
		return uint64(min(signed(x, t), signed(y, t))), true
	case SMax:
		return uint64(max(signed(x, t), signed(y, t))), true
	case FieldU:
		offset, width := in.Field()
		return x >> offset & (1<<width - 1), true
	case FieldS:
		offset, width := in.Field()
		return uint64(int64(x) << (64 - offset - width) >> (64 - width)), true
	case BitCount:
		return uint64(bits.OnesCount64(x)), true
	case BitReverse:
		return uint64(bits.Reverse32(uint32(x))), true
	case FindLSB:
		return uint64(bits.Len64(x&-x) - 1), true
	case FindMSB:
		return uint64(bits.Len64(x) - 1), true
	case Eq:
		return truth(x == y), true
	case ULt:
		return truth(x < y), true
	case SLt:
		return truth(signed(x, t) < signed(y, t)), true
	case Pack:
		return x | y<<32, true
	case Lo:
		return x, true
	case Hi:
		return x >> 32, true
	}
	return 0, false
}
