package spans

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSpansNeverOverlapAndAllComeBack(t *testing.T) {
	whole := Span{24, 4000}
	free, random := Free{whole}, rand.New(rand.NewPCG(1, 2))
	var held []Span
	for range 5000 {
		size, align := 1+random.Uint64N(300), uint64(1)<<random.IntN(8)
		s, ok := free.Take(size, align)
		if !ok {
			i := random.IntN(len(held))
			free.Give(held[i])
			held = slices.Delete(held, i, i+1)
			continue
		}
		overlaps := func(other Span) bool { return s.Start < other.End && other.Start < s.End }
		if s.Size() != size || s.Start%align != 0 || s.Start < whole.Start || s.End > whole.End || slices.ContainsFunc(held, overlaps) {
			t.Fatalf("%d bytes at a multiple of %d are %v, beside %v", size, align, s, held)
		}
		held = append(held, s)
	}
	for _, s := range held {
		free.Give(s)
	}
	if !slices.Equal(free, Free{whole}) {
		t.Errorf("the free spans are %v", free)
	}
}
