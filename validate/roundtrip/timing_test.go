package roundtrip

import (
	"strings"
	"testing"
)

func TestTiming(t *testing.T) {
	cases := must(Find(sources, store("gfx1030")))
	timed, plain := open(t, Config{TimeScale: 2}), open(t, Config{})
	for _, c := range []struct {
		tester *Tester
		name   string
		timed  bool
	}{{timed, "sprite", true}, {timed, "array_copy", true}, {plain, "sprite", false}} {
		got := must(c.tester.Run(t.Context(), named(cases, c.name)))
		if got.Verdict != Match || got.Native > 0 != c.timed || got.Translated > 0 != c.timed {
			t.Errorf("%s: %s %s, in %v and %v; want a match, timed: %v", c.name, got.Verdict, got.Reason, got.Native, got.Translated, c.timed)
		}
	}
	if _, err := Open(Config{TimeScale: 65}); err == nil || !strings.Contains(err.Error(), "at most 64") {
		t.Errorf("a scale of 65: %v", err)
	}
}
