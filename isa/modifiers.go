package isa

import "encoding/binary"

// A coder moves fields between an instruction's bits and an Inst, in either
// direction, so that each encoding's modifiers are listed once.
type coder struct {
	layout *layout
	form   *form
	shape  *shape
	// free is word without the bits that operands take.
	word, free word
	encoding   bool
}

// append appends the first bytes of w.
func (w *word) append(code []byte, size uint8) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(code, w[0]), uint32(w[1]))[:len(code)+int(size)]
}

// start sets the form. The word must be complete, unless c is encoding.
func (c *coder) start(f *form) {
	c.form, c.shape = f, &shapes[f.shape]
	c.free[0], c.free[1] = c.word[0]&^f.operandBits, c.word[1]
}

func (c *coder) get(id fieldID) uint32 { return c.layout.fields[id].in(&c.word) }

func (c *coder) set(id fieldID, value uint32) { c.layout.fields[id].set(&c.word, value) }

// modifier returns a field's value, after setting it if c is encoding. The bits
// that an operand takes read as zero.
func (c *coder) modifier(id fieldID, value uint32) uint32 {
	f := &c.layout.fields[id]
	if c.encoding {
		operands := c.word[0] & c.form.operandBits
		f.set(&c.word, value)
		c.word[0] = c.word[0]&^c.form.operandBits | operands
		return value
	}
	return f.extend(f.in(&c.free))
}

func (c *coder) flag(id fieldID, p *bool) {
	var value uint32
	if *p {
		value = 1
	}
	*p = c.modifier(id, value) != 0
}

func number[T ~uint8 | ~uint16 | ~int32](c *coder, id fieldID, p *T) {
	*p = T(c.modifier(id, uint32(*p)))
}

// numSels is the number of Sel values. In the encoding the whole dword comes last.
const numSels = uint32(SelWord1) + 1

func (c *coder) sel(id fieldID, p *Sel) {
	if c.layout.has(id) {
		*p = Sel((c.modifier(id, (uint32(*p)+numSels-1)%numSels) + 1) % numSels)
	}
}

// mixed reports whether a VOP3P shape is that of v_mad_mix or v_fma_mix.
func (s *shape) mixed() bool {
	return s.modifiers&(ModOpSelHi|ModNegHi) == ModOpSelHi && s.flags&AllowAbs != 0
}

// sources returns the number of sources that a VOP3P shape has in its text.
func (s *shape) sources() int { return min(len(s.operands)-1, 3) }

// modifiers moves every field that is not an operand.
func (c *coder) modifiers(inst *Inst) {
	switch inst.Encoding {
	case SOPP, SOPK:
		if c.encoding {
			c.set(fieldSimm16, uint32(inst.SImm16))
		} else {
			inst.SImm16 = int16(c.get(fieldSimm16))
		}
	case SMEM:
		c.scalarMemory(inst)
	case VOP3DPP, VOP3DPP8:
		c.thirdDPP(inst)
	case VINTERP:
		c.output(inst)
		number(c, fieldWait, &inst.Interp.Wait)
	case LDSDIR:
		c.interpolation(&inst.Interp)
		number(c, fieldWait, &inst.Interp.Wait)
		c.flag(fieldWaitVm, &inst.Interp.WaitVM)
	case MAI:
		number(c, fieldCbsz, &inst.Matrix.CBSZ)
		number(c, fieldAbid, &inst.Matrix.ABID)
		number(c, fieldBlgp, &inst.Matrix.BLGP)
	case VOP3:
		c.output(inst)
		if opInfos[inst.Op].family == FamilyInterpolation {
			c.interpolation(&inst.Interp)
		}
	case VOP3P:
		c.packed(inst)
	case VINTRP:
		c.interpolation(&inst.Interp)
	case SDWA:
		c.flag(fieldClamp, &inst.Clamp)
		number(c, fieldOmod, &inst.OMod)
		number(c, fieldDstUnused, &inst.SDWA.DstUnused)
		c.sel(fieldDstSel, &inst.SDWA.DstSel)
		c.sel(fieldSrc0Sel, &inst.SDWA.SrcSel[0])
		c.sel(fieldSrc1Sel, &inst.SDWA.SrcSel[1])
	case DPP:
		c.dpp(&inst.DPP)
	case DPP8:
		c.dpp8(&inst.DPP)
	case DS:
		c.flag(fieldGds, &inst.GDS)
		if c.shape.modifiers&ModOffset01 != 0 {
			number(c, fieldOffset0, &inst.Offset0)
			number(c, fieldOffset1, &inst.Offset1)
		} else {
			number(c, fieldOffset, &inst.Offset)
		}
	case FLAT, GLOBAL, SCRATCH:
		c.cache(inst)
		number(c, fieldOffset, &inst.Offset)
		c.flag(fieldLds, &inst.LDS)
	case MUBUF, MTBUF:
		c.cache(inst)
		number(c, fieldOffset, &inst.Offset)
		number(c, fieldFormat, &inst.Format)
		c.flag(fieldLds, &inst.LDS)
		c.flag(fieldTfe, &inst.TFE)
		c.flag(fieldOffen, &inst.OffEn)
		c.flag(fieldIdxen, &inst.IdxEn)
		c.flag(fieldAddr64, &inst.Addr64)
	case MIMG:
		c.cache(inst)
		c.flag(fieldTfe, &inst.TFE)
		c.image(&inst.Image)
	case EXP:
		number(c, fieldTarget, &inst.Export.Target)
		number(c, fieldEn, &inst.Export.Enable)
		c.flag(fieldCompr, &inst.Export.Compr)
		c.flag(fieldDone, &inst.Export.Done)
		c.flag(fieldVm, &inst.Export.VM)
		c.flag(fieldRow, &inst.Export.Row)
	}
}

