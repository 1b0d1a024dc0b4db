package ir

import "math/bits"

// The folder runs whenever a value is made. Each rule is noted as "pattern => result", in which k and j
// are constants. A rule may also rest on what is known of an operand: its greatest value and its alignment.
// The constant of a commutative operation is always its second operand.

// fold returns a simpler value equal to in, or None. It may put in into a
// canonical form. A rule returns an operand only if that has all the result's bits.
func (f *Func) fold(in *Inst) Value {
	x, y := in.Args[0], in.Args[1]
	if in.Op >= And && in.Op <= Hi && f.Op(x) == Const && (y == None || f.Op(y) == Const) {
		if bits, ok := evaluate(in, f.Type(x), f.Insts[x].Max, f.Insts[y].Max); ok {
			return f.Const(in.Type, bits)
		}
	}
	switch in.Op {
	case Select, Masked:
		return f.foldSelect(in)
	case Call:
		return f.foldCall(in)
	case And, Or, Xor:
		return f.foldLogic(in.Op, in.Type, x, y)
	case Not:
		if f.Op(x) == Not { // ^^x => x
			return f.Arg(x, 0)
		}
	case Add, Sub, Mul, UDiv, URem:
		return f.foldArithmetic(in.Op, x, y)
	case Shl, Shr, Sar:
		return f.foldShift(in)
	case UMin, UMax, SMin, SMax:
		return f.foldExtreme(in.Op, x, y)
	case FieldU, FieldS:
		return f.foldField(in)
	case Eq, ULt, SLt:
		return f.foldCompare(in.Op, x, y)
	case Pack:
		return f.foldPack(x, y)
	case Lo, Hi:
		return f.foldHalf(in.Op, x)
	case Vector:
		return f.foldVector(in)
	case Interp2:
		return f.foldInterpolation(in)
	case Word, Component:
		if f.Op(x) == Vector { // word i of vector(a, b, ...) => the one at i
			return f.Arg(x, int(in.Imm))
		}
		if f.Op(x) == Undef {
			return f.Undef(I32)
		}
	case Ballot, LaneBit, Any, ReadLane, ReadFirst, Shuffle, QuadAny, SubgroupAny, SubgroupShuffle, QuadBroadcast, QuadSwap:
		return f.foldLanes(in)
	default:
		if in.Op.IsFloat() {
			return f.foldFloat(in)
		}
	}
	return None
}

func (f *Func) foldSelect(in *Inst) Value {
	c, x, y := in.Args[0], in.Args[1], in.Args[2]
	switch {
	case c == True || x == y || f.Op(y) == Undef: // true ? x : y, c ? x : x, c ? x : undef => x
		return x
	case c == False || f.Op(x) == Undef: // false ? x : y, c ? undef : y => y
		return y
	case in.Type == Bool && x == True: // c ? true : y => c | y
		return f.Or(c, y)
	case in.Type == Bool && x == False: // c ? false : y => ^c & y
		return f.And(f.Not(c), y)
	case in.Type == Bool && y == False: // c ? x : false => c & x
		return f.And(c, x)
	case in.Type == Bool && y == True: // c ? x : true => ^c | x
		return f.Or(f.Not(c), x)
	case f.Op(c) == Not && in.Op == Select: // ^c ? x : y => c ? y : x
		return f.Select(f.Arg(c, 0), y, x)
	case f.chooses(x, c): // c ? (c ? a : b) : y => c ? a : y
		return f.Make(in.Op, in.Type, 0, c, f.Arg(x, 1), y)
	case f.chooses(y, c): // c ? x : (c ? a : b) => c ? x : b
		return f.Make(in.Op, in.Type, 0, c, x, f.Arg(y, 2))
	}
	return None
}

// chooses reports whether v is a choice on the condition c.
func (f *Func) chooses(v, c Value) bool {
	in := &f.Insts[v]
	return (in.Op == Select || in.Op == Masked) && in.Args[0] == c
}

