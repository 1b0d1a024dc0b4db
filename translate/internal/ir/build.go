package ir

// The methods here are short ways to call Make. The result of an integer
// operation is as wide as its first operand.

// Binary applies an integer or boolean operation to two operands.
func (f *Func) Binary(op Op, x, y Value) Value {
	return f.make(&Inst{Op: op, Type: f.Type(x).Bits(), Args: [4]Value{x, y}})
}

// Unary applies an integer or boolean operation to one operand.
func (f *Func) Unary(op Op, x Value) Value { return f.Binary(op, x, None) }

// Like returns a constant as wide as x.
func (f *Func) Like(x Value, bits uint64) Value { return f.Const(f.Type(x).Bits(), bits) }

// And returns x & y. If they are booleans and one guards the other, it goes first.
func (f *Func) And(x, y Value) Value { return f.Binary(And, x, y) }

// Or returns x | y.
func (f *Func) Or(x, y Value) Value { return f.Binary(Or, x, y) }

// Xor returns x ^ y.
func (f *Func) Xor(x, y Value) Value { return f.Binary(Xor, x, y) }

// Not returns the complement of x.
func (f *Func) Not(x Value) Value { return f.Unary(Not, x) }

// Add returns x + y.
func (f *Func) Add(x, y Value) Value { return f.Binary(Add, x, y) }

// Sub returns x - y.
func (f *Func) Sub(x, y Value) Value { return f.Binary(Sub, x, y) }

// Mul returns the low half of x × y.
func (f *Func) Mul(x, y Value) Value { return f.Binary(Mul, x, y) }

// Shl returns x << (n mod the width).
func (f *Func) Shl(x, n Value) Value { return f.Binary(Shl, x, n) }

// Shr returns x >> (n mod the width), with zeros coming in.
func (f *Func) Shr(x, n Value) Value { return f.Binary(Shr, x, n) }

// Sar returns x >> (n mod the width), with the sign coming in.
func (f *Func) Sar(x, n Value) Value { return f.Binary(Sar, x, n) }

// AndK returns x & k.
func (f *Func) AndK(x Value, k uint64) Value { return f.And(x, f.Like(x, k)) }

// OrK returns x | k.
func (f *Func) OrK(x Value, k uint64) Value { return f.Or(x, f.Like(x, k)) }

// XorK returns x ^ k.
func (f *Func) XorK(x Value, k uint64) Value { return f.Xor(x, f.Like(x, k)) }

// AddK returns x + k.
func (f *Func) AddK(x Value, k int64) Value { return f.Add(x, f.Like(x, uint64(k))) }

// MulK returns x × k.
func (f *Func) MulK(x Value, k uint32) Value { return f.Mul(x, f.Like(x, uint64(k))) }

// ShlK returns x << k.
func (f *Func) ShlK(x Value, k uint32) Value { return f.Shl(x, f.U32(k)) }

// ShrK returns x >> k, with zeros coming in.
func (f *Func) ShrK(x Value, k uint32) Value { return f.Shr(x, f.U32(k)) }

// SarK returns x >> k, with the sign coming in.
func (f *Func) SarK(x Value, k uint32) Value { return f.Sar(x, f.U32(k)) }

// FieldU returns width bits of the 32-bit x from offset on. The field must lie within x.
func (f *Func) FieldU(x Value, offset, width uint32) Value { return f.field(FieldU, x, offset, width) }

// FieldS is FieldU with the sign extended.
func (f *Func) FieldS(x Value, offset, width uint32) Value { return f.field(FieldS, x, offset, width) }

func (f *Func) field(op Op, x Value, offset, width uint32) Value {
	if width == 0 {
		return Zero // it has no sign to extend either
	}
	return f.Make(op, I32, offset|width<<8, x)
}

// Field returns the offset and width of a FieldU or FieldS.
func (in *Inst) Field() (offset, width uint32) { return in.Imm & 0xff, in.Imm >> 8 }

func (f *Func) compare(op Op, x, y Value) Value {
	return f.make(&Inst{Op: op, Type: Bool, Args: [4]Value{x, y}})
}

// Eq returns x == y.
func (f *Func) Eq(x, y Value) Value { return f.compare(Eq, x, y) }

