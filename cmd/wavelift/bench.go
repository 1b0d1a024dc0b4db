package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/bench"
)

func benchCommand() *cobra.Command {
	config := bench.Config{RepeatFor: time.Second}
	var device deviceFlags
	c := &cobra.Command{
		Use:     "bench DIR",
		Short:   "Time translated kernels against the same algorithms in GLSL",
		Example: "  wavelift bench testdata/kernels --target gfx1030,gfx900\n  wavelift bench testdata/kernels/saxpy --device lavapipe --job bench-cpu.json",
		Args:    operands(cobra.ExactArgs(1)),
		RunE: func(c *cobra.Command, args []string) error {
			if config.Repeat < 0 {
				return usageError(c, errors.New("--repeat cannot be negative"))
			}
			r, err := openDevice(c, device, &config.Options)
			if err != nil {
				return err
			}
			defer r.Close()
			fmt.Fprintln(c.OutOrStdout(), r.Info().Name+",", r.Info().Driver)
			return printBench(c, config.Targets, slices.Collect(bench.Run(c.Context(), r, args[0], config)))
		},
	}
	registerOptions(c, &config.Options, reflection.Direct)
	c.Flags().StringSliceVar(&config.Targets, "target", []string{"gfx1030"}, "time the code objects `NAME`.hsaco")
	c.Flags().StringVar(&config.Job, "job", "bench.json", "the `NAME` of each kernel's job")
	c.Flags().IntVar(&config.Repeat, "repeat", 5, "dispatch at least `N` more times, and take the fastest")
	c.Flags().Var(duration(&config.RepeatFor), "repeat-for", fmt.Sprintf("go on for at least this long, since an idle GPU is slow at first (%v)", config.RepeatFor))
	device.register(c)
	return c
}

func printBench(c *cobra.Command, targets []string, rows []bench.Row) error {
	table := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "target\tkernel\tmodel\tnative ms\ttranslated ms\tratio\tnative compile ms\ttranslated compile ms")
	ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
	for _, target := range targets {
		var run ratios
		for _, row := range rows {
			if row.Target == target && row.Translated.Run > 0 {
				fmt.Fprintf(table, "%s\t%s\t%s\t%.3f\t%.3f\t%.2f\t%.0f\t%.0f\n", target, row.Kernel, row.Model,
					ms(row.Native.Run), ms(row.Translated.Run), row.Ratio(), ms(row.Native.Compile), ms(row.Translated.Compile))
				run.add(row.Kernel, row.Translated.Run, row.Native.Run)
			}
		}
		if run.count > 0 {
			fmt.Fprintf(table, "%s\tgeometric mean\t\t\t\t%.2f\t\t\n", target, run.mean())
		}
	}
	failures := []error{table.Flush()}
	for _, row := range rows {
		name := strings.TrimSpace(row.Kernel + " " + row.Target)
		switch {
		case row.Err == nil:
		case row.Translated.Run > 0:
			failures = append(failures, withStatus(statusRefused, fmt.Errorf("%s: %w", name, row.Err)))
		default:
			failures = append(failures, fmt.Errorf("%s: %w", name, row.Err))
		}
	}
	return errors.Join(failures...)
}
