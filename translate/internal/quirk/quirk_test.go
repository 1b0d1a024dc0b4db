package quirk

import "testing"

func TestEveryRowIsComplete(t *testing.T) {
	names := map[string]bool{}
	for q, row := range Table {
		if row.Name == "" || names[row.Name] || row.Driver == Unnamed || row.Version == "" || row.Fault == "" || row.Workaround == "" ||
			row.Subgroups[0] == 0 || row.Subgroups[0] > row.Subgroups[1] {
			t.Errorf("row %d is incomplete: %+v", q, row)
		}
		names[row.Name] = true
	}
}

func TestAQuirkFollowsTheDriverAndNotItsLimits(t *testing.T) {
	const intel, turnip Driver = 5, 18 // on Windows, and in Mesa
	for _, c := range []struct {
		driver   Driver
		subgroup uint32
		quirk    Quirk
		want     bool
	}{
		{Lavapipe, 16, JoinedWords, true}, {Lavapipe, 8, JoinedWords, false}, {intel, 16, JoinedWords, false},
		{Lavapipe, 8, SubgroupBarrier, true}, {intel, 8, SubgroupBarrier, false},
		{turnip, 64, WrappedCounter, true}, {turnip, 16, UnguardedLoad, false}, {NVIDIA, 32, WrappedCounter, false},
		{NVIDIA, 32, UnrolledLoops, true}, {Lavapipe, 8, UnrolledLoops, false},
		{Unnamed, 16, JoinedWords, true}, {Unnamed, 16, UnrolledLoops, true}, {Unnamed, 32, SubgroupBarrier, false},
	} {
		if got := Of(c.driver, c.subgroup).Has(c.quirk); got != c.want {
			t.Errorf("driver %d with subgroups of %d has %s: %t, want %t", c.driver, c.subgroup, Table[c.quirk].Name, got, c.want)
		}
	}
	if got := Of(intel, 16); got != 0 {
		t.Errorf("a driver without a row has quirks %#b", got)
	}
}
