package isagen

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// An overlay is an architecture that overlays.txt describes. In Encodings.Archs
// it comes after those that have a column in opcodes.txt.
type overlay struct {
	arch, base int
	// value is its isa.Arch. The other architectures take the remaining values in order.
	value int
	// records holds those that concern rows and symbols, which are read later.
	records [][]string
}

// ReadWithOverlays reads encodings.txt, and adds the architectures of overlays.txt.
func ReadWithOverlays(fsys fs.FS) (*Encodings, error) {
	e, err := ReadEncodings(fsys)
	if err == nil {
		err = EachRecord(fsys, "overlays.txt", e.parseOverlay)
	}
	if err != nil {
		return nil, err
	}
	e.sortFormats()
	return e, nil
}

// columns is the number of architectures in a row of opcodes.txt.
func (e *Encodings) columns() int { return len(e.Archs) - len(e.overlays) }

// Base returns the architecture that another is an overlay on, or "".
func (e *Encodings) Base(arch string) string {
	if i := slices.Index(e.Archs, arch) - e.columns(); i >= 0 {
		return e.Archs[e.overlays[i].base]
	}
	return ""
}

// ByValue lists the architectures in the order of their isa.Arch, which starts at 1.
func (e *Encodings) ByValue() []string {
	archs := slices.Clone(e.Archs[:e.columns()])
	for _, o := range e.overlays {
		archs = slices.Insert(archs, o.value-1, e.Archs[o.arch])
	}
	return archs
}

func (o *overlay) inherit(set *ArchSet, from int) {
	if set.Has(from) {
		*set |= 1 << o.arch
	}
}

func (e *Encodings) parseOverlay(w []string) error {
	if w[0] == "overlay" && len(w) == 4 {
		return e.startOverlay(w[1], w[2], w[3])
	}
	if len(e.overlays) == 0 || len(w) < 2 {
		return fmt.Errorf("%q is incomplete, or comes before any overlay", w[0])
	}
	o := e.overlays[len(e.overlays)-1]
	switch w[0] {
	case "constant":
		i := slices.IndexFunc(e.floats, func(f inlineFloat) bool { return fmt.Sprint(f.code) == w[1] })
		if i < 0 {
			return fmt.Errorf("no inline float has the code %s", w[1])
		}
		e.floats[i].archs |= 1 << o.arch
	case "format":
		if inherited := e.Format(o.arch, w[1]); inherited != nil {
			inherited.Archs &^= 1 << o.arch
		}
		return e.parse(w)
	case "like":
		for _, name := range w[2:] {
			from := slices.Index(e.Archs, w[1])
			if from < 0 || e.Format(from, name) == nil || e.Format(o.arch, name) != nil {
				return fmt.Errorf("%s has no format %s, or the overlay has one already", w[1], name)
			}
			e.Format(from, name).Archs |= 1 << o.arch
		}
	case "symbols", "take", "halves", "signs", "extend":
		o.records = append(o.records, w)
	default:
		return fmt.Errorf("unknown record %q", w[0])
	}
	return nil
}

func (e *Encodings) startOverlay(name, base, value string) error {
	var n numbers
	o := &overlay{arch: len(e.Archs), base: slices.Index(e.Archs, base), value: n.int(value)}
	least := 1
	if len(e.overlays) > 0 {
		least = e.overlays[len(e.overlays)-1].value + 1
	}
	if o.base < 0 || slices.Contains(e.Archs, name) || o.value < least || o.value > len(e.Archs)+1 {
		return errors.Join(n.err, fmt.Errorf("an overlay needs a new name, a known base, and a value of %d to %d", least, len(e.Archs)+1))
	}
	e.Archs, e.overlays = append(e.Archs, name), append(e.overlays, o)
	for _, f := range e.Formats {
		o.inherit(&f.Archs, o.base)
	}
	for i := range e.codes {
		o.inherit(&e.codes[i].archs, o.base)
	}
	for i := range e.floats {
		o.inherit(&e.floats[i].archs, o.base)
	}
	return nil
}