// Ne returns x != y.
func (f *Func) Ne(x, y Value) Value { return f.Not(f.Eq(x, y)) }

// EqK returns x == k.
func (f *Func) EqK(x Value, k uint64) Value { return f.Eq(x, f.Like(x, k)) }

// NonZero returns x != 0.
func (f *Func) NonZero(x Value) Value { return f.Not(f.EqK(x, 0)) }

// ULt returns x < y, unsigned.
func (f *Func) ULt(x, y Value) Value { return f.compare(ULt, x, y) }

// ULe returns x <= y, unsigned.
func (f *Func) ULe(x, y Value) Value { return f.Not(f.ULt(y, x)) }

// SLt returns x < y, signed.
func (f *Func) SLt(x, y Value) Value { return f.compare(SLt, x, y) }

// SLe returns x <= y, signed.
func (f *Func) SLe(x, y Value) Value { return f.Not(f.SLt(y, x)) }

// Select returns x if c holds, else y.
func (f *Func) Select(c, x, y Value) Value {
	return f.make(&Inst{Op: Select, Type: f.Type(x).Bits(), Args: [4]Value{c, x, y}})
}

// Bit returns 1 if c holds, else 0, in 32 bits.
func (f *Func) Bit(c Value) Value { return f.Select(c, f.U32(1), Zero) }

// Carry returns whether x + y overflows as unsigned numbers. A 64-bit sum whose
// high word is Add(Add(xHigh, yHigh), Bit(Carry(xLow, yLow))) is fused by Pack.
func (f *Func) Carry(x, y Value) Value {
	if f.Op(x) == Const {
		x, y = y, x
	}
	return f.ULt(f.Add(x, y), x)
}

// Pack joins two words.
func (f *Func) Pack(lo, hi Value) Value {
	return f.make(&Inst{Op: Pack, Type: I64, Args: [4]Value{lo, hi}})
}

// Lo returns the low word of a 64-bit value.
func (f *Func) Lo(x Value) Value { return f.make(&Inst{Op: Lo, Type: I32, Args: [4]Value{x}}) }

// Hi returns the high word of a 64-bit value.
func (f *Func) Hi(x Value) Value { return f.make(&Inst{Op: Hi, Type: I32, Args: [4]Value{x}}) }

// ZExt widens a word with zeros.
func (f *Func) ZExt(x Value) Value { return f.Pack(x, Zero) }

// SExt widens a word with its sign.
func (f *Func) SExt(x Value) Value { return f.Pack(x, f.SarK(x, 31)) }

// Vector returns one word as it is, and two to four as a vector.
func (f *Func) Vector(words ...Value) Value {
	if len(words) == 1 {
		return words[0]
	}
	return f.Make(Vector, Words(len(words)), 0, words...)
}

// Word returns word i of a vector, or the single word that x is.
func (f *Func) Word(x Value, i int) Value {
	if f.Type(x) < Vec2 {
		return x
	}
	return f.Make(Word, I32, uint32(i), x)
}

// Param returns a word from the host.
func (f *Func) Param(p Parameter) Value { return f.Make(Param, I32, uint32(p)) }

// Param64 returns the address in words 0 and 1 of a source.
func (f *Func) Param64(source Parameter) Value { return f.Pack(f.Param(source), f.Param(source+1)) }

// Bounded returns a leaf that is known not to exceed limit.
func (f *Func) Bounded(op Op, imm, limit uint32) Value {
	return f.Make(op, I32, imm, f.U32(limit))
}

// Lookup returns an entry of a table, and zero past its end.
func (f *Func) Lookup(table []uint64, index Value) Value {
	v := f.U64(0)
	for i, entry := range table {
		v = f.Select(f.EqK(index, uint64(i)), f.U64(entry), v)
	}
	return v
}

// SplitOffset splits an address into a value and a constant that is added to it.
func (f *Func) SplitOffset(address Value) (root Value, offset uint64) {
	if in := f.At(address); in.Op == Add && f.Op(in.Args[1]) == Const {
		return in.Args[0], f.At(in.Args[1]).Max
	}
	return address, 0
}
