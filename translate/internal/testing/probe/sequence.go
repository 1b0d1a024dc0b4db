package probe

import (
	"math/bits"
	"math/rand/v2"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/translate/internal/testing/kit"
)

// Sequence returns a program of random instructions of the given forms, which
// work on each other's results, with branches to anywhere among them. It is
// well formed, but need not end or make sense.
func Sequence(r *rand.Rand, tg kit.Target, forms []isa.Form, length int) *Program {
	p := NewProgram(tg, int(tg.Wave))
	insts := make([]isa.Inst, length)
	for i := range insts {
		switch n := r.IntN(10); {
		case n < 2:
			insts[i] = p.inst(pick(r, isa.SBranch, isa.SCbranchScc0, isa.SCbranchScc1, isa.SCbranchVccz, isa.SCbranchVccnz,
				isa.SCbranchExecz, isa.SCbranchExecz, isa.SCbranchExecnz), isa.Operand{})
		case n < 4:
			insts[i] = p.maskWork(r)
		default:
			c, _ := Plain(pick(r, forms...)).Mixed(r).With(r, Access)
			insts[i] = onInputs(r, c.Inst)
		}
	}

	starts := make([]int, length+1)
	for i := range insts {
		code, _ := isa.Encode(nil, &insts[i])
		starts[i+1] = starts[i] + len(code)/4
	}
	for i, inst := range insts {
		if named(inst.Op, "branch") {
			to := pick(r, r.IntN(length+1), min(i+1+r.IntN(8), length))
			// A jump that is always taken goes forward, or little would be left to translate.
			if inst.Op == isa.SBranch {
				to = min(i+1+r.IntN(4), length)
			}
			inst.SImm16 = int16(starts[to] - starts[i+1])
		}
		p.emit(inst)
	}

	for c := range column(columns) {
		p.do(isa.VXorB32, p.slot(), waveInput(c), laneInput(c))
	}
	return p
}

// maskWork returns one of the instructions that compilers steer lanes with.
func (p *Program) maskWork(r *rand.Rand) isa.Inst {
	mask := func() isa.Operand { return sgpr(pick(r, isa.VCCLo, isa.ExecLo, scalarInputs, scalarInputs+2)) }
	return pick(r,
		p.inst(isa.VCmpLtU32, sgpr(pick(r, isa.VCCLo, scalarInputs)), laneInput(column(r.IntN(columns))), laneInput(ints)),
		p.inst(isa.SCmpLtU32, isa.Operand{}, waveInput(column(r.IntN(columns))), waveInput(ints)),
		p.inst(p.forWave(isa.SAndSaveexecB32, isa.SAndSaveexecB64), sgpr(scalarInputs+2), mask()),
		p.inst(p.forWave(isa.SOrB32, isa.SOrB64), mask(), mask(), mask()),
		p.inst(p.forWave(isa.SXorB32, isa.SXorB64), mask(), mask(), mask()),
		p.inst(p.forWave(isa.SAndn2B32, isa.SAndn2B64), mask(), mask(), mask()),
	)
}

// onInputs moves an instruction's results and masks onto the inputs, where later instructions read them.
func onInputs(r *rand.Rand, inst isa.Inst) isa.Inst {
	for _, role := range []isa.Role{isa.Dst, isa.SDst, isa.Src2} {
		moved := inst
		switch o := &moved.Args[role]; {
		case role == isa.Src2 && o.Type != isa.Mask:
		case o.Kind == isa.Vector:
			o.Reg = vectorInputs + isa.Reg(r.IntN(max(columns-int(o.Width), 1)))
		case o.Kind == isa.Scalar:
			o.Reg = scalarInputs + isa.Reg(r.IntN(columns-int(o.Width))&-(1<<bits.Len8(min(o.Width, 4)-1)))
		}
		// Some encodings fix these operands.
		if _, err := isa.Encode(nil, &moved); err == nil {
			inst = moved
		}
	}
	return inst
}
