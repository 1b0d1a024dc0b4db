package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/cmd/internal/version"
	"github.com/wavelift/wavelift/grammar"
	"github.com/wavelift/wavelift/isa"
)

func addVersion(root *cobra.Command) {
	root.Version = version.String()
	// The checksum takes a moment, so it waits until it is printed.
	cobra.AddTemplateFunc("grammars", func() string {
		return fmt.Sprintf("SPIR-V grammar %s\nISA grammar %s %v", grammar.SPIRVVersion(), grammar.ISAVersion(), isa.Archs())
	})
	root.SetVersionTemplate(fmt.Sprintf("wavelift {{.Version}} (%s, %s/%s)\n{{grammars}}\n", runtime.Version(), runtime.GOOS, runtime.GOARCH))
}