// has reports whether v is op of x and something.
func (f *Func) has(v Value, op Op, x Value) bool {
	in := &f.Insts[v]
	return in.Op == op && (in.Args[0] == x || in.Args[1] == x)
}

// other returns the operand of the binary v that is not x.
func (f *Func) other(v, x Value) Value {
	if f.Arg(v, 0) == x {
		return f.Arg(v, 1)
	}
	return f.Arg(v, 0)
}

// withConstant splits v into x op k.
func (f *Func) withConstant(v Value, op Op) (x Value, k uint64, ok bool) {
	if f.Op(v) != op {
		return None, 0, false
	}
	k, ok = f.Constant(f.Arg(v, 1))
	return f.Arg(v, 0), k, ok
}

var dual = [...]Op{And: Or, Or: And}

func (f *Func) foldLogic(op Op, t Type, x, y Value) Value {
	if k, ok := f.Constant(y); ok {
		return f.foldLogicConstant(op, t, x, k)
	}
	opposite := f.has(x, Not, y) || f.has(y, Not, x)
	switch {
	case opposite && op == And, x == y && op == Xor: // x & ^x, x ^ x => 0
		return f.Const(t, 0)
	case opposite: // x | ^x, x ^ ^x => all ones
		return f.Const(t, t.Ones())
	case op == Xor && f.has(x, Xor, y): // (a ^ y) ^ y => a
		return f.other(x, y)
	case op == Xor && f.has(y, Xor, x): // x ^ (x ^ a) => a
		return f.other(y, x)
	case op == Xor && t == Bool && f.has(y, And, x): // x ^ (x & a) => x & ^a, as in the else side of a masked if
		return f.And(x, f.Not(f.other(y, x)))
	case op == Xor:
		return None
	case x == y, f.has(x, op, y), f.has(y, dual[op], x): // x & x => x; (a & y) & y => a & y; x & (x | a) => x; and so for |
		return x
	case f.has(y, op, x), f.has(x, dual[op], y): // the same, with the sides swapped
		return y
	}
	return None
}

func (f *Func) foldLogicConstant(op Op, t Type, x Value, k uint64) Value {
	// possible has the bits that can be set in x.
	possible := smear(f.Insts[x].Max)
	if align := f.Insts[x].Align; align < 64 {
		possible &^= 1<<align - 1
	}
	switch {
	case op == And && possible&k == 0: // x & k => 0, if x has no bit of k
		return f.Const(t, 0)
	case op == And && possible&^k == 0, op != And && k == 0: // x & k => x, if x has only bits of k; x | 0, x ^ 0 => x
		return x
	case op == Or && possible&^k == 0: // x | k => k, if x has only bits of k
		return f.Const(t, k)
	case op == Xor && k == t.Ones(): // x ^ all ones => ^x
		return f.Not(x)
	}
	if inner, j, ok := f.withConstant(x, op); ok { // (a op j) op k => a op (j op k)
		both, _ := evaluate(&Inst{Op: op}, t, j, k)
		return f.Binary(op, inner, f.Const(t, both))
	}
	if op != And {
		return None
	}
	if f.Op(x) == Or {
		// (a | b) & k => b & k, if a has no bit of k
		for i := range 2 {
			side := &f.Insts[f.Arg(x, i)]
			if side.Op == Const && side.Max&k == 0 || smear(side.Max)&k == 0 || int(side.Align) >= bits.Len64(k) {
				return f.AndK(f.Arg(x, 1-i), k)
			}
		}
	}
	if in := &f.Insts[x]; in.Op == FieldS && k&(k+1) == 0 { // field_s(a) & low bits of the field => field_u(a)
		if offset, width := in.Field(); uint32(bits.Len64(k)) <= width {
			return f.FieldU(in.Args[0], offset, uint32(bits.Len64(k)))
		}
	}
	return None
}

