// Package store keeps the programs that an emulator meets, so that each new
// build of the translator can be held to all of them.
//
// A store is a folder that can be copied, merged with another, or read by the
// load package. Files are named by their content and appear whole or not at
// all, so any number of goroutines and processes may write at once.
package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/internal/storefile"
	"github.com/wavelift/wavelift/internal/textfile"
	"github.com/wavelift/wavelift/isa/program"
)

// format is the version of the layout that this package reads and writes.
const format = 1

// Store is an open store. It is safe for concurrent use.
type Store struct{ dir string }

// Record is a program under one context.
type Record struct {
	// Code is raw code from its entry point on, or a code object.
	Code []byte
	// Context is nil for a code object whose kernels have descriptors.
	Context *program.Context
	// FetchShader and Descriptors are optional: the code that a vertex shader
	// calls to fetch its inputs, and a snapshot of the descriptors that the
	// program ran with. They are kept as they are, and need a Context.
	FetchShader, Descriptors []byte
	// SecondPart is optional in the same way: the rest of a program in two parts.
	SecondPart []byte
}

// Key names a record. It is the path, within the store and without an
// extension, of the record's context, or of its code if it has no context.
type Key string

// Create opens the store in a folder, making either if need be.
func Create(dir string) (*Store, error) {
	s, err := Open(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	marker := atomicfile.File{Path: filepath.Join(dir, storefile.Marker), Data: fmt.Appendf(nil, "{\"format\": %d}\n", format)}
	if err := write(marker); err != nil {
		return nil, err
	}
	return &Store{dir}, nil
}

// Open opens an existing store. The error wraps [fs.ErrNotExist] if the folder is none.
func Open(dir string) (*Store, error) {
	path := filepath.Join(dir, storefile.Marker)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var marker struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(textfile.UTF8(text), &marker); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if marker.Format != format {
		return nil, fmt.Errorf("store %s has format %d, but this build reads format %d", dir, marker.Format, format)
	}
	return &Store{dir}, nil
}

// Put keeps a record. It writes nothing that the store already has intact.
func (s *Store) Put(r Record) (Key, error) {
	if len(r.Code) == 0 {
		return "", errors.New("the record has no code")
	}
	if r.Context == nil && (!bytes.HasPrefix(r.Code, []byte("\x7fELF")) || len(r.FetchShader)+len(r.SecondPart)+len(r.Descriptors) > 0) {
		return "", errors.New("only a code object on its own can be kept without a context")
	}
	key, context, err := r.key()
	if err != nil {
		return "", err
	}
	files := []atomicfile.File{{Path: s.codePath(key), Data: r.Code}}
	// The context goes last: a record exists from the moment that it does.
	for _, part := range []struct {
		extension string
		data      []byte
	}{{".fetch", r.FetchShader}, {".second", r.SecondPart}, {".descriptors", r.Descriptors}, {".json", context}} {
		if len(part.data) > 0 {
			files = append(files, atomicfile.File{Path: s.path(key) + part.extension, Data: part.data})
		}
	}
	if err := os.MkdirAll(filepath.Dir(s.path(key)), 0o777); err != nil {
		return "", err
	}
	return key, write(files...)
}

// write writes the files that are missing or damaged.
func write(files ...atomicfile.File) error {
	intact := func(f atomicfile.File) bool {
		data, err := os.ReadFile(f.Path)
		return err == nil && bytes.Equal(data, f.Data)
	}
	files = slices.DeleteFunc(files, intact)
	err := atomicfile.Write(files...)
	// Windows refuses to replace a file that another writer has just made and is reading.
	if err != nil && len(slices.DeleteFunc(files, intact)) == 0 {
		return nil
	}
	return err
}

// key gives a record's key and the text of its context.
func (r Record) key() (Key, []byte, error) {
	if r.Context == nil {
		return Key(storefile.ObjectFolder + "/" + digest(r.Code)), nil, nil
	}
	if err := r.Context.Validate(); err != nil {
		return "", nil, fmt.Errorf("the record's context: %w", err)
	}
	text, err := json.MarshalIndent(r.Context, "", "  ")
	text = append(text, '\n')
	return r.keyWith(text), text, err
}

func (r Record) keyWith(context []byte) Key {
	parts := digest(context) + digest(r.FetchShader) + digest(r.Descriptors)
	// A record without a second part has the key that it has in a store from a build that knows of none.
	if len(r.SecondPart) > 0 {
		parts += digest(r.SecondPart)
	}
	return Key(r.Context.Arch.String() + "/" + digest(r.Code) + "." + digest([]byte(parts))[:storefile.ContextDigits])
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:storefile.CodeDigits/2])
}

func (s *Store) path(key Key) string { return filepath.Join(s.dir, filepath.FromSlash(string(key))) }

func (s *Store) codePath(key Key) string {
	code, _, _ := strings.Cut(string(key), ".")
	return s.path(Key(code)) + ".bin"
}

// Get reads a record, and checks it against its key.
func (s *Store) Get(key Key) (Record, error) {
	if !filepath.IsLocal(string(key)) {
		return Record{}, fmt.Errorf("%q is no key", key)
	}
	code, err := os.ReadFile(s.codePath(key))
	if err != nil {
		return Record{}, err
	}
	r := Record{Code: code}
	actual, _, err := r.key()
	if strings.Contains(string(key), ".") {
		actual, err = s.readContext(key, &r)
	}
	if err != nil {
		return Record{}, fmt.Errorf("record %s: %w", key, err)
	}
	if actual != key {
		return Record{}, fmt.Errorf("record %s is damaged: its content does not match its name", key)
	}
	return r, nil
}

// readContext completes a record and gives the key of what it read.
func (s *Store) readContext(key Key, r *Record) (Key, error) {
	text, err := os.ReadFile(s.path(key) + ".json")
	if err != nil {
		return "", err
	}
	context, err := program.ParseContext(text)
	if err != nil {
		return "", err
	}
	r.Context = &context
	for extension, part := range map[string]*[]byte{".fetch": &r.FetchShader, ".second": &r.SecondPart, ".descriptors": &r.Descriptors} {
		if *part, err = os.ReadFile(s.path(key) + extension); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return r.keyWith(text), nil
}

// Keys lists the records that [Store.Put] has written, in order.
func (s *Store) Keys() ([]Key, error) {
	folders, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	var keys []Key
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		files, err := os.ReadDir(filepath.Join(s.dir, folder.Name()))
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			if key, ok := storefile.KeyOf(folder.Name() + "/" + f.Name()); ok {
				keys = append(keys, Key(key))
			}
		}
	}
	return keys, nil
}
