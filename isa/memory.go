package isa

import "math/bits"

// memoryOperand returns the code and width of a memory or export instruction's
// operand, which depend on its modifiers. The width is 0 if it is absent.
func (d *decoder) memoryOperand(spec *operandSpec, code uint32, inst *Inst) (uint32, uint8) {
	if spec.flags&needsGLC != 0 && !inst.GLC || spec.role == Dst && inst.LDS {
		return 0, 0
	}
	width := spec.width
	switch inst.Encoding {
	case SMRD, SMEM:
		if spec.role == SOffset {
			return d.scalarOffset(inst)
		}
	case GLOBAL, SCRATCH:
		width = d.segmentWidth(spec, inst)
	case MUBUF, MTBUF:
		switch {
		case spec.role == Addr && inst.Addr64:
			width = 2
		case spec.role == Addr:
			width = count(inst.IdxEn) + count(inst.OffEn)
		case spec.role == Dst:
			width += count(inst.TFE)
		}
	case MIMG:
		width = d.imageWidth(spec, inst)
	case EXP:
		enables, source := uint8(1), spec.role-Src0
		if inst.Export.Compr {
			enables, source = 3, 2*source
		}
		width = count(inst.Export.Enable>>source&enables != 0)
	}
	return code, width
}

func count(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// scalarOffset decodes the register and constant offsets of scalar memory.
func (d *decoder) scalarOffset(inst *Inst) (code uint32, width uint8) {
	offset := &d.layout.fields[fieldOffset]
	both := !d.layout.has(fieldImm)
	if both || d.get(fieldImm) != 0 {
		inst.Offset = int32(offset.extend(offset.get(d.word)))
	}
	code = d.get(fieldSoffset)
	switch {
	case both:
		return code, count(code != d.get(fieldNoSoffset))
	case d.get(fieldSoe) != 0:
		return d.get(fieldSoffsetToo), 1
	case d.get(fieldImm) != 0:
		return 0, 0
	case d.layout.has(fieldLiteral) && code == d.get(fieldLiteral):
		inst.Offset = int32(d.literal(inst) * 4)
		return 0, 0
	}
	return code, 1
}

// segmentWidth is the width of a global or scratch operand. A global address is
// a VGPR pair, or an SGPR pair and a VGPR offset. A scratch address is an SGPR
// or a VGPR, or on RDNA2 neither.
func (d *decoder) segmentWidth(spec *operandSpec, inst *Inst) uint8 {
	saddr := d.get(fieldSaddr)
	neither := d.layout.has(fieldNoAddr) && saddr == d.get(fieldNoAddr)
	off := saddr == d.get(fieldNoSaddr)
	switch {
	case spec.role == Base && (off || neither):
		return 0
	case spec.role == Addr && inst.Encoding == SCRATCH:
		return count(off)
	case spec.role == Addr:
		return 1 + count(off)
	}
	return spec.width
}

func (d *decoder) imageWidth(spec *operandSpec, inst *Inst) uint8 {
	image := &inst.Image
	switch {
	case spec.role == Addr && d.shape.addresses != nil:
		return d.shape.addresses[Dim(count(image.A16))*numDims+image.Dim]
	case spec.role == Resource && image.R128:
		return 4
	case spec.role != Dst && spec.role != Data:
		return spec.width
	}
	// DMASK picks the components, except that a gather returns four of the one it picks.
	data := &d.shape.operands[0]
	width := data.width
	if width < 4 {
		width = max(1, uint8(bits.OnesCount8(image.DMask)))
	}
	if image.D16 && !d.layout.has(fieldD16Unpacked) {
		width = (width + 1) / 2
	}
	if spec.role == Dst {
		// Compare-and-swap returns half of what it sends.
		width = max(1, width*spec.width/data.width) + count(inst.TFE || image.LWE)
	}
	return width
}

// addressRegisters reads the NSA dwords of an image instruction.
func (d *decoder) addressRegisters(inst *Inst) error {
	if inst.Args[Addr].Kind == None {
		return d.invalid(fieldDim, uint32(inst.Image.Dim))
	}
	nsa, more := inst.Image.NSA, inst.Args[Addr].Width-1
	if nsa == 0 {
		return nil
	}
	if more > 4*nsa {
		return d.invalid(fieldNsa, uint32(nsa))
	}
	if int(inst.Size) <= len(d.code) {
		for i, reg := range d.code[d.layout.size:][:more] {
			inst.Image.Addrs[i] = Reg(reg)
		}
	}
	return nil
}
