package main

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/cmd/internal/unpack"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
)

// parsed is a flag that a function parses.
type parsed struct {
	kind  string
	parse func(string) error
}

func (p parsed) Set(text string) error { return p.parse(text) }
func (p parsed) Type() string          { return p.kind }
func (parsed) String() string          { return "" }

// choice is a flag that takes one of some values, as they print, in any letter case.
func choice[T any](target *T, values ...T) parsed {
	var names []string
	for _, v := range values {
		names = append(names, fmt.Sprint(v))
	}
	return parsed{strings.Join(names, "|"), func(text string) error {
		i := slices.Index(names, strings.ToLower(text))
		if i < 0 {
			return fmt.Errorf("it is one of %s", strings.Join(names, ", "))
		}
		*target = values[i]
		return nil
	}}
}

// programFlags say which program is meant.
type programFlags struct {
	load.Options
	kernel, target string
	// opened is the file's entries, if several programs are to be picked from it.
	opened iter.Seq[load.Entry]
}

func (f *programFlags) register(c *cobra.Command) {
	f.Zstd = unpack.Zstd
	flags := c.Flags()
	flags.StringVar(&f.kernel, "kernel", "", "the kernel's `NAME` or part of it, mangled or not, in a file with several")
	flags.Var(parsed{"FILE", func(path string) error {
		f.Contexts = []string{path}
		return nil
	}}, "context", "the context of raw code")
	flags.Var(parsed{"ARCH", func(name string) (err error) {
		f.target = name
		f.Arch, err = isa.ParseArch(name)
		return err
	}}, "arch", "pick an architecture (gfx1030, ps5, ...), or give that of raw code")
	flags.Var(choice(&f.Stage, program.StageCompute, program.StagePixel, program.StageVertex, program.StagePrimitive),
		"stage", "pick a stage, or give that of raw code (compute)")
	flags.Var(choice(&f.Wave, isa.Wave32, isa.Wave64), "wave", "pick a wave size, or give that of raw code (64)")
}

// load reads the one program that a path and the flags stand for.
func (f *programFlags) load(c *cobra.Command, path string) (load.Entry, error) {
	e, err := f.pick(c, path)
	if open, ok := errors.AsType[*load.ChoiceError](err); ok {
		var flags []string
		for flag, choices := range map[string][]string{"--arch": open.Targets, "--context": open.Contexts, "--kernel": open.Names} {
			if len(choices) > 0 {
				flags = append(flags, flag)
			}
		}
		slices.Sort(flags)
		return e, fmt.Errorf("%s: choose with %s: %w", path, strings.Join(flags, " and "), err)
	}
	if err != nil {
		return e, fmt.Errorf("%s: %w", path, err)
	}
	if f.Contexts != nil && e.Context == "" {
		return e, fmt.Errorf("%s: --context is for raw code, but this kernel has a descriptor", path)
	}
	return e, nil
}

// registerMapping adds the options that suit any program on any device.
func registerMapping(c *cobra.Command, o *translate.Options) {
	c.Flags().Var(choice(&o.Model, reflection.Auto, reflection.Lane, reflection.Split, reflection.Whole),
		"wave-model", "how a guest wave lies on host invocations (auto)")
	c.Flags().Var(choice(&o.Precision, reflection.Exact, reflection.Relaxed),
		"precision", "whether floats other than positions and depths may take the host's faster ways (exact)")
	c.Flags().BoolVar(&o.BindBuffers, "bind-buffers", false, "make storage buffers of the buffer descriptors that can be traced")
	c.Flags().Var(choice(&o.Buffers, reflection.Specialized, reflection.Storage, reflection.Uniform),
		"buffers", "compile in the layout of traced buffers; also bind them, at any alignment; also make constants uniform buffers")
}

func registerOptions(c *cobra.Command, o *translate.Options, addressing reflection.Addressing) {
	o.Addressing = addressing
	flags := c.Flags()
	registerMapping(c, o)
	flags.Var(choice(&o.Device.SubgroupSize, 4, 8, 16, 32, 64, 128), "subgroup-size", "the host's subgroup size (32, or the device's)")
	flags.Var(choice(&o.Addressing, reflection.Direct, reflection.Paged),
		"addressing", fmt.Sprintf("how guest addresses reach memory (%s)", addressing))
	flags.Var(parsed{"X[,Y[,Z]]", func(text string) (err error) {
		o.GroupSize, err = parseGroupSize(text)
		return err
	}}, "group-size", "a kernel's workgroup size")
	flags.Uint32Var(&o.DynamicLDS, "dynamic-lds", 0, "the `BYTES` of LDS that the dispatch adds to a kernel's own")
	flags.Uint32Var(&o.DynamicStack, "dynamic-stack", 0, "the `BYTES` of stack for each lane of a kernel that recurses or calls through pointers (2048)")
	flags.Var(choice(&o.PixelLDS, translate.PrivateLDS), "pixel-lds", "give each lane of a pixel or vertex shader the LDS that it spills to")
	flags.Var(parsed{"missed,dropped,written", func(text string) error { return o.MarkPages.UnmarshalText([]byte(text)) }},
		"mark-pages", "what the module writes down of the pages that it reaches, with paged addressing")
	flags.BoolVar(&o.ExactDenormals, "exact-denormals", false, "emulate subnormals where the device has no control over them")
}

func parseGroupSize(text string) ([3]uint32, error) {
	size := [3]uint32{1, 1, 1}
	for axis, part := range strings.Split(strings.ReplaceAll(text, "x", ","), ",") {
		n, err := strconv.ParseUint(strings.TrimSpace(part), 10, 16)
		if err != nil || n == 0 || axis >= len(size) {
			return size, errors.New("it is one to three sizes above zero, such as 8,8")
		}
		size[axis] = uint32(n)
	}
	if uint64(size[0])*uint64(size[1])*uint64(size[2]) > program.MaxGroupSize {
		return size, fmt.Errorf("a workgroup has at most %d lanes", program.MaxGroupSize)
	}
	return size, nil
}