// overlaySymbols gives each overlay the names of its base, or of the architecture that it names for a table.
func (e *Encodings) overlaySymbols(symbols []Symbol) {
	for _, o := range e.overlays {
		for i := range symbols {
			from := o.base
			for _, w := range o.records {
				if w[0] == "symbols" && w[1] == symbols[i].Table {
					from = max(slices.Index(e.Archs, w[len(w)-1]), 0)
				}
			}
			o.inherit(&symbols[i].Archs, from)
		}
	}
}

// overlayRows adds the overlays' forms to those of the other architectures.
func (e *Encodings) overlayRows(rows []*Row) ([]*Row, error) {
	for _, o := range e.overlays {
		b := overlayer{Encodings: e, overlay: o, rows: rows}
		for _, row := range rows {
			row.Opcodes[o.arch] = row.Opcodes[o.base]
		}
		for _, w := range o.records {
			if err := b.apply(w); err != nil {
				return nil, fmt.Errorf("overlays.txt: %s %s: %w", w[0], w[1], err)
			}
		}
		rows = b.rows
	}
	return rows, nil
}

// An overlayer makes the rows of one overlay.
type overlayer struct {
	*Encodings
	*overlay
	rows []*Row
}

func (b *overlayer) apply(w []string) error {
	switch {
	case w[0] == "symbols":
	case w[0] == "halves":
		return b.change(func(r *Row) bool { return r.Format == w[1] && hasHalf(r) && !slices.Contains(r.Modifiers, "op_sel") },
			func(r *Row) { r.Modifiers = append(r.Modifiers, "op_sel") })
	case w[0] == "signs":
		return b.change(func(r *Row) bool { return slices.Contains(w[1:], r.Mnemonic) }, takeSigns)
	case w[0] == "take" && len(w) > 3:
		return b.take(slices.Index(b.Archs, w[1]), list(w[2], ","), w[3:])
	case w[0] == "extend" && len(w) == 3:
		return b.extend(list(w[1], ","), w[2])
	default:
		return errors.New("it is incomplete")
	}
	return nil
}

// add appends a copy of a row that only the overlay has, and returns it.
func (b *overlayer) add(like *Row, opcode int) *Row {
	r := *like
	r.Opcodes, r.Operands, r.Modifiers = slices.Repeat([]int{Absent}, len(b.Archs)), slices.Clone(r.Operands), slices.Clone(r.Modifiers)
	r.Opcodes[b.arch], b.rows = opcode, append(b.rows, &r)
	return &r
}

// change edits some of the overlay's rows, and leaves them as they are on other architectures.
func (b *overlayer) change(which func(*Row) bool, edit func(*Row)) error {
	before := len(b.rows)
	for _, r := range b.rows {
		if opcode := r.Opcodes[b.arch]; opcode != Absent && which(r) {
			r.Opcodes[b.arch] = Absent
			edit(b.add(r, opcode))
		}
	}
	if len(b.rows) == before {
		return errors.New("it changes nothing")
	}
	return nil
}

func hasHalf(r *Row) bool {
	return slices.ContainsFunc(r.Operands, func(o Operand) bool { return strings.HasSuffix(o.Type, "16") })
}

// takeSigns lets neg and abs act on the top bit of each source.
func takeSigns(r *Row) {
	for i := range r.Operands {
		if o := &r.Operands[i]; strings.HasPrefix(o.Role, "Src") {
			o.Type, o.Flags = "B32", o.Flags+"na"
		}
	}
}

