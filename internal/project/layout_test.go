package project

import (
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

const thirdParty = "third-party packages"

// layout says what each top-level folder may import, beside itself and the standard library.
var layout = map[string][]string{
	"grammar":   {},
	"gen":       {"grammar", "guest", thirdParty},
	"spirv":     {},
	"isa":       {"files", "guest"},
	"translate": {"isa", "spirv", "guest", "selfcheck"},
	"validate":  {"grammar", "spirv", "isa", "translate", "files", "corpus", "guest", thirdParty},
	"cmd":       {"grammar", "spirv", "isa", "translate", "validate", "files", "cabi", thirdParty},
	"cabi":      {"isa", "translate"},
	"files":     {},
	"guest":     {},
	"selfcheck": {},
	"corpus":    {"isa", "validate"},
}

// folderOf gives the row of the layout for a package's folder. The top-level
// internal folder holds test support, but for the packages that name, read and write
// files and text for several other folders, the corpus reader that benchmarks share with tests,
// the guest's tables and formats, the C library's structures, and the switch by which tests turn the IR verifier on.
func folderOf(dir string) string {
	switch dir {
	case "internal/atomicfile", "internal/plural", "internal/storefile", "internal/textfile":
		return "files"
	case "internal/guest", "internal/texel":
		return "guest"
	case "internal/cabi":
		return "cabi"
	case "internal/corpus":
		return "corpus"
	case "internal/selfcheck":
		return "selfcheck"
	}
	top, _, _ := strings.Cut(dir, "/")
	return top
}

// imports gives, for each package, what its files other than tests import on any system.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	for _, name := range sources(t) {
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || strings.Contains("/"+name, "/testdata/") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(testenv.Root(), name), nil, parser.ImportsOnly)
		must(t, err)
		list := all[path.Dir(name)]
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			must(t, err)
			list = append(list, imported)
		}
		all[path.Dir(name)] = list
	}
	return all
}

// faults checks the packages that users can import or run, and all that those
// reach. An internal package that they do not reach is test support.
func faults(imports map[string][]string) []string {
	var found, work []string
	for dir := range imports {
		if !strings.Contains("/"+dir+"/", "/internal/") {
			work = append(work, dir)
		}
	}
	for i := 0; i < len(work); i++ {
		dir := work[i]
		allowed, known := layout[folderOf(dir)]
		if !known {
			found = append(found, dir+" is in no folder of the layout")
			continue
		}
		for _, imported := range imports[dir] {
			other, own := strings.CutPrefix(imported, module+"/")
			host, _, _ := strings.Cut(imported, "/")
			var ok bool
			switch {
			case own:
				if ok = folderOf(other) == folderOf(dir) || slices.Contains(allowed, folderOf(other)); ok && !slices.Contains(work, other) {
					work = append(work, other)
				}
			case strings.Contains(host, "."):
				ok = slices.Contains(allowed, thirdParty)
			default:
				ok = imported != "testing" && (imported != "C" || dir == "cmd/libwavelift" || dir == "cmd/libamdhip64")
			}
			if !ok {
				found = append(found, dir+" imports "+other)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func TestImportsFollowTheLayout(t *testing.T) {
	all := imports(t)
	for _, fault := range faults(all) {
		t.Error(fault)
	}
	for dir, imported := range map[string]string{
		"spirv":                 "isa",
		"isa/load":              "golang.org/x/term",
		"translate/internal/ir": "validate",
		"cmd/wavelift":          "internal/testenv",
		"internal/textfile":     "isa",
		"internal/guest":        "isa",
	} {
		before := all[dir]
		if all[dir] = []string{module + "/" + imported}; strings.Contains(imported, ".") {
			all[dir] = []string{imported}
		}
		if want := dir + " imports " + imported; !slices.Contains(faults(all), want) {
			t.Errorf("the check misses that %s", want)
		}
		all[dir] = before
	}
}
