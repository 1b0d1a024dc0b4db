package guestgen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A question is a difference between architectures.
type question struct {
	named
	doc     string
	answers []string
}

// A row has an architecture's answers, by question.
type row map[string]string

const (
	yes, no = "+", "-"
	// The answer to formatsQuestion is a unified table, or splitFormats.
	formatsQuestion, splitFormats = "Formats", "split"
)

func (q *question) isChoice() bool { return q.answers[0] != yes }

func (g *grammar) parseQuestion(w []string) error {
	g.questions = append(g.questions, &question{named{w[0]}, strings.Join(w, " "), []string{yes, no}})
	return nil
}

func (g *grammar) parseChoice(w []string) error {
	g.questions = append(g.questions, &question{named{w[0]}, w[0] + " " + strings.Join(w[2:], " "), strings.Split(w[1], ",")})
	return nil
}

func (g *grammar) parseRow(w []string) error {
	arch, answers := w[0], row{}
	switch {
	case !slices.Contains(g.encodings.Archs, arch):
		return fmt.Errorf("unknown architecture %s", arch)
	case g.rows[arch] != nil:
		return fmt.Errorf("%s %w", arch, errTwice)
	}
	for _, word := range w[1:] {
		name, answer, _ := strings.Cut(word, "=")
		if word[:1] == yes || word[:1] == no {
			name, answer = word[1:], word[:1]
		}
		if _, twice := answers[name]; twice {
			return fmt.Errorf("%s answers %s twice", arch, name)
		}
		answers[name] = answer
	}
	// An overlay's row has only its differences.
	for name, answer := range g.rows[g.encodings.Base(arch)] {
		answers[name] = cmp.Or(answers[name], answer)
	}
	g.rows[arch] = answers
	return nil
}

// allQuestions adds those that the formats and the layouts raise.
func (g *grammar) allQuestions() []*question {
	formats := &question{named: named{formatsQuestion}, answers: []string{splitFormats}}
	for _, table := range g.unified {
		formats.answers = append(formats.answers, table.name)
	}
	all := append(slices.Clone(g.questions), formats)
	for _, r := range g.records {
		if r.varies() && !r.immediate {
			q := &question{named: r.named}
			for _, l := range r.layouts {
				q.answers = append(q.answers, l.name)
			}
			all = append(all, q)
		}
	}
	return all
}

// checkRows holds every architecture to every question.
func (g *grammar) checkRows() error {
	questions := g.allQuestions()
	for _, arch := range g.encodings.Archs {
		answers := g.rows[arch]
		if answers == nil {
			return fmt.Errorf("features.txt has no row for %s", arch)
		}
		for i, q := range questions {
			switch answer, answered := answers[q.name]; {
			case find(questions[:i], q.name) != nil:
				return fmt.Errorf("features.txt: %s %w", q.name, errTwice)
			case !answered:
				return fmt.Errorf("features.txt: %s does not answer %s", arch, q.name)
			case !slices.Contains(q.answers, answer):
				return fmt.Errorf("features.txt: %s answers %s with %q, not one of %v", arch, q.name, answer, q.answers)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(answers)) {
			if find(questions, name) == nil {
				return fmt.Errorf("features.txt: %s answers %s, which is no question", arch, name)
			}
		}
	}
	return nil
}
