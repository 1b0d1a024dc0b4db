package testenv

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

func TestSamplesCoverTheirList(t *testing.T) {
	all := []int{0, 1, 2, 3, 4}
	t.Setenv("WAVELIFT_EXHAUSTIVE", "")
	for n, want := range map[int][]string{1: {"[0 1 2 3 4]"}, 3: {"[0 3]", "[1 4]", "[2]"}, 9: {"[0]", "[1]", "[2]", "[3]", "[4]"}} {
		seen := map[string]bool{}
		for subject := range 100 {
			seen[fmt.Sprint(SampleFor(fmt.Sprint(subject), n, all))] = true
		}
		if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, want) {
			t.Errorf("one in %d gives %v, want %v", n, got, want)
		}
	}
	t.Setenv("WAVELIFT_EXHAUSTIVE", "1")
	if got := Sample(t, 3, all); !slices.Equal(got, all) {
		t.Errorf("an exhaustive run gets only %v", got)
	}
}
