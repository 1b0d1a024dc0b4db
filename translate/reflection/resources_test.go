package reflection_test

import (
	"strings"
	"testing"

	_ "github.com/wavelift/wavelift/internal/testenv" // turns the IR verifier on
	"github.com/wavelift/wavelift/translate/reflection"
)

func TestParseSnapshot(t *testing.T) {
	s, err := reflection.ParseSnapshot([]byte(`[{"offset": 16, "sampler": [1, 2, 3, 4]}, {"offset": 4, "image": [5, 6, 7, 8]}]`))
	if err != nil || s.At(4).Image[0] != 5 || s.At(16).Sampler[3] != 4 || s.At(8).Image != nil {
		t.Errorf("got %v, %v", s, err)
	}
	for text, want := range map[string]string{
		`[{"offset": 4}, {"offset": 4}]`: "offset 4 comes twice",
		`[{"image": [1]}]`:               "has 1 words",
		`[{"sampler": [1, 2]}]`:          "has 2 words",
		`[{"ofset": 4}]`:                 `"ofset"`,
		`[{"offset": 4`:                  "descriptor snapshot",
	} {
		if _, err := reflection.ParseSnapshot([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
}

// The search here follows the documented layout, as a host in another language would.
func TestTableLayout(t *testing.T) {
	table, sampler := reflection.Table{IgnoreSampler: [4]uint32{1 << 27}}, &reflection.Binding{Binding: 2, Kind: reflection.Sampler}
	for n := range uint32(100) {
		table.Add(sampler, []uint32{n | 1<<27, 7 * n, 0, 1}, n+1)
	}
	words := table.Words()
	for n := range uint32(100) {
		key, hash := [8]uint32{n & words[12], 7 * n & words[13], 0, 1}, uint32(2)
		for _, word := range key {
			hash = (hash ^ word) * reflection.TableHashFactor
		}
		for hash ^= hash >> 16; ; hash++ {
			slot := words[reflection.TableHeaderWords+reflection.TableSlotWords*(hash&words[0]):]
			if slot[0] == 0 {
				t.Fatalf("sampler %d is not found", n)
			}
			if [8]uint32(slot[4:]) == key && slot[1] == n+1 {
				break
			}
		}
	}
	if misses := reflection.Misses(words); misses != nil {
		t.Errorf("a fresh table has the misses %v", misses)
	}
	if misses := reflection.Misses(words[:20]); misses != nil {
		t.Errorf("a table that is cut short has the misses %v", misses)
	}
}
