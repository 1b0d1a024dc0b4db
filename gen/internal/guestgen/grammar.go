// Package guestgen reads the layouts, formats and features of the ISA grammar,
// and generates package guest from them.
package guestgen

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/gen/internal/isagen"
)

// A grammar is the four files, checked.
type grammar struct {
	encodings *isagen.Encodings
	// symbols has the values of the assembler's names, by their text.
	symbols map[string][]int

	enums   []*enum
	groups  map[string][]field
	records []*record

	data    []*dataFormat
	unified []*unifiedTable

	questions []*question
	rows      map[string]row

	registers []*register
}

// named is the name by which later lines refer to an entry.
type named struct{ name string }

func (n named) key() string { return n.name }

// find returns the entry with a name, or the zero value.
func find[T interface{ key() string }](entries []T, name string) (entry T) {
	if i := slices.IndexFunc(entries, func(e T) bool { return e.key() == name }); i >= 0 {
		return entries[i]
	}
	return entry
}

// A keyword starts a line, and is followed by at least some words.
type keyword struct {
	words int
	parse func(g *grammar, words []string) error
}

var keywords = map[string]keyword{
	"enum": {2, (*grammar).parseEnum}, "values": {2, (*grammar).parseValues},
	"group": {2, (*grammar).parseGroup}, "record": {3, (*grammar).parseRecord}, "layout": {3, (*grammar).parseLayout},
	"constants": {1, (*grammar).parseConstants}, "immediate": {3, (*grammar).parseImmediate},
	"data": {3, (*grammar).parseData}, "unified": {3, (*grammar).parseUnified},
	"question": {2, (*grammar).parseQuestion}, "choice": {3, (*grammar).parseChoice}, "arch": {1, (*grammar).parseRow},
	"register": {3, (*grammar).parseRegister},
}

func load(fsys fs.FS) (*grammar, error) {
	encodings, err := isagen.ReadWithOverlays(fsys)
	if err != nil {
		return nil, err
	}
	symbols, err := encodings.ReadSymbols(fsys)
	if err != nil {
		return nil, err
	}
	g := &grammar{encodings: encodings, symbols: map[string][]int{}, groups: map[string][]field{}, rows: map[string]row{}}
	for _, s := range symbols {
		if !slices.Contains(g.symbols[s.Text], int(s.Value)) {
			g.symbols[s.Text] = append(g.symbols[s.Text], int(s.Value))
		}
	}
	for _, name := range []string{"layouts.txt", "formats.txt", "features.txt", "registers.txt"} {
		if err := isagen.EachRecord(fsys, name, g.parse); err != nil {
			return nil, err
		}
	}
	return g, g.checkRows()
}

func (g *grammar) parse(words []string) error {
	k, known := keywords[words[0]]
	switch {
	case !known:
		return fmt.Errorf("unknown keyword %q", words[0])
	case len(words) <= k.words:
		return fmt.Errorf("%s needs at least %d words after it", words[0], k.words)
	}
	return k.parse(g, words[1:])
}

var errTwice = errors.New("is defined twice")

// number parses a decimal or hexadecimal number of up to 16 bits.
func number(s string) (int, error) {
	n, err := strconv.ParseUint(s, 0, 16)
	return int(n), err
}

// An enum names the values of a field.
type enum struct {
	named
	doc    string
	values []*value
}

type value struct {
	named
	number int
}

func (g *grammar) parseEnum(w []string) error {
	if find(g.enums, w[0]) != nil {
		return fmt.Errorf("%s %w", w[0], errTwice)
	}
	g.enums = append(g.enums, &enum{named: named{w[0]}, doc: strings.Join(w, " ")})
	return nil
}

func (g *grammar) parseValues(w []string) error {
	e := find(g.enums, w[0])
	if e == nil {
		return fmt.Errorf("unknown enum %s", w[0])
	}
	for _, word := range w[1:] {
		name, text, _ := strings.Cut(word, "=")
		n, err := g.numberOrSymbol(text)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if i := slices.IndexFunc(e.values, func(v *value) bool { return v.name == name || v.number == n }); i >= 0 {
			return fmt.Errorf("%s collides with %s", word, e.values[i].name)
		}
		e.values = append(e.values, &value{named{name}, n})
	}
	return nil
}

func (g *grammar) numberOrSymbol(text string) (int, error) {
	symbol, ok := strings.CutPrefix(text, "@")
	if !ok {
		return number(text)
	}
	if values := g.symbols[symbol]; len(values) != 1 {
		return 0, fmt.Errorf("the assembler has %d values for %s, not one", len(values), symbol)
	}
	return g.symbols[symbol][0], nil
}
