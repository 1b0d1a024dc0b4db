// Package bench times translated kernels against the same algorithms written in GLSL.
//
// A kernel is a folder with a code object for each target, the job bench.json,
// and native.comp, which takes the job's buffers at set 0 and its scalars as
// push constants. A native.spv beside it is used in its place, which spares
// the machine a GLSL compiler. If expect.json gives a buffer a tolerance, the
// two results must agree within it; otherwise they must be the same bytes.
package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/wavelift/wavelift/internal/atomicfile"
	"github.com/wavelift/wavelift/internal/corpus"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// Config says what to time.
type Config struct {
	// Targets names the code objects, without ".hsaco".
	Targets []string
	// Job is the job's file name; empty means bench.json.
	Job string
	// Repeat and RepeatFor are as in a [runner.Job].
	Repeat    int
	RepeatFor time.Duration
	Options   translate.Options
}

// Timing is what one module cost.
type Timing struct {
	// Run is the fastest dispatch by the device's timestamps, since other work on the device can only
	// add to one. Compile is the driver's time to make the pipeline.
	Run, Compile time.Duration
}

// Row compares one translation with its native shader.
type Row struct {
	Kernel, Target     string
	Model              reflection.WaveModel
	Native, Translated Timing
	// Err says why there is no comparison, or where the results differ.
	Err error
}

// Ratio is the translation's time over the native shader's.
func (r Row) Ratio() float64 { return float64(r.Translated.Run) / float64(r.Native.Run) }

// Run gives a row for each target of each kernel in dir, or of dir itself if it is a kernel.
func Run(ctx context.Context, device *runner.Runner, dir string, c Config) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		kernels := find(dir)
		if len(kernels) == 0 {
			yield(Row{Kernel: dir, Err: errors.New("no folder here has a native.comp or a native.spv")})
		}
		for _, path := range kernels {
			k := &kernel{Kernel: corpus.Kernel{Name: filepath.Base(path), Dir: path}, device: device}
			err := k.runNative(ctx, c)
			for _, target := range c.Targets {
				row := Row{Kernel: k.Name, Target: target, Err: err}
				if err == nil {
					row.Err = k.compare(ctx, c.Options, &row)
				}
				if !yield(row) {
					return
				}
			}
		}
	}
}

func find(dir string) (kernels []string) {
	entries, _ := os.ReadDir(dir) // an unreadable folder holds no kernel
	for _, e := range entries {
		if e.Name() == "native.comp" || e.Name() == "native.spv" {
			return []string{dir}
		}
		if path := filepath.Join(dir, e.Name()); exists(filepath.Join(path, "native.comp")) || exists(filepath.Join(path, "native.spv")) {
			kernels = append(kernels, path)
		}
	}
	return kernels
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

type kernel struct {
	corpus.Kernel
	device *runner.Runner
	job    *runner.Job
	native *runner.Result
}

func (k *kernel) runNative(ctx context.Context, c Config) (err error) {
	if c.Job == "" {
		c.Job = "bench.json"
	}
	if k.job, err = runner.ReadJob(filepath.Join(k.Dir, c.Job)); err != nil {
		return err
	}
	k.job.Repeat, k.job.RepeatFor = c.Repeat, c.RepeatFor
	expect, err := os.ReadFile(filepath.Join(k.Dir, "expect.json"))
	if err == nil {
		err = json.Unmarshal(expect, &k.Kernel)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("expect.json: %w", err)
	}
	module, err := k.nativeModule(ctx)
	if err != nil {
		return err
	}
	words, err := spirv.Words(module)
	if err != nil {
		return err
	}
	k.native, err = k.device.RunPlain(ctx, words, k.job)
	return err
}

func (k *kernel) nativeModule(ctx context.Context) ([]byte, error) {
	if path := filepath.Join(k.Dir, "native.spv"); exists(path) {
		return os.ReadFile(path)
	}
	compiler, err := exec.LookPath("glslang")
	if err != nil {
		compiler, err = exec.LookPath("glslangValidator")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: there is no native.spv, and no glslang on PATH to make one", runner.ErrUnavailable)
	}
	dir, remove, err := atomicfile.TempDir()
	if err != nil {
		return nil, err
	}
	defer remove()
	out := filepath.Join(dir, "native.spv")
	if log, err := exec.CommandContext(ctx, compiler, "--target-env", "vulkan1.3", "-o", out, filepath.Join(k.Dir, "native.comp")).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("glslang: %w\n%s", err, log)
	}
	return os.ReadFile(out)
}

func (k *kernel) compare(ctx context.Context, o translate.Options, row *Row) error {
	entry, err := load.One(load.File(filepath.Join(k.Dir, row.Target+".hsaco"), load.Options{}), k.job.Kernel, "")
	if err != nil {
		return err
	}
	result, err := k.device.Run(ctx, entry.Program, k.job, o)
	if err != nil {
		return err
	}
	row.Model, row.Native, row.Translated = result.Reflection.Wave.Model, timing(k.native), timing(result)
	for _, b := range k.job.Buffers {
		output, ok := k.Outputs[b.Name]
		if !ok {
			output.Type = "u8"
		}
		if err := corpus.Compare(result.Buffers[b.Name], k.native.Buffers[b.Name], output.Type, output.Tolerance); err != nil {
			return fmt.Errorf("buffer %s differs from the native shader's: %w", b.Name, err)
		}
	}
	return nil
}

func timing(r *runner.Result) Timing {
	return Timing{slices.Min(r.Times), r.CompileTime}
}
