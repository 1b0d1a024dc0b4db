package guestgen

import (
	"fmt"
	"slices"
	"strings"
)

// numberFormats names the enum of NUM_FORMAT.
const numberFormats = "Num"

type dataFormat struct {
	named
	number int
	widths []int
}

// A unifiedTable gives each pair of a data format and a number format one number.
type unifiedTable struct {
	named
	formats map[int]unifiedFormat
}

// A unifiedFormat names its two parts. A data format that has no number of its own is in brackets.
type unifiedFormat struct{ data, number string }

func (f unifiedFormat) hasData() bool { return !strings.HasPrefix(f.data, "(") }

func (g *grammar) parseData(w []string) (err error) {
	d := &dataFormat{named: named{w[0]}}
	if d.number, err = number(w[1]); err != nil {
		return err
	}
	if i := slices.IndexFunc(g.data, func(o *dataFormat) bool { return o.name == d.name || o.number == d.number }); i >= 0 {
		return fmt.Errorf("%s collides with %s", d.name, g.data[i].name)
	}
	if w[2] != "-" {
		for text := range strings.SplitSeq(w[2], ",") {
			width, err := number(text)
			if err != nil {
				return err
			}
			d.widths = append(d.widths, width)
		}
	}
	g.data = append(g.data, d)
	return nil
}

func (g *grammar) parseUnified(w []string) error {
	table, numbers := find(g.unified, w[0]), find(g.enums, numberFormats)
	if table == nil {
		table = &unifiedTable{named{w[0]}, map[int]unifiedFormat{}}
		g.unified = append(g.unified, table)
	}
	for _, word := range w[2:] {
		name, text, _ := strings.Cut(word, "=")
		f := unifiedFormat{w[1], name}
		n, err := number(text)
		switch other, taken := table.formats[n]; {
		case err != nil:
			return err
		case f.hasData() && find(g.data, f.data) == nil:
			return fmt.Errorf("unknown data format %s", f.data)
		case numbers == nil || find(numbers.values, name) == nil:
			return fmt.Errorf("unknown number format %s", name)
		case taken:
			return fmt.Errorf("%s %s collides with %s %s at %d", f.data, name, other.data, other.number, n)
		}
		table.formats[n] = f
	}
	return nil
}
