package resources

import (
	"slices"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/translate/internal/descriptor"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Which words a key has follows from the code alone, and their steps never rest on what is compiled in.
// So a host can compute a draw's key with any module of the program.

// keyBits holds the host to some bits of a step.
func (p *planner) keyBits(s step, mask, value uint32) {
	if _, known := p.valueOf(s); !known && mask != 0 {
		p.out.Key = append(p.out.Key, reflection.KeyWord{Kind: reflection.KeyBits, Step: uint32(s), Mask: mask, Value: value & mask})
	}
}

// keyTest holds the host to the outcome of a comparison, and returns it. If the code alone decides it, that counts.
func (p *planner) keyTest(s step, holds bool) bool {
	if value, known := p.valueOf(s); known {
		return value != 0
	}
	var value uint32
	if holds {
		value = 1
	}
	p.keyBits(s, 1, value)
	return holds
}

func (p *planner) isClear(s step, mask uint32) step {
	return p.opK(reflection.StepEqual, p.opK(reflection.StepAnd, s, mask), 0)
}

// findComponents notes which components of the formatted loads are used, since only their DST_SEL counts.
func (p *planner) findComponents(liveness *ir.Liveness) {
	if p.u.Buffers == "" || !slices.ContainsFunc(p.accesses, func(x access) bool { return x.Has(ir.Formatted) }) {
		return
	}
	for v := range p.f.Next() {
		if !liveness.Live(v) {
			continue
		}
		used := uint8(allComponents)
		if in := p.f.At(v); in.Op == ir.Word {
			used = 1 << in.Imm
		}
		for _, a := range p.f.Args(v) {
			p.routes[a].components |= used
		}
	}
}

const allComponents = 1<<4 - 1

// keyLayout compiles in what vector accesses take from a descriptor, beside its address and its size.
func (p *planner) keyLayout(d *traced) {
	fields, word3 := &p.chip.Buffer, d.seen[3]
	p.keyBits(d.steps[1], fields.Stride.Mask()|fields.SwizzleEnable.Mask()|fields.WideElements.Mask(), d.seen[1])
	mask := fields.AddTIDEnable.Mask() | fields.OOBSelect.Mask() | fields.StrideScale.Mask()
	if d.converts {
		mask |= fields.WholeFormat().Mask()
	}
	for i, f := range fields.DstSel() {
		if d.components>>i&1 != 0 {
			mask |= f.Mask()
		}
	}
	p.keyBits(d.steps[3], mask, word3)

	// The rest of the layout counts only in a swizzled buffer.
	rest := fields.IndexStride.Mask() | fields.ElementSize.Mask()
	if p.chip.WideStride {
		rest |= fields.DataFormat.Mask()
	}
	swizzled := p.op(reflection.StepOr, p.opK(reflection.StepAnd, d.steps[1], fields.SwizzleEnable.Mask()),
		p.opK(reflection.StepAnd, d.steps[3], fields.AddTIDEnable.Mask()|fields.StrideScale.Mask()))
	counted, counts := uint32(0), p.pick(swizzled, d.steps[3], p.constant(0))
	if p.isSwizzled(d.seen[:]) {
		counted, mask = word3, mask|rest
	}
	p.keyBits(counts, rest, counted)

	// Without a conversion, any format that is valid is as good as another.
	kept, valid := word3&mask, descriptor.ValidMask(p.chip)
	if !d.converts && !p.keyTest(p.isClear(d.steps[3], valid), word3&valid == 0) && kept&valid == 0 {
		kept |= p.chip.BufferWord(guest.Format{Data: guest.Data32, Num: guest.NumFloat}, 0) & valid
	}
	p.fix(d, kept, mask)
	d.Aligned = p.keyTest(p.isClear(d.steps[0], 3), d.seen[0]%4 == 0)
}

// seenSize is what [planner.size] gives for the snapshot's descriptor.
func (p *planner) seenSize(d *traced) uint32 {
	if p.chip.RecordsAreBytes && !d.classes[scalar].used {
		return d.seen[2]
	}
	return reflection.StepSpan.Apply(d.seen[2], p.chip.Buffer.Stride.In(d.seen[1]))
}

// keyFits reports whether the code stays within some bytes, or else the descriptor does.
func (p *planner) keyFits(d *traced, bytes uint32) bool {
	return d.reach() <= uint64(bytes) || p.keyTest(p.opK(reflection.StepBelow, p.size(d, d.steps[1]), bytes+1), p.seenSize(d) <= bytes)
}

// keyWholeWords reports whether the descriptor's size is a multiple of 4.
func (p *planner) keyWholeWords(d *traced) bool {
	return p.keyTest(p.isClear(p.size(d, d.steps[1]), 3), p.seenSize(d)%4 == 0)
}

// keyWholeRows reports whether the descriptor's address and size are multiples of 16.
func (p *planner) keyWholeRows(d *traced) bool {
	return p.keyTest(p.isClear(p.op(reflection.StepOr, d.steps[0], p.size(d, d.steps[1])), 15), (d.seen[0]|p.seenSize(d))%16 == 0)
}

// keyWhole says in the key what [reflection.Binding.Fits] tests of a StorageBuffer.
func (p *planner) keyWhole(d *traced) {
	size := d.steps[2]
	if !p.chip.RecordsAreBytes {
		size = p.size(d, d.steps[1])
	}
	p.keyBits(d.steps[0], reflection.BufferAlignment-1, 0)
	p.keyBits(d.steps[1], p.chip.Buffer.Stride.Mask()|p.chip.Buffer.SwizzleEnable.Mask(), d.Word1)
	p.keyBits(size, ^uint32(reflection.MaxBufferBytes-4), 0)
	p.keyBits(d.steps[3], ^uint32(0), d.Word3)
}

// keyImages adds what is compiled in of each traced image and sampler.
func (b *Binder) keyImages(out *Result) {
	chip := guest.Of(b.u.Context.Arch)
	for i := range b.slots {
		binding := &out.Bindings[i]
		add := func(kind reflection.KeyKind, f guest.Field, value uint32) {
			word := reflection.KeyWord{Kind: kind, Step: binding.Words[f.Word()], Mask: f.Mask(), Value: value}
			if kind != reflection.KeyBits {
				word.Binding = uint32(i)
			}
			// One descriptor can have several bindings.
			if !slices.ContainsFunc(out.Key, func(k reflection.KeyWord) bool { k.Binding = word.Binding; return k == word }) {
				out.Key = append(out.Key, word)
			}
		}
		switch expects := &binding.Expects; {
		case !binding.Traced():
		case binding.Kind == reflection.Sampler && expects.Unnormalized:
			add(reflection.KeyBits, guest.SamplerForceUnnormalized, guest.SamplerForceUnnormalized.Mask())
		case binding.Kind == reflection.Sampler:
			add(reflection.KeyBits, guest.SamplerForceUnnormalized, 0)
		default:
			if expects.Number != "" {
				add(reflection.KeyImageNumber, 0, expects.Number.KeyValue())
			}
			if expects.Dim != "" {
				add(reflection.KeyImageBits, chip.Image.Type, chip.Image.Type.Place(uint32(guest.ImageType1D)+uint32(slices.Index(unit.Dims[:], expects.Dim))))
			}
		}
	}
}
