// Package atomicfile writes files so that a reader, a kill or a full disk
// never meets half of one.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// File is a file to be written.
type File struct {
	Path string
	Data []byte
}

// Write writes every file beside its path under a hidden name, and only when
// all are on the disk renames them, in order. A file that is replaced hands on
// its permissions and its owner. A symbolic link at a path is replaced, not followed.
func Write(files ...File) error {
	staged := make([]string, 0, len(files))
	defer func() {
		for _, name := range staged {
			discard(name)
		}
	}()
	for _, f := range files {
		old, err := os.Lstat(f.Path)
		if err == nil && old.IsDir() {
			return fmt.Errorf("cannot write %s: it is a folder", f.Path)
		}
		if err != nil || !old.Mode().IsRegular() {
			old = nil
		}
		// Cleaning the folder's name would misread "link/..".
		dir, _ := filepath.Split(f.Path)
		name := dir + ".tmp-" + rand.Text()
		staged = append(staged, name)
		if err := stage(name, f.Data, old); err != nil {
			return failure(f.Path, err)
		}
	}
	temporary.inUse.RLock()
	defer temporary.inUse.RUnlock()
	for _, f := range files {
		if err := os.Rename(staged[0], f.Path); err != nil {
			return failure(f.Path, err)
		}
		temporary.paths.Delete(staged[0])
		staged = staged[1:]
	}
	return nil
}

// stage writes a new file, which is to replace old unless that is nil.
func stage(name string, data []byte, old fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	f, err := create(name, mode)
	if err != nil {
		return err
	}
	if old != nil {
		keepOwner(f, old)
		_ = f.Chmod(mode) // This restores what the umask took. A file system without modes may refuse.
	}
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}

func create(name string, mode fs.FileMode) (*os.File, error) {
	temporary.inUse.RLock()
	defer temporary.inUse.RUnlock()
	temporary.paths.Store(name, nil)
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

// failure names the file that the caller knows, in place of the hidden one.
func failure(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
