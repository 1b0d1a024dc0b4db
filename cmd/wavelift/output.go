package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/atomicfile"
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

func spareInputs(inputs []string, output string) error {
	existing, missing := os.Stat(output)
	for _, input := range inputs {
		if info, err := os.Stat(input); missing == nil && err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("writing %s would destroy an input", output)
		}
	}
	return nil
}
