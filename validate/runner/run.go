package runner

import (
	"context"

	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
)

// Run translates a program with o, completed by [Runner.Options], and executes
// it. If the job's descriptors are not what the module assumed, it translates
// again. An error of the translator is returned as it is.
func (r *Runner) Run(ctx context.Context, p *program.Program, job *Job, o translate.Options) (*Result, error) {
	o, err := r.Options(p, job, o)
	if err != nil {
		return nil, err
	}
	l, err := newLaunch(p, job)
	if err != nil {
		return nil, err
	}
	return r.dispatch(ctx, &stage{launch: l, options: &o})
}
