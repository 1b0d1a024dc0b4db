package isa

import (
	"encoding/binary"
	"fmt"
)

// Encode appends the machine code of inst to dst. It is the inverse of [Decode],
// with zeros or the assembler's values in the bits that the hardware ignores.
//
// What follows from the rest of the instruction is not read: Size, each
// operand's Type and Width, and operands that the text leaves out, such as the
// accumulator of v_mac_f32. Anything else that the encoding cannot hold is an
// error, and dst comes back unchanged.
func Encode(dst []byte, inst *Inst) ([]byte, error) {
	f := findForm(inst.Arch, inst.Op, inst.Encoding)
	if f == nil {
		return dst, fmt.Errorf("%v has no %v in the %v encoding", inst.Arch, inst.Op, inst.Encoding)
	}
	e := encoder{coder: coder{layout: &layouts[f.layout], form: f, shape: &shapes[f.shape], word: f.word, encoding: true}}
	scratch := *inst
	e.modifiers(&scratch)
	for i := range e.shape.operands {
		if spec := &e.shape.operands[i]; spec.syntax == syntaxOperand && spec.flags&hidden == 0 && !e.operand(spec, inst) {
			return dst, fmt.Errorf("cannot encode %v: %v has no such %v", *inst, inst.Arch, spec.role)
		}
	}

	code := binary.LittleEndian.AppendUint64(dst, e.word)[:len(dst)+int(e.layout.size)]
	if e.hasLiteral {
		code = binary.LittleEndian.AppendUint32(code, e.literal)
	}
	for _, reg := range inst.Image.Addrs[:4*e.get(fieldNsa)] {
		code = append(code, byte(reg))
	}

	// Decoding the result finds whatever did not fit, with no second set of rules.
	if err := Decode(inst.Arch, inst.Wave, code[len(dst):], &scratch); err != nil {
		return dst, fmt.Errorf("cannot encode %v: %w", *inst, err)
	}
	if what := e.difference(*inst, scratch); what != "" {
		return dst, fmt.Errorf("cannot encode %v: %v cannot hold its %s", *inst, inst.Encoding, what)
	}
	return code, nil
}

type encoder struct {
	coder
	literal    uint32
	hasLiteral bool
}

// operand reports whether the architecture has a code for the operand.
func (e *encoder) operand(spec *operandSpec, inst *Inst) bool {
	o := inst.Args[spec.role]
	code, ok := archCodes[inst.Arch].find(o)
	source := &e.layout.sources[spec.slot]
	modifiers := uint64(count(o.Neg))*source.neg | uint64(count(o.Abs))*source.abs | uint64(count(o.Sext))*source.sext
	e.word |= modifiers &^ e.form.operandBits

	switch {
	case spec.role == SOffset && (inst.Encoding == SMEM || inst.Encoding == SMRD):
		e.scalarOffset(code, inst)
	case o.Kind == None && spec.field == fieldSaddr:
		if inst.Args[Addr].Kind == None && e.layout.has(fieldNoAddr) {
			e.set(fieldSaddr, e.get(fieldNoAddr))
		} else {
			e.set(fieldSaddr, e.get(fieldNoSaddr))
		}
	case o.Kind == None:
	case spec.role == Dst && e.layout.has(fieldSd):
		if code != e.get(fieldVcc) {
			e.set(fieldSd, 1)
			e.set(spec.field, code)
		}
	default:
		e.set(spec.field, code)
	}
	if o.Kind == Literal {
		e.literal, e.hasLiteral = o.Value, true
	}
	return ok
}

func (e *encoder) scalarOffset(code uint32, inst *Inst) {
	offset, register := uint32(inst.Offset), inst.Args[SOffset].Kind != None
	switch {
	case !e.layout.has(fieldImm):
		if !register {
			code = e.get(fieldNoSoffset)
		}
		e.set(fieldSoffset, code)
		e.set(fieldOffset, offset)
	case register && offset == 0:
		e.set(fieldSoffset, code)
	case e.layout.has(fieldLiteral) && offset > e.layout.fields[fieldOffset].loMask:
		e.set(fieldSoffset, e.get(fieldLiteral))
		e.literal, e.hasLiteral = offset/4, true
	default:
		e.set(fieldImm, 1)
		e.set(fieldOffset, offset)
		if register {
			e.set(fieldSoe, 1)
			e.set(fieldSoffsetToo, code)
		}
	}
}

// find returns the code of an operand.
func (codes *codeSet) find(o Operand) (uint32, bool) {
	switch o.Kind {
	case None:
		return 0, true
	case Vector:
		return firstVGPR + uint32(o.Reg), true
	case Immediate:
		return o.Value, true
	}
	for code := range codes {
		c := &codes[code]
		if c.kind == o.Kind && (o.Kind == Literal || o.IsConstant() && c.value == o.Value || !o.IsConstant() && c.reg == o.Reg) {
			return uint32(code), true
		}
	}
	return 0, false
}

// difference names what got lacks of want, apart from what Encode does not read.
func (e *encoder) difference(want, got Inst) string {
	if got.Op != want.Op || got.Encoding != want.Encoding {
		return "operands"
	}
	for role := range Role(NumRoles) {
		spec := e.shape.spec(role)
		if spec != nil && spec.flags&AllowImmediate != 0 {
			want.SImm16 = got.SImm16
		}
		if (spec == nil || spec.flags&hidden == 0) && essence(want.Args[role]) != essence(got.Args[role]) {
			return role.String()
		}
	}
	want.Size, want.Args = got.Size, got.Args
	if want != got {
		return "modifiers"
	}
	return ""
}

// essence returns the operand without the fields that its kind or its form decide.
func essence(o Operand) Operand {
	o.Type, o.Width = 0, 0
	switch {
	case o.Kind == None:
		return Operand{}
	case o.IsConstant():
		o.Reg = 0
	default:
		o.Value = 0
	}
	return o
}
