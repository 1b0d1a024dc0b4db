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
	var e encoder
	if err := e.encode(inst, inst.Encoding); err != nil {
		return dst, err
	}
	if inst.Encoding == VOPD {
		if err := e.second(inst); err != nil {
			return dst, err
		}
	}
	if e.layout.has(fieldVaddr1) && inst.Image.NSA == 0 {
		inst = e.scattered(*inst)
	}
	places := e.addressPlaces(inst)
	for i, id := range addressFields {
		e.set(id, uint32(places[i]))
	}
	code := e.word.append(dst, e.layout.size)
	if e.hasLiteral {
		code = binary.LittleEndian.AppendUint32(code, e.literal)
	}
	code = append(code, places[:4*e.get(fieldNsa)]...)

	var scratch Inst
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

// encode fills in the word of an instruction in an encoding.
func (e *encoder) encode(inst *Inst, encoding Encoding) error {
	f := findForm(inst.Arch, inst.Op, encoding)
	if f == nil {
		return fmt.Errorf("%v has no %v in the %v encoding", inst.Arch, inst.Op, inst.Encoding)
	}
	e.layout, e.encoding = &layouts[f.layout], true
	e.word = word{f.word, uint64(e.layout.third)}
	e.start(f)
	scratch := *inst
	e.modifiers(&scratch)
	for i := range e.shape.operands {
		if spec := &e.shape.operands[i]; spec.syntax == syntaxOperand && spec.flags&hidden == 0 && !e.operand(spec, inst) {
			return fmt.Errorf("cannot encode %v: %v has no such %v", *inst, inst.Arch, spec.role)
		}
	}
	return nil
}

// scattered names each of an image instruction's consecutive address registers.
func (e *encoder) scattered(inst Inst) *Inst {
	inst.Image.NSA = 1
	for i := uint8(1); inst.Image.Dim < numDims && i < e.shape.addresses.count(&inst.Image); i++ {
		inst.Image.Addrs[i-1] = inst.Args[Addr].Reg + Reg(i)
	}
	return &inst
}

// second adds the second operation of VOPD.
func (e *encoder) second(inst *Inst) error {
	var other encoder
	y := inst.Second()
	if err := other.encode(&y, vopdY); err != nil {
		return err
	}
	if e.word[0] |= other.word[0]; other.hasLiteral {
		e.literal, e.hasLiteral = other.literal, true
	}
	return nil
}

// operand reports whether the architecture has a code for the operand.
func (e *encoder) operand(spec *operandSpec, inst *Inst) bool {
	o := inst.Args[spec.role]
	code, ok := archCodes[inst.Arch].find(o)
	source := &e.layout.sources[spec.slot]
	modifiers := uint64(count(o.Neg))*source.neg | uint64(count(o.Abs))*source.abs | uint64(count(o.Sext))*source.sext
	e.word[0] |= modifiers &^ e.form.operandBits
	if o.Kind == Vector && spec.flags&AllowHalf != 0 && inst.OpSel&opSelBit(spec.role) != 0 && !e.layout.has(fieldOpSel) {
		code |= highHalf
	}
	if o.Acc && spec.flags&AllowAcc != 0 {
		e.set(spec.accField(), 1)
	}
	if spec.role == Addr {
		e.set(fieldSve, uint32(count(o.Kind != None)))
	}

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
	if want.Encoding == VOPD && want.Dual.Op != 0 {
		second := encoder{coder: coder{shape: &shapes[findForm(want.Arch, want.Dual.Op, vopdY).shape]}}
		if second.difference(want.Second(), got.Second()) != "" {
			return "second operation"
		}
		want.Dual = got.Dual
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
