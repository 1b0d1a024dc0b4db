package spirv

import "strings"

// Incoming is one value of an OpPhi and the block that it comes from.
type Incoming struct {
	Value  Value
	Parent Label
}

// Case is one target of an OpSwitch. The literal takes the selector's width.
type Case struct {
	Literal uint64
	Target  Label
}

// Member is one member of a structure type.
type Member struct {
	Struct Type
	Index  uint32
}

func (*module) appendIncoming(w []uint32, in Incoming) []uint32 {
	return append(w, uint32(in.Value), uint32(in.Parent))
}

func (*module) appendMember(w []uint32, member Member) []uint32 {
	return append(w, uint32(member.Struct), member.Index)
}

// appendCase finds the selector in w[0].
func (m *module) appendCase(w []uint32, c Case) []uint32 {
	typ := m.def(w[0]).typ
	if m.def(typ).op != OpTypeInt {
		m.fail("the selector %%%d of OpSwitch must be defined first, and be an integer", w[0])
		return w
	}
	return append(m.appendLiteral(w, typ, c.Literal), uint32(c.Target))
}

// appendNumber finds the result type in w[0].
func (m *module) appendNumber(w []uint32, bits uint64) []uint32 {
	return m.appendLiteral(w, w[0], bits)
}

// appendLiteral takes bits that are extended with zeros or with the sign, and
// extends them as the type requires.
func (m *module) appendLiteral(w []uint32, typ uint32, bits uint64) []uint32 {
	inst := m.declaration(typ, OpTypeInt)
	signed := inst != nil && inst[3] != 0
	if inst == nil {
		inst = m.declaration(typ, OpTypeFloat)
	}
	if inst == nil || inst[2] == 0 || inst[2] > 64 {
		m.fail("the literal %#x needs an integer or float type of at most 64 bits, and %%%d is not one", bits, typ)
		return append(w, 0)
	}
	width := inst[2]
	zeroExtended := bits << (64 - width) >> (64 - width)
	signExtended := uint64(int64(bits) << (64 - width) >> (64 - width))
	if bits != zeroExtended && bits != signExtended {
		m.fail("the literal %#x does not fit the %d bits of type %%%d", bits, width, typ)
	}
	if bits = zeroExtended; signed {
		bits = signExtended
	}
	if width > 32 {
		return append(w, uint32(bits), uint32(bits>>32))
	}
	return append(w, uint32(bits))
}

func (m *module) appendString(w []uint32, s string) []uint32 {
	if i := strings.IndexByte(s, 0); i >= 0 {
		m.fail("the string that starts %q holds a zero byte, which would end it", strings.Clone(s[:min(i, 40)]))
		s = s[:i]
	}
	for ; len(s) >= 4; s = s[4:] {
		w = append(w, uint32(s[0])|uint32(s[1])<<8|uint32(s[2])<<16|uint32(s[3])<<24)
	}
	var last uint32
	for i := range len(s) {
		last |= uint32(s[i]) << (8 * i)
	}
	return append(w, last)
}

// appendMask writes the parameters in the order of their bits.
func appendMask(w []uint32, kind enumKind, mask uint32, slots []uint32) []uint32 {
	w = append(w, mask)
	for _, e := range kind.parts(mask) {
		if e != nil {
			w = append(w, slots[e.slot:][:len(e.operands)]...)
		}
	}
	return w
}

func (m *module) appendEnumerant(w []uint32, kind enumKind, value uint32, words []uint32, texts []string, list []uint32) []uint32 {
	w = append(w, value)
	for _, o := range kind.find(value).operands {
		switch {
		case o.count == repeated:
			w = append(w, list...)
		case o.kind == kindString:
			w, texts = m.appendString(w, texts[0]), texts[1:]
		default:
			w, words = append(w, words[0]), words[1:]
		}
	}
	return w
}

func appendSpecOperands(w []uint32, operands []Value, literals []uint32) []uint32 {
	for _, v := range operands {
		w = append(w, uint32(v))
	}
	return append(w, literals...)
}

func (m *module) appendOmissible(w []uint32, op Op, id uint32, followed bool) []uint32 {
	if id != 0 {
		return append(w, id)
	}
	if followed {
		m.fail("%v leaves out an optional operand but has a later one", op)
		return append(w, 0)
	}
	return w
}

func (m *module) atMost(op Op, limit, n int) {
	if n > limit {
		m.fail("%v takes at most %d optional operands, not %d", op, limit, n)
	}
}
