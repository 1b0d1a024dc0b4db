package isa

import "strings"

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
		if inst.Args[SOffset].Kind != None && (inst.Offset != 0 || p.layout.has(fieldScope)) && !p.isPrefetch() {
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
	case VOP3DPP, VOP3DPP8:
		if p.layout.has(fieldOpSelHi) {
			p.packed()
		} else {
			p.opSel()
			p.output()
		}
		p.dpp()
	case DPP, DPP8:
		p.dpp()
	case VINTERP:
		p.output()
		p.opSel()
		p.decimal(" wait_exp:", int64(inst.Interp.Wait))
	case LDSDIR:
		if p.layout.has(fieldWaitVm) {
			p.decimal(" wait_va_vdst:", int64(inst.Interp.Wait))
			p.decimal(" wait_vm_vsrc:", int64(count(inst.Interp.WaitVM)))
		} else {
			p.decimal(" wait_vdst:", int64(inst.Interp.Wait))
		}
	case MAI:
		p.nonzero(" cbsz:", int64(inst.Matrix.CBSZ))
		p.nonzero(" abid:", int64(inst.Matrix.ABID))
		if p.shape.modifiers&ModNegLo != 0 {
			p.bits(" neg", inst.Matrix.BLGP, 0, 3)
		} else {
			p.nonzero(" blgp:", int64(inst.Matrix.BLGP))
		}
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

func (p *printer) dpp() {
	dpp := &p.inst.DPP
	if p.inst.Encoding.Extension() == DPP8 {
		p.list(" dpp8", dpp.Lanes[:])
	} else {
		p.text(" ")
		p.symbol(symbolsDppCtrl[:], dpp.Ctrl, "invalid_dpp_ctrl:")
		p.hex(" row_mask:", int64(dpp.RowMask))
		p.hex(" bank_mask:", int64(dpp.BankMask))
		p.flag(" bound_ctrl:1", dpp.BoundCtrl)
	}
	p.flag(" fi:1", dpp.FI)
}

func (p *printer) cache() {
	switch inst := p.inst; {
	case p.layout.has(fieldScope):
		p.policy()
	case p.layout.has(fieldScoped):
		p.flag(" sc0", inst.GLC)
		p.flag(" nt", inst.SLC)
		p.flag(" sc1", inst.SC1)
	default:
		p.flag(" glc", inst.GLC)
		p.flag(" slc", inst.SLC)
		p.flag(" dlc", inst.DLC)
		p.flag(" scc", inst.SC1)
	}
}

// policy prints the hint and the scope. The hint's name depends on the scope, and on the kind of access.
func (p *printer) policy() {
	table := symbolsLoad[:]
	if p.shape.flags&needsGLC != 0 {
		table = symbolsAtomic[:]
	} else if p.shape.spec(Data) != nil {
		table = symbolsStore[:]
	}
	var w word
	fields := &p.layout.fields
	fields[fieldScope].set(&w, uint32(p.inst.Scope))
	fields[fieldTh].set(&w, uint32(p.inst.Hint|count(p.inst.GLC)))
	policy := uint16(fields[fieldPolicy].in(&w))
	parts := [...]uint16{policy, 0}
	if lookup(table, p.inst.Arch, policy) == "" {
		// The assembler refuses some pairs whose parts it knows.
		parts = [...]uint16{policy &^ uint16(p.inst.Scope), uint16(p.inst.Scope)}
	}
	for _, part := range parts {
		if part != 0 {
			p.text(" ")
			p.symbol(table, part, "invalid_policy:")
		}
	}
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
	case p.shape.modifiers&ModByteSel != 0 && p.shape.spec(Src1) == nil:
		p.nonzero(" byte_sel:", int64(mask&1<<1|mask>>1&1))
	case p.shape.modifiers&ModByteSel != 0:
		p.nonzero(" byte_sel:", int64(mask>>2))
	case mask == 0 || mask == p.namedHalves():
	case strings.HasPrefix(p.inst.Op.String(), "v_permlane") && mask < third,
		p.inst.Op.Family() == FamilyCompare && (p.inst.Encoding != VOP3 || p.shape.spec(Dst) == nil) && mask < third && p.shape.flags&AllowHalf != 0:
		p.bits(" op_sel", mask, 0, 2)
	case p.shape.spec(Src1) == nil && (p.shape.flags&AllowHalf != 0 || p.inst.Args[Dst].Type == F32x2) && mask&^(dst|1) == 0:
		p.bits(" op_sel", mask&1|mask&dst>>2, 0, 2)
	case p.shape.spec(Src2) == nil && mask&third == 0:
		p.bits(" op_sel", mask&^dst|mask&dst>>1, 0, 3)
	default:
		p.bits(" op_sel", mask, 0, 4)
	}
}

// namedHalves returns the bits of OpSel that show in the names of registers.
func (p *printer) namedHalves() (mask uint8) {
	for _, spec := range p.shape.operands {
		if spec.flags&(AllowHalf|hidden) == AllowHalf && p.inst.Args[spec.role].Kind == Vector {
			mask |= opSelBit(spec.role)
		}
	}
	return mask & p.inst.OpSel
}

func (p *printer) packed() {
	inst, n := p.inst, p.shape.sources()
	if p.shape.modifiers&ModIndexKey != 0 {
		p.nonzero(" index_key:", int64(inst.OpSel))
	} else {
		p.bits(" op_sel", inst.OpSel, 0, n)
	}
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
	// The conversions from 8-bit floats always write all of Dst.
	if p.layout.has(fieldDstSel) && (p.shape.modifiers&ModDstSel != 0 || len(p.shape.operands) != 2) {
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
	chosen := !p.shape.isRay()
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
