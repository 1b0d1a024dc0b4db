package ir

import (
	"math/bits"
	"slices"
)

// Make returns a value for an operation on up to four operands: a simpler
// equal one, an existing one, or a new one. A Predicated operation that can
// never happen gives zero, or None if it has no result.
func (f *Func) Make(op Op, t Type, imm uint32, args ...Value) Value {
	in := Inst{Op: op, Type: t, Imm: imm}
	copy(in.Args[:], args)
	return f.make(&in)
}

func (f *Func) make(in *Inst) Value {
	traits := traits[in.Op]
	if traits&Commutative != 0 {
		f.order(in)
	}
	if traits&Predicated != 0 && in.Args[0] == False {
		return f.ZeroOf(in.Type)
	}
	if v := f.fold(in); v != None {
		return v
	}
	if traits&Pinned != 0 {
		return f.add(in, in.Args[:])
	}
	slot := f.find(in)
	if *slot != None {
		return *slot
	}
	v := f.add(in, in.Args[:])
	if out := &f.Insts[v]; out.Op != Undef && out.Op != Const && out.Type.Bits() == out.Type && out.Type < Vec2 &&
		(out.Max == 0 || out.Align >= uint8(bits.Len64(out.Max))) {
		// Its bounds leave it one value.
		f.Insts = f.Insts[:v]
		return f.Const(in.Type, 0)
	}
	*slot = v
	if f.used++; 2*f.used > len(f.table) {
		f.grow()
	}
	return v
}

// repeat is make for a floating value that is known not to fold, and whose facts are already in in.
func (f *Func) repeat(in *Inst) Value {
	slot := f.find(in)
	if *slot == None {
		*slot = f.Next()
		out := f.push(in)
		out.Varying, out.Align, out.Block, out.Max = in.Varying, in.Align, in.Block, in.Max
		if f.used++; 2*f.used > len(f.table) {
			f.grow()
			return f.Next() - 1
		}
	}
	return *slot
}

// MakeListed returns a new pinned value of a Listed operation.
func (f *Func) MakeListed(op Op, t Type, imm uint32, args []Value) Value {
	if op.Is(Predicated) && args[0] == False {
		return f.ZeroOf(t)
	}
	in := Inst{Op: op, Type: t, Imm: imm, Args: [4]Value{Value(len(f.lists)), Value(len(args))}}
	f.lists = append(f.lists, args...)
	return f.add(&in, args)
}

// order puts a constant last. Booleans otherwise keep their order, so that a guard stays first.
func (f *Func) order(in *Inst) {
	x, y := in.Args[0], in.Args[1]
	xConst, yConst := f.Op(x) == Const, f.Op(y) == Const
	logic := in.Type == Bool && (in.Op == And || in.Op == Or)
	if xConst && !yConst || xConst == yConst && x > y && !logic {
		in.Args[0], in.Args[1] = y, x
	}
}

// push appends a value with the operation and operands of in. It copies field by
// field, since the caller has just written them so, and a wider read would stall.
func (f *Func) push(in *Inst) *Inst {
	n := len(f.Insts)
	if n == cap(f.Insts) {
		f.Insts = slices.Grow(f.Insts, n/2+1)
	}
	f.Insts = f.Insts[:n+1]
	out := &f.Insts[n]
	out.Op, out.Type, out.Imm, out.Site = in.Op, in.Type, in.Imm, f.Site
	out.Args[0], out.Args[1], out.Args[2], out.Args[3] = in.Args[0], in.Args[1], in.Args[2], in.Args[3]
	return out
}

func (f *Func) add(in *Inst, args []Value) Value {
	block, varying := BlockID(0), false
	for _, a := range args {
		arg := &f.Insts[a]
		block, varying = max(block, arg.Block), varying || arg.Varying
	}
	if in.Op.Is(Pinned) {
		block = f.open
	}
	out := f.push(in)
	out.Block = block
	f.derive(out, args, varying)
	return Value(len(f.Insts) - 1)
}

