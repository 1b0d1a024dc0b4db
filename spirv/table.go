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

// intern looks up the instruction that ends a section and whose result is still
// zero. It returns the earlier equal one, or records this one and returns nil.
func (t *table) intern(sections *[sectionCount][]uint32, where section, at, resultAt int) []uint32 {
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	inst := sections[where][at:]
	var h uint64
	for _, w := range inst {
		h = (h>>32 ^ h ^ uint64(w)) * 0x9e3779b97f4a7c15
	}
	hash := uint32(h>>32) | 1<<31
	mask := uint32(len(t.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		s := &t.slots[i]
		if s.hash == 0 {
			*s = slot{hash, uint32(at), where}
			t.used++
			return nil
		}
		if s.hash == hash {
			if earlier := sections[s.section][s.at:]; equalApartFrom(resultAt, inst, earlier) {
				return earlier[:len(inst)]
			}
		}
	}
}

// equalApartFrom compares the first words first, as they hold the lengths.
func equalApartFrom(resultAt int, inst, earlier []uint32) bool {
	for i, w := range inst {
		if w != earlier[i] && (i == 0 || i != resultAt) {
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
