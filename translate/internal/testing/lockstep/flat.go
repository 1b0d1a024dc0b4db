package lockstep

import (
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/reflection"
)

// accessFlat runs a flat, global or scratch instruction.
func (w *wave) accessFlat(inst *isa.Inst, a access) {
	for lane := range w.active() {
		w.perform(inst, a, lane, w.flatPlace(inst, a, lane).part)
	}
}

func (w *wave) flatPlace(inst *isa.Inst, a access, lane int) place {
	base := w.number(inst.Args[isa.Addr], 0, 2, lane) + w.number(inst.Args[isa.Base], 0, 2, lane)
	address := base + uint64(inst.Offset)
	if inst.Op == isa.GlobalLoadDwordAddtid || inst.Op == isa.GlobalStoreDwordAddtid {
		address += 4 * uint64(lane)
	}
	switch family, aperture := inst.Op.Family(), uint32(base>>32); {
	case family == isa.FamilyScratch, family == isa.FamilyFlat && aperture == reflection.PrivateAperture:
		w.openIf(a.atomic != nil, "scratch memory has no atomics")
		return w.inScratch(lane, uint32(address), a.bytes)
	case family == isa.FamilyFlat && aperture == reflection.SharedAperture:
		p := w.below(w.lds, noLimit, uint32(address), a.bytes)
		w.openIf(p != w.inLDS(uint32(address), a.bytes), "no manual says whether the rules of LDS instructions hold for a flat one")
		return p
	}
	return w.inGlobal(address, a.bytes)
}

// accessScalar runs a scalar memory instruction, which ignores EXEC.
func (w *wave) accessScalar(inst *isa.Inst, a access) {
	aligned := ^uint64(min(a.bytes, 4) - 1)
	base, register, offset := inst.Args[isa.Base], uint64(w.scalar(inst.Args[isa.SOffset])), uint64(inst.Offset)
	if isNamed(inst, "s_scratch") {
		register *= 64
	}
	address, limit := w.pair(base.Reg), ^uint64(0)
	if base.Width == 4 {
		d := w.descriptor(base)
		address, limit = d.Base, uint64(d.Records)*uint64(max(d.Stride, 1))
	}
	w.openIf(int64(register+offset) < 0, "the offset is negative")
	distance := register&aligned + offset&aligned
	w.openIf(address&aligned+distance != (address+register+offset)&aligned,
		"the manuals differ on whether the parts of an address are aligned, or their sum")
	w.perform(inst, a, 0, func(at, bytes int) place {
		if end := distance + uint64(at+bytes); end > limit {
			w.openIf(end-uint64(bytes) < limit, "the access is partly out of range")
			return place{bytes: bytes}
		}
		return w.inGlobal(address&aligned+distance+uint64(at), bytes)
	})
}
