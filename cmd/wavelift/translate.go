package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/cmd/wavelift/internal/page"
	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/internal/plural"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate"
)

type translateFlags struct {
	program               programFlags
	options               translate.Options
	output, reflect, dump string
	html, snapshot        string
	device                deviceFlags
	validate              bool
}

func translateCommand() *cobra.Command {
	var f translateFlags
	c := &cobra.Command{
		Use:   "translate PROGRAM",
		Short: "Translate a program into a SPIR-V module",
		Example: `  wavelift translate saxpy.hsaco -o saxpy.spv --reflect saxpy.json --validate
  wavelift translate dump.hex --arch ps5 --wave 32 --group-size 8,8 -o dump.spv
  wavelift translate saxpy.hsaco --html saxpy.html`,
		Args: operands(cobra.ExactArgs(1)),
		RunE: func(c *cobra.Command, args []string) error { return f.run(c, args[0]) },
	}
	f.program.register(c)
	registerOptions(c, &f.options, reflection.Direct)
	registerTarget(c, &f.device)
	c.Flags().StringVarP(&f.output, "output", "o", "", "write the module to `FILE`, or - for standard output")
	c.Flags().StringVar(&f.reflect, "reflect", "", "write the reflection to `FILE` as JSON")
	c.Flags().StringVar(&f.dump, "dump", "", "write the flow graph, and the program after each pass, into `DIR`")
	c.Flags().StringVar(&f.html, "html", "", "write the assembly, the IR and the SPIR-V side by side to `FILE`")
	c.Flags().StringVar(&f.snapshot, "snapshot", "", "read the descriptors that instructions will find from `FILE`")
	c.Flags().BoolVar(&f.options.ReportMisses, "report-misses", false, "make the module note the descriptors that its table lacks")
	c.Flags().BoolVar(&f.options.WideBuffers, "wide-buffers", false, "with --buffers, move up to 16 bytes at once, for a host that keeps the guest's alignment")
	c.Flags().BoolVar(&f.options.ListRanges, "ranges", false, "list in the reflection the guest memory that the module reaches, and its key")
	c.Flags().BoolVar(&f.options.Debug, "debug", false, "put the guest's assembly into the module, for a debugger")
	c.Flags().BoolVar(&f.validate, "validate", false, "check the module with spirv-val before writing it")
	return c
}

func (f *translateFlags) run(c *cobra.Command, path string) error {
	piped := len(slices.DeleteFunc([]string{f.output, f.reflect, f.html}, func(path string) bool { return !isStandardOutput(path) }))
	if piped > 1 {
		return errors.New("two outputs cannot both go to standard output")
	}
	e, err := f.program.load(c, path)
	if err != nil {
		return err
	}
	if f.snapshot != "" {
		if e.Descriptors, err = os.ReadFile(f.snapshot); err != nil {
			return err
		}
	}
	if f.options.Snapshot, err = reflection.ParseSnapshot(e.Descriptors); err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(f.snapshot, path), err)
	}
	if o := &f.options; f.snapshot != "" && o.Buffers == "" && !o.BindBuffers &&
		slices.ContainsFunc(o.Snapshot, func(s reflection.Sighting) bool { return s.Buffer != nil }) {
		warn(c, "the snapshot's buffers are compiled in only with --buffers, since the host must then check the module's key")
	}
	if err := describeTarget(f.device, &f.options); err != nil {
		return err
	}
	result, err := f.translate(c, e)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	printAssumedImages(c, &result.Reflection)
	if !f.device.given() {
		printWarningsWithoutDevice(c, e, result.Reflection)
	} else {
		printWarnings(c, e, &result.Reflection)
	}
	verdict := ""
	if f.validate {
		for _, words := range result.Modules() {
			if err := verdictError(validate.Find().Validate(c.Context(), words)); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		verdict = ", valid"
	}
	if err := f.write(c, path, e, result); err != nil || piped > 0 {
		return err
	}
	if f.output == "" {
		verdict += "; -o writes the module"
	}
	r := &result.Reflection
	fmt.Fprintf(c.OutOrStdout(), "%s: %s %s, %s, %d words, %s model%s\n",
		e.Name, r.Arch, r.Stage, plural.Of(r.Instructions, "instruction"), len(result.Words), r.Wave.Model, verdict)
	return nil
}

// translate writes each dump at once, since they matter most when translation fails.
func (f *translateFlags) translate(c *cobra.Command, e load.Entry) (*translate.Result, error) {
	var dumpErr error
	if f.dump != "" {
		dumpErr = os.MkdirAll(f.dump, 0o777)
		f.options.Dump = func(name string, text []byte) {
			if dumpErr == nil {
				dumpErr = writeOutputs(c, nil, atomicfile.File{Path: filepath.Join(f.dump, filepath.Base(name)), Data: text})
			}
		}
	}
	result, err := translate.Translate(e.Program, f.options)
	return result, errors.Join(err, dumpErr)
}

func (f *translateFlags) write(c *cobra.Command, path string, e load.Entry, result *translate.Result) error {
	var files []atomicfile.File
	if f.output != "" {
		files = append(files, atomicfile.File{Path: f.output, Data: spirv.Bytes(result.Words)})
	}
	if v := result.Reflection.Vertex; v != nil && f.output != "" && f.output != "-" {
		for _, h := range v.Helpers {
			name := strings.TrimSuffix(f.output, ".spv") + "." + string(h.Stage) + ".spv"
			files = append(files, atomicfile.File{Path: name, Data: spirv.Bytes(h.Words)})
		}
	}
	if f.reflect != "" {
		data, err := json.MarshalIndent(result.Reflection, "", "  ")
		if err != nil {
			return err
		}
		files = append(files, atomicfile.File{Path: f.reflect, Data: append(data, '\n')})
	}
	if f.html != "" {
		data, err := page.Render(e.Program, f.options)
		if err != nil {
			return err
		}
		files = append(files, atomicfile.File{Path: f.html, Data: data})
	}
	return writeOutputs(c, append(inputsOf(e, path), path, f.snapshot), files...)
}
