package spirvgen

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// A form says how an operand kind appears in the shape table and in Go.
type form struct {
	shape    string // its operandKind in package spirv
	goType   string
	name     string // parameter name when the grammar gives none
	appender string // method of module that encodes it; empty when it is one word
}

var forms = map[string]form{
	"IdResultType":                  {"kindResultType", "Type", "resultType", ""},
	"IdResult":                      {"kindResult", "", "", ""},
	"IdRef":                         {"kindID", "Value", "value", ""},
	"IdScope":                       {"kindScope", "Value", "scope", ""},
	"IdMemorySemantics":             {"kindSemantics", "Value", "semantics", ""},
	"LiteralInteger":                {"kindLiteral", "uint32", "literal", ""},
	"LiteralFloat":                  {"kindLiteral", "float32", "literal", ""},
	"LiteralString":                 {"kindString", "string", "text", "appendString"},
	"LiteralContextDependentNumber": {"kindNumber", "uint64", "bits", "appendNumber"},
	"LiteralExtInstInteger":         {"kindExtInst", "uint32", "instruction", ""},
	"LiteralSpecConstantOpInteger":  {"kindSpecOp", "Op", "opcode", ""},
	"PairLiteralIntegerIdRef":       {"kindLiteralID", "Case", "cases", "appendCase"},
	"PairIdRefLiteralInteger":       {"kindIDLiteral", "Member", "members", "appendMember"},
	"PairIdRefIdRef":                {"kindIDID", "Incoming", "incoming", "appendIncoming"},
}

func (g *grammar) form(o *operand) (form, bool) {
	if k := g.kinds[o.Kind]; k != nil && k.isEnum() {
		f := form{shape: "kindEnum", goType: k.Name, name: k.Name}
		if k.hasParameters() {
			f.appender = "append" + k.Name
		}
		return f, true
	}
	f, ok := forms[o.Kind]
	f.goType = cmp.Or(o.idType, f.goType)
	return f, ok
}

// A param is an operand as a Go parameter.
type param struct {
	*operand
	form
	id string
}

// params names the operands, apart from the result, without clashes.
func (g *grammar) params(operands []*operand) []param {
	var params []param
	used := map[string]int{}
	for _, o := range operands {
		if o.Kind == "IdResult" {
			continue
		}
		f, _ := g.form(o)
		label := o.label()
		if o.Quantifier == "*" {
			label = plural(label)
		}
		if label == "" || len(label) > 32 || strings.HasPrefix(o.Kind, "Pair") || f.shape == "kindNumber" {
			label = f.name
		}
		id := identifier(label)
		used[id]++
		params = append(params, param{o, f, id})
	}
	seen := map[string]int{}
	for i, p := range params {
		if used[p.id] > 1 {
			seen[p.id]++
			params[i].id = fmt.Sprint(p.id, seen[p.id])
		}
	}
	return params
}

// plural turns "Member 0 type" into "Member types".
func plural(label string) string {
	words := strings.Fields(label)
	n := len(words)
	words = slices.DeleteFunc(words, func(w string) bool { return w == "0" || w == "1" })
	if len(words) == n {
		return label
	}
	return strings.Join(words, " ") + "s"
}

// identifier makes a lower camel case name that hides nothing the generated code uses.
func identifier(label string) string {
	words := strings.FieldsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var id string
	for i, w := range words {
		if i > 0 {
			id += title(w)
			continue
		}
		// Lower a leading acronym whole: FPEncoding gives fpEncoding.
		n := strings.IndexFunc(w, unicode.IsLower)
		if n < 0 {
			n = len(w)
		} else if n > 1 {
			n--
		}
		id = strings.ToLower(w[:n]) + w[n:]
	}
	switch {
	case id == "type":
		return "typ"
	case id == "" || unicode.IsDigit(rune(id[0])):
		return "operand" + id
	case token.IsKeyword(id), types.Universe.Lookup(id) != nil,
		slices.Contains([]string{"b", "g", "o", "w", "each", "math"}, id):
		return id + "Operand"
	}
	return id
}

func title(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

// word renders a one-word parameter as a uint32.
func (p param) word(value jen.Code) jen.Code {
	switch p.goType {
	case "uint32":
		return value
	case "float32":
		return jen.Qual("math", "Float32bits").Call(value)
	case "Ref":
		return jen.Id("refWord").Call(value)
	}
	return word(value)
}

// needs is the sentence of a doc comment that gives a requirement.
func (r requirement) needs() string {
	var parts []string
	if len(r.Capabilities) > 0 {
		parts = append(parts, "capability "+strings.Join(r.Capabilities, " or "))
	}
	sources := r.Extensions
	if w, _ := versionWord(r.Version); w != 0 && r.Version != "None" {
		sources = append([]string{"SPIR-V " + r.Version}, sources...)
	}
	if len(sources) > 0 {
		parts = append(parts, strings.Join(sources, " or "))
	}
	if len(parts) == 0 {
		return ""
	}
	return " It needs " + strings.Join(parts, ", and ") + "."
}
