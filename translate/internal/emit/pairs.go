package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Unless the device is known to have shaderInt64, a 64-bit integer is a pair of words, as in the guest's
// registers. The words become a vector only for a phi, a call or a cast, and only an atomic needs the real type.

// pairState is how the module holds 64-bit integers.
type pairState struct {
	paired bool
	// pairs has the words of each value that has no ID of its own.
	pairs []pair
}

type pair struct{ lo, hi spirv.Value }

func (e *emitter) startPairs() {
	e.paired = !e.u.Device.Has(reflection.ShaderInt64) || e.u.Device.Quirks.Has(quirk.JoinedWords)
}

// isPairwise reports whether an integer operation or a select is written word by word.
func (e *emitter) isPairwise(v ir.Value, in *ir.Inst) bool {
	switch {
	case !e.paired:
		return false
	case in.Op == ir.Select || in.Op == ir.Masked:
		return e.defs[v].typ == ir.I64
	case in.Op == ir.Eq || in.Op == ir.ULt || in.Op == ir.SLt:
		return e.f.Type(in.Args[0]).Bits() == ir.I64
	}
	return in.Type == ir.I64 && in.Op >= ir.And && in.Op <= ir.Pack
}

// pairwise writes such an operation. It returns the result of a comparison, and otherwise keeps the words.
func (e *emitter) pairwise(v ir.Value, in *ir.Inst) spirv.Value {
	if in.Type == ir.Bool {
		return e.comparePairs(in.Op, e.pairOf(in.Args[0]), e.pairOf(in.Args[1]))
	}
	e.pairs[v] = e.pairResult(in)
	return 0
}

func (e *emitter) pairOf(v ir.Value) pair { return pair{e.half(v, 0), e.half(v, 1)} }

func (e *emitter) pairResult(in *ir.Inst) pair {
	switch in.Op {
	case ir.Pack:
		return pair{e.bits(in.Args[0]), e.bits(in.Args[1])}
	case ir.Select, ir.Masked:
		return e.selectPair(e.bits(in.Args[0]), e.pairOf(in.Args[1]), e.pairOf(in.Args[2]))
	}
	word, x := e.typeOf(ir.I32), e.pairOf(in.Args[0])
	switch in.Op {
	case ir.Not:
		return pair{e.Not(word, x.lo), e.Not(word, x.hi)}
	case ir.Shl, ir.Shr, ir.Sar:
		return e.shiftPair(in.Op, x, in.Args[1])
	}
	switch y := e.pairOf(in.Args[1]); in.Op {
	case ir.And, ir.Or, ir.Xor:
		return pair{e.ofWords(in.Op, x.lo, y.lo), e.ofWords(in.Op, x.hi, y.hi)}
	case ir.Add:
		return e.addPairs(x, y)
	case ir.Sub:
		difference := e.withCarry(ir.Sub, x.lo, y.lo)
		return pair{difference.lo, e.ofWords(ir.Sub, e.ofWords(ir.Sub, x.hi, y.hi), difference.hi)}
	case ir.Mul:
		product := e.extended(spirv.Builder.UMulExtended, x.lo, y.lo)
		crossed := e.ofWords(ir.Add, e.ofWords(ir.Mul, x.lo, y.hi), e.ofWords(ir.Mul, x.hi, y.lo))
		return pair{product.lo, e.ofWords(ir.Add, product.hi, crossed)}
	case ir.UMin:
		return e.selectPair(e.comparePairs(ir.ULt, x, y), x, y)
	case ir.UMax:
		return e.selectPair(e.comparePairs(ir.ULt, x, y), y, x)
	case ir.SMin:
		return e.selectPair(e.comparePairs(ir.SLt, x, y), x, y)
	case ir.SMax:
		return e.selectPair(e.comparePairs(ir.SLt, x, y), y, x)
	}
	panic("a 64-bit " + in.Op.String() + " reached the emitter")
}

func (e *emitter) addPairs(x, y pair) pair {
	sum := e.withCarry(ir.Add, x.lo, y.lo)
	return pair{sum.lo, e.ofWords(ir.Add, e.ofWords(ir.Add, x.hi, y.hi), sum.hi)}
}

// withCarry returns a sum and its carry, or a difference and its borrow.
func (e *emitter) withCarry(op ir.Op, x, y spirv.Value) pair {
	if !e.u.Device.Quirks.Has(quirk.JoinedWords) {
		return e.extended([...]binary{ir.Add: spirv.Builder.IAddCarry, ir.Sub: spirv.Builder.ISubBorrow}[op], x, y)
	}
	result := e.ofWords(op, x, y)
	if op == ir.Add {
		x, y = result, x
	}
	return pair{result, e.Select(e.typeOf(ir.I32), e.belowBySigns(x, y), e.ConstU32(1), e.bits(ir.Zero))}
}

// belowBySigns compares unsigned words in a way in which a driver sees no carry, and so no 64-bit sum.
func (e *emitter) belowBySigns(x, y spirv.Value) spirv.Value {
	sign := e.ConstU32(1 << 31)
	return e.SLessThan(e.typeOf(ir.Bool), e.ofWords(ir.Xor, x, sign), e.ofWords(ir.Xor, y, sign))
}

