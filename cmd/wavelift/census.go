package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/internal/plural"
	"github.com/wavelift/wavelift/internal/textfile"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate"
	"github.com/wavelift/wavelift/validate/census"
)

type censusFlags struct {
	program                programFlags
	config                 census.Config
	tsv, keep              string
	device                 deviceFlags
	validate, strict, json bool
}

func censusCommand() *cobra.Command {
	var f censusFlags
	c := &cobra.Command{
		Use:   "census PATH...",
		Short: "Translate every program in stores, folders and files, and report",
		Example: `  wavelift census my-title --validate --tsv census.tsv
  wavelift census librocrand.so.1 --arch gfx1030 --keep my-store`,
		Args: operands(cobra.MinimumNArgs(1)),
		RunE: f.run,
	}
	f.program.register(c)
	registerOptions(c, &f.config.Translate, reflection.Direct)
	registerTarget(c, &f.device)
	c.Flags().BoolVar(&f.validate, "validate", false, "check every module with spirv-val")
	c.Flags().BoolVar(&f.strict, "strict", false, "exit with status 1 if a program is refused")
	c.Flags().BoolVar(&f.json, "json", false, "print the summary as JSON")
	c.Flags().StringVar(&f.tsv, "tsv", "", "write a row for each program and context to `FILE`; - prints them in place of the summary")
	c.Flags().StringVar(&f.keep, "keep", "", "add every program to the store in `DIR`")
	c.Flags().IntVarP(&f.config.Workers, "jobs", "j", 0, "work on `N` programs at once (one for each CPU)")
	return c
}

func (f *censusFlags) run(c *cobra.Command, paths []string) (err error) {
	if f.config.Workers < 0 || f.json && isStandardOutput(f.tsv) {
		return usageError(c, errors.New("-j cannot be negative, nor --json go with --tsv -"))
	}
	if err := checkTable(f.tsv); err != nil {
		return err
	}
	if err := describeTarget(f.device, &f.config.Translate); err != nil {
		return err
	}
	f.config.Load, f.config.Kernel = f.program.Options, f.program.kernel
	var noValidator error
	if f.validate {
		f.config.Validator = new(validate.Find())
		_, noValidator = f.config.Validator.Path()
	}
	if f.keep != "" {
		if f.config.Keep, err = store.Create(f.keep); err != nil {
			return err
		}
	}
	table, bar := []byte(census.TSVHeader), newProgress()
	f.config.Row = func(row *census.Row, done float64) {
		if bar.step(done); f.tsv != "" {
			table = append(table, row.TSV()...)
		}
	}
	summary, err := census.Run(c.Context(), paths, f.config)
	bar.clear()
	if err != nil {
		return err
	}
	if err := f.report(c, summary, table); err != nil {
		return err
	}
	return f.outcome(summary, noValidator)
}

// checkTable lets the table replace only an earlier one. Any other file may be
// an input, as it is when "--tsv *.bin" lacks the table's name.
func checkTable(path string) error {
	if path == "" || isStandardOutput(path) {
		return nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // Writing reports what is wrong with the path.
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // The file is only read.
	head, err := io.ReadAll(io.LimitReader(file, 64))
	if err == nil && !bytes.HasPrefix(textfile.UTF8(head), []byte("program\tcontext\t")) {
		err = fmt.Errorf("--tsv would destroy %s, which is no census table; remove it, or name another file", path)
	}
	return err
}

func (f *censusFlags) report(c *cobra.Command, summary *census.Summary, table []byte) (err error) {
	switch {
	case f.json:
		out := json.NewEncoder(c.OutOrStdout())
		out.SetIndent("", "  ")
		err = out.Encode(summary)
	case !isStandardOutput(f.tsv):
		_, err = fmt.Fprint(c.OutOrStdout(), summary)
	}
	if err != nil || f.tsv == "" {
		return err
	}
	return writeOutputs(c, nil, atomicfile.File{Path: f.tsv, Data: table})
}

func (f *censusFlags) outcome(s *census.Summary, noValidator error) error {
	all := plural.Of(s.Programs, "program")
	switch {
	case noValidator != nil:
		return withStatus(statusUnavailable, fmt.Errorf("validator unavailable, so nothing counts as valid: %w", noValidator))
	case len(s.Invalid) > 0:
		return withStatus(statusRefused, fmt.Errorf("%d of %s gave an invalid module", len(s.Invalid), all))
	case len(s.Unchecked) > 0:
		return withStatus(statusUnavailable, fmt.Errorf("validator unavailable for %s: %s", plural.Of(len(s.Unchecked), "module"), s.Unchecked[0].Unchecked))
	case len(s.Errors) > 0:
		return fmt.Errorf("%d of %s met an error; the first is %s: %s", len(s.Errors), all, s.Errors[0].Program, s.Errors[0].Error)
	case s.Programs == 0:
		return errors.New("no program was found, or none fits --arch, --stage, --wave and --kernel")
	case f.strict && s.Refused > 0:
		return withStatus(statusRefused, fmt.Errorf("refused %d of %s", s.Refused, all))
	}
	return nil
}

// progress is one line on standard error, if that is a terminal.
type progress struct {
	terminal bool
	programs int
	shown    time.Time
}

func newProgress() *progress { return &progress{terminal: term.IsTerminal(int(os.Stderr.Fd()))} }

func (p *progress) step(done float64) {
	if p.programs++; p.terminal && time.Since(p.shown) > 100*time.Millisecond {
		p.shown = time.Now()
		fmt.Fprintf(os.Stderr, "\r%s, %.0f%% of the files", plural.Of(p.programs, "program"), 100*done)
	}
}

func (p *progress) clear() {
	if p.terminal {
		fmt.Fprintf(os.Stderr, "\r%50s\r", "")
	}
}
