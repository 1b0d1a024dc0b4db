package main

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/isa/load"
)

// open gives a file's entries, which can be gone through again even if the file can be read only once.
func (f *programFlags) open(c *cobra.Command, path string) iter.Seq[load.Entry] {
	if path == "-" {
		return load.Reader("stdin", c.InOrStdin(), f.Options)
	}
	entries := load.File(path, f.Options)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return slices.Values(slices.Collect(entries))
	}
	return entries
}

// pick reads the program that the flags name. A kernel that is not named in full may be named in part.
func (f *programFlags) pick(c *cobra.Command, path string) (load.Entry, error) {
	entries := f.opened
	if entries == nil {
		entries = f.open(c, path)
	}
	e, err := load.One(entries, f.kernel, f.target)
	open, ok := errors.AsType[*load.ChoiceError](err)
	if ok && open.Missing != "" {
		switch matches := matchKernels(open.Names, f.kernel); len(matches) {
		case 0:
		case 1:
			e, err = load.One(entries, matches[0], f.target)
			open, ok = errors.AsType[*load.ChoiceError](err)
		default:
			open.Missing, open.Names = "", matches
		}
	}
	if ok {
		open.Names = listKernels(open.Names)
	}
	return e, err
}

// matchKernels gives the kernels that a text names best: by the whole signature, by the
// function's name with or without its template arguments, or else by any part. Spaces do not count.
func matchKernels(names []string, text string) []string {
	squeeze := func(s string) string { return strings.ReplaceAll(s, " ", "") }
	text = squeeze(text)
	for _, fits := range []func(name string) bool{
		func(name string) bool { return squeeze(demangle.Filter(name)) == text },
		func(name string) bool { return squeeze(demangle.Filter(name, demangle.NoParams)) == text },
		func(name string) bool {
			return squeeze(demangle.Filter(name, demangle.NoParams, demangle.NoTemplateParams)) == text
		},
		func(name string) bool {
			return strings.Contains(squeeze(demangle.Filter(name)), text) || strings.Contains(name, text)
		},
	} {
		if matches := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fits(name) }); len(matches) > 0 {
			return matches
		}
	}
	return nil
}

// listKernels gives a few of the names, as their source spells them.
func listKernels(names []string) (lines []string) {
	const few = 10
	for _, name := range names[:min(len(names), few)] {
		lines = append(lines, demangle.Filter(name))
	}
	if len(names) > few {
		lines = append(lines, fmt.Sprintf("and %d more; --kernel takes any part of a name", len(names)-few))
	}
	return lines
}
