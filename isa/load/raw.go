package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wavelift/wavelift/internal/storefile"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// raw reads code that carries no description of itself.
func (l *loader) raw(r *io.SectionReader) error {
	if is, err := l.ps4(r); is || err != nil {
		return err
	}
	header, err := l.headerBeside()
	if err != nil {
		return err
	}
	contexts := l.contextFiles()
	if len(contexts) == 0 && header == nil && (l.Arch == 0 || l.NeedContext) {
		return fmt.Errorf("%w: it is no code object, offload bundle or console shader, and raw code needs a context (%s.json) or an architecture",
			ErrNotProgram, l.name)
	}
	code, err := readRange(r, "the code", 0, uint64(r.Size()))
	if err != nil {
		return err
	}
	if colouredXXD.Match(code[:min(len(code), 64)]) {
		return fmt.Errorf("%w: it is a dump in colour; dump again with xxd -R never", ErrNotProgram)
	}
	if text, ok := asText(code); ok {
		if code, err = parseHex(text); err != nil {
			return fmt.Errorf("%w: it is text, but no hex dump: %w", ErrNotProgram, err)
		}
		if is, err := l.ps4(inMemory(code)); is || err != nil {
			return err
		}
	}
	if header != nil {
		return l.ps5(header, code)
	}
	if len(code) < 4 {
		return fmt.Errorf("truncated: an instruction takes 4 bytes, and the code has %d", len(code))
	}
	l.underContexts(Entry{Name: l.name, Source: code}, program.Program{Name: l.name, Image: code}, l.Arch, &driverState{}, contexts)
	return nil
}

// headerBeside gives the PS5 header NAME.header, if there is one. In a search among files, only NAME.bin has it.
func (l *loader) headerBeside() ([]byte, error) {
	if l.path == "" || l.NeedContext && filepath.Ext(l.path) != ".bin" {
		return nil, nil
	}
	header, err := readBeside(l.path, headerExtension, ps5Format)
	if !isPS5Header(header) {
		header = nil
	}
	return header, err
}

func (l *loader) contextFiles() []string {
	if l.Contexts != nil || l.path == "" {
		return l.Contexts
	}
	dir := filepath.Dir(l.path)
	files, _ := os.ReadDir(dir) // Without the listing, the message asks for the context.
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Name()
	}
	contexts := storefile.Contexts(filepath.Base(l.path), names)
	for i, name := range contexts {
		contexts[i] = filepath.Join(dir, name)
	}
	return contexts
}

// underContexts emits a program once for each context file, or else under the file's own context or a guess.
func (l *loader) underContexts(e Entry, p program.Program, arch isa.Arch, state *driverState, contexts []string) {
	if len(contexts) == 0 && state.own != nil {
		e.Target = cmp.Or(e.Target, arch.String())
		l.emit(l.underOwnContext(e, p, state.own))
	} else if len(contexts) == 0 {
		p.Context = state.guess(arch, &l.Options)
		e.Target, e.Assumed = cmp.Or(e.Target, arch.String()), true
		if e.Err = p.Context.Validate(); l.picks(&p.Context) {
			e.Err = cmp.Or(state.refusal(&p, &l.Options), e.Err)
		}
		if e.Err == nil {
			e.Program = &p
		}
		l.emit(e)
	}
	for _, path := range contexts {
		l.emit(l.underContext(e, p, state, path))
	}
}

func (l *loader) underContext(e Entry, p program.Program, state *driverState, path string) Entry {
	e.Context = path
	var err error
	if p.Context, err = readContext(path); err != nil {
		e.Err = fmt.Errorf("context %s: %w", path, err)
		if other, ok := errors.AsType[*isa.ArchError](err); ok && other.Unsupported {
			e.Target = other.Name
			if l.Arch != 0 {
				e.Err = ErrNotPicked
			}
		}
		return e
	}
	if own, err := isa.ParseArch(e.Target); err == nil && own != p.Context.Arch {
		e.Err = fmt.Errorf("context %s is for %v, but the code is for %s", path, p.Context.Arch, e.Target)
		return e
	}
	if state.wave != 0 && state.wave != p.Context.Wave {
		e.Err = fmt.Errorf("context %s has waves of %d, but the %s object is for waves of %d", path, p.Context.Wave, state.format, state.wave)
		return e
	}
	e.Target = cmp.Or(e.Target, p.Context.Arch.String())
	p.CodeBytes = cmp.Or(p.Context.Origin.CodeBytes(), p.CodeBytes)
	if have := uint32(len(p.Image)) - p.Entry; p.CodeBytes > have {
		e.Err = fmt.Errorf("truncated: context %s gives %d bytes of code, but there are %d", path, p.CodeBytes, have)
		return e
	}
	if p.Fetch, e.Err = readBeside(path, ".fetch", "fetch shader"); e.Err != nil {
		return e
	}
	if p.SecondPart, e.Err = readBeside(path, ".second", "second part"); e.Err != nil {
		return e
	}
	if e.Descriptors, e.Err = readBeside(path, ".descriptors", "descriptor snapshot"); e.Err != nil {
		return e
	}
	state.own.supplyFetch(&p)
	e.Program = &p
	return e
}

// readBeside reads a file that may lie beside the context NAME.json, under another extension.
func readBeside(context, extension, what string) ([]byte, error) {
	path := strings.TrimSuffix(context, filepath.Ext(context)) + extension
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var code []byte
	if err == nil {
		defer f.Close() //nolint:errcheck // The file is only read.
		code, err = readAtMost(f, program.MaxImageBytes)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", what, path, withoutPath(err))
	}
	return code, nil
}

func readContext(path string) (program.Context, error) {
	f, err := os.Open(path)
	if err != nil {
		return program.Context{}, withoutPath(err)
	}
	defer f.Close() //nolint:errcheck // The file is only read.
	text, err := readAtMost(f, MaxContextBytes)
	if err != nil {
		return program.Context{}, err
	}
	return program.ParseContext(text)
}
