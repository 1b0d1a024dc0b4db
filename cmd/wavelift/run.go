package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

type runFlags struct {
	program  programFlags
	options  translate.Options
	config   runner.Config
	job, out string
	timeout  time.Duration
}

func runCommand() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:     "run PROGRAM --job JOB.json --out DIR",
		Short:   "Translate a program and run a job with it on a Vulkan device",
		Example: "  wavelift run saxpy/gfx1030.hsaco --job saxpy/job.json --out results",
		Args:    operands(cobra.ExactArgs(1)),
		RunE:    func(c *cobra.Command, args []string) error { return f.run(c, args[0]) },
	}
	f.program.register(c)
	registerOptions(c, &f.options, reflection.Paged)
	c.Flags().StringVar(&f.job, "job", "", "the job's `FILE`")
	c.Flags().StringVar(&f.out, "out", "", "write each buffer to `DIR`/NAME.bin")
	c.Flags().StringVar(&f.config.Device, "device", "", "a device's number, or part of its `NAME` ($"+runner.DeviceVariable+", or else the best)")
	c.Flags().Var(parsed{"TIME", f.parseTimeout}, "timeout", fmt.Sprintf("give up on a dispatch after this long, as in 90s (%v)", runner.DefaultTimeout))
	return c
}

// parseTimeout takes a bare number for seconds.
func (f *runFlags) parseTimeout(text string) (err error) {
	if f.timeout, err = time.ParseDuration(text); err != nil {
		f.timeout, err = time.ParseDuration(text + "s")
	}
	if err != nil || f.timeout <= 0 {
		return errors.New("it is a time above zero, such as 90s or 5m")
	}
	return nil
}

func (f *runFlags) run(c *cobra.Command, path string) error {
	if f.job == "" || f.out == "" {
		return usageError(c, errors.New("--job and --out are needed"))
	}
	job, err := runner.ReadJob(f.job)
	if err != nil {
		return err
	}
	job.Timeout, job.Group = f.timeout, cmp.Or(job.Group, f.options.GroupSize)
	f.program.kernel = cmp.Or(f.program.kernel, job.Kernel)
	e, err := f.program.load(c, path)
	if err != nil {
		return err
	}
	if err := f.checkOut(job, path); err != nil {
		return err
	}
	result, err := f.dispatch(c, e, job)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	var files []atomicfile.File
	for _, b := range job.Buffers {
		files = append(files, atomicfile.File{Path: f.outPath(b), Data: result.Buffers[b.Name]})
	}
	if err := os.MkdirAll(f.out, 0o777); err != nil {
		return err
	}
	return atomicfile.Write(files...)
}

func (f *runFlags) outPath(b runner.Buffer) string { return filepath.Join(f.out, b.Name+".bin") }

func (f *runFlags) checkOut(job *runner.Job, programPath string) error {
	inputs := []string{programPath}
	for _, b := range job.Buffers {
		inputs = append(inputs, b.Path)
	}
	for _, b := range job.Buffers {
		if err := spareInputs(inputs, f.outPath(b)); err != nil {
			return fmt.Errorf("%w; choose another --out", err)
		}
	}
	return nil
}

func (f *runFlags) dispatch(c *cobra.Command, e load.Entry, job *runner.Job) (*runner.Result, error) {
	r, err := runner.Open(f.config)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if reason := r.Info().Unfit; reason != "" {
		warn(c, "%s", reason)
	}
	result, err := r.Run(c.Context(), e.Program, job, f.options)
	if errors.Is(err, runner.ErrTimeout) {
		return nil, fmt.Errorf("%w; the kernel may never end, or may need a longer --timeout", err)
	}
	if err != nil {
		return nil, err
	}
	printWarnings(c, e, &result.Reflection)
	if result.Unvalidated != nil {
		warn(c, "the module ran without validation: %v", result.Unvalidated)
	}
	fmt.Fprintf(c.OutOrStdout(), "%s: %s model on %s, compiled in %v, ran in %v\n", e.Name, result.Reflection.Wave.Model,
		r.Info().Name, result.CompileTime.Round(time.Microsecond), result.Times[0].Round(time.Microsecond))
	return result, nil
}
