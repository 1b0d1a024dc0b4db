// Package cgen generates the C library's structures from the Go types that they stand for: the
// header, and the conversions both ways.
//
// C programs outlive the header that they were built with, so a record beside the header holds
// each member's place and type and each enumerator's number. The generator only appends to it.
package cgen

import (
	"fmt"
	"io/fs"
	"os"
)

const (
	module     = "github.com/wavelift/wavelift/"
	headerPath = "cmd/libwavelift/wavelift_types.h"
	recordPath = "cmd/libwavelift/types.txt"
	mirrorPath = "internal/cabi/types_gen.go"
	checksPath = "internal/cabi/types_gen_test.go"
)

// A plan says what to generate. Types are named as in Go, with their packages.
type plan struct {
	// folders lists the packages that are read, each after those that it imports.
	folders []string
	// roots are the structures that calls take and give. All that they reach is generated.
	roots []string
	// open lists the string types that have more values than constants, and so stay strings.
	open []string
	// spelled gives the enumeration that a field of type string spells.
	spelled map[string]string
	// constants is the package whose plain numbers become macros.
	constants string
	// sources is the enumeration that gives wavelift_sources its members.
	sources string
}

var product = plan{
	folders:   []string{"isa", "isa/program", "translate/reflection", "translate/plan", "translate"},
	roots:     []string{"program.Context", "translate.Options", "reflection.Reflection", "translate.Draw", "plan.Plan", "plan.Batch"},
	open:      []string{"reflection.Feature"},
	spelled:   map[string]string{"reflection.Reflection.Arch": "isa.Arch", "reflection.Reflection.Stage": "program.Stage", "plan.Pass.Topology": "program.Topology"},
	constants: "reflection",
	sources:   "reflection.Source",
}

// Generate returns the generated files, and the record with what is new appended, by path from root.
func Generate(root string) (map[string][]byte, error) {
	files, err := generate(os.DirFS(root), &product)
	if err != nil {
		return nil, fmt.Errorf("the C structures: %w", err)
	}
	return files, nil
}

func generate(fsys fs.FS, p *plan) (map[string][]byte, error) {
	src, err := readSource(fsys, p.folders)
	if err != nil {
		return nil, err
	}
	m, err := newModel(src, p)
	if err != nil {
		return nil, err
	}
	text, err := fs.ReadFile(fsys, recordPath)
	if err != nil {
		return nil, err
	}
	if err := m.follow(string(text)); err != nil {
		return nil, fmt.Errorf("%s: %w", recordPath, err)
	}
	files := map[string][]byte{headerPath: m.header(), recordPath: m.record()}
	if files[mirrorPath], err = m.mirror(); err != nil {
		return nil, err
	}
	files[checksPath], err = m.inventory()
	return files, err
}
