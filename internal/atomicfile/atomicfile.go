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
// all are on the disk renames them, in order. A symbolic link at a path is
// replaced, not followed.
func Write(files ...File) error {
	staged := make([]string, 0, len(files))
	defer func() {
		for _, name := range staged {
			_ = os.Remove(name) // The error that led here is the one to report.
		}
	}()
	for _, f := range files {
		if info, err := os.Lstat(f.Path); err == nil && info.IsDir() {
			return fmt.Errorf("cannot write %s: it is a folder", f.Path)
		}
		name := filepath.Join(filepath.Dir(f.Path), ".tmp-"+rand.Text())
		staged = append(staged, name)
		if err := stage(name, f.Data); err != nil {
			return failure(f.Path, err)
		}
	}
	for _, f := range files {
		if err := os.Rename(staged[0], f.Path); err != nil {
			return failure(f.Path, err)
		}
		staged = staged[1:]
	}
	return nil
}

func stage(name string, data []byte) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}

// failure names the file that the caller knows, in place of the hidden one.
func failure(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
