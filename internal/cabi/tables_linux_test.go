package cabi_test

import (
	"cmp"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/cabi"
	"github.com/wavelift/wavelift/internal/cabi/plainc"
	"github.com/wavelift/wavelift/translate/reflection"
)

func table(t *testing.T, l plainc.Library) {
	var (
		size     func(descriptors, missSlots uint32) uintptr
		start    func(table []uint32, descriptors, missSlots uint32, image, sampler *plainc.Descriptor)
		add      func(table []uint32, b cabi.Address, d *plainc.Descriptor, element uint32) bool
		nextMiss func(table []uint32, words uintptr, cursor *uintptr, miss *reflection.Miss) bool
	)
	l.Bind(&size, "wavelift_table_words")
	l.Bind(&start, "wavelift_table_init")
	l.Bind(&add, "wavelift_table_add")
	l.Bind(&nextMiss, "wavelift_next_miss")
	random := rand.New(rand.NewPCG(7, 8))
	bindings := []reflection.Binding{{Binding: 1, Kind: reflection.SampledImage}, {Binding: 2, Kind: reflection.Sampler}, {Binding: 7, Kind: reflection.StorageImage}}
	_, written := l.Reflection(&reflection.Reflection{Bindings: bindings})
	for count := range uint32(70) {
		want := reflection.Table{MissSlots: random.Uint32N(20)}
		var image, sampler *plainc.Descriptor
		if count%2 == 1 {
			image, sampler = new(cabi.Random[plainc.Descriptor](random)), new(cabi.Random[plainc.Descriptor](random))
			want.IgnoreImage, want.IgnoreSampler = *image, [4]uint32(sampler[:])
		}
		got := junk(int(size(count, want.MissSlots)))
		start(got, count, want.MissSlots, image, sampler)
		var d plainc.Descriptor
		for element := range count {
			i := random.IntN(len(bindings))
			if element%5 != 0 {
				d = cabi.Random[plainc.Descriptor](random)
			}
			if want.Add(&bindings[i], d[:], element); !add(got, written[i], &d, element) {
				t.Fatalf("a table for %d is full at %d", count, element)
			}
		}
		same(t, "the table", got, want.Words())

		// A module's search ends only at a free slot.
		for add(got, written[0], &d, 1) {
			count++
		}
		if count != got[0] {
			t.Errorf("%d slots take %d descriptors", got[0]+1, count)
		}

		for i := reflection.TableHeaderWords + reflection.TableSlotWords*int(got[0]+1); i < len(got); i++ {
			got[i] = edgy(random)
		}
		got = got[:len(got)-random.IntN(20)]
		var misses []reflection.Miss
		for cursor, miss := uintptr(0), (reflection.Miss{}); nextMiss(got, uintptr(len(got)), &cursor, &miss); {
			misses = append(misses, miss)
		}
		if want := reflection.Misses(got); !slices.Equal(misses, want) {
			t.Fatalf("C finds the misses %x, and Go %x", misses, want)
		}
	}
	runtime.KeepAlive(l.Writer)
}

func marks(t *testing.T, l plainc.Library) {
	var (
		size  func(slots uint32) uintptr
		start func(marks []uint32, slots uint32)
		next  func(marks []uint32, words uintptr, cursor *uintptr, page *reflection.MarkedPage) bool
		lost  func(marks []uint32) reflection.Marks
	)
	l.Bind(&size, "wavelift_marks_words")
	l.Bind(&start, "wavelift_marks_init")
	l.Bind(&next, "wavelift_next_marked_page")
	l.Bind(&lost, "wavelift_lost_marks")
	random := rand.New(rand.NewPCG(9, 10))
	for slots := range uint32(40) {
		buffer := junk(int(size(slots)))
		start(buffer, slots)
		same(t, "the empty marks", buffer, reflection.NewPageMarks(slots))
		for i := range buffer[1:] {
			if buffer[1+i] = edgy(random); i%2 == 1 {
				buffer[1+i] = random.Uint32()
			}
		}
		var pages []reflection.MarkedPage
		for cursor, page := uintptr(0), (reflection.MarkedPage{}); next(buffer, uintptr(len(buffer)), &cursor, &page); {
			pages = append(pages, page)
		}
		slices.SortFunc(pages, func(a, b reflection.MarkedPage) int { return cmp.Compare(a.Address, b.Address) })
		if want, wantLost := reflection.MarkedPages(buffer); !slices.Equal(pages, want) || lost(buffer) != wantLost {
			t.Fatalf("C finds %x and loses %v; Go finds %x and loses %v", pages, lost(buffer), want, wantLost)
		}
	}
}
