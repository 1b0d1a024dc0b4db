package resources

import (
	"math"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/reflection"
)

// What the hardware's range checks let through; docs/memory.md has the rules.

// The classes of access, which are checked in different ways.
const (
	scalar = iota
	byOffset
	byIndex
	numClasses
)

// A class bounds the accesses of one class to a buffer.
type class struct {
	used bool
	// end is the greatest offset plus size, without the scalar offset.
	end, scalarOffset uint64
	// piece is the most bytes that one check lets through, and slack how far they can reach past the word of the first.
	piece, slack uint32
}

// usage is what the code does with a descriptor, whatever that holds.
type usage struct {
	classes [numClasses]class
	// changes says that the program writes the buffer, or waits for others to.
	changes bool
	// shared says that one of its instructions finds another descriptor too.
	shared bool
	// converts says that an access takes its format from the descriptor, for some components.
	converts   bool
	components uint8
	// reachesMemory is false if every access goes to scratch memory where the descriptor adds the lane's number.
	reachesMemory bool
}

// largestElement is the size of a format that is not known.
const largestElement = 16

func (p *planner) usageOf(all []access) (found usage) {
	for i := range all {
		x, args := &all[i], p.f.Args(all[i].value)
		offset, scalarOffset := p.f.At(args[ir.BufferOffset]), p.f.At(args[ir.BufferScalarOffset])
		c, bytes, piece := &found.classes[byOffset], x.Bytes(), min(x.Bytes(), 4)
		switch format, constant := p.f.Constant(args[ir.BufferFormat]); {
		case !constant:
			found.converts, bytes, piece = true, largestElement, largestElement
			if found.components |= p.routes[x.value].components; x.op.IsStore() {
				found.components = allComponents
			}
		case x.Has(ir.Formatted):
			bytes = descriptor.ElementBytes(p.chip, uint32(format))
			piece = bytes
		case x.op.IsAtomic():
			piece = bytes
		}
		slack := max(piece, 1) - 1
		if x.Has(ir.Scalar) {
			c = &found.classes[scalar]
		} else if x.Has(ir.Indexed) {
			c = &found.classes[byIndex]
		}
		if x.Has(ir.Scalar) && piece <= 4 || !x.Has(ir.Indexed) && 4%max(piece, 1) == 0 && min(offset.Align, scalarOffset.Align) >= alignment(piece) {
			slack = 0
		}
		*c = class{true, max(c.end, offset.Max+uint64(bytes)), max(c.scalarOffset, scalarOffset.Max), max(c.piece, piece), max(c.slack, slack)}
		found.changes = found.changes || !x.op.IsLoad() || x.Has(ir.Coherent)
		found.shared = found.shared || x.shared
		found.reachesMemory = found.reachesMemory || p.u.ScratchBytes == 0 || x.Has(ir.Formatted|ir.Scalar)
	}
	return found
}

func (u *usage) isVector() bool { return u.classes[byOffset].used || u.classes[byIndex].used }

// reach is how far from the base the code can go in a buffer that is not swizzled, whatever its size and stride.
func (u *usage) reach() (most uint64) {
	if u.classes[byIndex].used {
		return math.MaxUint32
	}
	for _, c := range u.classes {
		most = max(most, c.end+c.scalarOffset)
	}
	return (most + 3) &^ 3
}

// bytes is the size of an access to a buffer whose format is compiled in.
func (p *planner) bytes(d *traced, x *access) uint32 {
	if !x.Has(ir.Formatted) {
		return x.Bytes()
	}
	format, constant := p.f.Constant(p.f.Args(x.value)[ir.BufferFormat])
	if !constant {
		format = uint64(d.Word3)
	}
	return descriptor.ElementBytes(p.chip, uint32(format))
}

// isRounded reports whether the hardware rounds the address of an access down to its size, or to a word.
func (p *planner) isRounded(x *access) bool { return p.u.AlignsBuffers() && !x.Has(ir.Formatted) }

// isAligned reports whether a vector access lies at a multiple of its size, or of a word, from the base.
func (p *planner) isAligned(d *traced, x *access) bool {
	args := p.f.Args(x.value)
	known := min(p.f.At(args[ir.BufferOffset]).Align, p.f.At(args[ir.BufferScalarOffset]).Align)
	if x.Has(ir.Indexed) {
		known = min(known, alignment(d.stride))
	}
	return known >= min(alignment(p.bytes(d, x)), 2)
}

// deviceCheck says how the end of a binding can stand for the hardware's check, given a base and a size in whole words.
func (p *planner) deviceCheck(d *traced, x *access) Way {
	if x.Has(ir.Scalar) {
		if p.chip.RecordsAreBytes && d.stride > 1 {
			return ByAddress // the vector unit has another size
		}
		return DeviceChecksBytes
	}
	var byByte, byRecord bool
	switch p.chip.RangeCheck {
	case guest.RangeCheckByStride:
		byByte, byRecord = d.stride == 0, true
	case guest.RangeCheckBySwizzle:
		byByte = true
	case guest.RangeCheckByIndex:
		byByte, byRecord = d.stride == 0, x.Has(ir.Indexed)
	case guest.RangeCheckBySelect:
		mode := guest.OOBSelect(p.chip.Buffer.OOBSelect.In(d.Word3))
		byByte, byRecord = d.stride == 0 && mode == guest.OOBSelectRaw, mode == guest.OOBSelectIndexAndOffset || mode == guest.OOBSelectIndex
	}
	args, bytes := p.f.Args(x.value), p.bytes(d, x)
	switch end := p.f.At(args[ir.BufferOffset]).Max + p.f.At(args[ir.BufferScalarOffset]).Max + uint64(bytes); {
	case bytes == 0 || d.Word3&descriptor.ValidMask(p.chip) == 0:
		return DeviceChecksBytes // it reaches nothing
	case !p.isRounded(x) && !p.isAligned(d, x):
	case byByte && (bytes <= 4 || !x.Has(ir.Formatted)): // an element is checked as a whole
		return DeviceChecksBytes
	case !byByte && byRecord && end <= uint64(d.stride) && (d.stride%4 == 0 || p.isAligned(d, x)):
		return DeviceChecksIndex
	}
	return ByAddress
}

