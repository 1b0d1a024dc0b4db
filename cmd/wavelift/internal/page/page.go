// Package page prints a translation as one HTML page, with the guest's
// assembly, the final IR and the SPIR-V side by side.
package page

import (
	"bytes"
	_ "embed"
	"html/template"
	"path"
	"strconv"
	"strings"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

//go:embed page.html
var layout string

type page struct {
	Name       string
	Reflection *reflection.Reflection
	Panes      []pane
}

type pane struct {
	ID, Title string
	Lines     []line
}

type line struct {
	Text string
	// Site is the offset, in decimal, of the guest instruction that the line comes from, or empty.
	Site string
}

// Render translates a program and returns its page. The module is shown
// without debug information, and has the IDs that it has under the options.
func Render(p *program.Program, o translate.Options) ([]byte, error) {
	var ir string
	addedIDs := uint32(1)
	if o.Debug {
		addedIDs = 0
	}
	o.Debug, o.Dump = true, func(name string, text []byte) {
		if path.Ext(name) == ".ir" {
			ir = string(text)
		}
	}
	result, err := translate.Translate(p, o)
	if err != nil {
		return nil, err
	}
	module, err := spirv.Parse(result.Words)
	if err != nil {
		return nil, err
	}
	t, err := template.New("page").Parse(layout)
	if err != nil {
		return nil, err
	}
	guest := guestLines(module)
	var out bytes.Buffer
	err = t.Execute(&out, page{p.Name, &result.Reflection, []pane{
		{"guest", "Guest assembly", guest},
		{"ir", "Final IR", irLines(ir)},
		{"spirv", "SPIR-V", moduleLines(module, guest, addedIDs)},
	}})
	return out.Bytes(), err
}

func siteOf(hex string) string {
	offset, err := strconv.ParseUint(strings.TrimPrefix(hex, "0x"), 16, 32)
	if err != nil {
		return ""
	}
	return strconv.FormatUint(offset, 10)
}

// guestLines reads the module's source, whose lines start with "OFFSET:".
func guestLines(m *spirv.Module) []line {
	var source strings.Builder
	for _, in := range m.Instructions {
		if in.Op == spirv.OpSource || in.Op == spirv.OpSourceContinued {
			source.WriteString(in.Operands[len(in.Operands)-1].Text())
		}
	}
	var lines []line
	for text := range strings.Lines(source.String()) {
		offset, _, _ := strings.Cut(text, ":")
		lines = append(lines, line{strings.TrimSpace(text), siteOf(offset)})
	}
	return lines
}

// irLines reads a dump, in which a value ends with "@OFFSET".
func irLines(dump string) []line {
	var lines []line
	for text := range strings.Lines(dump) {
		text, offset, _ := strings.Cut(strings.TrimSuffix(text, "\n"), " @")
		lines = append(lines, line{text, siteOf(offset)})
	}
	return lines
}

// moduleLines leaves the debug information out, and takes addedIDs off each ID.
func moduleLines(m *spirv.Module, guest []line, addedIDs uint32) []line {
	var lines []line
	var site, indent string
	for _, in := range m.Instructions {
		switch in.Op {
		case spirv.OpString, spirv.OpSource, spirv.OpSourceContinued, spirv.OpName:
			continue
		case spirv.OpLine:
			site = guest[in.Operands[1].Words[0]-1].Site
			continue
		case spirv.OpNoLine:
			site = ""
			continue
		case spirv.OpLabel, spirv.OpFunctionEnd:
			site, indent = "", ""
		}
		lines = append(lines, line{indent + renumbered(in, addedIDs).String(), site})
		if in.Op == spirv.OpLabel {
			indent = "\t"
		}
	}
	return lines
}

// renumbered changes the words that the instruction was parsed from.
func renumbered(in spirv.Instruction, less uint32) spirv.Instruction {
	if in.Result != 0 {
		in.Result -= spirv.ID(less)
	}
	if in.Type != 0 {
		in.Type -= spirv.Type(less)
	}
	for _, o := range in.Operands {
		if o.Kind == spirv.OperandID {
			o.Words[0] -= less
		}
	}
	return in
}
