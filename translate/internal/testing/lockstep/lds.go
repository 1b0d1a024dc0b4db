package lockstep

import (
	"math/bits"
	"regexp"
	"strconv"

	"github.com/wavelift/wavelift/isa"
)

var ldsName = regexp.MustCompile(`^ds_([a-z]+|condxchg32|cond_sub|sub_clamp|pk_add)(2|2st64)?(?:_rtn)?(_src2|_addtid)?_([biuf]|bf)(\d+)(_d16|_d16_hi)?$`)

func ldsOperation(op isa.Op) operation {
	switch op {
	case isa.DsSwizzleB32, isa.DsPermuteB32, isa.DsBpermuteB32, isa.DsBpermuteFiB32:
		return (*wave).exchange
	case isa.DsAppend, isa.DsConsume:
		return (*wave).count
	}
	m := ldsName.FindStringSubmatch(op.String())
	if m == nil {
		return nil
	}
	verb, twice, addressing, kind := m[1], m[2], m[3], m[4]
	size, _ := strconv.Atoi(m[5])
	a := access{stores: verb == "write", bytes: size / 8, signed: kind == "i", half: halves[m[6]]}
	switch {
	case kind == "f", verb == "pk_add", verb == "sub_clamp":
		verb, a.bytes = typedVerb(verb, "_"+kind+m[5]), max(a.bytes, 4)
	case verb == "min" || verb == "max":
		verb = map[string]string{"i": "s", "u": "u"}[kind] + verb
	case verb == "wrxchg" || verb == "write" && addressing == "_src2":
		verb = "swap"
	}
	if a.atomic = atomicNamed(verb); a.atomic == nil && verb != "read" && verb != "write" {
		return nil
	}
	run := (*wave).accessLDS
	switch {
	case twice != "":
		run = (*wave).accessLDSTwice
	case addressing == "_src2":
		run = (*wave).combineLDS
	}
	return func(w *wave, inst *isa.Inst) {
		w.openIf(inst.GDS, "the global data share is not interpreted")
		for lane := range w.active() {
			run(w, inst, a, lane)
		}
	}
}

// inLDS returns the place that an LDS instruction reaches. Before generation 9,
// M0 is a limit and an address is rounded down to a power of two that holds the access.
func (w *wave) inLDS(address uint32, bytes int) place {
	if w.generation() >= 9 {
		return w.below(w.lds, noLimit, address, bytes)
	}
	return w.below(w.lds, w.Scalars[isa.M0], address&^(1<<bits.Len(uint(bytes-1))-1), bytes)
}

// byLaneInLDS returns a lane's dword in the row that M0 and the instruction's offset point at.
func (w *wave) byLaneInLDS(inst *isa.Inst, lane int) place {
	row := w.Scalars[isa.M0] & 0xffff
	if family := inst.Op.Family(); family == isa.FamilyGlobal || family == isa.FamilyScratch {
		row &^= 3 // The CDNA manuals take whole dwords from M0 for these.
	}
	address := row + uint32(inst.Offset) + 4*uint32(lane)
	w.openIf((row|address)%4 != 0, "the row is not aligned")
	return w.below(w.lds, noLimit, address, 4)
}

func (w *wave) accessLDS(inst *isa.Inst, a access, lane int) {
	var p place
	if addr := inst.Args[isa.Addr]; addr.Kind == isa.None {
		p = w.byLaneInLDS(inst, lane)
	} else {
		p = w.inLDS(*w.word(addr, 0, lane)+uint32(inst.Offset), a.bytes)
	}
	if a.atomic == nil {
		w.perform(inst, a, lane, p.part)
		return
	}
	dst, n := inst.Args[isa.Dst], a.dwords()
	first, second := w.number(inst.Args[isa.Data], 0, n, lane), w.number(inst.Args[isa.Data1], 0, n, lane)
	w.setNumber(dst, 0, n, lane, w.modify(a.atomic, p, lane, first, second, dst.Kind != isa.None))
}

