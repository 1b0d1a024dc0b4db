package ir

import (
	"math/bits"
	"unsafe"

	"github.com/wavelift/wavelift/translate/internal/budget"
)

// Make returns a value for an operation on up to four operands: a simpler
// equal one, an existing one, or a new one. A Predicated operation that can
// never happen gives zero, or None if it has no result.
func (f *Func) Make(op Op, t Type, imm uint32, args ...Value) Value {
	in := Inst{Op: op, Type: t, Imm: imm}
	for i := 0; i != len(args); i++ { // so few are quicker to copy one by one
		in.Args[i] = args[i]
	}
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
		f.Pinned = append(f.Pinned, f.Next())
		return f.add(in)
	}
	found, owner := f.find(in)
	if found != None {
		return found
	}
	v := f.add(in)
	if out := &f.Insts[v]; out.Type <= I64 && (out.Max == 0 || out.Align >= uint8(bits.Len64(out.Max))) && out.Op != Undef {
		// Its bounds leave it one value.
		f.Insts = f.Insts[:v]
		return f.Const(in.Type, 0)
	}
	f.enter(v, owner)
	return v
}

// MakeListed returns a new pinned value of a Listed operation.
func (f *Func) MakeListed(op Op, t Type, imm uint32, args []Value) Value {
	if op.Is(Predicated) && args[0] == False {
		return f.ZeroOf(t)
	}
	in := Inst{Op: op, Type: t, Imm: imm, Args: [4]Value{Value(len(f.lists)), Value(len(args))}}
	f.reserveList(len(args))
	if f.lists = append(f.lists, args...); op != Phi {
		f.Pinned = append(f.Pinned, f.Next())
	}
	out := f.push(&in)
	out.Block = f.open
	f.derive(out, args, f.anyVaries(args))
	return f.Next() - 1
}

func (f *Func) anyVaries(values []Value) (varies bool) {
	for _, v := range values {
		varies = varies || f.Insts[v].Varying
	}
	return varies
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

// extend appends a value whose fields may hold anything.
func (f *Func) extend() *Inst {
	n := len(f.Insts)
	if n == cap(f.Insts) {
		f.grow()
	}
	f.Insts = f.Insts[:n+1]
	return &f.Insts[n]
}

const instBytes = int(unsafe.Sizeof(Inst{}))

func maxValues() int { return budget.Bytes / instBytes }

// grow makes room for more values, but for no more than the budget allows.
func (f *Func) grow() {
	n := len(f.Insts)
	budget.Check((n+1)*instBytes, f.Site)
	f.Insts = append(make([]Inst, 0, min(2*n+64, maxValues())), f.Insts...)
}

// reserveList checks that the lists have room for n more operands.
func (f *Func) reserveList(n int) {
	if size := len(f.lists) + n; size > cap(f.lists) {
		budget.Check(size*int(unsafe.Sizeof(None)), f.Site)
	}
}

// push appends a value with the operation and operands of in. It copies field by
// field, since the caller has just written them so, and a wider read would stall.
func (f *Func) push(in *Inst) *Inst {
	out := f.extend()
	out.Op, out.Type, out.Imm, out.Site, out.user, out.nextUser = in.Op, in.Type, in.Imm, f.Site, None, None
	out.Args[0], out.Args[1], out.Args[2], out.Args[3] = in.Args[0], in.Args[1], in.Args[2], in.Args[3]
	return out
}

// add appends a value whose operands are not in a list.
func (f *Func) add(in *Inst) Value {
	out, all := f.push(in), f.Insts
	a, b, c, d := &all[in.Args[0]], &all[in.Args[1]], &all[in.Args[2]], &all[in.Args[3]]
	if out.Block = max(a.Block, b.Block, c.Block, d.Block); in.Op.Is(Pinned) {
		out.Block = f.open
	}
	varying := truth(a.Varying)|truth(b.Varying)|truth(c.Varying)|truth(d.Varying) != 0
	if in.Op.IsFloat() {
		out.Varying, out.Align, out.Max = varying, 0, in.Type.Ones()
	} else {
		f.derive(out, out.Args[:], varying)
	}
	return Value(len(all) - 1)
}

// Const returns the constant with the given bits, cut to the type. Its type is t.Bits().
func (f *Func) Const(t Type, value uint64) Value {
	t, value = t.Bits(), value&t.Ones()
	slot := f.constantSlot(t, value)
	if *slot != None {
		return *slot
	}
	v := f.Next()
	*f.extend() = Inst{Op: Const, Type: t, Max: value, Align: uint8(bits.TrailingZeros64(value)), Site: f.Site}
	f.fill(slot, v)
	return v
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
	f.reserveList(n)
	*f.extend() = Inst{
		Op: Phi, Type: t, Varying: varying || f.Divergent, Max: t.Ones(), Block: f.open, Site: f.Site,
		Args: [4]Value{Value(len(f.lists)), Value(n)},
	}
	f.lists = append(f.lists, entry)
	for range n - 1 {
		f.lists = append(f.lists, v)
	}
	f.Blocks[f.open].Body = v + 1
	return v
}

// GroupInGrid returns the workgroup's id along an axis of the whole grid, of which the dispatch may be a part.
func (f *Func) GroupInGrid(axis uint32, inParts bool) Value {
	id := f.Make(GroupID, I32, axis)
	if inParts {
		return f.Add(id, f.Param(FirstGroup+Parameter(axis)))
	}
	return id
}
