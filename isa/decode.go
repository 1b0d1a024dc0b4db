package isa

import (
	"encoding/binary"
	"fmt"

	"github.com/wavelift/wavelift/internal/guest"
)

// MaxSize is the size in bytes of the longest instruction.
const MaxSize = 20

// Decode decodes the instruction at the start of code into inst. It allocates
// only to fail, and leaves inst zero then.
//
// It accepts what the hardware would run: unaligned register ranges, a range
// that runs from SGPRs into VCC, bits that the instruction ignores, and
// modifiers that an assembler would refuse, which are reported like any other.
// No operand reaches past its register file. [Check] is the strict reading.
//
// The error is a [*DecodeError], unless it is about arch or wave.
func Decode(arch Arch, wave Wave, code []byte, inst *Inst) error {
	*inst = Inst{}
	if !arch.valid() || wave != Wave64 && (wave != Wave32 || !guest.Of(arch).Wave32) {
		return fmt.Errorf("%v has no waves of %d lanes", arch, wave)
	}
	if len(code) < 4 {
		return &DecodeError{Err: ErrTruncated, Arch: arch, detail: fmt.Sprintf("%d bytes are left of at least 4", len(code))}
	}
	first := firstDwords(code)
	possible := candidates[archPrefixes[arch][uint32(first)>>prefixShift]]
	for i := range possible {
		c := &possible[i]
		if first&c.mask != c.match {
			continue
		}
		var d decoder
		d.layout, d.word[0], d.code = &layouts[c.layout], first, code
		inst.Arch, inst.Wave, inst.Encoding = arch, wave, d.layout.encoding
		if problem := d.decode(opcodeTables[c.opcodes], inst); problem != nil {
			err := d.explain(problem, inst)
			*inst = Inst{}
			return err
		}
		return nil
	}
	return &DecodeError{Err: ErrUnknownOpcode, Arch: arch, detail: fmt.Sprintf("%#08x is in no encoding", uint32(first))}
}

// firstDwords returns two dwords, or the only one. The second need not belong to the instruction.
func firstDwords(code []byte) uint64 {
	if len(code) >= 8 {
		return binary.LittleEndian.Uint64(code)
	}
	return uint64(binary.LittleEndian.Uint32(code))
}

// A decoder is the state of one call of Decode.
type decoder struct {
	coder
	code []byte

	// What was invalid, for the error message.
	badField fieldID
	badValue uint32
}

const memoryEncodings uint64 = 1<<(EXP+1) - 1<<DS | 1<<SMEM | 1<<SMRD

// bareEncodings have no modifiers, on the instruction or on its sources.
const bareEncodings uint64 = 1<<SOP1 | 1<<SOP2 | 1<<SOPC | 1<<VOP1 | 1<<VOP2 | 1<<VOPC

// placed has the flags of the operands that placeVectors must see.
const placed = AllowHalf | AllowAcc | onlyAcc | doubled

// decode returns the reason for a DecodeError, or nil.
func (d *decoder) decode(byOpcode []uint16, inst *Inst) error {
	l := d.layout
	inst.Size = l.size
	if len(d.code) < int(l.size) {
		return ErrTruncated
	}
	if l.size > 8 {
		d.word[1] = uint64(binary.LittleEndian.Uint32(d.code[8:]))
	}
	first := d.word[0]
	opcode := l.fields[fieldOp].get(first)
	if int(opcode) >= len(byOpcode) || byOpcode[opcode] == 0 {
		inst.Size = d.unknownSize()
		return ErrUnknownOpcode
	}
	f := &forms[byOpcode[opcode]]
	inst.Op = f.op
	d.start(f)
	bare := bareEncodings>>(l.encoding%64)&1 != 0
	if !bare {
		d.modifiers(inst)
		inst.Size += 4 * inst.Image.NSA
	}

	var problem error
	memory := memoryEncodings>>l.encoding&1 != 0
	operands := d.shape.operands
	for i := range operands {
		spec := &operands[i]
		if spec.syntax != syntaxOperand {
			continue
		}
		field := &l.fields[spec.field]
		code, width := field.get(first), spec.width
		if field.half() != 0 {
			code = field.get(d.word[1])
		}
		switch {
		case bare && code >= firstVGPR && code < firstVGPR+numVGPRs && width == 1 && spec.flags&AllowVector != 0:
			o := &inst.Args[spec.role] // as most operands are
			o.Kind, o.Type, o.Width, o.Reg = Vector, spec.typ, 1, Reg(code-firstVGPR)
			continue
		case memory:
			if code, width = d.memoryOperand(spec, code, inst); width == 0 {
				continue
			}
		case spec.typ == Mask:
			width = uint8(inst.Wave / Wave32)
			if l.has(fieldSd) && spec.role == Dst && d.get(fieldSd) == 0 {
				code = d.get(fieldVcc)
			}
		}
		if !d.operand(spec, code, width, inst) {
			problem = d.invalid(spec.field, code)
		}
	}
	if problem == nil && (!bare || d.shape.flags&placed != 0) {
		problem = d.finish(inst)
	}
	if int(inst.Size) > len(d.code) {
		return ErrTruncated
	}
	return problem
}

