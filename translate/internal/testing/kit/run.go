package kit

import (
	"encoding/binary"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate"
	"github.com/wavelift/wavelift/validate/runner"
)

// A Buffer is guest memory that starts as the given words.
type Buffer struct {
	Name  string
	Words []uint32
}

// A Job is one dispatch of a program.
type Job struct {
	// Buffers have their addresses in user SGPRs: the first in s[0:1], the
	// second in s[2:3], and so on.
	Buffers []Buffer
	// UserData fills the user SGPRs after the addresses.
	UserData []uint32
	// Grid is in lanes; all zero means one group.
	Grid [3]uint32
	// Options is completed from the device and the job. Addressing is paged unless it says otherwise.
	Options translate.Options
}

// An Outcome is what a job left behind.
type Outcome struct {
	// Buffers holds the words of each buffer, by name.
	Buffers    map[string][]uint32
	Reflection reflection.Reflection
	// CompileTime is how long the driver took over the module.
	CompileTime time.Duration
}

// Run translates a program, validates the module and runs it, and ends the test
// if any of that fails. Without a device it calls [testenv.Skip].
func Run(t testing.TB, p *program.Program, job Job) *Outcome {
	t.Helper()
	outcome, err := Try(t, p, job)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// Try is like [Run], but returns the translator's or the runner's error.
func Try(t testing.TB, p *program.Program, job Job) (*Outcome, error) {
	t.Helper()
	dispatch := &runner.Job{Grid: job.Grid, Group: p.Context.Compute.Threads}
	if dispatch.Grid == [3]uint32{} {
		dispatch.Grid = dispatch.Group
	}
	for _, b := range job.Buffers {
		dispatch.Buffers = append(dispatch.Buffers, runner.Buffer{Name: b.Name, Data: Bytes(b.Words)})
		dispatch.Args = append(dispatch.Args, runner.Arg{Buffer: b.Name})
	}
	for _, word := range job.UserData {
		dispatch.Args = append(dispatch.Args, runner.Scalar(word))
	}
	return Dispatch(t, p, dispatch, job.Options)
}

// Dispatch is like [Try] for a job in the runner's own terms, which a kernel needs.
func Dispatch(t testing.TB, p *program.Program, job *runner.Job, o translate.Options) (*Outcome, error) {
	t.Helper()
	device := testdevice.Runner(t)
	o, err := device.Options(p, job, o)
	if err != nil {
		return nil, err
	}
	module, err := translate.Translate(p, o)
	if err != nil {
		return nil, err
	}
	result, err := device.Execute(t.Context(), p, job, module.Words, &module.Reflection)
	if err != nil {
		return nil, err
	}
	outcome := &Outcome{Buffers: map[string][]uint32{}, Reflection: result.Reflection, CompileTime: result.CompileTime}
	for name, data := range result.Buffers {
		outcome.Buffers[name] = Words(data)
	}
	return outcome, nil
}

var validator = sync.OnceValue(validate.Find)

// Validate translates a program and shows the module to spirv-val, with no
// device. It returns the translator's error, or one that wraps [runner.ErrInvalid].
// Without a validator it calls [testenv.Skip].
func Validate(t testing.TB, p *program.Program, o translate.Options) (*translate.Result, error) {
	t.Helper()
	module, err := translate.Translate(p, o)
	if err != nil {
		return nil, err
	}
	switch answer := validator().Validate(t.Context(), module.Words); answer.Verdict {
	case validate.Invalid:
		return nil, fmt.Errorf("%w: %s", runner.ErrInvalid, answer.Message)
	case validate.Unavailable:
		testenv.Skip(t, "%s", answer.Message)
	}
	return module, nil
}

// Models returns the wave models that no compute program is refused under.
func Models() []reflection.WaveModel {
	return []reflection.WaveModel{reflection.Auto, reflection.Split, reflection.Whole}
}

// EachModel runs a subtest for each of [Models], with options that ask for it.
func EachModel(t *testing.T, test func(*testing.T, translate.Options)) {
	t.Helper()
	for _, model := range Models() {
		t.Run(string(model), func(t *testing.T) { test(t, translate.Options{Model: model}) })
	}
}

// Bytes returns words as they lie in guest memory.
func Bytes(words []uint32) []byte {
	data := make([]byte, 0, 4*len(words))
	for _, word := range words {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data
}

// Words is the inverse of [Bytes].
func Words(data []byte) []uint32 {
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return words
}
