package emit

import (
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/quirk"
)

type binary func(spirv.Builder, spirv.Type, spirv.Value, spirv.Value) spirv.Value

var binaries = [ir.Word + 1]binary{
	ir.And: spirv.Builder.BitwiseAnd, ir.Or: spirv.Builder.BitwiseOr, ir.Xor: spirv.Builder.BitwiseXor,
	ir.Add: spirv.Builder.IAdd, ir.Sub: spirv.Builder.ISub, ir.Mul: spirv.Builder.IMul,
	ir.UDiv: spirv.Builder.UDiv, ir.URem: spirv.Builder.UMod,
	ir.Shl: spirv.Builder.ShiftLeftLogical, ir.Shr: spirv.Builder.ShiftRightLogical, ir.Sar: spirv.Builder.ShiftRightArithmetic,
	ir.Eq: spirv.Builder.IEqual, ir.ULt: spirv.Builder.ULessThan, ir.SLt: spirv.Builder.SLessThan,
}

var logicals = [ir.Word + 1]binary{
	ir.And: spirv.Builder.LogicalAnd, ir.Or: spirv.Builder.LogicalOr,
	ir.Xor: spirv.Builder.LogicalNotEqual, ir.Eq: spirv.Builder.LogicalEqual,
}

func (e *emitter) integer(in *ir.Inst) spirv.Value {
	t := e.typeOf(in.Type)
	switch in.Op {
	case ir.Vector:
		var words [4]spirv.Value
		for i, a := range in.Args[:in.Type.Len()] {
			words[i] = e.bits(a)
		}
		return e.CompositeConstruct(t, words[:in.Type.Len()]...)
	case ir.Pack:
		if in.Args[1] == ir.Zero {
			return e.UConvert(t, e.bits(in.Args[0]))
		}
		if hi := e.f.At(in.Args[1]); hi.Op == ir.Sar && hi.Args[0] == in.Args[0] && e.f.IsConst(hi.Args[1], 31) {
			return e.SConvert(t, e.bits(in.Args[0]))
		}
		return e.pack(e.bits(in.Args[0]), e.bits(in.Args[1]))
	case ir.Lo, ir.Hi:
		return e.half(in.Args[0], uint32(in.Op-ir.Lo))
	}
	x := e.bits(in.Args[0])
	if in.Args[1] == ir.None {
		return e.unary(in, t, x)
	}
	y := e.bits(in.Args[1])
	switch in.Op {
	case ir.Shl, ir.Shr, ir.Sar:
		if last := in.Type.Width() - 1; e.f.At(in.Args[1]).Max > uint64(last) {
			y = e.BitwiseAnd(e.typeOf(ir.I32), y, e.ConstU32(last))
		}
	case ir.ULt:
		if e.u.Device.Quirks.Has(quirk.JoinedWords) {
			return e.belowBySigns(x, y)
		}
	case ir.MulHiU:
		return e.CompositeExtract(t, e.UMulExtended(e.wordPair(), x, y), 1)
	case ir.MulHiS:
		return e.CompositeExtract(t, e.SMulExtended(e.wordPair(), x, y), 1)
	case ir.UMin:
		return e.GLSL().UMin(t, x, y)
	case ir.UMax:
		return e.GLSL().UMax(t, x, y)
	case ir.SMin:
		return e.GLSL().SMin(t, x, y)
	case ir.SMax:
		return e.GLSL().SMax(t, x, y)
	}
	if e.f.Type(in.Args[0]) == ir.Bool {
		return logicals[in.Op](*e.Builder, t, x, y)
	}
	return binaries[in.Op](*e.Builder, t, x, y)
}

// pack joins two words.
func (e *emitter) pack(lo, hi spirv.Value) spirv.Value {
	both := e.CompositeConstruct(e.typeOf(ir.Vec2), lo, hi)
	if e.paired {
		return both
	}
	return e.Bitcast(e.typeOf(ir.I64), both)
}

// half returns word i of a 64-bit value. Both come from one cast to a vector.
func (e *emitter) half(v ir.Value, i uint32) spirv.Value {
	switch in, d := e.f.At(v), &e.defs[v]; {
	case in.Op == ir.Const || in.Op == ir.Undef:
		return e.ConstU32(uint32(in.Max >> (32 * i)))
	case d.id == 0:
		return [...]spirv.Value{e.pairs[v].lo, e.pairs[v].hi}[i]
	case i == 0 && d.typ == ir.I64 && !e.paired:
		return e.UConvert(e.typeOf(ir.I32), d.id)
	}
	return e.CompositeExtract(e.typeOf(ir.I32), e.as(v, ir.Vec2), i)
}

func (e *emitter) unary(in *ir.Inst, t spirv.Type, x spirv.Value) spirv.Value {
	offset, width := in.Field()
	switch in.Op {
	case ir.Word:
		return e.CompositeExtract(t, x, in.Imm)
	case ir.FieldU:
		return e.BitFieldUExtract(t, x, e.ConstU32(offset), e.ConstU32(width))
	case ir.FieldS:
		return e.BitFieldSExtract(t, x, e.ConstU32(offset), e.ConstU32(width))
	case ir.BitCount:
		return e.BitCount(t, x)
	case ir.BitReverse:
		return e.BitReverse(t, x)
	case ir.FindLSB:
		return e.GLSL().FindILsb(t, x)
	case ir.FindMSB:
		return e.GLSL().FindUMsb(t, x)
	}
	if in.Type == ir.Bool {
		return e.LogicalNot(t, x)
	}
	return e.Not(t, x)
}

// wordPair is the result type of the extended multiplies.
func (e *emitter) wordPair() spirv.Type {
	if e.pairType == 0 {
		e.pairType = e.TypeStruct(e.typeOf(ir.I32), e.typeOf(ir.I32))
	}
	return e.pairType
}
