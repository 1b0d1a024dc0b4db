package project

import (
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/internal/guest"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/program"
)

var (
	answerRow = regexp.MustCompile("(?m)^\\| (`.*?) \\| (Module|Host|No effect|Warning) \\|(.*)\\|$")
	quoted    = regexp.MustCompile("`(\\w+)`")
	selector  = regexp.MustCompile(`\.([A-Z]\w*)`)
	bvhLayout = regexp.MustCompile(`(?m)^layout BVH .*$`)
	fieldName = regexp.MustCompile(`(\w+)=`)
)

// answered lists the fields that a section of docs/state.md has a row for.
func answered(t *testing.T, section string) (fields []string) {
	_, text, _ := strings.Cut(read(t, testenv.Root(), "docs", "state.md"), "\n## "+section+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	for _, row := range answerRow.FindAllStringSubmatch(text, -1) {
		if row[2] == "No effect" && strings.TrimSpace(row[3]) == "" {
			t.Errorf("%s: %s has no effect, but no reason is given", section, row[1])
		}
		for _, name := range quoted.FindAllStringSubmatch(row[1], -1) {
			fields = append(fields, name[1])
		}
	}
	return slices.Sorted(slices.Values(fields))
}

// fieldsOf lists the fields of a struct, and of the structs that it reaches.
func fieldsOf(of reflect.Type) (names []string) {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct {
		return nil
	}
	for field := range of.Fields() {
		names = append(append(names, field.Name), fieldsOf(field.Type)...)
	}
	return names
}

func TestEveryFieldIsAnswered(t *testing.T) {
	records := map[string][]string{
		"Buffer": fieldsOf(reflect.TypeFor[guest.BufferLayout]()), "Image": fieldsOf(reflect.TypeFor[guest.ImageLayout]()),
		"Sampler": fieldsOf(reflect.TypeFor[guest.SamplerLayout]()), "Kernel": fieldsOf(reflect.TypeFor[guest.KernelLayout]()),
		"Mode": fieldsOf(reflect.TypeFor[guest.ModeLayout]()),
	}
	// A record with one layout has constants, not a struct.
	for _, name := range fieldName.FindAllStringSubmatch(bvhLayout.FindString(read(t, testenv.Root(), "grammar", "isa", "layouts.txt")), -1) {
		records["BVH"] = append(records["BVH"], name[1])
	}
	for _, section := range []string{"Buffer", "Image", "Sampler", "BVH", "Kernel", "Mode"} {
		if got, want := answered(t, section), slices.Sorted(slices.Values(records[section])); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("docs/state.md must answer each field of %s once:\nit has  %v\nand needs %v", section, got, want)
		}
	}
}

// The check goes by a field's name, so it finds one that nothing reads, and not one that is misread.
func TestEveryContextFieldIsRead(t *testing.T) {
	unread := map[string]bool{}
	for _, name := range fieldsOf(reflect.TypeFor[program.Context]()) {
		unread[name] = true
	}
	for _, name := range sources(t) {
		isTest := strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "translate/internal/testing/")
		if strings.HasPrefix(name, "translate/") && path.Ext(name) == ".go" && !isTest {
			for _, use := range selector.FindAllStringSubmatch(read(t, testenv.Root(), name), -1) {
				delete(unread, use[1])
			}
		}
	}
	for _, name := range answered(t, "Context") {
		delete(unread, name)
	}
	if len(unread) > 0 {
		t.Errorf("nothing under translate reads these fields of a context, and docs/state.md does not say why: %v", slices.Sorted(maps.Keys(unread)))
	}
}
