package spirv

import "fmt"

// A Builder makes one module at a time. Get one from [NewBuilder]. It is a
// handle: copies write to the same module. A module is not safe for concurrent
// use, but separate ones are independent.
//
// Each instruction has a method named after its opcode. Optional operands are
// variadic. The methods report no errors; [Builder.Finish] returns them all.
//
// The opcode decides where an instruction lands:
//
//   - Types, constants, OpUndef and global variables go to the declarations,
//     whenever they are emitted.
//   - A variable of storage class Function goes to the top of the open
//     function's first block.
//   - Function opens a function and FunctionEnd closes it. They nest: an inner
//     function suspends the outer one, and comes out before it.
//   - OpLine, OpNoLine and OpExtInst go to the open function, or to the
//     declarations when there is none.
//   - A later MemoryModel replaces an earlier one.
//
// Asking again for a type or constant gives the same ID. Arrays, structures and
// specialization constants are always new, since decorations tell them apart.
type Builder struct {
	m    *module
	into uint32 // the result ID that Into chose, or 0
}

// module is the state behind a Builder. Every slice keeps its storage over Reset.
type module struct {
	version  Version
	sections [sectionCount][]uint32
	defs     []def      // by ID
	open     []function // innermost last
	current  *function  // the last of those, or nil
	table    table
	scratch  []uint32
	errs     []error
	glsl     uint32
	small    smallConstants
	aliased  bool // some reserved ID stands for an earlier declaration
	splitter splitter
	features features
	linkage  linkage
}

// A def is what is known of an ID.
type def struct {
	op    Op // OpNop while it is only reserved
	flags defFlags
	hint  hint
	typ   uint32 // its result type; for an alias, the ID that it stands for
	at    uint32 // offset of a declaration; one more than that of a closed function
}

type defFlags uint8

const (
	isDeclaration defFlags = 1 << iota
	isAlias
	isMarked // for a walk in Finish
	holds8   // the type is or contains an 8-bit number
	holds16
	holdsFlat // the type is or contains an integer or a 64-bit float
)

type function struct {
	section      section
	body, locals []uint32
	top          int // offset in body after the first label, or 0
}

// NewBuilder returns a builder for a module of the given version.
func NewBuilder(version Version) *Builder {
	b := &Builder{m: new(module)}
	b.Reset(version)
	return b
}

// Reset starts a new module in the storage of the last. Building allocates
// nothing once that has grown to fit.
func (b Builder) Reset(version Version) {
	m := b.m
	m.version = version
	for i := range m.sections {
		m.sections[i] = m.sections[i][:0]
	}
	m.defs = append(m.defs[:0], def{})
	m.open, m.errs, m.glsl, m.aliased = m.open[:0], nil, 0, false
	m.current, m.small = nil, smallConstants{}
	m.table.reset()
	m.features.reset()
	if version < Version10 || version > latestVersion || version&0xff != 0 {
		m.fail("unknown version %#x; the grammar goes from 1.0 to %v", uint32(version), latestVersion)
	}
}

// NewValue reserves an ID, which can be used at once and defined through [Builder.Into].
func (b Builder) NewValue() Value { return Value(b.m.reserve()) }

// NewType is [Builder.NewValue] for a type.
func (b Builder) NewType() Type { return Type(b.m.reserve()) }

// NewLabel is [Builder.NewValue] for a block, which b.Into(label).Label() starts.
func (b Builder) NewLabel() Label { return Label(b.m.reserve()) }

// NewFunc is [Builder.NewValue] for a function.
func (b Builder) NewFunc() Func { return Func(b.m.reserve()) }

// Into returns a builder whose next instruction defines a reserved ID, as in
// b.Into(sum).IAdd(t, x, y). Calls on b itself, such as those that make the
// operands, are unaffected.
//
// A pointer type defined this way is never shared, so it can take an
// ArrayStride of its own. When any other type or constant has been declared
// already, the emitter returns the earlier ID, and the reserved one stands for it.
func (b Builder) Into(id Ref) Builder {
	w := refWord(id)
	if w == 0 || uint(w) >= uint(len(b.m.defs)) {
		b.m.fail("Into(%%%d): this module has not reserved that ID", w)
		w = 0
	}
	return Builder{b.m, w}
}

func (m *module) reserve() uint32 {
	m.defs = append(m.defs, def{})
	return uint32(len(m.defs) - 1)
}

// maxErrors keeps a mistake in a loop from burying the message.
const maxErrors = 10

func (m *module) fail(format string, args ...any) {
	if len(m.errs) < maxErrors {
		m.errs = append(m.errs, fmt.Errorf("spirv: "+format, args...))
	}
}

// def accepts any ID, since callers may pass anything.
func (m *module) def(id uint32) def {
	if uint(id) >= uint(len(m.defs)) {
		return def{}
	}
	if d := m.defs[id]; d.flags&isAlias == 0 {
		return d
	}
	return m.defs[m.defs[id].typ]
}

// declaration returns the instruction that declares id if it has the given opcode, or nil.
func (m *module) declaration(id uint32, op Op) []uint32 {
	d := m.def(id)
	if d.op != op || d.flags&isDeclaration == 0 {
		return nil
	}
	inst := m.sections[sectionDeclarations][d.at:]
	return inst[:inst[0]>>16]
}

// split returns the operands of an instruction of this module. If it is
// malformed, they stop at the fault, and Check reports it.
func (m *module) split(inst []uint32) []span {
	d := m.def(hintFrom(inst))
	spans, _ := m.splitter.split(inst, shapeOf(opOf(inst)), max(d.hint, m.def(d.typ).hint))
	return spans
}