// operand fills in one operand, and reports whether the code is valid there.
func (d *decoder) operand(spec *operandSpec, code uint32, width uint8, inst *Inst) bool {
	o := &inst.Args[spec.role]
	o.Type, o.Width = spec.typ, width
	if source := &d.layout.sources[spec.slot]; source.neg != 0 {
		free := d.free[0]
		o.Neg, o.Abs, o.Sext = free&source.neg != 0, free&source.abs != 0, free&source.sext != 0
	}
	switch {
	case spec.flags&AllowImmediate != 0:
		o.Kind, o.Value = Immediate, code
		if spec.typ == I32 {
			o.Value = uint32(int16(code))
		}
		return true
	case code >= firstVGPR:
		o.Kind, o.Reg = Vector, Reg(code-firstVGPR)
		return int(o.Reg)+int(width) <= numVGPRs || spec.role == Addr && (inst.Image.NSA != 0 || d.layout.has(fieldVaddr1))
	}

	codes := archCodes[inst.Arch]
	o.Kind, o.Reg, o.Value = codes[code].kind, codes[code].reg, codes[code].value
	switch o.Kind {
	case None:
		return false
	case Scalar:
		for i := uint8(1); i < width; i++ {
			if next := &codes[uint8(code)+i]; next.kind != Scalar || next.reg != o.Reg+Reg(i) {
				return false
			}
		}
		return true
	case Literal:
		if !d.layout.has(fieldLiteral) {
			return false
		}
		o.Value = d.literal(inst)
	}
	return spec.role > SDst || o.Kind == Special && o.Reg == Null
}

// literal returns the dword after the instruction, which becomes part of it.
func (d *decoder) literal(inst *Inst) uint32 {
	inst.Size = d.layout.size + 4
	if int(inst.Size) > len(d.code) {
		return 0
	}
	return binary.LittleEndian.Uint32(d.code[d.layout.size:])
}

// finish does what needs both the operands and the modifiers.
func (d *decoder) finish(inst *Inst) error {
	if d.shape.flags&placed != 0 {
		if err := d.placeVectors(inst); err != nil {
			return err
		}
	}
	switch inst.Encoding {
	case SDWA:
		return d.checkSelections(inst)
	case VOP3P, VOP3DPP, VOP3DPP8:
		if d.layout.has(fieldOpSelHi) {
			d.packedSources(inst)
		}
	case VOPD:
		return d.second(inst)
	case MIMG:
		return d.addressRegisters(inst)
	case SMRD:
		// Offset holds 32 bits of bytes.
		if inst.Size > d.layout.size && d.literal(inst)>>30 != 0 {
			return d.invalid(fieldOffset, d.literal(inst))
		}
	}
	return nil
}

// highHalf is the bit of a VGPR's number that names its high half, in a layout without OpSel.
const highHalf = 128

// opSelBit returns the bit of OpSel that belongs to a role.
func opSelBit(role Role) uint8 {
	if role == Dst {
		return 1 << 3
	}
	return 1 << (role - Src0)
}

// accField returns the field that puts an operand in accumulation registers.
func (spec *operandSpec) accField() fieldID {
	return [...]fieldID{fieldAcc0, fieldAcc1, fieldAcc, noSlot: fieldAcc}[spec.slot]
}

