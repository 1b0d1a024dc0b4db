// Gen writes every generated file from the data in the grammar folder.
// Run it with `go generate ./...`.
package main

//go:generate go run . -root ..

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/wavelift/wavelift/gen/internal/cgen"
	"github.com/wavelift/wavelift/gen/internal/guestgen"
	"github.com/wavelift/wavelift/gen/internal/isagen"
	"github.com/wavelift/wavelift/gen/internal/spirvgen"
	"github.com/wavelift/wavelift/gen/internal/vulkangen"
)

// A generator reads the grammars under the repository's root and returns the
// contents of its files by slash-separated path from that root.
type generator func(root string) (map[string][]byte, error)

var generators = []generator{
	spirvgen.Generate,
	isagen.Generate,
	guestgen.Generate,
	vulkangen.Generate,
	cgen.Generate,
}

func main() {
	root := flag.String("root", ".", "the repository's root `folder`")
	flag.Parse()
	if err := run(*root); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

// run writes nothing unless every generator succeeds.
func run(root string) error {
	files, err := generate(root)
	if err != nil {
		return err
	}
	for _, name := range stale(root, files) {
		if err := os.WriteFile(filepath.Join(root, name), files[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}

func generate(root string) (map[string][]byte, error) {
	all := map[string][]byte{}
	for _, g := range generators {
		files, err := g(root)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, files)
	}
	return all, nil
}

// stale lists the files that are missing or different under root.
func stale(root string, files map[string][]byte) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		old, err := os.ReadFile(filepath.Join(root, name))
		return err == nil && bytes.Equal(old, files[name])
	})
}
