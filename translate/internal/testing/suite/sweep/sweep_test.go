package sweep

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/internal/testenv"
	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

var (
	sequencesFirst = flag.Uint64("sequences.first", 0, "the first seed of the random instruction sequences")
	sequencesCount = flag.Uint64("sequences.count", testenv.Count[uint64](70, 140), "the number of random instruction sequences")
)

// A sweepStage is a kind of program in which some families of instructions are swept.
type sweepStage struct {
	name     string
	families []isa.Family
	// foreign lists the operations of those families that belong to other stages.
	foreign  []isa.Op
	begin    func(kit.Target) *probe.Program
	settings []kit.Setting
	// suit, if set, gives an instruction the fields that the stage's context allows.
	suit func(*isa.Inst, *rand.Rand)
	// options, if set, takes the place of sweepOptions, and each target gets one of them.
	options []translate.Options
	// only, if set, is the one target on which the stage is swept.
	only kit.Target
}

var sweepCompute = sweepStage{
	name: "compute",
	families: []isa.Family{
		isa.FamilyScalarALU, isa.FamilyControl, isa.FamilyScalarMemory, isa.FamilyVectorALU, isa.FamilyCompare, isa.FamilyPacked,
		isa.FamilyLDS, isa.FamilyFlat, isa.FamilyGlobal, isa.FamilyScratch, isa.FamilyBuffer, isa.FamilyTypedBuffer,
	},
	foreign:  []isa.Op{isa.SSendmsg},
	begin:    func(tg kit.Target) *probe.Program { return probe.NewProgram(tg, int(tg.Wave)) },
	settings: []kit.Setting{kit.LDS(1024), kit.Scratch(64)},
}

var sweepStages = append(append(pipelineStages(), loadingStages()...), sweepPixel, sweepVertex, sweepPrimitive, sweepCompute)

func (s sweepStage) has(op isa.Op) bool {
	return slices.Contains(s.families, op.Family()) && !slices.Contains(s.foreign, op)
}

// forms returns every form of the stage's translated operations.
func (s sweepStage) forms(tg kit.Target) []isa.Form {
	var forms []isa.Form
	for _, support := range translate.Coverage(tg.Arch) {
		if support.Refusal == "" && s.has(support.Op) {
			forms = append(forms, probe.Forms(tg, support.Op)...)
		}
	}
	return forms
}

func (s sweepStage) validate(t *testing.T, p *probe.Program, o translate.Options) error {
	t.Helper()
	code, err := p.Finish(s.settings...)
	if err == nil && code.Context.Pipeline != nil {
		err = forgetRings(code)
	}
	if err == nil {
		_, err = kit.Validate(t, code, o)
	}
	return err
}

// sweep validates one program of all the cases, and if that fails, names those at fault.
func (s sweepStage) sweep(t *testing.T, tg kit.Target, o translate.Options, cases []probe.Case) bool {
	t.Helper()
	p := s.begin(tg)
	for _, c := range cases {
		p.Fold(c)
	}
	err := s.validate(t, p, o)
	switch half := len(cases) / 2; {
	case err == nil:
		return true
	case len(cases) == 0:
		t.Errorf("the empty program: %v", err)
	case half == 0:
		t.Errorf("%v: %v", cases[0].Inst, err)
	default:
		if first, second := s.sweep(t, tg, o, cases[:half]), s.sweep(t, tg, o, cases[half:]); first && second {
			t.Errorf("%v and the %d cases after it: %v", cases[0].Inst, len(cases)-1, err)
		}
	}
	return false
}

func TestSweepHasEveryOperation(t *testing.T) {
	t.Parallel()
	for _, arch := range kit.ComputeArchs() {
		var missing []isa.Op
		for _, support := range translate.Coverage(arch) {
			swept := slices.ContainsFunc(sweepStages, func(s sweepStage) bool { return s.has(support.Op) })
			// TestImageSweep has the images, since it must give each case a descriptor. Suite matrix sweeps its own.
			if support.Refusal == "" && !swept && support.Op.Family() != isa.FamilyImage && support.Op.Family() != isa.FamilyMatrix {
				missing = append(missing, support.Op)
			}
		}
		if len(missing) > 0 {
			t.Errorf("%v translates operations that no stage sweeps: %v", arch, missing)
		}
	}
}

