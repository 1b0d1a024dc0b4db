package standin

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/validate/internal/hostcall"
)

// builtIn is what the compiler has built into __assert_fail, because it is the same in every call.
type builtIn struct {
	// texts are some of the file's name, the function's and the condition, in that order.
	texts []string
	// line is zero unless it is built in.
	line uint32
}

// whole reports whether all is known, as it is in a code object with one assertion.
func (b builtIn) whole() bool { return len(b.texts) == 3 && b.line != 0 }

func (b builtIn) String() string {
	switch {
	case b.whole():
		return hostcall.AssertionText(b.texts[0], b.line, b.texts[1], b.texts[2])
	case len(b.texts) > 0:
		return fmt.Sprintf("of its text, only %q is known", b.texts)
	}
	return ""
}

// readAssertion finds the strings whose addresses __assert_fail takes, and the one number that it hands to the
// hostcall after the row that begins the message. The hostcall's arguments are as [routine.arguments] gives them, or nil.
func readAssertion(m *load.Module, r routine, call []isa.Operand) (b builtIn) {
	const firstOfRow = 5
	held, next, calls := registers{}, m.Symbols[assertRoutine].Offset, 0
	for inst := range r.instructions() {
		next += uint32(inst.Size)
		x, xKnown := held.word(inst.Args[isa.Src0], 0)
		y, yKnown := held.word(inst.Args[isa.Src1], 0)
		held.follow(&inst)
		switch to := nth(inst.Args[isa.Dst], 0); {
		case inst.Op == isa.SGetpcB64:
			held[to] = literal(next)
		case inst.Op == isa.SAddU32 && xKnown && yKnown:
			held[to] = literal(x.Value + y.Value)
			if text := stringAt(m, x.Value+y.Value); text != "" && !strings.Contains(text, hostcall.AssertionMark) && !slices.Contains(b.texts, text) {
				b.texts = append(b.texts, text)
			}
		case inst.Op == isa.SSwappcB64:
			if call != nil && xKnown && x.Value == m.Symbols[hostcallRoutine].Offset {
				if calls++; calls > 1 && b.line == 0 {
					b.line = held[call[firstOfRow]].Value
				}
			}
			maps.DeleteFunc(held, func(reg, _ isa.Operand) bool { return reg.Kind == isa.Vector })
		}
	}
	return b
}

// stringAt gives the string constant that starts at an offset, if one does.
func stringAt(m *load.Module, offset uint32) string {
	if offset == 0 || offset >= constants(m).End || m.Image[offset-1] != 0 {
		return ""
	}
	text, _, _ := bytes.Cut(m.Image[offset:], []byte{0})
	if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' }) {
		return ""
	}
	return string(text)
}
