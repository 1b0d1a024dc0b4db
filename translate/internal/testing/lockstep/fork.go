package lockstep

import (
	"math/bits"

	"github.com/wavelift/wavelift/isa"
)

// The stack pointer of fork and join is the top three bits of the MODE register.
const modeCSP, cspBits = 29, 3

func (w *wave) csp() uint32 { return field(w.mode, modeCSP, cspBits) }

func (w *wave) moveCSP(by int) { w.setMode(withField(w.mode, modeCSP, cspBits, w.csp()+uint32(by))) }

func (w *wave) fork(inst *isa.Inst) {
	target := w.pc + uint64(4*int64(inst.SImm16))
	if inst.Op == isa.SCbranchGFork {
		target = w.pair(inst.Args[isa.Src1].Reg)
	}
	exec, condition := w.pair(isa.ExecLo), w.pair(inst.Args[isa.Src0].Reg)
	pass, fail := exec&condition, exec&^condition
	push := func(mask, address uint64) {
		w.setPair(isa.Reg(4*w.csp()), mask)
		w.setPair(isa.Reg(4*w.csp()+2), address)
		w.moveCSP(1)
	}
	switch {
	case pass == exec:
		w.pc = target
	case fail == exec:
	case bits.OnesCount64(fail) < bits.OnesCount64(pass):
		w.setPair(isa.ExecLo, fail)
		push(pass, target)
	default:
		w.setPair(isa.ExecLo, pass)
		push(fail, w.pc)
		w.pc = target
	}
}

func (w *wave) join(inst *isa.Inst) {
	if w.csp() != w.scalar(inst.Args[isa.Src0]) {
		w.moveCSP(-1)
		w.setPair(isa.ExecLo, w.pair(isa.Reg(4*w.csp())))
		w.pc = w.pair(isa.Reg(4*w.csp() + 2))
	}
}