// placeVectors settles the file, the half and the width of each operand in VGPRs.
func (d *decoder) placeVectors(inst *Inst) error {
	for i := range d.shape.operands {
		spec := &d.shape.operands[i]
		o := &inst.Args[spec.role]
		if spec.syntax != syntaxOperand {
			continue
		}
		if spec.flags&doubled != 0 && inst.Wave == Wave32 {
			o.Width *= 2
		}
		if o.Kind != Vector {
			continue
		}
		o.Acc = spec.flags&onlyAcc != 0 || spec.flags&AllowAcc != 0 && d.get(spec.accField()) != 0
		if spec.flags&AllowHalf != 0 && o.Reg >= highHalf && !d.layout.has(fieldOpSel) {
			if o.Reg -= highHalf; spec.flags&hidden == 0 {
				inst.OpSel |= opSelBit(spec.role)
			}
		}
		if spec.flags&doubled != 0 && int(o.Reg)+int(o.Width) > numVGPRs {
			return d.invalid(spec.field, d.get(spec.field))
		}
	}
	return nil
}

// second decodes the second operation of VOPD.
func (d *decoder) second(inst *Inst) error {
	if inst.Wave != Wave32 {
		return d.invalid(fieldSecond, 0)
	}
	c := &secondOperations[inst.Arch]
	y := Inst{Encoding: vopdY, Arch: inst.Arch, Wave: inst.Wave}
	e := decoder{coder: coder{layout: &layouts[c.layout], word: d.word}, code: d.code}
	problem := e.decode(opcodeTables[c.opcodes], &y)
	inst.Size = max(inst.Size, y.Size)
	switch {
	case y.Op == 0:
		return d.invalid(fieldSecond, e.get(fieldOp))
	case problem != nil:
		return d.invalid(fieldSecond, e.badValue)
	}
	if y.Args[Dst].Reg |= ^inst.Args[Dst].Reg & 1; y.Args[Src2].Kind == Vector && e.shape.spec(Src2).field == fieldVdst {
		y.Args[Src2].Reg = y.Args[Dst].Reg
	}
	inst.Dual = DualFields{y.Op, y.Args[Dst], y.Args[Src0], y.Args[Src1], y.Args[Src2]}
	return nil
}

func (d *decoder) checkSelections(inst *Inst) error {
	for _, id := range [...]fieldID{fieldDstSel, fieldSrc0Sel, fieldSrc1Sel} {
		if d.get(id) >= numSels {
			return d.invalid(id, d.get(id))
		}
	}
	if inst.SDWA.DstUnused > UnusedPreserve {
		return d.invalid(fieldDstUnused, uint32(inst.SDWA.DstUnused))
	}
	return nil
}

// packedSources settles the bits that are NEG_HI for packed operations and ABS
// for the mixed-precision ones, whose OpSelHi picks each source's type.
func (d *decoder) packedSources(inst *Inst) {
	for i := range 3 {
		o := &inst.Args[Src0+Role(i)]
		if !d.shape.mixed() {
			o.Abs = false
		} else if inst.OpSelHi>>i&1 != 0 {
			o.Type = F16
		}
	}
}

// unknownSize returns the size that an unknown opcode's fields imply.
func (d *decoder) unknownSize() uint8 {
	l := d.layout
	if l.has(fieldLiteral) {
		sources := []fieldID{fieldSrc0, fieldSrc1, fieldSrc2}
		switch {
		case l.encoding == VOP2 || l.isDual():
			sources = sources[:1]
		case l.encoding == SMRD && d.get(fieldImm) == 0:
			sources = []fieldID{fieldSoffset}
		}
		for _, id := range sources {
			if d.get(id) == d.get(fieldLiteral) {
				return l.size + 4
			}
		}
	}
	return l.size + 4*uint8(d.get(fieldNsa))
}

func (d *decoder) invalid(id fieldID, value uint32) error {
	d.badField, d.badValue = id, value
	return ErrInvalid
}

func (d *decoder) explain(problem error, inst *Inst) error {
	e := &DecodeError{Err: problem, Arch: inst.Arch, Encoding: inst.Encoding, Op: inst.Op, Size: int(inst.Size)}
	switch {
	case e.Size > len(d.code):
		e.Err, e.detail = ErrTruncated, fmt.Sprintf("%d bytes are left of a %v instruction's %d", len(d.code), e.Encoding, e.Size)
	case e.Op == 0:
		e.detail = fmt.Sprintf("%v has no opcode %d (%s)", e.Encoding, d.get(fieldOp), dwords(d.code[:e.Size]))
	case e.Encoding == VOPD && inst.Wave != Wave32:
		e.detail = fmt.Sprintf("VOPD exists only in waves of 32 (%s)", dwords(d.code[:e.Size]))
	default:
		e.detail = fmt.Sprintf("%v cannot have %d in its %s field (%s)", e.Op.Mnemonic(e.Arch), d.badValue, fieldNames[d.badField], dwords(d.code[:e.Size]))
	}
	return e
}
