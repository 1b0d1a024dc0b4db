package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/gen/internal/isagen"
)

// deriveSymbols finds the names of a field's values. Each architecture
// assembles the texts that any of them printed, since gfx7 prints none itself.
func deriveSymbols(targets []*target, r *rule) ([]isagen.Symbol, error) {
	table, formats, fieldName := r.args[0], strings.Split(r.args[1], "|"), r.args[2]
	count, err := strconv.ParseUint(r.args[3], 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.where, err)
	}
	name, err := regexp.Compile(r.args[4])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.where, err)
	}
	carrier := func(t *target) *form {
		for _, f := range t.forms {
			if slices.Contains(formats, f.format.Name) && f.format.Has(fieldName) && r.pattern.MatchString(f.op) {
				return f
			}
		}
		return nil
	}

	var texts []string
	for _, t := range targets {
		f := carrier(t)
		if f == nil {
			continue
		}
		if !t.canDisassemble() {
			// Where the assembler takes a number for the field, it prints the name.
			for value := range count {
				texts = append(texts, f.adding(fmt.Sprint(fieldName, ":", value))[0].String())
			}
			continue
		}
		var words []isagen.Word
		for value := range count {
			words = append(words, f.format.Field(fieldName).Set(f.sample.word, value))
		}
		answers, err := t.disassemble(words, slices.Repeat([]int{f.format.Size}, len(words)))
		if err != nil {
			return nil, err
		}
		for _, a := range answers {
			if t.same(f, a) && name.MatchString(a.text) {
				texts = append(texts, a.text)
			}
		}
	}
	texts = unique(texts)

	archs := map[isagen.Symbol]isagen.ArchSet{}
	for _, t := range targets {
		f := carrier(t)
		if f == nil {
			continue
		}
		answers, err := t.assemble(texts)
		if err != nil {
			return nil, err
		}
		for _, a := range answers {
			if text := name.FindString(a.text); text != "" {
				archs[isagen.Symbol{Table: table, Value: f.format.Field(fieldName).Get(a.word), Text: text}] |= 1 << t.index
			}
		}
	}
	var symbols []isagen.Symbol
	for s, set := range archs {
		s.Archs, r.used = set, true
		symbols = append(symbols, s)
	}
	slices.SortFunc(symbols, func(a, b isagen.Symbol) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Archs, b.Archs), cmp.Compare(a.Text, b.Text))
	})
	return symbols, nil
}