func (c *coder) output(inst *Inst) {
	c.flag(fieldClamp, &inst.Clamp)
	number(c, fieldOmod, &inst.OMod)
	number(c, fieldOpSel, &inst.OpSel)
}

func (c *coder) thirdDPP(inst *Inst) {
	if c.layout.has(fieldOpSelHi) {
		c.packed(inst)
	} else {
		c.output(inst)
	}
	if inst.Encoding == VOP3DPP {
		c.dpp(&inst.DPP)
	} else {
		c.dpp8(&inst.DPP)
	}
}

func (c *coder) dpp(p *DPPFields) {
	number(c, fieldDppCtrl, &p.Ctrl)
	number(c, fieldRowMask, &p.RowMask)
	number(c, fieldBankMask, &p.BankMask)
	c.flag(fieldBoundCtrl, &p.BoundCtrl)
	c.flag(fieldFi, &p.FI)
}

func (c *coder) scalarMemory(inst *Inst) {
	if c.layout.has(fieldScope) {
		c.policy(inst)
	} else {
		c.flag(fieldGlc, &inst.GLC)
		c.flag(fieldDlc, &inst.DLC)
	}
	if o := c.shape.operands; len(o) > 0 && (o[0].syntax == syntaxDecimal || o[len(o)-1].syntax == syntaxDecimal) {
		inst.SImm16 = int16(c.modifier(fieldSdata, uint32(inst.SImm16)))
	}
}

func (c *coder) cache(inst *Inst) {
	if c.layout.has(fieldScope) {
		c.policy(inst)
		return
	}
	c.flag(fieldGlc, &inst.GLC)
	c.flag(fieldSlc, &inst.SLC)
	if c.layout.has(fieldSc1) {
		c.flag(fieldSc1, &inst.SC1)
	} else {
		c.flag(fieldDlc, &inst.DLC)
	}
}

// policy moves the scope and the hint, of which an atomic's lowest bit is GLC.
func (c *coder) policy(inst *Inst) {
	number(c, fieldScope, &inst.Scope)
	if number(c, fieldTh, &inst.Hint); c.shape.flags&needsGLC != 0 {
		c.flag(fieldGlc, &inst.GLC)
		inst.Hint &^= 1
	}
}

// packed leaves out the bits of a source that the operation lacks. Assemblers
// set its OP_SEL_HI.
func (c *coder) packed(inst *Inst) {
	sources := uint32(1)<<c.shape.sources() - 1
	c.flag(fieldClamp, &inst.Clamp)
	inst.OpSel = uint8(c.modifier(fieldOpSel, uint32(inst.OpSel)) & sources)
	inst.OpSelHi = uint8(c.modifier(fieldOpSelHi, uint32(inst.OpSelHi)|^sources) & sources)
	if !c.shape.mixed() {
		inst.NegHi = uint8(c.modifier(fieldNegHi, uint32(inst.NegHi)) & sources)
	}
}

func (c *coder) interpolation(p *InterpFields) {
	number(c, fieldAttr, &p.Attr)
	number(c, fieldAttrChan, &p.Chan)
	number(c, fieldParam, &p.Param)
	c.flag(fieldHigh, &p.High)
}

func (c *coder) dpp8(p *DPPFields) {
	const bits, mask = 3, 7
	var lanes uint32
	for i, lane := range p.Lanes {
		lanes |= uint32(lane&mask) << (bits * i)
	}
	lanes = c.modifier(fieldLanes, lanes)
	for i := range p.Lanes {
		p.Lanes[i] = uint8(lanes>>(bits*i)) & mask
	}
	c.flag(fieldFi, &p.FI)
	noFI := !p.FI
	c.flag(fieldNoFi, &noFI)
}

func (c *coder) image(p *ImageFields) {
	number(c, fieldDmask, &p.DMask)
	number(c, fieldDim, &p.Dim)
	number(c, fieldNsa, &p.NSA)
	c.flag(fieldDa, &p.DA)
	c.flag(fieldUnorm, &p.UNorm)
	c.flag(fieldR128, &p.R128)
	c.flag(fieldA16, &p.A16)
	c.flag(fieldD16, &p.D16)
	c.flag(fieldLwe, &p.LWE)
	// The bit is a part of the opcode too, and marks a variant only if the form's own opcode has it clear.
	if c.layout.fields[fieldVariant].get(c.form.word) == 0 {
		c.flag(fieldVariant, &p.Variant)
	}
}