// TestSweep validates each translated instruction in each encoding, on each
// target, under each wave model. Its modifiers change from one model to the next.
func TestSweep(t *testing.T) {
	t.Parallel()
	const casesInProgram = 400
	for _, stage := range sweepStages {
		for i, tg := range kit.ComputeTargets() {
			for n, o := range testenv.SampleFor(tg.String(), 3, stage.optionsFor(i, tg)) {
				t.Run(fmt.Sprintf("%s/%v/%s", stage.name, tg, o.Model), func(t *testing.T) {
					t.Parallel()
					r := rand.New(rand.NewPCG(uint64(tg.Arch)<<8|uint64(tg.Wave), uint64(n)))
					var cases, steering []probe.Case
					for _, form := range stage.forms(tg) {
						c := probe.Plain(form)
						if probe.Steers(c.Inst.Op) {
							steering = append(steering, c)
							continue
						}
						if r.IntN(3) != 0 {
							c, _ = c.Mixed(r).With(r, probe.Access)
						}
						if stage.suit != nil {
							stage.suit(&c.Inst, r)
						}
						cases = append(cases, c)
					}
					for some := range slices.Chunk(cases, casesInProgram) {
						stage.sweep(t, tg, o, some)
					}
					stage.sweep(t, tg, o, steering)
				})
			}
		}
	}
}

// randomSequence returns the program of a seed, and its target.
func randomSequence(seed uint64) (*probe.Program, kit.Target) {
	r, targets := rand.New(rand.NewPCG(seed, 0)), kit.ComputeTargets()
	tg := targets[seed%uint64(len(targets))]
	forms := slices.DeleteFunc(sweepCompute.forms(tg), func(form isa.Form) bool {
		// There are so many compares that they would crowd the rest out.
		op := form.Template.Op
		return probe.Steers(op) || op.Family() == isa.FamilyCompare && r.IntN(8) != 0
	})
	return probe.Sequence(r, tg, forms, 4+r.IntN(60)), tg
}

// TestSequences holds random well-formed code, with branches to anywhere, to the validator.
func TestSequences(t *testing.T) {
	t.Parallel()
	options := append([]translate.Options{{}}, suite.SweepOptions...)
	refused := uint64(0)
	for seed := *sequencesFirst; seed < *sequencesFirst+*sequencesCount; seed++ {
		p, tg := randomSequence(seed)
		for _, o := range []translate.Options{options[0], options[1+seed%3]} {
			var refusal *translate.RefusedError
			if err := sweepCompute.validate(t, p, o); errors.As(err, &refusal) {
				t.Logf("seed %d, %v, model %q: %v", seed, tg, o.Model, err)
				refused++
			} else if err != nil {
				t.Errorf("seed %d, %v, model %q: %v", seed, tg, o.Model, err)
			}
		}
	}
	if refused > *sequencesCount/4+1 {
		t.Errorf("%d translations of %d sequences were refused, which leaves too little to validate", refused, *sequencesCount)
	}
}

// FuzzTranslate checks that any bytes give a valid module or a refusal.
func FuzzTranslate(f *testing.F) {
	targets := kit.ComputeTargets()
	for seed := range uint64(len(targets)) {
		p, _ := randomSequence(seed)
		code, err := p.Finish()
		if err != nil {
			f.Fatal(err)
		}
		f.Add(code.Image, uint8(seed), uint8(seed), uint8(code.Context.FloatMode), uint16(63))
	}
	f.Add([]byte{}, uint8(0), uint8(0), uint8(0), uint16(0))
	f.Fuzz(func(t *testing.T, code []byte, target, choices, floatMode uint8, lanes uint16) {
		o := append([]translate.Options{{}}, suite.SweepOptions...)[choices&3]
		o.PartialGroups = choices&4 != 0
		p := targets[int(target)%len(targets)].Raw(code, append(slices.Clone(sweepCompute.settings),
			kit.Group(uint32(lanes%1024+1), 1, 1), kit.Modes(program.FloatMode(floatMode), choices&8 != 0, choices&16 != 0))...)
		var refusal *translate.RefusedError
		if _, err := kit.Validate(t, p, o); err != nil && !errors.As(err, &refusal) {
			t.Fatal(err)
		}
	})
}
