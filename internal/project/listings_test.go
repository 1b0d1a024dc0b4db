package project

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/spirv"
)

// A listing is a fenced block after a comment that names its source. A regular
// expression after the name keeps only the lines that match it.
var listing = regexp.MustCompile("(?ms)^(<!-- listing: (\\S+) ?([^\n]*?) -->\n```\n).*?^```$")

func TestListingsAreCurrent(t *testing.T) {
	for page, source := range map[string]func(*testing.T, string) string{
		"walkthrough.md": saxpyListings(t),
		"waves.md":       goldenListing,
	} {
		t.Run(page, func(t *testing.T) {
			path := filepath.Join(testenv.Root(), "docs", page)
			committed := read(t, path)
			if found := len(listing.FindAllString(committed, -1)); found == 0 || found != strings.Count(committed, "<!-- listing") {
				t.Fatal("the page has no listing, or a malformed one")
			}
			current := listing.ReplaceAllStringFunc(committed, func(block string) string {
				m := listing.FindStringSubmatch(block)
				return m[1] + matchingLines(t, source(t, m[2]), m[3]) + "```"
			})
			if *update {
				must(t, os.WriteFile(path, []byte(current), 0o666))
			} else if diff := cmp.Diff(committed, current); diff != "" {
				t.Errorf("docs/%s is stale; run `go generate ./internal/project` and reread its text (-committed +current):\n%s", page, diff)
			}
		})
	}
}

func matchingLines(t *testing.T, text, pattern string) string {
	wanted, err := regexp.Compile(pattern)
	must(t, err)
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if wanted.MatchString(line) {
			kept.WriteString(strings.TrimRight(line, " \n") + "\n")
		}
	}
	if kept.Len() == 0 {
		t.Fatalf("no line matches %q in\n%s", pattern, text)
	}
	return kept.String()
}

// saxpyListings runs the walkthrough's commands. A source is "disasm", "module" or the name of a pass.
func saxpyListings(t *testing.T) func(*testing.T, string) string {
	kernel, dir := testenv.Testdata("kernels", "saxpy", "gfx1030.hsaco"), t.TempDir()
	wavelift, out := filepath.Join(dir, "wavelift.exe"), filepath.Join(dir, "saxpy.spv")
	inRoot().run(t, "go", "build", "-o", wavelift, "./cmd/wavelift")
	inRoot().run(t, wavelift, "translate", kernel, "--group-size", "64", "--wave-model", "lane", "--dump", dir, "-o", out)
	return func(t *testing.T, source string) string {
		switch source {
		case "disasm":
			return inRoot().run(t, wavelift, "disasm", kernel)
		case "module":
			words, err := spirv.Words([]byte(read(t, out)))
			must(t, err)
			parsed, err := spirv.Parse(words)
			must(t, err)
			return parsed.String()
		}
		dumps, err := filepath.Glob(filepath.Join(dir, "[0-9][0-9]-"+source+".ir"))
		must(t, err)
		if len(dumps) != 1 {
			t.Fatalf("the pass %s left %d dumps, not one", source, len(dumps))
		}
		return read(t, dumps[0])
	}
}

// goldenListing gives a section of a pass's golden file. A source is PACKAGE/FILE/SECTION.
func goldenListing(t *testing.T, source string) string {
	parts := strings.Split(source, "/")
	if len(parts) != 3 {
		t.Fatalf("%s is not PACKAGE/FILE/SECTION", source)
	}
	text := read(t, testenv.Root(), "translate", "internal", parts[0], "testdata", parts[1]+".txtar")
	for _, section := range txtar.Parse([]byte(text)).Files {
		if section.Name == parts[2] {
			return string(section.Data)
		}
	}
	t.Fatalf("there is no section %s", source)
	return ""
}
