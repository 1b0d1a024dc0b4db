package sequence

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// A label is a number from 1.
type label int

// A line is an instruction, or else a label.
type line struct {
	inst  isa.Inst
	label label
	// target is where a branch goes. An addition takes as its literal the
	// distance to the target from itself, which suits one that follows s_getpc_b64.
	target label
	piece  pieceID
	// code, if set, is the instruction's encoding.
	code []byte
}

// assemble returns the machine code of lines, and the offset of each and of their end.
func assemble(lines []line) ([]byte, []int, error) {
	var code []byte
	starts, places := make([]int, 0, len(lines)+1), map[label]int{}
	for i := range lines {
		l := &lines[i]
		if starts = append(starts, len(code)); l.label != 0 {
			places[l.label] = len(code)
			continue
		}
		if l.code != nil {
			code = append(code, l.code...)
			continue
		}
		var err error
		if code, err = isa.Encode(code, &l.inst); err != nil {
			return nil, nil, err
		}
	}
	starts = append(starts, len(code))
	for i := range lines {
		l := &lines[i]
		if l.target == 0 {
			continue
		}
		if l.inst.Op == isa.SAddU32 {
			l.inst.Args[isa.Src1].Value = uint32(places[l.target] - starts[i])
		} else {
			l.inst.SImm16 = int16((places[l.target] - starts[i+1]) / 4)
		}
		aimed, err := isa.Encode(nil, &l.inst)
		if err != nil {
			return nil, nil, err
		}
		copy(code[starts[i]:], aimed)
	}
	return code, starts, nil
}

// A header is the first line of a sequence's text, after "//".
type header struct {
	Shape
	Seed uint64
}

// String returns the sequence as assembly text that [Parse] reads.
func (s *Sequence) String() string {
	first, err := json.Marshal(header{s.Shape, s.Seed})
	if err != nil {
		return err.Error()
	}
	code, starts, err := assemble(s.lines)
	if err != nil {
		return err.Error()
	}
	used := map[label]bool{}
	for _, l := range s.lines {
		used[l.target] = true
	}
	var text strings.Builder
	fmt.Fprintf(&text, "// %s\n", first)
	for i, l := range s.lines {
		// The decoder fills in the widths of operands.
		if l.label == 0 {
			if err := isa.Decode(s.Shape.Arch, s.Shape.Wave, code[starts[i]:], &l.inst); err != nil {
				return err.Error()
			}
		}
		switch inst := l.inst.String(); {
		case l.label != 0 && used[l.label]:
			fmt.Fprintf(&text, "L%d:\n", l.label)
		case l.label != 0:
		case slices.ContainsFunc(l.inst.Args[:], isWideLiteral):
			words := fmt.Sprintf("%#x", kit.Words(code[starts[i]:starts[i+1]]))
			fmt.Fprintf(&text, "\t.long %s // %s\n", strings.ReplaceAll(strings.Trim(words, "[]"), " ", ", "), inst)
		case l.target == 0:
			fmt.Fprintf(&text, "\t%s\n", inst)
		case l.inst.Op == isa.SAddU32:
			fmt.Fprintf(&text, "\t%s // to L%d\n", inst, l.target)
		default:
			fmt.Fprintf(&text, "\t%s L%d\n", inst[:strings.LastIndexByte(inst, ' ')], l.target)
		}
	}
	return text.String()
}

// isWideLiteral reports whether a literal has more bits than its operand, which the assembler cannot spell.
func isWideLiteral(o isa.Operand) bool {
	return o.Kind == isa.Literal && o.Type.Bits() == 16 && o.Value > 0xffff
}

// Parse reads the text of a sequence with llvm-mc, and ends the test unless its outcome is unique.
func Parse(t testing.TB, text []byte) *Sequence {
	t.Helper()
	first, _, _ := bytes.Cut(text, []byte("\n"))
	var h header
	if err := json.Unmarshal(bytes.TrimPrefix(first, []byte("//")), &h); err != nil {
		t.Fatalf("the first line: %v", err)
	}
	s := &Sequence{Shape: h.Shape, Seed: h.Seed, input: inputs(h.Shape, h.Seed)}
	for code := h.Assemble(t, string(text)).Image; len(code) > 0; {
		var l line
		if err := isa.Decode(h.Arch, h.Wave, code, &l.inst); err != nil {
			t.Fatal(err)
		}
		s.lines, code = append(s.lines, l), code[l.inst.Size:]
	}
	if _, err := s.interpret(); err != nil {
		t.Fatal(err)
	}
	return s
}
