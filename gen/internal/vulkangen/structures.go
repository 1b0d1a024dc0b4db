package vulkangen

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

func (s *selection) writeStructures(f *jen.File) {
	for _, t := range s.typesOf(union) {
		f.Commentf("%s is the union %s, as its words.", goName(t.Name), t.Name)
		f.Type().Id(goName(t.Name)).Index(jen.Lit(s.words(t.Name))).Uint32()
	}
	for _, t := range s.typesOf(structure) {
		fields := []jen.Code{jen.Id("_").Qual("structs", "HostLayout")}
		for _, m := range t.Members {
			fields = append(fields, jen.Id(fieldName(m)).Add(s.goType(m)))
		}
		f.Commentf("%s is %s.", goName(t.Name), t.Name)
		f.Type().Id(goName(t.Name)).Struct(fields...)
		s.writeTag(f, t)
		s.writeChain(f, t)
	}
}

// fieldName hides the two members that tag and Extend look after.
func fieldName(m declaration) string {
	if m.Name == "sType" || m.Name == "pNext" {
		return m.Name
	}
	return exported(m.Name)
}

func method(f *jen.File, t *typeInfo, name string) *jen.Statement {
	return f.Func().Params(jen.Id("s").Op("*").Id(goName(t.Name))).Id(name)
}

// tagged says whether a type is or reaches a structure with a member sType.
func (s *selection) tagged(name string) bool {
	t := s.resolve(name)
	return t != nil && (t.tag() != "" || slices.ContainsFunc(t.Members, func(m declaration) bool { return s.tagged(m.Type) }))
}

// writeTag writes the method that fills in sType, in a structure and in all that it points to.
func (s *selection) writeTag(f *jen.File, t *typeInfo) {
	if !s.tagged(t.Name) {
		return
	}
	var body []jen.Code
	if t.tag() != "" {
		body = append(body, jen.Id("s").Dot("sType").Op("=").Id(s.constantName(s.original(t.tag()).Name)))
	}
	for _, m := range t.Members {
		field := jen.Id("s").Dot(fieldName(m))
		switch {
		case !s.tagged(m.Type):
		case m.pointers() == 0:
			body = append(body, field.Dot("tag").Call())
		case m.Length == "":
			body = append(body, jen.Id("tagAll").Call(field, jen.Lit(1)))
		default:
			body = append(body, jen.Id("tagAll").Call(field, jen.Id("s").Dot(exported(m.Length))))
		}
	}
	method(f, t, "tag").Params().Block(body...).Line()
}

// writeChain writes what lets a structure join a pNext chain, or head one, where the registry allows it.
func (s *selection) writeChain(f *jen.File, t *typeInfo) {
	var heads []string
	for name := range strings.SplitSeq(t.Extends, ",") {
		if s.reached[name] != nil {
			heads = append(heads, goName(name))
		}
	}
	if heads != nil {
		method(f, t, "link").Params(jen.Id("next").Op("*").Qual("unsafe", "Pointer")).Block(
			jen.Id("s").Dot("tag").Call(),
			jen.Id("splice").Call(jen.Id("next"), jen.Qual("unsafe", "Pointer").Call(jen.Id("s"))),
		).Line()
	}
	for _, head := range heads {
		method(f, t, "extends"+head).Params().Block().Line()
	}
	if !slices.ContainsFunc(s.typesOf(structure), func(other *typeInfo) bool { return listed(other.Extends, t.Name) }) {
		return
	}
	name := goName(t.Name)
	f.Commentf("Extends%s is a structure that the chain of %s may hold.", name, t.Name)
	f.Type().Id("Extends"+name).Interface(jen.Id("linker"), jen.Id("extends"+name).Params())
	f.Comment("Extend adds a structure, with its own chain, to the chain.")
	method(f, t, "Extend").Params(jen.Id("next").Id("Extends" + name)).Block(
		jen.Id("next").Dot("link").Call(jen.Op("&").Id("s").Dot("pNext")),
	)
}
