package isa

// A coder moves fields between an instruction's bits and an Inst, in either
// direction, so that each encoding's modifiers are listed once.
type coder struct {
	layout   *layout
	form     *form
	shape    *shape
	word     uint64
	encoding bool
}

func (c *coder) get(id fieldID) uint32 { return c.layout.fields[id].get(c.word) }

func (c *coder) set(id fieldID, value uint32) { c.word = c.layout.fields[id].set(c.word, value) }

// modifier returns a field's value, after setting it if c is encoding. The bits
// that an operand takes read as zero.
func (c *coder) modifier(id fieldID, value uint32) uint32 {
	f := &c.layout.fields[id]
	if c.encoding {
		c.word = c.word&c.form.operandBits | f.set(c.word, value)&^c.form.operandBits
		return value
	}
	return f.extend(f.get(c.word &^ c.form.operandBits))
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
func (s *shape) mixed() bool { return s.modifiers&(ModOpSelHi|ModNegHi) == ModOpSelHi }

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
		c.flag(fieldGlc, &inst.GLC)
		c.flag(fieldDlc, &inst.DLC)
		if len(c.shape.operands) > 0 && c.shape.operands[0].syntax == syntaxDecimal {
			inst.SImm16 = int16(c.modifier(fieldSdata, uint32(inst.SImm16)))
		}
	case VOP3:
		c.flag(fieldClamp, &inst.Clamp)
		number(c, fieldOmod, &inst.OMod)
		number(c, fieldOpSel, &inst.OpSel)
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
		number(c, fieldDppCtrl, &inst.DPP.Ctrl)
		number(c, fieldRowMask, &inst.DPP.RowMask)
		number(c, fieldBankMask, &inst.DPP.BankMask)
		c.flag(fieldBoundCtrl, &inst.DPP.BoundCtrl)
		c.flag(fieldFi, &inst.DPP.FI)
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
	}
}

func (c *coder) cache(inst *Inst) {
	c.flag(fieldGlc, &inst.GLC)
	c.flag(fieldSlc, &inst.SLC)
	c.flag(fieldDlc, &inst.DLC)
}

// packed leaves out the bits of a source that the operation lacks. Assemblers
// set its OP_SEL_HI.
func (c *coder) packed(inst *Inst) {
	sources := uint32(1)<<(len(c.shape.operands)-1) - 1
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
