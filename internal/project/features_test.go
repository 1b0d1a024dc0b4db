package project

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

var processorName = regexp.MustCompile(`(?i)gfx\d|\bps[45]\b`)

// isArch goes by the name, which is the same all over the project.
func isArch(e ast.Expr) bool {
	if member, ok := e.(*ast.SelectorExpr); ok {
		e = member.Sel
	}
	name, ok := e.(*ast.Ident)
	return ok && strings.EqualFold(name.Name, "arch")
}

// tellsArchsApart says how a node does so other than by a feature, or gives "".
func tellsArchsApart(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Ident:
		if n.Name == "Generation" {
			return "asks for the generation"
		}
		if strings.HasPrefix(n.Name, "GFX") {
			return "names " + n.Name
		}
	case *ast.BasicLit:
		if n.Kind == token.STRING && processorName.MatchString(n.Value) {
			return "names " + processorName.FindString(n.Value)
		}
	case *ast.BinaryExpr:
		_, toNumber := n.Y.(*ast.BasicLit)
		ordered := slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, n.Op)
		if (isArch(n.X) || isArch(n.Y)) && (ordered || toNumber) {
			return "takes an architecture for a number"
		}
	}
	return ""
}

func archFaults(t *testing.T, name, source string) (found []string) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
	must(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		if how := tellsArchsApart(node); how != "" {
			found = append(found, fmt.Sprintf("%s:%d %s", name, files.Position(node.Pos()).Line, how))
		}
		return true
	})
	return found
}

func TestPassesAskForFeatures(t *testing.T) {
	var checked []string
	for _, name := range sources(t) {
		isTest := strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "translate/internal/testing/")
		if !strings.HasPrefix(name, "translate/") || path.Ext(name) != ".go" || isTest {
			continue
		}
		checked = append(checked, path.Dir(name))
		for _, fault := range archFaults(t, name, read(t, testenv.Root(), name)) {
			t.Errorf("%s; add a question to grammar/isa/features.txt instead", fault)
		}
	}
	if !slices.Contains(checked, "translate/internal/lift") {
		t.Error("the check did not reach the lifter")
	}

	for expression, want := range map[string][]string{
		"u.Context.Arch.Generation() >= 10": {"pass.go:2 asks for the generation"},
		"isa.Arch.Generation":               {"pass.go:2 asks for the generation"},
		"a != isa.GFX803":                   {"pass.go:2 names GFX803"},
		`chip.Name == "gfx1030"`:            {"pass.go:2 names gfx1"},
		`parse("ps5")`:                      {"pass.go:2 names ps5"},
		"l.inst.Arch > other":               {"pass.go:2 takes an architecture for a number"},
		"arch == 2":                         {"pass.go:2 takes an architecture for a number"},
		"guest.Of(arch).UnpackedD16":        nil,
		"arch == cached // not on gfx803":   nil,
	} {
		if got := archFaults(t, "pass.go", "package pass\nvar _ = "+expression); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", expression, got, want)
		}
	}
}
