package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
)

func coverageCommand() *cobra.Command {
	archs := isa.Archs()
	c := &cobra.Command{
		Use:     "coverage",
		Short:   "List how many opcodes are translated, and why the others are refused",
		Example: "  wavelift coverage --arch gfx1030",
		Args:    operands(cobra.NoArgs),
		Run: func(c *cobra.Command, _ []string) {
			for i, arch := range archs {
				if i > 0 {
					fmt.Fprintln(c.OutOrStdout())
				}
				printCoverage(c.OutOrStdout(), arch, translate.Coverage(arch))
			}
		},
	}
	c.Flags().Var(parsed{"ARCH", func(name string) error {
		arch, err := isa.ParseArch(name)
		archs = []isa.Arch{arch}
		return err
	}}, "arch", "list only this architecture")
	return c
}

func printCoverage(w io.Writer, arch isa.Arch, all []translate.Support) {
	families := map[isa.Family][]translate.Support{}
	for _, s := range all {
		families[s.Op.Family()] = append(families[s.Op.Family()], s)
	}
	order := slices.Sorted(maps.Keys(families))
	fmt.Fprintf(w, "%-16v %10s %8s %8s\n", arch, "translated", "refused", "share")
	for _, family := range order {
		printShare(w, family.String(), families[family])
	}
	printShare(w, "all", all)
	for _, family := range order {
		byReason := map[string][]string{}
		for _, s := range families[family] {
			if s.Refusal != "" {
				byReason[s.Refusal] = append(byReason[s.Refusal], s.Op.String())
			}
		}
		for _, reason := range slices.Sorted(maps.Keys(byReason)) {
			fmt.Fprintf(w, "\n  refused, %v: %s\n", family, reason)
			for line := range slices.Chunk(byReason[reason], 4) {
				fmt.Fprintf(w, "    %s\n", strings.Join(line, " "))
			}
		}
	}
}

func printShare(w io.Writer, name string, list []translate.Support) {
	translated := 0
	for _, s := range list {
		if s.Refusal == "" {
			translated++
		}
	}
	fmt.Fprintf(w, "  %-14s %10d %8d %7.1f%%\n", name, translated, len(list)-translated, 100*float64(translated)/float64(max(len(list), 1)))
}
