package isa

import (
	"encoding/binary"
	"slices"
)

// A Form describes the well-formed instructions of one operation in one
// encoding, for making them: change Template within what Operands and Modifiers
// allow, and [Encode] it. Each choice is allowed by itself; the limit on scalar
// sources in one vector instruction is left to the caller.
type Form struct {
	// Template has VGPRs wherever it can. No two of its operands overlap,
	// unless the encoding ties them. In VOPD its second operation moves v255 to itself.
	Template Inst
	// Operands is zero for a role that is absent or that the encoding fixes.
	Operands [NumRoles]Allowed
	// Modifiers leaves out the fields that every instruction of the encoding
	// may set, such as a source's Sel, DPP controls, DMask and Format.
	Modifiers Modifiers
}

// Allowed is a set of things that an operand may be or have.
type Allowed uint16

// The members of the set.
const (
	AllowVector Allowed = 1 << iota
	AllowScalar
	AllowInline
	AllowLiteral
	AllowImmediate
	AllowNeg
	AllowAbs
	AllowSext
	// AllowHalf marks a 16-bit operand that can be either half of a VGPR. Outside VOP3
	// and VINTERP that must be one of the first 128.
	AllowHalf
	// AllowAcc marks an operand that may have Acc. Beside a matrix product's factors, all such operands must agree.
	AllowAcc
)

// Modifiers is a set of instruction-level modifiers.
type Modifiers uint32

// Form describes the operation in an encoding. It reports false if the
// architecture lacks that form or wave size.
func (op Op) Form(arch Arch, wave Wave, encoding Encoding) (Form, bool) {
	f := findForm(arch, op, encoding)
	if f == nil {
		return Form{}, false
	}
	const literal = 0x3039
	l, s := &layouts[f.layout], &shapes[f.shape]
	result, w := Form{Modifiers: s.modifiers}, word{f.word, uint64(l.third)}
	spacing := 16 // the widest operand
	if slices.ContainsFunc(s.operands, func(spec operandSpec) bool { return spec.width > 16 }) {
		spacing = 32
	}
	for i, spec := range s.operands {
		if spec.syntax != syntaxOperand || spec.flags&hidden != 0 {
			continue
		}
		result.Operands[spec.role] = spec.flags & (hidden - 1)
		code := uint32(i * spacing)
		switch {
		case spec.flags&AllowVector != 0:
			code += firstVGPR
		case spec.flags&AllowInline != 0 && (spec.role == Src1 && op.Family() == FamilyVectorALU || spec.flags&AllowScalar == 0):
			// A lane select beside a scalar source would be one scalar too many.
			code, _ = archCodes[arch].find(Operand{Kind: InlineInt, Value: 1})
		case spec.flags&AllowImmediate != 0:
			code = 1
		case spec.flags == 0:
			code, _ = archCodes[arch].find(Operand{Kind: Special, Reg: Null})
		}
		l.fields[spec.field].set(&w, code)
	}
	code := w.append(nil, l.size)
	if Decode(arch, wave, binary.LittleEndian.AppendUint32(code, literal), &result.Template) != nil {
		return Form{}, false
	}
	if encoding == VOPD {
		last := Operand{Kind: Vector, Type: B32, Width: 1, Reg: numVGPRs - 1}
		result.Template.Dual = DualFields{Op: VMovB32, Dst: last, Src0: last}
	}
	return result, true
}
