package reflection

import "math/bits"

// Table tells a module which element of an array binding stands for a guest
// descriptor that it picks at run time. A descriptor that is not listed gets
// element 0, which should be a null image or any sampler; with View.PerLevel,
// the first MaxLevels elements should be null.
//
// A host lists the descriptors that it knows of, say by scanning the guest's
// descriptor heap. A module translated with ReportMisses also writes those that
// it did not find into the buffer, where [Misses] reads them.
type Table struct {
	// IgnoreImage and IgnoreSampler are the bits that play no part in a match:
	// those that the host does not honour, and that code may edit before use.
	IgnoreImage   [8]uint32
	IgnoreSampler [4]uint32
	// MissSlots is the room for misses. It is rounded up to a power of two.
	MissSlots uint32

	entries []tableEntry
}

type tableEntry struct {
	sampler          bool
	binding, element uint32
	words            [8]uint32
}

// The layout of a table, in words. The header holds the number of slots less
// one, the number of miss slots less one, two unused words, and the bits that
// count in the eight words of an image and in the four of a sampler. The slots
// follow, then the miss slots. A slot holds a binding number (zero if it is
// empty), an element (in a miss, an instruction's offset), two unused words and
// a key: the bits that count, with zeros after a sampler's.
//
// A key lies in the first free slot from its hash on. The hash starts as the
// binding number, becomes (hash XOR word) × TableHashFactor for each of the
// eight words, and ends as hash XOR hash>>16.
const (
	TableHeaderWords = 16
	TableSlotWords   = 12
	TableHashFactor  = 0x9e3779b1
)

// Add says that an element of an array binding stands for a guest descriptor.
func (t *Table) Add(b *Binding, words []uint32, element uint32) {
	entry := tableEntry{sampler: b.Kind == Sampler, binding: b.Binding, element: element}
	copy(entry.words[:], words)
	t.entries = append(t.entries, entry)
}

// Words returns the contents of the [DescriptorTable] buffer. Of two entries that match, the first counts.
func (t *Table) Words() []uint32 {
	slots, misses := uint32(1)<<bits.Len(uint(2*len(t.entries))), uint32(1)<<bits.Len32(max(t.MissSlots, 1)-1)
	out := make([]uint32, TableHeaderWords+TableSlotWords*(slots+misses))
	out[0], out[1] = slots-1, misses-1
	var image, sampler [8]uint32
	for i, ignored := range t.IgnoreImage {
		image[i] = ^ignored
	}
	for i, ignored := range t.IgnoreSampler {
		sampler[i] = ^ignored
	}
	copy(out[4:], image[:])
	copy(out[12:], sampler[:4])
	for _, entry := range t.entries {
		key, hash := image, entry.binding
		if entry.sampler {
			key = sampler
		}
		for i, word := range entry.words {
			key[i] &= word
			hash = (hash ^ key[i]) * TableHashFactor
		}
		for hash ^= hash >> 16; ; hash++ {
			if slot := out[TableHeaderWords+TableSlotWords*(hash&(slots-1)):]; slot[0] == 0 {
				slot[0], slot[1] = entry.binding, entry.element
				copy(slot[4:], key[:])
				break
			}
		}
	}
	return out
}

// Miss is a descriptor that an instruction looked for in vain, without its ignored bits.
type Miss struct {
	Binding, Offset uint32
	Words           [8]uint32
}

// Misses reads a table's buffer after a run. Misses with the same hash share a
// slot, so more can show once these are added.
func Misses(buffer []uint32) []Miss {
	if len(buffer) < TableHeaderWords {
		return nil
	}
	var all []Miss
	first := TableHeaderWords + TableSlotWords*(uint64(buffer[0])+1)
	for i := range uint64(buffer[1]) + 1 {
		at := first + TableSlotWords*i
		if at+TableSlotWords > uint64(len(buffer)) {
			break
		}
		if slot := buffer[at:]; slot[0] != 0 {
			all = append(all, Miss{slot[0], slot[1], [8]uint32(slot[4:])})
		}
	}
	return all
}
