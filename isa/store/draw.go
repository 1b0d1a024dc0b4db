package store

import (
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
)

type drawFile struct {
	Programs []Key `json:"programs"`
}

// PutDraw keeps the programs of a draw, and then a list of them in order, whose key it returns.
func (s *Store) PutDraw(programs []Record) (Key, error) {
	if len(programs) == 0 || slices.ContainsFunc(programs, func(r Record) bool { return r.Context == nil }) {
		return "", errors.New("a draw has at least one program, and each has a context")
	}
	var list drawFile
	for _, r := range programs {
		key, err := s.Put(r)
		if err != nil {
			return "", err
		}
		list.Programs = append(list.Programs, key)
	}
	text, err := json.MarshalIndent(list, "", "  ")
	if err == nil {
		err = os.MkdirAll(s.path(storefile.DrawFolder), 0o777)
	}
	if err != nil {
		return "", err
	}
	key := Key(storefile.DrawFolder + "/" + digest(text))
	return key, write(atomicfile.File{Path: s.path(key) + storefile.DrawExtension, Data: append(text, '\n')})
}

// Draws lists the keys that [Store.PutDraw] has given, in order.
func (s *Store) Draws() (keys []Key, err error) {
	files, err := os.ReadDir(s.path(storefile.DrawFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, f := range files {
		if name, ok := strings.CutSuffix(f.Name(), storefile.DrawExtension); ok {
			keys = append(keys, Key(storefile.DrawFolder+"/"+name))
		}
	}
	return keys, err
}

// Draw returns the keys of a draw's programs, in order.
func (s *Store) Draw(key Key) ([]Key, error) {
	if !filepath.IsLocal(string(key)) {
		return nil, fmt.Errorf("%q is no key", key)
	}
	text, err := os.ReadFile(s.path(key) + storefile.DrawExtension)
	if err != nil {
		return nil, err
	}
	var list drawFile
	if err := textfile.DecodeJSON(text, &list); err != nil {
		return nil, fmt.Errorf("draw %s: %w", key, err)
	}
	strange := func(program Key) bool {
		_, ok := storefile.KeyOf(string(program) + ".json")
		return !ok || !filepath.IsLocal(string(program))
	}
	if len(list.Programs) == 0 || slices.ContainsFunc(list.Programs, strange) {
		return nil, fmt.Errorf("draw %s is damaged: it does not list the keys of programs", key)
	}
	return list.Programs, nil
}

// Files returns the paths of a record's code and of its context, for the load package.
func (s *Store) Files(key Key) (code, context string) { return s.codePath(key), s.path(key) + ".json" }
