package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate"
)

type translateFlags struct {
	program               programFlags
	options               translate.Options
	output, reflect, dump string
	validate              bool
}

func translateCommand() *cobra.Command {
	var f translateFlags
	c := &cobra.Command{
		Use:   "translate PROGRAM",
		Short: "Translate a program into a SPIR-V module",
		Example: `  wavelift translate saxpy.hsaco -o saxpy.spv --reflect saxpy.json --validate
  wavelift translate dump.hex --arch ps5 --wave 32 --group-size 8,8 -o dump.spv`,
		Args: operands(cobra.ExactArgs(1)),
		RunE: func(c *cobra.Command, args []string) error { return f.run(c, args[0]) },
	}
	f.program.register(c)
	registerOptions(c, &f.options, reflection.Direct)
	c.Flags().StringVarP(&f.output, "output", "o", "", "write the module to `FILE`, or - for standard output")
	c.Flags().StringVar(&f.reflect, "reflect", "", "write the reflection to `FILE` as JSON")
	c.Flags().StringVar(&f.dump, "dump", "", "write the program after each pass into `DIR`")
	c.Flags().BoolVar(&f.validate, "validate", false, "check the module with spirv-val before writing it")
	return c
}

func (f *translateFlags) run(c *cobra.Command, path string) error {
	if f.output == "-" && f.reflect == "-" {
		return errors.New("the module and the reflection cannot both go to standard output")
	}
	e, err := f.program.load(c, path)
	if err != nil {
		return err
	}
	result, err := f.translate(e)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	printWarnings(c, e, &result.Reflection)
	verdict := ""
	if f.validate {
		if err := verdictError(validate.Find().Validate(c.Context(), result.Words)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		verdict = ", valid"
	}
	if err := f.write(c, []string{path, e.Context}, result); err != nil || f.output == "-" || f.reflect == "-" {
		return err
	}
	if f.output == "" {
		verdict += "; -o writes the module"
	}
	r := &result.Reflection
	fmt.Fprintf(c.OutOrStdout(), "%s: %s %s, %d instructions, %d words, %s model%s\n",
		e.Name, r.Arch, r.Stage, r.Instructions, len(result.Words), r.Wave.Model, verdict)
	return nil
}

// translate writes each dump at once, since they matter most when translation fails.
func (f *translateFlags) translate(e load.Entry) (*translate.Result, error) {
	var dumpErr error
	if f.dump != "" {
		dumpErr = os.MkdirAll(f.dump, 0o777)
		f.options.Dump = func(name string, text []byte) {
			if dumpErr == nil {
				dumpErr = atomicfile.Write(atomicfile.File{Path: filepath.Join(f.dump, filepath.Base(name)), Data: text})
			}
		}
	}
	result, err := translate.Translate(e.Program, f.options)
	return result, errors.Join(err, dumpErr)
}

func (f *translateFlags) write(c *cobra.Command, inputs []string, result *translate.Result) error {
	var files []atomicfile.File
	if f.output != "" {
		data, err := binary.Append(nil, binary.LittleEndian, result.Words)
		if err != nil {
			return err
		}
		files = append(files, atomicfile.File{Path: f.output, Data: data})
	}
	if f.reflect != "" {
		data, err := json.MarshalIndent(result.Reflection, "", "  ")
		if err != nil {
			return err
		}
		files = append(files, atomicfile.File{Path: f.reflect, Data: append(data, '\n')})
	}
	return writeOutputs(c, inputs, files...)
}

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
