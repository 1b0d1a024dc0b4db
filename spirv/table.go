package spirv

// A table finds an instruction that equals an earlier one apart from its
// result ID. It is an open-addressed hash table of places in the sections.
type table struct {
	slots []slot // a power of two, at most half in use
	used  int
}

type slot struct {
	hash    uint32 // never 0 in a used slot
	at      uint32
	section section
}

const minSlots = 256

func (t *table) reset() {
	// Shrinking keeps one large module from slowing every later reset.
	t.slots = t.slots[:min(len(t.slots), minSlots)]
	clear(t.slots)
	t.used = 0
}

// find looks for an instruction whose result, if it has one, is still zero. It
// returns the earlier equal one, or else the slot that enter must be given next.
func (t *table) find(sections *[sectionCount][]uint32, first uint32, operands []uint32, resultAt int) (earlier []uint32, free *slot) {
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	h := uint64(first)
	for _, w := range operands {
		h = (h + uint64(w)) * 0x9e3779b97f4a7c15
	}
	hash := uint32((h^h>>29)*0xc2b2ae3d27d4eb4f>>32) | 1<<31
	mask := uint32(len(t.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		s := &t.slots[i]
		if s.hash == 0 {
			s.hash = hash
			return nil, s
		}
		if s.hash != hash {
			continue
		}
		// The first words hold the lengths.
		if earlier = sections[s.section][s.at:]; earlier[0] == first && equalApartFrom(resultAt-1, operands, earlier[1:]) {
			return earlier, nil
		}
	}
}

// enter records where an instruction that find did not know has been put.
func (t *table) enter(free *slot, where section, at int) {
	free.section, free.at = where, uint32(at)
	t.used++
}

func equalApartFrom(skipped int, operands, earlier []uint32) bool {
	for i, w := range operands {
		if w != earlier[i] && i != skipped {
			return false
		}
	}
	return true
}

// grow doubles the table. The old slots wait behind the new ones in the same
// array, so that growing again after a reset allocates nothing.
func (t *table) grow() {
	n := max(2*len(t.slots), minSlots)
	old := t.slots
	if cap(old) < n+len(old) {
		t.slots = make([]slot, n, n+len(old))
	} else {
		old = append(old[n:n], old...)
		t.slots = t.slots[:n]
		clear(t.slots)
	}
	mask := uint32(n - 1)
	for _, s := range old {
		if s.hash != 0 {
			i := s.hash & mask
			for t.slots[i].hash != 0 {
				i = (i + 1) & mask
			}
			t.slots[i] = s
		}
	}
}
