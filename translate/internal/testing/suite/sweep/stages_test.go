package sweep

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/probe"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
	"github.com/wavelift/wavelift/translate/reflection"
)

// The targets of exports.
const (
	exportPosition = 12
	exportParam    = 32
)

// partlyFilledOptions suits the stages in which the translator alone picks the wave model.
var partlyFilledOptions = []translate.Options{{}, {Addressing: reflection.Paged}, {ExactDenormals: true}}

var sweptVertex = program.Vertex{
	PosExports: 4, ParamExports: 32, ClipMask: 0x13, CullMask: 0x37, PointSize: true, Layer: true, ViewportIndex: true, PrimitiveID: true,
}

var sweepPixel = sweepStage{
	name:     "pixel",
	families: append(slices.Clone(sweepCompute.families), isa.FamilyExport, isa.FamilyInterpolation),
	foreign:  append(suite.ReachLDS(), isa.SSendmsg),
	begin:    sweepCompute.begin,
	options:  partlyFilledOptions,
	settings: []kit.Setting{kit.Scratch(64), kit.Pixel(program.Pixel{
		InputAddr:    0xffff &^ program.LineStipple,
		Inputs:       append(kit.Params(1), program.PixelInput{Param: new(uint32(1)), FP16: true}),
		ColorFormats: []program.ExportFormat{program.Export32ABGR}, ColorTargets: []uint32{0},
	})},
	suit: func(inst *isa.Inst, r *rand.Rand) {
		suitExport(inst, 0)
		if inst.Op.Family() == isa.FamilyInterpolation {
			if inst.Interp.Attr, inst.Interp.Chan = 0, uint8(r.IntN(4)); strings.HasSuffix(inst.Op.String(), "f16") {
				inst.Interp.Attr, inst.Interp.High = 1, r.IntN(2) == 0
			}
		}
	},
}

var sweepVertex = sweepStage{
	name:     "vertex",
	families: append(slices.Clone(sweepCompute.families), isa.FamilyExport),
	foreign:  append(suite.ReachLDS(), isa.SSendmsg),
	begin:    sweepCompute.begin,
	options:  partlyFilledOptions,
	settings: []kit.Setting{kit.Scratch(64), kit.Vertex(sweptVertex)},
	suit:     func(inst *isa.Inst, r *rand.Rand) { suitExport(inst, exportParam+r.IntN(32)) },
}

var sweepPrimitive = sweepStage{
	name:     "primitive",
	families: append(slices.Clone(sweepCompute.families), isa.FamilyExport),
	begin:    sweepCompute.begin,
	options:  suite.SweepOptions,
	settings: append(slices.Clone(sweepCompute.settings), kit.Primitive(program.Primitive{Vertex: sweptVertex, Passthrough: true})),
	suit: func(inst *isa.Inst, r *rand.Rand) {
		const allocate = 9
		if suitExport(inst, exportPosition+r.IntN(4)); inst.Op == isa.SSendmsg {
			inst.SImm16 = allocate
		}
	},
}

func suitExport(inst *isa.Inst, target int) {
	if inst.Op != isa.Exp {
		return
	}
	inst.Export = isa.ExportFields{Target: uint8(target), Enable: 15, Done: true, VM: true}
	for i := range isa.Role(4) {
		inst.Args[isa.Src0+i] = isa.Operand{Kind: isa.Vector, Reg: 8 + isa.Reg(i)}
	}
}

// optionsFor returns the options under which target number i is swept.
func (s sweepStage) optionsFor(i int, tg kit.Target) []translate.Options {
	switch {
	case s.only == tg:
	case slices.Contains(kit.LaterTargets(), tg) && s.options == nil:
		return suite.SweepOptions[i%len(suite.SweepOptions):][:1]
	case slices.Contains(kit.LaterTargets(), tg):
		return nil
	case s.options == nil:
		return suite.SweepOptions
	case s.name == string(program.StagePrimitive) && tg.Arch.Generation() < 10, s.only != kit.Target{}:
		return nil
	}
	return s.options[i%len(s.options):][:1]
}

// TestStageSequences is TestSequences for the graphics stages, whose exports can then lie anywhere in the flow.
func TestStageSequences(t *testing.T) {
	t.Parallel()
	stages, targets := []sweepStage{sweepPixel, sweepVertex, sweepPrimitive}, kit.Targets()
	refused, count := uint64(0), *sequencesCount/2
	for seed := *sequencesFirst; seed < *sequencesFirst+count; seed++ {
		r := rand.New(rand.NewPCG(seed, 1))
		stage, tg := stages[seed%3], targets[r.IntN(len(targets))]
		if seed%4 == 3 {
			stage = pipelineStages()[seed/4%uint64(len(pipelineStages()))]
			tg = stage.only
		}
		if stage.optionsFor(0, tg) == nil {
			tg = kit.GFX1030W32
		}
		var forms []isa.Form
		for _, form := range stage.forms(tg) {
			switch family := form.Template.Op.Family(); {
			case family == isa.FamilyExport || family == isa.FamilyInterpolation || form.Template.Op == isa.SSendmsg:
				// There are so few of these that the rest would crowd them out.
				for range 20 {
					stage.suit(&form.Template, r)
					forms = append(forms, form)
				}
			case !probe.Steers(form.Template.Op) && r.IntN(8) == 0:
				forms = append(forms, form)
			}
		}
		err := stage.validate(t, probe.Sequence(r, tg, forms, 4+r.IntN(40)), stage.optionsFor(r.IntN(3), tg)[0])
		if _, refusal := errors.AsType[*translate.RefusedError](err); refusal {
			t.Logf("seed %d, %s, %v: %v", seed, stage.name, tg, err)
			refused++
		} else if err != nil {
			t.Errorf("seed %d, %s, %v: %v", seed, stage.name, tg, err)
		}
	}
	if refused > count/4+1 {
		t.Errorf("%d of %d sequences were refused, which leaves too little to validate", refused, count)
	}
}
