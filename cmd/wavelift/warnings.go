package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate/reflection"
)

func printWarnings(c *cobra.Command, e load.Entry, r *reflection.Reflection) {
	if context := &e.Program.Context; e.Assumed {
		warn(c, "no context was given, so this is taken for a %s shader with waves of %d and %d user SGPRs",
			context.Stage, context.Wave, context.UserSGPRs)
	}
	for _, w := range r.Warnings {
		if w.At != nil {
			warn(c, "%#x: %s: %s", w.At.Offset, w.At.Text, w.Message)
		} else {
			warn(c, "%s", w.Message)
		}
	}
}

// printAssumedImages is for a translation alone. The runner holds each assumption to the descriptor.
func printAssumedImages(c *cobra.Command, r *reflection.Reflection) {
	if slices.ContainsFunc(r.Bindings, func(b reflection.Binding) bool { return b.Assumed && b.View.Dim != "" }) {
		warn(c, "without a descriptor snapshot, images are taken to hold floats, and before gfx10 to be 2D")
	}
}

// printWarningsWithoutDevice says in one line what follows from having no device to ask.
func printWarningsWithoutDevice(c *cobra.Command, e load.Entry, r reflection.Reflection) {
	all, left := len(r.Warnings), "subnormals, rounding and NaNs"
	if slices.ContainsFunc(r.Warnings, func(w reflection.Warning) bool { return w.Kind == reflection.WarnReconvergence }) {
		left = "reconvergence, " + left
	}
	r.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), lacksControl)
	printWarnings(c, e, &r)
	if len(r.Warnings) < all {
		warn(c, "no device was named, so %s are left to the driver; name one with --device (see wavelift devices) or --profile", left)
	}
}

// lacksControl knows the warnings that almost every program draws without a device. Others of
// their kinds are about the program: that it rounds in a direction, or changes its mode as it runs.
func lacksControl(w reflection.Warning) bool {
	kinds := []reflection.WarningKind{reflection.WarnDenormals, reflection.WarnRounding, reflection.WarnSpecialValues, reflection.WarnReconvergence}
	return slices.Contains(kinds, w.Kind) &&
		strings.HasPrefix(w.Message, "the device cannot be told to ") && !strings.Contains(w.Message, "as the guest does")
}
