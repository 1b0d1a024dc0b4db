package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/storefile"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/isa/store"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/validate/runner"
)

// unlist gives the programs that a store's draw lists, if that is the only operand, and takes their contexts.
func (f *runFlags) unlist(paths []string) ([]string, error) {
	stem, listed := strings.CutSuffix(paths[0], storefile.DrawExtension)
	if !listed || len(paths) > 1 {
		return paths, nil
	}
	s, err := store.Open(filepath.Join(filepath.Dir(stem), ".."))
	if err != nil {
		return nil, fmt.Errorf("%s is in no store: %w", paths[0], err)
	}
	keys, err := s.Draw(store.Key(storefile.DrawFolder + "/" + filepath.Base(stem)))
	if err != nil {
		return nil, err
	}
	paths, contexts := make([]string, len(keys)), make([]string, len(keys))
	for i, key := range keys {
		paths[i], contexts[i] = s.Files(key)
	}
	f.program.Contexts, f.contexts = contexts[:1], contexts[1:]
	return paths, nil
}

func (f *runFlags) keepDraw(c *cobra.Command, entries []load.Entry, job *runner.Job) error {
	if job.Draw == nil {
		return fmt.Errorf("--keep is for a draw, but %s has none; census --keep keeps other programs", f.job)
	}
	var records []store.Record
	for _, e := range entries {
		p := e.Program
		records = append(records, store.Record{Code: p.Image[p.Entry:], Context: &p.Context, FetchShader: p.Fetch, SecondPart: p.SecondPart})
	}
	s, err := store.Create(f.keep)
	if err != nil {
		return err
	}
	key, err := s.PutDraw(records)
	if err == nil {
		fmt.Fprintln(c.OutOrStdout(), "kept as", filepath.Join(f.keep, string(key))+storefile.DrawExtension)
	}
	return err
}

// loadLater loads the programs after a draw's first. Those that its pipeline does not name are pixel shaders.
func (f *runFlags) loadLater(c *cobra.Command, first load.Entry, paths []string) ([]load.Entry, error) {
	entries := []load.Entry{first}
	for i, path := range paths {
		later := f.program
		later.kernel, later.Contexts, later.Stage = "", nil, program.StagePixel
		if p := first.Program.Context.Pipeline; p != nil && len(entries) < len(p.Stages) {
			later.Stage = p.Stages[len(entries)]
		}
		if f.contexts != nil {
			later.Contexts = f.contexts[i:][:1]
		}
		e, err := later.load(c, path)
		if err != nil {
			return nil, err
		}
		if e.Program.Context.Pixel != nil {
			load.Link(entries[len(entries)-1].Program, e.Program)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (f *runFlags) draw(c *cobra.Command, r *runner.Runner, entries []load.Entry, job *runner.Job) (*runner.Result, error) {
	var programs []*program.Program
	for _, e := range entries {
		programs = append(programs, e.Program)
	}
	if job.Draw.BudgetBytes = cmp.Or(f.budget, job.Draw.BudgetBytes); f.avoid != nil {
		job.Draw.Avoid = f.avoid
	}
	result, err := r.DrawAll(c.Context(), programs, job, f.options)
	if named, ok := errors.AsType[*translate.ProgramError](err); ok && len(programs) == 1 {
		err = named.Err
	}
	return result, err
}

// printPlan prints each module's warnings, and says how a draw ran if there was any choice.
func printPlan(c *cobra.Command, entries []load.Entry, p *plan.Plan) {
	for i := range p.Modules {
		if m := &p.Modules[i]; m.Program != plan.NoProgram {
			printWarnings(c, entries[m.Program], &m.Reflection)
		}
	}
	if len(p.Paths)+len(p.Declined) > 0 {
		fmt.Fprintf(c.ErrOrStderr(), "%s: %s\n", entries[0].Name, describePlan(len(p.Passes), p.Paths))
	}
	for _, d := range p.Declined {
		fmt.Fprintf(c.ErrOrStderr(), "%s: not the %s path: %s\n", entries[0].Name, d.Path, d.Reason)
	}
}
