package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/selfcheck"
)

// Linking package testenv is what turns the IR verifier on.
func TestEveryTestThatTranslatesVerifiesTheIR(t *testing.T) {
	if !selfcheck.On {
		t.Error("package testenv leaves the self-checks off")
	}
	translating := 0
	for line := range strings.Lines(inRoot().run(t, "go", "list", "-test", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")) {
		packages := strings.Fields(line)
		if !strings.HasSuffix(packages[0], ".test") || !slices.Contains(packages, module+"/translate") {
			continue
		}
		translating++
		if !slices.Contains(packages, module+"/internal/testenv") {
			t.Errorf("%s translates without the IR verifier; import internal/testenv in one of its test files", packages[0])
		}
	}
	if translating == 0 {
		t.Error("found no test that translates")
	}
}
