package stage

import (
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"testing"

	"github.com/wavelift/wavelift/isa/program"
)

// TestEveryRowGivesEveryField reads the source, where alone a field that was left out differs from one that is zero.
func TestEveryRowGivesEveryField(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "stage.go", nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	rows, fields := 0, reflect.TypeFor[Stage]().NumField()
	ast.Inspect(file, func(node ast.Node) bool {
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name == "table" {
			for i, row := range spec.Values[0].(*ast.CompositeLit).Elts {
				rows++
				if given := len(row.(*ast.CompositeLit).Elts); given != fields {
					t.Errorf("the row of %s gives %d of %d fields", table[i].Name, given, fields)
				}
			}
		}
		return true
	})
	if rows != len(table) {
		t.Errorf("found %d rows of %d", rows, len(table))
	}
}

func TestAnUnknownStageHasNoRow(t *testing.T) {
	for _, name := range []program.Stage{"", "task", "Compute"} {
		if row := Of(name); row != nil {
			t.Errorf("%q is taken for %s", name, row.Name)
		}
	}
	if row := Of(program.StagePixel); row == nil || !row.Quads || row.Workgroup {
		t.Errorf("the pixel stage is %+v", row)
	}
}
