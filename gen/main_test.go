package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/testenv"
)

// The committed files come from an earlier run, so this tests determinism as well.
func TestGeneratedFilesAreFresh(t *testing.T) {
	root := testenv.Root()
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range stale(root, files) {
		t.Errorf("%s is stale; run `go generate ./...`", name)
	}
	var seen []string
	for name := range files {
		dir := filepath.Dir(name)
		if slices.Contains(seen, dir) {
			continue
		}
		seen = append(seen, dir)
		entries, err := os.ReadDir(filepath.Join(root, dir))
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range entries {
			name := filepath.ToSlash(filepath.Join(dir, e.Name()))
			if generated, _ := filepath.Match("*_gen.go", e.Name()); generated && files[name] == nil {
				t.Errorf("no generator writes %s; delete it", name)
			}
		}
	}
}

func TestStaleFindsChangedAndMissingFiles(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"same", "changed"} {
		if err := os.WriteFile(filepath.Join(root, name), []byte("old"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got := stale(root, map[string][]byte{"same": []byte("old"), "changed": []byte("new"), "missing": nil})
	if diff := cmp.Diff([]string{"changed", "missing"}, got); diff != "" {
		t.Error(diff)
	}
}
