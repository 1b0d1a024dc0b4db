package runner

import (
	"context"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
)

// Run translates a program with o, completed by [Runner.Options], and executes
// it. An error of the translator is returned as it is.
func (r *Runner) Run(ctx context.Context, p *program.Program, job *Job, o translate.Options) (*Result, error) {
	o, err := r.Options(p, job, o)
	if err != nil {
		return nil, err
	}
	module, err := translate.Translate(p, o)
	if err != nil {
		return nil, err
	}
	return r.Execute(ctx, p, job, module.Words, &module.Reflection)
}
