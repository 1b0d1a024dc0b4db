package races

import (
	"math/rand/v2"
	"testing"

	"github.com/wavelift/wavelift/translate/internal/unit"
)

// lanesMeet tries every pair of lanes in every wave.
func lanesMeet(u *unit.Unit, x linear, low, high int64) bool {
	value := func(thread uint32) int32 {
		ids := [4]uint32{thread % u.Group[0], thread / u.Group[0] % u.Group[1], thread / u.Group[0] / u.Group[1], thread % u.Wave}
		sum := int32(0)
		for axis, id := range ids {
			sum += x.factors[axis] * int32(id)
		}
		return sum
	}
	for i := range u.Threads() {
		for j := i - i%u.Wave; j < min(i-i%u.Wave+u.Wave, u.Threads()); j++ {
			if d := int64(value(i) - value(j)); i != j && low < d && d < high {
				return true
			}
		}
	}
	return false
}

func TestSpreadNeverHidesAMeeting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	sizes, factors := []uint32{1, 1, 2, 3, 4, 8, 16, 24, 32, 64}, []int32{0, 0, 1, 4, -4, 12, 16, 68, 256, -1024, 1 << 30}
	proved := 0
	for range 20000 {
		u := &unit.Unit{Wave: 32 << r.IntN(2), Group: [3]uint32{sizes[r.IntN(10)], sizes[r.IntN(7)], sizes[r.IntN(5)]}}
		x := linear{known: true}
		for axis := range 3 + r.IntN(2) {
			x.factors[axis] = factors[r.IntN(len(factors))]
		}
		low := int64(r.IntN(1<<r.IntN(12))-r.IntN(1<<r.IntN(12))) - 4
		high := low + 2 + int64(r.IntN(16))
		if u.Threads() > 256 || x.spread(u).meets(low, high) {
			continue
		}
		if proved++; lanesMeet(u, x, low, high) {
			t.Fatalf("in waves of %d and a group of %v, lanes with the factors %v differ by between %d and %d", u.Wave, u.Group, x.factors, low, high)
		}
	}
	if proved < 1000 {
		t.Errorf("only %d cases were proved apart", proved)
	}
}
