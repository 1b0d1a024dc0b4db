// Package corpus reads a folder of kernels with their jobs and expected
// results, in the form of testdata/kernels.
package corpus

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/load"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/validate/runner"
)

// Kernel is one folder of the corpus.
type Kernel struct {
	Name, Dir string
	// Needs lists what the results rely on, such as "denormals".
	Needs   []string          `json:"needs"`
	Version uint32            `json:"code_object_version"`
	Targets map[string]Build  `json:"targets"`
	Outputs map[string]Output `json:"outputs"`
}

// Build describes one of a kernel's code objects.
type Build struct {
	Wave isa.Wave `json:"wave"`
	Tier string   `json:"tier"`
}

// Output says what a buffer must hold.
type Output struct {
	File string `json:"file"`
	// Files replaces File where the result depends on the wave size.
	Files     map[isa.Wave]string `json:"files"`
	Type      ElementType         `json:"type"`
	Tolerance Tolerance           `json:"tolerance"`
}

// Kernels reads the kernels in a folder, in the order of their names.
func Kernels(dir string) ([]Kernel, error) {
	folders, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var kernels []Kernel
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		k := Kernel{Name: folder.Name(), Dir: filepath.Join(dir, folder.Name())}
		text, err := os.ReadFile(filepath.Join(k.Dir, "expect.json"))
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &k); err != nil {
			return nil, fmt.Errorf("%s: %w", k.Dir, err)
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

// Program loads the kernel's build for a target.
func (k *Kernel) Program(target string) (*program.Program, error) {
	e, err := load.One(load.File(filepath.Join(k.Dir, target+".hsaco"), load.Options{}), k.Name, "")
	return e.Program, err
}

// Job reads the job whose results are known.
func (k *Kernel) Job() (*runner.Job, error) { return runner.ReadJob(filepath.Join(k.Dir, "job.json")) }

// Check compares every buffer of the job with its expected content. An input must be unchanged.
func (k *Kernel) Check(job *runner.Job, wave isa.Wave, got map[string][]byte) error {
	var errs []error
	for _, b := range job.Buffers {
		want := b.Data
		output, ok := k.Outputs[b.Name]
		if ok {
			if output.File == "" {
				output.File = output.Files[wave]
			}
			var err error
			if want, err = os.ReadFile(filepath.Join(k.Dir, output.File)); err != nil {
				return err
			}
		} else {
			output.Type = "u8"
		}
		if err := Compare(got[b.Name], want, output.Type, output.Tolerance); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", b.Name, err))
		}
	}
	return errors.Join(errs...)
}