// ofWords applies a binary operation, unless a word of zeros or of ones leaves nothing to compute.
func (e *emitter) ofWords(op ir.Op, x, y spirv.Value) spirv.Value {
	zero := e.bits(ir.Zero)
	if x == zero && op.Is(ir.Commutative) {
		x, y = y, x
	}
	switch {
	case y == zero && (op == ir.And || op == ir.Mul):
		return zero
	case y == zero, op == ir.And && y == e.ConstU32(^uint32(0)):
		return x
	}
	return binaries[op](*e.Builder, e.typeOf(ir.I32), x, y)
}

// extended applies an operation whose result is a word and a carry or a high word.
func (e *emitter) extended(op binary, x, y spirv.Value) pair {
	both, word := op(*e.Builder, e.wordPair(), x, y), e.typeOf(ir.I32)
	return pair{e.CompositeExtract(word, both, 0), e.CompositeExtract(word, both, 1)}
}

func (e *emitter) selectPair(condition spirv.Value, x, y pair) pair {
	word := e.typeOf(ir.I32)
	return pair{e.Select(word, condition, x.lo, y.lo), e.Select(word, condition, x.hi, y.hi)}
}

func (e *emitter) comparePairs(op ir.Op, x, y pair) spirv.Value {
	truth := e.typeOf(ir.Bool)
	tied := e.IEqual(truth, x.hi, y.hi)
	if op == ir.Eq {
		return e.LogicalAnd(truth, tied, e.IEqual(truth, x.lo, y.lo))
	}
	return e.Select(truth, tied, e.ULessThan(truth, x.lo, y.lo), binaries[op](*e.Builder, truth, x.hi, y.hi))
}

// shiftPair shifts by the count modulo 32, and moves the words along if bit 5 of it is set.
func (e *emitter) shiftPair(op ir.Op, x pair, count ir.Value) pair {
	// Bits leave the source word for the target word. Seen so, a left shift is a right shift in a mirror.
	source, target, onward, back := x.hi, x.lo, ir.Shr, ir.Shl
	ordered := func(source, target spirv.Value) pair { return pair{target, source} }
	if op == ir.Shl {
		source, target, onward, back = x.lo, x.hi, ir.Shl, ir.Shr
		ordered = func(source, target spirv.Value) pair { return pair{source, target} }
	}
	k, constant := e.f.Constant(count)
	mayPass := !constant && e.f.At(count).Max > 31
	n := e.ConstU32(uint32(k & 31))
	if !constant {
		n = e.ofWords(ir.And, e.bits(count), e.ConstU32(31))
	}
	shifted := e.ofWords(op, source, n)
	far := func() pair {
		if op == ir.Sar {
			return ordered(e.ofWords(op, source, e.ConstU32(31)), shifted)
		}
		return ordered(e.bits(ir.Zero), shifted)
	}
	crossing := e.bits(ir.Zero)
	switch {
	case !constant:
		// Two steps make a shift of 32 possible.
		crossing = e.ofWords(back, e.ofWords(back, source, e.ConstU32(1)), e.ofWords(ir.Xor, n, e.ConstU32(31)))
	case k&32 != 0:
		return far()
	case k&31 != 0:
		crossing = e.ofWords(back, source, e.ConstU32(uint32(32-k&31)))
	}
	near := ordered(shifted, e.ofWords(ir.Or, e.ofWords(onward, target, n), crossing))
	if !mayPass {
		return near
	}
	return e.selectPair(e.IEqual(e.typeOf(ir.Bool), e.ofWords(ir.And, e.bits(count), e.ConstU32(32)), e.bits(ir.Zero)), near, far())
}

// atomicType is the type of an atomic's data, which a pair cannot stand in for.
func (e *emitter) atomicType(t ir.Type) spirv.Type { return e.TypeInt(t.Width(), 0) }

// joined returns an integer of type t as its [emitter.atomicType], and parted does the opposite.
func (e *emitter) joined(x spirv.Value, t ir.Type) spirv.Value {
	if !e.paired || t != ir.I64 {
		return x
	}
	wide := e.atomicType(t)
	if !e.u.Device.Quirks.Has(quirk.JoinedWords) {
		return e.Bitcast(wide, x)
	}
	// The driver would turn an Or with a constant word back into a cast.
	word := func(i uint32) spirv.Value { return e.UConvert(wide, e.CompositeExtract(e.typeOf(ir.I32), x, i)) }
	return e.IAdd(wide, word(0), e.ShiftLeftLogical(wide, word(1), e.ConstU32(32)))
}

func (e *emitter) parted(x spirv.Value, t ir.Type) spirv.Value {
	if !e.paired || t != ir.I64 {
		return x
	}
	return e.Bitcast(e.typeOf(t), x)
}

// castWide gives the bits of a 64-bit integer as a float or a pointer.
func (e *emitter) castWide(to spirv.Type, x spirv.Value) spirv.Value {
	if e.u.Device.Quirks.Has(quirk.JoinedWords) {
		x = e.joined(x, ir.I64)
	}
	return e.Bitcast(to, x)
}
