// Package load finds the programs in a file, in whatever form a user has them:
//
//   - AMDGPU code objects of versions 4 to 6, linked or relocatable;
//   - the PS4's shader container, code with its footer, and the PS5's header with its code;
//   - PAL pipelines, and other objects for PAL and Mesa, which need a context unless they say enough (see [StateError]);
//   - clang offload bundles, compressed or not, alone or as the HIP fat binary
//     of an ELF or PE host program;
//   - raw code, or a hex dump of it, with its context in a JSON file of the same
//     stem or described by [Options].
//
// A file's form is told by its content, never by its name.
package load

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
)

// Limits, past which a file is refused at once. [program.MaxImageBytes] limits
// raw code, hex dumps and each code object.
const (
	// MaxBundleBytes limits a compressed bundle's contents, and input that cannot seek.
	MaxBundleBytes = 1 << 30
	// MaxContextBytes limits a context file.
	MaxContextBytes = 1 << 20
)

// Options says how to read a file. The zero value reads every program in it.
type Options struct {
	// Arch, Stage and Wave, where not zero, pick programs: one that differs
	// has [ErrNotPicked]. For code without a context they describe it instead,
	// by [program.DefaultContext]; the stage is then compute unless given.
	Arch  isa.Arch
	Stage program.Stage
	Wave  isa.Wave
	// Contexts names the context files of raw code, which gives a program for
	// each. If it is nil, [File] looks for them beside the code.
	Contexts []string
	// NeedContext makes a file with no context no program, though Arch is set.
	// It suits a search among files of which most are data.
	NeedContext bool
	// Zstd opens a Zstandard stream. Without it, a bundle compressed that way is an error.
	Zstd func(io.Reader) (io.ReadCloser, error)
}

// Entry is one program in a file, or what stands in the way of reading it.
type Entry struct {
	// Name is the kernel's name or the file's stem. It is empty if Err concerns
	// a whole code object or file.
	Name string
	// Target is the processor as the file names it, such as "gfx906:xnack-".
	Target string
	// Context is the path of the context file, if one was read.
	Context string
	// Assumed says that the program's context is a guess from the options, or from a PS4 footer.
	Assumed bool
	// Header names what gave the context, if the file itself did and is no code object
	// with kernels: "PS4 container", "PS5 header" or "PAL pipeline".
	Header string
	// Source is the code object or raw code that holds the program. The
	// kernels of one code object share it.
	Source []byte
	// Descriptors is the text of the descriptor snapshot that lies beside the context, if any.
	Descriptors []byte
	// Exactly one of Program and Err is set. For a processor that is not
	// supported, Err wraps an [*isa.ArchError].
	Program *program.Program
	Err     error
}

var (
	// ErrNotProgram is wrapped by the error for a file of no known form.
	ErrNotProgram = errors.New("not a program")
	// ErrNotPicked is wrapped by the error of a program that the options leave out.
	ErrNotPicked = errors.New("not picked by the options")
)

// notPickedError is [ErrNotPicked] for a program whose context was read.
type notPickedError struct {
	stage program.Stage
	wave  isa.Wave
}

func (*notPickedError) Error() string { return ErrNotPicked.Error() }
func (*notPickedError) Unwrap() error { return ErrNotPicked }

// File gives the programs in a file, and always at least one entry. It holds
// one code object in memory at a time.
func File(path string, o Options) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		f, err := os.Open(path)
		if err != nil {
			yield(Entry{Err: withoutPath(err)})
			return
		}
		defer f.Close() //nolint:errcheck // The file is only read.
		switch info, err := f.Stat(); {
		case err != nil:
			yield(Entry{Err: withoutPath(err)})
		case info.IsDir():
			yield(Entry{Err: fmt.Errorf("%w: it is a folder", ErrNotProgram)})
		case !info.Mode().IsRegular():
			Reader(stem(path), f, o)(yield)
		default:
			l := loader{Options: o, name: stem(path), path: path, yield: yield}
			l.file(io.NewSectionReader(f, 0, info.Size()))
		}
	}
}

