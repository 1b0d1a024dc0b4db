// Package isagen reads the ISA grammar and generates package isa's opcodes and
// tables from it.
package isagen

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"math/bits"
	"slices"
	"strings"
)

// Encodings is the content of encodings.txt.
type Encodings struct {
	Archs     []string
	Formats   []*Format // the most specific match first
	Modifiers []Modifier

	overlays []*overlay
	codes    []codeRange
	floats   []inlineFloat
	groups   map[string][]string
	// variants lists the mnemonics that have a second opcode in a format with a variant field.
	variants []string
	// released has, for each release that added architectures, all that it had.
	released []ArchSet
}

// ArchSet has bit n set for Encodings.Archs[n].
type ArchSet uint64

// Has reports whether the set holds the architecture with the given index.
func (s ArchSet) Has(arch int) bool { return s>>arch&1 != 0 }

// A Format is the layout of an encoding on some architectures.
type Format struct {
	Name     string
	Encoding string
	Archs    ArchSet
	Size     int
	Mask     uint64
	Matches  []uint64 // the values of the bits in Mask that identify the format
	Fields   []Field
}

// A Field is up to two runs of bits, or a constant.
type Field struct {
	Name    string
	Half    int // which half of a Word holds the runs
	Lo, Hi  Run
	Scale   int    // the value is the bits shifted left by this
	XOR     uint64 // and then XORed with this
	Signed  bool
	Overlay bool // its bits are reserved in a form that has no such operand
	Default uint64
}

// A Word is the first three dwords of an instruction: two in one half, and the third in the other.
type Word [2]uint64

// A Run is consecutive bits of an instruction.
type Run struct{ Shift, Width int }

// A Modifier is a field that only some opcodes may set.
type Modifier struct {
	Name, Field string
	Spellings   []string
	Reshapes    bool
}

type codeRange struct {
	archs       ArchSet
	first, last int
	kind, start string
}

type inlineFloat struct {
	archs         ArchSet
	code          int
	f16, f32, f64 uint64
	text, text64  string
}

// FirstVGPR is the operand code of v0.
const FirstVGPR = 256

func (r Run) mask() uint64 { return (1<<r.Width - 1) << r.Shift }

// Mask returns the bits that the field occupies in its half.
func (f Field) Mask() uint64 { return f.Lo.mask() | f.Hi.mask() }

// Get returns the field's value in an instruction.
func (f Field) Get(word Word) uint64 {
	raw := word[f.Half]&f.Lo.mask()>>f.Lo.Shift | word[f.Half]&f.Hi.mask()>>f.Hi.Shift<<f.Lo.Width
	return raw<<f.Scale ^ f.XOR
}

// Set returns the instruction with the field changed.
func (f Field) Set(word Word, value uint64) Word {
	raw := (value ^ f.XOR) >> f.Scale
	word[f.Half] = word[f.Half]&^f.Mask() | raw<<f.Lo.Shift&f.Lo.mask() | raw>>f.Lo.Width<<f.Hi.Shift&f.Hi.mask()
	return word
}

// Bits returns the bits that the format's instructions take.
func (f *Format) Bits() Word {
	return Word{Run{0, 8 * min(f.Size, 8)}.mask(), Run{0, 8 * max(f.Size-8, 0)}.mask()}
}

// IsPart reports whether the format describes a part of another, and no instruction by itself.
// Its encoding is then not exported.
func (f *Format) IsPart() bool { return !token.IsExported(f.Encoding) }

// Field returns the named field, or the zero Field, which reads as 0.
func (f *Format) Field(name string) Field {
	for _, field := range f.Fields {
		if field.Name == name {
			return field
		}
	}
	return Field{}
}

// Has reports whether the format has the named field.
func (f *Format) Has(name string) bool { return f.Field(name).Name != "" }

// Word returns the instruction with the given opcode and default fields.
func (f *Format) Word(opcode uint64) Word {
	word := f.Field("op").Set(Word{f.Matches[0]}, opcode)
	for _, field := range f.Fields {
		if field.Default != 0 {
			word = field.Set(word, field.Default)
		}
	}
	return word
}

