package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/softfloat"
)

// A vectorOp is a row of the table of vector operations. Its meaning sees
// sources with their modifiers applied, 16-bit ones extended as their type
// says, and knows nothing of where its result goes.
type vectorOp struct {
	eval   func(l *lifter, x, y, z ir.Value) ir.Value
	op     ir.Op
	traits trait
}

// A trait says how operands and results are treated around a meaning.
type trait uint32

const (
	// reversed swaps Src0 and Src1.
	reversed trait = 1 << iota
	// paired applies the meaning to Src0 and to Src1, and packs the results.
	paired
	// mixed computes in F32, from sources of either type and to a result of either type.
	mixed
	// highResult writes the high half of Dst.
	highResult
	// keepsHalf leaves the other half of Dst alone where the chip keeps it for some 16-bit results.
	// Where it does so for most, the others are marked clearsHalf.
	keepsHalf
	clearsHalf
	// oldHalf marks the 16-bit result that is older than 16-bit arithmetic.
	oldHalf
	// wraps ignores clamp on a 16-bit integer result.
	wraps
	// flushes flushes the subnormals of the type it computes in, whatever the mode.
	flushes
	// keepsSources never flushes its sources.
	keepsSources
	// selects gives one of its sources, which is not flushed again.
	selects
	// bitwise marks a meaning that does not depend on how the host treats subnormals.
	bitwise
	// coarse marks a meaning that gives the same for a subnormal as for zero, and never makes one.
	coarse
	// pole marks a meaning that is infinite, without overflow, if its only source or its Src1 is zero.
	pole
	// halfConstants gives an inline float the bits of an f16 even in an integer source.
	halfConstants
	// highSource reads the high half of Src0.
	highSource
	// signsByNeg takes the Neg of a factor to say that its parts are signed.
	signsByNeg
)

func (l *lifter) is(t trait) bool { return l.traits&t != 0 }

func hasHalves(t isa.Type) bool {
	return t == isa.I16x2 || t == isa.U16x2 || t == isa.F16x2 || t == isa.BF16x2
}

// element returns the type of one half of a packed type, and any other as it is.
func element(t isa.Type) isa.Type {
	switch t {
	case isa.I16x2:
		return isa.I16
	case isa.U16x2:
		return isa.U16
	case isa.F16x2:
		return isa.F16
	case isa.BF16x2:
		return isa.BF16
	}
	return t
}

// floatType returns Void for an integer type.
func floatType(t isa.Type) ir.Type {
	switch t {
	case isa.F16, isa.F16x2:
		return ir.F16
	case isa.F32:
		return ir.F32
	case isa.F64:
		return ir.F64
	}
	return ir.Void
}

func (l *lifter) startVector(op ir.Op, traits trait) {
	l.aluState = aluState{op: op, traits: traits, source: element(l.arg(isa.Src0).Type), result: element(l.arg(isa.Dst).Type)}
	switch l.ft = floatType(l.source); {
	case l.is(mixed):
		l.ft = ir.F32
	case l.ft == ir.Void:
		l.ft = floatType(l.result)
	}
}

func (l *lifter) vectorALU() {
	row := &vectorOps[l.inst.Op]
	if l.plainFloatALU(row) {
		return
	}
	l.startVector(row.op, row.traits)
	var v ir.Value
	switch in := l.sources(); {
	case l.is(paired):
		lo := l.evaluate(row, [3]ir.Value{in[0]})
		v = l.joinHalves(lo, l.evaluate(row, [3]ir.Value{in[1]}))
	case hasHalves(l.arg(isa.Dst).Type):
		lo := l.evaluate(row, in)
		v = l.joinHalves(lo, l.evaluate(row, l.high))
	default:
		v = l.evaluate(row, in)
	}
	l.write(isa.Dst, l.placed(v))
	if l.flag != ir.None {
		l.writeBit(isa.SDst, l.flag)
	}
	l.traits = 0 // other units use the float arithmetic too
}

