package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// Integer arithmetic that the scalar and the vector unit share.

// storage returns the integer type that holds an operand.
func storage(t isa.Type) ir.Type {
	if t.Bits() == 64 {
		return ir.I64
	}
	return ir.I32
}

func isSigned(t isa.Type) bool { return t == isa.I16 || t == isa.I32 || t == isa.I64 || t == isa.I16x2 }

// withCarry applies Add or Sub with a carry or borrow in, and returns the one out.
func (l *lifter) withCarry(op ir.Op, x, y, in ir.Value) (v, out ir.Value) {
	v = l.Binary(op, x, y)
	if op == ir.Add {
		out = l.Carry(x, y)
	} else {
		out = l.ULt(x, y)
	}
	if in == ir.False {
		return v, out
	}
	wraps := l.EqK(v, 0)
	if op == ir.Add {
		wraps = l.EqK(v, ir.I32.Ones())
	}
	return l.Binary(op, v, l.Bit(in)), l.Or(out, l.And(in, wraps))
}

// overflows returns whether a signed Add or Sub does.
func (l *lifter) overflows(op ir.Op, x, y ir.Value) ir.Value {
	risk := l.notIf(op == ir.Add, l.Xor(x, y))
	return l.SLt(l.And(risk, l.Xor(x, l.Binary(op, x, y))), l.Like(x, 0))
}

// signedLimit returns the most negative number if x is negative, else the most positive.
func (l *lifter) signedLimit(x ir.Value) ir.Value {
	t := l.Type(x).Bits()
	return l.XorK(l.SarK(x, t.Width()-1), t.Ones()>>1)
}

// saturate limits v to an integer of the given number of bits.
func (l *lifter) saturate(v ir.Value, bits uint32, signed bool) ir.Value {
	if !signed {
		return l.Binary(ir.UMin, v, l.Like(v, 1<<bits-1))
	}
	top := uint64(1)<<(bits-1) - 1
	return l.Binary(ir.SMax, l.Binary(ir.SMin, v, l.Like(v, top)), l.Like(v, ^top))
}

// widen extends a word to 64 bits.
func (l *lifter) widen(x ir.Value, signed bool) ir.Value {
	if signed {
		return l.SExt(x)
	}
	return l.ZExt(x)
}

// field returns bits of a word, extended.
func (l *lifter) field(x ir.Value, offset, width uint32, signed bool) ir.Value {
	if signed {
		return l.FieldS(x, offset, width)
	}
	return l.FieldU(x, offset, width)
}

// joinHalves makes a word of the low halves of two.
func (l *lifter) joinHalves(lo, hi ir.Value) ir.Value {
	return l.Or(l.AndK(lo, 0xffff), l.ShlK(hi, 16))
}

func (l *lifter) fieldMask(t ir.Type, width, offset ir.Value) ir.Value {
	return l.Shl(l.AddK(l.Shl(l.Const(t, 1), width), -1), offset)
}

// extract returns a bit field, extended by shift, which is Shr or Sar. The
// offset is taken modulo the size of x, and the field ends where x does.
func (l *lifter) extract(shift ir.Op, x, offset, width ir.Value) ir.Value {
	size := l.Type(x).Width()
	offset = l.AndK(offset, uint64(size-1))
	room := l.Sub(l.U32(size), offset)
	o, knownOffset := l.Constant(offset)
	w, knownWidth := l.Constant(width)
	switch {
	case size == 32 && knownOffset && knownWidth:
		return l.field(x, uint32(o), uint32(min(w, 32-o)), shift == ir.Sar)
	case shift == ir.Shr && l.At(width).Max < uint64(size):
		return l.And(l.Shr(x, offset), l.fieldMask(l.Type(x).Bits(), width, ir.Zero))
	}
	width = l.Binary(ir.UMin, width, room)
	v := l.Binary(shift, l.Shl(x, l.Sub(room, width)), l.Sub(l.U32(size), width))
	return l.Select(l.EqK(width, 0), l.Like(x, 0), v)
}

// The searches give all ones if they find nothing.

func (l *lifter) lowestBit(x ir.Value) ir.Value {
	if l.Type(x).Bits() == ir.I32 {
		return l.Unary(ir.FindLSB, x)
	}
	return l.Binary(ir.UMin, l.Unary(ir.FindLSB, l.Lo(x)), l.OrK(l.Unary(ir.FindLSB, l.Hi(x)), 32))
}

func (l *lifter) leadingZeros(x ir.Value) ir.Value {
	return l.Select(l.EqK(x, 0), l.U32(1<<32-1), l.Sub(l.U32(l.Type(x).Width()-1), l.HighestBit(x)))
}

func (l *lifter) leadingSigns(x ir.Value) ir.Value {
	return l.leadingZeros(l.Xor(x, l.SarK(x, l.Type(x).Width()-1)))
}
