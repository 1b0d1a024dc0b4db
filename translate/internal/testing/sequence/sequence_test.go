package sequence

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testdevice"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/executor"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/lockstep"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
	"github.com/wavelift/wavelift/translate/profile"
)

func TestInterpreterKnowsEveryComputeOperation(t *testing.T) {
	for _, arch := range kit.ComputeArchs() {
		if unknown := slices.DeleteFunc(ComputeOps(arch), lockstep.Knows); len(unknown) > 0 {
			t.Errorf("%v translates operations that the interpreter lacks: %v", arch, unknown)
		}
	}
}

// neverUnique matches the operations that have no one right result: the approximations, the clocks, and questions to the machine.
var neverUnique = regexp.MustCompile(`^v_(s_)?(rcp|rsq|sqrt|exp|log|sin|cos)_|^s_(mem(real)?time|sendmsg_rtn|alloc_vgpr|barrier_signal_isfirst)`)

func TestEveryOperationCanBeInASequence(t *testing.T) {
	written := map[isa.Op]bool{}
	for _, tg := range slices.Backward(slices.Concat(kit.LaterTargets(), kit.Targets())) {
		for _, op := range ComputeOps(tg.Arch) {
			for seed := uint64(0); seed < 8 && !written[op] && !neverUnique.MatchString(op.String()); seed++ {
				s, err := Of(Shape{Target: tg, Lanes: uint32(tg.Wave), Exact: true, Global: true, LDS: true, Scratch: seed%2 == 0}, op, seed)
				if err != nil {
					t.Fatal(err)
				}
				written[op] = s != nil
			}
		}
	}
	for op, ok := range written {
		if !ok {
			t.Errorf("no sequence has %v", op)
		}
	}
}

// On RDNA3 and later, some operations exist only in dual instructions, which a wave of 64 lacks.
func TestOperationsArePickedForTheWave(t *testing.T) {
	w := newWriter(Shape{Target: kit.GFX1150W64}, 1)
	for range 10000 {
		if op := w.opOf(vectorALU); len(probe.Forms(w.Target, op)) == 0 {
			t.Fatalf("%v has no form on %v", op, w.Target)
		}
	}
}

// A sequence shares a module with others, so its outcome must not depend on where its code lies.
func TestACallLeavesNoAddressBehind(t *testing.T) {
	var outcomes [2][]byte
	for padding := range outcomes {
		w := newWriter(Shape{Target: kit.GFX900, Lanes: 64}, 1)
		for range padding {
			w.do(isa.SNop, none)
		}
		w.nest(func() { w.call(isa.SCallB64) })
		w.nest(func() { w.observeMask(w.saved()) })
		s, err := w.settle()
		if err != nil {
			t.Fatal(err)
		}
		outcomes[padding] = s.want
	}
	if !slices.Equal(outcomes[0], outcomes[1]) {
		t.Error("the return address reaches memory")
	}
}

func TestExecutorAgreesWithTheDevice(t *testing.T) {
	device := testdevice.Runner(t).Info().Device
	host := kit.Executor{Device: executor.Device{SubgroupSize: device.SubgroupSize}, Profile: profile.Profile{Device: device}}
	for i, model := range slices.Repeat(kit.Models(), 3) {
		s, err := New(uint64(i) * Block)
		if err != nil {
			t.Fatal(err)
		}
		p, _, err := link(s.Shape, []*Sequence{s})
		if err != nil {
			t.Fatal(err)
		}
		job := jobOf([]*Sequence{s}, model)
		got, err := host.Try(t, p, job)
		if err != nil {
			t.Fatal(err)
		}
		if want := kit.Run(t, p, job); !slices.Equal(got.Buffers[memoryName], want.Buffers[memoryName]) {
			t.Errorf("as %v, the executor and the device differ over\n%v", model, s)
		}
	}
}

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	s, err := New(1)
	if err != nil {
		t.Fatal(err)
	}
	// A device that runs the sequence as if it were empty stands in for a faulty translation.
	try := func(s *Sequence) error { return s.compare(kit.Words(s.input)) }
	small, err := s.Shrink(try(s), try)
	instructions := slices.DeleteFunc(slices.Clone(small.lines), func(l line) bool { return l.label != 0 })
	if err == nil || len(instructions) > 3 {
		t.Errorf("%d lines shrank to this, with the error %v:\n%v", len(s.lines), err, small)
	}
}

func TestTextRoundTrip(t *testing.T) {
	for seed := uint64(0); seed < 14*Block; seed += Block {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, err := New(seed)
			if err != nil {
				t.Fatal(err)
			}
			if again := Parse(t, []byte(s.String())); again.Shape != s.Shape || !slices.Equal(again.want, s.want) {
				t.Errorf("this text runs differently from its sequence:\n%v", s)
			}
		})
	}
}
