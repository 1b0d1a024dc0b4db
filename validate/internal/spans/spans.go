// Package spans hands out ranges of an address space.
package spans

import (
	"cmp"
	"slices"
)

// Span is the addresses from Start up to End.
type Span struct{ Start, End uint64 }

// Size is the number of addresses.
func (s Span) Size() uint64 { return s.End - s.Start }

// Free lists the spans that are not in use, in order. No two touch.
type Free []Span

// Take takes the first span of a size that starts at a multiple of align.
func (f *Free) Take(size, align uint64) (Span, bool) {
	for i, gap := range *f {
		skip := -gap.Start & (align - 1)
		if skip > gap.Size() || size > gap.Size()-skip {
			continue
		}
		taken := Span{gap.Start + skip, gap.Start + skip + size}
		left := []Span{{gap.Start, taken.Start}, {taken.End, gap.End}}
		*f = slices.Replace(*f, i, i+1, slices.DeleteFunc(left, func(s Span) bool { return s.Size() == 0 })...)
		return taken, true
	}
	return Span{}, false
}

// Give adds a span that is not in the list.
func (f *Free) Give(s Span) {
	first, _ := slices.BinarySearchFunc(*f, s, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	end := first
	if end < len(*f) && (*f)[end].Start == s.End {
		s.End = (*f)[end].End
		end++
	}
	if first > 0 && (*f)[first-1].End == s.Start {
		first--
		s.Start = (*f)[first].Start
	}
	*f = slices.Replace(*f, first, end, s)
}
