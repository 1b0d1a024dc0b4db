package sweep

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
)

// loadingStages has the pixel and primitive shaders of generations 11 and 12, with the instructions that only graphics has.
func loadingStages() (all []sweepStage) {
	for _, tg := range kit.LaterTargets() {
		if tg.Arch.Generation() < 11 {
			continue
		}
		pixel, primitive := sweepPixel, sweepPrimitive
		pixel.foreign, primitive.foreign = []isa.Op{isa.LdsDirectLoad}, []isa.Op{isa.LdsParamLoad}
		for _, s := range []sweepStage{pixel, primitive} {
			suit := s.suit
			s.only, s.families = tg, []isa.Family{isa.FamilyExport, isa.FamilyInterpolation}
			s.suit = func(inst *isa.Inst, r *rand.Rand) {
				before := inst.Interp
				suit(inst, r)
				if inst.Export.VM, inst.Interp = false, before; inst.Op == isa.LdsParamLoad {
					inst.Interp.Attr, inst.Interp.Chan = uint8(r.IntN(2)), uint8(r.IntN(4))
				}
			}
			all = append(all, s)
		}
	}
	return all
}

// TestLoadingSequences puts loads, interpolations and exports anywhere among masks and branches.
func TestLoadingSequences(t *testing.T) {
	t.Parallel()
	masks := []isa.Op{isa.SWqmB32, isa.SWqmB64, isa.SAndSaveexecB32, isa.SAndSaveexecB64, isa.VCmpxLtU32, isa.VMovB32}
	stages, refused, count := loadingStages(), uint64(0), *sequencesCount/6
	for seed := *sequencesFirst; seed < *sequencesFirst+count; seed++ {
		r, stage := rand.New(rand.NewPCG(seed, 2)), stages[seed%uint64(len(stages))]
		var forms []isa.Form
		for _, form := range slices.Repeat(stage.forms(stage.only), 3) {
			stage.suit(&form.Template, r)
			forms = append(forms, form)
		}
		for _, op := range masks {
			forms = append(forms, probe.Forms(stage.only, op)...)
		}
		err := stage.validate(t, probe.Sequence(r, stage.only, forms, 4+r.IntN(40)), stage.options[r.IntN(3)])
		if _, refusal := errors.AsType[*translate.RefusedError](err); refusal {
			t.Logf("seed %d, %s, %v: %v", seed, stage.name, stage.only, err)
			refused++
		} else if err != nil {
			t.Errorf("seed %d, %s, %v: %v", seed, stage.name, stage.only, err)
		}
	}
	if refused > count/4+1 {
		t.Errorf("%d of %d sequences were refused, which leaves too little to validate", refused, count)
	}
}
