package oracle

import (
	"math"
	"math/bits"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// A meaning is what a vector instruction computes in one lane.
type meaning struct {
	// dst is zero for a compare.
	dst   kind
	src   []kind
	shape shape
	// flushes says that the operation flushes subnormals whatever the mode.
	flushes bool
	compute func(*lane) value
}

// A shape says how often a meaning is computed, and on what.
type shape uint8

const (
	once shape = iota
	// pair makes the low half of the result from Src0 and the high half from Src1.
	pair
	// packed computes each half of the result from halves of the sources.
	packed
	// quad computes each of four dwords from that dword of Src2.
	quad
	// words computes each of two dwords from dwords of the sources.
	words
)

// A value is the bits of an integer, or the floats from lo to hi.
type value struct {
	bits   uint64
	lo, hi float64
}

// A lane is one lane's view of an instruction.
type lane struct {
	*Machine
	*meaning
	inst *isa.Inst
	// index is the lane's number, and from the lane that DPP reads Src0 from, or -1 for a zero.
	index, from int
	// part is the half or the dword of the result that is being computed.
	part int
	// maskOut is the lane's bit of the mask that the instruction writes.
	maskOut bool

	open, subnormal bool
	// choices has the answers to either, and asked counts those given.
	choices uint
	asked   int
}

// either is false and true in turn, and the instruction is allowed both results.
func (l *lane) either() bool {
	l.asked++
	return l.choices>>(l.asked-1)&1 != 0
}

// vector defines instructions with the given kinds of result and sources.
func vector(names string, compute func(*lane) value, dst kind, src ...kind) {
	define(names, (&meaning{dst: dst, src: src, compute: compute}).run)
}

// alike defines instructions with n sources, which like the result have the
// kind that ends the mnemonic. Those of packed math work on both halves.
func alike(names string, n int, compute func(*lane) value) {
	for name := range strings.FieldsSeq(names) {
		k := kindOf(name)
		m := &meaning{dst: k, src: []kind{k, k, k}[:n], compute: compute}
		if strings.HasPrefix(name, "v_pk_") {
			m.shape = packed
		}
		define(name, m.run)
	}
}

func (mn *meaning) run(m *Machine, inst *isa.Inst) Result {
	var (
		result   Result
		written  [64][4]uint32
		mask, on uint64
		patterns []pattern
	)
	exec := m.exec(inst)
	l := new(lane)
	for rest := exec; rest != 0; rest &= rest - 1 {
		index := bits.TrailingZeros64(rest)
		from, enabled := dppSource(inst, exec, index)
		if !enabled {
			continue
		}
		patterns = patterns[:0]
		for choices, asked := uint(0), 0; choices < 1<<asked; choices++ {
			*l = lane{Machine: m, meaning: mn, inst: inst, index: index, from: from, choices: choices}
			patterns = append(patterns, l.result())
			asked = max(asked, l.asked)
			result.Open |= bit(l.open) << index
			result.Subnormal |= bit(l.subnormal) << index
		}
		written[index] = patterns[0].words
		on, mask = on|1<<index, mask|bit(l.maskOut)<<index
		if len(patterns) > 1 || !patterns[0].isExact() {
			if result.allowed == nil {
				result.allowed = new([64][]pattern)
			}
			result.allowed[index] = append([]pattern(nil), patterns...)
		}
	}

	dst, sdst := &inst.Args[isa.Dst], &inst.Args[isa.SDst]
	if mn.dst.bits == 0 && dst.Kind != isa.None {
		m.setScalars(dst.Reg, int(inst.Wave), mask)
	}
	if sdst.Kind != isa.None {
		m.setScalars(sdst.Reg, int(inst.Wave), mask)
	}
	dwords := (mn.dst.bits + 31) / 32
	switch mn.shape {
	case quad:
		dwords = 4
	case words:
		dwords = 2
	}
	for ; on != 0; on &= on - 1 {
		index := bits.TrailingZeros64(on)
		for i := range dwords {
			m.Register(dst, i)[index] = written[index][i]
		}
	}
	return result
}

// whole returns a source as its register or constant gives it.
func (l *lane) whole(n int, k kind) uint64 {
	from := l.index
	if n == 0 {
		if from = l.from; from < 0 {
			return 0
		}
	}
	return l.read(l.inst, &l.inst.Args[isa.Src0+isa.Role(n)], k, from)
}

// selection returns the place of an SDWA selection, in bits.
func selection(sel isa.Sel) (offset, size int) {
	switch sel {
	case isa.SelDword:
		return 0, 32
	case isa.SelWord0, isa.SelWord1:
		return 16 * int(sel-isa.SelWord0), 16
	}
	return 8 * int(sel-isa.SelByte0), 8
}

// source returns the bits of source n as the given kind, after its modifiers.
func (l *lane) source(n int, k kind) uint64 {
	switch l.shape {
	case pair:
		n = l.part
	case words:
		return l.pairedSource(n)
	}
	inst, o := l.inst, &l.inst.Args[isa.Src0+isa.Role(n)]
	x, neg := l.whole(n, k), o.Neg
	chooses, inline := inst.Op.Family() == isa.FamilyPacked, o.Kind == isa.InlineInt || o.Kind == isa.InlineFloat
	if l.shape == packed && inline && inst.Arch.Generation() >= 11 && (k == bf16 || k == f16 && !chooses) {
		// Such a constant is in both halves.
		x = x&0xffff | x<<16
	}
	switch {
	case inst.Encoding == isa.SDWA && n < 2:
		offset, size := selection(inst.SDWA.SrcSel[n])
		if x = x >> offset & ones(size); o.Sext {
			x = uint64(extend(x, size))
		}
		if l.shape == packed {
			x >>= 16 * l.part
		}
	case k.bits != 16:
	case l.shape == packed && l.part == 1:
		if !chooses || inst.OpSelHi>>n&1 != 0 {
			x >>= 16
		}
		if chooses {
			neg = inst.NegHi>>n&1 != 0
		}
	case inst.OpSel>>n&1 != 0, n == 2 && inst.Op == isa.VFmacF16 && inst.OpSel&8 != 0:
		x >>= 16
	}
	sign := uint64(1) << (k.bits - 1)
	if o.Abs {
		x &^= sign
	}
	if neg {
		x ^= sign
	}
	return x & ones(k.bits)
}

// u returns source n zero-extended.
func (l *lane) u(n int) uint64 { return l.source(n, l.src[n]) }

// i returns source n extended as its kind says.
func (l *lane) i(n int) int64 {
	if k := l.src[n]; k.signed {
		return extend(l.u(n), k.bits)
	}
	return int64(l.u(n))
}

// maskIn returns the lane's bit of a mask operand.
func (l *lane) maskIn(role isa.Role) bool {
	return l.read(l.inst, &l.inst.Args[role], kind{bits: int(l.inst.Wave)}, 0)>>l.index&1 != 0
}

// result computes the lane's destination.
func (l *lane) result() pattern {
	var p pattern
	switch {
	case l.dst.bits == 0:
		l.compute(l)
	case l.shape == quad:
		for l.part = range 4 {
			p.words[l.part] = uint32(l.compute(l).bits)
		}
	case l.shape == words:
		for l.part = range 2 {
			l.place(&p, l.finish(l.compute(l)), 32*l.part)
		}
	case l.shape != once:
		for l.part = range 2 {
			l.place(&p, l.finish(l.compute(l)), 16*l.part)
		}
		if l.inst.SDWA.DstSel != isa.SelDword {
			// Some of the bits of a NaN can be anything.
			l.open = l.open || !p.isExact()
			p = pattern{words: [4]uint32{l.selected(uint64(p.words[0]))}}
		}
	case l.inst.Encoding == isa.SDWA:
		l.placeSelected(&p, l.finish(l.compute(l)))
	case l.dst.bits == 16:
		offset := 0
		if op := l.inst.Op; l.inst.OpSel&8 != 0 || op == isa.VMadMixhiF16 || op == isa.VFmaMixhiF16 {
			offset = 16
		}
		if offset != 0 || l.keepsOtherHalf() {
			p.words[0] = l.old() &^ (0xffff << offset)
		}
		l.place(&p, l.finish(l.compute(l)), offset)
	default:
		l.place(&p, l.finish(l.compute(l)), 0)
	}
	return p
}

func (l *lane) old() uint32 { return l.Vectors[l.inst.Args[isa.Dst].Reg][l.index] }

// keepsOtherHalf reports whether a 16-bit result leaves the rest of its
// register alone. On Vega those with op_sel do, and as LLVM has it, the
// multiply-adds of VOP2.
func (l *lane) keepsOtherHalf() bool {
	if l.inst.Op == isa.VSatPkU8I16 {
		return l.inst.Arch.Generation() >= 11
	}
	if l.inst.Arch == isa.PS4Pro {
		return l.inst.Op != isa.VCvtF16F32
	}
	if generation := l.inst.Arch.Generation(); generation != 9 {
		return generation > 9
	}
	switch l.inst.Op {
	case isa.VMadLegacyF16, isa.VMadLegacyI16, isa.VMadLegacyU16, isa.VFmaLegacyF16, isa.VDivFixupLegacyF16:
		return false
	case isa.VAddI16, isa.VSubI16:
		return true
	}
	return len(l.src) == 3
}

func (v value) isExact() bool {
	return !math.IsNaN(v.lo) && math.Float64bits(v.lo) == math.Float64bits(v.hi)
}

func (l *lane) bitsOf(v value) uint64 {
	if l.dst.format != nil {
		return l.dst.format.encode(v.lo)
	}
	return v.bits & ones(l.dst.bits)
}

func (l *lane) place(p *pattern, v value, offset int) {
	x := l.bitsOf(v) << offset
	p.words[0] |= uint32(x)
	p.words[1] |= uint32(x >> 32)
	if l.dst.format != nil && !v.isExact() {
		p.floats[min(offset/16, 1)] = span{l.dst.format, offset, v.lo, v.hi}
	}
}

// selected returns the register with the low bits of a result where SDWA puts them.
func (l *lane) selected(x uint64) uint32 {
	offset, size := selection(l.inst.SDWA.DstSel)
	switch x &= ones(size); l.inst.SDWA.DstUnused {
	case isa.UnusedSext:
		return uint32(extend(x, size) << offset)
	case isa.UnusedPreserve:
		return l.old()&^uint32(ones(size)<<offset) | uint32(x<<offset)
	default:
		return uint32(x << offset)
	}
}

func (l *lane) placeSelected(p *pattern, v value) {
	offset, size := selection(l.inst.SDWA.DstSel)
	signExtends := l.inst.SDWA.DstUnused == isa.UnusedSext && offset+size < 32
	p.words[0] = l.selected(l.bitsOf(v))
	// No manual says which rule wins when a 16-bit result selects the whole dword.
	if size > l.dst.bits && l.keepsOtherHalf() && l.either() {
		p.words[0] |= l.old() &^ 0xffff
	}
	switch {
	case l.dst.format == nil || v.isExact():
	case size < l.dst.bits || signExtends:
		// Some of the bits of a NaN or of an approximation can be anything.
		l.open = true
	default:
		p.floats[0] = span{l.dst.format, offset, v.lo, v.hi}
	}
}
