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
	if slices.ContainsFunc(r.Bindings, func(b reflection.Binding) bool { return b.Assumed && b.View.Dim != "" }) {
		warn(c, "without a descriptor snapshot, images are taken to hold floats, and before gfx10 to be 2D")
	}
	for _, w := range r.Warnings {
		if w.At != nil {
			warn(c, "%#x: %s: %s", w.At.Offset, w.At.Text, w.Message)
		} else {
			warn(c, "%s", w.Message)
		}
	}
}

// printWarningsWithoutDevice says in one line what follows from having no device to ask.
func printWarningsWithoutDevice(c *cobra.Command, e load.Entry, r reflection.Reflection) {
	all := len(r.Warnings)
	r.Warnings = slices.DeleteFunc(slices.Clone(r.Warnings), lacksFloatControl)
	printWarnings(c, e, &r)
	if len(r.Warnings) < all {
		warn(c, "no device was named, so subnormals, rounding and NaNs are left to the driver; name one with --device (see wavelift devices)")
	}
}

// lacksFloatControl knows the warnings that almost every program draws without a device. Others of
// their kinds are about the program: that it rounds in a direction, or changes its mode as it runs.
func lacksFloatControl(w reflection.Warning) bool {
	kinds := []reflection.WarningKind{reflection.WarnDenormals, reflection.WarnRounding, reflection.WarnSpecialValues}
	return slices.Contains(kinds, w.Kind) &&
		strings.HasPrefix(w.Message, "the device cannot be told to ") && !strings.Contains(w.Message, "as the guest does")
}
