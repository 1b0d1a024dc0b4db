package spirvgen

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// overlay is what Khronos' grammar does not say. docs/spirv.md describes each key.
type overlay struct {
	Sections      map[string][]string          `json:"sections"`
	NeverInBody   []string                     `json:"neverInBody"`
	Unique        []string                     `json:"unique"`
	Distinct      []string                     `json:"distinct"`
	Results       map[string][]string          `json:"results"`
	Operands      map[string][]string          `json:"operands"`
	Forward       []string                     `json:"forward"`
	LastResort    []string                     `json:"lastResort"`
	Widths        map[string]map[string]string `json:"widths"`
	StorageWidths map[string]map[string]string `json:"storageWidths"`
}

// preamble lists the sections that come before the declarations and name what
// is defined later.
var preamble = []string{"capabilities", "extensions", "entryPoints", "executionModes", "names", "annotations"}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (g *grammar) applyOverlay() {
	o := &g.overlay
	for _, section := range sortedKeys(o.Sections) {
		for _, in := range g.instructions("sections", o.Sections[section]) {
			if in.section != "" && in.section != section {
				g.problem("overlay puts %s in both %s and %s", in.Name, in.section, section)
			}
			in.section = section
		}
	}
	for _, in := range g.instructions("neverInBody", o.NeverInBody) {
		if in.section == "" {
			g.problem("class %s leaves the section of %s open; add it to the overlay's sections", in.Class, in.Name)
		}
	}
	for _, in := range g.instructions("unique", o.Unique) {
		in.unique = true
	}
	for _, in := range g.instructions("distinct", o.Distinct) {
		in.unique = false
	}
	for _, goType := range sortedKeys(o.Results) {
		for _, in := range g.instructions("results", o.Results[goType]) {
			in.result = goType
		}
	}
	for _, goType := range sortedKeys(o.Operands) {
		for _, op := range g.operands("operands", o.Operands[goType]) {
			op.idType = goType
			op.forward = goType == "Label" || goType == "Func"
		}
	}
	for _, op := range g.operands("forward", o.Forward) {
		op.forward = true
	}
	for _, in := range g.Instructions {
		if slices.Contains(preamble, in.section) {
			for _, op := range in.Operands {
				op.forward = op.Kind != "IdResult"
			}
		}
	}

	for _, c := range o.LastResort {
		g.mustHave("lastResort", "Capability", c)
	}
	for _, op := range sortedKeys(o.Widths) {
		g.instructions("widths", []string{op})
		g.verifyWidths("widths", o.Widths[op])
	}
	for _, class := range sortedKeys(o.StorageWidths) {
		g.mustHave("storageWidths", "StorageClass", class)
		g.verifyWidths("storageWidths", o.StorageWidths[class])
	}
}

func (g *grammar) unmatched(key, entry string) {
	g.problem("overlay entry %q under %s matches nothing in the grammar", entry, key)
}

func (g *grammar) mustHave(key, kind, name string) {
	if g.enumerant(kind, name) == nil {
		g.unmatched(key, name)
	}
}

func (g *grammar) verifyWidths(key string, widths map[string]string) {
	for _, width := range sortedKeys(widths) {
		if _, err := strconv.ParseUint(width, 10, 32); err != nil {
			g.problem("overlay width %q under %s is not a number", width, key)
		}
		g.mustHave(key, "Capability", widths[width])
	}
}

// matches treats a malformed pattern as matching nothing, which is reported.
func matches(pattern, name string) bool {
	ok, err := path.Match(pattern, name)
	return ok && err == nil
}

// instructions returns those that an entry selects: "class NAME", or a pattern on the opcode's name.
func (g *grammar) instructions(key string, entries []string) []*instruction {
	var found []*instruction
	for _, entry := range entries {
		before := len(found)
		for _, in := range g.Instructions {
			if entry == "class "+in.Class || matches(entry, in.Name) {
				found = append(found, in)
			}
		}
		if len(found) == before {
			g.unmatched(key, entry)
		}
	}
	return found
}

// operands returns the ID operands that an entry selects. It has the form
// "OWNER: NAME", where the owner is an opcode or Kind.Enumerant.
func (g *grammar) operands(key string, entries []string) []*operand {
	var found []*operand
	for _, entry := range entries {
		before := len(found)
		ownerPattern, namePattern, _ := strings.Cut(entry, ": ")
		try := func(owner string, operands []*operand) {
			if !matches(ownerPattern, owner) {
				return
			}
			for _, o := range operands {
				if strings.Contains(o.Kind, "IdRef") && matches(namePattern, o.label()) {
					found = append(found, o)
				}
			}
		}
		for _, in := range g.Instructions {
			try(in.Name, in.Operands)
		}
		for _, k := range g.Kinds {
			for _, e := range k.Enumerants {
				try(k.Name+"."+e.Name, e.Parameters)
			}
		}
		if len(found) == before {
			g.unmatched(key, entry)
		}
	}
	return found
}
