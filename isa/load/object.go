package load

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

const (
	descriptorSuffix = ".kd"
	metadataNote     = 32
	// kernelSymbol is STT_AMDGPU_HSA_KERNEL: a function that starts with an amd_kernel_code_t.
	kernelSymbol = elf.STT_LOOS
)

// object is a loaded code object.
type object struct {
	*image
	arch isa.Arch
	// descriptors and functions hold symbols whose values are offsets in the image, in that order.
	descriptors, functions []symbol
	variables              []symbol
	metadata               map[string]program.Kernel
}

// codeObject emits the kernels of a code object. One that stands alone and has
// none, as llvm-mc makes from bare instructions, is read like raw code.
func (l *loader) codeObject(r *io.SectionReader, bundled bool) error {
	source, err := readRange(r, "the code object", 0, uint64(r.Size()))
	if err != nil {
		return err
	}
	f, err := parseELF(inMemory(source))
	if err != nil {
		return err
	}
	if elf.Machine(f.Machine) != elf.EM_AMDGPU {
		return fmt.Errorf("%w: it is an ELF file for %v", ErrNotProgram, elf.Machine(f.Machine))
	}
	if is, err := l.ps5Sections(f); is {
		return err
	}
	e := Entry{Target: f.target(), Source: source}
	arch, archErr := isa.ParseArch(e.Target)
	if archErr != nil && f.Flags&0xff == 0 && l.Arch != 0 {
		arch, archErr, e.Target = l.Arch, nil, l.Arch.String()
	}
	if l.Arch != 0 && arch != l.Arch {
		l.emit(Entry{Target: e.Target, Err: ErrNotPicked})
		return nil
	}
	o, err := openObject(f, arch)
	switch {
	// The oldest versions name their processor in a note.
	case f.Flags&0xff == 0 && err != nil:
		return err
	case archErr != nil:
		l.unsupportedObject(e, o, archErr)
	case err != nil:
		return err
	case len(o.descriptors) > 0:
		l.kernels(e, o)
	case !bundled:
		return l.bareCode(e, o)
	}
	return nil
}

// unsupportedObject emits an error for each kernel, or one if they cannot be listed.
func (l *loader) unsupportedObject(e Entry, o *object, err error) {
	e.Err = err
	if o == nil || len(o.descriptors) == 0 {
		l.emit(e)
		return
	}
	for _, d := range o.descriptors {
		e.Name = strings.TrimSuffix(d.name, descriptorSuffix)
		l.emit(e)
	}
}

func openObject(f *elfFile, arch isa.Arch) (*object, error) {
	if v := f.version(); v != 0 && (v < 4 || v > 6) {
		return nil, fmt.Errorf("code object version %d is not supported; build with -mcode-object-version=4, 5 or 6", v)
	}
	m, err := buildImage(f)
	if err != nil {
		return nil, err
	}
	o := &object{image: m, arch: arch, metadata: map[string]program.Kernel{}}
	if err := o.findSymbols(); err != nil {
		return nil, err
	}
	notes, err := f.notes("AMDGPU", metadataNote) // A linker keeps one from each of its inputs.
	for _, note := range notes {
		if err := parseMetadata(note, o.metadata); err != nil {
			return nil, fmt.Errorf("damaged metadata: %w", err)
		}
	}
	return o, err
}

func (o *object) findSymbols() error {
	index := slices.IndexFunc(o.sections, func(s section) bool { return s.is(elf.SHT_SYMTAB) })
	if index < 0 {
		index = slices.IndexFunc(o.sections, func(s section) bool { return s.is(elf.SHT_DYNSYM) })
	}
	if index < 0 {
		return nil
	}
	symbols, err := o.symbolTable(uint32(index))
	for _, s := range symbols {
		a, err := o.resolve(s)
		if s.value = a.value; err != nil || !a.inImage || s.value >= uint64(len(o.bytes)) {
			continue
		}
		switch {
		case s.kind == elf.STT_FUNC || s.kind == kernelSymbol:
			o.functions = append(o.functions, s)
		case s.kind == elf.STT_OBJECT && strings.HasSuffix(s.name, descriptorSuffix):
			o.descriptors = append(o.descriptors, s)
		case s.kind == elf.STT_OBJECT:
			o.variables = append(o.variables, s)
		}
	}
	byValue := func(a, b symbol) int { return cmp.Compare(a.value, b.value) }
	slices.SortStableFunc(o.descriptors, byValue)
	slices.SortStableFunc(o.functions, byValue)
	return err
}

