package spirv

// A span is one operand of an instruction. Pairs are split into their halves.
type span struct {
	at, len uint16
	operand
}

// A hint is what must be known about an ID to split an instruction that names it.
type hint uint8

const (
	hintNarrow  hint = 1 + iota // an integer, or its type, of one word
	hintWide                    // the same of two words
	hintIDsOnly                 // an instruction set that has no literal operands
)

// hintFrom returns the ID whose hint the instruction's layout depends on, or 0.
func hintFrom(inst []uint32) uint32 {
	switch op := opOf(inst); {
	case op == OpSwitch && len(inst) > 1:
		return inst[1]
	case len(inst) > 3:
		if operands := shapeOf(op).operands; len(operands) > 3 && operands[3].kind == kindExtInst {
			return inst[3]
		}
	}
	return 0
}

// hintOf returns the hint for the result of an instruction without a result type.
func hintOf(inst []uint32) hint {
	switch op := opOf(inst); {
	case op == OpTypeInt && inst[2] <= 32:
		return hintNarrow
	case op == OpTypeInt && inst[2] <= 64:
		return hintWide
	case op == OpExtInstImport && (hasPrefix(inst[2:], glslSet+"\x00") || hasPrefix(inst[2:], "NonSemantic.")):
		return hintIDsOnly
	}
	return 0
}

// hasPrefix compares the start of a literal string.
func hasPrefix(words []uint32, prefix string) bool {
	if len(prefix) > 4*len(words) {
		return false
	}
	for i := range len(prefix) {
		if byte(words[i/4]>>(i%4*8)) != prefix[i] {
			return false
		}
	}
	return true
}

// stringWords returns the length of the literal string that starts words, or 0 if it has no end.
func stringWords(words []uint32) int {
	for i, w := range words {
		if w&0xff == 0 || w&0xff00 == 0 || w&0xff0000 == 0 || w&0xff000000 == 0 {
			return i + 1
		}
	}
	return 0
}

// A splitter finds the operands of instructions. It keeps its storage between them.
type splitter struct {
	spans []span
	inst  []uint32
	at    int
	hint  hint
	fault string
}

// split returns the operands, which last until the next call, or what is wrong
// with the instruction.
func (s *splitter) split(inst []uint32, sh *shape, h hint) (spans []span, fault string) {
	s.spans, s.inst, s.at, s.hint, s.fault = s.spans[:0], inst, 1, h, ""
	s.list(sh.operands, false)
	if s.more() {
		s.fault = "has more words than its operands take"
	}
	s.inst = nil
	return s.spans, s.fault
}

func (s *splitter) more() bool { return s.at < len(s.inst) && s.fault == "" }

// opaque reports whether the rest of the instruction was given up on.
func (s *splitter) opaque() bool {
	return len(s.spans) > 0 && s.spans[len(s.spans)-1].kind == kindOpaque
}

func (s *splitter) list(operands []operand, forward bool) {
	for _, o := range operands {
		o.forward = o.forward || forward
		if !s.more() {
			if o.count == once && s.fault == "" && !s.opaque() {
				s.fault = "lacks an operand"
			}
			return
		}
		if o.kind <= kindLiteral && o.count == once { // the usual case, without a call
			s.spans = append(s.spans, span{uint16(s.at), 1, o})
			s.at++
			continue
		}
		s.one(o)
		for o.count == repeated && s.more() {
			s.one(o)
		}
	}
}

func (s *splitter) take(o operand, kind operandKind, words int) {
	if s.at+words > len(s.inst) {
		s.fault = "lacks an operand"
		return
	}
	o.kind = kind
	s.spans = append(s.spans, span{uint16(s.at), uint16(words), o})
	s.at += words
}

func (s *splitter) giveUp() {
	if s.more() {
		s.take(operand{}, kindOpaque, len(s.inst)-s.at)
	}
}

func (s *splitter) one(o operand) {
	word := s.inst[s.at]
	switch o.kind {
	case kindString:
		if n := stringWords(s.inst[s.at:]); n > 0 {
			s.take(o, kindString, n)
		} else {
			s.fault = "has a string without an end"
		}
	case kindNumber:
		s.take(o, kindLiteral, len(s.inst)-s.at)
	case kindExtInst:
		s.take(o, kindLiteral, 1)
		if s.hint != hintIDsOnly {
			s.giveUp()
		}
	case kindSpecOp:
		s.take(o, kindSpecOp, 1)
		inner := shapeOf(Op(word))
		if inner == nil || word > 0xffff || inner.resultAt() != 2 || Op(word) == OpSpecConstantOp {
			s.giveUp()
			return
		}
		s.list(inner.operands[2:], false)
	case kindLiteralID:
		if s.hint != hintNarrow && s.hint != hintWide {
			s.giveUp()
			return
		}
		s.take(o, kindLiteral, int(s.hint))
		s.take(o, kindID, 1)
	case kindIDLiteral:
		s.take(o, kindID, 1)
		s.take(o, kindLiteral, 1)
	case kindIDID:
		s.take(o, kindID, 1)
		s.take(o, kindID, 1)
	case kindEnum:
		s.take(o, kindEnum, 1)
		if !enums[o.enum].parameters {
			return
		}
		for _, e := range o.enum.parts(word) {
			if e == nil {
				s.giveUp()
				return
			}
			s.list(e.operands, o.forward)
		}
	default:
		s.take(o, o.kind, 1)
	}
}
