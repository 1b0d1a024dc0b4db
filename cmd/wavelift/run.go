package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/internal/plural"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/plan"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

type runFlags struct {
	program  programFlags
	options  translate.Options
	job, out string
	keep     string
	device   deviceFlags
	timeout  time.Duration
	avoid    []plan.Path
	budget   uint64
	// contexts has that of each program after the first, if a store has named them.
	contexts []string
}

func runCommand() *cobra.Command {
	var f runFlags
	c := &cobra.Command{
		Use:     "run PROGRAM... --job JOB.json --out DIR",
		Short:   "Translate a program and run a job with it on a Vulkan device",
		Example: "  wavelift run saxpy/gfx1030.hsaco --job saxpy/job.json --out results\n  wavelift run sprite.vertex.bin sprite.pixel.bin --job draw.json --out results",
		Args:    operands(cobra.MinimumNArgs(1)),
		RunE:    f.run,
	}
	f.program.register(c)
	registerOptions(c, &f.options, reflection.Paged)
	c.Flags().StringVar(&f.job, "job", "", "the job's `FILE`")
	c.Flags().StringVar(&f.out, "out", "", "write each buffer to `DIR`/NAME.bin (and NAME.npy, if it has a type), and each target to NAME.raw and NAME.png")
	c.Flags().StringVar(&f.keep, "keep", "", "also keep a draw's programs together in the store in `DIR`")
	f.device.register(c)
	registerTimeout(c, &f.timeout)
	registerPlan(c, &f.avoid, &f.budget)
	return c
}

func (f *runFlags) run(c *cobra.Command, paths []string) error {
	if f.job == "" || f.out == "" {
		return usageError(c, errors.New("--job and --out are needed"))
	}
	job, err := runner.ReadJob(f.job)
	if err != nil {
		return err
	}
	job.Timeout, job.Group = f.timeout, cmp.Or(job.Group, f.options.GroupSize)
	if paths, err = f.unlist(paths); err != nil {
		return err
	}
	entries, err := f.load(c, job, paths)
	if err == nil && f.keep != "" {
		err = f.keepDraw(c, entries, job)
	}
	if err != nil {
		return err
	}
	inputs := append([]string{f.job}, paths...)
	for i, e := range entries {
		inputs = append(inputs, inputsOf(e, paths[min(i, len(paths)-1)])...)
	}
	for _, b := range job.Buffers {
		inputs = append(inputs, b.Path)
	}
	if err := checkOut(inputs, f.bufferFiles(job, nil)); err != nil {
		return err
	}
	result, err := f.execute(c, entries, job)
	if err != nil {
		return fmt.Errorf("%s: %w", strings.Join(paths, " with "), err)
	}
	files := f.bufferFiles(job, result.Buffers)
	for _, p := range result.Pictures {
		picture, err := pngFile(filepath.Join(f.out, p.Name+".png"), p.Image())
		if err != nil {
			return err
		}
		files = append(files, picture, atomicfile.File{Path: filepath.Join(f.out, p.Name+".raw"), Data: p.Data})
	}
	if err := checkOut(inputs, files); err != nil {
		return err
	}
	if err := writeInto(c, f.out, files); err != nil || result.Trap == nil {
		return err
	}
	err = fmt.Errorf("%s: a wave ended in a trap at offset %#x: %s; the buffers hold what was written", paths[0], result.Trap.Offset, result.Trap.Text)
	return withStatus(statusRefused, err)
}

func (f *runFlags) load(c *cobra.Command, job *runner.Job, paths []string) ([]load.Entry, error) {
	f.program.kernel = cmp.Or(f.program.kernel, job.Kernel)
	if len(job.Dispatches) > 0 && len(paths) == 1 {
		return f.loadEach(c, job, paths[0])
	}
	first, err := f.program.load(c, paths[0])
	if err != nil || len(paths) == 1 {
		return []load.Entry{first}, err
	}
	if job.Draw == nil {
		return nil, fmt.Errorf("a second program is a draw's pixel shader, but %s has no draw", f.job)
	}
	return f.loadLater(c, first, paths[1:])
}

// loadEach gives the program of each of a job's dispatches. The flag stands in for a kernel that one does not name.
func (f *runFlags) loadEach(c *cobra.Command, job *runner.Job, path string) (entries []load.Entry, err error) {
	f.program.opened = f.program.open(c, path)
	loaded := map[string]load.Entry{}
	for _, d := range job.Dispatches {
		one := f.program
		if one.kernel = cmp.Or(d.Kernel, one.kernel); loaded[one.kernel].Program == nil {
			if loaded[one.kernel], err = one.load(c, path); err != nil {
				return nil, err
			}
		}
		entries = append(entries, loaded[one.kernel])
	}
	return entries, nil
}

