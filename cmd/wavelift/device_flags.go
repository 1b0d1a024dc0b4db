package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/textfile"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/validate/runner"
)

func registerDevice(c *cobra.Command, device *string) {
	c.Flags().StringVar(device, "device", "", "a device's number, or part of its `NAME` ($"+runner.DeviceVariable+", or else the best)")
}

// registerProfile adds --profile, whose usage starts with what it does.
func registerProfile(c *cobra.Command, target **translate.Device, does string) {
	var names []string
	for _, p := range profile.All() {
		names = append(names, p.Name)
	}
	c.Flags().Var(parsed{"NAME|FILE", func(text string) error {
		p, err := findProfile(text)
		*target = &p.Device
		return err
	}}, "profile", fmt.Sprintf("%s %s, or what 'wavelift devices --json' printed", does, strings.Join(names, ", ")))
}

const holdsBack = "hold the device back to the features and limits of"

func findProfile(text string) (profile.Profile, error) {
	p, unnamed := profile.Named(text)
	if unnamed == nil {
		return p, nil
	}
	data, err := os.ReadFile(text)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return p, fmt.Errorf("there is no such file, and %w", unnamed)
	case err != nil:
		return p, err
	}
	return profile.Parse(textfile.UTF8(data))
}

// deviceFlags say which device a command runs on, or translates for.
type deviceFlags struct {
	name    string
	profile *translate.Device
}

func (f *deviceFlags) register(c *cobra.Command) {
	registerDevice(c, &f.name)
	registerProfile(c, &f.profile, holdsBack)
}

func (f *deviceFlags) given() bool { return f.name != "" || f.profile != nil }

// registerTarget is for commands that run nothing. Their output must not depend on the machine unless they are told so.
func registerTarget(c *cobra.Command, f *deviceFlags) {
	c.Flags().StringVar(&f.name, "device", "", "translate for a device of this machine: its number, or part of its `NAME`")
	registerProfile(c, &f.profile, "translate for")
}

// describeTarget gives o the features and limits of a device, of a profile, or of what the two share. A subgroup size in o stays.
func describeTarget(f deviceFlags, o *translate.Options) error {
	var own translate.Device
	switch {
	case f.name != "":
		r, err := runner.Open(runner.Config{Device: f.name, Profile: f.profile, Robust: o.Binds(), SkipValidation: true})
		if err != nil {
			return err
		}
		defer r.Close()
		own = r.Info().Device
	case f.profile != nil:
		own = *f.profile
	}
	own.SubgroupSize = cmp.Or(o.Device.SubgroupSize, own.SubgroupSize)
	o.Device = own
	return nil
}

func registerTimeout(c *cobra.Command, limit *time.Duration) {
	c.Flags().Var(duration(limit), "timeout", fmt.Sprintf("give up on a dispatch or draw after this long, as in 90s (%v)", runner.DefaultTimeout))
}

// duration is a flag that takes a bare number for seconds.
func duration(d *time.Duration) parsed {
	return parsed{"TIME", func(text string) (err error) {
		if *d, err = time.ParseDuration(text); err != nil {
			*d, err = time.ParseDuration(text + "s")
		}
		if err != nil || *d <= 0 {
			return errors.New("it is a time above zero, such as 90s or 5m")
		}
		return nil
	}}
}

// openDevice opens a device for modules that are translated with o.
func openDevice(c *cobra.Command, f deviceFlags, o *translate.Options) (*runner.Runner, error) {
	r, err := runner.Open(runner.Config{Device: f.name, Profile: f.profile, Robust: o.Binds()})
	if err == nil {
		warnIfUnfit(c, r.Info())
	}
	return r, err
}

// narrowLavapipe gives lavapipe a width at which it can draw. The driver reads that once, when it is loaded.
func narrowLavapipe(c *cobra.Command) error {
	const variable = "LP_NATIVE_VECTOR_WIDTH"
	if os.Getenv(variable) != "512" {
		return nil
	}
	warn(c, "lavapipe crashes on any colour target if %s is 512, so this draw takes 256", variable)
	return os.Setenv(variable, "256")
}

func warnIfUnfit(c *cobra.Command, info runner.Info) {
	if info.Unfit != "" {
		warn(c, "%s", info.Unfit)
	}
}
