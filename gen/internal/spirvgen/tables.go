package spirvgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

// tables gives each different requirement one row.
type tables struct {
	*grammar
	needs     []jen.Code
	needIndex map[string]int
}

func (g *grammar) writeTables(f *jen.File) {
	t := &tables{grammar: g, needIndex: map[string]int{}}
	t.need(requirement{})

	rows, index := []jen.Code{jen.Values()}, []jen.Code{}
	for _, in := range g.Instructions {
		index = append(index, field(in.Name, jen.Lit(len(rows))))
		rows = append(rows, t.shape(in))
	}
	f.Var().Id("shapes").Op("=").Index(jen.Op("...")).Id("shape").Add(lines(rows))
	f.Var().Id("shapeIndex").Op("=").Index(jen.Op("...")).Uint16().Add(lines(index))

	var names, enums []jen.Code
	for _, k := range g.Kinds {
		if k.isEnum() {
			names = append(names, jen.Id("enum"+k.Name).Id("enumKind").Op("=").Lit(len(names)+1))
			enums = append(enums, field("enum"+k.Name, t.enum(k)))
		}
	}
	f.Const().Defs(names...)
	f.Var().Id("enums").Op("=").Index(jen.Op("...")).Id("enum").Add(lines(enums))

	var glsl []jen.Code
	for _, in := range g.glsl {
		if n := t.need(in.requirement); n != 0 {
			glsl = append(glsl, number(in.Opcode).Op(":").Lit(n))
		}
	}
	f.Var().Id("glslNeeds").Op("=").Index(jen.Op("...")).Id("needIndex").Add(lines(glsl))
	f.Var().Id("needs").Op("=").Index(jen.Op("...")).Id("need").Add(lines(t.needs))
	writeWidths(f, "opWidths", "Op", "", g.overlay.Widths)
	writeWidths(f, "storageWidths", "StorageClass", "StorageClass", g.overlay.StorageWidths)
}

func writeWidths(f *jen.File, name, keyType, prefix string, table map[string]map[string]string) {
	var rows []jen.Code
	for _, key := range sortedKeys(table) {
		for _, width := range sortedKeys(table[key]) {
			rows = append(rows, jen.Values(jen.Id(prefix+key), jen.Id(width), jen.Id("Capability"+table[key][width])))
		}
	}
	f.Var().Id(name).Op("=").Index(jen.Op("...")).Id("widthRule").Types(jen.Id(keyType)).Add(lines(rows))
}

func (t *tables) shape(in *instruction) jen.Code {
	fields := []jen.Code{
		field("name", jen.Lit(in.Name)),
		field("section", jen.Id("section"+title(cmp.Or(in.section, "body")))),
	}
	hasEnums, enumAt, fixed := false, 0, true
	for i, o := range in.Operands {
		f, _ := t.form(o)
		hasEnums = hasEnums || f.shape == "kindEnum" && t.kinds[o.Kind].hasNeeds() || f.shape == "kindSpecOp"
		if fixed && f.shape == "kindEnum" {
			enumAt = 1 + i
		}
		fixed = fixed && o.Quantifier == "" && (strings.HasPrefix(o.Kind, "Id") || f.shape == "kindLiteral")
	}
	var flags []string
	for flag, set := range map[string]bool{
		"hasType":   in.has("IdResultType"),
		"hasResult": in.has("IdResult"),
		"unique":    in.unique,
		"atomic":    in.Class == "Atomic" || strings.HasPrefix(in.Name, "OpAtomic"),
		"hasEnums":  hasEnums,
		"hasScopes": in.has("IdScope") || in.has("IdMemorySemantics"),
	} {
		if set {
			flags = append(flags, flag)
		}
	}
	if slices.Sort(flags); len(flags) > 0 {
		fields = append(fields, field("flags", jen.Id(strings.Join(flags, "|"))))
	}
	if enumAt != 0 {
		fields = append(fields, field("enumAt", jen.Lit(enumAt)))
	}
	return jen.Values(append(fields, t.common(in.requirement, in.Operands)...)...)
}

// common renders the fields that opcodes and enumerants share.
func (t *tables) common(r requirement, operands []*operand) []jen.Code {
	var fields, list []jen.Code
	if n := t.need(r); n != 0 {
		fields = append(fields, field("need", jen.Lit(n)))
	}
	for _, o := range operands {
		f, _ := t.form(o)
		parts := []jen.Code{field("kind", jen.Id(f.shape))}
		if f.shape == "kindEnum" {
			parts = append(parts, field("enum", jen.Id("enum"+o.Kind)))
		}
		if count := map[string]string{"?": "optional", "*": "repeated"}[o.Quantifier]; count != "" {
			parts = append(parts, field("count", jen.Id(count)))
		}
		if o.forward {
			parts = append(parts, field("forward", jen.True()))
		}
		list = append(list, jen.Values(parts...))
	}
	if len(list) > 0 {
		fields = append(fields, field("operands", jen.Index().Id("operand").Values(list...)))
	}
	return fields
}

func (t *tables) enum(k *kind) jen.Code {
	var rows []jen.Code
	for _, e := range k.Enumerants {
		fields := []jen.Code{field("value", number(uint32(e.Value))), field("name", jen.Lit(e.Name))}
		if e.slot != 0 && len(e.Parameters) > 0 {
			fields = append(fields, field("slot", jen.Lit(e.slot)))
		}
		rows = append(rows, jen.Values(append(fields, t.common(e.requirement, e.Parameters)...)...))
	}
	return jen.Values(field("name", jen.Lit(k.Name)), field("mask", jen.Lit(k.isMask())),
		field("parameters", jen.Lit(k.hasParameters())), field("values", jen.Index().Id("enumerant").Add(lines(rows))))
}

// need returns the requirement's row, in which alternatives are in order of preference.
func (t *tables) need(r requirement) int {
	version, _ := versionWord(r.Version)
	capabilities, extensions := slices.Clone(r.Capabilities), slices.Clone(r.Extensions)
	slices.SortStableFunc(capabilities, func(a, b string) int { return t.capabilityRank(a) - t.capabilityRank(b) })
	slices.SortStableFunc(extensions, func(a, b string) int { return extensionRank(a) - extensionRank(b) })
	key := fmt.Sprint(version, capabilities, extensions)
	if n, ok := t.needIndex[key]; ok {
		return n
	}
	var fields []jen.Code
	if r.Version == "None" {
		fields = append(fields, field("core", jen.Id("never")))
	} else if version != 0 {
		fields = append(fields, field("core", hex(version)))
	}
	if len(capabilities) > 0 {
		fields = append(fields, field("capabilities", jen.Index().Id("Capability").ValuesFunc(func(v *jen.Group) {
			for _, c := range capabilities {
				v.Id("Capability" + c)
			}
		})))
	}
	if len(extensions) > 0 {
		fields = append(fields, field("extensions", jen.Index().String().ValuesFunc(func(v *jen.Group) {
			for _, e := range extensions {
				v.Lit(e)
			}
		})))
	}
	n := len(t.needs)
	t.needIndex[key] = n
	t.needs = append(t.needs, jen.Lit(n).Op(":").Values(fields...))
	return n
}

// capabilityRank keeps the grammar's order, apart from the overlay's last resorts.
func (t *tables) capabilityRank(name string) int { return slices.Index(t.overlay.LastResort, name) }

// extensionRank prefers Khronos' extensions, then those of several vendors.
func extensionRank(name string) int {
	switch {
	case strings.HasPrefix(name, "SPV_KHR_"):
		return 0
	case strings.HasPrefix(name, "SPV_EXT_"):
		return 1
	}
	return 2
}
