package isa

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/guest"
)

// Check holds an instruction to the rules of the manuals that [Decode] does not
// enforce. Decode must have read inst from the start of code. It allocates only to fail.
//
// The error is a [*DecodeError]. It has [ErrInvalid] for a reserved bit, an operand
// that the instruction has no way to read, and a hardware register that does not
// exist. It has [ErrUndefined] for what breaks a rule and still has an evident meaning.
func Check(code []byte, inst *Inst) error {
	// The commonest instructions, short ones on VGPRs and those without operands, have no spare bit and no choice of operand.
	isShort := (inst.Encoding == VOP1 || inst.Encoding == VOP2 || inst.Encoding == VOPC) && inst.Arch != PS4Pro
	if isShort && inst.Args[Src0].Kind == Vector && inst.Op != VWritelaneB32 && inst.Op != VReadlaneB32 || inst.Encoding == SOPP {
		return nil
	}
	// Nor can a single scalar word be wrong beside VGPRs.
	if first := &inst.Args[Src0]; isShort && inst.Encoding != VOP1 && first.Kind != Special && first.Width == 1 &&
		inst.Args[Src1].Kind == Vector && (inst.Args[Src2].Kind == None || inst.Args[Src2].Kind == Vector) && inst.Op != VWritelaneB32 && inst.Op != VReadlaneB32 {
		return nil
	}
	var c coder
	if !c.find(inst.Arch, code) || c.form.op != inst.Op {
		return &DecodeError{Err: ErrUnknownOpcode, Arch: inst.Arch, detail: "the instruction was not decoded from this code"}
	}
	reason, detail := ErrInvalid, c.invalidity(inst)
	if detail == "" {
		reason, detail = ErrUndefined, c.irregularity(inst)
	}
	if detail == "" {
		return nil
	}
	return &DecodeError{Err: reason, Arch: inst.Arch, Encoding: inst.Encoding, Op: inst.Op, Size: int(inst.Size), detail: detail}
}

// find looks up the form at the start of code as Decode does, and reports whether there is one.
func (c *coder) find(arch Arch, code []byte) bool {
	if !arch.valid() || len(code) < 4 {
		return false
	}
	first := firstDwords(code)
	for _, candidate := range candidates[archPrefixes[arch][uint32(first)>>prefixShift]] {
		if first&candidate.mask != candidate.match {
			continue
		}
		if c.layout, c.word[0] = &layouts[candidate.layout], first; c.layout.size > 8 && len(code) >= 12 {
			c.word[1] = uint64(binary.LittleEndian.Uint32(code[8:]))
		}
		byOpcode, opcode := opcodeTables[candidate.opcodes], c.get(fieldOp)
		if int(opcode) >= len(byOpcode) || byOpcode[opcode] == 0 {
			return false
		}
		c.start(&forms[byOpcode[opcode]])
		return true
	}
	return false
}

// invalidity says why an instruction has no meaning, or gives "".
func (c *coder) invalidity(inst *Inst) string {
	if first, third := c.free[0]&c.layout.reserved, uint32(c.free[1])&c.layout.thirdReserved; first != 0 || third != 0 {
		bit := bits.TrailingZeros64(first)
		if first == 0 {
			bit += bits.TrailingZeros32(third)
		}
		return fmt.Sprintf("bit %d of %v is reserved, and is set; the code may be for another architecture", bit, inst.Encoding)
	}
	if inst.Addr64 && (inst.OffEn || inst.IdxEn) {
		return "ADDR64 cannot go with OFFEN or IDXEN"
	}
	for i := range c.shape.operands {
		spec := &c.shape.operands[i]
		switch o := &inst.Args[spec.role]; {
		case spec.syntax == syntaxHwreg:
			if id := c.get(fieldHwreg); lookup(symbolsHwreg[:], inst.Arch, uint16(id)) == "" {
				return fmt.Sprintf("there is no hardware register %d", id)
			}
		case spec.syntax != syntaxOperand || spec.flags&hidden != 0:
		case o.Kind == Vector && spec.flags&AllowVector == 0:
			return fmt.Sprintf("its %v cannot be a VGPR", spec.role)
		case o.Kind == Special && o.Reg == LDSDirect && !takesLDSDirect(inst, spec):
			return "lds_direct can only be the first source of a vector instruction, of at most 32 bits, without SDWA or reversed operands"
		}
	}
	return ""
}

