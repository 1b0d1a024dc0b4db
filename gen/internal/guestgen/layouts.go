package guestgen

import (
	"fmt"
	"slices"
	"strings"
)

// A record is a kind of descriptor, register or immediate.
type record struct {
	named
	doc     string
	words   int
	layouts []*layout
	// constants asks for constants although there are several layouts.
	constants bool
	// immediate says that the fields come from encodings.txt, with a layout named after each architecture.
	immediate bool
}

type layout struct {
	named
	fields []field
}

type field struct {
	named
	first, width int
}

// The limits of a guest.Field, which lies within two words.
const maxWords, maxWidth = 16, 64

func (g *grammar) parseGroup(w []string) (err error) {
	if g.groups[w[0]] != nil {
		return fmt.Errorf("%s %w", w[0], errTwice)
	}
	g.groups[w[0]], err = g.parseFields(w[1:])
	return err
}

func (g *grammar) parseRecord(w []string) error {
	words, err := number(w[1])
	if err != nil || words < 1 || words > maxWords {
		return fmt.Errorf("%s has %s words, not 1 to %d", w[0], w[1], maxWords)
	}
	return g.addRecord(&record{named: named{w[0]}, words: words, doc: strings.Join(w[2:], " ")})
}

func (g *grammar) addRecord(r *record) error {
	if find(g.records, r.name) != nil {
		return fmt.Errorf("%s %w", r.name, errTwice)
	}
	g.records = append(g.records, r)
	return nil
}

func (g *grammar) parseLayout(w []string) error {
	r := find(g.records, w[0])
	if r == nil {
		return fmt.Errorf("unknown record %s", w[0])
	}
	fields, err := g.parseFields(w[2:])
	if err != nil {
		return err
	}
	return r.add(w[1], fields)
}

func (g *grammar) parseConstants(w []string) error {
	r := find(g.records, w[0])
	if r == nil {
		return fmt.Errorf("unknown record %s", w[0])
	}
	r.constants = true
	return nil
}

// parseImmediate takes fields from an instruction format. The upper part of a field in two runs ends in Hi.
func (g *grammar) parseImmediate(w []string) error {
	r := &record{named: named{w[0]}, words: 1, immediate: true, doc: "the " + strings.ToLower(w[0]) + " immediate of a " + w[1] + " instruction"}
	for i, arch := range g.encodings.Archs {
		format := g.encodings.Format(i, w[1])
		var fields []field
		for _, word := range w[2:] {
			name, from, _ := strings.Cut(word, "=")
			if format == nil || !format.Has(from) {
				return fmt.Errorf("%s has no field %s on %s", w[1], from, arch)
			}
			f := format.Field(from)
			fields = append(fields, field{named{name}, f.Lo.Shift, f.Lo.Width})
			if f.Hi.Width != 0 {
				fields = append(fields, field{named{name + "Hi"}, f.Hi.Shift, f.Hi.Width})
			}
		}
		if err := r.add(arch, fields); err != nil {
			return err
		}
	}
	return g.addRecord(r)
}

func (g *grammar) parseFields(words []string) (fields []field, err error) {
	base := 0
	for _, word := range words {
		switch word[0] {
		case '@':
			if g.groups[word[1:]] == nil {
				return nil, fmt.Errorf("unknown group %s", word)
			}
			fields = append(fields, g.groups[word[1:]]...)
		case '+':
			if base, err = number(word[1:]); err != nil {
				return nil, err
			}
		default:
			name, bits, _ := strings.Cut(word, "=")
			high, low, several := strings.Cut(bits, ":")
			if !several {
				low = high
			}
			last, lastErr := number(high)
			first, firstErr := number(low)
			if lastErr != nil || firstErr != nil || last < first || (base+first)%32+last-first >= maxWidth {
				return nil, fmt.Errorf("bad bit range %q", word)
			}
			fields = append(fields, field{named{name}, base + first, last - first + 1})
		}
	}
	return fields, nil
}

func (r *record) add(name string, fields []field) error {
	if find(r.layouts, name) != nil {
		return fmt.Errorf("%s %s %w", r.name, name, errTwice)
	}
	slices.SortStableFunc(fields, func(f, g field) int { return f.first - g.first })
	for i, f := range fields {
		switch {
		case f.first+f.width > 32*r.words:
			return fmt.Errorf("%s ends past the %d words of %s", f.name, r.words, r.name)
		case find(fields[:i], f.name).width != 0:
			return fmt.Errorf("%s %w", f.name, errTwice)
		case i > 0 && fields[i-1].first+fields[i-1].width > f.first:
			return fmt.Errorf("%s overlaps %s", f.name, fields[i-1].name)
		}
	}
	r.layouts = append(r.layouts, &layout{named{name}, fields})
	return nil
}

// reserved returns, for each word, the bits that are in no field.
func (l *layout) reserved(words int) []uint32 {
	masks := slices.Repeat([]uint32{1<<32 - 1}, words)
	for _, f := range l.fields {
		for bit := f.first; bit < f.first+f.width; bit++ {
			masks[bit/32] &^= 1 << (bit % 32)
		}
	}
	return masks
}

// varies reports whether the layout depends on the architecture.
func (r *record) varies() bool {
	return slices.ContainsFunc(r.layouts, func(l *layout) bool { return !slices.Equal(l.fields, r.layouts[0].fields) })
}

// allFields lists each name once, as the first layout with it has it.
func (r *record) allFields() (all []field) {
	for _, l := range r.layouts {
		for _, f := range l.fields {
			if find(all, f.name).width == 0 {
				all = append(all, f)
			}
		}
	}
	return all
}

// moves reports whether some layout has a field of that name in another place.
func (r *record) moves(f field) bool {
	return slices.ContainsFunc(r.layouts, func(l *layout) bool {
		other := find(l.fields, f.name)
		return other.width != 0 && other != f
	})
}
