package sequence

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/runner"
)

// ErrMismatch is the error for a translation that leaves other values than the interpreter.
var ErrMismatch = errors.New("the values differ")

// A Tally counts the sequences that ran under each model, and their modules.
type Tally struct {
	Sequences map[reflection.WaveModel]int
	Modules   int
	// Driver is the time that the driver took over the modules.
	Driver time.Duration
}

// Add adds another tally to this one.
func (t *Tally) Add(other Tally) {
	if t.Sequences == nil {
		t.Sequences = map[reflection.WaveModel]int{}
	}
	for model, n := range other.Sequences {
		t.Sequences[model] += n
	}
	t.Modules, t.Driver = t.Modules+other.Modules, t.Driver+other.Driver
}

func (s Shape) options(model reflection.WaveModel) translate.Options {
	return translate.Options{Model: model, Addressing: s.Addressing, ExactDenormals: s.Exact}
}

// hasIndependentLanes reports whether the sequence by itself takes the lane model on any device.
func (s *Sequence) hasIndependentLanes() bool {
	p, _, err := link(s.Shape, []*Sequence{s})
	if err != nil {
		return false
	}
	o := s.Shape.options(reflection.Lane)
	o.Device.SubgroupSize = 4
	_, err = translate.Translate(p, o)
	return err == nil
}

// byIndependence parts sequences into those whose lanes are independent and the
// others, which in one module would cost them the lane model.
func byIndependence(all []*Sequence) (independent, others []*Sequence) {
	for _, s := range all {
		if s.hasIndependentLanes() {
			independent = append(independent, s)
		} else {
			others = append(others, s)
		}
	}
	return independent, others
}

// Check runs sequences of one shape under each of the models, and fails the
// test for each that goes wrong, with the fewest of its instructions that do.
func Check(t *testing.T, host kit.Host, all []*Sequence, models []reflection.WaveModel) Tally {
	t.Helper()
	c := checker{t: t, host: host, done: map[*Sequence][]reflection.WaveModel{}}
	for _, model := range models {
		if model != reflection.Auto {
			c.check(all, model)
			continue
		}
		independent, others := byIndependence(all)
		c.check(independent, model)
		c.check(others, model)
	}
	return c.tally
}

// CheckOnce is like [Check] with one model for each sequence: auto if its lanes
// are independent, and otherwise split or whole, half and half.
func CheckOnce(t *testing.T, host kit.Host, all []*Sequence) Tally {
	t.Helper()
	c := checker{t: t, host: host, done: map[*Sequence][]reflection.WaveModel{}}
	independent, others := byIndependence(all)
	c.check(independent, reflection.Auto)
	c.check(others[len(others)/2:], reflection.Split)
	c.check(others[:len(others)/2], reflection.Whole)
	return c.tally
}

type checker struct {
	t    *testing.T
	host kit.Host
	// done has the models that each sequence has run under, or all of them once it has failed.
	done  map[*Sequence][]reflection.WaveModel
	tally Tally
}

// check runs, in one module, the sequences that are not done with a model.
func (c *checker) check(batch []*Sequence, model reflection.WaveModel) {
	c.t.Helper()
	batch = slices.DeleteFunc(slices.Clone(batch), func(s *Sequence) bool { return slices.Contains(c.done[s], model) })
	if len(batch) == 0 {
		return
	}
	// A driver that crashes takes the process with it, and with -v this line then says where to look.
	c.t.Logf("%d sequences from seed %d on, model %v, with %v", len(batch), batch[0].Seed, model, c.host)
	outcome, err := c.run(batch, model)
	if err != nil {
		failed := c.blame(batch, model, err)
		for _, s := range failed {
			c.done[s] = kit.Models()
		}
		if len(failed) > 0 {
			c.check(batch, model)
		}
		return
	}
	taken := outcome.Reflection.Wave.Model
	for _, s := range batch {
		c.done[s] = append(c.done[s], taken)
	}
	c.tally.Add(Tally{map[reflection.WaveModel]int{taken: len(batch)}, 1, outcome.CompileTime})
}

// blame reports the sequences of a failed module that fail alone too, and returns them.
func (c *checker) blame(batch []*Sequence, model reflection.WaveModel, err error) (failed []*Sequence) {
	t := c.t
	t.Helper()
	if errors.Is(err, runner.ErrTimeout) {
		t.Fatalf("model %v: %v\n%v", model, err, batch)
	}
	for _, s := range batch {
		try := func(s *Sequence) error {
			_, err := c.run([]*Sequence{s}, model)
			return err
		}
		if err := try(s); err != nil {
			small, err := s.Shrink(err, try)
			t.Errorf("seed %d, model %v, on %v: %v\n%v", s.Seed, model, c.host, err, small)
			failed = append(failed, s)
		}
	}
	if len(failed) == 0 {
		t.Errorf("model %v, on %v: %d sequences from seed %d on fail only in one module: %v", model, c.host, len(batch), batch[0].Seed, err)
	}
	return failed
}

const memoryName = "memory"

func jobOf(batch []*Sequence, model reflection.WaveModel) kit.Job {
	shape := batch[0].Shape
	memory := make([]byte, 0, len(batch)*len(batch[0].input))
	for _, s := range batch {
		memory = append(memory, s.input...)
	}
	return kit.Job{
		Grid:    [3]uint32{uint32(len(batch)) * groups * shape.Lanes},
		Buffers: []kit.Buffer{{Name: memoryName, Words: kit.Words(memory)}}, Options: shape.options(model),
	}
}

// run dispatches sequences in one module, and compares all of their memory.
func (c *checker) run(batch []*Sequence, model reflection.WaveModel) (*kit.Outcome, error) {
	c.t.Helper()
	p, _, err := link(batch[0].Shape, batch)
	if err != nil {
		return nil, err
	}
	outcome, err := c.host.Try(c.t, p, jobOf(batch, model))
	if err != nil {
		return nil, err
	}
	for i, s := range batch {
		words := len(s.want) / 4
		if err := s.compare(outcome.Buffers[memoryName][i*words:][:words]); err != nil {
			return nil, fmt.Errorf("as %v, %w", outcome.Reflection.Wave.Model, err)
		}
	}
	return outcome, nil
}

func (s *Sequence) compare(got []uint32) error {
	first, wrong := 0, 0
	for i := range slices.Backward(got) {
		if got[i] != binary.LittleEndian.Uint32(s.want[4*i:]) {
			first, wrong = 4*i, wrong+1
		}
	}
	if wrong == 0 {
		return nil
	}
	return fmt.Errorf("%w in %d words; %s is %#x, but should be %#x (it was %#x)", ErrMismatch, wrong, s.Shape.describe(uint32(first)),
		got[first/4], binary.LittleEndian.Uint32(s.want[first:]), binary.LittleEndian.Uint32(s.input[first:]))
}