func (l *loader) kernels(e Entry, o *object) {
	programs := make([]*program.Program, len(o.descriptors))
	errs := make([]error, len(o.descriptors))
	entries := map[uint32]bool{}
	for i, d := range o.descriptors {
		if programs[i], errs[i] = o.kernel(d); errs[i] == nil {
			entries[programs[i].Entry] = true
		}
	}
	functions := o.functionsBut(entries)
	own, shared := o.faultsByKernel(entries)
	for i, p := range programs {
		e.Name, e.Program, e.Err = strings.TrimSuffix(o.descriptors[i].name, descriptorSuffix), nil, errs[i]
		if e.Err == nil {
			e.Err = cmp.Or(own[p.Entry], shared)
		}
		if e.Err == nil {
			e.Program, p.Functions = p, functions
		}
		l.emit(e)
	}
}

func (o *object) functionsBut(entries map[uint32]bool) []uint32 {
	var offsets []uint32
	for _, f := range o.functions {
		if !entries[uint32(f.value)] {
			offsets = append(offsets, uint32(f.value))
		}
	}
	return slices.Compact(offsets)
}

// functionIndex finds the function that starts at an offset, or else the first after it.
func (o *object) functionIndex(offset uint64) (int, bool) {
	return slices.BinarySearchFunc(o.functions, offset, func(f symbol, at uint64) int { return cmp.Compare(f.value, at) })
}

// functionAt gives the function whose code holds an offset.
func (o *object) functionAt(offset uint64) (symbol, bool) {
	i, exact := o.functionIndex(offset)
	if exact {
		return o.functions[i], true
	}
	if i > 0 && offset-o.functions[i-1].value < o.functions[i-1].size {
		return o.functions[i-1], true
	}
	return symbol{}, false
}

// faultsByKernel charges a failed relocation to the kernel that holds it. One
// in data or in a function could be reached from any kernel.
func (o *object) faultsByKernel(entries map[uint32]bool) (own map[uint32]error, shared error) {
	own = map[uint32]error{}
	for _, f := range o.faults {
		if in, ok := o.functionAt(f.offset); ok && entries[uint32(in.value)] {
			own[uint32(in.value)] = cmp.Or(own[uint32(in.value)], f.err)
		} else {
			shared = cmp.Or(shared, f.err)
		}
	}
	return own, shared
}

// codeBytes gives the size of the function at an entry point, or zero.
func (o *object) codeBytes(entry uint64) uint32 {
	if f, ok := o.functionAt(entry); ok && f.value == entry && f.size <= uint64(len(o.bytes))-entry {
		return uint32(f.size)
	}
	return 0
}

// bareCode emits each global function of an object without kernels, or else its first code section.
func (l *loader) bareCode(e Entry, o *object) error {
	if len(o.faults) > 0 {
		return o.faults[0].err
	}
	starts := slices.DeleteFunc(slices.Clone(o.functions), func(f symbol) bool { return f.bind == elf.STB_LOCAL })
	if len(starts) == 0 {
		i := slices.IndexFunc(o.sections, func(s section) bool {
			return s.has(elf.SHF_ALLOC) && s.has(elf.SHF_EXECINSTR) && s.Size > 0
		})
		if i < 0 {
			return errors.New("the code object has no code")
		}
		starts = []symbol{{name: l.name, value: o.starts[i], size: o.sections[i].Size}}
	}
	states, err := o.driverStates(starts)
	if err != nil {
		return err
	}
	contexts, functions := l.contextFiles(), o.functionsBut(nil)
	for i, f := range starts {
		e.Name = f.name
		l.underContexts(e, program.Program{
			Name: f.name, Image: o.bytes, Entry: uint32(f.value), CodeBytes: uint32(min(f.size, uint64(len(o.bytes))-f.value)),
			Relocations: o.relocations, Functions: functions,
		}, o.arch, &states[i], contexts)
	}
	return nil
}
