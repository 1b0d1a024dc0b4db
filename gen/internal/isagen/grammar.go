package isagen

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
)

// A grammar is the ISA grammar, checked and arranged as the decoder needs it.
type grammar struct {
	*Encodings
	symbols []Symbol
	ops     []*op   // by release, and then by mnemonic
	forms   []*form // by operation
	fields  []string
}

type op struct {
	mnemonic, family string
	archs            ArchSet
	forms            []*form
}

// A form is a row narrowed to the architectures that share a layout and an opcode.
type form struct {
	*Row
	index  int // from 1
	format *Format
	opcode int
	archs  ArchSet
}

func load(fsys fs.FS) (*grammar, error) {
	enc, err := ReadWithOverlays(fsys)
	if err != nil {
		return nil, err
	}
	g := &grammar{Encodings: enc}
	if g.symbols, err = enc.ReadSymbols(fsys); err != nil {
		return nil, err
	}
	var rows []*Row
	for _, name := range []string{"opcodes.txt", "additions.txt"} {
		more, err := enc.readRows(fsys, name)
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	enc.overlaySymbols(g.symbols)
	if rows, err = enc.overlayRows(rows); err != nil {
		return nil, err
	}
	ops := map[string]*op{}
	var mnemonics []string
	for _, row := range rows {
		if ops[row.Mnemonic] == nil {
			ops[row.Mnemonic] = &op{mnemonic: row.Mnemonic, family: row.Family}
			mnemonics = append(mnemonics, row.Mnemonic)
		}
		if err := g.addRow(ops[row.Mnemonic], row); err != nil {
			return nil, fmt.Errorf("%s %s: %w", row.Mnemonic, row.Format, err)
		}
	}
	release := func(mnemonic string) uint {
		return uint(slices.IndexFunc(enc.released, func(archs ArchSet) bool { return archs&ops[mnemonic].archs != 0 }))
	}
	slices.SortFunc(mnemonics, func(a, b string) int { return cmp.Or(cmp.Compare(release(a), release(b)), cmp.Compare(a, b)) })
	for _, mnemonic := range mnemonics {
		g.ops = append(g.ops, ops[mnemonic])
		for _, f := range ops[mnemonic].forms {
			g.forms = append(g.forms, f)
			f.index = len(g.forms)
		}
	}
	for _, format := range g.Formats {
		for _, field := range format.Fields {
			g.fields = append(g.fields, field.Name)
		}
	}
	slices.Sort(g.fields)
	g.fields = slices.Compact(g.fields)
	return g, g.checkCollisions()
}

func (g *grammar) addRow(o *op, row *Row) error {
	if row.Family != o.family {
		return fmt.Errorf("is in the families %s and %s", o.family, row.Family)
	}
	for arch, opcode := range row.Opcodes {
		if opcode == Absent {
			continue
		}
		format := g.Format(arch, row.Format)
		if format == nil {
			return fmt.Errorf("%s has no such format", g.Archs[arch])
		}
		if err := g.checkRow(row, arch, format); err != nil {
			return err
		}
		if slices.ContainsFunc(o.forms, func(f *form) bool { return f.archs.Has(arch) && f.format.Encoding == format.Encoding }) {
			return fmt.Errorf("has two %s forms on %s", format.Encoding, g.Archs[arch])
		}
		i := slices.IndexFunc(o.forms, func(f *form) bool { return f.Row == row && f.format == format && f.opcode == opcode })
		if i < 0 {
			i, o.forms = len(o.forms), append(o.forms, &form{Row: row, format: format, opcode: opcode})
		}
		o.forms[i].archs |= 1 << arch
		o.archs |= 1 << arch
	}
	return nil
}

func (g *grammar) checkRow(row *Row, arch int, format *Format) error {
	opcode := uint64(row.Opcodes[arch])
	word := format.Word(opcode)
	if format.Field("op").Get(word) != opcode {
		return fmt.Errorf("opcode %d does not fit its field on %s", row.Opcodes[arch], g.Archs[arch])
	}
	if other := g.Identify(arch, word); other != format && !format.IsPart() {
		return fmt.Errorf("opcode %d collides with another format on %s", opcode, g.Archs[arch])
	}
	fields := slices.Clone(row.Modifiers)
	roles := map[string]bool{}
	for _, o := range row.Operands {
		if o.Role != "" && roles[o.Role] {
			return fmt.Errorf("has two %s operands", o.Role)
		}
		roles[o.Role], fields = true, append(fields, o.Field)
	}
	for _, s := range row.Settings {
		fields = append(fields, s.Field)
	}
	for _, field := range fields {
		if !format.Has(field) {
			return fmt.Errorf("the format has no field %s on %s", field, g.Archs[arch])
		}
	}
	return nil
}

// opcodes returns a form's opcode, and that of its variant if it has one.
func (g *grammar) opcodes(f *form) []int {
	if !f.format.Has("variant") || !slices.Contains(g.variants, f.Mnemonic) {
		return []int{f.opcode}
	}
	return []int{f.opcode, int(f.format.Field("op").Get(f.format.Field("variant").Set(f.word(), 1)))}
}

func (g *grammar) checkCollisions() error {
	type slot struct {
		format       *Format
		arch, opcode int
	}
	taken := map[slot]*form{}
	for _, f := range g.forms {
		for arch, name := range g.Archs {
			if !f.archs.Has(arch) {
				continue
			}
			for _, opcode := range g.opcodes(f) {
				s := slot{f.format, arch, opcode}
				if other := taken[s]; other != nil {
					return fmt.Errorf("%s and %s collide at %s opcode %d on %s", other.Mnemonic, f.Mnemonic, f.format.Name, opcode, name)
				}
				taken[s] = f
			}
		}
	}
	return nil
}

// word returns the form's bits before operands and modifiers are added.
func (f *form) word() Word {
	word := f.format.Word(uint64(f.opcode))
	for _, s := range f.Settings {
		word = f.format.Field(s.Field).Set(word, s.Value)
	}
	return word
}

// operandBits returns the bits that the form's operands take in the first two dwords.
func (f *form) operandBits() (mask uint64) {
	for _, o := range f.Operands {
		if field := f.format.Field(o.Field); o.Role != "" && field.Half == 0 {
			mask |= field.Mask()
		}
	}
	return mask
}
