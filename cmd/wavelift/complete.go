package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wavelift/wavelift/cmd/internal/unpack"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
)

// addCompletion adds the completion command, and completes each flag's values
// from what its help says that it takes.
func addCompletion(root *cobra.Command) {
	for _, c := range root.Commands() {
		c.Flags().VisitAll(func(f *pflag.Flag) {
			cobra.CheckErr(c.RegisterFlagCompletionFunc(f.Name, completer(f)))
		})
	}
	root.InitDefaultCompletionCmd()
	for _, c := range root.Commands() {
		if c.Name() == "completion" {
			c.Example = "  source <(wavelift completion bash)\n  wavelift completion fish > ~/.config/fish/completions/wavelift.fish"
			c.RunE = func(c *cobra.Command, _ []string) error { return usageError(c, errors.New("a shell is needed")) }
		}
	}
}

func completer(f *pflag.Flag) cobra.CompletionFunc {
	switch kind, _ := pflag.UnquoteUsage(f); {
	case f.Name == "kernel":
		return completeKernel
	case kind == "ARCH":
		names := []string{"ps4", "ps5"}
		for _, arch := range isa.Archs() {
			names = append(names, fmt.Sprint(arch))
		}
		return cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
	case kind == "FILE":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	case kind == "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case strings.Contains(kind, "|"):
		return cobra.FixedCompletions(strings.Split(kind, "|"), cobra.ShellCompDirectiveNoFileComp)
	}
	return cobra.NoFileCompletions
}

func completeKernel(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	seen := map[string]bool{"": true}
	for _, path := range args {
		for e := range load.File(path, load.Options{Zstd: unpack.Zstd}) {
			if !seen[e.Name] {
				names, seen[e.Name] = append(names, e.Name), true
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
