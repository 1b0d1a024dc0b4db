package spirv

// A layout says which words of an instruction are IDs. It is the same for all
// instructions with the same first word and the same key, which is their first
// enumerant, or the hint of their instruction set. Splitting an instruction
// costs several times more than looking its layout up.
type layout struct {
	// name is the first word with the key above it, or 0 in a free entry.
	name uint64
	// uses has a bit for each word that is an operand's ID, and forward for those of them that may be defined later.
	uses, forward uint32
	resultAt      uint8
	// keyAt, unless it is 0, says that this entry only tells where the key is.
	keyAt uint8
}

// maxLayoutWords is the length of the longest instruction that has a layout.
const maxLayoutWords = 32

// setAt is where OpExtInst names its instruction set.
const setAt = 3

// layouts is an open-addressed table of the layouts that have been seen.
type layouts struct {
	entries [1 << layoutBits]layout
	used    int
}

const layoutBits = 9

// keyed is the name of the layout for a key. Only a key of all ones, which is never learnt, gives the first word alone.
func keyed(first, key uint32) uint64 { return uint64(^key)<<32 | uint64(first) }

// entry returns the entry with a name, or the free one where it belongs.
func (t *layouts) entry(name uint64) *layout {
	for i := name * 0x9e3779b97f4a7c15 >> (64 - layoutBits); ; i++ {
		if l := &t.entries[i%(1<<layoutBits)]; l.name == name || l.name == 0 {
			return l
		}
	}
}

func (t *layouts) add(l layout) {
	if t.used++; 2*t.used > len(t.entries) {
		*t = layouts{used: 1}
	}
	*t.entry(l.name) = l
}

// learn remembers the layout of an instruction that has been split, unless that rests on more than its key.
func (t *layouts) learn(inst []uint32, sh *shape, spans []span, h hint) {
	if len(inst) > maxLayoutWords || opOf(inst) == OpSwitch {
		return
	}
	l := layout{name: uint64(inst[0]), resultAt: uint8(sh.resultAt())}
	keyAt := uint8(0)
	for _, s := range spans {
		switch {
		case s.kind.isUse() && s.forward:
			l.uses, l.forward = l.uses|1<<s.at, l.forward|1<<s.at
		case s.kind.isUse():
			l.uses |= 1 << s.at
		case s.kind == kindEnum && !enums[s.enum].parameters, s.kind == kindResult, s.kind == kindLiteral:
		case s.kind == kindEnum && s.at == uint16(sh.enumAt) && ^inst[s.at] != 0:
			keyAt, l.name = sh.enumAt, keyed(inst[0], inst[s.at])
		default:
			return
		}
	}
	if len(sh.operands) > setAt && sh.operands[setAt].kind == kindExtInst {
		if opOf(inst) != OpExtInst {
			return
		}
		keyAt, l.name = setAt, keyed(inst[0], uint32(h))
	}
	if keyAt != 0 {
		t.add(layout{name: uint64(inst[0]), keyAt: keyAt})
	}
	t.add(l)
}
