package load

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// Module is a code object as a runtime loads it: one image, which its kernels and variables share.
type Module struct {
	Image       []byte
	Relocations []program.Relocation
	// Kernels have no Source.
	Kernels []Entry
	// Symbols holds the variables and the functions.
	Symbols map[string]Symbol
}

// Symbol is a named part of an image.
type Symbol struct {
	Offset, Size uint32
	Function     bool
}

// unbounded stands for the length of an image in memory, which a runtime is not told.
const unbounded = 1 << 56

// Targets names the processors for which r has code. It starts with a code object or an offload bundle, of
// which only the header is read. Of the options, only Zstd counts.
func Targets(r io.ReaderAt, o Options) (targets []string, err error) {
	packed, err := packedObjects(r, o, false)
	for _, p := range packed {
		targets = append(targets, p.target)
	}
	return targets, err
}

// OpenModule loads the code object for one of the [Targets], or for the first if target is empty.
// It reads nothing of the others, unless they are compressed together.
func OpenModule(r io.ReaderAt, target string, o Options) (*Module, error) {
	packed, err := packedObjects(r, o, true)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(packed, func(p packedObject) bool { return target == "" || p.target == target })
	if i < 0 {
		return nil, fmt.Errorf("%w: it has no code object for %q", ErrNotProgram, target)
	}
	f, err := parseELF(packed[i].content)
	if err != nil {
		return nil, err
	}
	arch, err := isa.ParseArch(f.target())
	if err != nil {
		return nil, err
	}
	object, err := openObject(f, arch)
	if err != nil {
		return nil, err
	}
	m := &Module{Image: object.bytes, Relocations: object.relocations, Symbols: map[string]Symbol{}}
	l := loader{yield: func(e Entry) bool {
		m.Kernels = append(m.Kernels, e)
		return true
	}}
	l.kernels(Entry{Target: f.target()}, object)
	for _, s := range slices.Concat(object.functions, object.variables) {
		m.Symbols[s.name] = Symbol{uint32(s.value), uint32(min(s.size, uint64(len(m.Image))-s.value)), s.kind != elf.STT_OBJECT}
	}
	return m, nil
}

type packedObject struct {
	target  string
	content *io.SectionReader
}

// packedObjects lists the code objects at the start of r. Unless whole is set, their contents may be cut short.
func packedObjects(from io.ReaderAt, o Options, whole bool) (all []packedObject, err error) {
	r := io.NewSectionReader(from, 0, unbounded)
	if sized, ok := from.(interface{ Size() int64 }); ok {
		r = io.NewSectionReader(from, 0, sized.Size())
	}
	head, err := readRange(r, "the image", 0, uint64(len(bundleMagic)))
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(head, []byte(elfMagic)):
		f, err := parseELF(r)
		if err != nil {
			return nil, err
		}
		if elf.Machine(f.Machine) != elf.EM_AMDGPU {
			return nil, fmt.Errorf("%w: it is an ELF file for %v", ErrNotProgram, elf.Machine(f.Machine))
		}
		return []packedObject{{f.target(), r}}, nil
	case bytes.HasPrefix(head, []byte(compressedMagic)):
		if r, err = (&loader{Options: o}).unpack(r, whole); err != nil {
			return nil, err
		}
	case !isBundle(head):
		return nil, fmt.Errorf("%w: it is neither a code object nor an offload bundle", ErrNotProgram)
	}
	_, err = bundleEntries(r, func(id string, content *io.SectionReader) {
		if i := strings.Index(id, "-gfx"); i >= 0 && strings.Contains(id, "-amdgcn-") && content.Size() > 0 {
			all = append(all, packedObject{id[i+1:], content})
		}
	})
	return all, err
}

// unpack decompresses a bundle, or only as much as its header can take.
func (l *loader) unpack(r *io.SectionReader, whole bool) (*io.SectionReader, error) {
	const roomForHeader = 16 << 10
	c, err := readCompressed(r)
	if err != nil {
		return nil, err
	}
	var plain []byte
	if whole {
		plain, err = l.decompressAll(c)
	} else {
		plain, err = l.decompress(c.method, c.stream, int64(min(c.plainSize, roomForHeader)))
	}
	if err == nil && !bytes.HasPrefix(plain, []byte(bundleMagic)) {
		err = errors.New("a compressed bundle holds no bundle")
	}
	return io.NewSectionReader(bytes.NewReader(plain), 0, int64(c.plainSize)), err
}
