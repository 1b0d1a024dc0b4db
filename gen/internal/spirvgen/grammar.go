package spirvgen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// grammar is Khronos' core grammar. Its unexported fields, and those of its
// parts, are filled from the GLSL grammar and the overlay.
type grammar struct {
	Magic        value          `json:"magic_number"`
	Major        int            `json:"major_version"`
	Minor        int            `json:"minor_version"`
	Instructions []*instruction `json:"instructions"`
	Kinds        []*kind        `json:"operand_kinds"`

	glsl     []*instruction
	kinds    map[string]*kind
	overlay  overlay
	problems []string
}

// requirement says what a module needs before it may use something.
type requirement struct {
	Capabilities []string `json:"capabilities"`
	Extensions   []string `json:"extensions"`
	Version      string   `json:"version"`
}

type instruction struct {
	Name     string     `json:"opname"`
	Aliases  []string   `json:"aliases"`
	Class    string     `json:"class"`
	Opcode   uint32     `json:"opcode"`
	Operands []*operand `json:"operands"`
	requirement

	section string
	result  string // Go type of the result ID
	unique  bool
}

type operand struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Quantifier string `json:"quantifier"`

	idType  string // Go type, where the overlay gives one
	forward bool
}

type kind struct {
	Category   string       `json:"category"`
	Name       string       `json:"kind"`
	Enumerants []*enumerant `json:"enumerants"`
}

type enumerant struct {
	Name       string     `json:"enumerant"`
	Aliases    []string   `json:"aliases"`
	Value      value      `json:"value"`
	Parameters []*operand `json:"parameters"`
	requirement

	slot int // where a mask bit's parameters start in the operand's array
}

// value is a number that the grammar writes plainly or as a hexadecimal string.
type value uint32

func (v *value) UnmarshalJSON(data []byte) error {
	n, err := strconv.ParseUint(strings.Trim(string(data), `"`), 0, 32)
	*v = value(n)
	return err
}

func (k *kind) isMask() bool { return k.Category == "BitEnum" }
func (k *kind) isEnum() bool { return k.isMask() || k.Category == "ValueEnum" }

func (k *kind) hasParameters() bool {
	return slices.ContainsFunc(k.Enumerants, func(e *enumerant) bool { return len(e.Parameters) > 0 })
}

// hasNeeds reports whether an operand of this kind, or a parameter, can ask anything of a module.
func (k *kind) hasNeeds() bool {
	return k.hasParameters() || slices.ContainsFunc(k.Enumerants, func(e *enumerant) bool { return e.needs() != "" })
}

// numberType names the Go type of the kind's numbers. Where enumerants take
// parameters, the kind's own name goes to the type that holds both.
func (k *kind) numberType() string {
	switch {
	case !k.hasParameters():
		return k.Name
	case k.isMask():
		return k.Name + "Mask"
	}
	return k.Name + "Kind"
}

// enumerant finds an enumerant by its name or an alias, or returns nil.
func (g *grammar) enumerant(kind, name string) *enumerant {
	if k := g.kinds[kind]; k != nil {
		for _, e := range k.Enumerants {
			if e.Name == name || slices.Contains(e.Aliases, name) {
				return e
			}
		}
	}
	return nil
}

// label is the operand's name without the quotes of older grammars, and
// without the ", Operand 2, ..." of a repeated operand.
func (o *operand) label() string {
	first, _, _ := strings.Cut(o.Name, ",")
	return strings.Join(strings.Fields(strings.ReplaceAll(first, "'", "")), " ")
}

func (g *grammar) problem(format string, args ...any) {
	g.problems = append(g.problems, fmt.Sprintf(format, args...))
}

func load(dir string) (*grammar, error) {
	g := &grammar{kinds: map[string]*kind{}}
	var glsl grammar
	if err := readJSON(filepath.Join(dir, "spirv.core.grammar.json"), g, false); err != nil {
		return nil, err
	}
	if err := readJSON(filepath.Join(dir, "extinst.glsl.std.450.grammar.json"), &glsl, false); err != nil {
		return nil, err
	}
	if err := readJSON(filepath.Join(dir, "overlay.json"), &g.overlay, true); err != nil {
		return nil, err
	}
	g.glsl = glsl.Instructions
	g.normalise()
	g.verify()
	g.applyOverlay()
	if len(g.problems) > 0 {
		return nil, fmt.Errorf("cannot generate from %s; use a newer grammar or edit overlay.json:\n\t%s",
			dir, strings.Join(g.problems, "\n\t"))
	}
	return g, nil
}

