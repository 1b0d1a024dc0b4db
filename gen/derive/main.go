// Derive writes the ISA grammar's opcodes.txt and symbols.txt by questioning
// llvm-mc, guided by the encodings.txt and rules.txt beside them.
//
// Usage:
//
//	go run ./gen/derive [-llvm-mc PROGRAM] [-dir grammar/isa]
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wavelift/wavelift/gen/internal/isagen"
)

func main() {
	llvmMC := flag.String("llvm-mc", "llvm-mc-22", "the `program` to question")
	dir := flag.String("dir", filepath.Join("grammar", "isa"), "the grammar's `folder`")
	flag.Parse()
	files, err := derive(*llvmMC, os.DirFS(*dir))
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(*dir, name), []byte(text), 0o666))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "derive:", err)
		os.Exit(1)
	}
}

const header = "# Derived from llvm-mc by gen/derive. DO NOT EDIT.\n"

// derive returns the derived files by name.
func derive(llvmMC string, fsys fs.FS) (map[string]string, error) {
	enc, err := isagen.ReadEncodings(fsys)
	if err != nil {
		return nil, err
	}
	rs, err := readRules(fsys)
	if err != nil {
		return nil, err
	}
	targets, err := question(llvmMC, enc, rs)
	if err != nil {
		return nil, err
	}
	rows, err := merge(targets)
	if err != nil {
		return nil, err
	}

	var opcodes, symbols strings.Builder
	fmt.Fprintf(&opcodes, "%s# mnemonic family format %s suffix operands modifiers settings addresses\n", header, strings.Join(enc.Archs, " "))
	for _, row := range rows {
		fmt.Fprintln(&opcodes, strings.Join(row.Columns(), " "))
	}
	fmt.Fprintf(&symbols, "%s# table value archs text\n", header)
	for _, r := range rs["symbols"] {
		table, err := deriveSymbols(targets, r)
		if err != nil {
			return nil, err
		}
		for _, s := range table {
			fmt.Fprintln(&symbols, s.Table, s.Value, enc.ArchsText(s.Archs), s.Text)
		}
	}
	if err := rs.checkUsed(); err != nil {
		return nil, err
	}
	return map[string]string{"opcodes.txt": opcodes.String(), "symbols.txt": symbols.String()}, nil
}

// lastGuessed is the last architecture that keeps the names of gfx7, whose texts are tried there.
const lastGuessed = "gfx1030"

// question finds and probes the forms of every architecture.
func question(llvmMC string, enc *isagen.Encodings, rs rules) ([]*target, error) {
	targets := make([]*target, len(enc.Archs))
	texts := make([][]string, len(enc.Archs))
	for i, name := range enc.Archs {
		targets[i] = &target{llvm: llvm{llvmMC, name, 64}, index: i, enc: enc, rules: rs}
		if targets[i].canDisassemble() {
			var err error
			if texts[i], err = targets[i].sweep(); err != nil {
				return nil, err
			}
		}
	}
	known, plain := map[string]bool{}, map[string]*form{}
	for i, t := range targets {
		own := texts[i]
		if !t.canDisassemble() {
			own = t.guesses(unique(slices.Concat(texts[:slices.Index(enc.Archs, lastGuessed)+1]...)))
		}
		if err := t.choose(own); err != nil {
			return nil, err
		}
		t.name(known)
		if err := errors.Join(t.probe(), t.findAccumulators(), t.findDoubled(), t.countAddresses(), t.findDual(known, plain)); err != nil {
			return nil, err
		}
	}
	return targets, nil
}

// merge makes one row of the forms that differ only in architecture and opcode.
func merge(targets []*target) ([]*isagen.Row, error) {
	rows := map[string]*isagen.Row{}
	var errs []error
	for _, t := range targets {
		for _, f := range t.forms {
			row, err := t.describe(f)
			if err != nil {
				errs = append(errs, err)
				continue
			}
			key := strings.Join(row.Columns(), " ")
			if rows[key] == nil {
				row.Opcodes = slices.Repeat([]int{isagen.Absent}, len(targets))
				rows[key] = row
			}
			rows[key].Opcodes[t.index] = int(f.opcode())
		}
	}
	oldest := func(r *isagen.Row) int {
		return slices.IndexFunc(r.Opcodes, func(opcode int) bool { return opcode != isagen.Absent })
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b *isagen.Row) int {
		return cmp.Or(cmp.Compare(a.Mnemonic, b.Mnemonic), cmp.Compare(a.Format, b.Format), cmp.Compare(oldest(a), oldest(b)))
	}), errors.Join(errs...)
}
