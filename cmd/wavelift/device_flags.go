package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate/runner"
)

func registerDevice(c *cobra.Command, device *string) {
	c.Flags().StringVar(device, "device", "", "a device's number, or part of its `NAME` ($"+runner.DeviceVariable+", or else the best)")
}

// registerTarget is for commands that run nothing. Their output must not depend on the machine unless they are told so.
func registerTarget(c *cobra.Command, device *string) {
	c.Flags().StringVar(device, "device", "", "translate for a device of this machine: its number, or part of its `NAME`")
}

// describeTarget gives o the features and limits of a device, if one is named. A subgroup size in o stays.
func describeTarget(device string, o *translate.Options) error {
	if device == "" {
		return nil
	}
	r, err := runner.Open(runner.Config{Device: device, Robust: o.BindBuffers, SkipValidation: true})
	if err != nil {
		return err
	}
	defer r.Close()
	own := r.Info().Device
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
func openDevice(c *cobra.Command, device string, o *translate.Options) (*runner.Runner, error) {
	r, err := runner.Open(runner.Config{Device: device, Robust: o.BindBuffers})
	if err == nil {
		warnIfUnfit(c, r.Info())
	}
	return r, err
}

func warnIfUnfit(c *cobra.Command, info runner.Info) {
	if info.Unfit != "" {
		warn(c, "%s", info.Unfit)
	}
}
