package flow

import (
	"cmp"
	"slices"

	"github.com/wavelift/wavelift/isa"
)

// A place can hold a word. The places of one VGPR, or of one spill slot, are in a row, one for each lane.
type place uint64

const (
	// A scalar register's place is its isa.Reg. Two more follow those.

	// plainModes is known for as long as no instruction has changed how VGPRs are named, or whether vector instructions run.
	plainModes place = FirstVector - 1
	// forked holds every address that a fork has put on the branch stack.
	forked place = FirstVector - 2

	// activeLanes follows the lanes in a row. It has the numbers that the last write gave those that were active.
	activeLanes place = 64

	lanesPerRow place = activeLanes + 1
	firstLane   place = 1 << 8
	firstSlot   place = 1 << 32
	noPlace           = ^place(0)
)

func lanesOf(vgpr isa.Reg) place { return firstLane + place(vgpr)*lanesPerRow }

// row returns the first lane of a run of VGPRs or accumulation registers.
func (s span) row() place { return firstLane + place(s.first-FirstVector)*lanesPerRow }

type holding struct {
	place
	*value
}

// holdings is sorted by place, and leaves out what is unknown.
type holdings []holding

func (h holdings) search(p place) (int, bool) {
	return slices.BinarySearchFunc(h, p, func(x holding, p place) int { return cmp.Compare(x.place, p) })
}

func (h holdings) get(p place) *value {
	if i, found := h.search(p); found {
		return h[i].value
	}
	return unknown
}

func (h *holdings) set(p place, v *value) {
	switch i, found := h.search(p); {
	case found && v == unknown:
		*h = slices.Delete(*h, i, i+1)
	case found:
		(*h)[i].value = v
	case v != unknown:
		*h = slices.Insert(*h, i, holding{p, v})
	}
}

// within returns the part of h from one place up to another.
func (h holdings) within(first, end place) holdings {
	i, _ := h.search(first)
	j, _ := h.search(end)
	return h[i:j]
}

// replace forgets the places from first up to end, and puts others there.
func (h *holdings) replace(first, end place, with ...holding) {
	if n := len(*h); len(with) == 0 && (n == 0 || (*h)[n-1].place < first) {
		return
	}
	i, _ := h.search(first)
	j, _ := h.search(end)
	*h = slices.Replace(*h, i, j, with...)
}

// mayWrite notes that any of some places may have been given a value.
func (h holdings) mayWrite(first, end place, v *value) {
	some := h.within(first, end)
	for i := range some {
		some[i].value = either(some[i].value, v)
	}
}

// copyRow copies the lanes of a VGPR to a spill slot, or back.
func (h *holdings) copyRow(to, from place) {
	row := slices.Clone(h.within(from, from+lanesPerRow))
	for i, lane := range row {
		row[i] = holding{lane.place - from + to, lane.doubted(unchecked)}
	}
	h.replace(to, to+lanesPerRow, row...)
}

// The numbers of visits to a block after which a number, and an address, no longer gain words there.
const numberVisits, addressVisits = 2, 64

// join returns holdings that cover both, and whether they differ from h, which it leaves as it is.
func (h holdings) join(other holdings, visits int32) (holdings, bool) {
	if slices.Equal(h, other) {
		return h, false
	}
	joined, changed := make(holdings, 0, len(h)), false
	for rest := h; len(rest)+len(other) > 0; {
		p, old, incoming := min(rest.first(), other.first()), unknown, unknown
		if rest.first() == p {
			old, rest = rest[0].value, rest[1:]
		}
		if other.first() == p {
			incoming, other = other[0].value, other[1:]
		}
		both := either(old, incoming)
		if both != old && (visits > addressVisits || visits > numberVisits && !both.concernsCode()) {
			both = widened(old, incoming)
		}
		if changed = changed || both != old; both != unknown {
			joined = append(joined, holding{p, both})
		}
	}
	if !changed {
		return h, false
	}
	return joined, true
}

func (h holdings) first() place {
	if len(h) == 0 {
		return noPlace
	}
	return h[0].place
}
