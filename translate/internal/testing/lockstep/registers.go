package lockstep

import (
	"iter"
	"math/bits"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/reflection"
)

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func (w *wave) generation() int { return w.Program.Context.Arch.Generation() }

func (w *wave) pair(r isa.Reg) uint64 { return uint64(w.Scalars[r]) | uint64(w.Scalars[r+1])<<32 }

func (w *wave) setPair(r isa.Reg, x uint64) { w.Scalars[r], w.Scalars[r+1] = uint32(x), uint32(x>>32) }

func (w *wave) mask(r isa.Reg) uint64 { return w.pair(r) & (1<<w.Program.Context.Wave - 1) }

// active iterates over the lanes that EXEC has.
func (w *wave) active() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := w.mask(isa.ExecLo); rest != 0 && yield(bits.TrailingZeros64(rest)); {
			rest &= rest - 1
		}
	}
}

// scalar returns an SGPR or a constant. An absent operand and NULL are zero.
func (w *wave) scalar(o isa.Operand) uint32 {
	if o.Kind == isa.Scalar {
		return w.Scalars[o.Reg]
	}
	return o.Value
}

// word returns dword n of an operand in a lane.
func (w *wave) word(o isa.Operand, n, lane int) *uint32 {
	if o.Kind == isa.Scalar {
		return &w.Scalars[int(o.Reg)+n]
	}
	return &w.Register(&o, n)[lane]
}

// number returns one or two dwords of an operand, from dword first on. An absent operand is zero.
func (w *wave) number(o isa.Operand, first, dwords, lane int) (x uint64) {
	for n := range min(dwords, int(o.Width)-first) {
		x |= uint64(*w.word(o, first+n, lane)) << (32 * n)
	}
	return x
}

// setNumber is the inverse of number.
func (w *wave) setNumber(o isa.Operand, first, dwords, lane int, x uint64) {
	for n := range min(dwords, int(o.Width)-first) {
		*w.word(o, first+n, lane) = uint32(x >> (32 * n))
	}
}

// The host chooses the apertures.
var apertures = map[isa.Reg]uint32{isa.SharedBase: reflection.SharedAperture, isa.PrivateBase: reflection.PrivateAperture}

// compute runs an ALU instruction.
func (w *wave) compute(inst *isa.Inst) {
	if src := inst.Args[isa.Src0]; inst.Op == isa.SMovB64 && src.Kind == isa.Special && apertures[src.Reg] != 0 {
		w.setPair(inst.Args[isa.Dst].Reg, uint64(apertures[src.Reg])<<32)
		return
	}
	moved := *inst
	if !w.moveRegisters(&moved) {
		w.openIf(true, "M0 points past the registers")
		return
	}
	result := w.Execute(&moved)
	w.openIf(!result.IsUnique(), "the result is a NaN, an approximation, or not in the manuals")
	w.openIf(w.OpenSubnormals && result.Subnormal != 0, "it meets a subnormal number")
}

// moveRegisters applies VGPR indexing. It reports whether the registers that
// M0 picks, by that means or as the operation itself has it, exist.
func (w *wave) moveRegisters(inst *isa.Inst) bool {
	const sgprs = 102
	m0, name := w.Scalars[isa.M0], inst.Op.String()
	var by [isa.NumRoles]uint32
	switch {
	case strings.Contains(name, "movrelsd_2"), inst.Op == isa.VSwaprelB32:
		by[isa.Dst], by[isa.Src0] = m0>>16&1023, m0&1023
	case strings.Contains(name, "movrel"):
		by[isa.Dst], by[isa.Src0] = m0*bit(!strings.Contains(name, "movrels_")), m0*bit(strings.Contains(name, "movrels"))
	case w.mode>>modeIndexing&1 != 0:
		for i, role := range [...]isa.Role{isa.Src0, isa.Src1, isa.Src2, isa.Dst} {
			if o := &inst.Args[role]; o.Kind == isa.Vector && !o.Acc && m0>>(indexEnables+i)&1 != 0 {
				if uint32(o.Reg)+m0&0xff+uint32(o.Width) > w.Program.Context.VGPRs {
					return false
				}
				o.Reg += isa.Reg(m0)
			}
		}
	}
	for role, offset := range by {
		o, limit := inst.Args[role], uint64(sgprs)
		if o.Kind == isa.Vector {
			limit = uint64(w.Program.Context.VGPRs)
		}
		if offset != 0 && uint64(o.Reg)+uint64(offset)+uint64(o.Width) > limit {
			return false
		}
	}
	return true
}
