package project

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
)

// selectors returns the names in an expression such as l.u.Device.Subgroup, from the left.
func selectors(e ast.Expr) []string {
	switch e := e.(type) {
	case *ast.Ident:
		return []string{e.Name}
	case *ast.SelectorExpr:
		return append(selectors(e.X), e.Sel.Name)
	case *ast.IndexExpr:
		return selectors(e.X)
	}
	return nil
}

// breaksPassRules says how a node of a pass goes around the tables or writes its input, or gives "".
func breaksPassRules(node ast.Node) string {
	switch n := node.(type) {
	case *ast.SelectorExpr:
		names := selectors(n)
		if len(names) == 2 && names[0] == "program" && strings.HasPrefix(names[1], "Stage") {
			return "names a stage"
		}
		if len(names) == 2 && names[0] == "quirk" && slices.Contains([]string{"NVIDIA", "Lavapipe"}, names[1]) {
			return "names a driver"
		}
	case *ast.BinaryExpr:
		_, toNumber := n.Y.(*ast.BasicLit)
		if toNumber && strings.HasSuffix(strings.Join(selectors(n.X), "."), "Device.Subgroup") {
			return "tells a device by its subgroup size"
		}
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			names := selectors(target)
			if len(names) > 1 && (slices.Contains(names[:len(names)-1], "u") || slices.Contains(names[:len(names)-1], "Unit")) {
				return "writes the unit"
			}
		}
	}
	return ""
}

func passFaults(t *testing.T, name, source string) (found []string) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, name, source, parser.SkipObjectResolution)
	must(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		if how := breaksPassRules(node); how != "" {
			found = append(found, fmt.Sprintf("%s:%d %s", name, files.Position(node.Pos()).Line, how))
		}
		return true
	})
	return found
}

func TestPassesAskTheTablesAndLeaveTheUnitAlone(t *testing.T) {
	checked := 0
	for _, name := range sources(t) {
		pass, internal := strings.CutPrefix(path.Dir(name), "translate/internal/")
		if !internal || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || pass == "stage" || strings.HasPrefix(pass, "testing") {
			continue
		}
		checked++
		for _, fault := range passFaults(t, name, read(t, testenv.Root(), name)) {
			t.Error(fault)
		}
	}
	if checked == 0 {
		t.Error("the check reached no pass")
	}
	for statement, want := range map[string][]string{
		"_ = u.Context.Stage == program.StagePixel": {"pass.go:2 names a stage"},
		"_ = driver == quirk.Lavapipe":              {"pass.go:2 names a driver"},
		"_ = e.u.Device.Subgroup <= 16":             {"pass.go:2 tells a device by its subgroup size"},
		"l.u.Group[0] = 1":                          {"pass.go:2 writes the unit"},
		"l.u, _ = u, u.Stage.Quads":                 nil,
	} {
		if got := passFaults(t, "pass.go", "package pass\nfunc _() {"+statement+"}"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}
}
