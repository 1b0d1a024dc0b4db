package load

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa/program"
)

// relocationType is an R_AMDGPU_* number.
type relocationType uint32

const (
	relNone       relocationType = 0
	relAbs32Lo    relocationType = 1
	relAbs32Hi    relocationType = 2
	relAbs64      relocationType = 3
	relRel32      relocationType = 4
	relRel64      relocationType = 5
	relAbs32      relocationType = 6
	relGOTPCRel   relocationType = 7
	relGOTPCRelLo relocationType = 8
	relGOTPCRelHi relocationType = 9
	relRel32Lo    relocationType = 10
	relRel32Hi    relocationType = 11
	relRelative64 relocationType = 13
	relRel16      relocationType = 14
)

const (
	relaSize        = 24
	maxSectionAlign = 1 << 16
)

// image is a code object as it lies in memory at address zero.
type image struct {
	*elfFile
	bytes       []byte
	relocations []program.Relocation
	// starts gives each section's offset in bytes.
	starts []uint64
	tables map[uint32][]symbol
	// got holds the entries made for a relocatable object, which has no linker to make them.
	got map[address]uint64
	// faults lists the places that could not be relocated.
	faults []fault
}

// address is a symbol's value: an offset in the image, or else a plain number.
type address struct {
	value   uint64
	inImage bool
}

type fault struct {
	offset uint64
	err    error
}

func (f *elfFile) relocatable() bool { return elf.Type(f.Type) == elf.ET_REL }

