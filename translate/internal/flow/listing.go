package flow

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/unit"
)

// offsets yields those of the block's instructions, up to the first that cannot be decoded.
func (b *Block) offsets(u *unit.Unit) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		var inst isa.Inst
		for at := b.Start; at < b.End && yield(at) && u.Decode(at, &inst) == nil; {
			at += uint32(inst.Size)
		}
	}
}

// Offsets lists the reachable instructions in order, each once.
func (g *Graph) Offsets(u *unit.Unit) []uint32 {
	var all []uint32
	for i := range g.Blocks {
		all = slices.AppendSeq(all, g.Blocks[i].offsets(u))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Line gives an instruction as a line of a listing.
func Line(u *unit.Unit, offset uint32) string {
	return fmt.Sprintf("0x%04x: %s", offset, u.Text(offset))
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Graphviz draws the graph in the DOT language. Blocks have the numbers that they have in the lifted IR.
func (g *Graph) Graphviz(u *unit.Unit) []byte {
	out := []byte("digraph flow {\n\tnode [shape=box, fontname=monospace, fontsize=10]\n\tedge [fontname=monospace, fontsize=10]\n")
	for b := range g.Blocks {
		block := &g.Blocks[b]
		out = fmt.Appendf(out, "\tb%d [label=\"b%d%s\\l", b, b, block.note())
		for offset := range block.offsets(u) {
			out = fmt.Appendf(out, `%s\l`, labelEscaper.Replace(Line(u, offset)))
		}
		// An instruction of unknown size lies in no block, and ends the program.
		if int(block.Succs[0]) == len(g.Blocks)-1 && block.Kind == Jump && g.report.Refuses(block.End) {
			out = fmt.Appendf(out, `%s\l`, Line(u, block.End))
		}
		out = append(out, "\"]\n"...)
		for side, to := range block.Targets() {
			var attributes []string
			if side == 0 && len(block.Targets()) == 2 {
				attributes = append(attributes, "label=taken")
			}
			if int(to) <= b {
				attributes = append(attributes, "style=dashed")
			}
			out = fmt.Appendf(out, "\tb%d -> b%d [%s]\n", b, to, strings.Join(attributes, ", "))
		}
	}
	return append(out, "}\n"...)
}

// note says what a block does beyond its instructions.
func (b *Block) note() string {
	switch b.Kind {
	case TestTarget:
		return fmt.Sprintf(": is the target %#x?", b.Key)
	case TestTargetBelow:
		return fmt.Sprintf(": is the target below %#x?", b.Key)
	case SetSelector:
		return fmt.Sprintf(": selector = %d", b.Key)
	case TestSelector:
		return fmt.Sprintf(": is the selector below %d?", b.Key)
	case Launch:
		return ": selector = whether the wave exists"
	case Meet:
		return ": barrier; is any wave running?"
	case Hold:
		return ": barrier; is only some other wave polling?"
	case Exit:
		return ": exit"
	}
	return ""
}
