package lift

import (
	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/softfloat"
)

// The conversions and dot products of 8-bit floats. They ignore clamp, omod and the rounding mode.

// A byteOp is an operation on 8-bit floats, with the formats of its one or two sorts of bytes.
type byteOp struct {
	lift    func(*lifter, [2]softfloat.ByteFloat)
	formats [2]factorFormat
}

var byteOps = map[isa.Op]byteOp{
	isa.VCvtF32Fp8: {(*lifter).fromByteFloat, [2]factorFormat{fp8}}, isa.VCvtF32Bf8: {(*lifter).fromByteFloat, [2]factorFormat{bf8}},
	isa.VCvtPkF32Fp8: {(*lifter).fromByteFloats, [2]factorFormat{fp8}}, isa.VCvtPkF32Bf8: {(*lifter).fromByteFloats, [2]factorFormat{bf8}},
	isa.VCvtPkFp8F32: {(*lifter).toByteFloats, [2]factorFormat{fp8}}, isa.VCvtPkBf8F32: {(*lifter).toByteFloats, [2]factorFormat{bf8}},
	isa.VCvtSrFp8F32: {(*lifter).toByteFloatAtRandom, [2]factorFormat{fp8}}, isa.VCvtSrBf8F32: {(*lifter).toByteFloatAtRandom, [2]factorFormat{bf8}},
	isa.VDot4F32Fp8Fp8: {(*lifter).dotOfByteFloats, [2]factorFormat{fp8, fp8}}, isa.VDot4F32Fp8Bf8: {(*lifter).dotOfByteFloats, [2]factorFormat{fp8, bf8}},
	isa.VDot4F32Bf8Fp8: {(*lifter).dotOfByteFloats, [2]factorFormat{bf8, fp8}}, isa.VDot4F32Bf8Bf8: {(*lifter).dotOfByteFloats, [2]factorFormat{bf8, bf8}},
}

// byteMeaning returns nil for any other operation.
func byteMeaning(op isa.Op) meaning {
	row, ok := byteOps[op]
	if !ok {
		return nil
	}
	return func(l *lifter) {
		l.aluState = aluState{source: isa.F32, result: isa.F32, ft: ir.F32}
		row.lift(l, [2]softfloat.ByteFloat{l.byteFloat(row.formats[0]), l.byteFloat(row.formats[1])})
	}
}

func (l *lifter) byteFloat(format factorFormat) softfloat.ByteFloat {
	b := softfloat.ByteFloat{Fraction: 3, UnsignedZero: l.chip.UnsignedZeroBytes}
	if format == bf8 {
		b.Fraction = 2
	}
	return b
}

// fromByteFloat has its byte from SDWA, or from two bits of op_sel in reverse order.
func (l *lifter) fromByteFloat(formats [2]softfloat.ByteFloat) {
	offset := 16*uint32(l.inst.OpSel&1) + 8*uint32(l.inst.OpSel>>1&1)
	if at, width := partOf(l.inst.SDWA.SrcSel[0]); width == 8 {
		offset = at
	}
	l.write(isa.Dst, formats[0].Widen(l.Func, l.FieldU(l.read(isa.Src0), offset, 8)))
}

func (l *lifter) fromByteFloats(formats [2]softfloat.ByteFloat) {
	bytes := l.read(isa.Src0)
	if l.inst.OpSel&1 != 0 || l.inst.SDWA.SrcSel[0] == isa.SelWord1 {
		bytes = l.ShrK(bytes, 16)
	}
	for i := range 2 {
		l.writeWord(isa.Dst, i, formats[0].Widen(l.Func, l.FieldU(bytes, 8*uint32(i), 8)))
	}
}

// signedSource returns a 32-bit float with its modifiers applied to its sign bit.
func (l *lifter) signedSource(role isa.Role) ir.Value {
	return l.withSignBit(ir.F32, l.read(role), l.arg(role).Abs, l.arg(role).Neg)
}

func (l *lifter) toByteFloats(formats [2]softfloat.ByteFloat) {
	saturate := l.mode.has(l.chip.Mode.FP16Overflow)
	low := formats[0].Narrow(l.Func, l.signedSource(isa.Src0), ir.None, saturate)
	both := l.Or(low, l.ShlK(formats[0].Narrow(l.Func, l.signedSource(isa.Src1), ir.None, saturate), 8))
	l.write(isa.Dst, l.insertField(l.read(isa.Dst), both, 16*uint32(l.inst.OpSel>>3&1), 16))
}

func (l *lifter) toByteFloatAtRandom(formats [2]softfloat.ByteFloat) {
	v := formats[0].Narrow(l.Func, l.signedSource(isa.Src0), l.read(isa.Src1), l.mode.has(l.chip.Mode.FP16Overflow))
	l.write(isa.Dst, l.insertField(l.read(isa.Dst), v, 8*uint32(l.inst.OpSel>>2&3), 8))
}

// dotOfByteFloats adds one product after another to Src2.
func (l *lifter) dotOfByteFloats(formats [2]softfloat.ByteFloat) {
	own := l.mode
	l.mode &^= mode(guest.ModeRound.Mask())
	x, y := l.read(isa.Src0), l.read(isa.Src1)
	sum := l.floatSource(ir.F32, l.signedSource(isa.Src2))
	for at := uint32(0); at < 32; at += 8 {
		sum = l.fma(ir.F32, formats[0].Widen(l.Func, l.FieldU(x, at, 8)), formats[1].Widen(l.Func, l.FieldU(y, at, 8)), sum)
		sum = l.flushedResult(ir.F32, sum)
	}
	l.write(isa.Dst, sum)
	l.mode = own
}
