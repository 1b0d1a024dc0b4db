package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/validate"
)

const maxModuleBytes = 1 << 30

func validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate MODULE.spv...",
		Short: "Check SPIR-V modules with spirv-val, for Vulkan 1.3",
		Long: `Check SPIR-V modules with spirv-val, for Vulkan 1.3.

The validator is $WAVELIFT_SPIRV_VAL, or else is found under $VULKAN_SDK or on PATH.`,
		Example: "  wavelift validate saxpy.spv",
		Args:    operands(cobra.MinimumNArgs(1)),
		RunE:    validateAll,
	}
}

// validateAll reports on every module. The status is that of the first that is not valid.
func validateAll(c *cobra.Command, paths []string) error {
	validator := validate.Find()
	var failures []error
	for _, path := range paths {
		words, err := readModule(c, path)
		if err == nil {
			err = verdictError(validator.Validate(c.Context(), words))
		}
		if err != nil {
			failures = append(failures, withStatus(statusOf(err), fmt.Errorf("%s: %w", path, err)))
		} else {
			fmt.Fprintf(c.OutOrStdout(), "%s: valid\n", path)
		}
	}
	return errors.Join(failures...)
}

func verdictError(r validate.Result) error {
	switch r.Verdict {
	case validate.Valid:
		return nil
	case validate.Invalid:
		return withStatus(statusRefused, fmt.Errorf("invalid module: %s", r.Message))
	}
	return withStatus(statusUnavailable, fmt.Errorf("validator unavailable: %s", r.Message))
}

func readModule(c *cobra.Command, path string) ([]uint32, error) {
	r := c.InOrStdin()
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		defer f.Close() //nolint:errcheck // The file is only read.
		r = f
	}
	data, err := io.ReadAll(io.LimitReader(r, maxModuleBytes+1))
	if err != nil {
		return nil, err
	}
	const magic = 0x07230203
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		switch {
		case len(data) < 4 || order.Uint32(data) != magic:
			continue
		case len(data) > maxModuleBytes:
			return nil, fmt.Errorf("it is over the limit of %d bytes", maxModuleBytes)
		case len(data)%4 != 0:
			return nil, fmt.Errorf("truncated: %d bytes are no whole number of words", len(data))
		}
		words := make([]uint32, len(data)/4)
		_, err := binary.Decode(data, order, words)
		return words, err
	}
	return nil, errors.New("not a SPIR-V module")
}
