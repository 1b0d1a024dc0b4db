package spirv

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Bytes encodes a module as a little-endian file.
func Bytes(words []uint32) []byte {
	data := make([]byte, 0, 4*len(words))
	for _, w := range words {
		data = binary.LittleEndian.AppendUint32(data, w)
	}
	return data
}

// Words decodes a module's file, of either byte order. The error is an [*Error].
func Words(data []byte) ([]uint32, error) {
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	if len(words) > 0 && bits.ReverseBytes32(words[0]) == magic {
		for i, w := range words {
			words[i] = bits.ReverseBytes32(w)
		}
	}
	if err := checkHeader(words); err != nil {
		return nil, err
	}
	if len(data)%4 != 0 {
		return nil, malformed(words, 0, "the module's %d bytes are not a whole number of words", len(data))
	}
	return words, nil
}

// Module is a parsed module. It shares the words that it was parsed from.
type Module struct {
	Version      Version
	Generator    uint32
	Bound        ID
	Instructions []Instruction
}

// Instruction is one parsed instruction.
type Instruction struct {
	Op       Op
	Offset   int       // in words from the start of the module
	Type     Type      // 0 if it has no result type
	Result   ID        // 0 if it has no result
	Operands []Operand // the others; an enumerant's parameters follow it
}

// Operand is one operand, or one half of a pair.
type Operand struct {
	Kind  OperandKind
	Words []uint32
	kind  operandKind
	enum  enumKind
}

// OperandKind says how to read an operand's words.
type OperandKind uint8

// The kinds of operand.
const (
	OperandUnknown OperandKind = iota // the rest of an instruction that the grammar does not explain
	OperandID
	OperandLiteral // a number, low word first
	OperandString
	OperandEnum // an enumerant, a mask or an opcode
)

// Parse splits a module into instructions and operands. It does not run [Check].
// The error is an [*Error].
func Parse(words []uint32) (*Module, error) {
	if err := checkHeader(words); err != nil {
		return nil, err
	}
	m := &Module{Version: Version(words[1]), Generator: words[2], Bound: ID(words[3])}
	hints := map[uint32]hint{}
	var s splitter
	for at := headerWords; at < len(words); {
		n := int(words[at] >> 16)
		if n == 0 || n > len(words)-at {
			return nil, badLength(words, at)
		}
		inst := words[at : at+n]
		in := Instruction{Op: opOf(inst), Offset: at}
		if sh := shapeOf(in.Op); sh != nil {
			spans, fault := s.split(inst, sh, hints[hintFrom(inst)])
			if fault != "" {
				return nil, malformed(words, at, "%s", fault)
			}
			for _, sp := range spans {
				in.add(sp, inst)
			}
			if h := max(hints[uint32(in.Type)], hintOf(inst)); h != 0 && in.Result != 0 {
				hints[uint32(in.Result)] = h
			}
		} else if n > 1 {
			in.add(span{1, uint16(n - 1), operand{kind: kindOpaque}}, inst)
		}
		m.Instructions = append(m.Instructions, in)
		at += n
	}
	return m, nil
}

func (in *Instruction) add(s span, inst []uint32) {
	end := int(s.at) + int(s.len)
	o := Operand{Words: inst[s.at:end:end], kind: s.kind, enum: s.enum}
	switch s.kind {
	case kindResultType:
		in.Type = Type(o.Words[0])
		return
	case kindResult:
		in.Result = ID(o.Words[0])
		return
	case kindID, kindScope, kindSemantics:
		o.Kind = OperandID
	case kindLiteral:
		o.Kind = OperandLiteral
	case kindString:
		o.Kind = OperandString
	case kindEnum, kindSpecOp:
		o.Kind = OperandEnum
	}
	in.Operands = append(in.Operands, o)
}

// Text returns the contents of a string operand.
func (o Operand) Text() string {
	text, _, _ := strings.Cut(string(Bytes(o.Words)), "\x00")
	return text
}

// String returns the operand as assembly text. Numbers are shown unsigned, whatever their type.
func (o Operand) String() string {
	switch n := len(o.Words); {
	case o.Kind == OperandString:
		return strconv.Quote(o.Text())
	case o.Kind == OperandID && n == 1:
		return fmt.Sprintf("%%%d", o.Words[0])
	case o.kind == kindSpecOp && n == 1:
		return strings.TrimPrefix(Op(o.Words[0]).String(), "Op")
	case o.kind == kindEnum && n == 1:
		return o.enum.format(o.Words[0])
	case o.Kind == OperandLiteral && n == 1:
		return fmt.Sprint(o.Words[0])
	case o.Kind == OperandLiteral && n == 2:
		return fmt.Sprint(uint64(o.Words[1])<<32 | uint64(o.Words[0]))
	}
	raw := make([]string, len(o.Words))
	for i, w := range o.Words {
		raw[i] = fmt.Sprintf("!%d", w)
	}
	return strings.Join(raw, " ")
}

// String returns the instruction as assembly text, such as "%5 = OpIAdd %1 %3 %4".
func (in Instruction) String() string {
	var text strings.Builder
	if in.Result != 0 {
		fmt.Fprintf(&text, "%%%d = ", in.Result)
	}
	text.WriteString(in.Op.String())
	if in.Type != 0 {
		fmt.Fprintf(&text, " %%%d", in.Type)
	}
	for _, o := range in.Operands {
		text.WriteString(" " + o.String())
	}
	return text.String()
}

// String returns the instructions, one to a line.
func (m *Module) String() string {
	var text strings.Builder
	for _, in := range m.Instructions {
		text.WriteString(in.String() + "\n")
	}
	return text.String()
}
