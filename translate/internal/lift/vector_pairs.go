package lift

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Packed 32-bit operations, whose operands are pairs of registers.

// pairedOps has the operation that each applies to both words.
var pairedOps = [isa.NumOps]isa.Op{isa.VPkAddF32: isa.VAddF32, isa.VPkMulF32: isa.VMulF32, isa.VPkFmaF32: isa.VFmaF32}

// pairWord returns the word of source n that a bit of op_sel or op_sel_hi picks.
func (l *lifter) pairWord(n int, selection uint8) ir.Value {
	role, i := isa.Src0+isa.Role(n), int(selection>>n&1)
	if o := l.arg(role); o.IsConstant() && i != 0 && o.Bits() != 0 {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "no manual gives the second word of a packed 32-bit constant; it is taken to repeat the first")
		i = 0
	}
	return l.word(role, i)
}

func (l *lifter) packedSingles() {
	inst, row := l.inst, &vectorOps[pairedOps[l.inst.Op]]
	l.aluState = aluState{op: row.op, traits: row.traits, source: isa.F32, result: isa.F32, ft: ir.F32}
	var low, high [3]ir.Value
	for n := range low {
		if o := l.arg(isa.Src0 + isa.Role(n)); o.Kind != isa.None {
			low[n] = l.modified(isa.F32, l.pairWord(n, inst.OpSel), false, false, o.Neg)
			high[n] = l.modified(isa.F32, l.pairWord(n, inst.OpSelHi), false, false, inst.NegHi>>n&1 != 0)
		}
	}
	l.writeWord(isa.Dst, 0, l.evaluate(row, low))
	l.writeWord(isa.Dst, 1, l.evaluate(row, high))
}

// packedMove takes one word from each source.
func (l *lifter) packedMove() {
	inst := l.inst
	if inst.Clamp || inst.NegHi != 0 || l.arg(isa.Src0).Neg || l.arg(isa.Src1).Neg {
		l.report.Warn(l.Site, reflection.WarnUnconfirmed, "no manual gives v_pk_mov_b32 a negation or a clamp; they are ignored")
	}
	low, high := l.pairWord(0, inst.OpSel), l.pairWord(1, inst.OpSel)
	l.writeWord(isa.Dst, 0, low)
	l.writeWord(isa.Dst, 1, high)
}

// vShiftAdd64 reads three bits of its count, and takes one above 4 for zero.
func vShiftAdd64(l *lifter, x, y, z ir.Value) ir.Value {
	count := l.AndK(y, 7)
	return l.Add(l.Shl(x, l.Select(l.ULt(l.U32(4), count), ir.Zero, count)), z)
}
