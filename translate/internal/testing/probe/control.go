package probe

import "github.com/wavelift/wavelift/isa"

// Steers reports whether an operation branches or changes the wave's modes, which
// only [Program.Fold] can take.
func Steers(op isa.Op) bool {
	return named(op, "branch", "s_call", "pc_b64", "subvector", "setreg", "getreg", "_mode", "set_gpr_idx", "setvskip", "s_barrier_", "sendmsg_rtn") || ends(op)
}

// ends reports whether an operation can end the wave.
func ends(op isa.Op) bool {
	return named(op, "endpgm", "trap", "halt", "setkill", "code_end", "illegal")
}

// addSteering appends an operation for which [Steers] holds, with the
// instructions that it needs around it and a result that depends on it.
func (p *Program) addSteering(c Case) {
	inst, result := c.Inst, p.slot()
	p.do(isa.VMovB32, result, laneInput(old))
	p.do(isa.VCmpLtI32, sgpr(isa.VCCLo), laneInput(flags), constant(0))
	p.do(isa.SBitcmp1B32, isa.Operand{}, waveInput(flags), constant(8))
	work := p.inst(isa.VAddF32, result, laneInput(singles), result)
	branch := func(op isa.Op, dwords int16) isa.Inst {
		inst := p.inst(op, isa.Operand{})
		inst.SImm16 = dwords
		return inst
	}
	if inst.Args[isa.Dst].Kind == isa.Scalar {
		inst.Args[isa.Dst].Reg = scalarDst
	}

	var code []isa.Inst
	switch op := inst.Op; {
	case op == isa.SCbranchJoin:
		// A join has nowhere to go unless a fork comes before it.
		fork := branch(isa.SCbranchIFork, 1)
		fork.Args[isa.Src0], inst.Args[isa.Src0] = sgpr(isa.VCCLo), waveInput(flags)
		code = []isa.Inst{fork, work, inst}
	case op == isa.SCbranchGFork:
		inst.Args[isa.Src0], inst.Args[isa.Src1] = sgpr(isa.VCCLo), sgpr(temporary)
		code = []isa.Inst{p.inst(isa.SGetpcB64, sgpr(temporary)), p.inst(isa.SAddU32, sgpr(temporary), sgpr(temporary), constant(12)), inst, work, work}
	case ends(op):
		if named(op, "s_set") {
			inst.SImm16 = 1
		}
		code = []isa.Inst{branch(isa.SCbranchScc0, 1), inst, work}
	case named(op, "subvector"):
		begin, end := branch(isa.SSubvectorLoopBegin, 2), branch(isa.SSubvectorLoopEnd, -2)
		begin.Args[isa.Dst], end.Args[isa.Dst] = sgpr(scalarDst), sgpr(scalarDst)
		code = []isa.Inst{begin, work, end}
	case op == isa.SCallB64:
		inst.SImm16 = 1
		code = []isa.Inst{inst, branch(isa.SBranch, 2), work, p.inst(isa.SSetpcB64, isa.Operand{}, sgpr(scalarDst))}
	case op == isa.SSetpcB64 || op == isa.SSwappcB64:
		// The target is past the two additions, the jump and one more instruction.
		inst.Args[isa.Src0] = sgpr(temporary)
		code = []isa.Inst{
			p.inst(isa.SGetpcB64, sgpr(temporary)),
			p.inst(isa.SAddU32, sgpr(temporary), sgpr(temporary), constant(16)),
			p.inst(isa.SAddcU32, sgpr(temporary+1), sgpr(temporary+1), constant(0)),
			inst, work, work,
		}
	case named(op, "branch"):
		inst.SImm16 = 1
		code = []isa.Inst{inst, work}
	case named(op, "barrier_signal"):
		inst.Args[isa.Src0] = constant(-1)
		code = []isa.Inst{inst, work, branch(isa.SBarrierWait, -1)}
	case named(op, "etreg"):
		inst.SImm16 = roundingField
		code = []isa.Inst{inst, work}
	case named(op, "set_gpr_idx"):
		code = []isa.Inst{p.inst(isa.SSetGprIdxOn, isa.Operand{}, waveInput(flags)), inst, work, p.inst(isa.SSetGprIdxOff, isa.Operand{})}
	case op == isa.SSetvskip:
		inst.Args[isa.Src0], inst.Args[isa.Src1] = waveInput(flags), constant(8)
		code = []isa.Inst{inst, work, p.inst(op, isa.Operand{}, constant(0), constant(0))}
	default:
		code = []isa.Inst{inst, work}
	}
	for _, inst := range code {
		p.emit(inst)
	}
	if inst.Args[isa.Dst].Kind == isa.Scalar {
		p.do(isa.VMovB32, p.slot(), sgpr(scalarDst))
	}
}

// Fields of the MODE register, as s_setreg names them.
const (
	modeRegister         = 1
	roundingField        = modeRegister | 3<<11
	singleDenormalsField = modeRegister | 4<<6 | 1<<11
	overflowField        = modeRegister | 23<<6
)

func (p *Program) setMode(field int16, value uint32) {
	inst := p.inst(isa.SSetregImm32B32, isa.Operand{}, isa.Operand{Kind: isa.Literal, Value: value})
	inst.SImm16 = field
	p.emit(inst)
}