// reserved returns the bits that neither identify the format nor are in a field of all its forms.
func (f *Format) reserved() Word {
	reserved := f.Bits()
	reserved[0] &^= f.Mask
	for _, field := range f.Fields {
		if !field.Overlay {
			reserved[field.Half] &^= field.Mask()
		}
	}
	return reserved
}

// Format returns the named format of an architecture, or nil.
func (e *Encodings) Format(arch int, name string) *Format {
	for _, f := range e.Formats {
		if f.Name == name && f.Archs.Has(arch) {
			return f
		}
	}
	return nil
}

// Identify returns the format of an instruction, or nil.
func (e *Encodings) Identify(arch int, word Word) *Format {
	for _, f := range e.Formats {
		if f.Archs.Has(arch) && !f.IsPart() && slices.Contains(f.Matches, word[0]&f.Mask) {
			return f
		}
	}
	return nil
}

// ReadEncodings reads encodings.txt.
func ReadEncodings(fsys fs.FS) (*Encodings, error) {
	e := &Encodings{groups: map[string][]string{}}
	if err := EachRecord(fsys, "encodings.txt", e.parse); err != nil {
		return nil, err
	}
	e.sortFormats()
	return e, nil
}

func (e *Encodings) sortFormats() {
	slices.SortStableFunc(e.Formats, func(a, b *Format) int {
		return cmp.Compare(bits.OnesCount64(b.Mask), bits.OnesCount64(a.Mask))
	})
}

func (e *Encodings) parse(w []string) error {
	var n numbers
	var err error
	switch {
	case w[0] == "archs":
		e.Archs = w[1:]
	case w[0] == "released" && len(w) == 2:
		var archs ArchSet
		archs, err = e.parseArchs(e.Archs[0] + "-" + w[1])
		e.released = append(e.released, archs)
	case w[0] == "variants":
		e.variants = append(e.variants, w[1:]...)
	case w[0] == "group" && len(w) > 2:
		e.groups[w[1]], err = e.expand(w[2:])
	case w[0] == "format" && len(w) > 5:
		err = e.parseFormat(w[1:])
	case w[0] == "code" && len(w) >= 4:
		first, last := span(w[2], "-")
		c := codeRange{first: n.int(first), last: n.int(last), kind: w[3], start: w[len(w)-1]}
		c.archs, err = e.parseArchs(w[1])
		if c.first < 0 || c.last >= FirstVGPR {
			return fmt.Errorf("codes %s are out of range", w[2])
		}
		e.codes = append(e.codes, c)
	case w[0] == "float" && len(w) >= 7:
		f := inlineFloat{0, n.int(w[2]), n.uint(w[3]), n.uint(w[4]), n.uint(w[5]), w[6], w[len(w)-1]}
		f.archs, err = e.parseArchs(w[1])
		e.floats = append(e.floats, f)
	case w[0] == "modifier" && len(w) >= 4:
		m := Modifier{Name: w[1], Field: w[2], Spellings: w[3:], Reshapes: w[len(w)-1] == "reshapes"}
		if m.Reshapes {
			m.Spellings = w[3 : len(w)-1]
		}
		e.Modifiers = append(e.Modifiers, m)
	default:
		return fmt.Errorf("unknown or incomplete %q record", w[0])
	}
	return errors.Join(err, n.err)
}

// span splits "a-b" into its ends, and "a" into itself twice.
func span(s, separator string) (first, last string) {
	if first, last, ok := strings.Cut(s, separator); ok {
		return first, last
	}
	return s, s
}

func (e *Encodings) parseArchs(s string) (ArchSet, error) {
	if s == "all" {
		return 1<<len(e.Archs) - 1, nil
	}
	var set ArchSet
	for part := range strings.SplitSeq(s, ",") {
		first, last := span(part, "-")
		i, j := slices.Index(e.Archs, first), slices.Index(e.Archs, last)
		if i < 0 || j < i {
			return 0, fmt.Errorf("unknown architectures %q", part)
		}
		set |= 1<<(j+1) - 1<<i
	}
	return set, nil
}