func (f *Func) foldArithmetic(op Op, x, y Value) Value {
	k, constant := f.Constant(y)
	if !constant {
		switch {
		case op == Sub && x == y: // x - x => 0
			return f.Like(x, 0)
		case op == Add && f.Op(x) == Sub && f.Arg(x, 1) == y: // (a - y) + y => a
			return f.Arg(x, 0)
		case op == Add && f.Op(y) == Sub && f.Arg(y, 1) == x: // x + (a - x) => a
			return f.Arg(y, 0)
		case op == Sub && f.has(x, Add, y): // (a + y) - y => a
			return f.other(x, y)
		}
		return None
	}
	power := k != 0 && k&(k-1) == 0
	switch {
	case op == Add && k == 0: // x + 0 => x
		return x
	case op == Add: // (a + j) + k => a + (j + k)
		if inner, j, ok := f.withConstant(x, Add); ok {
			return f.AddK(inner, int64(j+k))
		}
	case op == Sub: // x - k => x + -k
		return f.AddK(x, -int64(k))
	case op == Mul && power: // x × 2^n => x << n
		return f.ShlK(x, uint32(bits.TrailingZeros64(k)))
	case op == UDiv && power: // x / 2^n => x >> n
		return f.ShrK(x, uint32(bits.TrailingZeros64(k)))
	case op == URem && power: // x % 2^n => x & (2^n - 1)
		return f.AndK(x, k-1)
	case op == URem && f.Insts[x].Max < k: // x % k => x, if x < k
		return x
	}
	return None
}

func (f *Func) foldExtreme(op Op, x, y Value) Value {
	switch k, constant := f.Constant(y); {
	case x == y: // min(x, x) => x
	case constant && op == UMin && f.Insts[x].Max <= k: // umin(x, k) => x, if x <= k
	case constant && op == UMax && k == 0: // umax(x, 0) => x
	default:
		return None
	}
	return x
}

func (f *Func) foldShift(in *Inst) Value {
	x, n, last := in.Args[0], in.Args[1], uint64(in.Type.Width()-1)
	if in.Op == Sar && f.Insts[x].Max <= in.Type.Ones()>>1 { // sar => shr, if the sign is clear
		return f.Shr(x, n)
	}
	k, constant := f.Constant(n)
	switch {
	case !constant:
		return None
	case k > last: // x << k => x << (k % width)
		return f.Binary(in.Op, x, f.U32(uint32(k&last)))
	case k == 0: // x << 0 => x
		return x
	case in.Type == I64 && k >= 32 && in.Op == Shl: // x << k => pack(0, lo(x) << (k - 32))
		return f.Pack(Zero, f.ShlK(f.Lo(x), uint32(k-32)))
	case in.Type == I64 && k >= 32 && in.Op == Shr: // x >> k => pack(hi(x) >> (k - 32), 0)
		return f.ZExt(f.ShrK(f.Hi(x), uint32(k-32)))
	}
	if inner, j, ok := f.withConstant(x, in.Op); ok && j+k <= last { // (a << j) << k => a << (j + k)
		return f.Binary(in.Op, inner, f.U32(uint32(j+k)))
	}
	if in.Op == Shr {
		return f.foldShiftRight(x, uint32(k))
	}
	return None
}

// foldShiftRight mostly undoes the scaling of byte addresses, which lets a driver see their strides.
func (f *Func) foldShiftRight(x Value, k uint32) Value {
	in, ones := f.Insts[x], f.Type(x).Bits().Ones()
	if inner, j, ok := f.withConstant(x, Shl); ok && j == uint64(k) { // (a << k) >> k => a & low bits
		return f.AndK(inner, ones>>k)
	} else if ok && j > uint64(k) && f.Insts[inner].Max <= ones>>j { // (a << j) >> k => a << (j - k), if no bit is lost
		return f.ShlK(inner, uint32(j)-k)
	}
	if in.Op != Or && in.Op != Add {
		return None
	}
	p, q := f.Insts[in.Args[0]], f.Insts[in.Args[1]]
	scaled := func(term *Inst) bool { return term.Op == Const || term.Op == Shl && f.Op(term.Args[1]) == Const }
	switch {
	case in.Op == Or && p.Max>>k == 0: // (p | q) >> k => q >> k, if p < 2^k
		return f.ShrK(in.Args[1], k)
	case in.Op == Or && q.Max>>k == 0: // the same, with the sides swapped
		return f.ShrK(in.Args[0], k)
	case scaled(&p) && scaled(&q) && uint32(min(p.Align, q.Align)) >= k && p.Max <= ones-q.Max: // (p + q) >> k => p>>k + q>>k
		return f.Binary(in.Op, f.ShrK(in.Args[0], k), f.ShrK(in.Args[1], k))
	}
	return None
}

