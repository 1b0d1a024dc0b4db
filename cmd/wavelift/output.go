package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/isa/load"
)

// writeOutputs writes files that the user named, all or none. The path - is
// standard output; devices and pipes are written in place, and links are followed.
func writeOutputs(c *cobra.Command, inputs []string, outputs ...atomicfile.File) error {
	var files, streams []atomicfile.File
	taken := map[string]bool{}
	for _, f := range outputs {
		if isStandardOutput(f.Path) || isStream(f.Path) {
			streams = append(streams, f)
			continue
		}
		if err := spareInputs(inputs, f.Path); err != nil {
			return err
		}
		target, err := destination(f.Path)
		if err != nil {
			return cannotWrite(f.Path, err)
		}
		if taken[target] {
			return fmt.Errorf("%s is named for two outputs", f.Path)
		}
		taken[target] = true
		if info, err := os.Lstat(f.Path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			f.Path = target
		}
		files = append(files, f)
	}
	if err := atomicfile.Write(files...); err != nil {
		return err
	}
	for _, f := range streams {
		if err := writeStream(c, f); err != nil {
			return err
		}
	}
	return nil
}

// isStandardOutput knows it as - and by its other names, such as /dev/stdout.
// A terminal or /dev/null can take any number of outputs, and is just a device.
func isStandardOutput(path string) bool {
	info, err := os.Stat(path)
	own, ownErr := os.Stdout.Stat()
	return path == "-" || err == nil && ownErr == nil && os.SameFile(info, own) && info.Mode()&fs.ModeCharDevice == 0
}

// isStream knows devices, pipes, and files that the shell has opened.
func isStream(path string) bool {
	info, err := os.Stat(path)
	opened := path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
	return err == nil && !info.IsDir() && (opened || !info.Mode().IsRegular())
}

func writeStream(c *cobra.Command, f atomicfile.File) error {
	if isStandardOutput(f.Path) {
		_, err := c.OutOrStdout().Write(f.Data)
		return err
	}
	stream, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = stream.Write(f.Data)
		err = cmp.Or(err, stream.Close())
	}
	if err != nil {
		return cannotWrite(f.Path, err)
	}
	return nil
}

// destination gives the absolute path at the end of any links, where there need be no file yet.
func destination(path string) (string, error) {
	if err := checkWritable(path); err != nil {
		return "", err
	}
	for {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if err != nil {
			return "", err
		}
		link, err := os.Readlink(filepath.Join(dir, name))
		if err != nil {
			return filepath.Abs(filepath.Join(dir, name))
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
}

// checkWritable is needed since a rename asks only the folder's permission. It also finds a loop of links.
func checkWritable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder")
	case info.Mode().Perm()&0o222 == 0:
		// The system would let root write it.
		return errors.New("it is read-only")
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return f.Close()
}

func cannotWrite(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", name, err)
}

// inputsOf gives the files, other than its own, that a program may have been read from.
func inputsOf(e load.Entry, path string) []string {
	if e.Context != "" {
		path = e.Context
	} else if e.Header == "" && !e.Assumed {
		return nil
	}
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	return []string{path, stem + ".header", stem + ".fetch", stem + ".second", stem + ".descriptors"}
}

func spareInputs(inputs []string, output string) error {
	existing, missing := os.Stat(output)
	for _, input := range inputs {
		if info, err := os.Stat(input); missing == nil && err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("writing %s would destroy an input", output)
		}
	}
	return nil
}

func pngFile(path string, picture image.Image) (atomicfile.File, error) {
	var data bytes.Buffer
	err := png.Encode(&data, picture)
	return atomicfile.File{Path: path, Data: data.Bytes()}, err
}

func writeInto(c *cobra.Command, dir string, files []atomicfile.File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return writeOutputs(c, nil, files...)
}
