package hip

import (
	"testing"

	_ "github.com/wavelift/wavelift/internal/testenv" // turns the IR verifier on
)

func TestTheFastestArchitectureIsPresented(t *testing.T) {
	library := []string{"gfx803", "gfx900:xnack+", "gfx900:xnack-", "gfx1010", "gfx1030", "gfx600"}
	for _, c := range []struct {
		why      string
		binaries [][]string
		subgroup uint32
		want     string
	}{
		{"a wave32 fits a subgroup of 32", [][]string{library}, 32, "gfx1030"},
		{"a wave32 is split less", [][]string{library}, 8, "gfx1030"},
		{"a wave64 fills a subgroup of 64", [][]string{library}, 64, "gfx900:xnack-"},
		{"all the binaries have it", [][]string{library, {"gfx803"}}, 32, "gfx803"},
		{"a sibling counts", [][]string{{"gfx900", "gfx1031"}, {"gfx900", "gfx1032"}}, 32, "gfx1031"},
		{"a generic target is no processor", [][]string{{"gfx10-3-generic"}}, 32, "gfx1030"},
		{"there is no code to go by", nil, 32, "gfx1030"},
	} {
		if got := choose(c.binaries, c.subgroup); got != c.want {
			t.Errorf("%s: got %s, want %s", c.why, got, c.want)
		}
	}
}
