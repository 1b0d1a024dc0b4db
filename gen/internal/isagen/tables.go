package isagen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"
)

// The emitters here fill the types of isa/tables.go, field by field in order.

func fieldID(name string) *jen.Statement { return jen.Id("field" + camel(name)) }

// archID turns "gfx90a" into GFX90A, and "ps4pro" into PS4Pro.
func (g *grammar) archID(arch int) jen.Code {
	return jen.Id(strings.Replace(strings.ToUpper(g.Archs[arch]), "PRO", "Pro", 1))
}

func (g *grammar) emitLayouts(file *jen.File) {
	file.Const().DefsFunc(func(defs *jen.Group) {
		for i, name := range g.fields {
			if def := defs.Add(fieldID(name)); i == 0 {
				def.Id("fieldID").Op("=").Iota()
			}
		}
		defs.Id("numFields")
	})
	var names, layouts []jen.Code
	for _, name := range g.fields {
		names = append(names, jen.Lit(name))
	}
	table(file, "fieldNames", "string", names)

	for _, format := range g.Formats {
		var fields, sources []jen.Code
		for _, f := range format.Fields {
			loMask, hiMask := Run{f.Scale, f.Lo.Width}.mask(), Run{f.Scale + f.Lo.Width, f.Hi.Width}.mask()
			var sign uint64
			if f.Signed {
				sign = 1 << (f.Scale + f.Lo.Width + f.Hi.Width - 1)
			}
			fields = append(fields, keyed(fieldID(f.Name), jen.Values(hex(loMask), hex(hiMask), hex(sign), hex(f.XOR),
				jen.Lit((f.Lo.Shift-f.Scale)&63|f.Half<<7), jen.Lit((f.Hi.Shift-f.Scale-f.Lo.Width)&63))))
		}
		for slot := range sourceSlots {
			bit := func(name string) jen.Code { return hex(format.Field(name + strconv.Itoa(slot)).Mask()) }
			sources = append(sources, jen.Values(bit("neg"), bit("abs"), bit("sext")))
		}
		layouts = append(layouts, jen.Comment(format.Name+" "+g.ArchsText(format.Archs)).Line().Values(
			jen.Id(format.Encoding), jen.Lit(format.Size), hex(format.Word(0)[1]), hex(format.reserved()[1]), hex(format.reserved()[0]),
			jen.Index(jen.Id("noSlot").Op("+").Lit(1)).Id("sourceBits").Values(sources...),
			jen.Index(jen.Id("numFields")).Id("field").Add(lines(fields))))
	}
	table(file, "layouts", "layout", layouts)
}

// sourceSlots is the number of source fields that can have modifier bits.
const sourceSlots = 3

func (g *grammar) emitCodes(file *jen.File) {
	var sets pool
	var byArch, floats []jen.Code
	for arch := range g.Archs {
		codes := g.operandCodes(arch)
		i := sets.add(fmt.Sprintf("%#v", jen.Index().Id("T").Values(codes...)), func() jen.Code { return lines(codes) })
		byArch = append(byArch, keyed(g.archID(arch), jen.Op("&").Id("codeSets").Index(jen.Lit(i))))
	}
	table(file, "codeSets", "codeSet", sets.items)
	table(file, "archCodes", "*codeSet", byArch)
	for _, f := range g.floats {
		floats = append(floats, jen.Values(hex(f.f16), hex(f.f32), hex(f.f64), jen.Lit(f.text), jen.Lit(f.text64)))
	}
	table(file, "inlineFloats", "inlineFloat", floats)
}

func (g *grammar) operandCodes(arch int) []jen.Code {
	var codes []jen.Code
	add := func(code int, kind string, reg, value jen.Code) {
		codes = append(codes, keyed(jen.Lit(code), jen.Values(jen.Id(kind), reg, value)))
	}
	for _, c := range g.codes {
		for i := 0; c.archs.Has(arch) && i <= c.last-c.first; i++ {
			switch start, err := strconv.Atoi(c.start); {
			case c.kind == "Literal":
				add(c.first, c.kind, jen.Lit(0), jen.Lit(0))
			case err == nil && start < 0:
				add(c.first+i, c.kind, jen.Lit(0), hex(uint32(start-i)))
			case err == nil:
				add(c.first+i, c.kind, jen.Lit(0), jen.Lit(start+i))
			case i == 0:
				add(c.first, c.kind, jen.Id(c.start), jen.Lit(0))
			default:
				add(c.first+i, c.kind, jen.Id(c.start).Op("+").Lit(i), jen.Lit(0))
			}
		}
	}
	for _, f := range g.floats {
		if f.archs.Has(arch) {
			add(f.code, "InlineFloat", jen.Lit(0), hex(f.f32))
		}
	}
	return codes
}

func (g *grammar) emitForms(file *jen.File) {
	var shapes, spellings pool
	spellings.add("", func() jen.Code { return jen.Lit("") })
	forms := []jen.Code{jen.Values()}
	for _, f := range g.forms {
		shape := shapes.add(fmt.Sprint(f.Suffix, f.Operands, f.Modifiers, f.Addresses), func() jen.Code { return g.shape(f.Row) })
		forms = append(forms, jen.Values(hex(f.word()[0]), hex(f.operandBits()), g.archMask(f.archs),
			jen.Id(camel(f.Mnemonic)), jen.Lit(shape), jen.Lit(slices.Index(g.Formats, f.format)),
			jen.Lit(spellings.add(f.Spelling, func() jen.Code { return jen.Lit(f.Spelling) }))))
	}
	table(file, "shapes", "shape", shapes.items)
	table(file, "spellings", "string", spellings.items)
	table(file, "forms", "form", forms)
}

