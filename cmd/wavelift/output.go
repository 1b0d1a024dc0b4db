package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/isa/load"
)

// writeOutputs writes files that the user named, all or none. The path - is
// standard output; devices and pipes are written in place, and links are followed.
func writeOutputs(c *cobra.Command, inputs []string, outputs ...atomicfile.File) error {
	var files, streams []atomicfile.File
	for _, f := range outputs {
		if info, err := os.Stat(f.Path); f.Path == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			streams = append(streams, f)
			continue
		}
		if target, err := filepath.EvalSymlinks(f.Path); err == nil {
			f.Path = target
		}
		if slices.ContainsFunc(files, func(other atomicfile.File) bool { return filepath.Clean(other.Path) == filepath.Clean(f.Path) }) {
			return fmt.Errorf("%s is named for two outputs", f.Path)
		}
		if err := spareInputs(inputs, f.Path); err != nil {
			return err
		}
		files = append(files, f)
	}
	err := atomicfile.Write(files...)
	for _, f := range streams {
		switch {
		case err != nil:
		case f.Path == "-":
			_, err = c.OutOrStdout().Write(f.Data)
		default:
			err = os.WriteFile(f.Path, f.Data, 0o666)
		}
	}
	return err
}

// inputsOf gives the files, other than its own, that a program may have been read from.
func inputsOf(e load.Entry) []string {
	if e.Context == "" {
		return nil
	}
	stem := strings.TrimSuffix(e.Context, filepath.Ext(e.Context))
	return []string{e.Context, stem + ".fetch", stem + ".descriptors"}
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

func writeInto(dir string, files []atomicfile.File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return atomicfile.Write(files...)
}