func (w *wave) accessLDSTwice(inst *isa.Inst, a access, lane int) {
	dst, n, step := inst.Args[isa.Dst], a.dwords(), uint32(a.bytes)
	if isNamed(inst, "st64") {
		step *= 64
	}
	w.openIf(inst.Offset0 == inst.Offset1 && (a.stores || a.atomic != nil), "it writes one place twice")
	address := *w.word(inst.Args[isa.Addr], 0, lane)
	data := [2]uint64{w.number(inst.Args[isa.Data], 0, n, lane), w.number(inst.Args[isa.Data1], 0, n, lane)}
	for i, offset := range [2]uint8{inst.Offset0, inst.Offset1} {
		switch p := w.inLDS(address+uint32(offset)*step, a.bytes); {
		case a.atomic != nil:
			w.setNumber(dst, i*n, n, lane, w.modify(a.atomic, p, lane, data[i], 0, true))
		case a.stores:
			w.store(p, lane, data[i])
		default:
			w.setNumber(dst, i*n, n, lane, w.load(p, lane))
		}
	}
}

// combineLDS runs an atomic whose operand is in LDS too, a signed number of dwords away.
func (w *wave) combineLDS(inst *isa.Inst, a access, lane int) {
	address, distance := *w.word(inst.Args[isa.Addr], 0, lane), uint32(inst.Offset)
	if distance>>15&1 != 0 {
		address, distance = field(address, 0, 17), address>>17
	}
	source := address + 4*uint32(signExtend(uint64(distance), 15))
	w.openIf(source%uint32(a.bytes) != 0, "the atomic is not aligned")
	w.modify(a.atomic, w.inLDS(address, a.bytes), lane, w.load(w.inLDS(source, a.bytes), lane), 0, false)
}

// count adds the number of active lanes to a word, or takes it away.
func (w *wave) count(inst *isa.Inst) {
	w.openIf(w.Scalars[isa.M0] != 0, "the sources differ on how M0 moves the counter")
	exec := w.mask(isa.ExecLo)
	if exec == 0 {
		return
	}
	a := atomicNamed("add")
	if inst.Op == isa.DsConsume {
		a = atomicNamed("sub")
	}
	old := w.modify(a, w.below(w.lds, noLimit, uint32(inst.Offset), 4), several, uint64(bits.OnesCount64(exec)), 0, true)
	for lane := range w.active() {
		*w.word(inst.Args[isa.Dst], 0, lane) = uint32(old)
	}
}

// exchange runs the instructions that pass values between lanes and touch no memory.
// A lane that is off, or that nothing is sent to, gives zero.
func (w *wave) exchange(inst *isa.Inst) {
	// On generations 10 and 11, each half of a wave permutes by itself.
	span := 64 >> bit(w.generation() == 10 || w.generation() == 11 || inst.Wave == isa.Wave32)
	addr, data := inst.Args[isa.Addr], inst.Args[isa.Data]
	named := func(lane int) int {
		return lane&^(span-1) | int(*w.word(addr, 0, lane)+uint32(inst.Offset))>>2&(span-1)
	}
	from := func(o isa.Operand, lane int) uint32 { return *w.word(o, 0, lane) * uint32(w.mask(isa.ExecLo)>>lane&1) }
	var results [64]uint32
	for lane := range w.active() {
		switch inst.Op {
		case isa.DsPermuteB32:
			// The highest lane wins.
			results[named(lane)] = from(data, lane)
		case isa.DsBpermuteB32:
			results[lane] = from(data, named(lane))
		case isa.DsBpermuteFiB32:
			results[lane] = *w.word(data, 0, named(lane))
		default:
			results[lane] = from(addr, lane&32|int(w.swizzled(uint32(inst.Offset), uint32(lane&31))))
		}
	}
	for lane := range w.active() {
		*w.word(inst.Args[isa.Dst], 0, lane) = results[lane]
	}
}

// swizzled returns the lane, of a group of 32, that a pattern makes a lane read.
func (w *wave) swizzled(pattern, lane uint32) uint32 {
	const quads, rotate, fft = 0x8000, 0xc000, 0xe000
	mask, middle := field(pattern, 0, 5), field(pattern, 5, 5)
	w.openIf(pattern >= rotate && w.generation() < 9, "the pattern came with generation 9")
	switch {
	case pattern >= fft:
		return bits.Reverse32(lane)>>27>>bits.OnesCount32(mask) | lane&mask
	case pattern >= rotate:
		if pattern>>10&1 != 0 {
			middle = -middle
		}
		return lane&mask | (lane+middle)&31&^mask
	case pattern >= quads:
		return lane&^3 | field(pattern, 2*int(lane&3), 2)
	}
	return (lane&mask | middle) ^ field(pattern, 10, 5)
}
