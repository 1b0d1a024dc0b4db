package vulkangen

import (
	"strings"

	"github.com/dave/jennifer/jen"
)

// writeFeatures writes the extensions, and names the booleans that describe a physical device.
func (s *selection) writeFeatures(f *jen.File) {
	var names, rows []jen.Code
	for _, e := range s.extensions {
		name := s.constantName(e.Name)
		names = append(names, jen.Id(name).Op("=").Lit(e.Name))
		if e.Level != "device" {
			continue
		}
		features := jen.Nil()
		if t := s.featuresOf(e); t != nil {
			features = jen.New(jen.Id(goName(t.Name)))
		}
		rows = append(rows, jen.Values(jen.Id(name), features))
	}
	f.Comment("The extensions' names.")
	f.Const().Defs(names...)
	f.Comment("DeviceExtensions lists the wanted device extensions, each with a new structure for its features.")
	f.Func().Id("DeviceExtensions").Params().Index().Id("Extension").Block(jen.Return(jen.Index().Id("Extension").Add(lines(rows))))

	for _, t := range s.typesOf(structure) {
		var rows []jen.Code
		for _, m := range t.Members {
			if m.Type == "VkBool32" {
				rows = append(rows, jen.Values(jen.Lit(m.Name), jen.Op("&").Id("s").Dot(fieldName(m))))
			}
		}
		if rows != nil && strings.HasPrefix(t.Name, "VkPhysicalDevice") {
			f.Comment("Booleans lists the members of type Bool32.")
			method(f, t, "Booleans").Params().Index().Id("Boolean").Block(jen.Return(jen.Index().Id("Boolean").Add(lines(rows))))
		}
	}
}