// take gives the overlay operations with the operands that they have on another architecture.
// A format such as VOP3+256 adds that much to the opcode.
func (b *overlayer) take(from int, formats, operations []string) error {
	var n numbers
	for _, operation := range operations {
		mnemonic, opcode, _ := strings.Cut(operation, "=")
		for _, text := range formats {
			name, distance, _ := strings.Cut(text, "+")
			i := slices.IndexFunc(b.rows, func(r *Row) bool {
				return r.Mnemonic == mnemonic && r.Format == name && from >= 0 && r.Opcodes[from] != Absent
			})
			format := b.Format(b.arch, name)
			if i < 0 || format == nil {
				return fmt.Errorf("there is no %s in %s to take", mnemonic, name)
			}
			r := b.add(b.rows[i], n.int(opcode)+n.int("0"+distance))
			for i := 0; i < len(r.Operands) && !format.Has("literal"); i++ {
				r.Operands[i].Flags = strings.ReplaceAll(r.Operands[i].Flags, "l", "")
			}
			// An operand may take a modifier's bits here.
			taken := (&form{Row: r, format: format}).operandBits()
			r.Modifiers = slices.DeleteFunc(r.Modifiers, func(field string) bool { return format.Field(field).Mask()&taken != 0 })
		}
	}
	return n.err
}

// extend gives a form in each of some formats, such as VOP2_SDWA, to the operations of the plain format that can have it.
func (b *overlayer) extend(formats []string, except string) error {
	excepted, err := regexp.Compile("^(" + except + ")$")
	if err != nil {
		return err
	}
	for _, r := range b.rows {
		for _, name := range formats {
			if plain, extension, _ := strings.Cut(name, "_"); r.Opcodes[b.arch] != Absent && r.Format == plain && isExtensible(r) && !excepted.MatchString(r.Mnemonic) {
				extended := b.add(r, r.Opcodes[b.arch])
				extended.Format, extended.Suffix = name, "_"+strings.ToLower(extension)
				extendOperands(extended, extension == "SDWA")
			}
		}
	}
	return nil
}

// isExtensible reports whether an operation computes lane by lane, on single registers and without a constant of its own.
func isExtensible(r *Row) bool {
	return len(r.Operands) > 0 && !slices.ContainsFunc(r.Operands, func(o Operand) bool {
		return o.Type != "Mask" && (o.Width != 1 || !slices.Contains([]string{"vdst", "src0", "vsrc1"}, o.Field))
	})
}

func extendOperands(r *Row, sdwa bool) {
	selects := slices.ContainsFunc(r.Operands, readsVCC) && !slices.ContainsFunc(r.Operands, func(o Operand) bool { return o.Role == "SDst" })
	accumulates := slices.ContainsFunc(r.Operands, func(o Operand) bool { return o.Role == "Src2" && o.Field == "vdst" })
	for i := range r.Operands {
		switch o := &r.Operands[i]; {
		case o.Field == "src0" || o.Field == "vsrc1":
			scalars := strings.Contains(o.Flags, "s") || o.Field == "vsrc1" && !slices.ContainsFunc(r.Operands, readsVCC)
			o.Flags = sourceFlags(sdwa, scalars, selects || strings.HasPrefix(o.Type, "F"))
		case o.Role != "Dst" || !sdwa:
		case o.Type == "Mask":
			o.Field, o.Flags = "sdst", "s"
		case strings.HasSuffix(o.Type, "x2"):
		case strings.HasPrefix(o.Type, "F"):
			r.Modifiers = append(r.Modifiers, "clamp", "omod")
			fallthrough
		default:
			if !accumulates {
				r.Modifiers = append(r.Modifiers, "dst_sel")
			}
		}
	}
	if !sdwa {
		r.Modifiers = append(r.Modifiers, "fi")
	}
}

func readsVCC(o Operand) bool { return o.Role == "Src2" && o.Field == "vcc" }

func sourceFlags(sdwa, scalars, signs bool) string {
	flags := "v"
	if sdwa && scalars {
		flags += "s"
	}
	if sdwa {
		flags += "i"
	}
	if signs {
		return flags + "na"
	}
	if sdwa {
		flags += "x"
	}
	return flags
}
