package lockstep

import "github.com/wavelift/wavelift/isa"

// A Descriptor is a buffer resource.
type Descriptor struct {
	Base            uint64
	Stride, Records uint32
	// Select has DST_SEL for each component.
	Select [4]uint32
	// Format is as in [isa.Inst].
	Format          uint32
	Swizzle, AddTID bool
	// ElementSize is 2 << n bytes, and a field only before generation 9 and, for 4 or 16, from generation 11.
	// IndexStride is 8 << n records.
	ElementSize, IndexStride uint32
	// OOBSelect is a field from generation 10.
	OOBSelect uint32
}

// The values of DST_SEL.
const (
	SelectZero = 0
	SelectOne  = 1
	SelectX    = 4
)

// Identity is the DST_SEL that leaves the components in order.
var Identity = [4]uint32{SelectX, SelectX + 1, SelectX + 2, SelectX + 3}

// ScratchDescriptor returns the descriptor by which compilers reach scratch memory.
func ScratchDescriptor(arch isa.Arch, wave isa.Wave) Descriptor {
	d := Descriptor{Records: noLimit, Select: Identity, Swizzle: true, AddTID: true, ElementSize: 1, IndexStride: 2 + bit(wave == isa.Wave64), OOBSelect: 3}
	if g := arch.Generation(); g != 8 && g != 9 {
		d.Format = WordFormat(arch)
	}
	return d
}

// Words returns the descriptor as SGPRs hold it.
func (d Descriptor) Words(arch isa.Arch) [4]uint32 {
	last := d.IndexStride<<21 | bit(d.AddTID)<<23
	for i, s := range d.Select {
		last |= s << (3 * i)
	}
	swizzle := bit(d.Swizzle) << 31
	switch g := arch.Generation(); {
	case g >= 11:
		last, swizzle = last|d.Format<<12|d.OOBSelect<<28, bit(d.Swizzle)<<30|bit(d.Swizzle && d.ElementSize == 3)<<31
	case g == 10:
		const resourceLevel = 1 << 24
		last |= d.Format<<12 | resourceLevel | d.OOBSelect<<28
	default:
		last |= d.Format>>4<<12 | d.Format&15<<15 | d.ElementSize*bit(g < 9)<<19
	}
	return [4]uint32{uint32(d.Base), uint32(d.Base>>32) | d.Stride<<16 | swizzle, d.Records, last}
}

// descriptor is the inverse of [Descriptor.Words].
func (w *wave) descriptor(o isa.Operand) Descriptor {
	second, last := w.Scalars[o.Reg+1], w.Scalars[o.Reg+3]
	d := Descriptor{
		Base: w.pair(o.Reg) & (1<<48 - 1), Stride: field(second, 16, 14), Swizzle: second>>31 != 0, Records: w.Scalars[o.Reg+2],
		Format: field(last, 12, 3)<<4 | field(last, 15, 4), ElementSize: 1, IndexStride: field(last, 21, 2), AddTID: last>>23&1 != 0,
	}
	for i := range d.Select {
		d.Select[i] = field(last, 3*i, 3)
	}
	switch g := w.generation(); {
	case g >= 11:
		d.Format, d.OOBSelect, d.Swizzle, d.ElementSize = field(last, 12, 6), field(last, 28, 2), second>>30 != 0, second>>30
	case g == 10:
		d.Format, d.OOBSelect = field(last, 12, 7), field(last, 28, 2)
	case g < 9:
		d.ElementSize = field(last, 19, 2)
	}
	return d
}

// distance returns how far from the base a byte of a record lies.
func (d *Descriptor) distance(index, offset uint32) uint32 {
	if !d.Swizzle {
		return index*d.Stride + offset
	}
	element, run := uint32(2)<<d.ElementSize, uint32(8)<<d.IndexStride
	return (index/run*d.Stride+offset/element*element)*run + index%run*element + offset%element
}