func isVectorALU(e Encoding) bool { return e >= VOP1 && e <= DPP8 || e > EXP }

func takesLDSDirect(inst *Inst, spec *operandSpec) bool {
	reversed := strings.Contains(inst.Op.String(), "rev_") && inst.Args[Src1].Kind != None
	return isVectorALU(inst.Encoding) && inst.Encoding != SDWA && spec.role == Src0 && spec.width == 1 && !reversed
}

// isInBase reports whether an instruction of an overlay is one of its base too.
func (c *coder) isInBase(inst *Inst) bool {
	base := bases[inst.Arch]
	for _, o := range inst.Args {
		if _, ok := archCodes[base].find(o); o.Kind == InlineFloat && !ok {
			return false
		}
	}
	return inst.OpSel == 0 && findForm(base, inst.Op, inst.Encoding) != nil
}

// sharesBank reports whether a VOPD instruction needs more of a bank of VGPRs than that can give.
// A second move can use the port of the third source.
func sharesBank(inst *Inst) bool {
	const banks = 4
	clash := func(x, y *Operand) bool {
		return x.Kind == Vector && y.Kind == Vector && x.Reg != y.Reg && x.Reg%banks == y.Reg%banks
	}
	moves := inst.Op == VMovB32 && inst.Dual.Op == VMovB32
	return !moves && clash(&inst.Args[Src0], &inst.Dual.Src0) || clash(&inst.Args[Src1], &inst.Dual.Src1)
}

// irregularity says which rule an instruction breaks, and how it is read, or gives "".
func (c *coder) irregularity(inst *Inst) string {
	switch {
	case bases[inst.Arch] != 0 && !c.isInBase(inst):
		return "what this architecture adds to its base is in no manual; it is read as emulators read it"
	case inst.Image.Variant:
		return "the opcodes of the _a samples are in no manual; each is taken for the sample without _a"
	case inst.Encoding == MIMG && c.get(fieldTolerated) != 0:
		return "a reserved bit of MIMG is set, as in some PS4 games, and is ignored"
	case inst.Encoding == VOPD && sharesBank(inst):
		return "the two operations of VOPD read different VGPRs of one bank through one port; each is read as it is named"
	}
	type scalar struct {
		kind Kind
		reg  Reg
	}
	var scalars [Src3 - Src0]scalar
	n := 0
	for i := range c.shape.operands {
		spec := &c.shape.operands[i]
		o := &inst.Args[spec.role]
		if spec.syntax != syntaxOperand || o.Kind == None || o.Kind == Vector || o.Kind == Special && (o.Reg == LDSDirect || o.Reg == Null) {
			continue
		}
		if spec.flags&(AllowVector|AllowScalar|AllowInline|hidden) == AllowVector {
			return fmt.Sprintf("the %v of %v must be a VGPR; the operand is read as it is", spec.role, inst.Op.Mnemonic(inst.Arch))
		}
		if o.Kind == Scalar && o.Width > 1 && c.get(spec.field)%min(uint32(1)<<bits.Len8(o.Width-1), 4) != 0 && spec.flags&hidden == 0 {
			return "a range of SGPRs is not aligned; the registers that it names are used"
		}
		// V_WRITELANE can take its lane from M0 beside another scalar.
		isRead := o.Kind != InlineInt && o.Kind != InlineFloat && spec.role >= Src0 && spec.role <= Src2 && (inst.Op != VWritelaneB32 || spec.role == Src0)
		if value := (scalar{o.Kind, o.Reg}); isRead && !slices.Contains(scalars[:n], value) {
			scalars[n] = value
			n++
		}
	}
	if n > 1 && isVectorALU(inst.Encoding) && (n > 2 || guest.Of(inst.Arch).LimitsScalars) {
		return "a vector instruction has more scalar sources than the hardware can read; each is read as it is named"
	}
	return ""
}
