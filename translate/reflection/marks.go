package reflection

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Marks is a set of things that can happen to a page, under [Paged] addressing.
// As text it is a list such as "missed,written". Accesses through a binding leave no mark.
type Marks uint32

// The marks.
const (
	MarkMissed  Marks = 1 << iota // a load or an atomic found the page unmapped
	MarkDropped                   // a store or an atomic found it unmapped
	MarkWritten                   // a store or an atomic reached it
	// MarkAddress is no page's mark. It has the module write the address of one missed or
	// dropped access into two more words after the last slot; see [WildAddress].
	MarkAddress
)

var markNames = []string{"missed", "dropped", "written", "address"}

func (m Marks) String() string {
	var names []string
	for i, name := range markNames {
		if m>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// MarshalText gives the list.
func (m Marks) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads the list.
func (m *Marks) UnmarshalText(text []byte) error {
	*m = 0
	for name := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' }) {
		i := slices.Index(markNames, name)
		if i < 0 {
			return fmt.Errorf("%.40q is not missed, dropped, written or address", name)
		}
		*m |= 1 << i
	}
	return nil
}

// PageMarks is a storage buffer that starts as [NewPageMarks] gives it, and that [MarkedPages] reads.
// Any number of modules and draws can share one.
const PageMarks BindingKind = "page_marks"

// The layout of a [PageMarks] buffer, in pairs of words. The first pair holds the number of slots less one,
// and the marks that found no slot. Each other pair is a slot for MarkSlotPages pages in a row. It holds
// zero, or one more than the number of the first page over MarkSlotPages; then MarkBits for each page, from the lowest bits up.
const (
	MarkSlotPages = 8
	MarkBits      = 4
)

// NewPageMarks returns an empty [PageMarks] buffer. The number of slots is rounded up to a
// power of two, and should be twice what is needed.
func NewPageMarks(slots uint32) []uint32 {
	n := 1 << bits.Len32(max(slots, 1)-1)
	buffer := make([]uint32, 2+2*n)
	buffer[0] = uint32(n - 1)
	return buffer
}

// MarkedPage is the guest address of a page, and what happened to it.
type MarkedPage struct {
	Address uint64
	Marks   Marks
}

// MarkedPages reads a [PageMarks] buffer after a run, and gives the pages in order.
// Lost has the marks that some further page would have, had there been a slot for it.
func MarkedPages(buffer []uint32) (pages []MarkedPage, lost Marks) {
	if len(buffer) < 2 {
		return nil, 0
	}
	for slot := buffer[2:]; len(slot) >= 2; slot = slot[2:] {
		for i := range uint64(MarkSlotPages) {
			if marks := Marks(slot[1] >> (MarkBits * i) % (1 << MarkBits)); marks != 0 {
				pages = append(pages, MarkedPage{(uint64(slot[0]-1)*MarkSlotPages + i) << PageBits, marks})
			}
		}
	}
	slices.SortFunc(pages, func(a, b MarkedPage) int { return cmp.Compare(a.Address, b.Address) })
	return pages, Marks(buffer[1])
}

// WildAddress reads the two words that follow the slots under [MarkAddress], which start as zeros. The
// first is the low word of the address. The second has its next 16 bits, and above them the access's marks.
func WildAddress(words [2]uint32) (address uint64, marks Marks) {
	return uint64(words[1]&0xffff)<<32 | uint64(words[0]), Marks(words[1] >> 16)
}
