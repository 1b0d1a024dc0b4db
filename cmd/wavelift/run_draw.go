package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/validate/runner"
)

// loadLater loads the programs after a draw's first. Those that its pipeline does not name are pixel shaders.
func (f *runFlags) loadLater(c *cobra.Command, first load.Entry, paths []string) ([]load.Entry, error) {
	entries := []load.Entry{first}
	for _, path := range paths {
		later := f.program
		later.kernel, later.Contexts, later.Stage = "", nil, program.StagePixel
		if p := first.Program.Context.Pipeline; p != nil && len(entries) < len(p.Stages) {
			later.Stage = p.Stages[len(entries)]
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