func readJSON[T any](path string, into *T, strict bool) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	d := json.NewDecoder(strings.NewReader(string(data)))
	if strict {
		d.DisallowUnknownFields()
	}
	if err := d.Decode(into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// normalise sorts by number. Older grammars give an alias an entry of its own,
// which is folded into the first entry with that number.
func (g *grammar) normalise() {
	slices.SortStableFunc(g.Instructions, func(a, b *instruction) int { return cmp.Compare(a.Opcode, b.Opcode) })
	var instructions []*instruction
	for _, in := range g.Instructions {
		n := len(instructions)
		if n == 0 || instructions[n-1].Opcode != in.Opcode {
			instructions = append(instructions, in)
			continue
		}
		first := instructions[n-1]
		if !slices.EqualFunc(first.Operands, in.Operands, func(a, b *operand) bool { return a.Kind == b.Kind }) {
			g.problem("%s and %s share opcode %d", first.Name, in.Name, in.Opcode)
		}
		first.Aliases = append(first.Aliases, in.Name)
	}
	g.Instructions = instructions

	for _, k := range g.Kinds {
		g.kinds[k.Name] = k
		slices.SortStableFunc(k.Enumerants, func(a, b *enumerant) int { return cmp.Compare(a.Value, b.Value) })
		var enumerants []*enumerant
		slot := 0
		for _, e := range k.Enumerants {
			if n := len(enumerants); n > 0 && enumerants[n-1].Value == e.Value {
				enumerants[n-1].Aliases = append(enumerants[n-1].Aliases, e.Name)
				continue
			}
			if k.isMask() {
				e.slot = slot
				slot += len(e.Parameters)
			}
			enumerants = append(enumerants, e)
		}
		k.Enumerants = enumerants
	}
}

// verify reports what the generated code could not express.
func (g *grammar) verify() {
	for _, in := range g.Instructions {
		g.verifyRequirement(in.Name, in.requirement)
		for _, o := range in.Operands {
			if _, ok := g.form(o); !ok {
				g.problem("%s has an operand of kind %s, which the generator does not know", in.Name, o.Kind)
			}
		}
	}
	for _, in := range g.glsl {
		g.verifyRequirement(in.Name, in.requirement)
		for _, o := range in.Operands {
			if o.Kind != "IdRef" || o.Quantifier != "" {
				g.problem("GLSL.std.450 %s has an operand that is not one ID", in.Name)
			}
		}
	}
	for _, k := range g.Kinds {
		for _, e := range k.Enumerants {
			g.verifyRequirement(k.Name+"."+e.Name, e.requirement)
			for _, p := range e.Parameters {
				f, ok := g.form(p)
				oneWord := f.appender == "" && p.Quantifier == ""
				list := p.Kind == "LiteralInteger" && p.Quantifier == "*"
				text := p.Kind == "LiteralString" && p.Quantifier == ""
				if !ok || !oneWord && (k.isMask() || !list && !text) {
					g.problem("%s.%s has a parameter of kind %s%s, which the generator does not know",
						k.Name, e.Name, p.Kind, p.Quantifier)
				}
			}
		}
	}
}

func (g *grammar) verifyRequirement(owner string, r requirement) {
	for _, c := range r.Capabilities {
		if g.enumerant("Capability", c) == nil {
			g.problem("%s needs capability %s, which the grammar lacks", owner, c)
		}
	}
	if _, ok := versionWord(r.Version); !ok {
		g.problem("%s has the unreadable version %q", owner, r.Version)
	}
}

// versionWord encodes a version as a module's header does. It gives 0 for
// 1.0, which needs nothing, and all ones for what no version has in core.
func versionWord(version string) (w uint32, ok bool) {
	switch version {
	case "", "1.0":
		return 0, true
	case "None":
		return ^uint32(0), true
	}
	var major, minor uint32
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return major<<16 | minor<<8, err == nil
}
