package cgen

import (
	"errors"
	"fmt"
	"go/constant"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// model is the C declarations, each after those that it uses.
type model struct {
	*source
	*plan
	decls  []*decl
	byName map[string]*decl
	macros []*member
	// cNames gives the C name of each Go name that a comment can mention.
	cNames map[string]string
}

// A declKind is a keyword of the record.
type declKind string

const (
	structure declKind = "struct"
	// enumeration is a closed set of values, which C numbers in its own way.
	enumeration declKind = "enum"
	// number is an integer type, whose constants keep their values.
	number declKind = "number"
)

// A decl is a named type.
type decl struct {
	kind   declKind
	object *types.TypeName
	cName  string
	// members are the fields or the constants. An enumeration's are numbered from 1.
	members []*member
	// zero is the constant, if any, that is an enumeration's zero value in Go.
	zero *member
}

// A member is a field or a constant.
type member struct {
	object types.Object
	cName  string
	// shape is nil in a constant.
	shape *shape
}

// A form is a way to hold a Go value in C.
type form uint8

const (
	scalar     form = iota // the same bits
	text                   // a string
	enumerator             // a number of C's own
	spelling               // the same, for a string that names a constant
	nested                 // a pointer, for a structure that Go holds by value
	pointer                // a pointer to a structure, or NULL
	array
	list     // a pointer and a count
	optional // a flag and a value
)

// A shape is a Go type as C holds it.
type shape struct {
	form   form
	goType types.Type
	// decl is nil where the type has no name in C.
	decl    *decl
	element *shape
	length  int64
}

func newModel(src *source, p *plan) (*model, error) {
	m := &model{source: src, plan: p, byName: map[string]*decl{}}
	for _, name := range p.roots {
		if _, err := m.shapeNamed(name); err != nil {
			return nil, err
		}
	}
	isPlain := func(t types.Type) bool { b, ok := t.(*types.Basic); return ok && b.Info()&types.IsInteger != 0 }
	for _, c := range constants(src.packages[p.constants], isPlain) {
		m.macros = append(m.macros, &member{object: c, cName: "WAVELIFT_" + strings.ToUpper(snake(c.Name()))})
	}
	return m, nil
}

func (m *model) shapeNamed(name string) (*shape, error) {
	object := m.lookup(name)
	if object == nil {
		return nil, fmt.Errorf("there is no type %s", name)
	}
	return m.shapeOf(object.Type())
}

var errNoCounterpart = errors.New("has no counterpart in C; use structures, slices, arrays, numbers and strings, or tag the field `c:\"-\"`")

func (m *model) shapeOf(t types.Type) (s *shape, err error) {
	t = types.Unalias(t)
	s = &shape{goType: t}
	named, _ := t.(*types.Named)
	switch under := t.Underlying().(type) {
	case *types.Basic:
		return s, m.basic(s, named, under)
	case *types.Struct:
		if named != nil {
			s.form = nested
			s.decl, err = m.structure(named.Obj(), under)
			return s, err
		}
	case *types.Pointer:
		if s.element, err = m.elementOf(under.Elem()); err != nil {
			return nil, err
		}
		if s.form = optional; s.element.form == nested {
			s.form, s.decl = pointer, s.element.decl
		}
		return s, nil
	case *types.Array:
		s.form, s.length = array, under.Len()
		s.element, err = m.elementOf(under.Elem())
		return s, err
	case *types.Slice:
		if s.form = text; under != rawJSON {
			s.form = list
			s.element, err = m.elementOf(under.Elem())
		}
		return s, err
	}
	return nil, fmt.Errorf("%s %w", t, errNoCounterpart)
}

// elementOf refuses what takes two members in C.
func (m *model) elementOf(t types.Type) (*shape, error) {
	s, err := m.shapeOf(t)
	if err == nil && (s.form == list || s.form == optional) {
		err = fmt.Errorf("an element of type %s %w", t, errNoCounterpart)
	}
	return s, err
}

func (m *model) basic(s *shape, named *types.Named, under *types.Basic) error {
	isString := under.Kind() == types.String
	if isString {
		s.form = text
	} else if scalars[under.Kind()].c == "" {
		return fmt.Errorf("%s %w", s.goType, errNoCounterpart)
	}
	if named == nil || slices.Contains(m.open, qualified(named.Obj())) {
		return nil
	}
	values := constants(named.Obj().Pkg(), func(t types.Type) bool { return t == named })
	if len(values) == 0 {
		return nil
	}
	d := &decl{kind: number, object: named.Obj()}
	if isString || m.notes[values[0].Pos()].counted {
		s.form, d.kind = enumerator, enumeration
	}
	if s.decl = m.byName[qualified(d.object)]; s.decl != nil {
		return nil
	}
	for _, c := range values {
		if value := c.Val().ExactString(); d.kind == enumeration && (value == "0" || value == `""`) {
			d.zero = &member{object: c}
		} else {
			d.members = append(d.members, &member{object: c})
		}
	}
	s.decl, m.byName[qualified(d.object)], m.decls = d, d, append(m.decls, d)
	return nil
}

func (m *model) structure(object *types.TypeName, fields *types.Struct) (*decl, error) {
	if d := m.byName[qualified(object)]; d != nil {
		return d, nil
	}
	d := &decl{kind: structure, object: object}
	m.byName[qualified(object)] = d
	for i := range fields.NumFields() {
		field, tag := fields.Field(i), reflect.StructTag(fields.Tag(i))
		if _, isFunc := field.Type().Underlying().(*types.Signature); isFunc || !field.Exported() || tag.Get("c") == "-" {
			continue
		}
		path := qualified(object) + "." + field.Name()
		s, err := m.fieldShape(path, field.Type())
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		d.members = append(d.members, &member{object: field, cName: fieldName(field.Name(), tag), shape: s})
	}
	m.decls = append(m.decls, d)
	return d, nil
}

func (m *model) fieldShape(path string, t types.Type) (*shape, error) {
	if m.spelled[path] == "" {
		return m.shapeOf(t)
	}
	s, err := m.shapeNamed(m.spelled[path])
	if err != nil {
		return nil, err
	}
	return &shape{form: spelling, goType: t, decl: s.decl}, nil
}

func (mb *member) value() constant.Value { return mb.object.(*types.Const).Val() }
