package load

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

const (
	elfMagic     = "\x7fELF"
	maxNameBytes = 64 << 10
)

// elfFile reads sections and symbols itself, because debug/elf does not bound
// its memory on damaged files and cannot say where a file is cut off.
type elfFile struct {
	elf.Header64
	r        *io.SectionReader
	sections []section
	// unread is what may still be read; it stops sections that overlap from multiplying the work.
	unread uint64
}

type section struct {
	elf.Section64
	name string
	// notes is the content of a section of notes, once it has been read.
	notes []byte
}

func (s *section) is(t elf.SectionType) bool  { return elf.SectionType(s.Type) == t }
func (s *section) has(f elf.SectionFlag) bool { return elf.SectionFlag(s.Flags)&f != 0 }

type symbol struct {
	name        string
	kind        elf.SymType
	bind        elf.SymBind
	section     elf.SectionIndex
	value, size uint64
}

// elfFile reads a code object, or a host program with a fat binary.
func (l *loader) elfFile(r *io.SectionReader, head []byte) error {
	if len(head) >= 20 && elf.Machine(le.Uint16(head[18:])) != elf.EM_AMDGPU {
		return l.hostELF(r)
	}
	return l.codeObject(r, false)
}

func parseELF(r *io.SectionReader) (*elfFile, error) {
	f := &elfFile{r: r, unread: 2 * uint64(r.Size())}
	header, err := readRange(r, "the ELF header", 0, 64)
	if err != nil {
		return nil, err
	}
	if isBitcode(header) {
		return nil, errBitcode
	}
	if _, err := binary.Decode(header, le, &f.Header64); err != nil || !bytes.HasPrefix(header, []byte(elfMagic)) ||
		elf.Class(f.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Data(f.Ident[elf.EI_DATA]) != elf.ELFDATA2LSB {
		return nil, fmt.Errorf("%w: it is no little-endian 64-bit ELF file", ErrNotProgram)
	}
	if f.Shnum == 0 || f.Shentsize != 64 || f.Shstrndx >= f.Shnum {
		return nil, fmt.Errorf("the ELF section table is stripped or damaged (%d entries of %d bytes)", f.Shnum, f.Shentsize)
	}
	table, err := readRange(r, "the ELF section table", f.Shoff, 64*uint64(f.Shnum))
	if err != nil {
		return nil, err
	}
	f.sections = make([]section, f.Shnum)
	for i := range f.sections {
		if _, err := binary.Decode(table[64*i:], le, &f.sections[i].Section64); err != nil {
			return nil, err
		}
	}
	names, err := f.stringTable(uint32(f.Shstrndx))
	for i := range f.sections {
		f.sections[i].name = names.at(f.sections[i].Name)
	}
	return f, err
}

func (f *elfFile) read(index uint32) ([]byte, error) {
	if index >= uint32(len(f.sections)) {
		return nil, fmt.Errorf("ELF section %d does not exist", index)
	}
	s := &f.sections[index]
	data, err := readRange(f.r, fmt.Sprintf("ELF section %d", index), s.Off, s.Size)
	if err != nil {
		return nil, err
	}
	if s.Size > f.unread {
		return nil, fmt.Errorf("ELF section %d overlaps others", index)
	}
	f.unread -= s.Size
	return data, nil
}

type stringTable string

func (f *elfFile) stringTable(index uint32) (stringTable, error) {
	data, err := f.read(index)
	return stringTable(data), err
}

func (t stringTable) at(offset uint32) string {
	rest := string(t[min(uint64(offset), uint64(len(t))):])
	name, _, _ := strings.Cut(rest[:min(len(rest), maxNameBytes)], "\x00")
	return name
}

func (f *elfFile) symbols(index uint32) ([]symbol, error) {
	data, err := f.read(index)
	if err != nil {
		return nil, err
	}
	names, err := f.stringTable(f.sections[index].Link)
	symbols := make([]symbol, len(data)/elf.Sym64Size)
	for i := range symbols {
		s := data[i*elf.Sym64Size:]
		symbols[i] = symbol{
			name: names.at(le.Uint32(s)), kind: elf.ST_TYPE(s[4]), bind: elf.ST_BIND(s[4]),
			section: elf.SectionIndex(le.Uint16(s[6:])), value: le.Uint64(s[8:]), size: le.Uint64(s[16:]),
		}
	}
	return symbols, err
}

// notes gives the contents of the notes of an owner and type.
func (f *elfFile) notes(owner string, kind uint32) ([][]byte, error) {
	var notes [][]byte
	for i := range f.sections {
		if !f.sections[i].is(elf.SHT_NOTE) {
			continue
		}
		if s := &f.sections[i]; s.notes == nil {
			var err error
			if s.notes, err = f.read(uint32(i)); err != nil {
				return nil, err
			}
		}
		for data := f.sections[i].notes; len(data) >= 12; {
			nameSize, size := uint64(le.Uint32(data)), uint64(le.Uint32(data[4:]))
			start := 12 + alignUp(nameSize, 4)
			if start+size > uint64(len(data)) {
				return nil, fmt.Errorf("a note runs past the end of ELF section %d", i)
			}
			if le.Uint32(data[8:]) == kind && string(data[12:12+nameSize]) == owner+"\x00" {
				notes = append(notes, data[start:start+size])
			}
			data = data[min(alignUp(start+size, 4), uint64(len(data))):]
		}
	}
	return notes, nil
}

func alignUp(n, align uint64) uint64 { return (n + align - 1) / align * align }
