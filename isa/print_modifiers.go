package isa

func (p *printer) flag(text string, set bool) {
	if set {
		p.text(text)
	}
}

// nonzero prints a modifier that is left out when it is zero.
func (p *printer) nonzero(prefix string, v int64) {
	if v != 0 {
		p.decimal(prefix, v)
	}
}

// list prints a modifier such as " op_sel:[0,1]".
func (p *printer) list(prefix string, values []uint8) {
	p.text(prefix)
	separator := ":["
	for _, v := range values {
		p.decimal(separator, int64(v))
		separator = ","
	}
	p.text("]")
}

// bits prints the low n bits of a mask as a list, unless the mask is the default.
func (p *printer) bits(prefix string, mask, byDefault uint8, n int) {
	if mask != byDefault {
		values := [4]uint8{mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3 & 1}
		p.list(prefix, values[:n])
	}
}

// modifiers prints what follows the operands, in the order that LLVM's assembler wants.
func (p *printer) modifiers() {
	inst := p.inst
	switch inst.Encoding {
	case SOPP:
		if len(p.shape.operands) == 0 {
			p.nonzero(" ", int64(uint16(inst.SImm16)))
		}
	case SMEM:
		if inst.Args[SOffset].Kind != None && inst.Offset != 0 {
			p.hex(" offset:", int64(inst.Offset))
		}
		p.cache()
	case VOP3:
		if inst.Op.Family() == FamilyInterpolation {
			p.flag(" high", inst.Interp.High)
			p.output()
			p.opSel()
		} else {
			p.opSel()
			p.output()
		}
	case VOP3P:
		p.packed()
	case SDWA:
		p.sdwa()
	case DPP:
		p.text(" ")
		p.symbol(symbolsDppCtrl[:], inst.DPP.Ctrl, "invalid_dpp_ctrl:")
		p.hex(" row_mask:", int64(inst.DPP.RowMask))
		p.hex(" bank_mask:", int64(inst.DPP.BankMask))
		p.flag(" bound_ctrl:1", inst.DPP.BoundCtrl)
		p.flag(" fi:1", inst.DPP.FI)
	case DPP8:
		p.list(" dpp8", inst.DPP.Lanes[:])
		p.flag(" fi:1", inst.DPP.FI)
	case DS:
		p.nonzero(" offset:", int64(inst.Offset))
		p.nonzero(" offset0:", int64(inst.Offset0))
		p.nonzero(" offset1:", int64(inst.Offset1))
		p.flag(" gds", inst.GDS)
	case FLAT, GLOBAL, SCRATCH:
		p.nonzero(" offset:", int64(inst.Offset))
		p.cache()
		p.flag(" lds", inst.LDS)
	case MUBUF, MTBUF:
		p.buffer()
	case MIMG:
		p.image()
	}
}

func (p *printer) cache() {
	p.flag(" glc", p.inst.GLC)
	p.flag(" slc", p.inst.SLC)
	p.flag(" dlc", p.inst.DLC)
}

func (p *printer) output() {
	p.flag(" clamp", p.inst.Clamp)
	if p.inst.OMod != OModNone {
		p.text(" ")
		p.text(name(omodNames[:], "OMod", p.inst.OMod))
	}
}

// opSel prints a VOP3 instruction's bit for each source and then Dst's.
func (p *printer) opSel() {
	const third, dst = 1 << 2, 1 << 3
	mask := p.inst.OpSel
	switch {
	case (p.inst.Op == VPermlane16B32 || p.inst.Op == VPermlanex16B32) && mask < third:
		p.bits(" op_sel", mask, 0, 2)
	case p.shape.spec(Src2) == nil && mask&third == 0:
		p.bits(" op_sel", mask&^dst|mask&dst>>1, 0, 3)
	default:
		p.bits(" op_sel", mask, 0, 4)
	}
}

func (p *printer) packed() {
	inst, n := p.inst, len(p.shape.operands)-1
	p.bits(" op_sel", inst.OpSel, 0, n)
	if p.shape.mixed() {
		p.bits(" op_sel_hi", inst.OpSelHi, 0, n)
	} else {
		p.bits(" op_sel_hi", inst.OpSelHi, 1<<n-1, n)
		p.bits(" neg_lo", count(inst.Args[Src0].Neg)|count(inst.Args[Src1].Neg)<<1|count(inst.Args[Src2].Neg)<<2, 0, n)
		p.bits(" neg_hi", inst.NegHi, 0, n)
	}
	p.output()
}

func (p *printer) sdwa() {
	s := &p.inst.SDWA
	p.output()
	if p.layout.has(fieldDstSel) {
		p.text(" dst_sel:")
		p.text(name(selNames[:], "Sel", s.DstSel))
		p.text(" dst_unused:")
		p.text(name(unusedNames[:], "Unused", s.DstUnused))
	}
	p.text(" src0_sel:")
	p.text(name(selNames[:], "Sel", s.SrcSel[0]))
	if p.layout.has(fieldSrc1Sel) {
		p.text(" src1_sel:")
		p.text(name(selNames[:], "Sel", s.SrcSel[1]))
	}
}

func (p *printer) buffer() {
	inst := p.inst
	if uint32(inst.Format) != p.layout.fields[fieldFormat].get(p.form.word) {
		p.text(" ")
		p.symbol(symbolsFormat[:], uint16(inst.Format), "format:")
	}
	p.flag(" idxen", inst.IdxEn)
	p.flag(" offen", inst.OffEn)
	p.flag(" addr64", inst.Addr64)
	p.nonzero(" offset:", int64(inst.Offset))
	// Where the opcode implies LDS, it comes before the cache policy.
	implied := p.layout.fields[fieldLds].get(p.form.word) != 0
	p.flag(" lds", inst.LDS && implied)
	p.cache()
	p.flag(" lds", inst.LDS && !implied)
	p.flag(" tfe", inst.TFE)
}

func (p *printer) image() {
	image := &p.inst.Image
	// Ray intersection implies DMASK, DIM, UNORM and R128.
	chosen := p.shape.modifiers&ModUNorm != 0
	if chosen && image.DMask != 0 {
		p.hex(" dmask:", int64(image.DMask))
	}
	if chosen && p.layout.has(fieldDim) {
		p.text(" ")
		p.symbol(symbolsDim[:], uint16(image.Dim), "dim:")
	}
	p.flag(" unorm", chosen && image.UNorm)
	p.cache()
	p.flag(" r128", chosen && image.R128)
	p.flag(" a16", image.A16)
	p.flag(" tfe", p.inst.TFE)
	p.flag(" lwe", image.LWE)
	p.flag(" da", image.DA)
	p.flag(" d16", image.D16)
}
