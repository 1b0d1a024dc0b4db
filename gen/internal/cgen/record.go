package cgen

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const recordHead = `# The C library's binary interface: the order and the types of each structure's members, and the
# order of each enumeration's values, which count from 1. The generator appends what Go has gained.
#
# A line that has been released never changes, moves or goes. One that has not may be deleted,
# or given another C name. Each has the name in Go, the name in C, and a member's type.
`

// An entry is a type in the record, or one of its members.
type entry struct {
	goName, cName, layout string
	members               []*entry
}

func parseRecord(text string) (all []*entry, err error) {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || line[0] == '#':
		case line[0] != '\t' && len(words) == 3:
			all = append(all, &entry{layout: words[0], goName: words[1], cName: words[2]})
		case line[0] == '\t' && len(words) >= 2 && all != nil:
			last := all[len(all)-1]
			last.members = append(last.members, &entry{goName: words[0], cName: words[1], layout: strings.Join(words[2:], " ")})
		default:
			return nil, fmt.Errorf("cannot read %q", strings.TrimSpace(line))
		}
	}
	return all, nil
}

func gone(name string) error {
	return fmt.Errorf("%s is gone from Go or has another type, which would break C programs; if it was never released, delete its line", name)
}

// follow names and orders the declarations as the record has them. What is new comes last.
func (m *model) follow(text string) error {
	entries, err := parseRecord(text)
	if err != nil {
		return err
	}
	recorded := map[*decl][]*entry{}
	for _, e := range entries {
		d := m.byName[e.goName]
		if d == nil || string(d.kind) != e.layout {
			return gone(e.goName)
		}
		d.cName, recorded[d] = e.cName, append(recorded[d], e.members...)
	}
	m.nameTypes()
	for _, d := range m.decls {
		if err := d.follow(recorded[d]); err != nil {
			return err
		}
	}
	return m.indexNames()
}

func (d *decl) follow(recorded []*entry) error {
	var ordered []*member
	for _, e := range recorded {
		i := slices.IndexFunc(d.members, func(mb *member) bool { return mb.object.Name() == e.goName })
		if i < 0 || d.members[i].layout() != e.layout {
			return gone(qualified(d.object) + "." + e.goName)
		}
		// A merge can leave a line twice.
		if mb := d.members[i]; !slices.Contains(ordered, mb) {
			mb.cName, ordered = e.cName, append(ordered, mb)
		}
	}
	for _, mb := range d.members {
		if !slices.Contains(ordered, mb) {
			mb.cName, ordered = cmp.Or(mb.cName, d.constantName(mb)), append(ordered, mb)
		}
	}
	if d.members = ordered; d.zero != nil {
		d.zero.cName = d.constantName(d.zero)
	}
	return nil
}

func (mb *member) layout() string {
	if mb.shape == nil {
		return ""
	}
	return mb.shape.layout()
}

// layout tells apart any two shapes that differ in C.
func (s *shape) layout() string {
	switch s.form {
	case scalar:
		return scalars[kindOf(s.goType)].mirror
	case text:
		return "string"
	case array:
		return fmt.Sprintf("[%d]%s", s.length, s.element.layout())
	case list:
		return "[]" + s.element.layout()
	case optional:
		return "optional " + s.element.layout()
	}
	return qualified(s.decl.object)
}

func (m *model) record() []byte {
	out := bytes.NewBufferString(recordHead)
	for _, d := range slices.SortedFunc(slices.Values(m.decls), func(a, b *decl) int { return cmp.Compare(qualified(a.object), qualified(b.object)) }) {
		fmt.Fprintf(out, "\n%s %s %s\n", d.kind, qualified(d.object), d.cName)
		for _, mb := range d.members {
			fmt.Fprintf(out, "\t%s\n", strings.TrimSpace(mb.object.Name()+" "+mb.cName+" "+mb.layout()))
		}
	}
	return out.Bytes()
}
