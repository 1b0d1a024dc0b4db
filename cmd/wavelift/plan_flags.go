package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/translate/plan"
)

// pathsFlag holds the fast paths to avoid, and is set by naming those that may be taken.
type pathsFlag struct{ avoid *[]plan.Path }

func (pathsFlag) Type() string   { return "paths" }
func (pathsFlag) String() string { return "" }

func (f pathsFlag) Set(text string) error {
	avoid := plan.FastPaths()
	for name := range strings.SplitSeq(text, ",") {
		if name != "auto" && name != "general" && !slices.Contains(plan.FastPaths(), plan.Path(name)) {
			return fmt.Errorf("%q is neither auto, general nor one of %v", name, plan.FastPaths())
		}
		avoid = slices.DeleteFunc(avoid, func(p plan.Path) bool { return name == "auto" || string(p) == name })
	}
	*f.avoid = avoid
	return nil
}

func registerPlan(c *cobra.Command, avoid *[]plan.Path, budget *uint64) {
	c.Flags().Var(pathsFlag{avoid}, "path", "a draw's `PATHS`: auto (the default), general, or some of vertex, tessellator, geometry and mesh")
	c.Flags().Uint64Var(budget, "budget", 0, "cut a draw into batches that need at most `BYTES` between their passes (default 64 MiB)")
}

// describePlan says in a few words how a draw runs.
func describePlan(passes int, paths []plan.Path) string {
	count := fmt.Sprint(passes, " passes")
	if passes == 1 {
		count = "1 pass"
	}
	if len(paths) == 0 {
		return count + " on the general path"
	}
	return fmt.Sprintf("%s with the fast paths %v", count, paths)
}
