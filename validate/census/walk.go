package census

import (
	"bytes"
	"debug/elf"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/storefile"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/store"
)

// file is a file to be read, or a path that cannot be.
type file struct {
	path string
	err  error
	// wanted makes it an error for the file to be no program.
	wanted bool
	// contexts is nil for a file that was named, not found in a folder.
	contexts []string
	in       storeAt
	// verified says that the file is a code object in a store, and matches its name.
	verified bool
}

// storeAt is the store around a folder, if there is one.
type storeAt struct {
	*store.Store
	dir string
}

func walk(paths []string) []file {
	var w walker
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() && path != "-" {
			w.folder(path, info, storeAt{})
		} else {
			w.files = append(w.files, file{path: path, wanted: true})
		}
	}
	return w.files
}

type walker struct {
	files []file
	// open holds the folders being walked, to which a link may lead back.
	open []fs.FileInfo
}

func (w *walker) folder(dir string, info fs.FileInfo, in storeAt) {
	if slices.ContainsFunc(w.open, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return
	}
	w.open = append(w.open, info)
	defer func() { w.open = w.open[:len(w.open)-1] }()

	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	if err == nil && contains(names, storefile.Marker) {
		in.dir = dir
		in.Store, err = store.Open(dir)
	}
	if err != nil {
		w.files = append(w.files, file{path: dir, err: err})
		return
	}
	for _, e := range entries {
		switch path := filepath.Join(dir, e.Name()); {
		case strings.HasPrefix(e.Name(), "."):
		case e.Type().IsRegular():
			w.file(path, names, in)
		default:
			w.other(path, names, in)
		}
	}
}

// other follows a link or enters a folder. Pipes and devices are left alone.
func (w *walker) other(path string, names []string, in storeAt) {
	switch info, err := os.Stat(path); {
	case err != nil:
		w.files = append(w.files, file{path: path, err: err})
	case info.IsDir():
		w.folder(path, info, in)
	case info.Mode().IsRegular():
		w.file(path, names, in)
	}
}

func (w *walker) file(path string, names []string, in storeAt) {
	dir, name := filepath.Split(path)
	extension := filepath.Ext(name)
	f := file{path: path, contexts: []string{}, in: in}
	switch extension {
	case ".fetch", ".second", ".descriptors", ".header":
		return
	case ".json":
		code, _, _ := strings.Cut(name, ".")
		if _, ok := in.key(path); !ok || contains(names, code+".bin") {
			return
		}
		f.err = errors.New("the store has this context but not its code")
	case ".hsaco", ".co", ".hipfb", ".sb":
		f.wanted = true
	}
	// A context beside NAME.bin is not that of NAME.txt too.
	if extension == ".bin" || !contains(names, strings.TrimSuffix(name, extension)+".bin") {
		for _, context := range storefile.Contexts(name, names) {
			f.contexts = append(f.contexts, dir+context)
		}
	}
	_, isRecord := in.key(path)
	f.wanted = f.wanted || isRecord || len(f.contexts) > 0 && (extension == ".bin" || extension == ".hex")
	w.files = append(w.files, f)
}

func contains(sorted []string, name string) bool {
	_, ok := slices.BinarySearch(sorted, name)
	return ok
}

func (s storeAt) key(path string) (store.Key, bool) {
	if s.Store == nil {
		return "", false
	}
	inner, err := filepath.Rel(s.dir, path)
	if err != nil {
		return "", false
	}
	key, ok := storefile.KeyOf(filepath.ToSlash(inner))
	return store.Key(key), ok
}

func (f *file) entries(o load.Options) iter.Seq[load.Entry] {
	switch {
	case f.err != nil:
		return slices.Values([]load.Entry{{Err: f.err}})
	case f.path == "-":
		return load.Reader("stdin", os.Stdin, o)
	case f.contexts != nil && (o.Contexts == nil || len(f.contexts) > 0):
		o.Contexts, o.NeedContext = f.contexts, o.Stage == ""
	}
	return load.File(f.path, o)
}

// record gives an entry in the form that a store keeps, or nothing if it has
// none. One that comes from a store is checked against its name.
func (f *file) record(e load.Entry) (store.Record, error) {
	if f.err != nil {
		return store.Record{}, f.err
	}
	if key, ok := f.in.key(e.Context); ok && e.Err == nil {
		return f.in.Get(key)
	}
	if key, ok := f.in.key(f.path); ok && !f.verified {
		if _, err := f.in.Get(key); err != nil {
			return store.Record{}, err
		}
		f.verified = true
	}
	switch {
	case e.Context == "" && !e.Assumed && bytes.HasPrefix(e.Source, []byte(elf.ELFMAG)):
		return store.Record{Code: e.Source}, nil
	case e.Program != nil:
		return store.Record{
			Code: e.Source, Context: &e.Program.Context, FetchShader: e.Program.Fetch, SecondPart: e.Program.SecondPart, Descriptors: e.Descriptors,
		}, nil
	}
	return store.Record{}, nil
}
