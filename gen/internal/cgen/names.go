package cgen

import (
	"cmp"
	"fmt"
	"go/constant"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

var (
	// word matches one word of a name in Go: an abbreviation with its plural or its digits, or a capital and what follows.
	word        = regexp.MustCompile(`[A-Z]{2,}s\b|[A-Z][a-z]+|[A-Z0-9]+|[a-z]+`)
	capitalWord = regexp.MustCompile(`([A-Z0-9])([A-Z][a-z]{2})`)
	notName     = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// snake writes a name from Go in lower case, with underscores between its words.
func snake(name string) string {
	return strings.ToLower(strings.Join(word.FindAllString(capitalWord.ReplaceAllString(name, "$1 $2"), -1), "_"))
}

func singular(name string) string {
	if stem, ok := strings.CutSuffix(name, "ies"); ok {
		return stem + "y"
	}
	if stem, ok := strings.CutSuffix(name, "sses"); ok {
		return stem + "ss"
	}
	return strings.TrimSuffix(name, "s")
}

// keywords are those of C and C++, and the macros of their systems, that a field is likely to be named.
var keywords = strings.Fields(`auto case class const default delete double export far float int linux long namespace near new
	operator private public register reserved return short signed small static struct switch template union unsigned`)

// fieldName is the name that JSON has, so that one manual and one error serve both.
func fieldName(goName string, tag reflect.StructTag) string {
	name, _, _ := strings.Cut(tag.Get("json"), ",")
	if name = cmp.Or(strings.Trim(name, "-"), snake(goName)); slices.Contains(keywords, name) {
		return name + "_value"
	}
	return name
}

// handWritten lists the names in the other headers that a type from Go is likely to want.
var handWritten = strings.Fields("blocker buffer descriptor extent image load miss program registers result sampler sources status words")

// nameTypes names the types that the record does not. One whose name is taken gets its package's too.
func (m *model) nameTypes() {
	for _, d := range m.decls {
		if d.cName != "" {
			continue
		}
		name := snake(d.object.Name())
		if slices.Contains(handWritten, name) || slices.ContainsFunc(m.decls, func(other *decl) bool { return other.cName == "wavelift_"+name }) {
			name = d.object.Pkg().Name() + "_" + name
		}
		d.cName = "wavelift_" + name
	}
}

// constantName adds to the type's name a string's value, or else the words that only the constant's name has.
func (d *decl) constantName(mb *member) string {
	if d.kind == structure {
		return ""
	}
	ofType := strings.Split(snake(d.object.Name()), "_")
	own := strings.Join(slices.DeleteFunc(strings.Split(snake(mb.object.Name()), "_"), func(w string) bool {
		return slices.ContainsFunc(ofType, func(t string) bool { return t == w || len(w) > 3 && strings.HasPrefix(t, w[:len(w)-1]) })
	}), "_")
	if v := mb.value(); v.Kind() == constant.String {
		own = cmp.Or(notName.ReplaceAllString(constant.StringVal(v), "_"), own)
	}
	return strings.ToUpper(d.cName + "_" + own)
}

// calls gives the function in C that does the work of one in Go.
var calls = map[string]string{
	"Reflection.Evaluate": "wavelift_evaluate", "Binding.Descriptor": "wavelift_traced", "Binding.Fits": "wavelift_binding_fits",
	"Reflection.HasKey": "wavelift_fits", "Reflection.AppendKey": "wavelift_key", "Snapshot.Observe": "wavelift_specialize",
	"BufferRange": "wavelift_buffer_extent", "Range.Extent": "wavelift_list_ranges", "Table": "table (see wavelift_table_init)",
	"Misses": "wavelift_next_miss", "NewPageMarks": "wavelift_marks_init", "MarkedPages": "wavelift_next_marked_page",
	"FromRegisters": "wavelift_from_registers", "Snapshot": "snapshot", "Profile": "wavelift_profile",
	"NoProgram": "WAVELIFT_NO_PROGRAM",
}

// indexNames fills cNames, and checks that no two things have one name in C.
func (m *model) indexNames() error {
	m.cNames = map[string]string{}
	taken := map[string]string{}
	var err error
	claim := func(cName, goName string) {
		if other, twice := taken[cName]; twice {
			err = fmt.Errorf("%s and %s are both %s in C; give the later a line with another name", other, goName, cName)
		}
		taken[cName] = goName
	}
	add := func(mb *member) {
		m.cNames[qualified(mb.object)] = mb.cName
		claim(mb.cName, qualified(mb.object))
	}
	for _, d := range m.decls {
		add(&member{object: d.object, cName: d.cName})
		if d.zero != nil {
			add(d.zero)
		}
		for _, mb := range d.members {
			if mb.shape == nil {
				add(mb)
				continue
			}
			path := qualified(d.object) + "." + mb.object.Name()
			m.cNames[path] = d.cName + "." + mb.cName
			for _, s := range mb.slots() {
				claim(d.cName+"."+s.name, path)
			}
		}
	}
	for _, mb := range m.macros {
		add(mb)
	}
	return err
}
