package vulkangen

import (
	"errors"
	"go/token"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

// A level says through which object a command is found.
type level string

const (
	globalLevel   level = "Global"
	instanceLevel level = "Instance"
	deviceLevel   level = "Device"
)

func (c *command) level() level {
	switch c.Params[0].Type {
	case "VkInstance", "VkPhysicalDevice":
		return instanceLevel
	case "VkDevice", "VkQueue", "VkCommandBuffer":
		return deviceLevel
	}
	return globalLevel
}

// checkCallable refuses a command whose arguments do not all travel as integers in registers.
func checkCallable(c *command) error {
	// Apple's arm64 packs further arguments on the stack by their sizes.
	const registers = 8
	if len(c.Params) > registers {
		return errors.New("it has more than eight parameters")
	}
	for _, p := range c.Params {
		if p.pointers() == 0 && (p.Type == "float" || strings.Contains(p.Text, "[")) {
			return errors.New("it takes a float or an array by value")
		}
	}
	return nil
}

func (s *selection) writeCommands(f *jen.File) {
	for _, l := range []level{globalLevel, instanceLevel, deviceLevel} {
		table := string(l) + "Commands"
		commands := slices.DeleteFunc(slices.Clone(s.wanted), func(c *command) bool { return c.level() != l })
		var fields, loads []jen.Code
		for _, c := range commands {
			field, find := unexported(goName(c.Proto.Name)), "core"
			if slices.Contains(s.extensions, s.provider[c.Proto.Name]) {
				find = "extension"
			}
			fields = append(fields, jen.Id(field).Uintptr())
			loads = append(loads, jen.Id("c").Dot(field).Op("=").Id("f").Dot(find).Call(jen.Lit(c.Proto.Name)))
		}
		f.Commentf("%s holds the addresses of the commands of that level.", table)
		f.Type().Id(table).Struct(fields...).Line()
		f.Func().Params(jen.Id("c").Op("*").Id(table)).Id("load").Params(jen.Id("f").Op("*").Id("finder")).Block(loads...).Line()
		for _, c := range commands {
			s.writeCommand(f, table, c)
		}
	}
}

func (s *selection) writeCommand(f *jen.File, table string, c *command) {
	name := goName(c.Proto.Name)
	var params, body []jen.Code
	args := []jen.Code{jen.Id("c").Dot(unexported(name))}
	for _, p := range c.Params {
		id := parameterName(p.Name)
		array, isCount := c.counted(p.Name)
		_, isArray := c.counted(p.Length)
		switch {
		case p.Type == allocator:
			args = append(args, jen.Lit(0))
		case isCount:
			args = append(args, jen.Uintptr().Call(jen.Len(jen.Id(parameterName(array.Name)))))
		case isArray:
			params = append(params, jen.Id(id).Index().Id(s.elementType(p.Type)))
			args = append(args, address(jen.Id("First").Call(jen.Id(id))))
		case p.pointers() > 0:
			params, args = append(params, jen.Id(id).Add(s.goType(p))), append(args, address(jen.Id(id)))
		default:
			params, args = append(params, jen.Id(id).Add(s.goType(p))), append(args, jen.Uintptr().Call(jen.Id(id)))
		}
		switch {
		case !s.tagged(p.Type):
		case isArray:
			body = append(body, jen.Id("tagAll").Call(jen.Id("First").Call(jen.Id(id)), jen.Id("Count").Call(jen.Id(id))))
		case p.Length != "":
			body = append(body, jen.Id("tagAll").Call(jen.Id(id), jen.Id(p.Length)))
		default:
			body = append(body, jen.Id("tagAll").Call(jen.Id(id), jen.Lit(1)))
		}
	}
	call, result := jen.Qual("github.com/ebitengine/purego", "SyscallN").Call(args...), jen.Null()
	keep := jen.List(jen.Id("r"), jen.Id("_"), jen.Id("_")).Op(":=").Add(call)
	switch c.Proto.Type {
	case "void":
		body = append(body, call)
	case "VkResult":
		result, body = jen.Error(), append(body, keep, jen.Return(jen.Id("Result").Call(jen.Id("r")).Dot("of").Call(jen.Lit(c.Proto.Name))))
	default:
		result, body = s.goType(c.Proto), append(body, keep, jen.Return(s.goType(c.Proto).Call(jen.Id("r"))))
	}
	f.Commentf("%s calls %s.", name, c.Proto.Name)
	f.Func().Params(jen.Id("c").Op("*").Id(table)).Id(name).Params(params...).Add(result).Block(body...)
}

// counted gives the one array that a parameter counts. The two become a slice.
func (c *command) counted(count string) (array declaration, ok bool) {
	arrays := slices.DeleteFunc(slices.Clone(c.Params), func(p declaration) bool { return p.Length != count })
	byValue := slices.ContainsFunc(c.Params, func(p declaration) bool { return p.Name == count && p.pointers() == 0 })
	if !byValue || len(arrays) != 1 || arrays[0].Type == "void" {
		return declaration{}, false
	}
	return arrays[0], true
}

func parameterName(name string) string {
	if token.IsKeyword(name) {
		return name + "_"
	}
	return name
}

// address converts in the argument list itself, which keeps the object alive and in place during the call.
func address(pointer jen.Code) jen.Code {
	return jen.Uintptr().Call(jen.Qual("unsafe", "Pointer").Call(pointer))
}
