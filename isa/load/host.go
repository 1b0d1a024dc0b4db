package load

import (
	"debug/pe"
	"fmt"
	"io"
	"strings"
)

var errNoFatBinary = fmt.Errorf("%w: it is a host program without a HIP fat binary", ErrNotProgram)

func (l *loader) hostELF(r *io.SectionReader) error {
	f, err := parseELF(r)
	if err != nil {
		return err
	}
	for _, s := range f.sections {
		if s.name == ".hip_fatbin" {
			return l.fatBinary(r, s.Off, s.Size)
		}
	}
	return l.bundledSections(f)
}

// bundledSections reads a bundle whose host entry is an object: the bundler gives each other entry a section of it.
func (l *loader) bundledSections(f *elfFile) error {
	missing := errNoFatBinary
	for _, s := range f.sections {
		id, ok := strings.CutPrefix(s.name, bundleMagic)
		if !ok {
			continue
		}
		content, err := subrange(f.r, fmt.Sprintf("bundle entry %q", id), s.Off, s.Size)
		if err != nil {
			return err
		}
		if s.Size > f.unread {
			return errOverlap
		}
		f.unread, missing = f.unread-s.Size, nil
		l.bundleEntry(id, content)
	}
	return missing
}

func isPE(r io.ReaderAt, head []byte) bool {
	if len(head) < 64 || string(head[:2]) != "MZ" {
		return false
	}
	var signature [4]byte
	_, err := r.ReadAt(signature[:], int64(le.Uint32(head[60:])))
	return err == nil && string(signature[:]) == "PE\x00\x00"
}

func (l *loader) hostPE(r *io.SectionReader) error {
	f, err := pe.NewFile(r)
	if err != nil {
		return fmt.Errorf("a damaged PE file: %w", err)
	}
	for _, s := range f.Sections {
		if strings.HasPrefix(s.Name, ".hip_fat") { // Images cut names to eight characters.
			return l.fatBinary(r, uint64(s.Offset), uint64(min(s.Size, s.VirtualSize)))
		}
	}
	return errNoFatBinary
}

func (l *loader) fatBinary(r *io.SectionReader, offset, size uint64) error {
	fat, err := subrange(r, "the fat binary", offset, size)
	if err != nil {
		return err
	}
	return l.bundles(fat, false)
}