func (f *Func) foldField(in *Inst) Value {
	x := in.Args[0]
	offset, width := in.Field()
	for i := 0; i < 2 && f.Op(x) == Or; i++ {
		// field(a | b) => field(b), if a has no bit in the field
		if part := f.At(f.Arg(x, i)); part.Max>>offset == 0 || uint32(part.Align) >= offset+width {
			return f.Make(in.Op, I32, in.Imm, f.Arg(x, 1-i))
		}
	}
	above := f.Insts[x].Max >> offset
	switch {
	case above>>(width-1) == 0, in.Op == FieldU && above>>width == 0: // field(x) => x >> offset, if nothing above it is set
		return f.ShrK(x, offset)
	case in.Op == FieldU && offset == 0: // a field at the bottom => x & low bits
		return f.AndK(x, 1<<width-1)
	case in.Op == FieldS && offset+width == 32: // a signed field at the top => sar(x, offset)
		return f.SarK(x, offset)
	}
	if inner, k, ok := f.withConstant(x, And); ok && ^k>>offset&(1<<width-1) == 0 { // field(a & k) => field(a), if k covers it
		return f.Make(in.Op, I32, in.Imm, inner)
	}
	return None
}

func (f *Func) foldCompare(op Op, x, y Value) Value {
	if x == y { // x == x => true; x < x => false
		return Truth(op == Eq)
	}
	half := f.Type(x).Bits().Ones() >> 1
	xMax, yMax := f.Insts[x].Max, f.Insts[y].Max
	yConst := f.Op(y) == Const
	switch {
	case op == SLt && xMax <= half && yMax <= half: // slt => ult, if both signs are clear
		return f.ULt(x, y)
	case op == ULt && yConst && xMax < yMax: // x < k => true, by the bounds
		return True
	case op == ULt && (yMax == 0 || f.Op(x) == Const && xMax >= yMax), op == Eq && yConst && xMax < yMax: // false, by the bounds
		return False
	case op == ULt && f.has(x, Add, y) && xMax < 2*half && xMax >= yMax && f.Insts[f.other(x, y)].Max <= 2*half-yMax:
		return False // a + y < y => false, if the sum cannot overflow
	case op == ULt && f.IsConst(x, 0): // 0 < y => y != 0
		return f.NonZero(y)
	case f.Op(x) == Pack && f.Op(y) == Pack && op != SLt && f.Arg(x, 1) == f.Arg(y, 1): // pack(a, h) < pack(b, h) => a < b
		return f.compare(op, f.Arg(x, 0), f.Arg(y, 0))
	}
	// (c ? j : l) < k => c ? j < k : l < k
	if in := f.Insts[x]; yConst && in.Op == Select && f.Op(in.Args[1]) == Const && f.Op(in.Args[2]) == Const {
		return f.Select(in.Args[0], f.compare(op, in.Args[1], y), f.compare(op, in.Args[2], y))
	}
	return None
}

// foldVector is vector(word 0 of a, word 1 of a, ...) => a.
func (f *Func) foldVector(in *Inst) Value {
	whole := f.Arg(in.Args[0], 0)
	for i, word := range in.Args[:in.Type.Len()] {
		if w := &f.Insts[word]; w.Op != Word || w.Args[0] != whole || w.Imm != uint32(i) {
			return None
		}
	}
	if f.Type(whole) != in.Type {
		return None
	}
	return whole
}
