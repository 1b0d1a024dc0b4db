package sweep

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
	"github.com/wavelift/wavelift/translate/internal/testing/suite"
)

// pipelineStages has each stage of a pipeline on one target: separate, and merged.
func pipelineStages() (all []sweepStage) {
	patches := func(tg kit.Target) *program.Pipeline {
		return tg.Tessellated(program.DomainQuads, program.SpacingInteger, program.DomainClockwise)
	}
	strips := func(tg kit.Target) *program.Pipeline {
		return tg.WithGeometry(program.TrianglesAdjacency, program.Triangles)
	}
	for _, c := range []struct {
		tg       kit.Target
		pipeline func(kit.Target) *program.Pipeline
		stage    program.Stage
		hasLDS   bool
	}{
		{kit.GFX700, patches, program.StageLocal, true}, {kit.GFX803, patches, program.StageHull, true}, {kit.GFX1030W32, patches, program.StageHull, true},
		{kit.GFX700, patches, program.StageVertex, true}, {kit.GFX803, strips, program.StageExport, false}, {kit.GFX700, strips, program.StageGeometry, false},
		{kit.GFX900, strips, program.StageGeometry, true}, {kit.GFX1013W64, strips, program.StageCopy, false},
	} {
		s := sweepCompute
		if c.stage == program.StageVertex || c.stage == program.StageCopy {
			s = sweepVertex
		}
		if s.foreign = []isa.Op{isa.SSendmsg}; c.stage == program.StageGeometry {
			s.foreign, s.suit = nil, suitMessage
		}
		if !c.hasLDS {
			s.foreign = append(s.foreign, suite.ReachLDS()...)
		}
		s.name, s.only, s.options = fmt.Sprint(c.stage, "-of-pipeline"), c.tg, partlyFilledOptions
		s.settings = append(slices.Clone(sweepCompute.settings), kit.Staged(c.pipeline(c.tg), c.stage, sweptVertex))
		all = append(all, s)
	}
	return all
}

// suitMessage makes a message an emit, a cut or both.
func suitMessage(inst *isa.Inst, r *rand.Rand) {
	if inst.Op == isa.SSendmsg {
		inst.SImm16 = []int16{0x12, 0x22, 0x32}[r.IntN(3)]
	}
}

// forgetRings overwrites the registers that start with an offset in a ring. The sweep would store those, which package rings refuses.
func forgetRings(p *program.Program) error {
	var code []byte
	for _, move := range []struct {
		op        isa.Op
		registers []isa.Reg
	}{{isa.SMovB32, []isa.Reg{2, 4, 16, 17}}, {isa.VMovB32, []isa.Reg{0, 1, 3, 4, 5, 6}}} {
		for _, r := range move.registers {
			form, _ := move.op.Form(p.Context.Arch, p.Context.Wave, move.op.Encodings(p.Context.Arch)[0])
			inst := form.Template
			if inst.Args[isa.Dst].Reg, inst.Args[isa.Src0] = r, (isa.Operand{Kind: isa.Scalar, Reg: 15}); move.op == isa.VMovB32 && p.Context.Copy == nil {
				inst.Args[isa.Src0] = isa.Operand{Kind: isa.Vector, Reg: 2}
			}
			var err error
			if code, err = isa.Encode(code, &inst); err != nil {
				return err
			}
		}
	}
	p.Image = append(code, p.Image...)
	return nil
}