func buildImage(f *elfFile) (*image, error) {
	m := &image{elfFile: f, starts: make([]uint64, len(f.sections)), tables: map[uint32][]symbol{}, got: map[address]uint64{}}
	if err := m.layOut(); err != nil {
		return nil, err
	}
	for i := range f.sections {
		if s := &f.sections[i]; s.is(elf.SHT_RELA) || s.is(elf.SHT_REL) {
			if err := m.relocateAll(uint32(i)); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(m.relocations, func(a, b program.Relocation) int { return cmp.Compare(a.Offset, b.Offset) })
	return m, nil
}

// layOut places sections at their addresses. Those of a relocatable object
// have none, and go code first, so that offsets agree with a disassembler's.
func (m *image) layOut() error {
	var end uint64
	for _, code := range []bool{true, false} {
		for i := range m.sections {
			s := &m.sections[i]
			if !s.has(elf.SHF_ALLOC) || s.has(elf.SHF_EXECINSTR) != code {
				continue
			}
			m.starts[i] = s.Addr
			if m.relocatable() {
				m.starts[i] = alignUp(end, min(max(s.Addralign, 4), maxSectionAlign))
			}
			if m.starts[i] > program.MaxImageBytes || s.Size > program.MaxImageBytes-m.starts[i] {
				return fmt.Errorf("section %q ends past the limit of %d bytes on a program's image", s.name, program.MaxImageBytes)
			}
			end = max(end, m.starts[i]+s.Size)
		}
	}
	m.bytes = make([]byte, alignUp(end, 8))
	for i := range m.sections {
		if s := &m.sections[i]; s.has(elf.SHF_ALLOC) && !s.is(elf.SHT_NOBITS) {
			data, err := m.read(uint32(i))
			if err != nil {
				return err
			}
			copy(m.bytes[m.starts[i]:], data)
		}
	}
	return nil
}

func (m *image) symbolTable(index uint32) ([]symbol, error) {
	symbols, ok := m.tables[index]
	if ok {
		return symbols, nil
	}
	symbols, err := m.symbols(index)
	m.tables[index] = symbols
	return symbols, err
}

func (m *image) loaded(section uint32) bool {
	return section < uint32(len(m.sections)) && m.sections[section].has(elf.SHF_ALLOC)
}

func (m *image) resolve(s symbol) (address, error) {
	switch {
	case s.section == elf.SHN_ABS:
		return address{value: s.value}, nil
	case s.section == elf.SHN_UNDEF && (s.bind == elf.STB_WEAK || s.name == ""):
		return address{}, nil
	case !m.loaded(uint32(s.section)):
		return address{}, fmt.Errorf("symbol %q is not defined here; link the object first", s.name)
	case m.relocatable():
		return address{m.starts[s.section] + s.value, true}, nil
	}
	return address{s.value, true}, nil
}

func (m *image) relocateAll(index uint32) error {
	s := &m.sections[index]
	var base uint64
	switch {
	case m.relocatable() && m.loaded(s.Info):
		base = m.starts[s.Info]
	case m.relocatable() || !s.has(elf.SHF_ALLOC):
		return nil // Debug information, or a record of what the linker has already done.
	}
	entries, err := m.read(index)
	if err != nil {
		return err
	}
	symbols, err := m.symbolTable(s.Link)
	if err != nil {
		return err
	}
	size := relaSize
	if s.is(elf.SHT_REL) {
		size -= 8
	}
	for entry := range slices.Chunk(entries[:len(entries)/size*size], size) {
		at, kind, number := base+le.Uint64(entry), relocationType(le.Uint32(entry[8:])), le.Uint32(entry[12:])
		if have := uint64(len(m.bytes)); at > have || kind.width() > have-at || number >= uint32(len(symbols)) {
			return fmt.Errorf("section %q has a relocation outside the image or the symbol table", s.name)
		}
		addend := m.implicitAddend(at, kind)
		if size == relaSize {
			addend = le.Uint64(entry[16:])
		}
		if err := m.relocate(at, kind, symbols[number], addend); err != nil {
			m.faults = append(m.faults, fault{at, fmt.Errorf("relocation at offset %#x: %w", at, err)})
		}
	}
	return nil
}

func (t relocationType) width() uint64 {
	switch t {
	case relAbs64, relRel64, relRelative64:
		return 8
	case relRel16:
		return 2
	}
	return 4
}

func (m *image) implicitAddend(at uint64, kind relocationType) uint64 {
	switch kind.width() {
	case 8:
		return le.Uint64(m.bytes[at:])
	case 4:
		return uint64(int32(le.Uint32(m.bytes[at:])))
	}
	return 0
}

func (m *image) relocate(at uint64, kind relocationType, s symbol, addend uint64) error {
	target, err := m.resolve(s)
	if err != nil {
		return err
	}
	switch kind {
	case relNone:
		return nil
	case relRelative64:
		m.putAddress(at, address{addend, true})
		return nil
	case relAbs64:
		m.putAddress(at, address{target.value + addend, target.inImage})
		return nil
	case relAbs32, relAbs32Lo, relAbs32Hi:
		if target.inImage {
			return fmt.Errorf("a 32-bit absolute address of %q is not supported; use a PC-relative one", s.name)
		}
		m.put(at, kind, target.value+addend)
		return nil
	case relGOTPCRel, relGOTPCRelLo, relGOTPCRelHi:
		m.put(at, kind, m.gotEntry(target)+addend-at)
		return nil
	case relRel16, relRel32, relRel32Lo, relRel32Hi, relRel64:
		if !target.inImage {
			return fmt.Errorf("the distance to %q, which is outside the image, is not known", s.name)
		}
		m.put(at, kind, target.value+addend-at)
		return nil
	}
	return fmt.Errorf("unknown type %d", kind)
}

func (m *image) put(at uint64, kind relocationType, value uint64) {
	switch kind {
	case relRel64:
		le.PutUint64(m.bytes[at:], value)
	case relAbs32Hi, relRel32Hi, relGOTPCRelHi:
		le.PutUint32(m.bytes[at:], uint32(value>>32))
	case relRel16: // A branch counts words from the next instruction.
		le.PutUint16(m.bytes[at:], uint16((value-4)>>2))
	default:
		le.PutUint32(m.bytes[at:], uint32(value))
	}
}

func (m *image) putAddress(at uint64, a address) {
	le.PutUint64(m.bytes[at:], a.value)
	if a.inImage {
		m.relocations = append(m.relocations, program.Relocation{Offset: uint32(at), Target: int64(a.value), Variable: m.isVariable(at)})
	}
}

// isVariable reports whether an offset lies in data that the program may write. The
// tables that only the loader writes are marked writable too, and have their names.
func (m *image) isVariable(at uint64) bool {
	for i := range m.sections {
		if s := &m.sections[i]; s.has(elf.SHF_ALLOC) && s.has(elf.SHF_WRITE) && at-m.starts[i] < s.Size {
			return !strings.HasPrefix(s.name, ".got") && !strings.HasPrefix(s.name, ".data.rel.ro")
		}
	}
	return false
}

func (m *image) gotEntry(a address) uint64 {
	at, ok := m.got[a]
	if !ok {
		at = uint64(len(m.bytes))
		m.got[a] = at
		m.bytes = le.AppendUint64(m.bytes, 0)
		m.putAddress(at, a)
	}
	return at
}
