package census

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/plural"
	"github.com/wavelift/wavelift/translate/reflection"
)

// Summary is the outcome of a census.
type Summary struct {
	// Programs counts the rows. Of them, Translated gave a module, of which
	// Valid passed the validator.
	Programs   int `json:"programs"`
	Translated int `json:"translated"`
	Valid      int `json:"valid"`
	Refused    int `json:"refused"`
	// Skipped counts the files in folders that are no programs.
	Skipped int `json:"skipped"`
	// Invalid, Unchecked and Errors hold every row with that field set.
	Invalid   []*Row `json:"invalid"`
	Unchecked []*Row `json:"unchecked"`
	Errors    []*Row `json:"errors"`
	// Refusals ranks reasons by the programs that they block.
	Refusals []Blocker `json:"refusals"`
	// Splits ranks the reasons for the split model in the same way.
	Splits []Blocker `json:"splits"`
	// Models and Warnings count programs.
	Models   map[reflection.WaveModel]int   `json:"models"`
	Warnings map[reflection.WarningKind]int `json:"warnings"`
	// Largest ranks a few programs by their module's words, and Slowest by the time of translation.
	Largest []*Row `json:"largest"`
	Slowest []*Row `json:"slowest"`
}

// Blocker is a reason for refusal, with the first program that it blocks.
type Blocker struct {
	Refusal
	Program  string `json:"program"`
	Programs int    `json:"programs"`
}

type tally struct {
	Summary
	// reasons indexes Refusals, and splits Splits.
	reasons, splits map[string]int
}

func newTally() *tally {
	return &tally{reasons: map[string]int{}, splits: map[string]int{}, Summary: Summary{
		Invalid: []*Row{}, Unchecked: []*Row{}, Errors: []*Row{}, Refusals: []Blocker{}, Splits: []Blocker{}, Largest: []*Row{}, Slowest: []*Row{},
		Models: map[reflection.WaveModel]int{}, Warnings: map[reflection.WarningKind]int{},
	}}
}

func (t *tally) add(row *Row) {
	if row == nil {
		t.Skipped++
		return
	}
	t.Programs++
	if row.Valid {
		t.Valid++
	}
	if row.Invalid != "" {
		t.Invalid = append(t.Invalid, row)
	}
	if row.Unchecked != "" {
		t.Unchecked = append(t.Unchecked, row)
	}
	if row.Error != "" {
		t.Errors = append(t.Errors, row)
	}
	if len(row.Refused) > 0 {
		t.addRefused(row)
	}
	if row.Words == 0 {
		return
	}
	t.Translated++
	t.Models[row.Model]++
	if row.Split != nil {
		t.Splits = countReason(t.Splits, t.splits, *row.Split, row)
	}
	for _, kind := range row.Warnings {
		t.Warnings[kind]++
	}
	t.Largest = rank(t.Largest, row, func(r *Row) int64 { return int64(r.Words) })
	t.Slowest = rank(t.Slowest, row, func(r *Row) int64 { return r.Microseconds })
}

func (t *tally) addRefused(row *Row) {
	t.Refused++
	for _, r := range row.Refused {
		t.Refusals = countReason(t.Refusals, t.reasons, r, row)
	}
}

// countReason counts a program under a reason, in a list with its index.
func countReason(list []Blocker, index map[string]int, r Refusal, row *Row) []Blocker {
	i, ok := index[r.Reason]
	if !ok {
		i = len(list)
		index[r.Reason] = i
		list = append(list, Blocker{Refusal: r, Program: row.Program})
	}
	list[i].Programs++
	return list
}

func rank(top []*Row, row *Row, measure func(*Row) int64) []*Row {
	const places = 5
	top = append(top, row)
	slices.SortStableFunc(top, func(a, b *Row) int { return cmp.Compare(measure(b), measure(a)) })
	return top[:min(len(top), places)]
}

func (t *tally) summary() *Summary {
	for _, list := range [][]Blocker{t.Refusals, t.Splits} {
		slices.SortStableFunc(list, func(a, b Blocker) int { return cmp.Compare(b.Programs, a.Programs) })
	}
	return &t.Summary
}

// String gives the summary as a report for people.
func (s *Summary) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %d translated, %d refused, %d valid, %d invalid, %d not validated, %s\n",
		plural.Of(s.Programs, "program"), s.Translated, s.Refused, s.Valid, len(s.Invalid), s.notValidated(), plural.Of(len(s.Errors), "error"))
	if s.Skipped > 0 {
		fmt.Fprintf(&b, "%s passed over: no program, or no context\n", plural.Of(s.Skipped, "other file"))
	}
	section(&b, "Invalid modules", s.Invalid, func(r *Row) string { return r.name() + indented(r.Invalid) })
	section(&b, "Errors", s.Errors, func(r *Row) string { return r.name() + indented(r.Error) })
	if s.Valid+len(s.Invalid) > 0 {
		section(&b, "No verdict from the validator", s.Unchecked, func(r *Row) string { return r.name() + indented(r.Unchecked) })
	}
	section(&b, "Refusals, by programs blocked", s.Refusals, Blocker.entry)
	counts(&b, "Wave models", s.Models)
	section(&b, "Reasons for split, by programs", s.Splits, Blocker.entry)
	counts(&b, "Warnings", s.Warnings)
	section(&b, "Largest, in words", s.Largest, func(r *Row) string { return fmt.Sprintf("%7d  %s", r.Words, r.name()) })
	section(&b, "Slowest, in microseconds", s.Slowest, func(r *Row) string { return fmt.Sprintf("%7d  %s", r.Microseconds, r.name()) })
	return b.String()
}

func (r Blocker) entry() string {
	first := r.Program
	if r.At.Text != "" {
		first += fmt.Sprintf(" at %#x: %s", r.At.Offset, r.At.Text)
	}
	return fmt.Sprintf("%7d  %s\n           first in %s", r.Programs, escape(r.Reason), escape(first))
}

func (s *Summary) notValidated() int {
	n := s.Translated - s.Valid
	for _, r := range s.Invalid {
		if r.Words > 0 {
			n--
		}
	}
	return n
}

func (r *Row) name() string {
	if r.Context == "" {
		return escape(r.Program)
	}
	return escape(fmt.Sprintf("%s (%s)", r.Program, strings.TrimPrefix(r.Arch+", "+r.Context, ", ")))
}

func indented(message string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(message)) {
		b.WriteString("\n      " + escape(strings.TrimRight(line, "\r\n")))
	}
	return b.String()
}

func section[T any](b *strings.Builder, title string, items []T, text func(T) string) {
	if len(items) > 0 {
		fmt.Fprintf(b, "\n%s:\n", title)
	}
	for _, item := range items {
		fmt.Fprintf(b, "  %s\n", text(item))
	}
}

func counts[K ~string](b *strings.Builder, title string, count map[K]int) {
	keys := slices.SortedFunc(maps.Keys(count), func(x, y K) int { return cmp.Or(count[y]-count[x], cmp.Compare(x, y)) })
	section(b, title, keys, func(k K) string { return fmt.Sprintf("%7d  %s", count[k], k) })
}
