package standin

import (
	"cmp"

	"github.com/wavelift/wavelift/isa"
)

// assembler writes a routine in instructions that every architecture has. Beside its own VGPRs, it changes
// s4, s5, VCC and SCC, which any routine that calls another or computes an address does too.
type assembler struct {
	arch isa.Arch
	wave isa.Wave
	code []byte
	err  error
	// next is the first VGPR that is not in use, and table the offset of the table from the start of the code.
	next  isa.Reg
	table int32
}

type args = [isa.NumRoles]isa.Operand

// assemble gives the code of a routine at an offset in the image, and room for its table after it.
func assemble(write func(*assembler), arch isa.Arch, wave isa.Wave, firstFree isa.Reg, offset uint32) ([]byte, error) {
	// No length depends on the table's offset, so the first pass finds it for the second.
	var a assembler
	for table, pass := int32(tableBytes), 0; pass < 2; pass, table = pass+1, int32(len(a.code)) {
		a = assembler{arch: arch, wave: wave, next: firstFree, table: table}
		a.emit(isa.Inst{Op: isa.SWaitcnt}, isa.SOPP)
		write(&a)
		a.code = append(a.code, make([]byte, -(offset+uint32(len(a.code)))%8)...)
	}
	return append(a.code, make([]byte, tableBytes)...), a.err
}

func vgpr(r isa.Reg) isa.Operand { return isa.Operand{Kind: isa.Vector, Reg: r} }

func sgpr(r isa.Reg) isa.Operand { return isa.Operand{Kind: isa.Scalar, Reg: r} }

func small(n int32) isa.Operand { return isa.Operand{Kind: isa.InlineInt, Value: uint32(n)} }

func literal(value uint32) isa.Operand { return isa.Operand{Kind: isa.Literal, Value: value} }

func high(pair isa.Operand) isa.Operand { return vgpr(pair.Reg + 1) }

var vcc = sgpr(isa.VCCLo)

func (a *assembler) word() isa.Operand {
	a.next++
	return vgpr(a.next - 1)
}

func (a *assembler) pair() isa.Operand {
	a.next += a.next%2 + 2
	return vgpr(a.next - 2)
}

// emit takes the first of some encodings that the architecture has for an instruction.
func (a *assembler) emit(inst isa.Inst, encodings ...isa.Encoding) {
	a.err = cmp.Or(a.err, a.try(inst, encodings...))
}

func (a *assembler) try(inst isa.Inst, encodings ...isa.Encoding) (err error) {
	inst.Arch, inst.Wave = a.arch, a.wave
	for _, inst.Encoding = range encodings {
		if a.code, err = isa.Encode(a.code, &inst); err == nil {
			break
		}
	}
	return err
}

func (a *assembler) alu(op isa.Op, to isa.Operand, from ...isa.Operand) {
	inst := isa.Inst{Op: op, Args: args{isa.Dst: to}}
	copy(inst.Args[isa.Src0:], from)
	a.emit(inst, isa.VOP3)
}

func (a *assembler) move(to, from isa.Operand) {
	a.emit(isa.Inst{Op: isa.VMovB32, Args: args{isa.Dst: to, isa.Src0: from}}, isa.VOP1)
}

func (a *assembler) constant(to isa.Operand, value uint32) isa.Operand {
	a.move(to, literal(value))
	return to
}

// multiplyAdd adds the product of two words to a pair. It is the one addition that has the same form in every generation.
func (a *assembler) multiplyAdd(to, x, y, addend isa.Operand) {
	a.emit(isa.Inst{Op: isa.VMadU64U32, Args: args{isa.Dst: to, isa.SDst: vcc, isa.Src0: x, isa.Src1: y, isa.Src2: addend}}, isa.VOP3)
}

// choose compares x with y, and takes one of two words.
func (a *assembler) choose(to isa.Operand, compare isa.Op, x, y, ifTrue, ifFalse isa.Operand) {
	a.alu(compare, vcc, x, y)
	a.alu(isa.VCndmaskB32, to, ifFalse, ifTrue, vcc)
}

// entry loads an entry of the table into a pair.
func (a *assembler) entry(to isa.Operand, entry int) {
	const base = 4
	a.emit(isa.Inst{Op: isa.SGetpcB64, Args: args{isa.Dst: sgpr(base)}}, isa.SOP1)
	// In the first pass the table is not where it will be, and an offset cannot be negative.
	offset := max(a.table+8*int32(entry)-int32(len(a.code)), 0)
	a.emit(isa.Inst{Op: isa.SLoadDwordx2, Args: args{isa.Dst: sgpr(base), isa.Base: sgpr(base)}, Offset: offset}, isa.SMEM, isa.SMRD)
	a.move(to, sgpr(base))
	a.move(high(to), sgpr(base+1))
}

// An access is the global and the flat form of an instruction. Before gfx9 there is only the flat one.
type access struct{ global, flat isa.Op }

var (
	add     = access{isa.GlobalAtomicAdd, isa.FlatAtomicAdd}
	addWide = access{isa.GlobalAtomicAddX2, isa.FlatAtomicAddX2}
	swap    = access{isa.GlobalAtomicSwap, isa.FlatAtomicSwap}
	stores  = [...]access{
		1: {isa.GlobalStoreDword, isa.FlatStoreDword}, 2: {isa.GlobalStoreDwordx2, isa.FlatStoreDwordx2},
		3: {isa.GlobalStoreDwordx3, isa.FlatStoreDwordx3}, 4: {isa.GlobalStoreDwordx4, isa.FlatStoreDwordx4},
	}
)

func (a *assembler) memory(form access, inst isa.Inst) {
	if inst.Op = form.global; a.try(inst, isa.GLOBAL) != nil {
		inst.Op = form.flat
		a.emit(inst, isa.FLAT)
	}
}

func (a *assembler) atomic(form access, old, address, data isa.Operand) {
	a.memory(form, isa.Inst{GLC: true, Args: args{isa.Dst: old, isa.Addr: address, isa.Data: data}})
}

// store writes some words at a multiple of 16, which it makes plain to the translator.
func (a *assembler) store(address, data isa.Operand, words int) {
	a.alu(isa.VAndB32, address, address, small(-16))
	a.memory(stores[words], isa.Inst{Args: args{isa.Addr: address, isa.Data: data}})
}

func (a *assembler) leave() {
	const returnAddress = 30
	a.emit(isa.Inst{Op: isa.SWaitcnt}, isa.SOPP)
	a.emit(isa.Inst{Op: isa.SSetpcB64, Args: args{isa.Src0: sgpr(returnAddress)}}, isa.SOP1)
}
