// Wavelift translates AMD GCN and RDNA machine code into SPIR-V for Vulkan 1.3.
// See docs/commands.md, or run it with --help.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/validate/runner"
)

// status is the command's exit status.
type status int

const (
	statusRefused     status = 1
	statusBadInput    status = 2
	statusUnavailable status = 3
)

func main() {
	tidyUpOnSignals()
	out := &standardOutput{}
	if err := out.outcome(rootCommand(out).Execute()); err != nil {
		fmt.Fprintln(os.Stderr, "wavelift:", err)
		os.Exit(int(statusOf(err)))
	}
}

func rootCommand(out io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "wavelift",
		Short: "Translate AMD GCN and RDNA machine code into SPIR-V",
		Long: `Translate AMD GCN and RDNA machine code into SPIR-V for Vulkan 1.3.

A PROGRAM is a code object, an offload bundle, a HIP program or library, raw
code or a hex dump of it, or - for standard input. Raw code takes its context
from a JSON file of the same stem, from --context, or from --arch.

Exit status: 0 done; 1 refused or invalid; 2 bad usage or unreadable input;
3 validator or device unavailable.`,
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(c *cobra.Command, _ []string) error {
			return fmt.Errorf("a command is needed\n\n%s", c.UsageString())
		},
	}
	root.SetOut(out)
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(translateCommand(), runCommand(), censusCommand(), disasmCommand(), validateCommand(), coverageCommand())
	root.AddCommand(roundtripCommand(), benchCommand(), devicesCommand())
	addVersion(root)
	addCompletion(root)
	addHelp(root)
	return root
}

// addHelp adds cobra's help command, which on its own takes an unknown topic for a success.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, err := root.Find([]string{"help"})
	cobra.CheckErr(err)
	help.Example = "  wavelift help translate"
	help.Args = func(_ *cobra.Command, topic []string) error {
		_, _, err := root.Find(topic)
		return err
	}
}

func usageError(c *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, c.CommandPath())
}

// operands adds the command's usage line to a complaint about its operands.
func operands(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if err := check(c, args); err != nil {
			return fmt.Errorf("%w; usage: %s", err, c.UseLine())
		}
		return nil
	}
}

// statusError is an error with an exit status of its own.
type statusError struct {
	error
	status status
}

func withStatus(s status, err error) error { return &statusError{err, s} }

func statusOf(err error) status {
	if e, ok := errors.AsType[*statusError](err); ok {
		return e.status
	}
	_, refused := errors.AsType[*translate.RefusedError](err)
	_, malformed := errors.AsType[*translate.MalformedError](err)
	_, incomplete := errors.AsType[*load.StateError](err)
	arch, _ := errors.AsType[*isa.ArchError](err)
	switch {
	case refused, malformed, incomplete, arch != nil && arch.Unsupported, errors.Is(err, runner.ErrInvalid), errors.Is(err, runner.ErrTimeout):
		return statusRefused
	case errors.Is(err, runner.ErrUnavailable):
		return statusUnavailable
	}
	return statusBadInput
}

func warn(c *cobra.Command, format string, args ...any) {
	fmt.Fprintf(c.ErrOrStderr(), "wavelift: warning: "+format+"\n", args...)
}
