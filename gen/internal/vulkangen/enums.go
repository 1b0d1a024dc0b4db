package vulkangen

import "github.com/dave/jennifer/jen"

// writeEnums writes the types that are numbers: handles, typedefs, enumerations and flags.
func (s *selection) writeEnums(f *jen.File) {
	for _, t := range s.typesOf(baseType, handle, enumeration, bitmask) {
		name := goName(t.Name)
		f.Commentf("%s is %s.", name, t.Name)
		f.Type().Id(name).Id(t.underlying())
		var constants []jen.Code
		for _, e := range s.enumerantsOf(t) {
			constants = append(constants, jen.Id(s.constantName(e.Name)).Id(name).Op("=").Id(e.literal()))
		}
		if constants != nil {
			f.Commentf("The values of %s.", name)
			f.Const().Defs(constants...)
		}
	}
	names := jen.Dict{}
	for _, e := range s.enumerantsOf(s.resolve("VkResult")) {
		names[jen.Id(s.constantName(e.Name))] = jen.Lit(e.Name)
	}
	f.Func().Params(jen.Id("r").Id("Result")).Id("name").Params().String().Block(
		jen.Return(jen.Map(jen.Id("Result")).String().Values(names).Index(jen.Id("r"))),
	)
}

func (t *typeInfo) underlying() string {
	switch {
	case t.Category == enumeration:
		return "int32"
	case t.Base == "VK_DEFINE_HANDLE":
		return "uintptr"
	case t.Category == handle:
		return "uint64"
	}
	return scalars[t.Base]
}