func (g *grammar) shape(row *Row) jen.Code {
	var operands []jen.Code
	var all []string
	for _, o := range row.Operands {
		if o.Role == "" {
			operands = append(operands, jen.Values(keyed(jen.Id("field"), fieldID(o.Field)), keyed(jen.Id("syntax"), jen.Id("syntax"+camel(o.Syntax)))))
			continue
		}
		var flags []string
		for _, letter := range o.Flags {
			flags = append(flags, OperandFlags[letter])
		}
		all = append(all, flags...)
		slot := jen.Id("noSlot")
		if _, n, ok := strings.Cut(o.Field, "src"); ok && len(n) == 1 {
			slot = jen.Id(n)
		}
		operands = append(operands, jen.Values(jen.Id(o.Role), fieldID(o.Field), jen.Id(o.Type), jen.Lit(o.Width), slot, jen.Id("syntaxOperand"), union(flags)))
	}
	var modifiers []string
	for _, m := range g.Modifiers {
		if slices.Contains(row.Modifiers, m.Field) {
			modifiers = append(modifiers, "Mod"+m.Name)
		}
	}
	addresses := jen.Nil()
	if row.Addresses != "" {
		var lists []jen.Code
		for i, digits := range strings.Split(row.Addresses, "/") {
			lists = append(lists, keyed(jen.Id([]string{"counts", "runs", "runsA16"}[i]), jen.Id([]string{"addressCounts", "addressRuns"}[min(i, 1)]).ValuesFunc(func(list *jen.Group) {
				for _, digit := range digits {
					list.Id("0x" + string(digit))
				}
			})))
		}
		addresses = jen.Op("&").Id("addresses").Values(lists...)
	}
	slices.Sort(all)
	return jen.Values(jen.Lit(row.Suffix), union(modifiers), union(slices.Compact(all)), addresses, jen.Index().Id("operandSpec").Add(lines(operands)))
}

// prefixShift leaves the bits of an instruction's first dword that index a decoder.
const prefixShift = 23

func (g *grammar) emitDecoders(file *jen.File) {
	var opcodeTables, lists, indices pool
	var byArch, parts []jen.Code
	for arch := range g.Archs {
		tables := map[*Format]int{}
		for i, format := range g.Formats {
			if !format.Archs.Has(arch) {
				continue
			}
			byOpcode := g.formsByOpcode(arch, format)
			tables[format] = opcodeTables.add(fmt.Sprint(byOpcode), func() jen.Code { return wrapped(byOpcode) })
			if format.IsPart() {
				parts = append(parts, keyed(g.archID(arch), jen.Values(jen.Lit(0), jen.Lit(0), jen.Lit(i), jen.Lit(tables[format]))))
			}
		}
		index := make([]int, 1<<(32-prefixShift))
		for prefix := range index {
			var key string
			var candidates []jen.Code
			for i, format := range g.Formats {
				for _, match := range format.Matches {
					if format.Archs.Has(arch) && !format.IsPart() && uint32((match^uint64(prefix)<<prefixShift)&format.Mask)>>prefixShift == 0 {
						key += fmt.Sprintln(i, tables[format])
						candidates = append(candidates, jen.Values(hex(format.Mask), hex(match), jen.Lit(i), jen.Lit(tables[format])))
					}
				}
			}
			index[prefix] = lists.add(key, func() jen.Code { return lines(candidates) })
		}
		i := indices.add(fmt.Sprint(index), func() jen.Code { return wrapped(index) })
		byArch = append(byArch, keyed(g.archID(arch), jen.Op("&").Id("prefixIndices").Index(jen.Lit(i))))
	}
	file.Const().Id("prefixShift").Op("=").Lit(prefixShift)
	table(file, "archPrefixes", "*prefixIndex", byArch)
	table(file, "prefixIndices", "prefixIndex", indices.items)
	table(file, "candidates", "[]candidate", lists.items)
	table(file, "secondOperations", "candidate", parts)
	table(file, "opcodeTables", "[]uint16", opcodeTables.items)
}

// formsByOpcode returns each opcode's index in the forms table, or 0.
func (g *grammar) formsByOpcode(arch int, format *Format) []int {
	var byOpcode []int
	for _, f := range g.forms {
		if f.format == format && f.archs.Has(arch) {
			for _, opcode := range g.opcodes(f) {
				for len(byOpcode) <= opcode {
					byOpcode = append(byOpcode, 0)
				}
				byOpcode[opcode] = f.index
			}
		}
	}
	return byOpcode
}

// wrapped is a composite literal's body with sixteen numbers on each line.
func wrapped(values []int) jen.Code {
	var rows []jen.Code
	for chunk := range slices.Chunk(values, 16) {
		rows = append(rows, jen.ListFunc(func(row *jen.Group) {
			for _, v := range chunk {
				row.Lit(v)
			}
		}))
	}
	return lines(rows)
}
