package isa

import "math/bits"

// The types of the generated tables. All of them are static data.

// archSet has bit n set for Arch n.
type archSet uint64

func (s archSet) has(a Arch) bool { return s>>a&1 != 0 }

type opInfo struct {
	mnemonic       string
	family         Family
	archs          archSet
	firstForm, end uint16 // its range of forms
}

type opName struct {
	mnemonic string
	op       Op
}

// A prefixIndex maps the top bits of an instruction to a list of candidates.
type prefixIndex [1 << (32 - prefixShift)]uint16

// A candidate is a layout that an instruction may have. The first that matches is the one.
type candidate struct {
	mask, match uint64
	layout      uint16
	opcodes     uint16 // which of opcodeTables maps its opcodes to forms
}

// A layout is the bit fields of an encoding on some architectures.
type layout struct {
	encoding             Encoding
	size                 uint8  // without a literal or NSA dwords
	third, thirdReserved uint32 // the defaults and the reserved bits of a third dword
	reserved             uint64 // unless an operand of the form takes them
	sources              [noSlot + 1]sourceBits
	fields               [numFields]field
}

// sourceBits are the modifier bits of the source in one slot.
type sourceBits struct{ neg, abs, sext uint64 }

// noSlot is the slot of an operand that has no modifier bits.
const noSlot = 3

type fieldID uint8

// A field is up to two runs of bits, which a rotation each brings into place.
// One with no bits is the constant xor, and the zero field is absent.
type field struct {
	loMask, hiMask uint32
	sign           uint32 // the value's sign bit, if it is signed
	xor            uint16
	loRot, hiRot   uint8 // the top bit of loRot says that the field is in the third dword
}

// A word is the fixed part of an instruction: its first two dwords, and its third.
type word [2]uint64

func (f *field) half() uint8 { return f.loRot >> 7 }

func (f *field) in(w *word) uint32 { return f.get(w[f.half()]) }

func (f *field) get(half uint64) uint32 {
	lo := uint32(bits.RotateLeft64(half, -int(f.loRot))) & f.loMask
	hi := uint32(bits.RotateLeft64(half, -int(f.hiRot))) & f.hiMask
	return (lo | hi) ^ uint32(f.xor)
}

// extend sign-extends the value of a signed field.
func (f *field) extend(value uint32) uint32 { return (value ^ f.sign) - f.sign }

// place returns the bits that stand for a value, less any that do not fit.
func (f *field) place(value uint32) uint64 {
	value ^= uint32(f.xor)
	return bits.RotateLeft64(uint64(value&f.loMask), int(f.loRot)) | bits.RotateLeft64(uint64(value&f.hiMask), int(f.hiRot))
}

func (f *field) mask() uint64 { return f.place(^uint32(f.xor)) }

func (f *field) set(w *word, value uint32) { w[f.half()] = w[f.half()]&^f.mask() | f.place(value) }

func (l *layout) isDual() bool { return l.encoding == VOPD || l.encoding == vopdY }

func (l *layout) has(id fieldID) bool { return l.fields[id].loMask != 0 || l.fields[id].xor != 0 }

// A form is an operation in one layout.
type form struct {
	word        uint64 // with the opcode, and without operands
	operandBits uint64 // modifier fields do not exist where they overlap these
	archs       archSet
	op          Op
	shape       uint16
	layout      uint16
	spelling    uint16 // 0 if the operation has its oldest mnemonic
}

func (f *form) mnemonic() string {
	if f.spelling == 0 {
		return opInfos[f.op].mnemonic
	}
	return spellings[f.spelling]
}

// A shape is what forms can share: their operands and modifiers.
type shape struct {
	suffix    string
	modifiers Modifiers
	flags     Allowed // of all operands together
	addresses *addresses
	operands  []operandSpec // in the order of the text
}

// addresses describes the address of an image operation. Only ray intersection has runs.
type addresses struct {
	counts        addressCounts
	runs, runsA16 addressRuns
}

// addressRuns has the number of consecutive registers that start at each of an instruction's places.
type addressRuns [5]uint8

// addressCounts gives an image operation's address registers for each Dim, without
// and then with A16. It has 0 for a Dim that the operation cannot have.
type addressCounts [2 * numDims]uint8

const numDims = Dim2DMSAAArray + 1

type operandSpec struct {
	role   Role
	field  fieldID
	typ    Type
	width  uint8 // in wave64, and before modifiers that change it
	slot   uint8
	syntax syntax
	flags  Allowed
}

// Flags of an operandSpec beside the exported ones.
const (
	hidden   = AllowAcc << (iota + 1) // not in the text
	needsGLC                          // what an atomic returns
	onlyAcc                           // always in accumulation registers
	doubled                           // twice as wide in a wave of 32
)

// syntax says how a word of the text is printed. All but syntaxOperand stand
// for fields of Inst outside Args.
type syntax uint8

const (
	syntaxOperand syntax = iota
	syntaxDecimal
	syntaxHex
	syntaxAttr
	syntaxParam
	syntaxHwreg
	syntaxSendmsg
	syntaxWaitcnt
	syntaxGprIdx
)

// firstVGPR is the operand code of v0. A codeSet has the meanings of the codes below it.
const firstVGPR = 256

type codeSet [firstVGPR]struct {
	kind  Kind
	reg   Reg
	value uint32
}

type inlineFloat struct {
	f16          uint16
	f32          uint32
	f64          uint64
	text, text64 string
}

// A symbol is the assembler's name for a field's value. Tables are sorted by value.
type symbol struct {
	value uint16
	archs archSet
	text  string
}

// findForm returns the form of an operation in an encoding, or nil.
func findForm(arch Arch, op Op, encoding Encoding) *form {
	all := op.forms()
	for i := range all {
		if f := &all[i]; f.archs.has(arch) && layouts[f.layout].encoding == encoding {
			return f
		}
	}
	return nil
}

// spec returns the operand with a role, or nil.
func (s *shape) spec(role Role) *operandSpec {
	for i := range s.operands {
		if o := &s.operands[i]; o.syntax == syntaxOperand && o.role == role {
			return o
		}
	}
	return nil
}
