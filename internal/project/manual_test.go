package project

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
)

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")

// makeShim stands for make. It only plans `make test`, which is what runs this.
const makeShim = `#!/bin/sh
for target; do [ "$target" != test ] || exec "$REAL_MAKE" --dry-run "$@"; done
exec "$REAL_MAKE" "$@"
`

// TestManualCommands runs the sh blocks of a page in one shell. That starts in
// an empty folder if the page clones the repository, and else in a checkout.
func TestManualCommands(t *testing.T) {
	testdevice.Runner(t)
	testenv.Tool(t, "spirv-val")
	realMake, bin := testenv.Tool(t, "make"), t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "make"), []byte(makeShim), 0o777))
	repository := checkout(t)
	env := append(offline(t, repository.dir), "REAL_MAKE="+realMake, "GOBIN="+bin, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))

	for _, page := range []struct {
		name string
		// setUp is what the page takes for granted.
		setUp string
		tools []string
	}{
		{"README.md", "", nil},
		{"docs/seeing.md", "go install ./cmd/wavelift\n", []string{"dot"}},
		{"docs/embedding.md", "", []string{"cc", "cmake", "pkg-config"}},
	} {
		t.Run(path.Base(page.name), func(t *testing.T) {
			for _, tool := range page.tools {
				testenv.Tool(t, tool)
			}
			var script strings.Builder
			for _, block := range shellBlock.FindAllStringSubmatch(read(t, testenv.Root(), page.name), -1) {
				script.WriteString(block[1])
			}
			if script.Len() == 0 {
				t.Fatal("the page has no sh block")
			}
			s := shell{repository.dir, env}
			if strings.Contains(script.String(), "git clone") {
				s.dir = t.TempDir()
			}
			s.run(t, testenv.Tool(t, "bash"), "-euxo", "pipefail", "-c", page.setUp+script.String())
		})
	}
}

var (
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

// anchors lists the fragments that a page's headings get.
func anchors(page string) (all []string) {
	for _, m := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return all
}

func TestManualLinks(t *testing.T) {
	links := 0
	for _, name := range sources(t) {
		if name != "README.md" && (path.Dir(name) != "docs" || path.Ext(name) != ".md") {
			continue
		}
		for _, m := range link.FindAllStringSubmatch(read(t, testenv.Root(), name), -1) {
			links++
			target := filepath.Join(testenv.Root(), path.Dir(name), cmp.Or(m[1], path.Base(name)))
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, m[1])
			} else if m[2] != "" && !slices.Contains(anchors(read(t, target)), m[2]) {
				t.Errorf("%s links to %s#%s, which is no heading", name, m[1], m[2])
			}
		}
	}
	if links == 0 {
		t.Error("no link was found")
	}
}