// plainFloatALU is vectorALU for the commonest instructions, around whose meaning there is nothing to do:
// they take and give 32-bit floats that the host treats rightly, with no modifier but on their sources' signs.
func (l *lifter) plainFloatALU(row *vectorOp) bool {
	const plainTraits = reversed | flushes | selects | coarse | pole
	inst, dst := l.inst, l.arg(isa.Dst)
	if inst.Encoding != isa.VOP2 && inst.Encoding != isa.VOP3 && inst.Encoding != isa.VOP1 && inst.Encoding != isa.VOPD ||
		dst.Kind != isa.Vector || row.traits&^plainTraits != 0 ||
		dst.Type != isa.F32 || inst.Clamp || inst.OMod != isa.OModNone || inst.OpSel != 0 || l.has(isa.SDst) || l.mode.has(guest.ModeGPRIndexing) {
		return false
	}
	sources := (*[3]isa.Operand)(inst.Args[isa.Src0:])
	for i := range sources {
		if sources[i].Type != isa.F32 && sources[i].Kind != isa.None {
			return false
		}
	}
	if l.aluState = (aluState{op: row.op, traits: row.traits, source: isa.F32, result: isa.F32, ft: ir.F32}); !l.isServed() {
		return false
	}
	var in [3]ir.Value
	for i := range sources {
		o := &sources[i]
		if o.Kind == isa.None {
			break
		}
		if in[i] = l.fresh[o.Reg]; o.Kind != isa.Vector || in[i] == ir.None || l.Op(in[i]) == ir.Undef {
			in[i] = l.word(isa.Src0+isa.Role(i), 0)
		}
		if o.Abs || o.Neg {
			in[i] = l.withSign(ir.F32, in[i], o.Abs, o.Neg)
		}
	}
	if l.is(reversed) {
		in[0], in[1] = in[1], in[0]
	}
	l.setVGPR(dst.Reg, row.eval(l, in[0], in[1], in[2]))
	l.traits = 0
	return true
}

// sources reads Src0 to Src2. Of packed ones it returns the low halves, and leaves the others in l.high.
func (l *lifter) sources() (in [3]ir.Value) {
	inst := l.inst
	for i := range in {
		role := isa.Src0 + isa.Role(i)
		o := l.arg(role)
		switch {
		case o.Kind == isa.None:
			return in
		case o.Type == isa.Mask:
			in[i] = l.readBit(role)
			continue
		}
		v := l.read(role)
		if o.Kind == isa.InlineFloat && l.is(halfConstants) {
			half := *o
			half.Type = isa.F16
			v = l.U32(uint32(half.Bits()))
		} else if o.Kind == isa.InlineFloat && o.Type == isa.F16 && !l.chip.HalfConstants {
			v = l.U32(o.Value)
		}
		if inst.Encoding == isa.SDWA && i < len(inst.SDWA.SrcSel) {
			offset, width := partOf(inst.SDWA.SrcSel[i])
			v = l.field(v, offset, width, o.Sext)
		}
		if hasHalves(o.Type) {
			in[i], l.high[i] = l.bothHalves(i, v)
			continue
		}
		// An accumulator is in the half of Dst.
		high := inst.OpSel>>i&1 != 0 || l.is(highSource) || i == 2 && inst.Op == isa.VFmacF16 && inst.OpSel&8 != 0
		in[i] = l.modified(o.Type, v, high, o.Abs, o.Neg)
	}
	return in
}

