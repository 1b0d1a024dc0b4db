package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/translate/profile"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

func devicesCommand() *cobra.Command {
	var features, asJSON, profiles bool
	c := &cobra.Command{
		Use:     "devices",
		Short:   "List the Vulkan devices, what each offers, and the wave models that it allows",
		Example: "  wavelift devices\n  wavelift devices --features\n  wavelift devices --json > laptop.json",
		Args:    operands(cobra.NoArgs),
		RunE: func(c *cobra.Command, _ []string) error {
			if profiles {
				return printProfiles(c.OutOrStdout(), profile.All(), asJSON)
			}
			offers, err := runner.Devices()
			if asJSON {
				return errors.Join(printProfiles(c.OutOrStdout(), profilesOf(offers), true), err)
			}
			for number, offer := range offers {
				if number > 0 {
					fmt.Fprintln(c.OutOrStdout())
				}
				printDevice(c.OutOrStdout(), number, &offer, features)
			}
			return err
		},
	}
	c.Flags().BoolVar(&features, "features", false, "list every feature by its Vulkan name")
	c.Flags().BoolVar(&asJSON, "json", false, "print the devices as --profile reads them, on this machine or another")
	c.Flags().BoolVar(&profiles, "profiles", false, "list the built-in profiles and their sources instead")
	return c
}

// profilesOf leaves out the devices that cannot be opened.
func profilesOf(offers []runner.Offer) []profile.Profile {
	all := []profile.Profile{}
	for _, offer := range offers {
		if len(offer.Models) > 0 {
			all = append(all, profile.Profile{Name: offer.Name, Source: offer.Driver, Default: offer.Default, Device: offer.Device})
		}
	}
	return all
}

func printProfiles(w io.Writer, all []profile.Profile, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(all)
	}
	for _, p := range all {
		fmt.Fprintf(w, "%-10s %s\n", p.Name, p.Source)
	}
	return nil
}

// highlights are the features that most often decide whether a program translates, and how well.
var highlights = []struct {
	title   string
	feature reflection.Feature
}{
	{"16-bit floats", reflection.ShaderFloat16},
	{"64-bit floats", reflection.ShaderFloat64},
	{"64-bit atomics", reflection.ShaderBufferInt64Atomics},
	{"f32 subnormals", reflection.ShaderDenormPreserveFloat32},
	{"mesh shaders", reflection.MeshShader},
	{"barycentrics", reflection.FragmentShaderBarycentric},
}

func printDevice(w io.Writer, number int, offer *runner.Offer, features bool) {
	row := func(title, text string) { fmt.Fprintf(w, "  %-18s %s\n", title, text) }
	if fmt.Fprintf(w, "%d: %s", number, offer.Name); offer.Default {
		fmt.Fprint(w, " (default)")
	}
	if fmt.Fprintln(w); offer.Driver != "" {
		row("driver", offer.Driver)
	}
	if id := offer.Device.Driver; id != 0 {
		row("VkDriverId", fmt.Sprint(uint32(id)))
	}
	if offer.Unfit != "" {
		row("unfit", offer.Unfit)
	}
	if len(offer.Models) == 0 {
		return
	}
	d := &offer.Device
	row("subgroup size", fmt.Sprint(d.SubgroupSize))
	row("workgroup", fmt.Sprintf("%d invocations, %d bytes", d.WorkgroupInvocations, d.WorkgroupBytes))
	row("push constants", fmt.Sprintf("%d bytes", d.PushConstantBytes))
	for _, h := range highlights {
		if slices.Contains(d.Features, h.feature) {
			row(h.title, "yes")
		} else {
			row(h.title, "no")
		}
	}
	for _, m := range offer.Models {
		row(fmt.Sprintf("wave%d %s", m.Wave, m.Model), m.Verdict)
	}
	if features {
		for _, f := range slices.Sorted(slices.Values(d.Features)) {
			row("feature", string(f))
		}
	}
}
