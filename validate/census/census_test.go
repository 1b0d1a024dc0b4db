package census

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wavelift/wavelift/internal/storefile"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate"
)

const (
	endProgram  = "\x00\x00\x81\xbf"
	contextText = `{"arch": "gfx1030", "stage": "compute", "compute": {"threads": [64, 1, 1], "thread_id_components": 1}}`
)

// folder makes the test's working folder, with a raw program for each name.
func folder(t *testing.T, names ...string) {
	t.Chdir(t.TempDir())
	for _, name := range names {
		write(t, name+".bin", endProgram)
		write(t, name+".json", contextText)
	}
}

func write(t *testing.T, path, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func take(t *testing.T, c Config, paths ...string) (*Summary, []*Row) {
	var rows []*Row
	c.Row = func(row *Row, _ float64) { rows = append(rows, row) }
	summary, err := Run(t.Context(), paths, c)
	if err != nil {
		t.Fatal(err)
	}
	return summary, rows
}

func cell(row *Row, column string) string {
	split := func(line string) []string { return strings.Split(strings.TrimSuffix(line, "\n"), "\t") }
	return split(row.TSV())[slices.Index(split(TSVHeader), column)]
}

func wantColumn(t *testing.T, rows []*Row, column string, want ...string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		got = append(got, cell(row, column))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("column %s: %s", column, diff)
	}
}

// planted is the translator with a fault that the program's name picks.
func planted(p *program.Program, o translate.Options) (*translate.Result, error) {
	blocker := func(reason string) translate.Blocker {
		return translate.Blocker{Offset: 8, Text: "s_trap 2", Reason: reason}
	}
	result, err := translate.Translate(p, o)
	switch p.Name {
	case "invalid":
		result.Words[3] = 2 // The bound on IDs.
	case "malformed":
		return nil, &translate.MalformedError{Err: errors.New("planted")}
	case "panic":
		panic("planted")
	case "refused1":
		return nil, &translate.RefusedError{Blockers: []translate.Blocker{blocker("rare"), blocker("rare"), blocker("rare"), blocker("common")}}
	case "refused2":
		return nil, &translate.RefusedError{Blockers: []translate.Blocker{blocker("common")}}
	}
	return result, err
}

func TestInvalidModuleIsNamed(t *testing.T) {
	validator := validate.Find()
	if _, err := validator.Path(); err != nil {
		testenv.Skip(t, "%v", err)
	}
	folder(t, "good", "invalid", "malformed")
	summary, rows := take(t, Config{Validator: &validator, translator: planted}, ".")
	wantColumn(t, rows, "valid", "yes", "no", "no")
	if message := cell(rows[1], "invalid"); !strings.Contains(message, "bound") || cell(rows[2], "invalid") == "" {
		t.Errorf("the complaints are %q and %q", message, cell(rows[2], "invalid"))
	}
	if report := summary.String(); len(summary.Invalid) != 2 || !strings.Contains(report, "invalid.bin (gfx1030, invalid.json)\n") ||
		!strings.Contains(report, "1 valid, 2 invalid, 0 not validated") {
		t.Error(report)
	}
}

func TestNothingIsValidWithoutAValidator(t *testing.T) {
	folder(t, "good")
	t.Setenv("WAVELIFT_SPIRV_VAL", "no-such-validator")
	summary, rows := take(t, Config{Validator: new(validate.Find())}, ".")
	if wantColumn(t, rows, "valid", ""); summary.Translated != 1 || summary.Valid != 0 || len(summary.Unchecked) != 1 {
		t.Error(summary)
	}
}

func TestRefusalsAreRankedByPrograms(t *testing.T) {
	folder(t, "refused1", "refused2")
	summary, rows := take(t, Config{translator: planted}, ".")
	wantColumn(t, rows, "refused", "0x8: s_trap 2: rare; 0x8: s_trap 2: common", "0x8: s_trap 2: common")
	if r := summary.Refusals; summary.Refused != 2 || len(r) != 2 || r[0].Reason != "common" || r[0].Programs != 2 || r[1].Programs != 1 {
		t.Error(summary)
	}
}

func TestTroubleIsARowOfItsOwn(t *testing.T) {
	folder(t, "a/panic", "b", "empty", "z")
	write(t, "b.json", `{"arhc": 1}`)
	write(t, "cut.hsaco", "\x7fELF\x02")
	write(t, "empty.bin", "")
	for _, name := range []string{"README.md", "input.bin", "z.txt", ".hidden.hsaco"} {
		write(t, name, "no program")
	}
	if err := os.Symlink("..", "a/loop"); err != nil {
		t.Fatal(err)
	}
	summary, rows := take(t, Config{translator: planted}, ".", "absent", "README.md")
	wantColumn(t, rows, "program", "a/panic.bin", "b.bin", "cut.hsaco", "empty.bin", "z.bin", "absent", "README.md")
	for i, want := range []string{"internal error: planted", `"arhc"`, "truncated", "empty", "", "no such file", "not a program"} {
		if got := rows[i].Error; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", rows[i].Program, got, want)
		}
	}
	if summary.Translated != 1 || len(summary.Errors) != 6 || summary.Skipped != 3 {
		t.Error(summary)
	}
}

