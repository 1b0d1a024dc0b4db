package main

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/internal/plural"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/validate/roundtrip"
)

type roundtripFlags struct {
	config            roundtrip.Config
	partners, only    []string
	pictures, modules string
}

func roundtripCommand() *cobra.Command {
	var f roundtripFlags
	c := &cobra.Command{
		Use:     "roundtrip SOURCES CAPTURES",
		Short:   "Compare GLSL with the translation of its machine code on a Vulkan device",
		Example: "  wavelift roundtrip testdata/shaders/src testdata/shaders/store/gfx1030 --pictures out",
		Args:    operands(cobra.ExactArgs(2)),
		RunE:    func(c *cobra.Command, args []string) error { return f.run(c, args[0], args[1]) },
	}
	flags := c.Flags()
	flags.StringArrayVar(&f.partners, "partners", nil, "also look in `DIR` for the other stage of a lone shader")
	flags.StringSliceVar(&f.only, "only", nil, "take only the shaders of these `NAMES`")
	flags.Uint64Var(&f.config.Seed, "seed", 0, "the `NUMBER` that picks the inputs")
	flags.StringVar(&f.pictures, "pictures", "", "write each target and image to `DIR`/SHADER.NAME.png")
	flags.Uint32Var(&f.config.TimeScale, "time", 0, "also time what matches, a draw on targets `N` times as wide and as high")
	flags.StringVar(&f.modules, "compile", "", "run nothing, and write the sources as SPIR-V to `DIR`, which can then be SOURCES")
	registerMapping(c, &f.config.Options)
	registerDevice(c, &f.config.Device)
	registerProfile(c, &f.config.Profile, holdsBack)
	registerTimeout(c, &f.config.Timeout)
	registerPlan(c, &f.config.Avoid, &f.config.BudgetBytes)
	return c
}

func (f *roundtripFlags) run(c *cobra.Command, sources, captures string) error {
	cases, err := roundtrip.Find(sources, captures, f.partners...)
	if err != nil {
		return err
	}
	for _, name := range f.only {
		if !slices.ContainsFunc(cases, func(rc *roundtrip.Case) bool { return rc.Name == name }) {
			return fmt.Errorf("%s has no capture named %s", captures, name)
		}
	}
	cases = slices.DeleteFunc(cases, func(rc *roundtrip.Case) bool { return f.only != nil && !slices.Contains(f.only, rc.Name) })
	if f.modules != "" {
		return f.compile(c, cases)
	}
	f.config.Checkpoint = func(report roundtrip.Report) { send(c, checkpointPrefix, report) }
	tester, err := roundtrip.Open(f.config)
	if err != nil {
		return err
	}
	defer tester.Close()
	if first, err := strconv.ParseUint(os.Getenv(workerVariable), 10, 31); err == nil {
		return f.work(c, tester, cases[min(int(first), len(cases)):])
	}
	warnIfUnfit(c, tester.Info())
	next, matched, all := 0, 0, 0
	var times timings
	for next < len(cases) {
		err := supervise(c, next, len(cases), func(report roundtrip.Report) {
			rc := cases[next]
			if next, all = next+1, all+rc.Shaders; report.Verdict == roundtrip.Match {
				matched, report.Reason = matched+rc.Shaders, fmt.Sprintf("%d values, %s", report.Written, plural.Of(report.Outliers, "outlier"))
			}
			if report.Passes > 0 {
				report.Reason += "; " + describePlan(report.Passes, report.Paths)
			}
			if report.Translated > 0 {
				report.Reason += "; " + times.add(rc.Name, &report)
			}
			fmt.Fprintf(c.OutOrStdout(), "%-20s %-8s %s\n", rc.Name, report.Verdict, report.Reason)
		})
		if err != nil {
			return err
		}
	}
	times.print(c.OutOrStdout())
	fmt.Fprintf(c.OutOrStdout(), "%d of %s matched on %s\n", matched, plural.Of(all, "shader"), tester.Info().Name)
	if matched < all {
		return withStatus(statusRefused, fmt.Errorf("%d of %s did not match", all-matched, plural.Of(all, "shader")))
	}
	return nil
}

func (f *roundtripFlags) compile(c *cobra.Command, cases []*roundtrip.Case) error {
	var files []atomicfile.File
	var failures []error
	for _, rc := range cases {
		modules, err := rc.Modules(c.Context())
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", rc.Name, err))
		}
		for name, words := range modules {
			files = append(files, atomicfile.File{Path: filepath.Join(f.modules, name), Data: spirv.Bytes(words)})
		}
	}
	return errors.Join(append(failures, writeInto(c, f.modules, files))...)
}

func (f *roundtripFlags) writePictures(c *cobra.Command, shader string, pictures map[string]image.Image) error {
	if f.pictures == "" {
		return nil
	}
	var files []atomicfile.File
	for name, picture := range pictures {
		file, err := pngFile(filepath.Join(f.pictures, shader+"."+filepath.Base(name)+".png"), picture)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	return writeInto(c, f.pictures, files)
}
