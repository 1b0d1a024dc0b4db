package spirvgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

func (g *grammar) writeEmitters(f *jen.File) {
	for _, in := range g.Instructions {
		g.writeEmitter(f, in)
	}
}

// An emitter collects the parts of one Builder method.
type emitter struct {
	op        string
	signature []jen.Code
	fixed     []jen.Code // the leading operands of one word each
	body      []jen.Code // statements that append the others to w
	doc       string
}

func (in *instruction) has(kind string) bool {
	return slices.ContainsFunc(in.Operands, func(o *operand) bool { return o.Kind == kind })
}

func (g *grammar) writeEmitter(f *jen.File, in *instruction) {
	name := strings.TrimPrefix(in.Name, "Op")
	e := emitter{op: in.Name, doc: in.needs()}
	if in.unique && in.has("IdResult") {
		e.doc += " Equal operands give the same ID."
	}
	params := g.params(in.Operands)
	if in.has("IdResultType") {
		e.add(params[0])
		params = params[1:]
	}
	if in.has("IdResult") {
		e.fixed = append(e.fixed, jen.Lit(0))
	}
	for i, p := range params {
		if p.Quantifier == "" {
			e.add(p)
			continue
		}
		rest := params[i:]
		if slices.ContainsFunc(rest, func(q param) bool { return q.goType != p.goType || q.Quantifier != p.Quantifier }) {
			e.addOmissible(p, rest[1])
			continue
		}
		e.addVariadic(rest, g.kinds[p.Kind])
		break
	}

	call := jen.Id("b").Dot("emit").Call(append([]jen.Code{jen.Id(in.Name)}, e.fixed...)...)
	var body []jen.Code
	if in.section == "" && in.has("IdResultType") && in.has("IdResult") && len(e.fixed) <= 2+maxComputed {
		call = jen.Id("b").Dot("compute").Call(computed(in.Name, e.fixed[0], e.fixed[2:])...)
	}
	if len(e.body) > 0 {
		body = append([]jen.Code{jen.Id("w").Op(":=").Id("b").Dot("m").Dot("start").Call(e.fixed...)}, e.body...)
		call = jen.Id("b").Dot("emitScratch").Call(jen.Id(in.Name), jen.Id("w"))
	}
	f.Commentf("%s emits %s.%s", name, in.Name, e.doc)
	method := f.Func().Params(jen.Id("b").Id("Builder")).Id(name).Params(e.signature...)
	if in.has("IdResult") {
		result := cmp.Or(in.result, "Value")
		method.Id(result)
		call = jen.Return(jen.Id(result).Call(call))
	}
	method.Block(append(body, call)...)
}

// maxComputed is the number of operands that Builder.compute takes.
const maxComputed = 5

// computed returns the arguments of Builder.compute.
func computed(op string, resultType jen.Code, operands []jen.Code) []jen.Code {
	first := jen.Lit(3 + len(operands)).Op("<<").Lit(16).Op("|").Uint32().Call(jen.Id(op))
	return slices.Concat([]jen.Code{first, resultType}, operands, slices.Repeat([]jen.Code{jen.Lit(0)}, maxComputed-len(operands)))
}

// encode is the statement that appends one value of p's type to w.
func (e *emitter) encode(p param, value jen.Code) jen.Code {
	assign := jen.Id("w").Op("=")
	if p.appender == "" {
		return assign.Append(jen.Id("w"), p.word(value))
	}
	return assign.Id("b").Dot("m").Dot(p.appender).Call(jen.Id("w"), value)
}

// add takes a required operand.
func (e *emitter) add(p param) {
	e.signature = append(e.signature, jen.Id(p.id).Id(p.goType))
	if p.appender == "" && len(e.body) == 0 {
		e.fixed = append(e.fixed, p.word(jen.Id(p.id)))
	} else {
		e.body = append(e.body, e.encode(p, jen.Id(p.id)))
	}
	if p.shape == "kindSpecOp" {
		// The grammar leaves out the operands of the inner opcode.
		e.signature = append(e.signature, jen.Id("operands").Index().Id("Value"), jen.Id("literals").Op("...").Uint32())
		e.body = append(e.body, jen.Id("w").Op("=").Id("appendSpecOperands").Call(jen.Id("w"), jen.Id("operands"), jen.Id("literals")))
	}
}

// addOmissible takes an optional operand that cannot be variadic, since one of
// another type follows. An ID is left out when zero; anything else is always written.
func (e *emitter) addOmissible(p, next param) {
	if p.shape != "kindID" {
		e.add(p)
		return
	}
	e.doc += fmt.Sprintf(" A zero %s is left out, and nothing may then follow it.", p.id)
	e.signature = append(e.signature, jen.Id(p.id).Id(p.goType))
	follows := jen.Len(jen.Id(next.id)).Op(">").Lit(0)
	e.body = append(e.body, jen.Id("w").Op("=").Id("b").Dot("m").Dot("appendOmissible").
		Call(jen.Id("w"), jen.Id(e.op), p.word(jen.Id(p.id)), follows))
}

// addVariadic takes the last operands: one that repeats, or optional ones of one type.
func (e *emitter) addVariadic(params []param, k *kind) {
	p := params[0]
	encode := e.encode(p, jen.Id("each"))
	if p.Quantifier == "?" {
		var names []string
		for _, q := range params {
			names = append(names, q.id)
		}
		e.doc += " Optional: " + strings.Join(names, ", then ") + "."
		if len(params) > 1 {
			p.id = "optional"
		} else if k != nil && k.isMask() && k.hasParameters() {
			encode = jen.If(jen.Id("each").Dot("mask").Op("!=").Lit(0)).Block(encode)
		}
		e.body = append(e.body, jen.Id("b").Dot("m").Dot("atMost").Call(jen.Id(e.op), jen.Lit(len(params)), jen.Len(jen.Id(p.id))))
	}
	e.signature = append(e.signature, jen.Id(p.id).Op("...").Id(p.goType))
	e.body = append(e.body, jen.For(jen.List(jen.Id("_"), jen.Id("each")).Op(":=").Range().Id(p.id)).Block(encode))
}

func (g *grammar) writeGLSL(f *jen.File) {
	for _, in := range g.glsl {
		signature := []jen.Code{jen.Id("resultType").Id("Type")}
		words := []jen.Code{jen.Id("g").Dot("set").Call(), number(in.Opcode)}
		for _, p := range g.params(in.Operands) {
			signature = append(signature, jen.Id(p.id).Id(p.goType))
			words = append(words, p.word(jen.Id(p.id)))
		}
		f.Commentf("%s emits the GLSL.std.450 instruction %s.%s", in.Name, in.Name, in.needs())
		f.Func().Params(jen.Id("g").Id("GLSL")).Id(in.Name).Params(signature...).Id("Value").Block(
			jen.Return(jen.Id("Value").Call(jen.Id("g").Dot("b").Dot("compute").Call(computed("OpExtInst", word(jen.Id("resultType")), words)...))))
	}
}
