package census

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate"
)

// Row is the fate of one program under one context.
type Row struct {
	// Program is the file's path, and after a colon the name of a kernel in it.
	Program string `json:"program"`
	// Context is the context file's path, "descriptor" for a kernel, "header" if the file gave it otherwise, or "assumed".
	Context string `json:"context"`
	// Arch is the processor as the file names it.
	Arch         string               `json:"arch"`
	Stage        program.Stage        `json:"stage"`
	Instructions int                  `json:"instructions"`
	Words        int                  `json:"words"`
	Model        reflection.WaveModel `json:"model"`
	// Split says why a program has the split model.
	Split *Refusal `json:"split,omitempty"`
	// Microseconds is the time that translation took.
	Microseconds int64                    `json:"microseconds"`
	Warnings     []reflection.WarningKind `json:"warnings,omitempty"`
	// Refused has each distinct reason for a refusal, with the first instruction that it blocks.
	Refused []Refusal `json:"refused,omitempty"`
	// Valid is true only if the validator said so.
	Valid bool `json:"valid"`
	// Invalid is the complaint of the validator, or of the translator's own check.
	Invalid string `json:"invalid,omitempty"`
	// Unchecked says why the validator gave no verdict.
	Unchecked string `json:"unchecked,omitempty"`
	// Error says why the program could not be read, kept or translated.
	Error string `json:"error,omitempty"`
}

// Refusal is one reason why a program is refused, or is not given the lane model.
type Refusal struct {
	Reason string `json:"reason"`
	// At is empty if no instruction is at fault.
	At reflection.Site `json:"at,omitzero"`
}

func (r Refusal) String() string {
	if r.At.Text == "" {
		return r.Reason
	}
	return fmt.Sprintf("%#x: %s: %s", r.At.Offset, r.At.Text, r.Reason)
}

func newRow(path string, e load.Entry) *Row {
	row := &Row{Program: filepath.ToSlash(path), Context: filepath.ToSlash(e.Context), Arch: e.Target}
	isKernel := e.Name != "" && e.Context == "" && !e.Assumed && e.Header == ""
	if isKernel || e.Program != nil && len(e.Program.Functions) > 0 {
		row.Program += ":" + e.Name
	}
	switch {
	case isKernel:
		row.Context, row.Stage = "descriptor", program.StageCompute
	case e.Assumed:
		row.Context = "assumed"
	case e.Header != "":
		row.Context = "header"
	}
	incomplete, _ := errors.AsType[*load.StateError](e.Err)
	switch other, ok := errors.AsType[*isa.ArchError](e.Err); {
	case incomplete != nil && incomplete.Unwrap() != nil:
		row.Stage, row.Refused = incomplete.Code.Context.Stage, []Refusal{{Reason: incomplete.Unwrap().Error()}}
	case incomplete != nil:
		row.Program = filepath.ToSlash(path) + ":" + e.Name
		row.Refused = []Refusal{{Reason: fmt.Sprintf("a program in a %s object needs a context", incomplete.Format)}}
	case ok && other.Unsupported:
		row.Refused = []Refusal{{Reason: fmt.Sprintf("architecture %s is not supported", other.Name)}}
	case e.Err != nil:
		row.Error = e.Err.Error()
	default:
		row.Stage = e.Program.Context.Stage
	}
	return row
}

func (c *Config) judge(ctx context.Context, p *program.Program, descriptors []byte, row *Row) {
	options := c.Translate
	if compute := p.Context.Compute; compute != nil && compute.Threads != [3]uint32{} {
		options.GroupSize = compute.Threads
	}
	if descriptors != nil {
		var err error
		if options.Snapshot, err = reflection.ParseSnapshot(descriptors); err != nil {
			row.Error = err.Error()
			return
		}
	}
	start := time.Now()
	result, err := c.translator(p, options)
	row.Microseconds = time.Since(start).Microseconds()
	if err != nil {
		row.setFailure(err)
		return
	}
	row.Instructions, row.Words, row.Model = result.Reflection.Instructions, len(result.Words), result.Reflection.Wave.Model
	if wave := &result.Reflection.Wave; wave.Model == reflection.Split {
		if row.Split = (&Refusal{Reason: wave.Reason}); wave.ForcedBy != nil {
			// The same reason has many causes, which the instruction tells apart.
			mnemonic, _, _ := strings.Cut(wave.ForcedBy.Text, " ")
			row.Split = &Refusal{mnemonic + ": " + wave.Reason, *wave.ForcedBy}
		}
	}
	for _, w := range result.Reflection.Warnings {
		if !slices.Contains(row.Warnings, w.Kind) {
			row.Warnings = append(row.Warnings, w.Kind)
		}
	}
	if c.Validator == nil {
		return
	}
	var answer validate.Result
	for _, words := range result.Modules() {
		if answer = c.Validator.Validate(ctx, words); answer.Verdict != validate.Valid {
			break
		}
	}
	switch answer.Verdict {
	case validate.Valid:
		row.Valid = true
	case validate.Invalid:
		row.Invalid = answer.Message
	default:
		row.Unchecked = answer.Message
	}
}

func (r *Row) setFailure(err error) {
	if _, ok := errors.AsType[*translate.MalformedError](err); ok {
		r.Invalid = err.Error()
		return
	}
	refused, ok := errors.AsType[*translate.RefusedError](err)
	if !ok || len(refused.Blockers) == 0 {
		r.Error = err.Error()
		return
	}
	seen := map[string]bool{}
	for _, b := range refused.Blockers {
		if !seen[b.Reason] {
			seen[b.Reason] = true
			r.Refused = append(r.Refused, Refusal{b.Reason, reflection.Site{Offset: b.Offset, Text: b.Text}})
		}
	}
}

// TSVHeader is the line that goes before those of [Row.TSV].
const TSVHeader = "program\tcontext\tarch\tstage\tinstructions\twords\tmodel\tmicroseconds\trefused\tvalid\tinvalid\twarnings\terror\n"

// TSV gives the row as a line whose cells all stay text in a spreadsheet.
func (r *Row) TSV() string {
	var instructions, words, microseconds, valid string
	if r.Words > 0 {
		instructions, words = strconv.Itoa(r.Instructions), strconv.Itoa(r.Words)
	}
	if r.Words > 0 || r.Microseconds > 0 {
		microseconds = strconv.FormatInt(r.Microseconds, 10)
	}
	if r.Valid {
		valid = "yes"
	} else if r.Invalid != "" {
		valid = "no"
	}
	cells := []string{
		r.Program, r.Context, r.Arch, string(r.Stage), instructions, words, string(r.Model), microseconds,
		join(r.Refused, "; "), valid, r.Invalid, join(r.Warnings, " "), strings.TrimSpace(r.Error + " " + r.Unchecked),
	}
	for i, cell := range cells {
		cells[i] = escape(strings.ReplaceAll(cell, `\`, `\\`))
		// A spreadsheet would take these for a formula or a quoted cell.
		if first := strings.TrimLeft(cells[i], " "); first != "" && strings.ContainsAny(first[:1], `=+-@"'`) {
			cells[i] = "'" + cells[i]
		}
	}
	return strings.Join(cells, "\t") + "\n"
}

func join[T any](list []T, separator string) string {
	texts := make([]string, len(list))
	for i, item := range list {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, separator)
}

// escape writes control characters, line separators and stray bytes as Go would.
func escape(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(s[:size])
		} else {
			b.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		}
		s = s[size:]
	}
	return b.String()
}
