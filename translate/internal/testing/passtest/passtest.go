// Package passtest tests one pass at a time, on golden files in the testdata folder beside it.
//
// A file is a txtar archive. It starts with a sentence that says which rule it shows, and has these sections:
//
//	settings  JSON for the fields of [Settings], if any differ from the default
//	code      a few lines of assembly, to which s_endpgm is added
//	rules     what the printed sections must say, a line for each
//
// The other sections are printed by the test, and the -update flag rewrites them:
//
//	go test $(dirname ./translate/internal/*/testdata) -run Golden -update
//
// It leaves the rules alone, and so cannot hide that one is lost. A rule names a section and
// gives a regular expression, in which ^ and $ match at each line:
//
//	before has: ballot
//	after lacks: ballot
//	after has 2: = load
package passtest

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/wavelift/wavelift/translate/internal/flow"
	"github.com/wavelift/wavelift/translate/internal/ir"
	"github.com/wavelift/wavelift/translate/internal/lift"
	"github.com/wavelift/wavelift/translate/internal/memory"
	"github.com/wavelift/wavelift/translate/internal/report"
	"github.com/wavelift/wavelift/translate/internal/resources"
	"github.com/wavelift/wavelift/translate/internal/unit"
	"github.com/wavelift/wavelift/translate/internal/waves"
)

var update = flag.Bool("update", false, "rewrite the printed sections of the golden files")

// Case is the program of one golden file, and the results of the passes that have run on it.
type Case struct {
	Settings Settings
	Unit     *unit.Unit
	Report   *report.Report

	Graph   *flow.Graph
	Func    *ir.Func
	Lifted  lift.Result
	Choice  waves.Choice
	Bound   resources.Result
	Lowered memory.Result

	t       *testing.T
	printed []txtar.File
}

// Run calls test for each file that matches testdata/PATTERN.txtar, and holds what it prints to that file.
// Blockers and warnings are printed last, in a section named findings.
func Run(t *testing.T, pattern string, test func(*testing.T, *Case)) {
	names, err := filepath.Glob(filepath.Join("testdata", pattern+".txtar"))
	if err != nil || len(names) == 0 {
		t.Fatalf("no golden file matches %s: %v", pattern, err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			runFile(t, name, test)
		})
	}
}

func runFile(t *testing.T, name string, test func(*testing.T, *Case)) {
	golden, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	c := &Case{t: t, Report: new(report.Report)}
	c.Settings = parseSettings(t, section(golden.Files, "settings"))
	c.Unit = c.Settings.unit(t, section(golden.Files, "code"))
	test(t, c)
	c.printFindings()

	for _, fault := range brokenRules(section(golden.Files, "rules"), c.printed) {
		t.Errorf("%s: %s", name, fault)
	}
	given := slices.DeleteFunc(slices.Clone(golden.Files), func(f txtar.File) bool {
		return f.Name != "settings" && f.Name != "code" && f.Name != "rules"
	})
	got := txtar.Format(&txtar.Archive{Comment: golden.Comment, Files: append(given, c.printed...)})
	switch diff := cmp.Diff(string(txtar.Format(golden)), string(got)); {
	case diff == "":
	case *update:
		if err := os.WriteFile(name, got, 0o666); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("%s differs (-file +got); if that is meant, run with -update:\n%s", name, diff)
	}
}

func section(files []txtar.File, name string) string {
	for _, f := range files {
		if f.Name == name {
			return string(f.Data)
		}
	}
	return ""
}

// Printf adds a line to a section of the golden file.
func (c *Case) Printf(section, format string, args ...any) {
	i := slices.IndexFunc(c.printed, func(f txtar.File) bool { return f.Name == section })
	if i < 0 {
		i, c.printed = len(c.printed), append(c.printed, txtar.File{Name: section})
	}
	c.printed[i].Data = fmt.Appendln(c.printed[i].Data, strings.TrimRight(fmt.Sprintf(format, args...), " \n"))
}

// PrintJSON adds a line to a section, for a part of the reflection.
func (c *Case) PrintJSON(section string, value any) {
	text, err := json.Marshal(value)
	if err != nil {
		c.t.Fatal(err)
	}
	c.Printf(section, "%s", text)
}

// PrintIR prints the present function as a section.
func (c *Case) PrintIR(section string) { c.Printf(section, "%v", c.Func) }

// Line gives the instruction at an offset as a line of a listing.
func (c *Case) Line(site uint32) string {
	if site == report.NoSite {
		return "the program"
	}
	return flow.Line(c.Unit, site)
}

func (c *Case) printFindings() {
	for _, b := range c.Report.Blockers {
		c.Printf("findings", "refused, %s: %s", c.Line(b.Site), b.Reason)
	}
	for _, w := range c.Report.Warnings {
		c.Printf("findings", "warning %s, %s: %s", w.Kind, c.Line(w.Site), w.Message)
	}
}