// ArchsText writes a set as the grammar files do.
func (e *Encodings) ArchsText(set ArchSet) string {
	var parts []string
	for i := 0; i < len(e.Archs); i++ {
		if !set.Has(i) {
			continue
		}
		part := e.Archs[i]
		if set.Has(i+1) && i+1 < e.columns() {
			for set.Has(i+1) && i+1 < e.columns() {
				i++
			}
			part += "-" + e.Archs[i]
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

// expand replaces each @group by its words.
func (e *Encodings) expand(words []string) ([]string, error) {
	var out []string
	for _, w := range words {
		name, isGroup := strings.CutPrefix(w, "@")
		switch {
		case !isGroup:
			out = append(out, w)
		case e.groups[name] == nil:
			return nil, fmt.Errorf("unknown group %q", name)
		default:
			out = append(out, e.groups[name]...)
		}
	}
	return out, nil
}

func (e *Encodings) parseFormat(w []string) error {
	var n numbers
	archs, err := e.parseArchs(w[2])
	if err != nil {
		return err
	}
	words, err := e.expand(w[4:])
	if err != nil {
		return err
	}
	f := &Format{Name: w[0], Encoding: w[1], Archs: archs, Size: n.int(w[3]), Matches: []uint64{0}}
	for _, word := range words {
		name, spec, ok := strings.Cut(word, "=")
		if !ok || name == "" {
			return fmt.Errorf("%q is neither a field nor fixed bits", word)
		}
		if name[0] <= '9' {
			f.fix(parseRun(name, &n), spec, &n)
			continue
		}
		field, err := parseField(name, spec, &n)
		if err != nil {
			return err
		}
		f.Fields = append(slices.DeleteFunc(f.Fields, func(old Field) bool { return old.Name == name }), field)
	}
	for _, other := range e.Formats {
		if other.Archs&archs != 0 && (other.Name == f.Name || !f.IsPart() && other.Mask == f.Mask && slices.Equal(other.Matches, f.Matches)) {
			return fmt.Errorf("format %s collides with %s on %s", f.Name, other.Name, e.ArchsText(other.Archs&archs))
		}
	}
	e.Formats = append(e.Formats, f)
	return n.err
}

// fix requires a run of bits to have one of the values in spec.
func (f *Format) fix(run Run, spec string, n *numbers) {
	if run.Shift >= 64 {
		n.err = errors.New("only the first two dwords can identify a format")
	}
	f.Mask |= run.mask()
	var matches []uint64
	for value := range strings.SplitSeq(spec, "|") {
		for _, m := range f.Matches {
			matches = append(matches, m|n.uint(value)<<run.Shift)
		}
	}
	f.Matches = matches
}

func parseRun(s string, n *numbers) Run {
	first, last := span(s, ":")
	hi, lo := n.int(first), n.int(last)
	if lo < 0 || hi < lo || hi > 95 || hi/64 != lo/64 {
		n.err = fmt.Errorf("bad bit range %q", s)
		return Run{}
	}
	return Run{lo, hi - lo + 1}
}

func parseField(name, spec string, n *numbers) (Field, error) {
	f := Field{Name: name}
	if constant, ok := strings.CutPrefix(spec, "#"); ok {
		f.XOR = n.uint(constant)
		return f, nil
	}
	parts := strings.Split(spec, "/")
	hi, lo := span(parts[0], ",")
	f.Lo = parseRun(lo, n)
	if hi != lo {
		f.Hi = parseRun(hi, n)
	}
	if f.Half = f.Lo.Shift / 64; f.Hi.Width != 0 && f.Hi.Shift/64 != f.Half {
		return f, fmt.Errorf("field %s lies in the third dword and in another", name)
	}
	f.Lo.Shift, f.Hi.Shift = f.Lo.Shift%64, f.Hi.Shift%64
	for _, option := range parts[1:] {
		switch {
		case option == "vgpr":
			f.XOR = FirstVGPR
		case option == "overlay":
			f.Overlay = true
		case option == "signed":
			f.Signed = true
		case strings.HasPrefix(option, "x"):
			f.Scale = bits.TrailingZeros64(n.uint(option[1:]))
		case strings.HasPrefix(option, "default"):
			f.Default = n.uint(option[len("default"):])
		default:
			return f, fmt.Errorf("field %s: unknown option %q", name, option)
		}
	}
	return f, nil
}