// size returns the bytes that the descriptor covers, given its word 1.
func (p *planner) size(d *traced, word1 step) step {
	if p.chip.RecordsAreBytes && !d.classes[scalar].used {
		return d.steps[2]
	}
	return p.op(reflection.StepSpan, d.steps[2], p.field(word1, p.chip.Buffer.Stride))
}

// checkedSize returns the size of a binding whose end is the range check.
func (p *planner) checkedSize(d *traced) step {
	reach := d.reach()
	if d.Wide {
		reach = (reach + 15) &^ 15 // three words are loaded as four
	}
	size := p.opK(reflection.StepMin, p.size(d, d.steps[1]), saturated(reach))
	if d.isVector() {
		return size // the key holds it to whole words
	}
	return p.opK(reflection.StepAnd, p.opK(reflection.StepAdd, size, 3), ^uint32(3))
}

// layout returns words 1 and 3, as constants if they are compiled in.
func (p *planner) layout(d *traced) (word1, word3 step) {
	if d.Fixed {
		return p.constant(d.Word1), p.constant(d.Word3)
	}
	return d.steps[1], d.steps[3]
}

// past returns how far past the descriptor's size a class of access can go, in a buffer that is not swizzled.
func (p *planner) past(d *traced, which int) step {
	c, indexed := &d.classes[which], which == byIndex
	if which == scalar {
		return p.constant(c.slack)
	}
	word1, word3 := p.layout(d)
	stride, no, yes := p.field(word1, p.chip.Buffer.Stride), p.constant(0), p.constant(1)
	unstrided := p.opK(reflection.StepEqual, stride, 0)
	// An access may have its bytes checked. If not, it may have its index checked, and then its offset against the stride too.
	byByte, byRecord, inRecord := yes, yes, no
	if indexed {
		byByte = unstrided
	}
	switch p.chip.RangeCheck {
	case guest.RangeCheckByStride:
		if byByte = unstrided; indexed {
			inRecord = yes
		}
	case guest.RangeCheckBySwizzle:
		byByte = yes
	case guest.RangeCheckBySelect:
		mode := p.field(word3, p.chip.Buffer.OOBSelect)
		byByte = p.pick(p.opK(reflection.StepEqual, mode, uint32(guest.OOBSelectRaw)), byByte, no)
		byRecord = p.opK(reflection.StepBelow, mode, uint32(guest.OOBSelectRecords))
		inRecord = p.opK(reflection.StepEqual, mode, uint32(guest.OOBSelectIndexAndOffset))
	}
	end := p.constant(saturated(c.end + c.scalarOffset))
	over := p.op(reflection.StepSub, end, p.op(reflection.StepMin, stride, end))
	over = p.pick(inRecord, p.opK(reflection.StepMin, over, saturated(c.scalarOffset+uint64(max(c.piece, 1))-1)), over)
	// With no index, the offsets alone bound an access that nothing checks.
	unchecked := end
	if indexed {
		unchecked = p.constant(reflection.Unbounded)
	}
	return p.pick(byByte, p.constant(c.slack), p.pick(byRecord, over, unchecked))
}

// overhang is the most that past gives, for a buffer whose layout is compiled in or does not matter.
func (p *planner) overhang(d *traced) (most uint32) {
	for which, c := range d.classes {
		if c.used {
			over, _ := p.valueOf(p.past(d, which))
			most = max(most, over)
		}
	}
	return most
}

// extent returns the size of a range that holds every word which an access can touch, from the word of the base.
func (p *planner) extent(d *traced) step {
	over, fields := p.constant(0), &p.chip.Buffer
	for which, c := range d.classes {
		if c.used {
			over = p.greater(over, p.past(d, which))
		}
	}
	bytes := p.wholeWords(p.opK(reflection.StepMin, p.sum(p.size(d, d.steps[1]), over), saturated(d.reach())))
	if !d.isVector() {
		return bytes
	}
	if !d.Aligned {
		bytes = p.sum(bytes, p.pick(p.opK(reflection.StepAnd, d.steps[0], 3), p.constant(4), p.constant(0)))
	}
	word1, word3 := p.layout(d)
	unbounded, perLane := p.constant(reflection.Unbounded), p.constant(0)
	if d.reachesMemory {
		perLane = unbounded
	}
	bytes = p.pick(p.opK(reflection.StepAnd, word1, fields.SwizzleEnable.Mask()), unbounded, bytes)
	if fields.StrideScale.Exists() {
		bytes = p.pick(p.opK(reflection.StepAnd, word3, fields.StrideScale.Mask()), unbounded, bytes)
	}
	return p.pick(p.opK(reflection.StepAnd, word3, fields.AddTIDEnable.Mask()), perLane, bytes)
}