func (f *runFlags) bufferFiles(job *runner.Job, contents map[string][]byte) (files []atomicfile.File) {
	for _, b := range job.Buffers {
		files = append(files, atomicfile.File{Path: filepath.Join(f.out, b.Name+".bin"), Data: contents[b.Name]})
		if b.NumPy != nil {
			files = append(files, atomicfile.File{Path: filepath.Join(f.out, b.Name+".npy"), Data: slices.Concat(b.NumPy, contents[b.Name])})
		}
	}
	return files
}

func checkOut(inputs []string, files []atomicfile.File) error {
	for _, file := range files {
		if err := spareInputs(inputs, file.Path); err != nil {
			return fmt.Errorf("%w; choose another --out", err)
		}
	}
	return nil
}

func (f *runFlags) execute(c *cobra.Command, entries []load.Entry, job *runner.Job) (*runner.Result, error) {
	if job.Draw != nil {
		if err := narrowLavapipe(c); err != nil {
			return nil, err
		}
	}
	r, err := openDevice(c, f.device, &f.options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if f.options.Addressing == reflection.Paged && !c.Flags().Changed("mark-pages") {
		f.options.MarkPages, f.options.MarkOnce = reflection.MarkDropped, true
	}
	results, err := f.start(c, r, entries, job)
	if errors.Is(err, runner.ErrTimeout) {
		advice := "a longer --timeout"
		if slices.ContainsFunc(entries, func(e load.Entry) bool { return e.Program.Kernel != nil && e.Program.Kernel.DynamicStack }) {
			advice += " or a larger --dynamic-stack"
		}
		return nil, fmt.Errorf("%w; the kernel may never end, or may need %s", err, advice)
	}
	if err != nil {
		return nil, err
	}
	last := results[len(results)-1]
	for i, result := range results {
		if result.Plan != nil {
			defer printPlan(c, entries, result.Plan)
		} else if !slices.ContainsFunc(entries[:i], func(e load.Entry) bool { return e.Program == entries[i].Program }) {
			printWarnings(c, entries[i], &result.Reflection)
		}
		printMarks(c, result, f.options.MarkOnce)
	}
	if last.Unvalidated != nil {
		warn(c, "the module ran without validation: %v", last.Unvalidated)
	}
	for i, result := range results {
		fmt.Fprintf(c.OutOrStdout(), "%s: %s model on %s, compiled in %v, ran in %v\n", entries[i].Name, result.Reflection.Wave.Model,
			r.Info().Name, result.CompileTime.Round(time.Microsecond), result.Times[0].Round(time.Microsecond))
	}
	return last, nil
}

// start gives the result of each dispatch, or of the draw.
func (f *runFlags) start(c *cobra.Command, r *runner.Runner, entries []load.Entry, job *runner.Job) ([]*runner.Result, error) {
	one := func(result *runner.Result, err error) ([]*runner.Result, error) { return []*runner.Result{result}, err }
	if job.Draw != nil {
		return one(f.draw(c, r, entries, job))
	}
	results, err := r.RunKernels(c.Context(), entries, job, runner.DeviceConfig{
		Options: f.options, Stdout: c.OutOrStdout(), Stderr: c.ErrOrStderr(), Warn: func(message string) { warn(c, "%s", message) },
	})
	if errors.Is(err, runner.ErrNeedsJob) && len(job.Dispatches) == 0 {
		return one(r.Run(c.Context(), entries[0].Program, job, f.options))
	}
	return results, err
}

// printMarks warns of the accesses that found no memory, and says which pages were written.
func printMarks(c *cobra.Command, result *runner.Result, once bool) {
	for _, kind := range []struct {
		mark reflection.Marks
		text string
	}{
		{reflection.MarkMissed, "loads gave zero from %s that no buffer of the job maps, from %#x on"},
		{reflection.MarkDropped, "stores were dropped in %s that no buffer of the job maps, such as %#x"},
		{reflection.MarkWritten, "stores reached %s, from %#x on"},
	} {
		pages := slices.DeleteFunc(slices.Clone(result.Pages), func(p reflection.MarkedPage) bool { return p.Marks&kind.mark == 0 })
		if len(pages) == 0 {
			continue
		}
		count := plural.Of(len(pages), "page")
		if once || result.LostMarks&kind.mark != 0 {
			count = "at least " + count
		}
		if kind.mark == reflection.MarkWritten {
			fmt.Fprintf(c.OutOrStdout(), kind.text+"\n", count, pages[0].Address)
		} else {
			warn(c, kind.text, count, pages[0].Address)
		}
	}
}