// Reader is like [File] for a stream, which it reads to its end. Raw code takes the given name.
func Reader(name string, r io.Reader, o Options) iter.Seq[Entry] {
	data, err := readAtMost(r, MaxBundleBytes)
	if err != nil {
		return func(yield func(Entry) bool) { yield(Entry{Err: err}) }
	}
	return Bytes(name, data, o)
}

// Bytes is like [File] for a file's content. Raw code takes the given name.
func Bytes(name string, data []byte, o Options) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		l := loader{Options: o, name: name, yield: yield}
		l.file(inMemory(data))
	}
}

// loader carries one file's reading.
type loader struct {
	Options
	name, path string
	yield      func(Entry) bool
	found      bool
	stopped    bool
}

func (l *loader) emit(e Entry) {
	if l.stopped {
		return
	}
	if p := e.Program; p != nil && !l.picks(&p.Context) {
		e.Program, e.Err = nil, &notPickedError{p.Context.Stage, p.Context.Wave}
	}
	l.found = true
	l.stopped = !l.yield(e)
}

func (l *loader) picks(c *program.Context) bool {
	return l.picksStage(c) && (l.Wave == 0 || l.Wave == c.Wave)
}

func (l *loader) picksStage(c *program.Context) bool {
	return (l.Arch == 0 || l.Arch == c.Arch) && (l.Stage == "" || l.Stage == c.Stage)
}

func (l *loader) file(r *io.SectionReader) {
	head, err := readRange(r, "the file", 0, uint64(min(r.Size(), 64)))
	switch {
	case err != nil:
	case len(head) == 0:
		err = fmt.Errorf("%w: the file is empty", ErrNotProgram)
	case bytes.HasPrefix(head, []byte(elfMagic)):
		err = l.elfFile(r, head)
	case isBundle(head):
		err = l.bundles(r, false)
	case isPE(r, head):
		err = l.hostPE(r)
	case isPS5Header(head):
		err = errHeaderAlone
	case isBitcode(head):
		err = errBitcode
	case bytes.HasPrefix(head, []byte("\x03\x02\x23\x07")):
		err = fmt.Errorf("%w: it is a SPIR-V module", ErrNotProgram)
	case bytes.HasPrefix(head, []byte("!<arch>\n")):
		err = fmt.Errorf("%w: it is a static library; take its objects out with ar x", ErrNotProgram)
	default:
		err = l.raw(r)
	}
	if err == nil && !l.found {
		err = fmt.Errorf("%w: the file holds no AMDGPU kernel", ErrNotProgram)
	}
	if err != nil {
		l.emit(Entry{Err: err})
	}
}

var errBitcode = fmt.Errorf("%w: it is LLVM bitcode; compile it to machine code first", ErrNotProgram)

func isBitcode(head []byte) bool { return bytes.HasPrefix(head, []byte("BC\xc0\xde")) }

func inMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// subrange gives part of r, or an error that says that the part, called what, is cut off.
func subrange(r *io.SectionReader, what string, offset, size uint64) (*io.SectionReader, error) {
	if have := uint64(r.Size()); offset > have || size > have-offset {
		return nil, fmt.Errorf("truncated: %s takes %d bytes from offset %d, but there are %d in all", what, size, offset, have)
	}
	return io.NewSectionReader(r, int64(offset), int64(size)), nil
}

func readRange(r *io.SectionReader, what string, offset, size uint64) ([]byte, error) {
	part, err := subrange(r, what, offset, size)
	if err != nil {
		return nil, err
	}
	if size > program.MaxImageBytes {
		return nil, fmt.Errorf("%s has %d bytes, over the limit of %d", what, size, program.MaxImageBytes)
	}
	data := make([]byte, size)
	_, err = io.ReadFull(part, data)
	return data, withoutPath(err)
}

func readAtMost(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err == nil && int64(len(data)) > limit {
		return nil, fmt.Errorf("it is over the limit of %d bytes", limit)
	}
	return data, withoutPath(err)
}

// withoutPath drops the path from an error, since callers name the file themselves.
func withoutPath(err error) error {
	if inner, ok := errors.AsType[*os.PathError](err); ok {
		return inner.Err
	}
	return err
}

func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
