package isagen

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// A Row is a line of opcodes.txt: one form of an operation, on the
// architectures where that form is the same but for its opcode.
type Row struct {
	Mnemonic  string
	Spelling  string // the mnemonic on these architectures, if they have renamed the operation
	Family    string
	Format    string
	Opcodes   []int  // for each architecture, or Absent
	Suffix    string // what the assembly text adds to the mnemonic
	Operands  []Operand
	Modifiers []string  // the fields of those that are allowed
	Settings  []Setting // fields that differ from their defaults in a well-formed instruction
	// Addresses has a hexadecimal digit for each image dimensionality, without
	// and then with A16: the number of address registers, or 0 if there is no such form.
	// For ray intersection the lengths of their runs follow, after a slash for each of the two.
	Addresses string
}

// Absent is the opcode of a Row on an architecture that lacks it.
const Absent = -1

// An Operand is a word of the assembly text or an implicit operand. One without
// a Role is only syntax: a field printed in a way of its own.
type Operand struct {
	Role   string
	Field  string
	Syntax string // without a Role
	Type   string
	Width  int
	Flags  string // letters from OperandFlags
}

// OperandFlags gives the Go constant for each letter of Operand.Flags.
var OperandFlags = map[rune]string{
	'v': "AllowVector", 's': "AllowScalar", 'i': "AllowInline", 'l': "AllowLiteral",
	'n': "AllowNeg", 'a': "AllowAbs", 'x': "AllowSext",
	'h': "hidden", 'g': "needsGLC", 'k': "AllowImmediate",
	't': "AllowHalf", 'c': "AllowAcc", 'o': "onlyAcc", 'd': "doubled",
}

// A Setting is a value for a field.
type Setting struct {
	Field string
	Value uint64
}

// A Symbol is a line of symbols.txt: the assembler's name for a field's value.
type Symbol struct {
	Table string
	Value uint64
	Archs ArchSet
	Text  string
}

func (o Operand) String() string {
	if o.Role == "" {
		return o.Syntax + "(" + o.Field + ")"
	}
	return fmt.Sprintf("%s:%s:%s:%d:%s", o.Role, o.Field, o.Type, o.Width, o.Flags)
}

// Columns returns the row as it is written.
func (r *Row) Columns() []string {
	columns := []string{strings.TrimSuffix(r.Mnemonic+"="+r.Spelling, "="), r.Family, r.Format}
	for _, opcode := range r.Opcodes {
		if opcode == Absent {
			columns = append(columns, "-")
		} else {
			columns = append(columns, strconv.Itoa(opcode))
		}
	}
	var operands, settings []string
	for _, o := range r.Operands {
		operands = append(operands, o.String())
	}
	for _, s := range r.Settings {
		settings = append(settings, fmt.Sprintf("%s=%d", s.Field, s.Value))
	}
	return append(columns, column(strings.Fields(r.Suffix), ""), column(operands, ","),
		column(r.Modifiers, ","), column(settings, ","), column(strings.Fields(r.Addresses), ""))
}

func (e *Encodings) readRows(fsys fs.FS, name string) ([]*Row, error) {
	var rows []*Row
	err := EachRecord(fsys, name, func(w []string) error {
		if want := 8 + e.columns(); len(w) != want {
			return fmt.Errorf("%d columns, want %d", len(w), want)
		}
		var n numbers
		rest := w[3+e.columns():]
		mnemonic, spelling, _ := strings.Cut(w[0], "=")
		r := &Row{
			Mnemonic: mnemonic, Spelling: spelling, Family: w[1], Format: w[2], Suffix: strings.TrimPrefix(rest[0], "-"),
			Modifiers: list(rest[2], ","), Addresses: strings.TrimPrefix(rest[4], "-"),
		}
		for _, opcode := range slices.Concat(w[3:][:e.columns()], slices.Repeat([]string{"-"}, len(e.overlays))) {
			if opcode == "-" {
				r.Opcodes = append(r.Opcodes, Absent)
			} else {
				r.Opcodes = append(r.Opcodes, n.int(opcode))
			}
		}
		for _, s := range list(rest[1], ",") {
			if syntax, field, ok := strings.Cut(s, "("); ok {
				r.Operands = append(r.Operands, Operand{Syntax: syntax, Field: strings.TrimSuffix(field, ")")})
				continue
			}
			p := strings.Split(s, ":")
			if len(p) != 5 {
				return fmt.Errorf("operand %q is not role:field:type:width:flags", s)
			}
			r.Operands = append(r.Operands, Operand{Role: p[0], Field: p[1], Type: p[2], Width: n.int(p[3]), Flags: p[4]})
		}
		for _, s := range list(rest[3], ",") {
			field, value, _ := strings.Cut(s, "=")
			r.Settings = append(r.Settings, Setting{field, n.uint(value)})
		}
		rows = append(rows, r)
		return n.err
	})
	return rows, err
}

// ReadSymbols reads symbols.txt.
func (e *Encodings) ReadSymbols(fsys fs.FS) ([]Symbol, error) {
	var symbols []Symbol
	err := EachRecord(fsys, "symbols.txt", func(w []string) error {
		if len(w) < 4 {
			return errors.New("want a table, a value, architectures and text")
		}
		var n numbers
		archs, err := e.parseArchs(w[2])
		symbols = append(symbols, Symbol{w[0], n.uint(w[1]), archs, strings.Join(w[3:], " ")})
		return errors.Join(err, n.err)
	})
	return symbols, err
}