// bothHalves returns what a packed source feeds the low and the high result. Only VOP3P can choose and negate them apart.
func (l *lifter) bothHalves(i int, v ir.Value) (lo, hi ir.Value) {
	inst, o := l.inst, l.arg(isa.Src0+isa.Role(i))
	t, packed := element(o.Type), inst.Op.Family() == isa.FamilyPacked
	inline := o.Kind == isa.InlineInt || o.Kind == isa.InlineFloat
	replicated := inline && l.chip.ReplicatesConstants && t.IsFloat() && (!packed || t == isa.BF16)
	if !packed {
		return l.modified(t, v, false, o.Abs, o.Neg), l.modified(t, v, !replicated, o.Abs, o.Neg)
	}
	hi = l.modified(t, v, inst.OpSelHi>>i&1 != 0 && !replicated, false, inst.NegHi>>i&1 != 0)
	return l.modified(t, v, inst.OpSel>>i&1 != 0 && !replicated, o.Abs, o.Neg), hi
}

// partOf returns the bits that an SDWA selection stands for.
func partOf(sel isa.Sel) (offset, width uint32) {
	switch {
	case sel == isa.SelDword:
		return 0, 32
	case sel < isa.SelWord0:
		return 8 * uint32(sel-isa.SelByte0), 8
	}
	return 16 * uint32(sel-isa.SelWord0), 16
}

// modified returns a source of type t from the bits of its register.
func (l *lifter) modified(t isa.Type, v ir.Value, high, abs, neg bool) ir.Value {
	switch {
	case t.Bits() == 16 && high:
		v = l.field(v, 16, 16, isSigned(t))
	case t.Bits() == 16:
		v = l.field(v, 0, 16, isSigned(t))
	}
	ft := floatType(t)
	switch {
	case t == isa.B32:
		return l.withSignBit(ir.F32, v, abs, neg)
	case t == isa.B16:
		return l.withSignBit(ir.F16, v, abs, neg)
	case t == isa.BF16:
		ft, v = ir.F32, l.ShlK(v, 16)
	case ft == ir.Void:
		return v
	}
	v = l.floatSource(ft, l.withSign(ft, v, abs, neg))
	if l.is(mixed) && ft != l.ft {
		v = l.convert(l.ft, ft, v)
	}
	return v
}

// evaluate applies a meaning and the output modifiers.
func (l *lifter) evaluate(row *vectorOp, in [3]ir.Value) ir.Value {
	if l.is(reversed) {
		in[0], in[1] = in[1], in[0]
	}
	v := row.eval(l, in[0], in[1], in[2])
	switch {
	case l.result == isa.BF16:
		return softfloat.ToBrain(l.Func, l.flushedResult(ir.F32, v))
	case l.result.IsFloat():
		return l.floatResult(v, in)
	case l.result.Bits() == 16 && l.inst.Clamp && l.ft == ir.Void && !l.is(wraps):
		return l.saturate(v, 16, isSigned(l.result))
	}
	return v
}

// placed returns what Dst is to hold, for a result that may fill only a part of it.
func (l *lifter) placed(v ir.Value) ir.Value {
	half := l.arg(isa.Dst).Type.Bits() == 16
	if half {
		v = l.AndK(v, 0xffff)
	}
	offset, width := partOf(l.inst.SDWA.DstSel)
	unused := l.inst.SDWA.DstUnused
	switch {
	case !half || l.inst.Encoding == isa.SDWA || l.arg(isa.Dst).Kind != isa.Vector:
	case l.is(highResult) || l.inst.OpSel&8 != 0:
		offset, width, unused = 16, 16, isa.UnusedPreserve
	case l.chip.OtherHalf == guest.OtherHalfKeptByAll,
		l.chip.OtherHalf == guest.OtherHalfKeptBySome && l.is(keepsHalf),
		l.chip.OtherHalf == guest.OtherHalfKeptByMost && !l.is(clearsHalf),
		l.chip.OtherHalf == guest.OtherHalfKeptByAdded && !l.is(oldHalf):
		width, unused = 16, isa.UnusedPreserve
	}
	if width == 32 {
		return v
	}
	v = l.ShlK(l.field(v, 0, width, unused == isa.UnusedSext), offset)
	if unused == isa.UnusedPreserve {
		v = l.Or(l.AndK(l.read(isa.Dst), ^((uint64(1)<<width-1)<<offset)), v)
	}
	return v
}
