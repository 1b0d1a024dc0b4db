package cgen

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// mention matches a link, or a name that starts with a capital, with what stands before it.
var mention = regexp.MustCompile(`(^|[.:] |\b)(?:\[([\w.]+)\]|\b([A-Z]\w*(?:\.[A-Z]\w*)?))|\B\[([\w.]+)\]|\bnil\b`)

var abbreviations = regexp.MustCompile(`^[A-Z]{2,}s$`)

// comment gives a comment from Go with C's names in it, as paragraphs. Self is
// what it describes, and fields is the structure whose members it may mention.
func (m *model) comment(doc string, self types.Object, fields *decl) (paragraphs []string) {
	for paragraph := range strings.SplitSeq(strings.TrimSpace(doc), "\n\n") {
		flat := strings.Join(strings.Fields(paragraph), " ")
		flat = mention.ReplaceAllStringFunc(flat, func(found string) string {
			if found == "nil" {
				return "NULL"
			}
			parts := mention.FindStringSubmatch(found)
			if link := parts[2] + parts[4]; link != "" {
				return parts[1] + m.translate(link, self, nil)
			}
			// A capital that starts a sentence may be no name at all.
			name := parts[3]
			starts := parts[1] == ". " || strings.HasPrefix(flat, found+" ")
			isProse := starts && isOneWord(name) && (len(name) == 1 || fields.field(name) == nil) || abbreviations.MatchString(name)
			if isProse && (name != self.Name() || !starts) {
				return found
			}
			return parts[1] + m.translate(name, self, fields)
		})
		if flat != "" {
			paragraphs = append(paragraphs, strings.ReplaceAll(flat, "*/", "* /"))
		}
	}
	return paragraphs
}

func isOneWord(name string) bool { return !strings.ContainsFunc(name[1:], unicode.IsUpper) }

func (d *decl) field(goName string) *member {
	if d == nil || d.kind != structure {
		return nil
	}
	if i := slices.IndexFunc(d.members, func(mb *member) bool { return mb.object.Name() == goName }); i >= 0 {
		return d.members[i]
	}
	return nil
}

// translate looks for a name from the nearest scope outwards, and leaves one that it cannot find.
func (m *model) translate(name string, self types.Object, fields *decl) string {
	_, isType := self.(*types.TypeName)
	if mb := fields.field(name); mb != nil && (!isType || name != self.Name()) {
		return mb.cName
	}
	for _, found := range []string{m.cNames[self.Pkg().Name()+"."+name], m.cNames[name], calls[strings.TrimPrefix(name, m.constants+".")]} {
		if found != "" {
			return found
		}
	}
	// Another structure's member will do if all that have the name agree on it.
	var others []string
	for _, d := range m.decls {
		if mb := d.field(name); mb != nil && strings.ToUpper(name) != name && !slices.Contains(others, mb.cName) {
			others = append(others, mb.cName)
		}
	}
	if len(others) == 1 {
		return others[0]
	}
	return name
}

const lineWidth = 100

// wrap sets paragraphs as a C comment.
func wrap(indent string, paragraphs ...string) string {
	var lines []string
	for i, paragraph := range paragraphs {
		if i > 0 {
			lines = append(lines, "")
		}
		line := ""
		for w := range strings.FieldsSeq(paragraph) {
			if line != "" && len(indent)+len(line)+len(w) > lineWidth-len("/*  */") {
				lines, line = append(lines, line), ""
			}
			line += " " + w
		}
		lines = append(lines, line)
	}
	if lines == nil {
		return ""
	}
	return indent + "/*" + strings.Join(lines, "\n"+indent+" *") + " */\n"
}
