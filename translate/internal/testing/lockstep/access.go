package lockstep

import (
	"regexp"
	"strings"

	"github.com/wavelift/wavelift/isa"
)

// A half is the part of a VGPR that a D16 instruction works on.
type half uint8

const (
	bothHalves half = iota
	lowHalf
	highHalf
)

// An access is what a memory instruction does at each of its addresses.
type access struct {
	stores bool
	// atomic is nil for a load or a store.
	atomic *atomic
	// bytes is zero if a format decides it, and components then counts those in the registers.
	bytes, components int
	signed            bool
	half              half
}

func (a access) dwords() int { return (a.bytes + 3) / 4 }

var (
	plainName = regexp.MustCompile(`^(?:s|s_buffer|s_scratch|flat|global|scratch|buffer)_(load|store)_` +
		`(dword(?:x\d+)?|[su]?byte|[su]?short|b96|[iu]8|[iu]16|block)(_d16|_d16_hi)?(?:_addtid)?$`)
	formatName = regexp.MustCompile(`^t?buffer_(load|store)_format(_d16|_d16_hi)?_(x|xy|xyz|xyzw)$`)
	atomicName = regexp.MustCompile(`^(?:s|s_buffer|flat|global|buffer)_atomic_([a-z]+|cond_sub|sub_clamp|pk_add)(_x2|_u32|_f32|_f64|_b?f16)?$`)

	halves = map[string]half{"": bothHalves, "_d16": lowHalf, "_d16_hi": highHalf}
	sizes  = map[string]int{
		"byte": 1, "ubyte": 1, "sbyte": 1, "short": 2, "ushort": 2, "sshort": 2,
		"dword": 4, "dwordx2": 8, "dwordx3": 12, "dwordx4": 16, "dwordx8": 32, "dwordx16": 64,
		"i8": 1, "u8": 1, "i16": 2, "u16": 2, "b96": 12, "block": blockBytes,
	}
)

// blockBytes is the size of a block, of which M0 picks the dwords that move.
const blockBytes = 128

// typedVerb returns the name of the atomic that a verb is for a type.
func typedVerb(verb, kind string) string {
	switch {
	case verb == "pk_add":
		return verb + kind
	case verb == "sub_clamp":
		return "csub"
	case strings.HasPrefix(kind, "_f"):
		return "f" + verb
	}
	return verb
}

// accessOf reads the mnemonic of a memory instruction other than those of LDS.
func accessOf(name string) (access, bool) {
	if m := plainName.FindStringSubmatch(name); m != nil {
		return access{stores: m[1] == "store", bytes: sizes[m[2]], signed: m[2] == "sbyte" || m[2] == "sshort" || m[2][0] == 'i', half: halves[m[3]]}, sizes[m[2]] != 0
	}
	if m := formatName.FindStringSubmatch(name); m != nil {
		return access{stores: m[1] == "store", half: halves[m[2]], components: len(m[3])}, true
	}
	if m := atomicName.FindStringSubmatch(name); m != nil {
		a := access{atomic: atomicNamed(typedVerb(m[1], m[2])), bytes: 4 << bit(m[2] == "_x2" || m[2] == "_f64")}
		return a, a.atomic != nil
	}
	return access{}, false
}

func memoryOperation(op isa.Op) operation {
	if op.Family() == isa.FamilyLDS {
		return ldsOperation(op)
	}
	if op == isa.BufferStoreLdsDword {
		return func(w *wave, inst *isa.Inst) { w.accessBuffer(inst, access{stores: true, bytes: 4}) }
	}
	if name := strings.Replace(op.String(), "_load_lds_", "_load_", 1); name != op.String() {
		a, _ := accessOf(name)
		return func(w *wave, inst *isa.Inst) {
			inst.LDS = true
			w.accessFlat(inst, a)
		}
	}
	a, ok := accessOf(op.String())
	if !ok {
		return nil
	}
	run := (*wave).accessFlat
	switch op.Family() {
	case isa.FamilyScalarMemory:
		run = (*wave).accessScalar
	case isa.FamilyBuffer, isa.FamilyTypedBuffer:
		run = (*wave).accessBuffer
	}
	return func(w *wave, inst *isa.Inst) { run(w, inst, a) }
}

// A locator returns the place of some of the bytes of an access.
type locator func(at, bytes int) place

// perform makes one lane's access, with the instruction's usual operands.
func (w *wave) perform(inst *isa.Inst, a access, lane int, locate locator) {
	dst, data := inst.Args[isa.Dst], inst.Args[isa.Data]
	switch {
	case a.atomic != nil:
		// Outside LDS, the second operand of a compare-and-swap follows the first.
		first, second := w.number(data, 0, a.dwords(), lane), w.number(data, a.dwords(), a.dwords(), lane)
		old := w.modify(a.atomic, locate(0, a.bytes), lane, first, second, dst.Kind != isa.None)
		w.setNumber(dst, 0, a.dwords(), lane, old)
	case inst.LDS && a.stores:
		w.store(locate(0, 4), lane, w.load(w.byLaneInLDS(inst, lane), lane))
	case inst.LDS:
		x := w.load(locate(0, a.bytes), lane)
		w.openIf(a.signed && x>>(8*a.bytes-1) != 0, "the sources differ on how a load into LDS is extended")
		w.store(w.byLaneInLDS(inst, lane), lane, x)
	case a.stores:
		w.storeFrom(data, 0, a, lane, locate)
	default:
		w.loadInto(dst, 0, a, lane, locate)
	}
}

// moved lists the dwords that a load or a store moves.
func (w *wave) moved(a access) (dwords []int) {
	for n := range a.dwords() {
		if a.bytes != blockBytes || w.Scalars[isa.M0]>>n&1 != 0 {
			dwords = append(dwords, n)
		}
	}
	return dwords
}

func (w *wave) storeFrom(data isa.Operand, first int, a access, lane int, locate locator) {
	for _, n := range w.moved(a) {
		w.store(locate(4*n, min(a.bytes, 4)), lane, uint64(*w.word(data, first+n, lane)>>(16*bit(a.half == highHalf))))
	}
}

func (w *wave) loadInto(dst isa.Operand, first int, a access, lane int, locate locator) {
	for _, n := range w.moved(a) {
		x := uint32(w.load(locate(4*n, min(a.bytes, 4)), lane))
		if a.signed {
			x = uint32(signExtend(uint64(x), 8*a.bytes))
		}
		a.half.set(w.word(dst, first+n, lane), x)
	}
}

func (h half) set(register *uint32, x uint32) {
	if h != bothHalves {
		x = withField(*register, 16*int(h-lowHalf), 16, x)
	}
	*register = x
}

func signExtend(x uint64, bits int) int64 { return int64(x<<(64-bits)) >> (64 - bits) }

func isNamed(inst *isa.Inst, part string) bool { return strings.Contains(inst.Op.String(), part) }
