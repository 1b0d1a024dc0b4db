package isa

import (
	"math/bits"
	"slices"
)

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
		inst.Offset = int32(offset.extend(offset.in(&d.word)))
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
// or a VGPR, or on RDNA2 neither. Where there is SVE it can also be both.
func (d *decoder) segmentWidth(spec *operandSpec, inst *Inst) uint8 {
	saddr := d.get(fieldSaddr)
	neither := d.layout.has(fieldNoAddr) && saddr == d.get(fieldNoAddr)
	off := saddr == d.get(fieldNoSaddr)
	switch {
	case spec.role == Base && (off || neither):
		return 0
	case spec.role == Addr && d.layout.has(fieldSve):
		return uint8(d.get(fieldSve))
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
		return d.shape.addresses.count(image)
	case spec.role == Resource && image.R128:
		return 4
	case spec.role != Dst && spec.role != Data, d.shape.operands[0].width > 4:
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

// count returns the number of address registers, or 0 if the operation cannot have the image's Dim.
func (a *addresses) count(image *ImageFields) uint8 {
	return a.counts[Dim(count(image.A16))*numDims+image.Dim]
}

// isRay reports whether a shape is that of ray intersection.
func (s *shape) isRay() bool { return s.addresses != nil && s.addresses.runs[0] != 0 }

// addressRuns returns the number of address registers that start at each place of an instruction with NSA.
// Before generation 11 each has its own place.
func (c *coder) addressRuns(inst *Inst, runs []uint8) []uint8 {
	places, left := uint8(c.get(fieldPlaces)), c.shape.addresses.count(&inst.Image)
	if places != 0 && c.shape.isRay() {
		all := c.shape.addresses.runs
		if inst.Image.A16 {
			all = c.shape.addresses.runsA16
		}
		return slices.DeleteFunc(append(runs, all[:]...), func(n uint8) bool { return n == 0 })
	}
	for ; left > 1 && len(runs)+1 != int(places); left-- {
		runs = append(runs, 1)
	}
	return append(runs, left)
}

// addressFields are the places after the first, in a layout that always has them.
var addressFields = [...]fieldID{fieldVaddr1, fieldVaddr2, fieldVaddr3, fieldVaddr4}

// maxAddresses is the most address registers that an instruction has.
const maxAddresses = len(ImageFields{}.Addrs) + 1

// addressRegisters reads the places of an image instruction's address.
func (d *decoder) addressRegisters(inst *Inst) error {
	if inst.Args[Addr].Kind == None {
		return d.invalid(fieldDim, uint32(inst.Image.Dim))
	}
	var places [maxAddresses]uint8
	places[0] = uint8(inst.Args[Addr].Reg)
	switch {
	case d.layout.has(fieldVaddr1):
		inst.Image.NSA = 1
		for i, id := range addressFields {
			places[1+i] = uint8(d.get(id))
		}
	case inst.Image.NSA == 0 || int(inst.Size) > len(d.code):
		return nil
	default:
		copy(places[1:], d.code[d.layout.size:inst.Size])
	}
	runs := d.addressRuns(inst, make([]uint8, 0, maxAddresses))
	if len(runs)-1 > 4*int(inst.Image.NSA) {
		return d.invalid(fieldNsa, uint32(inst.Image.NSA))
	}
	n := 0
	for i, length := range runs {
		if int(places[i])+int(length) > numVGPRs {
			return d.invalid(fieldVaddr, uint32(places[i]))
		}
		for j := range length {
			if n++; n > 1 {
				inst.Image.Addrs[n-2] = Reg(places[i] + j)
			}
		}
	}
	return nil
}

// addressPlaces returns the first register of each run of an address after the first.
func (c *coder) addressPlaces(inst *Inst) (places [maxAddresses - 1]uint8) {
	if c.shape.addresses == nil || inst.Image.Dim >= numDims {
		return places
	}
	runs, n := c.addressRuns(inst, nil), 0
	for i, length := range runs[:len(runs)-1] {
		n += int(length)
		places[i] = uint8(inst.Image.Addrs[n-1])
	}
	return places
}
