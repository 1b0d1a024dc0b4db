package project

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

var testFunction = regexp.MustCompile(`(?m)^func Test\w+\(\w+ \*testing\.T\)`)

// untested lists the packages of the translator that have no test beside them, given the Go files by name.
func untested(files map[string]string) []string {
	tested := map[string]bool{}
	for name, text := range files {
		pass, internal := strings.CutPrefix(path.Dir(name), "translate/internal/")
		// Package verify is one switch, which TestEveryTestThatTranslatesVerifiesTheIR covers.
		if internal && !strings.HasPrefix(pass, "testing/") && pass != "verify" {
			tested[pass] = tested[pass] || strings.HasSuffix(name, "_test.go") && testFunction.MatchString(text)
		}
	}
	maps.DeleteFunc(tested, func(_ string, has bool) bool { return has })
	return slices.Sorted(maps.Keys(tested))
}

func TestEveryPassHasTestsOfItsOwn(t *testing.T) {
	files := map[string]string{}
	for _, name := range sources(t) {
		if path.Ext(name) == ".go" {
			files[name] = read(t, testenv.Root(), name)
		}
	}
	for _, pass := range untested(files) {
		t.Errorf("translate/internal/%s has no tests; see package passtest", pass)
	}
	for name := range files {
		if path.Dir(name) == "translate/internal/flow" {
			files[name] = "package flow"
		}
	}
	if !slices.Contains(untested(files), "flow") {
		t.Error("the check misses a package whose test files hold no test")
	}
}