func TestDataIsNotTakenForCode(t *testing.T) {
	folder(t)
	write(t, "bare.bin", endProgram)
	o := load.Options{Arch: isa.GFX1030}
	_, rows := take(t, Config{Load: o}, ".", "bare.bin")
	wantColumn(t, rows, "context", "assumed")
	o.Stage = program.StageCompute
	_, rows = take(t, Config{Load: o}, ".", "bare.bin")
	wantColumn(t, rows, "context", "assumed", "assumed")
}

func TestGroupSizeIsForProgramsThatLeaveItOpen(t *testing.T) {
	folder(t, "fixed")
	write(t, "open.bin", endProgram)
	kept, err := store.Create("kept")
	if err != nil {
		t.Fatal(err)
	}
	size := [3]uint32{8, 4, 1}
	c := Config{Load: load.Options{Arch: isa.GFX1030}, Translate: translate.Options{GroupSize: size}}
	_, rows := take(t, c, "fixed.bin")
	wantColumn(t, rows, "error", "")
	c.Keep = kept
	take(t, c, "open.bin")
	keys, err := kept.Keys()
	if err != nil || len(keys) != 1 {
		t.Fatal(keys, err)
	}
	if r, err := kept.Get(keys[0]); err != nil || r.Context.Compute.Threads != size {
		t.Errorf("kept %+v, %v", r.Context, err)
	}
}

func TestOrderDoesNotDependOnTiming(t *testing.T) {
	var names, want []string
	for i := range 100 {
		names, want = append(names, fmt.Sprintf("%03d", i)), append(want, fmt.Sprintf("%03d.bin", i))
	}
	folder(t, names...)
	_, rows := take(t, Config{Workers: 8, translator: func(p *program.Program, o translate.Options) (*translate.Result, error) {
		time.Sleep(time.Duration('9'-p.Name[2]) * time.Millisecond)
		return translate.Translate(p, o)
	}}, ".")
	wantColumn(t, rows, "program", want...)
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Run(ctx, []string{testenv.Testdata()}, Config{Row: func(*Row, float64) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestKeep(t *testing.T) {
	folder(t, "in/a", "in/same")
	first, err := store.Create("first")
	if err != nil {
		t.Fatal(err)
	}
	c := program.DefaultContext(isa.GFX1030, program.StageCompute)
	if _, err := first.Put(store.Record{Code: []byte(endProgram), Context: &c, Descriptors: []byte(`[{"offset": 0}]`)}); err != nil {
		t.Fatal(err)
	}
	take(t, Config{Keep: first, Load: load.Options{Arch: isa.GFX1030}}, "in", testenv.Testdata("kernels", "saxpy"))
	second, err := store.Create("second")
	if err != nil {
		t.Fatal(err)
	}
	summary, rows := take(t, Config{Keep: second}, "first")
	wantColumn(t, rows, "arch", slices.Repeat([]string{"gfx1030"}, 2+3)...)
	kept, _ := first.Keys()
	copied, _ := second.Keys()
	if len(summary.Errors) != 0 || len(kept) != 5 || !slices.Equal(kept, copied) {
		t.Fatalf("kept %v and copied %v\n%v", kept, copied, summary)
	}

	code, _, _ := strings.Cut(string(kept[0]), ".")
	write(t, "first/"+code+".bin", endProgram+endProgram)
	if err := os.Remove("second/" + code + ".bin"); err != nil {
		t.Fatal(err)
	}
	write(t, "third/"+storefile.Marker, `{"format": 99}`)
	for dir, want := range map[string]string{"first": "damaged", "second": "not its code", "third": "has format 99"} {
		if summary, _ = take(t, Config{}, dir); len(summary.Errors) == 0 || !strings.Contains(summary.Errors[0].Error, want) {
			t.Errorf("%s: want %q in\n%v", dir, want, summary)
		}
	}
}

func TestCellsStayText(t *testing.T) {
	for name, want := range map[string]string{
		"a\tb\r\nc": `a\tb\r\nc`, `a\tb`: `a\\tb`, "=1+1": "'=1+1", "  @x": "'  @x", "-1": "'-1", `"a`: `'"a`,
		"é\xff\x1b\u2028": `é\xff\x1b\u2028`,
	} {
		wantColumn(t, []*Row{{Program: name}}, "program", want)
	}
}