func hash(in *Inst) uint32 {
	h := uint64(in.Op) | uint64(in.Type)<<8 | uint64(in.Imm)<<16
	h = (h ^ uint64(in.Args[0])<<40) * 0x9e3779b97f4a7c15
	h = (h ^ uint64(in.Args[1]) ^ uint64(in.Args[2])<<21 ^ uint64(in.Args[3])<<42) * 0xff51afd7ed558ccd
	if in.Op == Const {
		h = (h ^ in.Max ^ in.Max>>29) * 0xc4ceb9fe1a85ec53
	}
	return uint32(h >> 32)
}

// find returns the table entry that holds in, or the empty one where it belongs.
func (f *Func) find(in *Inst) *Value {
	mask := uint32(len(f.table) - 1)
	a, b, c, d := in.Args[0], in.Args[1], in.Args[2], in.Args[3]
	latest := max(a, b, c, d)
	for i := hash(in) & mask; ; i = (i + 1) & mask {
		slot := &f.table[i]
		if *slot == None {
			return slot
		}
		if *slot <= latest {
			continue // a value follows its operands
		}
		old := &f.Insts[*slot]
		if old.Args[0] == a && old.Args[1] == b && old.Op == in.Op && old.Args[2] == c && old.Args[3] == d &&
			old.Type == in.Type && old.Imm == in.Imm && (in.Op != Const || old.Max == in.Max) {
			return slot
		}
	}
}

func (f *Func) grow() {
	f.table = Cleared(f.table, 4*len(f.table))
	for v := False; v < f.Next(); v++ {
		if in := &f.Insts[v]; !in.Op.Is(Pinned) {
			*f.find(in) = v
		}
	}
}

// Const returns the constant with the given bits, cut to the type. Its type is t.Bits().
func (f *Func) Const(t Type, value uint64) Value {
	in := Inst{Op: Const, Type: t.Bits(), Max: value & t.Ones(), Site: f.Site}
	in.Align = uint8(bits.TrailingZeros64(in.Max))
	return f.repeat(&in)
}

// U32 returns a 32-bit constant.
func (f *Func) U32(value uint32) Value { return f.Const(I32, uint64(value)) }

// U64 returns a 64-bit constant.
func (f *Func) U64(value uint64) Value { return f.Const(I64, value) }

// Truth returns True or False.
func Truth(b bool) Value {
	if b {
		return True
	}
	return False
}

// ZeroOf returns the zero of any type, and None for Void.
func (f *Func) ZeroOf(t Type) Value {
	switch {
	case t == Void:
		return None
	case t >= Vec2:
		zeros := [4]Value{Zero, Zero, Zero, Zero}
		return f.Make(Vector, t, 0, zeros[:t.Len()]...)
	}
	return f.Const(t, 0)
}

// Undef returns a value whose bits do not matter.
func (f *Func) Undef(t Type) Value {
	if t == Void {
		return None
	}
	return f.Make(Undef, t.Bits(), 0)
}

// Phi returns the value that is args[i] after the edge from the open block's
// predecessor i. It makes no phi where one value serves.
func (f *Func) Phi(args []Value) Value {
	same := f.Stable(args[0], f.open)
	for _, a := range args[1:] {
		same = same && a == args[0]
	}
	if same {
		return args[0]
	}
	v := f.MakeListed(Phi, f.Type(args[0]).Bits(), 0, args)
	f.Blocks[f.open].Body = v + 1
	return v
}

// LoopPhi returns a phi of the open block, a loop header, whose operands on
// the back edges are to be set later through [Func.Args].
func (f *Func) LoopPhi(entry Value, varying bool) Value {
	t, n := f.Type(entry).Bits(), len(f.Blocks[f.open].Preds)
	v := f.Next()
	f.Insts = append(f.Insts, Inst{
		Op: Phi, Type: t, Varying: varying || f.Divergent, Max: t.Ones(), Block: f.open, Site: f.Site,
		Args: [4]Value{Value(len(f.lists)), Value(n)},
	})
	f.lists = append(f.lists, entry)
	for range n - 1 {
		f.lists = append(f.lists, v)
	}
	f.Blocks[f.open].Body = v + 1
	return v
}
