package spirvgen

import (
	"fmt"

	"github.com/dave/jennifer/jen"
)

func (g *grammar) writeOps(f *jen.File) {
	f.Comment("The opcodes.")
	f.Const().DefsFunc(func(d *jen.Group) {
		for _, in := range g.Instructions {
			d.Id(in.Name).Id("Op").Op("=").Add(number(in.Opcode))
			for _, alias := range in.Aliases {
				d.Id(alias).Id("Op").Op("=").Id(in.Name)
			}
		}
	})
	f.Comment("The versions of SPIR-V.")
	f.Const().DefsFunc(func(d *jen.Group) {
		for minor := range g.Minor + 1 {
			d.Id(versionName(g.Major, minor)).Id("Version").Op("=").Add(hex(uint32(g.Major<<16 | minor<<8)))
		}
	})
	f.Const().Defs(
		jen.Id("latestVersion").Op("=").Id(versionName(g.Major, g.Minor)),
		jen.Id("magic").Op("=").Add(hex(uint32(g.Magic))),
	)
}

func versionName(major, minor int) string {
	return fmt.Sprintf("Version%d%d", major, minor)
}

func (g *grammar) writeEnums(f *jen.File) {
	for _, k := range g.Kinds {
		if !k.isEnum() {
			continue
		}
		t, literal := k.numberType(), number
		if k.isMask() {
			literal = hex
			f.Commentf("%s is a set of SPIR-V's %s bits.", t, k.Name)
		} else {
			f.Commentf("%s is a value of SPIR-V's %s enumeration.", t, k.Name)
		}
		f.Type().Id(t).Uint32()
		f.Commentf("The values of %s.", t)
		f.Const().DefsFunc(func(d *jen.Group) {
			for _, e := range k.Enumerants {
				d.Id(t + e.Name).Id(t).Op("=").Add(literal(uint32(e.Value)))
				for _, alias := range e.Aliases {
					d.Id(t + alias).Id(t).Op("=").Id(t + e.Name)
				}
			}
		})
		f.Comment("String returns the name that the specification uses.")
		f.Func().Params(jen.Id("v").Id(t)).Id("String").Params().String().Block(
			jen.Return(jen.Id("enum" + k.Name).Dot("format").Call(word(jen.Id("v")))))
	}
}

// writeOperands writes the types that hold an enumerant with its parameters.
func (g *grammar) writeOperands(f *jen.File) {
	for _, k := range g.Kinds {
		switch {
		case !k.hasParameters():
		case k.isMask():
			g.writeMaskOperand(f, k)
		default:
			g.writeValueOperand(f, k)
		}
	}
}

func appenderFunc(f *jen.File, k *kind) *jen.Statement {
	return f.Func().Params(jen.Id("m").Op("*").Id("module")).Id("append"+k.Name).
		Params(jen.Id("w").Index().Uint32(), jen.Id("o").Id(k.Name)).Index().Uint32()
}

func (g *grammar) writeMaskOperand(f *jen.File, k *kind) {
	last := k.Enumerants[len(k.Enumerants)-1]
	o := func(field string) *jen.Statement { return jen.Id("o").Dot(field) }
	f.Commentf("%s is a mask operand with the parameters of its bits. The zero value has no", k.Name)
	f.Comment("bit set, and each method returns a copy with one more, in any order.")
	f.Type().Id(k.Name).Struct(jen.Id("mask").Id(k.numberType()), jen.Id("words").Index(jen.Lit(last.slot+len(last.Parameters))).Uint32())
	f.Line()
	appenderFunc(f, k).Block(jen.Return(jen.Id("appendMask").Call(
		jen.Id("w"), jen.Id("enum"+k.Name), word(o("mask")), o("words").Index(jen.Op(":")))))
	for _, e := range k.Enumerants {
		if e.Value == 0 {
			continue
		}
		var signature []jen.Code
		body := []jen.Code{o("mask").Op("|=").Id(k.numberType() + e.Name)}
		for i, p := range g.params(e.Parameters) {
			signature = append(signature, jen.Id(p.id).Id(p.goType))
			body = append(body, o("words").Index(jen.Lit(e.slot+i)).Op("=").Add(p.word(jen.Id(p.id))))
		}
		f.Commentf("%s sets the %s bit.%s", e.Name, e.Name, e.needs())
		f.Func().Params(jen.Id("o").Id(k.Name)).Id(e.Name).Params(signature...).Id(k.Name).
			Block(append(body, jen.Return(jen.Id("o")))...)
	}
}

func (g *grammar) writeValueOperand(f *jen.File, k *kind) {
	type split struct {
		signature, words, texts []jen.Code
		list                    string
	}
	splits := make([]split, len(k.Enumerants))
	maxWords, maxTexts := 0, 0
	for i, e := range k.Enumerants {
		s := &splits[i]
		for _, p := range g.params(e.Parameters) {
			goType := p.goType
			switch {
			case p.Quantifier == "*":
				s.list, goType = p.id, "..."+goType
			case goType == "string":
				s.texts = append(s.texts, jen.Id(p.id))
			default:
				s.words = append(s.words, p.word(jen.Id(p.id)))
			}
			s.signature = append(s.signature, jen.Id(p.id).Id(goType))
		}
		maxWords, maxTexts = max(maxWords, len(s.words)), max(maxTexts, len(s.texts))
	}
	words, texts := jen.Index(jen.Lit(maxWords)).Uint32(), jen.Index(jen.Lit(maxTexts)).String()
	o := func(field string) *jen.Statement { return jen.Id("o").Dot(field) }

	f.Commentf("%s is one %s with its parameters.", k.Name, k.numberType())
	f.Type().Id(k.Name).Struct(jen.Id("kind").Id(k.numberType()), jen.Id("words").Add(words),
		jen.Id("texts").Add(texts), jen.Id("list").Index().Uint32())
	f.Line()
	appenderFunc(f, k).Block(jen.Return(jen.Id("m").Dot("appendEnumerant").Call(jen.Id("w"), jen.Id("enum"+k.Name),
		word(o("kind")), o("words").Index(jen.Op(":")), o("texts").Index(jen.Op(":")), o("list"))))
	for i, e := range k.Enumerants {
		s := splits[i]
		fields := []jen.Code{field("kind", jen.Id(k.numberType()+e.Name))}
		if len(s.words) > 0 {
			fields = append(fields, field("words", words.Clone().Values(s.words...)))
		}
		if len(s.texts) > 0 {
			fields = append(fields, field("texts", texts.Clone().Values(s.texts...)))
		}
		if s.list != "" {
			fields = append(fields, field("list", jen.Id(s.list)))
		}
		f.Commentf("%s%s returns the %s operand %s.%s", k.Name, e.Name, k.Name, e.Name, e.needs())
		f.Func().Id(k.Name + e.Name).Params(s.signature...).Id(k.Name).Block(jen.Return(jen.Id(k.Name).Values(fields...)))
	}
}
