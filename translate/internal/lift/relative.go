package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
)

// A register that is picked at run time is a choice among those that the index
// can reach. Past the allocation, a read gives register 0 and a write is dropped.

// vectorIndex returns what is added to the number of a VGPR operand, or None.
func (l *lifter) vectorIndex(role isa.Role) ir.Value {
	switch op := l.inst.Op; {
	case op == isa.VMovrelsB32 && role == isa.Src0, op == isa.VMovreldB32 && role == isa.Dst, op == isa.VMovrelsdB32:
		return l.scalar(isa.M0)
	case op == isa.VMovrelsd2B32 || op == isa.VSwaprelB32:
		return l.splitIndex(role)
	case !l.mode.has(l.chip.Mode.GPRIndexing):
		return ir.None
	}
	if family := l.inst.Op.Family(); family != isa.FamilyVectorALU && family != isa.FamilyCompare && family != isa.FamilyPacked {
		return ir.None
	}
	enable := uint32(role - isa.Src0)
	if role == isa.Dst || role == isa.Src2 && accumulates(l.inst.Op) {
		enable = 3
	}
	m0 := l.scalar(isa.M0)
	return l.Select(l.NonZero(l.AndK(m0, uint64(guest.IndexingOperands.Place(1<<enable)))), l.AndK(m0, uint64(guest.IndexingIndex.Mask())), ir.Zero)
}

// accumulates reports whether an operation of an architecture with VGPR indexing has its Dst as Src2.
func accumulates(op isa.Op) bool {
	return op == isa.VMacF32 || op == isa.VMacF16 || op == isa.VFmacF32 || op == isa.VCvtPkaccumU8F32 || op == isa.VFmacF64 || op == isa.VPkFmacF16 ||
		op == isa.VDot2cF32F16 || op == isa.VDot2cI32I16 || op == isa.VDot4cI32I8 || op == isa.VDot8cI32I4
}

// splitIndex returns the one of M0's two indices that serves an operand.
func (l *lifter) splitIndex(role isa.Role) ir.Value {
	if role == isa.Dst {
		return l.m0Field(guest.SplitIndexDestination)
	}
	return l.m0Field(guest.SplitIndexSource)
}

func (l *lifter) m0Field(f guest.Field) ir.Value {
	return l.FieldU(l.scalar(isa.M0), f.Shift(), f.Width())
}

// reach returns the indices from first up to end that can name one of count
// registers, and whether the index can also lie beyond them.
func (l *lifter) reach(index ir.Value, count int) (first, end int, beyond bool) {
	top := l.At(index).Max
	end = int(min(top+1, uint64(max(count, 0))))
	if l.Op(index) == ir.Const {
		first = int(min(top, uint64(end)))
	}
	return first, end, top >= uint64(end)
}

// byIndex chooses between two registers by their index. That an index could reach a pixel's weights does not show that the
// program uses them, so such a choice is made as a mask's is, which package interpolate takes for something left over.
func (l *lifter) byIndex(c, x, y ir.Value) ir.Value {
	isWeight := func(v ir.Value) bool {
		return l.Op(v) == ir.Weight || l.Op(v) == ir.Masked && l.Op(l.Arg(v, 1)) == ir.Weight
	}
	if isWeight(x) || isWeight(y) {
		return l.Make(ir.Masked, ir.I32, 0, c, x, y)
	}
	return l.Select(c, x, y)
}

func (l *lifter) registerAt(base, count int, index ir.Value, get func(*lifter, isa.Reg) ir.Value) ir.Value {
	first, end, beyond := l.reach(index, count-base)
	var v ir.Value
	if beyond {
		v = get(l, 0)
	} else {
		end--
		v = get(l, isa.Reg(base+end))
	}
	for i := first; i < end; i++ {
		v = l.byIndex(l.EqK(index, uint64(i)), get(l, isa.Reg(base+i)), v)
	}
	return v
}

func (l *lifter) setRegisterAt(base, count int, index, v ir.Value,
	get func(*lifter, isa.Reg) ir.Value, set func(*lifter, isa.Reg, ir.Value),
) {
	first, end, _ := l.reach(index, count-base)
	for i := first; i < end; i++ {
		r := isa.Reg(base + i)
		set(l, r, l.byIndex(l.EqK(index, uint64(i)), v, get(l, r)))
	}
}

func (l *lifter) vgprAt(base int, index ir.Value, get func(*lifter, isa.Reg) ir.Value) ir.Value {
	return l.registerAt(base, l.vgprs, index, get)
}

func (l *lifter) setVGPRAt(base int, index, v ir.Value) {
	l.setRegisterAt(base, l.vgprs, index, v, (*lifter).vgpr, (*lifter).setVGPR)
}

func (l *lifter) moveScalarRelative() {
	const sgprs = int(isa.VCCLo)
	op, src, dst := l.inst.Op, l.arg(isa.Src0), l.arg(isa.Dst)
	from, to := ir.None, ir.None
	switch op {
	case isa.SMovrelsd2B32:
		from, to = l.splitIndex(isa.Src0), l.splitIndex(isa.Dst)
	case isa.SMovrelsB32, isa.SMovrelsB64:
		from = l.scalar(isa.M0)
	default:
		to = l.scalar(isa.M0)
	}
	var words [2]ir.Value
	for i := range words[:dst.Width] {
		if words[i] = l.word(isa.Src0, i); from != ir.None && src.Kind == isa.Scalar && int(src.Reg) < sgprs {
			words[i] = l.registerAt(int(src.Reg)+i, sgprs, from, (*lifter).storedScalar)
		}
	}
	for i, v := range words[:dst.Width] {
		if to != ir.None && dst.Kind == isa.Scalar && int(dst.Reg) < sgprs {
			l.setRegisterAt(int(dst.Reg)+i, sgprs, to, v, (*lifter).storedScalar, (*lifter).setScalar)
		} else {
			l.writeWord(isa.Dst, i, v)
		}
	}
}

func (l *lifter) swap() {
	x, y := l.read(isa.Dst), l.read(isa.Src0)
	l.write(isa.Dst, y)
	l.write(isa.Src0, x)
}

// swapHalves writes one half after the other, since both may be in one register.
func (l *lifter) swapHalves() {
	dst, src := 16*uint32(l.inst.OpSel>>3&1), 16*uint32(l.inst.OpSel&1)
	x, y := l.ShrK(l.read(isa.Dst), dst), l.ShrK(l.read(isa.Src0), src)
	l.write(isa.Dst, l.insertField(l.read(isa.Dst), y, dst, 16))
	l.write(isa.Src0, l.insertField(l.read(isa.Src0), x, src, 16))
}
