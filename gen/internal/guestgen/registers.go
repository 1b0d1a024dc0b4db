package guestgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

// A register is one that a driver sets, or a numbered run of them.
type register struct {
	named
	address, count, stride int
	// restHarmless says that the bits in no field are harmless, not reserved.
	restHarmless bool
	fields       []registerField
}

// A registerField exists in the register lists from and to, which count from 1.
type registerField struct {
	field
	from, to int
}

const (
	registersQuestion = "Registers"
	harmless          = "~"
)

func (f registerField) id() string { return strings.TrimPrefix(f.name, harmless) }

func (r *register) has(address int) bool {
	n := address - r.address
	return n >= 0 && n%r.stride == 0 && n/r.stride < r.count
}

func (g *grammar) parseRegister(w []string) (err error) {
	r := &register{named: named{w[0]}, count: 1, stride: 1}
	if r.address, err = number(w[1]); err != nil {
		return err
	}
	if w = w[2:]; strings.Contains(r.name, "n") {
		if _, err := fmt.Sscanf(w[0], "%dx%d", &r.count, &r.stride); err != nil || r.count < 1 || r.stride < 1 {
			return fmt.Errorf("%s needs its count and stride, such as 8x15", r.name)
		}
		w = w[1:]
	}
	lists := find(g.questions, registersQuestion).answers
	from, to := 1, len(lists)
	for _, word := range w {
		var fields []field
		switch {
		case word == harmless+"rest":
			r.restHarmless = true
		case strings.ContainsAny(word, "=@"):
			fields, err = g.parseFields([]string{word})
		default:
			from, to, err = parseLists(lists, word)
		}
		if err != nil {
			return err
		}
		for _, f := range fields {
			r.fields = append(r.fields, registerField{f, from, to})
		}
	}
	if err := r.check(g.registers, lists); err != nil {
		return err
	}
	g.registers = append(g.registers, r)
	return nil
}

// parseLists reads "Gfx9", "Gfx7-Gfx9", or "Gfx9-" for that and all later ones.
func parseLists(lists []string, word string) (from, to int, err error) {
	first, last, isRange := strings.Cut(word, "-")
	from, to = 1+slices.Index(lists, first), 1+slices.Index(lists, last)
	if !isRange {
		to = from
	} else if last == "" {
		to = len(lists)
	}
	if from == 0 || to < from {
		return 0, 0, fmt.Errorf("%q is no range of %v", word, lists)
	}
	return from, to, nil
}

func (r *register) check(others []*register, lists []string) error {
	for _, other := range others {
		if other.name == r.name {
			return fmt.Errorf("%s %w", r.name, errTwice)
		}
		for n := range r.count {
			if other.has(r.address + n*r.stride) {
				return fmt.Errorf("%s has an address of %s", r.name, other.name)
			}
		}
	}
	word := record{named: r.named, words: 1}
	for i, list := range lists {
		var fields []field
		seen := map[string]bool{}
		for _, f := range r.fields {
			if f.from > i+1 || f.to < i+1 {
				continue
			}
			if seen[f.id()] {
				return fmt.Errorf("%s %w", f.id(), errTwice)
			}
			fields, seen[f.id()] = append(fields, f.field), true
		}
		if err := word.add(list, fields); err != nil {
			return err
		}
	}
	return nil
}

func (g *grammar) emitRegisters(file *jen.File) {
	lists := find(g.questions, registersQuestion).answers
	list := func(n int) jen.Code { return jen.Id(registersQuestion + lists[n-1]) }
	var names []string
	var rows []jen.Code
	file.Comment("The registers that a driver sets. One with an n in its name is the first of a run.")
	file.Const().DefsFunc(func(defs *jen.Group) {
		for _, r := range g.registers {
			defs.Id(r.name).Id("Address").Op("=").Id(fmt.Sprintf("%#x", r.address))
			var fields []jen.Code
			for _, f := range r.fields {
				names = append(names, f.id())
				fields = append(fields, jen.Values(jen.Id(f.id()), f.literal(), list(f.from), list(f.to), jen.Lit(f.id() != f.name)))
			}
			rows = append(rows, jen.Values(jen.Lit(r.name), jen.Id(r.name), jen.Lit(r.count), jen.Lit(r.stride), jen.Lit(r.restHarmless),
				jen.Index().Id("RegisterField").Add(lines(fields))))
		}
	})
	slices.Sort(names)
	names = slices.Compact(names)
	var texts []jen.Code
	file.Comment("The names of their fields. A name may stand for other bits in each register.")
	file.Const().DefsFunc(func(defs *jen.Group) {
		defs.Id("_").Id("FieldName").Op("=").Iota()
		for _, name := range names {
			defs.Id(name)
			texts = append(texts, keyed(name, jen.Lit(name)))
		}
	})
	file.Line().Var().Id("fieldNames").Op("=").Index(jen.Op("...")).String().Add(lines(texts))
	file.Line().Var().Id("driverRegisters").Op("=").Index(jen.Op("...")).Id("DriverRegister").Add(lines(rows))
}
