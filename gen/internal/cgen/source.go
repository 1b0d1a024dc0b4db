package cgen

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
)

// source is the declarations of some of the project's packages, with their comments.
type source struct {
	packages map[string]*types.Package
	notes    map[token.Pos]note
}

// A note is what the syntax says of a declared name.
type note struct {
	doc string
	// group is the declaration that holds a constant, and counted says that it numbers its constants in a row.
	group   *ast.GenDecl
	counted bool
}

// readSource reads no other package, not even the standard library, so types from those are invalid.
func readSource(fsys fs.FS, folders []string) (*source, error) {
	s, positions := &source{map[string]*types.Package{}, map[token.Pos]note{}}, token.NewFileSet()
	for _, folder := range folders {
		names, err := fs.Glob(fsys, folder+"/*.go")
		if err != nil {
			return nil, err
		}
		var files []*ast.File
		for _, name := range names {
			if strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, "_gen.go") {
				continue
			}
			text, err := fs.ReadFile(fsys, name)
			if err != nil {
				return nil, err
			}
			file, err := parser.ParseFile(positions, name, text, parser.ParseComments|parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
			ast.Inspect(file, s.annotate)
		}
		config := types.Config{Importer: s, IgnoreFuncBodies: true, Error: func(error) {}}
		s.packages[path.Base(folder)], _ = config.Check(module+folder, positions, files, nil) // The compiler reports the real errors.
	}
	return s, nil
}

// Import gives an empty package for one that was not read, but for the type that holds JSON and some limits.
func (s *source) Import(name string) (*types.Package, error) {
	if p := s.packages[path.Base(name)]; p != nil && p.Path() == name {
		return p, nil
	}
	p := types.NewPackage(name, path.Base(name))
	if name == "encoding/json" {
		p.Scope().Insert(types.NewTypeName(token.NoPos, p, "RawMessage", rawJSON))
	}
	if name == "math" {
		for limit, value := range map[string]uint64{"MaxInt32": math.MaxInt32, "MaxUint32": math.MaxUint32, "MaxUint16": math.MaxUint16} {
			p.Scope().Insert(types.NewConst(token.NoPos, p, limit, types.Typ[types.UntypedInt], constant.MakeUint64(value)))
		}
	}
	p.MarkComplete()
	return p, nil
}

var rawJSON = types.NewSlice(types.Typ[types.Byte])

func (s *source) annotate(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.FuncDecl:
		return false
	case *ast.Field:
		if len(n.Names) > 0 {
			s.notes[n.Names[0].Pos()] = note{doc: cmp.Or(n.Doc.Text(), n.Comment.Text())}
		}
	case *ast.GenDecl:
		for _, spec := range n.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				s.notes[spec.Name.Pos()] = note{doc: cmp.Or(spec.Doc.Text(), n.Doc.Text())}
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					s.notes[name.Pos()] = note{doc: cmp.Or(spec.Doc.Text(), spec.Comment.Text()), group: n, counted: counts(n)}
				}
			}
		}
	}
	return true
}

func counts(group *ast.GenDecl) bool {
	first := group.Specs[0].(*ast.ValueSpec)
	return len(first.Values) == 1 && strings.HasPrefix(types.ExprString(first.Values[0]), "iota")
}

// lookup finds "package.Name", or gives nil.
func (s *source) lookup(name string) types.Object {
	pkg, local, _ := strings.Cut(name, ".")
	if s.packages[pkg] == nil {
		return nil
	}
	return s.packages[pkg].Scope().Lookup(local)
}

// constants lists a package's exported constants whose type passes a test, in the order of the source.
func constants(p *types.Package, test func(types.Type) bool) (all []*types.Const) {
	for _, name := range p.Scope().Names() {
		if c, ok := p.Scope().Lookup(name).(*types.Const); ok && c.Exported() && test(c.Type()) {
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b *types.Const) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return all
}

func qualified(o types.Object) string { return o.Pkg().Name() + "." + o.Name() }
